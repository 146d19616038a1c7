//! What the fuzz targets share.

pub mod calls;
pub mod geometry;
mod input;
pub mod json;
pub mod worlds;

pub use input::{Input, shown};
