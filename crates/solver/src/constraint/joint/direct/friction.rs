//! The slight viscous friction in the joints of a passive ragdoll.
//!
//! An exact joint loses nothing, so a fallen ragdoll's foot would swing for ever and keep it awake. The torque is
//! `−k I (ω₁ − ω₀)`, where `I` is less than the pair's reduced moment about any axis. So it can be applied without a
//! solve, only ever takes energy, and keeps the ragdoll's angular momentum.

use drystone_geom::math::Bounded;
use drystone_geom::simd::{Isa, WideSym3, WideVec3};

use super::JointRowBlocks;
use crate::batch::{StepContext, column, mask_of};
use crate::tolerances::{MAX_RAGDOLL_FRICTION, RAGDOLL_FRICTION_RATE};

/// Reads the baselines, and changes the velocities.
#[inline(always)]
pub(crate) fn apply_friction<I: Isa>(isa: I, step: &StepContext, (): (), joint_rows: &mut JointRowBlocks) {
    let (zero, share) =
        (WideVec3::zero(isa), (RAGDOLL_FRICTION_RATE * step.timing.substep).at_most(MAX_RAGDOLL_FRICTION));
    for ((lanes, block), (row_lanes, _)) in joint_rows.selected().filter(|((lanes, _), _)| lanes.friction_lanes != 0) {
        for at in (0..usize::from(row_lanes.count)).step_by(I::LANES) {
            let ([a, b], mut inverses) =
                (step.baselines.motions(isa, &row_lanes.ends, at, false), [WideSym3::new([zero.x; 6]); 2]);
            for side in 0..2 {
                inverses[side] = column::inverse_inertia(step.inertias.gather(isa, (&row_lanes.ends, side), at));
            }
            let both = inverses[0] + inverses[1];
            let acts = mask_of(isa, lanes.friction_lanes >> at) & !isa.load(&block.broken, at).is_positive();
            let torque = (a.angular - b.angular) * acts.keep((both.xx + both.yy + both.zz).recip_or_zero() * share);
            (WideVec3::load(isa, &block.friction, at) + torque).store(&mut block.friction, at);
            step.velocities.add_in_order(
                &row_lanes.ends,
                at,
                lanes.friction_lanes,
                [[zero, -(inverses[0] * torque)], [zero, inverses[1] * torque]],
            );
        }
    }
}
