use glam::{DVec3, Vec3};

use crate::Transform;

/// An axis-aligned box. Its faces belong to it, so boxes that only touch overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box that holds nothing. Its union with any box is that box.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The box between two corners.
    #[inline]
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// The smallest box that holds the points.
    pub fn from_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(&Self::new(point, point)))
    }

    /// Whether it holds no point.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The middle.
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// The full extents.
    #[inline]
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// Whether the two share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Whether all of `other` is inside.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    /// The box with each face moved out by `margin`.
    #[inline]
    pub fn grown(&self, margin: f32) -> Self {
        Self::new(self.min - margin, self.max + margin)
    }

    /// The box that holds this one all the way along `travel`.
    #[inline]
    pub fn swept(&self, travel: Vec3) -> Self {
        Self::new(self.min + travel.min(Vec3::ZERO), self.max + travel.max(Vec3::ZERO))
    }

    /// The bounds of this box, which must be finite or empty, after a rigid motion.
    #[inline]
    pub fn transformed(&self, transform: &Transform) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let center = transform.point(self.center());
        let half = transform.basis.abs() * (self.max * 0.5 - self.min * 0.5);
        Self::new(center - half, center + half)
    }

    /// The box moved by `offset` and rounded outward, so that it still holds its contents far from the origin.
    #[inline]
    pub fn translated_f64(&self, offset: DVec3) -> Self {
        let min = (self.min.as_dvec3() + offset).as_vec3();
        let max = (self.max.as_dvec3() + offset).as_vec3();
        let rounding = |corner: Vec3| corner.abs().min(Vec3::MAX) * f32::EPSILON;
        Self::new(min - rounding(min), max + rounding(max))
    }
}
