//! A mechanism's bodies: where they are about to go, and the inertia that their loads call for.
//!
//! A light link under a heavy load is turned back by it like a very stiff spring (its geometric stiffness `K`), and
//! would shake itself apart within a few substeps. So each principal moment `I` is raised to `max(I, 4 h² K − I)`,
//! which keeps that spring slow enough. When a moment rises the body keeps its angular momentum, and when it falls its
//! angular velocity, so that neither adds energy.

use bytemuck::Zeroable;
use drystone_geom::math;
use drystone_geom::simd::{BLOCK, Isa, Lanes, Row, WideSym3, WideVec3};
use drystone_tasks::{LaneRows, RowsView};
use glam::{Quat, Vec3};

use crate::batch::{Inertia, RowIndices, StepContext, capped, column, displacement, displacement_columns, flush_tiny};
use crate::constraint::rows::Selection;
use crate::ids::set_bits;
use crate::tolerances::{MAX_INERTIA_SCALE, RETRY_INERTIA_RATIO};

/// Which bodies fill a block. The static and kinematic ones that mechanisms touch come last, in blocks of their own.
#[derive(Clone, Copy)]
pub(crate) struct BodyLanes {
    pub rows: [u32; BLOCK],
    pub mechanisms: [u32; BLOCK],
    pub count: u8,
    pub dynamic: bool,
}

impl<'a> RowIndices<'a> for &'a BodyLanes {
    #[inline(always)]
    fn select(self, rows: &RowsView<'a, Row>, first: usize) -> LaneRows<'a, Row> {
        rows.at_indices(&self.rows, first)
    }
}

#[derive(Clone, Copy, Zeroable)]
pub(super) struct MechanismBodyBlock {
    slots: [u32; BLOCK],
    /// The body's own inverse moments.
    inverse: [Lanes; 3],
    /// How many times those moments it has now, and how many its load calls for.
    inertia_scale: [Lanes; 3],
    needed: [Lanes; 3],
    /// Where the lanes with a bit in `corrected` are to be after this substep, whatever their velocities.
    destinations: [Row; BLOCK],
    corrected: u32,
    /// Whether any lane has a torque on it.
    has_torque: bool,
    pub selection: Selection,
    /// The lanes that have had a load spike.
    pub flagged: u32,
}

/// How [`update_inertias`] changes the inertias.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum InertiaUpdate {
    /// To what the last step left.
    Begin,
    /// Up, after a load spike. The velocities go back to what they were before the constraints acted.
    Retry,
    /// To what the loads call for, after the bodies have moved.
    Follow,
}

#[inline(always)]
fn selected<'a>(
    plan: &'a [BodyLanes],
    blocks: &'a mut [MechanismBodyBlock],
) -> impl Iterator<Item = (&'a BodyLanes, &'a mut MechanismBodyBlock)> {
    plan.iter().zip(blocks).filter(|(lanes, block)| lanes.dynamic && block.selection.bits != 0)
}

/// Copies the velocities to the baselines. Before a solve, that saves them for a retry. After one, it leaves the bodies
/// with no summed warm start, since mechanisms apply their impulses afresh.
pub(super) fn set_baselines(step: &StepContext, plan: &[BodyLanes]) {
    for lanes in plan.iter().filter(|lanes| lanes.dynamic) {
        for &row in &lanes.rows[..usize::from(lanes.count)] {
            step.baselines.all()[row as usize].set(step.velocities.all()[row as usize].get());
        }
    }
}

