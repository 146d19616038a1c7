//! The solid that a mesh stands for, and a hull's concavity: how far its surface gets from that solid.

use std::collections::VecDeque;

use glam::Vec3;

use super::voxels::{Voxel, Voxels};
use crate::math::Bounded;
use crate::tolerances::{
    CONCAVITY_PRECISION, HULL_DETAIL, INSIDE_PROBE_LENGTH, NEGLIGIBLE_CONCAVITY, ON_PLANE_DISTANCE,
};
use crate::{Hull, Ray, TriMesh};

/// The most and the fewest voxels along the diagonal of the mesh's bounds.
const MAX_GRID_CELLS: f32 = 200.0;
const MIN_GRID_CELLS: f32 = 64.0;

/// The point of a hull that is farthest from the solid.
#[derive(Clone, Copy, Default)]
pub(super) struct Concavity {
    pub distance: f32,
    pub point: Vec3,
}

pub(super) struct MeshSolid {
    mesh: TriMesh,
    voxels: Voxels,
    pub tolerance: f32,
    /// Points this near to a plane lie in it, in metres.
    pub noise: f32,
}

impl MeshSolid {
    pub fn new(mesh: TriMesh, tolerance: f32) -> Self {
        let bounds = mesh.bounds();
        let (diagonal, farthest) = (bounds.size().length(), bounds.min.abs().max(bounds.max.abs()).max_element());
        let noise = (ON_PLANE_DISTANCE * diagonal).at_least(4.0 * f32::EPSILON * farthest);
        let side = tolerance.at_least(diagonal / MAX_GRID_CELLS).at_most(diagonal / MIN_GRID_CELLS).at_least(noise);
        Self { voxels: Voxels::new(&mesh, side), mesh, tolerance: tolerance.at_least(noise), noise }
    }

    pub fn hull_of(&self, points: &[Vec3]) -> Option<Hull> {
        Hull::simplified(points, HULL_DETAIL * self.tolerance).ok()
    }

    /// Whether a point is inside, and not just under the surface.
    pub fn holds(&self, point: Vec3) -> bool {
        self.voxels.at(point) != Voxel::Outside && self.distance(point).0 == 0.0
    }

    /// How far a point is from the solid, and the triangle that is nearest.
    pub fn distance(&self, point: Vec3) -> (f32, Option<crate::Triangle>) {
        let Some((nearest, triangle)) = self.mesh.closest_point(point, f32::INFINITY) else { return (0.0, None) };
        let (distance, side) = (nearest.distance(point), self.voxels.side);
        let is_inside = if distance > INSIDE_PROBE_LENGTH * side {
            self.voxels.at(point) == Voxel::Enclosed
        } else {
            // Near the surface the voxels cannot tell, so a ray is cast away from it. The point is inside if the ray
            // ends in an enclosed voxel, or meets the other side of a thin wall.
            let probe = Ray::new(point, point - nearest, INSIDE_PROBE_LENGTH * side - distance)
                .filter(|_| distance > NEGLIGIBLE_CONCAVITY * self.tolerance);
            probe.is_some_and(|ray| {
                self.voxels.at(point + ray.direction * ray.maximum_distance) == Voxel::Enclosed
                    || self.mesh.cast_ray(&ray).is_some()
            })
        };
        (if is_inside { 0.0 } else { distance }, Some(triangle))
    }

    /// A hull's concavity, by branch and bound: its triangles are halved until none can hold a much worse point. It
    /// stops at once when the concavity is past `limit`.
    ///
    /// Two bounds rule a triangle out. The distance to the solid changes no faster than the point moves. And the
    /// distance to any one triangle of the mesh is convex, so it is greatest at a corner.
    pub fn concavity(&self, hull: &Hull, limit: f32) -> Concavity {
        let mut worst = Concavity::default();
        let mut open: VecDeque<[Vec3; 3]> =
            hull.triangles().map(|corners| corners.map(|at| hull.vertices()[at as usize])).collect();
        while let Some(corners) = open.pop_front() {
            let point = (corners[0] + corners[1] + corners[2]) / 3.0;
            let (distance, nearest) = self.distance(point);
            if distance > worst.distance {
                worst = Concavity { distance, point };
                if distance > limit {
                    break;
                }
            }
            let harmless = CONCAVITY_PRECISION * worst.distance.at_least(self.tolerance);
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
