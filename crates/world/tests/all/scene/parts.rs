//! Instances and characters on nodes.

use drystone::glam::Mat4;

use super::*;
use crate::kit::{assert_at, assert_near, assert_refused, turn};

fn bricks(heights: [f32; 3]) -> Node {
    let matrices = heights.into_iter().zip([0.0, 2.0, 4.0]).map(|(y, x)| Mat4::from_translation(Vec3::new(x, y, 0.0)));
    Node::named("bricks").geometry(Geometry::cuboid([1.0; 3])).instances(Instances::new(matrices))
}

fn heights(scene: &Scene, node: NodeId) -> Vec3 {
    let matrices = scene.node(node).unwrap().instances.as_ref().unwrap().matrices();
    Vec3::from_array([0, 1, 2].map(|index| matrices[index].w_axis.y))
}

#[test]
fn instances_fall_in_their_nodes_frame_and_report_what_changed() {
    let (mut scene, [floor, set]) =
        playing([Node::box_floor(40.0), bricks([0.0, 1.0, 2.0]).position([0.0, 2.0, 0.0]).scale(2.0)]);
    let mut landed = Vec::new();
    for _ in 0..300 {
        scene.step().unwrap();
        assert_eq!(scene.moved().contains(&set), !scene.instance_changes(set).unwrap().ranges.is_empty());
        landed.extend(scene.collisions_between(set, &[floor]).filter_map(|found| found.first.instance));
    }
    landed.sort_unstable();
    landed.dedup();
    assert_eq!((landed, scene.moved()), (vec![0, 1, 2], &[][..]));
    assert_at(heights(&scene, set), [-0.5; 3], 0.01);
    scene.stop();
    assert_eq!(heights(&scene, set), Vec3::new(0.0, 1.0, 2.0));
}

#[test]
fn editing_instances_keeps_their_motion() {
    let (mut scene, [set]) = playing([bricks([0.0; 3])]);
    run(&mut scene, 30);
    let first = |scene: &mut Scene| {
        let (set, world) = (scene.instances_of(set).unwrap().unwrap(), scene.world().unwrap());
        let body = world.body(world.body_of(set, 0).unwrap().unwrap()).unwrap();
        (body.handle(), body.mass(), body.position(), body.velocity())
    };
    let (handle, _, position, velocity) = first(&mut scene);
    scene.edit(set, |node| node.instances.as_mut().unwrap().body.mass = Some(2.0)).unwrap();
    assert_eq!((first(&mut scene), scene.node_of_body(handle)), ((handle, 2.0, position, velocity), Some(set)));
    scene.edit(set, |node| node.instances.as_mut().unwrap().matrices_mut().push(Mat4::IDENTITY)).unwrap();
    let (_, mass, now, speed) = first(&mut scene);
    assert_eq!((mass, now, speed, scene.world().unwrap().body_count()), (2.0, position, velocity, 4));
    assert_refused(
        scene.edit(set, |node| node.instances.as_mut().unwrap().matrices_mut()[2] = Mat4::NAN),
        &["\"bricks\"", "matrices[2]"],
    );
    scene.remove(set).unwrap();
    assert_eq!(scene.world().unwrap().body_count(), 0);
}

#[test]
fn static_instances_are_scenery_and_an_instanced_node_is_never_one_body() {
    let (mut scene, [set]) = playing([bricks([0.0; 3]).is_static(true)]);
    assert!(scene.world().is_none());
    assert_eq!(top(&mut scene, 4.0, 0.0), Some(0.5));
    scene.edit(set, |node| node.visible = false).unwrap();
    assert_eq!(top(&mut scene, 4.0, 0.0), None);
    assert_refused(scene.add(bricks([0.0; 3]).rigid_body(RigidBody::dynamic())), &["\"bricks\"", "single rigid body"]);
}

#[test]
fn a_character_walks_its_node_with_a_model_that_is_not_solid() {
    let capsule = CharacterDesc::new(Shape::capsule(0.3, 1.2).unwrap()).position([0.0, 0.9, 0.0]);
    let (mut scene, [_, hero]) =
        playing([Node::box_floor(40.0), Node::new().position([0.0, 1.0, 0.0]).character(capsule)]);
    let model = scene.add_child(hero, prop([0.0, 1.0, 0.0])).unwrap();
    assert_eq!([hero, model].map(|node| scene.solidity(node).unwrap()), [Solidity::OwnBody, Solidity::NotSolid]);
    scene.character_mut(model).unwrap().set_wish_velocity([2.0, 0.0, 0.0]).unwrap();
    run(&mut scene, 60);
    assert_at(place(&scene, hero), [2.0, 0.0, 0.0], 0.02);

    let (handle, facing) = (scene.character_of(hero), turn(Vec3::Y, 90.0));
    scene.edit(hero, |node| (node.rotation, node.character.as_mut().unwrap().step_height) = (facing, 0.5)).unwrap();
    run(&mut scene, 60);
    assert_near(place(&scene, hero).x, 4.0, 0.02);
    assert!(scene.character_of(hero) == handle && scene.node(hero).unwrap().rotation.abs_diff_eq(facing, 1e-5));
    assert_eq!(scene.character_mut(hero).unwrap().as_ref().desc().step_height, 0.5);

    scene.teleport(hero, [-5.0, 3.0, 0.0], facing).unwrap();
    assert_at(body(&mut scene, hero).position(), [-5.0, 3.9, 0.0], 1e-5);
    assert_refused(scene.edit(hero, |node| node.rigid_body = Some(floating())), &["character"]);
    scene.remove(hero).unwrap();
    assert_eq!(scene.world().unwrap().character_count(), 0);
}
