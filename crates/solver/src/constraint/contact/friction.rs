//! Coulomb friction for a whole patch: one twist row, two sliding rows at its centre, and rolling resistance.
//!
//! With `λᵢ` the points' normal impulses, `rᵢ` their distances from the centre, `μ` the coefficient of friction, and
//! `s` the speeds of the [rows](super::row) in question:
//!
//! ```text
//! twist      λ ← λ − s / K                     |λ| ≤ μ Σ λᵢ rᵢ
//! sticking   λ ← λ − K⁻¹ s                     if that gives |λ| ≤ μ Σ λᵢ; K is 2 × 2
//! slipping   λ ← λ − s / max(K₁₁, K₂₂)         cut to the length μ Σ λᵢ
//! rolling    λ ← λ − (I₀⁻¹ + I₁⁻¹)⁻¹ (ω₁ − ω₀)   cut to the length (rolling arm) × Σ λᵢ
//! ```
//!
//! The sliding speeds are counted from the surface velocity, if there is one. The bodies are not read again between the
//! normal, twist and sliding rows. Instead, the off-diagonal entries of the contact's response carry the effect of each
//! row's impulse on the speeds of the later ones.

use drystone_geom::simd::{Isa, Wide, WideVec3};

use super::EXTRAS;
use super::block::{ContactBlock, ContactLanes, PointSet, each_point};
use crate::batch::pseudo_inverse;

/// The speeds that friction acts on, from before the normal rows were solved.
#[derive(Clone, Copy)]
pub(super) struct Sliding<I: Isa> {
    pub along: [Wide<I>; 2],
    pub twist: Wide<I>,
}

/// Solves friction after the points have added `pressed` to the normal and tilt rows. Returns the impulse and the
/// torque of both together.
///
/// In a round of restitution, `impact` has the points' impulses in that round. Friction is then bounded by those, and
/// neither reads nor changes the accumulated impulses that make the warm start.
#[inline(always)]
pub(super) fn solve<I: Isa, P: PointSet>(
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
    sliding: Sliding<I>,
    pressed: WideVec3<I>,
    impact: Option<[Wide<I>; 4]>,
) -> [WideVec3<I>; 2] {
    let isa = pressed.x.isa();
    let friction = isa.load(&block.friction, at);
    let [mut impulse, mut torque] = block.normal_wrench(isa, at, pressed);
    let mut along = sliding.along;
    for k in 0..2 {
        along[k] += isa.load(&block.slide_by_normal[k], at) * pressed.x;
        if lanes.flags & EXTRAS != 0 {
            along[k] -= isa.load(&block.rare.surface_velocity[k], at);
        }
    }
    let (zero, lasts) = (isa.splat(0.0), impact.is_none());
    let (mut pressure, mut limit) = (zero, zero);
    each_point!(lanes, |i| {
        let point = &block.patch.points()[i];
        let impulse = match impact {
            Some(impact) => impact[i],
            None => isa.load(&point.impulse, at),
        };
        pressure = if i == 0 { impulse } else { pressure + impulse };
        if P::MULTI_POINT {
            limit += impulse * isa.load(&point.distance, at);
        }
    });

    if P::MULTI_POINT {
        let limit = limit * friction;
        let speed = sliding.twist + WideVec3::load(isa, &block.patch.spread().twist_by_normal, at).dot(pressed);
        let old = if lasts { isa.load(&block.patch.spread().twist_impulse, at) } else { zero };
        let new = (old - isa.load(&block.patch.spread().twist_mass, at) * speed).max(-limit).min(limit);
        if lasts {
            new.store(&mut block.patch.spread_mut().twist_impulse, at);
        }
        let turned = WideVec3::new(pressed.y, pressed.z, new - old);
        for k in 0..2 {
            along[k] += WideVec3::load(isa, &block.patch.spread().slide_by_turn[k], at).dot(turned);
        }
        torque += WideVec3::load(isa, &block.normal, at) * turned.z;
    }

    let limit = pressure * friction;
    let old =
        if lasts { [isa.load(&block.slide_impulse[0], at), isa.load(&block.slide_impulse[1], at)] } else { [zero; 2] };
    let [m11, m12, m22] = &block.slide_mass;
    let (m11, m12, m22) = (isa.load(m11, at), isa.load(m12, at), isa.load(m22, at));
    let stuck = [old[0] - (m11 * along[0] + m12 * along[1]), old[1] - (m12 * along[0] + m22 * along[1])];
    let holds = (stuck[0] * stuck[0] + stuck[1] * stuck[1]).le(limit * limit);
    // Clamping `stuck` would lean the friction toward the heavier direction, and a sliding plank would veer.
    let slip_mass = isa.load(&block.slip_mass, at);
    let slipping = [old[0] - slip_mass * along[0], old[1] - slip_mass * along[1]];
    let size = (slipping[0] * slipping[0] + slipping[1] * slipping[1]).sqrt();
    let scale = size.gt(limit).select(limit / size, isa.splat(1.0));
    let tangents = block.tangents(isa, at);
    for k in 0..2 {
        let new = holds.select(stuck[k], slipping[k] * scale);
        if lasts {
            new.store(&mut block.slide_impulse[k], at);
        }
        impulse += tangents[k] * (new - old[k]);
    }
    [impulse, torque]
}

/// The sum of the points' impulses.
#[inline(always)]
pub(super) fn pressure<I: Isa, P: PointSet>(
    isa: I,
    block: &ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
) -> Wide<I> {
    let mut sum = isa.load(&block.patch.points()[0].impulse, at);
    each_point!(lanes, |i| {
        if i > 0 {
            sum += isa.load(&block.patch.points()[i].impulse, at);
        }
    });
    sum
}

/// The torque to add against the relative `spin`.
#[inline(always)]
pub(super) fn resist_rolling<I: Isa, P: PointSet>(
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
    spin: WideVec3<I>,
) -> WideVec3<I> {
    let isa = spin.x.isa();
    let mut response = block.inverse_inertia(isa, 1, at);
    if !lanes.support {
        response = response + block.inverse_inertia(isa, 0, at);
    }
    let limit = pressure(isa, block, lanes, at) * isa.load(&block.rare.rolling_arm, at);
    let old = WideVec3::load(isa, &block.rare.rolling_impulse, at);
    let wanted = old - pseudo_inverse(response) * spin;
    let size = wanted.length();
    let new = wanted * size.gt(limit).select(limit / size, limit.is_positive().keep(isa.splat(1.0)));
    new.store(&mut block.rare.rolling_impulse, at);
    new - old
}
