//! Terrain as a grid of heights.

mod cook;
mod edit;
mod error;
mod query;
mod tile;

use std::sync::Arc;

use glam::Vec3;

pub use error::HeightfieldError;

use crate::bvh::ensure;
use crate::tolerances::{COORDINATE_LIMIT, MIN_SAMPLE_SPACING};
use crate::{Aabb, Bvh, InvalidStructure};
use tile::{Quad, TILE, Tile};

/// The quads along a side of a leaf of the tree.
const BLOCK: usize = 8;

/// A one-sided surface over a regular grid, centred on the origin in x and z.
///
/// Samples and quads are row major: columns run along x, and rows along z. Each quad is two triangles, which share
/// the diagonal from its next column to its next row. A clone costs nothing, and an edit copies only the tiles of 64 by
/// 64 quads that it touches. A large field takes under 7 bytes a sample.
///
/// ```
/// use drystone_geom::glam::Vec3;
/// use drystone_geom::{Heightfield, Ray};
///
/// let ramp = Heightfield::new(2, 2, &[0.0, 1.0, 0.0, 1.0], Vec3::new(10.0, 2.0, 10.0))?;
/// let ray = Ray::new([0.0, 5.0, 1.0], [0.0, -1.0, 0.0], 10.0).unwrap();
/// assert_eq!(ramp.cast_ray(&ray).unwrap().distance, 4.0);
/// # Ok::<(), drystone_geom::HeightfieldError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Heightfield {
    /// Along x and z.
    quads: [usize; 2],
    scale: Vec3,
    tiles: Arc<Vec<Arc<Tile>>>,
    /// Its items are the blocks, row major.
    tree: Bvh,
}

impl Heightfield {
    /// The most samples in a field: 8,193 squared.
    pub const MAX_SAMPLES: usize = 8193 * 8193;

    /// A field with no holes or materials. `scale` is the x spacing, the height multiplier and the z spacing. A
    /// negative part mirrors the field, so a negative multiplier makes a ceiling.
    pub fn new(columns: usize, rows: usize, heights: &[f32], scale: Vec3) -> Result<Self, HeightfieldError> {
        let mut field = Self::of_samples(columns, rows, heights, scale)?;
        field.bake_edges(0..columns - 1, 0..rows - 1);
        field.tree = Bvh::new((0..field.block_count()).map(|block| (block, field.block_bounds(block))));
        Ok(field)
    }

    /// Checks the samples and lays them out in tiles. The kinds of the edges and the tree are the caller's to add.
    fn of_samples(columns: usize, rows: usize, heights: &[f32], scale: Vec3) -> Result<Self, HeightfieldError> {
        if columns < 2 || rows < 2 || columns.saturating_mul(rows) > Self::MAX_SAMPLES {
            return Err(HeightfieldError::Size { columns, rows });
        }
        if heights.len() != columns * rows {
            return Err(HeightfieldError::HeightCount { given: heights.len(), needed: columns * rows });
        }
        let spans = |spacing: f32, count: usize| {
            spacing.abs() >= MIN_SAMPLE_SPACING && spacing.abs() * count as f32 <= COORDINATE_LIMIT
        };
        if !(scale.is_finite() && spans(scale.x, columns) && spans(scale.z, rows)) {
            return Err(HeightfieldError::BadScale { scale });
        }
        check_heights(heights, scale)?;

        let quads = [columns - 1, rows - 1];
        let tile = |column: usize, row: usize| {
            let (width, depth) = (TILE.min(quads[0] - column), TILE.min(quads[1] - row));
            let mut own = Vec::with_capacity((width + 1) * (depth + 1));
            (row..=row + depth).for_each(|row| own.extend_from_slice(&heights[row * columns + column..][..=width]));
            Arc::new(Tile { width, heights: own, quads: vec![Quad::default(); width * depth], materials: Vec::new() })
        };
        let starts = |axis: usize| (0..quads[axis]).step_by(TILE);
        let tiles = starts(1).flat_map(|row| starts(0).map(move |column| tile(column, row))).collect();
        Ok(Self { quads, scale, tiles: Arc::new(tiles), tree: Bvh::default() })
    }

    /// The number of samples along x.
    #[inline]
    pub fn columns(&self) -> usize {
        self.quads[0] + 1
    }

    /// The number of samples along z.
    #[inline]
    pub fn rows(&self) -> usize {
        self.quads[1] + 1
    }

    /// The number of quads, holes included.
    #[inline]
    pub fn quad_count(&self) -> usize {
        self.quads[0] * self.quads[1]
    }

    /// The x spacing, the height multiplier and the z spacing.
    #[inline]
    pub fn scale(&self) -> Vec3 {
        self.scale
    }

