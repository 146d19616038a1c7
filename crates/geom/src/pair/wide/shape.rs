//! The shapes that lanes can hold.

use glam::Vec3;

use crate::simd::{Isa, Mask, Wide, WideVec3};
use crate::{Convex, ConvexCore};

/// The routine that serves a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PairKind {
    /// Two spheres or capsules.
    Round,
    /// A box and a sphere or a capsule, in either order.
    BoxAndRound,
    /// Two boxes.
    Boxes,
    /// A hull and any other shape, in either order.
    Hull,
}

impl PairKind {
    /// In the order of their values.
    pub const ALL: [Self; 4] = [Self::Round, Self::BoxAndRound, Self::Boxes, Self::Hull];

    /// The kind of two shapes.
    #[inline(always)]
    pub fn of([first, second]: [&ShapeSizes; 2]) -> Self {
        let boxes = usize::from(first.half.x > 0.0) + usize::from(second.half.x > 0.0);
        if first.is_hull() || second.is_hull() { Self::Hull } else { Self::ALL[boxes] }
    }
}

/// What lanes know of a sphere, a capsule, or a box or a hull without a radius. Lengths are in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ShapeSizes {
    /// The half extents of a box, or of a capsule's segment. Zero for the others.
    pub half: Vec3,
    /// Zero for a box or a hull.
    pub radius: f32,
    /// The core lies within this distance of the shape's centre.
    pub reach: f32,
    /// The least full extent.
    pub thickness: f32,
}

impl ShapeSizes {
    /// `None` for a shape that lanes cannot hold.
    #[inline(always)]
    pub fn of(shape: &Convex) -> Option<Self> {
        let half = match &shape.core {
            ConvexCore::Point => Vec3::ZERO,
            ConvexCore::Segment { half_height } => Vec3::new(0.0, *half_height, 0.0),
            ConvexCore::Box { half } if shape.radius == 0.0 => *half,
            ConvexCore::Hull(polytope) if shape.radius == 0.0 && polytope.is_scanned() => Vec3::ZERO,
            _ => return None,
        };
        Some(Self { half, radius: shape.radius, reach: shape.core_reach, thickness: shape.thickness })
    }

    /// Whether it is a hull.
    #[inline(always)]
    pub fn is_hull(&self) -> bool {
        self.radius + self.half.x == 0.0
    }
}

/// A shape at a pose in each lane, with its [`ShapeSizes`].
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct WideShape<I: Isa> {
    pub axes: [WideVec3<I>; 3],
    /// Where its centre is.
    pub origin: WideVec3<I>,
    pub half: WideVec3<I>,
    pub radius: Wide<I>,
    pub reach: Wide<I>,
    pub thickness: Wide<I>,
}

impl<I: Isa> WideShape<I> {
    /// The lanes that hold a box.
    #[inline(always)]
    pub fn is_box(&self) -> Mask<I> {
        self.half.x.is_positive()
    }

    /// The lanes that hold a sphere.
    #[inline(always)]
    pub fn is_sphere(&self) -> Mask<I> {
        !self.reach.is_positive()
    }

    /// The radius of the sphere around it.
    #[inline(always)]
    pub fn outer_radius(&self) -> Wide<I> {
        self.reach + self.radius
    }

    /// How far a shape other than a hull reaches from its centre along a unit direction.
    #[inline(always)]
    pub fn extent(&self, direction: WideVec3<I>) -> Wide<I> {
        self.local_vector(direction).abs().dot(self.half) + self.radius
    }

    /// A vector in its axes.
    #[inline(always)]
    pub fn local_vector(&self, vector: WideVec3<I>) -> WideVec3<I> {
        WideVec3::new(self.axes[0].dot(vector), self.axes[1].dot(vector), self.axes[2].dot(vector))
    }

    /// The reverse of [`local_vector`](Self::local_vector).
    #[inline(always)]
    pub fn world_vector(&self, vector: WideVec3<I>) -> WideVec3<I> {
        self.axes[0] * vector.x + self.axes[1] * vector.y + self.axes[2] * vector.z
    }

    /// From a capsule's middle to its upper end.
    #[inline(always)]
    pub(super) fn half_axis(&self) -> WideVec3<I> {
        self.axes[1] * self.half.y
    }

    #[inline(always)]
    pub(super) fn moved(&self, shift: WideVec3<I>) -> Self {
        Self { origin: self.origin + shift, ..*self }
    }

    #[inline(always)]
    pub(super) fn select(mask: Mask<I>, a: &Self, b: &Self) -> Self {
        Self {
            axes: [
                WideVec3::select(mask, a.axes[0], b.axes[0]),
                WideVec3::select(mask, a.axes[1], b.axes[1]),
                WideVec3::select(mask, a.axes[2], b.axes[2]),
            ],
            origin: WideVec3::select(mask, a.origin, b.origin),
            half: WideVec3::select(mask, a.half, b.half),
            radius: mask.select(a.radius, b.radius),
            reach: mask.select(a.reach, b.reach),
            thickness: mask.select(a.thickness, b.thickness),
        }
    }
}
