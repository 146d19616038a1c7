//! A node of the tree: the boxes of up to eight children, stored by coordinate so that they are tested together.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::lanes::load;
use crate::Aabb;
use crate::math::Bounded;
use crate::tolerances::{MAX_AREA_SIDE, NEARLY_INFINITE};

/// The most children that a node has.
pub(super) const WIDTH: usize = 8;
/// Marks a child that is an item's id and not a node's index.
pub(super) const ITEM: u32 = 1 << 31;

/// Where the minimum and the maximum coordinates start in [`BvhNode::planes`]. Add the axis to either.
pub(super) const MIN: usize = 0;
pub(super) const MAX: usize = 3;

/// A lane of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct NodeLane(u32);

impl NodeLane {
    pub(super) const NONE: Self = Self(u32::MAX);

    #[inline]
    pub(super) fn new(node: u32, lane: usize) -> Self {
        Self(node * WIDTH as u32 + lane as u32)
    }

    #[inline]
    pub(super) fn node(self) -> u32 {
        self.0 / WIDTH as u32
    }

    #[inline]
    pub(super) fn lane(self) -> usize {
        self.0 as usize % WIDTH
    }
}

impl Default for NodeLane {
    fn default() -> Self {
        Self::NONE
    }
}

/// The boxes of up to eight children, in four cache lines. Lanes from `count` on hold the empty box.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct BvhNode {
    /// The three low faces, then the three high ones.
    pub(super) planes: [[f32; WIDTH]; 6],
    pub(super) children: [u32; WIDTH],
    pub(super) parent: NodeLane,
    /// For a node that is not in use, the next such node.
    pub(super) next_free: NodeLane,
    pub(super) count: u32,
}

impl Default for BvhNode {
    #[inline]
    fn default() -> Self {
        let (low, high) = ([f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]);
        Self {
            planes: [low, low, low, high, high, high],
            children: [0; WIDTH],
            parent: NodeLane::NONE,
            next_free: NodeLane::NONE,
            count: 0,
        }
    }
}

impl BvhNode {
    #[inline]
    pub(super) fn lane(&self, lane: usize) -> Aabb {
        let [min_x, min_y, min_z, max_x, max_y, max_z] = &self.planes;
        Aabb::new(Vec3::new(min_x[lane], min_y[lane], min_z[lane]), Vec3::new(max_x[lane], max_y[lane], max_z[lane]))
    }

    #[inline]
    pub(super) fn set_lane(&mut self, lane: usize, bounds: &Aabb) {
        for axis in 0..3 {
            self.planes[MIN + axis][lane] = bounds.min[axis];
            self.planes[MAX + axis][lane] = bounds.max[axis];
        }
    }

    #[inline]
    pub(super) fn bounds(&self) -> Aabb {
        // Adding zero settles the sign of a zero.
        let low = |axis: usize| load(&self.planes[MIN + axis]).reduce_min() + 0.0;
        let high = |axis: usize| load(&self.planes[MAX + axis]).reduce_max() + 0.0;
        Aabb::new(Vec3::new(low(0), low(1), low(2)), Vec3::new(high(0), high(1), high(2)))
    }
}

/// The box itself, or the one empty box in place of any that is inside out or NaN.
#[inline]
pub(super) fn canonical(bounds: Aabb) -> Aabb {
    if bounds.is_empty() { Aabb::EMPTY } else { bounds }
}

/// Half the surface area, to which the chance of being hit by a random ray is proportional. It is finite for any box.
#[inline]
pub(super) fn area(bounds: &Aabb) -> f32 {
    let side = |axis: usize| (bounds.max[axis] - bounds.min[axis]).at_least(0.0).at_most(MAX_AREA_SIDE);
    side(0) * (side(1) + side(2)) + side(1) * side(2)
}

/// Twice the middle of a box on an axis, and finite for any box.
#[inline]
pub(super) fn middle(bounds: &Aabb, axis: usize) -> f32 {
    (bounds.min[axis] + bounds.max[axis]).at_least(-NEARLY_INFINITE).at_most(NEARLY_INFINITE)
}
