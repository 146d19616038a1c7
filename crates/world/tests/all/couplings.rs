//! Couplings, pulleys and paths.

use std::f32::consts::TAU;

use drystone::prelude::*;
use drystone::{CoupledJoint, CouplingDesc, PathDesc, PathMotor, PathRotation, PulleyDesc};
use drystone_geom::math;

use crate::kit::*;
use crate::random::*;

/// A disc on a hinge about Y.
fn axle(world: &mut World, carrier: impl Into<Attachment>, x: f32, mass: f32) -> (BodyHandle, JointHandle) {
    let disc =
        BodyDesc::dynamic(Shape::cylinder(0.4, 0.1).unwrap()).mass(mass).position([x, 0.0, 0.0]).collides_with(0);
    let disc = world.add_body(disc).unwrap();
    (disc, world.add_joint(JointDesc::hinge(carrier, disc).axis(Vec3::Y)).unwrap())
}

fn heading(body: BodyRef) -> f32 {
    2.0 * libm::atan2f(body.rotation().y, body.rotation().w)
}

#[test]
fn gears_keep_their_teeth_in_mesh_over_hundreds_of_turns() {
    hold(12, [("drift", 2e-3), ("slowness", 0.01)], |dice| {
        let (mut world, ratio) = (World::new(), (1 + dice.below(9)) as f32);
        let [(fast, first), (slow, second)] =
            [0.0, 1.0].map(|x| axle(&mut world, Attachment::WORLD, x, dice.spread(0.1, 100.0)));
        world.add_coupling(CouplingDesc::gear(first, second, ratio)).unwrap();
        world.joint_mut(first).unwrap().set_drives(&[Drive::angular(0).velocity_target(40.0).damping(1e4)]).unwrap();
        world.run(3000);
        let sum = heading(world.get(fast)) + ratio * heading(world.get(slow));
        [(sum - TAU * (sum / TAU).round()).abs(), (world.get(fast).angular_velocity().y / 40.0 - 1.0).abs()]
    });
}

#[test]
fn gears_on_a_tumbling_carrier_keep_their_ratio_and_its_momentum_and_gain_nothing() {
    hold(16, [("ratio", 0.02), ("gain", 2e-3), ("momentum", 0.03)], |dice| {
        let frame = BodyDesc::dynamic(cuboid(3.0, 0.5, 1.0)).mass(dice.spread(1.0, 100.0));
        let ((mut world, [frame]), ratio) = (world_of(weightless(), [frame]), dice.spread(0.3, 5.0));
        let [(one, first), (other, second)] = [-0.5, 0.5].map(|x| axle(&mut world, frame, x, dice.spread(0.5, 20.0)));
        world.add_coupling(CouplingDesc::gear(first, second, ratio)).unwrap();
        world.edit(frame).set_angular_velocity(dice.vector(1.5)).unwrap();
        world.edit(one).set_angular_velocity(Vec3::Y * 10.0).unwrap();
        world.run(3);
        let momentum = |world: &World| {
            moving(world)
                .map(|body| spin_momentum(body) + body.position().cross(body.velocity()) * body.mass())
                .sum::<Vec3>()
        };
        let (start, turning) = (energy(&world), momentum(&world));
        peaks(&mut world, 300, |world| {
            let axis = math::rotate(world.get(frame).rotation(), Vec3::Y);
            let [one, other] = [one, other]
                .map(|disc| (world.get(disc).angular_velocity() - world.get(frame).angular_velocity()).dot(axis));
            [
                (one + ratio * other).abs(),
                energy(world) / start - 1.0,
                momentum(world).distance(turning) / turning.length(),
            ]
        })
    });
}

#[test]
fn a_nut_on_a_screw_falls_as_its_inertia_allows() {
    hold(12, [("error", 0.01), ("gain", 1e-4)], |dice| {
        let (lead, mass) = (dice.spread(0.05, 2.0), dice.spread(0.01, 1e3));
        let (mut world, [nut]) =
            world_of(sleepless(), [BodyDesc::dynamic(Shape::cylinder(0.4, 0.1).unwrap()).mass(mass)]);
        let thread = JointDesc::new(Attachment::WORLD, nut).axis(Vec3::Y).limit(Limit::linear([1, 2], 0.0, 0.0));
        let thread = world.add_joint(thread.limit(Limit::angular([1, 2], 0.0, 0.0))).unwrap();
        world.add_coupling(CouplingDesc::screw(thread, thread, lead)).unwrap();
        let mut gain = energy_gain(&world);
        let [gain] = peaks(&mut world, 60, |world| [gain(world)]);
        let expected = G / (1.0 + 0.08 * (TAU / lead) * (TAU / lead));
        [(world.get(nut).velocity().y / expected + 1.0).abs(), gain]
    });
}

