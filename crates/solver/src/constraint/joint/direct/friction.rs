//! The slight viscous friction in the joints of a limp figure.
//!
//! An exact joint loses nothing, so a fallen ragdoll's foot would swing for ever and keep it awake. The torque is
//! `−k I (ω₁ − ω₀)`, where `I` is less than the pair's reduced moment about any axis. So it can be applied without a
//! solve, only ever takes energy, and keeps the figure's angular momentum.

use drystone_geom::math::Bounded;
use drystone_geom::simd::{Isa, WideSym3, WideVec3};

use super::Parts;
use crate::batch::{Stepping, mask_of};

/// `k`, in 1/s.
const RATE: f32 = 20.0;
/// The most of `k h`, which leaves room for a body with many joints.
const MOST_PER_SUBSTEP: f32 = 0.1;

/// Reads the baselines, and changes the velocities.
#[inline(always)]
pub(crate) fn rub<I: Isa>(isa: I, step: &Stepping, (): (), parts: &mut Parts) {
    let (zero, share) = (WideVec3::zero(isa), (RATE * step.timing.substep).at_most(MOST_PER_SUBSTEP));
    for ((lanes, block), (row_lanes, _)) in parts.selected().filter(|((lanes, _), _)| lanes.rubbing != 0) {
        for at in (0..usize::from(row_lanes.count)).step_by(I::LANES) {
            let ([a, b], mut inverses) =
                (step.baselines.motions(isa, &row_lanes.ends, at, false), [WideSym3::new([zero.x; 6]); 2]);
            for side in 0..2 {
                let [xx, yy, zz, xy, xz, yz, ..] = step.inertias.gather(isa, (&row_lanes.ends, side), at);
                inverses[side] = WideSym3::new([xx, yy, zz, xy, xz, yz]);
            }
            let both = inverses[0] + inverses[1];
            let acts = mask_of(isa, lanes.rubbing >> at) & !isa.load(&block.broken, at).is_positive();
            let torque = (a.angular - b.angular) * acts.keep((both.xx + both.yy + both.zz).recip_or_zero() * share);
            (WideVec3::load(isa, &block.friction, at) + torque).store(&mut block.friction, at);
            step.velocities.add_in_order(
                &row_lanes.ends,
                at,
                lanes.rubbing,
                [[zero, -(inverses[0] * torque)], [zero, inverses[1] * torque]],
            );
        }
    }
}
