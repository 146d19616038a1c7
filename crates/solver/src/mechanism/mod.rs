//! Mechanisms: sets of dynamic bodies that joints connect, solved directly in each substep.
//!
//! ```text
//! solve   aim the rows, with their curvature, and warm start
//!         solve; after a jerk, raise the inertias and solve again from the same velocities
//!         if the curvature has changed, do so again
//!         if an error is wide, keep the poses that this leads to, and solve again without mending it
//!         (the bodies move)
//! relax   follow the loads with the inertias, measure, factorise
//!         solve for no speed at the locks and stops; break what is overloaded
//! ```
//!
//! So one factor serves the end of a substep and the start of the next. Each solve is repeated until its active set has
//! settled. Only the clusters that need a repeat take part in it, so a result depends on nothing outside its cluster.

mod bodies;
mod breaking;
mod contacts;
mod floors;
pub(crate) mod layout;
mod selection;
mod sharing;
mod solve;
mod system;
pub(crate) mod topology;

use bytemuck::Zeroable;
use drystone_geom::dispatch;
use drystone_geom::simd::{BLOCK, Lanes};

use self::bodies::{BodyBlock, Inflate};
pub(crate) use self::bodies::{BodyLanes, JERK};
use self::contacts::Contacts;
pub(crate) use self::floors::{FLOOR, softening};
use self::layout::Layout;
use self::system::Operation;
use self::topology::Topology;
use crate::batch::{Stepping, grow};
use crate::constraint::contact::coupled::{self, Chore, Pass};
use crate::constraint::contact::{BOUNCY, ContactBlock, ContactLanes, PHASES, Several, StartLanes};
use crate::constraint::joint::direct::{self as joint, Aim, PartBlock, Parts, Ropes};
use crate::constraint::rows::{self, Apply, RowBlock, RowLanes};
use crate::ids::set_bits;

/// How often a solve is done again for a change of curvature, and each of those for a jerk.
const CURVATURE_ROUNDS: usize = 3;
const RETRIES: usize = 2;
/// A softening that as good as leaves a redundant row out.
const LEFT_OUT: f32 = 1e6;

crate::batch::kernels! {
    predict_bodies = bodies::predict, &[BodyLanes], &mut [BodyBlock];
    weigh_loads = bodies::weigh_loads, &[BodyLanes], &mut [BodyBlock];
    inflate_bodies = bodies::inflate, (&[BodyLanes], Inflate), &mut [BodyBlock];
    store_bodies = bodies::store, &[BodyLanes], &mut [BodyBlock];
    weigh_rows = rows::weigh, &[RowLanes], &mut [RowBlock];
    find_residuals = rows::find_residuals, &[RowLanes], &mut [RowBlock];
    apply_rows = rows::apply, (&[RowLanes], Apply), &mut [RowBlock];
    update_active_set = rows::update_active_set, (&[RowLanes], bool), &mut [RowBlock];
    load_joints = joint::load, (), &mut Parts;
    start_joints = joint::start, bool, &mut Parts;
    measure_joints = joint::measure, bool, &mut Parts;
    set_targets = joint::set_targets, Aim, &mut Parts;
    add_loads = joint::add_loads, (), &mut Parts;
    damp_ropes = joint::damp_ropes, Ropes, &mut Parts;
    rub_joints = joint::rub, (), &mut Parts;
    offer_loads = joint::offer_loads, bool, &mut Parts;
    tally_joints = joint::tally, bool, &mut Parts;
    store_joints = joint::store, (), &mut Parts;
    tend_contacts = coupled::tend, (&ContactLanes, Chore), (&mut ContactBlock<Several>, &mut StartLanes);
}

/// The memory that one thread's mechanisms work in.
#[derive(Default)]
pub(crate) struct Memory {
    bodies: Vec<BodyBlock>,
    rows: Vec<RowBlock>,
    parts: Vec<PartBlock>,
    contacts: Contacts,
    factors: Vec<Lanes>,
    vectors: Vec<Lanes>,
    bulks: Vec<floors::Bulk>,
    pivot_floors: Vec<[f32; 2]>,
    /// By mechanism: whether it takes part in the passes, and whether it has asked for another solve or factor.
    selected: Vec<bool>,
    flagged: Vec<bool>,
    /// By mechanism: whether it has a wide error in this substep.
    mending: Vec<bool>,
    /// By mechanism: whether it was selected when the present solve began.
    settling: Vec<bool>,
    /// By mechanism: whether its last solve was done again for a jerk.
    retried: Vec<bool>,
    /// Whether all are selected.
    whole: bool,
    /// By cluster, for any one pass.
    marks: Vec<bool>,
}

/// The mechanisms of one batch, during its step.
pub(crate) struct Mechanisms<'a> {
    step: &'a Stepping<'a>,
    layout: &'a Layout,
    topologies: &'a [Topology],
    memory: &'a mut Memory,
}

