//! The limits and drives of joints.

use drystone::{Drive, DriveMode, Limit, RotationDrive};

use crate::boundary::*;
use crate::values::*;

/// What a drive acts on.
pub type DsDriveKind = u32;
/// The turn about its axis.
pub const DS_DRIVE_ANGULAR: DsDriveKind = 0;
/// The offset along its axis.
pub const DS_DRIVE_LINEAR: DsDriveKind = 1;
/// The distance between the joint's frames, as a winch does.
pub const DS_DRIVE_DISTANCE: DsDriveKind = 2;

/// What a drive's gains produce.
pub type DsDriveMode = u32;
/// A force or a torque.
pub const DS_DRIVE_MODE_FORCE: DsDriveMode = 0;
/// An acceleration, so that the same gains suit any mass.
pub const DS_DRIVE_MODE_ACCELERATION: DsDriveMode = 1;

const MODES: &[DriveMode] = &[DriveMode::Force, DriveMode::Acceleration];

/// Keeps a joint within a range. One axis bounds the offset along it or the twist about it. Two bound the distance from
/// the third axis, or the swing of that axis. Three bound the whole distance or angle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsLimit {
    /// Filled in by the library.
    pub header: DsHeader,
    /// One or more axes of the joint's first frame. By default X.
    pub axes: DsAxes,
    /// Whether it bounds an angle, in radians, and not a length, in metres. By default a length.
    pub angular: DsBool,
    /// The lower bound. By default minus infinity.
    pub minimum: f32,
    /// The upper bound. By default infinity. Equal bounds make a lock.
    pub maximum: f32,
    /// Makes it a spring outside the range, in N/m or N m/rad. By default `DS_UNSET`, for a hard limit.
    pub stiffness: f32,
    /// Of that spring, in N s/m or N m s/rad.
    pub damping: f32,
}

/// A motor or a spring, which gives
/// `stiffness * (position_target - position) + damping * (velocity_target - velocity)`. It is stable at any gain.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsDrive {
    /// Filled in by the library.
    pub header: DsHeader,
    /// By default angular.
    pub kind: DsDriveKind,
    /// Exactly one axis of the joint's first frame. By default X.
    pub axis: DsAxes,
    /// By default force.
    pub mode: DsDriveMode,
    /// In metres or radians.
    pub position_target: f32,
    /// In m/s or rad/s.
    pub velocity_target: f32,
    /// In force mode, in N/m or N m/rad.
    pub stiffness: f32,
    /// In force mode, in N s/m or N m s/rad.
    pub damping: f32,
    /// In N or N m. By default infinity.
    pub maximum_force: f32,
}

/// A muscle, which turns a joint's second frame to a whole rotation in its first, by the shortest way.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsRotationDrive {
    /// Filled in by the library.
    pub header: DsHeader,
    /// By default force.
    pub mode: DsDriveMode,
    /// The second frame's rotation in the first frame.
    pub rotation_target: DsQuat,
    /// Relative to the first frame and along its axes, in rad/s.
    pub angular_velocity_target: DsVec3,
    /// In force mode, in N m/rad.
    pub stiffness: f32,
    /// In force mode, in N m s/rad.
    pub damping: f32,
    /// One cap for all directions, in N m. By default infinity.
    pub maximum_torque: f32,
}
growable!(DsLimit, DsDrive, DsRotationDrive);

impl From<&Limit> for DsLimit {
    fn from(limit: &Limit) -> Self {
        Self {
            header: DsHeader::default(),
            axes: axes_mask([0, 1, 2].map(|axis| limit.axes.contains(&axis))),
            angular: limit.angular.into(),
            minimum: limit.minimum,
            maximum: limit.maximum,
            stiffness: limit.stiffness.unwrap_or(UNSET),
            damping: limit.damping,
        }
    }
}

impl Default for DsLimit {
    fn default() -> Self {
        (&Limit::linear([0], f32::NEG_INFINITY, f32::INFINITY)).into()
    }
}

