use fearless_simd::prelude::*;
use glam::Vec3;

use super::lanes::load;
use crate::Aabb;
use crate::math::Bounded;

/// The most children that a node has.
pub(super) const WIDTH: usize = 8;
/// Marks a child that is an item's id and not a node's index.
pub(super) const ITEM: u32 = 1 << 31;

/// A lane of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place(u32);

impl Place {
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

impl Default for Place {
    fn default() -> Self {
        Self::NONE
    }
}

/// The boxes of up to eight children, in four cache lines. Lanes from `count` on hold the empty box.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Node {
    /// The three low faces, then the three high ones.
    pub(super) planes: [[f32; WIDTH]; 6],
    pub(super) children: [u32; WIDTH],
    /// For a node that is not in use, the next such node.
    pub(super) parent: Place,
    pub(super) count: u32,
}

impl Default for Node {
    #[inline]
    fn default() -> Self {
        let (low, high) = ([f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]);
        Self { planes: [low, low, low, high, high, high], children: [0; WIDTH], parent: Place::NONE, count: 0 }
    }
}

impl Node {
    #[inline]
    pub(super) fn lane(&self, lane: usize) -> Aabb {
        let p = &self.planes;
        Aabb::new(Vec3::new(p[0][lane], p[1][lane], p[2][lane]), Vec3::new(p[3][lane], p[4][lane], p[5][lane]))
    }

    #[inline]
    pub(super) fn set_lane(&mut self, lane: usize, bounds: &Aabb) {
        for axis in 0..3 {
            self.planes[axis][lane] = bounds.min[axis];
            self.planes[3 + axis][lane] = bounds.max[axis];
        }
    }

    #[inline]
    pub(super) fn bounds(&self) -> Aabb {
        // Adding zero settles the sign of a zero.
        let low = |axis: usize| load(&self.planes[axis]).reduce_min() + 0.0;
        let high = |axis: usize| load(&self.planes[3 + axis]).reduce_max() + 0.0;
        Aabb::new(Vec3::new(low(0), low(1), low(2)), Vec3::new(high(0), high(1), high(2)))
    }
}

/// The box itself, or the one empty box in place of any that is inside out or NaN.
#[inline]
pub(super) fn tidy(bounds: Aabb) -> Aabb {
    if bounds.is_empty() { Aabb::EMPTY } else { bounds }
}

/// Half the surface area, which goes with the chance of being hit. It stays finite when millions are summed.
#[inline]
pub(super) fn area(bounds: &Aabb) -> f32 {
    let side = |axis: usize| (bounds.max[axis] - bounds.min[axis]).at_least(0.0).at_most(1e14);
    side(0) * (side(1) + side(2)) + side(1) * side(2)
}

/// Twice the middle of a box on an axis, and finite for any box.
#[inline]
pub(super) fn middle(bounds: &Aabb, axis: usize) -> f32 {
    (bounds.min[axis] + bounds.max[axis]).at_least(-1e30).at_most(1e30)
}
