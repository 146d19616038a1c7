use glam::Vec3;

use super::Heightfield;
use crate::tolerances::COORDINATE_LIMIT;

/// Why a [`Heightfield`] cannot be built or edited.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum HeightfieldError {
    /// A side has fewer than two samples, or there are more than [`Heightfield::MAX_SAMPLES`].
    #[error(
        "a grid of {columns} by {rows} samples is not allowed: each side needs 2, and the most in all is {}",
        Heightfield::MAX_SAMPLES
    )]
    Size {
        /// The samples along x.
        columns: usize,
        /// The samples along z.
        rows: usize,
    },
    /// The heights do not fill the grid.
    #[error("{given} heights were given, but {needed} are needed")]
    HeightCount {
        /// How many there are.
        given: usize,
        /// How many there should be.
        needed: usize,
    },
    /// A height is not finite, or beyond 10⁹ m once scaled.
    #[error("height {index} is {value}, but it must be finite and, once scaled, within {COORDINATE_LIMIT:e}")]
    BadHeight {
        /// Its place among the heights given.
        index: usize,
        /// Its value.
        value: f32,
    },
    /// A spacing is under 1 µm or makes the field over 10⁹ m wide, or the height multiplier is not finite.
    #[error(
        "the scale is {scale}, but it must be finite, with spacings from 1e-6 up to a width of {COORDINATE_LIMIT:e}"
    )]
    BadScale {
        /// The scale given.
        scale: Vec3,
    },
    /// There is not one material for each quad.
    #[error("{given} material indices were given, but there are {needed} quads")]
    MaterialCount {
        /// How many there are.
        given: usize,
        /// How many there should be.
        needed: usize,
    },
    /// A quad does not exist.
    #[error("there is no quad {quad}: the field has {quad_count}")]
    NoSuchQuad {
        /// The index given.
        quad: u32,
        /// How many the field has.
        quad_count: usize,
    },
    /// A region is not inside the grid.
    #[error("a region of {size:?} samples at {start:?} does not fit a grid of {grid:?}")]
    RegionOutside {
        /// Its first column and row.
        start: [usize; 2],
        /// Its columns and rows.
        size: [usize; 2],
        /// The field's columns and rows.
        grid: [usize; 2],
    },
}
