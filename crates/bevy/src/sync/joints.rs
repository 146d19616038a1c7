//! Adding, removing and changing joints.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use drystone::glam::Vec3;
use drystone::{Attachment, BodyHandle, Error, JointDesc, JointHandle, Space};

use super::order::{by_identity, by_pose};
use super::{Pending, is_switched_off};
use crate::changes::Changes;
use crate::convert::ToEngine;
use crate::links::JointFrames;
use crate::placement::WorldPose;
use crate::{Broken, Joint, JointEnd, PhysicsWorld};

type Bodies = [Option<BodyHandle>; 2];

impl PhysicsWorld {
    pub(super) fn sync_joints(&mut self, world: &World, changes: &Changes, pending: &mut Pending) {
        if !pending.added.is_empty() {
            let joints = self.joint_query.iter(world);
            pending.entities.extend(joints.filter(|&entity| self.links.joints.handle(entity).is_none()));
        }
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for &entity in &pending.entities {
            let joint = world.get::<Joint>(entity);
            // Another joint in the place of the old one is fixed to its bodies afresh. The same one inserted again is not.
            let old_limits = self
                .links
                .joints
                .handle(entity)
                .and_then(|handle| self.engine.joint(handle).ok())
                .map(|old| old.limits());
            let is_replaced =
                changes.inserted_joints.contains(&entity) && old_limits != joint.map(|joint| &joint.limits[..]);
            let is_gone = joint.is_none() || is_replaced || changes.removed_joints.contains(&entity);
            if is_gone && self.links.frames.contains_key(&entity) {
                self.links_mut().frames.remove(&entity);
            }
            let is_broken = joint.is_some() && world.get::<Broken>(entity).is_some();
            if is_broken != self.links.broken.contains(&entity) {
                let broken = &mut self.links_mut().broken;
                if is_broken {
                    broken.insert(entity)
                } else {
                    broken.remove(&entity)
                };
            }
            let wanted = joint.and_then(|joint| Some((joint, self.bodies_of(entity, joint)?)));
            match self.links.joints.handle(entity) {
                Some(handle) if self.engine.joint(handle).is_ok() => old.push((handle, entity, wanted)),
                stale => {
                    old.extend(stale.map(|handle| (handle, entity, None)));
                    new.extend(wanted.map(|(joint, bodies)| (bodies, entity, joint)));
                }
            }
        }
        old.sort_unstable_by_key(|&(handle, ..)| handle);
        let pose = |end: &JointEnd| WorldPose {
            position: end.position.to_engine().as_dvec3(),
            rotation: end.rotation.to_engine(),
        };
        new.sort_unstable_by(|(a, first, one), (b, second, other)| {
            let by_ends = || {
                by_pose(&pose(&one.first), &pose(&other.first)).then(by_pose(&pose(&one.second), &pose(&other.second)))
            };
            a.cmp(b).then_with(by_ends).then_with(|| by_identity(world, *first, *second))
        });
        for (handle, entity, wanted) in old {
            if let Some((joint, bodies)) = wanted {
                let updated = self.update_joint(handle, world.entity(entity), joint, bodies);
                self.errors.check::<Joint, _>(entity, updated);
            } else {
                // The user may have removed it from the engine already.
                let _ = self.engine.remove_joint(handle);
                self.links_mut().joints.remove(entity);
            }
        }
        for (bodies, entity, joint) in new {
            let added = self.add_joint(world.entity(entity), joint, bodies);
            self.errors.check::<Joint, _>(entity, added);
        }
    }

    /// The bodies of a joint's ends, unless it must wait for one.
    fn bodies_of(&mut self, entity: Entity, joint: &Joint) -> Option<Bodies> {
        let mut find = |field: &str, end: &JointEnd| {
            let Some(body) = end.body else { return Some(None) };
            let handle = self.links.bodies.handle(body);
            if handle.is_none() && self.links.colliders.handle(body).is_some() {
                let problem = format!(
                    "{field}.body: entity {body} is a collider of another's body; name the entity with the RigidBody"
                );
                self.errors.check::<Joint, ()>(entity, Err(problem));
            }
            handle.map(Some)
        };
        Some([find("first", &joint.first)?, find("second", &joint.second)?])
    }

