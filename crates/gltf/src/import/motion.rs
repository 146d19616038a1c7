use drystone::scene::RigidBody;
use glam::{Quat, Vec3};

use super::builder::Builder;
use super::{at, huge_as_infinite};
use crate::error::{Error, Result};
use crate::read::schema::Motion;

impl Builder<'_, '_> {
    /// Its velocities are in the node's space.
    pub(super) fn rigid_body(&mut self, index: usize, motion: &Motion) -> Result<RigidBody> {
        let body = if motion.is_kinematic { RigidBody::kinematic().detached(true) } else { RigidBody::dynamic() };
        let mut body =
            body.may_be_empty(true).velocity(motion.linear_velocity).angular_velocity(motion.angular_velocity);
        body.gravity_scale = motion.gravity_factor.unwrap_or(1.0);
        body.center_of_mass = motion.center_of_mass.map(Vec3::from);

        let checked = |field: &str, value: f32| match value >= 0.0 {
            true => Ok(inertial(value)),
            false => {
                Err(Error::invalid(at(index, field), format_args!("it must be 0 (for infinite) or more, not {value}")))
            }
        };
        body.mass = motion.mass.map(|mass| checked("motion.mass", mass)).transpose()?;
        match (motion.inertia_diagonal, motion.inertia_orientation) {
            (Some(diagonal), orientation) => {
                let [x, y, z] = diagonal.map(|moment| checked("motion.inertiaDiagonal", moment));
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

/// A mass or a moment of inertia of the file, where 0 means infinite.
pub(super) fn inertial(value: f32) -> f32 {
    if value == 0.0 { f32::INFINITY } else { huge_as_infinite(value) }
}
