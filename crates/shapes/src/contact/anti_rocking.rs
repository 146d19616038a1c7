//! A small shape that lies on a much larger round one.
//!
//! There the contact runs a long way for a slight tilt. A point that stays put for a step pushes from where the
//! contact was, which feeds a rocking. Points around it, each with its true gap, catch the tilt in time.

use drystone_geom::math::Bounded;
use drystone_geom::{ContactPoint, Convex, ConvexCore, Manifold};
use glam::Vec3;

use super::PairQuery;

/// The nearest ring has this fraction of the lip for its gap, which is about how far a resting contact sinks.
const RING_GAP: f32 = 0.1;

/// Adds those points if the first shape is such a dome, and says how much motion they stay good for.
#[inline]
pub(super) fn surround(manifold: &mut Manifold, shape: &Convex, query: &PairQuery, lip: f32) -> Option<f32> {
    let radius = manifold.rolling_radii[0];
    if radius <= shape.outer_radius()
        || matches!(shape.core(), ConvexCore::Point)
        || manifold.least_separation() > query.margin
    {
        return None;
    }
    let (normal, place) = (manifold.normal, &query.second);
    let (nearest, run) = ((2.0 * radius * RING_GAP * lip).sqrt(), query.turn.cross(normal) * (1.2 * radius));
    let distance = run.length().at_least(nearest).at_most(shape.outer_radius());
    let (middle, separation, directions) = match *manifold.points() {
        [point] => {
            let ahead = if distance > nearest { run } else { normal.cross(place.vector(Vec3::new(0.81, 0.31, 0.49))) };
            let ahead = ahead.normalize_or(normal.any_orthonormal_vector());
            let (behind, aside) = (ahead * -0.5, normal.cross(ahead) * 0.866);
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
    for (direction, feature) in directions.into_iter().flatten().zip(0xfff0_fff0..) {
        let outside = on_shape + (direction - normal * 0.1) * distance;
        let offset = place.point(shape.closest_point(place.inverse_point(outside))) - on_shape;
        let aside = offset.dot(direction);
        if aside > 0.3 * nearest {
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
