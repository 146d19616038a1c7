//! Sequential impulses on the rows of the general constraints that iterate, one after another in the order of their ids.
//!
//! With `w = J M⁻¹ Jᵀ` the inverse of a row's effective mass, `h` the substep, and `u₀` the speed that the row would
//! have without its own impulse `λ`, each pass sets
//!
//! ```text
//! rigid    λ = −s (u₀ + β C) / w                            s = 1 and β = 0 when relaxing
//! slack    λ = −(u₀ + C / h) / w                            it may just close its gap
//! speed    λ = −(u₀ − target) / w
//! spring   λ = −h (k (C + h u₀) + c (u₀ − target)) / (1 + h (h k + c) w)      implicit Euler
//! ```
//!
//! and clamps that to its bounds. The warm start comes before the joints, so that they bear its load. The passes come
//! after them, since only then do a mechanism's bodies have the velocities that their joints allow.

use bytemuck::Zeroable;
use drystone_geom::math::Bounded;
use glam::Vec3;

use super::measure::{change_velocity, frames, response, velocity};
use super::row::Law;
use super::{ConstraintRow, ConstraintRows, ConstraintValues, MAX_ENDS, MAX_ROWS, PlannedConstraint};
use crate::batch::{Softness, StepContext};

/// A row that is ready to be solved. Its Jacobians are about the centres of mass.
#[derive(Clone, Copy, Default)]
struct ActiveRow {
    given: ConstraintRow,
    /// `M⁻¹ Jᵀ`: what a unit of impulse adds to each end's linear and angular velocity.
    responses: [[Vec3; 2]; MAX_ENDS],
    /// 0 for a row that can move nothing, or whose numbers are not finite.
    inverse_mass: f32,
}

/// A constraint during a step.
pub(crate) struct ActiveConstraint {
    values: ConstraintValues,
    impulses: [f32; MAX_ROWS],
    rows: [ActiveRow; MAX_ROWS],
    row_count: usize,
    end_count: usize,
}

impl Default for ActiveConstraint {
    fn default() -> Self {
        Self {
            values: ConstraintValues::zeroed(),
            impulses: [0.0; MAX_ROWS],
            rows: Default::default(),
            row_count: 0,
            end_count: 0,
        }
    }
}

fn dot(a: [Vec3; 2], b: [Vec3; 2]) -> f32 {
    a[0].dot(b[0]) + a[1].dot(b[1])
}

impl ActiveConstraint {
    fn forces(&self, step: &StepContext) -> [f32; MAX_ROWS] {
        self.impulses.map(|impulse| impulse * step.timing.inverse_substep)
    }

    /// Asks the constraint for its rows.
    fn measure(&mut self, step: &StepContext, planned: &PlannedConstraint, has_moved: bool) {
        let ((frames, arms), mut rows) = (frames(step, planned, step.displacements), ConstraintRows::default());
        (planned.kind.rows)(&self.values.bytes, &planned.substep(step, &frames, self.forces(step)), &mut rows);
        let bodies = &planned.bodies[..self.end_count];
        for (index, given) in rows.as_slice().iter().enumerate() {
            let mut row =
                ActiveRow { given: ConstraintRow { jacobians: Default::default(), ..*given }, ..Default::default() };
            // A spring's equation already allows for the move, and so keeps the error from before it.
            if has_moved && index < self.row_count && matches!(given.law, Law::Spring { .. }) {
                row.given.error = self.rows[index].given.error;
            }
            // Ends on one body must be summed before they are squared.
            for (end, body) in bodies.iter().enumerate() {
                let first = bodies.iter().position(|other| other == body).unwrap_or(end);
                let [linear, angular] = given.jacobians[end];
                row.given.jacobians[first][0] += linear;
                row.given.jacobians[first][1] += angular + arms[end].cross(linear);
            }
            for (end, &body) in bodies.iter().enumerate() {
                row.responses[end] = response(step, body, row.given.jacobians[end]);
                row.inverse_mass += dot(row.given.jacobians[end], row.responses[end]);
            }
            self.rows[index] = if row.inverse_mass.is_finite() { row } else { ActiveRow::default() };
        }
        self.row_count = rows.as_slice().len();
    }

