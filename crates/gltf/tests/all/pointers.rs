//! `KHR_animation_pointer`.

use serde_json::{Value, json};

use crate::joints::jointed;
use crate::kit::*;

fn motion(field: &str) -> String {
    format!("/nodes/0/extensions/{BODIES}/motion/{field}")
}

fn shared(path: &str) -> String {
    format!("/extensions/{BODIES}/{path}")
}

fn cube(motion: Value) -> File {
    File::new(json!([{ "rotation": [0, 1, 0, 0], "motion": motion, "collider": solid(CUBE) }]))
}

#[test]
fn a_pointer_to_a_transform_plays_as_a_path_does() {
    let nodes = json!([{ "motion": { "isKinematic": true }, "collider": solid(SLAB) }, { "translation": [0, 2, 0], "motion": {}, "collider": solid(BALL) }]);
    let by_pointer = File::new(nodes).with_pointer("/nodes/0/translation", [0.0, -0.5, 0.0], [0.0, 0.5, 0.0]);
    let mut by_path = by_pointer.clone();
    by_path.json["animations"][0]["channels"][0]["target"] = json!({ "node": 0, "path": "translation" });
    let [by_pointer, by_path] = [by_pointer, by_path].map(|file| file.play().animate(180));
    assert_at(by_pointer.body(1).position(), [0.0, 1.5, 0.0], 0.02);
    assert_eq!(by_pointer.world().state_hash(), by_path.world().state_hash());
}

#[test]
fn the_fields_of_a_motion_play() {
    let file = cube(json!({ "inertiaDiagonal": [1, 1, 1] }))
        .with_pointer(&motion("mass"), [2.0], [6.0])
        .with_pointer(&motion("centerOfMass"), [0.0; 3], [0.4, 0.0, 0.0])
        .with_pointer(&motion("inertiaDiagonal"), [1.0; 3], [3.0, 5.0, 7.0])
        .with_pointer(&motion("inertiaOrientation"), [0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0])
        .with_pointer(&motion("gravityFactor"), [0.0], [2.0]);
    let mut played = file.play().animate(30);
    assert_eq!((played.body(0).mass(), played.0.animation_duration(0), played.0.warnings.len()), (4.0, Some(1.0), 0));
    assert_at(played.body(0).local_center_of_mass(), [0.2, 0.0, 0.0], 1e-5);
    // The integral of 2 g t, with each step at the value of its end.
    assert_at(played.body(0).velocity(), [0.0, -9.81 * 0.25 * 31.0 / 30.0, 0.0], 0.01);
    // The quarter turn has swapped the first two moments.
    played.0.scene.body_mut(played.0.node(0).unwrap()).unwrap().apply_angular_impulse([3.0, 2.0, 4.0]).unwrap();
    assert_at(played.body(0).angular_velocity(), [1.0; 3], 1e-3);
}

#[test]
fn velocities_play_in_the_nodes_space_on_dynamic_and_kinematic_bodies() {
    for is_kinematic in [false, true] {
        let file = || cube(json!({ "isKinematic": is_kinematic, "gravityFactor": 0 }));
        let played = file().with_pointer(&motion("linearVelocity"), [0.0; 3], [2.0, 0.0, 0.0]).play().animate(120);
        assert_at(played.body(0).position(), [-3.0, 0.0, 0.0], 0.02);
        let played = file().with_pointer(&motion("angularVelocity"), [0.0; 3], [0.0, 0.0, 2.0]).play().animate(30);
        assert_at(played.body(0).angular_velocity(), [0.0, 0.0, -1.0], 1e-3);
    }
}

#[test]
fn a_body_follows_its_animation_while_it_is_kinematic_and_then_falls() {
    let file = cube(json!({})).with_pointer(&motion("isKinematic"), [1.0], [0.0]);
    let played = file.clone().with_pointer("/nodes/0/translation", [0.0; 3], [0.0, 0.0, 1.0]).play().animate(59);
    assert_at(played.body(0).position(), [0.0, 0.0, 59.0 / 60.0], 1e-4);
    assert!((played.animate(60).body(0).position().y + 9.81 / 2.0).abs() < 0.05);

    let caught = cube(json!({})).with_pointer(&motion("isKinematic"), [0.0], [1.0]).play().animate(90);
    assert_at(caught.body(0).velocity(), [0.0, -9.81 * 59.0 / 60.0, 0.0], 0.01);
}

