//! Characters as a [`WorldDesc`](crate::WorldDesc) carries them from one world to another.

use glam::Vec3;

use super::{Character, CharacterSettings};
use crate::desc::check;
use crate::handle::Handle;
use crate::state::State;
use crate::{BodyHandle, BodyId, ColliderHandle, Error, World};

drystone_shapes::json_object! {
    #[json(expecting = "a character", default = Self::new(BodyId::Index(0), CharacterSettings::DEFAULT))]
    /// What a character has besides its body.
    #[derive(Clone, Debug, PartialEq)]
    pub(crate) struct SavedCharacter {
        #[json(required)]
        pub body: BodyId,
        /// The place among its body's colliders of the one that it walks with. Past the last if that has been removed.
        pub collider: u32,
        pub up: Vec3,
        pub skin: f32,
        pub step_height: f32,
        pub slope_limit: f32,
        pub snap_distance: f32,
        pub gravity_scale: f32,
        pub mass: f32,
        pub push_force: f32,
        pub wish_velocity: Vec3,
        pub momentum: Vec3,
        pub velocity: Vec3,
        /// Whether it is in the air, though it may touch the ground that it has just jumped from.
        pub airborne: bool,
    }
}

impl SavedCharacter {
    pub fn new(body: BodyId, tuning: CharacterSettings) -> Self {
        let CharacterSettings { up, skin, step_height, slope_limit, snap_distance, gravity_scale, mass, push_force } =
            tuning;
        let [wish_velocity, momentum, velocity] = [Vec3::ZERO; 3];
        Self {
            body,
            collider: 0,
            up,
            skin,
            step_height,
            slope_limit,
            snap_distance,
            gravity_scale,
            mass,
            push_force,
            wish_velocity,
            momentum,
            velocity,
            airborne: false,
        }
    }
}

impl State {
    pub(super) fn saved_characters(&self, index_of: &dyn Fn(BodyHandle) -> BodyId) -> Vec<SavedCharacter> {
        let saved = |character: &Character| {
            let colliders = self.bodies[character.body.slot()].colliders.iter();
            SavedCharacter {
                collider: colliders.take_while(|&&slot| self.colliders.handle(slot) != character.collider).count()
                    as u32,
                wish_velocity: character.wish,
                momentum: character.momentum,
                velocity: character.velocity,
                airborne: character.ground.is_none(),
                ..SavedCharacter::new(index_of(character.body), character.tuning)
            }
        };
        self.systems.characters.iter().map(saved).collect()
    }
}

impl World {
    /// Makes the body in a slot a character.
    pub(super) fn load_character(&mut self, saved: &SavedCharacter, slot: u32) -> Result<(), Error> {
        let &SavedCharacter {
            up, skin, step_height, slope_limit, snap_distance, gravity_scale, mass, push_force, ..
        } = saved;
        let tuning =
            CharacterSettings { up, skin, step_height, slope_limit, snap_distance, gravity_scale, mass, push_force }
                .checked()?;
        let (wish, momentum) =
            (check::vector("wishVelocity", saved.wish_velocity)?, check::vector("momentum", saved.momentum)?);
        let (velocity, body) = (check::vector("velocity", saved.velocity)?, self.state.bodies.handle(slot));
        if self.character_of(body).is_some() {
            return Err(Error::invalid("body", "is already another character's"));
        }

        let state = &mut self.state;
        let colliders = &state.bodies[slot].colliders;
        let wanted = format!("the place of one of its body's {} colliders", colliders.len());
        check::require("collider", saved.collider, saved.collider as usize <= colliders.len(), wanted)?;
        let collider = colliders
            .get(saved.collider as usize)
            .map_or(ColliderHandle::from_bits(0), |&at| state.colliders.handle(at));
        let index = state.insert_character(body, collider, tuning);
        state.displace_character(index, None, &mut self.scratch.characters);
        let character = &mut state.systems.characters[index];
        (character.wish, character.momentum, character.velocity) = (wish, momentum, velocity);
        character.ground = character.ground.filter(|_| !saved.airborne);
        Ok(())
    }
}
