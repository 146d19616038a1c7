//! Changing a node's parent while it stays where it is.

use super::*;
use crate::kit::{Dice, assert_at, assert_refused, turn};

#[track_caller]
fn assert_stays(scene: &mut Scene, node: NodeId, parent: Option<NodeId>) {
    let before = scene.world_matrix_f64(node).unwrap();
    scene.set_parent_keeping_world_pose(node, parent).unwrap();
    let after = scene.world_matrix_f64(node).unwrap();
    assert_eq!(scene.parent(node), Ok(parent));
    for column in 0..4 {
        let tolerance = if column == 3 { 1e-6 } else { 1e-4 * before.col(column).length() };
        assert!(after.col(column).abs_diff_eq(before.col(column), tolerance), "{after} is not {before}");
    }
}

#[test]
fn a_node_keeps_its_world_matrix_under_moved_turned_scaled_and_mirrored_parents() {
    let mut dice = Dice(5);
    for round in 0..200 {
        let mut scene = Scene::new();
        // An uneven scale shears nothing that is turned by right angles.
        let is_uneven = round % 2 == 0;
        let mut node = |is_leaf: bool| {
            let even = dice.spread(0.1, 10.0);
            let size = [(); 3].map(|()| if is_uneven || is_leaf { even * dice.spread(0.3, 3.0) } else { even });
            let scale = Vec3::from_array(size.map(|size| if dice.flip() { size } else { -size }));
            let quarter = turn(Vec3::AXES[dice.below(3)], 90.0 * dice.below(4) as f32);
            Node::new()
                .position(dice.vector(1e4))
                .rotation(if is_uneven { quarter } else { dice.rotation() })
                .scale(scale)
        };
        let [old, new] = [(); 2].map(|()| {
            let top = scene.add(node(false)).unwrap();
            scene.add_child(top, node(false)).unwrap()
        });
        let leaf = scene.add_child(old, node(true)).unwrap();
        [Some(new), None, Some(old)].into_iter().for_each(|parent| assert_stays(&mut scene, leaf, parent));
    }
}

#[test]
fn what_no_transform_can_keep_is_refused_and_changes_nothing() {
    let mut scene = Scene::new();
    let [long, flat] = [[3.0, 1.0, 1.0], [1.0, 0.0, 1.0]].map(|scale| scene.add(Node::new().scale(scale)).unwrap());
    let turned = Node::named("turned").rotation(turn(Vec3::Y, 30.0));
    let (free, sheared) = (scene.add(turned.clone()).unwrap(), scene.add_child(long, turned).unwrap());
    let before = scene.to_json();
    assert_refused(scene.set_parent_keeping_world_pose(free, long), &["\"turned\"", "sheared"]);
    assert_refused(scene.set_parent_keeping_world_pose(sheared, None), &["sheared"]);
    assert_refused(scene.set_parent_keeping_world_pose(free, flat), &["scale is zero"]);
    assert_refused(scene.set_parent_keeping_world_pose(long, sheared), &["cycle"]);
    assert_eq!(scene.to_json(), before);

    let group = scene.add_child(long, Node::new().rotation(turn(Vec3::Y, 70.0)).scale(2.0)).unwrap();
    assert_stays(&mut scene, sheared, Some(group));
    assert_stays(&mut scene, flat, Some(long));
}

#[test]
fn during_play_bodies_go_on_as_if_nothing_had_happened() {
    let mover = prop([5.0, 0.0, 0.0]).rigid_body(RigidBody::kinematic().velocity([0.0, 0.0, 2.0]));
    let thrown = prop([0.0; 3]).rigid_body(RigidBody::dynamic().velocity([1.0, 3.0, 0.0]).angular_velocity([1.0; 3]));
    let group = Node::new().position([3.0, 4.0, 5.0]).rotation(turn([1.0, 2.0, 3.0], 50.0)).scale([2.0, -2.0, 2.0]);
    let (mut scene, [group, nodes @ ..]) = playing([group, mover, thrown, prop([-9.0, 0.0, 0.0])]);
    scene.update(0.11).unwrap();
    let mut untouched = scene.clone();
    nodes.into_iter().for_each(|node| assert_stays(&mut scene, node, Some(group)));
    for scene in [&mut scene, &mut untouched] {
        (0..10).for_each(|_| scene.update(0.05).unwrap());
    }
    for node in nodes {
        assert_eq!(body(&mut scene, node).handle(), body(&mut untouched, node).handle());
        assert_at(body(&mut scene, node).position(), body(&mut untouched, node).position(), 1e-5);
        assert!(scene.world_matrix(node).unwrap().abs_diff_eq(untouched.world_matrix(node).unwrap(), 1e-4));
    }
}

#[test]
fn scenery_that_is_put_under_a_body_joins_it_where_it_stands() {
    let cart =
        prop([0.0; 3]).rotation(turn(Vec3::Y, 40.0)).rigid_body(RigidBody::kinematic().velocity([0.0, 1.0, 0.0]));
    let (mut scene, [cart, load]) = playing([cart, prop([4.0, 1.0, 0.0])]);
    assert_stays(&mut scene, load, Some(cart));
    run(&mut scene, 60);
    assert_eq!(scene.solidity(load), Ok(Solidity::PartOf(cart)));
    assert!((top(&mut scene, 4.45, 0.45).unwrap() - 2.5).abs() < 1e-3);
}
