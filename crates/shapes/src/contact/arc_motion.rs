//! The time of impact of parts that turn too far in a step for straight lines to stand for their motion.
//!
//! It is found by conservative advancement, to second order. Take a separating plane, and let `g₀` and `g₁` be the
//! shape's gaps to it at the two ends of a span of time `d`. If no point accelerates by more than `a`, then at any time
//! `s` in that span
//!
//! ```text
//! gap(s) ≥ g₀ + (g₁ − g₀) s / d − a s (d − s) / 2
//! ```
//!
//! Nothing can touch before the first root of that parabola, so the time advances to it. If there is an impact, the
//! manifold is built at that pose. If there is none, no contact of the pair may push.

use drystone_geom::math::Bounded;
use drystone_geom::{Aabb, ClosestPoints, Convex, Facet, NarrowPhase, PairCache, Transform};
use glam::Vec3;

use super::rigid_motion::RigidMotion;
use super::{PairQuery, ShapePatch, any_triangle, seam};
use crate::compound::Leaf;
use crate::tolerances::{ARC_LOOK_AHEAD, HORIZON, IMPACT_GAP, MODEST_TURN};

/// After so many advances, the contact is made at the pose that has been reached.
pub(super) const MAX_ADVANCES: usize = 32;

#[inline]
fn thinner(first: &Leaf, second: &Convex) -> f32 {
    match first {
        Leaf::Convex(first) => first.thickness().at_most(second.thickness()),
        _ => second.thickness(),
    }
}

/// The coming step's motion of a convex part and of the part that it may meet.
pub(super) struct ArcMotion<'a> {
    shape: &'a Convex,
    query: &'a PairQuery,
    bodies: [RigidMotion; 2],
    /// Surfaces that are this close have met, in metres.
    tolerance: f32,
}

impl<'a> ArcMotion<'a> {
    /// `None` if the patches that were found along straight lines are good enough: the parts touch already, or no patch
    /// will push, or the lines are within the lip of the true arcs.
    #[inline]
    pub fn if_needed(first: &Leaf, shape: &'a Convex, query: &'a PairQuery, patches: &[ShapePatch]) -> Option<Self> {
        // The linear bound covers the first part's rotation only about its own centre, and the second's only about its
        // centre of mass. If either orbits another point, finding no patch proves nothing.
        let orbit = match first {
            Leaf::Convex(first) => first.center() - query.first_pivot - query.to_axles[0],
            _ => query.second.origin - query.first_pivot - query.to_axles[0],
        };
        let is_bounded = query.to_axles[1] == Vec3::ZERO
            && query.first_turn.length_squared() * orbit.abs().element_sum() <= query.margin;
        let thickness = thinner(first, shape);
        let tolerance = IMPACT_GAP * thickness;
        if (is_bounded && patches.is_empty())
            || patches.iter().any(|patch| patch.manifold.least_separation() <= tolerance)
        {
            return None;
        }
        let arcs = Self { shape, query, bodies: RigidMotion::pair(query), tolerance };
        let is_modest = is_bounded && query.greatest_turn_squared() < MODEST_TURN * MODEST_TURN;
        if is_modest && !patches.iter().any(|patch| arcs.may_push(patch)) {
            return None;
        }
        let bodies = &arcs.bodies;
        let own = match first {
            Leaf::Convex(first) => bodies[0].deviation(first, &Transform::IDENTITY),
            // Only what lies near the other shape counts.
            _ => bodies[0].deviation(shape, &query.second),
        };
        let is_curved = own + bodies[1].deviation(shape, &query.second) > seam::lip(thickness);
        is_curved.then_some(arcs)
    }

    /// The second shape's place in the first's frame at a time.
    fn place(&self, time: f32) -> Transform {
        let ([first, second], start) = (&self.bodies, &self.query.second);
        let rotation = second.rotation(time);
        let place = Transform { basis: rotation * start.basis, origin: second.carry(start.origin, &rotation, time) };
        if first.turn == Vec3::ZERO {
            return place;
        }
        let back = first.rotation(time).transpose();
        Transform {
            basis: back * place.basis,
            origin: first.axle + back * (place.origin - first.axle - first.travel * time),
        }
    }

    /// A bound on the acceleration of the second shape's core in the first's frame, along a unit direction or any.
    fn acceleration(&self, direction: Option<Vec3>) -> f32 {
        let ([first, second], turn) = (&self.bodies, self.query.turn);
        let center = self.query.second.point(self.shape.center());
        let lever = center.distance(second.axle) + self.shape.outer_radius() - self.shape.radius();
        let (rate, frame_rate) = (turn.length(), first.turn.length());
        // The axis of the relative turn itself turns with the frame.
        let across = direction.map_or(rate, |direction| turn.cross(direction).length());
        let across = (across + frame_rate * rate * ARC_LOOK_AHEAD).at_most(rate);
        let speed = (second.travel - first.travel).length();
        let distance = second.axle.distance(first.axle) + speed * ARC_LOOK_AHEAD;
        // The shape's own turning, and then the centrifugal and Coriolis terms of its axle.
        lever * (rate * across + first.turn.cross(turn).length()) + frame_rate * (frame_rate * distance + 2.0 * speed)
    }

