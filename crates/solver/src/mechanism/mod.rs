//! Mechanisms: sets of dynamic bodies that joints and [general constraints](crate::constraint::general) connect,
//! solved directly in each substep.
//!
//! A solve finds the impulses of all active rows at once, from `(J M⁻¹ Jᵀ + Γ) Δλ = −(J v + b + Γ λ)`. The contacts on
//! a mechanism are solved between its forward and its back substitution. A substep goes as follows.
//!
//! ```text
//! solve   set the rows' biases, with their curvature, and warm start
//!         solve
//!         after a load spike, raise the inertias and solve again from the same velocities
//!         if that has changed the curvature, solve again
//!         if an error is large, keep the poses that this leads to, and solve again without correcting it
//!         (the bodies move)
//! relax   set the inertias from the loads, measure the rows, and factorise
//!         solve for no speed at the locks and stops, and break the joints that are overloaded
//! ```
//!
//! So one factor serves the end of a substep and the start of the next. A *load spike* is a load that needs far more
//! added inertia than the solve used (see [`bodies`]). Each solve is repeated until its active set has settled.
//! Mechanisms that touch one another form a *cluster*, and only the clusters that need a repeat take part in it. So a
//! result depends on nothing outside its cluster.

mod bodies;
mod breaking;
mod contacts;
pub(crate) mod layout;
mod redundancy;
mod selection;
mod self_stress;
mod solve;
mod system;
pub(crate) mod topology;

use bytemuck::Zeroable;
use drystone_geom::dispatch;
use drystone_geom::simd::{BLOCK, Lanes};

pub(crate) use self::bodies::BodyLanes;
use self::bodies::{InertiaUpdate, MechanismBodyBlock};
use self::contacts::CoupledContacts;
use self::layout::MechanismLayout;
pub(crate) use self::redundancy::softening;
use self::system::Operation;
use self::topology::Topology;
use crate::batch::{StepContext, grow};
use crate::constraint::contact::coupled::{self, BlockOperation, ContactPass};
use crate::constraint::contact::{BOUNCY, ContactBlock, ContactLanes, MultiPoint, PHASES, StartLanes};
use crate::constraint::general::{DirectConstraints, DirectState};
use crate::constraint::joint::direct::{self as joint, JointRowBlock, JointRowBlocks, RopeDamping, SolveGoal};
use crate::constraint::rows::{self, Apply, RowBlock, RowLanes};
use crate::ids::set_bits;
use crate::tolerances::OMITTING_SOFTENING;

/// How often a solve is done again for a change of curvature, and each of those for a load spike.
const CURVATURE_ROUNDS: usize = 3;
const RETRIES: usize = 2;

crate::batch::kernels! {
    predict_bodies = bodies::predict, &[BodyLanes], &mut [MechanismBodyBlock];
    find_needed_inertias = bodies::find_needed_inertias, &[BodyLanes], &mut [MechanismBodyBlock];
    update_body_inertias = bodies::update_inertias, (&[BodyLanes], InertiaUpdate), &mut [MechanismBodyBlock];
    store_bodies = bodies::store, &[BodyLanes], &mut [MechanismBodyBlock];
    update_row_responses = rows::update_responses, &[RowLanes], &mut [RowBlock];
    find_residuals = rows::find_residuals, &[RowLanes], &mut [RowBlock];
    apply_rows = rows::apply, (&[RowLanes], Apply), &mut [RowBlock];
    update_active_set = rows::update_active_set, (&[RowLanes], bool), &mut [RowBlock];
    load_joints = joint::load, (), &mut JointRowBlocks;
    start_joints = joint::start, bool, &mut JointRowBlocks;
    measure_joints = joint::measure, bool, &mut JointRowBlocks;
    set_targets = joint::set_targets, SolveGoal, &mut JointRowBlocks;
    add_loads = joint::add_loads, (), &mut JointRowBlocks;
    damp_ropes = joint::damp_ropes, RopeDamping, &mut JointRowBlocks;
    apply_joint_friction = joint::apply_friction, (), &mut JointRowBlocks;
    prepare_load_sharing = joint::prepare_load_sharing, bool, &mut JointRowBlocks;
    accumulate_joints = joint::accumulate, bool, &mut JointRowBlocks;
    store_joints = joint::store, (), &mut JointRowBlocks;
    run_on_contacts = coupled::run_on_block, (&ContactLanes, BlockOperation),
        (&mut ContactBlock<MultiPoint>, &mut StartLanes);
}

