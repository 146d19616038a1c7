//! The order of a batch's passes, and the memory that they work in.
//!
//! ```text
//! begin          copy the bodies in, and prepare the constraints
//! each substep   restitution -> forces and warm start -> biased solve -> move the bodies -> relax
//! end            store the forces, run the position pass, and write the bodies back
//! ```
//!
//! A hard island first tries Newton's method, which takes the place of the biased solve and the relaxing, once for the
//! whole step. An island that is too large for the cache runs the same passes as a [wavefront](super::wavefront).

use bytemuck::Zeroable;
use drystone_geom::dispatch;
use drystone_geom::simd::{BLOCK, Cpu, Isa, Row, SimdLevel};
use drystone_tasks::{AlignedVec, Growable};

use super::contacts::{self, ContactPasses, store_coupled};
use super::integrate::{self, BodyBlock};
use super::joints::{self, JointPasses};
use super::report::StepReport;
use super::rows::{StepContext, StepParameters};
use super::runner::{Access, Runner};
use super::timing::Timing;
use super::wavefront::{Pass, Wavefront};
use crate::body::CACHED_BODIES;
use crate::constraint::contact::{BOUNCY, ContactBlock, MOST_ROUNDS, MultiPoint, Newton, SinglePoint};
use crate::constraint::general::{self, ActiveConstraint, PlannedConstraint};
use crate::constraint::joint::iterative::{BallBlock, JointBlock};
use crate::constraint::vehicle::{ActiveVehicles, PlannedVehicles, VehicleResults};
use crate::mechanism::{self, Mechanisms};
use crate::plan::{Batch, Plan};
use crate::{SolveSettings, substeps};

/// A heavier batch does not stay in a core's own cache from one pass to the next.
const CACHED_WEIGHT: u32 = 2000;

/// One thread's memory, which all its batches use in turn so that it stays in the cache.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Workspace {
    rows: [Vec<Row>; 8],
    /// Only as long as the batches with mechanisms need.
    mechanism_rows: [Vec<Row>; 2],
    mechanisms: mechanism::MechanismMemory,
    newton: Newton,
    bodies: AlignedVec<BodyBlock>,
    multi_point: AlignedVec<ContactBlock<MultiPoint>>,
    single_point: AlignedVec<ContactBlock<SinglePoint>>,
    joints: AlignedVec<JointBlock>,
    balls: AlignedVec<BallBlock>,
    general: Vec<ActiveConstraint>,
    vehicles: ActiveVehicles,
    cursors: Vec<[usize; 2]>,
    pub vehicle_results: VehicleResults,
    pub report: StepReport,
}

/// Each pass is a function of its own, compiled once for each instruction set.
macro_rules! kernels {
    ($($name:ident $(<$patch:ident>)? = $kernel:path, $given:ty, $changed:ty;)*) => {$(
        #[inline(never)]
        fn $name $(<$patch: PointSet>)? (step: &StepContext, given: $given, changed: $changed) {
            dispatch!(step.settings.cpu, isa => {
                // Without an aligned local, registers are spilled across the ends of cache lines.
                std::hint::black_box(&std::mem::MaybeUninit::<drystone_geom::simd::Lanes>::uninit());
                $kernel(isa, step, given, changed)
            });
        }
    )*};
}
pub(crate) use kernels;

kernels! {
    begin_bodies = integrate::begin, usize, &mut [BodyBlock];
    accelerate_bodies = integrate::accelerate, usize, &mut [BodyBlock];
    advance_bodies = integrate::advance, usize, &mut [BodyBlock];
    finish_bodies = integrate::finish, usize, &mut [BodyBlock];
}

pub(crate) fn grow<T>(items: &mut impl Growable<T>, len: usize, mut new: impl FnMut() -> T) {
    if items.len() < len {
        // Blocks are large, so they grow by a sixteenth and not the usual double.
        if items.capacity() < len {
            items.reserve_exact(len + items.len() / 16 - items.len());
        }
        (items.len()..len).for_each(|_| items.push(new()));
    }
}

