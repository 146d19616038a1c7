//! Loops, drives, and contacts that act through joints.

use super::*;

#[test]
fn a_four_bar_linkage_runs_at_its_motors_speed() {
    hold(16, [("error of the speed", 0.005), ("gap over the size", 1e-3)], |dice| {
        let (size, rate, heading) = (dice.spread(0.3, 3.0), dice.spread(2.0, 30.0), dice.heading());
        let x = (1.0_f32 - 0.64 + 0.49) / 1.4;
        let pins = [[0.0, 0.0], [0.0, 0.3], [(1.0 - x * x).sqrt(), 0.3 + x], [0.0, 1.0]]
            .map(|[y, z]| math::rotate(heading, Vec3::new(0.0, y, z) * size));
        let (mut world, bars) =
            world_of(Settings::default(), [0, 1, 2].map(|at| bar(pins[at], pins[at + 1], size / 25.0, 1.0)));
        let end = |at: usize| bars.get(at).map_or(Attachment::WORLD, |&bar| bar.into());
        for at in 0..4 {
            let hinge =
                JointDesc::hinge(end((at + 3) % 4), end(at)).anchor(pins[at]).axis(math::rotate(heading, Vec3::X));
            world.add_joint(if at == 0 { hinge.drive(motor(rate, 1e5)) } else { hinge }).unwrap();
        }
        world.run(30);
        peaks(&mut world, 300, |world| {
            [(world.get(bars[0]).angular_velocity().length() / rate - 1.0).abs(), highest(gaps(world)) / size]
        })
    });
}

#[test]
fn a_door_on_two_hinges_swings_freely_also_flush_with_the_floor() {
    hold(10, [("change of speed", 0.02)], |dice| {
        let (misfit, mass) = (dice.vector(1e-3) * dice.below(2) as f32, dice.spread(5.0, 500.0));
        let door = BodyDesc::dynamic(cuboid(1.0, 2.0, 0.05)).position([0.5, 1.0, 0.0]).mass(mass).friction(0.0);
        let (mut world, [_, door]) =
            world_of(Settings::default(), [floor(), door.angular_velocity(Vec3::Y).velocity(Vec3::Z * -0.5)]);
        for (height, off) in [(0.2, Vec3::ZERO), (1.8, misfit)] {
            let hinge =
                JointDesc::hinge(Attachment::world(Vec3::Y * height + off), (door, Vec3::new(-0.5, height - 1.0, 0.0)));
            world.add_joint(hinge.axis(Vec3::Y)).unwrap();
        }
        peaks(&mut world, 300, |world| [(world.get(door).angular_velocity().y - 1.0).abs()])
    });
}

/// A barrel on a light hub that turns about Y. Returns the barrel's hinge, whose angle is its elevation.
fn turret(dice: &mut Dice, finish: impl FnOnce(JointDesc) -> JointDesc) -> (World, JointHandle) {
    let (tip, heading) = (Vec3::X * dice.between(1.0, 4.0), dice.heading());
    let parts = [
        part(cube(0.1), Vec3::ZERO, dice.spread(0.2, 10.0)),
        bar(Vec3::ZERO, math::rotate(heading, tip), 0.2, dice.spread(30.0, 2000.0)),
    ];
    let (mut world, [hub, barrel]) = world_of(Settings::default(), parts);
    world.add_joint(JointDesc::hinge(Attachment::WORLD, hub).axis(Vec3::Y).drive(motor(0.5, 1e4))).unwrap();
    let hinge = JointDesc::hinge(hub, barrel).anchor(Vec3::ZERO).axis(math::rotate(heading, Vec3::Z));
    let hinge = world.add_joint(finish(hinge)).unwrap();
    (world, hinge)
}

#[test]
fn a_heavy_barrel_on_a_light_hub_stays_level() {
    hold(20, [("degrees", 0.1)], |dice| {
        let by_limit = dice.flip();
        let servo = Drive::angular(0).stiffness(1e8).damping(1e6);
        let (mut world, _) =
            turret(
                dice,
                |hinge| if by_limit { hinge.limit(Limit::angular([0], 0.0, 1.0)) } else { hinge.drive(servo) },
            );
        peaks(&mut world, 300, |world| [highest(moving(world).map(tilt))])
    });
}

#[test]
fn a_slow_motor_lifts_a_load_off_its_stop() {
    hold(10, [("error of the angle after 3 s", 0.05)], |dice| {
        let (mut world, hinge) = turret(dice, |hinge| hinge.limit(Limit::angular([0], 0.0, 1.0)));
        world.run(30);
        let rate = dice.spread(0.01, 0.3);
        world.joint_mut(hinge).unwrap().set_drives(&[motor(rate, 1e6).damping(1e9)]).unwrap();
        world.run(180);
        [(world.joint(hinge).unwrap().angles().x / (3.0 * rate) - 1.0).abs()]
    });
}

