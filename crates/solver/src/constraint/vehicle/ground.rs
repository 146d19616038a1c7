//! A dynamic body's part in the three rows of a wheel that stands on it.

use glam::{Mat3, Vec3};

use super::WheelContact;
use crate::batch::StepContext;
use crate::constraint::general::{change_velocity, inverse_masses, velocity};

pub(super) struct Ground {
    row: u32,
    /// The linear and the angular block of `J`.
    jacobian: [Mat3; 2],
    /// Those of `M⁻¹ Jᵀ`.
    responses: [Mat3; 2],
}

impl Ground {
    pub fn new(step: &StepContext, contact: &WheelContact, row: u32) -> Self {
        let (inverse_mass, inverse_inertia) = inverse_masses(step, row);
        let columns = |map: &dyn Fn(Vec3) -> Vec3| {
            let [a, b, c] = contact.axes.map(|axis| map(-axis));
            Mat3::from_cols(a, b, c)
        };
        let (axes, torques) = (columns(&|axis| axis), columns(&|axis| contact.arms[1].cross(axis)));
        Self {
            row,
            jacobian: [axes.transpose(), torques.transpose()],
            responses: [columns(&|axis| axis * inverse_mass), inverse_inertia * torques],
        }
    }

    /// The first column of `J M⁻¹ Jᵀ`, and its diagonal.
    pub fn response(&self) -> [Vec3; 2] {
        let whole = self.jacobian[0] * self.responses[0] + self.jacobian[1] * self.responses[1];
        [whole.x_axis, Vec3::new(whole.x_axis.x, whole.y_axis.y, whole.z_axis.z)]
    }

    pub fn speeds(&self, step: &StepContext) -> Vec3 {
        let [linear, angular] = velocity(step, self.row);
        self.jacobian[0] * linear + self.jacobian[1] * angular
    }

    pub fn push(&self, step: &StepContext, impulses: Vec3) {
        change_velocity(step, self.row, [self.responses[0] * impulses, self.responses[1] * impulses]);
    }
}
