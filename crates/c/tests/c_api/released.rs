//! Holds the header to `tests/released.txt`, the declarations that programs may already be built with.
//! `DRYSTONE_WRITE_HEADER=1` adds new declarations to that list, and never takes one away.

use std::fs;

use crate::header::{generate, in_crate};

/// A line for each constant, type, function and field. A field's line has its place, and a struct that cannot grow has
/// a line for its end.
fn declarations(header: &str) -> Vec<String> {
    let code: String = header.split("/*").map(|part| part.split_once("*/").map_or(part, |(_, code)| code)).collect();
    let (mut found, mut pending) = (Vec::new(), String::new());
    let mut open: Option<(&str, Vec<&str>)> = None;
    for line in code.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if let Some(name) = line.strip_prefix("typedef struct ").and_then(|rest| rest.strip_suffix(" {")) {
            open = Some((name, Vec::new()));
        } else if let Some((name, fields)) = open.take_if(|_| line.starts_with('}')) {
            found.extend(fields.iter().enumerate().map(|(place, field)| format!("{name} {place}: {field}")));
            if fields[0] != "DsHeader header;" {
                found.push(format!("{name} {}: the end", fields.len()));
            }
        } else if let Some((_, fields)) = &mut open {
            fields.push(line);
        } else if line.starts_with("#define DS_") && !line.starts_with("#define DS_VERSION ") {
            found.push(line.into());
        } else if line.ends_with(',') {
            pending += &format!("{line} ");
        } else if line.ends_with(';') {
            found.push(std::mem::take(&mut pending) + line);
        }
    }
    found
}

fn missing_from(these: &[String], wanted: &[String]) -> Vec<String> {
    wanted.iter().filter(|line| !these.contains(line)).cloned().collect()
}

#[test]
fn every_released_declaration_stays() {
    let (path, present) = (in_crate("tests/released.txt"), declarations(generate()));
    let released: Vec<String> = fs::read_to_string(&path).unwrap().lines().map(Into::into).collect();
    let broken = missing_from(&present, &released);
    assert!(broken.is_empty(), "programs rely on these, so they must stay as they are: {broken:#?}");
    if std::env::var_os("DRYSTONE_WRITE_HEADER").is_some() {
        fs::write(&path, present.join("\n") + "\n").unwrap();
    } else {
        let new = missing_from(&released, &present);
        assert!(new.is_empty(), "run `DRYSTONE_WRITE_HEADER=1 cargo test -p drystone-c` to list these: {new:#?}");
    }
}

#[test]
fn only_an_addition_keeps_the_declarations() {
    let header = generate();
    let breaks = |old: &str, new: &str| {
        assert!(header.contains(old));
        !missing_from(&declarations(&header.replace(old, new)), &declarations(header)).is_empty()
    };
    assert!(!breaks("} DsHit;", "uint64_t newer;\n} DsHit;"));
    assert!(breaks("} DsSide;", "uint64_t newer;\n} DsSide;"));
    assert!(breaks("    DsBool inside;", "uint64_t newer;\nDsBool inside;"));
    assert!(breaks("#define DS_BODY_STATIC 2", "#define DS_BODY_STATIC 3"));
    assert!(breaks("  DsPosition origin,\n", "  DsVec3 origin,\n"));
}
