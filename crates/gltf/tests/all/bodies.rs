use std::f32::consts::FRAC_1_SQRT_2 as HALF_TURN;

use drystone::glam::Mat4;
use drystone::prelude::*;
use drystone_gltf::Importer;
use serde_json::{Value, json};

use crate::kit::*;

fn shaped(shape: Value, scale: [f32; 3]) -> Played {
    File::new(json!([{ "scale": scale, "collider": solid(0) }])).with_shape(shape).play()
}

#[test]
fn implicit_shapes_have_the_extensions_sizes_and_defaults() {
    let tops = |shape: Value, x: f32| {
        let played = shaped(shape, [1.0; 3]);
        (played.top(0.0, 0.0), played.top(x, 0.0))
    };
    assert_eq!(tops(json!({ "type": "sphere" }), 0.4), (Some(0.5), Some(0.3)));
    assert_eq!(tops(json!({ "type": "box", "box": { "size": [2, 4, 6] } }), 1.01), (Some(2.0), None));
    assert_eq!(tops(json!({ "type": "capsule", "capsule": { "height": 2 } }), 0.2), (Some(1.25), Some(1.15)));
    assert_eq!(
        tops(json!({ "type": "capsule", "capsule": { "height": 2, "radiusTop": 1 } }), 0.6),
        (Some(2.0), Some(1.8))
    );
    assert_eq!(tops(json!({ "type": "cylinder", "cylinder": {} }), 0.24), (Some(0.25), Some(0.25)));
    assert_eq!(tops(json!({ "type": "cylinder", "cylinder": { "radiusTop": 0 } }), 0.1), (Some(0.25), Some(0.05)));
    assert_eq!(tops(json!({ "type": "plane" }), 1e5), (Some(0.0), Some(0.0)));
    let strip = shaped(json!({ "type": "plane", "plane": { "sizeX": 2 } }), [1.0; 3]);
    assert_eq!((strip.top(0.9, 500.0), strip.top(1.1, 0.0)), (Some(0.0), None));
}

#[test]
fn scale_follows_the_extensions_rules() {
    let oval = shaped(json!({ "type": "sphere" }), [4.0, 1.0, 2.0]);
    assert_eq!(Vec3::AXES.map(|axis| oval.surface([0.0; 3], axis)), [Some(2.0), Some(0.5), Some(1.0)]);
    assert_eq!(oval.0.scene.warnings().count(), 0);
    let cone = json!({ "type": "cylinder", "cylinder": { "radiusTop": 0 } });
    assert_eq!(shaped(cone.clone(), [2.0, -2.0, 2.0]).top(0.2, 0.0), Some(0.1));
    assert_eq!(shaped(json!({ "type": "plane" }), [1.0, -1.0, 1.0]).top(0.0, 0.0), Some(0.0));
    assert_eq!(shaped(cone, [0.0; 3]).world().body_count(), 0);
    File::new(json!([{ "scale": [1, 0, 1], "collider": solid(CUBE) }])).assert_refused(&["nodes[0]", "zero"]);
}

