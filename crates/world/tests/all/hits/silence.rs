//! What is no impact gives no event.

use super::*;

#[test]
fn resting_rolling_and_sliding_over_seams_are_no_hits() {
    hold(36, [("hits", 0.0)], |dice| {
        let tiles: Vec<_> = (0..20).map(|at| [at as f32 - 9.5, -0.5, 0.0]).collect();
        let ground = [flat_mesh(20), flat_field(21, 1.0), cubes("compound", 1.0, &tiles)][dice.below(3)].clone();
        let (size, speed) = (dice.spread(0.2, 0.9), dice.spread(0.5, 12.0));
        let (solid, spin) = match dice.below(3) {
            0 => (cube(size), 0.0),
            1 => (sphere(0.5 * size), 2.0 * speed / size),
            _ => (Shape::cylinder(0.5 * size, size).unwrap(), 2.0 * speed / size),
        };
        let mover = BodyDesc::dynamic(solid).position([-7.0, 0.5 * size, 0.0]).rotation(turn(Vec3::X, 90.0));
        let mover = mover.velocity([speed, 0.0, 0.0]).angular_velocity([0.0, 0.0, -spin]);
        let stack = |level: f32| block([-9.0, 0.5 + level, 0.0]).mass(10.0 + 30.0 * level);
        let bodies = [BodyDesc::fixed(ground), mover, stack(0.0), stack(1.0), stack(2.0)];
        let (mut world, _) = world_of(sleepless().friction(0.2).minimum_hit_speed(0.2), bodies);
        crate::random::peaks(&mut world, 70, |world| [world.events().iter().copied().filter_map(heard).count() as f32])
    });
}

#[test]
fn a_ball_that_passes_half_a_millimetre_clear_has_no_event_and_keeps_its_course() {
    hold(600, [("events", 0.0), ("change of velocity, m/s", 0.0)], |dice| {
        let (radius, speed, kind) = (dice.spread(0.03, 1.0), dice.spread(0.3, 100.0), dice.bits() % 6);
        let ridge =
            [[0.0, 0.0, -2.0], [0.0, 0.0, 2.0], [1.0, -1.0, 0.0], [0.0, 0.0, 2.0], [0.0, 0.0, -2.0], [-1.0, -1.0, 0.0]];
        let below = |shape: Shape, depth: f32| BodyDesc::fixed(shape).position([0.0, -depth, 0.0]);
        let obstacle = match kind {
            0 => below(cube(1.0), 0.5),
            1 => below(cube(1.0), 0.5_f32.sqrt()).rotation(turn(Vec3::Z, 45.0)),
            2 => below(sphere(0.3), 0.3).kind(BodyKind::Dynamic).can_sleep(false),
            3 => below(Shape::cylinder(0.2, 2.0).unwrap(), 0.2).rotation(turn(Vec3::X, 90.0)),
            4 => below(mesh(&ridge), 0.0),
            _ => below(flat_mesh(2), 0.0),
        };
        let velocity = rotate(turn(Vec3::Y, dice.between(-60.0, 60.0)), Vec3::X * speed);
        let seconds = (0.6 + 0.5 * radius) / speed + dice.between(0.02, 0.04);
        let passer = BodyDesc::dynamic(sphere(radius)).position(Vec3::Y * (radius + 0.0005) - velocity * seconds);
        let (mut world, [_, passer]) =
            world_of(weightless().minimum_hit_speed(0.0), [obstacle, passer.velocity(velocity)]);
        crate::random::peaks(&mut world, (90.0 * seconds) as usize + 3, |world| {
            [world.events().len() as f32, world.get(passer).velocity().distance(velocity)]
        })
    });
}

#[test]
fn a_body_that_is_crushed_is_not_hit_again_and_again() {
    let press = BodyDesc::kinematic(cuboid(4.0, 1.0, 4.0)).position([0.0, 1.6, 0.0]).velocity([0.0, -0.4, 0.0]);
    let (mut world, [_, _, crushed]) =
        world_of(Settings::default().minimum_hit_speed(0.1), [floor(), press, block([0.0, 0.5, 0.0])]);
    listen(&mut world, crushed, 0.5);
    assert_eq!(listen(&mut world, crushed, 0.7), []);
}
