//! A contact's impulses as a function of its speeds, in one round of the augmented Lagrangian method.
//!
//! With `λ⁰` the last impulses, `ρ` the penalty, `N` points and a patch of radius `r`:
//!
//! ```text
//! point     λ = max(0, λ⁰ − (ρ / N) (v + gap / dt))
//! sliding   λ = λ⁰ − ρ v, clamped to the disc of μ Σλ
//! twist     the same with ρ r² / 2, and rolling with ρ arm²
//! ```

use std::ops::{Add, Mul};

use drystone_geom::math::Bounded;
use glam::{Mat3, Vec3};

/// A linear and an angular part: velocities, or an impulse and a torque.
#[derive(Clone, Copy, Default)]
pub(super) struct Spatial {
    pub linear: Vec3,
    pub angular: Vec3,
}

impl Spatial {
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }
}

impl Add for Spatial {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl Mul<f32> for Spatial {
    type Output = Self;

    #[inline]
    fn mul(self, scale: f32) -> Self {
        Self { linear: self.linear * scale, angular: self.angular * scale }
    }
}

/// A number for each of a contact's rows: its speeds, or its impulses.
#[derive(Clone, Copy, Default)]
pub(super) struct RowValues {
    pub points: [f32; 4],
    pub slide: [f32; 2],
    pub twist: f32,
    pub roll: Vec3,
}

#[inline]
pub(super) fn each(value: impl Fn(usize) -> f32) -> [f32; 4] {
    [value(0), value(1), value(2), value(3)]
}

#[inline]
pub(super) fn sum([a, b, c, d]: [f32; 4]) -> f32 {
    (a + b) + (c + d)
}

impl RowValues {
    #[inline]
    pub fn plus(&self, other: &Self, scale: f32) -> Self {
        Self {
            points: each(|i| self.points[i] + other.points[i] * scale),
            slide: [self.slide[0] + other.slide[0] * scale, self.slide[1] + other.slide[1] * scale],
            twist: self.twist + other.twist * scale,
            roll: self.roll + other.roll * scale,
        }
    }

    #[inline]
    pub fn dot(&self, other: &Self) -> f32 {
        let sliding = self.slide[0] * other.slide[0] + self.slide[1] * other.slide[1];
        sum(each(|i| self.points[i] * other.points[i])) + sliding + self.twist * other.twist + self.roll.dot(other.roll)
    }
}

/// How much impulse each kind of row gives for a unit of speed.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Weights {
    pub points: [f32; 4],
    /// Sliding, twist and rolling.
    pub friction: [f32; 3],
}

/// A contact, with all that Newton's method keeps for it.
#[derive(Clone, Copy, Default)]
pub(super) struct NewtonContact {
    /// Rows of the batch.
    pub bodies: [usize; 2],
    pub normal: Vec3,
    pub tangents: [Vec3; 2],
    pub arms: [Vec3; 2],
    pub u: [f32; 4],
    pub v: [f32; 4],
    pub distances: [f32; 4],
    pub gaps: [f32; 4],
    pub skin: f32,
    pub friction: f32,
    pub rolling_arm: f32,
    /// Added to the speeds: what open gaps allow, and less the surface's velocity.
    pub bias: RowValues,
    /// 0 for a point that it does not have.
    pub penalties: Weights,
    /// `λ⁰`, and the points' impulses of the last step.
    pub impulses: RowValues,
    pub earlier: [f32; 4],

    /// At the present iterate. The speeds include the bias.
    pub speeds: RowValues,
    pub limits: [f32; 3],
    pub weights: Weights,
    /// How the speeds change along the line of search.
    pub slopes: RowValues,
}

/// The three kinds of friction, as indices into their penalties, limits and weights.
const SLIDING: usize = 0;
const TWISTING: usize = 1;
const ROLLING: usize = 2;

/// The fraction of an impulse of this size that its limit leaves.
#[inline]
fn kept(size: f32, limit: f32) -> f32 {
    if size > limit { limit / size } else { f32::from(limit > 0.0) }
}

impl NewtonContact {
    #[inline]
    pub fn speeds_at(&self, [a, b]: [Spatial; 2]) -> RowValues {
        let slip = (b.linear + b.angular.cross(self.arms[1])) - (a.linear + a.angular.cross(self.arms[0]));
        let (spin, [t1, t2]) = (b.angular - a.angular, self.tangents);
        let (at_center, by_u, by_v) = (slip.dot(self.normal), spin.dot(t1), spin.dot(t2));
        RowValues {
            points: each(|i| at_center + (self.u[i] * by_u + self.v[i] * by_v)),
            slide: [slip.dot(t1), slip.dot(t2)],
            twist: spin.dot(self.normal),
            roll: spin,
        }
    }

