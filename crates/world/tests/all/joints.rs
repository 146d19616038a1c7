//! What limits and drives do, against mechanics.

use std::f32::consts::{PI, TAU};

use drystone::prelude::*;
use drystone::{Attachment, Drive, DriveMode, JointDesc, JointHandle, Limit, Pose};
use drystone_geom::math;

use crate::kit::*;

/// A cube of unit inertia, with no gravity, on a joint to the world at its centre.
fn mounted(joint: impl FnOnce(Attachment, BodyHandle) -> JointDesc) -> (World, BodyHandle, JointHandle) {
    let (mut world, [cube]) = world_of(weightless(), [block(Vec3::ZERO).mass(6.0)]);
    let joint = world.add_joint(joint(Attachment::WORLD, cube)).unwrap();
    (world, cube, joint)
}

fn motor(speed: f32, torque: f32) -> Drive {
    Drive::angular(0).velocity_target(speed).damping(1000.0).maximum_force(torque)
}

fn angle_between(a: Vec3, b: Vec3) -> f32 {
    libm::atan2f(a.cross(b).length(), a.dot(b))
}

#[test]
fn a_pendulum_keeps_its_period_and_its_swing() {
    let tilt = turn(Vec3::Z, 10.0);
    let bob = BodyDesc::dynamic(sphere(0.1)).position(math::rotate(tilt, Vec3::NEG_Y * 2.0)).rotation(tilt);
    let (mut world, [bob]) = world_of(sleepless(), [bob]);
    world.add_joint(JointDesc::ball(Attachment::world(Vec3::ZERO), bob)).unwrap();
    let xs = world.track(bob, 1200, |bob| bob.position().x);
    let crossing = |(step, pair): (usize, &[f32])| {
        (pair[0] > 0.0 && pair[1] <= 0.0).then(|| step as f32 + pair[0] / (pair[0] - pair[1]))
    };
    let crossings: Vec<_> = xs.windows(2).enumerate().filter_map(crossing).collect();
    let period = (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f32 / 60.0;
    let amplitude = 10_f32.to_radians();
    assert_near(period, TAU * (4.004 / (2.0 * G)).sqrt() * (1.0 + amplitude * amplitude / 16.0), 0.005);
    assert_near(highest(xs[1000..].iter().copied()) / xs[0], 1.0, 0.02);
}

#[test]
fn a_hinge_stops_at_limits_that_span_several_turns() {
    for (low, high) in [(-0.5, 1.7), (-0.2, 4.7), (-13.0, 7.0), (2.0, 5.0)] {
        for (speed, bound) in [(3.0, high), (-3.0, low)] {
            let (mut world, _, hinge) =
                mounted(|a, b| JointDesc::hinge(a, b).limit(Limit::angular([0], low, high)).drive(motor(speed, 5.0)));
            world.run(400);
            assert_near(world.joint(hinge).unwrap().angles().x, bound, 0.005);
        }
    }
}

#[test]
fn a_wheel_speeds_up_at_its_capped_torque_to_140_radians_a_second() {
    let (mut world, wheel, hinge) = mounted(|a, b| JointDesc::hinge(a, b).drive(motor(140.0, 70.0)));
    world.run(60);
    assert_at(world.get(wheel).angular_velocity(), [70.0, 0.0, 0.0], 0.1);
    assert_at(world.joint(hinge).unwrap().torque(), [70.0, 0.0, 0.0], 0.1);
    world.run(120);
    let before = world.joint(hinge).unwrap().angles().x;
    world.run(60);
    assert_near(world.joint(hinge).unwrap().angles().x - before, 140.0, 0.05);
    assert_at(world.get(wheel).position(), Vec3::ZERO, 1e-4);
}

#[test]
fn a_servo_is_stable_at_any_stiffness_and_takes_the_short_way() {
    for (stiffness, damping) in [(100.0, 20.0), (1e9, 1e5), (1e12, 0.0), (f32::MAX, f32::MAX / 50.0)] {
        for (target, reached) in [(1.5, 1.5), (-3.1, -3.1), (1.5 * PI, -0.5 * PI)] {
            let servo = Drive::angular(0).position_target(target).stiffness(stiffness).damping(damping);
            let (mut world, _, hinge) = mounted(|a, b| JointDesc::hinge(a, b).drive(servo));
            world.run(180);
            assert_near(world.joint(hinge).unwrap().angles().x, reached, 0.005);
        }
    }
}

#[test]
fn a_spring_sags_by_its_mode_and_reports_the_weight() {
    for (mode, sag) in [(DriveMode::Force, 10.0 * G / 400.0), (DriveMode::Acceleration, G / 400.0)] {
        let (mut world, [load]) = world_of(sleepless(), [block(Vec3::ZERO).mass(10.0)]);
        let spring = Drive::linear(0).mode(mode).stiffness(400.0).damping(80.0);
        let slider = world.add_joint(JointDesc::slider(Attachment::WORLD, load).axis(Vec3::Y).drive(spring)).unwrap();
        world.run(300);
        assert_near(world.joint(slider).unwrap().offsets().x, -sag, 0.01 * sag);
        assert_at(world.joint(slider).unwrap().force(), [0.0, 10.0 * G, 0.0], 0.2);
    }
}

#[test]
fn a_velocity_drive_is_a_damper() {
    let (mut world, wheel, _) =
        mounted(|a, b| JointDesc::hinge(a, b).drive(Drive::angular(0).velocity_target(2.0).damping(1.0)));
    world.run(60);
    assert_near(world.get(wheel).angular_velocity().x, 2.0 * (1.0 - libm::expf(-1.0)), 0.01);
}

#[test]
fn a_weld_reports_the_moment_of_the_weight_that_it_holds() {
    let (mut world, [arm]) = world_of(sleepless(), [block([0.7, 0.0, 0.0]).mass(3.0)]);
    let weld = world.add_joint(JointDesc::fixed(Attachment::world(Vec3::ZERO), arm)).unwrap();
    world.run(120);
    assert_at(world.joint(weld).unwrap().force(), [0.0, 3.0 * G, 0.0], 0.1);
    assert_at(world.joint(weld).unwrap().torque(), [0.0, 0.0, 0.7 * 3.0 * G], 0.1);
}

#[test]
fn soft_limits_act_only_outside_their_range_and_by_hookes_law() {
    // The limit, the push, and the coordinate's size at rest: the range's end plus the push over the stiffness.
    let diagonal = Vec3::new(0.0, 0.6, 0.8);
    let cases = [
        (Limit::linear([1], -0.2, 0.3), Vec3::Y, 0.4),
        (Limit::linear([1, 2], 0.0, 0.3), diagonal, 0.4),
        (Limit::linear([0, 1, 2], 0.0, 0.0), diagonal, 0.1),
        (Limit::angular([1], -0.2, 0.3), Vec3::Y, 0.4),
        (Limit::angular([1, 2], 0.0, 0.3), diagonal, 0.4),
        (Limit::angular([1, 2], 0.0, 0.0), diagonal, 0.1),
        (Limit::angular([0, 1, 2], 0.0, 0.3), diagonal, 0.4),
        (Limit::angular([0, 1, 2], 0.0, 0.0), diagonal, 0.1),
    ];
    for (limit, direction, expected) in cases {
        let angular = limit.angular;
        let (mut world, cube, _) = mounted(|a, b| JointDesc::new(a, b).limit(limit.stiffness(200.0).damping(60.0)));
        for _ in 0..300 {
            let mut body = world.edit(cube);
            if angular { body.apply_torque(direction * 20.0) } else { body.apply_force(direction * 20.0) }.unwrap();
            world.step();
        }
        let body = world.get(cube);
        assert_at(
            if angular { math::to_rotation_vector(body.rotation()) } else { body.position() },
            direction * expected,
            0.003,
        );
    }
}

#[test]
fn a_range_on_several_axes_is_round_and_on_single_axes_square() {
    let tube = vec![Limit::linear([0, 1], 0.0, 1.0)];
    let square = vec![Limit::linear([0], -1.0, 1.0), Limit::linear([1], -1.0, 1.0)];
    for (limits, end) in [(tube, 0.5_f32.sqrt()), (square, 1.0)] {
        let (mut world, cube, _) = mounted(|a, b| limits.into_iter().fold(JointDesc::new(a, b), JointDesc::limit));
        world.edit(cube).set_velocity([2.0, 2.0, 0.5]).unwrap();
        world.run(120);
        assert_at(world.get(cube).position(), [end, end, 1.0], 0.003);
    }
}

#[test]
fn joining_bodies_as_they_stand_moves_nothing() {
    let flipped = block([2.0, 0.0, 0.0]).rotation(turn(Vec3::Y, 180.0));
    let lopsided = block([0.0, 5.0, 0.0]).center_of_mass([1.0, 0.0, 0.0]);
    let (mut world, [base, flipped, lopsided]) = world_of(weightless(), [block(Vec3::ZERO), flipped, lopsided]);
    world.add_joint(JointDesc::slider(base, flipped)).unwrap();
    world.add_joint(JointDesc::ball(Attachment::WORLD, lopsided)).unwrap();
    world.run(120);
    for (body, start) in [(base, [0.0; 3]), (flipped, [2.0, 0.0, 0.0]), (lopsided, [0.0, 5.0, 0.0])] {
        assert_at(world.get(body).position(), start, 1e-4);
    }
    // Spun, the lopsided body turns about its origin and not its centre of mass.
    world.edit(lopsided).apply_impulse([0.0, 2.0, 0.0]).unwrap();
    assert!(highest(world.track(lopsided, 120, |body| body.position().distance(Vec3::Y * 5.0))) < 2e-3);
}

#[test]
fn swing_and_twist_limits_hold_together_in_every_direction() {
    let (swing, twist) = (45_f32.to_radians(), 30_f32.to_radians());
    for direction in 0..16 {
        let (mut world, cube, joint) = mounted(|a, b| JointDesc::swing_twist(a, b, swing, twist));
        let sideways = math::rotate(turn(Vec3::X, 22.5 * direction as f32), Vec3::Y);
        let way = if direction % 2 == 0 { 1.0 } else { -1.0 };
        let (mut swings, mut twists) = (Vec::new(), Vec::new());
        for _ in 0..120 {
            let along = math::rotate(world.get(cube).rotation(), Vec3::X);
            world.edit(cube).apply_torque(sideways * 30.0 + along * way * 10.0).unwrap();
            world.step();
            swings.push(angle_between(Vec3::X, math::rotate(world.get(cube).rotation(), Vec3::X)));
            twists.push(world.joint(joint).unwrap().angles().x * way);
        }
        assert_near(highest(swings), swing, 1_f32.to_radians());
        assert_near(highest(twists), twist, 1_f32.to_radians());
    }
}

#[test]
fn a_tiny_bar_driven_hard_stays_inside_its_limits() {
    let drives =
        |way: f32| [motor(5.0 * way, 10.0), Drive::angular(0).position_target(2.0 * way).stiffness(50.0).damping(1.0)];
    for (drive, bound) in
        drives(1.0).map(|drive| (drive, 0.6)).into_iter().chain(drives(-1.0).map(|drive| (drive, -0.3)))
    {
        let bar = BodyDesc::dynamic(cuboid(0.07, 0.018, 0.018)).position([0.035, 0.0, 0.0]).mass(1e-4);
        let (mut world, [bar]) = world_of(weightless(), [bar]);
        let hinge = JointDesc::hinge(Attachment::WORLD, bar).anchor(Vec3::ZERO).axis(Vec3::Z);
        let hinge = world.add_joint(hinge.limit(Limit::angular([0], -0.3, 0.6)).drive(drive)).unwrap();
        for _ in 0..120 {
            world.step();
            assert_near(world.joint(hinge).unwrap().angles().x, 0.15, 0.45 + 2_f32.to_radians());
        }
        assert_near(world.joint(hinge).unwrap().angles().x, bound, 2_f32.to_radians());
    }
}

#[test]
fn jointed_bodies_sleep_and_wake_together_and_a_slow_motor_keeps_them_awake() {
    let (mut world, [upper, lower]) = world_of(Settings::default(), [block([0.0, -1.0, 0.0]), block([0.0, -3.0, 0.0])]);
    let hinge = world.add_joint(JointDesc::hinge(Attachment::WORLD, upper).axis(Vec3::Y)).unwrap();
    world.add_joint(JointDesc::fixed(upper, lower)).unwrap();
    world.run(90);
    assert!(world.get(upper).is_asleep() && world.get(lower).is_asleep());
    world.joint_mut(hinge).unwrap().set_drives(&[motor(0.01, 100.0)]).unwrap();
    assert!(!world.get(lower).is_asleep());
    world.run(300);
    assert_near(world.joint(hinge).unwrap().angles().x, 0.05, 0.001);
}

#[test]
fn a_hub_holds_more_joints_than_there_are_colours() {
    let (mut world, [hub]) = world_of(sleepless(), [block(Vec3::ZERO).mass(100.0).collides_with(0)]);
    let hook = world.add_joint(JointDesc::fixed(Attachment::WORLD, hub)).unwrap();
    for index in 0..80 {
        let spot = math::rotate(turn(Vec3::Y, 4.5 * index as f32), Vec3::X * 0.4);
        let weight = world.add_body(ball(spot - Vec3::Y).collides_with(0)).unwrap();
        world.add_joint(JointDesc::rope((hub, spot), weight, 1.0)).unwrap();
    }
    world.run(60);
    assert_at(world.joint(hook).unwrap().force(), [0.0, 180.0 * G, 0.0], 5.0);
}

fn random_part(dice: &mut Dice, position: Vec3) -> BodyDesc {
    let [x, y, z] = [(); 3].map(|()| dice.between(0.25, 0.7));
    BodyDesc::dynamic(cuboid(x, y, z))
        .position(position)
        .rotation(dice.rotation())
        .mass(dice.between(1.0, 4.0))
        .collides_with(0)
}

fn random_frame(dice: &mut Dice, world: &World, body: BodyHandle, at: Vec3) -> [Pose; 2] {
    let frame = Pose::new(at, dice.rotation());
    [frame, world.get(body).pose().inverse() * frame]
}

#[test]
fn locked_axes_stay_locked_whatever_else_is_free() {
    let dice = &mut Dice(11);
    for _ in 0..150 {
        let (mut world, [first, second]) =
            world_of(weightless(), [random_part(dice, Vec3::ZERO), random_part(dice, Vec3::X * 0.6)]);
        let [frame, on_first] = random_frame(dice, &world, first, Vec3::X * 0.3);
        let mut joint = JointDesc::new((first, on_first), (second, world.get(second).pose().inverse() * frame));
        let locks = [(); 2].map(|()| [(); 3].map(|()| dice.flip()));
        for axis in 0..3 {
            joint = joint.limit(if locks[0][axis] {
                Limit::linear([axis as u8], 0.0, 0.0)
            } else {
                Limit::linear([axis as u8], -0.3, 0.3)
            });
            joint.limits.extend(locks[1][axis].then(|| Limit::angular([axis as u8], 0.0, 0.0)));
        }
        if let [only] = (0..3).filter(|&axis| locks[1][usize::from(axis)]).collect::<Vec<u8>>()[..] {
            // A twist has no meaning at a swing of half a turn.
            joint = joint.limit(Limit::angular([(only + 1) % 3, (only + 2) % 3], 0.0, 2.0));
        }
        let joint = world.add_joint(joint).unwrap();
        for step in 0..90 {
            if step % 30 == 0 {
                let point = world.get(second).position() + dice.vector(0.1);
                world.edit(second).apply_impulse_at(dice.vector(1.0), point).unwrap();
            }
            world.step();
            let [a, b] = world.joint(joint).unwrap().frames();
            let Pose { position, rotation } = a.inverse() * b;
            for axis in 0..3 {
                assert_near(position[axis], 0.0, if locks[0][axis] { 0.005 } else { 0.305 });
                assert!(!locks[1][axis] || rotation.xyz()[axis].abs() < 0.015, "{locks:?} turned to {rotation}");
            }
        }
    }
}

fn energy(world: &World) -> f32 {
    // A pose is half a substep ahead of the velocity that goes with it.
    let half_substep = 0.5 / 60.0 / world.statistics().most_substeps as f32;
    let of_body = |body: BodyRef| {
        let spin = math::rotate(body.rotation().conjugate(), body.angular_velocity());
        0.5 * (body.mass() * body.velocity().length_squared() + spin.dot(body.inertia() * spin))
            + body.mass() * G * (body.position().y - body.velocity().y * half_substep)
    };
    world.bodies().map(of_body).sum()
}

#[test]
fn an_undriven_mechanism_gains_no_energy() {
    let dice = &mut Dice(5);
    for round in 0..60 {
        let mut world = World::with_settings(sleepless()).unwrap();
        let mut previous = None;
        let links = 2 + dice.below(5);
        for link in 0..links {
            let at = Vec3::X * 0.6 * link as f32;
            let body = world.add_body(random_part(dice, at + Vec3::X * 0.3)).unwrap();
            let [frame, on_body] = random_frame(dice, &world, body, at);
            let a = previous.map_or(Attachment::world(at).rotation(frame.rotation), |previous: BodyHandle| {
                (previous, world.get(previous).pose().inverse() * frame).into()
            });
            let b = (body, on_body);
            let joint = match dice.below(7) {
                0 => JointDesc::ball(a, b),
                1 => JointDesc::hinge(a, b),
                2 => JointDesc::hinge(a, b).limit(Limit::angular([0], -0.4, 1.0)),
                3 => JointDesc::slider(a, b).limit(Limit::linear([0], -0.2, 0.2)),
                4 => JointDesc::swing_twist(a, b, 0.8, 0.4),
                5 => JointDesc::rope(a, b, 0.3),
                _ => JointDesc::fixed(a, b),
            };
            world.add_joint(joint).unwrap();
            previous = Some(body);
        }
        // All of it starts level with the pivot, so its energy is 0. The scale is what it would lose by hanging.
        let scale: f32 = world.bodies().map(|body| body.mass() * G * body.position().x).sum();
        for step in 0..400 {
            world.step();
            assert!(energy(&world) < 0.005 * scale, "round {round} has {} J of {scale} at step {step}", energy(&world));
        }
    }
}
