//! The order of a batch's passes, and the memory that they work in.

use bytemuck::Zeroable;
use drystone_geom::dispatch;
use drystone_geom::simd::{BLOCK, Row};

use super::integrate::{self, BodyBlock};
use super::rows::{Rows, Stepping, Store};
use super::timing::Timing;
use crate::constraint::contact::{self, BOUNCY, ContactBlock, ContactLanes, Lone, Patch, Several};
use crate::constraint::joint::iterative::{self as joint, JointBlock, JointLanes};
use crate::crew::{Crew, Run};
use crate::ids::set_bits;
use crate::mechanism::{self, Mechanisms};
use crate::plan::{Batch, Plan};
use crate::{SolveSettings, load};

/// The blocks in a task that may go to another thread.
const CONSTRAINT_GRAIN: usize = 2;
const BODY_GRAIN: usize = 8;
/// The joint blocks that are measured before they are solved, while they are in the cache.
const JOINT_RUN: usize = 32;
/// A heavier batch does not stay in a core's own cache from one pass to the next.
const CACHED_WEIGHT: u32 = 2000;

/// What a step found, in an order that depends on which thread took which batch.
#[derive(Default)]
pub(crate) struct Findings {
    /// Contacts whose touch began or ended, with the normal speed before the step.
    pub flipped: Vec<(u32, f32)>,
    /// A slot of an island, and a load on that island in own weights.
    pub loads: Vec<(u32, f32)>,
    pub broken_joints: Vec<u32>,
    pub capped: Vec<u32>,
    pub not_finite: Vec<u32>,
}

/// One thread's memory, which all its batches use in turn so that it stays in the cache.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Workspace {
    rows: [Vec<Row>; 8],
    /// Only as long as the batches with mechanisms need.
    mechanism_rows: [Vec<Row>; 2],
    mechanisms: mechanism::Memory,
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
    prepare_contacts<P> = contact::prepare, &[ContactLanes], &mut [ContactBlock<P>];
    push_contacts<P> = contact::push, &[ContactLanes], &mut [ContactBlock<P>];
    relax_contacts<P> = contact::relax, &[ContactLanes], &mut [ContactBlock<P>];
    bounce_contacts<P> = contact::bounce, &[ContactLanes], &mut [ContactBlock<P>];
    store_contacts<P> = contact::store, &[ContactLanes], &mut [ContactBlock<P>];
    load_joints = joint::load, &[JointLanes], &mut [JointBlock];
    measure_joints = joint::measure, &[JointLanes], &mut [JointBlock];
    solve_joints = joint::solve, (&[JointLanes], bool), &mut [JointBlock];
    store_joints = joint::store, &[JointLanes], &mut [JointBlock];
}

type Pass<Lanes, Block> = fn(&Stepping, &[Lanes], &mut [Block]);

/// Runs a pass over the blocks of a run, if it has any. `lanes` are those of all the stage's blocks of that kind.
#[inline]
fn run_pass<Lanes, Block>(step: &Stepping, pass: Pass<Lanes, Block>, lanes: &[Lanes], (first, blocks): Run<Block>) {
    if !blocks.is_empty() {
        pass(step, &lanes[first..first + blocks.len()], blocks);
    }
}

