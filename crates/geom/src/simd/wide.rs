//! A register of floats, with only the operations that round alike everywhere.

use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

use fearless_simd::prelude::*;

use super::{Isa, Lanes};

/// `I::LANES` floats.
#[derive(Clone, Copy)]
pub struct Wide<I: Isa>(pub(super) I::Floats);

/// A truth value for each lane.
#[derive(Clone, Copy)]
pub struct Mask<I: Isa>(pub(super) <I::Floats as SimdBase<I::Token>>::Mask);

macro_rules! arithmetic {
    ($($op:ident $method:ident),*) => {$(
        impl<I: Isa> $op for Wide<I> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self($op::$method(self.0, other.0))
            }
        }

        impl<I: Isa> $op<f32> for Wide<I> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                $op::$method(self, self.constant(other))
            }
        }

        impl<I: Isa> $op<Wide<I>> for f32 {
            type Output = Wide<I>;

            #[inline(always)]
            fn $method(self, other: Wide<I>) -> Wide<I> {
                $op::$method(other.constant(self), other)
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl<I: Isa> AddAssign for Wide<I> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<I: Isa> SubAssign for Wide<I> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl<I: Isa> Neg for Wide<I> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

macro_rules! comparisons {
    ($($name:ident $inner:ident),*) => {$(
        /// Compares lane by lane. NaN gives false.
        #[inline(always)]
        pub fn $name(self, other: Self) -> Mask<I> {
            Mask(self.0.$inner(other.0))
        }
    )*};
}

impl<I: Isa> Wide<I> {
    comparisons!(lt simd_lt, le simd_le, gt simd_gt, ge simd_ge, equals simd_eq);

    /// The instruction set.
    #[inline(always)]
    pub fn isa(self) -> I {
        I::from_proof(self.0.token())
    }

    /// A register of the same kind that holds `value`.
    #[inline(always)]
    pub fn constant(self, value: f32) -> Self {
        self.isa().splat(value)
    }

    /// Writes to a block from lane `at`, a multiple of `I::LANES`.
    #[inline(always)]
    pub fn store(self, lanes: &mut Lanes, at: usize) {
        self.store_slice(&mut lanes.0[I::start(at)..]);
    }

    /// Writes the first `I::LANES` numbers of a slice.
    #[inline(always)]
    pub fn store_slice(self, values: &mut [f32]) {
        self.0.store_slice(&mut values[..I::LANES]);
    }

    /// One lane's number.
    #[inline(always)]
    pub fn lane(self, lane: usize) -> f32 {
        self.0[lane]
    }

    /// The larger; `other` for equal zeros and NaN.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.isa().ordered_max(self, other)
    }

    /// The smaller; `other` for equal zeros and NaN.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.isa().ordered_min(self, other)
    }

    /// [`Self::max`] with a constant.
    #[inline(always)]
    pub fn at_least(self, bound: f32) -> Self {
        self.max(self.constant(bound))
    }

    /// [`Self::min`] with a constant.
    #[inline(always)]
    pub fn at_most(self, bound: f32) -> Self {
        self.min(self.constant(bound))
    }

    /// The lanes above zero.
    #[inline(always)]
    pub fn is_positive(self) -> Mask<I> {
        self.gt(self.constant(0.0))
    }

    /// The magnitude.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// −1 below zero, and otherwise 1.
    #[inline(always)]
    pub fn sign(self) -> Self {
        self.lt(self.constant(0.0)).select(self.constant(-1.0), self.constant(1.0))
    }

    /// The square root.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    /// The reciprocal of a positive number, and 0 for any other: the mass of a row that nothing can move.
    #[inline(always)]
    pub fn recip_or_zero(self) -> Self {
        self.gt(self.constant(f32::MIN_POSITIVE)).keep(1.0 / self)
    }

    /// The largest lane. None may be NaN. Zero comes back positive.
    #[inline(always)]
    pub fn largest(self) -> f32 {
        self.0.reduce_max() + 0.0
    }

    /// The smallest lane. None may be NaN. Zero comes back positive.
    #[inline(always)]
    pub fn smallest(self) -> f32 {
        self.0.reduce_min() + 0.0
    }

    /// The wrapping difference of lanes that hold the bits of `i32`s, as such bits.
    #[inline(always)]
    pub fn integer_sub(self, other: Self) -> Self {
        Self((self.0.bitcast::<I::Ints>() - other.0.bitcast::<I::Ints>()).bitcast())
    }

    /// The value of lanes that hold the bits of `i32`s.
    #[inline(always)]
    pub fn integer_value(self) -> Self {
        Self(I::Floats::float_from(self.0.bitcast::<I::Ints>()))
    }
}

impl<I: Isa> Mask<I> {
    /// Picks lane by lane.
    #[inline(always)]
    pub fn select(self, if_true: Wide<I>, if_false: Wide<I>) -> Wide<I> {
        Wide(self.0.select(if_true.0, if_false.0))
    }

    /// `value` in the true lanes and 0 in the others.
    #[inline(always)]
    pub fn keep(self, value: Wide<I>) -> Wide<I> {
        value.isa().keep(self, value)
    }

    /// A bit for each lane, the first lowest.
    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.0.to_bitmask() as u32
    }

    /// Whether any lane is true.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.any_true()
    }
}

impl<I: Isa> BitAnd for Mask<I> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<I: Isa> BitOr for Mask<I> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<I: Isa> Not for Mask<I> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
