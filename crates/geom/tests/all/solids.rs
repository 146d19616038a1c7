//! Seeded convex shapes and places, often square to each other, where ties are hardest.

use drystone_geom::{Convex, Hull, SupportMap, Transform, math};
use glam::{Mat3, Vec3};

use crate::dice::Dice;

pub const KINDS: usize = 12;

pub fn solid(dice: &mut Dice, kind: usize, scale: f32) -> Convex {
    let size = (dice.vector().abs() * 1.5 + 0.25) * scale;
    let mut cloud = |count: usize| {
        let points: Vec<Vec3> = (0..count).map(|_| direction(dice) * size * 0.6 + 0.2 * scale).collect();
        Convex::hull(Hull::new(&points).unwrap())
    };
    match kind {
        0 => Convex::sphere(0.5 * size.x).unwrap(),
        1 => Convex::capsule(0.3 * size.x, size.y).unwrap(),
        2 => Convex::cuboid(size).unwrap(),
        3 => cloud(12),
        4 => cloud(100),
        5 => Convex::cylinder(0.5 * size.x, size.y).unwrap(),
        6 => Convex::tapered_cylinder(0.0, 0.5 * size.x, size.y).unwrap(),
        7 => Convex::tapered_capsule(0.5 * size.x, 0.3 * size.z, size.y).unwrap(),
        8 => Convex::cuboid(size).unwrap().rounded(0.1 * scale),
        9 => Convex::tapered_cylinder(0.5 * size.x, 0.5 * size.z, size.y).unwrap().rounded(0.05 * scale),
        10 => cloud(12).rounded(0.03 * scale),
        _ => {
            let rim = |at: usize| libm::sincosf((at / 2) as f32 * std::f32::consts::TAU / 7.0);
            let corner = |at: usize| Vec3::new(rim(at).0, (at % 2) as f32 - 0.5, rim(at).1) * size * 0.6;
            Convex::hull(Hull::new(&(0..14).map(corner).collect::<Vec<_>>()).unwrap())
        }
    }
}

pub fn direction(dice: &mut Dice) -> Vec3 {
    dice.vector().try_normalize().unwrap_or(Vec3::Y)
}

pub fn place(dice: &mut Dice, reach: f32) -> Transform {
    let turn = |vector: Vec3| math::rotation_matrix(math::from_rotation_vector(vector));
    let square = turn(Vec3::AXES[dice.below(3)] * (dice.below(4) as f32 * std::f32::consts::FRAC_PI_2));
    let basis = match dice.below(6) {
        0 => Mat3::IDENTITY,
        1 => square,
        2 => square * turn(dice.vector() * 0.01),
        _ => turn(dice.vector() * 3.0),
    };
    Transform { basis, origin: dice.vector() * reach }
}

pub fn at(origin: impl Into<Vec3>) -> Transform {
    Transform { origin: origin.into(), ..Transform::IDENTITY }
}

/// The gap between two shapes along a unit direction.
pub fn gap(first: &impl SupportMap, second: &impl SupportMap, place: &Transform, normal: Vec3) -> f32 {
    normal.dot(place.point(second.support(place.inverse_vector(-normal))) - first.support(normal))
}

/// Runs a check on every ordered pair of kinds, with sizes from millimetres to tens of metres.
pub fn for_each_pair(rounds: usize, mut check: impl FnMut(&mut Dice, &Convex, &Convex, f32, &str)) {
    let mut dice = Dice::new(7);
    for round in 0..rounds {
        for kinds in 0..KINDS * KINDS {
            let (kinds, scale) = ([kinds / KINDS, kinds % KINDS], [1.0, 0.002, 30.0][round % 3]);
            let larger = [1.0, 1.0, 6.0][dice.below(3)];
            let (first, second) = (solid(&mut dice, kinds[0], scale), solid(&mut dice, kinds[1], scale * larger));
            for pose in 0..10 {
                check(&mut dice, &first, &second, scale, &format!("kinds {kinds:?}, round {round}, pose {pose}"));
            }
        }
    }
}
