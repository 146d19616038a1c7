//! Joints: their records, and the views that read and change them.

mod lifetime;
mod read;
mod write;

use std::sync::Arc;

pub(crate) use lifetime::{to_local, to_world};
pub use read::JointRef;
use smallvec::SmallVec;
pub use write::JointMut;

use crate::desc::check;
use crate::sim::{DriveSpec, JointParams, JointSpec, LimitSpec, RotationDriveSpec, WorldPose};
use crate::state::State;
use crate::systems::Systems;
use crate::{Attachment, Drive, DriveMode, JointDesc, Limit, RotationDrive};

#[derive(Clone)]
pub(crate) struct JointRecord {
    /// Its descriptor with the ends blanked, so that like joints share one.
    pub setup: Arc<JointDesc>,
    /// None is the world.
    pub bodies: [Option<u32>; 2],
    /// Each in its body's frame.
    pub frames: [WorldPose; 2],
}

impl JointDesc {
    /// The part of it that [`JointRecord::setup`] holds.
    pub(crate) fn into_setup(self) -> Self {
        Self { first: Attachment::WORLD, second: Attachment::WORLD, hinge_angle: None, ..self }
    }
}

impl JointRecord {
    /// The bodies that it keeps from colliding.
    fn parted(&self) -> Option<(u32, u32)> {
        self.bodies[0].zip(self.bodies[1]).filter(|_| !self.setup.collide_connected)
    }
}

fn limit_spec(limit: &Limit) -> LimitSpec {
    let &Limit { angular, minimum, maximum, stiffness, damping, .. } = limit;
    LimitSpec { axes: [0, 1, 2].map(|axis| limit.axes.contains(&axis)), angular, minimum, maximum, stiffness, damping }
}

fn drive_spec(drive: &Drive) -> DriveSpec {
    let &Drive { axis, angular, distance, mode, position_target, velocity_target, stiffness, damping, maximum_force } =
        drive;
    let acceleration = mode == DriveMode::Acceleration;
    DriveSpec {
        axis,
        angular,
        distance,
        acceleration,
        position_target,
        velocity_target,
        stiffness,
        damping,
        maximum_force,
    }
}

/// `None` for one that does nothing.
fn rotation_drive_spec(drive: RotationDrive) -> Option<RotationDriveSpec> {
    let RotationDrive { mode, rotation_target, angular_velocity_target, stiffness, damping, maximum_torque } = drive;
    let (acceleration, target) = (mode == DriveMode::Acceleration, check::rotation("", rotation_target).ok()?);
    let spec = RotationDriveSpec { acceleration, target, angular_velocity_target, stiffness, damping, maximum_torque };
    (stiffness > 0.0 || damping > 0.0).then_some(spec)
}

impl State {
    /// Whether it and its bodies are enabled.
    pub fn is_joint_active(&self, joint: u32) -> bool {
        let record = &self.joints[joint];
        record.setup.enabled && record.bodies.iter().flatten().all(|&body| self.bodies[body].is_enabled())
    }

    fn send_joint_to_sim(&mut self, joint: u32) {
        let JointRecord { setup, bodies, frames } = &self.joints[joint];
        let limits: SmallVec<[_; 6]> = setup.limits.iter().map(limit_spec).collect();
        let drives: SmallVec<[_; 6]> = setup.drives.iter().map(drive_spec).collect();
        let rotation_drive = setup.rotation_drive.and_then(rotation_drive_spec);
        let (spec, break_force, break_torque) =
            (JointSpec { limits: &limits, drives: &drives, rotation_drive }, setup.break_force, setup.break_torque);
        self.sim.set_joint(joint, &JointParams { bodies: *bodies, frames: *frames, spec, break_force, break_torque });
    }

    pub fn insert_joint_into_sim(&mut self, joint: u32) {
        if self.is_joint_active(joint) {
            self.send_joint_to_sim(joint);
            if let Some((first, second)) = self.joints[joint].parted() {
                self.sim.exclude(first, second);
            }
        }
    }

    pub fn remove_joint_from_sim(&mut self, joint: u32) {
        if self.is_joint_active(joint) {
            self.sim.remove_joint(joint);
            if let Some((first, second)) = self.joints[joint].parted() {
                self.sim.unexclude(first, second);
            }
        }
    }

    /// Makes a real change to a joint's record, other than to its bodies or whether it is enabled.
    fn edit_joint(&mut self, joint: u32, change: impl FnOnce(&mut JointRecord)) {
        let before = self.joints[joint].parted();
        change(&mut self.joints[joint]);
        if self.is_joint_active(joint) {
            self.send_joint_to_sim(joint);
            match (before, self.joints[joint].parted()) {
                (None, Some((first, second))) => self.sim.exclude(first, second),
                (Some((first, second)), None) => self.sim.unexclude(first, second),
                _ => {}
            }
        }
    }

    pub fn set_joint_enabled(&mut self, joint: u32, enabled: bool) {
        if self.joints[joint].setup.enabled != enabled {
            self.remove_joint_from_sim(joint);
            Arc::make_mut(&mut self.joints[joint].setup).enabled = enabled;
            self.insert_joint_into_sim(joint);
            Systems::after_joint_change(self, joint);
        }
    }

    pub fn remove_joint(&mut self, joint: u32) {
        self.remove_joint_from_sim(joint);
        for body in self.joints[joint].bodies.into_iter().flatten() {
            self.bodies[body].extras_mut().joints.remove(&joint);
        }
        self.joints.remove(joint);
        Systems::after_joint_change(self, joint);
    }
}
