//! From the bodies' poses back to the nodes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::targets::rotations_differ;
use super::{Live, pairs_of};
use crate::scene::{Graph, NodeId};
use crate::{BodyKind, Error};

/// A node is left alone until it is this far from its body, in metres or in the parts of a quaternion.
const WRITE_TOLERANCE: f32 = 1e-6;

#[derive(Clone, Default)]
pub(in crate::scene) struct WriteBack {
    /// What the last write-back changed.
    pub(in crate::scene) moved: Vec<NodeId>,
    /// Nodes that an edit has moved away from their bodies, and that must be written even if the body has not moved.
    pub(super) rewrite: Vec<NodeId>,
    /// Nodes that were put somewhere together with their bodies.
    pub(super) teleported: Vec<NodeId>,
    /// Nodes below another body, shallowest first. A node's pose is relative to its parent, so it is written after it.
    waiting: BinaryHeap<Reverse<(u32, u64, NodeId)>>,
}

impl Live {
    /// `fraction` is how far the poses lie between the last two steps.
    pub(in crate::scene) fn write_back(&mut self, graph: &mut Graph, fraction: f32) -> Result<(), Error> {
        let mut due = std::mem::take(&mut self.written.rewrite);
        due.extend(self.world.moved().iter().filter_map(|&body| self.node_of_body(body)));
        self.written.moved.clear();
        self.written.moved.extend(self.written.teleported.drain(..).filter(|&id| graph.tree.contains(id)));
        graph.contexts.invalidate();
        for id in due.drain(..) {
            match self.outer.get(id).copied() {
                Some((outer, number)) => self.written.waiting.push(Reverse((outer.depth, number, id))),
                None if self.write_node(graph, id, fraction) => self.queue_nested(id),
                None => {}
            }
        }
        self.written.rewrite = due;

        let mut last = None;
        while let Some(Reverse((.., id))) = self.written.waiting.pop() {
            if last.replace(id) != Some(id) {
                if !self.move_with_parent(graph, id)? {
                    self.write_node(graph, id, fraction);
                }
                self.queue_nested(id);
            }
        }
        self.write_followers(graph, fraction);
        self.write_instances(graph);
        self.written.moved.sort_unstable();
        self.written.moved.dedup();
        Ok(())
    }

    fn queue_nested(&mut self, id: NodeId) {
        let by_depth = |inner| self.outer.get(inner).map(|&(outer, number)| Reverse((outer.depth, number, inner)));
        self.written.waiting.extend(pairs_of(&self.nested, id).filter_map(by_depth));
    }

    /// Puts a node where its body is, and says whether that changed it.
    fn write_node(&mut self, graph: &mut Graph, id: NodeId, fraction: f32) -> bool {
        self.pose_to_write(id, fraction)
            .is_some_and(|(position, rotation)| self.put_node(graph, id, position, rotation))
    }

    /// Puts a node at a pose in the world, and says whether that changed it.
    pub(super) fn put_node(&mut self, graph: &mut Graph, id: NodeId, position: DVec3, rotation: Quat) -> bool {
        let frame = graph.parent_frame(id);
        let Some((position, rotation)) = frame.local_pose(position, rotation) else { return false };
        let node = &mut graph.tree[id].node;
        let turned = rotations_differ(rotation, node.rotation, WRITE_TOLERANCE);
        if !turned && frame.scaled(position - node.position).abs().max_element() <= f64::from(WRITE_TOLERANCE) {
            return false;
        }
        let node = Arc::make_mut(node);
        (node.position, node.rotation) = (position, rotation);
        if node.body_kind() != Some(BodyKind::Static) {
            self.written.moved.push(id);
        }
        graph.picker.touch(id);
        true
    }

    /// Where a node belongs in the world, unless its body is following it.
    fn pose_to_write(&mut self, id: NodeId, fraction: f32) -> Option<(DVec3, Quat)> {
        if let Some(character) = self.characters.get(id) {
            return Some(character.node_pose(&self.world.body(character.body).ok()?, fraction));
        }
        let bound = self.bodies.get_mut(id)?;
        let body = self.world.body(bound.handle).ok()?;
        bound.target.take_if(|target| !self.targets.is_pending(bound.handle) && !target.is_reached_by(&body));
        bound.target.is_none().then(|| (body.position_at_f64(fraction), body.pose_at(fraction).rotation))
    }

    /// A body above this node has moved. Moves the node's instances, and its static or kinematic body, along with it, and
    /// says whether the body was moved.
    fn move_with_parent(&mut self, graph: &mut Graph, id: NodeId) -> Result<bool, Error> {
        // Asking for the node's own context would cache it, and it would be stale once the node is written.
        let frame = graph.parent_frame(id).child(&graph.tree[id].node);
        self.move_set(id, frame.matrix());
        let (Some(handle), Some(bound)) = (self.body_handle(id), self.bodies.get_mut(id)) else { return Ok(false) };
        let desc = &bound.plan.desc;
        let has_velocity = desc.velocity != Vec3::ZERO || desc.angular_velocity != Vec3::ZERO;
        let is_detached = graph.tree[id].node.rigid_body.as_ref().is_some_and(|body| body.detached);
        let mut body = self.world.body_mut(handle)?;
        match desc.kind {
            BodyKind::Static => body.teleport_f64(frame.position, frame.rotation.as_quat())?,
            BodyKind::Kinematic if !has_velocity && !is_detached => {
                bound.target = Some(self.targets.send(&mut body, frame.position, frame.rotation.as_quat())?);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
