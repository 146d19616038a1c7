//! The motion of a body at constant velocity and spin, and how a patch at a future impact is handed to the solver.
//!
//! The solver gets the normal `n` and the lever arms `r` as they will be at the time of impact. During the step, it
//! tracks a point's gap as
//!
//! ```text
//! gap(t) = separation + n · (Δx₂(t) + (R₂(t) − I) p₂) − n · (Δx₁(t) + (R₁(t) − I) p₁)
//! ```
//!
//! where `Δx` and `R` are how each body has moved and turned, and `p` is `r` less the radius of curvature along `n`.
//! Each separation is chosen so that this formula gives the true gap at the time of impact.

use drystone_geom::math::{self, Bounded};
use drystone_geom::{Convex, Transform};
use glam::{Mat3, Quat, Vec3};

use super::linear_motion::swing;
use super::{PairQuery, ShapePatch};
use crate::tolerances::{MIN_REWOUND_GAP, PIVOT_SHIFT_DAMPING, SERIES_HALF_ANGLE_SQUARED};

/// A body that turns steadily about a point which moves in a straight line. Times are in steps, and all else is in the
/// frame that the first shape has now.
#[derive(Clone, Copy)]
pub(super) struct RigidMotion {
    center_of_mass: Vec3,
    /// The point that it turns about.
    pub axle: Vec3,
    /// How far that point moves in a step.
    pub travel: Vec3,
    /// The rotation vector for one step.
    pub turn: Vec3,
}

impl RigidMotion {
    #[inline]
    fn new(center_of_mass: Vec3, to_axle: Vec3, travel: Vec3, turn: Vec3) -> Self {
        Self { center_of_mass, axle: center_of_mass + to_axle, travel: travel + turn.cross(to_axle), turn }
    }

    /// The two bodies, seen from the first's centre of mass as it moves now.
    #[inline]
    pub fn pair(query: &PairQuery) -> [Self; 2] {
        let travel = query.travel + query.first_turn.cross(query.pivot - query.first_pivot);
        [
            Self::new(query.first_pivot, query.to_axles[0], Vec3::ZERO, query.first_turn),
            Self::new(query.pivot, query.to_axles[1], travel, query.turn + query.first_turn),
        ]
    }

    pub fn rotation(&self, time: f32) -> Mat3 {
        let half = self.turn * (0.5 * time);
        let x = half.length_squared();
        if x > SERIES_HALF_ANGLE_SQUARED {
            return math::rotation_matrix(math::from_rotation_vector(self.turn * time));
        }
        // The Taylor series of sin(h) / h and cos(h), for the half angle h.
        let sinc = 1.0 - x * (1.0 / 6.0 - x * (1.0 / 120.0 - x * (1.0 / 5040.0)));
        let cosine = 1.0 - x * (0.5 - x * (1.0 / 24.0 - x * (1.0 / 720.0)));
        math::rotation_matrix(Quat::from_vec4((half * sinc).extend(cosine)))
    }

    /// Where a point of the body will be, given the body's rotation by then.
    #[inline]
    pub fn carry(&self, point: Vec3, rotation: &Mat3, time: f32) -> Vec3 {
        self.axle + self.travel * time + *rotation * (point - self.axle)
    }

    /// How far the arcs of a part's surface leave their tangents in a step.
    pub fn deviation(&self, shape: &Convex, place: &Transform) -> f32 {
        let orbit = self.turn.cross(place.point(shape.center()) - self.axle);
        0.5 * self.turn.length() * (orbit.length() + swing(shape, place.basis.y_axis, self.turn).length())
    }

    /// How far to move the point `p` along the normal, so that the gap which the solver tracks still closes at `time`
    /// as fast as the contact's Jacobian says. It solves for `k` in
    ///
    /// ```text
    /// n · ω × (R − I) (p + k n) = 0
    /// ```
    ///
    /// A move along the normal leaves the Jacobian as it is. Without the move, the tracked gap would level off before
    /// the impact, and the contact would push early.
    fn pivot_shift(&self, arm: Vec3, normal: Vec3, time: f32) -> f32 {
        let (across, rotation) = (normal.cross(self.turn.normalize_or_zero()), self.rotation(time));
        let (error, slope) = (across.dot(rotation * arm - arm), across.dot(rotation * normal - normal));
        -error * slope / (slope * slope + PIVOT_SHIFT_DAMPING * PIVOT_SHIFT_DAMPING)
    }
}

/// Takes a patch back from its [`time`](ShapePatch::time) to the present. Its rolling radii are then no longer those of
/// the surfaces: they include the shifts that make the solver track its gaps correctly.
#[cold]
pub fn rewind_patch(patch: &mut ShapePatch, query: &PairQuery) {
    let (bodies, time, manifold) = (RigidMotion::pair(query), std::mem::take(&mut patch.time), &mut patch.manifold);
    let rotations = bodies.map(|body| body.rotation(time));
    let centers = [0, 1].map(|side| bodies[side].carry(bodies[side].center_of_mass, &rotations[side], time));
    let shifts = [0, 1].map(|side| centers[side] - bodies[side].center_of_mass);
    let (normal, radii) = (rotations[0] * manifold.normal, manifold.rolling_radii);
    let across = rotations[0] * patch.first_offset;
    manifold.normal = normal;
    for point in manifold.points_mut() {
        point.position = bodies[0].carry(point.position, &rotations[0], time);
    }

    let Some(&deepest) = manifold.points().iter().min_by(|a, b| a.separation.total_cmp(&b.separation)) else { return };
    let arms = [
        deepest.position + across - normal * (0.5 * deepest.separation + radii[0]) - centers[0],
        deepest.position + normal * (0.5 * deepest.separation + radii[1]) - centers[1],
    ];
    // The first body is kinematic or the larger, and follows through to the end of the step.
    let slides =
        [bodies[0].pivot_shift(arms[0], normal, time.at_least(1.0)), bodies[1].pivot_shift(arms[1], normal, time)];
    let swings = rotations.map(|rotation| rotation.transpose() * normal - normal);
    let opening = normal.dot(shifts[1] - shifts[0]) + swings[1].dot(arms[1] + normal * slides[1])
        - swings[0].dot(arms[0] + normal * slides[0]);

    for point in manifold.points_mut() {
        let offset = point.position - deepest.position;
        let opening = opening + (swings[1] - swings[0]).dot(offset.reject_from_normalized(normal));
        // A point that is drawing away at the impact is not in overlap now.
        let separation = point.separation - opening;
        let separation = if opening > 0.0 { separation.at_least(MIN_REWOUND_GAP * query.margin) } else { separation };
        point.position += normal * (0.5 * (point.separation - separation)) - shifts[1];
        point.separation = separation;
    }
    manifold.rolling_radii = [radii[0] - slides[0], radii[1] + slides[1]];
    patch.first_offset = across + shifts[1] - shifts[0] - normal * opening;
}
