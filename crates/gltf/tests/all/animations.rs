use drystone::prelude::*;
use serde_json::json;

use crate::kit::*;

/// Has a property of the first node pass through some values from 1 s to 3 s.
pub fn animated<const N: usize>(mut file: File, path: &str, interpolation: &str, values: &[[f32; N]]) -> File {
    let input = file.accessor(&[1f32.to_le_bytes(), 3f32.to_le_bytes()].concat(), 5126, "SCALAR", 2);
    let sampler = json!({ "input": input, "output": file.floats(values), "interpolation": interpolation });
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": path } });
    file.with("animations", json!([{ "samplers": [sampler], "channels": [channel] }]))
}

fn scenery() -> File {
    File::new(json!([{ "children": [1] }, { "translation": [1, 0, 0], "collider": solid(CUBE) }]))
}

fn posed(file: &File, seconds: f32) -> Played {
    let mut played = file.play();
    played.0.animate(0, seconds).unwrap();
    played
}

#[test]
fn a_static_collider_follows_each_kind_of_key() {
    let heights = |interpolation, values: &[f32]| {
        let values: Vec<_> = values.iter().map(|&y| [0.0, y, 0.0]).collect();
        let file = animated(scenery(), "translation", interpolation, &values);
        [0.0, 1.5, 9.0].map(|seconds| posed(&file, seconds).body(1).position().y)
    };
    assert_eq!(heights("STEP", &[2.0, 6.0]), [2.0, 2.0, 6.0]);
    assert_eq!(heights("LINEAR", &[2.0, 6.0]), [2.0, 3.0, 6.0]);
    // The cube of the time.
    assert_eq!(heights("CUBICSPLINE", &[0.0, 1.0, 3.0, 27.0, 27.0, 0.0]), [1.0, 3.375, 27.0]);

    let third_of_a_turn = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -0.866_025_4, -0.5]];
    assert_at(
        posed(&animated(scenery(), "rotation", "LINEAR", &third_of_a_turn), 1.5).body(1).position(),
        [0.866_025, 0.5, 0.0],
        1e-5,
    );
    let growing = animated(scenery(), "scale", "LINEAR", &[[0.0; 3], [4.0; 3]]);
    assert_eq!((posed(&growing, 0.0).top(1.0, 0.0), posed(&growing, 2.0).top(2.0, 0.0)), (None, Some(1.0)));
    assert_eq!((growing.play().0.animation_count(), growing.play().0.animation_duration(0)), (1, Some(3.0)));
}

#[test]
fn an_animated_body_overrides_the_simulation_and_carries_its_load() {
    let nodes = json!([{ "motion": {}, "collider": solid(SLAB) }, { "translation": [0, 1, 0], "motion": {}, "collider": solid(CUBE) }]);
    let mut played = animated(File::new(nodes), "translation", "LINEAR", &[[0.0; 3], [1.0, 0.0, 0.0]]).play();
    for step in 1..=240 {
        played.0.animate(0, step as f32 / 60.0).unwrap();
        played = played.run(1);
    }
    assert_eq!((played.body(0).kind(), played.body(0).position().y), (BodyKind::Kinematic, 0.0));
    assert_at(played.body(1).position(), [1.0, 1.0, 0.0], 0.03);
    assert!(played.0.animate(1, 0.0).is_err() && played.0.animate(0, f32::NAN).is_err());
}

#[test]
fn the_first_animation_is_played_by_the_count_of_steps() {
    let height = |file: File, step| {
        let mut played = file.play();
        played.0.animate_to_step(step).unwrap();
        played.body(1).position().y
    };
    let rising = || animated(scenery(), "translation", "LINEAR", &[[0.0, 2.0, 0.0], [0.0, 6.0, 0.0]]);
    assert_eq!([0, 90, u64::MAX].map(|step| (height(rising(), step) * 1e3).round()), [2e3, 3e3, 6e3]);
    assert_eq!(height(scenery(), 90), 0.0);
}

#[test]
fn a_bad_animation_is_refused_only_if_it_moves_something_solid() {
    let broken = |file| animated(file, "translation", "CUBICSPLINE", &[[0.0; 3]; 2]);
    broken(scenery()).assert_refused(&["animations[0].samplers[0].output", "need 6"]);
    assert_eq!(broken(File::new(json!([{}, floor()]))).play().0.animation_duration(0), None);
}

#[test]
fn colliders_vanish_and_reappear_as_a_scale_passes_through_zero() {
    for shape in [json!({ "type": "plane" }), json!({ "type": "box", "box": { "size": [9, 0.002, 9] } })] {
        let height = |rest: [f32; 3], from: f32, to: f32| {
            let ball = json!({ "translation": [0, 2, 0], "motion": {}, "collider": solid(BALL) });
            let nodes = json!([{ "scale": rest, "children": [1] }, { "scale": rest, "collider": solid(0) }, ball]);
            let mut file = File::new(nodes).with_shape(shape.clone());
            for node in ["/nodes/0/scale", "/nodes/1/scale"] {
                file = file.with_pointer(node, [from; 3], [to; 3]);
            }
            file.play().animate(150).body(2).position().y
        };
        for rest in [[0.0; 3], [1.0; 3]] {
            assert!((height(rest, 0.0, 1.0) - 0.5).abs() < 0.01);
            assert!(height(rest, 1.0, 0.0) < -5.0);
        }
    }
}

#[test]
fn a_collider_that_is_flattened_or_starts_small_stays_and_one_that_vanished_survives_a_stop() {
    let slab = |scale: [f32; 3]| File::new(json!([{ "scale": scale, "collider": solid(CUBE) }]));
    let flattened = slab([1.0, 0.0, 1.0]).with_pointer("/nodes/0/scale", [1.0, 0.0, 1.0], [1.0; 3]);
    assert_eq!([0.0, 1.0].map(|seconds| posed(&flattened, seconds).top(0.4, 0.0)), [Some(0.0), Some(0.5)]);
    assert_eq!(posed(&slab([1.0; 3]).with_pointer("/nodes/0/scale", [1.0; 3], [5e3; 3]), 0.0).top(0.0, 0.0), Some(0.5));

    let mut played = slab([0.0; 3]).with_pointer("/nodes/0/scale", [0.0; 3], [1.0; 3]).play();
    for _ in 0..2 {
        assert_eq!(played.top(0.0, 0.0), None);
        played.0.animate(0, 1.0).unwrap();
        assert_eq!(played.top(0.0, 0.0), Some(0.5));
        played.0.scene.stop();
        played = Played::new(Ok(played.0)).unwrap();
    }
}

#[test]
fn a_joints_anchor_in_the_world_follows_its_animation() {
    let nodes = json!([{}, { "motion": {}, "collider": solid(BALL), "joint": { "connectedNode": 0, "joint": 0 } }]);
    let ball_joint = json!([{ "limits": [{ "linearAxes": [0, 1, 2], "min": 0, "max": 0 }] }]);
    let file = File::new(nodes).with_shared("physicsJoints", ball_joint).with_pointer(
        "/nodes/0/translation",
        [0.0; 3],
        [1.0, 0.0, 0.0],
    );
    assert_at(file.play().animate(90).body(1).position(), [1.0, 0.0, 0.0], 0.02);
}
