//! The passes over a batch's bodies, which integrate their motion by semi-implicit Euler.
//!
//! ```text
//! accelerate   baseline' = e^(−d h) v + gain            d is the damping, and the gain is from the forces
//!              v         = baseline' + (v − baseline)   the bracket is the warm start
//!              (the constraints change v)
//! advance      shift    += h v
//!              turn      = the rotation after h, with the gyroscopic change of ω
//! ```
//!
//! A body's *baseline* is its velocity without the constraints' impulses of the substep. So `v − baseline` is all that
//! the constraints gave it, and adding that again is the warm start. Shifts and turns are counted from the start of the
//! step, and are added to the pose once, at its end.

use bytemuck::Zeroable;
use drystone_geom::math::Bounded;
use drystone_geom::simd::{BLOCK, Isa, Lanes, Mask, Row, Wide, WideQuat, WideSym3, WideVec3, prefetch_ahead};
use glam::{Quat, Vec3};

use super::algebra::{flush_tiny, free_axes};
use super::column;
use super::inertia::{Inertia, Tumble, rotate_steadily};
use super::rows::{Motion, StepContext, displacement, displacement_columns};
use super::store::gather_row;
use crate::body::{PoseRow, wrap};
use crate::sleep::SpeedTrend;
use crate::tolerances::{MAX_DAMPING_PER_SUBSTEP, SLEEP_ARM, STILL_FRACTION, UNCAPPED_SPEED};

/// Sixteen bodies during a step.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct BodyBlock {
    slots: [u32; BLOCK],
    /// Linear and angular.
    speed_caps: [Lanes; 2],
    /// The bodies' own, before damping has scaled them.
    inverse_masses: Lanes,
    /// These have a bit for each lane. This one marks the bodies with damping.
    damped: u32,
    /// Those with a force or a torque from the user.
    pushed: u32,
    /// Those with a locked linear axis.
    pub locked: u32,
    /// Those whose inertia differs from axis to axis.
    pub anisotropic: u32,
    /// Those that a speed cap has acted on.
    pub capped: u32,
    pub not_finite: u32,
}

/// The vector, shortened to the cap if it is longer, and where that was so.
#[inline(always)]
pub(crate) fn capped<I: Isa>(vector: WideVec3<I>, cap: Wide<I>) -> (WideVec3<I>, Mask<I>) {
    let squared = vector.dot(vector);
    let over = squared.gt(cap * cap);
    (if over.any() { WideVec3::select(over, vector * (cap / squared.sqrt()), vector) } else { vector }, over)
}

impl BodyBlock {
    #[inline(always)]
    fn cap<I: Isa>(&mut self, isa: I, at: usize, mut motion: Motion<I>) -> Motion<I> {
        let (linear, too_fast) = capped(motion.linear, isa.load(&self.speed_caps[0], at));
        let (angular, too_quick) = capped(motion.angular, isa.load(&self.speed_caps[1], at));
        self.capped |= (too_fast | too_quick).bits() << at;
        (motion.linear, motion.angular) = (linear, angular);
        motion
    }
}

#[inline(always)]
fn within<I: Isa>(vector: WideVec3<I>, bound: Wide<I>) -> WideVec3<I> {
    WideVec3::new(vector.x.max(-bound).min(bound), vector.y.max(-bound).min(bound), vector.z.max(-bound).min(bound))
}

impl StepContext<'_> {
    /// Linear and angular.
    #[inline(always)]
    pub fn speed_caps(&self) -> [f32; 2] {
        [
            self.settings.max_linear_speed.at_most(UNCAPPED_SPEED),
            self.settings.max_angular_speed.at_most(UNCAPPED_SPEED),
        ]
    }

    /// What a torque adds to the angular velocity in a substep.
    #[inline(always)]
    pub fn spin_gain<I: Isa>(&self, inverse_inertia: WideSym3<I>, torque: WideVec3<I>) -> WideVec3<I> {
        within(inverse_inertia * torque * self.timing.substep, torque.x.constant(2.0 * self.speed_caps()[1]))
    }
}

