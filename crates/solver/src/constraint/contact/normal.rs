//! The rows that keep a contact's points apart.

use drystone_geom::simd::{Isa, Mask, Wide, WideSym3, WideVec3};

use super::block::{ContactBlock, Patch};
use crate::batch::{Softness, Timing};

/// Overlap is pushed out no faster than this, in m/s, so that bodies spawned inside each other part gently.
const MAX_PUSH_SPEED: f32 = 3.0;

/// An overlap deeper than this, in metres, is pushed so hard that one sweep cannot take all the speed back.
const DEEP: f32 = 0.025;
const DEEP_SWEEPS: usize = 3;

/// What a sweep aims for at one point.
#[derive(Clone, Copy)]
pub(super) struct Goal<I: Isa> {
    /// Added to the normal speed, which is then driven to zero.
    pub bias: Wide<I>,
    /// Where the row is a spring.
    pub soft: Mask<I>,
    /// 0 leaves the point out.
    pub mass: Wide<I>,
    pub impulse: Wide<I>,
}

/// One Gauss-Seidel sweep over `N` points. Updates `rates`, and returns the summed `(1, u, v)` impulse that it added.
#[inline(always)]
pub(super) fn sweep<I: Isa, P: Patch, const N: usize>(
    block: &ContactBlock<P>,
    at: usize,
    goals: &mut [Goal<I>; N],
    softness: Option<Softness>,
    rates: &mut WideVec3<I>,
) -> WideVec3<I> {
    let isa = rates.x.isa();
    let mut sum = WideVec3::zero(isa);
    if P::SEVERAL {
        sum = center_row(block, at, goals, softness.is_some(), rates);
    }
    for i in 0..N {
        let (point, goal) = (&block.patch.points()[i], &mut goals[i]);
        let mut impulse = goal.impulse - goal.mass * (point.value_of(at, P::SEVERAL, *rates) + goal.bias);
        if let Some(softness) = softness {
            impulse = goal.soft.select(impulse * softness.scale, impulse);
        }
        let impulse = impulse.at_least(0.0);
        let added = impulse - std::mem::replace(&mut goal.impulse, impulse);
        sum.x += added;
        if P::SEVERAL {
            let spread = WideVec3::new(added, added * isa.load(&point.u, at), added * isa.load(&point.v, at));
            *rates += WideSym3::load(isa, &block.patch.spread().response, at) * spread;
            sum.y += spread.y;
            sum.z += spread.z;
        }
    }
    sum
}

/// Adds one equal impulse to all the points. Swept one by one, they would give a flat hit a false spin.
#[inline(always)]
fn center_row<I: Isa, P: Patch, const N: usize>(
    block: &ContactBlock<P>,
    at: usize,
    goals: &mut [Goal<I>; N],
    soft: bool,
    rates: &mut WideVec3<I>,
) -> WideVec3<I> {
    let isa = rates.x.isa();
    let center = WideVec3::load(isa, &block.patch.spread().center, at);
    let response = WideVec3::load(isa, &block.patch.spread().center_response, at);
    let (mut error, mut mobility) = (center.dot(*rates), center.dot(response));
    let (mut least, mut taking_part) = (isa.splat(f32::MAX), isa.splat(0.0));
    for i in 0..N {
        let (goal, active) = (&goals[i], goals[i].mass.is_positive());
        error += active.keep(goal.bias);
        least = active.select(least.min(goal.impulse), least);
        taking_part += active.keep(isa.splat(1.0));
        if soft {
            let give = goal.soft.keep(isa.load(&block.patch.points()[i].give, at));
            error += give * goal.impulse;
            mobility += give;
        }
    }
    let whole = taking_part.equals(center.x) & center.x.is_positive();
    let added = whole.keep((-error / mobility).max(-least));
    for i in 0..N {
        goals[i].impulse += goals[i].mass.is_positive().keep(added);
    }
    *rates += response * added;
    center * added
}

/// Solves a block's points against their separations. With a softness, overlap is pushed out; without, it is only
/// kept from growing. Returns the summed impulse that was added.
#[inline(always)]
pub(super) fn solve<I: Isa, P: Patch>(
    block: &mut ContactBlock<P>,
    at: usize,
    points: usize,
    timing: &Timing,
    softness: Option<Softness>,
    rates: WideVec3<I>,
) -> WideVec3<I> {
    match points {
        _ if !P::SEVERAL => solve_points::<I, P, 1>(block, at, timing, softness, rates),
        2 => solve_points::<I, P, 2>(block, at, timing, softness, rates),
        _ => solve_points::<I, P, 4>(block, at, timing, softness, rates),
    }
}

#[inline(always)]
fn solve_points<I: Isa, P: Patch, const N: usize>(
    block: &mut ContactBlock<P>,
    at: usize,
    timing: &Timing,
    softness: Option<Softness>,
    mut rates: WideVec3<I>,
) -> WideVec3<I> {
    let (isa, zero) = (rates.x.isa(), rates.x.constant(0.0));
    let mut goals = [Goal { bias: zero, soft: zero.is_positive(), mass: zero, impulse: zero }; N];
    let mut deep = zero.is_positive();
    for i in 0..N {
        let point = &block.patch.points()[i];
        let separation = isa.load(&point.separation, at);
        let soft = separation.le(zero);
        deep = deep | (separation.lt(isa.splat(-DEEP)) & isa.load(&point.mass, at).is_positive());
        let (mass, impulse) = (isa.load(&point.mass, at), isa.load(&point.impulse, at));
        let mut push = match softness {
            Some(softness) => (separation * softness.rate).at_least(-MAX_PUSH_SPEED / softness.scale),
            None => zero,
        };
        if softness.is_some() && timing.shock_damping > 0.0 {
            push += (impulse - isa.load(&point.steady, at)).at_least(0.0) * mass.recip_or_zero() * timing.shock_damping;
        }
        let bias = match softness {
            Some(_) => soft.select(push, separation * timing.inverse_substep),
            None => separation.at_least(0.0) * timing.inverse_substep,
        };
        goals[i] = Goal { bias, soft, mass, impulse };
    }
    let mut sum = sweep(block, at, &mut goals, softness, &mut rates);
    if P::SEVERAL {
        // More sweeps would only round a lone point, which must give the same bits in either kind of block.
        deep = deep & isa.load(&block.patch.spread().center[0], at).is_positive();
    }
    if P::SEVERAL && softness.is_none() && deep.any() {
        for i in 0..N {
            goals[i].mass = deep.keep(goals[i].mass);
        }
        for _ in 0..DEEP_SWEEPS {
            sum += sweep(block, at, &mut goals, None, &mut rates);
        }
    }
    for i in 0..N {
        goals[i].impulse.store(&mut block.patch.points_mut()[i].impulse, at);
    }
    sum
}