fn share_bodies(step: &Stepping, crew: Crew, blocks: &mut [BodyBlock], pass: fn(&Stepping, usize, &mut [BodyBlock])) {
    let tasks = blocks.len() / BODY_GRAIN;
    crew.share(tasks, (blocks, &mut [(); 0]), move |_, (first, run), _| pass(step, first, run));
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
    pub fn run(&mut self, store: Store, settings: &SolveSettings, plan: &Plan, batch: &Batch, crew: Crew) {
        let [velocities, baselines, gains, dampings, displacements, poses, inertias, moments] =
            self.rows.each_mut().map(|rows| Rows::new(rows, batch.bodies.len()));
        let layout = batch.layout.map(|index| &plan.layouts[index]);
        let [predictions, loads] = &mut self.mechanism_rows;
        let (predictions, loads) = match layout {
            Some(_) => (Rows::new(predictions, batch.rows()), Rows::new(loads, batch.bodies.len())),
            None => (Rows::new(predictions, 0), Rows::new(loads, 0)),
        };
        let easy_load = if load::can_boost(settings, batch.fewest_constraints) {
            load::NOTABLE * load::easy_load(settings)
        } else {
            f32::INFINITY
        };
        let mut step = Stepping {
            store,
            settings,
            timing: Timing::new(settings, batch.substeps, easy_load),
            slots: [&plan.slots[batch.bodies.clone()], &plan.guests[batch.guests.clone()]],
            locks: false,
            uneven: false,
            mechanisms: layout.is_some(),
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
        let contact_stages = &plan.contact_stages[batch.contact_stages.clone()];
        let contact_lanes = &plan.contact_lanes[batch.contact_blocks.clone()];
        let joint_stages = &plan.joint_stages[batch.joint_stages.clone()];
        let joint_lanes = &plan.joint_lanes[batch.joint_blocks.clone()];

        share_bodies(&step, crew, bodies, begin_bodies);
        step.locks = bodies.iter().any(|block| block.locked != 0);
        step.uneven = bodies.iter().any(|block| block.uneven != 0);
        let step = &step;
        let mut each_body = |pass| share_bodies(step, crew, bodies, pass);
        let mut each_joint = |pass: Pass<JointLanes, JointBlock>| {
            for stage in joint_stages {
                let (lanes, blocks) = (&joint_lanes[stage.clone()], &mut self.joints[stage.clone()]);
                let tasks = blocks.len() / CONSTRAINT_GRAIN;
                crew.share(tasks, (blocks, &mut [(); 0]), move |_, run, _| run_pass(step, pass, lanes, run));
            }
        };
        let mut each_contact = |of_several: Pass<_, ContactBlock<Several>>, of_lone: Pass<_, ContactBlock<Lone>>| {
            for stage in contact_stages {
                let lanes = stage.blocks.clone().map(|blocks| &contact_lanes[blocks]);
                let several = &mut self.several[stage.stored_at[0]..][..lanes[0].len()];
                let lone = &mut self.lone[stage.stored_at[1]..][..lanes[1].len()];
                let tasks = (several.len() + lone.len() / 2) / CONSTRAINT_GRAIN;
                crew.share(tasks, (several, lone), move |_, several, lone| {
                    run_pass(step, of_several, lanes[0], several);
                    run_pass(step, of_lone, lanes[1], lone);
                });
            }
        };
        each_joint(|step, lanes, blocks| {
            load_joints(step, lanes, blocks);
            measure_joints(step, lanes, blocks);
        });
        each_contact(prepare_contacts, prepare_contacts);
        let mut mechanisms =
            layout.map(|layout| Mechanisms::prepare(step, layout, &plan.mechanisms.topologies, &mut self.mechanisms));
        for _ in 0..batch.substeps {
            each_body(accelerate_bodies);
            each_joint(|step, lanes, blocks| solve_joints(step, (lanes, true), blocks));
            mechanisms.iter_mut().for_each(Mechanisms::solve);
            each_contact(push_contacts, push_contacts);
            each_body(advance_bodies);
            each_joint(|step, lanes, blocks| {
                for (lanes, blocks) in lanes.chunks(JOINT_RUN).zip(blocks.chunks_mut(JOINT_RUN)) {
                    measure_joints(step, lanes, blocks);
                    solve_joints(step, (lanes, false), blocks);
                }
            });
            mechanisms.iter_mut().for_each(Mechanisms::relax);
            each_contact(relax_contacts, relax_contacts);
        }
        mechanisms.iter_mut().for_each(Mechanisms::bounce);
        if contact_lanes.iter().any(|lanes| lanes.flags & BOUNCY != 0) {
            each_contact(bounce_contacts, bounce_contacts);
        }
        each_joint(store_joints);
        each_contact(store_contacts, store_contacts);
        if let Some((mechanisms, layout)) = mechanisms.zip(layout) {
            let contacts = mechanisms.store(&mut self.findings.broken_joints);
            store_contacts(step, &layout.contacts, contacts);
            self.findings.note_contacts(step, &layout.contacts, contacts);
        }
        each_body(finish_bodies);

        self.findings.note_bodies(step, bodies);
        for stage in contact_stages {
            let lanes = stage.blocks.clone().map(|blocks| &contact_lanes[blocks]);
            self.findings.note_contacts(step, lanes[0], &self.several[stage.stored_at[0]..]);
            self.findings.note_contacts(step, lanes[1], &self.lone[stage.stored_at[1]..]);
        }
        self.findings.note_joints(joint_lanes, &self.joints);
    }
}

fn used_lanes(bits: u32, count: u8) -> impl Iterator<Item = usize> {
    set_bits(u64::from(bits) & ((1 << count) - 1))
}

impl Findings {
    fn note_bodies(&mut self, step: &Stepping, blocks: &[BodyBlock]) {
        for (index, block) in blocks.iter().enumerate() {
            let slots = |bits: u32| set_bits(bits.into()).map(|lane| step.slot(index * BLOCK + lane));
            self.capped.extend(slots(block.capped));
            self.not_finite.extend(slots(block.not_finite));
        }
    }

    fn note_contacts<P>(&mut self, step: &Stepping, plan: &[ContactLanes], blocks: &[ContactBlock<P>]) {
        for (lanes, block) in plan.iter().zip(blocks) {
            let flipped = used_lanes(block.flipped, lanes.count);
            self.flipped.extend(flipped.map(|lane| (lanes.ids[lane], block.approach.0[lane])));
            let loaded = used_lanes(block.loaded, lanes.count);
            self.loads.extend(loaded.map(|lane| (step.slot(lanes.ends[1][lane] as usize), block.load.0[lane])));
        }
    }

    fn note_joints(&mut self, plan: &[JointLanes], blocks: &[JointBlock]) {
        for (lanes, block) in plan.iter().zip(blocks) {
            self.broken_joints.extend(used_lanes(block.broken, lanes.count).map(|lane| lanes.ids[lane]));
        }
    }

    /// Moves another thread's findings here.
    pub fn absorb(&mut self, other: &mut Self) {
        self.flipped.append(&mut other.flipped);
        self.loads.append(&mut other.loads);
        self.broken_joints.append(&mut other.broken_joints);
        self.capped.append(&mut other.capped);
        self.not_finite.append(&mut other.not_finite);
    }
}
