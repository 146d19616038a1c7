//! Giving the engine what the components say.
//!
//! A changed entity is compared with the engine as a whole, and not change by change. So components can come and go
//! in any order. The engine is called in an order that does not depend on entities' numbers, for its results depend on
//! that order and peers do not share those numbers.

use std::sync::Arc;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use drystone::BodyHandle;

use crate::links::Links;
use crate::placement::{descend, lineage};
use crate::{Collider, Joint, PhysicsDisabled, PhysicsWorld, RigidBody, Wheel, settings};

mod bodies;
mod characters;
mod colliders;
mod joints;
mod motion;
mod order;
mod properties;
mod vehicles;

pub(crate) use joints::JointQuery;

/// Whether a step is to follow.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Clock {
    Running,
    Stopped,
}

/// The work of one sync.
#[derive(Default)]
struct Pending {
    /// The entities to compare with the engine.
    entities: EntityHashSet,
    /// Those of them that may have moved.
    placed: EntityHashSet,
    /// The bodies that were added, in order.
    added: Vec<(BodyHandle, Entity)>,
    /// The bodies that were added or changed their kind, and take both velocities from their components.
    restarted: EntityHashSet,
}

impl PhysicsWorld {
    pub(crate) fn sync(&mut self, world: &mut World, clock: Clock) {
        let mut changes = self.watch.take(world);
        settings::apply(world, &mut self.engine, &mut self.errors);

        let mut pending = Pending::default();
        descend(world, changes.placed.drain(), |entity| pending.placed.insert(entity));
        let changed = changes.edited.iter().chain(&pending.placed).copied();
        pending.entities = changed.filter(|&entity| self.concerns(world, entity)).collect();
        let wheels = pending.placed.iter().filter(|&&entity| world.get::<Wheel>(entity).is_some());
        let chassis =
            wheels.flat_map(|&wheel| lineage(world, wheel).filter_map(|entity| self.links.bodies.handle(entity)));
        self.writer.unsettled.extend(chassis);

        self.throw_characters(world, changes.linear_velocity.iter().copied());
        self.sync_bodies(world, &mut pending);
        self.throw_characters(world, pending.added.iter().map(|&(_, entity)| entity));
        self.sync_colliders(world, &mut pending);
        let bodies = self.linked_bodies(pending.entities.iter().copied());
        for &(handle, entity) in &bodies {
            self.configure_body(world, handle, entity, &mut pending);
            self.configure_character(world, handle, entity);
        }
        self.sync_velocities(world, &changes, &pending);
        self.sync_joints(world, &changes, &mut pending);
        for &(handle, entity) in &bodies {
            self.sync_vehicle(world, handle, entity, changes.removed_vehicles.contains(&entity));
        }
        self.finish_new_bodies(world, &pending.added);
        self.apply_forces(world, changes.forces.iter().chain(&pending.entities).copied(), clock);
        self.steer_characters(world, clock);
        self.drive_vehicles(world);
        if clock == Clock::Stopped {
            self.move_followers(world, clock);
        }

        let pushed = changes.linear_velocity.iter().chain(&changes.angular_velocity).chain(&changes.forces);
        let edited = || pending.entities.iter().chain(pushed.clone()).copied();
        self.history.record(world, edited());
        self.writer.unsettled.extend(edited().filter_map(|entity| self.links.bodies.handle(entity)));
        if clock == Clock::Stopped {
            // No step will come to empty the list.
            self.writer.unsettled.sort_unstable();
            self.writer.unsettled.dedup();
            self.errors.end_tick();
        }
    }

    /// Whether the engine has, or should have, something for an entity.
    fn concerns(&self, world: &World, entity: Entity) -> bool {
        let is_physical = |found: EntityRef| {
            found.contains::<Collider>() || found.contains::<RigidBody>() || found.contains::<Joint>()
        };
        world.get_entity(entity).is_ok_and(is_physical)
            || self.links.bodies.handle(entity).is_some()
            || self.links.colliders.handle(entity).is_some()
            || self.links.frames.contains_key(&entity)
            || self.history.knows(entity)
    }

    /// Those of some entities that have bodies, once each and in the order of their handles.
    fn linked_bodies(&self, entities: impl Iterator<Item = Entity>) -> Vec<(BodyHandle, Entity)> {
        let mut bodies: Vec<_> =
            entities.filter_map(|entity| Some((self.links.bodies.handle(entity)?, entity))).collect();
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }

    fn links_mut(&mut self) -> &mut Links {
        Arc::make_mut(&mut self.links)
    }
}

fn is_switched_off(entity: EntityRef) -> bool {
    entity.contains::<PhysicsDisabled>() || entity.contains::<Disabled>()
}

/// Whether a body is switched off under another, like an item in a hand. It then goes along as any child does.
pub(crate) fn is_stowed(world: &World, entity: Entity) -> bool {
    world.get_entity(entity).is_ok_and(is_switched_off)
        && lineage(world, entity).skip(1).any(|above| world.get::<RigidBody>(above).is_some())
}

/// The entity whose body an entity's collider is part of. That is its own if it is scenery, and none under a wheel.
fn owner(world: &World, entity: Entity) -> Option<Entity> {
    for ancestor in lineage(world, entity).filter_map(|ancestor| world.get_entity(ancestor).ok()) {
        if ancestor.contains::<RigidBody>() {
            return Some(ancestor.id());
        } else if ancestor.contains::<Wheel>() {
            return None;
        }
    }
    Some(entity)
}
