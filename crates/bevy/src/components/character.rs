//! Walking figures.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use drystone::{CharacterDesc, Shape};

use super::RigidBody;
use crate::convert::{ToBevy, ToEngine};

/// Makes an entity a character, whose shape is its own convex [`Collider`](super::Collider). It slides along walls,
/// climbs steps and slopes, rides platforms and pushes dynamic bodies.
///
/// Steer it with [`CharacterControls`], and turn it by writing the rotation of its `Transform`. Its [`RigidBody`] is
/// kinematic: make that dynamic to topple it. [`Mass`](super::Mass) gives its mass, which is 70 kg without one.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(summary_tick)]
#[require(RigidBody::Kinematic, CharacterControls, CharacterState)]
#[non_exhaustive]
pub struct Character {
    /// Gravity pulls it the other way, whichever way it pulls bodies. By default +Y.
    pub up: Vec3,
    /// The gap that it keeps from everything, in metres. By default 0.01.
    pub skin: f32,
    /// The highest step that it climbs, in metres. By default 0.3.
    pub step_height: f32,
    /// The steepest slope that it stands on and climbs, in radians. By default 45°.
    pub slope_limit: f32,
    /// The deepest drop that it keeps to the ground over, in metres. By default 0.3.
    pub snap_distance: f32,
    /// The most force with which it pushes dynamic bodies, in N. By default 500.
    pub push_force: f32,
    /// Whether dynamic bodies push and throw it. By default they bounce off it as off a wall.
    pub pushable: bool,
    /// The coefficient of friction with which the feet of a pushable character resist a push. By default 0.8.
    pub traction: f32,
}

/// The conversions and builders for the fields that are the engine's own.
macro_rules! settings {
    ($($field:ident: $type:ty),*) => {
        impl Default for Character {
            fn default() -> Self {
                let desc = CharacterDesc::new(Shape::plane().expect("a plane has no values to be wrong"));
                Self { up: desc.up.to_bevy(), $($field: desc.$field),* }
            }
        }

        impl Character {
            builders!(up: impl Into<Vec3>, $($field: $type),*);

            pub(crate) fn desc(&self, shape: Shape) -> CharacterDesc {
                CharacterDesc::new(shape).up(self.up.to_engine())$(.$field(self.$field))*
            }
        }
    };
}

settings!(
    skin: f32, step_height: f32, slope_limit: f32, snap_distance: f32, push_force: f32, pushable: bool, traction: f32
);

/// What a [`Character`] is asked to do.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CharacterControls {
    /// The velocity that it tries to move at in every tick, in m/s along the world's axes. Under gravity, the part
    /// along `up` is ignored.
    pub wish_velocity: Vec3,
    pub(crate) jump: Option<f32>,
    pub(crate) launch: Option<Vec3>,
}

impl CharacterControls {
    builders!(wish_velocity: impl Into<Vec3>);

    /// Leaves the ground at this speed in the next tick, in m/s, and so rises by speed² / 2g. In the air it does nothing.
    pub fn jump(&mut self, speed: f32) {
        self.jump = Some(speed);
    }

    /// Puts it in the air with this velocity in the next tick, in m/s: a second jump, a blast or a spring.
    pub fn launch(&mut self, velocity: impl Into<Vec3>) {
        self.launch = Some(velocity.into());
    }
}

/// How a [`Character`] stood after the last tick. Its [`LinearVelocity`](super::LinearVelocity) is how fast it really moved.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CharacterState {
    /// What it stands on.
    pub ground: Option<Ground>,
    /// The velocity that a pushable character has from being pushed, in m/s.
    pub knockback: Vec3,
    /// Whether it still has its old shape, because there is no room yet for its new [`Collider`](super::Collider).
    pub is_cramped: bool,
}

impl CharacterState {
    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }
}

/// What a character or a wheel stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// The collider's entity. It is none for a collider that was added to the engine directly.
    pub collider: Option<Entity>,
    /// Its body's.
    pub body: Option<Entity>,
    /// In the world.
    pub point: Vec3,
    /// Unit length, out of the ground.
    pub normal: Vec3,
    /// On a mesh or a heightfield, the index of the triangle's material, if it has one.
    pub material: Option<u8>,
}