#[test]
fn a_spring_keeps_its_preload_against_a_stop() {
    for (load, sag) in [(0.9, 0.0), (1.5, 0.05)] {
        let (mut world, [seat]) = world_of(sleepless(), [part(cube(0.3), Vec3::ZERO, load * 100.0 / G)]);
        let spring = Drive::linear(0).position_target(0.1).stiffness(1000.0).damping(100.0);
        world
            .add_joint(
                JointDesc::slider(Attachment::WORLD, seat)
                    .axis(Vec3::Y)
                    .limit(Limit::linear([0], -1.0, 0.0))
                    .drive(spring),
            )
            .unwrap();
        world.run(240);
        assert_near(-world.get(seat).position().y, sag, 1e-4);
    }
}

#[test]
fn damped_drives_come_to_rest_at_their_targets() {
    hold(30, [("spin after 10 s", 0.01), ("error of an angle", 0.01)], |dice| {
        let (mode, rate) = ([DriveMode::Force, DriveMode::Acceleration][dice.below(2)], dice.between(20.0, 60.0));
        let (weight, axes) = (if mode == DriveMode::Force { 0.1 } else { 1.0 }, 1 + dice.below(3).max(dice.below(3)));
        let (mut world, mut previous, mut targets) = (empty(weightless()), Attachment::WORLD, Vec::new());
        for at in 0..if axes < 3 { 1 } else { 1 + dice.below(3) } {
            let [from, to] = [at, at + 1].map(|at| Vec3::X * 0.4 * at as f32);
            let (body, target) =
                (world.add_body(bar(from, to, 0.1, 2.0)).unwrap(), dice.vector(1.0) * Vec3::new(0.6, 2.0, 0.6));
            let drive = |axis: usize| {
                let damper = Drive::angular(axis as u8).mode(mode).damping(weight * 2.0 * rate);
                if axis < axes { damper.position_target(target[axis]).stiffness(weight * rate * rate) } else { damper }
            };
            targets.push((
                world
                    .add_joint((0..3).map(drive).fold(JointDesc::ball(previous, body).anchor(from), JointDesc::drive))
                    .unwrap(),
                target,
            ));
            previous = body.into();
        }
        world.run(600);
        let errors = targets.iter().flat_map(|&(joint, target)| {
            (world.joint(joint).unwrap().angles() - target).abs().to_array().into_iter().take(axes)
        });
        [highest(moving(&world).map(|body| body.angular_velocity().length())), highest(errors)]
    });
}

#[test]
fn gains_in_acceleration_mode_suit_all_that_a_drive_moves() {
    hold(10, [("error of the sag", 0.02)], |dice| {
        let (length, mass) = (dice.spread(0.3, 3.0), dice.spread(1.0, 1000.0));
        let (mut world, [hub, bob]) =
            world_of(sleepless(), [part(cube(0.05), Vec3::ZERO, 0.1), part(sphere(0.01), Vec3::X * length, mass)]);
        let servo = Drive::angular(0).mode(DriveMode::Acceleration).stiffness(900.0).damping(60.0);
        world.add_joint(JointDesc::hinge(Attachment::WORLD, hub).axis(Vec3::Z).drive(servo)).unwrap();
        world.add_joint(JointDesc::fixed(hub, bob)).unwrap();
        world.run(120);
        [(world.get(bob).position().y / (-G / 900.0) - 1.0).abs()]
    });
}

#[test]
fn stalled_motors_do_not_turn_their_free_base() {
    hold(16, [("spin", 0.05)], |dice| {
        let (torque, q) = (dice.spread(5.0, 5000.0), dice.rotation());
        let at = |y: f32, z: f32| math::rotate(q, Vec3::new(0.0, y, z));
        let piece = |shape: Shape, place: Vec3| BodyDesc::dynamic(shape).position(place).rotation(q).mass(1.0);
        let (mut world, [base]) = world_of(weightless().sleeping(false), [piece(cuboid(0.4, 0.2, 1.0), Vec3::ZERO)]);
        for side in [-1.0, 1.0] {
            let arm = world.add_body(piece(cuboid(0.3, 1.0, 0.15), at(0.6, 0.4 * side))).unwrap();
            let hinge = JointDesc::hinge(base, arm).anchor(at(0.1, 0.4 * side)).axis(math::rotate(q, Vec3::X));
            world.add_joint(hinge.drive(motor(-2.0 * side, torque).damping(1e6))).unwrap();
        }
        world.run(120);
        peaks(&mut world, 180, |world| [world.get(base).angular_velocity().length()])
    });
}

#[test]
fn light_wheels_carry_and_drive_up_to_100_tonnes() {
    hold(8, [("sag, m", 0.002), ("error of the speed", 0.01), ("substeps", 4.0)], |dice| {
        let (mut world, mass) = (world_of(Settings::default(), [floor().friction(1.0)]).0, dice.spread(500.0, 1e5));
        let body = add_cart(&mut world, Vec3::ZERO, mass, motor(100.0, 0.25 * 0.35 * mass));
        let [sag, substeps] = peaks(&mut world, 120, |world| {
            [0.5 - world.get(body).position().y, world.statistics().most_substeps as f32]
        });
        [sag, (world.get(body).velocity().x / (2.0 * mass / (mass + 56.0)) - 1.0).abs(), substeps]
    });
}

