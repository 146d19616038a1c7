use drystone::prelude::*;
use drystone_gltf::{Importer, bake_world};
use gltf::animation::Property;
use serde_json::json;

use crate::kit::*;

/// The times and positions that a file's first animation gives a node, as the `gltf` crate validates and reads them.
fn keys(file: &gltf::Gltf, node: &str) -> Vec<(f32, Vec3)> {
    let floats = |accessor: gltf::Accessor| {
        let view = accessor.view().unwrap();
        let bytes = &file.blob.as_ref().unwrap()[view.offset()..][..view.length()];
        bytes.chunks(4).map(|bytes| f32::from_le_bytes(bytes.try_into().unwrap())).collect::<Vec<_>>()
    };
    let mut channels = file.animations().next().unwrap().channels();
    let channel = channels
        .find(|found| found.target().node().name() == Some(node) && found.target().property() == Property::Translation);
    let sampler = channel.unwrap().sampler();
    floats(sampler.input()).into_iter().zip(floats(sampler.output()).chunks(3).map(Vec3::from_slice)).collect()
}

#[test]
fn a_baked_world_has_its_shapes_and_a_key_for_each_step_in_which_a_body_moved() {
    let (mut world, cube) = (World::new(), Shape::cuboid([1.0; 3]).unwrap());
    world.add_body(BodyDesc::fixed(&cube)).unwrap();
    let block = world.add_body(BodyDesc::dynamic(&cube).name("block").position([0.0, 3.0, 0.0])).unwrap();
    let mut path = vec![Vec3::new(0.0, 3.0, 0.0)];
    let glb = bake_world(&mut world, 600, |world| path.push(world.body(block).unwrap().position())).unwrap();
    let file = gltf::Gltf::from_slice(&glb).unwrap();
    let keys = keys(&file, "block");
    assert!(keys.iter().all(|&(time, position)| position == path[(time * 60.0).round() as usize]));
    assert!((40..200).contains(&keys.len()) && (keys.last().unwrap().0 - 10.0).abs() < 1e-4);
    assert!(file.nodes().all(|node| node.mesh().unwrap().primitives().next().unwrap().bounding_box().max == [0.5; 3]));
    assert!(
        gltf::Gltf::from_slice(&bake_world(&mut World::new(), 0, |_| {}).unwrap())
            .is_ok_and(|file| file.nodes().len() == 0)
    );
}

#[test]
fn a_baked_file_still_plays_the_animation_that_drove_the_run() {
    let nodes = json!([{ "name": "lift", "collider": solid(SLAB) }, { "name": "load", "translation": [0, 1, 0], "motion": {}, "collider": solid(CUBE) }]);
    let file = crate::animations::animated(File::new(nodes), "translation", "LINEAR", &[[0.0; 3], [0.0, -1.0, 0.0]]);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.glb"), file.glb()).unwrap();
    let baked =
        gltf::Gltf::from_slice(&Importer::new().bake(folder.path().join("in.glb"), 240, |_| {}).unwrap()).unwrap();
    assert_eq!(keys(&baked, "lift"), [(1.0, Vec3::ZERO), (3.0, -Vec3::Y)]);
    assert_at(keys(&baked, "load").last().unwrap().1, [0.0; 3], 0.02);
}

#[test]
fn a_baked_file_keeps_what_it_draws_in_one_file_and_loses_its_physics() {
    let matrix = json!([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 3, 0, 1]);
    let nodes = json!([{ "scale": [2, 2, 2], "children": [1] }, { "name": "tile", "mesh": 0, "matrix": matrix, "motion": {}, "collider": solid(CUBE) }]);
    let mut file = File::new(nodes)
        .with_square()
        .with("images", json!([{ "uri": "skin.png" }, { "uri": "gone.png" }]))
        .with("materials", json!([{ "name": "red" }]));
    (file.json["accessors"][0]["min"], file.json["accessors"][0]["max"]) = (json!([-1, 0, -1]), json!([1, 0, 1]));
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in
        [("in.gltf", file.text_with("data.bin").as_bytes()), ("data.bin", &file.blob), ("skin.png", b"\x89PNG...")]
    {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let baked =
        gltf::Gltf::from_slice(&Importer::new().bake(folder.path().join("in.gltf"), 60, |_| {}).unwrap()).unwrap();
    assert_at(keys(&baked, "tile")[60].1, [0.0, 3.0 - 9.81 / 4.0, 0.0], 0.02);
    assert!(baked.blob.as_ref().unwrap().starts_with(&file.blob) && baked.extensions_used().len() == 0);
    let json = baked.as_json();
    assert!(json.images[0].uri.is_none() && json.images[0].buffer_view.is_some() && json.nodes[1].matrix.is_none());
    assert_eq!(json.images[1].uri.as_deref(), Some("gone.png"));
    assert_eq!(json.materials[0].name.as_deref(), Some("red"));
}

#[test]
fn baking_gives_each_instanced_prop_a_node_and_drops_the_channels_that_name_physics() {
    let nodes = json!([{ "name": "crates", "mesh": 0, "extras": "kept" }, { "name": "ghost", "translation": [0, 9, 0], "motion": {} }]);
    let mut file = File::new(nodes).with_cube().with_instances(0, &[[0.0; 3], [5.0, 0.0, 0.0]]);
    file = file.with_pointer(&format!("/nodes/1/extensions/{BODIES}/motion/gravityFactor"), [0.0], [0.0]);
    file = file.with_pointer("/nodes/1/translation", [0.0; 3], [1.0; 3]);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.glb"), file.glb()).unwrap();
    let baked =
        Importer::new().solid(drystone_gltf::Solid::Props).bake(folder.path().join("in.glb"), 60, |_| {}).unwrap();

    let json: serde_json::Value = serde_json::from_slice(&gltf::Glb::from_slice(&baked).unwrap().json).unwrap();
    assert_eq!(json["nodes"][0], json!({ "name": "crates", "extras": "kept", "children": [2, 3], "extensions": {} }));
    assert!(!json.to_string().contains(BODIES) && !json["animations"][0].to_string().contains("pointer"));
    let mut replayed =
        Played::new(Importer::new().solid(drystone_gltf::Solid::Scenery).read(&baked)).unwrap().animate(60);
    replayed.0.animate(0, 1.0).unwrap();
    assert_at(replayed.body(3).position(), [5.0, -9.81 / 2.0, 0.0], 0.05);
}
