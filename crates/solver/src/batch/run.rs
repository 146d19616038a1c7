//! The order of a batch's passes, and the memory that they work in.

use bytemuck::Zeroable;
use drystone_geom::dispatch;
use drystone_geom::simd::{BLOCK, Row};
use drystone_tasks::{Run, Team};

use super::contacts::{ContactPasses, store_coupled};
use super::findings::Findings;
use super::integrate::{self, BodyBlock};
use super::rows::{Rows, Stepping, Store};
use super::timing::Timing;
use crate::constraint::contact::{ContactBlock, Lone, MOST_ROUNDS, Newton, Several};
use crate::constraint::joint::iterative::{self as joint, JointBlock, JointLanes};
use crate::mechanism::{self, Mechanisms};
use crate::plan::{Batch, Plan};
use crate::{SolveSettings, effort};

/// The blocks in a task that may go to another thread.
pub(super) const CONSTRAINT_GRAIN: usize = 2;
const BODY_GRAIN: usize = 8;
/// The joint blocks that are measured before they are solved, while they are in the cache.
const JOINT_RUN: usize = 32;
/// A heavier batch does not stay in a core's own cache from one pass to the next.
const CACHED_WEIGHT: u32 = 2000;

/// One thread's memory, which all its batches use in turn so that it stays in the cache.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Workspace {
    rows: [Vec<Row>; 8],
    /// Only as long as the batches with mechanisms need.
    mechanism_rows: [Vec<Row>; 2],
    mechanisms: mechanism::Memory,
    newton: Newton,
    bodies: Vec<BodyBlock>,
    several: Vec<ContactBlock<Several>>,
    lone: Vec<ContactBlock<Lone>>,
    joints: Vec<JointBlock>,
    pub findings: Findings,
}

/// Each pass is a function of its own, compiled once for each instruction set.
macro_rules! kernels {
    ($($name:ident $(<$patch:ident>)? = $kernel:path, $given:ty, $changed:ty;)*) => {$(
        #[inline(never)]
        fn $name $(<$patch: Patch>)? (step: &Stepping, given: $given, changed: $changed) {
            dispatch!(step.settings.cpu, isa => $kernel(isa, step, given, changed));
        }
    )*};
}
pub(crate) use kernels;

kernels! {
    begin_bodies = integrate::begin, usize, &mut [BodyBlock];
    accelerate_bodies = integrate::accelerate, usize, &mut [BodyBlock];
    advance_bodies = integrate::advance, usize, &mut [BodyBlock];
    finish_bodies = integrate::finish, usize, &mut [BodyBlock];
    load_joints = joint::load, &[JointLanes], &mut [JointBlock];
    measure_joints = joint::measure, &[JointLanes], &mut [JointBlock];
    solve_joints = joint::solve, (&[JointLanes], bool), &mut [JointBlock];
    store_joints = joint::store, &[JointLanes], &mut [JointBlock];
}

pub(super) type Pass<Lanes, Block> = fn(&Stepping, &[Lanes], &mut [Block]);

/// Runs a pass over the blocks of a run, if it has any. `lanes` are those of all the stage's blocks of that kind.
#[inline]
pub(super) fn run_pass<Lanes, Block>(
    step: &Stepping,
    pass: Pass<Lanes, Block>,
    lanes: &[Lanes],
    (first, blocks): Run<Block>,
) {
    if !blocks.is_empty() {
        pass(step, &lanes[first..first + blocks.len()], blocks);
    }
}

fn share_bodies(step: &Stepping, team: Team, blocks: &mut [BodyBlock], pass: fn(&Stepping, usize, &mut [BodyBlock])) {
    let tasks = blocks.len() / BODY_GRAIN;
    team.share(tasks, 2, (blocks, &mut [(); 0]), move |_, (first, run), _| pass(step, first, run));
}

pub(crate) fn grow<T>(items: &mut Vec<T>, len: usize, new: impl FnMut() -> T) {
    if items.len() < len {
        // Blocks are large, so they grow by a sixteenth and not the usual double.
        if items.capacity() < len {
            items.reserve_exact(len + items.len() / 16 - items.len());
        }
        items.resize_with(len, new);
    }
}

impl Workspace {
    /// Makes room for a batch.
    pub fn fit(&mut self, batch: &Batch) {
        let body_blocks = batch.rows().div_ceil(BLOCK);
        self.rows.iter_mut().for_each(|rows| grow(rows, body_blocks * BLOCK, Row::default));
        if batch.layout.is_some() {
            self.mechanism_rows.iter_mut().for_each(|rows| grow(rows, batch.rows(), Row::default));
        }
        grow(&mut self.bodies, body_blocks, Zeroable::zeroed);
        grow(&mut self.several, batch.contact_blocks.len() - batch.lone_blocks, Zeroable::zeroed);
        grow(&mut self.lone, batch.lone_blocks, Zeroable::zeroed);
        grow(&mut self.joints, batch.joint_blocks.len(), JointBlock::default);
    }

    /// Takes a batch that it has been fitted to through one step.
    pub fn run(&mut self, store: Store, settings: &SolveSettings, plan: &Plan, batch: &Batch, team: Team) {
        let solved = batch.direct && self.attempt(store, settings, (plan, batch), team, true);
        if batch.direct {
            self.findings.direct_solves.push((batch.bodies.clone(), solved));
        }
        if !solved {
            self.attempt(store, settings, (plan, batch), team, false);
        }
        let substeps = if solved { settings.substeps } else { batch.substeps };
        self.findings.most_substeps = self.findings.most_substeps.max(substeps);
    }