    /// What impulses give each body.
    #[inline]
    pub fn wrenches(&self, impulses: &RowValues) -> [Spatial; 2] {
        let ([t1, t2], points) = (self.tangents, impulses.points);
        let linear = self.normal * sum(points) + t1 * impulses.slide[0] + t2 * impulses.slide[1];
        let tilting = t1 * sum(each(|i| points[i] * self.u[i])) + t2 * sum(each(|i| points[i] * self.v[i]));
        let torque = tilting + self.normal * impulses.twist + impulses.roll;
        let on = |side: usize| Spatial { linear, angular: self.arms[side].cross(linear) + torque };
        [on(0) * -1.0, on(1)]
    }

    #[inline]
    fn pressing(&self, speeds: &RowValues) -> [f32; 4] {
        each(|i| (self.impulses.points[i] - self.penalties.points[i] * speeds.points[i]).at_least(0.0))
    }

    /// Takes the limits of friction from the present speeds. They are held while a line is searched.
    #[inline]
    pub fn set_limits(&mut self) {
        let points = self.pressing(&self.speeds);
        let twisting = sum(each(|i| points[i] * self.distances[i]));
        self.limits = [self.friction * sum(points), self.friction * twisting, self.rolling_arm * sum(points)];
    }

    /// The impulses at these speeds, and the rows' weights in the Hessian. A row that slips has a true slope of zero,
    /// which would make Newton's method overshoot. So its weight is its penalty, scaled by the fraction of its impulse
    /// that the limit leaves.
    #[inline]
    pub fn respond(&self, speeds: &RowValues) -> (RowValues, Weights) {
        let (last, penalties, points) = (&self.impulses, &self.penalties.friction, self.pressing(speeds));
        let (x, y) = (
            last.slide[0] - penalties[SLIDING] * speeds.slide[0],
            last.slide[1] - penalties[SLIDING] * speeds.slide[1],
        );
        let (twist, roll) =
            (last.twist - penalties[TWISTING] * speeds.twist, last.roll - speeds.roll * penalties[ROLLING]);
        let kept = [
            kept((x * x + y * y).sqrt(), self.limits[SLIDING]),
            kept(twist.abs(), self.limits[TWISTING]),
            if self.limits[ROLLING] > 0.0 { kept(roll.length(), self.limits[ROLLING]) } else { 0.0 },
        ];
        let weights = Weights {
            points: each(|i| if points[i] > 0.0 { self.penalties.points[i] } else { 0.0 }),
            friction: [SLIDING, TWISTING, ROLLING].map(|k| penalties[k] * kept[k]),
        };
        (
            RowValues {
                points,
                slide: [x * kept[SLIDING], y * kept[SLIDING]],
                twist: twist * kept[TWISTING],
                roll: roll * kept[ROLLING],
            },
            weights,
        )
    }

    /// `Σ weight jᵀ j` over its rows, for the slip and the spin at the patch's centre: the linear block, the angular
    /// rows' linear columns, and the angular block.
    #[inline]
    pub fn stiffness(&self) -> [Mat3; 3] {
        let (normal, [t1, t2]) = (self.normal, self.tangents);
        let Weights { points, friction: [slide, twist, roll] } = self.weights;
        let (by_u, by_v) = (each(|i| points[i] * self.u[i]), each(|i| points[i] * self.v[i]));
        let moment = |weights: [f32; 4], places: [f32; 4]| sum(each(|i| weights[i] * places[i]));
        let (uu, uv, vv) = (moment(by_u, self.u), moment(by_u, self.v), moment(by_v, self.v));
        let outer = |a: Vec3, b: Vec3| Mat3::from_cols(a * b.x, a * b.y, a * b.z);
        [
            outer(normal * sum(points), normal) + outer(t1 * slide, t1) + outer(t2 * slide, t2),
            outer(t1 * sum(by_u) + t2 * sum(by_v), normal),
            outer(t1 * uu + t2 * uv, t1)
                + outer(t1 * uv + t2 * vv, t2)
                + outer(normal * twist, normal)
                + Mat3::from_diagonal(Vec3::splat(roll)),
        ]
    }
}
