//! Characters: kinematic bodies that walk.
//!
//! A character's shape, filter and pose are its body's, so queries, sensors and events need know nothing of it.

mod desc;
mod motion;
mod read;
mod step;
mod support;
mod surroundings;
mod system;
mod world_file;
mod write;

pub use desc::CharacterDesc;
pub(crate) use desc::CharacterSettings;
use glam::Vec3;
pub use read::{CharacterContact, CharacterRef};
use smallvec::SmallVec;
pub(crate) use world_file::SavedCharacter;
pub use write::CharacterMut;

use crate::handle::{Handle, handle};
use crate::hash::StateHash;
use crate::state::State;
use crate::{BodyDesc, BodyHandle, ColliderHandle, Error, World};

handle! {
    /// Names a character in a [`World`].
    CharacterHandle
}

/// In the order of their bodies.
pub(crate) type Characters = Vec<Character>;

#[derive(Clone, Debug, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(crate) struct Character {
    pub body: BodyHandle,
    pub collider: ColliderHandle,
    pub tuning: CharacterSettings,
    /// The velocity that it tries to walk at, in m/s.
    pub wish: Vec3,
    /// In the air, its velocity apart from the wish. On the ground, the ground's.
    pub momentum: Vec3,
    /// Over the last step.
    #[state_hash(skip)]
    pub velocity: Vec3,
    pub ground: Option<Ground>,
    #[state_hash(skip)]
    pub contacts: SmallVec<[CharacterContact; 4]>,
}

/// What a character stands on.
#[derive(Clone, Copy, Debug, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(crate) struct Ground {
    pub contact: CharacterContact,
    /// Of the plane to walk along.
    pub normal: Vec3,
    /// Along `up`, from the character's position. Steps are measured from here.
    pub level: f32,
}

impl Character {
    /// Forgets its motion and what it touches.
    fn reset_motion(&mut self) {
        (self.momentum, self.velocity, self.ground) = (Vec3::ZERO, Vec3::ZERO, None);
        self.contacts.clear();
    }
}

impl State {
    /// Its place in the list, which is in the order of the bodies.
    fn find_character(&self, handle: CharacterHandle) -> Result<usize, Error> {
        let body = BodyHandle::from_bits(handle.to_bits());
        self.systems
            .characters
            .binary_search_by_key(&body, |character| character.body)
            .or(Err(Error::StaleCharacter(handle)))
    }

    /// Makes a body a character.
    fn insert_character(&mut self, body: BodyHandle, collider: ColliderHandle, tuning: CharacterSettings) -> usize {
        let (wish, momentum, velocity) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);
        let character =
            Character { body, collider, tuning, wish, momentum, velocity, ground: None, contacts: SmallVec::new() };
        let index = self.systems.characters.partition_point(|other| other.body < body);
        self.systems.characters.insert(index, character);
        index
    }
}

impl World {
    /// Adds a character, with a kinematic body of its own. In each step it walks by its wish velocity.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let mut world = World::new();
    /// world.add_body(BodyDesc::fixed(Shape::cuboid([40.0, 1.0, 40.0])?).position([0.0, -0.5, 0.0]))?;
    /// let hero = world.add_character(CharacterDesc::new(Shape::capsule(0.3, 1.2)?).position([0.0, 1.0, 0.0]))?;
    /// world.character_mut(hero)?.set_wish_velocity([3.0, 0.0, 0.0])?;
    /// for _ in 0..60 {
    ///     world.step();
    /// }
    /// let hero = world.character(hero)?;
    /// assert!(hero.is_grounded() && (hero.position().x - 3.0).abs() < 0.01);
    /// # Ok::<(), drystone::Error>(())
    /// ```
    pub fn add_character(&mut self, desc: CharacterDesc) -> Result<CharacterHandle, Error> {
        let tuning = desc.tuning()?;
        let body = BodyDesc::kinematic(desc.shape).position_f64(desc.position).rotation(tuning.rotation(desc.heading));
        let body = self.add_body(body.filter(desc.filter).user_data(desc.user_data))?;
        let collider = self.state.colliders.handle(self.state.bodies[body.slot()].colliders[0]);
        let index = self.state.insert_character(body, collider, tuning);
        self.state.displace_character(index, None, &mut self.scratch.characters);
        Ok(CharacterHandle::from_bits(body.to_bits()))
    }

    /// Removes a character with its body. Removing the body does the same.
    pub fn remove_character(&mut self, character: CharacterHandle) -> Result<(), Error> {
        self.remove_body(self.character(character)?.body())
    }

    /// A character, for reading.
    pub fn character(&self, character: CharacterHandle) -> Result<CharacterRef<'_>, Error> {
        Ok(CharacterRef { state: &self.state, index: self.state.find_character(character)? })
    }

    /// A character, for steering and changing.
    pub fn character_mut(&mut self, character: CharacterHandle) -> Result<CharacterMut<'_>, Error> {
        Ok(CharacterMut { index: self.state.find_character(character)?, world: self })
    }

    /// The character whose body this is, if any: for telling what a query or an event has met.
    pub fn character_of(&self, body: BodyHandle) -> Option<CharacterHandle> {
        Some(CharacterHandle::from_bits(body.to_bits())).filter(|&handle| self.state.find_character(handle).is_ok())
    }

    /// The characters, in the order of their handles, which is the order that they move in.
    pub fn characters(&self) -> impl Iterator<Item = CharacterRef<'_>> {
        (0..self.state.systems.characters.len()).map(|index| CharacterRef { state: &self.state, index })
    }

    /// The number of characters.
    pub fn character_count(&self) -> usize {
        self.state.systems.characters.len()
    }
}
