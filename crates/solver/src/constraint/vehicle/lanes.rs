//! The vehicles that one pass works on, with one in each lane of a register.

use std::ops::{Add, Div, Mul, Range, Sub};

use drystone_geom::simd::{Isa, Lanes, Mask, Wide, WideVec3};

/// The register of a block that starts at lane `at`. Lanes that are not `active` are read, but never written.
#[derive(Clone, Copy)]
pub(super) struct Register<I: Isa> {
    pub isa: I,
    pub at: usize,
    pub active: Mask<I>,
    /// `at` again, hidden from the compiler. If it saw a blend of what is then overwritten, it would use AVX's masked
    /// store, which takes tens of cycles on AMD's processors.
    blend_at: usize,
}

const LANE_NUMBERS: Lanes = Lanes([0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.]);

impl<I: Isa> Register<I> {
    /// The one that holds the first of some lanes of a block.
    #[inline(always)]
    pub fn new(isa: I, active: &Range<usize>) -> Self {
        let at = active.start - active.start % I::LANES;
        let numbers = isa.load(&LANE_NUMBERS, at);
        let active = numbers.ge(isa.splat(active.start as f32)) & numbers.lt(isa.splat(active.end as f32));
        Self { isa, at, active, blend_at: std::hint::black_box(at) }
    }

    /// With only those of its active lanes that are in a mask.
    #[inline(always)]
    pub fn only(self, mask: Mask<I>) -> Self {
        Self { active: self.active & mask, ..self }
    }

    #[inline(always)]
    pub fn get(self, lanes: &Lanes) -> Wide<I> {
        self.isa.load(lanes, self.at)
    }

    #[inline(always)]
    pub fn set(self, lanes: &mut Lanes, value: Wide<I>) {
        self.active.select(value, self.isa.load(lanes, self.blend_at)).store(lanes, self.at);
    }

    #[inline(always)]
    pub fn add(self, lanes: &mut Lanes, value: Wide<I>) {
        self.set(lanes, self.get(lanes) + value);
    }

    #[inline(always)]
    pub fn vector(self, lanes: &[Lanes; 3]) -> WideVec3<I> {
        WideVec3::load(self.isa, lanes, self.at)
    }

    #[inline(always)]
    pub fn set_vector(self, lanes: &mut [Lanes; 3], value: WideVec3<I>) {
        WideVec3::select(self.active, value, WideVec3::load(self.isa, lanes, self.blend_at)).store(lanes, self.at);
    }

    #[inline(always)]
    pub fn tangential(self, [along, across]: &[Lanes; 2]) -> Tangential<I> {
        Tangential { along: self.get(along), across: self.get(across) }
    }
}

/// Writes one lane of several columns.
#[inline(always)]
pub(super) fn put<const N: usize>(columns: &mut [Lanes; N], lane: usize, values: impl Into<[f32; N]>) {
    columns.iter_mut().zip(values.into()).for_each(|(column, value)| column.0[lane] = value);
}

/// A quantity along a wheel and across it.
#[derive(Clone, Copy)]
pub(super) struct Tangential<I: Isa> {
    pub along: Wide<I>,
    pub across: Wide<I>,
}

impl<I: Isa> Tangential<I> {
    /// Of the three rows, whose first is the suspension's.
    #[inline(always)]
    pub fn of(rows: WideVec3<I>) -> Self {
        Self { along: rows.y, across: rows.z }
    }

    #[inline(always)]
    pub fn both(value: Wide<I>) -> Self {
        Self { along: value, across: value }
    }

    #[inline(always)]
    pub fn select(mask: Mask<I>, if_true: Self, if_false: Self) -> Self {
        Self { along: mask.select(if_true.along, if_false.along), across: mask.select(if_true.across, if_false.across) }
    }

    /// This in the true lanes, and 0 in the others.
    #[inline(always)]
    pub fn only(self, mask: Mask<I>) -> Self {
        Self { along: mask.keep(self.along), across: mask.keep(self.across) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Wide<I> {
        self.along * other.along + self.across * other.across
    }
}

macro_rules! arithmetic {
    ($($op:ident $method:ident),*) => {$(
        impl<I: Isa> $op for Tangential<I> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { along: self.along.$method(other.along), across: self.across.$method(other.across) }
            }
        }

        impl<I: Isa> $op<Wide<I>> for Tangential<I> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Wide<I>) -> Self {
                self.$method(Self::both(other))
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);
