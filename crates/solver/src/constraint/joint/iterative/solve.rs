//! One pass of sequential impulses over joints. Each body is gathered once, and a joint's elements act on it in turn.
//!
//! Let `K` be an element's response, `u` its speed, and `u₀ = u − K λ` the speed without its own impulse. The joint's
//! spring gives the rate `β` and the scale `s`, which are 0 and 1 when relaxing.
//!
//! ```text
//! lock                       λ ← s (λ − K⁻¹ (u + β C))
//! hard limit, not reached    λ ← ((stop − C) / h − u₀) / K          it may just close its gap
//! hard limit, overrun        λ ← s (β (stop − C) − u₀) / K
//! drive, or soft limit       λ ← D (w − u₀) / (D K + 1 / h)
//! ```
//!
//! `D` and `w` are the drag and the wanted speed of `element.rs`. A limit's impulse is then clamped so that it only
//! pushes into the range, and a drive's so that its force is within the cap.

use drystone_geom::simd::{Isa, Wide, WideSym3, WideVec3};

use super::block::{ElementState, JointBlock, JointLanes, prefetch_block};
use super::measure::wrench;
use crate::batch::{Softness, StepContext};
use crate::constraint::joint::compile::{Coordinate, ElementKind, LeadingLocks};
use crate::tolerances::MAX_DRIVE_DAMPING;

/// A `biased` pass corrects errors as stiff springs. The other takes back the speed that this gave.
#[inline(always)]
pub(crate) fn solve<I: Isa>(
    isa: I,
    step: &StepContext,
    (plan, biased): (&[JointLanes], bool),
    blocks: &mut [JointBlock],
) {
    let softness = if biased { step.timing.joint } else { Softness::RIGID };
    for index in 0..blocks.len() {
        if biased {
            prefetch_block(step, plan, blocks, index + 2, false);
        }
        let (block, lanes) = (&mut blocks[index], &plan[index]);
        let codes = step.store.layouts.codes(lanes.layout);
        solve_block(isa, step, lanes, block, codes, softness);
    }
}

#[inline(always)]
fn solve_block<I: Isa>(
    isa: I,
    step: &StepContext,
    lanes: &JointLanes,
    block: &mut JointBlock,
    codes: &[u8],
    softness: Softness,
) {
    let leading = LeadingLocks::of(codes);
    for part in 0..usize::from(lanes.count).div_ceil(I::LANES) {
        let at = part * I::LANES;
        let [mut a, mut b] = step.velocities.motions(isa, &lanes.ends, at, step.locks);
        let (arms, elements) = (block.frames.arms(isa, at), &mut block.elements[..codes.len()]);
        for index in 0..codes.len() {
            let (kind, element) = (ElementKind::from_code(codes[index]), &mut elements[index]);
            let velocity = if kind.is_linear() { b.at(arms[1]) - a.at(arms[0]) } else { b.angular - a.angular };
            let mut own = if kind.is_row() {
                let direction = WideVec3::load(isa, &element.direction, at);
                let old = isa.load(element.row_impulse(), at);
                let free_speed = direction.dot(velocity) - isa.load(element.row_response(), at) * old;
                let new = match kind {
                    ElementKind::Drive(coordinate) => drive(step, element, at, coordinate, free_speed),
                    _ => limit(step, element, at, softness, free_speed),
                };
                element.set_row_impulse(at, new);
                let mut own = direction * (new - old);
                if leading.second {
                    let held = WideVec3::load(isa, &element.lock_reaction, at) * (new - old);
                    own += elements[1].add_impulse(at, held);
                }
                own
            } else {
                lock(element, at, softness.rate, velocity)
            };
            let mut other = WideVec3::zero(isa);
            if leading.full.is_some() && index > 0 {
                other = elements[0].add_impulse(at, block.frames.lock_reaction_to(at, own));
            }
            // A joint's locks are softened together, once all are solved. Softened alone, a point lock on a long arm
            // would give the body a spin that the angular lock cannot quite take back, and that grows.
            if softness.scale < 1.0 && !kind.is_row() && !(leading.second && index == 0) {
                own += elements[index].soften(isa, at, softness);
                if leading.second {
                    other += elements[0].soften(isa, at, softness);
                }
            }
            let wrench = if kind.is_linear() { [own, other] } else { [other, own] };
            let spins = block.frames.spins(at, step.anisotropic, wrench);
            a.lose(wrench[0], spins[0]);
            b.gain(wrench[0], spins[1]);
        }
        if block.breakable {
            let whole = wrench(isa, codes, elements, at);
            let mut kept = isa.splat(1.0);
            for k in 0..2 {
                let (size, most) =
                    (whole[k].length() * step.timing.correction_rate, isa.load(&block.frames.strengths[k], at));
                kept = kept.min(size.gt(most).select(most / size, kept));
            }
            // A joint passes on no more than its strength. Only a real load breaks it, and not the correcting of an
            // error.
            block.broken |= if softness.scale < 1.0 { 0 } else { kept.lt(isa.splat(1.0)).bits() << at };
            for element in elements {
                (WideVec3::load(isa, &element.impulse, at) * kept).store(&mut element.impulse, at);
            }
            let given_up = [whole[0] * (kept - 1.0), whole[1] * (kept - 1.0)];
            let spins = block.frames.spins(at, step.anisotropic, given_up);
            a.lose(given_up[0], spins[0]);
            b.gain(given_up[0], spins[1]);
        }
        step.velocities.set_motions(&lanes.ends, at, [a, b]);
    }
}

