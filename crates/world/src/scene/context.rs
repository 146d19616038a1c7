//! The rules for what is solid, which pass from parent to child.

use super::frame::Frame;
use super::tree::{Slot, Tree};
use super::{NodeId, RigidBodyKind, Scene, SceneSettings};
use crate::Error;

/// What a node is to physics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solidity {
    /// Nothing touches it.
    NotSolid,
    /// It is solid and has no rigid body above it, so it is a static body.
    Scenery,
    /// It has a rigid body, instances, a character or a ragdoll.
    OwnBody,
    /// Its shape is part of this other node's body.
    PartOf(NodeId),
}

/// Where a node's shape comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Collider,
    Geometry,
}

/// An ancestor of a node, or the node itself, with the node's frame relative to that ancestor's position and rotation.
/// The ancestor's scale stays in the frame, since a body has none.
#[derive(Clone, Copy)]
pub(super) struct RelativeFrame {
    pub(super) node: NodeId,
    pub(super) frame: Frame,
}

/// The state that a node inherits from its ancestors, combined with its own.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub(super) world: Frame,
    pub(super) depth: u32,
    /// The nearest rigid body.
    pub(super) body: Option<RelativeFrame>,
    /// The nearest character, unless a rigid body is nearer.
    pub(super) character: Option<NodeId>,
    /// The nearest mutable collider within that body.
    pub(super) compound: Option<RelativeFrame>,
    /// The nearest piece of scenery that is not a sensor.
    pub(super) scenery: Option<NodeId>,
    /// The nearest vehicle or ragdoll.
    pub(super) rig: Option<NodeId>,
    pub(super) source: Option<Source>,
    /// Its shape is a child of `compound`, not a collider of its own.
    pub(super) is_compound_child: bool,
    /// A rigid body set to none, a wheel or a ragdoll is at or above it.
    pub(super) is_excluded: bool,
    pub(super) is_hidden: bool,
    /// A collider at or above it replaces its geometry.
    is_below_collider: bool,
}

impl Context {
    const ROOT: Self = Self {
        world: Frame::IDENTITY,
        depth: 0,
        body: None,
        character: None,
        compound: None,
        scenery: None,
        rig: None,
        source: None,
        is_compound_child: false,
        is_excluded: false,
        is_hidden: false,
        is_below_collider: false,
    };

    fn child(&self, id: NodeId, slot: &Slot, settings: &SceneSettings) -> Self {
        let node = &*slot.node;
        let world = self.world.child(node);
        let depth = self.depth + 1;
        let is_excluded =
            self.is_excluded || node.rigid_body.as_ref().is_some_and(|body| body.kind == RigidBodyKind::None);
        let rig = if !is_excluded && (node.vehicle.is_some() || node.ragdoll.is_some()) { Some(id) } else { self.rig };
        if is_excluded || node.ragdoll.is_some() || node.wheel.or(node.bone).is_some() {
            return Self { world, depth, is_excluded: true, scenery: self.scenery, rig, ..Self::ROOT };
        }
        let here = Some(RelativeFrame { node: id, frame: world.scale_only() });
        let below =
            |above: Option<RelativeFrame>| above.map(|above| RelativeFrame { frame: above.frame.child(node), ..above });
        let mut context = match node.rigid_body {
            // Hiding a body, or what is above it, leaves its shape alone.
            Some(_) => Self { world, depth, body: here, ..Self::ROOT },
            None if node.active_character().is_some() => Self { world, depth, character: Some(id), ..Self::ROOT },
            None => Self {
                world,
                depth,
                body: below(self.body),
                compound: below(self.compound),
                is_hidden: self.is_hidden || !(node.visible || (slot.stays_joined && self.body.is_some())),
                ..*self
            },
        };
        (context.source, context.is_compound_child, context.rig) = (None, false, rig);
        if node.instances.is_some() || context.character.is_some() {
            return context;
        }
        if let Some(collider) = &node.collider {
            context.source = Some(Source::Collider);
            context.is_compound_child = context.compound.is_some() && collider.is_plain();
            context.is_below_collider = !collider.mutable;
            context.compound = if collider.mutable { here } else { context.compound };
        } else if node.geometry.is_some()
            && !context.is_hidden
            && !context.is_below_collider
            && settings.geometry_is_solid()
        {
            context.source = Some(Source::Geometry);
            context.is_compound_child = context.compound.is_some();
        }
        if context.is_scenery() && node.collider.as_ref().is_none_or(|collider| collider.sensor != Some(true)) {
            context.scenery = Some(id);
        }
        context
    }

