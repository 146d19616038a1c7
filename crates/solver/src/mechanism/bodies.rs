//! A mechanism's bodies: where they are about to go, and the inertia that their loads call for.
//!
//! A light link under a heavy load is turned back by it like a very stiff spring (its geometric stiffness `K`), and
//! would shake itself apart within a few substeps. So each principal moment `I` is raised to `max(I, 4 h² K − I)`,
//! which keeps that spring slow enough. When a moment rises the body keeps its angular momentum, and when it falls its
//! angular velocity, so that neither adds energy.

use bytemuck::Zeroable;
use drystone_geom::math;
use drystone_geom::simd::{BLOCK, Isa, Lanes, Row, WideVec3};
use drystone_tasks::{LaneRows, RowsView};
use glam::{Quat, Vec3};

use crate::batch::{Inertia, RowIndices, Stepping, capped, displacement, displacement_columns, flush_tiny};
use crate::constraint::rows::Selection;
use crate::ids::set_bits;

/// A solve is done again if its impulses call for more than this many times the inertia that it used.
pub(crate) const JERK: f32 = 2.0;
/// Keeps a moment finite under an absurd load.
const MOST_INFLATION: f32 = 1e12;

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
pub(super) struct BodyBlock {
    slots: [u32; BLOCK],
    /// The body's own inverse moments.
    inverse: [Lanes; 3],
    /// How many times those moments it has now, and how many its load calls for.
    inflation: [Lanes; 3],
    needed: [Lanes; 3],
    /// Where the lanes with a bit in `mended` are to be after this substep, whatever their velocities.
    destinations: [Row; BLOCK],
    mended: u32,
    /// Whether any lane has a torque on it.
    twisted: bool,
    pub selection: Selection,
    /// The lanes that have had a jerk.
    pub flagged: u32,
}

/// How [`inflate`] changes the inertias.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Inflate {
    /// To what the last step left.
    Begin,
    /// Up, after a jerk. The velocities go back to what they were before the constraints acted.
    Retry,
    /// To what the loads call for, after the bodies have moved.
    Follow,
}

#[inline(always)]
fn selected<'a>(
    plan: &'a [BodyLanes],
    blocks: &'a mut [BodyBlock],
) -> impl Iterator<Item = (&'a BodyLanes, &'a mut BodyBlock)> {
    plan.iter().zip(blocks).filter(|(lanes, block)| lanes.dynamic && block.selection.bits != 0)
}

/// Makes the velocities the baselines. So they are kept for a retry, or the next substep's warm start is left out.
pub(super) fn set_baselines(step: &Stepping, plan: &[BodyLanes]) {
    for lanes in plan.iter().filter(|lanes| lanes.dynamic) {
        for &row in &lanes.rows[..usize::from(lanes.count)] {
            step.baselines.all()[row as usize].set(step.velocities.all()[row as usize].get());
        }
    }
}

/// Works out where the bodies would be after a substep at their present velocities.
#[inline(always)]
pub(super) fn predict<I: Isa>(isa: I, step: &Stepping, plan: &[BodyLanes], blocks: &mut [BodyBlock]) {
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
pub(super) fn keep_predictions(step: &Stepping, plan: &[BodyLanes], blocks: &mut [BodyBlock]) {
    for (lanes, block) in selected(plan, blocks) {
        block.mended = block.selection.bits;
        set_bits(block.mended.into())
            .for_each(|lane| block.destinations[lane] = step.predictions.all()[lanes.rows[lane] as usize].get());
    }
}

/// Puts the bodies that have a destination there. A body's spin turns with it, which keeps its energy.
pub(super) fn move_to_predictions(step: &Stepping, plan: &[BodyLanes], blocks: &mut [BodyBlock]) {
    for (lanes, block) in selected(plan, blocks) {
        for lane in set_bits(std::mem::take(&mut block.mended).into()) {
            let (row, destination) = (lanes.rows[lane] as usize, block.destinations[lane]);
            let [from, to] = [step.displacements.all()[row].replace(destination), destination]
                .map(|row| Quat::from_slice(&row.0[4..]));
            let (mut velocity, [x, y, z, locks, ..]) =
                (step.velocities.all()[row].get(), step.moments.all()[row].get().0);
            if locks == 0.0 && (x != y || x != z) {
                let spin = math::rotate(to, math::rotate(from.conjugate(), Vec3::from_slice(&velocity.0[4..])));
                spin.write_to_slice(&mut velocity.0[4..]);
                step.velocities.all()[row].set(velocity);
            }
        }
    }
}

/// Turns the loads into the inertias that they call for, flags the jerks, and clears the loads.
#[inline(always)]
pub(super) fn weigh_loads<I: Isa>(isa: I, step: &Stepping, plan: &[BodyLanes], blocks: &mut [BodyBlock]) {
    for (lanes, block) in selected(plan, blocks) {
        block.flagged = 0;
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let (loads, chosen) =
                (step.loads.gather(isa, lanes, at), isa.load(&block.selection.lanes, at).is_positive());
            for k in 0..3 {
                let stiffness = loads[k] * isa.load(&block.inverse[k], at) * step.timing.substep;
                let needed = (stiffness * 4.0 - 1.0).at_least(1.0).at_most(MOST_INFLATION);
                chosen.select(needed, isa.load(&block.needed[k], at)).store(&mut block.needed[k], at);
                block.flagged |= needed.gt(isa.load(&block.inflation[k], at) * JERK).bits() << at;
            }
        }
        lanes.rows[..usize::from(lanes.count)]
            .iter()
            .for_each(|&row| step.loads.all()[row as usize].set(Row::default()));
    }
}

