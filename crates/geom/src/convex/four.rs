//! Four floats side by side, for the short loops within one pair of shapes.
//!
//! These loops are too short to repay a choice of instruction set at run time. Only glam's lane-by-lane operations
//! are used, and those are exact on every back end.

use std::ops::{Add, Div, Mul, Sub};

use glam::{Vec3, Vec4, Vec4Swizzles};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Four(Vec4);

macro_rules! arithmetic {
    ($($op:ident $method:ident),*) => {$(
        impl $op for Four {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl $op<f32> for Four {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(Self::splat(other))
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl Four {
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
        // That is what the x86 instruction does.
        if cfg!(target_feature = "sse2") { Self(self.0.max(other.0)) } else { other.if_below(self, self, other) }
    }

    /// The smaller; `other` for equal zeros and NaN.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        if cfg!(target_feature = "sse2") { Self(self.0.min(other.0)) } else { self.if_below(other, self, other) }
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
pub(crate) struct FourVec3 {
    pub x: Four,
    pub y: Four,
    pub z: Four,
}

impl FourVec3 {
    #[inline(always)]
    pub fn new([a, b, c, d]: [Vec3; 4]) -> Self {
        Self {
            x: Four::new([a.x, b.x, c.x, d.x]),
            y: Four::new([a.y, b.y, c.y, d.y]),
            z: Four::new([a.z, b.z, c.z, d.z]),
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
    pub fn dot(&self, vector: Vec3) -> Four {
        self.x * vector.x + self.y * vector.y + self.z * vector.z
    }
}
