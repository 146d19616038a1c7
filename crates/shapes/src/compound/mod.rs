//! Many leaves as one shape, in a linear bounding volume hierarchy (LBVH).
//!
//! The parts lie in a radix tree over the Morton codes of their centres, whose nodes sum their mass as well as their
//! bounds. The tree's form follows from the parts alone, so an edited compound is visited in the same order as a
//! rebuilt one.

mod part;
pub(crate) mod trie;

use std::ops::ControlFlow;
use std::sync::Arc;

use drystone_geom::math::Bounded;
use drystone_geom::{Aabb, Transform};
use glam::Vec3;
pub(crate) use part::{Leaf, ShapePart, Totals};
use trie::{Plain, Trie, TrieNode};

/// Centres are sorted on a grid this fine, which spans ±500 km.
const CELLS_PER_METRE: f32 = 4096.0;
/// The most boxes that stand for the parts in a moved compound's bounds.
const BOUNDS_BOXES: usize = 12;
/// The same for its reach, which is asked for less often.
const REACH_BOXES: usize = 32;

type PartNode = TrieNode<Arc<ShapePart>>;

#[derive(Clone, Default)]
pub(crate) struct Compound {
    by_place: Trie<Arc<ShapePart>>,
    /// The planes, by key.
    planes_by_key: Trie<Arc<ShapePart>>,
    by_key: Trie<Plain<Arc<ShapePart>>>,
}

impl Compound {
    pub fn new(parts: impl IntoIterator<Item = ShapePart>) -> Self {
        let parts: Vec<Arc<ShapePart>> = parts.into_iter().map(Arc::new).collect();
        let placed = |planes_by_key: bool| {
            let chosen = parts.iter().filter(|part| matches!(part.leaf, Leaf::Plane) == planes_by_key);
            Trie::new(chosen.map(|part| (place_key(part), part.clone())).collect())
        };
        let (by_place, planes_by_key) = (placed(false), placed(true));
        Self {
            by_place,
            planes_by_key,
            by_key: Trie::new(parts.into_iter().map(|part| (part.key.into(), Plain(part))).collect()),
        }
    }

    /// Adds a part, or replaces the one with its key.
    pub fn insert(&mut self, part: ShapePart) {
        self.unplace(part.key);
        let part = Arc::new(part);
        self.tree_for(&part).insert(place_key(&part), part.clone());
        self.by_key.insert(part.key.into(), Plain(part));
    }

    pub fn remove(&mut self, key: u32) {
        self.unplace(key);
        self.by_key.remove(key.into());
    }

    fn unplace(&mut self, key: u32) {
        if let Some(Plain(old)) = self.by_key.get(key.into()).cloned() {
            self.tree_for(&old).remove(place_key(&old));
        }
    }

    fn tree_for(&mut self, part: &ShapePart) -> &mut Trie<Arc<ShapePart>> {
        if matches!(part.leaf, Leaf::Plane) { &mut self.planes_by_key } else { &mut self.by_place }
    }

    pub fn part(&self, key: u32) -> Option<&ShapePart> {
        self.by_key.get(key.into()).map(|Plain(part)| &**part)
    }

    /// In the order of their keys.
    pub fn parts(&self) -> impl Iterator<Item = (u32, &ShapePart)> {
        self.by_key.iter().map(|(_, Plain(part))| (part.key, &**part))
    }

    pub fn part_count(&self) -> usize {
        self.by_key.len()
    }

    pub fn totals(&self) -> Totals {
        self.planes_by_key
            .root
            .iter()
            .chain(&self.by_place.root)
            .fold(Totals::NONE, |sum, root| sum.and(&root.summary()))
    }

    fn planes(&self) -> impl Iterator<Item = &ShapePart> {
        self.planes_by_key.iter().map(|(_, part)| &**part)
    }

    /// Visits the planes, and the parts whose bounds overlap a box.
    #[inline]
    pub fn for_each_overlap<'a>(&'a self, bounds: &Aabb, mut visit: impl FnMut(u32, &'a ShapePart)) {
        let _ = self.walk(
            |theirs| theirs.overlaps(bounds),
            |key, part| {
                visit(key, part);
                ControlFlow::Continue(())
            },
        );
    }