/// The memory that one thread's mechanisms work in.
#[derive(Default)]
pub(crate) struct MechanismMemory {
    bodies: Vec<MechanismBodyBlock>,
    rows: Vec<RowBlock>,
    joint_rows: Vec<JointRowBlock>,
    general: Vec<DirectState>,
    contacts: CoupledContacts,
    factors: Vec<Lanes>,
    vectors: Vec<Lanes>,
    mass_sums: Vec<redundancy::MassSums>,
    min_pivots: Vec<[f32; 2]>,
    /// By mechanism: whether it takes part in the passes, and whether it has asked for another solve or factor.
    selected: Vec<bool>,
    flagged: Vec<bool>,
    /// By mechanism: whether it has a large error in this substep.
    correction: Vec<bool>,
    /// By mechanism: whether it was selected when the present solve began.
    settling: Vec<bool>,
    /// By mechanism: whether its last solve was done again for a load spike.
    retried: Vec<bool>,
    /// Whether all are selected.
    whole: bool,
    /// By cluster, for any one pass.
    marks: Vec<bool>,
}

/// The mechanisms of one batch, during its step.
pub(crate) struct Mechanisms<'a> {
    step: &'a StepContext<'a>,
    layout: &'a MechanismLayout,
    topologies: &'a [Topology],
    memory: &'a mut MechanismMemory,
}

impl<'a> Mechanisms<'a> {
    /// Reads the joints and contacts, and factorises.
    pub fn prepare(
        step: &'a StepContext<'a>,
        layout: &'a MechanismLayout,
        topologies: &'a [Topology],
        memory: &'a mut MechanismMemory,
    ) {
        let last = &layout.groups[layout.groups.len() - 1];
        grow(&mut memory.bodies, layout.bodies.len(), Zeroable::zeroed);
        grow(&mut memory.rows, layout.rows.len(), Zeroable::zeroed);
        grow(&mut memory.joint_rows, layout.joint_rows.len(), Zeroable::zeroed);
        grow(&mut memory.general, layout.general.len(), DirectState::default);
        memory.rows[layout.joint_rows.len()..layout.rows.len()].fill(Zeroable::zeroed());
        grow(&mut memory.factors, last.factor.end.div_ceil(BLOCK), Lanes::default);
        grow(&mut memory.vectors, last.vector.end.div_ceil(BLOCK), Lanes::default);
        for flags in [
            &mut memory.selected,
            &mut memory.flagged,
            &mut memory.correction,
            &mut memory.retried,
            &mut memory.settling,
            &mut memory.marks,
        ] {
            flags.clear();
            flags.resize(layout.members.len(), false);
        }
        redundancy::find_min_pivots(step, layout, &mut memory.mass_sums, &mut memory.min_pivots);
        for ((block, lanes), owners) in memory.rows.iter_mut().zip(&layout.rows).zip(&layout.owners) {
            for lane in 0..usize::from(lanes.count) {
                block.mechanism_min_pivot.0[lane] =
                    memory.min_pivots[owners[lane] as usize][usize::from(!lanes.linear)];
            }
        }
        memory.contacts.lay_out(layout, topologies, &memory.min_pivots);
        memory.whole = false;

        let mut all = Self { step, layout, topologies, memory };
        all.select_all();
        update_body_inertias(step, (&layout.bodies, InertiaUpdate::Begin), &mut all.memory.bodies);
        load_joints(step, (), &mut all.joint_rows());
        measure_joints(step, false, &mut all.joint_rows());
        all.with_general(|general, _| general.load());
        all.update_responses();
        if layout.groups.iter().any(|group| group.accelerates) {
            start_joints(step, true, &mut all.joint_rows());
            all.with_general(|general, _| general.start(true));
            all.each_system(Operation::Factorize(OMITTING_SOFTENING), |_, group| group.accelerates);
            all.each_system(Operation::FindDriveMasses, |_, group| group.accelerates);
        }
        start_joints(step, false, &mut all.joint_rows());
        all.with_general(|general, _| general.start(false));
        damp_ropes(step, RopeDamping::Set, &mut all.joint_rows());
        all.each_contact_block(|touched, _| BlockOperation::Prepare(&touched.other_ends));
        all.factorize_selected();
    }

    /// Goes on with mechanisms that have been prepared in this memory.
    pub fn resume(
        step: &'a StepContext<'a>,
        layout: &'a MechanismLayout,
        topologies: &'a [Topology],
        memory: &'a mut MechanismMemory,
    ) -> Self {
        Self { step, layout, topologies, memory }
    }

