//! General constraints on the simulation's bodies.
//!
//! A system implements [`Constraint`](drystone_solver::Constraint) for a type of its own, and calls the methods of
//! [`ConstraintHost`] on `state.sim`. A constraint rests while one of its bodies is disabled, and goes with a body that
//! is removed.

#[cfg(test)]
mod tests;

use drystone_geom::math;
use drystone_solver::{ConstraintEnd, ConstraintHost, JointFrame, Solver, WORLD};

use super::{Home, Sim};

impl ConstraintHost for Sim {
    fn solver(&self) -> &Solver {
        &self.flat.solver
    }

    fn solver_mut(&mut self) -> &mut Solver {
        &mut self.flat.solver
    }

    fn locate(&self, &ConstraintEnd { body, position, rotation }: &ConstraintEnd) -> Option<JointFrame> {
        let Some(body) = body else { return Some(JointFrame { slot: WORLD, position, rotation }) };
        // The simulation has no entry yet for a body that has never been enabled.
        let entry = self.bodies.get(body as usize)?;
        match entry.home {
            Home::Absent => None,
            Home::Static { pose, .. } => Some(JointFrame {
                slot: WORLD,
                position: pose.position + math::rotate_f64(pose.rotation, position),
                rotation: math::compose(pose.rotation, rotation),
            }),
            Home::Slot(slot) => Some(JointFrame { slot, position: position - entry.local_center.as_dvec3(), rotation }),
        }
    }

    fn wake_slot(&mut self, slot: u32) {
        self.wake_if_dynamic(slot);
    }
}

impl Sim {
    /// Visits the slots that a body has joints or general constraints with.
    pub(super) fn for_each_tied_slot(&self, body: u32, mut visit: impl FnMut(u32)) {
        self.for_each_jointed_slot(body, &mut visit);
        self.flat.solver.for_each_constrained_body(body, |other| visit(self.slot(other)));
    }
}
