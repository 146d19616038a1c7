//! What a general constraint sees of its bodies, and the rows that it gives.

use glam::{DVec3, Quat, Vec3};

use super::{MAX_ENDS, MAX_ROWS};

/// Where one end of a constraint is now and how it moves, in the world.
#[derive(Clone, Copy, Debug, Default)]
pub struct ConstraintFrame {
    pub position: DVec3,
    pub rotation: Quat,
    /// Of the frame's origin, in m/s.
    pub velocity: Vec3,
    /// In rad/s.
    pub angular_velocity: Vec3,
}

/// One constraint in the middle of a step.
pub struct Substep<'a> {
    /// In the order in which the ends were given.
    pub frames: &'a [ConstraintFrame],
    /// Each row's latest force, which is 0 for a new constraint. A bound that follows a load, as friction does, reads
    /// it.
    pub forces: [f32; MAX_ROWS],
    /// The substep's length, in seconds.
    pub seconds: f32,
    /// What [`set_constraint_table`](crate::Solver::set_constraint_table) gave it, or nothing.
    pub table: &'a [f64],
}

/// What decides a row's force.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Law {
    /// `C = 0`
    Position,
    /// `u = target`
    #[default]
    Speed,
    /// `f = −k C − c (u − target)`
    Spring { stiffness: f32, damping: f32 },
}

/// One scalar equation. Its coordinate may have any unit: if that is metres its force is in newtons, and if radians in
/// newton metres.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ConstraintRow {
    pub(super) law: Law,
    pub(super) error: f32,
    pub(super) target_speed: f32,
    pub(super) bounds: [f32; 2],
    /// For each end, the linear and the angular part.
    pub(super) jacobians: [[Vec3; 2]; MAX_ENDS],
}

impl ConstraintRow {
    fn new(law: Law, error: f32, target_speed: f32) -> Self {
        Self { law, error, target_speed, bounds: [f32::NEG_INFINITY, f32::INFINITY], ..Self::default() }
    }

    /// Holds a coordinate at zero. `error` is its present value.
    pub fn rigid(error: f32) -> Self {
        Self::new(Law::Position, error, 0.0)
    }

    /// Holds a speed, as a motor or friction does.
    pub fn speed(target: f32) -> Self {
        Self::new(Law::Speed, 0.0, target)
    }

    /// Gives the force `−stiffness × error − damping × (speed − target_speed)`. It is implicit, so it is stable for
    /// any finite gains that are not negative.
    pub fn spring(error: f32, stiffness: f32, damping: f32, target_speed: f32) -> Self {
        Self::new(Law::Spring { stiffness, damping }, error, target_speed)
    }

    /// Adds `linear · velocity` of an end's frame to the row's speed. The solver allows for the lever arm.
    pub fn linear(mut self, end: usize, linear: Vec3) -> Self {
        self.jacobians[end][0] += linear;
        self
    }

    /// Adds `angular · angular_velocity` of an end's frame to the row's speed.
    pub fn angular(mut self, end: usize, angular: Vec3) -> Self {
        self.jacobians[end][1] += angular;
        self
    }

    /// Bounds the force, of which a positive one raises the coordinate. A rigid row with a bound of zero is an
    /// inequality: with `(−∞, 0)` it keeps the coordinate at or below zero, as a rope does.
    pub fn force_between(self, minimum: f32, maximum: f32) -> Self {
        Self { bounds: [minimum, maximum], ..self }
    }

    /// Whether a rigid row is an inequality that is not at its bound.
    pub(super) fn is_slack(&self) -> bool {
        (self.error < 0.0 && self.bounds[1] <= 0.0) || (self.error > 0.0 && self.bounds[0] >= 0.0)
    }
}

/// The rows of one constraint.
#[derive(Default)]
pub struct ConstraintRows {
    rows: [ConstraintRow; MAX_ROWS],
    len: usize,
}

impl ConstraintRows {
    /// Panics past [`MAX_ROWS`].
    pub fn push(&mut self, row: ConstraintRow) {
        self.rows[self.len] = row;
        self.len += 1;
    }

    pub(super) fn as_slice(&self) -> &[ConstraintRow] {
        &self.rows[..self.len]
    }
}
