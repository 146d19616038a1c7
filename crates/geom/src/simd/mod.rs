//! Vector code that is written once and runs at the processor's own width, with the same bits at every width.
//!
//! Data lives in 16-lane [`Lanes`], whatever the processor. A kernel is generic over an [`Isa`], walks the lanes
//! `I::LANES` at a time, and is entered through [`dispatch!`](crate::dispatch). Every function that it calls must be
//! `#[inline(always)]`: otherwise that function is compiled without the processor's features and is many times slower.

mod isa;
mod prefetch;
#[cfg(test)]
mod tests;
mod vector;
mod wide;

pub use isa::{Cpu, HAS_SCALAR_KERNELS, Isa, SimdLevel};
pub use prefetch::{prefetch, prefetch_ahead};
pub use vector::{WideQuat, WideSym3, WideVec3};
pub use wide::{Mask, Wide};

use bytemuck::{Pod, Zeroable};

/// The lanes in a block of stored data.
pub const BLOCK: usize = 16;

/// One number for each lane of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; BLOCK]);

/// Eight numbers of one item, the unit that [`Isa::gather`] turns into lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Row(pub [f32; 8]);

/// `dispatch!(cpu, isa => expression)` evaluates the expression with `isa` bound to the [`Cpu`]'s instruction set,
/// compiled with that set's features.
#[doc(hidden)]
#[macro_export]
macro_rules! dispatch {
    (@run $token:ident, $isa:ident, $body:expr) => {{
        let $isa = $token;
        $crate::simd::Isa::run($isa, #[inline(always)] || $body)
    }};
    ($cpu:expr, $isa:ident => $body:expr) => {
        match $cpu {
            #[cfg(not(any(target_arch = "aarch64", all(target_arch = "wasm32", target_feature = "simd128"))))]
            $crate::simd::Cpu::Scalar(token) => {
                if $crate::simd::HAS_SCALAR_KERNELS {
                    $crate::dispatch!(@run token, $isa, $body)
                } else {
                    unreachable!("this build has no scalar kernels")
                }
            }
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            $crate::simd::Cpu::Sse(token) => $crate::dispatch!(@run token, $isa, $body),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            $crate::simd::Cpu::Avx2(token) => $crate::dispatch!(@run token, $isa, $body),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            $crate::simd::Cpu::Avx512(token) => $crate::dispatch!(@run token, $isa, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Cpu::Neon(token) => $crate::dispatch!(@run token, $isa, $body),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            $crate::simd::Cpu::Wasm(token) => $crate::dispatch!(@run token, $isa, $body),
        }
    };
}
