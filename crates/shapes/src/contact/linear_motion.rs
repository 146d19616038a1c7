//! The coming step's relative motion of two convex parts, as a straight line plus a bound on what rotation adds.
//!
//! In one step, the gap along a unit normal `n` narrows by at most
//!
//! ```text
//! closing(n) = −travel · n + |ω₁ × n| r₁ + |ω₂ × n| r₂ + bend
//! ```
//!
//! where `ω` is a shape's turn in the step, `r` is the radius of its core, and `bend` bounds how far the path of the
//! second shape's centre curves. A pair gets a speculative contact if that can bring it within the margin.
//!
//! The normal between distant shapes is not the normal at which they will hit, and a contact with it would deflect a
//! shape that only passes by. So a fast pair is first moved along the line by conservative advancement.

use drystone_geom::math::Bounded;
use drystone_geom::{ClosestPoints, Convex, ConvexCore, Manifold, Transform};
use glam::Vec3;

use super::PairQuery;
use crate::tolerances::{FAST_TRAVEL, HORIZON, IMPACT_GAP, STEADY_FRAME_TURN};

/// After so many advances, the contact is made at the place that has been reached.
pub(super) const MAX_ADVANCES: usize = 10;

/// The motion of the second shape past the first: a straight line, and bounds on what turning adds to it.
#[derive(Clone, Copy, Debug)]
pub(super) struct LinearMotion {
    /// How far the second shape's centre moves.
    pub travel: Vec3,
    /// For each shape, the result of [`swing`].
    swings: [Vec3; 2],
    /// How far the path of that centre may curve away from the line.
    bend: f32,
}

/// A shape's turn times the radius of its core, which bounds how far the turn moves its surface outward. A turn about
/// the `axis` of a shape of revolution moves nothing outward, and is left out.
#[inline]
pub(super) fn swing(shape: &Convex, axis: Vec3, turn: Vec3) -> Vec3 {
    match shape.core() {
        ConvexCore::Point => Vec3::ZERO,
        ConvexCore::Box { .. } | ConvexCore::Hull(_) => turn * (shape.outer_radius() - shape.radius()),
        _ => (turn - axis * turn.dot(axis)) * (shape.outer_radius() - shape.radius()),
    }
}

impl LinearMotion {
    /// Past a mesh or a plane.
    #[inline(always)]
    pub fn past_surface(second: &Convex, query: &PairQuery) -> Self {
        let center = query.second.point(second.center());
        Self {
            travel: query.travel_at(center),
            swings: [Vec3::ZERO, swing(second, query.second.basis.y_axis, query.turn)],
            bend: 0.5 * query.turn.length_squared() * (center - query.pivot).abs().element_sum(),
        }
    }

    #[inline(always)]
    pub fn between(first: &Convex, second: &Convex, query: &PairQuery) -> Self {
        let mut motion = Self::past_surface(second, query);
        if query.first_turn.length_squared() > STEADY_FRAME_TURN * STEADY_FRAME_TURN
            || matches!(first.core(), ConvexCore::Point)
        {
            motion.travel += query.first_turn.cross(query.second.point(second.center()) - first.center());
            let own_turn = query.turn + query.first_turn;
            motion.swings =
                [swing(first, Vec3::Y, query.first_turn), swing(second, query.second.basis.y_axis, own_turn)];
        }
        motion
    }

    /// The most that turning can narrow a gap along a unit direction.
    #[inline]
    pub fn swing(&self, normal: Vec3) -> f32 {
        self.swings[0].cross(normal).length() + self.swings[1].cross(normal).length() + self.bend
    }

    /// The most that a gap along a unit direction narrows by the end of the step. Negative if it widens.
    #[inline]
    pub fn closing(&self, normal: Vec3) -> f32 {
        self.swing(normal) - self.travel.dot(normal)
    }

    /// The most that turning narrows any gap.
    #[inline]
    pub fn most_swing(&self) -> f32 {
        self.swings[0].length() + self.swings[1].length() + self.bend
    }

    /// The most that any gap narrows.
    #[inline]
    pub fn most(&self) -> f32 {
        self.travel.length() + self.most_swing()
    }

    /// Whether a gap is within the margin now, or may come within half of it in this step. The pair is not collided
    /// again before then, so neighbouring colliders get their contacts in the order in which they are reached.
    #[inline]
    pub fn brings_within(&self, closest: &ClosestPoints, margin: f32) -> bool {
        closest.separation <= margin || closest.separation <= 0.5 * margin + self.closing(closest.normal)
    }

    #[inline]
    pub fn is_fast(&self, thickness: f32) -> bool {
        self.travel.length_squared() > (FAST_TRAVEL * thickness) * (FAST_TRAVEL * thickness)
    }

    /// Conservative advancement of a fast pair along the line. Returns how far the second shape moves until it hits,
    /// and leaves `closest` as it is there. Returns `None` for a miss, and zero for a pair that is not fast.
    #[inline]
    pub fn advance(
        &self,
        closest: &mut ClosestPoints,
        thickness: f32,
        mut closest_after: impl FnMut(Vec3) -> ClosestPoints,
    ) -> Option<Vec3> {
        let (near, mut fraction) = (IMPACT_GAP * thickness, 0.0);
        if !self.is_fast(thickness) {
            return Some(Vec3::ZERO);
        }
        for _ in 0..MAX_ADVANCES {
            let closing = -self.travel.dot(closest.normal);
            if closest.separation <= near || closing * (HORIZON - fraction) <= closest.separation {
                break;
            }
            let next_fraction = fraction + (closest.separation - 0.5 * near) / closing;
            let next = closest_after(self.travel * next_fraction);
            let closing = -self.travel.dot(next.normal);
            if next.separation - closing.at_least(0.0) * (HORIZON - next_fraction) > self.swing(next.normal) {
                return None;
            }
            if closing <= 0.0 {
                break;
            }
            (*closest, fraction) = (next, next_fraction);
        }
        Some(self.travel * fraction)
    }
}

/// Whether a cylinder or a cone stands on one point of a rim. That point runs round the rim far faster than the shape
/// moves, so the contact soon goes stale.
#[inline]
pub(super) fn is_on_rim(shape: &Convex, manifold: &Manifold, side: usize, slack: f32) -> bool {
    matches!(shape.core(), ConvexCore::Frustum(_)) && manifold.rolling_radii[side] <= shape.radius() && {
        let touching = manifold.least_separation() + slack;
        manifold.points().iter().filter(|point| point.separation <= touching).count() < 2
    }
}

#[inline]
pub(super) fn moved(place: &Transform, shift: Vec3) -> Transform {
    Transform { basis: place.basis, origin: place.origin + shift }
}

/// Takes a manifold that was built with the second shape moved by `shift` back to where that shape is now. Returns the
/// part of the shift that is perpendicular to the normal.
#[inline]
pub(super) fn move_back(manifold: &mut Manifold, shift: Vec3) -> Vec3 {
    let (normal, along) = (manifold.normal, shift.dot(manifold.normal));
    for point in manifold.points_mut() {
        point.position += normal * (0.5 * along) - shift;
        point.separation -= along;
    }
    shift - normal * along
}
