//! Two boxes without rounded edges, by the separating axis test (SAT).
//!
//! With half extents `a` and `b`, unit axes `Aᵢ` and `Bⱼ`, and `t` from the first centre to the second, the gap along a
//! unit axis `L` is
//!
//! ```text
//! gap(L) = |t · L| − Σ aᵢ |Aᵢ · L| − Σ bⱼ |Bⱼ · L|
//! ```
//!
//! Fifteen axes decide whether boxes overlap: the six face normals, and the nine cross products `Aᵢ × Bⱼ`. The one with
//! the widest gap is the contact normal. The manifold is the incident face [clipped](super::clip) against the reference
//! face.

use glam::{Mat3, Vec2, Vec3};

use super::clip::{ClipPoint, ClippedEdges, INSIDE};
use super::face_contact::feature;
use super::gjk::ClosestPoints;
use super::reduce::ClipPoints;
use super::rounded_core::{BOX_FACES, NO_ID, largest_axis};
use crate::convex::{Float4, Vec3x4};
use crate::math::Bounded;
use crate::tolerances::{
    BOX_REFERENCE_BIAS, EDGE_AXIS_BIAS, EDGE_AXIS_RELATIVE_BIAS, EDGE_ON_COSINE, FEATURE_SLOP, PARALLEL_COSINE,
    PARALLEL_EDGES_SINE_SQUARED,
};
use crate::{ContactPoint, Manifold, Transform};

/// The axis with the widest gap, and that gap. For boxes that are apart, it is a lower bound on their distance. If a
/// face's gap is above `limit`, the edges are not tested. The points of the result mean nothing.
#[inline]
pub(crate) fn separating_axis(first: Vec3, second: Vec3, place: &Transform, limit: f32) -> ClosestPoints {
    let (basis, offset) = (&place.basis, place.origin);
    // A row for each axis of the first box, with a lane for each axis of the second.
    let rows = Vec3x4::new([basis.x_axis, basis.y_axis, basis.z_axis, Vec3::ZERO]);
    let sizes = Vec3x4 { x: rows.x.abs(), y: rows.y.abs(), z: rows.z.abs() };

    let own = offset.abs() - first - basis.abs() * second;
    let along = rows.dot(offset);
    let [x, y, z, _] = (along.abs() - sizes.dot(first) - Float4::new([second.x, second.y, second.z, 0.0])).lanes();
    let (own_gap, their_gap) = (own.max_element(), x.at_least(y).at_least(z));

    // Near ties go to faces before edges, and to the first box before the second, so that the choice does not flicker
    // from step to step.
    let preference = FEATURE_SLOP * first.min_element().at_most(second.min_element());
    let face_gap = own_gap.at_least(their_gap);
    let face = || {
        let their_own = Vec3::new(x, y, z);
        let (axis, gap) = if their_gap > own_gap + preference {
            ([basis.x_axis, basis.y_axis, basis.z_axis][largest_axis(their_own)], their_gap)
        } else {
            (Vec3::AXES[largest_axis(own)], own_gap)
        };
        let slanted = |cosines: Float4, gaps: Vec3| {
            let none = Float4::splat(f32::NEG_INFINITY);
            Float4::splat(PARALLEL_COSINE).if_below(
                cosines.abs(),
                none,
                Float4::new([gaps.x, gaps.y, gaps.z, f32::NEG_INFINITY]),
            )
        };
        let side_face_gap =
            slanted(Float4::new([axis.x, axis.y, axis.z, 0.0]), own).max(slanted(rows.dot(axis), their_own));
        let normal = axis * 1f32.copysign(axis.dot(offset));
        ClosestPoints {
            side_face_gap: side_face_gap.largest().first(),
            ..ClosestPoints::new(normal, gap, 0.0, [Vec3::ZERO; 2])
        }
    };
    if face_gap > limit {
        return face();
    }

    // The axes `Aᵢ × Bⱼ`, for one `i` at a time, with a lane for each `j`.
    let (next, last) =
        (Float4::new([second.y, second.z, second.x, 0.0]), Float4::new([second.z, second.x, second.y, 0.0]));
    let edges = |own: Float4,
                 (a, size_a, half_a, at_a): (Float4, Float4, f32, f32),
                 (b, size_b, half_b, at_b): (Float4, Float4, f32, f32)| {
        let reach = size_b * half_a + size_a * half_b + next * own.last_of_three() + last * own.next_of_three();
        let (gap, squared) = ((a * at_b - b * at_a).abs() - reach, a * a + b * b);
        // The square of the gap, with its sign, which needs no square root to compare.
        Float4::splat(PARALLEL_EDGES_SINE_SQUARED).if_below(
            squared,
            gap * gap.abs() / squared,
            Float4::splat(f32::NEG_INFINITY),
        )
    };
    let (on_x, on_y) = ((rows.x, sizes.x, first.x, offset.x), (rows.y, sizes.y, first.y, offset.y));
    let on_z = (rows.z, sizes.z, first.z, offset.z);
    let gaps = [edges(sizes.x, on_y, on_z), edges(sizes.y, on_z, on_x), edges(sizes.z, on_x, on_y)];
    let widest = gaps[0].max(gaps[1]).max(gaps[2]).largest();
    let to_beat = face_gap + EDGE_AXIS_BIAS * preference + EDGE_AXIS_RELATIVE_BIAS * face_gap.abs();
    if !(widest.first() > to_beat * to_beat.abs()) {
        return face();
    }
    let found = widest.not_above(gaps[0]) | widest.not_above(gaps[1]) << 4 | widest.not_above(gaps[2]) << 8;
    let found = found.trailing_zeros() as usize;
    let theirs = [basis.x_axis, basis.y_axis, basis.z_axis, basis.x_axis][found & 3];
    let axis = Vec3::AXES[(found >> 2).min(2)].cross(theirs);
    let gap = widest.first().abs().sqrt().copysign(widest.first());
    let normal = axis * (1.0 / axis.length()).copysign(axis.dot(offset));
    ClosestPoints { side_face_gap: face_gap, ..ClosestPoints::new(normal, gap, 0.0, [Vec3::ZERO; 2]) }
}

