//! The regular solids, as hulls whose corners lie at a radius.

use glam::Vec3;

use crate::ShapeDesc;

const GOLDEN_RATIO: f32 = 1.618_034;

pub(super) fn tetrahedron(radius: f32) -> ShapeDesc {
    hull(cube().filter(|corner| corner.element_product() > 0.0), radius)
}

pub(super) fn octahedron(radius: f32) -> ShapeDesc {
    hull(Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]), radius)
}

pub(super) fn icosahedron(radius: f32) -> ShapeDesc {
    hull(rectangles(1.0, GOLDEN_RATIO), radius)
}

pub(super) fn dodecahedron(radius: f32) -> ShapeDesc {
    hull(cube().chain(rectangles(1.0 / GOLDEN_RATIO, GOLDEN_RATIO)), radius)
}

fn hull(corners: impl Iterator<Item = Vec3>, radius: f32) -> ShapeDesc {
    ShapeDesc::convex(corners.map(|corner| corner.normalize() * radius))
}

fn cube() -> impl Iterator<Item = Vec3> {
    (0..8).map(|bits| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })))
}

/// The corners of three equal rectangles that pass through each other at right angles.
fn rectangles(short: f32, long: f32) -> impl Iterator<Item = Vec3> {
    let corners = [(short, long), (short, -long), (-short, long), (-short, -long)];
    corners.into_iter().flat_map(|(a, b)| [Vec3::new(0.0, a, b), Vec3::new(a, b, 0.0), Vec3::new(b, 0.0, a)])
}
