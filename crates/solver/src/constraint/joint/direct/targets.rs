//! The biases of the rows, which are the speeds that they aim for with the sign changed.
//!
//! The table in the [parent module](super) gives each one. A hard row's error is corrected by Baumgarte stabilisation,
//! at a capped speed.

use drystone_geom::simd::{Isa, Wide};

use super::JointRowBlocks;
use crate::batch::{StepContext, Timing};
use crate::constraint::joint::compile::ElementKind;
use crate::constraint::joint::element::ElementLanes;
use crate::constraint::rows::RowState;
use crate::tolerances::{BAUMGARTE_FACTOR, ENDLESS, LARGE_JOINT_ERROR, MAX_CORRECTION_SPEED, REDUNDANT_RESPONSE};

/// What a solve is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SolveGoal {
    /// Moving the bodies through a substep, and correcting their errors.
    Correct,
    /// The same, with the errors left as they are.
    Move,
    /// Taking out the speed at the locks and stops, once the bodies have moved.
    Relax,
}

/// Sets the biases, and flags the lanes with a large error.
#[inline(always)]
pub(crate) fn set_targets<I: Isa>(isa: I, step: &StepContext, goal: SolveGoal, joint_rows: &mut JointRowBlocks) {
    let (biased, rate) = (
        goal != SolveGoal::Relax,
        if goal == SolveGoal::Correct { BAUMGARTE_FACTOR * step.timing.correction_rate } else { 0.0 },
    );
    let (timing, zero) = (&step.timing, isa.splat(0.0));
    for ((lanes, block), (row_lanes, rows)) in joint_rows.selected() {
        rows.flagged = 0;
        for at in (0..usize::from(row_lanes.count)).step_by(I::LANES) {
            let mut widest = zero;
            for k in 0..3 {
                let (row, value) = (&mut rows.rows[k], isa.load(&block.values[k], at));
                zero.store(&mut block.curvatures[k], at);
                // The compliance that the factor adds to a redundant row acts on `λ − rest_impulse`. While errors are
                // corrected it is counted from zero, which shares a load among such rows and keeps it bounded.
                (if goal == SolveGoal::Correct { zero } else { isa.load(&row.impulse, at) })
                    .store(&mut row.rest_impulse, at);
                if k < lanes.kind.locked_rows() {
                    row.set_biases(at, [correction(rate, value); 2]);
                    widest = widest.max(value.abs());
                }
            }
            for index in 0..lanes.kind.len() {
                let ((kind, first), element) = (lanes.kind.element(index), &block.elements[index]);
                let (row, value) = (&mut rows.rows[first], isa.load(&block.values[first], at));
                match kind {
                    ElementKind::Drive(_) if biased => {
                        set_drive_bias(timing, element, row, at, value, isa.load(&rows.mechanism_min_pivot, at))
                    }
                    ElementKind::Limit(_) => {
                        widest = widest.max(set_limit_biases(timing, element, row, at, value, biased.then_some(rate)))
                    }
                    _ => {}
                }
            }
            rows.flagged |=
                (widest.gt(isa.splat(LARGE_JOINT_ERROR)) & !isa.load(&block.broken, at).is_positive()).bits() << at;
        }
    }
}

#[inline(always)]
fn correction<I: Isa>(rate: f32, error: Wide<I>) -> Wide<I> {
    (error * rate).at_least(-MAX_CORRECTION_SPEED).at_most(MAX_CORRECTION_SPEED)
}

impl RowState {
    #[inline(always)]
    fn set_biases<I: Isa>(&mut self, at: usize, biases: [Wide<I>; 2]) {
        biases[0].store(&mut self.biases[0], at);
        biases[1].store(&mut self.biases[1], at);
    }
}

#[inline(always)]
fn set_drive_bias<I: Isa>(
    timing: &Timing,
    element: &ElementLanes,
    row: &mut RowState,
    at: usize,
    value: Wide<I>,
    min_pivot: Wide<I>,
) {
    let isa = value.isa();
    // A drive may close half of the gap to its own stop, and there press with the impulse that would give its whole
    // mechanism 1 m/s or 1 rad/s. That keeps a spring's preload, and a motor of any strength out of the stop.
    let pressing = isa.load(&row.compliance, at) * min_pivot.recip_or_zero() * REDUNDANT_RESPONSE;
    let [slowest, fastest] = element.approach_speeds(at, value, timing.inverse_substep);
    let wanted = element.wanted_speed(at, value, timing.substep).min(fastest + pressing).max(slowest - pressing);
    row.set_biases(at, [-wanted; 2]);
    // Behind a limit a drive is redundant. Its force must still build up, or it could never lift a load off the stop.
    isa.load(&row.impulse, at).store(&mut row.rest_impulse, at);
}

/// `correction_rate` is `None` for relaxing. Returns how far a hard limit is overrun.
#[inline(always)]
fn set_limit_biases<I: Isa>(
    timing: &Timing,
    element: &ElementLanes,
    row: &mut RowState,
    at: usize,
    value: Wide<I>,
    correction_rate: Option<f32>,
) -> Wide<I> {
    let (isa, zero) = (value.isa(), value.constant(0.0));
    let (low, high) = (isa.load(&element.range[0], at), isa.load(&element.range[1], at));
    let (soft, locked, side) = (element.is_soft(isa, at), low.ge(high), isa.load(&row.side, at));
    let spring_rate = isa.load(&element.stiffness, at) * element.drag(isa, at, timing.substep).recip_or_zero();
    let mut biases = [zero; 2];
    for (end, (stop, sign)) in [(low, 1.0), (high, -1.0)].into_iter().enumerate() {
        let room = (value - stop) * sign;
        let open = room.is_positive() & !locked;
        let bias = if let Some(rate) = correction_rate {
            open.select(room * timing.inverse_substep, soft.select(room * spring_rate, correction(rate, room)))
        } else {
            let arrived = (side * sign).is_positive() | !open;
            soft.select(isa.load(&row.biases[end], at) * sign, arrived.select(zero, isa.splat(ENDLESS)))
        };
        biases[end] = bias * sign;
    }
    row.set_biases(at, biases);
    (!soft).keep((low - value).max(value - high))
}