#[test]
fn a_grippers_second_finger_mimics_the_first_and_both_sleep() {
    let (mut world, fingers) = world_of(Settings::default(), [block([-2.0, 0.0, 0.0]), block([2.0, 0.0, 0.0])]);
    let [leader, follower] =
        fingers.map(|finger| world.add_joint(JointDesc::slider(Attachment::WORLD, finger)).unwrap());
    let mimic = world.add_coupling(CouplingDesc::mimic(leader, follower, -1.0)).unwrap();
    world.joint_mut(leader).unwrap().set_drives(&[Drive::linear(0).stiffness(400.0).damping(60.0)]).unwrap();
    for target in [0.7, -0.4] {
        world.joint_mut(leader).unwrap().set_position_target(0, target).unwrap();
        world.run(180);
        assert_near(world.get(fingers[1]).position().x, 2.0 - target, 2e-3);
        assert!(fingers.iter().all(|&finger| world.get(finger).is_asleep()));
    }
    world.remove_joint(leader).unwrap();
    assert_refused(world.coupling(mimic), &["coupling"]);
}

#[test]
fn a_block_and_tackle_accelerates_as_atwood_says() {
    hold(16, [("acceleration", 0.005), ("tension", 0.01)], |dice| {
        let ([one, other], ratio) = ([(); 2].map(|()| dice.spread(0.1, 1e3)), dice.spread(0.3, 4.0));
        let (mut world, [first, second]) =
            world_of(sleepless(), [ball(Vec3::ZERO).mass(one), ball(Vec3::X * 3.0).mass(other)]);
        let rope = world
            .add_pulley(PulleyDesc::new(first, second, [[0.0, 30.0, 0.0], [3.0, 30.0, 0.0]]).ratio(ratio))
            .unwrap();
        world.run(30);
        let tension = G * (1.0 + ratio) / (1.0 / one + ratio * ratio / other);
        let pulled = world.pulley(rope).unwrap().tension();
        [(2.0 * world.get(first).velocity().y - (tension / one - G)).abs() / G, (pulled / tension - 1.0).abs()]
    });
}

#[test]
fn swinging_weights_on_a_pulley_gain_no_energy_and_do_not_stretch_the_rope() {
    hold(24, [("gain", 0.02), ("stretch", 0.02)], |dice| {
        let mut weight = |x: f32| {
            block(Vec3::X * x + dice.vector(1.0))
                .mass(dice.spread(1.0, 30.0))
                .velocity(dice.vector(2.0))
                .collides_with(0)
        };
        let (mut world, [first, second]) = world_of(sleepless(), [weight(0.0), weight(3.0)]);
        let desc = PulleyDesc::new((first, Vec3::Y * 0.5), (second, Vec3::Y * 0.5), [[0.0, 4.0, 0.0], [3.0, 4.0, 0.0]]);
        let rope = world.add_pulley(desc).unwrap();
        let start = energy(&world);
        peaks(&mut world, 400, |world| {
            let rope = world.pulley(rope).unwrap();
            [energy(world) - start, rope.lengths().iter().sum::<f32>() - rope.length() as f32]
        })
    });
}

/// A closed, hilly loop of about this radius.
fn circuit(dice: &mut Dice, radius: f32) -> Vec<Vec3> {
    let point = |at: u8| math::rotate(turn(Vec3::Y, 45.0 * f32::from(at)), Vec3::X + dice.vector(0.2)) * radius;
    (0..8).map(point).collect()
}

#[test]
fn a_coaster_stays_on_its_path_and_keeps_its_energy() {
    let rotations = [
        PathRotation::Free,
        PathRotation::Follow,
        PathRotation::AboutTangent,
        PathRotation::AboutUp,
        PathRotation::Fixed,
    ];
    hold(20, [("gap", 2e-3), ("gain", 0.005), ("loss", 0.1)], |dice| {
        let radius = dice.spread(3.0, 100.0);
        let (points, shape) = (circuit(dice, radius), cuboid(0.1 * radius, 0.03 * radius, 0.05 * radius));
        let (mut world, [cart]) =
            world_of(sleepless(), [BodyDesc::dynamic(shape).mass(dice.spread(0.1, 1e4)).position(points[0])]);
        let path = world.add_path(PathDesc::new(cart, points).closed(true).rotation(rotations[dice.below(5)])).unwrap();
        let ahead = math::rotate(world.path(path).unwrap().pose_at(0.0).rotation, Vec3::X);
        world.edit(cart).set_velocity(ahead * (1.5 * G * radius).sqrt()).unwrap();
        let start = energy(&world);
        peaks(&mut world, 600, |world| {
            let (path, change) = (world.path(path).unwrap(), (energy(world) - start) / radius);
            [path.pose_at(path.distance()).position.distance(world.get(cart).position()) / radius, change, -change]
        })
    });
}

