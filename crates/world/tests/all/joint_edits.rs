//! Making, reading and changing joints.

use drystone::Error;
use drystone::prelude::*;
use drystone_geom::math::rotate;

use crate::kit::*;

type Maker = fn(Attachment, Attachment) -> JointDesc;

/// Kicks a joined body on every axis, and says which of its three offsets and three angles then change.
fn freedoms(make: Maker) -> [bool; 6] {
    std::array::from_fn(|freedom| {
        let (mut world, [body]) = world_of(weightless(), [block(Vec3::ZERO)]);
        let joint = world.add_joint(make(Attachment::WORLD, body.into())).unwrap();
        let kick = Vec3::AXES[freedom % 3];
        if freedom < 3 { world.edit(body).set_velocity(kick) } else { world.edit(body).set_angular_velocity(kick) }
            .unwrap();
        world.run(20);
        let joint = world.joint(joint).unwrap();
        (if freedom < 3 { joint.offsets() } else { joint.angles() }).dot(kick) > 0.1
    })
}

#[test]
fn each_named_joint_leaves_the_right_axes_free() {
    let (o, x) = (false, true);
    assert_eq!(freedoms(JointDesc::new), [x, x, x, x, x, x]);
    assert_eq!(freedoms(JointDesc::fixed), [o, o, o, o, o, o]);
    assert_eq!(freedoms(JointDesc::ball), [o, o, o, x, x, x]);
    assert_eq!(freedoms(JointDesc::hinge), [o, o, o, x, o, o]);
    assert_eq!(freedoms(JointDesc::slider), [x, o, o, o, o, o]);
    assert_eq!(freedoms(|first, second| JointDesc::swing_twist(first, second, 1.0, 0.02)), [o, o, o, o, x, x]);
}

#[test]
fn rods_ropes_and_springs_hold_a_weight_at_their_own_lengths() {
    let makers: [(Maker, f32); 3] = [
        (|top, weight| JointDesc::distance(top, weight, 2.0), 2.0),
        (|top, weight| JointDesc::rope(top, weight, 3.0), 3.0),
        (|top, weight| JointDesc::spring(top, weight, 2.0, 50.0, 10.0), 2.0 + G / 50.0),
    ];
    for (make, length) in makers {
        let (mut world, [weight]) = world_of(sleepless(), [ball([0.0, 3.0, 0.0])]);
        let joint = world.add_joint(make(Attachment::world([0.0, 5.0, 0.0]), weight.into())).unwrap();
        world.run(240);
        assert_near(5.0 - world.get(weight).position().y, length, 0.01);
        assert_at(world.joint(joint).unwrap().force(), [0.0, G, 0.0], 0.1);
    }
}

#[test]
fn bodies_are_joined_as_they_stand() {
    let mut dice = Dice(5);
    for case in 0..24 {
        let make = [JointDesc::fixed as Maker, JointDesc::hinge, JointDesc::slider][case % 3];
        let descs = [Vec3::ZERO, Vec3::splat(2.0)]
            .map(|at| block(at).rotation(dice.rotation()).center_of_mass(dice.vector(0.5)));
        let (mut world, [first, second]) = world_of(weightless(), descs.clone());
        let (anchor, axis) = (dice.vector(2.0), if case < 3 { Vec3::NEG_X } else { dice.vector(3.0) });
        let desc = make(first.into(), second.into()).axis(axis);
        let joint = world.add_joint(if case % 2 == 0 { desc.anchor(anchor) } else { desc }).unwrap();
        for frame in world.joint(joint).unwrap().frames() {
            assert_at(frame.position, if case % 2 == 0 { anchor } else { Vec3::splat(2.0) }, 1e-5);
            assert_at(rotate(frame.rotation, Vec3::X), axis.normalize(), 1e-5);
        }
        world.run(120);
        assert_at(world.get(second).position(), Vec3::splat(2.0), 1e-4);
        assert!(world.get(first).rotation().abs_diff_eq(descs[0].rotation, 1e-4));
    }
}

