//! Characters: kinematic bodies that walk.
//!
//! A character's shape, filter and pose are its body's, so queries and sensors need know nothing of it. A step has
//! these parts:
//!
//! | When | Module | Does |
//! |---|---|---|
//! | before the bodies move | `proxy`, `footing` | Gives the solver a stand-in for the character |
//! | after they have | `carry` | Works out how its ground, its momentum and dynamic bodies move it |
//! | | `step`, `motion` | Moves it, by that and by its wish |
//! | | `push` | Pushes what was in its way |
//! | last | `touches` | Reports what it has bumped into |

mod body;
mod carry;
mod desc;
mod footing;
mod motion;
mod proxy;
mod push;
mod read;
mod settings;
mod step;
mod support;
mod surroundings;
mod system;
mod topple;
mod touches;
mod world_file;
mod write;

pub use desc::CharacterDesc;
use glam::Vec3;
pub use read::{CharacterContact, CharacterRef};
pub(crate) use settings::CharacterSettings;
use smallvec::SmallVec;
pub(crate) use touches::CharacterTouches;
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
    /// Its velocity apart from the wish. On the ground, that is the ground's and the knockback.
    pub momentum: Vec3,
    /// Over the last step.
    pub velocity: Vec3,
    pub ground: Option<Ground>,
    pub contacts: SmallVec<[CharacterContact; 4]>,
    /// The part of its momentum that dynamic bodies have given it, across `up`, in m/s.
    #[cfg_attr(feature = "serde", serde(default))]
    pub knockback: Vec3,
    /// How fast its ground turned it about `up` in the last step, in rad/s.
    #[cfg_attr(feature = "serde", serde(default))]
    pub turn_rate: f32,
    /// The last body that it stood on, if that was dynamic or moving. In the air, it still rides that.
    #[cfg_attr(feature = "serde", serde(default))]
    pub carrier: Option<BodyHandle>,
    /// Whether it has toppled, and not yet found room to stand up.
    #[cfg_attr(feature = "serde", serde(default))]
    pub lying: bool,
    /// One for each collider. Between steps they come from [`CharacterMut::move_by`].
    #[cfg_attr(feature = "serde", serde(default))]
    pub bumps: Vec<touches::Bump>,
    /// By how much it is faster than `velocity`, which is a mean, after a blow in the last step or a jump since, in m/s.
    #[cfg_attr(feature = "serde", serde(default))]
    pub velocity_gain: Vec3,
    /// The linear and angular velocity that the user has set on its body since the last step. It topples with them.
    #[cfg_attr(feature = "serde", serde(default))]
    pub given_velocities: [Option<Vec3>; 2],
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
    /// At rest, and touching nothing.
    pub fn new(body: BodyHandle, collider: ColliderHandle, tuning: CharacterSettings) -> Self {
        Self {
            body,
            collider,
            tuning,
            wish: Vec3::ZERO,
            momentum: Vec3::ZERO,
            velocity: Vec3::ZERO,
            ground: None,
            contacts: SmallVec::new(),
            knockback: Vec3::ZERO,
            turn_rate: 0.0,
            carrier: None,
            lying: false,
            bumps: Vec::new(),
            velocity_gain: Vec3::ZERO,
            given_velocities: [None; 2],
        }
    }

    /// Forgets its motion and what it touches.
    fn reset_motion(&mut self) {
        let (wish, lying, bumps) = (self.wish, self.lying, std::mem::take(&mut self.bumps));
        *self = Self { wish, lying, bumps, ..Self::new(self.body, self.collider, self.tuning) };
    }

    /// Leaves the ground with this momentum. Across `up` it walks as well, but along `up` the momentum is all its speed.
    fn take_off(&mut self, momentum: Vec3) {
        let rise = self.tuning.up * (momentum - self.velocity).dot(self.tuning.up);
        self.velocity_gain = self.tuning.level(self.velocity_gain + (momentum - self.momentum)) + rise;
        (self.momentum, self.ground) = (momentum, None);
    }

    /// Its wish under a gravity of this strength.
    fn effective_wish(&self, gravity: f32) -> Vec3 {
        if gravity > 0.0 { self.tuning.level(self.wish) } else { self.wish }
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
        let index = self.systems.characters.partition_point(|other| other.body < body);
        let character = Character::new(body, collider, tuning);
        self.update_mass_after(body.slot(), |state| state.systems.characters.insert(index, character));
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
