//! Cars, trailers and tanks.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use drystone::VehicleDesc;

use super::{Ground, RigidBody};
use crate::convert::ToEngine;

/// Gives a dynamic body wheels. Its front is +Z, as a glTF model's is, and its top is +Y. The wheels' sizes and places
/// are in metres, whatever the entity's scale.
///
/// Drive it with [`VehicleControls`], which takes the place of the descriptor's pedals and steering.
#[derive(Component, Clone, Debug, PartialEq)]
#[component(summary_tick)]
#[require(RigidBody, VehicleControls, VehicleState)]
pub struct Vehicle(pub VehicleDesc);

impl Vehicle {
    /// A car with four driven wheels and an automatic gearbox. `corner` is the centre of its front wheel on the +X
    /// side. The wheels are front left, front right, rear left and rear right.
    pub fn car(corner: impl Into<Vec3>, wheel_radius: f32) -> Self {
        Self(VehicleDesc::car(corner.into().to_engine(), wheel_radius))
    }

    /// A vehicle on two tracks, each with a row of wheels from `corner` back to its mirror image in Z.
    pub fn tank(corner: impl Into<Vec3>, wheel_radius: f32, wheels_on_each_side: u8) -> Self {
        Self(VehicleDesc::tank(corner.into().to_engine(), wheel_radius, wheels_on_each_side))
    }
}

/// How a [`Vehicle`] is driven. A control keeps its value until you change it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VehicleControls {
    /// From −1 to 1. With an automatic gearbox, a negative one brakes and then reverses.
    pub throttle: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// From −1 to 1. Positive turns toward +X, which is the driver's left.
    pub steer: f32,
    /// From 0 to 1.
    pub handbrake: f32,
    /// The pedal, from 0 to 1. At 1 the engine runs free.
    pub clutch: f32,
    /// The gear to be in: −1 is reverse, 0 neutral and 1 the first. None leaves it to an automatic gearbox.
    pub gear: Option<i32>,
}

impl VehicleControls {
    builders!(throttle: f32, brake: f32, steer: f32, handbrake: f32, clutch: f32, gear: i32);
}

/// How a [`Vehicle`] ran in the last tick.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VehicleState {
    /// Along its own +Z, in m/s.
    pub speed: f32,
    /// −1 is reverse, 0 neutral and 1 the first.
    pub gear: i32,
    /// The engine's speed, in turns a minute.
    pub rpm: f32,
    /// In the order of the descriptor's.
    pub wheels: Vec<WheelState>,
}

/// One wheel of a [`VehicleState`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelState {
    /// What it stands on, unless it is in the air.
    pub ground: Option<Ground>,
    /// The force with which it carries the chassis, in N.
    pub load: f32,
    /// How fast it turns, in rad/s. Positive rolls forward.
    pub spin: f32,
    /// How much it slides. Above 1 it skids, and would squeal.
    pub slip: f32,
}

values! {
    /// On a descendant of a [`Vehicle`], has the plugin move the entity with the wheel of this index. Its own X is the
    /// axle. A wheel is only drawn, so colliders on it or under it are ignored.
    #[require(Transform)]
    Wheel(usize);
}
