//! Ties the channels of the file's animations to the parts that they change.

use std::collections::BTreeMap;

use glam::Vec3;

use super::builder::Builder;
use super::scaling;
use super::template::{Animation, Role};
use crate::error::Result;
use crate::read::{MotionField, Property, Target};

/// What a channel can name by an index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Node(usize),
    Material(usize),
    Joint(usize),
}

impl Owner {
    fn of(index: usize, property: Property) -> Self {
        match property {
            Property::Friction | Property::Restitution => Self::Material(index),
            Property::Limit(..) | Property::Drive(..) => Self::Joint(index),
            _ => Self::Node(index),
        }
    }
}

const FIXED_MESH: &str = "it deforms a collision mesh, which keeps the form that it was loaded with";
const NOT_PLAYED: &str = "it is not played";

impl<'a> Builder<'a, '_> {
    /// Each channel that can be played: its animation, its place there, and the index and the field that it names.
    pub(super) fn played_channels(&self) -> impl Iterator<Item = (usize, usize, usize, Property)> + use<'a> {
        self.targets.iter().enumerate().flat_map(|(animation, targets)| {
            targets.iter().enumerate().filter_map(move |(place, target)| match *target {
                Some(Target::Played(index, property)) => Some((animation, place, index, property)),
                _ => None,
            })
        })
    }

    /// For each node with physics whose scale is animated, the size against which that counts as zero.
    pub(super) fn full_scales(&self) -> Result<Vec<Option<Vec3>>> {
        let mut largest = vec![None; self.physics.len()];
        for (animation, place, node, property) in self.played_channels() {
            if property == Property::Scale && self.matters(node) {
                let largest = largest[node].get_or_insert(self.document.tree.local(node).scale.abs());
                let channel = self.document.channel(animation, place, property)?;
                *largest = channel.keys().fold(*largest, |largest, key| largest.max(key.truncate().abs()));
            }
        }
        Ok(largest.into_iter().map(|largest| Some(scaling::full_scale(largest?.as_vec3()))).collect())
    }

    pub(super) fn animations(&mut self) -> Result<Vec<Animation>> {
        let mut parts_of = BTreeMap::<Owner, Vec<usize>>::new();
        for (place, part) in self.template.parts.iter().enumerate().filter(|_| !self.targets.is_empty()) {
            let node = self.matters(part.index).then_some(Owner::Node(part.index));
            let joint = part.joint.as_ref().map(|joint| Owner::Joint(joint.definition));
            for owner in [node, part.material.map(Owner::Material), joint].into_iter().flatten() {
                parts_of.entry(owner).or_default().push(place);
            }
        }

        let mut animations: Vec<_> = self.targets.iter().map(|_| Animation::default()).collect();
        for (animation, place, index, property) in self.played_channels() {
            let Some(parts) = parts_of.get(&Owner::of(index, property)).filter(|_| self.exists(index, property)) else {
                continue;
            };
            self.document.animated_fields.spend(parts.len() as u64)?;
            let Animation { channels, bindings } = &mut animations[animation];
            bindings.extend(
                parts.iter().filter(|&&part| self.is_changed(part, property)).map(|&part| (part, channels.len())),
            );
            channels.push(self.document.channel(animation, place, property)?);
        }
        animations.iter_mut().for_each(|animation| animation.bindings.sort_unstable());
        self.warn_of_channels();
        Ok(animations)
    }

    fn matters(&self, node: usize) -> bool {
        self.is_physical.get(node) == Some(&true)
    }

    /// Whether the file has the object that holds a field.
    fn exists(&self, index: usize, property: Property) -> bool {
        let physics = &self.document.physics;
        let (node, joint) = (physics.nodes.get(index), physics.shared.physics_joints.get(index));
        match property {
            Property::Translation | Property::Rotation | Property::Scale => node.is_some(),
            Property::Motion(_) => node.is_some_and(|node| node.motion.is_some()),
            Property::EnableCollision => node.is_some_and(|node| node.joint.is_some()),
            Property::Friction | Property::Restitution => index < physics.shared.physics_materials.len(),
            Property::Limit(limit, _) => joint.is_some_and(|joint| limit < joint.limits.len()),
            Property::Drive(drive, _) => joint.is_some_and(|joint| drive < joint.drives.len()),
        }
    }

    /// Whether a field changes a part of the field's owner.
    fn is_changed(&self, place: usize, property: Property) -> bool {
        let part = &self.template.parts[place];
        let has_body = part.node.rigid_body.is_some();
        match property {
            // The bodies of instances must become kinematic to follow their node.
            Property::Translation | Property::Rotation => part.role == Role::Node || has_body,
            Property::Scale => part.role == Role::Node,
            Property::Motion(_) => has_body,
            Property::EnableCollision | Property::Limit(..) | Property::Drive(..) => part.joint.is_some(),
            Property::Friction | Property::Restitution => true,
        }
    }

    /// Names each channel that bears on physics and is not played.
    fn warn_of_channels(&mut self) {
        for (animation, targets) in self.targets.iter().enumerate() {
            for (place, target) in targets.iter().enumerate() {
                let Some(problem) = target.and_then(|target| self.problem_with(target)) else { continue };
                let channel = &self.document.source.json["animations"][animation]["channels"][place];
                let name = Target::pointer(channel).or(channel["target"]["path"].as_str()).unwrap_or_default();
                let at = format_args!("animations[{animation}].channels[{place}].target");
                self.warn(at, format_args!("`{name}` is animated, but {problem}"));
            }
        }
    }

    fn problem_with(&self, target: Target) -> Option<&'static str> {
        let shapes = &self.colliders.shapes;
        let is_collided = |mesh: usize| shapes.meshes.contains(&mesh);
        match target {
            Target::Played(index, property) if !self.exists(index, property) => Some("the file has no such field"),
            Target::Played(node, property) if property.is_transform() => {
                shapes.posed_by.contains(&node).then_some(FIXED_MESH)
            }
            Target::Played(node, Property::Motion(MotionField::InertiaOrientation)) => {
                let has_diagonal = self.physics[node].motion.as_ref()?.inertia_diagonal.is_some();
                (!has_diagonal).then_some("it has no effect without an inertiaDiagonal")
            }
            Target::Played(..) => None,
            Target::NodeWeights(node) => is_collided(self.document.core.nodes.get(node)?.mesh?).then_some(FIXED_MESH),
            Target::MeshWeights(mesh) => is_collided(mesh).then_some(FIXED_MESH),
            Target::Visibility(_) => self.makes_solid.then_some("what is solid stays as it was loaded"),
            Target::UnplayedTransform(node) => self.matters(node).then_some(NOT_PLAYED),
            Target::Unplayed => Some(NOT_PLAYED),
        }
    }
}