    /// Steps a batch by substeps or directly. Returns `false`, and has changed nothing, if the direct solver gives up.
    fn attempt(
        &mut self,
        store: Store,
        settings: &SolveSettings,
        (plan, batch): (&Plan, &Batch),
        team: Team,
        direct: bool,
    ) -> bool {
        let [velocities, baselines, gains, dampings, displacements, poses, inertias, moments] =
            self.rows.each_mut().map(|rows| Rows::new(rows, batch.bodies.len()));
        let layout = batch.layout.map(|index| &plan.layouts[index]);
        let [predictions, loads] = &mut self.mechanism_rows;
        let (predictions, loads) = match layout {
            Some(_) => (Rows::new(predictions, batch.rows()), Rows::new(loads, batch.bodies.len())),
            None => (Rows::new(predictions, 0), Rows::new(loads, 0)),
        };
        let mut step = Stepping {
            store,
            settings,
            timing: Timing::new(settings, if direct { 1 } else { batch.substeps }),
            slots: [&plan.slots[batch.bodies.clone()], &plan.guests[batch.guests.clone()]],
            locks: false,
            uneven: false,
            mechanisms: layout.is_some(),
            may_be_hard: effort::most_substeps(settings, batch.fewest_constraints) > settings.substeps,
            streaming: batch.weight > CACHED_WEIGHT,
            velocities,
            baselines,
            gains,
            dampings,
            displacements,
            poses,
            inertias,
            moments,
            predictions,
            loads,
        };
        let bodies = &mut self.bodies[..batch.rows().div_ceil(BLOCK)];
        let joint_stages = &plan.joint_stages[batch.joint_stages.clone()];
        let joint_lanes = &plan.joint_lanes[batch.joint_blocks.clone()];

        share_bodies(&step, team, bodies, begin_bodies);
        step.locks = bodies.iter().any(|block| block.locked != 0);
        step.uneven = bodies.iter().any(|block| block.uneven != 0);
        let step = &step;
        let mut each_body = |pass| share_bodies(step, team, bodies, pass);
        let mut each_joint = |pass: Pass<JointLanes, JointBlock>| {
            for stage in joint_stages {
                let (lanes, blocks) = (&joint_lanes[stage.clone()], &mut self.joints[stage.clone()]);
                let tasks = blocks.len() / CONSTRAINT_GRAIN;
                team.share(tasks, 2, (blocks, &mut [(); 0]), move |_, run, _| run_pass(step, pass, lanes, run));
            }
        };
        let mut contacts = ContactPasses {
            step,
            team,
            stages: &plan.contact_stages[batch.contact_stages.clone()],
            lanes: &plan.contact_lanes[batch.contact_blocks.clone()],
            several: &mut self.several[..batch.contact_blocks.len() - batch.lone_blocks],
            lone: &mut self.lone[..batch.lone_blocks],
        };
        each_joint(|step, lanes, blocks| {
            load_joints(step, lanes, blocks);
            measure_joints(step, lanes, blocks);
        });
        contacts.prepare();
        let mut mechanisms =
            layout.map(|layout| Mechanisms::prepare(step, layout, &plan.mechanisms.topologies, &mut self.mechanisms));
        let is_bouncy = contacts.is_bouncy();
        for _ in 0..step.timing.substeps {
            for _ in 0..MOST_ROUNDS {
                if !(mechanisms.as_mut().is_some_and(Mechanisms::bounce) | (is_bouncy && contacts.bounce())) {
                    break;
                }
            }
            if direct {
                let newton = &mut self.newton;
                newton.read_bodies(step);
                contacts.visit(|lanes, several, lone| newton.read_contacts(lanes, several, lone));
                each_body(accelerate_bodies);
                if !newton.solve(step) {
                    return false;
                }
                let mut solutions = newton.solutions(step);
                contacts.visit(|lanes, several, lone| solutions.write(lanes, several, lone));
                // Rotation is integrated in the world's substeps all the same.
                each_body(|step, first, blocks| {
                    let step = Stepping { timing: Timing::new(step.settings, step.settings.substeps), ..*step };
                    (0..step.settings.substeps).for_each(|_| advance_bodies(&step, first, blocks));
                });
                contacts.measure();
                break;
            }
            each_body(accelerate_bodies);
            each_joint(|step, lanes, blocks| solve_joints(step, (lanes, true), blocks));
            mechanisms.iter_mut().for_each(Mechanisms::solve);
            contacts.push();
            each_body(advance_bodies);
            each_joint(|step, lanes, blocks| {
                for (lanes, blocks) in lanes.chunks(JOINT_RUN).zip(blocks.chunks_mut(JOINT_RUN)) {
                    measure_joints(step, lanes, blocks);
                    solve_joints(step, (lanes, false), blocks);
                }
            });
            mechanisms.iter_mut().for_each(Mechanisms::relax);
            contacts.relax();
        }
        each_joint(store_joints);
        if let Some((mechanisms, layout)) = mechanisms.zip(layout) {
            let blocks = mechanisms.store(&mut self.findings.broken_joints);
            store_coupled(step, &layout.contacts, blocks);
            self.findings.note_contacts(step, &layout.contacts, blocks);
        }
        contacts.finish();
        each_body(finish_bodies);

        self.findings.note_bodies(step, bodies);
        contacts.visit(|lanes, several, lone| {
            self.findings.note_contacts(step, lanes[0], several);
            self.findings.note_contacts(step, lanes[1], lone);
        });
        self.findings.note_joints(joint_lanes, &self.joints);
        true
    }
}
