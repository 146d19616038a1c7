//! A file's nodes, ready to be copied into a scene.

use std::collections::BTreeMap;

use drystone::scene::Node;
use drystone::{Drive, Limit};
use glam::Vec3;

use crate::read::{Channel, schema};

#[derive(Debug, Default)]
pub(super) struct Template {
    /// Parents first.
    pub(super) parts: Vec<Part>,
    /// For each of the file's nodes that is in the scene, the part that has its place in the tree.
    pub(super) own_parts: Vec<Option<usize>>,
    /// The parts of the instances of a node of the file.
    pub(super) instances: BTreeMap<usize, Vec<usize>>,
    /// The different collision filters that its colliders have.
    pub(super) filters: Vec<schema::Filter>,
    pub(super) animations: Vec<Animation>,
    /// The parts at and below those whose scale is animated, parents first.
    pub(super) scalable: Vec<usize>,
}

/// One node of a copy. Other nodes are named by their place in [`Template::parts`].
#[derive(Debug)]
pub(super) struct Part {
    /// The node of the file that it was made for.
    pub(super) index: usize,
    pub(super) role: Role,
    /// The number of the nearest instance at or above it.
    pub(super) instance: Option<usize>,
    pub(super) parent: Option<usize>,
    /// It lacks what depends on the scene: its joint, and its collider's filter and `reported_as`. Its velocities are in
    /// its own space.
    pub(super) node: Node,
    /// One of [`Template::filters`]. A collider without one meets everything.
    pub(super) filter: Option<usize>,
    /// One of the file's `physicsMaterials`.
    pub(super) material: Option<usize>,
    pub(super) reported_as: Option<usize>,
    pub(super) joint: Option<PartJoint>,
    /// If its scale is animated, the size against which that counts as zero. See [`super::scaling`].
    pub(super) full_scale: Option<Vec3>,
}

impl Part {
    pub(super) fn new(index: usize, role: Role, parent: Option<usize>, instance: Option<usize>, node: Node) -> Self {
        let (filter, material, reported_as, joint, full_scale) = Default::default();
        Self { index, role, instance, parent, node, filter, material, reported_as, joint, full_scale }
    }
}

/// Which transform a part has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// That of its node in the file.
    Node,
    /// That of one of its node's instances.
    Instance,
    /// One that never changes. It carries a trigger or the end of a joint for its parent.
    Attachment,
}

#[derive(Debug)]
pub(super) struct PartJoint {
    /// One of the file's `physicsJoints`.
    pub(super) definition: usize,
    pub(super) ends: [usize; 2],
    pub(super) limits: Vec<Limit>,
    pub(super) drives: Vec<Drive>,
    pub(super) enable_collision: bool,
    /// One end has no body or collider of the file at or above it.
    pub(super) is_to_the_world: bool,
}

#[derive(Debug, Default)]
pub(super) struct Animation {
    pub(super) channels: Vec<Channel>,
    /// Each part that changes, with one of the channels that change it. Sorted.
    pub(super) bindings: Vec<(usize, usize)>,
}

impl Animation {
    /// In seconds.
    pub(super) fn duration(&self) -> Option<f32> {
        self.channels.iter().map(Channel::end).max_by(f32::total_cmp)
    }
}
