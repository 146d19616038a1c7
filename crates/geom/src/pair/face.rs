//! The flat part of a shape that meets another.

use glam::Vec3;

use super::solid::{Corner, UNNAMED};
use crate::Transform;
use crate::convex::{Flat, Four, FourVec3};

/// Four corners of a face. Lanes past its last corner repeat its first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Group {
    pub points: FourVec3,
    pub names: [u32; 4],
}

/// Nothing, an edge, or a polygon that is counter-clockwise from outside.
#[derive(Clone, Debug, Default)]
pub(crate) struct Face {
    pub groups: Vec<Group>,
    /// Of corners.
    pub count: usize,
    /// Of a polygon.
    pub normal: Vec3,
    /// Above 0, the polygon is an octagon that stands for a disc of this radius.
    pub disc_radius: f32,
    /// The radius of the core where it is curved.
    pub rolling_radius: f32,
}

impl Face {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.groups.clear();
        (self.count, self.normal, self.disc_radius, self.rolling_radius) = (0, Vec3::ZERO, 0.0, 0.0);
    }

    #[inline(always)]
    pub fn push(&mut self, points: FourVec3, names: [u32; 4], count: usize) {
        self.groups.push(Group { points, names });
        self.count += count;
    }

    #[inline(always)]
    pub fn set_edge(&mut self, from: Vec3, to: Vec3, first_name: u32) {
        self.push(FourVec3::new([from, to, from, from]), [first_name, first_name + 1, first_name, first_name], 2);
    }

    /// Takes the points of these names.
    #[inline(always)]
    pub fn set_corners(&mut self, names: &[u32], points: &[Vec3]) {
        for group in names.chunks(4) {
            let name = |lane: usize| *group.get(lane).unwrap_or(&names[0]);
            let (a, b, c, d) = (name(0), name(1), name(2), name(3));
            let corners = [points[a as usize], points[b as usize], points[c as usize], points[d as usize]];
            self.push(FourVec3::new(corners), [a, b, c, d], group.len());
        }
    }

    #[inline(never)]
    pub fn set_flat(&mut self, flat: &Flat) {
        self.normal = flat.plane.normal;
        for first in (0..flat.names.len()).step_by(4) {
            let count = (flat.names.len() - first).min(4);
            let lanes = [0, 1, 2, 3].map(|lane| if lane < count { first + lane } else { 0 });
            self.push(FourVec3::new(lanes.map(|at| flat.corners[at])), lanes.map(|at| flat.names[at]), count);
        }
    }

    #[inline(always)]
    pub fn is_polygon(&self) -> bool {
        self.count > 2
    }

    #[inline(always)]
    pub fn corner(&self, index: usize) -> Corner {
        let group = &self.groups[index / 4];
        Corner { position: group.points.lane(index % 4), name: group.names[index % 4] }
    }

    /// The name of a corner, if there is one of that index.
    #[inline(always)]
    pub fn name(&self, index: u16) -> u32 {
        let name = self.groups[usize::from(index / 4).min(self.groups.len() - 1)].names[usize::from(index % 4)];
        std::hint::select_unpredictable(usize::from(index) < self.count, name, UNNAMED)
    }

    /// The corners that follow those of a group.
    #[inline(always)]
    pub fn following(&self, group: usize) -> FourVec3 {
        let own = &self.groups[group].points;
        let next = &self.groups[if group + 1 < self.groups.len() { group + 1 } else { 0 }].points;
        FourVec3 { x: own.x.followed_by(next.x), y: own.y.followed_by(next.y), z: own.z.followed_by(next.z) }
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
        for Group { points, .. } in &mut self.groups {
            *points =
                FourVec3 { x: points.dot(x) + offset.x, y: points.dot(y) + offset.y, z: points.dot(z) + offset.z };
        }
    }

    /// The edge that leads along a direction: of the two at the foremost corner, the more level. A disc has none.
    pub fn leading_edge(&self, direction: Vec3) -> Option<[Corner; 2]> {
        if !self.is_polygon() {
            return Some([self.corner(0), self.corner(1)]);
        }
        if self.disc_radius > 0.0 {
            return None;
        }
        let top = Four::index_of_largest(self.groups.iter().map(|group| group.points.dot(direction))).0;
        let before = self.corner(if top == 0 { self.count - 1 } else { top - 1 });
        let (after, top) = (self.corner(if top + 1 < self.count { top + 1 } else { 0 }), self.corner(top));
        let (back, on) = (before.position - top.position, after.position - top.position);
        let slope = |edge: Vec3, other: Vec3| edge.dot(direction) * edge.dot(direction) * other.length_squared();
        Some(if slope(back, on) < slope(on, back) { [before, top] } else { [top, after] })
    }
}