/// Works out where the bodies would be after a substep at their present velocities.
#[inline(always)]
pub(super) fn predict<I: Isa>(isa: I, step: &StepContext, plan: &[BodyLanes], blocks: &mut [MechanismBodyBlock]) {
    for (lanes, _) in plan.iter().zip(blocks) {
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let mut motion = step.velocities.motion(isa, lanes, at, false);
            if lanes.dynamic {
                let [linear, angular] = step.speed_caps();
                motion.linear = capped(motion.linear, isa.splat(linear)).0;
                motion.angular = capped(motion.angular, isa.splat(angular)).0;
            }
            let (shift, turn) = displacement(step.displacements.gather(isa, lanes, at));
            let inertia = Inertia::from_columns(step.moments.gather(isa, lanes, at));
            let (turn, _) = inertia.rotate_freely(turn, motion.angular, step.timing.substep);
            let shift = shift + motion.linear * step.timing.substep;
            step.predictions.scatter(lanes, at, displacement_columns(shift, turn));
        }
    }
}

/// Makes the selected bodies' predictions their destinations.
pub(super) fn keep_predictions(step: &StepContext, plan: &[BodyLanes], blocks: &mut [MechanismBodyBlock]) {
    for (lanes, block) in selected(plan, blocks) {
        block.corrected = block.selection.bits;
        set_bits(block.corrected.into())
            .for_each(|lane| block.destinations[lane] = step.predictions.all()[lanes.rows[lane] as usize].get());
    }
}

/// Puts the bodies that have a destination there. A body's spin turns with it, which keeps its energy.
pub(super) fn move_to_predictions(step: &StepContext, plan: &[BodyLanes], blocks: &mut [MechanismBodyBlock]) {
    for (lanes, block) in selected(plan, blocks) {
        for lane in set_bits(std::mem::take(&mut block.corrected).into()) {
            let (row, destination) = (lanes.rows[lane] as usize, block.destinations[lane]);
            let [from, to] = [step.displacements.all()[row].replace(destination), destination]
                .map(|row| Quat::from_slice(&row.0[column::ROTATION]));
            let (mut velocity, [x, y, z, locks, ..]) =
                (step.velocities.all()[row].get(), step.moments.all()[row].get().0);
            if locks == 0.0 && (x != y || x != z) {
                let spin =
                    math::rotate(to, math::rotate(from.conjugate(), Vec3::from_slice(&velocity.0[column::ANGULAR])));
                spin.write_to_slice(&mut velocity.0[column::ANGULAR]);
                step.velocities.all()[row].set(velocity);
            }
        }
    }
}

/// Turns the loads into the inertias that they call for, flags the load spikes, and clears the loads.
#[inline(always)]
pub(super) fn find_needed_inertias<I: Isa>(
    isa: I,
    step: &StepContext,
    plan: &[BodyLanes],
    blocks: &mut [MechanismBodyBlock],
) {
    for (lanes, block) in selected(plan, blocks) {
        block.flagged = 0;
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let (loads, chosen) =
                (step.loads.gather(isa, lanes, at), isa.load(&block.selection.lanes, at).is_positive());
            for k in 0..3 {
                let stiffness = loads[k] * isa.load(&block.inverse[k], at) * step.timing.substep;
                let needed = (stiffness * 4.0 - 1.0).at_least(1.0).at_most(MAX_INERTIA_SCALE);
                chosen.select(needed, isa.load(&block.needed[k], at)).store(&mut block.needed[k], at);
                block.flagged |= needed.gt(isa.load(&block.inertia_scale[k], at) * RETRY_INERTIA_RATIO).bits() << at;
            }
        }
        lanes.rows[..usize::from(lanes.count)]
            .iter()
            .for_each(|&row| step.loads.all()[row as usize].set(Row::default()));
    }
}

