//! Situations in which one body is far larger than the rest, or has far more parts.

use std::f32::consts::TAU;

use drystone::prelude::*;
use drystone_geom::math;

use crate::situation::{Situation, add_copies, ball, cube, cuboid, grid, heap, side, world_with_floor};
use crate::situation::{raft_of_colliders, raft_of_parts};

fn raft_in_pile(raft: BodyDesc, count: usize) -> Situation {
    let mut world = world_with_floor();
    add_copies(&mut world, &cube(), grid(count / 4, 1.2, 0.5));
    world.add_body(raft.position(Vec3::Y * 1.5)).unwrap();
    add_copies(&mut world, &cube(), heap(count * 3 / 4, 2.5));
    Situation::loaded(world, 90)
}

/// A compound of so many parts lands on cubes, and more land on it. There are as many cubes as parts.
pub fn compound_in_pile(count: usize) -> Situation {
    raft_in_pile(raft_of_parts(count), count)
}

/// The same, with a collider for each part.
pub fn colliders_in_pile(count: usize) -> Situation {
    raft_in_pile(raft_of_colliders(count), count)
}

/// A compound of so many parts lands askew on another.
pub fn compound_on_compound(count: usize) -> Situation {
    let (mut world, raft) = (world_with_floor(), raft_of_parts(count));
    world.add_body(raft.clone().position(Vec3::Y * 0.25)).unwrap();
    world.add_body(raft.position(Vec3::Y * 1.2).rotation(math::from_rotation_vector(Vec3::Y * 0.5))).unwrap();
    Situation::loaded(world, 60)
}

/// A square of about so many triangles, with bumps of 1 cm.
fn world_with_mesh(triangles: usize, width: f32) -> World {
    let (row, mut random) = (side(triangles / 2) + 1, fastrand::Rng::with_seed(2));
    let vertices = grid(row * row, width / (row - 1) as f32, 0.0).map(|at| at.with_y(-0.01 * random.f32()));
    let row = row as u32;
    let corners = (0..row * (row - 1)).filter(|at| (at + 1) % row != 0);
    let triangles = corners.flat_map(|at| [[at, at + row, at + 1], [at + 1, at + row, at + row + 1]]);
    let mut world = World::new();
    world.add_body(BodyDesc::fixed(Shape::trimesh(vertices, triangles).unwrap())).unwrap();
    world
}

fn slide_on_mesh(mut world: World, body: BodyDesc, height: f32) -> Situation {
    world.add_body(body.position(Vec3::Y * (height + 0.1)).velocity(Vec3::X * 4.0)).unwrap();
    Situation::loaded(world, 60)
}

/// A compound of so many parts lands and slides on a mesh whose triangles are about as large as the parts.
pub fn compound_on_mesh(count: usize) -> Situation {
    slide_on_mesh(world_with_mesh(8 * count, 1.1 * side(count) as f32), raft_of_parts(count), 0.25)
}

/// A box lands and slides on a mesh, and covers so many triangles.
pub fn box_on_fine_mesh(count: usize) -> Situation {
    slide_on_mesh(world_with_mesh(4 * count, 20.0), BodyDesc::dynamic(cuboid([10.0, 2.0, 10.0])), 1.0)
}

/// The same for a drum with 32 sides, whose bounding box covers so many triangles.
pub fn hull_on_fine_mesh(count: usize) -> Situation {
    let corner = |index: usize| {
        let (sin, cos) = libm::sincosf(TAU * (index / 2) as f32 / 32.0);
        Vec3::new(5.0 * cos, if index.is_multiple_of(2) { -1.0 } else { 1.0 }, 5.0 * sin)
    };
    let drum = BodyDesc::dynamic(Shape::convex((0..64).map(corner)).unwrap());
    slide_on_mesh(world_with_mesh(4 * count, 20.0), drum, 1.0)
}

/// A thin kinematic beam turns through a field of so many sleeping cubes. It is as long as the field is wide, and its
/// bounding box holds half of them. Its tips move at 5 m/s.
pub fn beam_through_crowd(count: usize) -> Situation {
    let (mut world, length) = (world_with_floor(), 2.0 * side(count) as f32);
    let clear_of_beam = grid(count, 2.0, 0.5).filter(|at| (at.x + at.z).abs() > 1.0);
    add_copies(&mut world, &cube().asleep(true), clear_of_beam);
    let beam = BodyDesc::kinematic(cuboid([length, 0.5, 0.2])).position(Vec3::Y * 0.5);
    let diagonal = math::from_rotation_vector(Vec3::Y * TAU / 8.0);
    world.add_body(beam.rotation(diagonal).angular_velocity(Vec3::Y * 10.0 / length)).unwrap();
    Situation::loaded(world, 90)
}

/// So many cubes ride on a kinematic platform that travels at 10 m/s and turns slowly.
pub fn kinematic_platform(count: usize) -> Situation {
    let (mut world, width, velocity) = (World::new(), 2.0 * side(count) as f32 + 4.0, Vec3::X * 10.0);
    let platform = BodyDesc::kinematic(cuboid([width, 2.0, width])).position(Vec3::NEG_Y);
    world.add_body(platform.velocity(velocity).angular_velocity(Vec3::Y * 0.02)).unwrap();
    add_copies(&mut world, &cube().velocity(velocity), grid(count, 2.0, 0.5));
    Situation::loaded(world, 90)
}

/// So many balls swing on joints under one dynamic slab, which hangs from a joint itself.
pub fn jointed_hub(count: usize) -> Situation {
    let (mut world, width) = (World::new(), side(count) as f32);
    let ceiling = world.add_body(BodyDesc::fixed(cuboid([1.0; 3])).position(Vec3::Y * 10.0)).unwrap();
    let hub = world.add_body(BodyDesc::dynamic(cuboid([width, 0.2, width]))).unwrap();
    world.add_joint(JointDesc::ball((ceiling, Vec3::ZERO), (hub, Vec3::Y * 10.0))).unwrap();
    for place in grid(count, 1.0, 0.0) {
        let pendant = world.add_body(ball(0.2).position(place - Vec3::Y).velocity(Vec3::X)).unwrap();
        world.add_joint(JointDesc::ball((hub, place), (pendant, Vec3::Y))).unwrap();
    }
    Situation::loaded(world, 60)
}
