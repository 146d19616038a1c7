//! A tree whose edits are deferred until it is searched.

use std::sync::{Mutex, OnceLock, PoisonError};

use drystone_geom::{Bvh, BvhItem};

/// A tree that takes note of edits, and carries them out when it is next searched, by whichever thread that is.
///
/// Its shape therefore depends on when it was searched. Nothing may depend on the order in which it gives items.
#[derive(Debug, Default)]
pub(crate) struct LazyTree {
    /// Holds the tree while it is up to date.
    current: OnceLock<Bvh>,
    backlog: Mutex<Backlog>,
}

#[derive(Debug, Default)]
pub(crate) struct Backlog {
    /// Holds the tree while it is out of date.
    tree: Option<Bvh>,
    /// The items that have come, gone or moved, perhaps with repeats.
    pub(crate) edited: Vec<u32>,
    /// Whether more were edited than are listed.
    pub(crate) overflowed: bool,
    /// The edits carried out since the tree was built, each of which makes it a little worse.
    pub(crate) wear: usize,
    /// What [`Bvh::refit`] gave when it was built.
    pub(crate) built_area: f32,
    pub(crate) items: Vec<BvhItem>,
}

impl LazyTree {
    /// Marks the tree as out of date.
    #[inline]
    pub(crate) fn edit(&mut self) -> &mut Backlog {
        let backlog = self.backlog.get_mut().unwrap_or_else(PoisonError::into_inner);
        if let Some(tree) = self.current.take() {
            backlog.tree = Some(tree);
        }
        backlog
    }

    pub(crate) fn has_overflowed(&mut self) -> bool {
        self.backlog.get_mut().unwrap_or_else(PoisonError::into_inner).overflowed
    }

    #[inline]
    pub(crate) fn get(&self, catch_up: impl FnOnce(&mut Bvh, &mut Backlog)) -> &Bvh {
        self.current.get_or_init(|| {
            let mut backlog = self.backlog.lock().unwrap_or_else(PoisonError::into_inner);
            let mut tree = backlog.tree.take().unwrap_or_default();
            catch_up(&mut tree, &mut backlog);
            backlog.edited.clear();
            backlog.overflowed = false;
            tree
        })
    }

    /// Takes over a tree that is up to date.
    pub(crate) fn set(&mut self, tree: Bvh) {
        let backlog = self.edit();
        (backlog.tree, backlog.overflowed) = (None, false);
        backlog.edited.clear();
        self.current = tree.into();
    }
}
