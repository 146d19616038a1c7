//! Writes a run as a `.glb` with an animation, which plays without any physics.

mod file;
mod glb;
mod track;
mod world;

pub use world::bake_world;

/// The name of the animation that is written.
const ANIMATION: &str = "simulation";
