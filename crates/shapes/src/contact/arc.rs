//! Speculative contacts of parts that turn too far in a step for a straight line to stand for their motion.
//!
//! The time of impact `t` is found along the arcs, by conservative advancement. Without one, no contact may act. With
//! one, the manifold is built at that pose, and handed to the solver with the normal `n` and the lever arms `r` that it
//! will have then. The solver follows a gap as
//!
//! ```text
//! gap(t) = separation + n · (Δx₂(t) + (R₂(t) − I) p₂) − n · (Δx₁(t) + (R₁(t) − I) p₁)
//! ```
//!
//! where `Δx` and `R` are how each body has moved and turned, and `p` is `r` less the radius of curvature along `n`.
//! Each separation is chosen so that this is the true gap at the time of impact.

use drystone_geom::math::{self, Bounded};
use drystone_geom::{Aabb, Convex, Facet, NarrowPhase, PairCache, Touch, Transform};
use glam::{Mat3, Vec3};

use super::drift::{HORIZON, NEAR, STEADY_TURN, swing};
use super::{PairQuery, Patch, any_triangle, seam};
use crate::compound::Leaf;

/// How many steps ahead an impact is looked for. The excess covers one that forces bring forward.
const LOOK_AHEAD: f32 = 1.25;

/// After so many advances, the contact is made at the pose that has been reached.
const MAX_ADVANCES: usize = 32;

/// Damps the least-squares solve in [`Rotor::pivot_shift`], whose coefficient is at most 1.
const DAMPING: f32 = 0.1;

/// A body that turns steadily about a point which moves in a straight line. Times are in steps, and all else is in the
/// frame that the first shape has now.
#[derive(Clone, Copy)]
struct Rotor {
    center_of_mass: Vec3,
    axle: Vec3,
    /// Of the axle.
    travel: Vec3,
    turn: Vec3,
}

impl Rotor {
    fn new(center_of_mass: Vec3, to_axle: Vec3, travel: Vec3, turn: Vec3) -> Self {
        Self { center_of_mass, axle: center_of_mass + to_axle, travel: travel + turn.cross(to_axle), turn }
    }

    fn rotation(&self, time: f32) -> Mat3 {
        math::rotation_matrix(math::from_rotation_vector(self.turn * time))
    }

    /// Where a point of the body will be, given the body's rotation by then.
    fn carry(&self, point: Vec3, rotation: &Mat3, time: f32) -> Vec3 {
        self.axle + self.travel * time + *rotation * (point - self.axle)
    }

    /// How far the arcs of a part's surface leave their tangents in a step.
    fn deviation(&self, shape: &Convex, place: &Transform) -> f32 {
        let orbit = self.turn.cross(place.point(shape.center()) - self.axle);
        0.5 * self.turn.length() * (orbit.length() + swing(shape, place.basis.y_axis, self.turn).length())
    }