impl ElementState {
    /// Adds to a lock's impulse, and returns what was added.
    #[inline(always)]
    fn add_impulse<I: Isa>(&mut self, at: usize, added: WideVec3<I>) -> WideVec3<I> {
        (WideVec3::load(added.x.isa(), &self.impulse, at) + added).store(&mut self.impulse, at);
        added
    }

    /// Leaves a lock the part of its impulse that a spring would give, and returns the change.
    #[inline(always)]
    fn soften<I: Isa>(&mut self, isa: I, at: usize, softness: Softness) -> WideVec3<I> {
        self.add_impulse(at, WideVec3::load(isa, &self.impulse, at) * (softness.scale - 1.0))
    }
}

/// The impulse to add against a relative velocity.
#[inline(always)]
fn lock<I: Isa>(element: &mut ElementState, at: usize, rate: f32, velocity: WideVec3<I>) -> WideVec3<I> {
    let isa = velocity.x.isa();
    let unwanted = velocity + WideVec3::load(isa, &element.error, at) * rate;
    element.add_impulse(at, -(WideSym3::load(isa, &element.effective_mass, at) * unwanted))
}

/// The whole impulse of a limit, given the speed that its coordinate would have without it.
#[inline(always)]
fn limit<I: Isa>(
    step: &StepContext,
    element: &ElementState,
    at: usize,
    softness: Softness,
    free_speed: Wide<I>,
) -> Wide<I> {
    let (isa, timing) = (free_speed.isa(), &step.timing);
    let (value, response) = (isa.load(element.row_coordinate(), at), isa.load(element.row_response(), at));
    let (low, high) = (isa.load(&element.given.range[0], at), isa.load(&element.given.range[1], at));
    let (soft, locked, mass) = (element.given.is_soft(isa, at), low.ge(high), response.recip_or_zero());
    let soft = soft & response.is_positive();
    let (mut gain, mut rate) = (mass * softness.scale, isa.splat(softness.rate));
    if soft.any() {
        let stiffness = isa.load(&element.given.stiffness, at);
        let drag = element.given.drag(isa, at, timing.substep);
        gain = soft.select(drag / (drag * response + timing.inverse_substep), gain);
        rate = soft.select(stiffness * drag.recip_or_zero(), rate);
    }
    // Inside its range, a hard limit only keeps the coordinate from getting past an end within the substep.
    let (mut pushes, ends) = ([value; 2], [(low - value, value.lt(low)), (high - value, value.gt(high))]);
    for side in 0..2 {
        let (way_back, outside) = ends[side];
        let ahead = (!soft).keep(mass * (way_back * timing.inverse_substep - free_speed));
        pushes[side] = (outside | locked).select(gain * (way_back * rate - free_speed), ahead);
    }
    pushes[0].at_least(0.0) + pushes[1].at_most(0.0)
}

/// The whole impulse of a drive. It is taken at the end of the substep, so any stiffness is stable.
#[inline(always)]
fn drive<I: Isa>(
    step: &StepContext,
    element: &ElementState,
    at: usize,
    coordinate: Coordinate,
    free_speed: Wide<I>,
) -> Wide<I> {
    let (isa, timing) = (free_speed.isa(), &step.timing);
    let (value, response) = (isa.load(element.row_coordinate(), at), isa.load(element.row_response(), at));
    let (mass, drag) = (response.recip_or_zero(), element.given.drag(isa, at, timing.substep));
    let drag = element.given.is_acceleration_drive(isa, at).select(drag * mass, drag).at_most(MAX_DRIVE_DAMPING);
    let wanted_speed = element.given.wanted_speed(at, value, timing.substep);
    let impulse = drag / (drag * response + timing.inverse_substep) * (wanted_speed - free_speed);

    // What would only press on a hard limit is left out. A strong motor on a light part would press through it.
    let [slowest, fastest] = element.given.approach_speeds(at, value, timing.inverse_substep);
    let cap = isa.load(&element.given.maximum_force, at) * timing.substep;
    let most = if coordinate == Coordinate::Distance { element.given.can_push(isa, at).keep(cap) } else { cap };
    impulse
        .min(most.min(((fastest - free_speed) * mass).at_least(0.0)))
        .max((-cap).max(((slowest - free_speed) * mass).at_most(0.0)))
}
