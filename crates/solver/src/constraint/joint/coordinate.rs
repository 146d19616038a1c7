//! The value `C` of each kind of joint coordinate, and its gradient `g`, from which its Jacobian follows.
//!
//! With `r₀` and `r₁` the lever arms, and the columns in the order `(v₀, ω₀, v₁, ω₁)`:
//!
//! ```text
//! linear coordinate     J = (−g, −r₀ × g, g, r₁ × g)
//! angular coordinate    J = ( 0, −g,      0, g)
//! ```
//!
//! In the first frame, let `d` be the offset to the second frame and `q` its rotation. Let `a` be the element's axis,
//! and `a'` that axis as `q` turns it.
//!
//! ```text
//! coordinate    C                                    g
//! Along         d · a                                a
//! Distance      |d|, over the marked axes            d / |d|
//! Twist         2 atan2(q.xyz · a, q.w)              (a + a') / (1 + a · a')
//! Spin          the same                             a
//! HingeAngle    the same, plus whole turns           a
//! Cone          the angle from a to a'               a × a', normalised
//! Tilt          the part along a of a swing vector   see Swing::tilt
//! Angle         the angle of q                       the axis of q
//! Turn          the part along a of log(q datum⁻¹)   see Rotation::turn
//! ```
//!
//! A spring must push along the true gradient. In any other direction, a closed path of the joint would do net work. So
//! `Spin`, whose `g` is not the gradient of its `C`, is never a spring except on a hinge, where the two agree.

use std::f32::consts::TAU;

use drystone_geom::simd::{Isa, Wide, WideQuat, WideVec3};

use super::compile::Coordinate;
use super::element::ElementLanes;
use crate::tolerances::{MAX_GRADIENT, MIN_DIRECTION_LENGTH, MIN_DIVISOR};

/// One SIMD vector of joints as they stand now, in world axes.
#[derive(Clone, Copy)]
pub(super) struct JointPose<I: Isa> {
    /// From the first frame's origin to the second's.
    pub gap: WideVec3<I>,
    /// The first frame's rotation.
    pub first: WideQuat<I>,
    /// The second frame's rotation in the first frame, the short way round.
    pub relative: WideQuat<I>,
    /// With its whole turns.
    pub hinge_angle: Wide<I>,
}

/// `atan2(y, x)` for `x ≥ 0`: the angle is halved twice, and then a short series is exact to rounding.
#[inline(always)]
fn arctangent<I: Isa>(y: Wide<I>, x: Wide<I>) -> Wide<I> {
    let half = y / ((x * x + y * y).sqrt() + x).at_least(MIN_DIVISOR);
    let quarter = half / ((half * half + 1.0).sqrt() + 1.0);
    let (squared, mut series) = (quarter * quarter, y.constant(1.0 / 15.0));
    for odd in [13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0_f32] {
        series = 1.0 / odd - squared * series;
    }
    quarter * series * 4.0
}

/// The whole turns that are nearest to an angle.
#[inline(always)]
pub(super) fn whole_turns<I: Isa>(angle: Wide<I>) -> Wide<I> {
    // Adding 1.5 × 2²³ rounds away the fraction.
    (angle * (1.0 / TAU) + 12_582_912.0) - 12_582_912.0
}

/// The vector's length and direction, which is `fallback` where it has none.
#[inline(always)]
fn split<I: Isa>(vector: WideVec3<I>, fallback: WideVec3<I>) -> (Wide<I>, WideVec3<I>) {
    let length = vector.length();
    (length, WideVec3::select(length.gt(length.constant(MIN_DIRECTION_LENGTH)), vector * (1.0 / length), fallback))
}

/// The coordinate axis after `axis`.
#[inline(always)]
pub(super) fn next_axis<I: Isa>(axis: WideVec3<I>) -> WideVec3<I> {
    WideVec3::new(axis.z, axis.x, axis.y)
}

#[inline(always)]
fn short_way<I: Isa>(turn: WideQuat<I>) -> WideQuat<I> {
    let sign = (-turn.w).is_positive().select(turn.w.constant(-1.0), turn.w.constant(1.0));
    WideQuat { xyz: turn.xyz * sign, w: turn.w * sign }
}

/// The shortest rotation that takes an axis of the first frame to the same axis of the second, in the first frame.
#[derive(Clone, Copy)]
struct Swing<I: Isa> {
    angle: Wide<I>,
    about: WideVec3<I>,
    /// Where `about` moves when the swing goes round its cone, and the spin that moves it there by `1 / angle`.
    round: [WideVec3<I>; 2],
}

impl<I: Isa> Swing<I> {
    /// The part of the swing that is about `axis`, and its gradient.
    #[inline(always)]
    fn tilt(&self, axis: WideVec3<I>) -> (Wide<I>, WideVec3<I>) {
        let share = self.about.dot(axis);
        (self.angle * share, self.about * share + self.round[1] * self.round[0].dot(axis))
    }
}

