//! The two passes of a substep over the blocks of one colour.
//!
//! Done in one go, a SIMD vector of contacts is a chain of a thousand dependent instructions. So a few registers
//! at a time go through short loops, whose turns the processor can overlap.

use std::ops::Range;

use drystone_geom::simd::{BLOCK, Isa, WideVec3};

use super::block::{ContactBlock, ContactLanes, Fetch, PointSet};
use super::friction::{self, Sliding};
use super::normal::{self, NormalMode, Sweep};
use super::{BOUNCY, EXTRAS};
use crate::batch::StepContext;

/// The registers that go through the loops together.
const GROUP: usize = 4;

/// Runs the body for each register of a group that has a contact in it, and fetches parts of later blocks and
/// their bodies' rows.
macro_rules! each_register {
    (
        $step:ident, $blocks:ident, $plan:ident, $group:ident, $relaxing:literal, [$($part:ident),*] $(+ $rows:ident)?,
        |$register:ident, $block:ident, $lanes:ident, $at:ident| $body:block
    ) => {
        for first in ($group.start..$group.end).map(|register| register * I::LANES) {
            let ($register, $at) = (first / I::LANES % GROUP, first % BLOCK);
            let ($block, $lanes) = (&mut $blocks[first / BLOCK], &$plan[first / BLOCK]);
            let blocks_on = (GROUP * I::LANES / BLOCK).max(2);
            if $step.streaming && $at == 0 {
                $($block.prefetch_later($lanes, blocks_on, Fetch::$part, $relaxing);)*
            }
            $(if let Some(later) = $plan.get(first / BLOCK + blocks_on).filter(|_| $step.scattered) {
                later.prefetch::<I>($step.$rows, $at);
            })?
            if $at < usize::from($lanes.count) $body
        }
    };
}

/// The registers up to the last contact, in groups.
#[inline(always)]
fn groups<I: Isa>(plan: &[ContactLanes], in_order: bool) -> impl Iterator<Item = Range<usize>> {
    let lanes = plan.last().map_or(0, |last| (plan.len() - 1) * BLOCK + usize::from(last.count));
    let (registers, size) = (lanes.div_ceil(I::LANES), if I::LANES == 4 && in_order { 1 } else { GROUP });
    (0..registers.div_ceil(size)).map(move |group| group * size..registers.min((group + 1) * size))
}

/// `[None; GROUP]` would clear kilobytes, which takes as long as solving a register.
#[inline(always)]
fn no_sweeps<I: Isa>() -> [Option<Sweep<I>>; GROUP] {
    [None, None, None, None]
}

/// Finishes a group's sweeps point by point, and adds their impulses to `sums`.
#[inline(always)]
fn finish_sweeps<I: Isa, P: PointSet>(
    blocks: &mut [ContactBlock<P>],
    group: &Range<usize>,
    (sweeps, sums): (&mut [Option<Sweep<I>>; GROUP], &mut [WideVec3<I>; GROUP]),
    scale: Option<f32>,
) {
    macro_rules! each_in_turn {
        ($($point:literal),*) => {$(
            for register in group.start..group.end {
                if let Some(sweep) = &mut sweeps[register % GROUP] {
                    let (block, at) = (&mut blocks[register * I::LANES / BLOCK], register * I::LANES % BLOCK);
                    sweep.solve_point(block, (at, $point), scale, &mut sums[register % GROUP]);
                }
            }
        )*};
    }
    if P::MULTI_POINT {
        each_in_turn!(0, 1, 2, 3);
    }
}

