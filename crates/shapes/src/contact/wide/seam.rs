//! The [seam rule](super::super::seam), with one pair in each lane.

use drystone_geom::simd::{Isa, Mask, Wide, WideVec3};
use drystone_geom::wide::{PARALLEL_COSINE, WideManifold, WideShape};

use super::motion::WideMotion;
use crate::tolerances::{HEADING_SPEED, STEEP_COSINE};

/// A face next to the contact, in some lanes.
#[derive(Clone, Copy)]
pub(super) struct SideFace<I: Isa> {
    /// The lanes in which the other shape is outside its plane, or less than the lip below it.
    pub lanes: Mask<I>,
    /// 1 if it is the first shape's, and −1 if it is the second's.
    pub sign: Wide<I>,
    /// Turned to point from the first shape to the second.
    pub normal: WideVec3<I>,
    pub gap: Wide<I>,
}

/// What the faces next to a contact do to it. Of those that call for the same action, the first counts.
pub(super) struct SeamVerdict<I: Isa> {
    normal: WideVec3<I>,
    lip: Wide<I>,
    /// The shape has slid past the lip and onto the face, and keeps its contact.
    pub is_deep: Mask<I>,
    pub has_face: Mask<I>,
    is_dropped: Mask<I>,
    dropped_gap: Wide<I>,
    level: SideFace<I>,
}

impl<I: Isa> SeamVerdict<I> {
    #[inline(always)]
    pub fn new(normal: WideVec3<I>, separation: Wide<I>, lip: Wide<I>) -> Self {
        let zero = lip.constant(0.0);
        let (none, is_deep) = (zero.is_positive(), separation.lt(-lip));
        let level = SideFace { lanes: none, sign: zero, normal, gap: zero };
        Self { normal, lip, is_deep, has_face: none, is_dropped: none, dropped_gap: zero, level }
    }

    #[inline(always)]
    pub fn judge(&mut self, face: SideFace<I>, motion: &WideMotion<I>) {
        let (cosine, lip) = (face.normal.dot(self.normal), self.lip);
        self.has_face = self.has_face | face.lanes;
        let grazes = face.lanes & !self.is_deep & (face.gap - motion.closing(face.normal)).gt(-lip);
        let drops = grazes & cosine.le(lip.constant(STEEP_COSINE)) & !self.is_dropped;
        (self.is_dropped, self.dropped_gap) = (self.is_dropped | drops, drops.select(face.gap, self.dropped_gap));

        let (lean, level) = (self.normal - face.normal * cosine, &mut self.level);
        let levels = grazes & (-motion.travel.dot(lean)).gt(lip * HEADING_SPEED * lean.length()) & !level.lanes;
        (level.lanes, level.sign) = (level.lanes | levels, levels.select(face.sign, level.sign));
        level.normal = WideVec3::select(levels, face.normal, level.normal);
    }

    /// Judges the faces of boxes, in pairs without a hull.
    #[inline(always)]
    pub fn judge_boxes(&mut self, shapes: &[WideShape<I>; 2], motion: &WideMotion<I>) {
        let offset = shapes[1].origin - shapes[0].origin;
        for side in 0..2 {
            let (own, other, sign) = (&shapes[side], &shapes[1 - side], self.lip.constant([1.0, -1.0][side]));
            for (axis, half) in own.axes.into_iter().zip(own.half.to_array()) {
                let along = axis.dot(offset);
                let (normal, gap) = (axis * along.sign(), along.abs() - half - other.extent(axis));
                let lanes =
                    own.is_box() & gap.gt(-self.lip) & normal.dot(self.normal).le(gap.constant(PARALLEL_COSINE));
                if lanes.any() {
                    self.judge(SideFace { lanes, sign, normal, gap }, motion);
                }
            }
        }
    }

    /// Levels the contacts that are to take a face's normal. Returns the lanes whose contact is dropped, and the most
    /// allowance that the rule leaves.
    #[inline(always)]
    pub fn apply(
        &self,
        shapes: &[WideShape<I>; 2],
        manifold: &mut WideManifold<I>,
        margin: Wide<I>,
    ) -> (Mask<I>, Wide<I>) {
        let SideFace { lanes: is_levelled, sign, normal: face, .. } = self.level;
        if is_levelled.any() {
            // The points move around the round shape, so that they stay under its centre of curvature.
            let radius = sign.is_positive().select(shapes[1].radius, shapes[0].radius);
            for point in &mut manifold.points {
                let moved = point.position + (self.normal - face) * (sign * (radius + point.separation * 0.5));
                point.position = WideVec3::select(is_levelled, moved, point.position);
            }
            manifold.normal = face;
        }
        let kept = self.has_face.select((!is_levelled).keep(self.lip), margin.constant(f32::INFINITY));
        // The world may subtract half the margin from the allowance of a pair that does not touch, so that is added.
        (self.is_dropped, self.is_dropped.select(self.dropped_gap + self.lip + margin * 0.5, kept))
    }
}
