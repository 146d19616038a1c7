//! Changing a joint.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::{JointRecord, JointRef};
use crate::access::debug_as_handle;
use crate::desc::check;
use crate::state::State;
use crate::systems::Systems;
use crate::{Attachment, Drive, Error, JointDesc, JointHandle, Limit, RotationDrive, World};

/// A joint in a world, for changing. A change wakes its bodies; writing a value that it already has wakes nothing.
///
/// ```
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// let wheel = world.add_body(BodyDesc::dynamic(Shape::sphere(0.3)?))?;
/// let motor = Drive::angular(0).damping(500.0);
/// let axle = world.add_joint(JointDesc::hinge(Attachment::WORLD, wheel).drive(motor))?;
/// world.joint_mut(axle)?.set_drive(0, motor.velocity_target(12.0))?;
/// # Ok::<(), drystone::Error>(())
/// ```
pub struct JointMut<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) slot: u32,
}

debug_as_handle!(JointMut);

impl JointMut<'_> {
    /// The same joint, for reading.
    pub fn as_ref(&self) -> JointRef<'_> {
        JointRef { state: &self.world.state, slot: self.slot }
    }

    /// Its handle.
    pub fn handle(&self) -> JointHandle {
        self.as_ref().handle()
    }

    fn setup(&self) -> &JointDesc {
        &self.world.state.joints[self.slot].setup
    }

    fn edit_if(&mut self, differs: bool, change: impl FnOnce(&mut JointDesc)) {
        if differs {
            self.world.state.edit_joint(self.slot, |record| change(Arc::make_mut(&mut record.setup)));
        }
    }

    /// Replaces one of its limits, by its place in the list.
    pub fn set_limit(&mut self, index: usize, limit: Limit) -> Result<(), Error> {
        let differs = *find("limits", &self.setup().limits, index)? != limit;
        limit.validate().map_err(|error| error.within(format_args!("limits[{index}]")))?;
        self.edit_if(differs, |setup| setup.limits[index] = limit);
        self.world.warn_of_limits(self.slot);
        Ok(())
    }

    /// Replaces one of its drives, by its place in the list.
    pub fn set_drive(&mut self, index: usize, drive: Drive) -> Result<(), Error> {
        let differs = *find("drives", &self.setup().drives, index)? != drive;
        drive.validate().map_err(|error| error.within(format_args!("drives[{index}]")))?;
        self.edit_if(differs, |setup| setup.drives[index] = drive);
        Ok(())
    }

    /// Changes where one of its drives aims, in metres or radians.
    pub fn set_position_target(&mut self, index: usize, target: f32) -> Result<(), Error> {
        self.set_drive(index, find("drives", &self.setup().drives, index)?.position_target(target))
    }

    /// Changes the speed that one of its drives aims for, in m/s or rad/s.
    pub fn set_velocity_target(&mut self, index: usize, target: f32) -> Result<(), Error> {
        self.set_drive(index, find("drives", &self.setup().drives, index)?.velocity_target(target))
    }

    /// Gives it a drive to a whole rotation, or with `None` takes that away.
    pub fn set_rotation_drive(&mut self, drive: impl Into<Option<RotationDrive>>) -> Result<(), Error> {
        let drive = drive.into();
        drive.iter().try_for_each(RotationDrive::validate).map_err(|error| error.within("rotationDrive"))?;
        self.edit_if(self.setup().rotation_drive != drive, |setup| setup.rotation_drive = drive);
        Ok(())
    }

    /// Changes the rotation that its [`RotationDrive`] aims for.
    pub fn set_rotation_target(&mut self, target: Quat) -> Result<(), Error> {
        self.set_rotation_drive(self.rotation_drive()?.rotation_target(target))
    }

    /// Changes the angular velocity that its [`RotationDrive`] aims for, in rad/s along the first frame's axes.
    pub fn set_angular_velocity_target(&mut self, target: impl Into<Vec3>) -> Result<(), Error> {
        self.set_rotation_drive(self.rotation_drive()?.angular_velocity_target(target))
    }

    fn rotation_drive(&self) -> Result<RotationDrive, Error> {
        self.setup().rotation_drive.ok_or_else(|| Error::invalid("rotationDrive", "the joint has none"))
    }

    /// Replaces all its limits.
    pub fn set_limits(&mut self, limits: &[Limit]) -> Result<(), Error> {
        JointDesc::validate_parts(limits, &[])?;
        self.edit_if(self.setup().limits != limits, |setup| setup.limits = limits.to_vec());
        self.world.warn_of_limits(self.slot);
        Ok(())
    }

    /// Replaces all its drives.
    pub fn set_drives(&mut self, drives: &[Drive]) -> Result<(), Error> {
        JointDesc::validate_parts(&[], drives)?;
        self.edit_if(self.setup().drives != drives, |setup| drives.clone_into(&mut setup.drives));
        Ok(())
    }

    /// Moves its ends, on the same bodies or to others.
    pub fn set_ends(&mut self, first: impl Into<Attachment>, second: impl Into<Attachment>) -> Result<(), Error> {
        let (state, joint) = (&mut self.world.state, self.slot);
        let (bodies, frames) = state.resolve_ends([&first.into(), &second.into()], &State::find_by_handle)?;
        let old = state.joints[joint].clone();
        if bodies != old.bodies {
            state.remove_joint_from_sim(joint);
            for body in old.bodies.into_iter().flatten() {
                state.bodies[body].extras_mut().joints.remove(&joint);
            }
            for body in bodies.into_iter().flatten() {
                state.bodies[body].extras_mut().joints.insert(joint);
            }
            state.joints[joint] = JointRecord { bodies, frames, ..old };
            state.insert_joint_into_sim(joint);
        } else if frames != old.frames {
            state.edit_joint(joint, |record| record.frames = frames);
        } else {
            return Ok(());
        }
        Systems::after_joint_change(state, joint);
        Ok(())
    }

    /// Changes whether its two bodies collide with each other.
    pub fn set_collide_connected(&mut self, collide: bool) {
        self.edit_if(self.setup().collide_connected != collide, |setup| setup.collide_connected = collide);
    }

    /// Switches it off or on. Switching a broken joint on mends it.
    pub fn set_enabled(&mut self, enabled: bool) {
        self.world.state.set_joint_enabled(self.slot, enabled);
    }

    /// Changes the force that breaks it, in N. Infinity is none.
    pub fn set_break_force(&mut self, force: f32) -> Result<(), Error> {
        self.edit_if(self.setup().break_force != check::cap("breakForce", force)?, |setup| setup.break_force = force);
        Ok(())
    }

    /// Changes the torque that breaks it, in N·m. Infinity is none.
    pub fn set_break_torque(&mut self, torque: f32) -> Result<(), Error> {
        let differs = self.setup().break_torque != check::cap("breakTorque", torque)?;
        self.edit_if(differs, |setup| setup.break_torque = torque);
        Ok(())
    }

    /// Changes its name.
    pub fn set_name(&mut self, name: Option<&str>) {
        Arc::make_mut(&mut self.world.state.joints[self.slot].setup).name = name.map(Into::into);
    }

    /// Changes its user data.
    pub fn set_user_data(&mut self, user_data: u64) {
        Arc::make_mut(&mut self.world.state.joints[self.slot].setup).user_data = user_data;
    }
}

fn find<'a, T>(list: &str, items: &'a [T], index: usize) -> Result<&'a T, Error> {
    let problem =
        || Error::invalid(format_args!("{list}[{index}]"), format_args!("the joint has only {}", items.len()));
    items.get(index).ok_or_else(problem)
}
