//! Builds a tree from the top down, by the binned surface area heuristic (SAH).
//!
//! The items are put into bins along the axis on which their centres spread most, and are split at the boundary with
//! the least
//!
//! ```text
//! cost = area(left) · count(left) + area(right) · count(right)
//! ```
//!
//! The range with the largest area is split again, until a node has its eight children.

use super::node::{ITEM, NodeLane, WIDTH, area, canonical, middle};
use super::{Bvh, ROOT};
use crate::Aabb;
use crate::math::Bounded;
use crate::tolerances::LARGE_ITEM_AREA;

const BINS: usize = 16;
/// Deeper than this, ranges are split at the median instead, so that no input makes the tree deep.
const HEURISTIC_LEVELS: u32 = 12;

/// An item on its way into a tree.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct BvhItem {
    bounds: Aabb,
    pub(crate) id: u32,
    /// Orders the items along the axis being split.
    key: u32,
}

impl BvhItem {
    /// The id must be below [`Bvh::ID_LIMIT`].
    #[inline]
    pub fn new(id: u32, bounds: Aabb) -> Self {
        Self { bounds: canonical(bounds), id, key: 0 }
    }
}

impl Bvh {
    /// Replaces the contents with items of distinct ids, and reuses the memory.
    #[doc(hidden)]
    pub fn rebuild(&mut self, items: &mut [BvhItem]) {
        self.rebuild_in_groups(items, 1, &mut |group| group[0].id);
    }

    /// Builds a tree whose leaves are groups of `size` items. `name` gives each group its id. Only one is not full.
    pub(crate) fn rebuild_in_groups(
        &mut self,
        items: &mut [BvhItem],
        size: usize,
        name: &mut dyn FnMut(&[BvhItem]) -> u32,
    ) {
        for index in 0..self.node_count {
            let node = &self.nodes[index];
            let (children, count) = (node.children, node.count as usize);
            for &child in children[..count].iter().filter(|&&child| child & ITEM != 0) {
                self.places[child & !ITEM] = NodeLane::NONE;
            }
        }
        (self.node_count, self.free_nodes, self.len, self.bounds) = (0, NodeLane::NONE, 0, Aabb::EMPTY);
        if !items.is_empty() {
            self.bounds = BvhBuilder { tree: self, size, name }.node(items, 0).1;
            self.nodes[ROOT].parent = NodeLane::NONE;
        }
    }
}

struct BvhBuilder<'a> {
    tree: &'a mut Bvh,
    size: usize,
    name: &'a mut dyn FnMut(&[BvhItem]) -> u32,
}

/// Consecutive items that will become one child.
#[derive(Clone, Copy, Default)]
struct ItemRange {
    start: usize,
    len: usize,
    /// About the area of their bounds.
    area: f32,
}

