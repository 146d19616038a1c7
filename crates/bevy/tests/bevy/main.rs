//! The plugin in headless apps. These are one program, since each that links Bevy is slow to build.
// Scenes and expected values need not have the same bits on every platform.
#![allow(clippy::disallowed_methods)]

mod bodies;
mod characters;
#[cfg(feature = "debug-lines")]
mod debug;
mod errors;
mod events;
mod game;
mod hierarchy;
mod interpolation;
mod joints;
#[cfg(feature = "mesh")]
mod meshes;
mod queries;
mod random_edits;
mod rollback;
mod vehicles;