#[test]
fn a_bad_joint_is_refused_by_name_and_changes_nothing() {
    let (mut world, [body, gone]) = world_of(weightless(), [block(Vec3::ZERO), block(Vec3::ONE)]);
    world.remove_body(gone).unwrap();
    let good = || JointDesc::new(Attachment::WORLD, body);
    let joint = world.add_joint(good().drive(Drive::linear(0))).unwrap();
    let hash = world.state_hash();
    for (desc, words) in [
        (good().limit(Limit::linear([], 0.0, 1.0)), ["limits[0].axes", "empty"]),
        (good().limit(Limit::linear([1, 1], 0.0, 1.0)), ["limits[0].axes", "twice"]),
        (good().limit(Limit::angular([3], 0.0, 1.0)), ["limits[0].axes", "3"]),
        (good().limit(Limit::linear([0], 2.0, 1.0)), ["limits[0].minimum", "maximum"]),
        (good().limit(Limit::linear([0], 0.0, f32::NAN)), ["limits[0].maximum", "NaN"]),
        (good().limit(Limit::linear([0], 0.0, 1.0).stiffness(-1.0)), ["limits[0].stiffness", "-1"]),
        (good().drive(Drive::linear(0)).drive(Drive::angular(7)), ["drives[1].axis", "7"]),
        (good().drive(Drive::linear(0).damping(-3.0)), ["drives[0].damping", "-3"]),
        (good().drive(Drive::linear(0).maximum_force(-3.0)), ["drives[0].maximumForce", "-3"]),
        (good().break_torque(f32::NAN), ["breakTorque", "NaN"]),
        (good().axis(Vec3::ZERO), ["first.rotation", "NaN"]),
        (JointDesc::ball(body, body), ["second.body", "same"]),
        (JointDesc::ball("door", body), ["first.body", "handle"]),
    ] {
        assert_refused(world.add_joint(desc), &words);
    }
    assert_eq!(world.add_joint(JointDesc::ball(body, gone)), Err(Error::StaleBody(gone)));
    assert_refused(world.joint_mut(joint).unwrap().set_drive(1, Drive::linear(0)), &["drives[1]", "only 1"]);
    assert_refused(world.joint_mut(joint).unwrap().set_drive(0, Drive::linear(0).stiffness(-1.0)), &["stiffness"]);
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn joined_bodies_collide_only_if_asked_to() {
    let (mut world, [ground, body]) = world_of(Settings::default(), [floor(), block([0.0, 0.5, 0.0])]);
    let joint = world.add_joint(JointDesc::rope(ground, body, 0.0).collide_connected(true)).unwrap();
    world.joint_mut(joint).unwrap().set_limits(&[Limit::linear([1], 0.8, 9.0)]).unwrap();
    let settle = |world: &mut World, height| {
        world.run(90);
        assert_near(world.get(body).position().y, height, 0.01);
    };
    settle(&mut world, 0.5);
    world.joint_mut(joint).unwrap().set_collide_connected(false);
    settle(&mut world, 0.3);
    world.joint_mut(joint).unwrap().set_enabled(false);
    settle(&mut world, 0.5);
}

#[test]
fn a_joint_follows_its_bodies_being_disabled_replaced_and_removed() {
    let posts = [0.0, 4.0].map(|x| block([x, 2.0, 0.0]).kind(BodyKind::Static));
    let (mut world, [left, right, weight]) =
        world_of(Settings::default(), [posts[0].clone(), posts[1].clone(), ball(Vec3::ZERO)]);
    let joint = world.add_joint(JointDesc::fixed(left, weight)).unwrap();
    world.edit(left).set_enabled(false);
    world.run(10);
    assert_near(world.joint(joint).unwrap().offsets().y, -0.14, 0.01);
    world.edit(left).set_enabled(true);
    world.run(60);
    assert_at(world.get(weight).position(), Vec3::ZERO, 0.01);

    world.joint_mut(joint).unwrap().set_ends(right, weight).unwrap();
    world.remove_body(left).unwrap();
    assert_eq!(world.joint(joint).unwrap().bodies(), [Some(right), Some(weight)]);
    world.remove_body(right).unwrap();
    assert_eq!(world.joint(joint).unwrap_err(), Error::StaleJoint(joint));
    assert_eq!((world.joint_count(), world.get(weight).joints().count()), (0, 0));
}

#[test]
fn a_joint_breaks_once_above_its_threshold() {
    for by_torque in [false, true] {
        let (mut world, [beam]) = world_of(Settings::default(), [block(Vec3::X)]);
        let weld = JointDesc::fixed(Attachment::WORLD, beam).anchor(Vec3::ZERO).user_data(8);
        let joint = world.add_joint(if by_torque { weld.break_torque(30.0) } else { weld.break_force(30.0) }).unwrap();
        world.run(20);
        assert_at(world.joint(joint).unwrap().torque(), [0.0, 0.0, G], 0.2);
        world.edit(beam).set_mass(5.0).unwrap();
        world.update(8.0 / 60.0).unwrap();
        let breaks =
            world.events_for(beam).filter(|event| matches!(event.kind, EventKind::JointBreak { user_data: 8, .. }));
        assert_eq!(breaks.count(), 1);
        world.run(30);
        assert!(!world.joint(joint).unwrap().is_enabled() && world.get(beam).position().y < -1.0);
    }
}

#[test]
fn a_limit_that_no_pose_can_meet_warns_once() {
    let (mut world, [body]) = world_of(weightless(), [block(Vec3::ZERO)]);
    let joint = |limit| JointDesc::new(Attachment::WORLD, body).limit(limit);
    let edited = world.add_joint(joint(Limit::angular([0], -9.0, -4.0))).unwrap();
    world.add_joint(joint(Limit::angular([1, 2], 4.0, 5.0)).name("neck")).unwrap();
    for maximum in [-1.0, -2.0] {
        world.joint_mut(edited).unwrap().set_limit(0, Limit::linear([0, 1], -3.0, maximum)).unwrap();
    }
    let subjects: Vec<_> = world.warnings().iter().map(|warning| warning.subject.as_str()).collect();
    assert_eq!(subjects, ["joint \"neck\"", "joint 0"]);
}
