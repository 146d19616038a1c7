//! Contacts, times of impact and overlaps of built shapes.

mod impacts;
mod lanes;
mod pairs;
mod seams;
mod surfaces;

use drystone_geom::math::{self, Bounded};
use drystone_geom::simd::Cpu;
use drystone_geom::{Convex, Hull, Transform};
use drystone_shapes::contact::{CollideScratch, PairCache, PairQuery, ShapePatch, collide};
use drystone_shapes::{Shape, ShapeDesc};
use glam::{Quat, Vec3};

const MARGIN: f32 = 0.02;
const KINDS: usize = 8;

struct Dice(u64);

impl Dice {
    fn signed(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.signed(), self.signed(), self.signed())
    }

    fn rotation(&mut self) -> Quat {
        math::from_rotation_vector(self.vector() * 3.0)
    }

    /// A convex shape, and the same for the collision library.
    fn solid(&mut self, kind: usize) -> (Shape, Convex) {
        let size = self.vector().abs() * 0.8 + 0.2;
        let (radius, height) = (0.5 * size.x, size.y);
        let points: Vec<Vec3> = (0..16).map(|_| self.vector().normalize() * size * 0.6).collect();
        let (desc, convex) = match kind % KINDS {
            0 => (ShapeDesc::sphere(radius), Convex::sphere(radius)),
            1 => (ShapeDesc::capsule(radius, height), Convex::capsule(radius, height)),
            2 => (ShapeDesc::cuboid(size), Convex::cuboid(size)),
            3 => (ShapeDesc::convex(points.clone()), Ok(Convex::hull(Hull::new(&points).unwrap()))),
            4 => (ShapeDesc::cylinder(radius, height), Convex::cylinder(radius, height)),
            5 => (ShapeDesc::cone(radius, height), Convex::tapered_cylinder(0.0, radius, height)),
            6 => (ShapeDesc::tapered_capsule(radius, 0.1, height), Convex::tapered_capsule(radius, 0.1, height)),
            _ => (ShapeDesc::cuboid(size).convex_radius(0.05), Convex::cuboid(size).map(|sharp| sharp.rounded(0.05))),
        };
        (desc.build().unwrap(), convex.unwrap())
    }
}

fn placed(origin: impl Into<Vec3>, rotation: Quat) -> Transform {
    Transform { basis: math::rotation_matrix(rotation), origin: origin.into() }
}

fn query(second: Transform, travel: impl Into<Vec3>) -> PairQuery {
    PairQuery { second, margin: MARGIN, pivot: second.origin, travel: travel.into(), ..PairQuery::default() }
}

/// The patches and the allowance, from a cold start.
fn contacts(first: &Shape, second: &Shape, query: &PairQuery) -> (Vec<ShapePatch>, f32) {
    let mut patches = Vec::new();
    let allowance =
        collide(first, second, query, &mut PairCache::default(), &mut CollideScratch::default(), &mut patches);
    for cpu in Cpu::all() {
        let mut again = Vec::new();
        collide(first, second, query, &mut PairCache::default(), &mut CollideScratch::new(cpu), &mut again);
        assert!(again.iter().map(|patch| patch.manifold).eq(patches.iter().map(|patch| patch.manifold)));
    }
    (patches, allowance)
}

fn least_separation(patches: &[ShapePatch]) -> f32 {
    patches.iter().fold(f32::INFINITY, |least, patch| least.at_most(patch.manifold.least_separation()))
}

/// Whether a contact would act on this motion other than straight up.
fn trips(patches: &[ShapePatch], travel: Vec3) -> bool {
    let acts = |patch: &ShapePatch| {
        patch.manifold.least_separation().at_least(0.0) + patch.manifold.normal.dot(travel) < -1e-5
    };
    patches.iter().any(|patch| acts(patch) && patch.manifold.normal.y < 0.999_999)
}
