//! The passes between the bodies and their rows.
//!
//! ```text
//! update_responses   K = J M⁻¹ Jᵀ
//! find_residuals     r = J v + b + Γ λ + R (λ − λ_rest)      R is the compliance that the factor adds
//! apply              v ← v + M⁻¹ Jᵀ Δλ
//! ```

use drystone_geom::simd::{Isa, WideSym3, WideVec3};

use super::{RowBlock, RowLanes, combine};
use crate::batch::{StepContext, column};
use crate::tolerances::REDUNDANT_RESPONSE;

/// Brings the responses up to the Jacobians and the bodies' present inertias.
#[inline(always)]
pub(crate) fn update_responses<I: Isa>(isa: I, step: &StepContext, plan: &[RowLanes], blocks: &mut [RowBlock]) {
    const PAIRS: [(usize, usize); 6] = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)];
    for (block, lanes) in blocks.iter_mut().zip(plan).filter(|(block, _)| block.selection.bits != 0) {
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let (mut response, mut turning) = ([isa.splat(0.0); 6], isa.splat(0.0));
            for (side, jacobian) in block.jacobians.iter_mut().enumerate() {
                let inverse = column::inverse_inertia(step.inertias.gather(isa, (&lanes.ends, side), at));
                turning += inverse.xx + inverse.yy + inverse.zz;
                for row in 0..3 {
                    (inverse * WideVec3::load(isa, &jacobian.angular[row], at)).store(&mut jacobian.spin[row], at);
                }
                for k in 0..6 {
                    let (i, j) = PAIRS[k];
                    response[k] +=
                        WideVec3::load(isa, &jacobian.angular[i], at).dot(WideVec3::load(isa, &jacobian.spin[j], at));
                    if lanes.linear {
                        let gained = WideVec3::load(isa, &jacobian.linear[j], at).scaled_by(WideVec3::load(
                            isa,
                            &jacobian.inverse_mass,
                            at,
                        ));
                        response[k] += WideVec3::load(isa, &jacobian.linear[i], at).dot(gained);
                    }
                }
            }
            WideSym3::new(response).store(&mut block.response, at);
            // A load may have raised these two bodies' inertia past that of their whole mechanism.
            let floor = isa.load(&block.mechanism_min_pivot, at);
            (if lanes.linear { floor } else { floor.min(turning * (REDUNDANT_RESPONSE / 3.0)) })
                .store(&mut block.min_pivot, at);
        }
    }
}

/// Sets each row's residual to `u + b + Γ λ`, with the factor's own compliance.
#[inline(always)]
pub(crate) fn find_residuals<I: Isa>(isa: I, step: &StepContext, plan: &[RowLanes], blocks: &mut [RowBlock]) {
    for (block, lanes) in blocks.iter_mut().zip(plan).filter(|(block, _)| block.selection.bits != 0) {
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let speeds = block.speeds(isa, step.velocities, lanes, at);
            for k in 0..3 {
                let row = &mut block.rows[k];
                let (impulse, side) = (isa.load(&row.impulse, at), isa.load(&row.side, at));
                let bias = side.is_positive().select(isa.load(&row.biases[0], at), isa.load(&row.biases[1], at));
                let give = isa.load(&row.compliance, at) * impulse
                    + isa.load(&row.regularization, at) * (impulse - isa.load(&row.rest_impulse, at));
                side.abs().is_positive().keep(speeds[k] + bias + give).store(&mut row.residual, at);
            }
        }
    }
}

/// What the bodies are given.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Apply {
    /// The whole impulse.
    WarmStart,
    /// The change, which is also added to the impulse.
    Solution,
    /// A change that the impulse has already had.
    Correction,
}

/// Changes the velocities by the selected rows.
#[inline(always)]
pub(crate) fn apply<I: Isa>(isa: I, step: &StepContext, (plan, what): (&[RowLanes], Apply), blocks: &mut [RowBlock]) {
    let zero = WideVec3::zero(isa);
    for (block, lanes) in blocks.iter_mut().zip(plan).filter(|(block, _)| block.selection.bits != 0) {
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let mut given = block.impulses(isa, at);
            if what != Apply::WarmStart {
                let selected = isa.load(&block.selection.lanes, at).is_positive();
                for k in 0..3 {
                    let (row, old) = (&mut block.rows[k], given[k]);
                    given[k] = isa.load(&row.change, at);
                    if what == Apply::Solution {
                        selected.select(old + given[k], old).store(&mut row.impulse, at);
                    }
                    zero.x.store(&mut row.change, at);
                }
            }
            let mut changes = [[zero; 2]; 2];
            for (change, jacobian) in changes.iter_mut().zip(&block.jacobians) {
                if lanes.linear {
                    change[0] =
                        combine(&jacobian.linear, at, given).scaled_by(WideVec3::load(isa, &jacobian.inverse_mass, at));
                }
                change[1] = combine(&jacobian.spin, at, given);
            }
            step.velocities.add_in_order(&lanes.ends, at, block.selection.bits, changes);
        }
    }
}
