//! The static or the sleeping proxies: a tree, and a list of what has changed since the last update.

use drystone_geom::{Aabb, Bvh, BvhItem};

use crate::ProxyFilter;
use crate::broad_phase::NOWHERE;
use crate::filter::FilterSummary;
use crate::lazy_tree::{Backlog, LazyTree};
use crate::tolerances::{BULK_EDIT_SHARE, MAX_REBUILT_ITEMS};

/// Buffers longer than this are given back after use: a level is loaded once.
const MOST_KEPT: usize = 1 << 13;

/// A static or sleeping proxy.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RestingProxy {
    pub(crate) bounds: Aabb,
    pub(crate) filter: ProxyFilter,
}

impl Default for RestingProxy {
    fn default() -> Self {
        Self { bounds: NOWHERE, filter: ProxyFilter::default() }
    }
}

/// A resting proxy that was added or moved, and its box at the last update.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RestingChange {
    pub(crate) id: u32,
    pub(crate) before: Aabb,
}

/// All the static proxies, or all the sleeping ones.
#[derive(Debug, Default)]
pub(crate) struct RestingSet {
    pub(crate) len: usize,
    /// May also cover proxies that have left.
    pub(crate) filter_summary: FilterSummary,
    /// The proxies that were added or moved since the last update.
    pub(crate) changes: Vec<RestingChange>,
    /// Its items are ids.
    lazy_tree: LazyTree,
}

impl RestingSet {
    pub(crate) fn note_edit(&mut self, id: u32) {
        let edited = &mut self.lazy_tree.edit().edited;
        if edited.len() == edited.capacity() && edited.len() > 2 * self.len {
            edited.sort_unstable();
            edited.dedup();
            edited.reserve(edited.len());
        }
        edited.push(id);
    }

    /// Lists a proxy among the changes, and returns its index there.
    pub(crate) fn note_change(&mut self, id: u32, before: Aabb) -> usize {
        self.changes.push(RestingChange { id, before });
        self.changes.len() - 1
    }

    /// Ends an update.
    pub(crate) fn finish_update(&mut self) {
        empty(&mut self.changes);
    }

    /// `tree` is the source's.
    pub(crate) fn copy_from(&mut self, source: &Self, tree: &Bvh) {
        (self.len, self.filter_summary) = (source.len, source.filter_summary);
        self.changes.clone_from(&source.changes);
        self.lazy_tree.set(tree.clone());
    }

    /// `bounds_of` gives the box of each proxy in this set, and of no other.
    #[inline]
    pub(crate) fn tree(&self, bounds_of: impl Fn(u32) -> Option<Aabb>) -> &Bvh {
        self.lazy_tree.get(|tree, backlog| catch_up(tree, backlog, &bounds_of))
    }
}

#[cold]
fn catch_up(tree: &mut Bvh, backlog: &mut Backlog, bounds_of: &dyn Fn(u32) -> Option<Aabb>) {
    let Backlog { edited, items, wear, .. } = backlog;
    *wear += edited.len();
    let rebuild =
        edited.len() > tree.len() / BULK_EDIT_SHARE || (*wear > tree.len() && tree.len() <= MAX_REBUILT_ITEMS);
    if rebuild {
        edited.extend(tree.iter().map(|(id, _)| id));
    }
    edited.sort_unstable();
    edited.dedup();
    if rebuild {
        items.extend(edited.iter().filter_map(|&id| Some(BvhItem::new(id, bounds_of(id)?))));
        tree.rebuild(items);
        *wear = 0;
    } else {
        for &id in edited.iter() {
            match bounds_of(id) {
                Some(bounds) if tree.get(id) == Some(bounds) => {}
                Some(bounds) => tree.insert(id, bounds),
                None => _ = tree.remove(id),
            }
        }
    }
    empty(edited);
    empty(items);
}

fn empty<T>(buffer: &mut Vec<T>) {
    buffer.clear();
    if buffer.capacity() > MOST_KEPT {
        *buffer = Vec::new();
    }
}
