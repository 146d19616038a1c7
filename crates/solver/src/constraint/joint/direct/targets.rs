//! The speeds that the rows aim for.

use drystone_geom::simd::{Isa, Wide};

use super::Parts;
use crate::batch::{Stepping, Timing};
use crate::constraint::joint::compile::{ENDLESS, Kind};
use crate::constraint::joint::element::ElementLanes;
use crate::constraint::rows::RowState;
use crate::mechanism::FLOOR;

/// The part of an old error that a substep mends. All of it would ring, since a mended error is itself a curved path.
pub(super) const MENDED: f32 = 0.5;
/// An error is mended no faster than this, in m/s or rad/s.
const MOST_MENDING_SPEED: f32 = 3.0;

/// Mending a greater error than this, in metres or radians, turns the bodies so far in a substep that relaxing could
/// not take all the speed back.
const WIDE_ERROR: f32 = 5e-4;

/// What a solve is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aim {
    /// Moving the bodies through a substep, and mending their errors.
    Mend,
    /// The same, with the errors left as they are.
    Move,
    /// Taking out the speed at the locks and stops, once the bodies have moved.
    Relax,
}

/// Sets the biases, and flags the lanes with a wide error.
#[inline(always)]
pub(crate) fn set_targets<I: Isa>(isa: I, step: &Stepping, aim: Aim, parts: &mut Parts) {
    let (biased, rate) = (aim != Aim::Relax, if aim == Aim::Mend { MENDED * step.timing.correction_rate } else { 0.0 });
    let (timing, zero) = (&step.timing, isa.splat(0.0));
    for ((lanes, block), (row_lanes, rows)) in parts.selected() {
        rows.flagged = 0;
        for at in (0..usize::from(row_lanes.count)).step_by(I::LANES) {
            let mut widest = zero;
            for k in 0..3 {
                let (row, value) = (&mut rows.rows[k], isa.load(&block.values[k], at));
                zero.store(&mut block.curvatures[k], at);
                // Counted from zero, the factor's compliance shares a load among redundant rows and bounds it.
                (if aim == Aim::Mend { zero } else { isa.load(&row.impulse, at) }).store(&mut row.rest_impulse, at);
                if k < lanes.kind.locked_rows() {
                    row.set_biases(at, [mending(rate, value); 2]);
                    widest = widest.max(value.abs());
                }
            }
            for index in 0..lanes.kind.len() {
                let ((kind, first), element) = (lanes.kind.element(index), &block.elements[index]);
                let (row, value) = (&mut rows.rows[first], isa.load(&block.values[first], at));
                match kind {
                    Kind::Drive(_) if biased => {
                        aim_drive(timing, element, row, at, value, isa.load(&rows.mechanism_floor, at))
                    }
                    Kind::Limit(_) => {
                        widest = widest.max(aim_limit(timing, element, row, at, value, biased.then_some(rate)))
                    }
                    _ => {}
                }
            }
            rows.flagged |=
                (widest.gt(isa.splat(WIDE_ERROR)) & !isa.load(&block.broken, at).is_positive()).bits() << at;
        }
    }
}

#[inline(always)]
fn mending<I: Isa>(rate: f32, error: Wide<I>) -> Wide<I> {
    (error * rate).at_least(-MOST_MENDING_SPEED).at_most(MOST_MENDING_SPEED)
}

impl RowState {
    #[inline(always)]
    fn set_biases<I: Isa>(&mut self, at: usize, biases: [Wide<I>; 2]) {
        biases[0].store(&mut self.biases[0], at);
        biases[1].store(&mut self.biases[1], at);
    }
}

#[inline(always)]
fn aim_drive<I: Isa>(
    timing: &Timing,
    element: &ElementLanes,
    row: &mut RowState,
    at: usize,
    value: Wide<I>,
    pivot_floor: Wide<I>,
) {
    let isa = value.isa();
    // A drive may close half of the gap to its own stop, and there press with the impulse that would give its whole
    // mechanism 1 m/s or 1 rad/s. That keeps a spring's preload, and a motor of any strength out of the stop.
    let pressing = isa.load(&row.compliance, at) * pivot_floor.recip_or_zero() * FLOOR;
    let [slowest, fastest] = element.approach_speeds(at, value, timing.inverse_substep);
    let wanted = element.wanted_speed(at, value, timing.substep).min(fastest + pressing).max(slowest - pressing);
    row.set_biases(at, [-wanted; 2]);
    // Behind a limit a drive is redundant. Its force must still build up, or it could never lift a load off the stop.
    isa.load(&row.impulse, at).store(&mut row.rest_impulse, at);
}

/// `mending_rate` is `None` for relaxing. Returns how far a hard limit is overrun.
#[inline(always)]
fn aim_limit<I: Isa>(
    timing: &Timing,
    element: &ElementLanes,
    row: &mut RowState,
    at: usize,
    value: Wide<I>,
    mending_rate: Option<f32>,
) -> Wide<I> {
    let (isa, zero) = (value.isa(), value.constant(0.0));
    let (low, high) = (isa.load(&element.range[0], at), isa.load(&element.range[1], at));
    let (soft, locked, side) = (isa.load(&element.mode, at).is_positive(), low.ge(high), isa.load(&row.side, at));
    let spring_rate = isa.load(&element.stiffness, at) * element.drag(isa, at, timing.substep).recip_or_zero();
    let mut biases = [zero; 2];
    for (end, (stop, sign)) in [(low, 1.0), (high, -1.0)].into_iter().enumerate() {
        let room = (value - stop) * sign;
        let open = room.is_positive() & !locked;
        let bias = if let Some(rate) = mending_rate {
            open.select(room * timing.inverse_substep, soft.select(room * spring_rate, mending(rate, room)))
        } else {
            let arrived = (side * sign).is_positive() | !open;
            soft.select(isa.load(&row.biases[end], at) * sign, arrived.select(zero, isa.splat(ENDLESS)))
        };
        biases[end] = bias * sign;
    }
    row.set_biases(at, biases);
    (!soft).keep((low - value).max(value - high))
}
