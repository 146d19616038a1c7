//! Seeded random numbers for the tests of trees, meshes and heightfields.

use drystone_geom::{Aabb, Ray};
use glam::Vec3;

pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.u32(..count as u32) as usize
    }

    /// From -1 to 1, and often a round number, so that things coincide.
    pub fn signed(&mut self) -> f32 {
        let steps = if self.below(4) == 0 { 4 } else { 1_000_003 };
        self.below(2 * steps + 1) as f32 / steps as f32 - 1.0
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.signed(), self.signed(), self.signed())
    }

    pub fn bounds(&mut self, extent: Vec3, size: f32) -> Aabb {
        let corner = self.vector() * extent;
        Aabb::new(corner, corner + self.vector().abs() * size)
    }

    pub fn ray(&mut self, extent: Vec3) -> Ray {
        let direction = if self.below(5) == 0 { -Vec3::AXES[self.below(3)] } else { self.vector() };
        let reach = [f32::INFINITY, extent.x][self.below(2)];
        Ray::new(self.vector() * extent, direction, reach).unwrap_or_else(|| self.ray(extent))
    }
}
