//! The storage of a heightfield, in tiles that are copied on write.

use crate::EdgeKind;

/// The quads along a side of a full tile.
pub(super) const TILE: usize = 64;

/// The part of a field that is copied when one sample is written. Samples on a border are in both tiles.
#[derive(Clone, Debug)]
pub(super) struct Tile {
    /// In quads.
    pub(super) width: usize,
    /// As they were given, unscaled.
    pub(super) heights: Vec<f32>,
    pub(super) quads: Vec<Quad>,
    /// One for each quad, or none at all.
    pub(super) materials: Vec<u8>,
}

/// A quad's flags, and the kinds of its edge at low x, its diagonal, and its edge at low z. Its other two edges are its
/// neighbours'.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Quad(u8);

impl Quad {
    pub(super) const HOLE: u8 = 1 << 6;
    pub(super) const HAS_MATERIAL: u8 = 1 << 7;

    #[inline(always)]
    pub(super) fn has(self, flag: u8) -> bool {
        self.0 & flag != 0
    }

    pub(super) fn set(&mut self, flag: u8, on: bool) {
        self.0 = if on { self.0 | flag } else { self.0 & !flag };
    }

    #[inline(always)]
    pub(super) fn edges(self) -> [EdgeKind; 3] {
        EdgeKind::unpack(self.0)
    }

    pub(super) fn set_edges(&mut self, edges: [EdgeKind; 3]) {
        self.0 = self.0 & (Self::HOLE | Self::HAS_MATERIAL) | EdgeKind::pack(edges);
    }
}

impl Tile {
    /// Where a quad of the field is in the tile that holds it.
    #[inline(always)]
    pub(super) fn index(&self, column: usize, row: usize) -> usize {
        row % TILE * self.width + column % TILE
    }

    /// The samples of a quad of the field: the two at low z, then the two at high z.
    #[inline(always)]
    pub(super) fn corners(&self, column: usize, row: usize) -> [f32; 4] {
        let at = self.index(column, row) + row % TILE;
        let (near, far) = (&self.heights[at..at + 2], &self.heights[at + self.width + 1..at + self.width + 3]);
        [near[0], near[1], far[0], far[1]]
    }

    #[inline(always)]
    pub(super) fn material(&self, index: usize) -> Option<u8> {
        self.quads[index].has(Quad::HAS_MATERIAL).then(|| self.materials[index])
    }

    pub(super) fn set_material(&mut self, index: usize, material: Option<u8>) {
        self.quads[index].set(Quad::HAS_MATERIAL, material.is_some());
        if let Some(material) = material {
            self.materials.resize(self.quads.len(), 0);
            self.materials[index] = material;
        }
    }

    pub(super) fn memory_bytes(&self) -> usize {
        size_of::<Self>() + 3 * size_of::<usize>() + 4 * self.heights.len() + self.quads.len() + self.materials.len()
    }
}
