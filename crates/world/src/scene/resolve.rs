//! From the two nodes of a joint to bodies and frames.

use std::collections::BTreeSet;

use glam::{DVec3, Quat};

use super::context::Context;
use super::tree::Tree;
use super::{NodeId, NodeJoint, Scene};
use crate::Error;

/// One end of a joint, as [`Scene::resolve`] finds it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ResolvedEnd {
    /// The nearest node with a rigid body, at or above the end's node. Without one the end is fixed in the world.
    pub body: Option<NodeId>,
    /// For an end that is fixed in the world, the nearest scenery at or above its node. The other end passes through
    /// that scenery unless the joint says `collide_connected`.
    pub scenery: Option<NodeId>,
    /// In metres, scale included: from the body's origin along its axes, or in the world.
    pub position: DVec3,
    /// In the same frame.
    pub rotation: Quat,
}

impl ResolvedEnd {
    pub(super) fn new(id: NodeId, context: &Context, joint: &NodeJoint, tree: &Tree) -> Result<Self, Error> {
        if context.world.is_sheared() && !joint.ignore_shear {
            let problem = "a joint's end is sheared: it is turned below a node that is scaled unevenly";
            return Err(tree.error_at(id, Error::invalid("rotation", problem)));
        }
        Ok(Self::at(context))
    }

    pub(super) fn at(context: &Context) -> Self {
        let frame = context.body.map_or(context.world, |body| body.frame);
        Self {
            body: context.body.map(|body| body.node),
            scenery: context.scenery.filter(|_| context.body.is_none()),
            position: frame.position,
            rotation: frame.rotation.as_quat(),
        }
    }
}

impl Scene {
    /// What a joint's two ends are attached to, and where. This makes no body and steps nothing.
    pub fn resolve(&self, joint: &NodeJoint) -> Result<[ResolvedEnd; 2], Error> {
        let tree = &self.graph.tree;
        let end = |id| {
            tree.get(id)?;
            ResolvedEnd::new(id, &Context::of(id, tree, &self.graph.settings), joint, tree)
        };
        Ok([end(joint.first)?, end(joint.second)?])
    }

    /// Like [`resolve`](Self::resolve), for a joint that must lie within some branches of the tree, such as those of
    /// a prefab. An end outside them is an error, and so is a node that two of them reach.
    pub fn resolve_within(&self, roots: &[NodeId], joint: &NodeJoint) -> Result<[ResolvedEnd; 2], Error> {
        let tree = &self.graph.tree;
        let twice = |id| Err(tree.error_at(id, Error::invalid("roots", "they reach this node twice")));
        let mut listed = BTreeSet::new();
        for &root in roots {
            tree.get(root)?;
            if !listed.insert(root) {
                return twice(root);
            }
        }
        if let Some(&root) = roots.iter().find(|&&root| tree.ancestors(root).skip(1).any(|id| listed.contains(&id))) {
            return twice(root);
        }
        for end in [joint.first, joint.second] {
            tree.get(end)?;
            if !tree.ancestors(end).any(|id| listed.contains(&id)) {
                return Err(tree.error_at(end, Error::invalid("roots", "this end of the joint is outside them")));
            }
        }
        self.resolve(joint)
    }
}