    /// Works it out without the cache, at a cost that grows with the node's depth.
    pub(super) fn of(id: NodeId, tree: &Tree, settings: &SceneSettings) -> Self {
        let path: Vec<_> = tree.ancestors(id).collect();
        path.into_iter().rev().fold(Self::ROOT, |context, id| context.child(id, &tree[id], settings))
    }

    /// Whether the bodies that its node asks for are made.
    pub(super) fn takes_part(&self, id: NodeId) -> bool {
        !self.is_excluded || self.rig == Some(id)
    }

    pub(super) fn is_scenery(&self) -> bool {
        self.source.is_some() && self.body.is_none() && !self.is_compound_child
    }

    /// The node whose body this one has or belongs to.
    pub(super) fn owner(&self, id: NodeId) -> Option<NodeId> {
        let compound = self.compound.filter(|_| self.is_compound_child);
        self.body.or(compound).map(|above| above.node).or(self.character).or(self.is_scenery().then_some(id))
    }

    /// Its [`owner`](Self::owner), or else the nearest scenery above it.
    pub(super) fn nearest_owner(&self, id: NodeId) -> Option<NodeId> {
        self.owner(id).or(self.scenery).filter(|_| !self.is_excluded)
    }
}

/// Contexts that have been worked out since the tree last changed, so that a pass over many nodes is linear.
#[derive(Clone, Default)]
pub(super) struct ContextCache {
    /// By the node's index: the node, and the value of `epoch` when its context was stored.
    known: Vec<Option<(NodeId, u64, Context)>>,
    epoch: u64,
    path: Vec<NodeId>,
}

impl ContextCache {
    pub(super) fn invalidate(&mut self) {
        self.epoch += 1;
    }

    pub(super) fn get(&mut self, id: NodeId, tree: &Tree, settings: &SceneSettings) -> Context {
        let mut context = Context::ROOT;
        for id in tree.ancestors(id) {
            match self.known.get(id.index()) {
                Some(Some((node, epoch, known))) if (*node, *epoch) == (id, self.epoch) => {
                    context = *known;
                    break;
                }
                _ => self.path.push(id),
            }
        }
        while let Some(id) = self.path.pop() {
            context = context.child(id, &tree[id], settings);
            // Only a parent is ever looked up twice.
            if tree.children(Some(id)).next().is_some() {
                if self.known.len() <= id.index() {
                    self.known.resize(id.index() + 1, None);
                }
                self.known[id.index()] = Some((id, self.epoch, context));
            }
        }
        context
    }
}

impl Scene {
    /// What a node is to physics. This makes no world.
    pub fn solidity(&self, node: NodeId) -> Result<Solidity, Error> {
        let slot = self.graph.tree.get(node)?;
        let context = Context::of(node, &self.graph.tree, &self.graph.settings);
        let has_bodies = slot.node.rigid_body.is_some()
            || slot.node.instances_kind().is_some()
            || context.character == Some(node)
            || context.rig == Some(node);
        Ok(match context.owner(node) {
            _ if has_bodies && context.takes_part(node) => Solidity::OwnBody,
            Some(_) if context.is_scenery() => Solidity::Scenery,
            Some(owner) if context.source.is_some() => Solidity::PartOf(owner),
            _ => Solidity::NotSolid,
        })
    }
}
