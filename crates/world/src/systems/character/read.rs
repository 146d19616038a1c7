//! Reading a character.

use drystone_shapes::SubShape;
use glam::{DVec3, Vec3};

use super::{Character, CharacterDesc, CharacterHandle};
use crate::access::debug_as_handle;
use crate::handle::Handle;
use crate::hash::StateHash;
use crate::state::State;
use crate::{BodyHandle, BodyRef, ColliderHandle, Filter, Shape};

/// Something that a character stands on or has touched. It may since have been removed.
#[derive(Clone, Copy, Debug, PartialEq, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct CharacterContact {
    /// The body.
    pub body: BodyHandle,
    /// Its collider.
    pub collider: ColliderHandle,
    /// The child of a compound.
    pub sub_shape: SubShape,
    /// The triangle of a mesh or a heightfield, as in a [`Hit`](crate::Hit).
    pub triangle: Option<u32>,
    /// On a mesh or a heightfield, the index of the triangle's material, if it has one.
    pub material: Option<u8>,
    /// On the collider's surface.
    pub point: Vec3,
    /// The same in double precision.
    pub point_f64: DVec3,
    /// Unit length, toward the character.
    pub normal: Vec3,
}

/// A character in a world, for reading.
#[derive(Clone, Copy)]
pub struct CharacterRef<'a> {
    pub(super) state: &'a State,
    pub(super) index: usize,
}

debug_as_handle!(CharacterRef);

impl<'a> CharacterRef<'a> {
    /// Its handle.
    pub fn handle(&self) -> CharacterHandle {
        CharacterHandle::from_bits(self.body().to_bits())
    }

    /// Its kinematic body, which hits and events name, [`moved`](crate::World::moved) lists, and has the pose to draw.
    pub fn body(&self) -> BodyHandle {
        self.record().body
    }

    /// The collider that has its shape.
    pub fn collider(&self) -> ColliderHandle {
        self.record().collider
    }

    /// Where its shape's origin is, in metres.
    pub fn position(&self) -> Vec3 {
        self.as_body().position()
    }

    /// [`position`](Self::position) in double precision.
    pub fn position_f64(&self) -> DVec3 {
        self.as_body().position_f64()
    }

    /// Its turn about [`up`](Self::up) in radians, from -π to π.
    pub fn heading(&self) -> f32 {
        self.record().tuning.heading(self.as_body().rotation())
    }

    /// Unit length.
    pub fn up(&self) -> Vec3 {
        self.record().tuning.up
    }

    /// How fast it really moved in the last step, in m/s, with its platform's motion. Its body reports the same.
    pub fn velocity(&self) -> Vec3 {
        if self.is_toppled() { self.as_body().velocity() } else { self.record().velocity }
    }

    /// As last [set](crate::CharacterMut::set_wish_velocity), in m/s.
    pub fn wish_velocity(&self) -> Vec3 {
        self.record().wish
    }

    /// In the air, the velocity that it has from gravity, a jump and the platform that it left, to which the wish is
    /// added. On the ground, the ground's velocity and the [`knockback`](Self::knockback). In m/s.
    pub fn momentum(&self) -> Vec3 {
        self.record().momentum
    }

    /// The part of its [`momentum`](Self::momentum) across `up` that comes from being pushed, in m/s. On the ground it is
    /// the velocity at which it skids. Only a [`pushable`](CharacterDesc#structfield.pushable) character has any.
    pub fn knockback(&self) -> Vec3 {
        self.record().knockback
    }

    /// Whether its body is dynamic, as after [`topple`](crate::CharacterMut::topple).
    pub fn is_toppled(&self) -> bool {
        self.state.bodies[self.body().slot()].is_dynamic()
    }

    /// Whether it stands on something: a slope within its limit, the rim of a step, or a cleft that holds it.
    pub fn is_grounded(&self) -> bool {
        self.record().ground.is_some()
    }

    /// What it stands on.
    pub fn ground(&self) -> Option<CharacterContact> {
        self.record().ground.map(|ground| ground.contact)
    }

    /// What it touched at the end of its last move, the ground too, and what blocked it on the way.
    pub fn contacts(&self) -> &'a [CharacterContact] {
        &self.record().contacts
    }

    /// Its shape, unless its collider has been removed.
    pub fn shape(&self) -> Option<&'a Shape> {
        self.state.colliders.find(self.collider()).map(|slot| &self.state.colliders[slot].shape)
    }

    /// What it meets.
    pub fn filter(&self) -> Filter {
        self.as_body().filter()
    }

    /// Its settings, with where it is now. If its collider has been removed, the shape is an empty compound.
    pub fn desc(&self) -> CharacterDesc {
        let empty = || Shape::static_compound([]).expect("an empty compound is valid");
        CharacterDesc {
            position: self.position_f64(),
            heading: self.heading(),
            filter: self.filter(),
            user_data: self.as_body().user_data(),
            ..CharacterDesc::from_settings(self.shape().cloned().unwrap_or_else(empty), self.record().tuning)
        }
    }

    fn record(&self) -> &'a Character {
        &self.state.systems.characters[self.index]
    }

    fn as_body(&self) -> BodyRef<'a> {
        BodyRef::new(self.state, self.body().slot())
    }
}
