//! The stage that has the solver move the awake bodies.

use drystone_geom::simd::Cpu;
use drystone_solver::{SolveSettings, Solver};
use drystone_tasks::Team;

use super::{Sim, SimEvent, SimStatistics, StepSettings, movers};

#[derive(Default)]
pub(super) struct SolveScratch {
    slots: Vec<u32>,
}

impl SolveScratch {
    /// Keeps the list that [`Sim::solve`] returned, for its memory.
    pub fn give_back(&mut self, slots: Vec<u32>) {
        self.slots = slots;
    }
}

impl Sim {
    /// Has the bodies that lost a heavy load forget the forces that bore it.
    fn forget_lost_loads(&mut self) {
        let mut slots = std::mem::take(&mut self.scratch.solve.slots);
        self.flat.solver.take_unloaded(&mut slots);
        for &slot in &slots {
            self.for_each_pair_of_slot(slot, |sim, pair, _| {
                sim.for_each_contact_from(sim.flat.pairs.get(pair).first_contact, Solver::forget_forces);
            });
            self.for_each_joint(self.flat.moving_bodies[slot as usize].body, |sim, id| {
                sim.flat.solver.forget_joint_forces(id)
            });
            self.flat.solver.forget_constraint_forces(self.flat.moving_bodies[slot as usize].body);
        }
        self.scratch.solve.slots = slots;
    }

    /// Notes where the awake bodies stand, and returns their slots.
    fn note_start(&mut self, settings: &StepSettings, team: Team) -> Vec<u32> {
        let mut slots = std::mem::take(&mut self.scratch.solve.slots);
        self.motion().awake().list_into(&mut slots);
        let (mut all, mut moved) = (std::mem::take(&mut self.flat.moving_bodies), std::mem::take(&mut self.flat.moved));
        movers::filter_map(team, (&mut all, &slots), &mut moved, |slot, mover| {
            let ((travel, turn), bodies) = (self.travel(slot, settings), self.motion());
            (mover.previous_center, mover.previous_rotation) = (bodies.center(slot), bodies.rotation(slot));
            (mover.expected_travel, mover.expected_turn, mover.moved_in) = (travel, turn, self.flat.steps);
            Some(mover.body)
        });
        (self.flat.moving_bodies, self.flat.moved) = (all, moved);
        slots
    }

    /// Returns the slots that it moved, in a list to [give back](SolveScratch::give_back).
    pub(super) fn solve(&mut self, settings: &StepSettings, cpu: Cpu, team: Team) -> Vec<u32> {
        self.forget_lost_loads();
        let moving = self.note_start(settings, team);
        let &StepSettings { gravity, time_step, substeps, max_linear_speed, max_angular_speed, .. } = settings;
        let solver = &mut self.flat.solver;
        solver.step(&SolveSettings { gravity, time_step, substeps, max_linear_speed, max_angular_speed, cpu }, team);
        self.statistics = SimStatistics {
            awake_bodies: self.flat.moved.len() as u32,
            pairs: self.flat.pairs.awake.len() as u32,
            contacts: solver.contacts().awake_count() as u32,
            joints: solver.awake_joint_count() as u32,
            islands: solver.outcome().islands as u32,
            most_substeps: solver.most_substeps(),
            ..self.statistics
        };
        moving
    }

    pub(super) fn report_faults(&mut self) {
        let (outcome, flat) = (self.flat.solver.outcome(), &self.flat);
        let body = |slot: &u32| flat.moving_bodies[*slot as usize].body;
        self.events.extend(outcome.broken_joints.iter().map(|&id| SimEvent::JointBroke(flat.joints.index_of(id))));
        self.events.extend(outcome.capped.iter().map(body).map(SimEvent::SpeedCapped));
        self.events.extend(outcome.not_finite.iter().map(body).map(SimEvent::NotFinite));
    }
}
