//! Sorts the awake general constraints into their batches.

use super::{NEEDS_ROW, Plan};
use crate::SolverState;
use crate::constraint::general::{MAX_ENDS, PlannedConstraint};

impl Plan {
    pub(super) fn place_general_constraints(&mut self, state: &SolverState) {
        self.general.clear();
        state.constraints.awake.for_each(|id| {
            let kind = state.constraints.kind_of(id);
            let mut planned = PlannedConstraint { batch: 0, id, kind, bodies: [crate::WORLD | NEEDS_ROW; MAX_ENDS] };
            for (body, end) in planned.bodies.iter_mut().zip(state.constraints.links[id as usize].ends()) {
                let placement = &self.placements[end.slot as usize];
                if state.bodies.is_dynamic(end.slot) {
                    (planned.batch, *body) = (placement.batch, placement.row);
                } else {
                    *body = end.slot | NEEDS_ROW;
                }
            }
            self.general.push(planned);
        });
        self.general.sort_unstable_by_key(|planned| (planned.batch, planned.id));
        let mut first = 0;
        for run in self.general.chunk_by(|a, b| a.batch == b.batch) {
            self.batches[run[0].batch as usize].general = first..first + run.len();
            first += run.len();
        }
    }
}
