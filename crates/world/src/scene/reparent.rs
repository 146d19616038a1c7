//! Moving a node to another place in the tree.

use std::sync::Arc;

use super::frame::Frame;
use super::live::TransformEdit;
use super::tree::TreePosition;
use super::{Node, NodeId, Scene};
use crate::Error;

impl Scene {
    /// Makes a node the last child of another, or a root. It keeps its transform in its parent, and so moves unless
    /// physics holds it. Making a node its own ancestor is an error.
    pub fn set_parent(&mut self, node: NodeId, parent: impl Into<Option<NodeId>>) -> Result<(), Error> {
        let parent = parent.into();
        if self.is_another_parent(node, parent)? {
            self.relink(node, parent, self.graph.tree[node].node.clone(), TransformEdit::Edited)?;
        }
        Ok(())
    }

    /// Like [`set_parent`](Self::set_parent), but the node stays just as it is in the world: it gets the position,
    /// rotation and scale that keep its [`world_matrix`](Self::world_matrix), mirroring included. During play its body
    /// keeps its handle and its motion.
    ///
    /// It is an error if no transform can do that: if the parent's scale in the world is zero on an axis, or if the
    /// node would have to be sheared in its parent's space. That is so when a node is turned at an odd angle to an uneven
    /// scale that it comes under or leaves.
    ///
    /// ```
    /// use drystone::prelude::*;
    /// use drystone::scene::*;
    ///
    /// let mut scene = Scene::new();
    /// let cart = scene.add(Node::new().position([10.0, 0.0, 0.0]).scale(2.0))?;
    /// let barrel = scene.add(Node::new().position([12.0, 1.0, 0.0]))?;
    /// scene.set_parent_keeping_world_pose(barrel, cart)?;
    /// assert_eq!(scene.node(barrel)?.position, DVec3::new(1.0, 0.5, 0.0));
    /// assert_eq!(scene.node(barrel)?.scale, Vec3::splat(0.5));
    /// # Ok::<(), drystone::Error>(())
    /// ```
    pub fn set_parent_keeping_world_pose(
        &mut self,
        node: NodeId,
        parent: impl Into<Option<NodeId>>,
    ) -> Result<(), Error> {
        let parent = parent.into();
        if !self.is_another_parent(node, parent)? {
            return Ok(());
        }
        let world = self.graph.context(node).world;
        let frame = parent.map_or(Frame::IDENTITY, |parent| self.graph.context(parent).world);
        let tree = &self.graph.tree;
        let placed = placed(&tree[node].node, &frame, &world).map_err(|error| tree.error_at(node, error))?;
        // Nothing moves in the world, so no body is teleported or sent anywhere.
        self.relink(node, parent, Arc::new(placed), TransformEdit::None)
    }

    /// Checks that a node can have this parent, and says whether it has another one so far.
    fn is_another_parent(&self, node: NodeId, parent: Option<NodeId>) -> Result<bool, Error> {
        let tree = &self.graph.tree;
        let before = tree.get(node)?.place;
        if let Some(parent) = parent {
            tree.get(parent)?;
            if tree.ancestors(parent).any(|above| above == node) {
                let cycle = Error::invalid("parent", "it is this node or below it, which makes a cycle");
                return Err(tree.error_at(node, cycle));
            }
        }
        Ok(parent != before.parent)
    }

    /// Puts a node under a parent as `placed`, which differs from it at most in its transform.
    fn relink(
        &mut self,
        node: NodeId,
        parent: Option<NodeId>,
        placed: Arc<Node>,
        motion: TransformEdit,
    ) -> Result<(), Error> {
        let tree = &mut self.graph.tree;
        let (place, before) = (tree[node].place, std::mem::replace(&mut tree[node].node, placed));
        tree.relink(node, TreePosition { parent, next: None });
        let stayed_joined = std::mem::take(&mut tree[node].stays_joined);
        self.graph.contexts.invalidate();
        self.sync(node, motion, None).inspect_err(|_| {
            self.graph.tree.relink(node, place);
            let slot = &mut self.graph.tree[node];
            (slot.node, slot.stays_joined) = (before, stayed_joined);
            self.graph.contexts.invalidate();
        })
    }
}

/// The node with the transform that gives it the frame `world` under a parent.
fn placed(node: &Node, parent: &Frame, world: &Frame) -> Result<Node, Error> {
    let Some((position, rotation)) = parent.local_pose(world.position, world.rotation.as_quat()) else {
        return Err(Error::invalid("parent", "its scale is zero, so nothing below it can keep its pose in the world"));
    };
    let Some(scale) = parent.local_scale(rotation, world) else {
        let problem = "to keep its pose in the world the node would have to be sheared, since it is turned at an odd \
            angle to the uneven scale of this parent or of its present one";
        return Err(Error::invalid("parent", problem));
    };
    let mut placed = Node { position, rotation, scale, ..node.clone() };
    placed.validate().map(|()| placed)
}
