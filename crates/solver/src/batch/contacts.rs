//! The passes over all of a batch's contacts, colour by colour.

use drystone_geom::dispatch;
use drystone_tasks::Schedule;

use super::hubs;
use super::rows::StepContext;
use super::run::kernels;
use super::runner::{CONSTRAINT_GRAIN, ConstraintKernel, Runner, StageWork};
use crate::constraint::contact::{self, Against, ContactBlock, ContactLanes, MultiPoint, Phase, PointSet, SinglePoint};
use crate::plan::{Batch, Hub, Stage};

kernels! {
    prepare<P> = contact::prepare, &[ContactLanes], &mut [ContactBlock<P>];
    solve_biased<P> = contact::solve_biased, &[ContactLanes], &mut [ContactBlock<P>];
    relax<P> = contact::relax, &[ContactLanes], &mut [ContactBlock<P>];
    find_impacts<P> = contact::find_impacts, &[ContactLanes], &mut [ContactBlock<P>];
    find_supports<P> = contact::find_supports, &[ContactLanes], &mut [ContactBlock<P>];
    bounce<P> = contact::bounce, (&[ContactLanes], Phase), &mut [ContactBlock<P>];
    measure<P> = contact::measure, &[ContactLanes], &mut [ContactBlock<P>];
    store<P> = contact::store, &[ContactLanes], &mut [ContactBlock<P>];
    push_out<P> = contact::push_out, (&[ContactLanes], Against), &mut [ContactBlock<P>];
}

/// Runs a kernel that takes one more value on the blocks of both kinds.
macro_rules! each_with {
    ($passes:ident, $runner:ident, $kernel:ident, $value:expr) => {
        $passes.each(
            $runner,
            |step, lanes, blocks| $kernel(step, (lanes, $value), blocks),
            |step, lanes, blocks| $kernel(step, (lanes, $value), blocks),
        )
    };
}

/// Stores the contacts of mechanisms.
pub(super) fn store_coupled(step: &StepContext, lanes: &[ContactLanes], blocks: &mut [ContactBlock<MultiPoint>]) {
    store(step, lanes, blocks);
}

/// A pass, for the blocks of each kind.
pub(super) type ContactPass = (
    ConstraintKernel<ContactLanes, ContactBlock<MultiPoint>>,
    ConstraintKernel<ContactLanes, ContactBlock<SinglePoint>>,
);

pub(super) const PREPARE: ContactPass = (prepare, prepare);
pub(super) const SOLVE_BIASED: ContactPass = (solve_biased, solve_biased);
pub(super) const RELAX: ContactPass = (relax, relax);
pub(super) const STORE: ContactPass = (store, store);

/// The contacts of a batch that touch no mechanism.
pub(super) struct ContactPasses<'a> {
    pub batch: &'a Batch,
    pub hubs: &'a [Hub],
    pub schedule: &'a Schedule<ContactLanes>,
    pub stages: &'a [Stage],
    pub lanes: &'a [ContactLanes],
    pub multi_point: &'a mut [ContactBlock<MultiPoint>],
    pub single_point: &'a mut [ContactBlock<SinglePoint>],
}