impl<'a> Mechanisms<'a> {
    /// Reads the joints and contacts, and factorises.
    pub fn prepare(step: &'a Stepping<'a>, layout: &'a Layout, topologies: &'a [Topology], memory: &'a mut Memory) {
        let last = &layout.groups[layout.groups.len() - 1];
        grow(&mut memory.bodies, layout.bodies.len(), Zeroable::zeroed);
        grow(&mut memory.rows, layout.rows.len(), Zeroable::zeroed);
        grow(&mut memory.parts, layout.rows.len(), Zeroable::zeroed);
        grow(&mut memory.factors, last.factor.end.div_ceil(BLOCK), Lanes::default);
        grow(&mut memory.vectors, last.vector.end.div_ceil(BLOCK), Lanes::default);
        for flags in [
            &mut memory.selected,
            &mut memory.flagged,
            &mut memory.mending,
            &mut memory.retried,
            &mut memory.settling,
            &mut memory.marks,
        ] {
            flags.clear();
            flags.resize(layout.members.len(), false);
        }
        floors::find_floors(step, layout, &mut memory.bulks, &mut memory.pivot_floors);
        for ((block, lanes), owners) in memory.rows.iter_mut().zip(&layout.rows).zip(&layout.owners) {
            for lane in 0..usize::from(lanes.count) {
                block.mechanism_floor.0[lane] = memory.pivot_floors[owners[lane] as usize][usize::from(!lanes.linear)];
            }
        }
        memory.contacts.lay_out(layout, topologies, &memory.pivot_floors);
        memory.whole = false;

        let mut all = Self { step, layout, topologies, memory };
        all.select_all();
        inflate_bodies(step, (&layout.bodies, Inflate::Begin), &mut all.memory.bodies);
        load_joints(step, (), &mut all.parts());
        measure_joints(step, false, &mut all.parts());
        weigh_rows(step, &layout.rows, &mut all.memory.rows);
        if layout.groups.iter().any(|group| group.accelerates) {
            start_joints(step, true, &mut all.parts());
            all.each_system(Operation::Factorize(LEFT_OUT), |_, group| group.accelerates);
            all.each_system(Operation::WeighDrives, |_, group| group.accelerates);
        }
        start_joints(step, false, &mut all.parts());
        damp_ropes(step, Ropes::Set, &mut all.parts());
        all.each_contact_block(|touched, _| Chore::Prepare(&touched.other_ends));
        all.factorize_selected();
    }

    /// Goes on with mechanisms that have been prepared in this memory.
    pub fn resume(
        step: &'a Stepping<'a>,
        layout: &'a Layout,
        topologies: &'a [Topology],
        memory: &'a mut Memory,
    ) -> Self {
        Self { step, layout, topologies, memory }
    }

    /// Finds the velocities with which the bodies move through a substep.
    pub fn solve(&mut self) {
        let (step, layout) = (self.step, self.layout);
        bodies::set_baselines(step, &layout.bodies);
        if layout.parts.iter().any(|lanes| lanes.rubbing != 0) {
            rub_joints(step, (), &mut self.parts());
            bodies::set_baselines(step, &layout.bodies);
        }
        set_targets(step, Aim::Mend, &mut self.parts());
        self.flag_by_rows();
        self.memory.mending.copy_from_slice(&self.memory.flagged);
        self.memory.flagged.fill(false);
        self.take_curvature();
        self.warm_start();
        self.settle_and_retry();
        // One correction damps the nutation of a fast top, but further ones can feed it. So they are only for the
        // velocities that a retry has replaced.
        self.memory.retried.fill(true);
        for _ in 0..CURVATURE_ROUNDS {
            self.take_curvature();
            self.flag_by_rows();
            let Memory { flagged, retried, .. } = self.memory;
            flagged.iter_mut().zip(retried).for_each(|(flagged, retried)| *flagged &= std::mem::take(retried));
            if !self.select_flagged() {
                break;
            }
            self.settle_and_retry();
            if !self.memory.retried.contains(&true) {
                break;
            }
        }
        self.split_off_mending();
    }

    /// Solves the selected clusters and weighs their loads. Where those call for far more inertia (a jerk), it solves
    /// again with that. Then selects all.
    fn settle_and_retry(&mut self) {
        let (step, layout) = (self.step, self.layout);
        for retry in 0..=RETRIES {
            if retry > 0 {
                let Memory { retried, selected, .. } = self.memory;
                retried.iter_mut().zip(selected).for_each(|(retried, selected)| *retried |= *selected);
                damp_ropes(step, Ropes::Raise, &mut self.parts());
                inflate_bodies(step, (&layout.bodies, Inflate::Retry), &mut self.memory.bodies);
                weigh_rows(step, &layout.rows, &mut self.memory.rows);
                self.factorize_selected();
                self.warm_start();
            }
            self.settle(Pass::Push);
            add_loads(step, (), &mut self.parts());
            weigh_loads(step, &layout.bodies, &mut self.memory.bodies);
            if retry < RETRIES {
                damp_ropes(step, Ropes::Check, &mut self.parts());
                self.flag_by_rows();
                self.flag_by_bodies();
            }
            if !self.select_flagged() {
                break;
            }
        }
        self.select_all();
    }