/// Over a substep, `v' = −d v + F / m` leaves `e⁻ˣ` of the velocity, with `x = d h`, and `(1 − e⁻ˣ) / x` of what any
/// force adds. Returns both. The second scales the inverse mass, so that it also holds for the constraints' forces, and
/// neither a terminal speed nor a weight depends on the step.
#[inline(always)]
fn damping_factors<I: Isa>(damping: Wide<I>, substep: f32) -> [Wide<I>; 2] {
    let x = (damping * substep).at_most(MAX_DAMPING_PER_SUBSTEP);
    let series = 1.0 + x * (0.5 + x * (1.0 / 6.0));
    let kept = 1.0 / (1.0 + x * series);
    [kept, kept * series]
}

/// The inverse moments that contacts use for a step in which a body turns by `turn`, in its principal axes. As it
/// turns, spin about where a light axis was becomes partly spin about a heavy one. If contacts could give that spin as
/// cheaply as about the light axis, a tumbling stick would gain energy. So each moment takes on a part of the heavier
/// ones.
#[inline(always)]
fn turning_inverse<I: Isa>(inverse: WideVec3<I>, turn: WideVec3<I>) -> WideVec3<I> {
    let WideVec3 { x, y, z } = inverse;
    let mixed =
        WideVec3::new((turn.x * turn.x).at_most(1.0), (turn.y * turn.y).at_most(1.0), (turn.z * turn.z).at_most(1.0));
    WideVec3::new(
        x / (1.0 + excess(x, y) * mixed.z + excess(x, z) * mixed.y),
        y / (1.0 + excess(y, z) * mixed.x + excess(y, x) * mixed.z),
        z / (1.0 + excess(z, x) * mixed.y + excess(z, y) * mixed.x),
    )
}

/// `I_other / I_own − 1` from the inverse moments, if the other is the greater and is finite, and otherwise 0.
#[inline(always)]
fn excess<I: Isa>(own: Wide<I>, other: Wide<I>) -> Wide<I> {
    (other.is_positive() & own.gt(other)).keep(own / other - 1.0)
}

/// Starts fetching the records of the bodies that are a block on from the register at `row`.
#[inline(always)]
fn prefetch_later<I: Isa, T>(step: &StepContext, row: usize, records: *const T) {
    if let Some(slots) = step.own_slots.get(row + BLOCK..row + BLOCK + I::LANES) {
        for lane in 0..I::LANES {
            prefetch_ahead(records.wrapping_add(slots[lane] as usize), 0);
        }
    }
}

