//! The [seam rule](super::super::seam) for the faces of boxes, with one pair in each lane.

use drystone_geom::simd::{Isa, Mask, Wide, WideVec3};
use drystone_geom::wide::{PARALLEL_COSINE, WideManifold, WideShape};

use super::motion::WideMotion;
use crate::tolerances::{HEADING_SPEED, STEEP_COSINE};

/// Levels the contacts that are to take a face's normal. Returns the lanes whose contact is dropped, and the most
/// allowance that the rule leaves.
#[inline(always)]
pub(super) fn apply<I: Isa>(
    shapes: &[WideShape<I>; 2],
    manifold: &mut WideManifold<I>,
    separation: Wide<I>,
    (lip, margin): (Wide<I>, Wide<I>),
    motion: &WideMotion<I>,
) -> (Mask<I>, Wide<I>) {
    let (normal, offset, zero) = (manifold.normal, shapes[1].origin - shapes[0].origin, lip.constant(0.0));
    let (mut is_near, mut is_dropped, mut is_levelled) = (zero.is_positive(), zero.is_positive(), zero.is_positive());
    let (mut dropped_gap, mut level_face, mut level_radius, mut level_sign) = (zero, normal, zero, zero);
    for side in 0..2 {
        let (own, other) = (&shapes[side], &shapes[1 - side]);
        for (axis, half) in own.axes.into_iter().zip(own.half.to_array()) {
            // Turned to point from the first shape to the second.
            let along = axis.dot(offset);
            let (face, gap) = (axis * along.sign(), along.abs() - half - other.extent(axis));
            let cosine = face.dot(normal);
            let is_beside = own.is_box() & gap.gt(-lip) & cosine.le(zero + PARALLEL_COSINE);
            if !is_beside.any() {
                continue;
            }
            is_near = is_near | is_beside;
            // A shape that has slid past the lip is on the face, and keeps its contact.
            let grazes = is_beside & (gap - motion.closing(face)).gt(-lip) & separation.ge(-lip);
            let drops = grazes & cosine.le(zero + STEEP_COSINE) & !is_dropped;
            (is_dropped, dropped_gap) = (is_dropped | drops, drops.select(gap, dropped_gap));

            let lean = normal - face * cosine;
            let levels = grazes & (-motion.travel.dot(lean)).gt(lip * HEADING_SPEED * lean.length()) & !is_levelled;
            (is_levelled, level_face) = (is_levelled | levels, WideVec3::select(levels, face, level_face));
            level_radius = levels.select(other.radius, level_radius);
            level_sign = levels.select(zero + if side == 0 { 1.0 } else { -1.0 }, level_sign);
        }
    }
    if is_levelled.any() {
        // The points move around the round shape, so that they stay under its centre of curvature.
        for point in &mut manifold.points {
            let moved = point.position + (normal - level_face) * (level_sign * (level_radius + point.separation * 0.5));
            point.position = WideVec3::select(is_levelled, moved, point.position);
        }
        manifold.normal = level_face;
    }
    let kept = is_near.select((!is_levelled).keep(lip), zero.constant(f32::INFINITY));
    // The world may subtract half the margin from the allowance of a pair that does not touch, so that is added.
    (is_dropped, is_dropped.select(dropped_gap + lip + margin * 0.5, kept))
}
