use drystone_geom::{Aabb, Bvh, BvhItem};

use crate::ProxyFilter;
use crate::broad_phase::NOWHERE;
use crate::filter::Crowd;
use crate::lazy_tree::{Backlog, LazyTree};

/// A tree with more items than this is not built again for wear alone, since the pause would be felt.
const MOST_REBUILT: usize = 1 << 16;
/// Buffers longer than this are given back after use: a level is loaded once.
const MOST_KEPT: usize = 1 << 13;

/// A static or sleeping proxy.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub(crate) bounds: Aabb,
    pub(crate) filter: ProxyFilter,
}

impl Default for Record {
    fn default() -> Self {
        Self { bounds: NOWHERE, filter: ProxyFilter::default() }
    }
}

/// All the static proxies, or all the sleeping ones.
#[derive(Debug, Default)]
pub(crate) struct Resting {
    pub(crate) len: usize,
    /// May also cover proxies that have left.
    pub(crate) crowd: Crowd,
    /// The proxies that came or moved since the last update, and their boxes then.
    pub(crate) changes: Vec<(u32, Aabb)>,
    /// Its items are ids.
    lazy_tree: LazyTree,
}

impl Resting {
    pub(crate) fn note_edit(&mut self, id: u32) {
        let edited = &mut self.lazy_tree.edit().edited;
        if edited.len() == edited.capacity() && edited.len() > 2 * self.len {
            edited.sort_unstable();
            edited.dedup();
            edited.reserve(edited.len());
        }
        edited.push(id);
    }

    /// Ends an update.
    pub(crate) fn settle(&mut self) {
        empty(&mut self.changes);
    }

    /// `tree` is the source's.
    pub(crate) fn copy_from(&mut self, source: &Self, tree: &Bvh) {
        (self.len, self.crowd) = (source.len, source.crowd);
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
    let rebuild = edited.len() > tree.len() / 2 || (*wear > tree.len() && tree.len() <= MOST_REBUILT);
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
