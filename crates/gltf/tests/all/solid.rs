//! Meshes that are made solid as they are drawn.

use drystone::prelude::*;
use drystone_gltf::{Importer, Solid};
use serde_json::{Value, json};

use crate::kit::*;

/// A node that draws the first mesh.
fn block(translation: [f32; 3], scale: [f32; 3]) -> Value {
    json!({ "mesh": 0, "translation": translation, "scale": scale })
}

/// The nodes that are dynamic bodies, with their masses in whole kilograms.
fn props(file: &File) -> Vec<(usize, f32)> {
    let played = file.play_as(Solid::Props);
    let bodies = played.world().bodies().filter(|body| body.kind() == BodyKind::Dynamic);
    let index = |body: &BodyRef| played.0.index_of(played.0.scene.node_of_body(body.handle()).unwrap()).unwrap();
    bodies.map(|body| (index(&body), body.mass().round())).collect()
}

#[test]
fn scenery_is_solid_where_it_is_drawn_whatever_the_transforms() {
    let mut dice = fastrand::Rng::with_seed(2);
    for signs in [[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0; 3]] {
        let (size, scale) = (between(&mut dice, 0.3, 3.0), Vec3::from(signs) * (any_vector(&mut dice, 1.0) + 3.0));
        let ball =
            json!({ "translation": [0, 0.5 * size * scale.y.abs() + 2.0, 0], "motion": {}, "collider": solid(BALL) });
        let nodes = json!([{ "scale": [size, size, size], "children": [1] }, block([0.0; 3], scale.into()), ball]);
        let played = File::new(nodes).with_cube().play_as(Solid::Scenery).run(60);
        assert_at(played.body(2).position(), [0.0, 0.5 * size * scale.y.abs() + 0.5, 0.0], 0.01);
    }
}

#[test]
fn only_triangles_that_are_shown_become_solid() {
    let mut hidden = block([3.0, 0.0, 0.0], [1.0; 3]);
    hidden["extensions"] = json!({ "KHR_node_visibility": { "visible": false } });
    let nodes = json!([
        block([0.0; 3], [1.0, 0.0, 1.0]),
        hidden,
        block([6.0, 0.0, 0.0], [0.0; 3]),
        { "mesh": 1, "translation": [9, 0, 0] },
        { "mesh": 2, "translation": [12, 0, 0] },
        { "mesh": 3, "translation": [15, 0, 0] },
    ]);
    let mut file = File::new(nodes).with_square();
    let (square, high) = (file.json["meshes"][0]["primitives"][0].clone(), file.floats(&[[0.0, 5.0, 0.0]; 3]));
    let [points, lines] = [0, 3].map(|mode| json!({ "attributes": { "POSITION": high }, "mode": mode }));
    file.push("meshes", json!({ "primitives": [points, lines] }));
    file.push("meshes", json!({ "primitives": [points, square, lines] }));
    file.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": high } }] }));
    for solid in [Solid::Scenery, Solid::Props] {
        let played = file.play_as(solid);
        let is_there = [0.0, 3.0, 6.0, 9.0, 12.0, 15.0].map(|x| played.top(x, 0.0).is_some_and(|top| top.abs() < 0.03));
        assert_eq!((is_there, played.world().body_count()), ([true, false, false, false, true, false], 2));
    }
    let empty = File::new(json!([{}])).play_as(Solid::Props);
    assert!(empty.0.warnings[0].problem.contains("nothing to make solid"));
}

#[test]
fn a_mesh_that_the_file_gives_physics_is_left_alone() {
    let nodes = json!([
        { "mesh": 0, "scale": [2, 2, 2], "collider": solid(BALL), "children": [1] },
        block([3.0, 0.0, 0.0], [1.0; 3]),
        { "mesh": 0, "translation": [10, 0, 0], "trigger": solid(BALL) },
        { "mesh": 0, "translation": [20, 0, 0], "children": [4] },
        { "translation": [0, -1, 0], "collider": solid(BALL) },
        block([30.0, 0.0, 0.0], [1.0; 3]),
    ]);
    let played = File::new(nodes).with_cube().play_as(Solid::Scenery);
    assert_eq!(
        [0.8, 6.0, 10.0, 20.0, 30.0].map(|x| played.top(x, 0.0)),
        [Some(0.6), None, None, Some(-0.5), Some(0.5)]
    );
}

