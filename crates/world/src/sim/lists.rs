//! Doubly linked lists of the things, such as pairs and joints, that have an end on each of two owners.
//!
//! These are the adjacency lists of a graph: each owner keeps the head of a list of the ends that are on it.

use bytemuck::{Pod, Zeroable};
use drystone_geom::simd::prefetch;
use drystone_solver::{PlainState, Renumbering};

/// The links of all the lists. An item's id is above 0, its ends are `2·id` and `2·id + 1`, and 0 ends a list.
#[derive(Default, PlainState)]
pub(super) struct LinkedLists {
    /// By item, and then by side.
    links: Vec<[Link; 2]>,
}

/// An end's neighbours in its list.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Link {
    previous: u32,
    next: u32,
}

/// The number that an end has once its item is renumbered.
pub(super) fn renumbered_end(end: u32, ids: &Renumbering) -> u32 {
    2 * ids.new_id(end / 2) + end % 2
}

/// A place in a list, which stays good when the item that it last gave is taken out.
pub(super) struct Cursor(pub u32);

impl Cursor {
    /// The next item, and which of its ends is in this list.
    #[inline]
    pub fn next(&mut self, lists: &LinkedLists) -> Option<(u32, usize)> {
        let end = self.0;
        (end != 0).then(|| {
            self.0 = lists.links[end as usize / 2][end as usize % 2].next;
            (end / 2, end as usize % 2)
        })
    }
}

impl LinkedLists {
    #[inline]
    pub fn prefetch(&self, id: u32) {
        prefetch(&self.links[id as usize]);
    }

    #[inline]
    fn link_of(&mut self, end: u32) -> &mut Link {
        &mut self.links[end as usize / 2][end as usize % 2]
    }

    /// Puts an item's end before `head`, and returns the list's new head.
    #[inline]
    pub fn link(&mut self, head: u32, id: u32, side: usize) -> u32 {
        if self.links.len() <= id as usize {
            super::put(&mut self.links, id, Zeroable::zeroed());
        }
        let end = 2 * id + side as u32;
        *self.link_of(end) = Link { previous: 0, next: head };
        if head != 0 {
            self.link_of(head).previous = end;
        }
        end
    }

    /// Takes an item's end out, and returns the list's new head if that has changed.
    #[inline]
    pub fn unlink(&mut self, id: u32, side: usize) -> Option<u32> {
        let Link { previous, next } = std::mem::replace(&mut self.links[id as usize][side], Zeroable::zeroed());
        if next != 0 {
            self.link_of(next).previous = previous;
        }
        if previous != 0 {
            self.link_of(previous).next = next;
        }
        (previous == 0).then_some(next)
    }

    /// An end that is in a list, if it is the head of that list.
    pub fn as_head(&self, id: u32, side: usize) -> Option<u32> {
        (self.links[id as usize][side].previous == 0).then_some(2 * id + side as u32)
    }

    /// The owners must renumber their heads too.
    pub fn renumber(&mut self, ids: &Renumbering) {
        ids.compact(&mut self.links);
        for Link { previous, next } in self.links.as_flattened_mut() {
            (*previous, *next) = (renumbered_end(*previous, ids), renumbered_end(*next, ids));
        }
    }
}
