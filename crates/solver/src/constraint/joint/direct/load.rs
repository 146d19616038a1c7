//! Fills blocks from their joints' records.

use bytemuck::Zeroable;
use drystone_geom::simd::{BLOCK, Isa, Lanes, Wide, WideQuat, WideVec3};

use super::Parts;
use crate::batch::Stepping;
use crate::constraint::joint::compile::{Coordinate, ENDLESS, Kind};
use crate::constraint::joint::element::ElementLanes;
use crate::constraint::joint::frames::{center_offsets, start_frame};
use crate::constraint::rows::RowState;

/// Stands in for an impulse with no bound.
pub(super) const UNBOUNDED: f32 = 1e30;
/// A limit this near to its stop, in metres or radians, starts a step in the active set.
pub(super) const AT_STOP: f32 = 1e-4;

/// Reads the frames and the elements, and leaves every row inactive.
#[inline(always)]
pub(crate) fn load<I: Isa>(isa: I, step: &Stepping, (): (), parts: &mut Parts) {
    for ((lanes, block), (row_lanes, rows)) in parts.selected() {
        let (kind, ends) = (lanes.kind, &row_lanes.ends);
        center_offsets(step, &lanes.joints[..usize::from(row_lanes.count)], ends, &mut block.gap);
        (rows.rows, block.total, block.sums, block.friction, block.broken) = Zeroable::zeroed();
        (block.values, block.gain_scales) = (Zeroable::zeroed(), [Lanes([1.0; BLOCK]); 3]);
        for at in (0..usize::from(row_lanes.count)).step_by(I::LANES) {
            let mut anchors = [WideVec3::zero(isa); 2];
            for side in 0..2 {
                let frame = start_frame(isa, step, &lanes.joints, ends, side, at);
                anchors[side] = frame.anchor;
                frame.anchor.store(&mut block.anchors[side], at);
                frame.rotation().store(&mut block.rotations[side], at);
                let inverse_mass = step.velocities.motion(isa, (ends, side), at, true).mobility();
                inverse_mass.store(&mut rows.jacobians[side].inverse_mass, at);
            }
            let gap = WideVec3::load(isa, &block.gap, at) + (anchors[1] - anchors[0]);
            gap.store(&mut block.gap, at);
            if !kind.is_point() && !kind.is_distance() {
                anchors[0] += gap;
            }
            for side in 0..2 {
                let mut levers = WideVec3::splat(isa, glam::Vec3::ONE);
                if kind.linear {
                    let [.., x, y, z, w] = step.moments.gather(isa, (ends, side), at);
                    let arm = WideQuat::new(x, y, z, w).conjugate().rotate(anchors[side]);
                    let WideVec3 { x, y, z } = arm.scaled_by(arm);
                    levers = WideVec3::new((y + z).sqrt(), (x + z).sqrt(), (x + y).sqrt());
                }
                levers.store(&mut block.levers[side], at);
            }
            if kind.hinge().is_some() {
                let [_, _, _, twist, _, _, _, turns] = step.store.joint_readings.gather(isa, &lanes.joints, at);
                twist.store(&mut block.hinge[0], at);
                turns.store(&mut block.hinge[1], at);
            }
            for index in 0..kind.len() {
                block.elements[index].ids = lanes.elements[index];
                block.elements[index].load(isa, step.store.elements, kind.element(index).0, at);
            }
        }
    }
}

