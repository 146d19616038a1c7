//! Edits of a heightfield's samples, holes and materials, and the classification of its edges.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use super::tile::{Quad, TILE, Tile};
use super::{BLOCK, Heightfield, HeightfieldError, check_heights};
use crate::{Aabb, EdgeKind};

impl Heightfield {
    /// The field with a material index, or none, for each quad.
    pub fn with_materials(mut self, materials: &[Option<u8>]) -> Result<Self, HeightfieldError> {
        if materials.len() != self.quad_count() {
            return Err(HeightfieldError::MaterialCount { given: materials.len(), needed: self.quad_count() });
        }
        for (row, line) in materials.chunks(self.quads[0]).enumerate() {
            for (across, part) in line.chunks(TILE).enumerate() {
                let tile = self.tile_mut(across * TILE, row);
                for (column, &material) in part.iter().enumerate() {
                    tile.set_material(tile.index(column, row), material);
                }
            }
        }
        Ok(self)
    }

    /// The field with these quads made holes.
    pub fn with_holes(mut self, quads: &[u32]) -> Result<Self, HeightfieldError> {
        for &quad in quads {
            self.cut(self.locate(quad)?, true);
        }
        Ok(self)
    }

    /// Makes a quad a hole, or fills it. Returns the quad's bounds.
    pub fn set_hole(&mut self, quad: u32, hole: bool) -> Result<Aabb, HeightfieldError> {
        let [column, row] = self.locate(quad)?;
        self.cut([column, row], hole);
        Ok(self.bounds_of(column..column + 1, row..row + 1))
    }

    /// Sets or clears a quad's material index. Returns the quad's bounds.
    pub fn set_material(&mut self, quad: u32, material: Option<u8>) -> Result<Aabb, HeightfieldError> {
        let [column, row] = self.locate(quad)?;
        let tile = self.tile_mut(column, row);
        tile.set_material(tile.index(column, row), material);
        Ok(self.bounds_of(column..column + 1, row..row + 1))
    }

    /// Replaces the samples of a region that starts at a column and a row and is `width` samples wide. The heights
    /// are row major. Returns a box that holds the changed part of the surface, before and after.
    pub fn set_heights(
        &mut self,
        column: usize,
        row: usize,
        width: usize,
        heights: &[f32],
    ) -> Result<Aabb, HeightfieldError> {
        let depth = heights.len().div_ceil(width.max(1));
        if column.saturating_add(width) > self.columns() || row.saturating_add(depth) > self.rows() {
            let grid = [self.columns(), self.rows()];
            return Err(HeightfieldError::RegionOutside { start: [column, row], size: [width, depth], grid });
        }
        if heights.len() != width * depth {
            return Err(HeightfieldError::HeightCount { given: heights.len(), needed: width * depth });
        }
        check_heights(heights, self.scale)?;
        if heights.is_empty() {
            return Ok(Aabb::EMPTY);
        }

        // The quads that have one of these samples as a corner.
        let columns = column.saturating_sub(1)..self.quads[0].min(column + width);
        let rows = row.saturating_sub(1)..self.quads[1].min(row + depth);
        let before = self.bounds_of(columns.clone(), rows.clone());
        for top in starts(&rows, TILE) {
            for left in starts(&columns, TILE) {
                let tile = self.tile_mut(left, top);
                let (from, to) = (column.max(left), (column + width).min(left + tile.width + 1));
                for z in row.max(top)..(row + depth).min(top + TILE + 1) {
                    let source = &heights[(z - row) * width + from - column..][..to - from];
                    tile.heights[(z - top) * (tile.width + 1) + from - left..][..to - from].copy_from_slice(source);
                }
            }
        }
        for top in starts(&rows, BLOCK) {
            for left in starts(&columns, BLOCK) {
                let block = (top / BLOCK * self.quads[0].div_ceil(BLOCK) + left / BLOCK) as u32;
                self.tree.resize(block, self.block_bounds(block));
            }
        }
        self.bake_edges(columns.start..columns.end + 1, rows.start..rows.end + 1);
        Ok(before.union(&self.bounds_of(columns, rows)))
    }

    fn cut(&mut self, [column, row]: [usize; 2], hole: bool) {
        let tile = self.tile_mut(column, row);
        let index = tile.index(column, row);
        tile.quads[index].set(Quad::HOLE, hole);
    }

    fn tile_mut(&mut self, column: usize, row: usize) -> &mut Tile {
        let index = self.tile_index(column, row);
        Arc::make_mut(&mut Arc::make_mut(&mut self.tiles)[index])
    }

    fn bounds_of(&self, columns: Range<usize>, rows: Range<usize>) -> Aabb {
        let line = |row| (columns.start..=columns.end).map(move |column| self.vertex(column, row));
        Aabb::from_points((rows.start..=rows.end).flat_map(line))
    }

    /// Works out the kinds of the edges that these quads own, as if there were no holes. Mirroring changes no kind.
    pub(super) fn bake_edges(&mut self, columns: Range<usize>, rows: Range<usize>) {
        let (columns, rows) = (columns.start..columns.end.min(self.quads[0]), rows.start..rows.end.min(self.quads[1]));
        let Vec3 { x: dx, y: dy, z: dz } = self.scale.abs();
        // The normals of each quad's two triangles in the row before and in this one, from one column early.
        let (mut before, mut normals) = (Vec::<[Vec3; 2]>::new(), Vec::new());
        let first = columns.start.saturating_sub(1);
        for row in rows.start.saturating_sub(1)..rows.end {
            std::mem::swap(&mut before, &mut normals);
            normals.clear();
            normals.extend((first..columns.end).map(|column| {
                let [a, b, c, d] = self.tile(column, row).corners(column, row).map(|height| height * dy);
                let normal = |x: f32, z: f32| Vec3::new(x * dz, dx * dz, z * dx).normalize_or(Vec3::Y);
                [normal(a - b, a - c), normal(c - d, b - d)]
            }));
            for left in starts(&columns, TILE).filter(|_| row >= rows.start) {
                let tile = self.tile_mut(left, row);
                for column in left.max(columns.start)..columns.end.min(left + TILE) {
                    let [own, across] = normals[column - first];
                    // The edge's rise does not change which way the normals turn about it.
                    let kind = |other: Vec3, x: f32, z: f32| EdgeKind::between(own, other, Vec3::new(x, 0.0, z));
                    let index = tile.index(column, row);
                    tile.quads[index].set_edges([
                        if column > 0 { kind(normals[column - first - 1][1], 0.0, dz) } else { EdgeKind::Open },
                        kind(across, dx, -dz),
                        if row > 0 { kind(before[column - first][1], -dx, 0.0) } else { EdgeKind::Open },
                    ]);
                }
            }
        }
    }
}

/// The first quad of each stretch of `size` quads that the range touches.
fn starts(range: &Range<usize>, size: usize) -> impl Iterator<Item = usize> + use<> {
    (range.start / size * size..range.end).step_by(size)
}