/// Sets the moments, and brings the inverse inertias in world axes up to them and to the present poses.
#[inline(always)]
pub(super) fn inflate<I: Isa>(isa: I, step: &Stepping, (plan, how): (&[BodyLanes], Inflate), blocks: &mut [BodyBlock]) {
    for (lanes, block) in selected(plan, blocks) {
        if how == Inflate::Begin {
            begin(step, lanes, block);
        }
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let chosen = isa.load(&block.selection.lanes, at).is_positive();
            let (old, needed) = (WideVec3::load(isa, &block.inflation, at), WideVec3::load(isa, &block.needed, at));
            let raised = WideVec3::new(needed.x.max(old.x), needed.y.max(old.y), needed.z.max(old.z));
            let new = WideVec3::select(chosen, if how == Inflate::Retry { raised } else { needed }, old);
            new.store(&mut block.inflation, at);

            let mut inertia = Inertia::from_columns(step.moments.gather(isa, lanes, at));
            let own = WideVec3::load(isa, &block.inverse, at);
            inertia.inverse = WideVec3::new(own.x / new.x, own.y / new.y, own.z / new.z);
            step.moments.scatter(lanes, at, inertia.columns());
            inertia.axes = displacement(step.displacements.gather(isa, lanes, at)).1 * inertia.axes;

            let rises = new.x.gt(old.x) | new.y.gt(old.y) | new.z.gt(old.z);
            if rises.any() || how == Inflate::Retry {
                let source = if how == Inflate::Retry { step.baselines } else { step.velocities };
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
            let mut columns = step.inertias.gather(isa, lanes, at);
            columns[..6].copy_from_slice(&[inverse.xx, inverse.yy, inverse.zz, inverse.xy, inverse.xz, inverse.yz]);
            step.inertias.scatter(lanes, at, columns);
            if block.twisted {
                let [.., x, y, z, _] = step.store.forces.gather(isa, &block.slots, at);
                let (mut gains, spin) =
                    (step.gains.gather(isa, lanes, at), step.spin_gain(inverse, WideVec3::new(x, y, z)));
                (gains[4], gains[5], gains[6]) = (spin.x, spin.y, spin.z);
                step.gains.scatter(lanes, at, gains);
            }
        }
        if how == Inflate::Retry {
            for lane in set_bits(block.selection.bits.into()) {
                let row = lanes.rows[lane] as usize;
                step.velocities.all()[row].set(step.baselines.all()[row].get());
            }
        }
    }
}

#[inline(always)]
fn begin(step: &Stepping, lanes: &BodyLanes, block: &mut BodyBlock) {
    block.twisted = false;
    for lane in 0..BLOCK {
        let row = lanes.rows[lane] as usize;
        let slot = step.slot(row) as usize;
        block.slots[lane] = slot as u32;
        block.twisted |= step.store.forces.get(slot).0[4..7] != [0.0; 3];
        let (moments, added) = (step.moments.all()[row].get().0, step.store.added_inertias.get(slot).0);
        for k in 0..3 {
            block.inverse[k].0[lane] = moments[k];
            (block.inflation[k].0[lane], block.needed[k].0[lane]) = (1.0 + added[k], 1.0 + added[k]);
        }
        if lane < usize::from(lanes.count) {
            step.loads.all()[row].set(Row::default());
        }
    }
}

/// Keeps the inertias for the next step.
#[inline(always)]
pub(super) fn store<I: Isa>(isa: I, step: &Stepping, plan: &[BodyLanes], blocks: &mut [BodyBlock]) {
    for (lanes, block) in selected(plan, blocks) {
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let mut columns = [isa.splat(0.0); 8];
            for k in 0..3 {
                columns[k] = flush_tiny(isa.load(&block.inflation[k], at) - 1.0);
            }
            step.store.added_inertias.scatter_used(&block.slots, at, columns);
        }
    }
}
