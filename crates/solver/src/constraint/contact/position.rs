//! The position pass, which takes overlap out once a step by moving the bodies, and so gives them no speed.
//!
//! It is one sweep of the [normal rows](super::normal) on displacements in place of velocities, with no friction and no
//! warm start. With `f` the fraction of the overlap to take out, and `δ` the change of the gap since the last substep:
//!
//! ```text
//! error             x = C + skin
//! update            λ = max(0, −m (δ + max(x, f x)))
//! each body moves   by M⁻¹ Jᵀ λ / max(1, its load in its own weights)
//! ```
//!
//! That divisor is also in the effective mass `m`. So a body that bears a load counts as being as heavy as the load,
//! and a stack is moved up and not squeezed together.

use drystone_geom::math::Bounded;
use drystone_geom::simd::{BLOCK, Isa, Wide, WideSym3, WideVec3};

use super::block::{ContactBlock, ContactLanes, Fetch, PointSet, each_point};
use super::normal::{PointRow, sweep};
use super::prepare::set_point_masses;
use crate::batch::{StepContext, column, displacement, displacement_columns, displacements, mask_of, rotate_steadily};
use crate::tolerances::{
    FREE_PUSH_OUT, IMMOVABLE_RESPONSE, LOADED_PUSH_OUT, MAX_PUSH_SPEED, MAX_SKIN, PUSH_OUT_SKINS, SKIN_FRACTION,
    STANDARD_GRAVITY,
};

/// The widest gap that counts as closed, from the thickness of the thinner body.
#[inline(always)]
pub(crate) fn skin(thickness: f32) -> f32 {
    (SKIN_FRACTION * thickness).at_most(MAX_SKIN)
}

#[inline(always)]
pub(super) fn skins<I: Isa>(thickness: Wide<I>) -> Wide<I> {
    (thickness * SKIN_FRACTION).at_most(MAX_SKIN)
}

/// The gap below which an overlap is pushed out.
#[inline(always)]
pub(super) fn push_out_gap<I: Isa>(skin: Wide<I>) -> Wide<I> {
    skin * -PUSH_OUT_SKINS
}

/// Sums the normal impulses on each body.
pub(crate) fn sum_loads<P: PointSet>(step: &StepContext, plan: &[ContactLanes], blocks: &mut [ContactBlock<P>]) {
    for (block, lanes) in blocks.iter().zip(plan) {
        let sides = [step.displacements.lanes((&lanes.ends, 0)), step.displacements.lanes((&lanes.ends, 1))];
        // Lane by lane, since in a serial stage one body may be on either side, and its sum must keep its order.
        for lane in 0..usize::from(lanes.count) {
            for rows in &sides[usize::from(lanes.support)..] {
                if let Some(cell) = rows.cell(lane) {
                    let mut row = cell.get();
                    row.0[column::LOAD] += block.total.0[lane];
                    cell.set(row);
                }
            }
        }
    }
}

/// Whose contacts a sweep takes. Where a kinematic body presses a body against a static one, the static one goes last,
/// and so is not passed through.
#[derive(Clone, Copy)]
pub(crate) enum Against {
    All,
    Moving,
    Static,
}

/// Runs the position pass on some blocks. It overwrites the points' effective masses, so it must be the last pass of a
/// step.
#[inline(always)]
pub(crate) fn push_out<I: Isa, P: PointSet>(
    isa: I,
    step: &StepContext,
    (plan, against): (&[ContactLanes], Against),
    blocks: &mut [ContactBlock<P>],
) {
    for index in 0..blocks.len() {
        if let Some(next) = blocks.get(index + 1).filter(|next| step.scattered && next.penetrating != 0) {
            prefetch_for_push_out::<I, P>(step, next, &plan[index + 1]);
        }
        let (block, lanes) = (&mut blocks[index], &plan[index]);
        let world = step.world_row() as u32;
        let is_static = || (0..BLOCK).map(|lane| u32::from(lanes.ends[0][lane] == world) << lane).sum::<u32>();
        let looked_at = if lanes.support { u32::MAX } else { block.penetrating };
        let wanted = match against {
            Against::All => looked_at,
            Against::Moving => looked_at & !is_static(),
            Against::Static => looked_at & is_static(),
        };
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            // Every contact with a support is wanted, since the contacts before it may have pressed it in.
            if wanted >> at & ((1 << I::LANES) - 1) != 0 {
                if P::MULTI_POINT {
                    push_points_out::<I, P, 4>(isa, step, block, lanes, (at, wanted));
                } else {
                    push_points_out::<I, P, 1>(isa, step, block, lanes, (at, wanted));
                }
            }
        }
    }
}

