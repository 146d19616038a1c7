//! The value of each kind of coordinate, and the direction in which it grows.

use std::f32::consts::TAU;

use drystone_geom::simd::{Isa, Wide, WideQuat, WideVec3};

use super::block::ElementLanes;
use super::compile::Coordinate;

/// Shorter vectors than this have no direction worth using.
const DIRECTIONLESS: f32 = 1e-9;

/// A register's worth of joints as they stand now, in world axes.
#[derive(Clone, Copy)]
pub(super) struct Stance<I: Isa> {
    /// From each centre of mass to where the impulse acts.
    pub arms: [WideVec3<I>; 2],
    /// From the first frame's origin to the second's.
    pub gap: WideVec3<I>,
    pub rotations: [WideQuat<I>; 2],
    pub hinge_angle: Wide<I>,
}

/// `atan2(y, x)` for `x ≥ 0`: the angle is halved twice, and then a short series is exact to rounding.
#[inline(always)]
fn arctangent<I: Isa>(y: Wide<I>, x: Wide<I>) -> Wide<I> {
    let half = y / ((x * x + y * y).sqrt() + x).at_least(1e-30);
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
    (length, WideVec3::select(length.gt(length.constant(DIRECTIONLESS)), vector * (1.0 / length), fallback))
}

/// The world axis after `axis`.
#[inline(always)]
pub(super) fn next_axis<I: Isa>(axis: WideVec3<I>) -> WideVec3<I> {
    WideVec3::new(axis.z, axis.x, axis.y)
}

impl<I: Isa> Stance<I> {
    /// The turn from the first frame to the second, in world axes and the short way round.
    #[inline(always)]
    pub fn turn(&self) -> WideQuat<I> {
        let turn = self.rotations[1] * self.rotations[0].conjugate();
        let sign = (-turn.w).is_positive().select(turn.w.constant(-1.0), turn.w.constant(1.0));
        WideQuat { xyz: turn.xyz * sign, w: turn.w * sign }
    }

    /// The twist about a world axis of the first frame, from −π to π.
    #[inline(always)]
    pub fn twist(&self, axis: WideVec3<I>) -> Wide<I> {
        let turn = self.turn();
        arctangent(turn.xyz.dot(axis), turn.w) * 2.0
    }

    /// The angle between the frames' own `axis`, and the world axis that it is about.
    #[inline(always)]
    fn swing(&self, axis: WideVec3<I>) -> (Wide<I>, WideVec3<I>) {
        let (first, second) = (self.rotations[0].rotate(axis), self.rotations[1].rotate(axis));
        let angle = arctangent((second - first).length(), (second + first).length()) * 2.0;
        (angle, split(first.cross(second), self.rotations[0].rotate(next_axis(axis))).1)
    }

    /// The value and world direction of an element's coordinate.
    #[inline(always)]
    pub fn coordinate(
        &self,
        coordinate: Coordinate,
        driven: bool,
        element: &ElementLanes,
        at: usize,
    ) -> (Wide<I>, WideVec3<I>) {
        let (isa, first) = (self.gap.x.isa(), self.rotations[0]);
        let local = WideVec3::load(isa, &element.axis, at);
        let axis = first.rotate(local);
        match coordinate {
            Coordinate::Along => (self.gap.dot(axis), axis),
            Coordinate::Distance => {
                let any_marked_axis = WideVec3::new(local.x, 1.0 - local.x, isa.splat(0.0));
                let (distance, direction) = split(first.conjugate().rotate(self.gap).scaled_by(local), any_marked_axis);
                (distance, first.rotate(direction))
            }
            Coordinate::Twist => {
                let twist = self.twist(axis);
                let twist = twist + whole_turns(isa.load(&element.reference, at) - twist) * TAU;
                if driven {
                    return (twist, axis);
                }
                // The exact rate of a twist, which grows without bound as the swing nears half a turn.
                let second = self.rotations[1].rotate(local);
                (twist, (axis + second) * (1.0 / (axis.dot(second) + 1.0).at_least(0.02)))
            }
            Coordinate::HingeAngle => (self.hinge_angle, axis),
            Coordinate::Cone | Coordinate::Tilt => {
                let whole = coordinate == Coordinate::Cone;
                let (angle, about) = self.swing(if whole { local } else { WideVec3::load(isa, &element.aim, at) });
                if whole { (angle, about) } else { (angle * about.dot(axis), axis) }
            }
            Coordinate::Angle | Coordinate::Turn => {
                let turn = self.turn();
                let (sine, about) = split(turn.xyz, axis);
                let angle = arctangent(sine, turn.w) * 2.0;
                if coordinate == Coordinate::Angle { (angle, about) } else { (angle * about.dot(axis), axis) }
            }
        }
    }
}
