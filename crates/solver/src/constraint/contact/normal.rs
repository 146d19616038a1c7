//! The non-penetration constraint, which keeps each point's separation `C ≥ 0`.
//!
//! With `K` the 3 × 3 response of the normal row and the two tilt rows, and `w` the speeds of those rows, the point at
//! `p = (1, u, v)` has
//!
//! ```text
//! Jacobian          J = pᵀ (J_normal, J_tilt1, J_tilt2)
//! normal speed      s = p · w
//! effective mass    m = 1 / (pᵀ K p)
//! ```
//!
//! A sweep takes the points in turn. It sets each one's accumulated impulse `λ` as below, and adds `K p Δλ` to `w`.
//!
//! ```text
//! open point                     λ ← max(0, λ − m (s + C / h))
//! closed point, biased pass      λ ← max(0, σ (λ − m s) + (1 − σ) λ̄)
//! closed point, relaxing pass    λ ← max(0, λ − m s)
//! ```
//!
//! An open point is a speculative contact: it allows just the approach that closes its gap in one substep. A closed
//! point is a damped spring, and `σ` is the fraction of a rigid impulse that the spring gives. The spring pulls toward
//! the *resting impulse* `λ̄`, which is a running mean of `λ`, and not toward a gap of zero. So a steady load needs no
//! overlap, and nothing is kicked when the stiffness changes. Overlap is left to the [position pass](super::position),
//! except on mechanisms.

use drystone_geom::simd::{Isa, Mask, Wide, WideSym3, WideVec3};

use super::block::{ContactBlock, ContactLanes, PointLanes, PointSet, each_point};
use crate::batch::Timing;
use crate::tolerances::{DEEP_OVERLAP, MAX_PUSH_SPEED, MECHANISM_PUSH_RATE, YIELD_FRACTION, YIELD_SPEED};

/// The extra sweeps with which a contact on a mechanism relaxes after it has pushed out a [`DEEP_OVERLAP`].
const DEEP_SWEEPS: usize = 3;

/// One point's row, as a sweep sees it.
#[derive(Clone, Copy)]
pub(super) struct PointRow<I: Isa> {
    /// Added to the normal speed, which is then driven to zero.
    pub bias: Wide<I>,
    /// Where the row is a spring, and what that adds to the impulse before it is scaled by `σ`.
    pub soft: Mask<I>,
    pub preload: Wide<I>,
    /// 0 leaves the point out.
    pub effective_mass: Wide<I>,
    pub impulse: Wide<I>,
}

impl<I: Isa> PointRow<I> {
    #[inline(always)]
    pub fn rigid(bias: Wide<I>, effective_mass: Wide<I>, impulse: Wide<I>) -> Self {
        let zero = bias.constant(0.0);
        Self { bias, soft: zero.is_positive(), preload: zero, effective_mass, impulse }
    }
}

/// One Gauss-Seidel sweep over `N` points. `scale` is `σ`, if any of them is a spring. It updates `rates`, which are
/// the speeds of the normal and tilt rows, and returns the impulses that it added to those three rows.
#[inline(always)]
pub(super) fn sweep<I: Isa, P: PointSet, const N: usize>(
    block: &ContactBlock<P>,
    at: usize,
    point_rows: &mut [PointRow<I>; N],
    scale: Option<f32>,
    rates: &mut WideVec3<I>,
) -> WideVec3<I> {
    let isa = rates.x.isa();
    let mut sum = WideVec3::zero(isa);
    if P::MULTI_POINT {
        sum = center_row(block, at, point_rows, scale, rates);
    }
    for i in 0..N {
        solve_point(block, at, i, &mut point_rows[i], scale, rates, &mut sum);
    }
    sum
}

/// One point's turn in a sweep. It adds the change of its impulse to `sum`.
#[inline(always)]
fn solve_point<I: Isa, P: PointSet>(
    block: &ContactBlock<P>,
    at: usize,
    index: usize,
    point_row: &mut PointRow<I>,
    scale: Option<f32>,
    rates: &mut WideVec3<I>,
    sum: &mut WideVec3<I>,
) {
    let (isa, point) = (rates.x.isa(), &block.patch.points()[index]);
    let mut impulse =
        point_row.impulse - point_row.effective_mass * (point.value_of(at, P::MULTI_POINT, *rates) + point_row.bias);
    if let Some(scale) = scale {
        impulse = point_row.soft.select((impulse + point_row.preload) * scale, impulse);
    }
    let impulse = impulse.at_least(0.0);
    let added = impulse - std::mem::replace(&mut point_row.impulse, impulse);
    sum.x += added;
    if P::MULTI_POINT {
        let spread = WideVec3::new(added, added * isa.load(&point.u, at), added * isa.load(&point.v, at));
        *rates += WideSym3::load(isa, &block.patch.spread().response, at) * spread;
        sum.y += spread.y;
        sum.z += spread.z;
    }
}

