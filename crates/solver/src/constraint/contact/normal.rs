//! The rows that keep a contact's points apart.
//!
//! A closed point is a damped spring whose rest position floats. With `m` its effective mass, `v` its normal speed and
//! `λ̄` a running mean of its own impulse `λ`, the biased pass sets
//!
//! ```text
//! λ ← max(0, σ (λ − m v) + (1 − σ) λ̄)
//! ```
//!
//! So a steady force lives in `λ̄`, the *resting impulse*, and not in an overlap. It stays as it is when the stiffness
//! changes, and overlap can be taken out by moving the bodies, which gives them no speed. An open point is a
//! speculative contact: it is rigid, and allows the approach that closes its gap in one substep.

use drystone_geom::simd::{Isa, Mask, Wide, WideSym3, WideVec3};

use super::block::{ContactBlock, ContactLanes, Patch, PointLanes, each_point};
use super::overlap::MAX_PUSH_SPEED;
use crate::batch::Timing;

/// A contact yields, as a plastic solid does, under an impulse that is more than twice its resting one plus its mass
/// times this speed in m/s. What it stored of such a blow would come back as a bounce.
const YIELD_SPEED: f32 = 0.6;
/// The part of the impulse beyond that which each substep takes back.
const YIELDING: f32 = 0.2;

/// The rate, in 1/s, at which a contact on a mechanism pushes overlap out.
const PUSH_RATE: f32 = 20.0;
/// An overlap deeper than this, in metres, is pushed so hard that one sweep cannot take all the speed back.
const DEEP: f32 = 0.025;
const DEEP_SWEEPS: usize = 3;

/// What a sweep aims for at one point.
#[derive(Clone, Copy)]
pub(super) struct Goal<I: Isa> {
    /// Added to the normal speed, which is then driven to zero.
    pub bias: Wide<I>,
    /// Where the row is a spring, and what that adds to the impulse before it is scaled by `σ`.
    pub soft: Mask<I>,
    pub preload: Wide<I>,
    /// 0 leaves the point out.
    pub mass: Wide<I>,
    pub impulse: Wide<I>,
}

impl<I: Isa> Goal<I> {
    #[inline(always)]
    pub fn rigid(bias: Wide<I>, mass: Wide<I>, impulse: Wide<I>) -> Self {
        let zero = bias.constant(0.0);
        Self { bias, soft: zero.is_positive(), preload: zero, mass, impulse }
    }
}