/// Copies bodies into the batch's rows.
#[inline(always)]
pub(super) fn begin<I: Isa>(isa: I, step: &StepContext, first_block: usize, blocks: &mut [BodyBlock]) {
    let (store, substep, zero, one) = (&step.store, step.timing.substep, isa.splat(0.0), isa.splat(1.0));
    let caps = step.speed_caps();
    for (index, block) in blocks.iter_mut().enumerate() {
        let first = (first_block + index) * BLOCK;
        match step.own_slots.get(first..first + BLOCK) {
            Some(slots) => block.slots.copy_from_slice(slots),
            None => block.slots.iter_mut().zip(first..).for_each(|(slot, row)| *slot = step.source(row)),
        }
        let displacements = step.displacements.run(first..first + BLOCK);
        for lane in 0..BLOCK {
            displacements[lane].set(Row([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]));
        }
        (block.anisotropic, block.damped, block.pushed, block.locked, block.capped, block.not_finite) =
            (0, 0, 0, 0, 0, 0);
        for at in (0..BLOCK).step_by(I::LANES) {
            let (row, all_slots) = (first + at, block.slots);
            let [linear_damping, angular_damping, _, thickness, _, dynamic, ..] =
                gather_row(isa, store.properties, &all_slots, at, 0);
            prefetch_later::<I, _>(step, row, store.properties.as_ptr());
            for k in 0..2 {
                let cap = dynamic.is_positive().select(isa.splat(caps[k]), isa.splat(UNCAPPED_SPEED));
                cap.store(&mut block.speed_caps[k], at);
            }
            let damped = (linear_damping + angular_damping).is_positive();
            block.damped |= damped.bits() << at;
            let ([mut v, mut linear_share], [mut w, mut angular_share]) = ([one; 2], [one; 2]);
            if damped.any() {
                [v, linear_share] = damping_factors(linear_damping, substep);
                [w, angular_share] = damping_factors(angular_damping, substep);
            }
            if damped.any() || I::LANES < BLOCK {
                step.dampings.scatter_run(row, [v, v, v, one, w, w, w, one]);
            }

            let mut columns = store.velocities.gather(isa, &all_slots, at);
            columns[column::INVERSE_MASS].store(&mut block.inverse_masses, at);
            columns[column::INVERSE_MASS] = columns[column::INVERSE_MASS] * linear_share;
            let motion = block.cap(isa, at, Motion::from_columns(columns, false));
            step.velocities.scatter_run(row, motion.columns());
            step.baselines.scatter_run(row, motion.columns());
            prefetch_later::<I, _>(step, row, store.velocities.as_ptr());
            block.locked |= columns[column::LINEAR_LOCKS].is_positive().bits() << at;

            let pose = store.poses.gather(isa, &all_slots, at);
            step.poses.scatter_run(row, pose);
            prefetch_later::<I, _>(step, row, store.poses.as_ptr());
            let mut inertia = Inertia::from_columns(gather_row(isa, store.inertias, &all_slots, at, 0));
            inertia.axes = column::rotation(pose) * inertia.axes;
            inertia.inverse = inertia.inverse * angular_share;
            step.moments.scatter_run(row, inertia.columns());
            prefetch_later::<I, _>(step, row, store.inertias.as_ptr());
            let WideVec3 { x, y, z } = inertia.inverse;
            let anisotropic = !(x.equals(y) & x.equals(z));
            if anisotropic.any() {
                let turn = inertia.axes.conjugate().rotate(motion.angular * step.settings.time_step);
                inertia.inverse = turning_inverse(inertia.inverse, turn);
            }
            block.anisotropic |= (anisotropic | inertia.locks.is_positive()).bits() << at;
            let inverse = inertia.inverse_in_world();
            let WideSym3 { xx, yy, zz, xy, xz, yz } = inverse;
            step.inertias.scatter_run(row, [xx, yy, zz, xy, xz, yz, columns[column::INVERSE_MASS], thickness]);

            let [fx, fy, fz, gravity_scale, tx, ty, tz, _] = store.forces.gather(isa, &all_slots, at);
            let (force, torque) = (WideVec3::new(fx, fy, fz), WideVec3::new(tx, ty, tz));
            block.pushed |=
                (fx.abs() + fy.abs() + fz.abs() + tx.abs() + ty.abs() + tz.abs()).is_positive().bits() << at;
            let acceleration = force * columns[column::INVERSE_MASS]
                + WideVec3::splat(isa, step.settings.gravity) * (gravity_scale * linear_share);
            let v = within(acceleration * substep, isa.splat(2.0 * caps[0]))
                .scaled_by(free_axes(columns[column::LINEAR_LOCKS]));
            let w = step.spin_gain(inverse, torque);
            step.gains.scatter_run(row, [v.x, v.y, v.z, zero, w.x, w.y, w.z, zero]);
            prefetch_later::<I, _>(step, row, store.forces.as_ptr());
        }
    }
}

/// Adds forces, damping and the warm start to the velocities, on whole rows.
#[inline(always)]
pub(super) fn accelerate<I: Isa>(isa: I, step: &StepContext, first_block: usize, blocks: &mut [BodyBlock]) {
    for (index, block) in blocks.iter().enumerate() {
        let rows = (first_block + index) * BLOCK..(first_block + index + 1) * BLOCK;
        let (velocities, baselines) = (step.velocities.run(rows.clone()), step.baselines.run(rows.clone()));
        let (gains, dampings) = (step.gains.run(rows.clone()), step.dampings.run(rows));
        for lane in 0..BLOCK {
            let (velocity, old_baseline) = (isa.row(velocities[lane].get()), isa.row(baselines[lane].get()));
            let kept = if block.damped != 0 { velocity * isa.row(dampings[lane].get()) } else { velocity };
            let baseline = kept + isa.row(gains[lane].get());
            baselines[lane].set(Row(baseline.into()));
            velocities[lane].set(Row((baseline + (velocity - old_baseline)).into()));
        }
    }
}

