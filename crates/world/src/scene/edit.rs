//! Changing the tree. Each edit is made in the tree and then synced to the world, if there is one. If that fails, the
//! edit is undone.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::live::TransformEdit;
use super::{Collider, Node, NodeId, Scene};
use crate::desc::check;
use crate::{Error, ShapeSource};

/// A promise of a shape that is still being made, such as a heightfield from an image that is loading.
/// See [`Scene::request_shape`].
#[derive(Debug)]
pub struct ShapeRequest {
    node: NodeId,
    revision: u64,
}

impl Scene {
    /// Adds a node at the top of the tree.
    pub fn add(&mut self, node: Node) -> Result<NodeId, Error> {
        self.insert(None, node)
    }

    /// Adds a node as the last child of another.
    pub fn add_child(&mut self, parent: NodeId, node: Node) -> Result<NodeId, Error> {
        self.graph.tree.get(parent)?;
        self.insert(Some(parent), node)
    }

    fn insert(&mut self, parent: Option<NodeId>, mut node: Node) -> Result<NodeId, Error> {
        self.check(&mut node, &Node::new()).map_err(|error| node.error_at(None, error))?;
        let revision = self.next_revision();
        let id = self.graph.tree.insert(node, parent, revision);
        self.sync(id, TransformEdit::None, None).map(|()| id).inspect_err(|_| drop(self.graph.tree.remove(id)))
    }

    /// Removes a node and all below it, with their bodies and joints.
    pub fn remove(&mut self, node: NodeId) -> Result<(), Error> {
        self.graph.tree.get(node)?;
        let removed = self.graph.tree.remove(node);
        removed.iter().for_each(|&id| self.graph.picker.touch(id));
        match &mut self.live {
            Some(live) => live.sync(&mut self.graph, &removed, TransformEdit::None, None),
            None => Ok(()),
        }
    }

    /// Changes a node. It takes effect at once, also during play, and touches only what differs: poses, velocities
    /// and contacts stay, and an equal shape is not built again. If the result is refused, the node is as it was.
    pub fn edit(&mut self, node: NodeId, change: impl FnOnce(&mut Node)) -> Result<(), Error> {
        let mut edited = self.node(node)?.clone();
        change(&mut edited);
        self.replace(node, edited, TransformEdit::Edited)
    }

    /// Sets a node's position and rotation in its parent's space. During play that drives a kinematic body there,
    /// and is overwritten at the next update for a dynamic one: [`teleport`](Self::teleport) that instead.
    pub fn set_pose(&mut self, node: NodeId, position: impl Into<Vec3>, rotation: Quat) -> Result<(), Error> {
        self.set_pose_f64(node, position.into().as_dvec3(), rotation)
    }

    /// [`set_pose`](Self::set_pose) in double precision.
    pub fn set_pose_f64(&mut self, node: NodeId, position: impl Into<DVec3>, rotation: Quat) -> Result<(), Error> {
        let position = position.into();
        self.edit(node, |node| (node.position, node.rotation) = (position, rotation))
    }

    /// Puts the body that a node has or belongs to at a pose in the world, at once. It keeps its velocity.
    pub fn teleport(&mut self, node: NodeId, position: impl Into<Vec3>, rotation: Quat) -> Result<(), Error> {
        self.teleport_f64(node, position.into().as_dvec3(), rotation)
    }

    /// [`teleport`](Self::teleport) in double precision.
    pub fn teleport_f64(&mut self, node: NodeId, position: impl Into<DVec3>, rotation: Quat) -> Result<(), Error> {
        let owner = self.owner(node)?.unwrap_or(node);
        let frame = self.graph.parent_frame(owner);
        let local = |position| {
            let local =
                frame.local_pose(check::position("position", position)?, check::rotation("rotation", rotation)?);
            local.ok_or_else(|| Error::invalid("scale", "it is zero above this node, so the node can be nowhere else"))
        };
        let (position, rotation) = local(position.into()).map_err(|error| self.graph.tree.error_at(owner, error))?;
        let moved = Node { position, rotation, ..self.node(owner)?.clone() };
        self.replace(owner, moved, TransformEdit::Teleported(owner))
    }

