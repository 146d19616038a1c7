//! Contacts against mechanics, over seeded random sizes, masses and orientations.

mod balance;
mod bounces;
mod changes;
mod effort;
mod hubs;
mod round;
mod stacks;
#[cfg(feature = "parallel")]
mod wavefronts;

use drystone::prelude::*;
use drystone_geom::math;

use crate::kit::*;
use crate::random::*;

fn on_floor(settings: Settings) -> World {
    world_of(settings, [floor()]).0
}

/// A prism of so many sides that is `height` high, about the Y axis.
fn prism(sides: usize, radius: f32, height: f32) -> Shape {
    let corner = |at: usize| {
        let rim = math::rotate(turn(Vec3::Y, 360.0 * (at / 2) as f32 / sides as f32), Vec3::X * radius);
        rim.with_y(height * (at % 2) as f32 - 0.5 * height).to_array()
    };
    let points: Vec<f32> = (0..2 * sides).flat_map(corner).collect();
    shape(&format!(r#"{{"type": "convex", "points": {points:?}}}"#))
}

/// Something with a flat top and bottom.
fn slab(dice: &mut Dice, width: f32, height: f32) -> Shape {
    match dice.below(3) {
        0 => cuboid(width, height, width * dice.between(0.8, 1.2)),
        1 => Shape::cylinder(0.55 * width, height).unwrap(),
        _ => prism(5 + dice.below(4), 0.6 * width, height),
    }
}

/// An untidy column, with a gap under each piece. Returns the pieces from the bottom up.
fn add_column(world: &mut World, dice: &mut Dice, [width, height, gap]: [f32; 3], count: usize) -> Vec<BodyHandle> {
    let piece = slab(dice, width, height);
    let add = |level: usize| {
        let position = dice.vector(0.02 * width).with_y((height + gap) * (level + 1) as f32 - 0.5 * height);
        world.add_body(BodyDesc::dynamic(piece.clone()).position(position).rotation(dice.heading())).unwrap()
    };
    (0..count).map(add).collect()
}

/// A wall in running bond with half bricks at its ends, and a gap under each course. Returns its height without those.
fn add_wall(world: &mut World, dice: &mut Dice, courses: usize, gap: f32) -> f32 {
    let (size, wide, heading) =
        (Vec3::new(0.215, 0.065, 0.2) * dice.spread(1.0, 3.0), 6 + dice.below(7), dice.heading());
    let (whole, half) = (cuboid(0.98 * size.x, size.y, size.z), cuboid(0.48 * size.x, size.y, size.z));
    for course in 0..courses {
        let y = (size.y + gap) * (course + 1) as f32 - 0.5 * size.y;
        let ends = [0.25, wide as f32 - 0.25].map(|x| (&half, x)).into_iter().take(2 * (course % 2));
        let middle = (0..wide - course % 2).map(|at| (&whole, at as f32 + 0.5 + 0.5 * (course % 2) as f32));
        for (brick, x) in ends.chain(middle) {
            let position = math::rotate(heading, Vec3::new((x - 0.5 * wide as f32) * size.x, y, 0.0));
            world.add_body(BodyDesc::dynamic(brick.clone()).position(position).rotation(heading)).unwrap();
        }
    }
    size.y * courses as f32
}

fn positions(world: &World) -> Vec<Vec3> {
    moving(world).map(|body| body.position()).collect()
}

fn largest_move(world: &World, start: &[Vec3]) -> f32 {
    highest(moving(world).zip(start).map(|(body, start)| body.position().distance(*start)))
}

/// Takes steps until all bodies sleep, for at most 10 s, and returns the seconds that took.
fn seconds_until_asleep(world: &mut World) -> f32 {
    let is_awake = |_: &usize| {
        world.step();
        moving(world).any(|body| !body.is_asleep())
    };
    (1..600).take_while(is_awake).count() as f32 / 60.0
}
