//! Reads a height image from a PNG or JPEG file.

use std::fmt::Display;
use std::io::Cursor;
use std::sync::Arc;

use image::{DynamicImage, GrayImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::HeightImage;
use crate::{ShapeError, ShapeErrorKind};

impl HeightImage {
    /// Decodes a PNG file of up to 16 bits a channel, or a JPEG file of 8. Colour gives the mean of its channels, and
    /// alpha is ignored. The image is turned or mirrored as its EXIF orientation says. A file that is cut short is an
    /// error.
    pub fn decode(file: &[u8]) -> Result<Self, ShapeError> {
        let format =
            image::guess_format(file).ok().filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg));
        let format =
            format.ok_or_else(|| unreadable(format_args!("these {} bytes are not a PNG or JPEG file", file.len())))?;
        let mut decoder = ImageReader::with_format(Cursor::new(file), format).into_decoder().map_err(unreadable)?;
        let (width, height) = decoder.dimensions();
        if u64::from(width) * u64::from(height) > Self::MAX_PIXELS {
            let problem = format!("is {width} by {height} pixels, past the limit of {} in all", Self::MAX_PIXELS);
            return Err(ShapeError::new(ShapeErrorKind::TooLarge, "image", problem));
        }
        let orientation = decoder.orientation().map_err(unreadable)?;
        let mut pixels = match format {
            ImageFormat::Jpeg => whole_jpeg(file, [width, height], decoder.color_type().has_color())?,
            _ => DynamicImage::from_decoder(decoder).map_err(unreadable)?,
        };
        pixels.apply_orientation(orientation);
        Self::new(greys(&pixels), [pixels.width(), pixels.height()])
    }
}

/// `image` decodes JPEG with this same decoder, but has it fill in whatever a file lacks. In incremental mode it reports
/// the missing data instead, and unlike in strict mode it still accepts the small faults of ordinary files.
fn whole_jpeg(file: &[u8], [width, height]: [u32; 2], has_color: bool) -> Result<DynamicImage, ShapeError> {
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(width as usize)
        .set_max_height(height as usize)
        .jpeg_set_out_colorspace(if has_color { ColorSpace::RGB } else { ColorSpace::Luma });
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
    decoder.set_incremental_mode(true);
    let bytes = decoder.decode().map_err(|error| {
        if error.is_recoverable_eof() { unreadable("the JPEG file is cut short") } else { unreadable(error) }
    })?;
    let pixels = if has_color {
        RgbImage::from_raw(width, height, bytes).map(DynamicImage::from)
    } else {
        GrayImage::from_raw(width, height, bytes).map(DynamicImage::from)
    };
    pixels.ok_or_else(|| unreadable("the JPEG file has fewer pixels than its header says"))
}

/// From 0 for black to 1 for white.
fn greys(pixels: &DynamicImage) -> Arc<[f32]> {
    let color = pixels.color();
    let depth = usize::from(color.bytes_per_pixel() / color.channel_count());
    let (channels, white) = (if color.has_color() { 3 } else { 1 }, if depth == 1 { 255 } else { 65535 });
    let channel =
        |bytes: &[u8]| u32::from(if depth == 1 { bytes[0].into() } else { u16::from_ne_bytes([bytes[0], bytes[1]]) });
    let mean =
        |pixel: &[u8]| pixel.chunks(depth).take(channels).map(channel).sum::<u32>() as f32 / (channels * white) as f32;
    pixels.as_bytes().chunks(color.bytes_per_pixel().into()).map(mean).collect()
}

fn unreadable(problem: impl Display) -> ShapeError {
    ShapeError::new(ShapeErrorKind::Unreadable, "image", problem.to_string().replace(char::is_control, " ").trim())
}
