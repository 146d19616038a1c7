//! The solid that a mesh stands for, and how far a hull strays from it.

use std::collections::VecDeque;

use glam::Vec3;

use super::voxels::{Cell, Voxels};
use crate::math::Bounded;
use crate::{Hull, Ray, TriMesh};

/// The most and the fewest cells along the diagonal of the mesh's bounds.
const GRID_CELLS: [f32; 2] = [200.0, 64.0];
/// How many cells a probe goes to get clear of the surface.
const PROBE_CELLS: f32 = 2.0;
/// A large error is found to within this factor, which is enough to rank pieces by.
const COARSENESS: f32 = 1.5;
/// Hulls leave out detail below this part of the tolerance.
const DETAIL: f32 = 0.1;

/// The point of a hull that is farthest from the solid.
#[derive(Clone, Copy, Default)]
pub(super) struct Stray {
    pub distance: f32,
    pub point: Vec3,
}

pub(super) struct Solid {
    mesh: TriMesh,
    voxels: Voxels,
    pub tolerance: f32,
    /// Points this near to a plane lie in it, in metres.
    pub noise: f32,
}

impl Solid {
    pub fn new(mesh: TriMesh, tolerance: f32) -> Self {
        let bounds = mesh.bounds();
        let (diagonal, farthest) = (bounds.size().length(), bounds.min.abs().max(bounds.max.abs()).max_element());
        let noise = (2e-5 * diagonal).at_least(4.0 * f32::EPSILON * farthest);
        let side = tolerance.at_least(diagonal / GRID_CELLS[0]).at_most(diagonal / GRID_CELLS[1]).at_least(noise);
        Self { voxels: Voxels::new(&mesh, side), mesh, tolerance: tolerance.at_least(noise), noise }
    }

    pub fn hull_of(&self, points: &[Vec3]) -> Option<Hull> {
        Hull::simplified(points, DETAIL * self.tolerance).ok()
    }

    /// Whether a point is inside, and not just under the surface.
    pub fn holds(&self, point: Vec3) -> bool {
        self.voxels.at(point) != Cell::Outside && self.distance(point).0 == 0.0
    }

    /// How far a point is from the solid, and the triangle that is nearest.
    pub fn distance(&self, point: Vec3) -> (f32, Option<crate::Triangle>) {
        let Some((nearest, triangle)) = self.mesh.closest_point(point, f32::INFINITY) else { return (0.0, None) };
        let (distance, side) = (nearest.distance(point), self.voxels.side);
        let is_inside = if distance > PROBE_CELLS * side {
            self.voxels.at(point) == Cell::Enclosed
        } else {
            // Near the surface the grid cannot tell, so look away from it. In a thin wall, that meets the other side.
            let probe = Ray::new(point, point - nearest, PROBE_CELLS * side - distance)
                .filter(|_| distance > 0.25 * self.tolerance);
            probe.is_some_and(|ray| {
                self.voxels.at(point + ray.direction * ray.maximum_distance) == Cell::Enclosed
                    || self.mesh.cast_ray(&ray).is_some()
            })
        };
        (if is_inside { 0.0 } else { distance }, Some(triangle))
    }

    /// Searches a hull's surface by halving its triangles, and stops at once past `limit`.
    ///
    /// A triangle is passed over when none of its points can be much worse than what is known: the distance changes no
    /// faster than the point moves, and the distance to any one triangle of the mesh is greatest at a corner.
    pub fn stray(&self, hull: &Hull, limit: f32) -> Stray {
        let mut worst = Stray::default();
        let mut open: VecDeque<[Vec3; 3]> =
            hull.triangles().map(|corners| corners.map(|at| hull.vertices()[at as usize])).collect();
        while let Some(corners) = open.pop_front() {
            let point = (corners[0] + corners[1] + corners[2]) / 3.0;
            let (distance, nearest) = self.distance(point);
            if distance > worst.distance {
                worst = Stray { distance, point };
                if distance > limit {
                    break;
                }
            }
            let harmless = COARSENESS * worst.distance.at_least(self.tolerance);
            let radius = corners.iter().fold(0.0, |most: f32, corner| most.at_least(corner.distance(point)));
            let hugs = |triangle: crate::Triangle| {
                corners.iter().all(|&corner| triangle.closest_point(corner).distance(corner) <= harmless)
            };
            let is_buried = |triangle: crate::Triangle| {
                distance == 0.0 && radius <= triangle.closest_point(point).distance(point) + harmless
            };
            if distance + radius > harmless && !nearest.is_some_and(|triangle| hugs(triangle) || is_buried(triangle)) {
                let length = |edge: usize| corners[edge].distance_squared(corners[(edge + 1) % 3]);
                let longest = (1..3).fold(0, |best, edge| if length(edge) > length(best) { edge } else { best });
                let [a, b, c] = [0, 1, 2].map(|turn| corners[(longest + turn) % 3]);
                open.extend([[a, a.midpoint(b), c], [a.midpoint(b), b, c]]);
            }
        }
        worst
    }
}
