//! Situations in which the game changes a world. The size is the number of bodies, unless said otherwise.

use std::collections::VecDeque;

use drystone::prelude::*;

use crate::situation::{Situation, add_copies, ball, cube, cuboid, grid, raft_of_colliders, world_with_floor};

/// The step before which a single large edit is made.
const EDIT_STEP: usize = 2;

/// Steps until the bodies have found their contacts and fallen asleep.
fn settle(world: &mut World) {
    let asleep = (0..600).any(|_| {
        world.step();
        world.statistics().awake_bodies == 0
    });
    assert!(asleep, "the bodies did not settle");
}

/// Stacks of two cubes, asleep and apart.
fn sleeping_stacks(count: usize) -> (World, Vec<BodyHandle>) {
    let mut world = world_with_floor();
    let bodies = add_copies(&mut world, &cube(), grid(count / 2, 2.0, 0.5).flat_map(|at| [at, at + Vec3::Y]));
    settle(&mut world);
    (world, bodies)
}

/// Calls `edit` once for each body of the sleeping stacks, all before the same step.
fn edit_each_sleeper(count: usize, edit: fn(&mut World, BodyHandle)) -> Situation {
    let (world, bodies) = sleeping_stacks(count);
    Situation::new(world, 45).with_edit(move |world, step| {
        if step == EDIT_STEP {
            bodies.iter().for_each(|&body| edit(world, body));
        }
    })
}

/// Every sleeper is woken. Later they all fall asleep again in one step.
pub fn wake_all(count: usize) -> Situation {
    edit_each_sleeper(count, |world, body| world.body_mut(body).unwrap().wake())
}

/// Every sleeper is removed.
pub fn remove_at_once(count: usize) -> Situation {
    edit_each_sleeper(count, |world, body| world.remove_body(body).unwrap())
}

/// Every sleeper is moved to the opposite side of the field.
pub fn teleport_all(count: usize) -> Situation {
    edit_each_sleeper(count, |world, body| {
        let place = world.body(body).unwrap().position() * Vec3::new(-1.0, 1.0, -1.0);
        world.body_mut(body).unwrap().teleport(place, Quat::IDENTITY).unwrap();
    })
}

/// A ball drops on one sleeping island: two layers of cubes, in which each upper cube rests on four.
pub fn wake_by_touch(count: usize) -> Situation {
    let (mut world, side) = (world_with_floor(), (count / 2).isqrt());
    add_copies(&mut world, &cube(), grid(side * side, 1.2, 0.5).chain(grid((side - 1) * (side - 1), 1.2, 1.5)));
    settle(&mut world);
    world.add_body(ball(0.5).position(Vec3::Y * 2.6)).unwrap();
    Situation::new(world, 30)
}

/// Cubes are added one by one, all before the same step.
pub fn spawn_at_once(count: usize) -> Situation {
    let cube = cube();
    Situation::loaded(world_with_floor(), 20).with_edit(move |world, step| {
        if step == EDIT_STEP {
            grid(count, 2.0, 0.5).for_each(|at| _ = world.add_body(cube.clone().position(at)).unwrap());
        }
    })
}

/// Ten balls are added before each step, and removed ten steps later, between sleepers that they never touch. The cost
/// should not grow with the sleepers.
pub fn churn_among_sleepers(count: usize) -> Situation {
    let (ball, mut live) = (ball(0.1), VecDeque::new());
    let aisles: Vec<_> = grid(count / 2, 2.0, 0.1).map(|at| at + Vec3::new(1.0, 0.0, 1.0)).collect();
    Situation::new(sleeping_stacks(count).0, 240).with_edit(move |world, step| {
        for index in 10 * step..10 * (step + 1) {
            live.push_back(world.add_body(ball.clone().position(aisles[index * 7 % aisles.len()])).unwrap());
        }
        live.drain(..live.len().saturating_sub(100)).for_each(|body| world.remove_body(body).unwrap());
    })
}

/// Before each step, 50 static tiles are removed at one edge of a level and 50 are added at the other. The cost should
/// not grow with the level.
pub fn stream_scenery(count: usize) -> Situation {
    const ROW: usize = 50;
    let (mut world, tile) = (World::new(), BodyDesc::fixed(cuboid([2.0, 1.0, 2.0])));
    let place = |index: usize| 2.0 * Vec3::new((index / ROW) as f32, 0.0, (index % ROW) as f32);
    let mut tiles = VecDeque::from(add_copies(&mut world, &tile, (0..count).map(place)));
    Situation::loaded(world, 600).with_edit(move |world, step| {
        tiles.drain(..ROW).for_each(|body| world.remove_body(body).unwrap());
        for index in count + ROW * step..count + ROW * (step + 1) {
            tiles.push_back(world.add_body(tile.clone().position(place(index))).unwrap());
        }
    })
}

/// A body of so many colliders lies on the floor, and loses a hundredth of them before each step.
pub fn crumble_colliders(count: usize) -> Situation {
    let mut world = world_with_floor();
    let body = world.add_body(raft_of_colliders(count).position(Vec3::Y * 0.25)).unwrap();
    let mut colliders: Vec<_> = world.body(body).unwrap().colliders().collect();
    fastrand::Rng::with_seed(3).shuffle(&mut colliders);
    Situation::loaded(world, 30).with_edit(move |world, _| {
        colliders.drain(..count / 100).for_each(|collider| world.remove_collider(collider).unwrap());
    })
}
