//! The [time of impact along arcs](super::super::arc_motion), with one pair in each lane.

use drystone_geom::simd::{Isa, Mask, Wide, WideQuat, WideVec3};
use drystone_geom::wide::{WideManifold, WidePair, WideShape};

use super::super::arc_motion::MAX_ADVANCES;
use super::lines::{WidePatch, along_lines};
use super::motion::{exceeds, swing};
use super::{WideBody, lip};
use crate::tolerances::{
    ARC_LOOK_AHEAD, HORIZON, IMPACT_GAP, MODEST_TURN, SERIES_HALF_ANGLE_SQUARED, SLOW_FIRST_TURN, SLOW_SECOND_TURN,
};

/// The lanes whose result along lines must be checked along arcs, as
/// [`ArcMotion::if_needed`](super::super::arc_motion::ArcMotion::if_needed) decides it, and those whose patch may push.
#[inline(always)]
pub(super) fn needed<I: Isa>(
    shapes: &[WideShape<I>; 2],
    bodies: &[WideBody<I>; 2],
    patch: &WidePatch<I>,
    margin: Wide<I>,
) -> (Mask<I>, Mask<I>) {
    let turns_fast = exceeds(bodies[0].turn, SLOW_FIRST_TURN) | exceeds(bodies[1].turn, SLOW_SECOND_TURN);
    if !turns_fast.any() {
        return (turns_fast, turns_fast);
    }
    // The linear bound covers the first shape's rotation only about its own centre.
    let orbit = (shapes[0].origin - bodies[0].center_of_mass).abs();
    let mut is_in_doubt = (bodies[0].turn.dot(bodies[0].turn) * (orbit.x + orbit.y + orbit.z)).gt(margin);
    let (thickness, mut pushes) = (shapes[0].thickness.min(shapes[1].thickness), patch.hits);
    if let Some(manifold) = &patch.manifold {
        pushes = pushes & may_push(shapes, bodies, manifold, patch.first_offset);
        let is_wild = exceeds(bodies[0].turn, MODEST_TURN) | exceeds(bodies[1].turn, MODEST_TURN);
        let touches = patch.hits & manifold.least_separation().le(thickness * IMPACT_GAP);
        is_in_doubt = (is_in_doubt | pushes | (patch.hits & is_wild)) & !touches;
    }
    let mut deviation = margin.constant(0.0);
    for (shape, body) in shapes.iter().zip(bodies) {
        let orbit = body.turn.cross(shape.origin - body.center_of_mass);
        deviation += body.turn.length() * (orbit.length() + swing(shape, body.turn).length()) * 0.5;
    }
    (turns_fast & is_in_doubt & deviation.gt(lip(thickness)), pushes)
}

/// As [`ArcMotion::may_push`](super::super::arc_motion::ArcMotion::may_push).
#[inline(always)]
fn may_push<I: Isa>(
    shapes: &[WideShape<I>; 2],
    bodies: &[WideBody<I>; 2],
    manifold: &WideManifold<I>,
    first_offset: WideVec3<I>,
) -> Mask<I> {
    let (normal, mut most) = (manifold.normal, manifold.count.constant(0.0));
    let tilts = [bodies[0].turn.cross(normal).length(), bodies[1].turn.cross(normal).length()];
    for point in &manifold.points {
        let on_first = point.position + first_offset - normal * (point.separation * 0.5 + shapes[0].radius);
        let on_second = point.position + normal * (point.separation * 0.5 + shapes[1].radius);
        let swings = [bodies[0].turn.cross(on_first - bodies[0].center_of_mass), bodies[1].turn.cross(on_second)];
        let closing = normal.dot(bodies[0].travel + swings[0] - bodies[1].travel - swings[1]);
        let curve = (tilts[0] * swings[0].length() + tilts[1] * swings[1].length()) * 0.5;
        most = (closing.at_least(0.0) * HORIZON + curve - point.separation).max(most);
    }
    most.is_positive()
}

/// The lanes that turn too far for the series in [`moved`].
#[inline(always)]
pub(super) fn outruns_series<I: Isa>([first, second]: &[WideBody<I>; 2]) -> Mask<I> {
    let squared = first.turn.dot(first.turn).max(second.turn.dot(second.turn));
    (squared * (0.25 * ARC_LOOK_AHEAD * ARC_LOOK_AHEAD)).gt(squared.constant(SERIES_HALF_ANGLE_SQUARED))
}

/// The shapes at a time, measured from where the second body's centre of mass then is.
#[inline(never)]
fn moved<I: Isa>(shapes: &[WideShape<I>; 2], bodies: &[WideBody<I>; 2], &time: &Wide<I>) -> [WideShape<I>; 2] {
    time.isa().run(
        #[inline(always)]
        || {
            let mut moved = *shapes;
            for (shape, body) in moved.iter_mut().zip(bodies) {
                // The Taylor series of sin(h) / h and cos(h), for the half angle h.
                let half = body.turn * (time * 0.5);
                let x = half.dot(half);
                let sinc = 1.0 - x * (1.0 / 6.0 - x * (1.0 / 120.0 - x * (1.0 / 5040.0)));
                let rotation = WideQuat { xyz: half * sinc, w: 1.0 - x * (0.5 - x * (1.0 / 24.0 - x * (1.0 / 720.0))) };
                for axis in &mut shape.axes {
                    *axis = rotation.rotate(*axis);
                }
                shape.origin +=
                    rotation.displacement(shape.origin - body.center_of_mass) + (body.travel - bodies[1].travel) * time;
            }
            moved
        },
    )
}

