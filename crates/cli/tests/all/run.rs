use std::io::Read;
use std::process::Stdio;

use super::*;

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn the_report_has_the_chosen_frames_of_the_bodies_that_are_not_static() {
    let folder = dropping();
    let report = folder.json("run drop.json --json --steps 25 --every 10");
    assert_eq!((&report["steps"], report["stepSeconds"].as_array().unwrap().len()), (&json!(25), 25));
    assert_eq!(column(&report["frames"], "step"), json!([0, 10, 20, 25]));
    let start = json!([{
        "index": 2, "name": "bob\u{1b}[2J\u{9b}", "position": [0.0, 3.0, 0.0], "rotation": [0.0, 0.0, 0.0, 1.0], "velocity": [0.0, 0.0, 0.0],
        "angularVelocity": [0.0, 0.0, 0.0], "centerOfMass": [0.0, 3.0, 0.0], "mass": 4.0, "asleep": false,
    }]);
    assert_eq!(report["frames"][0]["bodies"], start);
    assert!((report["frames"][2]["bodies"][0]["velocity"][1].as_f64().unwrap() + 9.81 / 3.0).abs() < 1e-3);
    assert!(report.get("events").is_none() && report.get("profile").is_none());
    for (options, steps) in
        [("", json!([600])), ("--steps 0 --every 1", json!([0])), ("--steps 4 --every 2", json!([0, 2, 4]))]
    {
        assert_eq!(column(&folder.json(&format!("run drop.json --json {options}"))["frames"], "step"), steps);
    }
}

#[test]
fn events_name_bodies_or_gltf_nodes() {
    let events = dropping().json("run drop.json --json --events")["events"].take();
    assert_eq!(column(&events, "kind"), json!(["enter", "exit", "begin", "sleep"]));
    assert_eq!((column(&events, "first"), column(&events, "second")), (json!([1, 1, 0, 2]), json!([2, 2, 2, null])));
    assert!(events[2]["step"].as_u64().unwrap().abs_diff(43) <= 1 && events[2]["impulse"].as_f64().unwrap() > 1.0);

    let report = dropping_gltf().json("run drop.gltf --json --events");
    assert_eq!(
        (column(&report["events"], "first"), column(&report["events"], "second")),
        (json!([2, 2, 3, 0]), json!([1, 1, 1, null]))
    );
    assert_eq!(column(&report["frames"][0]["bodies"], "index"), json!([0]));
}

#[test]
fn hits_are_reported_from_the_speed_that_is_asked_for() {
    for (folder, file) in [(dropping(), "drop.json"), (dropping_gltf(), "drop.gltf")] {
        let hits = |speed: &str| {
            let events = folder.json(&format!("run {file} --json --events --hit-speed {speed}"))["events"].take();
            events.as_array().unwrap().iter().filter(|event| event["kind"] == "hit").cloned().collect::<Vec<_>>()
        };
        let (found, speed) = (hits("5"), (2.0 * 9.81 * 2.5_f64).sqrt());
        assert_eq!((found.len(), hits("8").len()), (1, 0));
        assert!((found[0]["approachSpeed"].as_f64().unwrap() / speed - 1.0).abs() < 0.01);
        assert!((found[0]["impulse"].as_f64().unwrap() / (4.0 * speed) - 1.0).abs() < 0.01);
        assert!(folder.text(&format!("run {file} --events --hit-speed 5")).contains(" at 7.00"));
        folder.assert_fails(&format!("run {file} --events --hit-speed nan"), 2, "0 or more");
    }
}

#[test]
fn the_profile_adds_up_to_the_steps() {
    let report = dropping().json("run drop.json --json --profile --steps 60");
    let sum = |list: &Value| list.as_array().unwrap().iter().map(|seconds| seconds.as_f64().unwrap()).sum::<f64>();
    let stages = 60.0 * sum(&column(&report["profile"]["stages"], "meanSeconds"));
    assert!((stages / sum(&report["stepSeconds"]) - 1.0).abs() < 1e-3);
    assert_eq!(report["profile"]["counts"]["awakeBodies"], json!({ "mean": 1.0, "peak": 1 }));
}

#[test]
fn each_sample_stays_on_its_ground_and_ends_the_same_on_any_threads_and_vectors() {
    let folder = dropping();
    for name in ["wall", "bridge", "shapes"] {
        let run = |threads: usize, simd: &str, steps: u32| {
            let mut command = folder.command(&format!("run --json --steps {steps} --threads {threads}"));
            let output = command
                .arg(format!("{}/samples/{name}.json", env!("CARGO_MANIFEST_DIR")))
                .env("DRYSTONE_SIMD", simd)
                .output()
                .unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stderr), "");
            serde_json::from_slice::<Value>(&output.stdout).unwrap()
        };
        let report = run(1, "", 150);
        assert!(
            report["frames"][0]["bodies"]
                .as_array()
                .unwrap()
                .iter()
                .all(|body| body["position"][1].as_f64().unwrap() > 0.0)
        );
        assert!(
            [(3, "scalar"), (2, "SSE")]
                .iter()
                .all(|&(threads, simd)| run(threads, simd, 150)["hash"] == report["hash"]),
            "{name}"
        );
        assert_ne!(run(1, "", 10)["hash"], report["hash"]);
    }
}

