//! Changing a joint. A change wakes its bodies.

use std::ffi::c_char;

use super::desc::DsAttachment;
use super::parts::{DsDrive, DsLimit, DsRotationDrive, optional_rotation_drive};
use crate::boundary::*;
use crate::values::*;

/// Replaces one limit, by its place in the list that `ds_joint_limits` gives.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_limit(
    world: PtrMut<DsWorld>,
    joint: DsJoint,
    index: u32,
    limit: Ptr<DsLimit>,
) -> DsStatus {
    world
        .write(|world| Ok(world.joint_mut(id(joint)?)?.set_limit(index as usize, limit.load("limit")?.to_engine()?)?))
}

/// Replaces all of a joint's limits, those of its kind too.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_limits(
    world: PtrMut<DsWorld>,
    joint: DsJoint,
    limits: Ptr<DsLimit>,
    count: usize,
) -> DsStatus {
    world.write(|world| {
        Ok(world.joint_mut(id(joint)?)?.set_limits(&limits.load_all("limits", count, DsLimit::to_engine)?)?)
    })
}

/// Replaces one drive, by its place in the list.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_drive(
    world: PtrMut<DsWorld>,
    joint: DsJoint,
    index: u32,
    drive: Ptr<DsDrive>,
) -> DsStatus {
    world
        .write(|world| Ok(world.joint_mut(id(joint)?)?.set_drive(index as usize, drive.load("drive")?.to_engine()?)?))
}

/// Replaces all of a joint's drives.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_drives(
    world: PtrMut<DsWorld>,
    joint: DsJoint,
    drives: Ptr<DsDrive>,
    count: usize,
) -> DsStatus {
    world.write(|world| {
        Ok(world.joint_mut(id(joint)?)?.set_drives(&drives.load_all("drives", count, DsDrive::to_engine)?)?)
    })
}

/// Changes where one of a joint's drives aims, in metres or radians.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_position_target(
    world: PtrMut<DsWorld>,
    joint: DsJoint,
    index: u32,
    target: f32,
) -> DsStatus {
    world.write(|world| Ok(world.joint_mut(id(joint)?)?.set_position_target(index as usize, target)?))
}

/// Changes the speed that one of a joint's drives aims for, in m/s or rad/s.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_velocity_target(
    world: PtrMut<DsWorld>,
    joint: DsJoint,
    index: u32,
    target: f32,
) -> DsStatus {
    world.write(|world| Ok(world.joint_mut(id(joint)?)?.set_velocity_target(index as usize, target)?))
}

/// Gives a joint a drive on its whole rotation, or with null takes that away.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_rotation_drive(
    world: PtrMut<DsWorld>,
    joint: DsJoint,
    drive: Ptr<DsRotationDrive>,
) -> DsStatus {
    world.write(|world| Ok(world.joint_mut(id(joint)?)?.set_rotation_drive(optional_rotation_drive(drive)?)?))
}

/// Changes the rotation that a joint's rotation drive aims for.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_rotation_target(world: PtrMut<DsWorld>, joint: DsJoint, target: DsQuat) -> DsStatus {
    world.write(|world| Ok(world.joint_mut(id(joint)?)?.set_rotation_target(target.into())?))
}

/// Changes the angular velocity that a joint's rotation drive aims for, in rad/s along the first frame's axes.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_angular_velocity_target(
    world: PtrMut<DsWorld>,
    joint: DsJoint,
    target: DsVec3,
) -> DsStatus {
    world.write(|world| Ok(world.joint_mut(id(joint)?)?.set_angular_velocity_target(target)?))
}

/// Moves a joint's ends, on the same bodies or to others.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_ends(
    world: PtrMut<DsWorld>,
    joint: DsJoint,
    first: Ptr<DsAttachment>,
    second: Ptr<DsAttachment>,
) -> DsStatus {
    world.write(|world| {
        Ok(world
            .joint_mut(id(joint)?)?
            .set_ends(first.get("first")?.to_engine("first")?, second.get("second")?.to_engine("second")?)?)
    })
}

/// Changes whether a joint's two bodies collide with each other.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_collide_connected(world: PtrMut<DsWorld>, joint: DsJoint, collide: DsBool) -> DsStatus {
    world.write(|world| {
        world.joint_mut(id(joint)?)?.set_collide_connected(flag("collide", collide)?);
        Ok(())
    })
}

/// Switches a joint off or on. Switching a broken joint on mends it.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_enabled(world: PtrMut<DsWorld>, joint: DsJoint, enabled: DsBool) -> DsStatus {
    world.write(|world| {
        world.joint_mut(id(joint)?)?.set_enabled(flag("enabled", enabled)?);
        Ok(())
    })
}

/// Changes the force that breaks a joint, in N. Infinity is none.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_break_force(world: PtrMut<DsWorld>, joint: DsJoint, force: f32) -> DsStatus {
    world.write(|world| Ok(world.joint_mut(id(joint)?)?.set_break_force(force)?))
}

/// Changes the torque that breaks a joint, in N m. Infinity is none.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_break_torque(world: PtrMut<DsWorld>, joint: DsJoint, torque: f32) -> DsStatus {
    world.write(|world| Ok(world.joint_mut(id(joint)?)?.set_break_torque(torque)?))
}

/// Changes a joint's name, which is copied. Null takes it away.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_name(world: PtrMut<DsWorld>, joint: DsJoint, name: Ptr<c_char>) -> DsStatus {
    world.write(|world| {
        world.joint_mut(id(joint)?)?.set_name(name.optional_text("name")?);
        Ok(())
    })
}

/// Changes a joint's user data.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_set_user_data(world: PtrMut<DsWorld>, joint: DsJoint, user_data: u64) -> DsStatus {
    world.write(|world| {
        world.joint_mut(id(joint)?)?.set_user_data(user_data);
        Ok(())
    })
}
