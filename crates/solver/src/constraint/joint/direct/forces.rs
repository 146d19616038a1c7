//! What follows from the rows' impulses: geometric stiffness, and the forces that are reported and kept.

use drystone_geom::simd::{Isa, Row, WideVec3};

use super::JointRowBlocks;
use super::load::compliance;
use crate::batch::{StepContext, flush_tiny};
use crate::constraint::joint::compile::ElementKind;
use crate::constraint::rows::combine;
use crate::mechanism::softening;
use crate::tolerances::{AT_STOP, BAUMGARTE_FACTOR, MIN_ROPE_LENGTH, RETRY_INERTIA_RATIO, UNBOUNDED};

/// Adds to each body's load the turning stiffness that its joints' impulses give it about each principal axis, times
/// the substep: a force `F` at an arm `r` resists turning by up to `|F| |r × e|`.
#[inline(always)]
pub(crate) fn add_loads<I: Isa>(isa: I, step: &StepContext, (): (), joint_rows: &mut JointRowBlocks) {
    for ((_, block), (row_lanes, rows)) in joint_rows.selected() {
        for at in (0..usize::from(row_lanes.count)).step_by(I::LANES) {
            let [x, y, z] = rows.impulses(isa, at);
            let (size, zero) = (WideVec3::new(x, y, z).length(), WideVec3::zero(isa));
            let loads =
                [WideVec3::load(isa, &block.levers[0], at) * size, WideVec3::load(isa, &block.levers[1], at) * size];
            step.loads.add_in_order(&row_lanes.ends, at, rows.selection.bits, [[loads[0], zero], [loads[1], zero]]);
        }
    }
}

/// What [`damp_ropes`] does.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RopeDamping {
    Set,
    /// Sets the dampers, but lowers none.
    Raise,
    /// Flags the lanes that need more than [`RETRY_INERTIA_RATIO`] times what they have.
    Check,
}

/// Damps the sideways motion of taut ropes. A distance `l` under a tension `T` acts as a spring of stiffness `T / l`
/// across its length (geometric stiffness). That is too stiff for the substep if the bodies' reduced mass `μ` is small.
/// So the two spare rows of its block become dampers of `h T / l − μ / 4h`, where that is positive.
#[inline(always)]
pub(crate) fn damp_ropes<I: Isa>(isa: I, step: &StepContext, what: RopeDamping, joint_rows: &mut JointRowBlocks) {
    let timing = &step.timing;
    for ((lanes, block), (row_lanes, rows)) in joint_rows.selected() {
        rows.flagged = 0;
        for at in (0..usize::from(row_lanes.count) * usize::from(lanes.kind.is_distance())).step_by(I::LANES) {
            let [first, second] = &rows.jacobians;
            let inverse = WideVec3::load(isa, &first.inverse_mass, at) + WideVec3::load(isa, &second.inverse_mass, at);
            let inertial = inverse.x.max(inverse.y).max(inverse.z).recip_or_zero() * (0.25 * timing.inverse_substep);
            let (tension, length) = (-isa.load(&rows.rows[0].impulse, at), isa.load(&block.values[0], at));
            let intact = !isa.load(&block.broken, at).is_positive();
            let mut needed = intact.keep((tension / length.at_least(MIN_ROPE_LENGTH) - inertial).at_least(0.0));
            let (was_on, old) =
                (isa.load(&rows.rows[1].side, at).abs().is_positive(), isa.load(&rows.rows[1].compliance, at));
            let present = was_on.keep(timing.inverse_substep / old);
            if what == RopeDamping::Check {
                rows.flagged |= (needed + inertial).gt((present + inertial) * RETRY_INERTIA_RATIO).bits() << at;
                continue;
            }
            if what == RopeDamping::Raise {
                needed = needed.max(present);
            }
            let (selected, on) = (isa.load(&rows.selection.lanes, at).is_positive(), needed.is_positive());
            for row in &mut rows.rows[1..] {
                let side = selected.select(on.keep(isa.splat(1.0)), isa.load(&row.side, at));
                let (bound, impulse) = (side.abs() * UNBOUNDED, (!selected).keep(isa.load(&row.impulse, at)));
                row.start(at, impulse, [-bound, bound], selected.select(compliance(needed, timing.substep), old), side);
            }
        }
    }
}

/// Adds a substep's impulses to the step's sums, and clears those of the joints that broke in it. After a `bounce`, it
/// sums only what the bounce added, and then takes that out of the rows again, since it must not be part of the warm
/// start.
#[inline(always)]
pub(crate) fn accumulate<I: Isa>(isa: I, _: &StepContext, bounce: bool, joint_rows: &mut JointRowBlocks) {
    for ((lanes, block), (row_lanes, rows)) in joint_rows.selected() {
        for at in (0..usize::from(row_lanes.count)).step_by(I::LANES) {
            let (mut impulses, intact) = (rows.impulses(isa, at), !isa.load(&block.broken, at).is_positive());
            for (row, impulse) in rows.rows.iter_mut().zip(&mut impulses) {
                let kept = if bounce { isa.load(&row.rest_impulse, at) } else { *impulse };
                intact.keep(kept).store(&mut row.impulse, at);
                if bounce {
                    *impulse -= kept;
                }
            }
            for k in 0..3 {
                (isa.load(&block.sums[k], at) + impulses[k]).store(&mut block.sums[k], at);
            }
            let added = combine(rows.directions(lanes.kind.linear), at, impulses);
            (WideVec3::load(isa, &block.total, at) + added).store(&mut block.total, at);
        }
    }
}

