use drystone::glam::Mat4;
use drystone::prelude::*;
use drystone_gltf::Importer;
use serde_json::json;

use crate::kit::*;

/// A static collider of its own node's mesh, the square.
pub fn square() -> File {
    File::new(json!([{ "mesh": 0, "collider": { "geometry": { "node": 0 } } }])).with_square()
}

/// The heights over the middle of each of the square's two triangles.
fn heights(file: &File) -> [Option<f32>; 2] {
    let played = file.play();
    [played.top(-0.5, -0.5), played.top(0.5, 0.5)]
}

#[test]
fn every_container_and_way_of_saving_gives_the_same_world() {
    let mut file = square();
    file.json["nodes"][0]["translation"] = json!([0, 2, 0]);
    let (text, folder) = (file.text(), tempfile::tempdir().unwrap());
    std::fs::create_dir(folder.path().join("my data")).unwrap();
    std::fs::write(folder.path().join("my data/é.bin"), &file.blob).unwrap();
    let mut trailing = file.glb();
    trailing.extend([0; 5]);
    for bytes in [
        file.glb(),
        trailing,
        file.text_with("my%20data/%C3%A9.bin").into_bytes(),
        file.text_with(".\\my data\\é.bin").into_bytes(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.replace("\"mesh\": 0", "\"mesh\": 0.0, \"skin\": null, \"rotation\": [0, 0, 0, 0.99]").into_bytes(),
    ] {
        std::fs::write(folder.path().join("scene.gltf"), bytes).unwrap();
        let played = Played::new(Importer::new().open(folder.path().join("scene.gltf"))).unwrap();
        assert_eq!(played.world().state_hash(), file.play().world().state_hash());
        assert_eq!(played.top(0.5, 0.5), Some(2.0));
    }
}

#[test]
fn a_mesh_is_solid_on_the_sides_that_are_drawn() {
    for is_double_sided in [false, true] {
        let mut file = square().with("materials", json!([{ "doubleSided": is_double_sided }]));
        file.json["meshes"][0]["primitives"][0]["material"] = json!(0);
        file.json["nodes"][0]["rotation"] = json!([1, 0, 0, 0]);
        let ball = file.push(
            "nodes",
            json!({ "translation": [0, 1, 0], "extensions": { BODIES: { "motion": {}, "collider": solid(BALL) } } }),
        );
        assert_eq!(file.play().run(60).body(ball).position().y > 0.49, is_double_sided);
    }
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, corners) in [(5, &[0, 1, 2, 3, 3][..]), (6, &[0, 1, 3, 2])] {
        let mut file = square();
        let indices = file.accessor(corners, 5121, "SCALAR", corners.len());
        file.json["meshes"][0]["primitives"][0] =
            json!({ "attributes": { "POSITION": 0 }, "indices": indices, "mode": mode });
        let played = file.play();
        assert!(
            [(-0.6, -0.4), (-0.4, -0.6), (0.4, 0.6), (0.6, 0.4)].iter().all(|&(x, z)| played.top(x, z) == Some(0.0)),
            "mode {mode}"
        );
    }
}

#[test]
fn quantised_interleaved_and_sparse_positions_are_read() {
    let mut file = square();
    let corners =
        [[-32768, 16384, -32767, 9], [-32767, 16384, 32767, 9], [32767, 16384, -32767, 9], [32767, 16384, 32767, 9i16]];
    let bytes: Vec<_> = corners.as_flattened().iter().flat_map(|part| part.to_le_bytes()).collect();
    let view = file.view(&bytes);
    file.json["bufferViews"][view]["byteStride"] = json!(8);
    file.json["accessors"][0] =
        json!({ "bufferView": view, "componentType": 5122, "normalized": true, "type": "VEC3", "count": 4 });
    assert_eq!(heights(&file), [Some(0.5); 2]);

    let mut file = square();
    let (indices, values) = (file.view(&[3]), file.floats(&[[1.0, 4.0, 1.0]]));
    let values = file.json["accessors"][values]["bufferView"].clone();
    let sparse = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
    file.json["accessors"][0]["sparse"] = sparse;
    assert_eq!(heights(&file), [Some(0.0), Some(2.0)]);
}

