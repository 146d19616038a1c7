//! The active set: which limits hold, and which drives are below their caps.
//!
//! The rows make a linear complementarity problem. With `r = J v + b + Γ λ`, each must end in one of three states:
//!
//! ```text
//! λ at its lower bound   and  r ≥ 0      not active
//! λ between its bounds   and  r = 0      active
//! λ at its upper bound   and  r ≤ 0      not active
//! ```

use drystone_geom::simd::Isa;

use super::{RowBlock, RowLanes};
use crate::batch::StepContext;
use crate::tolerances::ACTIVE_SET_TOLERANCE;

/// One round of block principal pivoting, after a solve. A row whose impulse has left its bounds is set to the bound,
/// with the difference in its `change`, and leaves the set. If `growing`, a row that could do better joins it.
///
/// Rounds that only shrink the set must end. In those, a capped drive that now pushes the wrong way lets go, so that
/// an unfinished solve does no work that the row would not.
#[inline(always)]
pub(crate) fn update_active_set<I: Isa>(
    isa: I,
    step: &StepContext,
    (plan, growing): (&[RowLanes], bool),
    blocks: &mut [RowBlock],
) {
    let (zero, one, tolerance) = (isa.splat(0.0), isa.splat(1.0), isa.splat(ACTIVE_SET_TOLERANCE));
    for (block, lanes) in blocks.iter_mut().zip(plan) {
        block.flagged = 0;
        if !lanes.bounded || block.selection.bits == 0 {
            continue;
        }
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let speeds = block.speeds(isa, step.velocities, lanes, at);
            let selected = isa.load(&block.selection.lanes, at).is_positive();
            for k in 0..3 {
                let row = &mut block.rows[k];
                let (impulse, side) = (isa.load(&row.impulse, at), isa.load(&row.side, at));
                let (least, most) = (isa.load(&row.bounds[0], at), isa.load(&row.bounds[1], at));
                let (upward, downward) = (isa.load(&row.biases[0], at), isa.load(&row.biases[1], at));
                let (one_way, active) = (upward.gt(downward), side.abs().is_positive());
                let floor = (one_way & side.is_positive()).select(zero, least);
                let ceiling = (one_way & side.lt(zero)).select(zero, most);
                let leaves = selected & active & (impulse.lt(floor) | impulse.gt(ceiling));

                let speed = speeds[k] + isa.load(&row.compliance, at) * impulse;
                let rises = selected & !active & (speed + upward).lt(-tolerance) & impulse.lt(most);
                let falls = selected & !active & (speed + downward).gt(tolerance) & impulse.gt(least);
                let (mut new, mut side) =
                    (leaves.select(impulse.max(floor).min(ceiling), impulse), (!leaves).keep(side));
                let mut changed = rises | falls;
                if growing {
                    side = rises.select(one, falls.select(-one, side));
                } else {
                    changed = (rises & impulse.lt(zero)) | (falls & impulse.is_positive());
                    new = (!changed).keep(new);
                }
                new.store(&mut row.impulse, at);
                (new - impulse).store(&mut row.change, at);
                side.store(&mut row.side, at);
                block.flagged |= (leaves | changed).bits() << at;
            }
        }
    }
}
