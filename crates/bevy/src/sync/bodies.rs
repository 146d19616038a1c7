//! Adding, removing and placing bodies.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use drystone::{BodyDesc, BodyHandle, BodyKind, Error, glam};

use super::order::{by_identity, by_pose};
use super::{Pending, is_stowed, owner};
use crate::follow::is_follower;
use crate::placement::{Placement, WorldPose, descend, lineage};
use crate::{Character, Collider, PhysicsWorld, RigidBody, StartAsleep};

/// How the engine makes a body. It cannot turn one sort into the other.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Plain,
    Character,
}

/// The body that an entity should have.
fn wanted(world: &World, entity: Entity) -> Option<Sort> {
    let found = world.get_entity(entity).ok()?;
    match (found.contains::<RigidBody>(), found.contains::<Character>(), found.contains::<Collider>()) {
        (true, true, has_shape) => has_shape.then_some(Sort::Character),
        (true, false, _) => Some(Sort::Plain),
        (false, _, has_shape) => (has_shape && owner(world, entity) == Some(entity)).then_some(Sort::Plain),
    }
}

pub(super) fn kind_of(entity: EntityRef) -> BodyKind {
    match entity.get::<RigidBody>() {
        Some(RigidBody::Dynamic) => BodyKind::Dynamic,
        Some(RigidBody::Kinematic) => BodyKind::Kinematic,
        Some(RigidBody::Static) | None => BodyKind::Static,
    }
}

impl PhysicsWorld {
    pub(super) fn sync_bodies(&mut self, world: &World, pending: &mut Pending) {
        for (handle, entity) in self.linked_bodies(pending.entities.iter().copied()) {
            let sort = if self.engine.character_of(handle).is_some() { Sort::Character } else { Sort::Plain };
            if wanted(world, entity) != Some(sort) || self.engine.body(handle).is_err() {
                self.remove_body(handle, entity, pending);
                continue;
            }
            // The new kind may allow a new collider. If it is refused for an old one, it is tried again after those.
            let _ = self.set_kind(world.entity(entity), handle, pending);
            if pending.placed.contains(&entity) && !is_stowed(world, entity) {
                let placed = self.place_body(world, handle, entity, pending);
                self.errors.check::<Transform, _>(entity, placed);
            }
        }
        self.add_bodies(world, pending);
        for &entity in &pending.entities {
            if world.get_entity(entity).is_err() {
                self.carriers.remove(&entity);
            } else if self.links.bodies.handle(entity).is_some() {
                self.carriers
                    .extend(lineage(world, entity).skip(1).filter(|&above| world.get::<RigidBody>(above).is_some()));
            }
        }
    }

    fn remove_body(&mut self, handle: BodyHandle, entity: Entity, pending: &mut Pending) {
        let (mut colliders, mut joints) = (Vec::new(), Vec::new());
        if let Ok(body) = self.engine.body(handle) {
            colliders.extend(body.colliders().filter_map(|collider| self.links.colliders.entity(collider)));
            joints.extend(body.joints().filter_map(|joint| self.links.joints.entity(joint)));
        }
        // The user may have removed it from the engine already.
        let _ = self.engine.remove_body(handle);
        pending.entities.extend(colliders.iter().chain(&joints));
        let links = self.links_mut();
        colliders.into_iter().for_each(|collider| links.remove_collider(collider));
        joints.into_iter().for_each(|joint| links.joints.remove(joint));
        links.bodies.remove(entity);
        links.vehicles.remove(&entity);
    }

    fn add_bodies(&mut self, world: &World, pending: &mut Pending) {
        let unlinked = pending.entities.iter().copied().filter(|&entity| self.links.bodies.handle(entity).is_none());
        let new = unlinked.filter_map(|entity| {
            let (sort, placement) = (wanted(world, entity)?, Placement::of(world, entity));
            Some((entity, sort, placement.pose(), placement.split().0))
        });
        let mut new = Vec::from_iter(new);
        new.sort_unstable_by(|a, b| by_pose(&a.2, &b.2).then_with(|| by_identity(world, a.0, b.0)));
        for (entity, sort, pose, scale) in new {
            // A dynamic body is weighed again for each collider, so one with children gets its kind after them.
            let has_children = world.get::<Children>(entity).is_some();
            let kind = match kind_of(world.entity(entity)) {
                BodyKind::Dynamic if has_children => BodyKind::Kinematic,
                kind => kind,
            };
            let desc = BodyDesc::new(kind).position_f64(pose.position).rotation(pose.rotation).scale(scale);
            let added = match sort {
                Sort::Plain => self.errors.check::<Transform, _>(entity, self.engine.add_body(desc)),
                Sort::Character => self.add_character(world, entity, &desc),
            };
            if let Some(handle) = added {
                self.links_mut().bodies.insert(entity, handle);
                pending.added.push((handle, entity));
                pending.restarted.insert(entity);
            }
        }
        // Their colliders may have been waiting for them.
        let mut below = bevy_ecs::entity::EntityHashSet::new();
        let parents =
            pending.added.iter().map(|&(_, entity)| entity).filter(|&entity| world.get::<Children>(entity).is_some());
        descend(world, parents, |entity| below.insert(entity));
        pending.entities.extend(below.into_iter().filter(|&entity| self.concerns(world, entity)));
    }

    pub(super) fn set_kind(
        &mut self,
        entity: EntityRef,
        handle: BodyHandle,
        pending: &mut Pending,
    ) -> Result<(), Error> {
        let (mut body, kind) = (self.engine.body_mut(handle)?, kind_of(entity));
        if body.as_ref().kind() != kind {
            body.set_kind(kind)?;
            pending.restarted.insert(entity.id());
        }
        Ok(())
    }

    fn place_body(
        &mut self,
        world: &World,
        handle: BodyHandle,
        entity: Entity,
        pending: &mut Pending,
    ) -> Result<(), Error> {
        let now = WorldPose::of(self.engine.body(handle)?);
        let written = now.as_written(world, entity);
        if written != now && !is_follower(world.entity(entity)) {
            self.teleport(handle, written)?;
        }
        self.set_scale(handle, Placement::of(world, entity).split().0, pending)
    }

    fn teleport(&mut self, handle: BodyHandle, pose: WorldPose) -> Result<(), Error> {
        match self.standing_character(handle) {
            Some(character) => self.place_character(character, pose),
            None => self.engine.body_mut(handle)?.teleport_f64(pose.position, pose.rotation),
        }
    }

    fn set_scale(&mut self, handle: BodyHandle, scale: glam::Vec3, pending: &mut Pending) -> Result<(), Error> {
        let mut body = self.engine.body_mut(handle)?;
        if body.as_ref().scale() != scale {
            body.set_scale(scale)?;
            pending.entities.extend(body.as_ref().joints().filter_map(|joint| self.links.joints.entity(joint)));
        }
        Ok(())
    }

    /// What must wait until the rest of the world is there, since any edit nearby wakes a body.
    pub(super) fn finish_new_bodies(&mut self, world: &World, added: &[(BodyHandle, Entity)]) {
        for &(handle, entity) in added {
            self.find_ground(handle);
            if let (Some(StartAsleep), Ok(mut body)) = (world.get(entity), self.engine.body_mut(handle)) {
                body.sleep();
            }
        }
    }
}
