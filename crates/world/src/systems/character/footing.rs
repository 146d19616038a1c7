//! The constraint that stands a pushable character on its feet while the solver runs.
//!
//! A character keeps a skin away from everything, so no contact holds it up. With `u` its velocity relative to the
//! ground, less the velocity that it walks at, `n` the ground's normal and `t₁`, `t₂` the tangents, the rows are
//!
//! ```text
//! t₁·u = 0, t₂·u = 0     Coulomb friction: their force together is at most traction × weight
//! n·u ≥ 0                the ground bears what presses the character down
//! wᵢ·v ≥ sᵢ              it goes no nearer to a wall with the normal wᵢ, which moves at the speed sᵢ
//! ```

use drystone_solver::{Constraint, ConstraintRow, ConstraintRows, Substep};
use glam::{Vec2, Vec3};

/// The rows that a constraint has left after those of the ground.
pub(super) const MAX_WALLS: usize = 3;

/// The first end is the character. The second is its ground if that is dynamic, and otherwise the world.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Footing {
    /// Of the ground, or zero in the air.
    pub normal: Vec3,
    /// The velocity relative to the second end at which the feet do not slip, in m/s.
    pub velocity: Vec3,
    /// The most force of friction, in newtons.
    pub friction: f32,
    /// Each wall's normal, or zero where there is none.
    pub wall_normals: [Vec3; MAX_WALLS],
    /// Along those normals, in m/s.
    pub wall_speeds: [f32; MAX_WALLS],
    /// The character's, in kilograms.
    pub mass: f32,
}

impl Constraint for Footing {
    const NAME: &str = "character footing";

    fn rows(&self, substep: &Substep, rows: &mut ConstraintRows) {
        let along = |axis: Vec3| ConstraintRow::speed(self.velocity.dot(axis)).linear(0, axis).linear(1, -axis);
        let (first, second) =
            if self.normal == Vec3::ZERO { (Vec3::ZERO, Vec3::ZERO) } else { self.normal.any_orthonormal_pair() };

        // Each row has a bound of its own. When the feet slip, the two share the friction along the force that would
        // stop them, which makes it the same in every direction.
        let slip = substep.frames[0].velocity - substep.frames[1].velocity - self.velocity;
        let stopping = Vec2::new(substep.forces[0], substep.forces[1])
            - Vec2::new(slip.dot(first), slip.dot(second)) * (self.mass / substep.seconds);
        let shares = if stopping.length() > self.friction { stopping.normalize_or_zero().abs() } else { Vec2::ONE };
        for (tangent, share) in [(first, shares.x), (second, shares.y)] {
            rows.push(along(tangent).force_between(-share * self.friction, share * self.friction));
        }

        rows.push(along(self.normal).force_between(0.0, f32::INFINITY));
        for (normal, speed) in self.wall_normals.into_iter().zip(self.wall_speeds) {
            rows.push(ConstraintRow::speed(speed).linear(0, normal).force_between(0.0, f32::INFINITY));
        }
    }
}