#[test]
fn a_prop_is_a_mesh_with_all_below_it_or_a_group_whose_meshes_touch() {
    let mut table = block([10.0, 0.0, 0.0], [1.0; 3]);
    table["children"] = json!([7]);
    let nodes = json!([
        { "name": "wrapper", "children": [1] },
        { "name": "room", "children": [2, 6, 8, 9] },
        { "name": "stool", "children": [3, 10] },
        { "name": "legs", "children": [4, 5] },
        block([-0.4, 0.0, 0.0], [0.1, 1.0, 0.1]),
        block([0.4, 0.0, 0.0], [-0.1, 1.0, 0.1]),
        table,
        block([0.0, 5.0, 0.0], [1.0; 3]),
        block([20.0, 0.0, 0.0], [0.5; 3]),
        { "name": "lamp" },
        block([0.0, 0.55, 0.0], [1.0, 0.1, 1.0]),
    ]);
    assert_eq!(props(&File::new(nodes).with_cube()), [(2, 120.0), (6, 2000.0), (8, 125.0)]);

    let stack = json!([block([0.0; 3], [1.0; 3]), block([0.0, 1.0, 0.0], [1.0; 3])]);
    assert_eq!(props(&File::new(stack).with_cube()), [(0, 1000.0), (1, 1000.0)]);
    let row = json!([{ "children": [1] }, { "mesh": 0, "children": [2] }, block([0.0, 5.0, 0.0], [0.5; 3])]);
    let row = File::new(row).with_cube().with_instances(1, &[[0.0; 3], [1.0, 0.0, 0.0]]);
    assert_eq!(props(&row), [(2, 125.0), (1, 1000.0), (1, 1000.0)]);
}

#[test]
fn closed_flat_and_open_props_come_to_rest_on_a_floor() {
    let mut dice = fastrand::Rng::with_seed(3);
    let size = between(&mut dice, 0.3, 2.0);
    let prop = |mesh: usize| json!({ "mesh": mesh, "translation": [8 * mesh, size, 0], "scale": [size, size, -size] });
    let mut file = File::new(json!([prop(0), prop(1), prop(2), floor()])).with_cube().with_square();
    // A cube without its top, in two primitives.
    let halves = [0, 24].map(|start| {
        let count = if start == 0 { 18 } else { 12 };
        let indices = file.push(
            "accessors",
            json!({ "bufferView": 1, "byteOffset": start, "componentType": 5121, "type": "SCALAR", "count": count }),
        );
        json!({ "attributes": { "POSITION": 0 }, "indices": indices })
    });
    file.push("meshes", json!({ "primitives": halves }));
    let played = file.play_as(Solid::Props).run(120);
    for (index, height) in [0.5, 0.0, 0.5].into_iter().enumerate() {
        assert_at(played.body(index).position(), [8.0 * index as f32, height * size, 0.0], 0.03 * size);
    }
    assert!(played.top(16.0, 0.0).unwrap() < 0.2 * size, "the open box keeps its hollow");
}

#[test]
fn nodes_that_draw_one_mesh_share_its_shape() {
    let nodes = json!([block([0.0; 3], [2.0; 3]), block([5.0, 0.0, 0.0], [2.0; 3])]);
    let played = File::new(nodes).with_cube().play_as(Solid::Props);
    let shape = |index| {
        played.world().collider(played.body(index).colliders().next().unwrap()).unwrap().effective_shape().clone()
    };
    assert!(shape(0).ptr_eq(&shape(1)));
}

#[test]
fn animated_scenery_carries_its_load() {
    let nodes =
        json!([block([0.0; 3], [9.0, 1.0, 9.0]), { "translation": [0, 1, 0], "motion": {}, "collider": solid(CUBE) }]);
    let file = File::new(nodes).with_cube().with_pointer("/nodes/0/translation", [0.0; 3], [1.0, 0.0, 0.0]);
    assert_at(file.play_as(Solid::Scenery).animate(120).body(1).position(), [1.0, 1.0, 0.0], 0.03);
}

