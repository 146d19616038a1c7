//! Closed forms for the cores of spheres and capsules.

use glam::Vec3;

use super::gjk::ClosestPoints;
use super::solid::{Facet, largest_axis};
use crate::convex::Four;
use crate::math::Bounded;

/// Two points. `fallback` gives the normal where they coincide.
#[inline]
pub(crate) fn points(first: Vec3, second: Vec3, radii: f32, fallback: impl FnOnce() -> Vec3) -> ClosestPoints {
    let offset = second - first;
    let distance = offset.length();
    let normal = if distance > 1e-5 * radii { offset / distance } else { fallback() };
    ClosestPoints::new(normal, distance, radii, [first, second])
}

/// The nearest points of two segments, each given by its middle and the way from there to one end.
#[inline]
pub(crate) fn nearest_on_segments([first, along]: [Vec3; 2], [second, other]: [Vec3; 2]) -> [Vec3; 2] {
    let offset = second - first;
    let (own, theirs, shared) = (along.length_squared(), other.length_squared(), along.dot(other));
    let within = |fraction: f32| fraction.at_least(-1.0).at_most(1.0);
    // By cross products, which keep their precision when the segments are nearly parallel.
    let across = along.cross(other);
    let area = across.length_squared();
    let start = if area > 1e-12 * own * theirs { within(offset.cross(other).dot(across) / area) } else { 0.0 };
    let on_second = within((start * shared - offset.dot(other)) / theirs);
    let on_first = within((on_second * shared + offset.dot(along)) / own);
    [first + along * on_first, second + other * on_second]
}

/// Two segments, given as for [`nearest_on_segments`].
#[inline]
pub(crate) fn segments(first: [Vec3; 2], second: [Vec3; 2], radii: f32) -> ClosestPoints {
    let [a, b] = nearest_on_segments(first, second);
    let across = || first[1].cross(second[1]).try_normalize();
    points(a, b, radii, || across().unwrap_or_else(|| first[1].normalize_or(Vec3::Y).any_orthonormal_vector()))
}

/// A box and a point.
#[inline]
pub(crate) fn cuboid_and_point(half: Vec3, point: Vec3, radii: f32) -> ClosestPoints {
    let outside = point.abs() - half;
    let (most, beyond) = (outside.max_element(), outside.max(Vec3::ZERO));
    let middle = outside.x.at_most(outside.y).at_least(outside.x.at_least(outside.y).at_most(outside.z));
    let distance = beyond.length();
    let (normal, gap, beside) = if middle > 0.0 && distance > 1e-15 {
        (beyond / distance, distance, most)
    } else {
        (Vec3::AXES[largest_axis(outside)], most, middle)
    };
    let normal = normal.copysign(point);
    ClosestPoints { beside: beside - radii, ..ClosestPoints::new(normal, gap, radii, [point - normal * gap, point]) }
}

/// A box and a segment, unless the segment touches the box or comes within rounding of it.
#[inline]
pub(crate) fn cuboid_and_segment(half: Vec3, [middle, along]: [Vec3; 2], radii: f32) -> Option<ClosestPoints> {
    // The slope of the squared distance along the segment rises, and is straight between the planes of the box's faces.
    let (at, run) = (Four::new([middle.x, middle.y, middle.z, 0.0]), Four::new([along.x, along.y, along.z, 1.0]));
    let (sides, one) = (Four::new([half.x, half.y, half.z, 1.0]), Four::splat(1.0));
    let sample = |sides: Four| {
        let fractions = ((sides - at) / run).max(Four::ZERO - one).min(one);
        let slope = |middle: f32, along: f32, half: f32| {
            let at = fractions * along + middle;
            (at - at.max(Four::splat(-half)).min(Four::splat(half))) * along
        };
        (
            fractions,
            slope(middle.x, along.x, half.x) + slope(middle.y, along.y, half.y) + slope(middle.z, along.z, half.z),
        )
    };
    let (low, high) = (sample(Four::ZERO - sides), sample(sides));
    // The last sample that still falls, and the first that does not. Each is found from its own end.
    let last = |sign: f32, wanted: fn(Four, Four, Four) -> Four| {
        let none = Four::splat(-2.0);
        let (a, b) = (wanted(low.1, low.0 * sign, none), wanted(high.1, high.0 * sign, none));
        sign * a.max(b).largest().first().at_least(-1.0)
    };
    let falling = last(1.0, |slope, fraction, none| slope.if_below(Four::ZERO, fraction, none));
    let rising = last(-1.0, |slope, fraction, none| slope.if_below(Four::ZERO, none, fraction));
    let outside = |fraction: f32| {
        let point = middle + along * fraction;
        point - point.max(-half).min(half)
    };
    let (fall, rise) = (outside(falling).dot(along).at_most(0.0), outside(rising).dot(along).at_least(0.0));
    let fraction = falling + (rising - falling) * (fall / (fall - rise)).at_least(0.0);
    let (point, offset) = (middle + along * fraction, outside(fraction));
    let distance = offset.length();
    (distance > 0.02 * radii).then(|| ClosestPoints::new(offset / distance, distance, radii, [point - offset, point]))
}

/// A triangle and a point.
#[inline]
pub(crate) fn facet_and_point(facet: &Facet, point: Vec3, radius: f32) -> ClosestPoints {
    let (mut nearest, mut least) = (None, f32::INFINITY);
    for edge in 0..3 {
        let start = facet.vertices[edge];
        let (along, offset) = (facet.vertices[(edge + 1) % 3] - start, point - start);
        if along.cross(offset).dot(facet.normal) < 0.0 {
            let on_edge = start + along * (offset.dot(along) / along.length_squared()).at_least(0.0).at_most(1.0);
            if on_edge.distance_squared(point) < least {
                (nearest, least) = (Some(on_edge), on_edge.distance_squared(point));
            }
        }
    }
    let Some(nearest) = nearest else {
        let height = facet.normal.dot(point - facet.vertices[0]);
        let normal = if height < 0.0 { -facet.normal } else { facet.normal };
        return ClosestPoints::new(normal, height.abs(), radius, [point - facet.normal * height, point]);
    };
    points(nearest, point, radius, || facet.normal)
}

/// A triangle and a segment, unless the segment comes so near that it may pass through.
#[inline]
pub(crate) fn facet_and_segment(facet: &Facet, segment: [Vec3; 2], radius: f32) -> Option<ClosestPoints> {
    let [middle, mut half] = segment;
    if half.dot(facet.normal) > 0.0 {
        half = -half;
    }
    // The best pair so far is the nearest of all once the plane through it holds each shape on its own side.
    let mut best = facet_and_point(facet, middle + half, radius);
    let slack = 1e-5 * radius;
    let settled = |touch: &ClosestPoints| {
        let behind = |vertex: &Vec3| touch.normal.dot(*vertex - touch.points[0]) <= slack;
        let lowest = touch.normal.dot(middle - touch.points[1]) - touch.normal.dot(half).abs();
        lowest >= -slack && touch.separation > -0.99 * radius && facet.vertices.iter().all(behind)
    };
    if settled(&best) {
        return Some(best);
    }
    for edge in 0..3 {
        let (start, end) = (facet.vertices[edge], facet.vertices[(edge + 1) % 3]);
        let [a, b] = nearest_on_segments([(start + end) * 0.5, (end - start) * 0.5], segment);
        let distance = best.separation + radius;
        if a.distance_squared(b) < distance * distance {
            best = points(a, b, radius, || facet.normal);
        }
    }
    settled(&best).then_some(best)
}
