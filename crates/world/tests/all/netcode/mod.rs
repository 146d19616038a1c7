//! What peers that share a level need.

mod differences;
mod hashes;
mod levels;
mod past;

use drystone::HeightfieldDesc;
use drystone::glam::Mat4;
use drystone::prelude::*;

use crate::kit::*;

type Edit<'a> = &'a dyn Fn(&mut World);

/// Terrain, which is the first body, then `posts` named static posts, and then as many static instances.
fn scenery(samples: u32, posts: usize) -> World {
    let (mut world, mut dice) = (World::new(), Dice(7));
    let heights: Vec<_> = (0..samples * samples).map(|_| dice.below(1000) as f32 / 8192.0).collect();
    let field = HeightfieldDesc::new(heights, [samples; 2]).materials([Default::default()]);
    world.add_body(BodyDesc::fixed(ShapeDesc::from(field))).unwrap();
    let mut place = || Vec3::new(dice.below(4096) as f32 / 64.0 + 5.0, 0.5, dice.below(4096) as f32 / 64.0 - 32.0);
    let post = Shape::cylinder(0.25, 1.0).unwrap();
    for index in 0..posts {
        world.add_body(BodyDesc::fixed(&post).position(place()).name(format!("post {index}"))).unwrap();
    }
    let matrices: Vec<_> = (0..posts).map(|_| Mat4::from_translation(place())).collect();
    world
        .add_instances(
            &Geometry::sphere(0.25),
            &matrices,
            InstanceOptions::default().body(BodyDesc::default().kind(BodyKind::Static)),
        )
        .unwrap();
    world
}

/// Drops a few bodies on the terrain, and lets them land.
fn play(world: &mut World) -> Vec<BodyHandle> {
    let drop = |at: usize| world.add_body(block([at as f32 * 0.25, 1.0 + at as f32 * 1.25, 0.0])).unwrap();
    let blocks = (0..4).map(drop).collect();
    world.run(30);
    blocks
}

fn restored(snapshot: &Snapshot) -> World {
    let mut world = World::new();
    world.restore(snapshot);
    world
}
