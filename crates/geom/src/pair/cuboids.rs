//! Two sharp boxes, by their fifteen separating axes.

use glam::{Mat3, Vec2, Vec3};

use super::clip::{Edges, INSIDE, Spot};
use super::faces::{SLACK, feature};
use super::gjk::ClosestPoints;
use super::reduce::Spots;
use super::solid::{BOX_FACES, UNNAMED, largest_axis};
use crate::convex::{Four, FourVec3, PARALLEL_COSINE};
use crate::math::Bounded;
use crate::{ContactPoint, Manifold, Transform};

/// The axis with the widest gap, and that gap. For boxes that are apart it is at most their distance. Above `limit`,
/// the first such axis will do.
#[inline]
pub(crate) fn separating_axis(first: Vec3, second: Vec3, place: &Transform, limit: f32) -> ClosestPoints {
    let (basis, offset) = (&place.basis, place.origin);
    // A row for each axis of the first box, with a lane for each axis of the second.
    let rows = FourVec3::new([basis.x_axis, basis.y_axis, basis.z_axis, Vec3::ZERO]);
    let sizes = FourVec3 { x: rows.x.abs(), y: rows.y.abs(), z: rows.z.abs() };

    let own = offset.abs() - first - basis.abs() * second;
    let along = rows.dot(offset);
    let [x, y, z, _] = (along.abs() - sizes.dot(first) - Four::new([second.x, second.y, second.z, 0.0])).lanes();
    let (own_gap, their_gap) = (own.max_element(), x.at_least(y).at_least(z));

    // Faces give steadier contacts than edges, and the first box's than the second's, so near ties go to them.
    let preference = SLACK * first.min_element().at_most(second.min_element());
    let face_gap = own_gap.at_least(their_gap);
    let face = || {
        let their_own = Vec3::new(x, y, z);
        let (axis, gap) = if their_gap > own_gap + preference {
            ([basis.x_axis, basis.y_axis, basis.z_axis][largest_axis(their_own)], their_gap)
        } else {
            (Vec3::AXES[largest_axis(own)], own_gap)
        };
        let slanted = |cosines: Four, gaps: Vec3| {
            let none = Four::splat(f32::NEG_INFINITY);
            Four::splat(PARALLEL_COSINE).if_below(
                cosines.abs(),
                none,
                Four::new([gaps.x, gaps.y, gaps.z, f32::NEG_INFINITY]),
            )
        };
        let beside = slanted(Four::new([axis.x, axis.y, axis.z, 0.0]), own).max(slanted(rows.dot(axis), their_own));
        let normal = axis * 1f32.copysign(axis.dot(offset));
        ClosestPoints { beside: beside.largest().first(), ..ClosestPoints::new(normal, gap, 0.0, [Vec3::ZERO; 2]) }
    };
    if face_gap > limit {
        return face();
    }

    let (next, last) = (Four::new([second.y, second.z, second.x, 0.0]), Four::new([second.z, second.x, second.y, 0.0]));
    let edges = |own: Four,
                 (a, size_a, half_a, at_a): (Four, Four, f32, f32),
                 (b, size_b, half_b, at_b): (Four, Four, f32, f32)| {
        let reach = size_b * half_a + size_a * half_b + next * own.last_of_three() + last * own.next_of_three();
        let (gap, squared) = ((a * at_b - b * at_a).abs() - reach, a * a + b * b);
        // The signed square of the gap. Edges within 0.6° of parallel have no axis of their own.
        Four::splat(1e-4).if_below(squared, gap * gap.abs() / squared, Four::splat(f32::NEG_INFINITY))
    };
    let (on_x, on_y) = ((rows.x, sizes.x, first.x, offset.x), (rows.y, sizes.y, first.y, offset.y));
    let on_z = (rows.z, sizes.z, first.z, offset.z);
    let gaps = [edges(sizes.x, on_y, on_z), edges(sizes.y, on_z, on_x), edges(sizes.z, on_x, on_y)];
    let widest = gaps[0].max(gaps[1]).max(gaps[2]).largest();
    let to_beat = face_gap + 4.0 * preference + 0.02 * face_gap.abs();
    if !(widest.first() > to_beat * to_beat.abs()) {
        return face();
    }
    let found = widest.not_above(gaps[0]) | widest.not_above(gaps[1]) << 4 | widest.not_above(gaps[2]) << 8;
    let found = found.trailing_zeros() as usize;
    let theirs = [basis.x_axis, basis.y_axis, basis.z_axis, basis.x_axis][found & 3];
    let axis = Vec3::AXES[(found >> 2).min(2)].cross(theirs);
    let gap = widest.first().abs().sqrt().copysign(widest.first());
    let normal = axis * (1.0 / axis.length()).copysign(axis.dot(offset));
    ClosestPoints { beside: face_gap, ..ClosestPoints::new(normal, gap, 0.0, [Vec3::ZERO; 2]) }
}

