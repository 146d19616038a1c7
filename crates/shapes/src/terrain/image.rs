use std::sync::Arc;

use drystone_geom::math::Bounded;

use crate::{ShapeError, check};

/// A grey image whose values are heights. A clone shares them.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightImage {
    size: [u32; 2],
    values: Arc<[f32]>,
}

impl HeightImage {
    /// The most pixels that a file may hold: 8,193 squared.
    pub const MAX_PIXELS: u64 = 8193 * 8193;

    /// An image of `[width, height]` pixels, given row after row, with 0 for black and 1 for white.
    pub fn new(values: impl Into<Arc<[f32]>>, size: [u32; 2]) -> Result<Self, ShapeError> {
        let (values, [width, height]) = (values.into(), size);
        let needed = u64::from(width) * u64::from(height);
        if needed == 0 || values.len() as u64 != needed {
            let problem = format!("has {} pixels, but {width} by {height} needs {}", values.len(), needed.max(1));
            return Err(ShapeError::invalid("image", problem));
        }
        if let Some(at) = values.iter().position(|value| !value.is_finite()) {
            check::finite(&format!("image[{at}]"), values[at])?;
        }
        Ok(Self { size, values })
    }

    /// Its width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Its pixels, row after row.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The corner pixels land on the corner samples, so that neighbouring tiles still meet.
    pub(super) fn resampled(&self, columns: usize, rows: usize) -> Vec<f32> {
        let [width, height] = self.size.map(|side| side as usize);
        let (across, down) = (taps(width, columns), taps(height, rows));
        let mut samples = Vec::with_capacity(columns * rows);
        let mut line = vec![0.0; width];
        for (first, weights) in &down {
            line.fill(0.0);
            for (pixels, weight) in self.values.chunks(width).skip(*first).zip(weights) {
                line.iter_mut().zip(pixels).for_each(|(sum, &pixel)| *sum += f64::from(pixel) * weight);
            }
            let filtered = |(first, weights): &(usize, Vec<f64>)| {
                line[*first..].iter().zip(weights).map(|(value, weight)| value * weight).sum::<f64>() as f32
            };
            samples.extend(across.iter().map(filtered));
        }
        samples
    }
}

/// For each sample, its first pixel and the weights from there on: a tent that is as wide as the wider spacing.
fn taps(pixels: usize, samples: usize) -> Vec<(usize, Vec<f64>)> {
    let last = (pixels - 1) as f64;
    let tap = |sample: usize| {
        let center = last * sample as f64 / (samples - 1) as f64;
        let reach = (last / (samples - 1) as f64).at_most(center).at_most(last - center).at_least(1.0);
        let span = (center - reach) as usize..pixels.min((center + reach) as usize + 1);
        let tent = span.clone().map(|pixel| (reach - (pixel as f64 - center).abs()).at_least(0.0));
        let total: f64 = tent.clone().sum();
        (span.start, tent.map(|weight| weight / total).collect())
    };
    (0..samples).map(tap).collect()
}
