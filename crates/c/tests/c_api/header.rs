//! Generates `include/drystone.h`, a section for each source file. `DRYSTONE_WRITE_HEADER=1` makes the test write it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use cbindgen::{Builder, Config, DocumentationStyle, Language, Style};

/// In an order in which each type is declared before its first use.
const SECTIONS: &str = "
    boundary/status boundary/growable boundary/handle values boundary/access
    world/settings world/mod world/threads shape/mod shape/surface
    collider/desc body/desc body/mod body/read body/motion body/write collider/mod collider/write shape/compound
    joint/parts joint/desc joint/mod joint/write event contact world/step query/filter query/mod snapshot
    character/desc character/mod vehicle/wheel vehicle/desc vehicle/mod fluid/water fluid/mod
    machine/mod machine/path ragdoll/desc ragdoll/mod debug";

pub fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Spells the crate's pointer types as the raw pointers that they wrap, which cbindgen cannot see through.
fn with_raw_pointers(source: &str) -> String {
    let mut source = source.replace(": Context", ": *mut c_void");
    for (wrapper, raw) in [("PtrMut<", "*mut "), ("Ptr<", "*const ")] {
        // From the last, so that the next `>` is its own even where they nest.
        while let Some(start) = source.rfind(wrapper) {
            source.remove(start + source[start..].find('>').unwrap());
            source.replace_range(start..start + wrapper.len(), raw);
        }
    }
    source
}

fn section(name: &str) -> String {
    let source = fs::read_to_string(in_crate(&format!("src/{name}.rs"))).unwrap();
    let title: String =
        source.lines().map_while(|line| line.strip_prefix("//!")).map(|line| format!(" *{line}\n")).collect();
    // Only C's items are kept: cbindgen would follow the modules, and cannot read methods on raw pointers.
    let is_exported = |item: &&str| {
        ["pub extern", "pub struct", "pub type", "pub const"]
            .iter()
            .any(|start| item.lines().any(|line| line.starts_with(start)))
    };
    let items = source.replace("\r\n", "\n").split("\n\n").filter(is_exported).collect::<Vec<_>>().join("\n\n");
    let copy = Path::new(env!("CARGO_TARGET_TMPDIR")).join("drystone_c_section.rs");
    fs::write(&copy, with_raw_pointers(&items)).unwrap();

    let mut config = Config {
        language: Language::C,
        style: Style::Both,
        documentation_style: DocumentationStyle::Doxy,
        no_includes: true,
        usize_is_size_t: true,
        line_length: 120,
        tab_width: 4,
        ..Config::default()
    };
    let words = items.split(|letter: char| !letter.is_alphanumeric());
    config.export.include = words.filter(|word| word.starts_with("Ds")).map(Into::into).collect();
    let mut text = Vec::new();
    Builder::new().with_config(config).with_src(copy).generate().unwrap().write(&mut text);

    // cbindgen puts `struct` before the names that it has met in this section, and not before the others.
    let text = String::from_utf8(text).unwrap().replace("struct Ds", "Ds");
    let text = text.lines().map(|line| {
        let is_struct = line.starts_with("typedef Ds") && !line.contains('(');
        if is_struct { line.replacen("typedef", "typedef struct", 1) } else { line.into() }
    });
    // With no suffix, C would take this for a signed 64-bit number.
    let text = text.map(|line| line.replace(" 4294967295", " 4294967295u"));
    let rule = "-".repeat(116);
    format!("\n/* {rule}\n{title} */\n\n{}\n", with_short_comments(&text.collect::<Vec<_>>()).trim())
}

/// Joins the lines, with each comment of one line of text on one line.
fn with_short_comments(mut lines: &[String]) -> String {
    let mut joined = String::new();
    while let [line, rest @ ..] = lines {
        lines = rest;
        match rest {
            [text, end, rest @ ..] if line.trim() == "/**" && end.trim() == "*/" => {
                joined += &format!("{line}{} */\n", &text.trim()[1..]);
                lines = rest;
            }
            _ => joined += &format!("{line}\n"),
        }
    }
    joined
}

/// It is made once, since the tests run at the same time and the sections pass through one file.
pub fn generate() -> &'static str {
    static HEADER: LazyLock<String> = LazyLock::new(assemble);
    &HEADER
}

fn assemble() -> String {
    let parts = [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")];
    let version = parts.iter().fold(0, |sum, part| sum * 1000 + part.parse::<u32>().unwrap());
    let preamble = include_str!("preamble.h").replace("@VERSION@", &version.to_string());
    let sections: String = SECTIONS.split_whitespace().map(section).collect();
    format!("{preamble}{sections}\n#ifdef __cplusplus\n}}\n#endif\n\n#endif\n")
}

#[test]
fn the_header_is_what_the_source_gives() {
    let (path, fresh) = (in_crate("include/drystone.h"), generate());
    if std::env::var_os("DRYSTONE_WRITE_HEADER").is_some() {
        fs::write(&path, fresh).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().lines().eq(fresh.lines());
    assert!(is_current, "include/drystone.h is stale; run `DRYSTONE_WRITE_HEADER=1 cargo test -p drystone-c`");
}
