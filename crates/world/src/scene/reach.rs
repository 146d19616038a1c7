//! Reaching from nodes to what they have in the world, and back.

use glam::{DVec3, Vec3};

use super::{NodeId, Scene};
use crate::{
    BodyHandle, BodyMut, BodyRef, CharacterHandle, CharacterMut, CharacterRef, ColliderHandle, Error, InstanceChanges,
    InstancesHandle, JointHandle, Warning, World,
};

impl Scene {
    /// The world, if anything has needed one yet.
    pub fn world(&self) -> Option<&World> {
        self.live.as_ref().map(|live| &live.world)
    }

    /// The world, which is made now if there is none: for queries, forces, and bodies of your own.
    ///
    /// Step it through the scene, and change what belongs to a node through the node. A setting that you change
    /// here stays until the node's own value for it changes.
    pub fn world_mut(&mut self) -> Result<&mut World, Error> {
        Ok(&mut self.start()?.world)
    }

    /// The body that a node has, or else its nearest ancestor's. If there is one, this makes the world.
    pub fn body_of(&mut self, node: NodeId) -> Result<Option<BodyHandle>, Error> {
        let Some(owner) = self.owner(node)? else { return Ok(None) };
        Ok(self.start()?.owned_body(owner))
    }

    /// The body of [`body_of`](Self::body_of), for reading. This makes no world, so there is none until something has.
    pub fn body(&self, node: NodeId) -> Result<Option<BodyRef<'_>>, Error> {
        let owner = self.context_of(node)?.nearest_owner(node);
        Ok(self.live.as_ref().and_then(|live| live.world.body(live.owned_body(owner?)?).ok()))
    }

    /// The character at a node or above it. If there is one, this makes the world.
    pub fn character_of(&mut self, node: NodeId) -> Result<Option<CharacterHandle>, Error> {
        self.graph.tree.get(node)?;
        let Some(owner) = self.graph.context(node).character else { return Ok(None) };
        Ok(self.start()?.character_handle(owner))
    }

    /// The character of [`character_of`](Self::character_of), for reading. This makes no world, so there is none until
    /// something has.
    pub fn character(&self, node: NodeId) -> Result<Option<CharacterRef<'_>>, Error> {
        let owner = self.context_of(node)?.character;
        Ok(self.live.as_ref().and_then(|live| live.world.character(live.character_handle(owner?)?).ok()))
    }

    /// The character of [`character_of`](Self::character_of), for steering. A node without one is an error.
    pub fn character_mut(&mut self, node: NodeId) -> Result<CharacterMut<'_>, Error> {
        let Some(character) = self.character_of(node)? else {
            return Err(self
                .graph
                .tree
                .error_at(node, Error::invalid("character", "there is none at or above this node")));
        };
        self.world_mut()?.character_mut(character)
    }

    /// The body of [`body_of`](Self::body_of), for changing. A node without one is an error.
    pub fn body_mut(&mut self, node: NodeId) -> Result<BodyMut<'_>, Error> {
        let Some(body) = self.body_of(node)? else {
            return Err(self
                .graph
                .tree
                .error_at(node, Error::invalid("rigidBody", "there is none at or above this node")));
        };
        self.world_mut()?.body_mut(body)
    }

    /// Pushes a node's body at its centre of mass, in N·s.
    pub fn apply_impulse(&mut self, node: NodeId, impulse: impl Into<Vec3>) -> Result<(), Error> {
        self.body_mut(node)?.apply_impulse(impulse)
    }

    /// Pushes a node's body at a point in the world, in N·s.
    pub fn apply_impulse_at(
        &mut self,
        node: NodeId,
        impulse: impl Into<Vec3>,
        point: impl Into<Vec3>,
    ) -> Result<(), Error> {
        self.body_mut(node)?.apply_impulse_at(impulse, point)
    }

    /// [`apply_impulse_at`](Self::apply_impulse_at) in double precision.
    pub fn apply_impulse_at_f64(
        &mut self,
        node: NodeId,
        impulse: impl Into<Vec3>,
        point: impl Into<DVec3>,
    ) -> Result<(), Error> {
        self.body_mut(node)?.apply_impulse_at_f64(impulse, point)
    }

    /// The collider that a node's shape is, or is a child of. This makes the world.
    pub fn collider_of(&mut self, node: NodeId) -> Result<Option<ColliderHandle>, Error> {
        self.graph.tree.get(node)?;
        Ok(self.start()?.collider_handle(node))
    }

    /// The world's joint for one of a node's [`joints`](super::Node::joints). There is none if neither end can move, or both
    /// are on one body. This makes the world.
    pub fn joint_of(&mut self, node: NodeId, index: usize) -> Result<Option<JointHandle>, Error> {
        self.graph.tree.get(node)?;
        Ok(self.start()?.joint_handle(node, index))
    }

    /// The world's set for a node's [`instances`](super::Node#structfield.instances). This makes the world.
    pub fn instances_of(&mut self, node: NodeId) -> Result<Option<InstancesHandle>, Error> {
        self.graph.tree.get(node)?;
        Ok(self.start()?.instances_handle(node))
    }

    /// Which of a node's matrices the last [`update`](Self::update) or [`step`](Self::step) wrote, and their bounds.
    /// `None` unless the node has instances that can move, and there has been an update.
    pub fn instance_changes(&self, node: NodeId) -> Option<InstanceChanges<'_>> {
        self.live.as_ref()?.instance_changes(node)
    }

    /// The node that a body was made for.
    pub fn node_of_body(&self, body: BodyHandle) -> Option<NodeId> {
        let live = self.live.as_ref()?;
        let of_instance = || self.node_of_collider(live.world.body(body).ok()?.colliders().next()?);
        live.node_of_body(body).or_else(of_instance)
    }

    /// The node that a collider was made for, as for the hit of a query.
    pub fn node_of_collider(&self, collider: ColliderHandle) -> Option<NodeId> {
        self.live.as_ref()?.collisions.node_of(collider).filter(|&node| self.graph.tree.contains(node))
    }

    /// What may not be as was meant, found while making bodies and stepping. Each also goes to the `log` crate.
    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        self.live.iter().flat_map(|live| live.warnings.values().chain(live.world.warnings()))
    }

    /// The nearest node at or above this one that has a body.
    pub(super) fn owner(&mut self, node: NodeId) -> Result<Option<NodeId>, Error> {
        self.graph.tree.get(node)?;
        Ok(self.graph.context(node).nearest_owner(node))
    }
}
