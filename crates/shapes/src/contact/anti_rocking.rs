//! Extra contact points for a small shape that lies on a much larger round one.
//!
//! On a surface of radius `R`, a tilt of `θ` moves the point of contact by `R θ`, which is a long way. A single point
//! that stays put for a step then pushes from where the contact used to be, and that feeds a rocking. So speculative
//! points are added around it, to catch the tilt in time. At a distance `x` from the contact, the round surface has
//! fallen away by
//!
//! ```text
//! x² / (2 R)
//! ```
//!
//! which is added to such a point's separation.

use drystone_geom::math::Bounded;
use drystone_geom::{ContactPoint, Convex, ConvexCore, Manifold};

use super::PairQuery;
use crate::tolerances::{MIN_RING_OFFSET, RING_GAP, RING_LOOK_AHEAD, RING_PROBE_DROP, TIE_BREAK_DIRECTION};

/// The feature id of the first extra point, far above the ids of ordinary vertices.
const FIRST_RING_FEATURE: u32 = 0xfff0_fff0;

/// Spaces three points evenly around a ring.
const SINE_OF_120_DEGREES: f32 = 0.866;

/// Adds the extra points if the first shape's rolling radius is larger than the whole second shape. Returns the
/// allowance that they call for.
#[inline]
pub(super) fn add_ring(manifold: &mut Manifold, shape: &Convex, query: &PairQuery, lip: f32) -> Option<f32> {
    let radius = manifold.rolling_radii[0];
    if radius <= shape.outer_radius()
        || matches!(shape.core(), ConvexCore::Point)
        || manifold.least_separation() > query.margin
    {
        return None;
    }
    let (normal, place) = (manifold.normal, &query.second);
    let (nearest, run) =
        ((2.0 * radius * RING_GAP * lip).sqrt(), query.turn.cross(normal) * (RING_LOOK_AHEAD * radius));
    let distance = run.length().at_least(nearest).at_most(shape.outer_radius());
    let (middle, separation, directions) = match *manifold.points() {
        [point] => {
            let ahead = if distance > nearest { run } else { normal.cross(place.vector(TIE_BREAK_DIRECTION)) };
            let ahead = ahead.normalize_or(normal.any_orthonormal_vector());
            let (behind, aside) = (ahead * -0.5, normal.cross(ahead) * SINE_OF_120_DEGREES);
            (point.position, point.separation, [Some(ahead), Some(behind + aside), Some(behind - aside)])
        }
        // Along the side of a capsule or a cylinder.
        [start, end] => {
            let aside = normal.cross(end.position - start.position).try_normalize();
            let middle = (start.position + end.position) * 0.5;
            (middle, 0.5 * (start.separation + end.separation), [aside, aside.map(|aside| -aside), None])
        }
        _ => return None,
    };

    let on_shape = middle + normal * (0.5 * separation);
    for (direction, feature) in directions.into_iter().flatten().zip(FIRST_RING_FEATURE..) {
        let outside = on_shape + (direction - normal * RING_PROBE_DROP) * distance;
        let offset = place.point(shape.closest_point(place.inverse_point(outside))) - on_shape;
        let aside = offset.dot(direction);
        if aside > MIN_RING_OFFSET * nearest {
            let separation = separation + offset.dot(normal).at_least(0.0) + 0.5 * aside * aside / radius;
            manifold.push(ContactPoint {
                position: on_shape + offset - normal * (0.5 * separation),
                separation,
                feature,
            });
        }
    }
    Some(2.0 * nearest * shape.outer_radius() / radius)
}
