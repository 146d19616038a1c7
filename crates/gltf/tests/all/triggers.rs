use drystone::scene::CollisionKind::{self, Enter, Exit};
use serde_json::{Value, json};

use crate::kit::*;

/// What a ball that flies along x, and is the last node, does to the triggers.
fn crossings(mut nodes: Value) -> Vec<(CollisionKind, usize)> {
    let motion = json!({ "linearVelocity": [6, 0, 0], "gravityFactor": 0 });
    nodes.as_array_mut().unwrap().push(json!({ "translation": [-3, 0, 0], "motion": motion, "collider": solid(BALL) }));
    let Played(mut import) = File::new(nodes).play();
    let mut found = Vec::new();
    for _ in 0..120 {
        import.scene.step().unwrap();
        found.extend(
            import.scene.collisions().iter().map(|event| (event.kind, import.index_of(event.first.node).unwrap())),
        );
    }
    found
}

fn zone(x: f32) -> Value {
    json!({ "translation": [x, 0, 0], "trigger": solid(CUBE) })
}

#[test]
fn triggers_that_only_share_a_parent_are_separate() {
    assert_eq!(
        crossings(json!([{ "children": [1, 2] }, zone(0.0), zone(1.0)])),
        [(Enter, 1), (Enter, 2), (Exit, 1), (Exit, 2)]
    );
}

#[test]
fn a_compound_trigger_is_entered_and_left_once_through_any_nesting() {
    let compound = |nodes: [usize; 2]| json!({ "children": nodes, "trigger": { "nodes": nodes } });
    assert_eq!(
        crossings(json!([compound([1, 2]), zone(0.0), compound([3, 4]), zone(1.0), zone(2.5)])),
        [(Enter, 0), (Exit, 0)]
    );
}

#[test]
fn a_node_may_have_both_a_collider_and_a_trigger() {
    let both = json!({ "translation": [0, 3, 0], "scale": [1, 0.1, 1], "collider": solid(CUBE), "trigger": { "geometry": { "shape": SLAB } } });
    let played =
        File::new(json!([both, { "translation": [5, 3, 0], "motion": {}, "collider": solid(BALL) }])).play().run(1);
    let [event] = played.0.scene.collisions() else { panic!("one event is due") };
    assert_eq!((event.kind, Some(event.first.node), played.top(0.0, 0.0)), (Enter, played.0.node(0), Some(3.05)));
}

#[test]
fn a_malformed_trigger_is_refused() {
    for (trigger, words) in [
        (json!({}), "either `geometry` or `nodes`"),
        (json!({ "nodes": [1], "geometry": { "shape": 0 } }), "either `geometry` or `nodes`"),
        (json!({ "nodes": [1], "collisionFilter": 0 }), "cannot have a filter"),
        (json!({ "nodes": [0] }), "nodes[0] must be below it"),
        (json!({ "nodes": [2] }), "nodes[2] must be below it"),
        (json!({ "nodes": [7] }), "nodes[7]"),
    ] {
        File::new(json!([{ "children": [1], "trigger": trigger }, zone(0.0), zone(0.0)]))
            .assert_refused(&["nodes[0]", words]);
    }
}
