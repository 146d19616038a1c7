//! The closest point of one convex shape to a point, in closed form.
//!
//! A shape of revolution is solved in the half-plane through its axis and the point, where its outline has only a few
//! Voronoi regions. For a frustum they are:
//!
//! ```text
//!   axis   cap   :  rim
//!     +----------+ . . .
//!     |           \    side
//!     +------------+ . . .
//!          cap     :  rim
//! ```

use glam::{Vec2, Vec3};

use super::revolved::outward;
use super::{Convex, ConvexCore, Frustum, TaperedCapsule};
use crate::math::Bounded;
use crate::pair::cuboid_and_point;
use crate::tolerances::MIN_NORMALIZABLE_LENGTH;

impl ConvexCore {
    /// The outward normal at the nearest point of the core's surface, and the signed distance from there. Hulls have
    /// no closed form.
    #[inline]
    pub(crate) fn nearest(&self, point: Vec3) -> Option<(Vec3, f32)> {
        Some(match self {
            ConvexCore::Point => away(point, Vec3::Y),
            ConvexCore::Segment { half_height } => {
                away(point - Vec3::Y * point.y.at_least(-half_height).at_most(*half_height), Vec3::X)
            }
            ConvexCore::Box { half } => {
                let closest = cuboid_and_point(*half, point, 0.0);
                (closest.normal, closest.separation)
            }
            ConvexCore::Frustum(frustum) => in_profile(point, |at| frustum.nearest(at)),
            ConvexCore::TaperedCapsule(tapered) => in_profile(point, |at| tapered.nearest(at)),
            ConvexCore::Hull(_) => return None,
        })
    }
}

#[inline]
fn away(offset: Vec3, fallback: Vec3) -> (Vec3, f32) {
    let distance = offset.length();
    (if distance > MIN_NORMALIZABLE_LENGTH { offset / distance } else { fallback }, distance)
}

/// Solves for a shape of revolution. `nearest` works in (distance from the axis, height).
#[inline]
fn in_profile(point: Vec3, nearest: impl FnOnce(Vec2) -> (Vec2, f32)) -> (Vec3, f32) {
    let (outward, level) = outward(point);
    let (normal, gap) = nearest(Vec2::new(level, point.y));
    ((if level > 0.0 { outward } else { Vec3::X } * normal.x).with_y(normal.y), gap)
}

impl Frustum {
    fn nearest(&self, at: Vec2) -> (Vec2, f32) {
        let rims = [0, 1].map(|end| at - Vec2::new(self.radii[end], self.heights[end]));
        let up_side = self.side.perp();
        let (side_gap, cap_gaps) = (rims[0].dot(self.side), [-rims[0].y, rims[1].y]);
        let end = usize::from(cap_gaps[1] > cap_gaps[0]);
        let cap_gap = cap_gaps[end];
        let (side, cap) = ((self.side, side_gap), ([Vec2::NEG_Y, Vec2::Y][end], cap_gap));
        if side_gap <= 0.0 && cap_gap <= 0.0 {
            return if cap_gap > side_gap { cap } else { side };
        }
        if cap_gap > 0.0 && rims[end].x <= 0.0 {
            return cap;
        }
        if side_gap > 0.0 && rims[0].dot(up_side) >= 0.0 && rims[1].dot(up_side) <= 0.0 {
            return side;
        }
        let rim = rims[usize::from(rims[1].length_squared() < rims[0].length_squared())];
        (rim.normalize_or(self.side), rim.length())
    }
}

impl TaperedCapsule {
    /// The normal of the side that joins the balls, if neither swallows the other.
    pub(super) fn side(&self) -> Option<Vec2> {
        let rise = (self.radii[0] - self.radii[1]) / (2.0 * self.half_height);
        (rise.abs() < 1.0).then(|| Vec2::new((1.0 - rise * rise).sqrt(), rise))
    }

    fn nearest(&self, at: Vec2) -> (Vec2, f32) {
        let offsets = [at + Vec2::Y * self.half_height, at - Vec2::Y * self.half_height];
        let end = match self.side() {
            None => usize::from(self.radii[1] > self.radii[0]),
            Some(side) if offsets[0].dot(side.perp()) < 0.0 => 0,
            Some(side) if offsets[1].dot(side.perp()) > 0.0 => 1,
            Some(side) => return (side, offsets[0].dot(side) - self.radii[0]),
        };
        let pole = if end == 0 { Vec2::NEG_Y } else { Vec2::Y };
        (offsets[end].normalize_or(pole), offsets[end].length() - self.radii[end])
    }
}

impl Convex {
    /// Its nearest point to `point`: `point` itself if that is inside.
    pub fn closest_point(&self, point: Vec3) -> Vec3 {
        match self.core.nearest(point) {
            Some((normal, gap)) if gap > self.radius => point - normal * (gap - self.radius),
            Some(_) => point,
            None => crate::closest_point(self, point),
        }
    }

    /// Whether a point is inside it or on its surface.
    pub fn contains(&self, point: Vec3) -> bool {
        match (&self.core, self.core.nearest(point)) {
            (_, Some((_, gap))) => gap <= self.radius,
            (ConvexCore::Hull(polytope), _) if self.radius == 0.0 => {
                polytope.hull().planes().iter().all(|plane| plane.distance(point) <= 0.0)
            }
            _ => point.is_finite() && self.closest_point(point) == point,
        }
    }
}
