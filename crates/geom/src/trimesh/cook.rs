//! A mesh in a cooked shape. It refers to the vertices and triangles that it was built from, which are stored apart.
//!
//! ```text
//! mesh = list of the vertices that welding moved | where each went | number of degenerate triangles
//!      | list of the kept triangles' labels, in the order of the packs | tree
//! ```

use std::borrow::Cow;
use std::collections::BTreeMap;

use glam::Vec3;

use super::TriMesh;
use super::pack::{ID_LIMIT, PACK, TrianglePack};
use crate::bvh::ensure;
use crate::cook::{ByteReader, ByteWriter};
use crate::tolerances::{COORDINATE_LIMIT, WELD_DISTANCE};
use crate::{Aabb, Bvh, InvalidStructure};

/// The triangles that are looked up before any of their vertices is, so that the cache misses of each kind overlap.
const BATCH: usize = 32 * PACK;

impl TriMesh {
    /// The arrays must be those that it was built from.
    #[doc(hidden)]
    pub fn write_cooked(&self, vertices: &[Vec3], triangles: &[[u32; 3]], out: &mut ByteWriter) {
        let kept = || (0..self.triangle_count).map(|at| (&self.packs[at / PACK], at % PACK));
        let mut moved = BTreeMap::new();
        for (pack, lane) in kept() {
            for (index, welded) in triangles[pack.id(lane) as usize].into_iter().zip(pack.vertices(lane)) {
                if bytemuck::bytes_of(&welded) != bytemuck::bytes_of(&vertices[index as usize]) {
                    moved.insert(index, welded);
                }
            }
        }
        out.count(moved.len());
        moved.keys().for_each(|&index| out.value(index));
        moved.values().for_each(|&welded| out.value(welded));
        out.count(self.degenerate_count);
        out.count(self.triangle_count);
        kept().for_each(|(pack, lane)| out.value(pack.label(lane)));
        self.tree.write_cooked(out);
    }

    /// Reads a mesh of these arrays, with no materials, in linear time.
    #[doc(hidden)]
    pub fn read_cooked(
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        double_sided: bool,
        input: &mut ByteReader<'_>,
    ) -> Result<Self, InvalidStructure> {
        let vertices = read_welded(vertices, input)?;
        let (degenerate_count, triangle_count) = (input.count()?, input.count()?);
        let duplicate_count = (triangles.len().checked_sub(triangle_count.saturating_add(degenerate_count)))
            .filter(|_| triangles.len() <= Self::MAX_TRIANGLES)
            .ok_or(InvalidStructure("a mesh has no more triangles than it was given"))?;
        let (packs, boxes) = gather(input.values(triangle_count)?, &vertices, triangles)?;
        let tree = Bvh::read_cooked(input, &boxes)?;
        let room = Aabb::new(Vec3::splat(-COORDINATE_LIMIT), Vec3::splat(COORDINATE_LIMIT));
        ensure(room.contains(&tree.bounds()), "a mesh's coordinates are in range")?;
        let materials = Default::default();
        Ok(Self { tree, packs, triangle_count, degenerate_count, duplicate_count, double_sided, materials })
    }
}

fn read_welded<'a>(given: &'a [Vec3], input: &mut ByteReader<'_>) -> Result<Cow<'a, [Vec3]>, InvalidStructure> {
    let (mut vertices, moved) = (Cow::Borrowed(given), input.list::<u32>()?);
    for (welded, index) in input.values::<Vec3>(moved.len())?.zip(moved) {
        let is_near = given.get(index as usize).is_some_and(|vertex| vertex.abs_diff_eq(welded, WELD_DISTANCE));
        ensure(is_near, "a vertex is welded to a place beside it")?;
        vertices.to_mut()[index as usize] = welded;
    }
    Ok(vertices)
}

/// The packs of the triangles with these labels, and the box around each.
fn gather(
    mut stored: impl ExactSizeIterator<Item = u32>,
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
) -> Result<(Vec<TrianglePack>, Vec<Aabb>), InvalidStructure> {
    let pack_count = stored.len().div_ceil(PACK);
    let (mut packs, mut boxes) = (Vec::with_capacity(pack_count), Vec::with_capacity(pack_count));
    let mut seen = vec![0_u64; triangles.len().div_ceil(64)];
    let (mut labels, mut corners) = ([0; BATCH], [[0; 3]; BATCH]);
    while stored.len() > 0 {
        let count = stored.len().min(BATCH);
        for (at, label) in (0..count).zip(&mut stored) {
            let id = label as usize % ID_LIMIT;
            ensure(id < triangles.len() && seen[id / 64] >> (id % 64) & 1 == 0, "a mesh holds each triangle once")?;
            seen[id / 64] |= 1 << (id % 64);
            (labels[at], corners[at]) = (label, triangles[id]);
        }
        // Spare lanes repeat the last triangle.
        let padded = count.next_multiple_of(PACK);
        for at in count..padded {
            (labels[at], corners[at]) = (labels[count - 1], corners[count - 1]);
        }
        for (labels, corners) in labels[..padded].as_chunks().0.iter().zip(corners.as_chunks().0) {
            let pack = TrianglePack::of_indices(*labels, corners, vertices).filter(TrianglePack::all_have_area);
            let pack = pack.ok_or(InvalidStructure("a mesh's triangles have vertices and an area"))?;
            boxes.push(pack.bounds());
            packs.push(pack);
        }
    }
    Ok((packs, boxes))
}
