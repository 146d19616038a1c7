use drystone::scene::CollisionKind;
use serde_json::{Value, json};

use crate::kit::*;

/// Whether the second of each pair of filters is stopped by the first, and whether the first sees it as a trigger.
fn meetings(filters: &[Value], pairs: &[(Option<usize>, Option<usize>)]) -> Vec<(bool, bool)> {
    let with = |filter| json!({ "geometry": { "shape": CUBE }, "collisionFilter": filter });
    let nodes = pairs.iter().enumerate().flat_map(|(place, &(first, second))| {
        let falling = json!({ "translation": [3 * place, 1.1, 0], "motion": {}, "collider": with(second) });
        let zone = json!({ "translation": [3 * place, 1.8, 0], "trigger": with(first) });
        [json!({ "translation": [3 * place, 0, 0], "collider": with(first) }), falling, zone]
    });
    let played = File::new(nodes.collect()).with_shared("collisionFilters", filters.into()).play().run(1);
    let entered = played.0.scene.collisions().iter().filter(|found| found.kind == CollisionKind::Enter);
    let entered: Vec<_> = entered.map(|found| played.0.index_of(found.second.node).unwrap()).collect();
    let played = played.run(30);
    (0..pairs.len())
        .map(|place| 3 * place + 1)
        .map(|node| (played.body(node).position().y > 0.9, entered.contains(&node)))
        .collect()
}

#[test]
fn a_pair_meets_only_if_each_accepts_a_name_of_the_other() {
    let filters = [
        json!({ "collisionSystems": ["a", "b"] }),
        json!({ "collisionSystems": ["c"], "collideWithSystems": ["a"] }),
        json!({ "collisionSystems": ["a"], "notCollideWithSystems": ["b"] }),
        json!({ "collisionSystems": ["a"], "collideWithSystems": ["nobody"] }),
    ];
    let cases = [
        (Some(0), Some(1), true),
        (Some(0), Some(2), false),
        (Some(2), Some(1), true),
        (None, Some(1), false),
        (Some(2), None, true),
        (Some(1), Some(3), false),
    ];
    let found = meetings(&filters, &cases.map(|(first, second, _)| (first, second)));
    assert_eq!(found, cases.map(|(.., meets)| (meets, meets)));
}

#[test]
fn there_may_be_more_systems_than_a_mask_has_bits() {
    const COUNT: usize = 150;
    let name = |index: usize| format!("system {}", index % COUNT);
    let filter = |index: usize| match index % 2 {
        0 => {
            json!({ "collisionSystems": [name(index)], "collideWithSystems": [name(index), name(index + 1), name(index + 3)] })
        }
        _ => {
            json!({ "collisionSystems": [name(index)], "notCollideWithSystems": [name(index), name(index + COUNT - 3)] })
        }
    };
    let accepts = |one: usize, other: usize| match one % 2 {
        0 => [0, 1, 3].contains(&((other + COUNT - one) % COUNT)),
        _ => ![0, COUNT - 3].contains(&((other + COUNT - one) % COUNT)),
    };
    let pairs: Vec<_> =
        (0..COUNT).flat_map(|first| (0..4).map(move |ahead| (first, (first + ahead) % COUNT))).collect();
    let found = meetings(
        &(0..COUNT).map(filter).collect::<Vec<_>>(),
        &pairs.iter().map(|&(a, b)| (Some(a), Some(b))).collect::<Vec<_>>(),
    );
    for (&(first, second), found) in pairs.iter().zip(found) {
        let meets = accepts(first, second) && accepts(second, first);
        assert_eq!(found, (meets, meets), "filters {first} and {second}");
    }
}

#[test]
fn filters_add_no_nodes_to_the_scene() {
    let collider = json!({ "geometry": { "shape": CUBE }, "collisionFilter": 0 });
    let file = File::new(json!([{ "collider": collider }, floor()]));
    let file =
        file.with_shared("collisionFilters", json!([{ "collisionSystems": ["a"], "collideWithSystems": ["a"] }]));
    let mut import = file.play().0;
    drystone_gltf::collision_filter(&mut import.scene, &["b"]).unwrap();
    assert_eq!(import.scene.nodes().map(|(id, _)| import.index_of(id)).collect::<Vec<_>>(), [Some(0), Some(1)]);

    import.scene.set_metadata("glTF collision filters", Some("mine"));
    let error = file.prefab().place(&mut import.scene, None, drystone::scene::Node::new()).unwrap_err();
    assert!(error.to_string().contains("metadata") && import.scene.node_count() == 2, "{error}");
}