/// A rotation as its axis and angle, in the first frame.
#[derive(Clone, Copy)]
struct Rotation<I: Isa> {
    angle: Wide<I>,
    about: WideVec3<I>,
    /// `(θ / 2) cot(θ / 2)`.
    across: Wide<I>,
}

impl<I: Isa> Rotation<I> {
    /// `w` is not negative.
    #[inline(always)]
    fn of(turn: WideQuat<I>) -> Self {
        let (zero, one) = (turn.w.constant(0.0), turn.w.constant(1.0));
        let (sine, about) = split(turn.xyz, WideVec3::new(one, zero, zero));
        let half = arctangent(sine, turn.w);
        let across = sine.gt(sine.constant(MIN_DIRECTION_LENGTH)).select(half * turn.w / sine, one);
        Self { angle: half * 2.0, about, across }
    }

    /// One component of the rotation vector, and its gradient: a row of the inverse Jacobian of the exponential map.
    #[inline(always)]
    fn turn(&self, axis: WideVec3<I>) -> (Wide<I>, WideVec3<I>) {
        let (Self { angle, about, across }, share) = (*self, self.about.dot(axis));
        (angle * share, axis * across + about * (share * (1.0 - across)) + about.cross(axis) * (angle * 0.5))
    }
}

impl<I: Isa> JointPose<I> {
    #[inline(always)]
    pub fn new(gap: WideVec3<I>, [first, second]: [WideQuat<I>; 2]) -> Self {
        Self { gap, first, relative: short_way(first.conjugate() * second), hinge_angle: gap.x.constant(0.0) }
    }

    /// The twist about an axis of the first frame, from −π to π.
    #[inline(always)]
    fn twist(&self, axis: WideVec3<I>) -> Wide<I> {
        arctangent(self.relative.xyz.dot(axis), self.relative.w) * 2.0
    }

    /// Sets the hinge's angle, counting on from an earlier twist and its whole turns. Returns the new ones.
    #[inline(always)]
    pub fn follow_hinge(&mut self, axis: WideVec3<I>, [twist, turns]: [Wide<I>; 2]) -> [Wide<I>; 2] {
        let now = self.twist(axis);
        let turns = turns + whole_turns(twist - now);
        self.hinge_angle = now + turns * TAU;
        [now, turns]
    }

    #[inline(always)]
    fn swing(&self, axis: WideVec3<I>) -> Swing<I> {
        let second = self.relative.rotate(axis);
        let angle = arctangent((second - axis).length(), (second + axis).length()) * 2.0;
        let (sine, about) = split(axis.cross(second), next_axis(axis));
        let stretch = (angle / sine.at_least(MIN_DIRECTION_LENGTH)).at_least(1.0).at_most(MAX_GRADIENT);
        Swing { angle, about, round: [axis.cross(about), second.cross(about) * stretch] }
    }

    /// The value of an element's coordinate, and its gradient in world axes.
    #[inline(always)]
    pub fn coordinate(&self, coordinate: Coordinate, element: &ElementLanes, at: usize) -> (Wide<I>, WideVec3<I>) {
        let isa = self.gap.x.isa();
        let axis = WideVec3::load(isa, &element.axis, at);
        let (value, gradient) = match coordinate {
            Coordinate::Along => (self.first.conjugate().rotate(self.gap).dot(axis), axis),
            Coordinate::Distance => {
                let any_marked_axis = WideVec3::new(axis.x, 1.0 - axis.x, isa.splat(0.0));
                split(self.first.conjugate().rotate(self.gap).scaled_by(axis), any_marked_axis)
            }
            Coordinate::Twist | Coordinate::Spin => {
                let twist = self.twist(axis);
                let twist = twist + whole_turns(isa.load(&element.reference, at) - twist) * TAU;
                let second = self.relative.rotate(axis);
                let gradient =
                    (axis + second) * (1.0 / (axis.dot(second) + 1.0).at_least(2.0 / (MAX_GRADIENT * MAX_GRADIENT)));
                (twist, if coordinate == Coordinate::Twist { gradient } else { axis })
            }
            Coordinate::HingeAngle => (self.hinge_angle, axis),
            Coordinate::Cone => {
                let swing = self.swing(axis);
                (swing.angle, swing.about)
            }
            Coordinate::Tilt => self.swing(WideVec3::load(isa, &element.datum, at)).tilt(axis),
            Coordinate::Angle => {
                let rotation = Rotation::of(self.relative);
                (rotation.angle, rotation.about)
            }
            Coordinate::Turn => {
                let datum =
                    WideQuat { xyz: WideVec3::load(isa, &element.datum, at), w: isa.load(&element.reference, at) };
                Rotation::of(short_way(self.relative * datum.conjugate())).turn(axis)
            }
        };
        (value, self.first.rotate(gradient))
    }
}
