//! Linked lists of the things, such as pairs and joints, that have an end on each of two owners.

use drystone_geom::simd::prefetch;
use drystone_solver::flat_fields;

/// The links of all the lists. An item's id is above 0, its ends are `2·id` and `2·id + 1`, and 0 ends a list.
#[derive(Default)]
pub(super) struct Chains {
    /// By end: the previous and the next.
    links: Vec<[u32; 2]>,
}

flat_fields!(Chains: links);

/// A place in a list, which stays good when the item that it last gave is taken out.
pub(super) struct Cursor(pub u32);

impl Cursor {
    /// The next item, and which of its ends is in this list.
    #[inline]
    pub fn next(&mut self, chains: &Chains) -> Option<(u32, usize)> {
        let end = self.0;
        (end != 0).then(|| {
            self.0 = chains.links[end as usize][1];
            (end / 2, end as usize % 2)
        })
    }
}

impl Chains {
    #[inline]
    pub fn prefetch(&self, id: u32) {
        prefetch(&self.links[2 * id as usize]);
    }

    /// Puts an item's end before `head`, and returns the list's new head.
    #[inline]
    pub fn link(&mut self, head: u32, id: u32, side: usize) -> u32 {
        let end = 2 * id + side as u32;
        super::put(&mut self.links, end, [0, head]);
        if head != 0 {
            self.links[head as usize][0] = end;
        }
        end
    }

    /// Takes an item's end out, and returns the list's new head if that has changed.
    #[inline]
    pub fn unlink(&mut self, id: u32, side: usize) -> Option<u32> {
        let [previous, next] = self.links[2 * id as usize + side];
        if next != 0 {
            self.links[next as usize][0] = previous;
        }
        if previous != 0 {
            self.links[previous as usize][1] = next;
        }
        (previous == 0).then_some(next)
    }
}
