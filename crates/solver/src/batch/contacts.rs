//! The passes over all of a batch's contacts, colour by colour.

use drystone_geom::dispatch;
use drystone_tasks::Team;

use super::rows::Stepping;
use super::run::{CONSTRAINT_GRAIN, Pass, kernels, run_pass};
use crate::constraint::contact::{self, Against, BOUNCY, ContactBlock, ContactLanes, Lone, Patch, Phase, Several};
use crate::plan::ContactStage;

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
    ($passes:ident, $kernel:ident, $value:expr) => {
        $passes.each(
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
    pub step: &'a Stepping<'a>,
    pub team: Team<'a>,
    pub stages: &'a [ContactStage],
    pub lanes: &'a [ContactLanes],
    pub several: &'a mut [ContactBlock<Several>],
    pub lone: &'a mut [ContactBlock<Lone>],
}

impl ContactPasses<'_> {
    fn each(
        &mut self,
        of_several: Pass<ContactLanes, ContactBlock<Several>>,
        of_lone: Pass<ContactLanes, ContactBlock<Lone>>,
    ) {
        let step = self.step;
        for stage in self.stages {
            let lanes = stage.blocks.clone().map(|blocks| &self.lanes[blocks]);
            let several = &mut self.several[stage.stored_at[0]..][..lanes[0].len()];
            let lone = &mut self.lone[stage.stored_at[1]..][..lanes[1].len()];
            let tasks = (several.len() + lone.len() / 2) / CONSTRAINT_GRAIN;
            self.team.share(tasks, 2, (several, lone), move |_, several, lone| {
                run_pass(step, of_several, lanes[0], several);
                run_pass(step, of_lone, lanes[1], lone);
            });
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

    pub fn prepare(&mut self) {
        self.each(prepare, prepare);
    }

    pub fn push(&mut self) {
        self.each(push, push);
    }

    pub fn relax(&mut self) {
        self.each(relax, relax);
    }

    pub fn measure(&mut self) {
        self.each(measure, measure);
    }

    pub fn is_bouncy(&self) -> bool {
        self.lanes.iter().any(|lanes| lanes.flags & BOUNCY != 0)
    }

    /// One round of bounces. Returns whether there were any.
    pub fn bounce(&mut self) -> bool {
        self.each(aim, aim);
        let any = self.several.iter().any(|block| block.struck != 0) || self.lone.iter().any(|block| block.struck != 0);
        if !any {
            return false;
        }
        self.each(brace, brace);
        for phase in contact::PHASES {
            match phase {
                Phase::Stop => each_with!(self, bounce, Phase::Stop),
                Phase::Rub => each_with!(self, bounce, Phase::Rub),
                Phase::Part => each_with!(self, bounce, Phase::Part),
            }
        }
        true
    }

    /// Stores the forces, and then takes overlap out.
    pub fn finish(&mut self) {
        self.each(store, store);
        if self.several.iter().any(|block| block.sunk != 0) || self.lone.iter().any(|block| block.sunk != 0) {
            self.each(contact::weigh, contact::weigh);
            // The world is always the first of the bodies that a batch only reads.
            if self.step.slots[1].len() == 1 {
                each_with!(self, push_out, Against::All);
            } else {
                each_with!(self, push_out, Against::Moving);
                each_with!(self, push_out, Against::Static);
            }
        }
    }
}
