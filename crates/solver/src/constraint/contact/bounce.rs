//! Restitution, as rounds of impacts before each substep.
//!
//! A round takes the points that would close in that substep, stops them with friction, and parts them at the speed
//! that Newton's rule gives. Only points that approach take part, so a blow passes along a row of bodies one contact
//! to a round (the method of generalised reflections). These impulses are no part of the warm start.
//!
//! A body that rests on a static or kinematic one is held by it during the blow, and not only afterwards. Those
//! contacts are solved with the struck ones, as in Moreau's law of simultaneous impacts. They were not approaching, so
//! they do no work.

use drystone_geom::simd::{Isa, WideVec3};

use super::BOUNCY;
use super::block::{ContactBlock, ContactLanes, Patch, each_point};
use super::friction::{self, Sliding};
use super::normal::{Goal, sweep};
use crate::batch::{Stepping, mask_of};

/// The most rounds before one substep. What is left after them does not bounce.
pub(crate) const MOST_ROUNDS: usize = 12;
/// The passes of a round. Some are repeated, so that the contacts of one landing agree.
pub(crate) const PHASES: [Phase; 7] =
    [Phase::Stop, Phase::Stop, Phase::Rub, Phase::Part, Phase::Part, Phase::Part, Phase::Part];
/// The sweeps over the points of one contact, for the same reason.
const SWEEPS: usize = 3;

/// A slower hit than this, in m/s, may be the solver's own error, and does not bounce.
const SLOWEST: f32 = 0.01;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    Stop,
    /// The same, with friction.
    Rub,
    Part,
}

/// Finds the points that bounce in this round, and the speeds that they are to leave with.
#[inline(always)]
pub(crate) fn aim<I: Isa, P: Patch>(isa: I, step: &Stepping, plan: &[ContactLanes], blocks: &mut [ContactBlock<P>]) {
    let (timing, zero) = (&step.timing, isa.splat(0.0));
    for (block, lanes) in blocks.iter_mut().zip(plan) {
        (block.struck, block.braced) = (0, 0);
        for at in (0..usize::from(lanes.count)).step_by(I::LANES).filter(|_| lanes.flags & BOUNCY != 0) {
            let rates = block.normal_rates(isa, at, &lanes.motions(isa, step.velocities, at, false));
            let (normal, restitution) = (WideVec3::load(isa, &block.normal, at), isa.load(&block.restitution, at));
            let (a, b) = (step.gains.gather(isa, (&lanes.ends, 0), at), step.gains.gather(isa, (&lanes.ends, 1), at));
            let (first, second) =
                (WideVec3::new(a[0], a[1], a[2]).dot(normal), WideVec3::new(b[0], b[1], b[2]).dot(normal));
            // Either body may be held by something else, and then the other's whole force presses them together.
            let (gain, pressing) = (second - first, first.max(-second).max(first - second).at_least(0.0));
            (pressing * timing.shortest_fall).at_least(SLOWEST).store(&mut block.bounce_speed, at);
            let (reach, mut struck) = (isa.load(&block.skin, at) * 2.0, zero.is_positive());
            each_point!(lanes, |i| {
                let point = &mut block.patch.points_mut()[i];
                let (speed, mass) = (point.value_of(at, P::SEVERAL, rates), isa.load(&point.mass, at));
                let gap = isa.load(&point.separation, at);
                let slowest = ((pressing + isa.load(&point.resting, at) * mass.recip_or_zero()) * timing.shortest_fall)
                    .at_least(SLOWEST);
                // The point is still `gap` away. It leaves with the speed that it would be back here with, which
                // follows from its energy. A substep's positions lie on the parabola of the speed `v + gain / 2`.
                let (mean, work) = (speed + gain * 0.5, gain * gap.at_least(0.0) * (-2.0 * timing.inverse_substep));
                let at_surface = mean * mean + work;
                let back = restitution * restitution * at_surface - work;
                let closes = (gap + (speed + gain) * timing.substep).le(reach) & mean.lt(zero);
                let bounces = closes & at_surface.gt(slowest * slowest) & back.is_positive();
                let bounces = bounces & restitution.is_positive() & mass.is_positive();
                bounces.select(back.sqrt() - gain * 0.5, isa.splat(f32::MIN)).store(&mut point.parting_speed, at);
                zero.store(&mut point.impact, at);
                struck = struck | bounces;
            });
            block.struck |= struck.bits() << at;
        }
    }
}

