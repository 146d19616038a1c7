use drystone::scene::RigidBody;
use glam::{Quat, Vec3};

use super::{Builder, at, require};
use crate::error::Result;
use crate::read::schema::Motion;

impl Builder<'_, '_> {
    pub(super) fn rigid_body(&mut self, index: usize, motion: &Motion) -> Result<RigidBody> {
        self.check_shear(index)?;
        let in_world = |vector| (self.inherited[index].rotation * Vec3::from_array(vector).as_dvec3()).as_vec3();
        let mut body = if motion.is_kinematic { RigidBody::kinematic().detached(true) } else { RigidBody::dynamic() };
        body.velocity = in_world(motion.linear_velocity);
        body.angular_velocity = in_world(motion.angular_velocity);
        body.gravity_scale = motion.gravity_factor.unwrap_or(1.0);
        body.center_of_mass = motion.center_of_mass.map(Vec3::from);

        let zero_is_infinite = |field: &str, value: f32| {
            let value = require(at(index, field), value, value >= 0.0, "0 (for infinite) or more");
            value.map(|value| if value == 0.0 { f32::INFINITY } else { value })
        };
        body.mass = motion.mass.map(|mass| zero_is_infinite("motion.mass", mass)).transpose()?;
        match (motion.inertia_diagonal, motion.inertia_orientation) {
            (Some(diagonal), orientation) => {
                let [x, y, z] = diagonal.map(|moment| zero_is_infinite("motion.inertiaDiagonal", moment));
                body.inertia = Some(Vec3::new(x?, y?, z?));
                body.inertia_rotation = orientation.map_or(Quat::IDENTITY, Quat::from_array);
            }
            (None, Some(_)) => {
                self.warn(at(index, "motion.inertiaOrientation"), "it has no effect without an inertiaDiagonal")
            }
            (None, None) => {}
        }
        Ok(body)
    }
}
