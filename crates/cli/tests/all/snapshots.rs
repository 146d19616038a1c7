use serde_json::json;

use crate::{dropping, dropping_gltf};

#[test]
fn a_saved_run_goes_on_to_the_bit_with_or_without_its_level() {
    let folder = dropping();
    let whole = folder.json("run drop.json --json --steps 70");
    for level in ["", "--level drop.json"] {
        folder.text(&format!("run drop.json --steps 45 --save half.bin {level}"));
        let rest = folder.json(&format!("run half.bin --json --steps 25 --trusted {level}"));
        assert_eq!((&rest["hash"], &rest["frames"]), (&whole["hash"], &whole["frames"]));
        let checked = folder.json(&format!("run half.bin --json --steps 25 {level}"));
        assert!((checked["frames"][0]["bodies"][0]["position"][1].as_f64().unwrap() - 0.5).abs() < 0.01);
        assert!(folder.text(&format!("inspect half.bin {level}")).contains("3 bodies"));
        folder.text(&format!("bake half.bin -o half.glb --steps 2 {level}"));
    }
}

#[test]
fn a_missing_or_different_level_and_damaged_bytes_are_named() {
    let folder = dropping();
    folder.text("run drop.json --steps 1 --save part.bin --level drop.json");
    folder.assert_fails("run part.bin", 1, "name its file with --level");
    let other = json!({ "bodies": [{ "type": "static", "shape": { "type": "plane" } }] });
    std::fs::write(folder.path("other.json"), other.to_string()).unwrap();
    folder.assert_fails("run part.bin --level other.json", 1, "different level");
    folder.assert_fails("run part.bin --level nowhere.json", 1, "nowhere.json");
    folder.assert_fails("run part.bin --level part.bin", 1, "its level");
    std::fs::write(folder.path("cut.bin"), &std::fs::read(folder.path("part.bin")).unwrap()[..99]).unwrap();
    folder.assert_fails("diff drop.json cut.bin", 1, "cut.bin: not a usable snapshot");
}

#[test]
fn an_output_never_replaces_the_level() {
    let folder = dropping();
    let level = std::fs::read(folder.path("drop.json")).unwrap();
    folder.text("run drop.json --steps 1 --save part.bin --level drop.json");
    for (command, name) in [("run --save", "level.json"), ("render -o", "level.png"), ("bake -o", "level.glb")] {
        std::fs::write(folder.path(name), &level).unwrap();
        folder.assert_fails(&format!("{command} ./{name} part.bin --steps 1 --level {name}"), 2, "the level's file");
        assert_eq!(std::fs::read(folder.path(name)).unwrap(), level);
    }
}

#[test]
fn a_bad_level_to_save_without_is_refused_before_the_run() {
    dropping().assert_fails("run drop.json --json --save part.bin --level nowhere.json", 1, "nowhere.json");
}

#[test]
fn a_gltf_file_serves_as_a_level() {
    let folder = dropping_gltf();
    let whole = folder.json("run drop.gltf --json --steps 60");
    folder.text("run drop.gltf --steps 50 --save half.bin --level drop.gltf");
    assert_eq!(folder.json("run half.bin --json --steps 10 --trusted --level drop.gltf")["hash"], whole["hash"]);
}

#[test]
fn diff_names_the_body_and_its_fields() {
    let folder = dropping();
    let edited = std::fs::read_to_string(folder.path("drop.json")).unwrap().replace(r#""mass":4"#, r#""mass":5"#);
    std::fs::write(folder.path("heavy.json"), edited).unwrap();
    for (file, steps, saved) in [("drop", 9, "a"), ("drop", 9, "b"), ("heavy", 9, "c"), ("drop", 10, "d")] {
        folder.text(&format!("run {file}.json --steps {steps} --save {saved}"));
    }
    assert_eq!(folder.text("diff a b --trusted"), "no differences\n");
    let lines = |arguments: &str| {
        let output = folder.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(lines("diff a c"), [r#"body 2 "bob\u{1b}[2J\u{9b}": mass is 4.0 in the first, and 5.0 in the second"#]);
    let later = lines("diff a d --limit 2");
    assert_eq!(later[0], "world: stepCount is 9 in the first, and 10 in the second");
    assert!(later[1].starts_with("body 2") && later[1].contains("position") && later[2].starts_with("and more"));
}
