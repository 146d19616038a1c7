//! A piece of the mesh, bounded by the planes that cut it out. Triangles are split by Sutherland–Hodgman clipping.

use glam::Vec3;

use super::solid::{Concavity, MeshSolid};
use crate::math::Bounded;
use crate::tolerances::{NEGLIGIBLE_CONCAVITY, PARALLEL_CUTS_SINE_SQUARED};
use crate::{Hull, HullPlane};

pub(super) struct Piece {
    pub triangles: Vec<[Vec3; 3]>,
    /// The piece lies below each of these.
    cuts: Vec<HullPlane>,
    /// The points inside the solid where three cuts meet. They are the only corners of the piece that belong to no
    /// triangle.
    pub inner_corners: Vec<Vec3>,
    pub hull: Hull,
    pub error: Concavity,
    /// Whether no cut divides it.
    pub is_final: bool,
}

/// A plane, and where the triangles that lie in it go.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub plane: HullPlane,
    /// Whether they go to the side that they face. Otherwise they stay with the solid behind them.
    pub forward: bool,
}

impl Cut {
    pub fn height(&self, point: Vec3, noise: f32) -> f32 {
        Some(self.plane.distance(point)).filter(|height| height.abs() > noise).unwrap_or(0.0)
    }

    /// The side that a triangle lies on, 0 below and 1 above, or `None` if the plane divides it.
    pub fn side_of(&self, [a, b, c]: [Vec3; 3], heights: [f32; 3]) -> Option<usize> {
        match (heights.iter().any(|&height| height < 0.0), heights.iter().any(|&height| height > 0.0)) {
            (true, true) => None,
            (false, false) => Some(usize::from(((b - a).cross(c - a).dot(self.plane.normal) > 0.0) == self.forward)),
            (_, above) => Some(usize::from(above)),
        }
    }
}

/// Where a segment meets a plane, if its ends are on different sides.
pub(super) fn crossing(ends: [Vec3; 2], heights: [f32; 2]) -> Option<Vec3> {
    let (below, above) = if heights[0] < 0.0 { (0, 1) } else { (1, 0) };
    let crosses = heights[below] < 0.0 && heights[above] > 0.0;
    crosses.then(|| ends[below] + (ends[above] - ends[below]) * (heights[below] / (heights[below] - heights[above])))
}

impl Piece {
    pub fn whole(triangles: Vec<[Vec3; 3]>, solid: &MeshSolid) -> Option<Self> {
        Self::new(triangles, Vec::new(), Vec::new(), solid)
    }

    fn new(
        triangles: Vec<[Vec3; 3]>,
        cuts: Vec<HullPlane>,
        inner_corners: Vec<Vec3>,
        solid: &MeshSolid,
    ) -> Option<Self> {
        let hull = solid.hull_of(&[triangles.as_flattened(), &inner_corners].concat())?;
        Some(Self {
            error: solid.concavity(&hull, f32::INFINITY),
            triangles,
            cuts,
            inner_corners,
            hull,
            is_final: false,
        })
    }

    /// The lines in which two of its cuts meet, as far as they run along its hull.
    pub fn cut_edges(&self, solid: &MeshSolid) -> Vec<[Vec3; 2]> {
        let (center, reach) = (self.hull.centroid(), self.hull.bounds().size().length());
        let cut_edge = |first: usize, second: usize| {
            let (a, b) = (self.cuts[first], self.cuts[second]);
            let along =
                Some(a.normal.cross(b.normal)).filter(|along| along.length_squared() > PARALLEL_CUTS_SINE_SQUARED)?;
            let origin = center
                - (b.normal * a.distance(center) - a.normal * b.distance(center)).cross(along) / along.length_squared();
            let others =
                (0..self.cuts.len()).filter(|&at| at != first && at != second).map(|at| (&self.cuts[at], solid.noise));
            let (along, mut from, mut to) = (along.normalize(), -reach, reach);
            for (plane, slack) in
                others.chain(self.hull.planes().iter().map(|plane| (plane, NEGLIGIBLE_CONCAVITY * solid.tolerance)))
            {
                let (room, rate) = (slack - plane.distance(origin), plane.normal.dot(along));
                if rate < 0.0 { from = from.at_least(room / rate) } else { to = to.at_most(room / rate.abs()) }
            }
            (from < to).then(|| [origin + along * from, origin + along * to])
        };
        (0..self.cuts.len()).flat_map(|first| (0..first).filter_map(move |second| cut_edge(first, second))).collect()
    }

    /// Its corners on each side of a cut that are inside the solid, old and new.
    pub fn inner_corners_by(&self, cut: &Cut, cut_edges: &[[Vec3; 2]], solid: &MeshSolid) -> [Vec<Vec3>; 2] {
        let new = cut_edges.iter().filter_map(|&ends| crossing(ends, ends.map(|end| cut.height(end, solid.noise))));
        let new: Vec<Vec3> = new.filter(|&corner| solid.holds(corner)).collect();
        [-1.0, 1.0].map(|sign| {
            let old = self.inner_corners.iter().filter(|&&corner| sign * cut.height(corner, solid.noise) >= 0.0);
            old.chain(&new).copied().collect()
        })
    }

    pub fn split(self, cut: &Cut, solid: &MeshSolid) -> Vec<Self> {
        let mut halves = [Vec::new(), Vec::new()];
        for &corners in &self.triangles {
            let heights = corners.map(|corner| cut.height(corner, solid.noise));
            if let Some(side) = cut.side_of(corners, heights) {
                halves[side].push(corners);
                continue;
            }
            for (half, sign) in halves.iter_mut().zip([-1.0, 1.0]) {
                let mut polygon = smallvec::SmallVec::<[Vec3; 4]>::new();
                for (at, next) in [(0, 1), (1, 2), (2, 0)] {
                    polygon.extend((sign * heights[at] >= 0.0).then_some(corners[at]));
                    polygon.extend(crossing([corners[at], corners[next]], [heights[at], heights[next]]));
                }
                half.extend(polygon[1..].windows(2).map(|pair| [polygon[0], pair[0], pair[1]]));
            }
        }
        let corners = self.inner_corners_by(cut, &self.cut_edges(solid), solid);
        let planes = [cut.plane, HullPlane { normal: -cut.plane.normal, offset: -cut.plane.offset }];
        let half =
            |((triangles, corners), plane)| Self::new(triangles, [&self.cuts[..], &[plane]].concat(), corners, solid);
        halves.into_iter().zip(corners).zip(planes).filter_map(half).collect()
    }
}
