use std::fmt::Debug;
use std::sync::LazyLock;

use arbitrary::{Arbitrary, Unstructured};
use drystone::glam::{Quat, Vec3};
use drystone_geom::math;

/// At and around the engine's limits, and those of `f32`.
pub(crate) const EXTREMES: [f32; 20] = [
    0.0,
    1e-45,
    1e-38,
    1e-30,
    1e-18,
    1e-12,
    1e-6,
    1e-5,
    1e-3,
    1e2,
    1e4,
    1e6,
    1e7,
    1e9,
    1e12,
    1e18,
    1e30,
    f32::MAX,
    f32::INFINITY,
    f32::NAN,
];

/// Prints a value if `DRYSTONE_FUZZ_SHOW` is set, so that a finding can be written down as a test.
pub fn shown<T: Debug>(value: T) -> T {
    static IS_ON: LazyLock<bool> = LazyLock::new(|| std::env::var_os("DRYSTONE_FUZZ_SHOW").is_some());
    if *IS_ON {
        eprintln!("{value:?}");
    }
    value
}

/// A fuzzer's bytes as values. Once they run out, each value is the plainest of its kind.
#[derive(Clone)]
pub struct Input<'a> {
    bytes: &'a [u8],
    /// Whether some numbers are extreme. The first byte decides.
    pub is_wild: bool,
}

impl<'a> Input<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut input = Self { bytes, is_wild: false };
        input.is_wild = input.flip();
        input
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn any<T: Arbitrary<'a>>(&mut self) -> T {
        let mut rest = Unstructured::new(self.bytes);
        let value = rest.arbitrary().expect("these types need no bytes");
        self.bytes = rest.take_rest();
        value
    }

    /// `count` is at most 256.
    pub fn below(&mut self, count: usize) -> usize {
        usize::from(self.any::<u8>()) % count.max(1)
    }

    pub fn flip(&mut self) -> bool {
        self.one_in(2)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn sometimes<T>(&mut self, value: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.flip().then(|| value(self))
    }

    pub fn list<T>(&mut self, least: usize, most: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..least + self.below(most - least + 1)).map(|_| item(self)).collect()
    }

    /// Often in coarse steps or just beside one, so that things coincide, line up, and nearly do.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        let code = self.any::<u8>();
        let coarse = low + (high - low) * f32::from((code + u8::from(low < 0.0 && code < 200) * 4) % 9) / 8.0;
        match code {
            232..248 if self.is_wild => self.one_of(&EXTREMES) * if code.is_multiple_of(4) { -1.0 } else { 1.0 },
            248.. if self.is_wild => self.any(),
            144..216 => low + (high - low) * f32::from(self.any::<u16>()) / 65535.0,
            216..232 => coarse + (high - low) * self.one_of(&[1e-7, -1e-7, 1e-6, 1e-5, -1e-5, 1e-4, 1e-3]),
            _ => coarse,
        }
    }

    pub fn vector(&mut self, reach: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(-reach, reach)))
    }

    pub fn direction(&mut self) -> Vec3 {
        self.vector(1.0).try_normalize().filter(|unit| unit.is_normalized()).unwrap_or(Vec3::NEG_Y)
    }

    /// Always of length 1.
    pub fn rotation(&mut self) -> Quat {
        let turn = self.sometimes(|input| input.vector(std::f32::consts::PI));
        turn.filter(|turn| turn.length() < 10.0).map_or(Quat::IDENTITY, math::from_rotation_vector)
    }

    /// A power of ten, which is often 1.
    pub fn magnitude(&mut self, least: i32, most: i32) -> f32 {
        self.sometimes(|input| 10_f32.powi(least + input.below((most - least + 1) as usize) as i32)).unwrap_or(1.0)
    }
}
