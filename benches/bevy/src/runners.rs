//! The ways to run a scene. Each call of a runner is one frame with one tick, or one step.

use std::time::Duration;

use bevy_app::{App, TaskPoolPlugin};
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::TransformPlugin;
use drystone_bevy::prelude::*;

use crate::scene::{SIDE, Scene};

const TICK: Duration = Duration::from_micros(15_625);

/// A headless app that propagates transforms. Its frames end half way through a tick, so there is work to interpolate.
pub fn app(plugins: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(TICK));
    app.world_mut().resource_mut::<Time<Fixed>>().accumulate_overstep(TICK / 2);
    plugins(&mut app);
    app.finish();
    app.cleanup();
    app
}

/// Spawns a scene with the components of these names that are in scope.
macro_rules! spawn {
    ($app:expr, $scene:expr, $cuboid:expr) => {
        let (world, scene) = ($app.world_mut(), $scene);
        let kind = if scene.spin == Vec3::ZERO { RigidBody::Static } else { RigidBody::Kinematic };
        let container = world.spawn((kind, AngularVelocity(scene.spin))).id();
        for &(place, size) in &scene.container {
            world.spawn((ChildOf(container), place, $cuboid(size)));
        }
        let cube = $cuboid(Vec3::splat(SIDE));
        for &(place, spin) in &scene.boxes {
            world.spawn((RigidBody::Dynamic, cube.clone(), place, AngularVelocity(spin)));
        }
    };
}

pub fn drystone(scene: &Scene) -> App {
    let mut app = app(|app| {
        app.add_plugins(DrystonePlugin::default());
    });
    spawn!(app, scene, Collider::cuboid);
    app
}

/// The same entities in an app with no physics.
pub fn without_physics(scene: &Scene) -> App {
    let mut app = app(|_| {});
    spawn!(app, scene, Collider::cuboid);
    app
}

/// Avian as it comes, but for the same number of substeps and, like Drystone's plugin, with interpolation.
#[cfg(feature = "avian")]
pub fn avian(scene: &Scene) -> App {
    use avian3d::prelude::{
        AngularVelocity, Collider, PhysicsInterpolationPlugin, PhysicsPlugins, RigidBody, SubstepCount,
    };
    use bevy_app::PluginGroup;

    let mut app = app(|app| {
        app.add_plugins(PhysicsPlugins::default().set(PhysicsInterpolationPlugin::interpolate_all()));
        app.insert_resource(SubstepCount(Substeps::default().0));
    });
    spawn!(app, scene, |size: Vec3| Collider::cuboid(size.x, size.y, size.z));
    app
}
