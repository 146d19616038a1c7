//! Restitution, as rounds of impacts before each substep.
//!
//! Newton's rule says that a point which hits at the speed `s` leaves at `−e s`. But a speculative contact is bounced
//! while it is still a gap `C` away, so the rule is applied to its energy. With `g` the normal speed that forces add in
//! a substep:
//!
//! ```text
//! mean speed in the substep       w  = s + g / 2
//! work of the forces in the gap   W  = −2 g C / h
//! squared speed at the surface    w² + W
//! parting speed, back here        s' = √(e² (w² + W) − W) − g / 2
//! update                          λ ← max(0, λ − m (s − s'))
//! ```
//!
//! A round takes the points that would close in the substep, stops them with friction, and then separates them at `s'`.
//! Only points that approach take part, so an impact passes along a row of bodies by one contact in each round. This is
//! the method of generalised reflections. These impulses are no part of the warm start.
//!
//! A body that rests on a static or kinematic one is held by it during the impact, and not only afterwards. Those
//! *supporting* contacts are solved with the bouncing ones, as in Moreau's law of simultaneous impacts. They were not
//! approaching, so they do no work.

use drystone_geom::simd::{Isa, WideVec3};

use super::BOUNCY;
use super::block::{ContactBlock, ContactLanes, PointSet, each_point};
use super::friction::{self, Sliding};
use super::normal::{PointRow, sweep};
use crate::batch::{StepContext, column, mask_of};
use crate::tolerances::{BOUNCE_REACH_SKINS, MIN_BOUNCE_SPEED};

/// The most rounds before one substep. What is left after them does not bounce.
pub(crate) const MOST_ROUNDS: usize = 12;
/// The passes of a round. Some are repeated, so that the contacts of one landing agree.
pub(crate) const PHASES: [Phase; 7] = [
    Phase::Compress,
    Phase::Compress,
    Phase::Friction,
    Phase::Separate,
    Phase::Separate,
    Phase::Separate,
    Phase::Separate,
];
/// The sweeps over the points of one contact, for the same reason.
const SWEEPS: usize = 3;

/// The parting speed of a point that takes no part in a round. No speed is below it.
const NOT_IN_ROUND: f32 = f32::MIN;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    /// Brings the approaching points to rest.
    Compress,
    /// The same, with friction.
    Friction,
    /// Gives them their parting speeds.
    Separate,
}

/// Finds the points that bounce in this round, and the speeds that they are to leave with.
#[inline(always)]
pub(crate) fn find_impacts<I: Isa, P: PointSet>(
    isa: I,
    step: &StepContext,
    plan: &[ContactLanes],
    blocks: &mut [ContactBlock<P>],
) {
    let (timing, zero) = (&step.timing, isa.splat(0.0));
    for (block, lanes) in blocks.iter_mut().zip(plan) {
        (block.bouncing, block.supporting) = (0, 0);
        for at in (0..usize::from(lanes.count)).step_by(I::LANES).filter(|_| lanes.flags & BOUNCY != 0) {
            let rates = block.normal_rates(isa, at, &lanes.motions(isa, step.velocities, at, false));
            let (normal, restitution) = (WideVec3::load(isa, &block.normal, at), isa.load(&block.rare.restitution, at));
            let (a, b) = (step.gains.gather(isa, (&lanes.ends, 0), at), step.gains.gather(isa, (&lanes.ends, 1), at));
            let (first, second) = (column::linear(a).dot(normal), column::linear(b).dot(normal));
            // `pressing` is the most speed that forces could close them by in a substep. Either body may be held by
            // something else, and then the other's whole force acts.
            let (gain, pressing) = (second - first, first.max(-second).max(first - second).at_least(0.0));
            (pressing * timing.shortest_fall).at_least(MIN_BOUNCE_SPEED).store(&mut block.rare.bounce_speed, at);
            let (reach, mut bouncing) = (isa.load(&block.skin, at) * BOUNCE_REACH_SKINS, zero.is_positive());
            each_point!(lanes, |i| {
                let point = &block.patch.points()[i];
                let (speed, mass) = (point.value_of(at, P::MULTI_POINT, rates), isa.load(&point.effective_mass, at));
                let gap = isa.load(&point.separation, at);
                let slowest = ((pressing + isa.load(&point.resting, at) * mass.recip_or_zero()) * timing.shortest_fall)
                    .at_least(MIN_BOUNCE_SPEED);
                // The point is still `gap` away. It leaves with the speed that it would be back here with, which
                // follows from its energy. A substep's positions lie on the parabola of the speed `v + gain / 2`.
                let (mean, work) = (speed + gain * 0.5, gain * gap.at_least(0.0) * (-2.0 * timing.inverse_substep));
                let at_surface = mean * mean + work;
                let back = restitution * restitution * at_surface - work;
                let closes = (gap + (speed + gain) * timing.substep).le(reach) & mean.lt(zero);
                let bounces = closes & at_surface.gt(slowest * slowest) & back.is_positive();
                let bounces = bounces & restitution.is_positive() & mass.is_positive();
                bounces
                    .select(back.sqrt() - gain * 0.5, isa.splat(NOT_IN_ROUND))
                    .store(&mut block.rare.parting_speeds[i], at);
                zero.store(&mut block.rare.impacts[i], at);
                bouncing = bouncing | bounces;
            });
            block.bouncing |= bouncing.bits() << at;
        }
    }
}

