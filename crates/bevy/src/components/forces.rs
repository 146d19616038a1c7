//! Pushing a body.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use drystone::{BodyMut, Error};

use crate::convert::ToEngine;

/// The forces and impulses that a body gets in the next tick, after which it is empty again. Every
/// [`RigidBody`](super::RigidBody) has one.
///
/// A force lasts for one tick, so apply it in `FixedUpdate`. An impulse can be applied anywhere. Directions and points
/// are in the world.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[component(summary_tick)]
pub struct Forces(pub(crate) Vec<Push>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Push {
    Force(Vec3),
    ForceAt(Vec3, Vec3),
    Torque(Vec3),
    Impulse(Vec3),
    ImpulseAt(Vec3, Vec3),
    AngularImpulse(Vec3),
}

impl Forces {
    /// A force through the centre of mass, in N.
    pub fn apply_force(&mut self, force: impl Into<Vec3>) {
        self.0.push(Push::Force(force.into()));
    }

    /// A force at a point, in N, which also turns the body.
    pub fn apply_force_at(&mut self, force: impl Into<Vec3>, point: impl Into<Vec3>) {
        self.0.push(Push::ForceAt(force.into(), point.into()));
    }

    /// A torque, in N·m.
    pub fn apply_torque(&mut self, torque: impl Into<Vec3>) {
        self.0.push(Push::Torque(torque.into()));
    }

    /// An impulse through the centre of mass, in N·s.
    pub fn apply_impulse(&mut self, impulse: impl Into<Vec3>) {
        self.0.push(Push::Impulse(impulse.into()));
    }

    /// An impulse at a point, in N·s, which also turns the body.
    pub fn apply_impulse_at(&mut self, impulse: impl Into<Vec3>, point: impl Into<Vec3>) {
        self.0.push(Push::ImpulseAt(impulse.into(), point.into()));
    }

    /// An angular impulse, in N·m·s.
    pub fn apply_angular_impulse(&mut self, impulse: impl Into<Vec3>) {
        self.0.push(Push::AngularImpulse(impulse.into()));
    }
}

impl Push {
    /// Whether it acts over the time of a tick, and not at once.
    pub fn takes_time(self) -> bool {
        matches!(self, Self::Force(_) | Self::ForceAt(..) | Self::Torque(_))
    }

    pub fn apply(self, body: &mut BodyMut) -> Result<(), Error> {
        match self {
            Self::Force(force) => body.apply_force(force.to_engine()),
            Self::ForceAt(force, point) => body.apply_force_at(force.to_engine(), point.to_engine()),
            Self::Torque(torque) => body.apply_torque(torque.to_engine()),
            Self::Impulse(impulse) => body.apply_impulse(impulse.to_engine()),
            Self::ImpulseAt(impulse, point) => body.apply_impulse_at(impulse.to_engine(), point.to_engine()),
            Self::AngularImpulse(impulse) => body.apply_angular_impulse(impulse.to_engine()),
        }
    }
}
