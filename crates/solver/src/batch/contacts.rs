//! The passes over all of a batch's contacts, colour by colour.

use drystone_geom::dispatch;
use drystone_tasks::Schedule;

use super::rows::Stepping;
use super::run::kernels;
use super::runner::{CONSTRAINT_GRAIN, Pass, Runner, StageWork};
use crate::constraint::contact::{self, Against, BOUNCY, ContactBlock, ContactLanes, Lone, Patch, Phase, Several};
use crate::plan::{Batch, ContactStage};

kernels! {
    prepare<P> = contact::prepare, &[ContactLanes], &mut [ContactBlock<P>];
    push<P> = contact::push, &[ContactLanes], &mut [ContactBlock<P>];
    relax<P> = contact::relax, &[ContactLanes], &mut [ContactBlock<P>];
    aim<P> = contact::aim, &[ContactLanes], &mut [ContactBlock<P>];
    brace<P> = contact::brace, &[ContactLanes], &mut [ContactBlock<P>];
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
pub(super) fn store_coupled(step: &Stepping, lanes: &[ContactLanes], blocks: &mut [ContactBlock<Several>]) {
    store(step, lanes, blocks);
}

/// The contacts of a batch that touch no mechanism.
pub(super) struct ContactPasses<'a> {
    pub batch: &'a Batch,
    pub schedule: &'a Schedule<ContactLanes>,
    pub stages: &'a [ContactStage],
    pub lanes: &'a [ContactLanes],
    pub several: &'a mut [ContactBlock<Several>],
    pub lone: &'a mut [ContactBlock<Lone>],
}

impl ContactPasses<'_> {
    fn each(
        &mut self,
        runner: &mut Runner,
        of_several: Pass<ContactLanes, ContactBlock<Several>>,
        of_lone: Pass<ContactLanes, ContactBlock<Lone>>,
    ) {
        for stage in self.stages {
            let several = &mut self.several[stage.stored_at[0]..][..stage.blocks[0].len()];
            let lone = &mut self.lone[stage.stored_at[1]..][..stage.blocks[1].len()];
            let work = StageWork {
                schedule: self.schedule,
                blocks: stage.in_schedule(self.batch),
                first_key: self.batch.first_keys.contacts + stage.blocks[0].start as u32,
                tasks: (several.len() + lone.len() / 2) / CONSTRAINT_GRAIN,
            };
            runner.constraints(work, (several, of_several), (lone, of_lone));
        }
    }

    /// Visits each stage's lanes and blocks of both kinds, on this thread.
    pub fn visit(
        &mut self,
        mut visit: impl FnMut([&[ContactLanes]; 2], &mut [ContactBlock<Several>], &mut [ContactBlock<Lone>]),
    ) {
        for stage in self.stages {
            let lanes = stage.blocks.clone().map(|blocks| &self.lanes[blocks]);
            visit(lanes, &mut self.several[stage.stored_at[0]..], &mut self.lone[stage.stored_at[1]..]);
        }
    }

    pub fn prepare(&mut self, runner: &mut Runner) {
        self.each(runner, prepare, prepare);
    }

    pub fn push(&mut self, runner: &mut Runner) {
        self.each(runner, push, push);
    }

    pub fn relax(&mut self, runner: &mut Runner) {
        self.each(runner, relax, relax);
    }

    pub fn measure(&mut self, runner: &mut Runner) {
        self.each(runner, measure, measure);
    }

    pub fn is_bouncy(&self) -> bool {
        self.lanes.iter().any(|lanes| lanes.flags & BOUNCY != 0)
    }

    /// One round of bounces. Returns whether there were any.
    pub fn bounce(&mut self, runner: &mut Runner) -> bool {
        self.each(runner, aim, aim);
        let any = self.several.iter().any(|block| block.struck != 0) || self.lone.iter().any(|block| block.struck != 0);
        if !any {
            return false;
        }
        self.each(runner, brace, brace);
        for phase in contact::PHASES {
            match phase {
                Phase::Stop => each_with!(self, runner, bounce, Phase::Stop),
                Phase::Rub => each_with!(self, runner, bounce, Phase::Rub),
                Phase::Part => each_with!(self, runner, bounce, Phase::Part),
            }
        }
        true
    }

    /// Stores the forces, and then takes overlap out.
    pub fn finish(&mut self, runner: &mut Runner) {
        self.each(runner, store, store);
        if self.several.iter().any(|block| block.sunk != 0) || self.lone.iter().any(|block| block.sunk != 0) {
            self.each(runner, contact::weigh, contact::weigh);
            // The world is always the first of the bodies that a batch only reads.
            if self.batch.guests.len() == 1 {
                each_with!(self, runner, push_out, Against::All);
            } else {
                each_with!(self, runner, push_out, Against::Moving);
                each_with!(self, runner, push_out, Against::Static);
            }
        }
    }
}