impl ContactPasses<'_> {
    fn each(
        &mut self,
        runner: &mut Runner,
        of_multi_point: ConstraintKernel<ContactLanes, ContactBlock<MultiPoint>>,
        of_single_point: ConstraintKernel<ContactLanes, ContactBlock<SinglePoint>>,
    ) {
        let (stages, split, kernels) =
            (self.stages, self.batch.split_stages.clone(), (of_multi_point, of_single_point));
        if self.hubs.is_empty() {
            return self.each_in(runner, stages, kernels);
        }
        self.each_in(runner, &stages[..split.start], kernels);
        runner.serial(|step| hubs::split(step, self.hubs));
        self.each_in(runner, &stages[split.clone()], kernels);
        runner.serial(|step| hubs::merge(step, self.hubs));
        self.each_in(runner, &stages[split.end..], kernels);
    }

    fn each_in(&mut self, runner: &mut Runner, stages: &[Stage], (of_multi_point, of_single_point): ContactPass) {
        let tasks = |stage: &Stage| (stage.blocks[0].len() + stage.blocks[1].len() / 2) / CONSTRAINT_GRAIN;
        let is_whole = matches!(runner, Runner::Whole(_));
        let is_serial = |stage: &Stage| is_whole || stage.is_serial || tasks(stage) <= 1;
        // A body with very many contacts makes hundreds of tiny stages, which must not each pay for being shared.
        for stages in stages.chunk_by(|first, second| is_serial(first) && is_serial(second)) {
            match stages {
                [stage] if !is_serial(stage) => {
                    let work = StageWork {
                        schedule: self.schedule,
                        blocks: stage.in_schedule(self.batch.contact_blocks.start),
                        first_key: self.batch.first_keys.contacts + stage.blocks[0].start as u32,
                        tasks: tasks(stage),
                    };
                    let (multi_point, single_point) = self.blocks_of(stage);
                    runner.constraints(work, (multi_point, of_multi_point), (single_point, of_single_point));
                }
                _ => runner.serial(|step| {
                    for stage in stages {
                        // A kernel fetches ahead, into the stages and batches that follow.
                        let first = self.batch.contact_blocks.start;
                        let lanes = stage.blocks.clone().map(|blocks| &self.schedule[first + blocks.start..]);
                        let (multi_point, single_point) = self.blocks_of(stage);
                        if !multi_point.is_empty() {
                            step.for_stage(stage, |step| of_multi_point(step, lanes[0], multi_point));
                        }
                        if !single_point.is_empty() {
                            of_single_point(step, lanes[1], single_point);
                        }
                    }
                }),
            }
        }
    }

    #[inline]
    fn blocks_of(&mut self, stage: &Stage) -> (&mut [ContactBlock<MultiPoint>], &mut [ContactBlock<SinglePoint>]) {
        (&mut self.multi_point[stage.stored(0)], &mut self.single_point[stage.stored(1)])
    }

    /// Visits each stage's lanes and blocks of both kinds, on this thread.
    pub fn visit(
        &mut self,
        mut visit: impl FnMut([&[ContactLanes]; 2], &mut [ContactBlock<MultiPoint>], &mut [ContactBlock<SinglePoint>]),
    ) {
        for stage in self.stages {
            let lanes = stage.blocks.clone().map(|blocks| &self.lanes[blocks]);
            visit(lanes, &mut self.multi_point[stage.stored_at[0]..], &mut self.single_point[stage.stored_at[1]..]);
        }
    }

    pub fn prepare(&mut self, runner: &mut Runner) {
        if !self.hubs.is_empty() {
            runner.serial(|step| hubs::begin(step, self.hubs));
        }
        self.each(runner, prepare, prepare);
    }

    pub fn solve_biased(&mut self, runner: &mut Runner) {
        self.each(runner, solve_biased, solve_biased);
    }

    pub fn relax(&mut self, runner: &mut Runner) {
        self.each(runner, relax, relax);
    }

    pub fn measure(&mut self, runner: &mut Runner) {
        self.each(runner, measure, measure);
    }

    /// One round of bounces. Returns whether there were any.
    pub fn bounce(&mut self, runner: &mut Runner) -> bool {
        self.each(runner, find_impacts, find_impacts);
        let any = self.multi_point.iter().any(|block| block.bouncing != 0)
            || self.single_point.iter().any(|block| block.bouncing != 0);
        if !any {
            return false;
        }
        self.each(runner, find_supports, find_supports);
        for phase in contact::PHASES {
            match phase {
                Phase::Compress => each_with!(self, runner, bounce, Phase::Compress),
                Phase::Friction => each_with!(self, runner, bounce, Phase::Friction),
                Phase::Separate => each_with!(self, runner, bounce, Phase::Separate),
            }
        }
        true
    }

    pub fn store(&mut self, runner: &mut Runner) {
        self.each(runner, store, store);
    }

    /// Takes overlap out, once the forces have been stored.
    pub fn push_out(&mut self, runner: &mut Runner) {
        if self.multi_point.iter().any(|block| block.penetrating != 0)
            || self.single_point.iter().any(|block| block.penetrating != 0)
        {
            self.each(runner, contact::sum_loads, contact::sum_loads);
            // The world is always the first of the bodies that a batch only reads.
            if self.batch.read_only.len() == 1 {
                each_with!(self, runner, push_out, Against::All);
            } else {
                each_with!(self, runner, push_out, Against::Moving);
                each_with!(self, runner, push_out, Against::Static);
            }
        }
    }
}
