//! Moving a body: teleports, velocities, impulses, forces and sleep.

use glam::{DVec3, Quat, Vec3};

use super::{BodyMut, Motion};
use crate::desc::check;
use crate::sim::{Sim, WorldPose};
use crate::{BodyKind, Error};

/// Impulses and forces do nothing to a body that is kinematic, static or disabled.
impl BodyMut<'_> {
    /// Puts it somewhere at once, with its velocity unchanged and nothing hit on the way.
    pub fn teleport(&mut self, position: impl Into<Vec3>, rotation: Quat) -> Result<(), Error> {
        self.teleport_f64(self.widened(position.into()), rotation)
    }

    /// [`teleport`](Self::teleport) in double precision.
    pub fn teleport_f64(&mut self, position: impl Into<DVec3>, rotation: Quat) -> Result<(), Error> {
        let pose = self.checked_pose(position.into(), rotation)?;
        if pose != self.world.state.body_pose(self.slot) {
            match self.disabled_motion_mut() {
                Some(motion) => motion.pose = pose,
                None => self.world.state.sim.teleport(self.slot, pose),
            }
            let handle = self.handle();
            self.world.moved.mark_for_next_call(handle);
            self.world.state.systems.bodies_moved(&mut self.world.scratch, &[handle]);
        }
        Ok(())
    }

    /// Moves a kinematic body to a pose during the next step, pushing and carrying what it meets. There it stops.
    pub fn set_target_pose(&mut self, position: impl Into<Vec3>, rotation: Quat) -> Result<(), Error> {
        self.set_target_pose_f64(self.widened(position.into()), rotation)
    }

    /// [`set_target_pose`](Self::set_target_pose) in double precision.
    pub fn set_target_pose_f64(&mut self, position: impl Into<DVec3>, rotation: Quat) -> Result<(), Error> {
        let pose = self.checked_pose(position.into(), rotation)?;
        if self.setup().kind != BodyKind::Kinematic {
            return Err(Error::invalid("type", "only a kinematic body takes a target pose; teleport this one instead"));
        }
        if !self.as_ref().is_enabled() {
            return self.teleport_f64(pose.position, pose.rotation);
        }
        self.world.state.sim.set_target(self.slot, pose);
        Ok(())
    }

    /// A position that was read in single precision and is written back means the same place.
    fn widened(&self, position: Vec3) -> DVec3 {
        let now = self.as_ref().position_f64();
        if position == now.as_vec3() { now } else { position.as_dvec3() }
    }

    fn checked_pose(&self, position: DVec3, rotation: Quat) -> Result<WorldPose, Error> {
        let now = self.rotation();
        let is_same = rotation == now || rotation.to_array().map(|part| -part) == now.to_array();
        let rotation = if is_same { now } else { check::rotation("rotation", rotation)? };
        Ok(WorldPose { position: check::position("position", position)?, rotation })
    }

    fn disabled_motion_mut(&mut self) -> Option<&mut Motion> {
        let bodies = &mut self.world.state.bodies;
        bodies[self.slot].disabled_motion()?;
        bodies[self.slot].extras_mut().disabled_motion.as_deref_mut()
    }

    /// Sets the velocity of its centre of mass, in m/s. A static body stays at rest.
    pub fn set_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<(), Error> {
        self.set_velocities(check::vector("velocity", velocity.into())?, self.angular_velocity());
        Ok(())
    }

    /// Sets its angular velocity, in rad/s. A static body stays at rest.
    pub fn set_angular_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<(), Error> {
        self.set_velocities(self.velocity(), check::vector("angularVelocity", velocity.into())?);
        Ok(())
    }

    pub(super) fn set_velocities(&mut self, linear: Vec3, angular: Vec3) {
        if self.setup().kind != BodyKind::Static && (linear, angular) != self.world.state.body_velocity(self.slot) {
            if let Some(motion) = self.disabled_motion_mut() {
                (motion.linear, motion.angular) = (linear, angular);
            } else if !self.world.state.set_controlled_velocity(self.slot, linear, angular) {
                self.world.state.sim.set_velocity(self.slot, linear, angular, true);
            }
        }
    }

    /// Changes its momentum at once by an impulse through its centre of mass, in N·s.
    pub fn apply_impulse(&mut self, impulse: impl Into<Vec3>) -> Result<(), Error> {
        self.push(Sim::apply_impulse, check::vector("impulse", impulse.into())?, Vec3::ZERO);
        Ok(())
    }

    /// Applies an impulse, in N·s, at a point in the world, which also turns it.
    pub fn apply_impulse_at(&mut self, impulse: impl Into<Vec3>, point: impl Into<Vec3>) -> Result<(), Error> {
        self.apply_impulse_at_f64(impulse, point.into().as_dvec3())
    }

    /// [`apply_impulse_at`](Self::apply_impulse_at) in double precision.
    pub fn apply_impulse_at_f64(&mut self, impulse: impl Into<Vec3>, point: impl Into<DVec3>) -> Result<(), Error> {
        self.push_at(Sim::apply_impulse, check::vector("impulse", impulse.into())?, point.into())
    }

    /// Changes its angular momentum at once, in N·m·s.
    pub fn apply_angular_impulse(&mut self, impulse: impl Into<Vec3>) -> Result<(), Error> {
        self.push(Sim::apply_impulse, Vec3::ZERO, check::vector("impulse", impulse.into())?);
        Ok(())
    }

    /// Adds a force through its centre of mass, in N, that lasts for the next step.
    pub fn apply_force(&mut self, force: impl Into<Vec3>) -> Result<(), Error> {
        self.push(Sim::apply_force, check::vector("force", force.into())?, Vec3::ZERO);
        Ok(())
    }

    /// Adds a force, in N, at a point in the world, which also turns it, for the next step.
    pub fn apply_force_at(&mut self, force: impl Into<Vec3>, point: impl Into<Vec3>) -> Result<(), Error> {
        self.apply_force_at_f64(force, point.into().as_dvec3())
    }

    /// [`apply_force_at`](Self::apply_force_at) in double precision.
    pub fn apply_force_at_f64(&mut self, force: impl Into<Vec3>, point: impl Into<DVec3>) -> Result<(), Error> {
        self.push_at(Sim::apply_force, check::vector("force", force.into())?, point.into())
    }

    /// Adds a torque, in N·m, that lasts for the next step.
    pub fn apply_torque(&mut self, torque: impl Into<Vec3>) -> Result<(), Error> {
        self.push(Sim::apply_force, Vec3::ZERO, check::vector("torque", torque.into())?);
        Ok(())
    }

    fn push_at(&mut self, apply: fn(&mut Sim, u32, Vec3, Vec3), linear: Vec3, point: DVec3) -> Result<(), Error> {
        let arm = (check::position("point", point)? - self.as_ref().center_of_mass_f64()).as_vec3();
        self.push(apply, linear, arm.cross(linear));
        Ok(())
    }

    fn push(&mut self, apply: fn(&mut Sim, u32, Vec3, Vec3), linear: Vec3, angular: Vec3) {
        let record = &self.world.state.bodies[self.slot];
        if record.is_dynamic() && record.is_enabled() && (linear != Vec3::ZERO || angular != Vec3::ZERO) {
            apply(&mut self.world.state.sim, self.slot, linear, angular);
        }
    }

    /// Puts it to sleep at once, with all that it touches or is joined to. It stays so until it is disturbed.
    pub fn sleep(&mut self) {
        if self.as_ref().is_enabled() && self.setup().kind != BodyKind::Static {
            self.world.state.sim.sleep(self.slot);
        }
    }

    /// Wakes it, with all that it touches or is joined to.
    pub fn wake(&mut self) {
        if self.as_ref().is_enabled() && self.setup().kind != BodyKind::Static {
            self.world.state.sim.wake(self.slot);
        }
    }
}
