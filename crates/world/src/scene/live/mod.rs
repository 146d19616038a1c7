//! The world of a scene, and what ties it to the nodes.
//!
//! Syncing the world with an edit has two phases. `plan` works out what the nodes should have, builds their shapes, and can fail.
//! The rest then changes the world where it differs from the plan.

/// Calls the setter of each field that differs between two descriptors. A field that has not changed is left alone,
/// so that what was set through the world stays.
macro_rules! write_changes {
    ($target:ident, $old:expr, $new:expr; checked { $($checked:ident: $try_set:ident),* $(,)? } $($field:ident: $set:ident),* $(,)?) => {
        $(if $old.$checked != $new.$checked {
            $target.$try_set($new.$checked)?;
        })*
        $(if $old.$field != $new.$field {
            $target.$set($new.$field);
        })*
    };
}

mod bodies;
mod characters;
mod colliders;
mod instances;
mod joints;
mod machines;
mod plan;
mod shapes;
mod table;
mod targets;
mod write_back;

use std::collections::{BTreeMap, BTreeSet};

use bodies::BoundBody;
use colliders::{BoundChild, BoundCollider};
pub(super) use machines::{Made, Place};
use plan::{EnclosingBody, NodePlan};
use table::PerNode;

use super::collisions::Collisions;
use super::{Graph, Node, NodeId};
use crate::world::ShapeBudget;
use crate::{BodyHandle, ColliderHandle, Error, ShapeCache, Warning, WarningKind, World};

/// What an edit did to the transforms of the nodes that are being synced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TransformEdit {
    None,
    /// A transform or a parent was changed.
    Edited,
    /// The same, and this node's body goes along even if physics owns its pose.
    Teleported(NodeId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Body,
    Collider,
}

#[derive(Clone)]
pub(super) struct Live {
    pub(super) world: World,
    pub(super) is_playing: bool,
    /// The current warnings: at most one for each node's body, and one for its collider.
    pub(super) warnings: BTreeMap<(NodeId, Part), Warning>,
    pub(super) collisions: Collisions,
    pub(super) written: write_back::WriteBack,
    pub(super) targets: targets::Targets,
    /// The part of a step that the last update left over.
    pub(super) time_left: f32,
    /// Limits the memory of the shapes, while the world is made from input that is not trusted.
    pub(super) budget: Option<ShapeBudget>,
    cache: ShapeCache,
    bodies: PerNode<BoundBody>,
    /// By the index of the body's handle.
    body_nodes: Vec<Option<(BodyHandle, NodeId)>>,
    colliders: PerNode<BoundCollider>,
    children: PerNode<BoundChild>,
    joints: joints::Joints,
    machines: machines::Machines,
    sets: instances::Sets,
    characters: PerNode<characters::BoundCharacter>,
    /// Pairs of an outer and an inner node. The inner one has bodies of its own, and the outer one is the nearest rigid
    /// body or character above it.
    nested: BTreeSet<(NodeId, NodeId)>,
    /// For each inner node, its outer one and a serial number that orders the inner nodes of one depth.
    outer: PerNode<(EnclosingBody, u64)>,
    nested_count: u64,
}

impl Live {
    pub(super) fn new(world: World, is_playing: bool) -> Self {
        Self {
            world,
            is_playing,
            warnings: BTreeMap::new(),
            collisions: Collisions::default(),
            written: write_back::WriteBack::default(),
            targets: targets::Targets::default(),
            time_left: 0.0,
            budget: None,
            cache: ShapeCache::new(),
            bodies: PerNode::default(),
            body_nodes: Vec::new(),
            colliders: PerNode::default(),
            children: PerNode::default(),
            joints: joints::Joints::default(),
            machines: machines::Machines::default(),
            sets: instances::Sets::default(),
            characters: PerNode::default(),
            nested: BTreeSet::new(),
            outer: PerNode::default(),
            nested_count: 0,
        }
    }

