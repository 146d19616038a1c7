//! A cubic spline through some points, with an up direction at each.
//!
//! Each segment's parameter runs over the length of its chord, and the second derivative is continuous, so a body that
//! rides it feels no jolt at the points. An open spline is *natural*: it is straight at its ends, and goes on so past them.
//! A place on it is a segment's index plus the fraction of that segment.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use drystone_geom::math::Bounded;
use glam::{DMat3, DQuat, DVec3, Vec3};

use crate::tolerances::MIN_PATH_UP_SINE;

/// Each sweep at least halves the error of the derivatives, so these leave only rounding.
const SWEEPS: usize = 40;
/// Newton's steps toward the nearest point, from a place that was nearest one substep ago.
const NEWTON_STEPS: usize = 8;
/// The points of each segment that a search of the whole spline looks at.
const SAMPLES: usize = 8;
/// Five-point Gauss–Legendre quadrature on 0 to 1: each place, and its weight.
const GAUSS: [[f64; 2]; 5] = [
    [0.046_910_077_030_668, 0.118_463_442_528_095],
    [0.230_765_344_947_158, 0.239_314_335_249_683],
    [0.5, 0.284_444_444_444_444],
    [0.769_234_655_052_842, 0.239_314_335_249_683],
    [0.953_089_922_969_332, 0.118_463_442_528_095],
];

/// A point of the spline. A closed spline ends with its first point again.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Knot {
    /// The position and the up direction, and their derivatives.
    values: [DVec3; 2],
    slopes: [DVec3; 2],
    /// To the next knot.
    chord: f64,
    /// Along the curve from its start, in metres.
    distance: f64,
}

/// The curve's axes at a place: X along it and Y up.
pub(super) struct PathFrame {
    pub position: DVec3,
    pub axes: DMat3,
    /// How fast the axes turn, in radians for each metre along it (the Darboux vector).
    pub turning: DVec3,
}

impl PathFrame {
    pub fn rotation(&self) -> glam::Quat {
        DQuat::from_mat3(&self.axes).normalize().as_quat()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Spline<'a> {
    knots: &'a [Knot],
    closed: bool,
}

/// The numbers of a [`Spline`]. Neighbouring points must differ, and `ups` is empty or has one for each.
pub(super) fn table(points: &[Vec3], ups: &[Vec3], closed: bool) -> Arc<[f64]> {
    let point = |at: usize| points[at % points.len()].as_dvec3();
    let knot =
        |at| Knot { values: [point(at), DVec3::ZERO], chord: point(at).distance(point(at + 1)), ..Knot::zeroed() };
    let mut knots: Vec<_> = (0..points.len()).map(knot).collect();
    find_slopes(&mut knots, 0, closed);
    let mut carried = DVec3::Y;
    for (at, knot) in knots.iter_mut().enumerate() {
        let along = knot.slopes[0].normalize_or(DVec3::X);
        let across = |direction: DVec3| direction - along * along.dot(direction);
        let (wanted, kept) = (across(ups.get(at).map_or(DVec3::Y, |up| up.as_dvec3().normalize())), across(carried));
        // Where it is too steep for that to tell, it keeps the direction that it came with. So it goes over in a loop.
        carried = match wanted.length() > MIN_PATH_UP_SINE {
            true if ups.is_empty() && wanted.dot(kept) < 0.0 => -wanted.normalize(),
            true => wanted.normalize(),
            false => kept.try_normalize().unwrap_or(along.any_orthonormal_vector()),
        };
        knot.values[1] = carried;
    }
    find_slopes(&mut knots, 1, closed);
    if closed {
        knots.push(knots[0]);
    }
    for at in 1..knots.len() {
        knots[at].distance = knots[at - 1].distance + Spline { knots: &knots, closed }.length_within(at - 1, 1.0);
    }
    bytemuck::cast_slice(&knots).into()
}

/// Solves `b mᵢ₋₁ + 2 (a + b) mᵢ + a mᵢ₊₁ = 3 (b δᵢ₋₁ + a δᵢ)` by Gauss–Seidel, for the derivatives `m`. Here `a` and `b`
/// are the chords before and after a knot, and `δ` the mean slope over a chord.
fn find_slopes(knots: &mut [Knot], which: usize, closed: bool) {
    let count = knots.len();
    for at in (0..SWEEPS).flat_map(|_| 0..count) {
        let (before, own, after) = (knots[(at + count - 1) % count], knots[at], knots[(at + 1) % count]);
        let back = (closed || at > 0)
            .then(|| 3.0 * (own.values[which] - before.values[which]) / before.chord - before.slopes[which]);
        let ahead = (closed || at + 1 < count)
            .then(|| 3.0 * (after.values[which] - own.values[which]) / own.chord - after.slopes[which]);
        knots[at].slopes[which] = 0.5
            * match (back, ahead) {
                (Some(back), Some(ahead)) => (back * own.chord + ahead * before.chord) / (before.chord + own.chord),
                (back, ahead) => back.or(ahead).unwrap_or_default(),
            };
    }
}

impl<'a> Spline<'a> {
    pub fn new(table: &'a [f64], closed: bool) -> Self {
        Self { knots: bytemuck::cast_slice(table), closed }
    }

