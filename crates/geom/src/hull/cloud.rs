//! Prepares the points of a hull: checks them, thickens a flat set into a plate, and snaps them to an integer grid.
//!
//! On the grid, the orientation test is computed in integers, and so is exact:
//!
//! ```text
//! height of p over the triangle abc  =  ((b − a) × (c − a)) · (p − a)
//! ```

use std::borrow::Cow;

use glam::{DVec3, Vec3};

use super::HullError;
use crate::Aabb;
use crate::math::Bounded;
use crate::tolerances::{
    COORDINATE_LIMIT, FLAT_CLOUD_HEIGHT, FLAT_CLOUD_RATIO, MAX_HULL_TOLERANCE, MAX_PLATE_ASPECT, MAX_PLATE_THICKNESS,
    MIN_HULL_EXTENT, MIN_HULL_TOLERANCE, MIN_PLATE_THICKNESS, PLATE_THICKNESS,
};

/// The longest side spans this many cells, so that a cross product of differences fits an `i64`.
const GRID_CELLS: f64 = (1 << 30) as f64;

pub(super) type GridPoint = [i32; 3];

pub(super) struct PointCloud<'a> {
    pub points: Cow<'a, [Vec3]>,
    pub cells: Vec<GridPoint>,
    pub cells_per_metre: f64,
    /// Detail below this is noise, in metres.
    pub tolerance: f64,
}

impl<'a> PointCloud<'a> {
    pub fn new(points: &'a [Vec3]) -> Result<Self, HullError> {
        if let Some(index) = points.iter().position(|point| !point.abs().cmple(Vec3::splat(COORDINATE_LIMIT)).all()) {
            let point = points[index];
            return Err(if point.is_finite() {
                HullError::TooFar { index, point }
            } else {
                HullError::NotFinite { index, point }
            });
        }
        if points.len() < 3 {
            return Err(HullError::TooFewPoints(points.len()));
        }
        let (low, high) = corners(points);
        let extent = (high - low).max_element();
        if extent < MIN_HULL_EXTENT {
            return Err(HullError::Coincident(extent as f32));
        }
        let rounding = 2.0 * f64::from(f32::EPSILON) * low.abs().max(high.abs()).max_element();
        let tolerance = rounding.at_most(MAX_HULL_TOLERANCE * extent).at_least(MIN_HULL_TOLERANCE * extent);

        let simplex = InitialSimplex::of(points.iter().map(|point| point.as_dvec3()));
        if simplex.width <= tolerance {
            return Err(HullError::Collinear);
        }
        let mut points = Cow::Borrowed(points);
        if simplex.height <= FLAT_CLOUD_HEIGHT * tolerance && simplex.height < FLAT_CLOUD_RATIO * simplex.width {
            let thickness = (PLATE_THICKNESS * extent)
                .at_most(MAX_PLATE_THICKNESS)
                .at_least(MIN_PLATE_THICKNESS * tolerance)
                .at_least(2.0 * rounding);
            // This far from the origin, the thinnest plate that `f32` can hold would be a needle.
            if thickness > MAX_PLATE_ASPECT * extent {
                return Err(HullError::Coincident(extent as f32));
            }
            let origin = points[simplex.corners[0]].as_dvec3();
            let sides = |point: &Vec3| {
                let above = simplex.normal.dot(point.as_dvec3() - origin);
                [-0.5, 0.5].map(|side| (point.as_dvec3() + simplex.normal * (side * thickness - above)).as_vec3())
            };
            // The hull's vertices must stay in range, so that another hull can be built from them.
            let limit = Vec3::splat(COORDINATE_LIMIT);
            points = points.iter().flat_map(sides).map(|point| point.clamp(-limit, limit)).collect();
        }

        let (low, high) = corners(&points);
        let cells_per_metre = GRID_CELLS / (high - low).max_element();
        let snap = |point: &Vec3| ((point.as_dvec3() - low) * cells_per_metre + 0.5).to_array().map(|at| at as i32);
        Ok(Self { cells: points.iter().map(snap).collect(), points, cells_per_metre, tolerance })
    }

    /// A point in grid units.
    pub fn position(&self, index: u32) -> DVec3 {
        DVec3::from_array(self.cells[index as usize].map(f64::from))
    }

    /// The tolerance in grid units.
    pub fn grid_tolerance(&self) -> f64 {
        self.tolerance * self.cells_per_metre
    }

    /// A triangle's exact normal, twice its area long.
    pub fn normal(&self, corners: [u32; 3]) -> [i64; 3] {
        let [a, b, c] = corners.map(|at| self.cells[at as usize]);
        let (u, v) = (difference(b, a), difference(c, a));
        [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
    }
}

/// How far `point` is above the plane through `origin`, times the normal's length. Exact.
#[inline]
pub(super) fn height(normal: [i64; 3], origin: GridPoint, point: GridPoint) -> i128 {
    let offset = difference(point, origin);
    (0..3).map(|axis| i128::from(normal[axis]) * i128::from(offset[axis])).sum()
}

pub(super) fn to_vector(normal: [i64; 3]) -> DVec3 {
    DVec3::from_array(normal.map(|part| part as f64))
}

#[inline]
fn difference(to: GridPoint, from: GridPoint) -> [i64; 3] {
    std::array::from_fn(|axis| i64::from(to[axis] - from[axis]))
}

fn corners(points: &[Vec3]) -> (DVec3, DVec3) {
    let bounds = Aabb::from_points(points.iter().copied());
    (bounds.min.as_dvec3(), bounds.max.as_dvec3())
}

/// A large tetrahedron among some points, which quickhull starts from. It also shows whether they are collinear or
/// flat.
pub(super) struct InitialSimplex {
    pub corners: [usize; 4],
    /// The third corner's distance from the line through the first two.
    pub width: f64,
    /// The fourth corner's distance from the plane through the others.
    pub height: f64,
    pub normal: DVec3,
}

impl InitialSimplex {
    pub fn of(points: impl Iterator<Item = DVec3> + Clone) -> Self {
        let farthest = |measure: &dyn Fn(DVec3) -> f64| {
            let (mut best_index, mut best_point, mut greatest) = (0, DVec3::ZERO, -1.0);
            for (index, point) in points.clone().enumerate() {
                let distance = measure(point);
                if distance > greatest {
                    (best_index, best_point, greatest) = (index, point, distance);
                }
            }
            (best_index, best_point, greatest)
        };
        let start = points.clone().next().unwrap_or_default();
        let (first, a, _) = farthest(&|point| point.distance_squared(start));
        let (second, b, _) = farthest(&|point| point.distance_squared(a));
        let along = (b - a).normalize_or_zero();
        let (third, c, width_squared) = farthest(&|point| (point - a).cross(along).length_squared());
        let normal = along.cross(c - a).normalize_or_zero();
        let (fourth, _, height) = farthest(&|point| (point - a).dot(normal).abs());
        Self { corners: [first, second, third, fourth], width: width_squared.at_least(0.0).sqrt(), height, normal }
    }
}
