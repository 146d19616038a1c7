//! A valid joint, as the solver is given it.

use glam::{DVec3, Quat, Vec3};

/// Where a joint is attached.
#[derive(Clone, Copy, Debug)]
pub struct JointFrame {
    pub slot: u32,
    /// From the body's centre of mass, in the body's axes. For [`WORLD`](crate::WORLD), in the world.
    pub position: DVec3,
    pub rotation: Quat,
}

/// A range for one coordinate, which over several axes is a distance or an angle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LimitSpec {
    /// Of the first frame. At least one is set.
    pub axes: [bool; 3],
    pub angular: bool,
    /// Either may be infinite.
    pub minimum: f32,
    pub maximum: f32,
    /// `None` is a hard limit.
    pub stiffness: Option<f32>,
    pub damping: f32,
}

/// A spring and a damper on one axis of the first frame, or on the distance between the frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DriveSpec {
    pub axis: u8,
    pub angular: bool,
    /// Whether it acts on the distance. It is then not angular.
    pub distance: bool,
    /// Whether the gains are for a unit of mass.
    pub acceleration: bool,
    pub position_target: f32,
    pub velocity_target: f32,
    pub stiffness: f32,
    pub damping: f32,
    /// May be infinite.
    pub maximum_force: f32,
}

/// A spring and a damper on the second frame's whole rotation in the first. It has a gain above 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RotationDriveSpec {
    /// Whether the gains are for a unit of inertia.
    pub acceleration: bool,
    pub target: Quat,
    /// In the first frame.
    pub angular_velocity_target: Vec3,
    pub stiffness: f32,
    pub damping: f32,
    /// May be infinite.
    pub maximum_torque: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct JointSpec<'a> {
    pub limits: &'a [LimitSpec],
    pub drives: &'a [DriveSpec],
    pub rotation_drive: Option<RotationDriveSpec>,
}