#[test]
fn the_nodes_morph_weights_win_over_the_meshs() {
    let mut file = square();
    let lift = file.floats(&[[0.0, 2.0, 0.0]; 4]);
    file.json["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": lift }]);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(heights(&file), [Some(1.0); 2]);
    file.json["nodes"][0]["weights"] = json!([1.5]);
    assert_eq!(heights(&file), [Some(3.0); 2]);
}

#[test]
fn a_skinned_mesh_is_where_its_joints_put_it_whatever_its_own_transform() {
    let mut file = square();
    file.json["nodes"][0]["translation"] = json!([0, 30, 0]);
    file.json["nodes"][0]["skin"] = json!(0);
    let joints = [1, 9].map(|y| file.push("nodes", json!({ "translation": [0, y, 0] })));
    let bind =
        file.floats(&[Mat4::IDENTITY, Mat4::from_translation(-4.0 * Vec3::Y)].map(|matrix| matrix.to_cols_array()));
    file.push("skins", json!({ "joints": joints, "inverseBindMatrices": bind }));
    let (indices, weights) =
        (file.accessor(&[0, 1, 0, 0].repeat(4), 5121, "VEC4", 4), file.floats(&[[0.75, 0.25, 0.0, 0.0]; 4]));
    file.json["meshes"][0]["primitives"][0]["attributes"] =
        json!({ "POSITION": 0, "JOINTS_0": indices, "WEIGHTS_0": weights });
    assert_eq!(heights(&file), [Some(2.0); 2]);
}

#[test]
fn geometry_is_a_node_and_its_descendants_in_the_colliders_space() {
    let file = |is_hull: bool| {
        let nodes = json!([
            { "translation": [0, 1, 0], "scale": [2, 2, 2], "collider": { "geometry": { "node": 1, "convexHull": is_hull } } },
            { "translation": [50, 50, 50], "mesh": 0, "children": [2] },
            { "translation": [4, 1, 0], "scale": [-1, 1, 1], "mesh": 0 },
        ]);
        File::new(nodes).with_square().with("scenes", json!([{ "nodes": [0] }])).play()
    };
    assert_eq!([0.0, 4.0, 8.0].map(|x| file(false).top(x, 0.0)), [Some(1.0), None, Some(3.0)]);
    assert_eq!(file(true).top(2.0, 0.0), Some(2.0));
}

#[test]
fn a_moving_concave_mesh_stays_concave() {
    let nodes = json!([
        { "motion": {}, "collider": { "geometry": { "node": 1 } } },
        { "children": [2, 3] },
        { "mesh": 0, "translation": [-3, 0, 0] },
        { "mesh": 0, "translation": [3, 0, 0] },
    ]);
    let played = File::new(nodes).with_square().play();
    assert_eq!([-3.0, 0.0, 3.0].map(|x| played.top(x, 0.0).is_some()), [true, false, true]);
}

#[test]
fn geometry_may_name_a_mesh_as_blenders_exporter_does() {
    let geometry = |is_hull: bool| json!({ "geometry": { "mesh": 0, "convexHull": is_hull }, "collisionFilter": 0 });
    let nodes = json!([
        { "scale": [9, 1, 9], "collider": geometry(false) },
        { "translation": [0, 3, 0], "scale": [2, 2, 2], "motion": { "mass": 2 }, "collider": geometry(true) },
        { "translation": [20, 0, 0], "trigger": geometry(true) },
    ]);
    let filters = json!([{ "collisionSystems": ["System_0"], "collideWithSystems": ["System_0"] }]);
    let played = File::new(nodes).with_cube().with_shared("collisionFilters", filters).play().run(90);
    assert_at(played.body(1).position(), [0.0, 1.5, 0.0], 0.01);
    assert_eq!((played.top(4.0, 4.0), played.world().collider_count(), played.0.warnings.len()), (Some(0.5), 3, 0));
}
