//! The Drystone 3D rigid-body physics engine as a Bevy plugin.
//!
//! Add [`DrystonePlugin`], and spawn entities with a [`RigidBody`], a [`Collider`] and a `Transform`. Units are metres,
//! kilograms, seconds and radians, and sizes are full extents.
//!
//! ```
#![doc = include_str!("../examples/falling_ball.rs")]
//! ```
//!
//! | For | Start at |
//! |---|---|
//! | moving bodies | [`LinearVelocity`], [`Forces`], [`FollowTransform`] |
//! | surfaces | [`Friction`], [`Restitution`], [`Sensor`], [`CollisionFilter`] |
//! | joints, characters and vehicles | [`Joint`], [`Character`], [`Vehicle`] |
//! | collisions | [`ContactBegin`], [`SensorEnter`], [`Impact`] |
//! | rays, sweeps and overlaps | [`PhysicsQuery`] |
//! | rollback | [`PhysicsWorldExt`] |
//! | water, explosions and the rest of the engine | [`PhysicsWorld`] |
//!
//! | Feature | Adds |
//! |---|---|
//! | `mesh` | `MeshCollider`, for colliders from meshes and whole scenes |
//! | `debug-lines` | `DrystoneDebugPlugin`, which draws the world as gizmos |
#![forbid(unsafe_code)]
// Bevy's queries are spelled out in their types.
#![allow(clippy::type_complexity)]

pub use drystone;

mod body_list;

mod changes;

mod components;
pub use components::*;

mod convert;

#[cfg(feature = "debug-lines")]
mod debug;
#[cfg(feature = "debug-lines")]
pub use debug::{DrystoneDebugPlugin, PhysicsGizmos};

mod error;
pub use error::PhysicsError;

mod events;
pub use events::{ContactBegin, ContactEnd, FellAsleep, Impact, JointBreak, SensorEnter, SensorExit, WokeUp};

mod follow;

mod interpolation;

mod links;

#[cfg(all(doctest, feature = "mesh", feature = "debug-lines"))]
#[doc = include_str!("../../../docs/bevy.md")]
mod manual {}

#[cfg(feature = "mesh")]
mod mesh;
#[cfg(feature = "mesh")]
pub use mesh::MeshCollider;

mod placement;

mod plugin;
pub use plugin::{DrystonePlugin, PhysicsSystems};

mod query;
pub use query::{ContactPatch, Overlap, PhysicsQuery, QueryHit, SpatialFilter};

mod rollback;
pub use rollback::PhysicsSnapshot;

mod settings;
pub use settings::{Gravity, PhysicsPaused, Substeps};

mod sync;

mod threads;

mod tick;
pub use tick::PhysicsWorldExt;

mod world;
pub use world::PhysicsWorld;

mod write_back;

/// The names that most programs use. None of them is in Bevy's own prelude.
pub mod prelude {
    pub use drystone::{Combine, Drive, DriveMode, Limit, RotationDrive, ShapeDesc};

    #[cfg(feature = "mesh")]
    pub use crate::MeshCollider;
    pub use crate::components::*;
    pub use crate::{ContactBegin, ContactEnd, FellAsleep, Impact, JointBreak, SensorEnter, SensorExit, WokeUp};
    #[cfg(feature = "debug-lines")]
    pub use crate::{DrystoneDebugPlugin, PhysicsGizmos};
    pub use crate::{DrystonePlugin, Gravity, PhysicsError, PhysicsPaused, PhysicsSystems, Substeps};
    pub use crate::{PhysicsQuery, PhysicsSnapshot, PhysicsWorld, PhysicsWorldExt, SpatialFilter};
}
