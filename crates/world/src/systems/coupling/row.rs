//! A coupling keeps `C = f₁ q₁ + f₂ q₂` constant, where each `q` is a joint's coordinate. Its Jacobian is the sum of those
//! joints' rows times their factors, so it acts on up to four bodies: the two that move, and the two that carry them.
//!
//! With `a` and `a'` the axis in a joint's first and second frame, and `d` the offset between the frames:
//!
//! ```text
//! offset   q = d · a               rate = a · (v' − v) + (a × d) · ω
//! twist    q = 2 atan2(…)          rate = (a + a') / (1 + a · a') · (ω' − ω)
//! ```
//!
//! Whole turns are counted apart from the angle, in double precision, so gears stay in mesh however long they run.

use std::f64::consts::TAU;

use bytemuck::{Pod, Zeroable};
use drystone_geom::math::{self, Bounded};
use drystone_solver::{Constraint, ConstraintFrame, ConstraintMethod, ConstraintRow, ConstraintRows, Substep};
use glam::Vec3;

use super::Term;
use crate::sim::WorldPose;
use crate::tolerances::MIN_TWIST_DIVISOR;

/// Its ends are the two frames of the first joint, and then those of the second.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CouplingRow {
    /// The larger is ±1, so that `C` is in the unit of its coordinate.
    factors: [f64; 2],
    /// As of the last substep, with their whole turns.
    coordinates: [f64; 2],
    constant: f64,
    axes: [u8; 2],
    /// 1 or 0.
    angular: [u8; 2],
    unused: u32,
}

impl CouplingRow {
    /// One that holds with the joints' frames where they are now.
    pub fn new(terms: &[Term; 2], frames: [WorldPose; 4]) -> Self {
        let mut row = Self {
            factors: terms.map(|term| f64::from(term.factor) / Self::scale(terms)),
            axes: terms.map(|term| term.axis),
            angular: terms.map(|term| term.angular.into()),
            ..Self::zeroed()
        };
        let frames =
            frames.map(|WorldPose { position, rotation }| ConstraintFrame { position, rotation, ..Default::default() });
        row.coordinates = row.coordinates_at(&frames);
        row.constant = row.sum(row.coordinates);
        row
    }

    /// What the given factors are divided by.
    pub fn scale(terms: &[Term; 2]) -> f64 {
        terms[0].factor.abs().at_least(terms[1].factor.abs()).into()
    }

    fn sum(&self, coordinates: [f64; 2]) -> f64 {
        self.factors[0] * coordinates[0] + self.factors[1] * coordinates[1]
    }

    fn coordinates_at(&self, frames: &[ConstraintFrame]) -> [f64; 2] {
        [0, 1].map(|term| {
            let (first, second, axis) = (&frames[2 * term], &frames[2 * term + 1], usize::from(self.axes[term]));
            if self.angular[term] == 0 {
                return math::rotate_f64(first.rotation.conjugate(), second.position - first.position)[axis];
            }
            let turn = math::compose(first.rotation.conjugate(), second.rotation);
            let angle = 2.0 * f64::from(libm::atan2f(turn.xyz()[axis], turn.w));
            angle + TAU * libm::rint((self.coordinates[term] - angle) / TAU)
        })
    }
}

impl Constraint for CouplingRow {
    const NAME: &str = "coupling";
    const METHOD: ConstraintMethod = ConstraintMethod::Geared;

    fn row_count(&self) -> u8 {
        1
    }

    fn rows(&self, substep: &Substep, rows: &mut ConstraintRows) {
        let mut row = ConstraintRow::rigid((self.sum(self.coordinates_at(substep.frames)) - self.constant) as f32);
        for term in 0..2 {
            let (ends, factor) = ([2 * term, 2 * term + 1], self.factors[term] as f32);
            let [first, second] = ends.map(|end| &substep.frames[end]);
            let [axis, other] =
                [first, second].map(|frame| math::rotate(frame.rotation, Vec3::AXES[usize::from(self.axes[term])]));
            row = if self.angular[term] == 0 {
                let (push, offset) = (axis * factor, (second.position - first.position).as_vec3());
                row.linear(ends[1], push).linear(ends[0], -push).angular(ends[0], push.cross(offset))
            } else {
                let turn = (axis + other) * (factor / (1.0 + axis.dot(other)).at_least(MIN_TWIST_DIVISOR));
                row.angular(ends[1], turn).angular(ends[0], -turn)
            };
        }
        rows.push(row);
    }

    fn advance(&mut self, substep: &Substep) {
        self.coordinates = self.coordinates_at(substep.frames);
    }
}
