//! Plain ball joints, which keep two points together: `C = d`, the offset between the frames.
//!
//! They follow the equations of [`measure`](mod@super::measure) and [`solve`](mod@super::solve) for a lone point lock.
//! Nets are made of them by the ten thousand, and they need no rotations and no list of elements. So they have blocks
//! of their own, which are under half the size and lie in one piece.

use bytemuck::Zeroable;
use drystone_geom::simd::{BLOCK, Isa, Lanes, Wide, WideSym3, WideVec3, prefetch_ahead};

use super::block::JointLanes;
use super::measure::{point_response, turned};
use crate::batch::{Softness, StepContext, column, displacements, flush_tiny, pseudo_inverse};
use crate::constraint::joint::compile::ElementKind;
use crate::constraint::joint::frames::{center_offsets, start_frame};

/// Whether a layout is that of a plain ball joint.
#[inline]
pub(crate) fn is_ball(codes: &[u8]) -> bool {
    codes == [ElementKind::Point.code()]
}

/// The blocks that are measured before they are relaxed, while they are in the nearest cache.
const RUN: usize = 4;

/// Sixteen ball joints of one colour. The fields are in the order of how often they are read.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(crate) struct BallBlock {
    /// A bit for each lane.
    pub broken: u32,
    /// Whether any lane has a finite strength.
    breakable: bool,
    /// From each centre of mass to its frame, now.
    arms: [[Lanes; 3]; 2],
    /// On the second body.
    impulse: [Lanes; 3],
    error: [Lanes; 3],
    effective_mass: [Lanes; 6],
    /// Each body's inverse moment, in a batch with no anisotropic inertia.
    inverse_moments: [Lanes; 2],

    /// The arms and the error at the start of the step.
    anchors: [[Lanes; 3]; 2],
    gap: [Lanes; 3],
    /// The sum of the impulses of the substeps so far.
    total: [Lanes; 3],
    /// Of both bodies together, along each world axis. In a batch with no locks, only the first is used.
    inverse_mass: [Lanes; 3],

    /// The id of each joint's one element.
    elements: [u32; BLOCK],
    /// The force that breaks the joint.
    strength: Lanes,
    /// Used in place of the inverse moments in any other batch.
    inverse_inertias: [[Lanes; 6]; 2],
}

impl BallBlock {
    /// Starts fetching what solving needs of a later block, or what measuring needs besides.
    #[inline(always)]
    fn prefetch_later(&self, step: &StepContext, measuring: bool) {
        macro_rules! fetch {
            ($when:expr => $($field:ident),*) => {
                if step.streaming && $when { $(prefetch_ahead(&self.$field, RUN * size_of::<Self>());)* }
            };
        }
        fetch!(!measuring => broken, arms, impulse, error, effective_mass, inverse_moments);
        fetch!(!measuring && step.anisotropic => inverse_inertias);
        fetch!(measuring => anchors, gap, total, inverse_mass);
    }

    /// The spins that an impulse at the arms gives the two bodies.
    #[inline(always)]
    fn spins<I: Isa>(&self, step: &StepContext, at: usize, impulse: WideVec3<I>) -> [WideVec3<I>; 2] {
        let isa = impulse.x.isa();
        let mut spins = [impulse; 2];
        for side in 0..2 {
            let moment = WideVec3::load(isa, &self.arms[side], at).cross(impulse);
            spins[side] = match step.anisotropic {
                true => WideSym3::load(isa, &self.inverse_inertias[side], at) * moment,
                false => moment * isa.load(&self.inverse_moments[side], at),
            };
        }
        spins
    }