/// Adds the same impulse to all the points, chosen so that their summed error is zero. Without this first row, solving
/// the points in turn would spin a box that lands flat.
#[inline(always)]
fn center_row<I: Isa, P: PointSet, const N: usize>(
    block: &ContactBlock<P>,
    at: usize,
    point_rows: &mut [PointRow<I>; N],
    scale: Option<f32>,
    rates: &mut WideVec3<I>,
) -> WideVec3<I> {
    let isa = rates.x.isa();
    let center = WideVec3::load(isa, &block.patch.spread().center, at);
    let response = WideVec3::load(isa, &block.patch.spread().center_response, at);
    let (mut error, mut inverse_mass) = (center.dot(*rates), center.dot(response));
    let (mut least, mut taking_part) = (isa.splat(f32::MAX), isa.splat(0.0));
    for i in 0..N {
        let (point_row, active) = (&point_rows[i], point_rows[i].effective_mass.is_positive());
        error += active.keep(point_row.bias);
        least = active.select(least.min(point_row.impulse), least);
        taking_part += active.keep(isa.splat(1.0));
        if let Some(scale) = scale {
            let own = point_row.soft.keep(isa.load(&block.patch.points()[i].response, at));
            let compliance = (1.0 - scale) / scale;
            error += own * (point_row.impulse * compliance - point_row.preload);
            inverse_mass += own * compliance;
        }
    }
    let whole = taking_part.equals(center.x) & center.x.is_positive();
    let added = whole.keep((-error / inverse_mass).max(-least));
    for i in 0..N {
        point_rows[i].impulse += point_rows[i].effective_mass.is_positive().keep(added);
    }
    *rates += response * added;
    center * added
}

impl PointLanes {
    /// The most by which the impulse can pass the resting one before the point yields.
    #[inline(always)]
    fn elastic_limit<I: Isa>(&self, isa: I, at: usize) -> Wide<I> {
        isa.load(&self.resting, at) + isa.load(&self.effective_mass, at) * YIELD_SPEED
    }
}

