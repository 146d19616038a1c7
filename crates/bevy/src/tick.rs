//! What happens in a tick and in a frame, in order.

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, Virtual};

use crate::events::Reports;
use crate::links::Links;
use crate::settings::is_paused;
use crate::sync::Clock;
use crate::{PhysicsSnapshot, PhysicsWorld};

/// Driving physics yourself, from an exclusive system or a command.
///
/// # Panics
///
/// Each method panics if the app has no [`DrystonePlugin`](crate::DrystonePlugin).
pub trait PhysicsWorldExt: sealed::Sealed {
    /// Gives the engine your changes now, so that queries see them before the next tick.
    fn sync_physics(&mut self);

    /// Does what a tick does, also while physics is paused: takes in your changes, takes one step of `Time<Fixed>`'s
    /// length, writes what moved and reports what happened.
    fn step_physics(&mut self);

    /// Takes in your changes, and saves the engine's world with the map of its entities.
    fn snapshot_physics(&mut self) -> PhysicsSnapshot;

    /// Goes back to a snapshot, and writes the poses, velocities and states that it had. Entities and all other
    /// components are yours to roll back, before this call. Where they then differ from the snapshot, the next tick
    /// takes that as a change.
    fn restore_physics(&mut self, snapshot: &PhysicsSnapshot);
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for bevy_ecs::world::World {}
}

impl PhysicsWorldExt for World {
    fn sync_physics(&mut self) {
        let is_stopped = self.resource::<PhysicsWorld>().is_stopped;
        sync_between_ticks(self, if is_stopped { Clock::Stopped } else { Clock::Running });
    }

    fn step_physics(&mut self) {
        let reports = edit(self, |world, physics| {
            physics.settle(world);
            physics.sync(world, Clock::Running);
            physics.step(world)
        });
        reports.deliver(self);
    }

    fn snapshot_physics(&mut self) -> PhysicsSnapshot {
        self.sync_physics();
        self.resource_scope(|world, mut physics: Mut<PhysicsWorld>| physics.snapshot(world))
    }

    fn restore_physics(&mut self, snapshot: &PhysicsSnapshot) {
        let joints = edit(self, |world, physics| {
            physics.settle(world);
            physics.sync(world, Clock::Running);
            physics.restore(world, snapshot)
        });
        joints.mark(self);
    }
}

/// Runs something that starts with a sync, and so leaves no write unseen but the plugin's own. None of the user's code
/// that can write may run inside it.
fn edit<T>(world: &mut World, work: impl FnOnce(&mut World, &mut PhysicsWorld) -> T) -> T {
    #[cfg(feature = "mesh")]
    crate::mesh::update(world);
    world.resource_scope(|world, mut physics: Mut<PhysicsWorld>| {
        let result = work(world, &mut physics);
        physics.sensed.take();
        physics.watch.skip(world);
        physics.errors.report(world);
        result
    })
}

fn sync_between_ticks(world: &mut World, clock: Clock) {
    edit(world, |world, physics| {
        let fraction = physics.motions.settle(world, &mut physics.watch);
        physics.sync(world, clock);
        if let Some(fraction) = fraction {
            physics.motions.interpolate(world, fraction);
        }
    });
}

pub(crate) fn prepare(world: &mut World) {
    world.try_resource_scope(|world, mut physics: Mut<PhysicsWorld>| {
        physics.settle(world);
        physics.followers.begin_tick(world);
    });
}

pub(crate) fn run(world: &mut World) {
    if !is_paused(world) {
        world.step_physics();
    }
}

/// A tick with no step is a pause, whether that is by the resource or by a run condition.
pub(crate) fn end_tick(world: &mut World) {
    let Some(mut physics) = world.get_resource_mut::<PhysicsWorld>() else { return };
    physics.is_stopped = !std::mem::take(&mut physics.has_stepped);
    if physics.is_stopped {
        edit(world, |world, physics| {
            physics.settle(world);
            physics.sync(world, Clock::Stopped);
        });
    }
}

pub(crate) fn end_frame(world: &mut World) {
    // No tick comes while virtual time stands still, but an editor still spawns, moves and picks.
    if world.get_resource::<Time<Virtual>>().is_some_and(|time| time.is_paused() || time.relative_speed() == 0.0) {
        sync_between_ticks(world, Clock::Stopped);
    }
    let fraction = world.get_resource::<Time<Fixed>>().map_or(1.0, |time| time.overstep_fraction().clamp(0.0, 1.0));
    world.try_resource_scope(|world, mut physics: Mut<PhysicsWorld>| {
        physics.followers.end_ticks(world);
        physics.motions.interpolate(world, fraction);
        physics.motions.end_frame();
    });
}

impl PhysicsWorld {
    /// Leaves every `Transform` at its true pose, or where the user has put it.
    fn settle(&mut self, world: &mut World) {
        self.motions.settle(world, &mut self.watch);
        self.motions.truncate(0);
    }

    fn step(&mut self, world: &mut World) -> Reports {
        self.move_followers(world, Clock::Running);
        let Self { engine, links, hook, .. } = self;
        match hook {
            None => engine.step(),
            Some(hook) => engine.step_with_hook(|contact| {
                let colliders = [contact.first(), contact.second()].map(|side| links.colliders.entity(side.collider));
                if let [Some(first), Some(second)] = colliders {
                    hook(world, [first, second], contact);
                }
            }),
        }
        // The engine has logged them.
        engine.take_warnings();
        self.write_step(world);
        let reports = Reports::of(self.engine.events(), &self.links);
        Links::forget_removed(&mut self.links);
        self.errors.end_tick();
        (self.has_stepped, self.is_stopped) = (true, false);
        reports
    }
}
