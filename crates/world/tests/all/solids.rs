//! Seeded convex shapes, and level ground in each of its forms.

use drystone::HeightfieldDesc;
use drystone::prelude::*;

use crate::kit::*;

pub const KINDS: usize = 7;

/// A shape about `size` across, with a flat or round bottom, and the height of its origin when it stands.
pub fn solid(dice: &mut Dice, kind: usize, size: f32) -> (Shape, f32) {
    let (width, height, depth) =
        (size * dice.between(0.7, 1.3), size * dice.between(0.3, 0.8), size * dice.between(0.7, 1.3));
    let corner = |at: usize| {
        let (rim, top) = (turn(Vec3::Y, 72.0 * (at / 2) as f32), at % 2 == 1);
        drystone_geom::math::rotate(rim, Vec3::X * if top { 0.4 } else { 0.5 }).with_y(if top { 0.5 } else { -0.5 })
    };
    let desc = match kind % KINDS {
        0 => ShapeDesc::sphere(0.5 * height),
        1 => ShapeDesc::cuboid([width, height, depth]),
        2 => ShapeDesc::cylinder(0.5 * width, height),
        3 => ShapeDesc::convex((0..10).map(|at| corner(at) * Vec3::new(width, height, depth))),
        4 => ShapeDesc::cuboid([width, height, depth]).convex_radius(0.2 * height),
        5 => ShapeDesc::static_compound([ShapeDesc::capsule(0.5 * height, width).rotation(turn(Vec3::X, 90.0))]),
        _ => ShapeDesc::cone(0.5 * width, height),
    };
    (desc.build().unwrap(), 0.5 * height)
}

pub const GROUNDS: usize = 6;

/// A row of flush pieces along +X, whose tops are at y = 0.
pub fn paving(ground: usize, length: f32, width: f32, count: usize) -> Vec<BodyDesc> {
    let tile = ShapeDesc::cuboid([length, length, width]);
    let drawn = tile.build().unwrap().mesh();
    let place = |at: usize| Vec3::new(length * at as f32, -0.5 * length, 0.0);
    let piece = match ground % GROUNDS {
        0 => {
            return vec![BodyDesc::fixed(
                Shape::static_compound((0..count).map(|at| tile.clone().position(place(at)))).unwrap(),
            )];
        }
        1 => tile.build(),
        2 => Shape::convex(drawn.vertices.iter().copied()),
        3 => Shape::trimesh(drawn.vertices.iter().copied(), drawn.indices.iter().copied()),
        4 => Shape::heightfield(HeightfieldDesc::new(vec![0.5 * length; 9], [3, 3]).scale([
            0.5 * length,
            1.0,
            0.5 * width,
        ])),
        _ => {
            let sheet = [[-0.5, -0.5], [-0.5, 0.5], [0.5, 0.5], [0.5, -0.5]]
                .map(|[x, z]| [x * length, 0.5 * length, z * width]);
            Shape::trimesh(sheet, [[0, 1, 2], [0, 2, 3]])
        }
    };
    let piece = piece.unwrap();
    (0..count).map(|at| BodyDesc::fixed(piece.clone()).position(place(at))).collect()
}

pub fn world_with(settings: Settings, scenery: Vec<BodyDesc>, body: BodyDesc) -> (World, BodyHandle) {
    let mut world = World::with_settings(settings).unwrap();
    for piece in scenery {
        world.add_body(piece).unwrap();
    }
    let body = world.add_body(body).unwrap();
    (world, body)
}

/// Fails with the first few of the faults, if there are any.
#[track_caller]
pub fn assert_no_faults(faults: &[String]) {
    assert!(faults.is_empty(), "{} faults: {}", faults.len(), faults[..faults.len().min(12)].join("; "));
}