    /// A box around the second shape's whole path.
    fn bounds(&self) -> Aabb {
        let half = 0.5 * ARC_LOOK_AHEAD;
        let [start, middle, end] =
            [self.query.second, self.place(half), self.place(ARC_LOOK_AHEAD)].map(|place| self.shape.bounds_at(&place));
        start.union(&middle).union(&end).grown(self.acceleration(None) * half * half / 8.0 + self.tolerance)
    }

    /// When the two first meet, in steps.
    pub fn time_of_impact(&self, first: &Leaf, mut cache: PairCache, narrow: &mut NarrowPhase) -> Option<f32> {
        let shape = self.shape;
        match first {
            Leaf::Convex(first) => self
                .advance(ARC_LOOK_AHEAD, |place| narrow.closest_points(first, shape, place, f32::INFINITY, &mut cache)),
            Leaf::Plane => {
                let ground = Facet { normal: Vec3::Y, ..Facet::default() };
                self.advance(ARC_LOOK_AHEAD, |place| NarrowPhase::closest_to_plane(&ground, shape, place))
            }
            Leaf::Mesh(_) | Leaf::Heightfield(_) => {
                let mut earliest = None;
                any_triangle(first, &self.bounds(), |triangle| {
                    let facet = Facet { vertices: triangle.vertices, normal: triangle.normal() };
                    let is_in_front = |&time: &f32| {
                        let center = self.place(time).point(shape.center());
                        triangle.double_sided || facet.normal.dot(center - facet.vertices[0]) >= 0.0
                    };
                    let closest = |place: &Transform| narrow.closest_to_facet(&facet, shape, place, f32::INFINITY);
                    earliest =
                        self.advance(earliest.unwrap_or(ARC_LOOK_AHEAD), closest).filter(is_in_front).or(earliest);
                    earliest == Some(0.0)
                });
                earliest
            }
        }
    }

    /// The first time, up to `before`, at which the shapes meet, by the bound at the top of this file. The span adapts
    /// to twice the last advance.
    fn advance(&self, before: f32, mut closest_at: impl FnMut(&Transform) -> ClosestPoints) -> Option<f32> {
        let (mut time, mut span, mut place) = (0.0, before, self.query.second);
        for _ in 0..MAX_ADVANCES {
            let ClosestPoints { normal, separation, .. } = closest_at(&place);
            if separation <= self.tolerance {
                break;
            }
            let is_last = span >= before - time;
            span = span.at_most(before - time);
            let later = self.place(time + span);
            let extent = |place: &Transform| self.shape.extent(place.inverse_vector(-normal));
            let opening = normal.dot(later.origin - place.origin) + extent(&place) - extent(&later);
            let (gap, acceleration) = (separation - 0.5 * self.tolerance, self.acceleration(Some(normal)));
            let closing = 0.5 * acceleration * span - opening / span;
            let discriminant = closing * closing - 2.0 * acceleration * gap;
            let root =
                if closing > 0.0 && discriminant >= 0.0 { 2.0 * gap / (closing + discriminant.sqrt()) } else { span };
            if root < span {
                (time, span, place) = (time + root, 2.0 * root, self.place(time + root));
            } else if is_last {
                return None;
            } else {
                (time, span, place) = (time + span, 2.0 * span, later);
            }
        }
        Some(time)
    }

    /// Whether the solver may push at a patch that was made for the present pose, if the motion goes on unchanged.
    pub fn may_push(&self, patch: &ShapePatch) -> bool {
        let (normal, radii) = (patch.manifold.normal, patch.manifold.rolling_radii);
        patch.manifold.points().iter().any(|point| {
            let on_first = point.position + patch.first_offset - normal * (0.5 * point.separation + radii[0]);
            let on_second = point.position + normal * (0.5 * point.separation + radii[1]);
            // For each body, its point's speed along the normal, and how far its arc can leave that tangent.
            let [(first_speed, first_curve), (second_speed, second_curve)] =
                [(&self.bodies[0], on_first), (&self.bodies[1], on_second)].map(|(body, point)| {
                    let swing = body.turn.cross(point - body.axle);
                    (normal.dot(body.travel + swing), 0.5 * body.turn.cross(normal).length() * swing.length())
                });
            HORIZON * (first_speed - second_speed).at_least(0.0) + first_curve + second_curve > point.separation
        })
    }

    /// The query at a time, with the motion that is left.
    pub fn query_at(&self, time: f32) -> PairQuery {
        let ([first, second], rest) = (&self.bodies, ARC_LOOK_AHEAD - time);
        let (place, back) = (self.place(time), first.rotation(time).transpose());
        let axle = place.point(self.query.second.inverse_point(second.axle));
        let travel = back * (second.travel - first.travel) - first.turn.cross(axle - first.axle);
        PairQuery {
            second: place,
            margin: self.query.margin,
            pivot: axle,
            travel: travel * rest,
            turn: (back * second.turn - first.turn) * rest,
            first_pivot: first.axle,
            first_turn: first.turn * rest,
            to_axles: [Vec3::ZERO; 2],
        }
    }
}
