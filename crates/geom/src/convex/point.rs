//! A point against one shape.

use glam::{Vec2, Vec3};

use super::lathe::outward;
use super::{Convex, ConvexCore, Frustum, Spindle};
use crate::math::Bounded;
use crate::pair::cuboid_and_point;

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
                let touch = cuboid_and_point(*half, point, 0.0);
                (touch.normal, touch.separation)
            }
            ConvexCore::Frustum(frustum) => turned(point, |at| frustum.nearest(at)),
            ConvexCore::Spindle(spindle) => turned(point, |at| spindle.nearest(at)),
            ConvexCore::Hull(_) => return None,
        })
    }
}

#[inline]
fn away(offset: Vec3, fallback: Vec3) -> (Vec3, f32) {
    let distance = offset.length();
    (if distance > 1e-15 { offset / distance } else { fallback }, distance)
}

/// Solves in the half-plane through the axis and the point.
#[inline]
fn turned(point: Vec3, nearest: impl FnOnce(Vec2) -> (Vec2, f32)) -> (Vec3, f32) {
    let (outward, level) = outward(point);
    let (normal, gap) = nearest(Vec2::new(level, point.y));
    ((if level > 0.0 { outward } else { Vec3::X } * normal.x).with_y(normal.y), gap)
}

impl Frustum {
    fn nearest(&self, at: Vec2) -> (Vec2, f32) {
        let rims = [0, 1].map(|end| at - Vec2::new(self.radii[end], self.heights[end]));
        let up_side = self.side.perp();
        let (side, caps) = ((self.side, rims[0].dot(self.side)), [(Vec2::NEG_Y, -rims[0].y), (Vec2::Y, rims[1].y)]);
        let cap = usize::from(caps[1].1 > caps[0].1);
        if side.1 <= 0.0 && caps[cap].1 <= 0.0 {
            return if caps[cap].1 > side.1 { caps[cap] } else { side };
        }
        if caps[cap].1 > 0.0 && rims[cap].x <= 0.0 {
            return caps[cap];
        }
        if side.1 > 0.0 && rims[0].dot(up_side) >= 0.0 && rims[1].dot(up_side) <= 0.0 {
            return side;
        }
        let rim = rims[usize::from(rims[1].length_squared() < rims[0].length_squared())];
        (rim.normalize_or(self.side), rim.length())
    }
}

impl Spindle {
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