#[inline(always)]
fn prefetch_for_push_out<I: Isa, P: PointSet>(step: &StepContext, block: &ContactBlock<P>, lanes: &ContactLanes) {
    for part in [Fetch::Frame, Fetch::Gaps, Fetch::Rows, Fetch::Inertias] {
        block.prefetch_later(lanes, 0, part, true);
    }
    for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
        lanes.prefetch::<I>(step.displacements, at);
        lanes.prefetch::<I>(step.velocities, at);
    }
}

#[inline(always)]
fn push_points_out<I: Isa, P: PointSet, const N: usize>(
    isa: I,
    step: &StepContext,
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    (at, wanted): (usize, u32),
) {
    let (zero, time_step, skin) = (isa.splat(0.0), step.settings.time_step, isa.load(&block.skin, at));
    let moved = lanes.pose_rows(isa, step.displacements, at);
    let (shift, turns) = displacements(moved);
    let separation_change = block.separation_change(at, shift, turns);
    let (mut point_rows, mut chosen) = ([PointRow::rigid(zero, zero, zero); N], mask_of(isa, block.penetrating >> at));
    let (mut count, mut befores) = (zero, [zero; N]);
    each_point!(lanes, |i| {
        let point = &block.patch.points()[i];
        let (before, used) = (isa.load(&point.separation, at), isa.load(&point.effective_mass, at).is_positive());
        let now = isa.load(&point.start, at) + point.value_of(at, P::MULTI_POINT, separation_change);
        (befores[i], point_rows[i].bias) = (before, now - before);
        count = used.select(isa.splat(i as f32 + 1.0), count);
        if lanes.support {
            chosen = chosen | (used & now.lt(push_out_gap(skin)));
        }
    });
    chosen = chosen & mask_of(isa, wanted >> at);
    if !chosen.any() {
        return;
    }

    let (normal, [t1, t2]) = (WideVec3::load(isa, &block.normal, at), block.tangents(isa, at));
    let motions = lanes.motions(isa, step.velocities, at, step.locks);
    let (mut response, mut lightness) = (WideSym3::new([zero; 6]), [zero; 2]);
    for side in usize::from(lanes.support)..2 {
        // A load that passes through a body was summed twice, from above and from below, so it is halved.
        let weights = moved[side][column::LOAD] * motions[side].inverse_mass * (0.5 / (STANDARD_GRAVITY * time_step));
        lightness[side] = 1.0 / weights.at_least(1.0);
        let lever = WideVec3::load(isa, &block.anchors[side], at).cross(normal);
        let pressed = block.spin(side, at, lever);
        response.xx += (pressed.dot(lever) + normal.scaled_by(motions[side].inverse_mass_per_axis()).dot(normal))
            * lightness[side];
        if P::MULTI_POINT {
            let tilted = [block.spin(side, at, t1), block.spin(side, at, t2)];
            response.xy += pressed.dot(t1) * lightness[side];
            response.xz += pressed.dot(t2) * lightness[side];
            response.yy += tilted[0].dot(t1) * lightness[side];
            response.yz += tilted[0].dot(t2) * lightness[side];
            response.zz += tilted[1].dot(t2) * lightness[side];
        }
    }
    let freedom = if lanes.support { lightness[1] } else { lightness[0].min(lightness[1]) };
    let part = (LOADED_PUSH_OUT + freedom * (FREE_PUSH_OUT - LOADED_PUSH_OUT)) * step.timing.pace;
    set_point_masses(block, lanes, at, count, response, response.xx * IMMOVABLE_RESPONSE);
    each_point!(lanes, |i| {
        // The bias so far is what this pass has itself pressed in, which is taken out whole.
        let beyond = befores[i] + skin;
        point_rows[i].bias += beyond.max(beyond * part).at_least(-MAX_PUSH_SPEED * time_step);
        point_rows[i].effective_mass = isa.load(&block.patch.points()[i].effective_mass, at);
    });
    let mut rates = WideVec3::zero(isa);
    let sum = match P::count(lanes) {
        2 => sweep(block, at, &mut [point_rows[0], point_rows[1 % N]], None, &mut rates),
        _ => sweep(block, at, &mut point_rows, None, &mut rates),
    };
    let ([impulse, torque], moves) = (block.normal_wrench(isa, at, sum), chosen & sum.x.is_positive());
    for side in usize::from(lanes.support)..2 {
        let scale = if side == 0 { -lightness[0] } else { lightness[1] };
        let turning = block.spin(side, at, WideVec3::load(isa, &block.anchors[side], at).cross(impulse) + torque);
        let (shift, turn) = displacement(moved[side]);
        let mut columns = displacement_columns(
            shift + impulse.scaled_by(motions[side].inverse_mass_per_axis()) * scale,
            rotate_steadily(turn, turning * scale, 1.0),
        );
        for k in 0..8 {
            columns[k] = if k == column::LOAD { moved[side][k] } else { moves.select(columns[k], moved[side][k]) };
        }
        step.displacements.scatter((&lanes.ends, side), at, columns);
    }
}