    /// Brings the world into line with some whole branches of the tree, given parents first. Nodes that are no longer
    /// in the tree lose what they had. An error has changed nothing.
    ///
    /// `earlier` is the first of the nodes as it was, if that one has been edited.
    pub(super) fn sync(
        &mut self,
        graph: &mut Graph,
        nodes: &[NodeId],
        motion: TransformEdit,
        earlier: Option<&Node>,
    ) -> Result<(), Error> {
        let mut shapes = shapes::ShapeBuilder::default();
        let plan = |&id| self.plan(graph, id, &mut shapes).map_err(|error| graph.tree.error_at(id, error));
        let mut plans = nodes.iter().map(plan).collect::<Result<Vec<_>, _>>()?;
        let joints = self.joints.plan(graph, nodes)?;
        let machines = self.plan_machines(graph, nodes.iter().copied().chain(joints.iter().map(|plan| plan.0)))?;
        let followers = self.plan_followers(graph, nodes)?;
        self.add_sets(graph, &mut plans, earlier)?;

        // The bodies whose colliders come, go or change.
        let mut reshaped = BTreeSet::new();
        for plan in &plans {
            self.remove_unwanted_body(plan)?;
            self.detach_shapes(plan, &mut reshaped)?;
        }
        let started = self.add_bodies(graph, &plans)?;
        reshaped.extend(plans.iter().filter(|plan| plan.body.is_some()).map(|plan| plan.id));
        for plan in &mut plans {
            self.set_enclosing_body(plan);
            self.set_warning(graph, plan.id, Part::Collider, plan.is_empty_collider.then_some(WarningKind::UnitBox));
            self.update_body(graph, plan, motion).map_err(|error| graph.tree.error_at(plan.id, error))?;
            self.attach_shapes(plan, &mut reshaped).map_err(|error| graph.tree.error_at(plan.id, error))?;
            self.update_set(plan).map_err(|error| graph.tree.error_at(plan.id, error))?;
            self.update_character(plan, motion).map_err(|error| graph.tree.error_at(plan.id, error))?;
        }
        // The order of the nodes' ids must not reach the world, since a scene that is loaded from a file has other ids.
        let mut reshaped = Vec::from_iter(reshaped);
        reshaped.sort_by_key(|&id| self.bodies.get(id).map(|body| body.handle));
        reshaped.into_iter().try_for_each(|id| self.finish_body(graph, id))?;
        self.apply_joints(graph, joints)?;
        self.apply_machines(graph, machines, motion)?;
        self.apply_followers(followers);
        started.into_iter().try_for_each(|id| self.start_body(id))
    }

    fn set_warning(&mut self, graph: &Graph, id: NodeId, part: Part, kind: Option<WarningKind>) {
        match kind {
            None => drop(self.warnings.remove(&(id, part))),
            Some(kind) if self.warnings.get(&(id, part)).is_some_and(|known| known.kind == kind) => {}
            Some(kind) => {
                let warning =
                    Warning { kind, body: self.body_handle(id), subject: graph.tree[id].node.label(Some(id)) };
                log::warn!("{warning}");
                self.warnings.insert((id, part), warning);
            }
        }
    }

    fn set_enclosing_body(&mut self, plan: &NodePlan) {
        if self.outer.get(plan.id).map(|entry| entry.0) == plan.outer {
            return;
        }
        if let Some((outer, _)) = self.outer.remove(plan.id) {
            self.nested.remove(&(outer.node, plan.id));
        }
        if let Some(outer) = plan.outer {
            self.nested.insert((outer.node, plan.id));
            self.outer.insert(plan.id, (outer, self.nested_count));
            self.nested_count += 1;
        }
    }

    /// The node's own body, unless it has been removed through the world.
    pub(super) fn body_handle(&self, id: NodeId) -> Option<BodyHandle> {
        self.bodies.get(id).map(|body| body.handle).filter(|&handle| self.world.body(handle).is_ok())
    }

    /// The node's own body, or its character's.
    pub(super) fn owned_body(&self, id: NodeId) -> Option<BodyHandle> {
        self.body_handle(id).or_else(|| Some(self.world.character(self.character_handle(id)?).ok()?.body()))
    }

    pub(super) fn collider_handle(&self, id: NodeId) -> Option<ColliderHandle> {
        let holder = self.children.get(id).map_or(id, |child| child.plan.compound);
        self.colliders.get(holder)?.handle.filter(|&handle| self.world.collider(handle).is_ok())
    }

    pub(super) fn node_of_body(&self, body: BodyHandle) -> Option<NodeId> {
        self.body_nodes.get(body.index())?.filter(|entry| entry.0 == body).map(|entry| entry.1)
    }

    fn set_node_of_body(&mut self, body: BodyHandle, id: NodeId) {
        if self.body_nodes.len() <= body.index() {
            self.body_nodes.resize(body.index() + 1, None);
        }
        self.body_nodes[body.index()] = Some((body, id));
    }

    fn forget_node_of_body(&mut self, body: BodyHandle) {
        self.body_nodes[body.index()].take_if(|entry| entry.0 == body);
    }
}

/// The pairs that start with a node.
fn pairs_of(pairs: &BTreeSet<(NodeId, NodeId)>, id: NodeId) -> impl Iterator<Item = NodeId> {
    pairs.range((id, NodeId::from_bits(0))..=(id, NodeId::from_bits(u64::MAX))).map(|pair| pair.1)
}
