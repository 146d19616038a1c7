//! Making the world's characters match the nodes'.

use glam::{DQuat, DVec3, Mat3, Quat};

use super::plan::NodePlan;
use super::{Live, TransformEdit};
use crate::scene::frame::{Frame, deformations_match};
use crate::scene::{CollisionSide, NodeId};
use crate::{BodyHandle, BodyRef, CharacterDesc, CharacterHandle, ColliderHandle, Error, Shape};

#[derive(Clone)]
pub(super) struct CharacterPlan {
    /// In the world, with the node's scale in its shape.
    desc: CharacterDesc,
    unscaled: Shape,
    deformation: Mat3,
    /// The node's rotation in the world.
    rotation: DQuat,
    /// From the node's origin to the shape's, along the node's axes.
    offset: DVec3,
}

#[derive(Clone)]
pub(super) struct BoundCharacter {
    handle: CharacterHandle,
    pub(super) body: BodyHandle,
    colliders: Vec<ColliderHandle>,
    plan: CharacterPlan,
    /// The node's rotation relative to the character's body. The user sets where the node faces, and from then on it
    /// turns with the character.
    facing: DQuat,
}

impl BoundCharacter {
    /// Where its node belongs in the world.
    pub(super) fn node_pose(&self, body: &BodyRef, fraction: f32) -> (DVec3, Quat) {
        let rotation = body.pose_at(fraction).rotation.as_dquat().normalize() * self.facing;
        (body.position_at_f64(fraction) - rotation * self.plan.offset, rotation.as_quat())
    }
}

impl Live {
    pub(super) fn plan_character(
        &self,
        id: NodeId,
        given: &CharacterDesc,
        frame: &Frame,
    ) -> Result<CharacterPlan, Error> {
        let (deformation, offset) = (frame.deformation(), frame.scaled(given.position));
        let old = self.characters.get(id).map(|bound| &bound.plan);
        let shape =
            match old.filter(|old| old.unscaled == given.shape && deformations_match(&old.deformation, &deformation)) {
                Some(old) => old.desc.shape.clone(),
                None if deformations_match(&deformation, &Mat3::IDENTITY) => given.shape.clone(),
                None => given.shape.deformed(deformation).map_err(|cause| Error::from(cause).within("shape"))?,
            };
        let desc = CharacterDesc { shape, position: frame.position + frame.rotation * offset, ..given.clone() };
        desc.validate()?;
        Ok(CharacterPlan { desc, unscaled: given.shape.clone(), deformation, rotation: frame.rotation, offset })
    }

    pub(super) fn update_character(
        &mut self,
        NodePlan { id, character: plan, .. }: &NodePlan,
        motion: TransformEdit,
    ) -> Result<(), Error> {
        let (id, handle) = (*id, self.character_handle(*id));
        if (plan.is_none() || handle.is_none())
            && let Some(bound) = self.characters.remove(id)
        {
            bound.colliders.into_iter().for_each(|collider| self.collisions.retire(collider));
            self.forget_node_of_body(bound.body);
            handle.map_or(Ok(()), |handle| self.world.remove_character(handle))?;
        }
        let Some(plan) = plan else { return Ok(()) };
        let Some(bound) = self.characters.get_mut(id) else { return self.add_character(id, plan) };

        let old = std::mem::replace(&mut bound.plan, plan.clone());
        let mut character = self.world.character_mut(bound.handle)?;
        if old.desc != (CharacterDesc { position: old.desc.position, heading: old.desc.heading, ..plan.desc.clone() }) {
            character.configure(&plan.desc)?;
        }
        if old.desc.heading != plan.desc.heading {
            character.set_heading(plan.desc.heading)?;
        }
        if motion == TransformEdit::Teleported(id) || (!self.is_playing && old.desc.position != plan.desc.position) {
            character.teleport_f64(plan.desc.position)?;
            self.written.teleported.extend(self.is_playing.then_some(id));
        } else if self.is_playing {
            self.written.rewrite.push(id);
        }
        // A toppled character's node falls with it, and must be upright again when it gets up.
        if motion != TransformEdit::None && !self.world.character(bound.handle)?.is_toppled() {
            bound.facing = facing(&self.world.body(bound.body)?, plan);
        }
        Ok(())
    }

    fn add_character(&mut self, id: NodeId, plan: &CharacterPlan) -> Result<(), Error> {
        let handle = self.world.add_character(plan.desc.clone())?;
        let body = self.world.body(self.world.character(handle)?.body())?;
        let (colliders, facing, body): (Vec<_>, _, _) =
            (body.colliders().collect(), facing(&body, plan), body.handle());
        for &collider in &colliders {
            self.collisions.register(collider, CollisionSide { node: id, body: id, instance: None }, None);
        }
        self.set_node_of_body(body, id);
        self.characters.insert(id, BoundCharacter { handle, body, colliders, plan: plan.clone(), facing });
        Ok(())
    }

    pub(in crate::scene) fn character_handle(&self, id: NodeId) -> Option<CharacterHandle> {
        self.characters.get(id).map(|bound| bound.handle).filter(|&handle| self.world.character(handle).is_ok())
    }
}

fn facing(body: &BodyRef, plan: &CharacterPlan) -> DQuat {
    body.interpolated_pose().rotation.as_dquat().normalize().conjugate() * plan.rotation
}
