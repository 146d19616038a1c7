//! Fills blocks from their joints' records.

use bytemuck::Zeroable;
use drystone_geom::simd::{BLOCK, Isa, Lanes, Wide, WideQuat, WideVec3};

use super::JointRowBlocks;
use crate::batch::StepContext;
use crate::constraint::joint::compile::{Coordinate, ElementKind};
use crate::constraint::joint::element::ElementLanes;
use crate::constraint::joint::frames::{center_offsets, start_frame};
use crate::constraint::rows::RowState;
use crate::tolerances::{AT_FORCE_CAP, AT_STOP, ENDLESS, UNBOUNDED};

/// Reads the frames and the elements, and leaves every row inactive.
#[inline(always)]
pub(crate) fn load<I: Isa>(isa: I, step: &StepContext, (): (), joint_rows: &mut JointRowBlocks) {
    for ((lanes, block), (row_lanes, rows)) in joint_rows.selected() {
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
                let inverse_mass = step.velocities.motion(isa, (ends, side), at, true).inverse_mass_per_axis();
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
                twist.store(&mut block.hinge_twist, at);
                turns.store(&mut block.hinge_turns, at);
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
/// For `for_drive_masses`, the set is the locks and the drives in acceleration mode, all rigid. The inverse of that
/// matrix has on its diagonal the mass that each of those drives has to move.
#[inline(always)]
pub(crate) fn start<I: Isa>(isa: I, step: &StepContext, for_drive_masses: bool, joint_rows: &mut JointRowBlocks) {
    let (substep, zero, one) = (step.timing.substep, isa.splat(0.0), isa.splat(1.0));
    for ((lanes, block), (row_lanes, rows)) in joint_rows.selected() {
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
                let (row, last) = (&mut rows.rows[first], x * substep);
                let drag = element.drag(isa, at, substep);
                if for_drive_masses {
                    (if matches!(kind, ElementKind::Drive(_)) {
                        element.is_acceleration_drive(isa, at).keep(one)
                    } else {
                        zero
                    })
                    .store(&mut row.side, at);
                } else if let ElementKind::Drive(coordinate) = kind {
                    // A drive moves no less than the two bodies beside it, also where another drive does the same.
                    let mass = isa
                        .load(&block.gain_scales[first], at)
                        .max(isa.load(&rows.response[first], at).recip_or_zero());
                    let compliance =
                        compliance(drag * element.is_acceleration_drive(isa, at).select(mass, one), substep);
                    let cap = (isa.load(&element.maximum_force, at) * substep).at_most(UNBOUNDED);
                    let most =
                        if coordinate == Coordinate::Distance { element.can_push(isa, at).keep(cap) } else { cap };
                    // A force comes back as an impulse only to within rounding.
                    let (high, low) = (last.ge(most * AT_FORCE_CAP), last.le(cap * -AT_FORCE_CAP));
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
                        element.is_soft(isa, at).keep(compliance(drag, substep)),
                    );
                }
            }
        }
    }
}

/// The compliance `Γ = 1 / (h D)` of a spring with the drag `D = d + h k`.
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
