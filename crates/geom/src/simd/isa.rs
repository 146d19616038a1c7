//! The instruction sets, and how each turns rows into lanes.

use fearless_simd::prelude::*;
use fearless_simd::{Fallback, Level, f32x4, i32x4};

use super::{Lanes, Mask, Row, Wide};

/// A ceiling on the vector instructions in use. It changes the speed, and never the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub enum SimdLevel {
    /// No vector instructions by name. On 64-bit Arm, with WebAssembly SIMD and in a release build for x86-64, where
    /// none can be missing, it is [`Sse`](Self::Sse).
    Scalar,
    /// Four lanes: SSE2, NEON or WebAssembly SIMD.
    Sse,
    /// Eight lanes.
    Avx2,
    /// Sixteen lanes.
    #[default]
    Avx512,
}

/// Whether kernels are compiled for [`Cpu::Scalar`]. Every x86-64 processor has SSE2, so there they would only lengthen
/// the build. A debug build keeps them, so that tests can compare them with the others.
#[doc(hidden)]
pub const HAS_SCALAR_KERNELS: bool = cfg!(any(debug_assertions, not(target_arch = "x86_64")));

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Cpu {
    #[cfg(not(any(target_arch = "aarch64", all(target_arch = "wasm32", target_feature = "simd128"))))]
    Scalar(Fallback),
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    Sse(fearless_simd::Sse2),
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    Avx2(fearless_simd::Avx2),
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    Wasm(fearless_simd::WasmSimd128),
}

impl Cpu {
    /// The widest set that the processor has, up to `ceiling`.
    #[inline]
    pub fn up_to(ceiling: SimdLevel) -> Self {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            let level = Level::new();
            let ceiling = if HAS_SCALAR_KERNELS { ceiling } else { ceiling.max(SimdLevel::Sse) };
            let offers = [
                (SimdLevel::Avx512, level.as_avx512().map(Self::Avx512)),
                (SimdLevel::Avx2, level.as_avx2().map(Self::Avx2)),
                (SimdLevel::Sse, level.as_sse2().map(Self::Sse)),
            ];
            if let Some(best) = offers.into_iter().find_map(|(needed, cpu)| cpu.filter(|_| needed <= ceiling)) {
                return best;
            }
        }
        _ = ceiling;
        #[cfg(target_arch = "aarch64")]
        return Self::Neon(Level::new().as_neon().expect("every 64-bit Arm processor has NEON"));
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        return Self::Wasm(Level::new().as_wasm_simd128().expect("the module is compiled with SIMD"));
        #[cfg(not(any(target_arch = "aarch64", all(target_arch = "wasm32", target_feature = "simd128"))))]
        Self::Scalar(Fallback::new())
    }

    /// The same set if it has four lanes, and otherwise the one that has.
    #[doc(hidden)]
    pub fn with_four_lanes(self) -> Self {
        match self {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx2(_) | Self::Avx512(_) => Self::up_to(SimdLevel::Sse),
            _ => self,
        }
    }

    /// The set at each ceiling, for checking that all of them agree.
    pub fn all() -> [Self; 4] {
        [SimdLevel::Scalar, SimdLevel::Sse, SimdLevel::Avx2, SimdLevel::Avx512].map(Self::up_to)
    }
}

impl Default for Cpu {
    #[inline]
    fn default() -> Self {
        Self::up_to(SimdLevel::default())
    }
}

