//! An [`Aabb`] with each corner in one vector register, for the loop that refits every moving collider.
//!
//! Of glam's operations, only those that are exact on every back end are used. Its `min` and `max` are not among them.

use drystone_geom::Aabb;
use drystone_geom::math::{self, Bounded};
use glam::{DVec3, Quat, Vec3, Vec3A};

use super::colliders::ColliderEntry;

#[derive(Clone, Copy)]
pub(super) struct PackedBox {
    min: Vec3A,
    max: Vec3A,
}

impl From<Aabb> for PackedBox {
    #[inline(always)]
    fn from(bounds: Aabb) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into() }
    }
}

impl From<PackedBox> for Aabb {
    #[inline(always)]
    fn from(bounds: PackedBox) -> Self {
        Self::new(bounds.min.into(), bounds.max.into())
    }
}

#[inline(always)]
fn lesser(a: Vec3A, b: Vec3A) -> Vec3A {
    Vec3A::select(a.cmplt(b), a, b)
}

impl PackedBox {
    pub const POINT: Self = Self { min: Vec3A::ZERO, max: Vec3A::ZERO };

    /// A collider's bounds at a rotation, about its shape's origin.
    #[inline(always)]
    pub fn around(entry: &ColliderEntry, rotation: Quat) -> Self {
        let Some((half, radius)) = entry.params.shape.as_rounded_box() else { return entry.bounds_at(rotation).into() };
        let mut reach = Vec3A::splat(radius);
        if half != Vec3::ZERO {
            let basis = math::rotation_matrix(rotation);
            let along = |axis: Vec3, half: f32| Vec3A::from(axis).abs() * half;
            reach += along(basis.x_axis, half.x) + along(basis.y_axis, half.y) + along(basis.z_axis, half.z);
        }
        Self { min: -reach, max: reach }
    }

    #[inline(always)]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline(always)]
    pub fn swept(self, travel: Vec3) -> Self {
        let back = lesser(travel.into(), Vec3A::ZERO);
        Self { min: self.min + back, max: self.max + (Vec3A::from(travel) - back) }
    }

    /// Moved, and grown by what rounding the offset and the sums may take away.
    #[inline(always)]
    pub fn translated(self, offset: DVec3) -> Self {
        let offset = Vec3A::from(offset.as_vec3());
        let rounding = |corner: Vec3A| lesser(corner.abs() + offset.abs(), Vec3A::MAX) * (1.5 * f32::EPSILON);
        Self { min: self.min + offset - rounding(self.min), max: self.max + offset + rounding(self.max) }
    }

    /// The part of it that is inside another.
    #[inline(always)]
    pub fn within(self, other: Self) -> Self {
        Self { min: -lesser(-self.min, -other.min), max: lesser(self.max, other.max) }
    }

    #[inline(always)]
    pub fn contains(self, other: Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    /// How far it is inside another box, at the least.
    #[inline(always)]
    pub fn depth_in(self, outer: Self) -> f32 {
        let depth = lesser(self.min - outer.min, outer.max - self.max);
        depth.x.at_most(depth.y).at_most(depth.z)
    }
}
