//! Sorts the awake general constraints that are in no mechanism into their batches.

use super::{NEEDS_ROW, Placement, Plan};
use crate::constraint::general::{MAX_ENDS, PlannedConstraint};
use crate::mechanism::layout::NONE;
use crate::{ConstraintMethod, SolverState};

pub(super) fn plan_constraint(state: &SolverState, placements: &[Placement], id: u32) -> PlannedConstraint {
    let (kind, table) = (state.constraints.kind_of(id), state.constraints.table_of(id));
    let mut planned = PlannedConstraint { batch: 0, id, kind, table, bodies: [crate::WORLD | NEEDS_ROW; MAX_ENDS] };
    for (body, end) in planned.bodies.iter_mut().zip(state.constraints.links[id as usize].ends()) {
        let placement = &placements[end.slot as usize];
        if state.bodies.is_dynamic(end.slot) {
            (planned.batch, *body) = (placement.batch, placement.row);
        } else {
            *body = end.slot | NEEDS_ROW;
        }
    }
    planned
}

impl Plan {
    pub(super) fn place_general_constraints(&mut self, state: &SolverState) {
        self.general.clear();
        state.constraints.awake.for_each(|id| {
            let link = &state.constraints.links[id as usize];
            let slot = link.movers(&state.bodies).next().expect("it is awake with a dynamic body");
            if link.has_method(ConstraintMethod::Tie) {
                self.batches[self.placements[slot as usize].batch as usize].has_ties = true;
            } else if !link.is_direct() || self.mechanisms.membership(slot).mechanism == NONE {
                self.general.push(plan_constraint(state, &self.placements, id));
            }
        });
        self.general.sort_unstable_by_key(|planned| (planned.batch, planned.id));
        let mut first = 0;
        for run in self.general.chunk_by(|a, b| a.batch == b.batch) {
            self.batches[run[0].batch as usize].general = first..first + run.len();
            first += run.len();
        }
    }
}
