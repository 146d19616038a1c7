//! One solve of the selected mechanisms and their contacts, with the rounds that settle its active set.

use drystone_geom::dispatch;

use super::contacts::Factored;
use super::layout::Group;
use super::system::{JointSystem, Operation};
use super::{MechanismMemory, Mechanisms, find_residuals, prepare_load_sharing, softening, update_active_set};
use crate::constraint::contact::coupled::ContactPass;
use crate::constraint::rows::Apply;

/// The rounds of a solve in which rows may join the active set, and the most rounds in all.
const GROWING_ROUNDS: usize = 6;
const MOST_ROUNDS: usize = 9;

impl Mechanisms<'_> {
    /// Solves the selected clusters until their active sets have settled and no joint is overloaded.
    pub(super) fn settle(&mut self, pass: ContactPass) {
        self.solve_once(pass);
        self.memory.settling.copy_from_slice(&self.memory.selected);
        let mut narrowed = false;
        for round in 1..MOST_ROUNDS {
            self.with_general(|general, _| general.write_biases());
            update_active_set(self.step, (&self.layout.rows, round < GROWING_ROUNDS), &mut self.memory.rows);
            self.flag_by_rows();
            // The joints' blocks have their flags replaced by each later check, and these have not.
            self.memory.rows[self.layout.joint_rows.len()..self.layout.rows.len()]
                .iter_mut()
                .for_each(|block| block.flagged = 0);
            if pass == ContactPass::Relax {
                self.break_overloaded();
            }
            if !self.memory.flagged.contains(&true) {
                break;
            }
            self.factorize_flagged();
            narrowed = self.select_flagged();
            self.apply(Apply::Correction);
            self.solve_once(pass);
        }
        if narrowed {
            self.memory.flagged.copy_from_slice(&self.memory.settling);
            self.select_flagged();
        }
    }

    pub(super) fn solve_once(&mut self, pass: ContactPass) {
        let (step, layout) = (self.step, self.layout);
        let is_selected =
            |memory: &MechanismMemory, group: &Group| memory.selected[group.members.clone()].contains(&true);
        self.with_general(|general, _| general.write_biases());
        find_residuals(step, &layout.rows, &mut self.memory.rows);
        self.each_system(Operation::Forward, is_selected);
        let (contacts, vectors) = (&mut self.memory.contacts, bytemuck::cast_slice_mut(&mut self.memory.vectors));
        if !layout.stages.is_empty() {
            dispatch!(step.settings.cpu, isa => contacts.solve(isa, step, (layout, pass), vectors));
        }
        self.each_system(Operation::Back, is_selected);
        self.apply(Apply::Solution);
    }

    /// In each selected mechanism whose active set has settled, breaks the joint that is most overloaded.
    fn break_overloaded(&mut self) {
        let shares = |memory: &MechanismMemory, group: &Group| {
            group.has_loops && group.breakable && memory.selected[group.members.clone()].contains(&true)
        };
        if self.layout.groups.iter().any(|group| shares(self.memory, group)) {
            prepare_load_sharing(self.step, false, &mut self.joint_rows());
            self.each_system(Operation::Share, shares);
            self.each_system(Operation::Factorize(softening(&self.step.timing)), shares);
        }
        let MechanismMemory { rows, joint_rows, selected, flagged, .. } = self.memory;
        for joints in self.layout.breakables.chunk_by(|a, b| a.mechanism == b.mechanism) {
            let mechanism = joints[0].mechanism as usize;
            if !selected[mechanism] || flagged[mechanism] {
                continue;
            }
            let intact = joints.iter().filter(|joint| !joint.is_broken(self.layout, joint_rows));
            let strains = intact.map(|joint| (joint.strain(self.step, self.layout, rows), joint));
            if let Some((strain, joint)) =
                strains.filter(|(strain, _)| *strain > 1.0).max_by(|a, b| a.0.total_cmp(&b.0))
            {
                joint.break_apart(self.layout, rows, joint_rows, strain);
                flagged[mechanism] = true;
            }
        }
    }

    pub(super) fn factorize_selected(&mut self) {
        self.memory.flagged.copy_from_slice(&self.memory.selected);
        self.factorize_flagged();
        self.memory.flagged.fill(false);
    }

    /// The others of their groups and blocks are worked out again too, with the same result as before.
    fn factorize_flagged(&mut self) {
        let step = self.step;
        self.each_system(Operation::Factorize(softening(&step.timing)), |memory, group| {
            memory.flagged[group.members.clone()].contains(&true)
        });
        if !self.layout.contacts.is_empty() {
            let MechanismMemory { contacts, rows, factors, flagged, .. } = self.memory;
            let factors = bytemuck::cast_slice(factors);
            let factored = Factored { layout: self.layout, topologies: self.topologies, rows, factors, stale: flagged };
            dispatch!(step.settings.cpu, isa => contacts.update_responses(isa, step, &factored));
        }
    }

    pub(super) fn each_system(&mut self, operation: Operation, wanted: impl Fn(&MechanismMemory, &Group) -> bool) {
        for group in &self.layout.groups {
            if wanted(self.memory, group) {
                let MechanismMemory { factors, vectors, rows, joint_rows, .. } = self.memory;
                let (factors, vectors) = (bytemuck::cast_slice_mut(factors), bytemuck::cast_slice_mut(vectors));
                let (topology, places) = (&self.topologies[group.topology as usize], &self.layout.places[..]);
                JointSystem { group, topology, places, factors, vectors, rows, joint_rows }
                    .run(self.step.settings.cpu, operation);
            }
        }
    }
}
