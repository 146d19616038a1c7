use std::sync::Arc;

use drystone_geom::math::Bounded;
use glam::{DVec2, Vec2};

use super::noise::{Lattice, Noise, mix};
use crate::build::check_grid;
use crate::{HeightfieldDesc, ShapeError, check};

const MAX_OCTAVES: u32 = 32;
/// Past this many cycles from the origin, a coordinate has too few digits left for noise.
const MAX_CYCLES: f64 = 1e12;

/// What [`generate_heightfield`] makes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TerrainOptions {
    /// The samples along each side.
    pub size: u32,
    /// Between samples, in metres. Default 1.
    pub spacing: f32,
    /// Default [`Noise::Psrd`].
    pub noise: Noise,
    /// How many layers of noise are summed, from 1 to 32. Default 4.
    pub octaves: u32,
    /// Of the first octave, in cycles per metre. By default 4 / (size × spacing).
    pub frequency: Option<f32>,
    /// Of the first octave, in metres. Default 1.
    pub amplitude: f32,
    /// The factor from each octave's frequency to the next one's. Default 2.
    pub lacunarity: f32,
    /// The factor from each octave's amplitude to the next one's. Default 0.5.
    pub gain: f32,
    /// Chooses the landscape. Default 0.
    pub seed: u64,
    /// The x and z of the field's centre in that landscape, in metres, for making it tile by tile. Default 0.
    pub center: DVec2,
}

macro_rules! setters {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $field(self, $field: $type) -> Self {
            Self { $field: $field.into(), ..self }
        }
    )*};
}

impl TerrainOptions {
    /// The defaults, for this many samples along each side.
    pub fn new(size: u32) -> Self {
        let (noise, center) = (Noise::Psrd, DVec2::ZERO);
        Self {
            size,
            spacing: 1.0,
            noise,
            octaves: 4,
            frequency: None,
            amplitude: 1.0,
            lacunarity: 2.0,
            gain: 0.5,
            seed: 0,
            center,
        }
    }

    setters! {
        /// Sets the distance between samples.
        spacing: f32,
        /// Sets the kind of noise.
        noise: Noise,
        /// Sets the number of octaves.
        octaves: u32,
        /// Sets the first octave's frequency.
        frequency: f32,
        /// Sets the first octave's amplitude.
        amplitude: f32,
        /// Sets the factor between frequencies.
        lacunarity: f32,
        /// Sets the factor between amplitudes.
        gain: f32,
        /// Sets the seed.
        seed: u64,
    }

    /// Sets where the field lies in the landscape.
    #[must_use]
    pub fn center(self, center: impl Into<Vec2>) -> Self {
        self.center_f64(center.into().as_dvec2())
    }

    /// [`center`](Self::center) in double precision.
    #[must_use]
    pub fn center_f64(self, center: impl Into<DVec2>) -> Self {
        Self { center: center.into(), ..self }
    }