    /// The `k` for which the solver's gap, with `p + k n` for `p`, still closes at a time as fast as its Jacobian
    /// says: `n · ω × (R − I) (p + k n) = 0`. A move along the normal leaves that Jacobian as it is. Without it the gap
    /// would level off before the impact, and the contact would push early.
    fn pivot_shift(&self, arm: Vec3, normal: Vec3, time: f32) -> f32 {
        let (across, rotation) = (normal.cross(self.turn.normalize_or_zero()), self.rotation(time));
        let (error, slope) = (across.dot(rotation * arm - arm), across.dot(rotation * normal - normal));
        -error * slope / (slope * slope + DAMPING * DAMPING)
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
    /// Whether either body turns enough to be worth the test in [`Self::new`].
    #[inline(always)]
    pub fn may_matter(query: &PairQuery) -> bool {
        let second_turn = query.turn + query.first_turn;
        query.first_turn.length_squared().at_least(second_turn.length_squared()) > STEADY_TURN * STEADY_TURN
    }

    /// Nothing if straight lines are true to within the lip of a seam.
    pub fn new(first: &Leaf, shape: &'a Convex, query: &'a PairQuery) -> Option<Self> {
        let travel = query.travel + query.first_turn.cross(query.pivot - query.first_pivot);
        let rotors = [
            Rotor::new(query.first_pivot, query.to_axles[0], Vec3::ZERO, query.first_turn),
            Rotor::new(query.pivot, query.to_axles[1], travel, query.turn + query.first_turn),
        ];
        let (own, thickness) = match first {
            Leaf::Convex(first) => {
                (rotors[0].deviation(first, &Transform::IDENTITY), first.thickness().at_most(shape.thickness()))
            }
            // Only what lies near the other shape counts.
            _ => (rotors[0].deviation(shape, &query.second), shape.thickness()),
        };
        let is_curved = own + rotors[1].deviation(shape, &query.second) > seam::lip(thickness);
        is_curved.then_some(Self { shape, query, rotors, tolerance: NEAR * thickness })
    }

    pub fn touches(&self, patch: &Patch) -> bool {
        patch.manifold.least_separation() <= self.tolerance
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
                self.advance(LOOK_AHEAD, |place| narrow.touch(first, shape, place, f32::INFINITY, &mut cache))
            }
            Leaf::Plane => {
                let ground = Facet { normal: Vec3::Y, ..Facet::default() };
                self.advance(LOOK_AHEAD, |place| NarrowPhase::plane_touch(&ground, shape, place))
            }
            Leaf::Mesh(_) | Leaf::Heightfield(_) => {
                let mut earliest = None;
                any_triangle(first, &self.bounds(), |triangle| {
                    let facet = Facet { vertices: triangle.vertices, normal: triangle.normal() };
                    let is_in_front = |&time: &f32| {
                        let center = self.place(time).point(shape.center());
                        triangle.double_sided || facet.normal.dot(center - facet.vertices[0]) >= 0.0
                    };
                    let touch = |place: &Transform| narrow.facet_touch(&facet, shape, place, f32::INFINITY);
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
    fn advance(&self, before: f32, mut touch_at: impl FnMut(&Transform) -> Touch) -> Option<f32> {
        let (mut time, mut span, mut place) = (0.0, before, self.query.second);
        for _ in 0..MAX_ADVANCES {
            let Touch { normal, separation, .. } = touch_at(&place);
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
            let root = if closing > 0.0 && discriminant >= 0.0 { 2.0 * gap / (closing + discriminant.sqrt()) } else { span };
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
    pub fn may_push(&self, patch: &Patch) -> bool {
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

    /// Takes a patch that was made for [`Self::query_at`] back to the present.
    pub fn move_back(&self, patch: &mut Patch, time: f32) {
        let ([first, second], manifold) = (&self.rotors, &mut patch.manifold);
        let rotations = [first.rotation(time), second.rotation(time)];
        let centers = [0, 1].map(|side| {
            let rotor = &self.rotors[side];
            rotor.carry(rotor.center_of_mass, &rotations[side], time)
        });
        let shifts = [centers[0] - first.center_of_mass, centers[1] - second.center_of_mass];
        let (normal, radii) = (rotations[0] * manifold.normal, manifold.rolling_radii);
        let across = rotations[0] * patch.first_offset;
        manifold.normal = normal;
        for point in manifold.points_mut() {
            point.position = first.carry(point.position, &rotations[0], time);
        }

        let Some(&deepest) = manifold.points().iter().min_by(|a, b| a.separation.total_cmp(&b.separation)) else {
            return;
        };
        let arms = [
            deepest.position + across - normal * (0.5 * deepest.separation + radii[0]) - centers[0],
            deepest.position + normal * (0.5 * deepest.separation + radii[1]) - centers[1],
        ];
        // The first body is kinematic or the larger, and follows through to the end of the step.
        let slides = [first.pivot_shift(arms[0], normal, time.at_least(1.0)), second.pivot_shift(arms[1], normal, time)];
        let swings = rotations.map(|rotation| rotation.transpose() * normal - normal);
        let opening = normal.dot(shifts[1] - shifts[0]) + swings[1].dot(arms[1] + normal * slides[1])
            - swings[0].dot(arms[0] + normal * slides[0]);

        for point in manifold.points_mut() {
            let offset = point.position - deepest.position;
            let opening = opening + (swings[1] - swings[0]).dot(offset - normal * offset.dot(normal));
            // A point that is drawing away at the impact is not in overlap now.
            let separation = (point.separation - opening).at_least(self.tolerance);
            point.position += normal * (0.5 * (point.separation - separation)) - shifts[1];
            point.separation = separation;
        }
        patch.first_offset = across + shifts[1] - shifts[0] - normal * opening;
        patch.radius_changes = Some([-slides[0], slides[1]]);
    }
}