    /// Mending an error of position must not become speed. So where an error is wide, the velocities that were just
    /// found only say where the bodies go, and those that they keep come from a solve that mends nothing.
    fn split_off_mending(&mut self) {
        let (step, plan) = (self.step, &self.layout.bodies[..]);
        self.memory.flagged.copy_from_slice(&self.memory.mending);
        if self.select_flagged() {
            predict_bodies(step, plan, &mut self.memory.bodies);
            bodies::keep_predictions(step, plan, &mut self.memory.bodies);
            for curved in [false, true] {
                set_targets(step, Aim::Move, &mut self.parts());
                if curved {
                    self.take_curvature();
                }
                self.settle(Pass::Push);
            }
            self.select_all();
        }
    }

    /// Once the bodies have moved, takes out the speed that mended errors, and adds friction.
    pub fn relax(&mut self) {
        let (step, layout) = (self.step, self.layout);
        bodies::move_to_predictions(step, &layout.bodies, &mut self.memory.bodies);
        inflate_bodies(step, (&layout.bodies, Inflate::Follow), &mut self.memory.bodies);
        measure_joints(step, false, &mut self.parts());
        damp_ropes(step, Ropes::Set, &mut self.parts());
        weigh_rows(step, &layout.rows, &mut self.memory.rows);
        self.each_contact_block(|_, _| Chore::Measure);
        self.factorize_selected();
        set_targets(step, Aim::Relax, &mut self.parts());
        self.settle(Pass::Relax);
        tally_joints(step, false, &mut self.parts());
        self.each_contact_block(|_, _| Chore::Tally);
        bodies::set_baselines(step, &layout.bodies);
    }

    /// One round of bounces, with the active set that the last substep left. Returns whether there were any.
    pub fn bounce(&mut self) -> bool {
        let layout = self.layout;
        if layout.contacts.iter().all(|lanes| lanes.flags & BOUNCY == 0) {
            return false;
        }
        self.each_contact_block(|_, _| Chore::Aim);
        for (block, touched) in self.memory.contacts.blocks.iter().zip(&layout.touched) {
            set_bits(block.struck.into()).for_each(|lane| self.memory.flagged[touched.mechanism(lane)] = true);
        }
        let any = self.select_flagged();
        if any {
            set_targets(self.step, Aim::Relax, &mut self.parts());
            PHASES.into_iter().for_each(|phase| self.solve_once(Pass::Bounce(phase)));
            tally_joints(self.step, true, &mut self.parts());
            self.select_all();
            bodies::set_baselines(self.step, &layout.bodies);
        }
        any
    }

    /// Writes the joints and bodies back, and lists the joints that broke. Returns the contacts, which are stored like
    /// any others.
    pub fn store(mut self, broken: &mut Vec<u32>) -> &'a mut [ContactBlock<Several>] {
        if self.layout.groups.iter().any(|group| group.has_loops) {
            offer_loads(self.step, true, &mut self.parts());
            self.each_system(Operation::Share, |_, group| group.has_loops);
        }
        store_joints(self.step, (), &mut self.parts());
        store_bodies(self.step, &self.layout.bodies, &mut self.memory.bodies);
        broken.extend(
            self.layout
                .breakables
                .iter()
                .filter(|joint| joint.is_broken(self.layout, &self.memory.parts))
                .map(|joint| joint.id),
        );
        &mut self.memory.contacts.blocks[..self.layout.contacts.len()]
    }

    fn parts(&mut self) -> Parts<'_> {
        let Memory { parts, rows, .. } = self.memory;
        Parts { lanes: &self.layout.parts, blocks: parts, row_lanes: &self.layout.rows, rows }
    }

    fn each_contact_block(&mut self, chore: impl Fn(&layout::Touched, u32) -> Chore) {
        let Contacts { blocks, starts, selections, .. } = &mut self.memory.contacts;
        for (index, (lanes, touched)) in self.layout.contacts.iter().zip(&self.layout.touched).enumerate() {
            if selections[index].bits != 0 {
                tend_contacts(
                    self.step,
                    (lanes, chore(touched, selections[index].bits)),
                    (&mut blocks[index], &mut starts[index]),
                );
            }
        }
    }

    fn take_curvature(&mut self) {
        predict_bodies(self.step, &self.layout.bodies, &mut self.memory.bodies);
        measure_joints(self.step, true, &mut self.parts());
    }

    fn warm_start(&mut self) {
        apply_rows(self.step, (&self.layout.rows, Apply::WarmStart), &mut self.memory.rows);
        self.each_contact_block(|touched, selected| Chore::WarmStart(&touched.jointed_ends, selected));
    }
}
