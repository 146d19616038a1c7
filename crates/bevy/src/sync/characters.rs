//! Adding, changing and steering characters.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use drystone::glam::{DVec3, Mat3, Vec3};
use drystone::{BodyDesc, BodyHandle, CharacterDesc, CharacterHandle, CharacterMut, Error};

use super::Clock;
use crate::convert::ToEngine;
use crate::placement::WorldPose;
use crate::{Character, CharacterControls, CharacterState, Collider, LinearVelocity, Mass, PhysicsWorld};

impl PhysicsWorld {
    /// Adds a character with the default settings, placed as a body of this descriptor would be.
    pub(super) fn add_character(&mut self, world: &World, entity: Entity, place: &BodyDesc) -> Option<BodyHandle> {
        self.errors.check::<Transform, _>(entity, place.validate())?;
        let shape = self.authored_shape(world, entity)?;
        let added = self.engine.add_character(CharacterDesc::new(shape.clone()).position_f64(place.position));
        let handle = self.errors.check::<Collider, _>(entity, added)?;
        let character = self.engine.character(handle).ok()?;
        let (body, collider) = (character.body(), character.collider());
        let placed = self.engine.body_mut(body).and_then(|mut body| body.set_scale(place.scale));
        let placed = placed.and_then(|()| {
            self.place_character(handle, WorldPose { position: place.position, rotation: place.rotation })
        });
        self.errors.check::<Transform, _>(entity, placed);
        let links = self.links_mut();
        links.colliders.insert(entity, collider);
        links.shapes.insert(entity, (shape, Mat3::IDENTITY));
        Some(body)
    }

    /// A character stays upright, so of a rotation it takes only the twist about its `up`.
    pub(super) fn place_character(&mut self, handle: CharacterHandle, pose: WorldPose) -> Result<(), Error> {
        let character = self.engine.character(handle)?;
        let now = WorldPose::of(self.engine.body(character.body())?);
        let turn = pose.rotation.as_dquat() * now.rotation.as_dquat().conjugate();
        let twist = 2.0 * libm::atan2(turn.xyz().dot(character.up().as_dvec3()) * turn.w.signum(), turn.w.abs());
        let heading = character.heading() + twist as f32;
        BodyDesc::default().position_f64(pose.position).rotation(pose.rotation).validate()?;
        let mut character = self.engine.character_mut(handle)?;
        if pose.position != now.position {
            shift(&mut character, pose.position)?;
        }
        if pose.rotation != now.rotation {
            character.set_heading(heading)?;
        }
        Ok(())
    }

    /// A body's character, unless that has toppled and is an ordinary body for now.
    pub(super) fn standing_character(&self, body: BodyHandle) -> Option<CharacterHandle> {
        self.engine
            .character_of(body)
            .filter(|&handle| self.engine.character(handle).is_ok_and(|character| !character.is_toppled()))
    }

    /// Gives the standing characters among some entities their `LinearVelocity`. It comes before a teleport, after which the
    /// engine no longer has the velocity that the component was read from.
    pub(super) fn throw_characters(&mut self, world: &World, entities: impl Iterator<Item = Entity>) {
        for (body, entity) in self.linked_bodies(entities.filter(|&entity| world.get::<Character>(entity).is_some())) {
            if let (Some(handle), Some(velocity)) = (self.standing_character(body), world.get::<LinearVelocity>(entity))
            {
                let thrown = self
                    .engine
                    .character_mut(handle)
                    .and_then(|mut character| set_velocity(&mut character, velocity.to_engine()));
                self.errors.check::<LinearVelocity, _>(entity, thrown);
            }
        }
    }

    /// Has a new character look for what it stands on.
    pub(super) fn find_ground(&mut self, body: BodyHandle) {
        if let Some(Ok(mut character)) = self.engine.character_of(body).map(|handle| self.engine.character_mut(handle))
        {
            // It has been placed there once already, so it is not refused.
            let position = character.position_f64();
            let _ = shift(&mut character, position);
        }
    }

