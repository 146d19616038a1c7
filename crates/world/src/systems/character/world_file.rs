//! Characters as a [`WorldDesc`](crate::WorldDesc) carries them from one world to another.

use glam::Vec3;

use super::settings::with_settings;
use super::{Character, CharacterSettings};
use crate::desc::check;
use crate::handle::Handle;
use crate::state::State;
use crate::{BodyHandle, BodyId, ColliderHandle, Error, World};

macro_rules! define_saved {
    ($($(#[doc = $doc:literal])* $name:ident($argument:ty): $type:ty = $default:expr,)*) => {
        drystone_shapes::json_object! {
            #[json(expecting = "a character", default = Self::new(BodyId::Index(0), CharacterSettings::default()))]
            /// What a character has besides its body.
            #[derive(Clone, Debug, PartialEq)]
            pub(crate) struct SavedCharacter {
                #[json(required)]
                pub body: BodyId,
                /// The place among its body's colliders of the one that it walks with. Past the last if that has been
                /// removed.
                pub collider: u32,
                $(pub $name: $type,)*
                pub wish_velocity: Vec3,
                pub momentum: Vec3,
                pub knockback: Vec3,
                pub velocity: Vec3,
                /// Whether it is in the air, though it may touch the ground that it has just jumped from.
                pub airborne: bool,
                /// The moving body that it last stood on.
                pub carrier: Option<BodyId>,
                /// Whether it is to stand up as soon as there is room.
                pub lying: bool,
            }
        }

        impl SavedCharacter {
            pub fn new(body: BodyId, settings: CharacterSettings) -> Self {
                Self {
                    body,
                    collider: 0,
                    $($name: settings.$name,)*
                    wish_velocity: Vec3::ZERO,
                    momentum: Vec3::ZERO,
                    knockback: Vec3::ZERO,
                    velocity: Vec3::ZERO,
                    airborne: false,
                    carrier: None,
                    lying: false,
                }
            }

            fn settings(&self) -> CharacterSettings {
                CharacterSettings { $($name: self.$name,)* }
            }
        }
    };
}
with_settings!(define_saved);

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
                knockback: character.knockback,
                airborne: character.ground.is_none(),
                carrier: character.carrier.filter(|&body| self.bodies.find(body).is_some()).map(index_of),
                lying: character.lying,
                ..SavedCharacter::new(index_of(character.body), character.tuning)
            }
        };
        self.systems.characters.iter().map(saved).collect()
    }
}

impl World {
    /// Makes the body in a slot a character. `carrier` is the slot of the body that the file names as such.
    pub(super) fn load_character(
        &mut self,
        saved: &SavedCharacter,
        slot: u32,
        carrier: Option<u32>,
    ) -> Result<(), Error> {
        let (tuning, knockback) = (saved.settings().checked()?, check::vector("knockback", saved.knockback)?);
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
        (character.knockback, character.lying) = (tuning.level(knockback), saved.lying);
        character.carrier = carrier.map(|slot| state.bodies.handle(slot));
        character.ground = character.ground.filter(|_| !saved.airborne);
        Ok(())
    }
}