/// The same instruction set, or one with half its lanes if it fills a whole block.
fn narrowed(cpu: Cpu) -> Cpu {
    fn lanes<I: Isa>(_: I) -> usize {
        I::LANES
    }
    if dispatch!(cpu, isa => lanes(isa)) == BLOCK { Cpu::up_to(SimdLevel::Avx2) } else { cpu }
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
        let multi_point_blocks = batch.contact_blocks.len() - batch.single_point_blocks;
        grow(&mut self.multi_point, multi_point_blocks, Zeroable::zeroed);
        grow(&mut self.single_point, batch.single_point_blocks, Zeroable::zeroed);
        if batch.contact_flags != 0 {
            ContactBlock::allow_rare_features(&mut self.multi_point[..multi_point_blocks]);
            ContactBlock::allow_rare_features(&mut self.single_point[..batch.single_point_blocks]);
        }
        grow(&mut self.joints, batch.joint_blocks.len() - batch.ball_blocks, JointBlock::default);
        grow(&mut self.balls, batch.ball_blocks, Zeroable::zeroed);
        grow(&mut self.general, batch.general.len(), ActiveConstraint::default);
    }

    /// Takes a batch that it has been fitted to through one step.
    pub fn run(
        &mut self,
        mut access: Access,
        settings: &SolveSettings,
        (plan, batch): (&Plan, &Batch),
        vehicles: &PlannedVehicles,
    ) {
        let settings =
            &SolveSettings { cpu: if batch.is_sparse { narrowed(settings.cpu) } else { settings.cpu }, ..*settings };
        let solved = batch.direct && self.attempt(access.reborrow(), settings, (plan, batch), vehicles, true);
        if batch.direct {
            self.report.direct_solves.push((batch.bodies.clone(), solved));
        }
        if !solved {
            self.attempt(access.reborrow(), settings, (plan, batch), vehicles, false);
        }
        let substeps = if solved { settings.substeps } else { batch.substeps };
        self.report.most_substeps = self.report.most_substeps.max(substeps);
    }

    /// Steps a batch by substeps or directly. Returns `false`, and has changed nothing, if the direct solver gives up.
    fn attempt(
        &mut self,
        mut access: Access,
        settings: &SolveSettings,
        (plan, batch): (&Plan, &Batch),
        vehicles: &PlannedVehicles,
        direct: bool,
    ) -> bool {
        let layout = batch.layout.map(|index| &plan.layouts[index]);
        let [a, b, c, d, e, f, g, h] = self.rows.each_mut().map(|rows| (&mut rows[..], batch.writable_rows()));
        let [predictions, loads] = &mut self.mechanism_rows;
        let writable = layout.map_or([0, 0], |_| [batch.rows(), batch.bodies.len()]);
        let rows = [a, b, c, d, e, f, g, h, (predictions, writable[0]), (loads, writable[1])];
        let timing = Timing::new(settings, if direct { 1 } else { batch.substeps });
        let parameters = StepParameters {
            settings,
            timing,
            own_slots: &plan.slots[batch.bodies.clone()],
            copied_slots: &plan.copied_slots[batch.copies.clone()],
            read_only_slots: &plan.read_only[batch.read_only.clone()],
            locks: false,
            anisotropic: false,
            mechanisms: layout.is_some(),
            may_be_hard: substeps::most_substeps(settings, batch.fewest_constraints) > settings.substeps,
            streaming: batch.weight > CACHED_WEIGHT,
            scattered: batch.rows() > CACHED_BODIES && batch.passes_per_wave == 0,
            in_order: false,
        };
        let runner = &mut Runner::new(access.reborrow(), parameters, rows);
        let bodies = &mut self.bodies[..batch.rows().div_ceil(BLOCK)];

        runner.bodies(batch.first_keys.bodies, bodies, begin_bodies);
        runner.parameters().locks = bodies.iter().any(|block| block.locked != 0);
        runner.parameters().anisotropic = bodies.iter().any(|block| block.anisotropic != 0);
        let mut joints = JointPasses {
            batch,
            schedule: &plan.joint_lanes,
            stages: &plan.joint_stages[batch.joint_stages.clone()],
            joints: &mut self.joints,
            balls: &mut self.balls,
        };
        let mut contacts = ContactPasses {
            batch,
            hubs: &plan.hubs[batch.hubs.clone()],
            schedule: &plan.contact_lanes,
            stages: &plan.contact_stages[batch.contact_stages.clone()],
            lanes: &plan.contact_lanes[batch.contact_blocks.clone()],
            multi_point: &mut self.multi_point[..batch.contact_blocks.len() - batch.single_point_blocks],
            single_point: &mut self.single_point[..batch.single_point_blocks],
        };
        if batch.passes_per_wave > 0 {
            let mut wavefront = Wavefront {
                bodies,
                joints: &mut joints,
                contacts: &mut contacts,
                joint_reaches: &plan.joint_reaches[batch.joint_blocks.clone()],
                contact_reaches: &plan.contact_reaches[batch.contact_blocks.clone()],
                cursors: &mut self.cursors,
            };
            runner.serial(|step| run_in_waves(step, &mut wavefront, batch.passes_per_wave));
            finish(runner, bodies, (&joints, &mut contacts), &mut self.report);
            return true;
        }

        let mut each_body = |runner: &mut Runner, pass| runner.bodies(batch.first_keys.bodies, bodies, pass);
        let mut each_general =
            |runner: &mut Runner, pass: fn(&StepContext, &PlannedConstraint, &mut ActiveConstraint)| {
                if !batch.general.is_empty() {
                    let constraints = plan.general[batch.general.clone()].iter().zip(&mut self.general);
                    runner.serial(|step| constraints.for_each(|(planned, active)| pass(step, planned, active)));
                }
            };
        let mut with_vehicles = |runner: &mut Runner, pass: &mut dyn FnMut(&mut ActiveVehicles, &StepContext)| {
            if batch.has_ties {
                runner.serial(|step| pass(&mut self.vehicles, step));
            }
        };
        joints.each(runner, joints::LOAD);
        each_general(runner, general::load);
        contacts.prepare(runner);
        let topologies = &plan.mechanisms.topologies;
        if let Some(layout) = layout {
            runner.serial(|step| Mechanisms::prepare(step, layout, topologies, &mut self.mechanisms));
        }
        let mut with_mechanisms = |runner: &mut Runner, pass: &mut dyn FnMut(Mechanisms)| {
            if let Some(layout) = layout {
                runner.serial(|step| pass(Mechanisms::resume(step, layout, topologies, &mut self.mechanisms)));
            }
        };
        with_vehicles(runner, &mut |own, step| own.load(step, plan, batch, vehicles));
        let is_bouncy = batch.contact_flags & BOUNCY != 0;
        for _ in 0..timing.substeps {
            for _ in 0..MOST_ROUNDS {
                let mut bounced = false;
                with_mechanisms(runner, &mut |mut mechanisms| bounced = mechanisms.bounce());
                if !(bounced | (is_bouncy && contacts.bounce(runner))) {
                    break;
                }
            }
            if direct {
                let newton = &mut self.newton;
                runner.serial(|step| newton.read_bodies(step));
                contacts
                    .visit(|lanes, multi_point, single_point| newton.read_contacts(lanes, multi_point, single_point));
                each_body(runner, accelerate_bodies);
                if !runner.serial(|step| newton.solve(step)) {
                    return false;
                }
                runner.serial(|step| {
                    let mut solutions = newton.solutions(step);
                    contacts
                        .visit(|lanes, multi_point, single_point| solutions.write(lanes, multi_point, single_point));
                });
                // Rotation is integrated in the world's substeps all the same.
                runner.parameters().timing = Timing::new(settings, settings.substeps);
                (0..settings.substeps).for_each(|_| each_body(runner, advance_bodies));
                runner.parameters().timing = timing;
                contacts.measure(runner);
                break;
            }
            each_body(runner, accelerate_bodies);
            each_general(runner, general::warm_start);
            with_vehicles(runner, &mut ActiveVehicles::warm_start);
            joints.each(runner, joints::SOLVE_BIASED);
            with_mechanisms(runner, &mut |mut mechanisms| mechanisms.solve());
            each_general(runner, general::solve);
            with_vehicles(runner, &mut ActiveVehicles::solve);
            contacts.solve_biased(runner);
            with_vehicles(runner, &mut ActiveVehicles::advance);
            each_body(runner, advance_bodies);
            joints.each(runner, joints::RELAX);
            with_mechanisms(runner, &mut |mut mechanisms| mechanisms.relax());
            each_general(runner, general::relax);
            contacts.relax(runner);
        }
        joints.each(runner, joints::STORE);
        each_general(runner, general::store);
        with_vehicles(runner, &mut |own, step| own.store(step, &mut self.vehicle_results));
        if let Some(layout) = layout {
            runner.serial(|step| {
                let mechanisms = Mechanisms::resume(step, layout, topologies, &mut self.mechanisms);
                let blocks = mechanisms.store(&mut self.report.broken_joints);
                store_coupled(step, &layout.contacts, blocks);
                self.report.note_contacts(step, &layout.contacts, blocks);
            });
        }
        contacts.store(runner);
        finish(runner, bodies, (&joints, &mut contacts), &mut self.report);
        true
    }
}

