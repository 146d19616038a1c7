//! A heightfield in a cooked shape. It refers to the samples that it was built from, which are stored apart, as are
//! its holes and materials.
//!
//! ```text
//! heightfield = the kinds of each quad's edges (u8), tile after tile | tree
//! ```

use std::sync::Arc;

use super::Heightfield;
use crate::cook::{ByteReader, ByteWriter};
use crate::{Bvh, EdgeKind, InvalidStructure};

impl Heightfield {
    #[doc(hidden)]
    pub fn write_cooked(&self, out: &mut ByteWriter) {
        for tile in self.tiles.iter() {
            out.bytes.extend(tile.quads.iter().map(|quad| EdgeKind::pack(quad.edges())));
        }
        self.tree.write_cooked(out);
    }

    /// Reads a field of these samples, with no holes or materials, in linear time.
    #[doc(hidden)]
    pub fn read_cooked(
        [columns, rows]: [usize; 2],
        heights: &[f32],
        scale: glam::Vec3,
        input: &mut ByteReader<'_>,
    ) -> Result<Self, InvalidStructure> {
        let mut field = Self::of_samples(columns, rows, heights, scale)
            .map_err(|_| InvalidStructure("a heightfield's sides, samples and scale are in range"))?;
        for tile in Arc::make_mut(&mut field.tiles).iter_mut().map(Arc::make_mut) {
            let kinds = input.values(tile.quads.len())?;
            tile.quads.iter_mut().zip(kinds).for_each(|(quad, kinds)| quad.set_edges(EdgeKind::unpack(kinds)));
        }
        let boxes: Vec<_> = (0..field.block_count()).map(|block| field.block_bounds(block)).collect();
        field.tree = Bvh::read_cooked(input, &boxes)?;
        Ok(field)
    }
}