    /// Visits the planes, and the parts for which `enter` accepts every box on the way.
    pub fn walk<'a>(
        &'a self,
        mut enter: impl FnMut(&Aabb) -> bool,
        mut visit: impl FnMut(u32, &'a ShapePart) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        fn descend<'a>(
            node: &'a PartNode,
            enter: &mut impl FnMut(&Aabb) -> bool,
            visit: &mut impl FnMut(u32, &'a ShapePart) -> ControlFlow<()>,
        ) -> ControlFlow<()> {
            match node {
                _ if !enter(bounds_of(node)) => ControlFlow::Continue(()),
                TrieNode::Leaf { value: part, .. } => visit(part.key, part),
                TrieNode::Branch(branch) => branch.halves.iter().try_for_each(|half| descend(half, enter, visit)),
            }
        }
        if self.planes_by_key.root.is_some() {
            self.planes().try_for_each(|part| visit(part.key, part))?;
        }
        self.by_place.root.iter().try_for_each(|root| descend(root, &mut enter, &mut visit))
    }

    /// Visits the planes, and the parts that may be within a limit, nearer subtrees first. `distance` gives a lower
    /// bound for a box, or infinity to skip it. `visit` returns the new limit, and so does this.
    pub fn nearest_first<'a>(
        &'a self,
        mut limit: f32,
        mut distance: impl FnMut(&Aabb) -> f32,
        mut visit: impl FnMut(u32, &'a ShapePart, f32) -> f32,
    ) -> f32 {
        fn descend<'a>(
            (node, away): (&'a PartNode, f32),
            limit: f32,
            distance: &mut impl FnMut(&Aabb) -> f32,
            visit: &mut impl FnMut(u32, &'a ShapePart, f32) -> f32,
        ) -> f32 {
            match node {
                _ if away > limit || away == f32::INFINITY => limit,
                TrieNode::Leaf { value: part, .. } => visit(part.key, part, limit),
                TrieNode::Branch(branch) => {
                    let [low @ (_, to_low), high @ (_, to_high)] =
                        branch.halves.each_ref().map(|half| (half, distance(bounds_of(half))));
                    let (near, far) = if to_high < to_low { (high, low) } else { (low, high) };
                    let limit = descend(near, limit, distance, visit);
                    descend(far, limit, distance, visit)
                }
            }
        }
        for part in self.planes() {
            limit = visit(part.key, part, limit);
        }
        match &self.by_place.root {
            Some(root) => descend((root, distance(bounds_of(root))), limit, &mut distance, &mut visit),
            None => limit,
        }
    }

    pub fn bounds_at(&self, place: &Transform) -> Aabb {
        let mut bounds = Aabb::EMPTY;
        let mut add = |node: &PartNode| {
            bounds = bounds.union(&match node {
                TrieNode::Leaf { value: part, .. } => part.leaf.bounds_at(&(*place * part.transform)),
                TrieNode::Branch(branch) => branch.summary.bounds.transformed(place),
            });
        };
        self.by_place.root.iter().for_each(|root| cover(root, BOUNDS_BOXES, &mut add));
        self.planes_by_key.root.iter().for_each(|root| cover(root, root.count(), &mut add));
        if bounds.is_empty() { Aabb::new(place.origin, place.origin) } else { bounds }
    }

    pub fn reach(&self, about: Vec3) -> f32 {
        let mut reach = if self.planes_by_key.root.is_some() { f32::INFINITY } else { 0.0 };
        let mut add = |node: &PartNode| {
            reach = reach.at_least(match node {
                TrieNode::Leaf { value: part, .. } => part.leaf.reach(part.transform.inverse_point(about)),
                TrieNode::Branch(branch) => part::farthest_corner(&branch.summary.bounds, about),
            });
        };
        self.by_place.root.iter().for_each(|root| cover(root, REACH_BOXES, &mut add));
        reach
    }
}

#[inline]
fn bounds_of(node: &PartNode) -> &Aabb {
    match node {
        TrieNode::Leaf { value: part, .. } => &part.bounds,
        TrieNode::Branch(branch) => &branch.summary.bounds,
    }
}

/// Visits at most `most` nodes that together hold all the parts, which are the parts themselves if they are so few.
fn cover(node: &PartNode, most: usize, visit: &mut impl FnMut(&PartNode)) {
    match node {
        TrieNode::Branch(branch) if most > 1 => {
            let share = (most as u64 * branch.halves[0].count() as u64 / branch.count as u64) as usize;
            let low = share.clamp(1, most - 1);
            cover(&branch.halves[0], low, visit);
            cover(&branch.halves[1], most - low, visit);
        }
        _ => visit(node),
    }
}

/// The Morton code of a part's centre, and then its key.
fn place_key(part: &ShapePart) -> u128 {
    // The NaN centre of a plane casts to 0.
    let cell = (part.bounds.center() * CELLS_PER_METRE).to_array().map(|at| at as i32 as u32 ^ 1 << 31);
    let spread = |half: u32| {
        let steps = [(16, 0xFF00_00FF), (8, 0xF0_0F00_F00F), (4, 0x0C30_C30C_30C3), (2, 0x2492_4924_9249)];
        u128::from(steps.into_iter().fold(u64::from(half), |bits, (shift, mask)| (bits | bits << shift) & mask))
    };
    let [x, y, z] = cell.map(|at| spread(at >> 16) << 48 | spread(at & 0xFFFF));
    (x << 2 | z << 1 | y) << 32 | u128::from(part.key)
}
