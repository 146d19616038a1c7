//! Arithmetic on one matrix or on a SIMD vector of them, behind one interface.

use std::ops::{Add, Div, Mul, Neg, Sub};

use bytemuck::Pod;
use drystone_geom::simd::{Isa, Lanes, Wide};

/// How many matrices are worked on at once.
pub(crate) trait Width: Copy {
    /// A number of each matrix.
    type Real: Copy
        + Add<Output = Self::Real>
        + Sub<Output = Self::Real>
        + Mul<Output = Self::Real>
        + Div<Output = Self::Real>
        + Neg<Output = Self::Real>;
    /// Where such a number is kept.
    type Cell: Pod;

    fn splat(self, value: f32) -> Self::Real;
    fn get(self, cell: &Self::Cell) -> Self::Real;
    fn set(self, cell: &mut Self::Cell, value: Self::Real);
    /// Reads a block of constraints, in which the first matrix's number is in `lane`.
    fn load(self, lanes: &Lanes, lane: usize) -> Self::Real;
    fn store(self, lanes: &mut Lanes, lane: usize, value: Self::Real);
    /// The larger, and `b` for NaN.
    fn max(a: Self::Real, b: Self::Real) -> Self::Real;

    #[inline(always)]
    fn min(a: Self::Real, b: Self::Real) -> Self::Real {
        -Self::max(-a, -b)
    }

    /// `value` where `test` is positive, and 0 elsewhere.
    fn where_positive(test: Self::Real, value: Self::Real) -> Self::Real;
    fn sqrt(value: Self::Real) -> Self::Real;
}

#[derive(Clone, Copy)]
pub(crate) struct Single;

impl Width for Single {
    type Real = f32;
    type Cell = f32;

    #[inline(always)]
    fn splat(self, value: f32) -> f32 {
        value
    }

    #[inline(always)]
    fn get(self, cell: &f32) -> f32 {
        *cell
    }

    #[inline(always)]
    fn set(self, cell: &mut f32, value: f32) {
        *cell = value;
    }

    #[inline(always)]
    fn load(self, lanes: &Lanes, lane: usize) -> f32 {
        lanes.0[lane % lanes.0.len()]
    }

    #[inline(always)]
    fn store(self, lanes: &mut Lanes, lane: usize, value: f32) {
        lanes.0[lane % lanes.0.len()] = value;
    }

    #[inline(always)]
    fn max(a: f32, b: f32) -> f32 {
        if a > b { a } else { b }
    }

    #[inline(always)]
    fn where_positive(test: f32, value: f32) -> f32 {
        if test > 0.0 { value } else { 0.0 }
    }

    #[inline(always)]
    fn sqrt(value: f32) -> f32 {
        value.sqrt()
    }
}

/// The register that starts at lane `at` of sixteen matrices, whose constraints fill their blocks from the first lane.
#[derive(Clone, Copy)]
pub(crate) struct Across<I: Isa> {
    pub isa: I,
    pub at: usize,
}

impl<I: Isa> Width for Across<I> {
    type Real = Wide<I>;
    type Cell = Lanes;

    #[inline(always)]
    fn splat(self, value: f32) -> Wide<I> {
        self.isa.splat(value)
    }

    #[inline(always)]
    fn get(self, cell: &Lanes) -> Wide<I> {
        self.isa.load(cell, self.at)
    }

    #[inline(always)]
    fn set(self, cell: &mut Lanes, value: Wide<I>) {
        value.store(cell, self.at);
    }

    #[inline(always)]
    fn load(self, lanes: &Lanes, _: usize) -> Wide<I> {
        self.get(lanes)
    }

    #[inline(always)]
    fn store(self, lanes: &mut Lanes, _: usize, value: Wide<I>) {
        self.set(lanes, value);
    }

    #[inline(always)]
    fn max(a: Wide<I>, b: Wide<I>) -> Wide<I> {
        a.max(b)
    }

    #[inline(always)]
    fn where_positive(test: Wide<I>, value: Wide<I>) -> Wide<I> {
        test.is_positive().keep(value)
    }

    #[inline(always)]
    fn sqrt(value: Wide<I>) -> Wide<I> {
        value.sqrt()
    }
}
