//! Checks a hull's points, thickens flat ones, and puts them on an integer grid where side tests are exact.

use std::borrow::Cow;

use glam::{DVec3, Vec3};

use super::HullError;
use crate::Aabb;
use crate::math::Bounded;
use crate::trimesh::COORDINATE_LIMIT;

/// Points that span less than this, in metres, count as one.
const LEAST_EXTENT: f64 = 5e-7;
/// The longest side spans this many cells, so that a cross product of differences fits an `i64`.
const GRID_CELLS: f64 = (1 << 30) as f64;

pub(super) type Cell = [i32; 3];

pub(super) struct Cloud<'a> {
    pub points: Cow<'a, [Vec3]>,
    pub cells: Vec<Cell>,
    pub cells_per_metre: f64,
    /// Detail below this is noise, in metres.
    pub tolerance: f64,
}

impl<'a> Cloud<'a> {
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
        if extent < LEAST_EXTENT {
            return Err(HullError::Coincident(extent as f32));
        }
        let rounding = 2.0 * f64::from(f32::EPSILON) * low.abs().max(high.abs()).max_element();
        let tolerance = rounding.at_most(1e-3 * extent).at_least(2e-6 * extent);

        let spread = Spread::of(points.iter().map(|point| point.as_dvec3()));
        if spread.width <= tolerance {
            return Err(HullError::Collinear);
        }
        let mut points = Cow::Borrowed(points);
        if spread.height <= 4.0 * tolerance && spread.height < 0.1 * spread.width {
            let thickness = (1e-3 * extent).at_most(1e-3).at_least(16.0 * tolerance).at_least(2.0 * rounding);
            // So far out, the thinnest plate that can be written down would be a needle.
            if thickness > 100.0 * extent {
                return Err(HullError::Coincident(extent as f32));
            }
            let origin = points[spread.corners[0]].as_dvec3();
            let sides = |point: &Vec3| {
                let above = spread.normal.dot(point.as_dvec3() - origin);
                [-0.5, 0.5].map(|side| (point.as_dvec3() + spread.normal * (side * thickness - above)).as_vec3())
            };
            // The hull's own vertices must be good points for another.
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
pub(super) fn height(normal: [i64; 3], origin: Cell, point: Cell) -> i128 {
    let offset = difference(point, origin);
    (0..3).map(|axis| i128::from(normal[axis]) * i128::from(offset[axis])).sum()
}

pub(super) fn to_vector(normal: [i64; 3]) -> DVec3 {
    DVec3::from_array(normal.map(|part| part as f64))
}

#[inline]
fn difference(to: Cell, from: Cell) -> [i64; 3] {
    std::array::from_fn(|axis| i64::from(to[axis] - from[axis]))
}

fn corners(points: &[Vec3]) -> (DVec3, DVec3) {
    let bounds = Aabb::from_points(points.iter().copied());
    (bounds.min.as_dvec3(), bounds.max.as_dvec3())
}

/// A large tetrahedron among some points.
pub(super) struct Spread {
    pub corners: [usize; 4],
    /// The third corner's distance from the line through the first two.
    pub width: f64,
    /// The fourth corner's distance from the plane through the others.
    pub height: f64,
    pub normal: DVec3,
}

impl Spread {
    pub fn of(points: impl Iterator<Item = DVec3> + Clone) -> Self {
        let farthest = |measure: &dyn Fn(DVec3) -> f64| {
            let mut best = (0, DVec3::ZERO, -1.0);
            for (index, point) in points.clone().enumerate() {
                let distance = measure(point);
                if distance > best.2 {
                    best = (index, point, distance);
                }
            }
            best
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
