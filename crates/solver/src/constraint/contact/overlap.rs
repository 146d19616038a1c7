//! The position pass, which takes overlap out once a step by moving the bodies, and so gives them no speed.
//!
//! It is one frictionless sweep on the displacements, from no impulses. A body that bears a load counts as heavy as
//! that load in it, so that a stack is moved up and not squeezed together.

use drystone_geom::math::Bounded;
use drystone_geom::simd::{BLOCK, Isa, Wide, WideSym3, WideVec3};

use super::block::{ContactBlock, ContactLanes, Patch, each_point};
use super::normal::{Goal, sweep};
use super::prepare::set_point_masses;
use crate::batch::{Stepping, displacement, displacement_columns, displacements, mask_of, rotate_steadily};
use crate::body::STANDARD_GRAVITY;

/// Overlap is pushed out no faster than this, in m/s, so that bodies spawned inside each other part gently.
pub(super) const MAX_PUSH_SPEED: f32 = 3.0;
/// The part of an overlap that a nominal step takes out, between bodies under a great load and between free ones.
/// Lifting a load quickly would feed its rocking.
const TAKEN_OUT: [f32; 2] = [0.2, 0.5];

/// A gap of up to this part of the thinner body, and of up to this many metres, is closed. Without that skin, rounding
/// would open and close a contact that rests with no overlap.
const SKIN: [f32; 2] = [0.002, 0.0002];

/// The column of a displacement row in which a body's normal impulses are summed.
const LOAD: usize = 3;

#[inline(always)]
pub(crate) fn skin(thickness: f32) -> f32 {
    (SKIN[0] * thickness).at_most(SKIN[1])
}

#[inline(always)]
pub(super) fn skins<I: Isa>(thickness: Wide<I>) -> Wide<I> {
    (thickness * SKIN[0]).at_most(SKIN[1])
}

/// The gap under which a contact is taken in hand. It is well past the skin's depth, which is left alone, so that the
/// work comes to an end.
#[inline(always)]
pub(super) fn sunk<I: Isa>(skin: Wide<I>) -> Wide<I> {
    skin * -1.5
}