/// Finds the loaded points on supports, which are to close no faster after the round than before it.
#[inline(always)]
pub(crate) fn brace<I: Isa, P: Patch>(isa: I, step: &Stepping, plan: &[ContactLanes], blocks: &mut [ContactBlock<P>]) {
    for (block, lanes) in blocks.iter_mut().zip(plan) {
        for at in (0..usize::from(lanes.count)).step_by(I::LANES).filter(|_| lanes.support) {
            let rates = block.normal_rates(isa, at, &lanes.motions(isa, step.velocities, at, false));
            let (struck, mut braced) = (mask_of(isa, block.struck >> at), isa.splat(0.0).is_positive());
            each_point!(lanes, |i| {
                let point = &mut block.patch.points_mut()[i];
                let bears =
                    !struck & isa.load(&point.resting, at).is_positive() & isa.load(&point.mass, at).is_positive();
                let least = bears.select(point.value_of(at, P::SEVERAL, rates).at_most(0.0), isa.splat(f32::MIN));
                struck.select(isa.load(&point.parting_speed, at), least).store(&mut point.parting_speed, at);
                isa.splat(0.0).store(&mut point.impact, at);
                braced = braced | bears;
            });
            block.braced |= braced.bits() << at;
        }
    }
}

/// The braced lanes that a blow has reached, as bits from `at`. The others must stay as they are to the last bit, since
/// they may be of an island in which nothing bounces.
#[inline(always)]
fn reached<I: Isa, P: Patch>(block: &ContactBlock<P>, lanes: &ContactLanes, at: usize, rates: WideVec3<I>) -> u32 {
    let (isa, mut reached) = (rates.x.isa(), 0);
    if block.braced != 0 {
        each_point!(lanes, |i| {
            let point = &block.patch.points()[i];
            let closes = point.value_of(at, P::SEVERAL, rates).lt(isa.load(&point.parting_speed, at));
            reached |= (closes | isa.load(&point.impact, at).is_positive()).bits() << at;
        });
    }
    reached & block.braced
}

#[inline(always)]
pub(crate) fn bounce<I: Isa, P: Patch>(
    isa: I,
    step: &Stepping,
    (plan, phase): (&[ContactLanes], Phase),
    blocks: &mut [ContactBlock<P>],
) {
    for (block, lanes) in blocks.iter_mut().zip(plan) {
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let is_any = |bits: u32| bits >> at & ((1 << I::LANES) - 1) != 0;
            if is_any(block.struck | block.braced) {
                let motions = lanes.motions(isa, step.velocities, at, step.locks);
                let (rates, sliding) = block.rates(isa, at, &motions);
                let bits = block.struck | reached(block, lanes, at, rates);
                if !is_any(bits) {
                    continue;
                }
                let wrench = solve(block, lanes, (at, bits), phase, rates, sliding);
                let mobilities = [motions[0].mobility(), motions[1].mobility()];
                for rows in [step.velocities, step.baselines] {
                    block.apply(rows, lanes, at, &mobilities, wrench);
                }
            }
        }
    }
}

/// Solves the struck and the braced lanes whose bits are set, and returns the impulse and the torque that it added.
#[inline(always)]
pub(super) fn solve<I: Isa, P: Patch>(
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    (at, bits): (usize, u32),
    phase: Phase,
    mut rates: WideVec3<I>,
    sliding: Sliding<I>,
) -> [WideVec3<I>; 2] {
    let (isa, zero) = (rates.x.isa(), rates.x.constant(0.0));
    let chosen = mask_of(isa, (bits & (block.struck | block.braced)) >> at);
    let aimed = if phase == Phase::Part { chosen } else { mask_of(isa, block.braced >> at) };
    let mut goals = [Goal::rigid(zero, zero, zero); 4];
    each_point!(lanes, |i| {
        let point = &block.patch.points()[i];
        let speed = isa.load(&point.parting_speed, at);
        let bounces = chosen & speed.gt(isa.splat(f32::MIN));
        let bias = (bounces & aimed).keep(-speed);
        goals[i] = Goal::rigid(bias, bounces.keep(isa.load(&point.mass, at)), isa.load(&point.impact, at));
    });
    let mut sum = WideVec3::zero(isa);
    if P::SEVERAL {
        // A lone point is solved at once, whatever the other lanes hold.
        let several = isa.load(&block.patch.spread().center[0], at).is_positive();
        for _ in 0..SWEEPS {
            sum += match P::count(lanes) {
                2 => sweep::<I, P, 2>(block, at, goals.first_chunk_mut().expect("there are four"), None, &mut rates),
                _ => sweep(block, at, &mut goals, None, &mut rates),
            };
            goals[0].mass = several.keep(goals[0].mass);
        }
    } else {
        sum = sweep::<I, P, 1>(block, at, goals.first_chunk_mut().expect("there are four"), None, &mut rates);
    }
    (isa.load(&block.total, at) + sum.x).store(&mut block.total, at);
    let mut impacts = [zero; 4];
    each_point!(lanes, |i| {
        goals[i].impulse.store(&mut block.patch.points_mut()[i].impact, at);
        impacts[i] = chosen.keep(goals[i].impulse);
    });
    match phase {
        Phase::Rub => friction::solve(block, lanes, at, sliding, sum, Some(impacts)),
        Phase::Stop | Phase::Part => block.normal_wrench(isa, at, sum),
    }
}