/// Runs the position pass, writes the bodies back, and reports on a batch whose forces have been stored.
fn finish(
    runner: &mut Runner,
    bodies: &mut [BodyBlock],
    (joints, contacts): (&JointPasses, &mut ContactPasses),
    report: &mut StepReport,
) {
    contacts.push_out(runner);
    runner.bodies(contacts.batch.first_keys.bodies, bodies, finish_bodies);
    runner.serial(|step| {
        report.note_bodies(step, bodies);
        contacts.visit(|lanes, multi_point, single_point| {
            report.note_contacts(step, lanes[0], multi_point);
            report.note_contacts(step, lanes[1], single_point);
        });
    });
    joints.report(report);
}

/// The passes of a batch that has only contacts and joints that iterate, from preparing to storing.
fn run_in_waves(step: &StepContext, wavefront: &mut Wavefront, passes_per_wave: usize) {
    use Pass::{Bodies, Contacts, Joints};
    let last = 2 * step.timing.substeps as usize + 1;
    let passes = |index: usize| -> &[Pass] {
        match index {
            0 => &[Joints(joints::LOAD), Contacts(contacts::PREPARE)],
            _ if index == last => &[Joints(joints::STORE), Contacts(contacts::STORE)],
            _ if index % 2 == 1 => {
                &[Bodies(accelerate_bodies), Joints(joints::SOLVE_BIASED), Contacts(contacts::SOLVE_BIASED)]
            }
            _ => &[Bodies(advance_bodies), Joints(joints::RELAX), Contacts(contacts::RELAX)],
        }
    };
    for first in (0..=last).step_by(passes_per_wave) {
        wavefront.run(step, (first..=last).take(passes_per_wave).flat_map(passes).copied());
    }
}