    pub(super) fn configure_character(&mut self, world: &World, body: BodyHandle, entity: Entity) -> Option<()> {
        let (settings, handle) = (world.get::<Character>(entity)?, self.engine.character_of(body)?);
        let now = self.engine.character(handle).ok()?.desc();
        let mut desc = settings.desc(now.shape.clone()).position_f64(now.position).heading(now.heading);
        (desc.filter, desc.user_data) = (now.filter, now.user_data);
        desc.gravity_scale = self.engine.body(body).ok()?.gravity_scale();
        // The body has reported a mass that is bad.
        desc.mass = world.get::<Mass>(entity).map_or(desc.mass, |mass| if mass.0 > 0.0 { mass.0 } else { now.mass });
        if desc != now {
            let configured = self.engine.character_mut(handle).and_then(|mut character| character.configure(&desc));
            self.errors.check::<Character, _>(entity, configured);
        }
        Some(())
    }

    pub(super) fn steer_characters(&mut self, world: &mut World, clock: Clock) {
        let characters = self.engine.characters().map(|character| (character.handle(), character.body()));
        let mut reshaped = Vec::new();
        for (handle, body) in Vec::from_iter(characters) {
            let Some(entity) = self.links.bodies.entity(body) else { continue };
            let fits = self.reshape_character(world, handle, entity);
            reshaped.extend((fits == Some(true)).then_some(body));
            if let Some(mut state) = world.get_mut::<CharacterState>(entity) {
                state.set_if_neq(CharacterState { is_cramped: fits == Some(false), ..*state });
            }
            let (Some(mut controls), Ok(mut character)) =
                (world.get_mut::<CharacterControls>(entity), self.engine.character_mut(handle))
            else {
                continue;
            };
            let controls = controls.bypass_change_detection();
            let wish = character.set_wish_velocity(controls.wish_velocity.to_engine());
            // A key that is pressed in a pause makes no jump after it.
            let jump =
                controls.jump.take().filter(|_| clock == Clock::Running).map(|speed| character.jump(speed).map(drop));
            let launch = controls.launch.take().map(|velocity| character.launch(velocity.to_engine()));
            for result in [Some(wish), jump, launch].into_iter().flatten() {
                self.errors.check::<CharacterControls, _>(entity, result);
            }
        }
        if !reshaped.is_empty() {
            // The foot stays where it is, so the origin has moved.
            self.hold_followers(world);
            self.write_at_once(world, &reshaped);
        }
    }

    /// If its collider has another shape now, whether there was room for that.
    fn reshape_character(&mut self, world: &World, handle: CharacterHandle, entity: Entity) -> Option<bool> {
        let shape = self.authored_shape(world, entity)?;
        self.links.shapes.get(&entity).filter(|(old, _)| *old != shape)?;
        let fits = self.engine.character_mut(handle).and_then(|mut character| character.set_shape(shape.clone()));
        let fits = self.errors.check::<Collider, _>(entity, fits)?;
        if fits {
            self.links_mut().shapes.insert(entity, (shape, Mat3::IDENTITY));
        }
        Some(fits)
    }
}

/// Teleports a character. The engine would leave it at rest, but a body keeps its velocity.
fn shift(character: &mut CharacterMut, position: DVec3) -> Result<(), Error> {
    let (momentum, was_flying) = (character.as_ref().momentum(), !character.is_grounded());
    character.teleport_f64(position)?;
    let rises = momentum.dot(character.as_ref().up()) > 0.0;
    if was_flying && (rises || !character.is_grounded()) { character.launch(momentum) } else { Ok(()) }
}

/// Gives a standing character a velocity that the user has written. What it walks at is added to its momentum, so across `up`
/// a velocity that is unchanged leaves the momentum as it is.
fn set_velocity(character: &mut CharacterMut, velocity: Vec3) -> Result<(), Error> {
    let (old, up) = (character.velocity(), character.as_ref().up());
    let across = |vector: Vec3| vector - up * vector.dot(up);
    match velocity {
        _ if velocity == old => Ok(()),
        _ if across(velocity) == across(old) => {
            character.launch(across(character.as_ref().momentum()) + up * velocity.dot(up))
        }
        _ => character.launch(velocity),
    }
}
