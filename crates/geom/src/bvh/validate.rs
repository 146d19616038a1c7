//! The check of a tree's links and boxes.

use super::node::{ITEM, NodeLane, WIDTH};
use super::{Bvh, ROOT};
use crate::Aabb;

/// A tree, mesh or heightfield breaks one of its own rules. Unless it was read from bytes, that is a bug in this crate.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid structure: expected that {0}")]
pub struct InvalidStructure(pub(crate) &'static str);

#[inline]
pub(crate) fn ensure(holds: bool, rule: &'static str) -> Result<(), InvalidStructure> {
    if holds { Ok(()) } else { Err(InvalidStructure(rule)) }
}

impl Bvh {
    /// Checks every link and every box, in linear time.
    pub fn validate(&self) -> Result<(), InvalidStructure> {
        let (mut items, mut nodes) = (0, 0);
        let mut pending = Vec::from_iter((self.node_count > 0).then_some((ROOT, NodeLane::NONE, self.bounds)));
        while let Some((index, parent, bounds)) = pending.pop() {
            let node = &self.nodes[index];
            nodes += 1;
            ensure(node.parent == parent, "a node knows its parent")?;
            ensure(node.bounds() == bounds, "a node's box fits its children")?;
            ensure(node.count >= 2 || index == ROOT, "a node branches")?;
            ensure((node.count as usize..WIDTH).all(|lane| node.lane(lane) == Aabb::EMPTY), "spare lanes are empty")?;
            for (lane, &child) in node.children[..node.count as usize].iter().enumerate() {
                if child & ITEM == 0 {
                    pending.push((child, NodeLane::new(index, lane), node.lane(lane)));
                } else {
                    items += 1;
                    ensure(
                        self.place(child & !ITEM) == Some(NodeLane::new(index, lane)),
                        "an item is found by its id",
                    )?;
                }
            }
        }
        let listed = (0..self.places.capacity() as u32).filter(|&id| self.place(id).is_some()).count();
        ensure(items == self.len && listed == self.len, "the items are counted")?;
        let next_free = |place: &NodeLane| (*place != NodeLane::NONE).then(|| self.nodes[place.node()].next_free);
        let free = std::iter::successors(Some(self.free_nodes), next_free).take(self.node_count as usize + 2).count();
        ensure(nodes + free - 1 == self.node_count as usize, "every node is in use or free")
    }

    /// The most nodes on the way from the root to an item.
    pub fn depth(&self) -> usize {
        let up =
            |&index: &u32| Some(self.nodes[index].parent).filter(|&place| place != NodeLane::NONE).map(NodeLane::node);
        let used = (0..self.node_count).filter(|&index| self.nodes[index].count > 0);
        used.map(|index| std::iter::successors(Some(index), up).count()).max().unwrap_or(0)
    }
}
