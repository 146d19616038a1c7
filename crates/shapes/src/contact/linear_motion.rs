//! The coming step's motion of one convex part, and where it leads.

use drystone_geom::math::Bounded;
use drystone_geom::{ClosestPoints, Convex, ConvexCore, Manifold, Transform};
use glam::Vec3;

use super::PairQuery;

/// Seen from a first body that turns by more than this in a step, in radians, nothing moves in a straight line.
const STEADY_TURN: f32 = 0.05;

/// A pair that moves by more than this fraction of the smaller shape's thickness in a step is fast.
const FAST: f32 = 0.1;

/// Surfaces that are within this fraction of the thinner shape's thickness have met.
pub(super) const NEAR: f32 = 1e-3;

/// How many steps ahead a contact acts: the last substep already brakes for the one after it.
pub(super) const HORIZON: f32 = 1.5;

/// The motion of the second shape past the first: a straight line, and bounds on what turning adds to it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Drift {
    /// Of the second shape's middle.
    pub travel: Vec3,
    /// For each shape, its turn times the distance from its middle at which that turn can move its surface.
    swings: [Vec3; 2],
    /// How far the middle's path may bend from the line.
    bend: f32,
}

/// The part of a turn that moves a shape's surface outward, times the length of its lever.
#[inline]
pub(super) fn swing(shape: &Convex, axis: Vec3, turn: Vec3) -> Vec3 {
    match shape.core() {
        ConvexCore::Point => Vec3::ZERO,
        ConvexCore::Box { .. } | ConvexCore::Hull(_) => turn * (shape.outer_radius() - shape.radius()),
        _ => (turn - axis * turn.dot(axis)) * (shape.outer_radius() - shape.radius()),
    }
}

impl Drift {
    /// Past a mesh or a plane.
    #[inline(always)]
    pub fn past_ground(second: &Convex, query: &PairQuery) -> Self {
        let center = query.second.point(second.center());
        Self {
            travel: query.travel_at(center),
            swings: [Vec3::ZERO, swing(second, query.second.basis.y_axis, query.turn)],
            bend: 0.5 * query.turn.length_squared() * (center - query.pivot).abs().element_sum(),
        }
    }

    #[inline(always)]
    pub fn between(first: &Convex, second: &Convex, query: &PairQuery) -> Self {
        let mut drift = Self::past_ground(second, query);
        if query.first_turn.length_squared() > STEADY_TURN * STEADY_TURN || matches!(first.core(), ConvexCore::Point) {
            drift.travel += query.first_turn.cross(query.second.point(second.center()) - first.center());
            let own_turn = query.turn + query.first_turn;
            drift.swings =
                [swing(first, Vec3::Y, query.first_turn), swing(second, query.second.basis.y_axis, own_turn)];
        }
        drift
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

    /// Whether a gap is within the margin now, or may come within half of it. A pair is not asked again before then, so
    /// this makes the contacts of neighbours in the order in which they are reached.
    #[inline]
    pub fn brings_within(&self, touch: &ClosestPoints, margin: f32) -> bool {
        touch.separation <= margin || touch.separation <= 0.5 * margin + self.closing(touch.normal)
    }

    #[inline]
    pub fn is_fast(&self, thickness: f32) -> bool {
        self.travel.length_squared() > (FAST * thickness) * (FAST * thickness)
    }

    /// Carries a fast pair along the line to where it hits, since the normal at a distance is not the normal there.
    /// Gives the second shape's move, with `touch` as it is after that move, or nothing for a miss.
    #[inline]
    pub fn advance(
        &self,
        touch: &mut ClosestPoints,
        thickness: f32,
        mut touch_after: impl FnMut(Vec3) -> ClosestPoints,
    ) -> Option<Vec3> {
        const MAX_ADVANCES: usize = 10;
        let (near, mut fraction) = (NEAR * thickness, 0.0);
        if !self.is_fast(thickness) {
            return Some(Vec3::ZERO);
        }
        for _ in 0..MAX_ADVANCES {
            let closing = -self.travel.dot(touch.normal);
            if touch.separation <= near || closing * (HORIZON - fraction) <= touch.separation {
                break;
            }
            let next_fraction = fraction + (touch.separation - 0.5 * near) / closing;
            let next = touch_after(self.travel * next_fraction);
            let closing = -self.travel.dot(next.normal);
            if next.separation - closing.at_least(0.0) * (HORIZON - next_fraction) > self.swing(next.normal) {
                return None;
            }
            if closing <= 0.0 {
                break;
            }
            (*touch, fraction) = (next, next_fraction);
        }
        Some(self.travel * fraction)
    }
}

/// Whether a shape stands on the rim of a cap, where the contact runs round far faster than the shape moves.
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

/// Takes a manifold that was built after a move of the second shape back to before it, and gives the part of that
/// move across the normal.
#[inline]
pub(super) fn move_back(manifold: &mut Manifold, shift: Vec3) -> Vec3 {
    let (normal, along) = (manifold.normal, shift.dot(manifold.normal));
    for point in manifold.points_mut() {
        point.position += normal * (0.5 * along) - shift;
        point.separation -= along;
    }
    shift - normal * along
}
