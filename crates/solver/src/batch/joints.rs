//! The passes over all of a batch's joints that iterate, colour by colour.

use drystone_geom::dispatch;
use drystone_tasks::Schedule;

use super::report::StepReport;
use super::rows::StepContext;
use super::run::kernels;
use super::runner::{CONSTRAINT_GRAIN, ConstraintKernel, Runner, StageWork};
use crate::constraint::joint::iterative::{self as joint, BallBlock, JointBlock, JointLanes, ball};
use crate::plan::{Batch, Stage};

/// The joint blocks that are measured before they are solved, while they are in the cache.
const JOINT_RUN: usize = 32;

kernels! {
    load_joints = joint::load, &[JointLanes], &mut [JointBlock];
    measure_joints = joint::measure, &[JointLanes], &mut [JointBlock];
    solve_joints = joint::solve, (&[JointLanes], bool), &mut [JointBlock];
    store_joints = joint::store, &[JointLanes], &mut [JointBlock];
    load_balls = ball::load, &[JointLanes], &mut [BallBlock];
    solve_balls = ball::solve, (&[JointLanes], bool), &mut [BallBlock];
    store_balls = ball::store, &[JointLanes], &mut [BallBlock];
}

/// A pass, for the blocks of each kind.
pub(super) type JointPass = (ConstraintKernel<JointLanes, JointBlock>, ConstraintKernel<JointLanes, BallBlock>);

pub(super) const LOAD: JointPass = (
    |step, lanes, blocks| {
        load_joints(step, lanes, blocks);
        measure_joints(step, lanes, blocks);
    },
    load_balls,
);

pub(super) const SOLVE_BIASED: JointPass = (
    |step, lanes, blocks| solve_joints(step, (lanes, true), blocks),
    |step, lanes, blocks| solve_balls(step, (lanes, true), blocks),
);

pub(super) const RELAX: JointPass = (
    |step, lanes, blocks| {
        for (lanes, blocks) in lanes.chunks(JOINT_RUN).zip(blocks.chunks_mut(JOINT_RUN)) {
            measure_joints(step, lanes, blocks);
            solve_joints(step, (lanes, false), blocks);
        }
    },
    |step, lanes, blocks| solve_balls(step, (lanes, false), blocks),
);

pub(super) const STORE: JointPass = (store_joints, store_balls);

pub(super) struct JointPasses<'a> {
    pub batch: &'a Batch,
    pub schedule: &'a Schedule<JointLanes>,
    pub stages: &'a [Stage],
    pub joints: &'a mut [JointBlock],
    pub balls: &'a mut [BallBlock],
}

impl JointPasses<'_> {
    pub fn each(&mut self, runner: &mut Runner, (of_joints, of_balls): JointPass) {
        for stage in self.stages {
            let work = StageWork {
                schedule: self.schedule,
                blocks: stage.in_schedule(self.batch.joint_blocks.start),
                first_key: self.batch.first_keys.joints + stage.blocks[0].start as u32,
                tasks: (stage.blocks[0].len() + stage.blocks[1].len() / 2) / CONSTRAINT_GRAIN,
            };
            let (joints, balls) = (&mut self.joints[stage.stored(0)], &mut self.balls[stage.stored(1)]);
            runner.constraints(work, (joints, of_joints), (balls, of_balls));
        }
    }

    pub fn report(&self, report: &mut StepReport) {
        let lanes = &self.schedule[self.batch.joint_blocks.clone()];
        for stage in self.stages {
            let joints = self.joints[stage.stored(0)].iter().map(|block| block.broken);
            let broken = joints.chain(self.balls[stage.stored(1)].iter().map(|block| block.broken));
            report.note_joints(&lanes[stage.in_schedule(0)], broken);
        }
    }
}
