//! Situations of many small bodies. The size is their number.

use drystone::prelude::*;

use crate::situation::{Situation, add_copies, ball, cube, cuboid, grid, heap, side, world_with_floor};

fn pile(body: &BodyDesc, count: usize) -> World {
    let mut world = world_with_floor();
    add_copies(&mut world, body, heap(count, 0.6));
    world
}

/// Cubes fall into a low pile. It is the yardstick for the other situations.
pub fn plain_pile(count: usize) -> Situation {
    Situation::loaded(pile(&cube(), count), 90)
}

/// The same pile, of cubes that bounce.
pub fn bouncy_pile(count: usize) -> Situation {
    Situation::loaded(pile(&cube().restitution(0.6), count), 90)
}

/// A slab as heavy as a thousand cubes lands on the middle of the pile.
pub fn weight_on_pile(count: usize) -> Situation {
    let mut world = pile(&cube(), count);
    world.add_body(BodyDesc::dynamic(cuboid([4.0, 1.0, 4.0])).mass(1e6).position(Vec3::Y * 5.5)).unwrap();
    Situation::loaded(world, 90)
}

/// Cubes are spawned at one point.
pub fn coincident_bodies(count: usize) -> Situation {
    let mut world = world_with_floor();
    add_copies(&mut world, &cube(), std::iter::repeat_n(Vec3::Y * 0.5, count));
    Situation::new(world, 60)
}

/// Balls roll among as many static sensors.
pub fn static_sensors(count: usize) -> Situation {
    let mut world = world_with_floor();
    add_copies(&mut world, &BodyDesc::fixed(cuboid([3.0; 3])).sensor(true), grid(count, 3.0, 1.5));
    add_copies(&mut world, &ball(0.5).velocity([5.0, 0.0, 2.0]), grid(count, 3.0, 0.5));
    Situation::loaded(world, 90)
}

/// Each rolling ball carries a sensor that reaches its eight neighbours.
pub fn carried_sensors(count: usize) -> Situation {
    let mut world = world_with_floor();
    let sensor = ColliderDesc::new(Shape::sphere(4.5).unwrap()).sensor(true);
    add_copies(&mut world, &ball(0.5).collider(sensor).velocity([5.0, 0.0, 2.0]), grid(count, 3.0, 0.5));
    Situation::loaded(world, 90)
}

/// One kinematic sensor drifts over a field of sleeping cubes, and covers them all.
pub fn sensor_over_sleepers(count: usize) -> Situation {
    let mut world = world_with_floor();
    add_copies(&mut world, &cube().asleep(true), grid(count, 2.0, 0.5));
    let width = 2.0 * side(count) as f32 + 10.0;
    world.add_body(BodyDesc::kinematic(cuboid([width, 4.0, width])).sensor(true).velocity(Vec3::X)).unwrap();
    Situation::loaded(world, 60)
}

/// A tenth as many bullets as there are cubes fly slantwise into the pile at 300 m/s.
pub fn bullets_into_crowd(count: usize) -> Situation {
    let mut world = pile(&cube(), count);
    let velocity = 300.0 * Vec3::new(1.0, -0.5, 1.0).normalize();
    let places = grid(count / 10, 2.0, 2.0).map(|target| target - 0.2 * velocity);
    add_copies(&mut world, &ball(0.02).bullet(true).velocity(velocity), places);
    Situation::loaded(world, 40)
}

/// A chain of jointed links drops on the floor.
pub fn long_chain(count: usize) -> Situation {
    let mut world = world_with_floor();
    let place = |link: usize| Vec3::new(0.4 * link as f32 - 0.2 * count as f32, 0.3 + 0.002 * link as f32, 0.0);
    let links = add_copies(&mut world, &BodyDesc::dynamic(cuboid([0.35, 0.1, 0.1])), (0..count).map(place));
    let half_link = 0.5 * (place(1) - place(0));
    for pair in links.windows(2) {
        world.add_joint(JointDesc::ball((pair[0], half_link), (pair[1], -half_link))).unwrap();
    }
    Situation::loaded(world, 90)
}
