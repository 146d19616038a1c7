//! Restitution, as one pass after the substeps.

use drystone_geom::simd::{Isa, WideVec3};

use super::BOUNCY;
use super::block::{ContactBlock, ContactLanes, Patch};
use super::normal::{Goal, sweep};
use crate::batch::Stepping;

/// Several sweeps, so that the points of one flat landing agree.
const SWEEPS: usize = 3;

#[inline(always)]
pub(crate) fn bounce<I: Isa, P: Patch>(isa: I, step: &Stepping, plan: &[ContactLanes], blocks: &mut [ContactBlock<P>]) {
    for (block, lanes) in blocks.iter_mut().zip(plan).filter(|(_, lanes)| lanes.flags & BOUNCY != 0) {
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            match P::count(lanes) {
                _ if !P::SEVERAL => bounce_points::<I, P, 1>(isa, step, block, lanes, at),
                2 => bounce_points::<I, P, 2>(isa, step, block, lanes, at),
                _ => bounce_points::<I, P, 4>(isa, step, block, lanes, at),
            }
        }
    }
}

#[inline(always)]
fn bounce_points<I: Isa, P: Patch, const N: usize>(
    isa: I,
    step: &Stepping,
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
) {
    if let Some(goals) = goals::<I, P, N>(isa, step, block, lanes, at) {
        let motions = lanes.motions(isa, step.velocities, at, step.locks);
        let sum = rebound(block, at, goals, block.normal_rates(isa, at, &motions));
        let mobilities = [motions[0].mobility(), motions[1].mobility()];
        block.apply(step.velocities, lanes, at, &mobilities, block.normal_wrench(isa, at, sum));
    }
}

/// The speeds to leave with, if any lane bounces.
///
/// A contact may have stopped its bodies at any time in the step and from any distance. So the speed to leave with
/// comes from the energy that they brought, and not from the speed at the start.
#[inline(always)]
pub(super) fn goals<I: Isa, P: Patch, const N: usize>(
    isa: I,
    step: &Stepping,
    block: &ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
) -> Option<[Goal<I>; N]> {
    let (timing, zero) = (&step.timing, isa.splat(0.0));
    let restitution = isa.load(&block.restitution, at);
    let struck = isa.load(&block.total, at).is_positive() & restitution.is_positive();
    let mut approach = WideVec3::new(isa.load(&block.approach, at), zero, zero);
    if P::SEVERAL {
        let [u, v] = &block.patch.spread().approach;
        (approach.y, approach.z) = (isa.load(u, at), isa.load(v, at));
    }
    let slowest = isa.splat(-timing.bounce_speed);
    let mut any_fast = zero.is_positive();
    for i in 0..N {
        any_fast = any_fast | block.patch.points()[i].value_of(at, P::SEVERAL, approach).lt(slowest);
    }
    if !(struck & any_fast).any() {
        return None;
    }

    let (a, b) = (step.gains.gather(isa, &lanes.ends[0], at), step.gains.gather(isa, &lanes.ends[1], at));
    let gain = WideVec3::new(b[0] - a[0], b[1] - a[1], b[2] - a[2]).dot(WideVec3::load(isa, &block.normal, at));
    let twice_acceleration = gain * (2.0 * timing.inverse_substep);
    let mut goals = [Goal { bias: zero, soft: zero.is_positive(), mass: zero, impulse: zero }; N];
    for i in 0..N {
        let point = &block.patch.points()[i];
        let (speed, start) = (point.value_of(at, P::SEVERAL, approach), isa.load(&point.start, at));
        let end = isa.load(&point.separation, at);
        // The last pass also brakes a point that would arrive within one more substep.
        let arrived = end.lt(isa.load(&block.release, at).abs()) | isa.load(&point.impulse, at).is_positive();
        let mean_speed = speed + gain * 0.5;
        let energy = restitution * restitution * (mean_speed * mean_speed - twice_acceleration * start);
        goals[i].bias = gain * 0.5 - (energy + twice_acceleration * end).at_least(0.0).sqrt();
        goals[i].mass = (struck & arrived & speed.lt(slowest)).keep(isa.load(&point.mass, at));
    }
    Some(goals)
}

/// Returns the summed impulse that takes the points to their goals.
#[inline(always)]
pub(super) fn rebound<I: Isa, P: Patch, const N: usize>(
    block: &mut ContactBlock<P>,
    at: usize,
    mut goals: [Goal<I>; N],
    mut rates: WideVec3<I>,
) -> WideVec3<I> {
    let isa = rates.x.isa();
    let mut sum = sweep(block, at, &mut goals, None, &mut rates);
    if P::SEVERAL {
        // A lone point is solved at once, whatever the other lanes hold.
        let several = isa.load(&block.patch.spread().center[0], at).is_positive();
        for _ in 1..SWEEPS {
            sum = WideVec3::select(several, sum + sweep(block, at, &mut goals, None, &mut rates), sum);
        }
    }
    (isa.load(&block.total, at) + sum.x).store(&mut block.total, at);

    // The bodies are parting, so the impact's impulses are no guess for the next step.
    let stays = !sum.x.is_positive();
    for i in 0..N {
        stays.keep(isa.load(&block.patch.points()[i].impulse, at)).store(&mut block.patch.points_mut()[i].impulse, at);
    }
    for t in 0..2 {
        stays.keep(isa.load(&block.slide_impulse[t], at)).store(&mut block.slide_impulse[t], at);
    }
    if P::SEVERAL {
        let twist = &mut block.patch.spread_mut().twist_impulse;
        stays.keep(isa.load(twist, at)).store(twist, at);
    }
    sum
}