    /// Brings a row's impulse to a new value, within its bounds.
    fn set_impulse(&mut self, step: &StepContext, planned: &PlannedConstraint, index: usize, wanted: f32) {
        let row = &self.rows[index];
        let [least, most] = row.given.bounds.map(|force| force * step.timing.substep);
        let impulse = wanted.at_least(least).at_most(most);
        if !(row.inverse_mass > 0.0 && wanted.is_finite() && impulse.is_finite()) {
            return;
        }
        let change = impulse - std::mem::replace(&mut self.impulses[index], impulse);
        for (&body, [linear, angular]) in planned.bodies[..self.end_count].iter().zip(row.responses) {
            if (body as usize) < step.own_slots.len() {
                change_velocity(step, body, [linear * change, angular * change]);
            }
        }
    }

    fn solve(&mut self, step: &StepContext, planned: &PlannedConstraint, softness: Softness) {
        let substep = step.timing.substep;
        for index in 0..self.row_count {
            let ActiveRow { given: row, inverse_mass, .. } = &self.rows[index];
            let ends = planned.bodies[..self.end_count].iter().zip(row.jacobians);
            let speed = ends.fold(0.0, |sum, (&body, jacobian)| sum + dot(jacobian, velocity(step, body)));
            let free_speed = speed - inverse_mass * self.impulses[index];
            let wanted = match row.law {
                Law::Position if row.is_slack() => {
                    -(free_speed + row.error * step.timing.correction_rate) / inverse_mass
                }
                Law::Position => -softness.scale * (free_speed + softness.rate * row.error) / inverse_mass,
                Law::Speed => (row.target_speed - free_speed) / inverse_mass,
                Law::Spring { stiffness, damping } => {
                    let force =
                        stiffness * (row.error + substep * free_speed) + damping * (free_speed - row.target_speed);
                    -substep * force / (1.0 + substep * (substep * stiffness + damping) * inverse_mass)
                }
            };
            self.set_impulse(step, planned, index, wanted);
        }
    }
}

/// Reads the constraint's record.
pub(crate) fn load(step: &StepContext, planned: &PlannedConstraint, active: &mut ActiveConstraint) {
    active.values = step.store.constraint_values.get(planned.id as usize);
    active.impulses = active.values.forces.map(|force| force * step.timing.substep);
    active.end_count = step.store.constraint_links[planned.id as usize].ends().len();
}

/// Applies the last substep's impulses along the present rows.
pub(crate) fn warm_start(step: &StepContext, planned: &PlannedConstraint, active: &mut ActiveConstraint) {
    active.measure(step, planned, false);
    let impulses = std::mem::take(&mut active.impulses);
    (0..active.row_count).for_each(|index| active.set_impulse(step, planned, index, impulses[index]));
}

/// Finds the velocities with which the bodies move through the substep.
pub(crate) fn solve(step: &StepContext, planned: &PlannedConstraint, active: &mut ActiveConstraint) {
    active.solve(step, planned, step.timing.joint);
}

/// Once the bodies have moved, takes out the speed that corrected errors, and ends the substep.
pub(crate) fn relax(step: &StepContext, planned: &PlannedConstraint, active: &mut ActiveConstraint) {
    active.measure(step, planned, true);
    active.solve(step, planned, Softness::RIGID);
    let (frames, _) = frames(step, planned, step.displacements);
    let substep = planned.substep(step, &frames, active.forces(step));
    (planned.kind.advance)(&mut active.values.bytes, &substep);
}

/// Writes the constraint's record back.
pub(crate) fn store(step: &StepContext, planned: &PlannedConstraint, active: &mut ActiveConstraint) {
    ConstraintValues { forces: active.forces(step), ..active.values }.store(step, planned.id);
}