/// The contact points for a separating axis. The reference face is the one that is most nearly across the axis, and
/// belongs to the box `base`. The incident face belongs to `other`. Boxes that are apart may have no points.
#[inline]
pub(crate) fn manifold(
    first: Vec3,
    second: Vec3,
    place: &Transform,
    normal: Vec3,
    buffer: &mut ClipPoints,
) -> Manifold {
    let theirs = place.inverse_vector(-normal);
    let swapped = theirs.abs().max_element() > normal.abs().max_element() + BOX_REFERENCE_BIAS;
    let inverse;
    let (base, other, other_place, toward_other, toward_base) = if swapped {
        inverse = place.inverse();
        (second, first, &inverse, theirs, normal)
    } else {
        (first, second, place, normal, theirs)
    };

    // The reference face's frame is the base box's with its axes in another order, and mirrored for a backward face.
    let (axis, other_axis) = (largest_axis(toward_other.abs()), largest_axis(toward_base.abs()));
    let (lean, other_lean) = (toward_other.to_array()[axis], toward_base.to_array()[other_axis]);
    let (up, other_up) = (1f32.copysign(lean), 1f32.copysign(other_lean));
    let into_frame = |vector: Vec3| {
        let vector = ending_with(vector, axis);
        Vec3::new(vector.x * up, vector.y, vector.z * up)
    };
    let (half, other_half) = (ending_with(base, axis), ending_with(other, other_axis));
    let basis = &other_place.basis;
    let columns = [basis.y_axis, basis.z_axis, basis.x_axis, basis.y_axis, basis.z_axis];
    let column = |at: usize| into_frame(columns[other_axis + at]);
    let (side, depth, facing) = (column(0), column(1), column(2));
    let center = into_frame(other_place.origin) + facing * (other_up * other_half.z) - Vec3::Z * half.z;
    let (side, depth) = (side * (other_half.x * other_up), depth * other_half.y);
    let (first_signs, second_signs) = (Float4::new([1.0, -1.0, -1.0, 1.0]), Float4::new([1.0, 1.0, -1.0, -1.0]));
    let corners = |at: usize| first_signs * side[at] + second_signs * depth[at] + center[at];
    let start = Vec3x4 { x: corners(0), y: corners(1), z: corners(2) };
    let end = Vec3x4 { x: start.x.rotated(), y: start.y.rotated(), z: start.z.rotated() };

    let slack = FEATURE_SLOP * half.truncate().max_element().at_most(other_half.truncate().max_element());
    let (width, length) = (Float4::splat(half.x + slack), Float4::splat(half.y + slack));
    let clip_points = &mut buffer.list;
    clip_points.clear();
    if width.below(start.x.abs()) | length.below(start.y.abs()) == 0 {
        let corner = |at: usize| ClipPoint { at: start.lane(at), on: [INSIDE, at as u16] };
        clip_points.extend_from_slice(&[corner(0), corner(1), corner(2), corner(3)]);
    } else {
        let mut edges = ClippedEdges::new(start, end);
        edges.cut(0, length - start.y, length - end.y);
        edges.cut(1, width + start.x, width + end.x);
        edges.cut(2, length + start.y, length + end.y);
        edges.cut(3, width - start.x, width - end.x);
        edges.emit(0xf, 0, false, clip_points);

        // The reference face's corners, in the incident face's coordinates `u` and `v`. Those inside it are contact
        // points too.
        let (x, y) = (first_signs * half.x, second_signs * half.y);
        let (dx, dy, scale) = (x - center.x, y - center.y, 1.0 / Vec2::perp_dot(side.truncate(), depth.truncate()));
        let (u, v) = ((dx * depth.y - dy * depth.x) * scale, (dy * side.x - dx * side.y) * scale);
        let within = |at: Float4, half: f32| (at.abs() * half).below(Float4::splat(half - 0.5 * slack));
        let mut inside =
            if facing.z.abs() > EDGE_ON_COSINE { within(u, other_half.x) & within(v, other_half.y) } else { 0 };
        let corners = Vec3x4 { x, y, z: u * side.z + v * depth.z + center.z };
        while inside != 0 {
            let at = inside.trailing_zeros() as usize & 3;
            inside &= inside - 1;
            clip_points.push(ClipPoint { at: corners.lane(at), on: [at as u16, INSIDE] });
        }
        if clip_points.len() > Manifold::MAX_POINTS {
            buffer.reduce(slack);
        }
    }

    let (axes, base_origin) = if swapped { (&place.basis, place.origin) } else { (&Mat3::IDENTITY, Vec3::ZERO) };
    let axes = [axes.y_axis, axes.z_axis, axes.x_axis, axes.y_axis, axes.z_axis];
    let frame = [axes[axis] * up, axes[axis + 1], axes[axis + 2] * up];
    let origin = base_origin + frame[2] * half.z;
    let ids = [face_ids(axis, up), face_ids(other_axis, other_up)];
    let mut manifold = Manifold::new(normal, [0.0; 2]);
    for clip_point in &buffer.list {
        let id = |side: usize| ids[side][usize::from(clip_point.on[side]).min(4)];
        manifold.push(ContactPoint {
            position: origin
                + frame[0] * clip_point.at.x
                + frame[1] * clip_point.at.y
                + frame[2] * (0.5 * clip_point.at.z),
            separation: clip_point.at.z * lean.abs(),
            feature: feature(id(0), id(1)).rotate_left(16 * u32::from(swapped)),
        });
    }
    manifold
}

/// The components in their cyclic order, with that of `axis` last.
#[inline(always)]
fn ending_with(vector: Vec3, axis: usize) -> Vec3 {
    let twice = [vector.y, vector.z, vector.x, vector.y, vector.z];
    Vec3::new(twice[axis], twice[axis + 1], twice[axis + 2])
}

/// The ids of a face's vertices in the order that they have here, and then the id for its interior.
#[inline(always)]
fn face_ids(axis: usize, up: f32) -> [u32; 5] {
    let [a, b, c, d] = BOX_FACES[axis][usize::from(up < 0.0)];
    if up < 0.0 { [d, a, b, c, NO_ID] } else { [a, b, c, d, NO_ID] }
}