#[test]
fn a_sleeping_body_feels_the_fields_that_change() {
    let resting = File::new(json!([{ "translation": [0, 0.5, 0], "motion": {}, "collider": solid(CUBE) }, floor()]));
    for (file, least) in [
        (resting.clone().with_pointer(&motion("gravityFactor"), [1.0], [-1.0]), 1.0),
        (resting.with_pointer(&motion("linearVelocity"), [0.0; 3], [0.0, 2.0, 0.0]), 1.0),
    ] {
        let played = file.play().run(60);
        assert!(played.body(0).is_asleep());
        assert!(played.animate(30).body(0).position().y > least);
    }
}

#[test]
fn a_material_plays_on_every_collider_that_has_it() {
    let with = |shape| json!({ "geometry": { "shape": shape }, "physicsMaterial": 0 });
    let sliding = json!({ "translation": [0, 0.1, 0], "scale": [2, 0.2, 2], "motion": { "linearVelocity": [8, 0, 0] }, "collider": with(CUBE) });
    let file = File::new(json!([sliding, { "translation": [0, -0.5, 0], "collider": with(SLAB) }]))
        .with_shared("physicsMaterials", json!([{}]))
        .with_pointer(&shared("physicsMaterials/0/dynamicFriction"), [0.0], [0.4])
        .with_pointer(&shared("physicsMaterials/0/restitution"), [0.0], [0.25]);
    let played = file.play().animate(60);
    assert_at(played.body(0).velocity(), [8.0 - 0.2 * 9.81, 0.0, 0.0], 0.1);
    assert_eq!(played.world().collider(played.body(1).colliders().next().unwrap()).unwrap().restitution(), 0.25);
}

#[test]
fn the_fields_of_a_joint_play() {
    let height = |rules: Value, fields: &[(&str, f32, f32)]| {
        let animate = |file: File, &(field, from, to): &(&str, f32, f32)| {
            file.with_pointer(&shared(&format!("physicsJoints/0/{field}")), [from], [to])
        };
        (fields.iter().fold(jointed(rules, false), animate).play().animate(300).body(2).position().y * 10.0).round()
            / 10.0
    };
    let lock = || json!({ "limits": [{ "linearAxes": [1], "min": 3, "max": 3 }] });
    assert_eq!(height(lock(), &[("limits/0/min", 3.0, 5.0), ("limits/0/max", 3.0, 5.0)]), 5.0);
    assert_eq!(height(lock(), &[("limits/0/stiffness", 100.0, 19.62), ("limits/0/damping", 0.0, 10.0)]), 2.0);
    let drive = || json!({ "drives": [{ "type": "linear", "mode": "force", "axis": 1, "positionTarget": 3, "stiffness": 19.62, "damping": 10 }] });
    assert_eq!(height(drive(), &[("drives/0/positionTarget", 3.0, 6.0), ("drives/0/stiffness", 50.0, 39.24)]), 5.5);
    assert_eq!(height(drive(), &[("drives/0/velocityTarget", 0.0, 1.635), ("drives/0/damping", 10.0, 12.0)]), 3.0);
    assert_eq!(height(drive(), &[("drives/0/maxForce", 100.0, 5.0)]), -4.0);

    let pointer = format!("/nodes/1/extensions/{BODIES}/joint/enableCollision");
    let played = jointed(json!({}), false).with_pointer(&pointer, [1.0], [1.0]).play().animate(90);
    assert_at(played.body(2).position(), [0.0, 1.0, 0.0], 0.01);
}