    /// Sets the arms and the error, and the effective mass that goes with them.
    #[inline(always)]
    fn place<I: Isa>(&mut self, isa: I, step: &StepContext, lanes: &JointLanes, at: usize) {
        let rows = step.displacements;
        let (shift, turns) =
            displacements([rows.gather(isa, (&lanes.ends, 0), at), rows.gather(isa, (&lanes.ends, 1), at)]);
        let (mut swung, mut responses) = ([shift; 2], [WideSym3::new([shift.x; 6]); 2]);
        for side in 0..2 {
            let anchor = WideVec3::load(isa, &self.anchors[side], at);
            swung[side] = turns[side].displacement(anchor);
            let arm = anchor + swung[side];
            arm.store(&mut self.arms[side], at);
            responses[side] = if step.anisotropic {
                let inverse = column::inverse_inertia(step.inertias.gather(isa, (&lanes.ends, side), at));
                let inverse = turned(inverse, turns[side]);
                inverse.store(&mut self.inverse_inertias[side], at);
                point_response(arm, inverse, true)
            } else {
                point_response(arm, WideSym3::new([isa.load(&self.inverse_moments[side], at); 6]), false)
            };
        }
        (WideVec3::load(isa, &self.gap, at) + (shift + (swung[1] - swung[0]))).store(&mut self.error, at);
        let (mut k, axis) = (responses[0] + responses[1], usize::from(step.locks));
        k.xx += isa.load(&self.inverse_mass[0], at);
        k.yy += isa.load(&self.inverse_mass[axis], at);
        k.zz += isa.load(&self.inverse_mass[2 * axis], at);
        pseudo_inverse(k).store(&mut self.effective_mass, at);
    }

    #[inline(always)]
    fn solve<I: Isa>(&mut self, isa: I, step: &StepContext, lanes: &JointLanes, at: usize, softness: Softness) {
        let [a, b] = step.velocities.motions(isa, &lanes.ends, at, step.locks);
        let velocity = b.at(WideVec3::load(isa, &self.arms[1], at)) - a.at(WideVec3::load(isa, &self.arms[0], at));
        let unwanted = velocity + WideVec3::load(isa, &self.error, at) * softness.rate;
        let mut added = -(WideSym3::load(isa, &self.effective_mass, at) * unwanted);
        let mut impulse = WideVec3::load(isa, &self.impulse, at) + added;
        if softness.scale < 1.0 {
            let softening = impulse * (softness.scale - 1.0);
            (impulse, added) = (impulse + softening, added + softening);
        }
        if self.breakable {
            // A joint passes on no more than its strength. Only a real load breaks it, and not the correcting of an
            // error.
            let (size, most) = (impulse.length() * step.timing.correction_rate, isa.load(&self.strength, at));
            let (breaks, kept) = (size.gt(most), most / size);
            self.broken |= if softness.scale < 1.0 { 0 } else { breaks.bits() << at };
            added = WideVec3::select(breaks, added + impulse * (kept - 1.0), added);
            impulse = WideVec3::select(breaks, impulse * kept, impulse);
        }
        impulse.store(&mut self.impulse, at);
        let spins = self.spins(step, at, added);
        step.velocities.change((&lanes.ends, 0), at, false, [added.scaled_by(a.inverse_mass_per_axis()), spins[0]]);
        step.velocities.change((&lanes.ends, 1), at, true, [added.scaled_by(b.inverse_mass_per_axis()), spins[1]]);
    }
}

/// Fills the blocks from the joints' records, and takes their last forces out of the baselines as the warm start.
#[inline(always)]
pub(crate) fn load<I: Isa>(isa: I, step: &StepContext, plan: &[JointLanes], blocks: &mut [BallBlock]) {
    for index in 0..blocks.len() {
        let (block, lanes, later) = (&mut blocks[index], &plan[index], &plan[(index + 2).min(plan.len() - 1)]);
        for id in later.ids {
            prefetch_ahead(step.store.joints.as_ptr().wrapping_add(id as usize), 0);
        }
        for lane in 0..BLOCK {
            block.elements[lane] = step.store.joints[lanes.ids[lane] as usize].first_element;
            step.store.element_forces.prefetch(block.elements[lane]);
        }
        center_offsets(step, &lanes.ids, &lanes.ends, &mut block.gap);
        block.prefetch_later(step, false);
        let mut breakable = 0;
        for at in registers::<I>(lanes) {
            let zero = WideVec3::zero(isa);
            let (mut anchors, mut inverse_masses) = ([zero; 2], [zero; 2]);
            for side in 0..2 {
                let frame = start_frame(isa, step, &lanes.ids, &lanes.ends, side, at);
                anchors[side] = frame.anchor;
                frame.anchor.store(&mut block.anchors[side], at);
                if side == 0 {
                    frame.strength.store(&mut block.strength, at);
                    breakable |= frame.strength.lt(isa.splat(f32::INFINITY)).bits() << at;
                }
                let motion = step.velocities.motion(isa, (&lanes.ends, side), at, step.locks);
                inverse_masses[side] = motion.inverse_mass_per_axis();
                if !step.anisotropic {
                    let inverse = column::inverse_inertia(step.inertias.gather(isa, (&lanes.ends, side), at));
                    inverse.xx.store(&mut block.inverse_moments[side], at);
                }
            }
            (WideVec3::load(isa, &block.gap, at) + (anchors[1] - anchors[0])).store(&mut block.gap, at);
            (inverse_masses[0] + inverse_masses[1]).store(&mut block.inverse_mass, at);
            zero.store(&mut block.total, at);
            block.place(isa, step, lanes, at);

            let impulse =
                column::linear(step.store.element_forces.gather(isa, &block.elements, at)) * step.timing.substep;
            impulse.store(&mut block.impulse, at);
            let spins = block.spins(step, at, impulse);
            step.baselines.change((&lanes.ends, 0), at, true, [impulse.scaled_by(inverse_masses[0]), spins[0]]);
            step.baselines.change((&lanes.ends, 1), at, false, [impulse.scaled_by(inverse_masses[1]), spins[1]]);
        }
        block.prefetch_later(step, true);
        (block.broken, block.breakable) = (0, breakable & ((1 << lanes.count) - 1) != 0);
    }
}

