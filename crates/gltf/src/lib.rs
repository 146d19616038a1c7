//! Reads glTF physics scenes into the [Drystone](drystone) physics engine, and writes runs as glTF animations.
//!
//! The extensions `KHR_physics_rigid_bodies` and `KHR_implicit_shapes` are supported, in `.gltf` and `.glb` files.
//! A file without them can be made [`Solid`] as it is drawn, and a [`Prefab`] puts copies of a file into your own scene.
//!
//! ```
//! let file = r#"{
//!     "asset": { "version": "2.0" },
//!     "extensions": { "KHR_implicit_shapes": { "shapes": [{ "type": "sphere" }] } },
//!     "nodes": [{
//!         "name": "ball",
//!         "extensions": { "KHR_physics_rigid_bodies": { "motion": {}, "collider": { "geometry": { "shape": 0 } } } }
//!     }]
//! }"#;
//! let mut import = drystone_gltf::Importer::new().read(file.as_bytes())?;
//! let ball = import.node(0).expect("it is in the scene");
//!
//! import.scene.play()?;
//! for _ in 0..60 {
//!     import.scene.step()?;
//! }
//! assert!(import.scene.node(ball)?.position.y < -4.0);
//! # Ok::<(), drystone_gltf::Error>(())
//! ```
#![forbid(unsafe_code)]

mod bake;
mod error;
mod import;
mod limits;
mod read;

pub use bake::bake_world;
pub use error::{Error, Warning};
pub use import::{Import, Importer, Placement, Prefab, Solid, collision_filter};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/gltf.md")]
mod manual {}
