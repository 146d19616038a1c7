//! An imported scene, saved as a scene file.

use drystone::Scene;
use drystone_gltf::Importer;
use serde_json::{Value, json};

fn assert_plays_the_same_once_loaded(file: &[u8]) -> Scene {
    let mut scene = Importer::new().read(file).unwrap().scene;
    let mut loaded = Scene::from_json(scene.to_json().unwrap()).unwrap();
    scene.play().and(loaded.play()).unwrap();
    for _ in 0..40 {
        scene.step().and(loaded.step()).unwrap();
        assert_eq!(loaded.world().unwrap().state_hash(), scene.world().unwrap().state_hash());
        assert_eq!(loaded.collisions().len(), scene.collisions().len());
    }
    loaded
}

#[test]
fn an_imported_scene_plays_to_the_same_bits_once_it_is_saved_and_loaded() {
    assert_plays_the_same_once_loaded(include_bytes!("../fixtures/every-field.gltf"));
}

#[test]
fn filters_with_more_systems_than_a_mask_has_bits_are_saved() {
    const COUNT: usize = 70;
    // Each cube starts inside a block that it ignores, and lands on one that it does not.
    let node = |at: [usize; 2], filter: usize, is_dynamic: bool| {
        let mut physics = json!({ "collider": { "geometry": { "shape": 0 }, "collisionFilter": filter % COUNT } });
        if is_dynamic {
            physics["motion"] = json!({});
        }
        json!({ "translation": [3 * at[0], 2 * at[1], 0], "extensions": { "KHR_physics_rigid_bodies": physics } })
    };
    let column = |at: usize| [node([at, 1], at, true), node([at, 1], at, false), node([at, 0], at + 1, false)];
    let filter = |at: usize| json!({ "collisionSystems": [at.to_string()], "notCollideWithSystems": [at.to_string()] });
    let file = json!({
        "asset": { "version": "2.0" },
        "nodes": (0..COUNT).flat_map(column).collect::<Value>(),
        "extensions": {
            "KHR_implicit_shapes": { "shapes": [{ "type": "box" }] },
            "KHR_physics_rigid_bodies": { "collisionFilters": (0..COUNT).map(filter).collect::<Value>() },
        },
    });
    let loaded = assert_plays_the_same_once_loaded(file.to_string().as_bytes());
    assert!(loaded.to_json().unwrap().contains("refusedPairs"));
    assert!(
        loaded
            .nodes()
            .filter(|(_, node)| node.rigid_body.is_some())
            .all(|(_, node)| (node.position.y - 1.0).abs() < 0.05)
    );
}