    /// The smallest box that holds every sample.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.tree.bounds()
    }

    /// A sample as it was given, unscaled. A column or row past the end reads the last one.
    #[inline]
    pub fn height(&self, column: usize, row: usize) -> f32 {
        let (x, z) = (column.min(self.quads[0] - 1), row.min(self.quads[1] - 1));
        self.tile(x, z).corners(x, z)[usize::from(column > x) + 2 * usize::from(row > z)]
    }

    /// Where a sample is, to the bit as in the triangles.
    #[inline]
    pub fn vertex(&self, column: usize, row: usize) -> Vec3 {
        Vec3::new(self.line(0, column), self.height(column, row) * self.scale.y, self.line(1, row))
    }

    /// Whether a quad exists and is a hole.
    pub fn is_hole(&self, quad: u32) -> bool {
        self.locate(quad).is_ok_and(|[column, row]| self.quad(column, row).has(Quad::HOLE))
    }

    /// A quad's material index, if it exists and has one.
    pub fn material(&self, quad: u32) -> Option<u8> {
        let [column, row] = self.locate(quad).ok()?;
        let tile = self.tile(column, row);
        tile.material(tile.index(column, row))
    }

    /// The heap memory that it holds, shared or not.
    pub fn memory_bytes(&self) -> usize {
        self.tree.memory_bytes() + self.tiles.iter().map(|tile| tile.memory_bytes()).sum::<usize>()
    }

    /// Checks that the tree, the tiles and the kinds of the edges agree with the samples, in linear time.
    pub fn validate(&self) -> Result<(), InvalidStructure> {
        self.tree.validate()?;
        ensure(self.tree.iter().all(|(block, bounds)| bounds == self.block_bounds(block)), "a block's box fits it")?;
        let mut baked = self.clone();
        baked.bake_edges(0..self.quads[0], 0..self.quads[1]);
        for (column, row) in (0..self.quads[1]).flat_map(|row| (0..self.quads[0]).map(move |column| (column, row))) {
            let samples = [0, 1, 2, 3].map(|corner| self.height(column + corner % 2, row + corner / 2));
            ensure(self.tile(column, row).corners(column, row) == samples, "tiles agree along their borders")?;
            ensure(self.quad(column, row) == baked.quad(column, row), "the kinds of the edges are current")?;
        }
        Ok(())
    }

    /// The x of a column (axis 0) or the z of a row (axis 1).
    #[inline(always)]
    fn line(&self, axis: usize, index: usize) -> f32 {
        (2 * index as i64 - self.quads[axis] as i64) as f32 * 0.5 * self.scale[2 * axis]
    }

    #[inline(always)]
    fn tile_index(&self, column: usize, row: usize) -> usize {
        row / TILE * self.quads[0].div_ceil(TILE) + column / TILE
    }

    /// The tile that holds a quad.
    #[inline(always)]
    fn tile(&self, column: usize, row: usize) -> &Tile {
        &self.tiles[self.tile_index(column, row)]
    }

    #[inline(always)]
    fn quad(&self, column: usize, row: usize) -> Quad {
        let tile = self.tile(column, row);
        tile.quads[tile.index(column, row)]
    }

    fn locate(&self, quad: u32) -> Result<[usize; 2], HeightfieldError> {
        if quad as usize >= self.quad_count() {
            return Err(HeightfieldError::NoSuchQuad { quad, quad_count: self.quad_count() });
        }
        Ok([quad as usize % self.quads[0], quad as usize / self.quads[0]])
    }

    fn block_count(&self) -> u32 {
        (self.quads[0].div_ceil(BLOCK) * self.quads[1].div_ceil(BLOCK)) as u32
    }

    /// A block's columns and rows of quads.
    #[inline]
    fn block_quads(&self, block: u32) -> [std::ops::Range<usize>; 2] {
        let across = self.quads[0].div_ceil(BLOCK) as u32;
        let (column, row) = ((block % across) as usize * BLOCK, (block / across) as usize * BLOCK);
        [column..self.quads[0].min(column + BLOCK), row..self.quads[1].min(row + BLOCK)]
    }

    fn block_bounds(&self, block: u32) -> Aabb {
        let [columns, rows] = self.block_quads(block);
        let tile = self.tile(columns.start, rows.start);
        let first = rows.start % TILE * (tile.width + 1) + columns.start % TILE;
        let samples =
            (0..=rows.len()).flat_map(|row| &tile.heights[first + row * (tile.width + 1)..][..=columns.len()]);
        let heights = Aabb::from_points(samples.map(|height| Vec3::splat(height * self.scale.y)));
        Aabb::from_points([
            Vec3::new(self.line(0, columns.start), heights.min.y, self.line(1, rows.start)),
            Vec3::new(self.line(0, columns.end), heights.max.y, self.line(1, rows.end)),
        ])
    }
}

fn check_heights(heights: &[f32], scale: Vec3) -> Result<(), HeightfieldError> {
    match heights.iter().position(|height| !((height * scale.y).abs() <= COORDINATE_LIMIT)) {
        Some(index) => Err(HeightfieldError::BadHeight { index, value: heights[index] }),
        None => Ok(()),
    }
}
