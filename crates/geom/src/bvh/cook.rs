//! A tree in a cooked shape. Only its form is stored: the boxes are fitted to the items as it is read.
//!
//! ```text
//! node  = number of children (u8) | child | child | ...
//! child = an item's id (u32), or BRANCH and then a node
//! ```

use super::node::{ITEM, WIDTH};
use super::{Bvh, ROOT, ensure};
use crate::cook::{ByteReader, ByteWriter};
use crate::{Aabb, InvalidStructure};

const BRANCH: u32 = u32::MAX;
/// Searches recurse, so depth costs stack. The builder stays under this: past its 12 heuristic levels it splits at the
/// median, and there are at most 2²⁸ items.
const MAX_DEPTH: usize = 48;

impl Bvh {
    /// The tree must not be empty.
    pub(crate) fn write_cooked(&self, out: &mut ByteWriter) {
        self.write_node(ROOT, out);
    }

    fn write_node(&self, index: u32, out: &mut ByteWriter) {
        let node = &self.nodes[index];
        out.value(node.count as u8);
        for &child in &node.children[..node.count as usize] {
            if child & ITEM == 0 {
                out.value(BRANCH);
                self.write_node(child, out);
            } else {
                out.value(child & !ITEM);
            }
        }
    }

    /// Reads a tree whose items are these boxes, each once and with its index as its id.
    pub(crate) fn read_cooked(input: &mut ByteReader<'_>, boxes: &[Aabb]) -> Result<Self, InvalidStructure> {
        let mut tree = Self::default();
        let mut unplaced = vec![true; boxes.len()];
        tree.bounds = tree.read_node(input, boxes, &mut unplaced, 1)?.1;
        ensure(tree.len == boxes.len(), "a tree holds all its items")?;
        Ok(tree)
    }

    /// A node lies inside its parent's bytes, so there can be no cycle.
    fn read_node(
        &mut self,
        input: &mut ByteReader<'_>,
        boxes: &[Aabb],
        unplaced: &mut [bool],
        depth: usize,
    ) -> Result<(u32, Aabb), InvalidStructure> {
        ensure(depth <= MAX_DEPTH, "a tree is at most 48 nodes deep")?;
        let (index, count) = (self.take_node(), usize::from(input.value::<u8>()?));
        let fewest = if index == ROOT { 1 } else { 2 };
        ensure((fewest..=WIDTH).contains(&count), "a node of a tree branches, at most eight ways")?;
        let mut children = [(0, Aabb::EMPTY); WIDTH];
        for child in &mut children[..count] {
            *child = match input.value()? {
                BRANCH => self.read_node(input, boxes, unplaced, depth + 1)?,
                id => {
                    ensure(unplaced.get_mut(id as usize).is_some_and(std::mem::take), "a tree holds each item once")?;
                    self.len += 1;
                    (id | ITEM, boxes[id as usize])
                }
            };
        }
        Ok((index, self.fill(index, &children[..count])))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    /// Each node holds one item and the next node, and the last holds two items.
    fn chain(depth: usize) -> Result<Bvh, InvalidStructure> {
        let mut out = ByteWriter::default();
        for level in 1..=depth as u32 {
            out.value(2_u8);
            out.values(&[level, if level == depth as u32 { 0 } else { BRANCH }]);
        }
        Bvh::read_cooked(&mut ByteReader { rest: &out.bytes }, &vec![Aabb::new(Vec3::ZERO, Vec3::ONE); depth + 1])
    }

    #[test]
    fn a_tree_that_would_overflow_the_stack_is_refused() {
        let deepest = chain(MAX_DEPTH).unwrap();
        assert_eq!((deepest.depth(), deepest.validate()), (MAX_DEPTH, Ok(())));
        for depth in [MAX_DEPTH + 1, 100_000] {
            assert!(chain(depth).unwrap_err().to_string().contains(&format!("{MAX_DEPTH} nodes deep")));
        }
    }
}
