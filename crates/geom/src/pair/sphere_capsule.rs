//! Closest points in closed form for the cores of spheres and capsules: a point or a segment against a point, a
//! segment, a box or a triangle.
//!
//! Each finds the closest points `a` and `b` of the two cores, by clamping to the Voronoi region of a face, an edge or
//! an end. Then
//!
//! ```text
//! normal = (b − a) / |b − a|        separation = |b − a| − (sum of the radii)
//! ```
//!
//! A segment is given as its middle and the vector from there to one end, so its points are `middle + s · half` for `s`
//! from −1 to 1. Where a segment may cut a box or a triangle, the result is `None` and the caller uses GJK.

use glam::Vec3;

use super::gjk::ClosestPoints;
use super::rounded_core::{Facet, largest_axis};
use crate::convex::Float4;
use crate::math::Bounded;
use crate::tolerances::{
    COINCIDENT_CORES, MIN_NORMALIZABLE_LENGTH, PARALLEL_SEGMENTS_SINE_SQUARED, SEGMENT_BOX_CLEARANCE,
    SEGMENT_TRIANGLE_MAX_DEPTH, SEGMENT_TRIANGLE_SLACK,
};

/// Two points. `fallback` gives the normal where they coincide.
#[inline]
pub(crate) fn points(first: Vec3, second: Vec3, radii: f32, fallback: impl FnOnce() -> Vec3) -> ClosestPoints {
    let offset = second - first;
    let distance = offset.length();
    let normal = if distance > COINCIDENT_CORES * radii { offset / distance } else { fallback() };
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
    let start = if area > PARALLEL_SEGMENTS_SINE_SQUARED * own * theirs {
        within(offset.cross(other).dot(across) / area)
    } else {
        0.0
    };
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
    let (normal, gap, side_face_gap) = if middle > 0.0 && distance > MIN_NORMALIZABLE_LENGTH {
        (beyond / distance, distance, most)
    } else {
        (Vec3::AXES[largest_axis(outside)], most, middle)
    };
    let normal = normal.copysign(point);
    ClosestPoints {
        side_face_gap: side_face_gap - radii,
        ..ClosestPoints::new(normal, gap, radii, [point - normal * gap, point])
    }
}

/// A box and a segment, unless the segment touches the box or comes within rounding of it.
#[inline]
pub(crate) fn cuboid_and_segment(half: Vec3, [middle, along]: [Vec3; 2], radii: f32) -> Option<ClosestPoints> {
    // The closest point is where the derivative of the squared distance along the segment is zero. That derivative
    // never falls, and it is linear between the places where the segment crosses the planes of the box's faces. So it
    // is sampled at those places and at both ends, and the zero is interpolated.
    let (at, run) = (Float4::new([middle.x, middle.y, middle.z, 0.0]), Float4::new([along.x, along.y, along.z, 1.0]));
    let (sides, one) = (Float4::new([half.x, half.y, half.z, 1.0]), Float4::splat(1.0));
    let sample = |sides: Float4| {
        let fractions = ((sides - at) / run).max(Float4::ZERO - one).min(one);
        let slope = |middle: f32, along: f32, half: f32| {
            let at = fractions * along + middle;
            (at - at.max(Float4::splat(-half)).min(Float4::splat(half))) * along
        };
        (
            fractions,
            slope(middle.x, along.x, half.x) + slope(middle.y, along.y, half.y) + slope(middle.z, along.z, half.z),
        )
    };
    let ((low_fractions, low_slopes), (high_fractions, high_slopes)) = (sample(Float4::ZERO - sides), sample(sides));
    // The last sample at which the derivative is negative, and the first at which it is not.
    let last = |sign: f32, wanted: fn(Float4, Float4, Float4) -> Float4| {
        let none = Float4::splat(-2.0);
        let (a, b) = (wanted(low_slopes, low_fractions * sign, none), wanted(high_slopes, high_fractions * sign, none));
        sign * a.max(b).largest().first().at_least(-1.0)
    };
    let falling = last(1.0, |slope, fraction, none| slope.if_below(Float4::ZERO, fraction, none));
    let rising = last(-1.0, |slope, fraction, none| slope.if_below(Float4::ZERO, none, fraction));
    let outside = |fraction: f32| {
        let point = middle + along * fraction;
        point - point.max(-half).min(half)
    };
    let (fall, rise) = (outside(falling).dot(along).at_most(0.0), outside(rising).dot(along).at_least(0.0));
    let fraction = falling + (rising - falling) * (fall / (fall - rise)).at_least(0.0);
    let (point, offset) = (middle + along * fraction, outside(fraction));
    let distance = offset.length();
    (distance > SEGMENT_BOX_CLEARANCE * radii)
        .then(|| ClosestPoints::new(offset / distance, distance, radii, [point - offset, point]))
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
    // A pair of points is the closest of all if the planes through them, across their normal, have each shape wholly on
    // its own side.
    let mut best = facet_and_point(facet, middle + half, radius);
    let slack = SEGMENT_TRIANGLE_SLACK * radius;
    let settled = |closest: &ClosestPoints| {
        let behind = |vertex: &Vec3| closest.normal.dot(*vertex - closest.points[0]) <= slack;
        let lowest = closest.normal.dot(middle - closest.points[1]) - closest.normal.dot(half).abs();
        lowest >= -slack
            && closest.separation > -SEGMENT_TRIANGLE_MAX_DEPTH * radius
            && facet.vertices.iter().all(behind)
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