#[test]
fn a_ball_bounces_off_a_hinged_bat_as_off_its_effective_mass() {
    hold(12, [("error of the ball's speed", 0.02)], |dice| {
        let (bat_mass, mass, reach, restitution) =
            (dice.spread(0.5, 50.0), dice.spread(0.1, 10.0), dice.between(0.4, 0.9), dice.between(0.3, 1.0));
        let bat = BodyDesc::dynamic(cuboid(1.0, 0.2, 0.1)).position(Vec3::X * 0.5).mass(bat_mass);
        let ball = BodyDesc::dynamic(sphere(0.05)).position([reach, 0.0, 0.2]).mass(mass).velocity(Vec3::Z * -3.0);
        let (mut world, [bat, ball]) = world_of(weightless().restitution(restitution).friction(0.0), [bat, ball]);
        world.add_joint(JointDesc::hinge(Attachment::WORLD, bat).anchor(Vec3::ZERO).axis(Vec3::Y)).unwrap();
        world.run(4);
        let effective = bat_mass * (0.25 + 1.01 / 12.0) / (reach * reach);
        [(world.get(ball).velocity().z / 3.0 + 1.0 - (1.0 + restitution) * effective / (effective + mass)).abs()]
    });
}

#[test]
fn a_sliding_door_that_is_sunk_into_the_floor_still_slides() {
    hold(10, [("error of the speed", 0.01)], |dice| {
        let (mass, place) = (dice.spread(1.0, 500.0), Vec3::Y * (1.0 - dice.spread(1e-5, 0.02)));
        let (mut world, [_, door]) = world_of(
            Settings::default(),
            [floor(), BodyDesc::dynamic(cuboid(1.0, 2.0, 0.05)).position(place).mass(mass)],
        );
        let motor = Drive::linear(0).velocity_target(1.0).damping(1e7).maximum_force(2.0 * mass);
        world.add_joint(JointDesc::slider(Attachment::WORLD, door).anchor(Vec3::Y * 2.0).drive(motor)).unwrap();
        world.run(60);
        [(world.get(door).velocity().x - 1.0).abs()]
    });
}

#[test]
fn a_motor_stalls_against_a_wall_and_a_kinematic_ram_breaks_a_weld() {
    let wall = BodyDesc::fixed(cuboid(1.0, 3.0, 3.0)).position(Vec3::X * 1.2);
    let ram = BodyDesc::kinematic(cube(1.0)).position([-1.1, 0.0, 9.0]).velocity(Vec3::X * 0.5);
    let (mut world, [_, _, piston, panel]) =
        world_of(weightless(), [wall, ram, block(Vec3::ZERO).mass(10.0), block(Vec3::Z * 9.0)]);
    let motor = Drive::linear(0).velocity_target(1.0).damping(1e12).maximum_force(5000.0);
    let slider = world.add_joint(JointDesc::slider(Attachment::WORLD, piston).drive(motor)).unwrap();
    let weld = world.add_joint(JointDesc::fixed(Attachment::WORLD, panel).break_force(2000.0)).unwrap();
    world.run(90);
    assert_near(world.get(piston).position().x, 0.2, 0.005);
    assert_at(world.joint(slider).unwrap().force(), Vec3::X * 5000.0, 5.0);
    assert!(!world.joint(weld).unwrap().is_enabled());
}

#[test]
fn axis_locks_that_repeat_a_joint_leave_it_free() {
    hold(24, [("error of the speed", 0.01)], |dice| {
        let (axis, turning, size) = (dice.below(3), dice.flip(), dice.spread(0.1, 3.0));
        let others = [0, 1, 2].map(|other| other != axis);
        let body = part(dice.solid(size), dice.vector(5.0), dice.spread(0.1, 100.0)).rotation(dice.rotation());
        let body = if turning {
            body.lock_rotation(others).lock_translation([dice.flip(); 3])
        } else {
            body.lock_translation(others)
        };
        let (mut world, [body]) = world_of(weightless(), [body]);
        let (joint, drive) = match turning {
            true => (JointDesc::hinge(Attachment::WORLD, body), Drive::angular(0)),
            false => (JointDesc::slider(Attachment::WORLD, body), Drive::linear(0)),
        };
        let drive = drive.velocity_target(2.0).mode(DriveMode::Acceleration).damping(10.0);
        world.add_joint(joint.axis(Vec3::AXES[axis]).drive(drive)).unwrap();
        world.run(120);
        [((world.get(body).velocity() + world.get(body).angular_velocity())[axis] / 2.0 - 1.0).abs()]
    });
}