#[test]
fn a_matrix_places_a_node_as_its_parts_would() {
    for scale in [[1.0, 2.0, 3.0], [-1.0, 2.0, 3.0], [1.0, -2.0, -3.0], [-2.0; 3]] {
        let rotation = Quat::from_xyzw(0.5, 0.1, -0.7, 0.5);
        let matrix = Mat4::from_scale_rotation_translation(scale.into(), rotation, Vec3::new(1.0, 2.0, 3.0));
        let nodes = json!([{ "matrix": matrix.to_cols_array(), "children": [1] }, { "translation": [1, 2, 0], "motion": {}, "collider": solid(CUBE) }]);
        let played = File::new(nodes).play();
        assert_at(played.body(1).position(), matrix.transform_point3(Vec3::new(1.0, 2.0, 0.0)).into(), 1e-4);
        assert!((played.body(1).mass() / 1000.0 - matrix.determinant().abs()).abs() < 1e-3);
    }
    let sheared = json!([1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    File::new(json!([{ "matrix": sheared, "collider": solid(CUBE) }])).assert_refused(&["nodes[0].matrix", "shear"]);
    assert_eq!(File::new(json!([{ "matrix": sheared }, floor()])).play().top(0.0, 0.0), Some(0.0));
}

#[test]
fn motion_is_given_in_the_nodes_own_space() {
    let motion = json!({ "linearVelocity": [0, 0, 1], "angularVelocity": [0, 0, 2], "centerOfMass": [0, 0, 1], "mass": 5, "gravityFactor": 0 });
    let parent = json!({ "rotation": [0, HALF_TURN, 0, HALF_TURN], "scale": [3, 3, 3], "children": [1] });
    let played = File::new(json!([parent, { "motion": motion, "collider": solid(CUBE) }])).play();
    assert_at(played.body(1).center_of_mass(), [3.0, 0.0, 0.0], 1e-5);
    assert_at(played.body(1).angular_velocity(), [2.0, 0.0, 0.0], 1e-5);
    let played = played.run(60);
    assert_at(played.0.scene.node(played.0.node(1).unwrap()).unwrap().position.as_vec3(), [0.0, 0.0, 1.0 / 3.0], 1e-3);
    assert_eq!(played.body(1).mass(), 5.0);
}

#[test]
fn zero_mass_and_inertia_are_infinite_and_the_inertia_can_be_turned() {
    let motion = json!({ "mass": 0, "inertiaDiagonal": [0, 2, 0], "inertiaOrientation": [0, 0, HALF_TURN, HALF_TURN] });
    let mut played = File::new(json!([{ "motion": motion }])).play();
    let node = played.0.node(0).unwrap();
    played.0.scene.body_mut(node).unwrap().apply_angular_impulse([4.0; 3]).unwrap();
    let played = played.run(30);
    assert_at(played.body(0).angular_velocity(), [2.0, 0.0, 0.0], 1e-3);
    assert_eq!((played.body(0).kind(), played.body(0).position()), (BodyKind::Dynamic, Vec3::ZERO));
}

#[test]
fn colliders_join_the_nearest_motion_and_a_nested_motion_is_a_body_apart() {
    let played = File::new(json!([
        { "motion": { "linearVelocity": [1, 0, 0], "gravityFactor": 0 }, "collider": solid(CUBE), "children": [1, 2] },
        { "translation": [0, 2, 0], "collider": solid(CUBE), "trigger": solid(SLAB) },
        { "translation": [0, 0, 5], "motion": { "isKinematic": true, "mass": 3 }, "collider": solid(CUBE) },
    ]));
    let played = played.play().run(60);
    assert_eq!(played.body(0).mass().round(), 2000.0);
    assert_at(played.body(0).center_of_mass(), [1.0, 1.0, 0.0], 1e-3);
    assert_at(played.body(2).position(), [0.0, 0.0, 5.0], 1e-6);
    assert_at(played.0.scene.node(played.0.node(2).unwrap()).unwrap().position.as_vec3(), [-1.0, 0.0, 5.0], 1e-3);
}

#[test]
fn friction_combines_by_the_first_rule_that_either_side_names() {
    for (ours, theirs, friction) in [
        (None, None, 0.5),
        (Some("multiply"), None, 0.16),
        (None, Some("maximum"), 0.8),
        (Some("maximum"), Some("minimum"), 0.2),
        (Some("minimum"), Some("average"), 0.5),
    ] {
        let with = |shape, material| json!({ "geometry": { "shape": shape }, "physicsMaterial": material });
        let materials = json!([
            { "dynamicFriction": 0.2, "staticFriction": 5, "frictionCombine": ours },
            { "dynamicFriction": 0.8, "frictionCombine": theirs },
        ]);
        let sliding = json!({ "translation": [0, 0.1, 0], "scale": [2, 0.2, 2], "motion": { "linearVelocity": [8, 0, 0] }, "collider": with(CUBE, 0) });
        let file = File::new(json!([sliding, { "translation": [0, -0.5, 0], "collider": with(SLAB, 1) }]));
        let played = file.with_shared("physicsMaterials", materials).play().run(30);
        assert_at(played.body(0).velocity(), [8.0 - 0.5 * 9.81 * friction, 0.0, 0.0], 0.1);
    }
}

#[test]
fn only_the_chosen_scenes_nodes_take_part() {
    let file = File::new(json!([{ "collider": solid(CUBE) }, { "collider": solid(SLAB) }]));
    let file = file.with("scenes", json!([{ "nodes": [0] }, { "nodes": [1] }, {}])).with("scene", json!(1));
    assert_eq!((file.play().0.node(0), file.play().top(5.0, 0.0)), (None, Some(0.5)));
    let scene = |index| Importer::new().scene(index).read(file.text().as_bytes());
    assert_eq!(Played::new(scene(0)).unwrap().top(5.0, 0.0), None);
    assert!(scene(2).unwrap().warnings[0].to_string().contains("meshes alone do not collide"));
    assert!(scene(2).unwrap().warnings[0].to_string().contains("`--solid scenery`"));
    assert_refused(scene(3), &["scenes[3]"]);
}

#[test]
fn what_is_ignored_is_warned_of() {
    let file = File::new(json!([{ "motion": { "mas": 2, "extras": {}, "inertiaOrientation": [0, 0, 0, 1] } }]));
    let played = file.play();
    let places: Vec<_> = played.0.warnings.iter().map(|warning| warning.field.rsplit('.').next().unwrap()).collect();
    assert_eq!(places, ["mas", "inertiaOrientation"]);
}

#[test]
fn a_shape_that_was_fitted_to_a_flat_or_a_wide_mesh_loads_with_a_warning() {
    for (shape, top) in [
        (json!({ "type": "box", "box": { "size": [2, 0, 2] } }), 0.0),
        (json!({ "type": "cylinder", "cylinder": { "height": 0 } }), 0.0),
        (json!({ "type": "capsule", "capsule": { "height": -0.3 } }), 0.25),
    ] {
        let played = shaped(shape, [1.0; 3]);
        assert_eq!((played.top(0.0, 0.0), played.0.warnings.len()), (Some(top), 1));
    }
    let line = json!({ "type": "box", "box": { "size": [2, 0, 0] } });
    File::new(json!([{ "collider": solid(0) }])).with_shape(line).assert_refused(&["box.size", "above 0"]);
}

#[test]
fn velocities_follow_the_nodes_axes_however_a_half_turn_or_a_mirror_is_written() {
    let mut dice = fastrand::Rng::with_seed(63);
    for bits in 0..16 {
        let mut transform = |bits: u32| {
            let signs = Vec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 }));
            let (rotation, scale) = (any_rotation(&mut dice), signs * between(&mut dice, 0.2, 5.0));
            let matrix = Mat4::from_scale_rotation_translation(scale, rotation, Vec3::ZERO);
            let parts = json!({ "rotation": rotation.to_array(), "scale": scale.to_array() });
            (matrix, [parts, json!({ "matrix": matrix.to_cols_array() })])
        };
        let ((outer, parents), (inner, children)) = (transform(bits / 8 * 3), transform(bits));
        let (linear, angular, world) = (any_vector(&mut dice, 3.0), any_vector(&mut dice, 3.0), outer * inner);
        let turned = |vector: Vec3| world.transform_vector3(vector).normalize() * vector.length();
        for (mut parent, mut child) in parents.into_iter().zip(children) {
            parent["children"] = json!([1]);
            child["motion"] = json!({ "linearVelocity": linear.to_array(), "angularVelocity": angular.to_array() });
            let played = File::new(json!([parent, child])).play();
            assert_at(played.body(1).velocity(), turned(linear).into(), 1e-4);
            assert_at(played.body(1).angular_velocity(), (turned(angular) * world.determinant().signum()).into(), 1e-4);
        }
    }
}

