//! Putting physics into an app's schedules.

use bevy_app::prelude::*;
use bevy_app::{FixedFirst, FixedPostUpdate, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use crate::{Gravity, PhysicsError, PhysicsPaused, PhysicsWorld, PhysicsWorldExt, Substeps, events, tick};

/// Simulates the app's bodies, with one step in each fixed tick.
///
/// It needs Bevy's `TimePlugin`, which `DefaultPlugins` and `MinimalPlugins` both have. It takes its threads from the
/// `ComputeTaskPool`.
#[derive(Clone, Debug)]
pub struct DrystonePlugin {
    interpolates: bool,
    is_manual: bool,
}

impl Default for DrystonePlugin {
    fn default() -> Self {
        Self { interpolates: true, is_manual: false }
    }
}

impl DrystonePlugin {
    /// A plugin that steps only when you call [`step_physics`](PhysicsWorldExt::step_physics), as from the schedule of
    /// a rollback library. It does not interpolate.
    pub fn manual() -> Self {
        Self { interpolates: false, is_manual: true }
    }

    /// Whether, outside the fixed tick, a body's `Transform` lies between those of the last two ticks. By default it does.
    #[must_use]
    pub fn interpolate(self, interpolates: bool) -> Self {
        Self { interpolates, ..self }
    }
}

/// The plugin's systems, for ordering your own.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PhysicsSystems {
    /// In `FixedFirst`: puts the true poses back in place of the interpolated ones.
    Prepare,
    /// In `FixedPostUpdate`: takes in your changes, steps, writes what moved and reports what happened. A run
    /// condition on it pauses physics, just as [`PhysicsPaused`] does.
    Step,
    /// In `RunFixedMainLoop`, after the frame's ticks: writes the poses to draw.
    Interpolate,
}

impl Plugin for DrystonePlugin {
    fn build(&self, app: &mut App) {
        let physics = PhysicsWorld::new(app.world_mut(), self.interpolates && !self.is_manual);
        app.insert_resource(physics).add_message::<PhysicsError>();
        app.init_resource::<Gravity>().init_resource::<Substeps>().init_resource::<PhysicsPaused>();
        events::add_messages(app);
        #[cfg(feature = "mesh")]
        crate::mesh::add_systems(app);
        if self.is_manual {
            return;
        }
        app.add_systems(PostStartup, start)
            .add_systems(FixedFirst, tick::prepare.in_set(PhysicsSystems::Prepare))
            .add_systems(FixedPostUpdate, (tick::run.in_set(PhysicsSystems::Step), tick::end_tick).chain())
            .add_systems(
                RunFixedMainLoop,
                tick::end_frame.in_set(PhysicsSystems::Interpolate).in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
            );
    }
}

/// The first frame has no tick, and its queries should find what `Startup` has spawned.
fn start(world: &mut World) {
    if !world.contains_resource::<Time<Fixed>>() {
        log::error!("DrystonePlugin will never step: the app has no TimePlugin, and so no fixed tick");
    }
    world.sync_physics();
}
