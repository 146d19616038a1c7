//! Polyhedra with a convex radius.

use std::f64::consts::PI;

use drystone_geom::{Hull, Moments};
use glam::{DMat3, DVec3, Vec3};

use crate::MeshData;

/// Directions are taken through a grid with this many steps from the middle of a cube's face to its edge.
const GRID_STEPS: i32 = 4;
/// The longest chord between the unit normals of neighbouring strips along an edge.
const STRIP_CHORD: f32 = 0.15;

/// A box of these half extents, grown by a radius: its core, six slabs, twelve quarter cylinders and eight corners.
pub(super) fn box_moments(half: DVec3, radius: f64) -> Moments {
    let (disc, ball) = (PI * radius * radius, 4.0 / 3.0 * PI * radius * radius * radius);
    // The volume and the integral of x², for a box with the half extents a, b and c along x, y and z.
    let along = |a: f64, b: f64, c: f64| {
        let section = 4.0 * b * c + 4.0 * radius * (b + c) + disc;
        let shifted =
            |volume: f64, mean: f64, mean_square: f64| (volume, volume * (a * a + 2.0 * a * mean + mean_square));
        let pieces = [
            (2.0 * a * section, 2.0 * a * section * a * a / 3.0),
            shifted(8.0 * b * c * radius, radius / 2.0, radius * radius / 3.0),
            shifted(2.0 * (b + c) * disc, 4.0 * radius / (3.0 * PI), radius * radius / 4.0),
            shifted(ball, 3.0 * radius / 8.0, radius * radius / 5.0),
        ];
        pieces.into_iter().fold((0.0, 0.0), |(volume, moment), (more_volume, more_moment)| {
            (volume + more_volume, moment + more_moment)
        })
    };
    let [(volume, xx), (_, yy), (_, zz)] =
        [0, 1, 2].map(|axis| along(half[axis], half[(axis + 1) % 3], half[(axis + 2) % 3]));
    Moments { volume, center: DVec3::ZERO, spread: DMat3::from_diagonal(DVec3::new(xx, yy, zz)) }
}

pub(super) fn box_mesh(half: Vec3, radius: f32) -> MeshData {
    let corners = super::box_mesh(Vec3::ONE).vertices;
    let octant = directions().filter(|way| way.min_element() >= 0.0);
    let points: Vec<Vec3> =
        octant.flat_map(|way| corners.iter().map(move |&signs| (half + way * radius) * signs)).collect();
    Hull::new(&points).map_or_else(|_| super::box_mesh(half + radius), |hull| MeshData::of_hull(&hull))
}

pub(super) fn hull_mesh(core: &Hull, radius: f32) -> MeshData {
    let mut points: Vec<Vec3> =
        directions().map(|way| core.vertices()[core.support_vertex(way)] + way * radius).collect();
    for edge in core.edges() {
        let [from, to] = edge.faces.map(|face| core.planes()[face as usize].normal);
        let middle = (from + to).normalize_or(from);
        let steps = (from.distance(middle) / STRIP_CHORD) as u32;
        let arc =
            |end: Vec3| (0..=steps).map(move |step| end.lerp(middle, step as f32 / (steps + 1) as f32).normalize());
        for way in arc(from).chain(arc(to)).chain((steps > 0).then_some(middle)) {
            points.extend(edge.vertices.map(|end| core.vertices()[end as usize] + way * radius));
        }
    }
    MeshData::of_hull(Hull::new(&points).as_ref().unwrap_or(core))
}

fn directions() -> impl Iterator<Item = Vec3> {
    let steps = || -GRID_STEPS..=GRID_STEPS;
    let cells = steps().flat_map(move |x| {
        steps().flat_map(move |y| steps().map(move |z| glam::Vec3::new(x as f32, y as f32, z as f32)))
    });
    cells.filter(|cell| cell.abs().max_element() == GRID_STEPS as f32).map(Vec3::normalize)
}