    pub fn segments(&self) -> usize {
        self.knots.len() - 1
    }

    /// In metres.
    pub fn length(&self) -> f64 {
        self.knots[self.segments()].distance
    }

    /// A place on a closed spline, within its first lap.
    fn wrapped(&self, place: f64) -> f64 {
        if self.closed { place - self.segments() as f64 * libm::floor(place / self.segments() as f64) } else { place }
    }

    /// The segment, the fraction of it, and what is left of a place beyond an open end.
    fn split(&self, place: f64) -> (usize, f64, f64) {
        let place = self.wrapped(place);
        let segment = (place as usize).min(self.segments() - 1);
        let fraction = (place - segment as f64).at_least(0.0).at_most(1.0);
        (segment, fraction, place - segment as f64 - fraction)
    }

    /// The position or the up direction, and its first two derivatives by the fraction.
    fn cubic(&self, which: usize, segment: usize, t: f64) -> [DVec3; 3] {
        let (from, to) = (&self.knots[segment], &self.knots[segment + 1]);
        let (rise, start, end) =
            (to.values[which] - from.values[which], from.slopes[which] * from.chord, to.slopes[which] * from.chord);
        let (square, cube) = (3.0 * rise - 2.0 * start - end, start + end - 2.0 * rise);
        [
            from.values[which] + (start + (square + cube * t) * t) * t,
            start + (2.0 * square + cube * (3.0 * t)) * t,
            2.0 * square + cube * (6.0 * t),
        ]
    }

    fn curve(&self, place: f64) -> [DVec3; 3] {
        let (segment, fraction, beyond) = self.split(place);
        let [position, slope, bend] = self.cubic(0, segment, fraction);
        [position + slope * beyond, slope, bend]
    }

    pub fn position(&self, place: f64) -> DVec3 {
        self.curve(place)[0]
    }

    fn length_within(&self, segment: usize, fraction: f64) -> f64 {
        GAUSS.iter().map(|[at, weight]| weight * self.cubic(0, segment, at * fraction)[1].length()).sum::<f64>()
            * fraction
    }

    /// How many metres a place is from the start.
    pub fn distance(&self, place: f64) -> f64 {
        let (segment, fraction, beyond) = self.split(place);
        self.knots[segment].distance + self.length_within(segment, fraction) + beyond * self.curve(place)[1].length()
    }

    /// The place that is so many metres from the start. On an open spline it is no farther than an end.
    pub fn place_at(&self, distance: f64) -> f64 {
        let laps = if self.closed { libm::floor(distance / self.length()) } else { 0.0 };
        let distance = (distance - laps * self.length()).at_least(0.0).at_most(self.length());
        let segment = self.knots[1..self.segments()].partition_point(|knot| knot.distance <= distance);
        let (wanted, mut fraction) = (distance - self.knots[segment].distance, 0.5);
        for _ in 0..NEWTON_STEPS {
            let step = (wanted - self.length_within(segment, fraction)) / self.cubic(0, segment, fraction)[1].length();
            fraction = (fraction + step).at_least(0.0).at_most(1.0);
        }
        segment as f64 + fraction
    }

    /// The nearest place to a point that can be reached by sliding on from `place`, so it keeps to its branch where the
    /// curve crosses itself.
    pub fn slide_toward(&self, point: DVec3, mut place: f64) -> f64 {
        for _ in 0..NEWTON_STEPS {
            let [position, slope, bend] = self.curve(place);
            // Near a bend's centre the true second derivative vanishes.
            let steepness =
                (slope.length_squared() + bend.dot(position - point)).at_least(0.25 * slope.length_squared());
            let step = (slope.dot(point - position) / steepness).at_least(-2.0).at_most(2.0);
            place += step;
            if step.abs() < 1e-6 {
                break;
            }
        }
        self.wrapped(place)
    }

    /// The nearest place of all to a point.
    pub fn nearest(&self, point: DVec3) -> f64 {
        let places = (0..=self.segments() * SAMPLES).map(|at| at as f64 / SAMPLES as f64);
        let nearest = places
            .map(|place| (self.position(place).distance_squared(point), place))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        self.slide_toward(point, nearest.map_or(0.0, |(_, place)| place))
    }

    pub fn frame(&self, place: f64) -> PathFrame {
        let ((segment, fraction, beyond), [position, slope, bend]) = (self.split(place), self.curve(place));
        let ([given, given_slope, _], along) = (self.cubic(1, segment, fraction), slope.normalize_or(DVec3::X));
        let side = along.cross(given).try_normalize().unwrap_or(along.any_orthonormal_vector());
        let (up, speed) = (side.cross(along), slope.length());
        let swerve = along.cross(bend) / speed;
        let roll = (given_slope.dot(side) - given.dot(along) * bend.dot(side) / speed) / given.dot(up);
        let turning = Some((swerve + along * roll) / speed).filter(|turning| beyond == 0.0 && turning.is_finite());
        PathFrame { position, axes: DMat3::from_cols(along, up, side), turning: turning.unwrap_or_default() }
    }
}