/// The overlap of the faces that meet along a separating axis. Boxes that are apart may have none.
#[inline]
pub(crate) fn manifold(first: Vec3, second: Vec3, place: &Transform, normal: Vec3, buffer: &mut Spots) -> Manifold {
    let theirs = place.inverse_vector(-normal);
    let swapped = theirs.abs().max_element() > normal.abs().max_element() + 1e-7;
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
    let (first_signs, second_signs) = (Four::new([1.0, -1.0, -1.0, 1.0]), Four::new([1.0, 1.0, -1.0, -1.0]));
    let corners = |at: usize| first_signs * side[at] + second_signs * depth[at] + center[at];
    let start = FourVec3 { x: corners(0), y: corners(1), z: corners(2) };
    let end = FourVec3 { x: start.x.rotated(), y: start.y.rotated(), z: start.z.rotated() };

    let slack = SLACK * half.truncate().max_element().at_most(other_half.truncate().max_element());
    let (width, length) = (Four::splat(half.x + slack), Four::splat(half.y + slack));
    let spots = &mut buffer.list;
    spots.clear();
    if width.below(start.x.abs()) | length.below(start.y.abs()) == 0 {
        let corner = |at: usize| Spot { at: start.lane(at), on: [INSIDE, at as u16] };
        spots.extend_from_slice(&[corner(0), corner(1), corner(2), corner(3)]);
    } else {
        let mut edges = Edges::new(start, end);
        edges.cut(0, length - start.y, length - end.y);
        edges.cut(1, width + start.x, width + end.x);
        edges.cut(2, length + start.y, length + end.y);
        edges.cut(3, width - start.x, width - end.x);
        edges.emit(0xf, 0, false, spots);

        // The reference's corners, in the other face's own coordinates.
        let (x, y) = (first_signs * half.x, second_signs * half.y);
        let (dx, dy, scale) = (x - center.x, y - center.y, 1.0 / Vec2::perp_dot(side.truncate(), depth.truncate()));
        let (u, v) = ((dx * depth.y - dy * depth.x) * scale, (dy * side.x - dx * side.y) * scale);
        let within = |at: Four, half: f32| (at.abs() * half).below(Four::splat(half - 0.5 * slack));
        let mut inside = if facing.z.abs() > 0.1 { within(u, other_half.x) & within(v, other_half.y) } else { 0 };
        let corners = FourVec3 { x, y, z: u * side.z + v * depth.z + center.z };
        while inside != 0 {
            let at = inside.trailing_zeros() as usize & 3;
            inside &= inside - 1;
            spots.push(Spot { at: corners.lane(at), on: [at as u16, INSIDE] });
        }
        if spots.len() > Manifold::MAX_POINTS {
            buffer.reduce(slack);
        }
    }

    let (axes, base_origin) = if swapped { (&place.basis, place.origin) } else { (&Mat3::IDENTITY, Vec3::ZERO) };
    let axes = [axes.y_axis, axes.z_axis, axes.x_axis, axes.y_axis, axes.z_axis];
    let frame = [axes[axis] * up, axes[axis + 1], axes[axis + 2] * up];
    let origin = base_origin + frame[2] * half.z;
    let names = [face_names(axis, up), face_names(other_axis, other_up)];
    let mut manifold = Manifold::new(normal, [0.0; 2]);
    for spot in &buffer.list {
        let name = |side: usize| names[side][usize::from(spot.on[side]).min(4)];
        manifold.push(ContactPoint {
            position: origin + frame[0] * spot.at.x + frame[1] * spot.at.y + frame[2] * (0.5 * spot.at.z),
            separation: spot.at.z * lean.abs(),
            feature: feature(name(0), name(1)).rotate_left(16 * u32::from(swapped)),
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

/// The names of a face's corners in the order that they have here, and then that of its inside.
#[inline(always)]
fn face_names(axis: usize, up: f32) -> [u32; 5] {
    let [a, b, c, d] = BOX_FACES[axis][usize::from(up < 0.0)];
    if up < 0.0 { [d, a, b, c, UNNAMED] } else { [a, b, c, d, UNNAMED] }
}
