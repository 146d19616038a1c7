//! Runs several passes over a large island at once, each a little behind the one before, so that a block is still in
//! the cache when the next pass comes to it. This is known as time skewing.
//!
//! ```text
//! rows                         ──────────────────────────────────────────►
//! biased pass, colour 0        ████████████████████████████░░░░░░░░░░░░░░
//! biased pass, colour 1        █████████████████████████░░░░░░░░░░░░░░░░░
//! advance the bodies           ██████████████████████░░░░░░░░░░░░░░░░░░░░
//! relax, colour 0              ███████████████████░░░░░░░░░░░░░░░░░░░░░░░
//! ```
//!
//! A block has its turn once all the stages before it have finished with its rows. So each body sees what it would if
//! the stages ran one after another, and the result is the same to the bit.

use std::ops::Range;

use drystone_geom::simd::BLOCK;

use super::contacts::{ContactPass, ContactPasses};
use super::integrate::BodyBlock;
use super::joints::{JointPass, JointPasses};
use super::rows::StepContext;
use super::runner::BodyKernel;
use crate::plan::{Reach, Stage};

/// The rows by which the front moves at a time. It gives each stage a few blocks to work on.
const STRIDE: usize = 512;

#[derive(Clone, Copy)]
pub(super) enum Pass {
    Bodies(BodyKernel),
    Joints(JointPass),
    Contacts(ContactPass),
}

pub(super) struct Wavefront<'a, 'b> {
    pub bodies: &'a mut [BodyBlock],
    pub joints: &'a mut JointPasses<'b>,
    pub contacts: &'a mut ContactPasses<'b>,
    /// Of the batch's blocks.
    pub joint_reaches: &'a [Reach],
    pub contact_reaches: &'a [Reach],
    /// For each stage of each pass, the blocks of each kind that have had their turn.
    pub cursors: &'a mut Vec<[usize; 2]>,
}

/// Takes the blocks of each kind that lie wholly under the row `ready`, and lowers that to the first row that the stage
/// has not finished with. The blocks are counted from the stage's first of their kind.
fn take_ready(stage: &Stage, reaches: &[Reach], cursors: &mut [usize; 2], ready: &mut usize) -> [Range<usize>; 2] {
    let limit = *ready;
    [0, 1].map(|kind| {
        let (reaches, first) = (&reaches[stage.blocks[kind].clone()], cursors[kind]);
        cursors[kind] += reaches[first..].iter().take_while(|reach| reach.end as usize <= limit).count();
        *ready = reaches.get(cursors[kind]).map_or(*ready, |next| (*ready).min(next.lowest_from_here as usize));
        first..cursors[kind]
    })
}

/// Runs a kernel on some of a stage's blocks of one kind.
fn run<L, B>(
    step: &StepContext,
    (stage, kind, taken): (&Stage, usize, Range<usize>),
    (lanes, blocks): (&[L], &mut [B]),
    kernel: fn(&StepContext, &[L], &mut [B]),
) {
    if !taken.is_empty() {
        let lanes = &lanes[stage.blocks[kind].start + taken.start..];
        step.for_stage(stage, |step| kernel(step, lanes, &mut blocks[stage.stored(kind)][taken]));
    }
}

impl Wavefront<'_, '_> {
    /// Runs the passes as one wave, with the result of running them in turn.
    pub fn run(&mut self, step: &StepContext, passes: impl Iterator<Item = Pass> + Clone) {
        let Self { bodies, joints, contacts, cursors, .. } = self;
        let stages = |pass: Pass| match pass {
            Pass::Bodies(_) => 1,
            Pass::Joints(_) => joints.stages.len(),
            Pass::Contacts(_) => contacts.stages.len(),
        };
        cursors.clear();
        cursors.resize(passes.clone().map(stages).sum(), [0; 2]);
        let joint_lanes = &joints.schedule[joints.batch.joint_blocks.clone()];
        for mut ready in (STRIDE..bodies.len() * BLOCK).step_by(STRIDE).chain([usize::MAX]) {
            let mut cursors = cursors.iter_mut();
            for pass in passes.clone() {
                match pass {
                    Pass::Bodies(kernel) => {
                        let [done, _] = cursors.next().expect("there is one for each stage");
                        let end = (ready / BLOCK).min(bodies.len());
                        kernel(step, *done, &mut bodies[*done..end]);
                        (*done, ready) = (end, if end < bodies.len() { end * BLOCK } else { ready });
                    }
                    Pass::Joints(kernels) => {
                        for (stage, cursors) in joints.stages.iter().zip(&mut cursors) {
                            let [first, second] = take_ready(stage, self.joint_reaches, cursors, &mut ready);
                            run(step, (stage, 0, first), (joint_lanes, joints.joints), kernels.0);
                            run(step, (stage, 1, second), (joint_lanes, joints.balls), kernels.1);
                        }
                    }
                    Pass::Contacts(kernels) => {
                        for (stage, cursors) in contacts.stages.iter().zip(&mut cursors) {
                            let [first, second] = take_ready(stage, self.contact_reaches, cursors, &mut ready);
                            run(step, (stage, 0, first), (contacts.lanes, contacts.multi_point), kernels.0);
                            run(step, (stage, 1, second), (contacts.lanes, contacts.single_point), kernels.1);
                        }
                    }
                }
            }
        }
    }
}