    /// Announces that a node's collider will get a shape that is not ready yet. The node keeps the shape that it has
    /// until [`deliver_shape`](Self::deliver_shape). A later request or change of shape makes this request void, so
    /// of several images for one heightfield the last one asked for wins, in whatever order they load.
    pub fn request_shape(&mut self, node: NodeId) -> Result<ShapeRequest, Error> {
        self.graph.tree.get(node)?;
        let revision = self.next_revision();
        self.graph.tree[node].request = revision;
        Ok(ShapeRequest { node, revision })
    }

    /// Gives a node's collider the shape that was requested, and says whether it was still wanted.
    /// A shape that was requested before play is still there after [`stop`](Self::stop).
    pub fn deliver_shape(&mut self, request: ShapeRequest, shape: impl Into<ShapeSource>) -> Result<bool, Error> {
        let (ShapeRequest { node: id, revision }, shape) = (request, shape.into());
        let give = |node: &mut Node| node.collider.get_or_insert_with(Collider::default).shape = Some(shape.clone());
        let is_wanted = self.graph.tree.get(id).is_ok_and(|slot| slot.request == revision);
        if is_wanted {
            self.edit(id, give)?;
        }
        let shape_revision = self.next_revision();
        if let Some(authored) = &mut self.authored
            && authored.get(id).is_ok_and(|slot| slot.request == revision)
        {
            give(Arc::make_mut(&mut authored[id].node));
            authored[id].shape_revision = shape_revision;
        }
        Ok(is_wanted)
    }

    fn replace(&mut self, id: NodeId, mut node: Node, motion: TransformEdit) -> Result<(), Error> {
        let before = self.graph.tree[id].clone();
        self.check(&mut node, &before.node).map_err(|error| node.error_at(Some(id), error))?;
        let motion = if motion == TransformEdit::Edited && node.has_transform_of(&before.node) {
            TransformEdit::None
        } else {
            motion
        };
        let revision = (!has_same_shapes(&node, &before.node)).then(|| self.next_revision());
        let is_hiding = before.node.visible && !node.visible && (self.is_playing() || self.live.is_some());
        let has_joined =
            is_hiding && before.place.parent.is_some_and(|parent| self.graph.context(parent).body.is_some());

        let slot = &mut self.graph.tree[id];
        slot.stays_joined = !node.visible && (before.stays_joined || has_joined);
        slot.node = Arc::new(node);
        if let Some(revision) = revision {
            (slot.shape_revision, slot.request) = (revision, revision);
        }
        self.graph.contexts.invalidate();
        self.sync(id, motion, Some(&before.node)).inspect_err(|_| {
            self.graph.tree[id] = before;
            self.graph.contexts.invalidate();
        })
    }

    /// Checks a node's values, and that the nodes it has come to name exist.
    fn check(&self, node: &mut Node, before: &Node) -> Result<(), Error> {
        fn named(node: &Node) -> impl Iterator<Item = NodeId> {
            let ends = node.joints.iter().flat_map(|joint| [joint.first, joint.second]);
            ends.chain(node.linked_nodes()).chain(node.collider.as_ref().and_then(|collider| collider.reported_as))
        }
        node.validate()?;
        let stale = named(node).find(|&id| !self.graph.tree.contains(id) && !named(before).any(|old| old == id));
        stale.map_or(Ok(()), |id| Err(Error::StaleNode(id)))
    }

    /// Brings the world into line with a node and all below it, or makes the world if they are the first to need it.
    /// `earlier` is the node as it was, if it has been edited.
    pub(super) fn sync(&mut self, top: NodeId, motion: TransformEdit, earlier: Option<&Node>) -> Result<(), Error> {
        self.graph.picker.touch(top);
        if self.live.is_none() && !self.is_playing() {
            return Ok(());
        }
        let nodes: Vec<_> = self.graph.tree.subtree(top).collect();
        match &mut self.live {
            Some(live) => live.sync(&mut self.graph, &nodes, motion, earlier),
            None => self.start_if_needed(&nodes),
        }
    }

    pub(super) fn next_revision(&mut self) -> u64 {
        self.revision += 1;
        self.revision
    }
}

fn has_same_shapes(first: &Node, second: &Node) -> bool {
    first.has_collider_shape_of(second)
        && first.geometry == second.geometry
        && first.instance_collider() == second.instance_collider()
}
