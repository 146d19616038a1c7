use super::*;
use crate::kit::{assert_at, assert_near, assert_refused, turn};

#[test]
fn resolve_gives_the_nearest_body_and_the_scaled_frame_without_making_a_world() {
    let mut scene = Scene::new();
    let outer = scene.add(falling([9.0, 0.0, 0.0])).unwrap();
    let owner = scene.add_child(outer, falling([0.0, 3.0, 0.0]).rotation(turn(Vec3::Z, 90.0)).scale(2.0)).unwrap();
    let arm = scene.add_child(owner, Node::new().position([1.0, 0.0, 0.0]).rotation(turn(Vec3::Y, 90.0))).unwrap();
    let hand = scene.add_child(arm, Node::new().position([1.0, 0.0, 0.0])).unwrap();
    let hook = scene.add(Node::new().position([0.0, 7.0, 0.0])).unwrap();

    let [first, second] = scene.resolve(&NodeJoint::ball(hand, hook)).unwrap();
    assert_eq!((first.body, second.body, second.position), (Some(owner), None, DVec3::new(0.0, 7.0, 0.0)));
    assert_at(first.position.as_vec3(), [2.0, 0.0, -2.0], 1e-5);
    assert!(first.rotation.abs_diff_eq(turn(Vec3::Y, 90.0), 1e-6));
    let [itself, _] = scene.resolve(&NodeJoint::ball(owner, hook)).unwrap();
    assert_eq!((itself.body, itself.position, itself.rotation), (Some(owner), DVec3::ZERO, Quat::IDENTITY));
    assert!(scene.world().is_none());
}

#[test]
fn a_bad_end_is_an_error_that_names_the_node() {
    let mut scene = Scene::new();
    let stretched = scene.add(falling([0.0; 3]).scale([2.0, 1.0, 1.0])).unwrap();
    let [square, skew] = [("square", 90.0), ("skew", 30.0)]
        .map(|(name, angle)| scene.add_child(stretched, Node::named(name).rotation(turn(Vec3::Z, angle))).unwrap());
    let outside = scene.add(Node::named("outside")).unwrap();
    let joint = NodeJoint::ball(square, outside);
    assert!(scene.resolve_within(&[stretched, outside], &joint).is_ok());
    assert_refused(scene.resolve(&NodeJoint::ball(outside, skew)), &["\"skew\"", "shear"]);
    assert_refused(scene.resolve_within(&[stretched], &joint), &["\"outside\"", "outside them"]);
    assert_refused(scene.resolve_within(&[stretched, outside, square], &joint), &["\"square\"", "twice"]);
    assert_refused(
        scene.add(Node::named("rod").joint(joint.clone().limit(Limit::linear([0], 2.0, 1.0)))),
        &["\"rod\"", "joints[0].limits[1]"],
    );
    scene.remove(outside).unwrap();
    assert_refused(scene.add(Node::new().joint(joint)), &["stale"]);
}

#[test]
fn nodes_of_one_name_are_told_apart_and_a_joint_follows_edits() {
    let twin = |x: f32| {
        Node::named("twin")
            .position([x, 0.0, 0.0])
            .geometry(Geometry::sphere(0.1))
            .rigid_body(RigidBody::dynamic().linear_damping(5.0))
    };
    let (mut scene, [hook, free, hung]) = playing([Node::new().position([0.0, 1.0, 0.0]), twin(5.0), twin(0.0)]);
    let holder = scene.add(Node::new().joint(NodeJoint::rope(hook, hung, 1.0))).unwrap();
    run(&mut scene, 60);
    assert!(place(&scene, free).y < -1.0 && place(&scene, hung).y > -0.01);

    let handle = scene.joint_of(holder, 0).unwrap();
    scene.edit(holder, |node| node.joints[0].limits[0].maximum = 2.0).unwrap();
    scene.set_pose(hook, [0.0, 0.5, 0.0], Quat::IDENTITY).unwrap();
    run(&mut scene, 120);
    assert_near(place(&scene, hung).y, -1.5, 0.01);
    assert!(handle.is_some() && scene.joint_of(holder, 0).unwrap() == handle);

    scene.remove(hook).unwrap();
    scene.edit(holder, |node| node.user_data = 1).unwrap();
    run(&mut scene, 60);
    assert!(place(&scene, hung).y < -2.5 && scene.joint_of(holder, 0) == Ok(None));
}

#[test]
fn a_joint_to_scenery_passes_through_that_scenery_alone() {
    for (collide_connected, rest) in [(false, -4.0), (true, 1.0)] {
        let (mut scene, [post, _, slider]) =
            playing([prop([0.0; 3]), prop([0.0, -5.0, 0.0]), falling([0.0, 2.0, 0.0])]);
        let rail = scene.add_child(post, Node::new()).unwrap();
        let joint =
            NodeJoint::new(rail, slider).limit(Limit::linear([0, 2], 0.0, 0.0)).collide_connected(collide_connected);
        scene.edit(rail, |node| node.joints.push(joint)).unwrap();
        run(&mut scene, 150);
        assert_near(place(&scene, slider).y, rest, 0.02);
    }
}

#[test]
fn a_broken_joint_stays_broken_through_other_edits() {
    let (mut scene, [hook, load]) = playing([Node::new(), falling([0.0; 3])]);
    scene.edit(hook, |node| node.joints.push(NodeJoint::fixed(hook, load).break_force(10.0))).unwrap();
    run(&mut scene, 10);
    edit_body(&mut scene, load, |body| body.friction = Some(0.1));
    let handle = scene.joint_of(hook, 0).unwrap().unwrap();
    assert!(!scene.world().unwrap().joint(handle).unwrap().is_enabled());
}