/// Finds the loaded points on supports, which are to close no faster after the round than before it.
#[inline(always)]
pub(crate) fn find_supports<I: Isa, P: PointSet>(
    isa: I,
    step: &StepContext,
    plan: &[ContactLanes],
    blocks: &mut [ContactBlock<P>],
) {
    for (block, lanes) in blocks.iter_mut().zip(plan) {
        for at in (0..usize::from(lanes.count)).step_by(I::LANES).filter(|_| lanes.support) {
            let rates = block.normal_rates(isa, at, &lanes.motions(isa, step.velocities, at, false));
            let (bouncing, mut supporting) = (mask_of(isa, block.bouncing >> at), isa.splat(0.0).is_positive());
            each_point!(lanes, |i| {
                let point = &block.patch.points()[i];
                let bears = !bouncing
                    & isa.load(&point.resting, at).is_positive()
                    & isa.load(&point.effective_mass, at).is_positive();
                let least =
                    bears.select(point.value_of(at, P::MULTI_POINT, rates).at_most(0.0), isa.splat(NOT_IN_ROUND));
                bouncing
                    .select(isa.load(&block.rare.parting_speeds[i], at), least)
                    .store(&mut block.rare.parting_speeds[i], at);
                isa.splat(0.0).store(&mut block.rare.impacts[i], at);
                supporting = supporting | bears;
            });
            block.supporting |= supporting.bits() << at;
        }
    }
}

/// The supporting lanes that an impact has reached, as bits from `at`. The others must stay as they are to the last
/// bit, since they may be of an island in which nothing bounces.
#[inline(always)]
fn reached<I: Isa, P: PointSet>(block: &ContactBlock<P>, lanes: &ContactLanes, at: usize, rates: WideVec3<I>) -> u32 {
    let (isa, mut reached) = (rates.x.isa(), 0);
    if block.supporting != 0 {
        each_point!(lanes, |i| {
            let point = &block.patch.points()[i];
            let closes = point.value_of(at, P::MULTI_POINT, rates).lt(isa.load(&block.rare.parting_speeds[i], at));
            reached |= (closes | isa.load(&block.rare.impacts[i], at).is_positive()).bits() << at;
        });
    }
    reached & block.supporting
}

#[inline(always)]
pub(crate) fn bounce<I: Isa, P: PointSet>(
    isa: I,
    step: &StepContext,
    (plan, phase): (&[ContactLanes], Phase),
    blocks: &mut [ContactBlock<P>],
) {
    for (block, lanes) in blocks.iter_mut().zip(plan) {
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let is_any = |bits: u32| bits >> at & ((1 << I::LANES) - 1) != 0;
            if is_any(block.bouncing | block.supporting) {
                let motions = lanes.motions(isa, step.velocities, at, step.locks);
                let (rates, sliding) = block.rates(isa, at, &motions);
                let bits = block.bouncing | reached(block, lanes, at, rates);
                if !is_any(bits) {
                    continue;
                }
                let wrench = solve(block, lanes, (at, bits), phase, rates, sliding);
                let inverse_masses = [motions[0].inverse_mass_per_axis(), motions[1].inverse_mass_per_axis()];
                for rows in [step.velocities, step.baselines] {
                    block.apply(rows, lanes, at, &inverse_masses, wrench);
                }
            }
        }
    }
}

/// Solves the bouncing and the supporting lanes whose bits are set, and returns the impulse and the torque that it
/// added.
#[inline(always)]
pub(super) fn solve<I: Isa, P: PointSet>(
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    (at, bits): (usize, u32),
    phase: Phase,
    mut rates: WideVec3<I>,
    sliding: Sliding<I>,
) -> [WideVec3<I>; 2] {
    let (isa, zero) = (rates.x.isa(), rates.x.constant(0.0));
    let chosen = mask_of(isa, (bits & (block.bouncing | block.supporting)) >> at);
    let aimed = if phase == Phase::Separate { chosen } else { mask_of(isa, block.supporting >> at) };
    let mut point_rows = [PointRow::rigid(zero, zero, zero); 4];
    each_point!(lanes, |i| {
        let point = &block.patch.points()[i];
        let speed = isa.load(&block.rare.parting_speeds[i], at);
        let bounces = chosen & speed.gt(isa.splat(NOT_IN_ROUND));
        let bias = (bounces & aimed).keep(-speed);
        point_rows[i] = PointRow::rigid(
            bias,
            bounces.keep(isa.load(&point.effective_mass, at)),
            isa.load(&block.rare.impacts[i], at),
        );
    });
    let mut sum = WideVec3::zero(isa);
    if P::MULTI_POINT {
        // A single point is solved at once, whatever the other lanes hold.
        let multi_point = isa.load(block.patch.spread().point_count(), at).is_positive();
        for _ in 0..SWEEPS {
            sum += match P::count(lanes) {
                2 => {
                    sweep::<I, P, 2>(block, at, point_rows.first_chunk_mut().expect("there are four"), None, &mut rates)
                }
                _ => sweep(block, at, &mut point_rows, None, &mut rates),
            };
            point_rows[0].effective_mass = multi_point.keep(point_rows[0].effective_mass);
        }
    } else {
        sum = sweep::<I, P, 1>(block, at, point_rows.first_chunk_mut().expect("there are four"), None, &mut rates);
    }
    (isa.load(&block.total, at) + sum.x).store(&mut block.total, at);
    let mut impacts = [zero; 4];
    each_point!(lanes, |i| {
        point_rows[i].impulse.store(&mut block.rare.impacts[i], at);
        impacts[i] = chosen.keep(point_rows[i].impulse);
    });
    match phase {
        Phase::Friction => friction::solve(block, lanes, at, sliding, sum, Some(impacts)),
        Phase::Compress | Phase::Separate => block.normal_wrench(isa, at, sum),
    }
}