    fn scales(&self, bodies: Bodies) -> [Vec3; 2] {
        bodies.map(|body| body.and_then(|body| self.engine.body(body).ok()).map_or(Vec3::ONE, |body| body.scale()))
    }

    /// The engine's descriptor. An end that has not been edited stays where it was fixed to its body.
    fn describe(&self, entity: EntityRef, joint: &Joint, bodies: Bodies) -> JointDesc {
        let (ends, scales, known) =
            ([joint.first, joint.second], self.scales(bodies), self.links.frames.get(&entity.id()));
        let [first, second] = [0, 1].map(|end| {
            let is_kept = |known: &&JointFrames| {
                known.ends[end] == ends[end]
                    && (ends[end].space != Space::Matched || known.ends[1 - end].body == ends[1 - end].body)
            };
            let (mut attachment, scale): (Attachment, Vec3) = match known.filter(is_kept) {
                Some(known) => (known.fixed[end].clone(), scales[end] / known.scales[end]),
                None => (ends[end].to_engine(), if ends[end].space == Space::Body { scales[end] } else { Vec3::ONE }),
            };
            attachment.position *= scale.as_dvec3();
            attachment.body = bodies[end].map(Into::into);
            attachment
        });
        let mut desc = JointDesc::new(first, second).break_force(joint.break_force).break_torque(joint.break_torque);
        (desc.limits, desc.drives, desc.rotation_drive) =
            (joint.limits.clone(), joint.drives.clone(), joint.rotation_drive);
        desc.collide_connected(joint.collide_connected)
            .enabled(!entity.contains::<Broken>() && !is_switched_off(entity))
    }

    fn add_joint(&mut self, entity: EntityRef, joint: &Joint, bodies: Bodies) -> Result<(), Error> {
        let handle = self.engine.add_joint(self.describe(entity, joint, bodies))?;
        self.links_mut().joints.insert(entity.id(), handle);
        self.remember_frames(handle, entity.id(), joint, bodies)
    }

    fn update_joint(
        &mut self,
        handle: JointHandle,
        entity: EntityRef,
        joint: &Joint,
        bodies: Bodies,
    ) -> Result<(), Error> {
        let desc = self.describe(entity, joint, bodies);
        self.engine.joint_mut(handle)?.set_enabled(desc.enabled);
        desc.validate()?;
        let is_current =
            |known: &JointFrames| known.ends == [joint.first, joint.second] && known.scales == self.scales(bodies);
        if !self.links.frames.get(&entity.id()).is_some_and(is_current) {
            self.engine.joint_mut(handle)?.set_ends(desc.first, desc.second)?;
            self.remember_frames(handle, entity.id(), joint, bodies)?;
        }
        let mut target = self.engine.joint_mut(handle)?;
        target.set_limits(&desc.limits)?;
        target.set_drives(&desc.drives)?;
        target.set_rotation_drive(desc.rotation_drive)?;
        target.set_collide_connected(desc.collide_connected);
        target.set_break_force(desc.break_force)?;
        target.set_break_torque(desc.break_torque)
    }

    fn remember_frames(
        &mut self,
        handle: JointHandle,
        entity: Entity,
        joint: &Joint,
        bodies: Bodies,
    ) -> Result<(), Error> {
        let JointDesc { first, second, .. } = self.engine.joint(handle)?.desc();
        let frames =
            JointFrames { ends: [joint.first, joint.second], fixed: [first, second], scales: self.scales(bodies) };
        self.links_mut().frames.insert(entity, frames);
        Ok(())
    }
}

/// Every entity with a joint.
pub(crate) type JointQuery = QueryState<Entity, (With<Joint>, Allow<Disabled>)>;
