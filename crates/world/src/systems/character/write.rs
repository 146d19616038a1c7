//! Steering and changing a character.

use drystone_geom::math;
use drystone_solver::ConstraintHost;
use glam::{DVec3, Quat, Vec3};

use super::desc::check_shape;
use super::footing::Footing;
use super::settings::arc;
use super::{Character, CharacterDesc, CharacterHandle, CharacterRef};
use crate::access::{debug_as_handle, read_through};
use crate::desc::check;
use crate::handle::Handle;
use crate::sim::WorldPose;
use crate::{BodyKind, BodyMut, Error, Filter, Shape, World};

/// A character in a world, for steering and changing. Every change takes effect at once.
///
/// ```
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// world.add_body(BodyDesc::fixed(Shape::plane()?))?;
/// let hero = world.add_character(CharacterDesc::new(Shape::capsule(0.3, 1.2)?).position([0.0, 0.91, 0.0]))?;
/// let mut hero = world.character_mut(hero)?;
/// hero.move_by([2.0, 0.0, 0.0])?;
/// assert!(hero.is_grounded() && hero.jump(5.0)?);
/// # Ok::<(), drystone::Error>(())
/// ```
pub struct CharacterMut<'a> {
    pub(super) world: &'a mut World,
    pub(super) index: usize,
}

debug_as_handle!(CharacterMut);

