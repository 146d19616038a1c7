//! One cap on the torque of a drive to a whole rotation.
//!
//! Such a drive is three rows, and each row has a bound of its own. Before a step, the cap is shared out among them so
//! that the squares of the bounds add up to its square. The shares follow the torque that the drive is about to want,
//! so a saturated drive pulls straight toward its target, as strongly in every direction.

use drystone_geom::math::{self, Bounded};
use glam::{Quat, Vec3};

use super::compile::{Coordinate, ElementKind};
use crate::SolverState;

impl SolverState {
    /// `ids` is memory to work in.
    pub(crate) fn share_torque_caps(&mut self, time_step: f32, ids: &mut Vec<u32>) {
        self.joints.with_torque_cap.list_into(ids);
        for &id in ids.iter() {
            if self.joints.awake.contains(id) {
                self.share_torque_cap(id, time_step);
            }
        }
    }

    fn share_torque_cap(&mut self, id: u32, time_step: f32) {
        let (joints, bodies) = (&self.joints, &self.bodies);
        let mut turns = joints.elements_of(id).filter(|(kind, _)| *kind == ElementKind::Drive(Coordinate::Turn));
        let rows = [(); 3].map(|()| turns.next().map_or(0, |(_, element)| element as usize));
        drop(turns);
        let (drive, [first, second]) = (joints.elements[rows[0]], joints.links[id as usize].bodies);
        let last = Vec3::from_array(rows.map(|row| joints.element_forces[row].0[0]));
        let wanted_spin = Vec3::from_array(rows.map(|row| joints.elements[row].velocity_target));

        let target = Quat::from_vec4(drive.datum.extend(drive.reference));
        let error = math::to_rotation_vector(math::compose(self.joint_rotation(id), target.conjugate()));
        let frame = math::compose(bodies.rotation(first), joints.records[id as usize].ends[0].rotation);
        let spin = math::rotate(frame.conjugate(), bodies.velocity(second).1 - bodies.velocity(first).1);
        let response = [first, second].map(|slot| bodies.inertias[slot as usize].inverse.max_element());
        let response = response[0] + response[1];
        // One implicit step from the last torque toward the spring's. Both sides are divided by the drag, which may be huge.
        let drag = drive.damping + time_step * drive.stiffness;
        let softness = if drive.mode > 0.0 { response / drag } else { 1.0 / drag };
        let speed = (wanted_spin * drive.damping - error * drive.stiffness) / drag - spin;
        let wanted = last + (speed - last * softness) / (softness + time_step * response);

        // Across a large error, a row's force gives a torque that is (θ / 2) / sin(θ / 2) times as great.
        let half = 0.5 * error.length();
        let stretch = if half > 0.0 { half / libm::sinf(half) } else { 1.0 };
        let direction = wanted.normalize_or_zero();
        let across = direction.cross(error.normalize_or_zero()).length_squared();
        let cap = joints.torque_caps[id as usize] / (1.0 + across * (stretch * stretch - 1.0)).sqrt();
        let used = direction * (wanted.length() / cap).at_most(1.0);
        let spare = (1.0 - used.length_squared()).at_least(0.0) / 3.0;
        for axis in 0..3 {
            self.joints.elements[rows[axis]].maximum_force = cap * (used[axis] * used[axis] + spare).sqrt();
        }
    }
}