impl DsLimit {
    pub(super) fn to_engine(self) -> Outcome<Limit> {
        let chosen = axes("axes", self.axes)?;
        let axes: Vec<u8> = (0..3).filter(|&axis| chosen[usize::from(axis)]).collect();
        let mut limit = Limit::linear(axes, self.minimum, self.maximum).damping(self.damping);
        (limit.angular, limit.stiffness) = (flag("angular", self.angular)?, if_set(self.stiffness));
        Ok(limit)
    }
}

impl From<&Drive> for DsDrive {
    fn from(drive: &Drive) -> Self {
        Self {
            header: DsHeader::default(),
            kind: match (drive.distance, drive.angular) {
                (true, _) => DS_DRIVE_DISTANCE,
                (_, true) => DS_DRIVE_ANGULAR,
                _ => DS_DRIVE_LINEAR,
            },
            axis: 1 << drive.axis,
            mode: code(drive.mode, MODES),
            position_target: drive.position_target,
            velocity_target: drive.velocity_target,
            stiffness: drive.stiffness,
            damping: drive.damping,
            maximum_force: drive.maximum_force,
        }
    }
}

impl Default for DsDrive {
    fn default() -> Self {
        (&Drive::angular(0)).into()
    }
}

impl DsDrive {
    pub(super) fn to_engine(self) -> Outcome<Drive> {
        if !matches!(self.axis, DS_AXIS_X | DS_AXIS_Y | DS_AXIS_Z) {
            return Err(Failure::invalid("axis", format_args!("must be one DS_AXIS_ value, not {}", self.axis)));
        }
        let axis = self.axis.trailing_zeros() as u8;
        Ok(choice("kind", self.kind, &[Drive::angular(axis), Drive::linear(axis), Drive::distance()])?
            .mode(choice("mode", self.mode, MODES)?)
            .position_target(self.position_target)
            .velocity_target(self.velocity_target)
            .stiffness(self.stiffness)
            .damping(self.damping)
            .maximum_force(self.maximum_force))
    }
}

impl Default for DsRotationDrive {
    fn default() -> Self {
        let drive = RotationDrive::default();
        Self {
            header: DsHeader::default(),
            mode: code(drive.mode, MODES),
            rotation_target: drive.rotation_target.into(),
            angular_velocity_target: drive.angular_velocity_target.into(),
            stiffness: drive.stiffness,
            damping: drive.damping,
            maximum_torque: drive.maximum_torque,
        }
    }
}

pub(super) fn optional_rotation_drive(drive: Ptr<DsRotationDrive>) -> Outcome<Option<RotationDrive>> {
    if drive.is_null() {
        return Ok(None);
    }
    let drive = drive.load("rotation_drive")?;
    Ok(Some(
        RotationDrive::new(drive.stiffness, drive.damping)
            .mode(choice("rotation_drive.mode", drive.mode, MODES)?)
            .rotation_target(drive.rotation_target.into())
            .angular_velocity_target(drive.angular_velocity_target)
            .maximum_torque(drive.maximum_torque),
    ))
}

/// Fills in a limit along X with no bounds.
#[unsafe(no_mangle)]
pub extern "C" fn ds_limit_init(limit: PtrMut<DsLimit>, size: usize) -> DsStatus {
    limit.init("limit", size)
}

/// Fills in a drive about X, with its targets and gains at 0.
#[unsafe(no_mangle)]
pub extern "C" fn ds_drive_init(drive: PtrMut<DsDrive>, size: usize) -> DsStatus {
    drive.init("drive", size)
}

/// Fills in a rotation drive with its gains at 0.
#[unsafe(no_mangle)]
pub extern "C" fn ds_rotation_drive_init(drive: PtrMut<DsRotationDrive>, size: usize) -> DsStatus {
    drive.init("drive", size)
}