/// Sets the moments, and brings the inverse inertias in world axes up to them and to the present poses.
#[inline(always)]
pub(super) fn update_inertias<I: Isa>(
    isa: I,
    step: &StepContext,
    (plan, how): (&[BodyLanes], InertiaUpdate),
    blocks: &mut [MechanismBodyBlock],
) {
    for (lanes, block) in selected(plan, blocks) {
        if how == InertiaUpdate::Begin {
            begin(step, lanes, block);
        }
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let chosen = isa.load(&block.selection.lanes, at).is_positive();
            let (old, needed) = (WideVec3::load(isa, &block.inertia_scale, at), WideVec3::load(isa, &block.needed, at));
            let raised = WideVec3::new(needed.x.max(old.x), needed.y.max(old.y), needed.z.max(old.z));
            let new = WideVec3::select(chosen, if how == InertiaUpdate::Retry { raised } else { needed }, old);
            new.store(&mut block.inertia_scale, at);

            let mut inertia = Inertia::from_columns(step.moments.gather(isa, lanes, at));
            let own = WideVec3::load(isa, &block.inverse, at);
            inertia.inverse = WideVec3::new(own.x / new.x, own.y / new.y, own.z / new.z);
            step.moments.scatter(lanes, at, inertia.columns());
            inertia.axes = displacement(step.displacements.gather(isa, lanes, at)).1 * inertia.axes;

            let rises = new.x.gt(old.x) | new.y.gt(old.y) | new.z.gt(old.z);
            if rises.any() || how == InertiaUpdate::Retry {
                let source = if how == InertiaUpdate::Retry { step.baselines } else { step.velocities };
                let mut motion = source.motion(isa, lanes, at, false);
                let kept = WideVec3::new(
                    (old.x / new.x).at_most(1.0),
                    (old.y / new.y).at_most(1.0),
                    (old.z / new.z).at_most(1.0),
                );
                motion.angular = WideVec3::select(rises, inertia.scale_spin(motion.angular, kept), motion.angular);
                source.scatter(lanes, at, motion.columns());
            }

            let inverse = inertia.inverse_in_world();
            let [.., inverse_mass, thickness] = step.inertias.gather(isa, lanes, at);
            let WideSym3 { xx, yy, zz, xy, xz, yz } = inverse;
            step.inertias.scatter(lanes, at, [xx, yy, zz, xy, xz, yz, inverse_mass, thickness]);
            if block.has_torque {
                let [.., x, y, z, _] = step.store.forces.gather(isa, &block.slots, at);
                let (mut gains, spin) =
                    (step.gains.gather(isa, lanes, at), step.spin_gain(inverse, WideVec3::new(x, y, z)));
                gains[column::ANGULAR].copy_from_slice(&[spin.x, spin.y, spin.z]);
                step.gains.scatter(lanes, at, gains);
            }
        }
        if how == InertiaUpdate::Retry {
            for lane in set_bits(block.selection.bits.into()) {
                let row = lanes.rows[lane] as usize;
                step.velocities.all()[row].set(step.baselines.all()[row].get());
            }
        }
    }
}

#[inline(always)]
fn begin(step: &StepContext, lanes: &BodyLanes, block: &mut MechanismBodyBlock) {
    block.has_torque = false;
    for lane in 0..BLOCK {
        let row = lanes.rows[lane] as usize;
        let slot = step.slot(row) as usize;
        block.slots[lane] = slot as u32;
        block.has_torque |= step.store.forces.get(slot).0[column::ANGULAR] != [0.0; 3];
        let (moments, added) = (step.moments.all()[row].get().0, step.store.added_inertias.get(slot).0);
        for k in 0..3 {
            block.inverse[k].0[lane] = moments[k];
            (block.inertia_scale[k].0[lane], block.needed[k].0[lane]) = (1.0 + added[k], 1.0 + added[k]);
        }
        if lane < usize::from(lanes.count) {
            step.loads.all()[row].set(Row::default());
        }
    }
}

/// Keeps the inertias for the next step.
#[inline(always)]
pub(super) fn store<I: Isa>(isa: I, step: &StepContext, plan: &[BodyLanes], blocks: &mut [MechanismBodyBlock]) {
    for (lanes, block) in selected(plan, blocks) {
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let mut columns = [isa.splat(0.0); 8];
            for k in 0..3 {
                columns[k] = flush_tiny(isa.load(&block.inertia_scale[k], at) - 1.0);
            }
            step.store.added_inertias.scatter_used(&block.slots, at, columns);
        }
    }
}
