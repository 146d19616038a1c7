//! Runs each pass of a batch on one thread, or shares it among a team.

use std::ops::Range;

use drystone_geom::simd::{BLOCK, Row};
use drystone_tasks::{Arbiter, Block, Permit, RowsView, Schedule, SharedRows, Split, Team};

use super::integrate::BodyBlock;
use super::rows::{ROW_ARRAYS, StepContext, StepParameters};
use super::store::{SharedState, StateView};

/// The blocks in a task that may go to another thread.
pub(super) const CONSTRAINT_GRAIN: usize = 2;
const BODY_GRAIN: usize = 8;
/// The tasks that a worker finishes sooner than another core could fetch their blocks.
const NOT_WORTH_STEALING: u8 = 2;

/// The lanes may go on past the blocks, so that it can fetch ahead.
pub(super) type ConstraintKernel<Lanes, Block> = fn(&StepContext, &[Lanes], &mut [Block]);

/// It is given the index of its first block.
pub(super) type BodyKernel = fn(&StepContext, usize, &mut [BodyBlock]);

/// How a batch reaches the state.
pub(crate) enum Access<'a, 'id> {
    /// It is stepped whole by the thread that has this view.
    Whole(&'a StateView<'a>),
    Shared {
        team: Team<'a>,
        arbiter: &'a mut Arbiter<'id>,
        store: &'a SharedState<'id, 'a>,
    },
}

impl<'id> Access<'_, 'id> {
    pub(super) fn reborrow(&mut self) -> Access<'_, 'id> {
        match self {
            Self::Whole(store) => Access::Whole(store),
            Self::Shared { team, arbiter, store } => Access::Shared { team: *team, arbiter, store },
        }
    }
}

/// What each task makes its [`StepContext`] from.
#[repr(align(64))] // Workers read it from the leader's stack, where its neighbours change.
pub(super) struct SharedStepContext<'a, 'id> {
    parameters: StepParameters<'a>,
    store: &'a SharedState<'id, 'a>,
    rows: [SharedRows<'id, 'a, Row>; ROW_ARRAYS],
}

impl<'id> SharedStepContext<'_, 'id> {
    fn open<'p>(&'p self, permit: &'p Permit<'id>) -> StepContext<'p> {
        StepContext::new(self.parameters, self.store.open(permit), |array| self.rows[array].open(permit))
    }
}

#[expect(clippy::large_enum_variant, reason = "there is one at a time, on the stack")]
pub(super) enum Runner<'a, 'id> {
    Whole(StepContext<'a>),
    Shared { team: Team<'a>, arbiter: &'a mut Arbiter<'id>, step: SharedStepContext<'a, 'id> },
}

impl<'a, 'id> Runner<'a, 'id> {
    /// Each array of rows comes with the number of them that constraints may write.
    pub fn new(
        access: Access<'a, 'id>,
        parameters: StepParameters<'a>,
        rows: [(&'a mut [Row], usize); ROW_ARRAYS],
    ) -> Self {
        match access {
            Access::Whole(store) => {
                let rows = rows.map(|(rows, writable)| RowsView::exclusive(rows, writable));
                Self::Whole(StepContext::new(parameters, *store, |array| rows[array]))
            }
            Access::Shared { team, arbiter, store } => {
                let rows = rows.map(|(rows, writable)| SharedRows::new(rows, writable));
                Self::Shared { team, arbiter, step: SharedStepContext { parameters, store, rows } }
            }
        }
    }

    pub fn parameters(&mut self) -> &mut StepParameters<'a> {
        match self {
            Self::Whole(step) => &mut step.parameters,
            Self::Shared { step, .. } => &mut step.parameters,
        }
    }

    /// Runs `work` on this thread, with all of the batch in reach.
    pub fn serial<R>(&mut self, work: impl FnOnce(&StepContext) -> R) -> R {
        match self {
            Self::Whole(step) => work(step),
            Self::Shared { arbiter, step, .. } => arbiter.exclusive(|permit| work(&step.open(permit))),
        }
    }

    /// Runs a pass over all the batch's bodies, whose first block has the key `first_key`.
    pub fn bodies(&mut self, first_key: u32, blocks: &mut [BodyBlock], pass: BodyKernel) {
        match self {
            Self::Whole(step) => pass(step, 0, blocks),
            Self::Shared { team, arbiter, step } => {
                let step = &*step;
                let split = Split { tasks: blocks.len() / BODY_GRAIN, reserved: NOT_WORTH_STEALING, first_key };
                arbiter.for_each_run(*team, split, (blocks, BLOCK), move |_, permit, (first, run)| {
                    pass(&step.open(permit), first, run);
                });
            }
        }
    }

    /// Runs a pass over a stage, which has blocks of one kind and then of another.
    #[inline]
    pub fn constraints<L: Block, A: Send, B: Send>(
        &mut self,
        StageWork { schedule, blocks, first_key, tasks }: StageWork<L>,
        (first, of_first): (&mut [A], ConstraintKernel<L, A>),
        (second, of_second): (&mut [B], ConstraintKernel<L, B>),
    ) {
        match self {
            Self::Whole(step) => {
                if !first.is_empty() {
                    of_first(step, &schedule[blocks.start..], first);
                }
                if !second.is_empty() {
                    of_second(step, &schedule[blocks.start + first.len()..], second);
                }
            }
            Self::Shared { team, arbiter, step } => {
                let (step, all) = (&*step, &schedule[..]);
                let onward = move |lanes: &[L]| &all[(lanes.as_ptr().addr() - all.as_ptr().addr()) / size_of::<L>()..];
                arbiter.for_each_block(
                    *team,
                    Split { tasks, reserved: NOT_WORTH_STEALING, first_key },
                    (schedule.stage(blocks.start), (first, second)),
                    move |permit, lanes, blocks| of_first(&step.open(permit), onward(lanes), blocks),
                    move |permit, lanes, blocks| of_second(&step.open(permit), onward(lanes), blocks),
                );
            }
        }
    }
}

/// Where a stage is in its schedule, and how it is shared.
pub(super) struct StageWork<'a, L> {
    pub schedule: &'a Schedule<L>,
    pub blocks: Range<usize>,
    pub first_key: u32,
    pub tasks: usize,
}
