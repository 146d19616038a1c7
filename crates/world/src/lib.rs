//! A fast, deterministic 3D rigid-body physics engine.
//!
//! Make a [`World`], add bodies from [`BodyDesc`]s and joints from [`JointDesc`]s, and call [`World::step`] or
//! [`World::update`]. Units are metres, kilograms, seconds and radians; +Y is up; sizes are full extents.
//!
//! ```
#![doc = include_str!("../examples/first_program.rs")]
//! ```
//!
//! | For | Start at |
//! |---|---|
//! | shapes and terrain | [`Shape`], [`ShapeDesc`], [`Geometry`], [`HeightfieldDesc`] |
//! | reading and moving bodies | [`BodyRef`], [`BodyMut`] |
//! | contacts and sensors | [`Event`], [`ContactEdit`] |
//! | rays, sweeps and overlaps | [`World::cast_ray`], [`QueryFilter`] |
//! | characters | [`World::add_character`] |
//! | cars and tanks | [`World::add_vehicle`] |
//! | gears, pulleys and rails | [`World::add_coupling`], [`World::add_pulley`], [`World::add_path`] |
//! | ragdolls | [`World::add_ragdoll`] |
//! | water, wind and blasts | [`World::add_water`], [`World::add_wind`], [`World::explode`] |
//! | instanced meshes | [`World::add_instances`] |
//! | rollback and netcode | [`Snapshot`], [`World::sync_hash`] |
//! | a scene graph | [`Scene`] |
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `parallel` | on | threads from rayon, unless the world is given an [`Executor`] |
//! | `serde` | on | world files, scene files, shapes as JSON, and snapshots as bytes |
//! | `image` | off | heightfields from PNG and JPEG files |
//! | `arbitrary` | off | random shape descriptors, for your own fuzzers |
#![forbid(unsafe_code)]

pub use drystone_geom::simd::SimdLevel;
pub use drystone_geom::{Aabb, Heightfield, MassProperties, Pose};
pub use drystone_shapes::{
    DecomposeOptions, DescribeOptions, DynamicMeshStrategy, GeneratedHeights, Geometry, GeometryNode, HeightImage,
    HeightfieldDesc, HeightfieldMaterial, HeightfieldSource, IntoScale, MeshData, MeshRule, MutableCompound, Noise,
    Shape, ShapeCache, ShapeDesc, ShapeError, ShapeErrorKind, ShapeForm, ShapeType, ShapeWarning, ShapeWarningKind,
    SubShape, SurfaceMaterial, TerrainOptions, generate_heightfield, generate_heightfield_with,
};
pub use drystone_tasks::{Executor, Job};
pub use glam;
#[cfg(feature = "parallel")]
pub use rayon;

mod access;

mod body;
pub use body::{BodyMut, BodyRef, Wake};

mod collider;
pub use collider::{ColliderMut, ColliderRef};

mod debug;
pub use debug::{DebugKind, DebugLine, DebugMesh, DebugOptions};

mod desc;
pub use desc::{Attachment, BodyId, Drive, DriveMode, JointDesc, JointId, Limit, RotationDrive, Space};
pub use desc::{BodyDesc, BodyKind, ColliderDesc, Combine, Filter, Settings, ShapeSource, WorldDesc};

mod error;
pub use error::Error;

mod events;
pub use events::{Contact, ContactEdit, Event, EventKind, SensorOverlap, Side};

mod format;
#[cfg(feature = "serde")]
pub use format::json::decode_text;
#[cfg(feature = "serde")]
pub use format::snapshot::{Difference, Level, Subject};

mod handle;
pub use handle::{BodyHandle, ColliderHandle, JointHandle};

mod hash;

mod joint;
pub use joint::{JointMut, JointRef};

#[cfg(all(doctest, feature = "serde"))]
mod manual;

pub mod prelude;

mod query;
pub use query::{Hit, OverlapHit, QueryFilter};

pub mod scene;
pub use scene::Scene;

mod sim;

mod snapshot;
pub use snapshot::Snapshot;

mod state;

mod systems;
pub use systems::*;

mod text;

mod tolerances;

mod warning;
pub use warning::{Warning, WarningKind};

mod world;
pub use world::{Statistics, StepOptions, World};
