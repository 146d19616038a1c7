//! What the tests of building and editing shapes share.

use std::fmt::Debug;

use arbitrary::{Arbitrary, Unstructured};
use drystone_geom::{MassProperties, Moments, Ray, math};
use drystone_shapes::query::{self, PartHit};
use drystone_shapes::{Geometry, MeshData, Shape, ShapeDesc, ShapeError};
use glam::{Quat, Vec3};

pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.u32(..count as u32) as usize
    }

    pub fn vector(&mut self, reach: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| reach * (self.below(2_000_001) as f32 / 1e6 - 1.0)))
    }

    pub fn rotation(&mut self) -> Quat {
        math::from_rotation_vector(self.vector(2.0))
    }

    /// Of any type, and not always valid.
    pub fn desc(&mut self) -> ShapeDesc {
        let bytes: Vec<u8> = (0..2000).map(|_| self.below(256) as u8).collect();
        ShapeDesc::arbitrary(&mut Unstructured::new(&bytes)).unwrap()
    }
}

pub fn turn(axis: Vec3, degrees: f32) -> Quat {
    math::from_rotation_vector(axis * degrees.to_radians())
}

pub fn cube_mesh() -> MeshData {
    Geometry::cuboid([1.0; 3]).mesh().unwrap()
}

/// A metre high and wide, with walls 10 cm thick.
pub fn cup() -> Geometry {
    Geometry::lathe([[0.0, 0.0], [0.5, 0.0], [0.5, 1.0], [0.4, 1.0], [0.4, 0.1], [0.0, 0.1]], 12)
}

pub fn cast(shape: &Shape, origin: impl Into<Vec3>, direction: impl Into<Vec3>) -> Option<PartHit> {
    query::cast_ray(shape, &Ray::new(origin, direction, f32::INFINITY).unwrap())
}

/// The height of the surface, seen from above.
pub fn top(shape: &Shape, x: f32, z: f32) -> Option<f32> {
    cast(shape, [x, 100.0, z], Vec3::NEG_Y).map(|hit| 100.0 - hit.distance)
}

pub fn integrated(mesh: &MeshData) -> MassProperties {
    Moments::of_triangles(mesh.triangles()).into()
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

/// Mass, centre and inertia agree to within a share of their own size.
#[track_caller]
pub fn assert_weighs(found: MassProperties, expected: MassProperties, share: f32) {
    let moment = expected.inertia.abs().to_cols_array().into_iter().max_by(f32::total_cmp).unwrap();
    let agrees = (found.mass - expected.mass).abs() <= share * expected.mass
        && found.inertia.abs_diff_eq(expected.inertia, share * moment)
        && (expected.mass == 0.0 || found.center.distance(expected.center) <= share * (moment / expected.mass).sqrt());
    assert!(agrees, "{found:?} is not within {share} of {expected:?}");
}

/// Insists on an error at a path, whose problem has all the words.
#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T, ShapeError>, path: &str, words: &[&str]) {
    let error = result.unwrap_err();
    assert!(error.path() == path && words.iter().all(|word| error.problem().contains(word)), "{error}");
}
