//! The rows that keep a body on a curve.
//!
//! Let `c` be the curve's nearest point to the body's point `p`, `t`, `u` and `s` its axes there, and `Ω` the rate at which
//! they turn for each metre. With `v` and `ω` the body's velocities relative to the curve's carrier:
//!
//! ```text
//! across     C = (p − c) · u, and the same for s        rate = v · u
//! along      C = the distance from the start            rate = v · t            for the motor and the two ends
//! turning    C = the angle from the curve's axes        rate = ω − Ω (v · t)
//! ```
//!
//! The last term makes the body's inertia resist a bend, as it must if energy is to be kept.

use bytemuck::{Pod, Zeroable};
use drystone_geom::math::{self, Bounded};
use drystone_solver::{Constraint, ConstraintMethod, ConstraintRow, ConstraintRows, Substep};
use glam::{DVec3, Quat, Vec3};

use super::spline::Spline;
use super::{PathMotor, PathRotation};

/// Its first end is the curve's frame, and its second the body's. Its table is the spline's.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rail {
    /// On the spline, as of the last substep.
    pub place: f64,
    /// The motor's targets and gains, and its cap.
    motor: [f32; 5],
    /// The stiffness and the damping with which it is turned, or zeros if that is rigid.
    turning_gains: [f32; 2],
    /// A [`PathRotation`].
    rotation: u8,
    /// 1 or 0.
    closed: u8,
    unused: u16,
}

/// The motor's place among the rows.
pub(super) const MOTOR_ROW: usize = 2;

impl Rail {
    pub fn new(
        place: f64,
        closed: bool,
        rotation: PathRotation,
        motor: Option<PathMotor>,
        turning_gains: [f32; 2],
    ) -> Self {
        let PathMotor { position_target, velocity_target, stiffness, damping, maximum_force } =
            motor.unwrap_or_default();
        Self {
            place,
            motor: [position_target, velocity_target, stiffness, damping, maximum_force],
            turning_gains,
            rotation: rotation as u8,
            closed: closed.into(),
            unused: 0,
        }
    }

    fn is(&self, rotation: PathRotation) -> bool {
        self.rotation == rotation as u8
    }

    /// The body's point in the curve's frame, and the place that is nearest to it.
    fn locate<'a>(&self, substep: &Substep<'a>) -> (Spline<'a>, DVec3, f64) {
        let (spline, frames) = (Spline::new(substep.table, self.closed != 0), substep.frames);
        let point = math::rotate_f64(frames[0].rotation.conjugate(), frames[1].position - frames[0].position);
        (spline, point, spline.slide_toward(point, self.place))
    }

    fn motor_row(&self, spline: &Spline, distance: f64, seconds: f32) -> ConstraintRow {
        let ([target, mut speed, stiffness, damping, most], length) = (self.motor, spline.length());
        let mut error = distance - f64::from(target);
        if self.closed != 0 {
            error -= length * libm::rint(error / length);
        } else {
            // It aims no farther than the ends, or a strong motor would press through them.
            error = distance - f64::from(target).at_least(0.0).at_most(length);
            let [back, ahead] = [distance, length - distance].map(|room| 0.5 * room.at_least(0.0) as f32 / seconds);
            speed = speed.at_least(-back).at_most(ahead);
        }
        ConstraintRow::spring(error as f32, stiffness, damping, speed).force_between(-most, most)
    }
}

impl Constraint for Rail {
    const NAME: &str = "path";
    const METHOD: ConstraintMethod = ConstraintMethod::Direct;

    fn row_count(&self) -> u8 {
        let turning = match () {
            _ if self.is(PathRotation::Free) => 0,
            _ if self.is(PathRotation::Follow) || self.is(PathRotation::Fixed) => 3,
            _ => 2,
        };
        3 + turning + 2 * (1 - self.closed)
    }

    fn rows(&self, substep: &Substep, rows: &mut ConstraintRows) {
        let ((spline, point, place), [carrier, body]) =
            (self.locate(substep), [&substep.frames[0], &substep.frames[1]]);
        let (frame, distance, lever) =
            (spline.frame(place), spline.distance(place), (body.position - carrier.position).as_vec3());
        let in_world = |direction: DVec3| math::rotate(carrier.rotation, direction.as_vec3());
        let pushing =
            |row: ConstraintRow, push: Vec3| row.linear(1, push).linear(0, -push).angular(0, push.cross(lever));
        for across in [frame.axes.y_axis, frame.axes.z_axis] {
            rows.push(pushing(ConstraintRow::rigid((point - frame.position).dot(across) as f32), in_world(across)));
        }
        let along = in_world(frame.axes.x_axis);
        rows.push(pushing(self.motor_row(&spline, distance, substep.seconds), along));

        if !self.is(PathRotation::Free) {
            let is_fixed = self.is(PathRotation::Fixed);
            let (own, turning) =
                if is_fixed { (Quat::IDENTITY, Vec3::ZERO) } else { (frame.rotation(), in_world(frame.turning)) };
            let held = math::compose(carrier.rotation, own);
            let relative = math::compose(held.conjugate(), body.rotation);
            let free = [PathRotation::AboutTangent, PathRotation::AboutUp].into_iter().position(|free| self.is(free));
            // As in a joint: a hinge's error is the swing of its axis, and a weld's is twice the quaternion's vector.
            let error = match free.map(|axis| (Vec3::AXES[axis], math::rotate(relative, Vec3::AXES[axis]))) {
                Some((axis, other)) => axis.cross(other) * (2.0 / (axis + other).length().at_least(f32::EPSILON)),
                None => relative.xyz() * 2.0_f32.copysign(relative.w),
            };
            for axis in (0..3).filter(|&axis| free != Some(axis)) {
                let about = math::rotate(held, Vec3::AXES[axis]);
                let row = match self.turning_gains {
                    [0.0, _] => ConstraintRow::rigid(error[axis]),
                    [stiffness, damping] => ConstraintRow::spring(error[axis], stiffness, damping, 0.0),
                };
                let row = row.angular(1, about).angular(0, -about);
                rows.push(pushing(row, along * -about.dot(turning)));
            }
        }
        if self.closed == 0 {
            for (room, inward) in [(distance, along), (spline.length() - distance, -along)] {
                rows.push(pushing(ConstraintRow::rigid(room as f32).force_between(0.0, f32::INFINITY), inward));
            }
        }
    }

    fn advance(&mut self, substep: &Substep) {
        self.place = Some(self.locate(substep).2).filter(|place| place.is_finite()).unwrap_or(self.place);
    }

    fn is_powered(&self) -> bool {
        let [_, speed, stiffness, damping, _] = self.motor;
        stiffness > 0.0 || (speed != 0.0 && damping > 0.0)
    }
}
