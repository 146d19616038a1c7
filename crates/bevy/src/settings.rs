//! The resources that hold for the whole world.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::{Fixed, Time};
use drystone::Settings;

use crate::components::wrapper;
use crate::convert::{ToBevy, ToEngine};
use crate::error::Errors;

wrapper! {
    /// In m/s². By default 9.81 along −Y.
    #[derive(Resource)]
    Gravity(Vec3)
}

impl Default for Gravity {
    fn default() -> Self {
        Self(Settings::default().gravity.to_bevy())
    }
}

wrapper! {
    /// The solver's passes in a tick, from 1 to 255: more is stiffer and slower. By default 4.
    #[derive(Resource)]
    Substeps(u32)
}

impl Default for Substeps {
    fn default() -> Self {
        Self(Settings::default().substeps)
    }
}

wrapper! {
    /// While this is true, a tick takes in your changes but no time passes for the bodies.
    #[derive(Resource, Default)]
    PhysicsPaused(bool)
}

pub(crate) fn is_paused(world: &World) -> bool {
    world.get_resource::<PhysicsPaused>().is_some_and(|paused| paused.0)
}

/// Gives the engine the values of the resources.
pub(crate) fn apply(world: &World, engine: &mut drystone::World, errors: &mut Errors) {
    if let Some(gravity) = world.get_resource::<Gravity>() {
        errors.check::<Gravity, _>(None, engine.set_gravity(gravity.to_engine()));
    }
    if let Some(substeps) = world.get_resource::<Substeps>() {
        errors.check::<Substeps, _>(None, engine.set_settings(engine.settings().substeps(substeps.0)));
    }
    let seconds = world.get_resource::<Time<Fixed>>().copied().unwrap_or_default().timestep().as_secs_f32();
    errors.check::<Fixed, _>(None, engine.set_settings(engine.settings().time_step(seconds)));
}