    /// Sums the octaves. `add_row` gets a row, the first sample's place and the spacing in cycles, the amplitude and
    /// the octave's number.
    fn generate(
        &self,
        mut add_row: impl FnMut(&mut [f32], [f64; 2], f64, f32, u64),
    ) -> Result<GeneratedHeights, ShapeError> {
        let count =
            check_grid([self.size; 2], None).map_err(|error| ShapeError::new(error.kind(), "size", error.problem()))?;
        let spacing = f64::from(check::length("spacing", self.spacing)?);
        let frequency = self.frequency.unwrap_or(4.0 / (self.size as f32 * self.spacing));
        let (mut frequency, mut amplitude) =
            (f64::from(check::positive("frequency", frequency)?), check::coordinate("amplitude", self.amplitude)?);
        let (lacunarity, gain) = (check::positive("lacunarity", self.lacunarity)?, check::finite("gain", self.gain)?);
        let center = self.center.to_array();
        check::finite("center.x", center[0] as f32)?;
        check::finite("center.y", center[1] as f32)?;
        if !(1..=MAX_OCTAVES).contains(&self.octaves) {
            return Err(ShapeError::invalid(
                "octaves",
                format!("must be from 1 to {MAX_OCTAVES}, but is {}", self.octaves),
            ));
        }
        let half = 0.5 * f64::from(self.size - 1) * spacing;
        let mut octaves = Vec::new();
        for number in 1..=self.octaves {
            if !(1.0 / MAX_CYCLES..MAX_CYCLES).contains(&(frequency * (half + center[0].abs() + center[1].abs()))) {
                let problem =
                    format!("comes to {:e} cycles a metre in octave {number}, which is out of range", frequency);
                return Err(ShapeError::invalid("frequency", problem));
            }
            octaves.push((frequency, amplitude));
            (frequency, amplitude) = (frequency * f64::from(lacunarity), amplitude * gain);
        }

        let mut heights: Arc<[f32]> = std::iter::repeat_n(0.0, count).collect();
        for (row, index) in Arc::make_mut(&mut heights).chunks_mut(self.size as usize).zip(0..) {
            let first = [center[0] - half, center[1] - half + f64::from(index) * spacing];
            for (&(frequency, amplitude), number) in octaves.iter().zip(0..) {
                add_row(row, first.map(|at| at * frequency), spacing * frequency, amplitude, number);
            }
        }
        check::heights(&heights, 1.0)?;
        let (minimum, maximum) =
            heights.iter().fold((f32::MAX, f32::MIN), |(low, high), &at| (low.at_most(at), high.at_least(at)));
        Ok(GeneratedHeights { heights, minimum, maximum, size: self.size, spacing: self.spacing })
    }
}

/// A square of generated samples, which converts into a [`HeightfieldDesc`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GeneratedHeights {
    /// Row after row, in metres.
    pub heights: Arc<[f32]>,
    /// The lowest of them.
    pub minimum: f32,
    /// The highest of them.
    pub maximum: f32,
    /// The samples along each side.
    pub size: u32,
    /// Between samples, in metres.
    pub spacing: f32,
}

impl From<GeneratedHeights> for HeightfieldDesc {
    fn from(generated: GeneratedHeights) -> Self {
        Self::new(generated.heights, [generated.size; 2]).scale([generated.spacing, 1.0, generated.spacing])
    }
}

/// Sums octaves of noise. The same options give the same bits on any machine.
///
/// ```
/// # use drystone_shapes as drystone;
/// use drystone::{Shape, TerrainOptions, generate_heightfield};
///
/// let hills = generate_heightfield(&TerrainOptions::new(129).amplitude(6.0).seed(7))?;
/// let top = hills.maximum;
/// assert!((Shape::heightfield(hills.into())?.bounds().max.y - top).abs() < 1e-5);
/// # Ok::<(), drystone_shapes::ShapeError>(())
/// ```
pub fn generate_heightfield(options: &TerrainOptions) -> Result<GeneratedHeights, ShapeError> {
    let (lattice, mut counting) = (Lattice::new(options.noise), Vec::new());
    options.generate(|row, [x, z], spacing, amplitude, octave| {
        counting.extend((counting.len()..row.len()).map(|index| index as f32));
        let seed = mix(mix(options.seed) ^ octave);
        // Noise is 0 at lattice points, so the octaves' lattices are shifted apart.
        let shift = |bits: u64| f64::from(bits as u16) / 65536.0;
        lattice.add_row(row, &counting, [x + shift(seed), z + shift(seed >> 16)], spacing, amplitude, seed);
    })
}

/// Sums octaves of the caller's own noise, which is given x and z times each octave's frequency. The options' `noise`
/// and `seed` are not used.
pub fn generate_heightfield_with(
    options: &TerrainOptions,
    mut noise: impl FnMut(f32, f32) -> f32,
) -> Result<GeneratedHeights, ShapeError> {
    options.generate(|row, [x, z], spacing, amplitude, _| {
        for (sample, index) in row.iter_mut().zip(0..) {
            *sample += amplitude * noise((x + f64::from(index) * spacing) as f32, z as f32);
        }
    })
}
