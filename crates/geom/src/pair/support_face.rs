//! The supporting face of a shape: the polygon or edge that best faces a direction, stored four vertices at a time.

use glam::Vec3;

use super::rounded_core::{NO_ID, SupportPoint};
use crate::Transform;
use crate::convex::{Float4, MergedFace, Vec3x4};

/// Four corners of a face. Lanes past its last corner repeat its first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VertexGroup {
    pub points: Vec3x4,
    pub ids: [u32; 4],
}

/// Nothing, an edge, or a polygon that is counter-clockwise from outside.
#[derive(Clone, Debug, Default)]
pub(crate) struct SupportFace {
    pub groups: Vec<VertexGroup>,
    /// The number of vertices.
    pub count: usize,
    /// The unit normal of a polygon, and zero for an edge.
    pub normal: Vec3,
    /// Above 0, the polygon is an octagon that stands for a disc of this radius.
    pub disc_radius: f32,
    /// The radius of the core where it is curved.
    pub rolling_radius: f32,
}

impl SupportFace {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.groups.clear();
        (self.count, self.normal, self.disc_radius, self.rolling_radius) = (0, Vec3::ZERO, 0.0, 0.0);
    }

    #[inline(always)]
    pub fn push(&mut self, points: Vec3x4, ids: [u32; 4], count: usize) {
        self.groups.push(VertexGroup { points, ids });
        self.count += count;
    }

    #[inline(always)]
    pub fn set_edge(&mut self, from: Vec3, to: Vec3, first_id: u32) {
        self.push(Vec3x4::new([from, to, from, from]), [first_id, first_id + 1, first_id, first_id], 2);
    }

    /// Takes the vertices with these ids, which are indices into `points`.
    #[inline(always)]
    pub fn set_corners(&mut self, ids: &[u32], points: &[Vec3]) {
        for group in ids.chunks(4) {
            let id = |lane: usize| *group.get(lane).unwrap_or(&ids[0]);
            let (a, b, c, d) = (id(0), id(1), id(2), id(3));
            let corners = [points[a as usize], points[b as usize], points[c as usize], points[d as usize]];
            self.push(Vec3x4::new(corners), [a, b, c, d], group.len());
        }
    }

    #[inline(never)]
    pub fn set_merged(&mut self, merged: &MergedFace) {
        self.normal = merged.plane.normal;
        for first in (0..merged.ids.len()).step_by(4) {
            let count = (merged.ids.len() - first).min(4);
            let lanes = [0, 1, 2, 3].map(|lane| if lane < count { first + lane } else { 0 });
            self.push(Vec3x4::new(lanes.map(|at| merged.corners[at])), lanes.map(|at| merged.ids[at]), count);
        }
    }

    #[inline(always)]
    pub fn is_polygon(&self) -> bool {
        self.count > 2
    }

    #[inline(always)]
    pub fn corner(&self, index: usize) -> SupportPoint {
        let group = &self.groups[index / 4];
        SupportPoint { position: group.points.lane(index % 4), id: group.ids[index % 4] }
    }

    /// The id of the vertex at an index, or [`NO_ID`] if there is none.
    #[inline(always)]
    pub fn id(&self, index: u16) -> u32 {
        let id = self.groups[usize::from(index / 4).min(self.groups.len() - 1)].ids[usize::from(index % 4)];
        std::hint::select_unpredictable(usize::from(index) < self.count, id, NO_ID)
    }

    /// The corners that follow those of a group.
    #[inline(always)]
    pub fn following(&self, group: usize) -> Vec3x4 {
        let own = &self.groups[group].points;
        let next = &self.groups[if group + 1 < self.groups.len() { group + 1 } else { 0 }].points;
        Vec3x4 { x: own.x.followed_by(next.x), y: own.y.followed_by(next.y), z: own.z.followed_by(next.z) }
    }

    /// A bit for each lane of a group that holds a corner of its own.
    #[inline(always)]
    pub fn lanes(&self, group: usize) -> u32 {
        (1 << (self.count - 4 * group).min(4)) - 1
    }

    #[inline(always)]
    pub fn transform(&mut self, place: &Transform) {
        self.normal = place.vector(self.normal);
        self.project(place.basis.row(0), place.basis.row(1), place.basis.row(2), place.origin);
    }

    /// Replaces each corner with its dot products with three axes, plus an offset.
    #[inline(always)]
    pub fn project(&mut self, x: Vec3, y: Vec3, z: Vec3, offset: Vec3) {
        for VertexGroup { points, .. } in &mut self.groups {
            *points = Vec3x4 { x: points.dot(x) + offset.x, y: points.dot(y) + offset.y, z: points.dot(z) + offset.z };
        }
    }

    /// Of the two edges at the vertex that is farthest along a direction, the one most nearly perpendicular to that
    /// direction. A disc has none.
    pub fn leading_edge(&self, direction: Vec3) -> Option<[SupportPoint; 2]> {
        if !self.is_polygon() {
            return Some([self.corner(0), self.corner(1)]);
        }
        if self.disc_radius > 0.0 {
            return None;
        }
        let top = Float4::index_of_largest(self.groups.iter().map(|group| group.points.dot(direction))).0;
        let before = self.corner(if top == 0 { self.count - 1 } else { top - 1 });
        let (after, top) = (self.corner(if top + 1 < self.count { top + 1 } else { 0 }), self.corner(top));
        let (back, on) = (before.position - top.position, after.position - top.position);
        let slope = |edge: Vec3, other: Vec3| edge.dot(direction) * edge.dot(direction) * other.length_squared();
        Some(if slope(back, on) < slope(on, back) { [before, top] } else { [top, after] })
    }
}
