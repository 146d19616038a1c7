use crate::scene::NodeId;

/// A map from nodes to values, stored as an array by the node's index.
#[derive(Clone)]
pub(super) struct PerNode<T>(Vec<Option<(NodeId, T)>>);

impl<T> Default for PerNode<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> PerNode<T> {
    pub(super) fn get(&self, id: NodeId) -> Option<&T> {
        self.0.get(id.index())?.as_ref().filter(|entry| entry.0 == id).map(|entry| &entry.1)
    }

    pub(super) fn get_mut(&mut self, id: NodeId) -> Option<&mut T> {
        self.0.get_mut(id.index())?.as_mut().filter(|entry| entry.0 == id).map(|entry| &mut entry.1)
    }

    pub(super) fn insert(&mut self, id: NodeId, value: T) {
        if self.0.len() <= id.index() {
            self.0.resize_with(id.index() + 1, || None);
        }
        self.0[id.index()] = Some((id, value));
    }

    pub(super) fn remove(&mut self, id: NodeId) -> Option<T> {
        self.0.get_mut(id.index())?.take_if(|entry| entry.0 == id).map(|entry| entry.1)
    }
}
