use std::sync::Arc;

use glam::Vec3;

use super::{HeightImage, coordinate};
use crate::build::check_grid;
use crate::{HeightfieldDesc, ShapeError, check};

const DEFAULT_SAMPLES: u32 = 256;
/// Of terrain from an image, in metres.
const IMAGE_WIDTH: f32 = 128.0;
const IMAGE_HEIGHT: f32 = 25.6;

/// Makes a [`HeightfieldDesc`] from samples, a function or an image. If several are given, the first of these wins.
///
/// ```
/// # use drystone_shapes as drystone;
/// use drystone::{HeightfieldSource, Shape};
///
/// let bowl = HeightfieldSource::new().function(|x, z| 0.01 * (x * x + z * z)).sample_count([21, 21]).describe()?;
/// assert_eq!(Shape::heightfield(bowl)?.bounds().max.to_array(), [10.0, 2.0, 10.0]);
/// # Ok::<(), drystone_shapes::ShapeError>(())
/// ```
#[derive(Clone, Default)]
pub struct HeightfieldSource<'a> {
    samples: Option<Arc<[f32]>>,
    function: Option<Arc<dyn Fn(f32, f32) -> f32 + Send + Sync + 'a>>,
    image: Option<HeightImage>,
    sample_count: Option<[u32; 2]>,
    scale: Option<Vec3>,
}

impl<'a> HeightfieldSource<'a> {
    /// With nothing given yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the samples, row after row. Without a sample count, they must fill a square.
    #[must_use]
    pub fn samples(self, samples: impl Into<Arc<[f32]>>) -> Self {
        Self { samples: Some(samples.into()), ..self }
    }

    /// Gives each sample as a function of its x and z, in metres from the field's centre.
    #[must_use]
    pub fn function(self, height: impl Fn(f32, f32) -> f32 + Send + Sync + 'a) -> Self {
        Self { function: Some(Arc::new(height)), ..self }
    }

    /// Gives an image, which is resampled to the grid. Its top row is at -z.
    #[must_use]
    pub fn image(self, image: HeightImage) -> Self {
        Self { image: Some(image), ..self }
    }

    /// Sets the numbers of columns and rows. A function or an image has 256 of each by default.
    #[must_use]
    pub fn sample_count(self, sample_count: [u32; 2]) -> Self {
        Self { sample_count: Some(sample_count), ..self }
    }

    /// Sets the spacing along x, the multiplier of the samples, and the spacing along z. By default they are 1, except
    /// that an image is 128 m wide and its white is 25.6 m high.
    #[must_use]
    pub fn scale(self, scale: impl Into<Vec3>) -> Self {
        Self { scale: Some(scale.into()), ..self }
    }

    /// Works out the samples.
    pub fn describe(&self) -> Result<HeightfieldDesc, ShapeError> {
        let count = match (self.sample_count, &self.samples) {
            (Some(count), _) => count,
            (None, Some(samples)) => [samples.len().isqrt() as u32; 2],
            (None, None) => [DEFAULT_SAMPLES; 2],
        };
        let (needed, [columns, rows]) = (check_grid(count, None)?, count);
        let mut scale = check::each("scale", self.scale.unwrap_or(Vec3::ONE), check::not_zero)?;
        let heights = match (&self.samples, &self.function, &self.image) {
            (Some(samples), ..) if samples.len() != needed => {
                let problem = format!("has {} samples, but {columns} by {rows} needs {needed}", samples.len());
                return Err(ShapeError::invalid("heights", problem));
            }
            (Some(samples), ..) => samples.clone(),
            (_, Some(height), _) => {
                let at = |index: u32, count: u32, spacing: f32| coordinate(index as f32, count, spacing);
                (0..needed as u32)
                    .map(|index| height(at(index % columns, columns, scale.x), at(index / columns, rows, scale.z)))
                    .collect()
            }
            (.., Some(image)) => {
                let spacing = IMAGE_WIDTH / (columns - 1) as f32;
                scale = self.scale.unwrap_or(Vec3::new(spacing, IMAGE_HEIGHT, spacing));
                image.resampled(columns as usize, rows as usize).into()
            }
            _ => return Err(ShapeError::invalid("heights", "a heightfield needs samples, a function or an image")),
        };
        check::heights(&heights, scale.y)?;
        Ok(HeightfieldDesc::new(heights, count).scale(scale))
    }
}

impl std::fmt::Debug for HeightfieldSource<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("HeightfieldSource")
            .field("sample_count", &self.sample_count)
            .field("scale", &self.scale)
            .finish_non_exhaustive()
    }
}

impl HeightfieldDesc {
    /// Sets each quad's material, as `u8` or `Option<u8>`, by a function of the x and z of its centre. Set the scale
    /// first.
    #[must_use]
    pub fn material_indices_from<I: Into<Option<u8>>>(self, mut index: impl FnMut(f32, f32) -> I) -> Self {
        // A grid that the heights do not fill is refused when it is built.
        if check_grid(self.sample_count, None) != Ok(self.heights.len()) {
            return self;
        }
        let ([columns, rows], scale) = (self.sample_count, self.scale);
        let center = |quad: u32, count: u32, spacing: f32| coordinate(quad as f32 + 0.5, count, spacing);
        let (across, quads) = (columns - 1, (columns - 1) * (rows - 1));
        self.material_indices(
            (0..quads).map(|quad| index(center(quad % across, columns, scale.x), center(quad / across, rows, scale.z))),
        )
    }
}