    /// Finds the velocities with which the bodies move through a substep.
    pub fn solve(&mut self) {
        let (step, layout) = (self.step, self.layout);
        bodies::set_baselines(step, &layout.bodies);
        if layout.joint_rows.iter().any(|lanes| lanes.friction_lanes != 0) {
            apply_joint_friction(step, (), &mut self.joint_rows());
            bodies::set_baselines(step, &layout.bodies);
        }
        self.set_targets(SolveGoal::Correct);
        self.flag_by_rows();
        self.memory.correction.copy_from_slice(&self.memory.flagged);
        self.take_curvature();
        self.memory.flagged.fill(false);
        self.warm_start();
        self.settle_and_retry();
        // Taking the curvature again once damps the nutation of a fast top, but further rounds can feed it. So every
        // mechanism may have the first round, and later ones are only for those whose velocities a retry has replaced.
        self.memory.retried.fill(true);
        for _ in 0..CURVATURE_ROUNDS {
            self.take_curvature();
            self.flag_by_rows();
            let MechanismMemory { flagged, retried, .. } = self.memory;
            flagged.iter_mut().zip(retried).for_each(|(flagged, retried)| *flagged &= std::mem::take(retried));
            if !self.select_flagged() {
                break;
            }
            self.settle_and_retry();
            if !self.memory.retried.contains(&true) {
                break;
            }
        }
        self.split_off_correction();
    }

    /// Solves the selected clusters and weighs their loads. Where those call for far more inertia (a load spike), it
    /// solves again with that. Then selects all.
    fn settle_and_retry(&mut self) {
        let (step, layout) = (self.step, self.layout);
        for retry in 0..=RETRIES {
            if retry > 0 {
                let MechanismMemory { retried, selected, .. } = self.memory;
                retried.iter_mut().zip(selected).for_each(|(retried, selected)| *retried |= *selected);
                damp_ropes(step, RopeDamping::Raise, &mut self.joint_rows());
                update_body_inertias(step, (&layout.bodies, InertiaUpdate::Retry), &mut self.memory.bodies);
                self.update_responses();
                self.factorize_selected();
                self.warm_start();
            }
            self.settle(ContactPass::Biased);
            add_loads(step, (), &mut self.joint_rows());
            self.with_general(|general, _| general.add_loads());
            find_needed_inertias(step, &layout.bodies, &mut self.memory.bodies);
            if retry < RETRIES {
                damp_ropes(step, RopeDamping::Check, &mut self.joint_rows());
                self.flag_by_rows();
                self.flag_by_bodies();
            }
            if !self.select_flagged() {
                break;
            }
        }
        self.select_all();
    }

    /// Correcting an error of position must not become speed. So where an error is large, the velocities that were just
    /// found only say where the bodies go, and those that they keep come from a solve that corrects nothing.
    fn split_off_correction(&mut self) {
        let (step, plan) = (self.step, &self.layout.bodies[..]);
        self.memory.flagged.copy_from_slice(&self.memory.correction);
        if self.select_flagged() {
            predict_bodies(step, plan, &mut self.memory.bodies);
            bodies::keep_predictions(step, plan, &mut self.memory.bodies);
            for curved in [false, true] {
                self.set_targets(SolveGoal::Move);
                if curved {
                    self.take_curvature();
                    self.memory.flagged.fill(false);
                }
                self.settle(ContactPass::Biased);
            }
            self.select_all();
        }
    }

    /// Once the bodies have moved, takes out the speed that corrected errors, and adds friction.
    pub fn relax(&mut self) {
        let (step, layout) = (self.step, self.layout);
        bodies::move_to_predictions(step, &layout.bodies, &mut self.memory.bodies);
        update_body_inertias(step, (&layout.bodies, InertiaUpdate::Follow), &mut self.memory.bodies);
        measure_joints(step, false, &mut self.joint_rows());
        damp_ropes(step, RopeDamping::Set, &mut self.joint_rows());
        self.with_general(|general, _| {
            general.advance();
            general.measure();
        });
        self.update_responses();
        self.each_contact_block(|_, _| BlockOperation::Measure);
        self.factorize_selected();
        self.set_targets(SolveGoal::Relax);
        self.settle(ContactPass::Relax);
        accumulate_joints(step, false, &mut self.joint_rows());
        self.with_general(|general, _| general.keep_forces(false));
        self.each_contact_block(|_, _| BlockOperation::Accumulate);
        bodies::set_baselines(step, &layout.bodies);
    }