/// A `biased` pass corrects errors as stiff springs. The other first measures the joints at the new poses, and corrects
/// the warm start for how the arms have turned.
#[inline(always)]
pub(crate) fn solve<I: Isa>(
    isa: I,
    step: &StepContext,
    (plan, biased): (&[JointLanes], bool),
    blocks: &mut [BallBlock],
) {
    let (softness, zero) = (if biased { step.timing.joint } else { Softness::RIGID }, WideVec3::zero(isa));
    for first in (0..blocks.len()).step_by(RUN) {
        let run = first..blocks.len().min(first + RUN);
        for index in if biased { 0..0 } else { run.clone() } {
            let (block, lanes) = (&mut blocks[index], &plan[index]);
            block.prefetch_later(step, true);
            for at in registers::<I>(lanes) {
                let impulse = WideVec3::load(isa, &block.impulse, at);
                (WideVec3::load(isa, &block.total, at) + impulse).store(&mut block.total, at);
                let before = block.spins(step, at, impulse);
                block.place(isa, step, lanes, at);
                let after = block.spins(step, at, impulse);
                step.baselines.change((&lanes.ends, 0), at, true, [zero, after[0] - before[0]]);
                step.baselines.change((&lanes.ends, 1), at, false, [zero, after[1] - before[1]]);
            }
        }
        for index in run {
            let (block, lanes) = (&mut blocks[index], &plan[index]);
            block.prefetch_later(step, false);
            for at in registers::<I>(lanes) {
                block.solve(isa, step, lanes, at, softness);
            }
        }
    }
}

/// The first lane of each register with a joint in it.
#[inline(always)]
fn registers<I: Isa>(lanes: &JointLanes) -> impl Iterator<Item = usize> {
    (0..usize::from(lanes.count).div_ceil(I::LANES).min(BLOCK / I::LANES)).map(|register| register * I::LANES)
}

/// A row that holds only a force.
#[inline(always)]
fn force_row<I: Isa>(WideVec3 { x, y, z }: WideVec3<I>) -> [Wide<I>; 8] {
    let zero = x.constant(0.0);
    [flush_tiny(x), flush_tiny(y), flush_tiny(z), zero, zero, zero, zero, zero]
}

#[inline(always)]
pub(crate) fn store<I: Isa>(isa: I, step: &StepContext, plan: &[JointLanes], blocks: &mut [BallBlock]) {
    let to_force = step.timing.inverse_substep;
    let to_mean = to_force / step.timing.substeps as f32;
    for index in 0..blocks.len() {
        let (block, lanes, later) = (&blocks[index], &plan[index], (index + 2).min(blocks.len() - 1));
        for lane in 0..BLOCK {
            step.store.element_forces.prefetch(blocks[later].elements[lane]);
            step.store.joint_readings.prefetch(plan[later].ids[lane]);
        }
        for at in registers::<I>(lanes) {
            let (last, total) = (WideVec3::load(isa, &block.impulse, at), WideVec3::load(isa, &block.total, at));
            step.store.element_forces.scatter_used(&block.elements, at, force_row(last * to_force));
            step.store.joint_readings.scatter_used(&lanes.ids, at, force_row(total * to_mean));
        }
    }
}