/// Lets the resting impulses follow the impulses for a substep. An open point has none.
#[inline(always)]
pub(super) fn update_resting_impulses<I: Isa, P: PointSet>(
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
pub(super) struct NormalMode {
    /// Whether closed points are springs, as in the biased pass, and not rigid, as in the relaxing one.
    pub springs: bool,
    /// Whether the springs push overlap out. They do on mechanisms, whose bodies cannot be moved one by one.
    pub pushes_out: bool,
    /// Whether any lane has restitution.
    pub bouncy: bool,
}

/// Each point's row, from its separation.
#[inline(always)]
fn point_rows<I: Isa, P: PointSet, const N: usize>(
    block: &ContactBlock<P>,
    at: usize,
    timing: &Timing,
    mode: NormalMode,
    rates: WideVec3<I>,
) -> [PointRow<I>; N] {
    let (isa, zero, scale) = (rates.x.isa(), rates.x.constant(0.0), timing.contact_scale);
    let (mut point_rows, skin) = ([PointRow::rigid(zero, zero, zero); N], isa.load(&block.skin, at));
    // A contact on a mechanism need not yield. Its effective mass is exact, so it stops an impact at once.
    let yielding = if mode.pushes_out { 0.0 } else { YIELD_FRACTION * timing.pace };
    for i in 0..N {
        let (point, point_row) = (&block.patch.points()[i], &mut point_rows[i]);
        let separation = isa.load(&point.separation, at);
        let closed = separation.le(skin);
        (point_row.effective_mass, point_row.impulse) =
            (isa.load(&point.effective_mass, at), isa.load(&point.impulse, at));
        point_row.bias = (!closed).keep(separation * timing.inverse_substep);
        if mode.springs {
            let resting = isa.load(&point.resting, at);
            let beyond = (point_row.impulse - resting - point.elastic_limit(isa, at)).at_least(0.0);
            (point_row.soft, point_row.preload) = (closed, resting * ((1.0 - scale) / scale) - beyond * yielding);
        }
        if mode.pushes_out && mode.springs {
            let push = ((separation + skin).at_most(0.0) * MECHANISM_PUSH_RATE).at_least(-MAX_PUSH_SPEED);
            point_row.bias = closed.select(push, point_row.bias);
        }
        if mode.bouncy && !mode.springs {
            // Stopping a point that is about to hit, or has just done so, would take the speed that it is to bounce
            // with.
            let is_fast = point.value_of(at, P::MULTI_POINT, rates).lt(-isa.load(&block.rare.bounce_speed, at));
            let waits =
                is_fast & isa.load(&block.rare.restitution, at).is_positive() & !point_row.impulse.is_positive();
            point_row.effective_mass = (!waits).keep(point_row.effective_mass);
        }
    }
    point_rows
}

/// The rest of a sweep over four points, after its centre row. Each point waits for the one before it, so a pass gives
/// several registers their turns at one point before it goes on to the next, and the processor overlaps them.
#[derive(Clone, Copy)]
pub(super) struct Sweep<I: Isa> {
    point_rows: [PointRow<I>; 4],
    rates: WideVec3<I>,
}

impl<I: Isa> Sweep<I> {
    /// Solves a block's points, or if it has four only begins to, and leaves the `rest`. Returns the summed impulse that
    /// it has added.
    #[inline(always)]
    pub fn begin<P: PointSet>(
        block: &mut ContactBlock<P>,
        (at, points): (usize, usize),
        (timing, mode): (&Timing, NormalMode),
        mut rates: WideVec3<I>,
        rest: &mut Option<Self>,
    ) -> WideVec3<I> {
        match points {
            _ if !P::MULTI_POINT => solve::<I, P, 1>(block, at, timing, mode, rates),
            2 => solve::<I, P, 2>(block, at, timing, mode, rates),
            _ => {
                let mut point_rows = point_rows(block, at, timing, mode, rates);
                let sum =
                    center_row(block, at, &mut point_rows, mode.springs.then_some(timing.contact_scale), &mut rates);
                *rest = Some(Self { point_rows, rates });
                sum
            }
        }
    }

    /// Adds the change of a point's impulse to `sum`. `scale` is `σ`, if closed points are springs.
    #[inline(always)]
    pub fn solve_point<P: PointSet>(
        &mut self,
        block: &mut ContactBlock<P>,
        (at, index): (usize, usize),
        scale: Option<f32>,
        sum: &mut WideVec3<I>,
    ) {
        let (mut row, mut rates) = (self.point_rows[index], self.rates);
        solve_point(block, at, index, &mut row, scale, &mut rates, sum);
        row.impulse.store(&mut block.patch.points_mut()[index].impulse, at);
        if index + 1 < self.point_rows.len() {
            self.rates = rates;
        }
    }
}

/// Solves a block's first `N` points against their separations. Returns the summed impulse that was added.
#[inline(always)]
pub(super) fn solve<I: Isa, P: PointSet, const N: usize>(
    block: &mut ContactBlock<P>,
    at: usize,
    timing: &Timing,
    mode: NormalMode,
    mut rates: WideVec3<I>,
) -> WideVec3<I> {
    let (isa, scale) = (rates.x.isa(), timing.contact_scale);
    let mut point_rows = point_rows::<I, P, N>(block, at, timing, mode, rates);
    let mut sum = sweep(block, at, &mut point_rows, mode.springs.then_some(scale), &mut rates);
    if P::MULTI_POINT && mode.pushes_out && !mode.springs {
        let mut deep = isa.splat(0.0).is_positive();
        for i in 0..N {
            let separation = isa.load(&block.patch.points()[i].separation, at);
            deep = deep | (separation.lt(isa.splat(-DEEP_OVERLAP)) & point_rows[i].effective_mass.is_positive());
        }
        // A single point is exact after one sweep. More would only change its rounding, depending on its neighbours.
        deep = deep & isa.load(block.patch.spread().point_count(), at).is_positive();
        if deep.any() {
            for i in 0..N {
                point_rows[i].effective_mass = deep.keep(point_rows[i].effective_mass);
            }
            for _ in 0..DEEP_SWEEPS {
                sum += sweep(block, at, &mut point_rows, None, &mut rates);
            }
        }
    }
    for i in 0..N {
        point_rows[i].impulse.store(&mut block.patch.points_mut()[i].impulse, at);
    }
    sum
}
