//! The union-find forest whose trees become the islands. A parent never comes after its child, so a root is the lowest
//! slot of its tree whatever the order of the edges.
//!
//! Walking up a tree takes branches that no processor can predict. So most edges are taken in rounds without any, as in
//! the method of Shiloach and Vishkin: each edge hooks its higher end to its lower one, the trees are flattened, and
//! the edges that still join two trees are kept for the next round.

/// A round visits every body, so it is not worth it for fewer edges than the bodies over this.
const BODIES_PER_EDGE: usize = 8;
/// A round mostly leaves a third of the edges, but a star can make it leave all but one.
const MOST_ROUNDS: usize = 4;

#[derive(Default)]
pub(super) struct Forest {
    /// By slot.
    parents: Vec<u32>,
    edges: Vec<[u32; 2]>,
}

impl Forest {
    /// Forgets the edges, and makes room for so many.
    pub fn clear(&mut self, edges: usize) {
        self.edges.clear();
        crate::make_room(&mut self.edges, edges);
    }

    /// An edge may have the same slot at both ends.
    #[inline]
    pub fn add(&mut self, edges: impl Iterator<Item = [u32; 2]>) {
        self.edges.extend(edges);
    }

    /// Joins the `slots`, which are in rising order, along the edges.
    pub fn grow(&mut self, slots: &[u32]) {
        self.parents.resize(self.parents.len().max(slots.last().map_or(0, |&last| last as usize + 1)), 0);
        let parents = &mut self.parents[..];
        slots.iter().for_each(|&slot| parents[slot as usize] = slot);
        let mut edges = &mut self.edges[..];
        for _ in 0..MOST_ROUNDS {
            if edges.len() * BODIES_PER_EDGE <= slots.len() {
                break;
            }
            for &[a, b] in &*edges {
                let parent = &mut parents[a.max(b) as usize];
                *parent = a.min(b).min(*parent);
            }
            flatten(parents, slots);
            let mut kept = 0;
            for index in 0..edges.len() {
                let [a, b] = edges[index].map(|slot| parents[slot as usize]);
                edges[kept] = [a, b];
                kept += usize::from(a != b);
            }
            edges = &mut edges[..kept];
        }
        for &[a, b] in &*edges {
            let (a, b) = (root(parents, a), root(parents, b));
            parents[a.max(b) as usize] = a.min(b);
        }
    }

    /// The slot itself for a root, and otherwise a lower slot of its tree.
    #[inline]
    pub fn parent(&self, slot: u32) -> u32 {
        self.parents[slot as usize]
    }
}

/// Makes each slot's parent its root.
fn flatten(parents: &mut [u32], slots: &[u32]) {
    for &slot in slots {
        parents[slot as usize] = parents[parents[slot as usize] as usize];
    }
}

#[inline]
fn root(parents: &mut [u32], mut slot: u32) -> u32 {
    loop {
        let parent = parents[slot as usize];
        let grandparent = parents[parent as usize];
        if parent == grandparent {
            return parent;
        }
        parents[slot as usize] = grandparent;
        slot = grandparent;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_are_the_labels_that_flooding_gives() {
        let (mut forest, mut seed) = (Forest::default(), 1_u32);
        let mut below = |count: u32| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 8) % count
        };
        for round in 0..300 {
            let count = 1 + below(200);
            let slots: Vec<_> = (0..count).map(|slot| 3 * slot + 1).collect();
            // Every third graph is mostly a star about its highest slot.
            let mut edge = |at: u32| {
                let first = if round % 3 == 0 && !at.is_multiple_of(8) { count - 1 } else { below(count) };
                [first, below(count)].map(|slot| 3 * slot + 1)
            };
            let edges: Vec<_> = (0..round).map(&mut edge).collect();
            forest.clear(0);
            forest.add(edges.iter().copied());
            forest.grow(&slots);
            let mut labels: Vec<_> = (0..3 * count).collect();
            for &[a, b] in edges.iter().cycle().take(edges.len() * count as usize) {
                let least = labels[a as usize].min(labels[b as usize]);
                (labels[a as usize], labels[b as usize]) = (least, least);
            }
            for &slot in &slots {
                assert_eq!(root(&mut forest.parents, slot), labels[slot as usize]);
            }
        }
    }
}
