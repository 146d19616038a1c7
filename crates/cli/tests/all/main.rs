//! The program, run as a user would.

mod inspect;
mod outputs;
mod run;
mod snapshots;

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::{Value, json};

/// A folder to run the program in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(name: &str, contents: &Value) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        std::fs::write(folder.path(name), contents.to_string()).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_drystone"));
        command.current_dir(&self.0).env_remove("DRYSTONE_SIMD").args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    fn text(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(arguments)).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, arguments: &str, code: i32, words: &str) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let message = String::from_utf8(stderr).unwrap();
        assert!(status.code() == Some(code) && stdout.is_empty() && message.contains(words), "{status}: {message}");
    }
}

/// `drop.json`: a floor, a sensor over it, and a ball of 4 kg that falls through the one onto the other.
fn dropping() -> Folder {
    let bodies = json!([
        { "type": "static", "shape": { "type": "box", "size": [20, 1, 20] }, "position": [0, -0.5, 0] },
        { "type": "static", "sensor": true, "shape": { "type": "box", "size": [2, 0.2, 2] }, "position": [0, 1.8, 0] },
        { "name": "bob\u{1b}[2J\u{9b}", "shape": { "type": "sphere", "radius": 0.5 }, "position": [0, 3, 0], "mass": 4 },
    ]);
    Folder::with("drop.json", &json!({ "bodies": bodies }))
}

/// `drop.gltf`: the same in the opposite order, with the ball's collider on a node of its own.
fn dropping_gltf() -> Folder {
    let node = |y: f32, part: &str, value: Value| json!({ "translation": [0, y, 0], "extensions": { "KHR_physics_rigid_bodies": { part: value } } });
    let solid = |shape: usize| json!({ "geometry": { "shape": shape } });
    let mut ball = node(3.0, "motion", json!({ "mass": 4 }));
    ball["children"] = json!([1]);
    let shapes = json!([{ "type": "sphere" }, { "type": "box", "box": { "size": [2, 0.2, 2] } }, { "type": "plane" }]);
    let nodes =
        [ball, node(0.0, "collider", solid(0)), node(1.8, "trigger", solid(1)), node(0.0, "collider", solid(2))];
    Folder::with(
        "drop.gltf",
        &json!({ "asset": { "version": "2.0" }, "nodes": nodes, "extensions": { "KHR_implicit_shapes": { "shapes": shapes } } }),
    )
}