#[test]
fn what_bears_on_physics_and_is_not_played_is_named_in_a_warning() {
    let warnings = |pointer: &str| {
        let nodes = json!([
            { "motion": {}, "collider": { "geometry": { "node": 0, "convexHull": true } }, "children": [1] },
            { "mesh": 0 },
            { "mesh": 1 },
        ]);
        let file = File::new(nodes).with_cube().with_square().with_shared("physicsMaterials", json!([{}]));
        let file = if pointer.ends_with("Orientation") {
            file.with_pointer(pointer, [0.5; 4], [0.5; 4])
        } else {
            file.with_pointer(pointer, [1.0; 3], [1.0; 3])
        };
        file.play().animate(1).0.warnings
    };
    for pointer in [
        "/extensions/KHR_implicit_shapes/shapes/0/box/size",
        &shared("physicsMaterials/0/staticFriction"),
        &shared("physicsMaterials/1/restitution"),
        &shared("physicsJoints/0/limits/0/min"),
        &motion("charge"),
        &motion("inertiaOrientation"),
        &format!("/nodes/2/extensions/{BODIES}/motion/mass"),
        "/nodes/0/matrix",
        "/nodes/0/translation/1",
        "/nodes/1/translation",
        "/nodes/1/weights",
        "/nodes/9/scale",
        "/meshes/0/weights",
        "nodes/0/translation",
    ] {
        let [warning] = &warnings(pointer)[..] else { panic!("{pointer} should give one warning") };
        assert!(warning.field == "animations[0].channels[0].target" && warning.problem.contains(pointer), "{warning}");
    }
    for pointer in ["/materials/0/emissiveFactor", "/nodes/2/translation", "/nodes/2/weights", "/meshes/1/weights"] {
        assert_eq!(warnings(pointer), []);
    }
}

#[test]
fn keys_of_the_wrong_type_or_sign_are_refused() {
    cube(json!({})).with_pointer(&motion("mass"), [1.0], [-1.0]).assert_refused(&["samplers[0].output", "negative"]);
    cube(json!({})).with_pointer(&motion("mass"), [1.0; 3], [1.0; 3]).assert_refused(&["samplers[0].output", "SCALAR"]);
}

#[test]
fn an_animation_that_is_refused_halfway_is_taken_back() {
    let body = |x: f32| json!({ "translation": [x, 0, 0], "motion": { "linearVelocity": [0, 0, 2] }, "collider": solid(CUBE) });
    let lift = json!({ "translation": [20, 0, 0], "motion": { "isKinematic": true }, "collider": solid(CUBE) });
    let ground = json!({ "translation": [0, -50, 0], "collider": solid(SLAB) });
    let joint = json!({ "joint": { "connectedNode": 1, "joint": 0 } });
    let file = File::new(json!([joint, body(0.0), body(5.0), body(10.0), lift, ground]))
        .with_shared("physicsJoints", json!([{ "limits": [{ "linearAxes": [0], "min": -1, "max": 1 }] }]))
        .with_pointer(&shared("physicsJoints/0/limits/0/min"), [-1.0], [2.0])
        .with_pointer("/nodes/1/scale", [1.0; 3], [3.0; 3])
        .with_pointer("/nodes/2/translation", [0.0; 3], [5.0, 9.0, 0.0])
        .with_pointer(&format!("/nodes/3/extensions/{BODIES}/motion/linearVelocity"), [0.0; 3], [7.0; 3])
        .with_pointer("/nodes/4/translation", [0.0; 3], [20.0, 9.0, 0.0])
        .with_pointer("/nodes/5/translation", [0.0; 3], [0.0, 9.0, 0.0]);
    let [untouched, mut refused] = [(); 2].map(|()| file.play().run(10));
    let error = refused.0.animate(0, 1.0).unwrap_err().to_string();
    assert!(error.contains("nodes[0]") && error.contains("minimum"), "{error}");
    assert!(refused.0.scene.nodes().eq(untouched.0.scene.nodes()));

    let [untouched, refused] = [untouched, refused].map(|played| played.run(10));
    for index in 1..=5 {
        let (expected, body) = (untouched.body(index), refused.body(index));
        assert_at(body.position(), expected.position().into(), 1e-4);
        assert_eq!((body.kind(), body.mass()), (expected.kind(), expected.mass()));
    }
}