#[test]
fn a_train_on_ball_joints_stays_at_rest_and_coasts_through_changing_bends() {
    hold(12, [("speed at rest", 0.1), ("gain", 0.01), ("loss", 0.1)], |dice| {
        let (mass, rotation) = (dice.spread(1.0, 1e4), [PathRotation::Follow, PathRotation::AboutUp][dice.below(2)]);
        let bend = dice.spread(0.002, 0.02);
        let point =
            |x: f32| Vec3::new(x, 0.0, if x > 0.0 { 40.0 * bend * (1.0 - libm::cosf(x / 4.0 * 0.7)) } else { 0.0 });
        let points = Vec::from_iter((-8..30).map(|at| point(5.0 * at as f32)));
        let cart = |x: f32| BodyDesc::dynamic(cuboid(1.6, 0.4, 0.8)).mass(mass).position(Vec3::X * x);
        let (mut world, carts) = world_of(sleepless(), [-10.0, -12.0, -14.0, -16.0].map(cart));
        for (at, &cart) in carts.iter().enumerate() {
            world.add_path(PathDesc::new(cart, points.clone()).rotation(rotation)).unwrap();
            if at > 0 {
                world
                    .add_joint(JointDesc::ball(carts[at - 1], cart).anchor(Vec3::X * (-9.0 - 2.0 * at as f32)))
                    .unwrap();
            }
        }
        let [at_rest] = peaks(&mut world, 120, |world| [top_speed(world)]);
        carts.iter().for_each(|&cart| world.edit(cart).set_velocity(Vec3::X * 10.0).unwrap());
        let start = energy(&world);
        let [gain, loss] = peaks(&mut world, 500, |world| [energy(world) / start - 1.0, 1.0 - energy(world) / start]);
        [at_rest, gain, loss]
    });
}

#[test]
fn a_paths_motor_lifts_what_its_force_allows_and_stops_at_the_end() {
    for (force, rises) in [(0.95 * G, false), (1.5 * G, true)] {
        let (mut world, [lift]) = world_of(Settings::default(), [block([0.0, 2.0, 0.0])]);
        let shaft = PathDesc::new(lift, [Vec3::ZERO, Vec3::Y * 5.0]).rotation(PathRotation::Fixed);
        let shaft = world.add_path(shaft.motor(PathMotor::speed(1.0, force))).unwrap();
        world.run(60);
        assert_near(world.path(shaft).unwrap().speed(), if rises { 1.0 } else { -0.05 * G }, 0.01);
        world.run(300);
        assert_at(world.get(lift).position(), Vec3::Y * if rises { 5.0 } else { 0.0 }, 2e-3);
        assert!(world.get(lift).is_asleep());
    }
}

#[test]
fn bad_couplings_pulleys_and_paths_are_refused_by_the_names_of_their_fields() {
    let (mut world, [one, other]) = world_of(Settings::default(), [block(Vec3::ZERO), block(Vec3::X * 2.0)]);
    let hinge = world.add_joint(JointDesc::hinge(Attachment::WORLD, one)).unwrap();
    let socket = world.add_joint(JointDesc::ball(Attachment::WORLD, other)).unwrap();
    let before = world.state_hash();
    assert_refused(world.add_coupling(CouplingDesc::gear(hinge, socket, 2.0)), &["second.axis"]);
    assert_refused(world.add_coupling(CouplingDesc::gear(hinge, hinge, 2.0)), &["second.joint"]);
    let still = CouplingDesc::new(CoupledJoint::new(hinge, 0.0), CoupledJoint::new(socket, 1.0).axis(1));
    assert_refused(world.add_coupling(still), &["first.factor"]);
    assert_refused(world.add_pulley(PulleyDesc::new(one, other, [Vec3::Y; 2]).ratio(-1.0)), &["ratio"]);
    assert_refused(world.add_pulley(PulleyDesc::new(one, other, [Vec3::Y, Vec3::NAN])), &["over[1]"]);
    assert_refused(world.add_path(PathDesc::new(one, [Vec3::X, Vec3::Y, Vec3::Y])), &["points[2]"]);
    assert_refused(
        world.add_path(PathDesc::new(one, [Vec3::X, Vec3::Y]).motor(PathMotor::speed(1.0, -1.0))),
        &["motor.maximumForce"],
    );
    assert_eq!(world.state_hash(), before);
}
