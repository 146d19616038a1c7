//! Lets a ball or a capsule pass close by a convex shape, or by the ridge of a mesh.
//!
//! ```text
//!      ( ball ) ------------------->     the plane where it passes leaves the path free
//!              . '    the plane at the present closest points cuts the path
//!          . ' /\
//!      . '    /  \
//! ```
//!
//! A speculative contact is a plane, and a round surface curves away from it. So the plane at the closest points can
//! deflect a shape that would have missed. The gap is a convex function of time along a straight path, and the plane
//! at any time gives its tangent. A tangent that stays above zero for the whole step proves the miss, and its plane
//! still stops a shape that is pushed off its path. It is looked for at the least gap, by the secant method.

use drystone_geom::math::Bounded;
use drystone_geom::{ClosestPoints, Convex, ConvexCore};
use glam::Vec3;

use super::linear_motion::LinearMotion;
use crate::tolerances::{HORIZON, MISS_GAP};

pub(super) const MOST_ITERATIONS: usize = 8;

/// If a pair with a round shape is closing and yet may miss, the sum of its radii. The Minkowski difference holds a
/// ball of that radius under the closest point, so a path that meets this ball is a hit. A triangle is left out of `shapes`.
#[inline]
pub(super) fn may_miss(shapes: &[&Convex], closest: &ClosestPoints, motion: &LinearMotion) -> Option<f32> {
    let is_round = |shape: &&Convex| matches!(shape.core(), ConvexCore::Point | ConvexCore::Segment { .. });
    if closest.separation <= MISS_GAP || motion.travel.dot(closest.normal) >= 0.0 || !shapes.iter().any(is_round) {
        return None;
    }
    let radius = shapes.iter().map(|shape| shape.radius()).sum::<f32>();
    let across = motion.travel.cross(closest.normal).length();
    ((radius + closest.separation) * across > (radius + MISS_GAP) * motion.travel.length()).then_some(radius)
}

/// How far such a pair may move before the plane at its closest points would act.
pub(super) fn allowance(closest: &ClosestPoints, motion: &LinearMotion) -> f32 {
    let steps = (closest.separation - MISS_GAP) / -motion.travel.dot(closest.normal) - (HORIZON - 1.0);
    (steps * motion.travel.length()).at_least(0.0)
}

/// From a shift along the path and the closest points there, to others whose plane leaves the path free. Returns
/// `None` if the first plane already does, or if the shapes hit.
pub(super) fn find(
    (shift, mut closest): (Vec3, ClosestPoints),
    radius: f32,
    motion: &LinearMotion,
    mut closest_after: impl FnMut(Vec3) -> ClosestPoints,
) -> Option<(Vec3, ClosestPoints)> {
    let (travel, squared) = (motion.travel, motion.travel.length_squared());
    let is_free = |time: f32, closest: &ClosestPoints| {
        let gap_at = |other: f32| closest.separation + travel.dot(closest.normal) * (other - time);
        gap_at(0.0).at_most(gap_at(HORIZON)) > MISS_GAP + motion.swing(closest.normal)
    };
    let mut time = shift.dot(travel) / squared;
    if is_free(time, &closest) {
        return None;
    }
    // The gap's second derivative. The first guess is that of the ball, which is the most that it can be.
    let mut curvature = squared / (radius + closest.separation);
    for _ in 0..MOST_ITERATIONS {
        let closing = -travel.dot(closest.normal);
        let to_least_gap = if curvature > 0.0 { closing / curvature } else { HORIZON };
        // Nothing is hit before the tangent reaches zero.
        let step = if closing > 0.0 { to_least_gap.at_most(closest.separation / closing) } else { to_least_gap };
        let next = (time + step).at_least(0.0).at_most(HORIZON);
        if next == time {
            break;
        }
        closest = closest_after(travel * next);
        if closest.separation <= MISS_GAP + motion.swing(closest.normal) {
            break;
        }
        if is_free(next, &closest) {
            return Some((travel * next, closest));
        }
        (curvature, time) = ((closing + travel.dot(closest.normal)) / (next - time), next);
    }
    None
}
