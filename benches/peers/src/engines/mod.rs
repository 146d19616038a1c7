//! The same calls on each engine.

#[cfg(feature = "box3d")]
mod box3d;
pub mod drystone;
#[cfg(feature = "rapier")]
mod rapier;

use ::drystone::glam::Vec3;

use crate::characters::Crowd;
use crate::scenes::Scene;

/// A cast gives the index of the body that it hits first and the distance, and has the engine work out the normal too.
pub trait Engine {
    fn name(&self) -> &'static str;
    fn step(&mut self);
    fn cast_ray(&self, origin: Vec3, direction: Vec3) -> Option<(u32, f32)>;
    fn cast_sphere(&self, origin: Vec3, direction: Vec3) -> Option<(u32, f32)>;
    /// The sum of the indices, each plus one, of the bodies whose shapes overlap a box.
    fn overlap_box(&self, center: Vec3) -> u64;
}

/// Drystone comes first.
pub fn all(scene: &Scene) -> Vec<Box<dyn Engine>> {
    vec![
        Box::new(drystone::Drystone::new(scene)),
        #[cfg(feature = "rapier")]
        Box::new(rapier::Rapier::new(scene)),
        #[cfg(feature = "box3d")]
        Box::new(box3d::Box3d::new(scene)),
    ]
}

/// Drystone comes first.
pub fn crowds(scene: &Scene, starts: &[Vec3]) -> Vec<Box<dyn Crowd>> {
    vec![
        Box::new(drystone::Walkers::new(scene, starts)),
        #[cfg(feature = "rapier")]
        Box::new(rapier::Walkers::new(scene, starts)),
    ]
}
