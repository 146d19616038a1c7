use serde_json::{Value, json};

use crate::kit::*;

/// A cube of 2 kg, 3 m above a static one and joined to it. There is a floor 4 m below that.
pub fn jointed(rules: Value, enable_collision: bool) -> File {
    let nodes = json!([
        { "collider": solid(CUBE), "children": [1] },
        { "joint": { "connectedNode": 2, "joint": 0, "enableCollision": enable_collision } },
        { "translation": [0, 3, 0], "motion": { "mass": 2 }, "collider": solid(CUBE) },
        { "translation": [0, -5, 0], "collider": solid(SLAB) },
    ]);
    File::new(nodes).with_shared("physicsJoints", json!([rules]))
}

fn rest(rules: Value, enable_collision: bool) -> f32 {
    (jointed(rules, enable_collision).play().run(240).body(2).position().y * 10.0).round() / 10.0
}

#[test]
fn joined_objects_collide_only_if_asked_and_other_scenery_always_does() {
    assert_eq!([false, true].map(|collides| rest(json!({}), collides)), [-4.0, 1.0]);
}

#[test]
fn limits_count_from_where_the_frames_coincide_and_may_be_open_or_soft() {
    let limited = |limit: Value| rest(json!({ "limits": [limit] }), false);
    assert_eq!(limited(json!({ "linearAxes": [1], "min": 2 })), 2.0);
    assert_eq!(limited(json!({ "linearAxes": [1], "max": 3 })), -4.0);
    assert_eq!(limited(json!({ "linearAxes": [2, 0, 1], "max": 3.5 })), -3.5);
    assert_eq!(limited(json!({ "linearAxes": [1], "min": 2, "stiffness": 19.62, "damping": 10 })), 1.0);
}

#[test]
fn drives_have_their_modes_and_caps() {
    let driven = |mode: &str, most: Option<f32>| {
        let drive = json!({ "type": "linear", "mode": mode, "axis": 1, "positionTarget": 3, "stiffness": 19.62, "damping": 10, "maxForce": most });
        rest(json!({ "drives": [drive] }), false)
    };
    assert_eq!([driven("force", None), driven("acceleration", None), driven("force", Some(5.0))], [2.0, 2.5, -4.0]);
    let spin = json!({ "type": "angular", "mode": "acceleration", "axis": 1, "velocityTarget": 2, "damping": 20 });
    let rules = json!({ "limits": [{ "linearAxes": [1], "min": 3, "max": 3 }], "drives": [spin] });
    assert_at(jointed(rules, false).play().run(60).body(2).angular_velocity(), [0.0, 2.0, 0.0], 0.01);
}

#[test]
fn an_end_may_be_turned_below_an_uneven_scale() {
    let nodes = json!([
        { "scale": [2, 1, 1], "motion": {}, "collider": solid(CUBE), "children": [1] },
        { "translation": [0.5, 0, 0], "rotation": [0, 0, 0.2588, 0.9659], "joint": { "connectedNode": 2, "joint": 0 } },
        { "translation": [1, 0, 0], "rotation": [0, 0, 0.2588, 0.9659] },
    ]);
    let lock = json!([{ "limits": [{ "linearAxes": [0, 1, 2], "min": 0, "max": 0 }, { "angularAxes": [0, 1, 2], "min": 0, "max": 0 }] }]);
    assert_at(File::new(nodes).with_shared("physicsJoints", lock).play().run(60).body(0).position(), [0.0; 3], 0.01);
}

#[test]
fn a_bad_limit_or_drive_is_refused_with_its_place() {
    for (rules, words) in [
        (json!({ "limits": [{}] }), ["physicsJoints[0].limits[0]", "linearAxes"]),
        (json!({ "limits": [{ "linearAxes": [0, 0] }] }), ["limits[0]", "twice"]),
        (json!({ "limits": [{ "angularAxes": [0], "min": 1, "max": 0 }] }), ["limits[0]", "minimum"]),
        (json!({ "drives": [{ "type": "linear", "axis": 0 }] }), ["drives[0]", "mode"]),
        (json!({ "drives": [{ "type": "linear", "mode": "force", "axis": 3 }] }), ["drives[0]", "axis"]),
    ] {
        jointed(rules, false).assert_refused(&words);
    }
}

#[test]
fn the_largest_number_of_either_precision_means_no_limit() {
    for huge in [f64::from(f32::MAX), f64::MAX, 1e30] {
        let open = json!({ "linearAxes": [1], "min": -huge, "max": huge });
        let hard = json!({ "linearAxes": [1], "min": 2, "max": huge, "stiffness": huge, "damping": huge });
        let drive = json!({ "type": "linear", "mode": "force", "axis": 1, "positionTarget": 3, "stiffness": 19.62, "damping": 10, "maxForce": huge });
        let rules = [json!({ "limits": [open] }), json!({ "limits": [hard] }), json!({ "drives": [drive] })];
        assert_eq!(rules.map(|rules| rest(rules, false)), [-4.0, 2.0, 2.0]);

        let nodes = json!([{ "collider": solid(0) }, { "translation": [0, 3, 0], "motion": { "mass": huge, "inertiaDiagonal": [huge, huge, huge] } }]);
        let played =
            File::new(nodes).with_shape(json!({ "type": "plane", "plane": { "sizeX": huge, "sizeZ": huge } })).play();
        assert_eq!((played.top(1e5, 1e5), played.body(1).mass()), (Some(0.0), f32::INFINITY));
    }
}

#[test]
fn a_joints_axes_turn_with_a_half_turn_that_is_written_as_a_scale() {
    let drive = json!({ "type": "linear", "mode": "acceleration", "axis": 0, "velocityTarget": 1, "damping": 50 });
    for (field, value) in [("rotation", json!([0, 1, 0, 0])), ("scale", json!([-1, 1, -1]))] {
        let nodes = json!([
            { field: value, "joint": { "connectedNode": 1, "joint": 0 } },
            { "rotation": [0, 1, 0, 0], "motion": { "gravityFactor": 0 }, "collider": solid(CUBE) },
        ]);
        let played = File::new(nodes).with_shared("physicsJoints", json!([{ "drives": [drive] }])).play().run(30);
        assert_at(played.body(1).velocity(), [-1.0, 0.0, 0.0], 0.01);
    }
}
