//! Slender bodies and turning platforms, where what is held fixed during a step would show.

use drystone::prelude::*;
use drystone_geom::math;

use crate::kit::*;

#[test]
fn needles_land_without_flying_back_up() {
    let dice = &mut Dice(21);
    for round in 0..24 {
        let width = dice.between(0.01, 0.04);
        let needle = if round % 2 == 0 { cuboid(width, 2.0, width) } else { Shape::capsule(0.5 * width, 2.0).unwrap() };
        let dropped = BodyDesc::dynamic(needle).position([0.0, 4.0, 0.0]).rotation(dice.rotation());
        let (mut world, [_, needle]) = world_of(Settings::default(), [floor(), dropped]);
        let energies = world.track(needle, 240, |body| body.position().y + 0.5 * body.velocity().length_squared() / G);
        assert!(highest(energies) < 4.05, "round {round}");
    }
}

#[test]
fn a_slender_link_does_not_spin_about_itself_as_it_swings() {
    for radius in [0.02, 0.05] {
        let tilt = turn(Vec3::Z, 50.0);
        let center = math::rotate(tilt, Vec3::NEG_Y * 0.5);
        let spin = math::rotate(tilt, Vec3::X * 3.0);
        let link = BodyDesc::dynamic(Shape::capsule(radius, 1.0).unwrap()).position(center).rotation(tilt);
        let (mut world, [link]) = world_of(sleepless(), [link.angular_velocity(spin).velocity(spin.cross(center))]);
        world.add_joint(JointDesc::ball(Attachment::world(Vec3::ZERO), link)).unwrap();
        let about_itself = |link: BodyRef| link.angular_velocity().dot(math::rotate(link.rotation(), Vec3::Y)).abs();
        let most = highest(world.track(link, 300, about_itself));
        assert!(most < 3.0, "{most} rad/s at radius {radius}");
    }
}

#[test]
fn a_load_keeps_its_place_on_a_turntable() {
    for (spin, radius, driven) in [(0.5, 1.0, false), (1.0, 1.0, false), (0.2, 10.0, false), (0.5, 2.0, true)] {
        let top = cuboid(24.0, 0.4, 24.0);
        let table = if driven { BodyDesc::dynamic(top).mass(1000.0) } else { BodyDesc::kinematic(top) };
        let load = BodyDesc::dynamic(cube(0.4)).position([radius, 0.4, 0.0]).velocity([0.0, 0.0, -spin * radius]);
        let (mut world, [table, load]) =
            world_of(Settings::default(), [table, load].map(|body| body.angular_velocity(Vec3::Y * spin)));
        if driven {
            let motor = Drive::angular(0).velocity_target(spin).damping(1e7);
            world.add_joint(JointDesc::hinge(Attachment::WORLD, table).axis(Vec3::Y).drive(motor)).unwrap();
        }
        world.run(900);
        assert_at(
            world.get(table).pose().inverse().transform_point(world.get(load).position()),
            [radius, 0.4, 0.0],
            0.03 * radius,
        );
    }
}

#[test]
fn a_slow_servo_stays_awake_until_it_arrives() {
    let (mut world, [carriage]) = world_of(weightless(), [block(Vec3::ZERO)]);
    let servo = Drive::linear(0).position_target(0.1).stiffness(30.0).damping(100.0);
    world.add_joint(JointDesc::slider(Attachment::WORLD, carriage).drive(servo)).unwrap();
    world.run(1200);
    assert_near(world.get(carriage).position().x, 0.1, 0.003);
    assert!(world.get(carriage).is_asleep());
}

#[test]
fn a_sleeper_follows_the_kinematic_body_that_it_hangs_from_where_sleeping_is_off() {
    let (mut world, [crane, load]) = world_of(sleepless(), [BodyDesc::kinematic(cube(0.2)), block([0.0, -2.0, 0.0])]);
    world.add_joint(JointDesc::fixed(crane, load)).unwrap();
    world.edit(load).sleep();
    world.step();
    assert!(world.get(load).is_asleep());
    world.edit(crane).set_velocity(Vec3::X).unwrap();
    world.run(60);
    assert_at(world.get(load).position(), [1.0, -2.0, 0.0], 0.01);
}

#[test]
fn a_struck_ball_stops_at_a_wall_that_it_was_not_heading_for() {
    let wall = cuboid(0.1, 10.0, 10.0);
    let walls = [
        BodyDesc::fixed(wall.clone()),
        BodyDesc::kinematic(wall.clone()),
        BodyDesc::kinematic(wall).velocity(Vec3::Y * 0.1),
    ];
    for (wall, speed, bullet) in
        walls.iter().flat_map(|wall| [(wall, 30.0, false), (wall, 150.0, false), (wall, 150.0, true)])
    {
        let small = |x: f32| BodyDesc::dynamic(sphere(0.05)).position([x, 0.0, 0.0]).bullet(bullet);
        let bodies =
            [wall.clone().position([0.3, 0.0, 0.0]), small(0.0), small(-0.15).velocity(Vec3::X * speed).mass(5.0)];
        let (mut world, [_, struck, _]) = world_of(weightless(), bodies);
        let farthest = highest(world.track(struck, 30, |ball| ball.position().x));
        assert!(farthest < 0.3, "it reached {farthest} at {speed} m/s");
    }
}