/// An instruction set. Holding one proves that the processor has it.
pub trait Isa: Copy + Send + Sync + 'static {
    /// The proof, as `fearless_simd` has it.
    type Token: Simd;
    /// A register of floats.
    type Floats: SimdFloat<Self::Token, Element = f32> + SimdCvtFloat<Self::Ints>;
    /// A register of integers.
    type Ints: SimdInt<Self::Token, Element = i32, ByteVector = <Self::Floats as SimdBase<Self::Token>>::ByteVector>;
    /// The floats in a register.
    const LANES: usize;

    /// The proof.
    fn proof(self) -> Self::Token;

    /// The set that a proof stands for.
    fn from_proof(token: Self::Token) -> Self;

    /// Reads one row for each lane. Item `k` of the result holds number `k` of every row.
    fn gather_values(self, row: impl Fn(usize) -> Row) -> [Wide<Self>; 8];

    /// [`Self::gather_values`] for rows that can be borrowed.
    #[inline(always)]
    fn gather<'a>(self, row: impl Fn(usize) -> &'a Row) -> [Wide<Self>; 8] {
        self.gather_values(
            #[inline(always)]
            |lane| *row(lane),
        )
    }

    /// The reverse of [`Self::gather`]: hands each lane's row to `write`.
    fn scatter(self, columns: [Wide<Self>; 8], write: impl FnMut(usize, Row));

    /// In each lane, `if a > b { a } else { b }`. So equal zeros and NaN give `b`.
    #[inline(always)]
    fn ordered_max(self, a: Wide<Self>, b: Wide<Self>) -> Wide<Self> {
        a.gt(b).select(a, b)
    }

    /// In each lane, `if a < b { a } else { b }`. So equal zeros and NaN give `b`.
    #[inline(always)]
    fn ordered_min(self, a: Wide<Self>, b: Wide<Self>) -> Wide<Self> {
        a.lt(b).select(a, b)
    }

    /// `value` in the true lanes and 0 in the others.
    #[inline(always)]
    fn keep(self, mask: Mask<Self>, value: Wide<Self>) -> Wide<Self> {
        mask.select(value, self.splat(0.0))
    }

    /// Runs `work`, an `#[inline(always)]` closure, with this set's features on.
    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        self.proof().vectorize(work)
    }

    /// The same number in every lane.
    #[inline(always)]
    fn splat(self, value: f32) -> Wide<Self> {
        Wide(Self::Floats::splat(self.proof(), value))
    }

    /// The first `LANES` numbers of a slice.
    #[inline(always)]
    fn load_slice(self, values: &[f32]) -> Wide<Self> {
        Wide(Self::Floats::from_slice(self.proof(), &values[..Self::LANES]))
    }

    /// The register's worth of a block that starts at lane `at`, a multiple of `LANES`.
    #[inline(always)]
    fn load(self, lanes: &Lanes, at: usize) -> Wide<Self> {
        self.load_slice(&lanes.0[Self::start(at)..])
    }

    /// A row as a vector, for sums and products of whole rows.
    #[inline(always)]
    fn row(self, row: Row) -> fearless_simd::f32x8<Self::Token> {
        fearless_simd::f32x8::load_array(self.proof(), row.0)
    }

    /// `at`, in a form that shows the compiler that the register lies inside its block.
    #[inline(always)]
    fn start(at: usize) -> usize {
        at & (super::BLOCK - Self::LANES)
    }
}

#[inline(always)]
fn transpose4<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((ac0, ac1), (bd0, bd1)) = (a.interleave(c), b.interleave(d));
    let ((x, y), (z, w)) = (ac0.interleave(bd0), ac1.interleave(bd1));
    [x, y, z, w]
}

macro_rules! registers {
    ($floats:ident, $ints:ident, $lanes:literal) => {
        type Token = Self;
        type Floats = $floats<Self>;
        type Ints = $ints<Self>;
        const LANES: usize = $lanes;

        #[inline(always)]
        fn proof(self) -> Self {
            self
        }

        #[inline(always)]
        fn from_proof(token: Self) -> Self {
            token
        }
    };
}

macro_rules! four_lanes {
    ($token:ty $(, $($overrides:tt)*)?) => {
        impl Isa for $token {
            registers!(f32x4, i32x4, 4);
            $($($overrides)*)?

            #[inline(always)]
            fn gather_values(self, row: impl Fn(usize) -> Row) -> [Wide<Self>; 8] {
                let rows = [row(0), row(1), row(2), row(3)];
                let mut columns = [Isa::splat(self, 0.0); 8];
                for half in [0, 4] {
                    let mut quads = [columns[0].0; 4];
                    for lane in 0..4 {
                        quads[lane] = f32x4::from_slice(self, &rows[lane].0[half..half + 4]);
                    }
                    let turned = transpose4(quads);
                    for k in 0..4 {
                        columns[half + k] = Wide(turned[k]);
                    }
                }
                columns
            }

            #[inline(always)]
            fn scatter(self, c: [Wide<Self>; 8], mut write: impl FnMut(usize, Row)) {
                let low = transpose4([c[0].0, c[1].0, c[2].0, c[3].0]);
                let high = transpose4([c[4].0, c[5].0, c[6].0, c[7].0]);
                for lane in 0..4 {
                    write(lane, Row(low[lane].combine(high[lane]).into()));
                }
            }
        }
    };
}

