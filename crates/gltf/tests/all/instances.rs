use drystone::glam::Mat4;
use drystone::prelude::*;
use drystone::scene::CollisionKind;
use serde_json::json;

use crate::kit::*;

const ROW: [[f32; 3]; 2] = [[5.0, 0.0, 0.0], [10.0, 1.0, 0.0]];

#[test]
fn instanced_colliders_are_where_they_are_drawn_and_nowhere_else() {
    let mut files = [
        json!({ "shape": CUBE }),
        json!({ "mesh": 0 }),
        json!({ "node": 0 }),
        json!({ "node": 0, "convexHull": true }),
    ]
    .map(|geometry| File::new(json!([{ "mesh": 0, "translation": [0, 1, 0], "collider": { "geometry": geometry } }])))
    .to_vec();
    files.push(File::new(
        json!([{ "mesh": 0 }, { "translation": [0, 1, 0], "collider": { "geometry": { "node": 0 } } }]),
    ));
    files.push(File::new(json!([{ "mesh": 0 }, { "children": [0], "translation": [0, 1, 0], "collider": { "geometry": { "node": 1 } } }])));
    for file in files {
        let played = file.with_cube().with_instances(0, &ROW).play();
        assert_eq!([0.0, 5.0, 7.5, 10.0, 15.0].map(|x| played.top(x, 0.0)), [None, Some(1.5), None, Some(2.5), None]);
    }
}

#[test]
fn each_instance_of_a_body_is_a_body_with_all_of_its_colliders() {
    let mut dice = fastrand::Rng::with_seed(5);
    let (turn, size) = (any_rotation(&mut dice), between(&mut dice, 0.5, 2.0));
    let motion = json!({ "linearVelocity": [1, 0, 0], "gravityFactor": 0 });
    let nodes = json!([
        { "mesh": 0, "rotation": turn.to_array(), "scale": [size, size, size], "motion": motion, "collider": solid(CUBE), "children": [1, 2] },
        { "translation": [0, 2, 0], "collider": solid(CUBE) },
        { "translation": [0, 50, 0], "motion": {}, "collider": solid(BALL) },
    ]);
    let places = [0.0, 20.0, 40.0, 60.0].map(|x| Vec3::X * x + any_vector(&mut dice, 1.0));
    let rotations = places.map(|_| any_rotation(&mut dice));
    let scales = [0.3, 2.0, -1.0, 0.0].map(|scale| scale * between(&mut dice, 0.5, 1.5));
    let mut file = File::new(nodes).with_cube().with_instances(0, &places.map(Into::into));
    let shorts =
        rotations.map(|rotation| rotation.to_array().map(|part| ((part * 32767.0).round() as i16).to_le_bytes()));
    let shorts = file.accessor(shorts.as_flattened().as_flattened(), 5122, "VEC4", 4);
    file.json["accessors"][shorts]["normalized"] = json!(true);
    file.json["nodes"][0]["extensions"][INSTANCING]["attributes"]["ROTATION"] = json!(shorts);
    file.json["nodes"][0]["extensions"][INSTANCING]["attributes"]["SCALE"] =
        json!(file.floats(&scales.map(|scale| [scale; 3])));

    let played = file.play();
    let import = &played.0;
    assert_eq!((import.instances(0).count(), played.world().body_count(), played.world().collider_count()), (4, 4, 7));
    for (number, node) in import.instances(0).enumerate().take(3) {
        let own = Mat4::from_scale_rotation_translation(Vec3::splat(scales[number]), rotations[number], places[number]);
        let matrix = Mat4::from_scale_rotation_translation(Vec3::splat(size), turn, Vec3::ZERO) * own;
        let body = import.scene.body(node).unwrap().unwrap();
        assert_eq!((import.index_of(node), import.instance_of(node)), (Some(0), Some(number)));
        assert_at(body.center_of_mass(), matrix.transform_point3(Vec3::Y).into(), 1e-3);
        assert_at(body.velocity(), matrix.transform_vector3(Vec3::X).normalize().into(), 1e-3);
        assert!((body.mass() / (2000.0 * matrix.determinant().abs()) - 1.0).abs() < 1e-3);
    }
}

#[test]
fn instances_below_a_body_are_parts_of_it_and_each_instance_of_a_trigger_reports_itself() {
    let nodes = json!([{ "mesh": 0, "collider": solid(CUBE) }, { "motion": {}, "children": [0] }]);
    let played = File::new(nodes).with_cube().with_instances(0, &ROW).play();
    assert_at(played.body(1).center_of_mass(), [7.5, 0.5, 0.0], 1e-4);

    let nodes = json!([{ "mesh": 0, "trigger": solid(CUBE) }, { "translation": [10, 1, 0], "motion": {}, "collider": solid(BALL) }]);
    let played = File::new(nodes).with_cube().with_instances(0, &ROW).play().run(1);
    let [event] = played.0.scene.collisions() else { panic!("one event is due") };
    assert_eq!((event.kind, played.0.instance_of(event.first.node)), (CollisionKind::Enter, Some(1)));
}

#[test]
fn the_bodies_of_instances_follow_their_animated_node() {
    let file =
        File::new(json!([{ "mesh": 0, "motion": {}, "collider": solid(CUBE) }])).with_cube().with_instances(0, &ROW);
    let played = file.with_pointer("/nodes/0/translation", [0.0; 3], [0.0, 2.0, 0.0]).play().animate(30);
    assert_eq!([5.0, 10.0].map(|x| played.top(x, 0.0)), [Some(1.5), Some(2.5)]);
}

#[test]
fn bad_instances_are_refused_only_where_they_have_physics() {
    let with = |node, attributes| {
        let mut file = File::new(json!([node, floor()])).with_cube().with_instances(0, &ROW);
        file.push("accessors", json!({ "componentType": 5126, "type": "VEC4", "count": 2 }));
        file.push("accessors", json!({ "componentType": 5126, "type": "VEC3", "count": 250_001 }));
        file.json["nodes"][0]["extensions"][INSTANCING]["attributes"] = attributes;
        file
    };
    for (attributes, words) in [
        (json!({}), ["attributes", "at least one"]),
        (json!({ "TRANSLATION": 2, "SCALE": 0 }), ["TRANSLATION", "2 elements, and SCALE has 8"]),
        (json!({ "SCALE": 9 }), ["SCALE", "accessors[9]"]),
        (json!({ "ROTATION": 2 }), ["ROTATION", "VEC4"]),
        (json!({ "ROTATION": 3 }), ["ROTATION", "element 0 is zero"]),
        (json!({ "TRANSLATION": 4 }), ["instances", "limit"]),
    ] {
        with(json!({ "mesh": 0, "collider": solid(CUBE) }), attributes.clone()).assert_refused(&words);
        assert_eq!(with(json!({ "mesh": 0 }), attributes).play().world().body_count(), 1);
    }
    with(json!({ "mesh": 0, "motion": {}, "joint": { "connectedNode": 1, "joint": 0 } }), json!({ "TRANSLATION": 2 }))
        .with_shared("physicsJoints", json!([{}]))
        .assert_refused(&["nodes[0]", "joint", INSTANCING]);
}