#[test]
fn nodes_far_from_the_origin_keep_their_place() {
    let matrix = json!([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 6_378_139.2, 0, 1]);
    let floor = json!({ "translation": [0, 6_378_136.7, 0], "collider": solid(SLAB) });
    let played = File::new(json!([floor, { "matrix": matrix, "motion": {}, "collider": solid(BALL) }])).play();
    assert_eq!(played.body(1).position_f64().y, 6_378_139.2);
    assert!((played.run(90).body(1).position_f64().y - 6_378_137.7).abs() < 0.01);
}

#[test]
fn a_visible_prop_that_is_added_to_an_imported_scene_collides_as_it_is_drawn() {
    use drystone::scene::{Node, RigidBody};
    let filters = json!([{ "collisionSystems": ["System_0"], "collideWithSystems": ["System_0"] }]);
    for filter in [None, Some(0)] {
        let mut ground = floor();
        ground["collider"]["collisionFilter"] = json!(filter);
        let nodes = json!([ground, { "translation": [5, 3, 0], "motion": { "mass": 1 } }]);
        let mut played = File::new(nodes).with_shared("collisionFilters", filters.clone()).play();
        let prop = Node::new().position([0.0, 2.0, 0.0]).geometry(drystone::Geometry::sphere(0.3));
        let prop = played.0.scene.add(prop.rigid_body(RigidBody::dynamic())).unwrap();
        let played = played.run(90);
        assert_at(played.0.scene.node(prop).unwrap().position.as_vec3(), [0.0, 0.3, 0.0], 0.01);
        // The file's own body without a collider still has none.
        assert!(played.body(1).position().y < -5.0 && played.0.scene.warnings().count() == 0);
    }
}