four_lanes!(Fallback);
#[cfg(target_arch = "aarch64")]
four_lanes!(fearless_simd::Neon);

/// The compiler leaves a `bitselect` as it is written, and on x86 the runtime makes three instructions of it.
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm {
    use std::arch::wasm32::{f32x4_pmax, f32x4_pmin, v128_and};

    use super::*;

    four_lanes! {
        fearless_simd::WasmSimd128,
        // `pmax` and `pmin` give their first operand for equal zeros and NaN.
        #[inline(always)]
        fn ordered_max(self, a: Wide<Self>, b: Wide<Self>) -> Wide<Self> {
            Wide(f32x4_pmax(b.0.into(), a.0.into()).simd_into(self))
        }

        #[inline(always)]
        fn ordered_min(self, a: Wide<Self>, b: Wide<Self>) -> Wide<Self> {
            Wide(f32x4_pmin(b.0.into(), a.0.into()).simd_into(self))
        }

        #[inline(always)]
        fn keep(self, mask: Mask<Self>, value: Wide<Self>) -> Wide<Self> {
            Wide(v128_and(mask.0.into(), value.0.into()).simd_into(self))
        }
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    use fearless_simd::{Avx2, Avx512, Sse2, f32x8, f32x16, i32x8, i32x16};

    use super::*;

    /// x86 defines its `max` and `min` instructions as exactly the comparison and selection that [`Isa`] asks for.
    /// They are called by name, because `fearless_simd` leaves the results of its own `max` and `min` for zeros and NaN
    /// to the implementation.
    macro_rules! ordered_by_instruction {
        ($token:ident, $register:ty, $($method:ident = $instruction:ident),*) => {$(
            #[inline(always)]
            fn $method(self, a: Wide<Self>, b: Wide<Self>) -> Wide<Self> {
                fearless_simd::kernel!(
                    #[inline(always)]
                    fn instruction(_token: $token, a: $register, b: $register) -> $register {
                        $instruction(a, b)
                    }
                );
                Wide(instruction(self, a.0.into(), b.0.into()).simd_into(self))
            }
        )*};
    }

    four_lanes!(Sse2, ordered_by_instruction!(Sse2, __m128, ordered_max = _mm_max_ps, ordered_min = _mm_min_ps););

    fearless_simd::kernel!(
        #[inline(always)]
        fn transpose_within_halves(_avx2: Avx2, rows: [__m256; 4]) -> [__m256; 4] {
            let [a, b, c, d] = rows;
            let (ab0, ab1) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            let (cd0, cd1) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
            [
                _mm256_shuffle_ps::<0x44>(ab0, cd0),
                _mm256_shuffle_ps::<0xee>(ab0, cd0),
                _mm256_shuffle_ps::<0x44>(ab1, cd1),
                _mm256_shuffle_ps::<0xee>(ab1, cd1),
            ]
        }
    );

    #[inline(always)]
    fn transpose_halves(avx2: Avx2, [a, b, c, d]: [f32x8<Avx2>; 4]) -> [f32x8<Avx2>; 4] {
        let [x, y, z, w] = transpose_within_halves(avx2, [a.into(), b.into(), c.into(), d.into()]);
        [x.simd_into(avx2), y.simd_into(avx2), z.simd_into(avx2), w.simd_into(avx2)]
    }

    impl Isa for Avx2 {
        registers!(f32x8, i32x8, 8);
        ordered_by_instruction!(Avx2, __m256, ordered_max = _mm256_max_ps, ordered_min = _mm256_min_ps);

        #[inline(always)]
        fn gather_values(self, row: impl Fn(usize) -> Row) -> [Wide<Self>; 8] {
            let rows = [row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)];
            let mut columns = [Isa::splat(self, 0.0); 8];
            for half in [0, 4] {
                let mut pairs = [columns[0].0; 4];
                for lane in 0..4 {
                    let low = f32x4::from_slice(self, &rows[lane].0[half..half + 4]);
                    pairs[lane] = low.combine(f32x4::from_slice(self, &rows[lane + 4].0[half..half + 4]));
                }
                let turned = transpose_halves(self, pairs);
                for k in 0..4 {
                    columns[half + k] = Wide(turned[k]);
                }
            }
            columns
        }

        #[inline(always)]
        fn scatter(self, c: [Wide<Self>; 8], mut write: impl FnMut(usize, Row)) {
            let low = transpose_halves(self, [c[0].0, c[1].0, c[2].0, c[3].0]);
            let high = transpose_halves(self, [c[4].0, c[5].0, c[6].0, c[7].0]);
            for lane in 0..4 {
                let ((low0, low1), (high0, high1)) = (low[lane].split(), high[lane].split());
                write(lane, Row(low0.combine(high0).into()));
                write(lane + 4, Row(low1.combine(high1).into()));
            }
        }
    }

    fearless_simd::kernel!(
        #[inline(always)]
        fn transpose_within_quarters(_avx512: Avx512, rows: [__m512; 4]) -> [__m512; 4] {
            let [a, b, c, d] = rows;
            let (ab0, ab1) = (_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b));
            let (cd0, cd1) = (_mm512_unpacklo_ps(c, d), _mm512_unpackhi_ps(c, d));
            [
                _mm512_shuffle_ps::<0x44>(ab0, cd0),
                _mm512_shuffle_ps::<0xee>(ab0, cd0),
                _mm512_shuffle_ps::<0x44>(ab1, cd1),
                _mm512_shuffle_ps::<0xee>(ab1, cd1),
            ]
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        fn deinterleave_quarters(_avx512: Avx512, a: __m512, b: __m512) -> [__m512; 2] {
            [_mm512_shuffle_f32x4::<0x88>(a, b), _mm512_shuffle_f32x4::<0xdd>(a, b)]
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        fn interleave_quarters(_avx512: Avx512, a: __m512, b: __m512) -> [__m512; 2] {
            let low = _mm512_setr_epi32(0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23);
            let high = _mm512_setr_epi32(8, 9, 10, 11, 24, 25, 26, 27, 12, 13, 14, 15, 28, 29, 30, 31);
            [_mm512_permutex2var_ps(a, low, b), _mm512_permutex2var_ps(a, high, b)]
        }
    );

    /// A register holds two rows that are four lanes apart. So two of the three rounds of shuffles stay within its
    /// quarters, where they are quickest.
    impl Isa for Avx512 {
        registers!(f32x16, i32x16, 16);
        ordered_by_instruction!(Avx512, __m512, ordered_max = _mm512_max_ps, ordered_min = _mm512_min_ps);

        #[inline(always)]
        fn gather_values(self, row: impl Fn(usize) -> Row) -> [Wide<Self>; 8] {
            macro_rules! two_rows {
                ($($lane:literal),*) => {[$(
                    f32x8::load_array(self, row($lane).0).combine(f32x8::load_array(self, row($lane + 4).0)).into()
                ),*]};
            }
            let first = transpose_within_quarters(self, two_rows!(0, 1, 2, 3));
            let second = transpose_within_quarters(self, two_rows!(8, 9, 10, 11));
            let mut columns = [Isa::splat(self, 0.0); 8];
            for k in 0..4 {
                let [low, high] = deinterleave_quarters(self, first[k], second[k]);
                (columns[k], columns[k + 4]) = (Wide(low.simd_into(self)), Wide(high.simd_into(self)));
            }
            columns
        }

        #[inline(always)]
        fn scatter(self, columns: [Wide<Self>; 8], mut write: impl FnMut(usize, Row)) {
            let mut halves = [[columns[0].0.into(); 4]; 2];
            for k in 0..4 {
                [halves[0][k], halves[1][k]] = interleave_quarters(self, columns[k].0.into(), columns[k + 4].0.into());
            }
            let pairs = [transpose_within_quarters(self, halves[0]), transpose_within_quarters(self, halves[1])];
            macro_rules! two_rows {
                ($($lane:literal),*) => {$(
                    let pair: f32x16<Self> = pairs[$lane / 8][$lane % 8].simd_into(self);
                    let (low, high) = pair.split();
                    write($lane, Row(low.into()));
                    write($lane + 4, Row(high.into()));
                )*};
            }
            two_rows!(0, 1, 2, 3, 8, 9, 10, 11);
        }
    }
}
