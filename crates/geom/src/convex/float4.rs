//! Four floats side by side, for the short loops within one pair of shapes.
//!
//! These loops are too short to repay a choice of instruction set at run time. Of glam's operations, only those that
//! work lane by lane and are exact on every back end are used. Its `max` and `min` are not among them, since it leaves
//! their results for NaN open.

use std::ops::{Add, Div, Mul, Sub};

use glam::{Vec3, Vec4, Vec4Swizzles};

use crate::bvh::lanes::{Baseline, baseline};
use crate::simd::{Isa, Wide};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Float4(Vec4);

macro_rules! arithmetic {
    ($($op:ident $method:ident),*) => {$(
        impl $op for Float4 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl $op<f32> for Float4 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(Self::splat(other))
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl Float4 {
    pub const ZERO: Self = Self::splat(0.0);

    #[inline(always)]
    pub const fn new(lanes: [f32; 4]) -> Self {
        Self(Vec4::from_array(lanes))
    }

    #[inline(always)]
    pub const fn splat(value: f32) -> Self {
        Self(Vec4::splat(value))
    }

    #[inline(always)]
    pub fn lanes(self) -> [f32; 4] {
        self.0.to_array()
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        let [a, b, c, d] = self.lanes();
        Self::new([a.sqrt(), b.sqrt(), c.sqrt(), d.sqrt()])
    }

    /// `then` in the lanes that are below `other`, and `otherwise` in the rest.
    #[inline(always)]
    pub fn if_below(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self(Vec4::select(self.0.cmplt(other.0), then.0, otherwise.0))
    }

    /// A bit for each lane that is below `other`.
    #[inline(always)]
    pub fn below(self, other: Self) -> u32 {
        self.0.cmplt(other.0).bitmask()
    }

    /// A bit for each lane that is at most `other`.
    #[inline(always)]
    pub fn not_above(self, other: Self) -> u32 {
        self.0.cmple(other.0).bitmask()
    }

    /// The larger; `other` for equal zeros and NaN.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self::from_register(self.register().max(other.register()))
    }

    /// The smaller; `other` for equal zeros and NaN.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self::from_register(self.register().min(other.register()))
    }

    #[inline(always)]
    fn register(self) -> Wide<Baseline> {
        baseline().load_slice(&self.lanes())
    }

    #[inline(always)]
    fn from_register(register: Wide<Baseline>) -> Self {
        let mut lanes = [0.0; 4];
        register.store_slice(&mut lanes);
        Self::new(lanes)
    }

    /// Each lane takes the next one's value, and the last the first's.
    #[inline(always)]
    pub fn rotated(self) -> Self {
        Self(self.0.yzwx())
    }

    /// Each lane takes the next one's value, and the last the first of `next`.
    #[inline(always)]
    pub fn followed_by(self, next: Self) -> Self {
        Self(self.0.with_x(next.0.x).yzwx())
    }

    /// The index and the value of the largest lane of a run of groups. Of equals, the first wins.
    #[inline(always)]
    pub fn index_of_largest(groups: impl Iterator<Item = Self>) -> (usize, f32) {
        /// Every whole number up to this is an `f32`.
        const END: f32 = 16_777_216.0;
        let (mut best, mut best_start, mut start) = (Self::splat(f32::NEG_INFINITY), Self::ZERO, Self::ZERO);
        for values in groups {
            best_start = best_start.max(best.if_below(values, start, Self::ZERO));
            best = values.max(best);
            start = start + 4.0;
        }
        let largest = best.largest();
        // Indices are counted back from `END`, so that taking the largest lane picks the first of equals.
        let from_end = Self::new([END, END - 1.0, END - 2.0, END - 3.0]) - best_start;
        let from_end = best.if_below(largest, Self::ZERO, from_end).largest().first();
        // Between 2²³ and 2²⁴, an `f32`'s bits count in ones.
        ((END.to_bits() - from_end.to_bits()) as usize, largest.first())
    }

    /// [`Self::rotated`] among the first three lanes.
    #[inline(always)]
    pub fn next_of_three(self) -> Self {
        Self(self.0.yzxw())
    }

    /// The reverse of [`Self::next_of_three`].
    #[inline(always)]
    pub fn last_of_three(self) -> Self {
        Self(self.0.zxyw())
    }

    /// The largest lane, in every lane.
    #[inline(always)]
    pub fn largest(self) -> Self {
        let pairs = self.max(Self(self.0.zwxy()));
        pairs.max(Self(pairs.0.yxwz()))
    }

    #[inline(always)]
    pub fn first(self) -> f32 {
        self.0.x
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Vec3x4 {
    pub x: Float4,
    pub y: Float4,
    pub z: Float4,
}

impl Vec3x4 {
    #[inline(always)]
    pub fn new([a, b, c, d]: [Vec3; 4]) -> Self {
        Self {
            x: Float4::new([a.x, b.x, c.x, d.x]),
            y: Float4::new([a.y, b.y, c.y, d.y]),
            z: Float4::new([a.z, b.z, c.z, d.z]),
        }
    }

    /// Up to four vectors, with the first repeated in the spare lanes.
    pub fn padded(vectors: &[Vec3]) -> Self {
        Self::new(std::array::from_fn(|lane| *vectors.get(lane).unwrap_or(&vectors[0])))
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.0.as_ref()[lane & 3], self.y.0.as_ref()[lane & 3], self.z.0.as_ref()[lane & 3])
    }

    #[inline(always)]
    pub fn dot(&self, vector: Vec3) -> Float4 {
        self.x * vector.x + self.y * vector.y + self.z * vector.z
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Bounded;

    #[test]
    fn max_and_min_follow_the_scalar_rule_for_zeros_and_nan() {
        let values = std::hint::black_box([0.0, -0.0, 1.0, f32::NAN]);
        for bound in values {
            let (lanes, bounds) = (Float4::new(values), Float4::splat(bound));
            assert_eq!(
                lanes.max(bounds).lanes().map(f32::to_bits),
                values.map(|value| value.at_least(bound).to_bits())
            );
            assert_eq!(lanes.min(bounds).lanes().map(f32::to_bits), values.map(|value| value.at_most(bound).to_bits()));
        }
    }
}
