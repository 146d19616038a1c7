//! Gradient noise on a lattice of triangles.
//!
//! Each lattice point adds `(reach² - d²)⁴` times the dot product of the offset with its own random gradient. No point
//! reaches past the triangles that it is a corner of, so the sum can be taken point by point along a row of samples,
//! with one hash for the whole span and an inner loop that is plain arithmetic.

use drystone_geom::math::Bounded;

use crate::mesh_data::on_circle;

const GRADIENTS: usize = 256;

/// The kind of noise that terrain is made of. Each lies between about -1 and 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Noise {
    /// Gustavson and McEwan's, whose triangles are stretched so that the lattice lines up with the unit grid.
    #[default]
    Psrd,
    /// Perlin's, on equilateral triangles. Its hills are a little smaller and more distinct.
    Simplex,
}

pub(super) struct Lattice {
    /// Between the points of a row. Every other row is shifted by half of this.
    step: f64,
    row_step: f64,
    reach_squared: f64,
    /// What brings the largest possible sum to about 1.
    gain: f32,
    gradients: [glam::Vec2; GRADIENTS],
}

impl Lattice {
    pub fn new(noise: Noise) -> Self {
        let (step, row_step, reach_squared, gain) = match noise {
            Noise::Psrd => (1.0, 1.0, 0.8, 10.9),
            Noise::Simplex => ((2.0_f64 / 3.0).sqrt(), 0.5_f64.sqrt(), 0.5, 99.2),
        };
        Self {
            step,
            row_step,
            reach_squared,
            gain,
            gradients: std::array::from_fn(|at| on_circle(at as u32, GRADIENTS as u32)),
        }
    }

    /// Adds noise to a row of samples, of which the first is at (`x`, `z`) and the others follow `spacing` apart.
    /// `counting` is 0, 1, 2 and so on, at least as long as the row.
    pub fn add_row(
        &self,
        samples: &mut [f32],
        counting: &[f32],
        [x, z]: [f64; 2],
        spacing: f64,
        amplitude: f32,
        seed: u64,
    ) {
        if spacing > self.step && samples.len() > 1 {
            // Most lattice points fall between the samples.
            for (sample, index) in samples.chunks_mut(1).zip(0..) {
                self.add_row(sample, counting, [x + f64::from(index) * spacing, z], 1.0, amplitude, seed);
            }
            return;
        }
        let (length, per_unit, below) = ((samples.len() - 1) as f64 * spacing, 1.0 / spacing, floor(z / self.row_step));
        for row in [below, below + 1] {
            let up = z - row as f64 * self.row_step;
            let room = (self.reach_squared - up * up).at_least(0.0);
            let (reach, start) = (room.sqrt(), x - 0.5 * self.step * (row & 1) as f64);
            let row_seed = mix(seed ^ row as u64);
            for column in floor((start - reach) / self.step) + 1..=floor((start + length + reach) / self.step) {
                let ahead = column as f64 * self.step - start;
                let after = |place: f64| ((place * per_unit + 1.0).at_least(0.0) as i64 as usize).min(samples.len());
                let span =
                    after((ahead - reach).at_most(length + spacing))..after((ahead + reach).at_most(length + spacing));
                let gradient = self.gradients[(mix(row_seed.wrapping_add(column as u64)) >> 56) as usize]
                    * (amplitude * self.gain);
                let (first, spacing) = ((span.start as f64 * spacing - ahead) as f32, spacing as f32);
                let (room, rise) = (room as f32, gradient.y * up as f32);
                for (sample, index) in samples[span].iter_mut().zip(counting) {
                    let across = first + index * spacing;
                    let weight = (room - across * across) * (room - across * across);
                    *sample += weight * weight * (gradient.x * across + rise);
                }
            }
        }
    }
}

fn floor(value: f64) -> i64 {
    let whole = value as i64;
    whole - i64::from(value < whole as f64)
}

/// The finaliser of SplitMix64.
pub(super) fn mix(mut bits: u64) -> u64 {
    bits = bits.wrapping_add(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}
