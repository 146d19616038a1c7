//! Where a heightfield's samples come from.

#[cfg(feature = "image")]
mod decode;
mod generate;
mod image;
mod noise;
mod source;

pub use generate::{GeneratedHeights, TerrainOptions, generate_heightfield, generate_heightfield_with};
pub use image::HeightImage;
pub use noise::Noise;
pub use source::HeightfieldSource;

/// Where a place along a side of `count` samples lies. It need not be a whole number.
fn coordinate(place: f32, count: u32, spacing: f32) -> f32 {
    (place - 0.5 * (count - 1) as f32) * spacing
}