    /// One round of bounces, with the active set that the last substep left. Returns whether there were any.
    pub fn bounce(&mut self) -> bool {
        let layout = self.layout;
        if layout.contacts.iter().all(|lanes| lanes.flags & BOUNCY == 0) {
            return false;
        }
        self.each_contact_block(|_, _| BlockOperation::FindImpacts);
        for (block, touched) in self.memory.contacts.blocks.iter().zip(&layout.touched) {
            set_bits(block.bouncing.into()).for_each(|lane| self.memory.flagged[touched.mechanism(lane)] = true);
        }
        let any = self.select_flagged();
        if any {
            self.set_targets(SolveGoal::Relax);
            PHASES.into_iter().for_each(|phase| self.solve_once(ContactPass::Bounce(phase)));
            accumulate_joints(self.step, true, &mut self.joint_rows());
            self.with_general(|general, _| general.keep_forces(true));
            self.select_all();
            bodies::set_baselines(self.step, &layout.bodies);
        }
        any
    }

    /// Writes the joints and bodies back, and lists the joints that broke. Returns the contacts, which are stored like
    /// any others.
    pub fn store(mut self, broken: &mut Vec<u32>) -> &'a mut [ContactBlock<MultiPoint>] {
        if self.layout.groups.iter().any(|group| group.has_loops) {
            prepare_load_sharing(self.step, true, &mut self.joint_rows());
            self.each_system(Operation::Share, |_, group| group.has_loops);
        }
        store_joints(self.step, (), &mut self.joint_rows());
        self.with_general(|general, _| general.store());
        store_bodies(self.step, &self.layout.bodies, &mut self.memory.bodies);
        broken.extend(
            self.layout
                .breakables
                .iter()
                .filter(|joint| joint.is_broken(self.layout, &self.memory.joint_rows))
                .map(|joint| joint.id),
        );
        &mut self.memory.contacts.blocks[..self.layout.contacts.len()]
    }

    fn joint_rows(&mut self) -> JointRowBlocks<'_> {
        let MechanismMemory { joint_rows, rows, .. } = self.memory;
        JointRowBlocks { lanes: &self.layout.joint_rows, blocks: joint_rows, row_lanes: &self.layout.rows, rows }
    }

    /// Runs a pass over the general constraints, if there are any. It may flag their mechanisms.
    #[inline]
    fn with_general(&mut self, pass: impl FnOnce(&mut DirectConstraints, &mut [bool])) {
        if !self.layout.general.is_empty() {
            let MechanismMemory { general: states, rows: blocks, selected, flagged, .. } = self.memory;
            pass(
                &mut DirectConstraints { step: self.step, plan: &self.layout.general, states, blocks, selected },
                flagged,
            );
        }
    }

    fn update_responses(&mut self) {
        update_row_responses(self.step, &self.layout.rows, &mut self.memory.rows);
        self.with_general(|general, _| general.finish_responses());
    }

    fn set_targets(&mut self, goal: SolveGoal) {
        set_targets(self.step, goal, &mut self.joint_rows());
        self.with_general(|general, flagged| general.set_targets(goal, flagged));
    }

    fn apply(&mut self, what: Apply) {
        self.with_general(|general, _| general.share_impulses(what));
        apply_rows(self.step, (&self.layout.rows, what), &mut self.memory.rows);
    }

    fn each_contact_block(&mut self, operation: impl Fn(&layout::ContactMechanisms, u32) -> BlockOperation) {
        let CoupledContacts { blocks, starts, selections, .. } = &mut self.memory.contacts;
        for (index, (lanes, touched)) in self.layout.contacts.iter().zip(&self.layout.touched).enumerate() {
            if selections[index].bits != 0 {
                run_on_contacts(
                    self.step,
                    (lanes, operation(touched, selections[index].bits)),
                    (&mut blocks[index], &mut starts[index]),
                );
            }
        }
    }

    fn take_curvature(&mut self) {
        predict_bodies(self.step, &self.layout.bodies, &mut self.memory.bodies);
        measure_joints(self.step, true, &mut self.joint_rows());
        self.with_general(|general, flagged| general.take_curvature(flagged));
    }

    fn warm_start(&mut self) {
        self.apply(Apply::WarmStart);
        self.each_contact_block(|touched, selected| BlockOperation::WarmStart(&touched.jointed_ends, selected));
    }
}