impl BvhBuilder<'_> {
    fn node(&mut self, items: &mut [BvhItem], level: u32) -> (u32, Aabb) {
        let index = self.tree.take_node();
        let (ranges, count) = self.divide(items, level);
        let mut children = [(0, Aabb::EMPTY); WIDTH];
        for (child, range) in children.iter_mut().zip(&ranges[..count]) {
            let items = &mut items[range.start..range.start + range.len];
            *child = if range.len <= self.size { self.leaf(items) } else { self.node(items, level + 1) };
        }
        (index, self.tree.fill(index, &children[..count]))
    }

    fn leaf(&mut self, items: &mut [BvhItem]) -> (u32, Aabb) {
        items.sort_unstable_by_key(|item| item.id);
        self.tree.len += 1;
        ((self.name)(items) | ITEM, items.iter().fold(Aabb::EMPTY, |bounds, item| bounds.union(&item.bounds)))
    }

    /// Splits the range with the largest area again and again, until there is one for each lane.
    fn divide(&self, items: &mut [BvhItem], level: u32) -> ([ItemRange; WIDTH], usize) {
        if self.size == 1 && items.len() <= WIDTH {
            items.sort_unstable_by_key(|item| item.id);
            return (std::array::from_fn(|start| ItemRange { start, len: 1, area: 0.0 }), items.len());
        }
        let mut ranges = [ItemRange { start: 0, len: items.len(), area: 0.0 }; WIDTH];
        let mut count = 1;
        let leaves = |range: &ItemRange| range.len.div_ceil(self.size);
        while count < WIDTH {
            // A range that would fit in one node is split only if all its leaves fit in this one, since half-empty
            // nodes waste time.
            let open =
                |range: &ItemRange| leaves(range) > WIDTH || (leaves(range) > 1 && count + leaves(range) - 1 <= WIDTH);
            let rank = |range: &ItemRange| (if level < HEURISTIC_LEVELS { range.area.to_bits() } else { 0 }, range.len);
            let Some(at) = (0..count).filter(|&at| open(&ranges[at])).max_by_key(|&at| rank(&ranges[at])) else {
                break;
            };
            let range = ranges[at];
            let (first, areas) = self.split(&mut items[range.start..range.start + range.len], level);
            ranges.copy_within(at..count, at + 1);
            ranges[at] = ItemRange { start: range.start, len: first, area: areas[0] };
            ranges[at + 1] = ItemRange { start: range.start + first, len: range.len - first, area: areas[1] };
            count += 1;
        }
        (ranges, count)
    }

    /// Reorders items into two ranges, and returns the length of the first and the areas of both. Which items go where
    /// does not depend on the order they come in.
    fn split(&self, items: &mut [BvhItem], level: u32) -> (usize, [f32; 2]) {
        let (mut all, mut low, mut high, mut largest) = (Aabb::EMPTY, [f32::MAX; 3], [f32::MIN; 3], 0.0);
        for item in items.iter() {
            all = all.union(&item.bounds);
            largest = area(&item.bounds).at_least(largest);
            for axis in 0..3 {
                low[axis] = middle(&item.bounds, axis).at_most(low[axis]);
                high[axis] = middle(&item.bounds, axis).at_least(high[axis]);
            }
        }
        let whole = area(&all);
        let by_heuristic = level < HEURISTIC_LEVELS && items.len() > 2 * WIDTH * self.size;
        if self.size == 1 && by_heuristic && largest > LARGE_ITEM_AREA * whole {
            // A floor among crates stays near the root, instead of widening every node on the way to a leaf.
            items.iter_mut().for_each(|item| item.key = u32::from(area(&item.bounds) <= LARGE_ITEM_AREA * whole));
            let large = items.iter().filter(|item| item.key == 0).count();
            if 2 * large <= items.len() {
                select(items, large);
                return (large, [whole; 2]);
            }
        }

        let spread = |axis: usize| high[axis] - low[axis];
        let axis = (1..3).fold(0, |best, axis| if spread(axis) > spread(best) { axis } else { best });
        for item in items.iter_mut() {
            let bits = (middle(&item.bounds, axis) + 0.0).to_bits();
            item.key = if bits >> 31 == 0 { bits | 1 << 31 } else { !bits };
        }
        let best = by_heuristic.then(|| cheapest_split(items, axis, low[axis], spread(axis))).flatten();
        let (first, areas) = best.unwrap_or((items.len() / 2, [0.5 * whole; 2]));

        // The split is rounded to a whole number of leaves. It is rounded to whole nodes too in a mesh, where memory
        // counts, and near the bottom of the tree, where that costs little.
        let full_node = WIDTH * self.size;
        let whole_nodes = items.len() > full_node && (self.size > 1 || items.len() <= WIDTH * full_node);
        let grain = if whole_nodes { full_node } else { self.size };
        let first = ((first + grain / 2) / grain).clamp(1, (items.len() - 1) / grain) * grain;
        select(items, first);
        (first, areas)
    }
}

fn select(items: &mut [BvhItem], first: usize) {
    items.select_nth_unstable_by_key(first, |item| u64::from(item.key) << 32 | u64::from(item.id));
}

/// The count below the best plane across `axis`, and the area on each side of it.
fn cheapest_split(items: &[BvhItem], axis: usize, low: f32, spread: f32) -> Option<(usize, [f32; 2])> {
    let scale = BINS as f32 / spread;
    let mut bins = [(Aabb::EMPTY, 0); BINS];
    for item in items {
        let bin = ((middle(&item.bounds, axis) - low) * scale).at_least(0.0).at_most((BINS - 1) as f32);
        let (bounds, count) = &mut bins[bin as usize % BINS];
        (*bounds, *count) = (bounds.union(&item.bounds), *count + 1);
    }
    let (mut above, mut bounds) = ([0.0; BINS], Aabb::EMPTY);
    for bin in (1..BINS).rev() {
        bounds = bounds.union(&bins[bin].0);
        above[bin] = area(&bounds);
    }
    let (mut best, mut least, mut bounds, mut below) = (None, f32::INFINITY, Aabb::EMPTY, 0);
    for bin in 1..BINS {
        (bounds, below) = (bounds.union(&bins[bin - 1].0), below + bins[bin - 1].1);
        let cost = area(&bounds) * below as f32 + above[bin] * (items.len() - below) as f32;
        if below > 0 && below < items.len() && cost < least && cost > 0.0 {
            (best, least) = (Some((below, [area(&bounds), above[bin]])), cost);
        }
    }
    best
}