/// A register in which some bodies tumble, and all that is needed to finish its substep.
#[derive(Clone, Copy)]
struct Tumbling<I: Isa> {
    row: usize,
    inertia: Inertia<I>,
    shift: WideVec3<I>,
    turn: WideQuat<I>,
    angular: WideVec3<I>,
    tumble: Tumble<I>,
}

/// Moves the bodies by their velocities for a substep.
#[inline(always)]
pub(super) fn advance<I: Isa>(isa: I, step: &StepContext, first_block: usize, blocks: &mut [BodyBlock]) {
    // A few registers of tumbling bodies take their turns together.
    let (substep, mut group) = (step.timing.substep, [None, None, None, None]);
    let (registers, mut waiting) = (blocks.len() * (BLOCK / I::LANES), 0);
    for register in 0..registers {
        let (block, at) = (&mut blocks[register * I::LANES / BLOCK], register * I::LANES % BLOCK);
        let row = first_block * BLOCK + register * I::LANES;
        let motion = block.cap(isa, at, Motion::from_columns(step.velocities.gather_run(isa, row), false));
        let (shift, turn) = displacement(step.displacements.gather_run(isa, row));
        let (shift, angular, mut tumbles) = (shift + motion.linear * substep, motion.angular, false);
        // A mechanism may make an even inertia anisotropic.
        if step.mechanisms || block.anisotropic >> at & ((1 << I::LANES) - 1) != 0 {
            let inertia = Inertia::from_columns(step.moments.gather_run(isa, row));
            tumbles = inertia.tumbles().any();
            if tumbles {
                let tumble = Tumble::begin(inertia, turn, angular, substep);
                group[waiting] = Some(Tumbling { row, inertia, shift, turn, angular, tumble });
                waiting += 1;
            }
        }
        if !tumbles {
            step.displacements.scatter_run(row, displacement_columns(shift, rotate_steadily(turn, angular, substep)));
        }
        if waiting == group.len() || register + 1 == registers {
            finish_tumbling(step, &mut group[..std::mem::take(&mut waiting)]);
        }
    }
}

#[inline(always)]
fn finish_tumbling<I: Isa>(step: &StepContext, group: &mut [Option<Tumbling<I>>]) {
    macro_rules! turn_about {
        ($($axis:literal),*) => {$(
            for one in &mut *group {
                let Some(one) = one else { continue };
                one.tumble.turn_about::<$axis>();
            }
        )*};
    }
    turn_about!(0, 1, 2, 1, 0);
    for one in &*group {
        let Some(one) = one else { continue };
        let steady = rotate_steadily(one.turn, one.angular, step.timing.substep);
        let (turn, angular) = one.tumble.end(one.inertia, one.turn, (steady, one.angular));
        step.displacements.scatter_run(one.row, displacement_columns(one.shift, turn));
        let (isa, WideVec3 { x, y, z }) = (turn.w.isa(), angular - one.angular);
        let (rows, zero) = (one.row..one.row + I::LANES, isa.splat(0.0));
        let (velocities, baselines) = (step.velocities.run(rows.clone()), step.baselines.run(rows));
        isa.scatter(
            [zero, zero, zero, zero, x, y, z, zero],
            #[inline(always)]
            |lane, change| {
                velocities[lane].set(Row((isa.row(velocities[lane].get()) + isa.row(change)).into()));
                baselines[lane].set(Row((isa.row(baselines[lane].get()) + isa.row(change)).into()));
            },
        );
    }
}

