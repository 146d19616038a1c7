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

    /// Decodes a PNG or JPEG file of 8 or 16 bits. Colour gives the mean of its channels, and alpha is ignored.
    #[cfg(feature = "image")]
    pub fn decode(file: &[u8]) -> Result<Self, ShapeError> {
        use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

        use crate::ShapeErrorKind;

        let unreadable = |problem: &dyn std::fmt::Display| {
            ShapeError::new(
                ShapeErrorKind::Unreadable,
                "image",
                problem.to_string().replace(char::is_control, " ").trim(),
            )
        };
        let format =
            image::guess_format(file).ok().filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg));
        let format =
            format.ok_or_else(|| unreadable(&format_args!("these {} bytes are not a PNG or JPEG file", file.len())))?;
        let decoder = ImageReader::with_format(std::io::Cursor::new(file), format)
            .into_decoder()
            .map_err(|error| unreadable(&error))?;
        let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
        if u64::from(width) * u64::from(height) > Self::MAX_PIXELS {
            let problem = format!("is {width} by {height} pixels, past the limit of {} in all", Self::MAX_PIXELS);
            return Err(ShapeError::new(ShapeErrorKind::TooLarge, "image", problem));
        }
        // The JPEG decoder would fill in what is missing. A scan's data never holds the marker that ends the image.
        let last = |marker: [u8; 2]| file.windows(2).rposition(|pair| pair == marker);
        if format == ImageFormat::Jpeg && last([0xFF, 0xD9]) < last([0xFF, 0xDA]) {
            return Err(unreadable(&"the JPEG file is cut short"));
        }
        let pixels = DynamicImage::from_decoder(decoder).map_err(|error| unreadable(&error))?;

        let depth = usize::from(color.bytes_per_pixel() / color.channel_count());
        let (channels, white) = (if color.has_color() { 3 } else { 1 }, if depth == 1 { 255 } else { 65535 });
        let channel = |bytes: &[u8]| {
            u32::from(if depth == 1 { bytes[0].into() } else { u16::from_ne_bytes([bytes[0], bytes[1]]) })
        };
        let mean = |pixel: &[u8]| {
            pixel.chunks(depth).take(channels).map(channel).sum::<u32>() as f32 / (channels * white) as f32
        };
        Self::new(
            pixels.as_bytes().chunks(color.bytes_per_pixel().into()).map(mean).collect::<Arc<[f32]>>(),
            [width, height],
        )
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
