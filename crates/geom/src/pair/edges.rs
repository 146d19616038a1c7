//! Two edges that lie side by side.

use super::faces::{feature, point_below};
use super::gjk::ClosestPoints;
use super::solid::{Corner, UNNAMED};
use crate::Manifold;
use crate::math::Bounded;

/// Edges within 17° of each other may come to lie side by side.
const PARALLEL_SINE_SQUARED: f32 = 0.09;

/// The ends of the stretch along which two edges run side by side, and their nearest points if those are between.
#[inline]
pub(crate) fn side_by_side(
    [first, second]: [[Corner; 2]; 2],
    touch: &ClosestPoints,
    second_radius: f32,
    rolling_radii: [f32; 2],
    slack: f32,
) -> Option<Manifold> {
    let (edge, other) = (first[1].position - first[0].position, second[1].position - second[0].position);
    // The first edge as it is seen along the normal.
    let along = edge - touch.normal * edge.dot(touch.normal);
    let (length_squared, run) = (along.length_squared(), along.dot(other));
    if !(run * run > (1.0 - PARALLEL_SINE_SQUARED) * edge.length_squared() * other.length_squared()) {
        return None;
    }
    // Where the first edge's ends fall on the second, as fractions of it.
    let on_second = |end: Corner| along.dot(end.position - second[0].position) / run;
    let ends = [on_second(first[0]), on_second(first[1])];
    let (low, high) = if run > 0.0 { (0, 1) } else { (1, 0) };
    let margin = slack / other.length();
    let stretch = [
        if ends[low] > margin {
            (ends[low], feature(first[low].name, UNNAMED))
        } else {
            (0.0, feature(UNNAMED, second[0].name))
        },
        if ends[high] < 1.0 - margin {
            (ends[high], feature(first[high].name, UNNAMED))
        } else {
            (1.0, feature(UNNAMED, second[1].name))
        },
    ];
    if stretch[1].0 - stretch[0].0 <= margin {
        return None;
    }

    let (normal, nearest) = (touch.normal, touch.points[1] - touch.points[0]);
    let curve = (rolling_radii[0] + rolling_radii[1] + touch.separation).at_least(0.0);
    let (mut manifold, mut least) = (Manifold::new(normal, rolling_radii), f32::INFINITY);
    for (fraction, feature) in stretch {
        let on_second = second[0].position + other * fraction;
        let offset = on_second - first[0].position;
        let extra = offset - edge * (offset.dot(along) / length_squared) - nearest;
        // An end that lies beside the first edge is farther from it than the normal shows.
        let (rise, aside) = (extra.dot(normal).at_least(0.0), extra.dot(normal.cross(along)));
        let rise = ((curve + rise) * (curve + rise) + aside * aside / length_squared).sqrt() - curve;
        least = least.at_most(rise);
        manifold.push(point_below(on_second, normal, touch.separation + rise, second_radius, feature));
    }
    if least > 0.1 * slack {
        manifold.push(point_below(touch.points[1], normal, touch.separation, second_radius, 0));
    }
    Some(manifold)
}