#[test]
fn no_name_reaches_the_terminal_as_a_control_character() {
    for arguments in ["run drop.json --events --profile", "run drop.json --json", "inspect drop.json"] {
        let text = dropping().text(arguments);
        assert!(
            text.contains("bob") && !text.contains(|character: char| character.is_control() && character != '\n'),
            "{text}"
        );
    }
}

#[test]
fn a_bad_file_and_wrong_usage_have_their_own_exit_status() {
    let folder = Folder::with("bad.json", &json!({ "bodies": [{ "shape": { "type": "sphere", "radius": -1 } }] }));
    folder.assert_fails("run bad.json --json", 1, "bad.json: bodies[0]");
    folder.assert_fails("run gone.json", 1, "gone.json: cannot read");
    folder.assert_fails("run gone.glb", 1, "cannot read");
    for arguments in
        ["run", "run bad.json --threads 0", "run bad.json --every 0", "run bad.json --steps many", "walk bad.json"]
    {
        folder.assert_fails(arguments, 2, "error");
    }
    assert_eq!(folder.command("run bad.json").env("DRYSTONE_SIMD", "mmx").output().unwrap().status.code(), Some(2));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = dropping();
    let mut command = folder.command("run drop.json --json --every 1 --steps 4000000000");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn every_command_can_make_a_gltf_file_solid_as_it_is_drawn() {
    // One triangle, drawn at two instances that its first two corners place.
    let accessor = |count: usize| json!({ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": count });
    let file = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 1 } } } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [accessor(3), accessor(2)],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "byteLength": 36, "uri": "data:;base64,AAAAAAAAAAAAAAAAAAAAAAAAgD8AAIA/AACAPwAAAAAAAAAA" }],
    });
    let folder = Folder::with("plain.gltf", &file);
    assert!(folder.text("inspect plain.gltf").contains("use `--solid scenery` or `--solid props`"));
    assert!(
        folder.text("inspect plain.gltf --solid scenery").contains("\"nodes[0]\", instance 1: static at (0, 1, 1)")
    );
    let bodies = &folder.json("run plain.gltf --solid props --steps 1 --json")["frames"][0]["bodies"];
    assert_eq!([&bodies[0]["instance"], &bodies[1]["instance"], &bodies[1]["index"]], [0, 1, 0]);
    for (command, output) in
        [("render plain.gltf --size 32x32 --samples 1", "out.png"), ("bake plain.gltf --steps 2", "out.glb")]
    {
        let written = |flag: &str| {
            folder.text(&format!("{command} {flag} -o {output}"));
            std::fs::read(folder.path(output)).unwrap()
        };
        assert_ne!(written(""), written("--solid props"));
    }
    folder.assert_fails("run plain.gltf --solid ghosts", 2, "scenery, props");
}

#[test]
fn a_scene_file_is_run_inspected_and_drawn_with_its_nodes_as_indices() {
    let nodes = json!([
        { "name": "floor", "position": [0, -0.5, 0], "geometry": { "type": "box", "size": [20, 1, 20] } },
        { "name": "bob", "position": [0, 3, 0], "rigidBody": { "mass": 4, "restitution": 0 } },
        { "parent": "bob", "geometry": { "type": "sphere", "radius": 0.5 } },
    ]);
    let folder = Folder::with("level.json", &json!({ "nodes": nodes }));
    let run = folder.json("run level.json --steps 120 --json --events");
    let (bob, landing) = (&run["frames"][0]["bodies"][0], &run["events"][0]);
    assert!(bob["index"] == 1 && (bob["position"][1].as_f64().unwrap() - 0.5).abs() < 0.01, "{bob}");
    assert_eq!(landing["first"].as_u64().unwrap() + landing["second"].as_u64().unwrap(), 2);
    assert!(folder.text("inspect level.json").contains("body 1 \"bob\": dynamic at (0, 3, 0), 4 kg"));
    folder.text("render level.json -o level.png --size 32x32");
    assert!(folder.path("level.png").exists());
    folder.assert_fails("bake level.json -o level.glb", 1, "scene file");
    let slip = Folder::with("level.json", &json!({ "nodes": [{ "postion": [0, 0, 0] }] }));
    slip.assert_fails("run level.json", 1, "nodes[0].postion: unknown field");
}