/// Says which rows share loads, namely locks and hard limits at their stops, and gives each the impulse that it bears
/// and `λ − λ₀` as its residual. The impulses are the last substep's, or those of the `whole_step`.
#[inline(always)]
pub(crate) fn prepare_load_sharing<I: Isa>(
    isa: I,
    step: &StepContext,
    whole_step: bool,
    joint_rows: &mut JointRowBlocks,
) {
    let (timing, zero, one) = (&step.timing, isa.splat(0.0), isa.splat(1.0));
    // An error calls for the impulse that it would give a redundant row.
    let stiffness = BAUMGARTE_FACTOR * timing.correction_rate / softening(timing)
        * if whole_step { timing.substeps as f32 } else { 1.0 };
    for ((lanes, block), (row_lanes, rows)) in joint_rows.selected() {
        for at in (0..usize::from(row_lanes.count)).step_by(I::LANES) {
            let (mut shares, mut one_way, mut errors) = ([zero; 3], [zero; 3], [zero; 3]);
            for k in 0..lanes.kind.locked_rows().min(3) {
                (shares[k], errors[k]) = (one, isa.load(&block.values[k], at));
            }
            for index in 0..lanes.kind.len() {
                if let (ElementKind::Limit(_), k) = lanes.kind.element(index) {
                    let (element, value) = (&block.elements[index], isa.load(&block.values[k], at));
                    let (low, high) = (isa.load(&element.range[0], at), isa.load(&element.range[1], at));
                    let (at_low, at_high) = (value.lt(low + AT_STOP), value.gt(high - AT_STOP));
                    shares[k] = ((at_low | at_high) & !element.is_soft(isa, at)).keep(one);
                    one_way[k] = at_low.keep(one) - at_high.keep(one);
                    errors[k] = value - value.max(low).min(high);
                }
            }
            let (intact, scale) = (
                !isa.load(&block.broken, at).is_positive(),
                isa.load(&rows.mechanism_min_pivot, at).recip_or_zero() * stiffness,
            );
            for k in 0..3 {
                let (row, shares) = (&mut rows.rows[k], intact.keep(shares[k]));
                let borne = isa.load(if whole_step { &block.sums[k] } else { &row.impulse }, at);
                shares.store(&mut row.shares, at);
                one_way[k].store(&mut row.one_way, at);
                borne.store(&mut row.borne, at);
                ((borne + errors[k] * scale) * shares).store(&mut row.residual, at);
            }
        }
    }
}

/// Writes the elements' forces back, and the joints' readings.
#[inline(always)]
pub(crate) fn store<I: Isa>(isa: I, step: &StepContext, (): (), joint_rows: &mut JointRowBlocks) {
    let (to_force, zero, readings) = (step.timing.inverse_substep, isa.splat(0.0), step.store.joint_readings);
    for ((lanes, _), (row_lanes, _)) in joint_rows.selected() {
        lanes.joints[..usize::from(row_lanes.count)].iter().for_each(|&id| readings.set(id as usize, Row::default()));
    }
    for ((lanes, block), (row_lanes, rows)) in joint_rows.selected() {
        let kind = lanes.kind;
        for at in (0..usize::from(row_lanes.count)).step_by(I::LANES) {
            let impulses = rows.impulses(isa, at);
            for index in 0..kind.len() {
                let (element, first) = kind.element(index);
                let mut force = WideVec3::new(impulses[first], zero, zero);
                if !element.is_row() {
                    let third = if element.rows() == 3 { impulses[2] } else { zero };
                    force = combine(rows.directions(kind.linear), at, [impulses[0], impulses[1], third]);
                }
                let WideVec3 { x, y, z } = force * to_force;
                let forces = [flush_tiny(x), flush_tiny(y), flush_tiny(z), zero, zero, zero, zero, zero];
                step.store.element_forces.scatter_used(&lanes.elements[index], at, forces);
            }
            let [first, second, third] = &rows.rows;
            let stress =
                [isa.load(&first.self_stress, at), isa.load(&second.self_stress, at), isa.load(&third.self_stress, at)];
            let total = WideVec3::load(isa, &block.total, at) - combine(rows.directions(kind.linear), at, stress);
            let (force, torque) = if kind.linear {
                (total, WideVec3::load(isa, &block.friction, at))
            } else {
                (WideVec3::zero(isa), total)
            };
            let (force, torque) =
                (force * (to_force / step.timing.substeps as f32), torque * (to_force / step.timing.substeps as f32));
            let (mut angle, mut turns) = (zero, zero);
            if kind.hinge() == Some(0) && kind.locked_rows() == 2 {
                (angle, turns) = (isa.load(&block.hinge_twist, at), isa.load(&block.hinge_turns, at));
            }
            let mut columns = [force.x, force.y, force.z, angle, torque.x, torque.y, torque.z, turns];
            for column in &mut columns {
                *column = flush_tiny(*column);
            }
            isa.scatter(
                columns,
                #[inline(always)]
                |lane, added| {
                    if at + lane < usize::from(row_lanes.count) {
                        let id = lanes.joints[at + lane] as usize;
                        readings.set(id, Row((isa.row(readings.get(id)) + isa.row(added)).into()));
                    }
                },
            );
        }
    }
}
