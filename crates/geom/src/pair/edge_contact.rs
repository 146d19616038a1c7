//! The manifold of two nearly parallel edges, such as two capsules that lie against each other.
//!
//! One point would let them pivot, so the manifold has a point at each end of the interval that they share:
//!
//! ```text
//!    +---------o===========o             first edge
//!              o===========o--------+    second edge
//! ```
//!
//! Where the edges cross between those ends, the closest points are a third point.

use super::face_contact::{feature, point_below};
use super::gjk::ClosestPoints;
use super::rounded_core::{NO_ID, SupportPoint};
use crate::Manifold;
use crate::math::Bounded;
use crate::tolerances::{EQUAL_DEPTH, SIDE_BY_SIDE_SINE_SQUARED};

/// The manifold of two edges, or `None` if they are not nearly parallel or share no interval.
#[inline]
pub(crate) fn side_by_side(
    [first, second]: [[SupportPoint; 2]; 2],
    closest: &ClosestPoints,
    second_radius: f32,
    rolling_radii: [f32; 2],
    slack: f32,
) -> Option<Manifold> {
    let (edge, other) = (first[1].position - first[0].position, second[1].position - second[0].position);
    // The first edge as it is seen along the normal.
    let along = edge - closest.normal * edge.dot(closest.normal);
    let (length_squared, run) = (along.length_squared(), along.dot(other));
    if !(run * run > (1.0 - SIDE_BY_SIDE_SINE_SQUARED) * edge.length_squared() * other.length_squared()) {
        return None;
    }
    // Where the first edge's ends fall on the second, as fractions of it.
    let on_second = |end: SupportPoint| along.dot(end.position - second[0].position) / run;
    let ends = [on_second(first[0]), on_second(first[1])];
    let (low, high) = if run > 0.0 { (0, 1) } else { (1, 0) };
    let margin = slack / other.length();
    let stretch = [
        if ends[low] > margin {
            (ends[low], feature(first[low].id, NO_ID))
        } else {
            (0.0, feature(NO_ID, second[0].id))
        },
        if ends[high] < 1.0 - margin {
            (ends[high], feature(first[high].id, NO_ID))
        } else {
            (1.0, feature(NO_ID, second[1].id))
        },
    ];
    let [(from, _), (to, _)] = stretch;
    if to - from <= margin {
        return None;
    }

    let (normal, nearest) = (closest.normal, closest.points[1] - closest.points[0]);
    let curve = (rolling_radii[0] + rolling_radii[1] + closest.separation).at_least(0.0);
    let (mut manifold, mut least) = (Manifold::new(normal, rolling_radii), f32::INFINITY);
    for (fraction, feature) in stretch {
        let on_second = second[0].position + other * fraction;
        let offset = on_second - first[0].position;
        let extra = offset - edge * (offset.dot(along) / length_squared) - nearest;
        // An end that is offset sideways from the first edge is farther from it than its height along the normal, by
        // Pythagoras.
        let (rise, aside) = (extra.dot(normal).at_least(0.0), extra.dot(normal.cross(along)));
        let rise = ((curve + rise) * (curve + rise) + aside * aside / length_squared).sqrt() - curve;
        least = least.at_most(rise);
        manifold.push(point_below(on_second, normal, closest.separation + rise, second_radius, feature));
    }
    if least > EQUAL_DEPTH * slack {
        manifold.push(point_below(closest.points[1], normal, closest.separation, second_radius, 0));
    }
    Some(manifold)
}