/// The second shape's gap to a plane through the first one's centre, which has this normal in the first one's axes.
#[inline(always)]
fn gap_along<I: Isa>([first, second]: &[WideShape<I>; 2], normal: WideVec3<I>) -> Wide<I> {
    let normal = first.world_vector(normal);
    normal.dot(second.origin - first.origin) - second.extent(normal)
}

/// When the pairs in the lanes of `active` first meet, in steps, the lanes in which they never do, and those that are
/// declined. The pair's shapes are left as they are at that time.
#[inline(always)]
fn time_of_impact<I: Isa>(
    pair: &mut WidePair<I>,
    bodies @ [first, second]: &[WideBody<I>; 2],
    mut active: Mask<I>,
) -> (Wide<I>, Mask<I>, Mask<I>) {
    let (start, isa) = (pair.shapes, first.turn.x.isa());
    let (tolerance, zero) = (start[0].thickness.min(start[1].thickness) * IMPACT_GAP, isa.splat(0.0));
    // The terms of the bound on the acceleration of the second shape's core, in the first one's frame.
    let (turn, lever) = (second.turn - first.turn, start[1].origin.length() + start[1].reach);
    let (rate, frame_rate, speed) = (turn.length(), first.turn.length(), (second.travel - first.travel).length());
    let distance = first.center_of_mass.length() + speed * ARC_LOOK_AHEAD;
    let steady = lever * first.turn.cross(turn).length() + frame_rate * (frame_rate * distance + speed * 2.0);
    let local_turn = start[0].local_vector(turn);

    let (mut time, mut span) = (zero, isa.splat(ARC_LOOK_AHEAD));
    let (mut misses, mut declined) = (zero.is_positive(), zero.is_positive());
    for _ in 0..MAX_ADVANCES {
        let closest = pair.closest(WideVec3::zero(isa), isa.splat(f32::INFINITY), active);
        declined = declined | (active & closest.declined);
        active = active & !declined & closest.separation.gt(tolerance);
        if !active.any() {
            break;
        }
        let is_last = span.ge(ARC_LOOK_AHEAD - time);
        span = span.min(ARC_LOOK_AHEAD - time);
        let normal = pair.shapes[0].local_vector(closest.normal);
        let opening = gap_along(&moved(&start, bodies, &(time + span)), normal) - gap_along(&pair.shapes, normal);
        let across = (local_turn.cross(normal).length() + frame_rate * rate * ARC_LOOK_AHEAD).min(rate);
        let (gap, acceleration) = (closest.separation - tolerance * 0.5, lever * rate * across + steady);
        let closing = acceleration * span * 0.5 - opening / span;
        let discriminant = closing * closing - acceleration * gap * 2.0;
        let has_root = closing.is_positive() & discriminant.ge(zero);
        let root = has_root.select(gap * 2.0 / (closing + discriminant.sqrt()), span);
        misses = misses | (active & is_last & !root.lt(span));
        active = active & !misses;
        (time, span) = (active.select(time + root.min(span), time), root.min(span) * 2.0);
        pair.shapes = moved(&start, bodies, &time);
    }
    (time, misses, declined)
}

/// Checks the result along lines in the lanes of `active`, as the scalar `follow_arcs` does. Returns the lanes that miss,
/// and the time of each impact, with its patch in the first shape's frame as it then is. The time is 0 in the other lanes.
#[inline(never)]
pub(super) fn follow<I: Isa>(
    pair: &mut WidePair<I>,
    bodies: &[WideBody<I>; 2],
    &(margin, active): &(Wide<I>, Mask<I>),
) -> (Mask<I>, Wide<I>, WidePatch<I>) {
    margin.isa().run(
        #[inline(always)]
        || {
            let (time, misses, declined) = time_of_impact(pair, bodies, active);
            let impacts = active & !misses & !declined & time.is_positive();
            let (rest, mut later) = (ARC_LOOK_AHEAD - time, *bodies);
            later[0].center_of_mass += (bodies[0].travel - bodies[1].travel) * time;
            for body in &mut later {
                (body.travel, body.turn) = (body.travel * rest, body.turn * rest);
            }
            let mut patch = along_lines(pair, &later, &(margin, impacts));
            let first = &pair.shapes[0];
            if let Some(manifold) = &mut patch.manifold {
                (manifold.normal, patch.first_offset) =
                    (first.local_vector(manifold.normal), first.local_vector(patch.first_offset));
                for point in &mut manifold.points {
                    point.position = first.local_vector(point.position - first.origin);
                }
            }
            patch.declined = patch.declined | declined;
            (misses, impacts.keep(time), patch)
        },
    )
}
