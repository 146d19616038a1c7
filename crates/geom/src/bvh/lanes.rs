//! Eight floats in the vector registers that every processor of the target has.
//!
//! Walking a tree waits on branches and memory, not on arithmetic, so it does without run-time dispatch, and its
//! visitors can be inlined.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

macro_rules! baseline {
    ($condition:meta, $token:ident, $find:ident) => {
        #[cfg($condition)]
        pub(crate) type Baseline = fearless_simd::$token;

        #[cfg($condition)]
        #[inline(always)]
        pub(crate) fn baseline() -> Baseline {
            fearless_simd::Level::baseline().$find().expect("the target has these instructions")
        }
    };
}

baseline!(target_feature = "sse2", Sse2, as_sse2);
baseline!(all(target_arch = "aarch64", target_feature = "neon"), Neon, as_neon);
baseline!(all(target_arch = "wasm32", target_feature = "simd128"), WasmSimd128, as_wasm_simd128);

#[cfg(not(any(
    target_feature = "sse2",
    all(target_arch = "aarch64", target_feature = "neon"),
    all(target_arch = "wasm32", target_feature = "simd128")
)))]
pub(crate) use fearless_simd::Fallback as Baseline;

#[cfg(not(any(
    target_feature = "sse2",
    all(target_arch = "aarch64", target_feature = "neon"),
    all(target_arch = "wasm32", target_feature = "simd128")
)))]
#[inline(always)]
pub(crate) fn baseline() -> Baseline {
    Baseline::new()
}

pub(crate) type Float8 = f32x8<Baseline>;

macro_rules! extreme {
    ($name:ident, $on_wasm:ident) => {
        /// Platforms differ in what this gives for NaN and in the sign of zero, so it only feeds comparisons.
        #[inline(always)]
        pub(crate) fn $name(a: Float8, b: Float8) -> Float8 {
            // WebAssembly's own `min` and `max` must pass NaN on, which takes eight instructions on x86.
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            {
                use fearless_simd::f32x4;
                let half = |a: f32x4<Baseline>, b: f32x4<Baseline>| -> f32x4<Baseline> {
                    std::arch::wasm32::$on_wasm(b.into(), a.into()).simd_into(baseline())
                };
                let ((a0, a1), (b0, b1)) = (a.split(), b.split());
                half(a0, b0).combine(half(a1, b1))
            }
            #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
            a.$name(b)
        }
    };
}
extreme!(max, f32x4_pmax);
extreme!(min, f32x4_pmin);

#[inline(always)]
pub(crate) fn splat(value: f32) -> Float8 {
    Float8::splat(baseline(), value)
}

#[inline(always)]
pub(crate) fn load(values: &[f32; 8]) -> Float8 {
    Float8::from_slice(baseline(), values)
}

/// The places of the set bits of an eight-lane mask, lowest first.
#[inline(always)]
pub(crate) fn set_lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (mask != 0).then(|| {
            let lane = mask.trailing_zeros() as usize & 7;
            mask &= mask - 1;
            lane
        })
    })
}
