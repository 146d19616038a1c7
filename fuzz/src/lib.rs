//! What the fuzz targets share.

pub mod calls;
pub mod geometry;
mod input;
pub mod json;
mod machines;
pub mod worlds;

pub use input::{Input, shown};
