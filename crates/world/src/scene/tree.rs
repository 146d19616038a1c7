//! The nodes and their links. Nothing here recurses, so a tree may be of any depth.

use std::sync::Arc;

use super::{Node, NodeId};
use crate::Error;
use crate::handle::Handle;

/// The two ends of a linked list of siblings.
#[derive(Clone, Copy, Default)]
struct SiblingList {
    first: Option<NodeId>,
    last: Option<NodeId>,
}

/// A node's position in the tree.
#[derive(Clone, Copy, Default)]
pub(super) struct TreePosition {
    pub(super) parent: Option<NodeId>,
    /// The sibling that comes after it.
    pub(super) next: Option<NodeId>,
}

#[derive(Clone)]
pub(super) struct Slot {
    id: NodeId,
    /// Shared with the authored copy of the tree until it is written.
    pub(super) node: Arc<Node>,
    pub(super) place: TreePosition,
    previous: Option<NodeId>,
    children: SiblingList,
    /// Changes whenever the node's geometry does, or the shape of its collider or instances.
    pub(super) shape_revision: u64,
    /// Changes with `shape_revision`, and whenever a shape is requested for it.
    pub(super) request: u64,
    /// It was hidden after its shapes had joined a body, so they stay.
    pub(super) stays_joined: bool,
}

#[derive(Clone, Default)]
pub(super) struct Tree {
    slots: Vec<Option<Slot>>,
    free: Vec<u32>,
    roots: SiblingList,
    /// The generation of the latest node. There is one counter for the whole tree, and not one for each slot, so that
    /// `stop` can carry it over to the earlier copy, where the ids issued during play then stay stale.
    pub(super) generation: u32,
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Slot;

    fn index(&self, id: NodeId) -> &Slot {
        self.slots[id.index()].as_ref().expect("the id was checked")
    }
}

impl std::ops::IndexMut<NodeId> for Tree {
    fn index_mut(&mut self, id: NodeId) -> &mut Slot {
        self.slots[id.index()].as_mut().expect("the id was checked")
    }
}

impl Tree {
    pub(super) fn get(&self, id: NodeId) -> Result<&Slot, Error> {
        let slot = self.slots.get(id.index()).and_then(Option::as_ref);
        slot.filter(|slot| slot.id == id).ok_or(Error::StaleNode(id))
    }

    /// The node whose id has this index.
    pub(super) fn id_at(&self, index: usize) -> Option<NodeId> {
        Some(self.slots.get(index)?.as_ref()?.id)
    }

    pub(super) fn contains(&self, id: NodeId) -> bool {
        self.get(id).is_ok()
    }

    pub(super) fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub(super) fn insert(&mut self, node: Node, parent: Option<NodeId>, shape_revision: u64) -> NodeId {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.generation = self.generation.checked_add(1).unwrap_or(1);
        let id = NodeId::new(slot, self.generation);
        let (node, place, children) = (Arc::new(node), TreePosition::default(), SiblingList::default());
        self.slots[id.index()] = Some(Slot {
            id,
            node,
            place,
            previous: None,
            children,
            shape_revision,
            request: shape_revision,
            stays_joined: false,
        });
        self.link(id, TreePosition { parent, next: None });
        id
    }

    /// Removes a node and all below it, and gives their ids, parents first.
    pub(super) fn remove(&mut self, id: NodeId) -> Vec<NodeId> {
        let removed: Vec<_> = self.subtree(id).collect();
        self.unlink(id);
        for id in removed.iter().rev() {
            self.slots[id.index()] = None;
            self.free.push(id.slot());
        }
        removed
    }

    pub(super) fn relink(&mut self, id: NodeId, place: TreePosition) {
        self.unlink(id);
        self.link(id, place);
    }

    fn link(&mut self, id: NodeId, place: TreePosition) {
        let previous = match place.next {
            Some(next) => self[next].previous.replace(id),
            None => self.ends_mut(place.parent).last.replace(id),
        };
        match previous {
            Some(previous) => self[previous].place.next = Some(id),
            None => self.ends_mut(place.parent).first = Some(id),
        }
        (self[id].place, self[id].previous) = (place, previous);
    }

    fn unlink(&mut self, id: NodeId) {
        let (TreePosition { parent, next }, previous) = (self[id].place, self[id].previous);
        match previous {
            Some(previous) => self[previous].place.next = next,
            None => self.ends_mut(parent).first = next,
        }
        match next {
            Some(next) => self[next].previous = previous,
            None => self.ends_mut(parent).last = previous,
        }
    }

    fn ends_mut(&mut self, parent: Option<NodeId>) -> &mut SiblingList {
        match parent {
            Some(parent) => &mut self[parent].children,
            None => &mut self.roots,
        }
    }

    /// The children of a node, or the roots.
    pub(super) fn children(&self, parent: Option<NodeId>) -> impl Iterator<Item = NodeId> {
        let first = parent.map_or(self.roots.first, |parent| self[parent].children.first);
        std::iter::successors(first, |&id| self[id].place.next)
    }

    /// A node and then its ancestors.
    pub(super) fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self[id].place.parent)
    }

    /// A node and all below it, parents first.
    pub(super) fn subtree(&self, top: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(top), move |&id| {
            let sibling = || self.ancestors(id).take_while(|&id| id != top).find_map(|id| self[id].place.next);
            self[id].children.first.or_else(sibling)
        })
    }

    /// Every node, parents first.
    pub(super) fn all(&self) -> impl Iterator<Item = NodeId> {
        self.children(None).flat_map(|root| self.subtree(root))
    }

    /// Wraps an error so that it names the node.
    #[cold]
    pub(super) fn error_at(&self, id: NodeId, cause: impl Into<Error>) -> Error {
        self[id].node.error_at(Some(id), cause)
    }
}
