//! Drawing the engine's world as gizmos.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_color::Color;
use bevy_ecs::prelude::*;
use bevy_gizmos::config::GizmoConfigGroup;
use bevy_gizmos::gizmos::Gizmos;
use bevy_gizmos::{AppGizmoBuilder, GizmoPlugin};
use bevy_math::Vec3;
use bevy_reflect::Reflect;
use drystone::{Aabb, DebugOptions};

use crate::PhysicsWorld;
use crate::convert::{ToBevy, ToEngine};

/// Draws the colliders, contacts, joints and wheels as of the last tick. Add it after Bevy's `GizmoPlugin`, which
/// `DefaultPlugins` has. [`PhysicsGizmos`] says what is drawn.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DrystoneDebugPlugin;

/// The group of the debug lines in Bevy's `GizmoConfigStore`, where you can also switch them all off.
#[derive(GizmoConfigGroup, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct PhysicsGizmos {
    /// The colliders' shapes, the wheels, the water's surface and the wind. By default shown.
    pub shapes: bool,
    /// The colliders' bounds. By default not shown.
    pub bounds: bool,
    /// The points of contact. By default shown.
    pub contacts: bool,
    /// The joints. By default shown.
    pub joints: bool,
    /// The dynamic bodies' centres of mass. By default not shown.
    pub centers_of_mass: bool,
    /// The length of normals and axes, in metres. By default 0.25.
    pub marker_size: f32,
    /// Only what reaches into the box between this low and high corner is drawn. By default everything.
    pub region: Option<[Vec3; 2]>,
}

impl Default for PhysicsGizmos {
    fn default() -> Self {
        let DebugOptions { shapes, bounds, contacts, joints, centers_of_mass, marker_size, .. } =
            DebugOptions::default();
        Self { shapes, bounds, contacts, joints, centers_of_mass, marker_size, region: None }
    }
}

impl Plugin for DrystoneDebugPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<GizmoPlugin>() {
            return log::error!("DrystoneDebugPlugin will draw nothing: add it after GizmoPlugin or DefaultPlugins");
        }
        app.init_gizmo_group::<PhysicsGizmos>().add_systems(PostUpdate, draw);
    }
}

fn draw(physics: Option<Res<PhysicsWorld>>, mut gizmos: Gizmos<PhysicsGizmos>) {
    let Some(physics) = physics.filter(|_| gizmos.config.enabled) else { return };
    let &PhysicsGizmos { shapes, bounds, contacts, joints, centers_of_mass, marker_size, region } = gizmos.config_ext;
    let mut options = DebugOptions::default().shapes(shapes).bounds(bounds).contacts(contacts).joints(joints);
    (options.centers_of_mass, options.marker_size) = (centers_of_mass, marker_size);
    options.region = region.map(|[low, high]| Aabb { min: low.to_engine(), max: high.to_engine() });
    for line in physics.engine.debug_lines(options) {
        let [red, green, blue, opacity] = line.kind.color();
        gizmos.line(line.start.to_bevy(), line.end.to_bevy(), Color::srgba_u8(red, green, blue, opacity));
    }
}
