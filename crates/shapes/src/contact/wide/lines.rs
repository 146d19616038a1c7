//! The steps of [`convex`](super::super::convex) for one pair in each lane, with the motion taken as straight lines.

use drystone_geom::simd::{Isa, Mask, Wide, WideVec3};
use drystone_geom::wide::{PairKind, WideManifold, WidePair, WidePoint};

use super::motion::WideMotion;
use super::seam::SeamVerdict;
use super::{WideBody, lip, side_faces};

/// What is found for each lane's pair.
pub(super) struct WidePatch<I: Isa> {
    /// `None` if no lane has a contact.
    pub manifold: Option<WideManifold<I>>,
    pub first_offset: WideVec3<I>,
    /// The lanes that have a contact.
    pub hits: Mask<I>,
    pub declined: Mask<I>,
    pub allowance: Wide<I>,
}

impl<I: Isa> WidePatch<I> {
    /// Takes another's contacts in some lanes. A lane that either has declined is declined.
    #[inline(always)]
    pub fn take_lanes(&mut self, lanes: Mask<I>, other: &Self) {
        (self.hits, self.declined) = ((self.hits & !lanes) | (other.hits & lanes), self.declined | other.declined);
        let Some(theirs) = &other.manifold else { return };
        self.first_offset = WideVec3::select(lanes, other.first_offset, self.first_offset);
        let own = self.manifold.get_or_insert(*theirs);
        (own.normal, own.count) =
            (WideVec3::select(lanes, theirs.normal, own.normal), lanes.select(theirs.count, own.count));
        for (own, theirs) in own.points.iter_mut().zip(&theirs.points) {
            *own = WidePoint::select(lanes, theirs, own);
        }
    }
}

/// Collides the pairs in the lanes of `active`.
#[inline(never)]
pub(super) fn along_lines<I: Isa>(
    pair: &mut WidePair<I>,
    bodies: &[WideBody<I>; 2],
    &(margin, active): &(Wide<I>, Mask<I>),
) -> WidePatch<I> {
    let isa = margin.isa();
    isa.run(
        #[inline(always)]
        || {
            let motion = WideMotion::between(&pair.shapes, bodies);
            let thickness = pair.shapes[0].thickness.min(pair.shapes[1].thickness);
            let mut closest = pair.closest(WideVec3::zero(isa), margin + motion.most(), active);
            let distance = closest.separation.at_least(0.0);
            let mut hits = active & !closest.declined & motion.brings_within(&pair.shapes, &closest, margin);
            let (mut shift, mut allowance) = (WideVec3::zero(isa), isa.splat(f32::INFINITY));
            if hits.any() {
                (shift, hits) = motion.advance(pair, &mut closest, hits, thickness);
                if (hits & (pair.shapes[0].radius + pair.shapes[1].radius).is_positive()).any() {
                    allowance = motion.pass_by(pair, (&mut shift, &mut closest), hits);
                }
            }
            let mut declined = active & closest.declined;
            hits = hits & !declined;
            if !hits.any() {
                return WidePatch { manifold: None, first_offset: shift, hits, declined, allowance: distance };
            }

            let mut manifold = pair.manifold(shift, &closest, hits);
            declined = declined | (hits & manifold.declined);
            let first_offset = move_back(&mut manifold, shift);
            allowance = (!shift.dot(shift).is_positive()).keep(allowance);
            if pair.kind != PairKind::Round {
                let lip = lip(thickness);
                let mut verdict = SeamVerdict::new(manifold.normal, closest.separation, lip);
                if pair.kind == PairKind::Hull {
                    let (shapes, patch) = ((&pair.shapes, pair.lanes.shapes), (&manifold, first_offset));
                    declined = declined
                        | side_faces::judge_hulls(&mut verdict, shapes, patch, (lip, &motion), hits & !declined);
                } else {
                    verdict.judge_boxes(&pair.shapes, &motion);
                }
                let (is_dropped, most) = verdict.apply(&pair.shapes, &mut manifold, margin);
                allowance = hits.select(is_dropped.select(most.max(distance), allowance.min(most)), distance);
                hits = hits & !is_dropped;
            } else {
                allowance = hits.select(allowance, distance);
            }
            WidePatch { manifold: Some(manifold), first_offset, hits, declined, allowance }
        },
    )
}

/// As the scalar [`move_back`](super::super::linear_motion::move_back).
#[inline(always)]
fn move_back<I: Isa>(manifold: &mut WideManifold<I>, shift: WideVec3<I>) -> WideVec3<I> {
    let (normal, along) = (manifold.normal, shift.dot(manifold.normal));
    let back = normal * (along * 0.5) - shift;
    for point in &mut manifold.points {
        point.position += back;
        point.separation -= along;
    }
    shift - normal * along
}