#[test]
fn draco_is_refused_only_when_its_mesh_must_be_solid() {
    let mut file = File::new(json!([{ "mesh": 0 }]))
        .with_square()
        .with("extensionsRequired", json!(["KHR_draco_mesh_compression"]));
    file.json["accessors"][0]["bufferView"] = Value::Null;
    file.json["meshes"][0]["primitives"][0]["extensions"] = json!({ "KHR_draco_mesh_compression": {} });
    assert_eq!(file.play().world().body_count(), 0);
    assert_refused(
        Importer::new().solid(Solid::Scenery).read(&file.glb()),
        &["meshes[0]", "KHR_draco_mesh_compression"],
    );
}

#[test]
fn the_ground_stays_static_and_what_stands_on_it_is_apart() {
    let mut dice = fastrand::Rng::with_seed(4);
    for (unit, is_below_floor) in [(1.0, false), (0.01, false), (0.01, true)] {
        let (width, turn) = (between(&mut dice, 6.0, 30.0), Quat::from_rotation_y(between(&mut dice, 0.0, 6.0)));
        let sized = |at: [f32; 3], size: [f32; 3]| block(at.map(|x| x / unit), size.map(|x| x / unit));
        let mut nodes = json!([
            { "scale": [unit, unit, unit], "rotation": turn.to_array(), "children": [1, 2, 3, 4] },
            sized([0.0, -0.1, 0.0], [width, 0.2, width]),
            sized([0.0, 0.5, 0.0], [1.0; 3]),
            sized([0.0, 1.25, 0.0], [0.5; 3]),
            sized([2.0, 0.5, 0.0], [1.0; 3]),
        ]);
        if is_below_floor {
            nodes[0]["children"] = json!([1]);
            nodes[1] = json!({ "mesh": 1, "children": [2, 3, 4] });
        }
        let mut file = File::new(nodes).with_cube();
        let corners = [[-1.0, 0.0, -1.0], [-1.0, 0.0, 3.0], [3.0, 0.0, -1.0]];
        let triangle = file.floats(&corners.map(|corner| corner.map(|x| x * width / unit)));
        file.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": triangle } }] }));

        assert_eq!(props(&file), [(2, 1000.0), (3, 125.0), (4, 1000.0)]);
        let played = file.play_as(Solid::Props).run(60);
        assert_at(played.body(3).position(), [0.0, 1.25, 0.0], 0.02);
        assert!(played.0.warnings[0].field == "nodes[1]" && played.0.warnings[0].problem.contains("ground"));
    }
}

#[test]
fn a_small_base_a_table_top_and_a_lone_slab_are_not_ground() {
    let group = |parts: &[Value]| {
        let root = json!({ "children": (1..=parts.len()).collect::<Vec<_>>() });
        props(&File::new([&[root], parts].concat().into()).with_cube())
    };
    let (slab, post) = (block([0.0; 3], [4.0, 0.2, 4.0]), |y| block([0.0, y, 0.0], [0.1, 1.0, 0.1]));
    assert_eq!(group(&[block([0.0; 3], [1.0, 0.2, 1.0]), post(0.6)]), [(0, 210.0)]);
    assert_eq!(group(&[slab.clone(), post(0.6), post(-0.6)]), [(0, 3220.0)]);
    assert_eq!(group(&[slab]), [(0, 3200.0)]);
}

#[test]
fn copies_of_a_mesh_are_a_pile_of_props_and_mirrored_halves_are_one() {
    let pair = |scale| {
        let nodes = json!([{ "children": [1, 2] }, block([0.0; 3], [1.0; 3]), block([0.0, 1.0, 0.0], scale)]);
        props(&File::new(nodes).with_cube())
    };
    assert_eq!(pair([1.0; 3]), [(1, 1000.0), (2, 1000.0)]);
    assert_eq!(pair([1.0, -1.0, 1.0]), [(0, 2000.0)]);
}