/// Writes the batch's own bodies back.
#[inline(always)]
pub(super) fn finish<I: Isa>(isa: I, step: &StepContext, first_block: usize, blocks: &mut [BodyBlock]) {
    let (store, time_step) = (&step.store, step.settings.time_step);
    for (index, block) in blocks.iter_mut().enumerate() {
        let first = (first_block + index) * BLOCK;
        let own = step.own_slots.len().saturating_sub(first).min(BLOCK);
        block.slots[own..].fill(crate::WORLD);
        for at in (0..own).step_by(I::LANES) {
            let motion = block.cap(isa, at, Motion::from_columns(step.velocities.gather_run(isa, first + at), false));
            prefetch_later::<I, _>(step, first + at, store.centers.address(0));
            let (shift, turn) = displacement(step.displacements.gather_run(isa, first + at));
            let pose = step.poses.gather_run(isa, first + at);
            let rotation = (turn * column::rotation(pose)).normalized();
            let slots = &block.slots[I::start(at)..];
            let [_, _, size, _, sleep_speed, ..] = gather_row(isa, store.properties, &block.slots, at, 0);
            let (linear_speed, spin) = (motion.linear.length(), motion.angular.length() * size * SLEEP_ARM);
            // A body that is being pushed out of an overlap moves without velocity.
            let shift_speed = shift.length() * (1.0 / time_step);
            let (speed, own_speed) = (linear_speed.max(shift_speed) + spin, linear_speed + spin);
            let finite = (linear_speed + shift_speed + spin + rotation.w.abs()).lt(isa.splat(f32::INFINITY));
            let (slow, still) = (speed.lt(sleep_speed).bits(), speed.lt(sleep_speed * STILL_FRACTION).bits());
            block.not_finite |= (!finite).bits() << at;

            let mut columns = motion.columns();
            const VELOCITY_COLUMNS: [usize; 6] = [0, 1, 2, 4, 5, 6];
            for k in VELOCITY_COLUMNS {
                columns[k] = finite.keep(flush_tiny(columns[k]));
            }
            columns[column::INVERSE_MASS] = isa.load(&block.inverse_masses, at);
            store.velocities.scatter_used(&block.slots, at, columns);
            let WideVec3 { x, y, z } = rotation.xyz;
            let mut results = [Row([0.0; 8]); BLOCK];
            let columns =
                [shift.x, shift.y, shift.z, own_speed, flush_tiny(x), flush_tiny(y), flush_tiny(z), rotation.w];
            isa.scatter(columns, |lane, row| results[lane] = row);
            for lane in 0..I::LANES.min(own - at) {
                let (slot, Row([dx, dy, dz, own_speed, x, y, z, w])) = (slots[lane] as usize, results[lane]);
                if block.not_finite >> (at + lane) & 1 == 0 {
                    let mut center_row = store.centers.cell(slot).get();
                    center_row.center += Vec3::new(dx, dy, dz).as_dvec3();
                    let is_slow = slow >> lane & 1 != 0;
                    if is_slow {
                        let (cell, properties) =
                            (store.speed_trends.cell(slot), bytemuck::cast_ref(&store.properties[slot]));
                        let before =
                            if center_row.slow_seconds > 0.0 { cell.get() } else { SpeedTrend::from(own_speed) };
                        cell.set(before.after(own_speed, time_step, properties));
                        if cell.get().is_out_of_balance() {
                            center_row.reset_timers();
                        }
                    }
                    center_row.slow_seconds = (center_row.slow_seconds + time_step) * (slow >> lane & 1) as f32;
                    center_row.still_seconds = (center_row.still_seconds + time_step) * (still >> lane & 1) as f32;
                    store.centers.cell(slot).set(center_row);
                    let pose = PoseRow {
                        wrapped: wrap(center_row.center),
                        unused: 0.0,
                        rotation: Quat::from_xyzw(x, y, z, w),
                    };
                    store.poses.set(slot, bytemuck::cast(pose));
                }
                if block.pushed >> (at + lane) & 1 != 0 {
                    let gravity_scale = store.forces.get(slot).0[column::GRAVITY_SCALE];
                    store.forces.set(slot, Row([0.0, 0.0, 0.0, gravity_scale, 0.0, 0.0, 0.0, 0.0]));
                }
            }
        }
        let own_lanes = (1 << own) - 1;
        (block.capped, block.not_finite) = (block.capped & own_lanes, block.not_finite & own_lanes);
    }
}