impl CharacterMut<'_> {
    /// The character, for reading.
    pub fn as_ref(&self) -> CharacterRef<'_> {
        CharacterRef { state: &self.world.state, index: self.index }
    }

    read_through!(CharacterRef {
        handle: CharacterHandle,
        position: Vec3,
        position_f64: DVec3,
        velocity: Vec3,
        is_grounded: bool,
        is_toppled: bool,
        knockback: Vec3,
    });

    /// Sets the velocity that it tries to move at in every step from now on, in m/s, on the ground and in the air.
    /// Under gravity, the part along `up` is ignored.
    pub fn set_wish_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<(), Error> {
        self.record().wish = check::vector("wishVelocity", velocity.into())?;
        Ok(())
    }

    /// Leaves the ground at this speed in m/s, plus the ground's own. It rises by speed² / 2g. Returns false, and does
    /// nothing, if it is in the air.
    pub fn jump(&mut self, speed: f32) -> Result<bool, Error> {
        check::non_negative("speed", speed)?;
        let character = self.record();
        let jumps = character.ground.is_some();
        if jumps {
            character.take_off(character.momentum + character.tuning.up * speed);
        }
        Ok(jumps)
    }

    /// Puts it in the air with this [`momentum`](CharacterRef::momentum), in m/s: a second jump, a blast or a spring.
    /// Zero stops a fall.
    pub fn launch(&mut self, momentum: impl Into<Vec3>) -> Result<(), Error> {
        let momentum = check::vector("momentum", momentum.into())?;
        let character = self.record();
        character.take_off(momentum);
        character.knockback = Vec3::ZERO;
        Ok(())
    }

    /// Makes its body dynamic, with the character's mass and velocity, so that it can fall over. The controller rests
    /// until it [gets up](Self::get_up).
    pub fn topple(&mut self) -> Result<(), Error> {
        let body = self.record().body;
        self.world.body_mut(body)?.set_kind(BodyKind::Dynamic)
    }

    /// Stands a toppled character up where it lies, if there is room, and returns whether it now stands. In the air, it
    /// keeps its velocity.
    pub fn get_up(&mut self) -> Result<bool, Error> {
        let (body, state) = (self.record().body, &self.world.state);
        if self.as_ref().is_toppled() {
            if state.has_shape(self.index)
                && state.standing_pose(self.index, &mut self.world.scratch.characters).is_none()
            {
                return Ok(false);
            }
            self.world.body_mut(body)?.set_kind(BodyKind::Kinematic)?;
        }
        self.world.stand_up(self.index);
        Ok(!self.record().lying)
    }

    /// Moves it now, sliding, stepping and keeping to the ground as in a step, but with no gravity and no time passing.
    /// Returns how far it really moved, in metres.
    pub fn move_by(&mut self, displacement: impl Into<Vec3>) -> Result<Vec3, Error> {
        let (displacement, start) = (check::offset("displacement", displacement.into())?, self.as_ref().position_f64());
        self.displace(Some(displacement));
        Ok((self.as_ref().position_f64() - start).as_vec3())
    }

    /// Puts it somewhere at rest, with nothing hit on the way. If that is inside something, it moves out in the next steps.
    pub fn teleport(&mut self, position: impl Into<Vec3>) -> Result<(), Error> {
        self.teleport_f64(position.into().as_dvec3())
    }

    /// [`teleport`](Self::teleport) in double precision.
    pub fn teleport_f64(&mut self, position: impl Into<DVec3>) -> Result<(), Error> {
        let (body, rotation) = (self.record().body, self.pose().rotation);
        self.world.body_mut(body)?.teleport_f64(position, rotation)?;
        self.record().reset_motion();
        self.displace(None);
        Ok(())
    }

    /// Turns it to this angle about `up`, in radians.
    pub fn set_heading(&mut self, heading: f32) -> Result<(), Error> {
        let rotation = self.record().tuning.rotation(check::number("heading", heading)?);
        self.turn_to(rotation)
    }

    /// Changes which way is up, and tilts it to match: for walking round a planet.
    pub fn set_up(&mut self, up: impl Into<Vec3>) -> Result<(), Error> {
        let old = self.record().tuning;
        let new = super::CharacterSettings { up: up.into(), ..old }.checked()?;
        if new.up == old.up {
            return Ok(());
        }
        let (tilt, character) = (arc(old.up, new.up), self.record());
        character.tuning = new;
        character.ground =
            character.ground.filter(|ground| ground.normal.dot(new.up) >= 0.5 * ground.normal.dot(old.up));
        self.turn_to(math::normalize(math::compose(tilt, self.pose().rotation)))
    }

    /// Changes its shape with its foot where it is, if there is room. Returns whether there was: a crouching character
    /// cannot stand up under a table.
    pub fn set_shape(&mut self, shape: Shape) -> Result<bool, Error> {
        check_shape(&shape)?;
        let Character { body, collider, tuning, .. } = *self.record();
        let mut pose = self.pose();
        if self.world.state.can_move(self.index) {
            let (state, scratch) = (&self.world.state, &mut self.world.scratch.characters);
            let (index, fitted) = (self.index, shape.scaled(state.bodies[body.slot()].scale)?);
            let depth = |shape, scratch: &mut _| {
                state.surroundings(index, shape, pose, scratch).map_or(0.0, |around| around.figure.extent(-tuning.up))
            };
            let rise = depth(Some(&fitted), scratch) - depth(None, scratch);
            pose.position += (tuning.up * rise).as_dvec3();
            let Some(around) = state.surroundings(index, Some(&fitted), pose, scratch) else {
                return Ok(false);
            };
            let Some(shift) = super::motion::CharacterMove::new(around, &tuning).find_room() else { return Ok(false) };
            pose.position += shift.as_dvec3();
            if let Some(ground) = &mut self.record().ground {
                ground.level -= rise;
            }
        }
        check::position("position", pose.position)?;
        self.world.collider_mut(collider)?.set_shape(shape)?;
        self.world.body_mut(body)?.teleport_f64(pose.position, pose.rotation)?;
        Ok(true)
    }

    /// Changes what it meets, and the layers that queries and sensors see it in.
    pub fn set_filter(&mut self, filter: Filter) {
        let slot = self.record().body.slot();
        BodyMut { world: self.world, slot }.set_filter(filter);
    }

    /// Takes all its settings from a descriptor but the position and the heading. It keeps its motion. The shape is
    /// changed about its origin, whether or not there is room.
    pub fn configure(&mut self, desc: &CharacterDesc) -> Result<(), Error> {
        let (tuning, &mut Character { body, collider, .. }) = (desc.tuning()?, self.record());
        self.world.collider_mut(collider)?.set_shape(desc.shape.clone())?;
        let mut view = self.world.body_mut(body)?;
        view.set_filter(desc.filter);
        view.set_user_data(desc.user_data);
        self.set_up(tuning.up)?;
        let (index, state) = (self.index, &mut self.world.state);
        state.update_mass_after(body.slot(), |state| state.systems.characters[index].tuning = tuning);
        if !tuning.pushable {
            state.sim.remove_constraint::<Footing>(body.slot());
        }
        Ok(())
    }

    fn record(&mut self) -> &mut Character {
        &mut self.world.state.systems.characters[self.index]
    }

    fn pose(&self) -> WorldPose {
        self.world.state.body_pose(self.as_ref().body().slot())
    }

    fn displace(&mut self, displacement: Option<Vec3>) {
        let (body, before) = (self.record().body, self.pose());
        self.world.state.displace_character(self.index, displacement, &mut self.world.scratch.characters);
        if self.pose() != before {
            self.world.moved.mark_for_next_call(body);
        }
    }

    /// Unlike a teleport, this leaves its position interpolated, so it can be done in every frame.
    fn turn_to(&mut self, rotation: Quat) -> Result<(), Error> {
        let (body, pose, state) = (self.record().body, self.pose(), &mut self.world.state);
        if !state.can_move(self.index) {
            return self.world.body_mut(body)?.teleport_f64(pose.position, rotation);
        }
        if rotation != pose.rotation {
            state.sim.move_kinematic(body.slot(), WorldPose { rotation, ..pose }, false, &state.settings.for_step());
            self.world.moved.mark_for_next_call(body);
        }
        Ok(())
    }
}