/// The biased pass: closed points are springs. It has no friction, which would feed the lean of a tall stack.
#[inline(always)]
pub(crate) fn solve_biased<I: Isa, P: PointSet>(
    isa: I,
    step: &StepContext,
    plan: &[ContactLanes],
    blocks: &mut [ContactBlock<P>],
) {
    let (mut inverse_masses, mut rates) = ([[WideVec3::zero(isa); 2]; GROUP], [WideVec3::zero(isa); GROUP]);
    for group in groups::<I>(&plan[..blocks.len()], step.in_order) {
        let mut sweeps = no_sweeps();
        each_register!(step, blocks, plan, group, false, [Frame], |k, block, lanes, at| {
            let now = lanes.motions(isa, step.velocities, at, step.locks);
            (rates[k], inverse_masses[k]) =
                (block.normal_rates(isa, at, &now), [now[0].inverse_mass_per_axis(), now[1].inverse_mass_per_axis()]);
        });
        each_register!(step, blocks, plan, group, false, [Gaps, Inertias], |k, block, lanes, at| {
            normal::update_resting_impulses(isa, block, lanes, at, &step.timing);
            let mode = NormalMode { springs: true, pushes_out: false, bouncy: false };
            rates[k] = Sweep::begin(block, (at, P::count(lanes)), (&step.timing, mode), rates[k], &mut sweeps[k]);
        });
        finish_sweeps(blocks, &group, (&mut sweeps, &mut rates), Some(step.timing.contact_scale));
        each_register!(step, blocks, plan, group, false, [Rows] + velocities, |k, block, lanes, at| {
            block.apply(step.velocities, lanes, at, &inverse_masses[k], block.normal_wrench(isa, at, rates[k]));
        });
    }
}

/// Measures the gaps and sums the impulses after a direct solve, which takes the place of both passes.
#[inline(always)]
pub(crate) fn measure<I: Isa, P: PointSet>(
    isa: I,
    step: &StepContext,
    plan: &[ContactLanes],
    blocks: &mut [ContactBlock<P>],
) {
    for (block, lanes) in blocks.iter_mut().zip(plan) {
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            block.measure_gaps(isa, step, lanes, at);
            block.accumulate(isa, lanes, at);
        }
    }
}

/// The relaxing pass: measures the gaps at the new poses, solves the points as rigid ones, and adds friction.
#[inline(always)]
pub(crate) fn relax<I: Isa, P: PointSet>(
    isa: I,
    step: &StepContext,
    plan: &[ContactLanes],
    blocks: &mut [ContactBlock<P>],
) {
    let zero = WideVec3::zero(isa);
    let (mut inverse_masses, mut wrenches, mut rates) = ([[zero; 2]; GROUP], [[zero; 2]; GROUP], [zero; GROUP]);
    let mut sliding = [Sliding { along: [zero.x; 2], twist: zero.x }; GROUP];
    for group in groups::<I>(&plan[..blocks.len()], step.in_order) {
        let mut sweeps = no_sweeps();
        each_register!(step, blocks, plan, group, true, [Frame, Gaps], |k, block, lanes, at| {
            block.measure_and_follow(isa, step, lanes, at);

            let now = lanes.motions(isa, step.velocities, at, step.locks);
            inverse_masses[k] = [now[0].inverse_mass_per_axis(), now[1].inverse_mass_per_axis()];
            (rates[k], sliding[k]) = block.rates(isa, at, &now);
        });
        each_register!(step, blocks, plan, group, true, [Rows] + displacements, |k, block, lanes, at| {
            let mode = NormalMode { springs: false, pushes_out: false, bouncy: lanes.flags & BOUNCY != 0 };
            rates[k] = Sweep::begin(block, (at, P::count(lanes)), (&step.timing, mode), rates[k], &mut sweeps[k]);
        });
        finish_sweeps(blocks, &group, (&mut sweeps, &mut rates), None);
        each_register!(step, blocks, plan, group, true, [Friction] + velocities, |k, block, lanes, at| {
            block.accumulate(isa, lanes, at);
            wrenches[k] = friction::solve(block, lanes, at, sliding[k], rates[k], None);
        });
        each_register!(step, blocks, plan, group, true, [Inertias], |k, block, lanes, at| {
            block.apply(step.velocities, lanes, at, &inverse_masses[k], wrenches[k]);
            if lanes.flags & EXTRAS != 0 {
                let [a, b] = lanes.motions(isa, step.velocities, at, false);
                let torque = friction::resist_rolling(block, lanes, at, b.angular - a.angular);
                block.apply(step.velocities, lanes, at, &[zero; 2], [zero, torque]);
            }
        });
    }
}
