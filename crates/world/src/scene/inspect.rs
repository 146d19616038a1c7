//! Reading the tree.

use glam::{DMat4, Mat4};

use super::{Context, Node, NodeId, Scene};
use crate::Error;

impl Scene {
    /// A node.
    pub fn node(&self, node: NodeId) -> Result<&Node, Error> {
        Ok(&self.graph.tree.get(node)?.node)
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.graph.tree.len()
    }

    /// Every node, parents first.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.graph.tree.all().map(|id| (id, &*self.graph.tree[id].node))
    }

    /// The first node with this name. It looks at every node, so keep the id.
    pub fn node_named(&self, name: &str) -> Option<NodeId> {
        self.nodes().find(|(_, node)| node.name.as_deref() == Some(name)).map(|(id, _)| id)
    }

    /// The nodes at the top of the tree.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.graph.tree.children(None)
    }

    /// A node's parent, unless it is a root.
    pub fn parent(&self, node: NodeId) -> Result<Option<NodeId>, Error> {
        Ok(self.graph.tree.get(node)?.place.parent)
    }

    /// A node's children, in the order that they were added.
    pub fn children(&self, node: NodeId) -> Result<impl Iterator<Item = NodeId>, Error> {
        self.graph.tree.get(node).map(|_| self.graph.tree.children(Some(node)))
    }

    /// A node's transform in the world.
    pub fn world_matrix(&self, node: NodeId) -> Result<Mat4, Error> {
        self.world_matrix_f64(node).map(|matrix| matrix.as_mat4())
    }

    /// [`world_matrix`](Self::world_matrix) in double precision.
    pub fn world_matrix_f64(&self, node: NodeId) -> Result<DMat4, Error> {
        Ok(self.context_of(node)?.world.matrix())
    }

    pub(super) fn context_of(&self, node: NodeId) -> Result<Context, Error> {
        self.graph.tree.get(node).map(|_| Context::of(node, &self.graph.tree, &self.graph.settings))
    }
}
