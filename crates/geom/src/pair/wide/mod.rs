//! Closest points and manifolds of spheres, capsules, boxes and hulls, with one pair in each SIMD lane.
//!
//! These are the scalar routines of `pair` without their branches. Everything is in the world's axes. A lane
//! that needs a rare case, such as a deep overlap, is marked as *declined*, and its pair is left to the scalar routines.
//! No lane's result depends on any other lane.

mod axis;
mod box_box;
mod box_round;
mod clip;
mod face_contact;
mod facet;
mod gjk;
mod reduce;
mod round;
mod shape;

pub use facet::{FacetLanes, WideFacet};
pub use gjk::LaneShapes;
pub use shape::{PairKind, ShapeSizes, WideShape};

use crate::simd::{BLOCK, Isa, Mask, Wide, WideVec3};
pub use crate::tolerances::PARALLEL_COSINE;
use axis::Axis;
use clip::Span;

/// Visits the lanes whose bits are set.
#[inline(always)]
pub fn for_each_lane(mut lanes: u32, mut visit: impl FnMut(usize)) {
    while lanes != 0 {
        visit(lanes.trailing_zeros() as usize % BLOCK);
        lanes &= lanes - 1;
    }
}

/// Where two shapes are nearest, as in [`ClosestPoints`](super::ClosestPoints).
#[derive(Clone, Copy)]
pub struct WideClosest<I: Isa> {
    /// Unit length, from the first shape to the second.
    pub normal: WideVec3<I>,
    /// The gap between the surfaces along the normal.
    pub separation: Wide<I>,
    /// The nearest point of the second core. Of a box and a round shape it is on the round one, and two boxes have none.
    witness: WideVec3<I>,
    /// For a pair with a hull, the [ids](gjk::split_ids) of the vertices that are farthest toward each other.
    corners: Wide<I>,
    /// The lanes that have no result.
    pub declined: Mask<I>,
}

impl<I: Isa> WideClosest<I> {
    /// Picks lane by lane.
    #[inline(always)]
    pub fn select(mask: Mask<I>, a: &Self, b: &Self) -> Self {
        Self {
            normal: WideVec3::select(mask, a.normal, b.normal),
            separation: mask.select(a.separation, b.separation),
            witness: WideVec3::select(mask, a.witness, b.witness),
            corners: mask.select(a.corners, b.corners),
            declined: (mask & a.declined) | (!mask & b.declined),
        }
    }
}

/// A [`ContactPoint`](crate::ContactPoint) in each lane.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct WidePoint<I: Isa> {
    pub position: WideVec3<I>,
    pub separation: Wide<I>,
    /// The feature id, as a number. It is small enough for a float to hold exactly.
    pub feature: Wide<I>,
}

/// What the second shape's half of a feature id is multiplied by.
const SECOND_FEATURE: f32 = 65_536.0;

impl<I: Isa> WidePoint<I> {
    /// Picks lane by lane.
    #[inline(always)]
    pub fn select(mask: Mask<I>, a: &Self, b: &Self) -> Self {
        Self {
            position: WideVec3::select(mask, a.position, b.position),
            separation: mask.select(a.separation, b.separation),
            feature: mask.select(a.feature, b.feature),
        }
    }

    /// The contact point for a point of a round shape's core, which is on the far side of the normal.
    #[inline(always)]
    fn below(
        on_core: WideVec3<I>,
        normal: WideVec3<I>,
        separation: Wide<I>,
        radius: Wide<I>,
        feature: Wide<I>,
    ) -> Self {
        Self { position: on_core - normal * (radius + separation * 0.5), separation, feature }
    }
}

/// A [`Manifold`](crate::Manifold) in each lane. Its rolling radii are the shapes' radii.
#[derive(Clone, Copy)]
pub struct WideManifold<I: Isa> {
    /// Unit length, from the first shape to the second.
    pub normal: WideVec3<I>,
    /// Those past a lane's count repeat an earlier one.
    pub points: [WidePoint<I>; 4],
    /// From 1 to 4.
    pub count: Wide<I>,
    /// The lanes that have no result.
    pub declined: Mask<I>,
}

impl<I: Isa> WideManifold<I> {
    #[inline(always)]
    fn single(normal: WideVec3<I>, point: WidePoint<I>) -> Self {
        let count = point.separation.constant(1.0);
        Self { normal, points: [point; 4], count, declined: !count.is_positive() }
    }

    /// In the lanes of `mask`, puts two points before the single one, which is kept only in the lanes of `keep`.
    #[inline(always)]
    fn add_ends(&mut self, mask: Mask<I>, ends: &[WidePoint<I>; 2], keep: Mask<I>) {
        let third = WidePoint::select(mask & !keep, &ends[1], &self.points[2]);
        self.points = [
            WidePoint::select(mask, &ends[0], &self.points[0]),
            WidePoint::select(mask, &ends[1], &self.points[1]),
            third,
            third,
        ];
        self.count = mask.select(keep.select(self.count.constant(3.0), self.count.constant(2.0)), self.count);
    }

    /// The separation of the deepest point.
    #[inline(always)]
    pub fn least_separation(&self) -> Wide<I> {
        let [a, b, c, d] = &self.points;
        a.separation.min(b.separation).min(c.separation.min(d.separation))
    }
}

/// Two shapes in each lane, all of one kind.
pub struct WidePair<'a, I: Isa> {
    /// The routine for them.
    pub kind: PairKind,
    /// The first and the second.
    pub shapes: [WideShape<I>; 2],
    /// Only hulls need these.
    pub lanes: LaneShapes<'a>,
}

impl<I: Isa> WidePair<'_, I> {
    /// The closest points in the lanes of `active`, with the second shape moved by `shift`. Above `limit`, and for two
    /// boxes, the separation may be less than their distance.
    #[inline(never)]
    pub fn closest(&mut self, shift: WideVec3<I>, limit: Wide<I>, active: Mask<I>) -> WideClosest<I> {
        shift.x.isa().run(
            #[inline(always)]
            || {
                let (first, second) = (&self.shapes[0], &self.shapes[1].moved(shift));
                match self.kind {
                    PairKind::Round => round::closest(first, second),
                    PairKind::BoxAndRound => box_round::closest(first, second),
                    PairKind::Boxes => box_box::separating_axis(first, second),
                    PairKind::Hull => gjk::closest([first, second], &mut self.lanes, limit, active),
                }
            },
        )
    }

    /// The manifold of a [`closest`](Self::closest) with the same shift, which was within its limit.
    #[inline(never)]
    pub fn manifold(&self, shift: WideVec3<I>, closest: &WideClosest<I>, active: Mask<I>) -> WideManifold<I> {
        shift.x.isa().run(
            #[inline(always)]
            || {
                let (first, second) = (&self.shapes[0], &self.shapes[1].moved(shift));
                match self.kind {
                    PairKind::Round => round::manifold(first, second, closest),
                    PairKind::BoxAndRound => box_round::manifold(first, second, closest),
                    PairKind::Boxes => box_box::manifold(first, second, closest),
                    PairKind::Hull => face_contact::manifold([first, second], self.lanes.shapes, closest, active),
                }
            },
        )
    }
}