/// Sums the normal impulses on each body.
pub(crate) fn weigh<P: Patch>(step: &Stepping, plan: &[ContactLanes], blocks: &mut [ContactBlock<P>]) {
    for (block, lanes) in blocks.iter().zip(plan) {
        for side in usize::from(lanes.support)..2 {
            let rows = step.displacements.lanes((&lanes.ends, side));
            for lane in 0..usize::from(lanes.count) {
                if let Some(cell) = rows.cell(lane) {
                    let mut row = cell.get();
                    row.0[LOAD] += block.total.0[lane];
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

/// It leaves the blocks' masses as they are for this pass, so it comes last.
#[inline(always)]
pub(crate) fn push_out<I: Isa, P: Patch>(
    isa: I,
    step: &Stepping,
    (plan, against): (&[ContactLanes], Against),
    blocks: &mut [ContactBlock<P>],
) {
    for (block, lanes) in blocks.iter_mut().zip(plan) {
        let world = step.slots[0].len() as u32;
        let is_static = || (0..BLOCK).map(|lane| u32::from(lanes.ends[0][lane] == world) << lane).sum::<u32>();
        let looked_at = if lanes.support { u32::MAX } else { block.sunk };
        let wanted = match against {
            Against::All => looked_at,
            Against::Moving => looked_at & !is_static(),
            Against::Static => looked_at & is_static(),
        };
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            // Supports go last and are all looked at, so that this pass presses nothing into the ground.
            if wanted >> at & ((1 << I::LANES) - 1) != 0 {
                if P::SEVERAL {
                    push_points_out::<I, P, 4>(isa, step, block, lanes, (at, wanted));
                } else {
                    push_points_out::<I, P, 1>(isa, step, block, lanes, (at, wanted));
                }
            }
        }
    }
}

#[inline(always)]
fn push_points_out<I: Isa, P: Patch, const N: usize>(
    isa: I,
    step: &Stepping,
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    (at, wanted): (usize, u32),
) {
    let (zero, time_step, skin) = (isa.splat(0.0), step.settings.time_step, isa.load(&block.skin, at));
    let places = lanes.places(isa, step.displacements, at);
    let (shift, turns) = displacements(places);
    let opening = block.opening(at, shift, turns);
    let (mut goals, mut chosen) = ([Goal::rigid(zero, zero, zero); N], mask_of(isa, block.sunk >> at));
    let (mut count, mut befores) = (zero, [zero; N]);
    each_point!(lanes, |i| {
        let point = &block.patch.points()[i];
        let (before, used) = (isa.load(&point.separation, at), isa.load(&point.mass, at).is_positive());
        let now = isa.load(&point.start, at) + point.value_of(at, P::SEVERAL, opening);
        (befores[i], goals[i].bias) = (before, now - before);
        count = used.select(isa.splat(i as f32 + 1.0), count);
        if lanes.support {
            chosen = chosen | (used & now.lt(sunk(skin)));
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
        // Each load is summed twice, from above and from below.
        let weights = places[side][LOAD] * motions[side].inverse_mass * (0.5 / (STANDARD_GRAVITY * time_step));
        lightness[side] = 1.0 / weights.at_least(1.0);
        let lever = WideVec3::load(isa, &block.anchors[side], at).cross(normal);
        let pressed = block.spin(side, at, lever);
        response.xx += (pressed.dot(lever) + normal.scaled_by(motions[side].mobility()).dot(normal)) * lightness[side];
        if P::SEVERAL {
            let tilted = [block.spin(side, at, t1), block.spin(side, at, t2)];
            response.xy += pressed.dot(t1) * lightness[side];
            response.xz += pressed.dot(t2) * lightness[side];
            response.yy += tilted[0].dot(t1) * lightness[side];
            response.yz += tilted[0].dot(t2) * lightness[side];
            response.zz += tilted[1].dot(t2) * lightness[side];
        }
    }
    let freedom = if lanes.support { lightness[1] } else { lightness[0].min(lightness[1]) };
    let part = (TAKEN_OUT[0] + freedom * (TAKEN_OUT[1] - TAKEN_OUT[0])) * step.timing.pace;
    set_point_masses(block, lanes, at, count, response, response.xx * 1e-7);
    each_point!(lanes, |i| {
        // The bias so far is what this pass has itself pressed in, which is taken out whole.
        let beyond = befores[i] + skin;
        goals[i].bias += beyond.max(beyond * part).at_least(-MAX_PUSH_SPEED * time_step);
        goals[i].mass = isa.load(&block.patch.points()[i].mass, at);
    });
    let mut rates = WideVec3::zero(isa);
    let sum = match P::count(lanes) {
        2 => sweep(block, at, &mut [goals[0], goals[1 % N]], None, &mut rates),
        _ => sweep(block, at, &mut goals, None, &mut rates),
    };
    let ([impulse, torque], moves) = (block.normal_wrench(isa, at, sum), chosen & sum.x.is_positive());
    for side in usize::from(lanes.support)..2 {
        let scale = if side == 0 { -lightness[0] } else { lightness[1] };
        let turning = block.spin(side, at, WideVec3::load(isa, &block.anchors[side], at).cross(impulse) + torque);
        let (shift, turn) = displacement(places[side]);
        let mut columns = displacement_columns(
            shift + impulse.scaled_by(motions[side].mobility()) * scale,
            rotate_steadily(turn, turning * scale, 1.0),
        );
        for k in 0..8 {
            columns[k] = if k == LOAD { places[side][k] } else { moves.select(columns[k], places[side][k]) };
        }
        step.displacements.scatter((&lanes.ends, side), at, columns);
    }
}