/// Gives measured rows their bounds, their compliance, the last step's impulses and a guess at the active set.
///
/// For `weighing`, the set is the locks and the drives in acceleration mode, all rigid. The inverse of that matrix has
/// on its diagonal the mass that each of those drives has to move.
#[inline(always)]
pub(crate) fn start<I: Isa>(isa: I, step: &Stepping, weighing: bool, parts: &mut Parts) {
    let (substep, zero, one) = (step.timing.substep, isa.splat(0.0), isa.splat(1.0));
    for ((lanes, block), (row_lanes, rows)) in parts.selected() {
        for at in (0..usize::from(row_lanes.count)).step_by(I::LANES) {
            for index in 0..lanes.kind.len() {
                let ((kind, first), element) = (lanes.kind.element(index), &block.elements[index]);
                let [x, y, z, ..] = step.store.element_forces.gather(isa, &element.ids, at);
                if !kind.is_row() {
                    for k in first..(first + kind.rows()).min(3) {
                        let direction = WideVec3::load(isa, &rows.directions(lanes.kind.linear)[k], at);
                        let bounds = [isa.splat(-UNBOUNDED), isa.splat(UNBOUNDED)];
                        rows.rows[k].start(at, direction.dot(WideVec3::new(x, y, z)) * substep, bounds, zero, one);
                    }
                    continue;
                }
                let (row, last, mode) = (&mut rows.rows[first], x * substep, isa.load(&element.mode, at).is_positive());
                let drag = element.drag(isa, at, substep);
                if weighing {
                    (if matches!(kind, Kind::Drive(_)) { mode.keep(one) } else { zero }).store(&mut row.side, at);
                } else if let Kind::Drive(coordinate) = kind {
                    // A drive moves no less than the two bodies beside it, also where another drive does the same.
                    let mass = isa
                        .load(&block.gain_scales[first], at)
                        .max(isa.load(&rows.response[first], at).recip_or_zero());
                    let compliance = compliance(drag * mode.select(mass, one), substep);
                    let cap = (isa.load(&element.aim[2], at) * substep).at_most(UNBOUNDED);
                    let most =
                        if coordinate == Coordinate::Distance { element.can_push(isa, at).keep(cap) } else { cap };
                    // A force comes back as an impulse only to within rounding.
                    let (high, low) = (last.ge(most * 0.999), last.le(cap * -0.999));
                    row.start(
                        at,
                        high.select(most, low.select(-cap, last)),
                        [-cap, most],
                        compliance,
                        (!(high | low)).keep(one),
                    );
                } else {
                    start_limit(
                        row,
                        element,
                        at,
                        isa.load(&block.values[first], at),
                        last,
                        mode.keep(compliance(drag, substep)),
                    );
                }
            }
        }
    }
}

/// `Γ`, from `d + h s`.
#[inline(always)]
pub(super) fn compliance<I: Isa>(drag: Wide<I>, substep: f32) -> Wide<I> {
    1.0 / (drag * substep).at_least(1.0 / ENDLESS)
}

#[inline(always)]
fn start_limit<I: Isa>(
    row: &mut RowState,
    element: &ElementLanes,
    at: usize,
    value: Wide<I>,
    last: Wide<I>,
    compliance: Wide<I>,
) {
    let (isa, one) = (value.isa(), value.constant(1.0));
    let (low, high) = (isa.load(&element.range[0], at), isa.load(&element.range[1], at));
    let (at_low, at_high) = (value.lt(low + AT_STOP), value.gt(high - AT_STOP));
    let downward = at_high & (!at_low | last.lt(isa.splat(0.0)));
    let side = downward.select(-one, (at_low | low.ge(high)).keep(one));
    row.start(
        at,
        low.ge(high).select(last, (last * side).at_least(0.0) * side),
        [one * -UNBOUNDED, one * UNBOUNDED],
        compliance,
        side,
    );
}

impl RowState {
    #[inline(always)]
    pub(super) fn start<I: Isa>(
        &mut self,
        at: usize,
        impulse: Wide<I>,
        bounds: [Wide<I>; 2],
        compliance: Wide<I>,
        side: Wide<I>,
    ) {
        impulse.store(&mut self.impulse, at);
        bounds[0].store(&mut self.bounds[0], at);
        bounds[1].store(&mut self.bounds[1], at);
        compliance.store(&mut self.compliance, at);
        side.store(&mut self.side, at);
    }
}
