//! The time of impact of parts that turn too far in a step for straight lines to stand for their motion.
//!
//! It is found along the arcs, by conservative advancement. Without one, no contact may act. With one, the manifold is
//! built at that pose.

use drystone_geom::math::Bounded;
use drystone_geom::{Aabb, ClosestPoints, Convex, Facet, NarrowPhase, PairCache, Transform};
use glam::Vec3;

use super::drift::{HORIZON, NEAR};
use super::rotor::Rotor;
use super::{PairQuery, ShapePatch, any_triangle, seam};
use crate::compound::Leaf;

/// How many steps ahead an impact is looked for. The excess covers one that forces bring forward.
const LOOK_AHEAD: f32 = 1.25;

/// After so many advances, the contact is made at the pose that has been reached.
const MAX_ADVANCES: usize = 32;

/// Up to this turn in a step, in radians, the points of the present manifold are the ones that can hit.
const MODEST_TURN: f32 = 0.5;

#[inline]
fn thinner(first: &Leaf, second: &Convex) -> f32 {
    match first {
        Leaf::Convex(first) => first.thickness().at_most(second.thickness()),
        _ => second.thickness(),
    }
}

/// The coming step's motion of a convex part and of the part that it may meet.
pub(super) struct Arcs<'a> {
    shape: &'a Convex,
    query: &'a PairQuery,
    rotors: [Rotor; 2],
    /// Surfaces that are this close have met, in metres.
    tolerance: f32,
}

impl<'a> Arcs<'a> {
    /// Nothing if the patches that straight lines gave can stand: the parts touch already, or nothing will push, or the
    /// lines are true to within the lip of a seam.
    #[inline]
    pub fn if_needed(first: &Leaf, shape: &'a Convex, query: &'a PairQuery, patches: &[ShapePatch]) -> Option<Self> {
        // The lines allow for a first part's turn only about its own middle, and for a second's about its body's.
        let orbit = match first {
            Leaf::Convex(first) => first.center() - query.first_pivot - query.to_axles[0],
            _ => query.second.origin - query.first_pivot - query.to_axles[0],
        };
        let is_bounded = query.to_axles[1] == Vec3::ZERO
            && query.first_turn.length_squared() * orbit.abs().element_sum() <= query.margin;
        let thickness = thinner(first, shape);
        let tolerance = NEAR * thickness;
        if (is_bounded && patches.is_empty())
            || patches.iter().any(|patch| patch.manifold.least_separation() <= tolerance)
        {
            return None;
        }
        let arcs = Self { shape, query, rotors: Rotor::pair(query), tolerance };
        let is_modest = is_bounded && query.greatest_turn_squared() < MODEST_TURN * MODEST_TURN;
        if is_modest && !patches.iter().any(|patch| arcs.may_push(patch)) {
            return None;
        }
        let rotors = &arcs.rotors;
        let own = match first {
            Leaf::Convex(first) => rotors[0].deviation(first, &Transform::IDENTITY),
            // Only what lies near the other shape counts.
            _ => rotors[0].deviation(shape, &query.second),
        };
        let is_curved = own + rotors[1].deviation(shape, &query.second) > seam::lip(thickness);
        is_curved.then_some(arcs)
    }

    /// The second shape's place in the first's frame at a time.
    fn place(&self, time: f32) -> Transform {
        let ([first, second], start) = (&self.rotors, &self.query.second);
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
        let ([first, second], turn) = (&self.rotors, self.query.turn);
        let center = self.query.second.point(self.shape.center());
        let lever = center.distance(second.axle) + self.shape.outer_radius() - self.shape.radius();
        let (rate, frame_rate) = (turn.length(), first.turn.length());
        // The axis of the relative turn itself turns with the frame.
        let across = direction.map_or(rate, |direction| turn.cross(direction).length());
        let across = (across + frame_rate * rate * LOOK_AHEAD).at_most(rate);
        let speed = (second.travel - first.travel).length();
        let distance = second.axle.distance(first.axle) + speed * LOOK_AHEAD;
        // The shape's own turning, and then the centrifugal and Coriolis terms of its axle.
        lever * (rate * across + first.turn.cross(turn).length()) + frame_rate * (frame_rate * distance + 2.0 * speed)
    }

    /// A box around the second shape's whole path.
    fn bounds(&self) -> Aabb {
        let half = 0.5 * LOOK_AHEAD;
        let [start, middle, end] =
            [self.query.second, self.place(half), self.place(LOOK_AHEAD)].map(|place| self.shape.bounds_at(&place));
        start.union(&middle).union(&end).grown(self.acceleration(None) * half * half / 8.0 + self.tolerance)
    }

    /// When the two first meet, in steps.
    pub fn time_of_impact(&self, first: &Leaf, mut cache: PairCache, narrow: &mut NarrowPhase) -> Option<f32> {
        let shape = self.shape;
        match first {
            Leaf::Convex(first) => {
                self.advance(LOOK_AHEAD, |place| narrow.closest_points(first, shape, place, f32::INFINITY, &mut cache))
            }
            Leaf::Plane => {
                let ground = Facet { normal: Vec3::Y, ..Facet::default() };
                self.advance(LOOK_AHEAD, |place| NarrowPhase::closest_to_plane(&ground, shape, place))
            }
            Leaf::Mesh(_) | Leaf::Heightfield(_) => {
                let mut earliest = None;
                any_triangle(first, &self.bounds(), |triangle| {
                    let facet = Facet { vertices: triangle.vertices, normal: triangle.normal() };
                    let is_in_front = |&time: &f32| {
                        let center = self.place(time).point(shape.center());
                        triangle.double_sided || facet.normal.dot(center - facet.vertices[0]) >= 0.0
                    };
                    let touch = |place: &Transform| narrow.closest_to_facet(&facet, shape, place, f32::INFINITY);
                    earliest = self.advance(earliest.unwrap_or(LOOK_AHEAD), touch).filter(is_in_front).or(earliest);
                    earliest == Some(0.0)
                });
                earliest
            }
        }
    }

    /// Conservative advancement, to second order. Over a span `d`, the gap to a separating plane is the least of its
    /// points' gaps, each of which sags under its chord by at most `a s (d − s) / 2` at time `s`, for an acceleration
    /// `a`. So the gaps at the two ends bound it by a parabola, up to whose first root nothing can touch.
    fn advance(&self, before: f32, mut touch_at: impl FnMut(&Transform) -> ClosestPoints) -> Option<f32> {
        let (mut time, mut span, mut place) = (0.0, before, self.query.second);
        for _ in 0..MAX_ADVANCES {
            let ClosestPoints { normal, separation, .. } = touch_at(&place);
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
            let [first, second] = [(&self.rotors[0], on_first), (&self.rotors[1], on_second)].map(|(rotor, point)| {
                let swing = rotor.turn.cross(point - rotor.axle);
                (normal.dot(rotor.travel + swing), 0.5 * rotor.turn.cross(normal).length() * swing.length())
            });
            HORIZON * (first.0 - second.0).at_least(0.0) + first.1 + second.1 > point.separation
        })
    }

    /// The query at a time, with the motion that is left.
    pub fn query_at(&self, time: f32) -> PairQuery {
        let ([first, second], rest) = (&self.rotors, LOOK_AHEAD - time);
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