/// One Gauss-Seidel sweep over `N` points, which may be springs if there is a `scale`. Updates `rates`, and returns
/// the summed `(1, u, v)` impulse that it added.
#[inline(always)]
pub(super) fn sweep<I: Isa, P: Patch, const N: usize>(
    block: &ContactBlock<P>,
    at: usize,
    goals: &mut [Goal<I>; N],
    scale: Option<f32>,
    rates: &mut WideVec3<I>,
) -> WideVec3<I> {
    let isa = rates.x.isa();
    let mut sum = WideVec3::zero(isa);
    if P::SEVERAL {
        sum = center_row(block, at, goals, scale, rates);
    }
    for i in 0..N {
        let (point, goal) = (&block.patch.points()[i], &mut goals[i]);
        let mut impulse = goal.impulse - goal.mass * (point.value_of(at, P::SEVERAL, *rates) + goal.bias);
        if let Some(scale) = scale {
            impulse = goal.soft.select((impulse + goal.preload) * scale, impulse);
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
    scale: Option<f32>,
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
        if let Some(scale) = scale {
            let own = goal.soft.keep(isa.load(&block.patch.points()[i].response, at));
            let compliance = (1.0 - scale) / scale;
            error += own * (goal.impulse * compliance - goal.preload);
            mobility += own * compliance;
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

impl PointLanes {
    /// The most by which the impulse can pass the resting one before the point yields.
    #[inline(always)]
    fn elastic_limit<I: Isa>(&self, isa: I, at: usize) -> Wide<I> {
        isa.load(&self.resting, at) + isa.load(&self.mass, at) * YIELD_SPEED
    }
}

/// Lets the resting impulses follow the impulses for a substep. An open point has none.
#[inline(always)]
pub(super) fn settle<I: Isa, P: Patch>(
    isa: I,
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
    timing: &Timing,
) {
    let skin = isa.load(&block.skin, at);
    each_point!(lanes, |i| {
        let point = &mut block.patch.points_mut()[i];
        let resting = isa.load(&point.resting, at);
        let elastic = (isa.load(&point.impulse, at) - resting).min(point.elastic_limit(isa, at));
        isa.load(&point.separation, at)
            .le(skin)
            .keep(resting + elastic * timing.settling)
            .store(&mut point.resting, at);
    });
}

/// How the points are solved.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    /// Whether closed points are springs, as in the biased pass, and not rigid, as in the relaxing one.
    pub springs: bool,
    /// Whether the springs push overlap out. They do on mechanisms, whose bodies cannot be moved one by one.
    pub pushes_out: bool,
    /// Whether any lane has restitution.
    pub bouncy: bool,
}

/// Solves a block's points against their separations. Returns the summed impulse that was added.
#[inline(always)]
pub(super) fn solve<I: Isa, P: Patch>(
    block: &mut ContactBlock<P>,
    at: usize,
    points: usize,
    timing: &Timing,
    rule: Rule,
    rates: WideVec3<I>,
) -> WideVec3<I> {
    match points {
        _ if !P::SEVERAL => solve_points::<I, P, 1>(block, at, timing, rule, rates),
        2 => solve_points::<I, P, 2>(block, at, timing, rule, rates),
        _ => solve_points::<I, P, 4>(block, at, timing, rule, rates),
    }
}

#[inline(always)]
fn solve_points<I: Isa, P: Patch, const N: usize>(
    block: &mut ContactBlock<P>,
    at: usize,
    timing: &Timing,
    rule: Rule,
    mut rates: WideVec3<I>,
) -> WideVec3<I> {
    let (isa, zero, scale) = (rates.x.isa(), rates.x.constant(0.0), timing.contact_scale);
    let (mut goals, skin) = ([Goal::rigid(zero, zero, zero); N], isa.load(&block.skin, at));
    // A contact on a mechanism has its true mass, and so stops a blow at once.
    let yielding = if rule.pushes_out { 0.0 } else { YIELDING * timing.pace };
    let mut deep = zero.is_positive();
    for i in 0..N {
        let (point, goal) = (&block.patch.points()[i], &mut goals[i]);
        let separation = isa.load(&point.separation, at);
        let closed = separation.le(skin);
        (goal.mass, goal.impulse) = (isa.load(&point.mass, at), isa.load(&point.impulse, at));
        goal.bias = (!closed).keep(separation * timing.inverse_substep);
        if rule.springs {
            let resting = isa.load(&point.resting, at);
            let beyond = (goal.impulse - resting - point.elastic_limit(isa, at)).at_least(0.0);
            (goal.soft, goal.preload) = (closed, resting * ((1.0 - scale) / scale) - beyond * yielding);
        }
        if rule.pushes_out && rule.springs {
            let push = ((separation + skin).at_most(0.0) * PUSH_RATE).at_least(-MAX_PUSH_SPEED);
            goal.bias = closed.select(push, goal.bias);
        }
        if rule.bouncy && !rule.springs {
            // Stopping a point that is about to hit, or has just done so, would take the speed that it is to bounce with.
            let is_fast = point.value_of(at, P::SEVERAL, rates).lt(-isa.load(&block.bounce_speed, at));
            let waits = is_fast & isa.load(&block.restitution, at).is_positive() & !goal.impulse.is_positive();
            goal.mass = (!waits).keep(goal.mass);
        }
        deep = deep | (separation.lt(isa.splat(-DEEP)) & goal.mass.is_positive());
    }
    let mut sum = sweep(block, at, &mut goals, rule.springs.then_some(scale), &mut rates);
    if P::SEVERAL && rule.pushes_out && !rule.springs {
        // More sweeps would only round a lone point.
        deep = deep & isa.load(&block.patch.spread().center[0], at).is_positive();
        if deep.any() {
            for i in 0..N {
                goals[i].mass = deep.keep(goals[i].mass);
            }
            for _ in 0..DEEP_SWEEPS {
                sum += sweep(block, at, &mut goals, None, &mut rates);
            }
        }
    }
    for i in 0..N {
        goals[i].impulse.store(&mut block.patch.points_mut()[i].impulse, at);
    }
    sum
}
