//! Adding, reading and removing joints.

use std::ffi::c_char;

use crate::boundary::*;
use crate::values::*;

pub mod desc;
pub mod parts;
pub mod write;

use desc::DsJointDesc;
use parts::{DsDrive, DsLimit};

/// A joint as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsJointState {
    /// Filled in by the library.
    pub header: DsHeader,
    /// The body of its first end, or 0 for the world.
    pub first_body: DsBody,
    /// The body of its second end, or 0 for the world.
    pub second_body: DsBody,
    /// Yours.
    pub user_data: u64,
    /// In the world.
    pub first_frame: DsPose,
    /// In the world.
    pub second_frame: DsPose,
    /// The second frame's origin along the first frame's axes, in metres. A slider's travel is `x`.
    pub offsets: DsVec3,
    /// The twist about each of those axes, in radians. A hinge's angle is `x`, and counts whole turns.
    pub angles: DsVec3,
    /// What it put on the second body in the last step, along the world's axes, in N.
    pub force: DsVec3,
    /// Likewise, about its second frame, in N m.
    pub torque: DsVec3,
    /// The force that breaks it, in N.
    pub break_force: f32,
    /// The torque that breaks it, in N m.
    pub break_torque: f32,
    /// Whether its two bodies collide with each other.
    pub collide_connected: DsBool,
    /// Whether it is enabled. One that has broken is not.
    pub enabled: DsBool,
}
growable!(DsJointState);

/// Adds a joint, and wakes its bodies. `joint` gets its handle, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_add_joint(
    world: PtrMut<DsWorld>,
    desc: Ptr<DsJointDesc>,
    joint: PtrMut<DsJoint>,
) -> DsStatus {
    world.write(|world| joint.put_optional("joint", || Ok(world.add_joint(desc.load("desc")?.to_engine()?)?.to_c())))
}

/// Removes a joint, and wakes its bodies.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_remove_joint(world: PtrMut<DsWorld>, joint: DsJoint) -> DsStatus {
    world.write(|world| Ok(world.remove_joint(id(joint)?)?))
}

/// Lists all the joints, disabled and broken ones too, in the order of their indices.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_joints(
    world: Ptr<DsWorld>,
    joints: PtrMut<DsJoint>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        joints.put_list("joints", capacity, count, || Ok(world.joints().map(|joint| joint.handle().to_c())))
    })
}

/// Gives the first joint with this name, or 0. It looks at every joint, so keep the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_joint_named(world: Ptr<DsWorld>, name: Ptr<c_char>, joint: PtrMut<DsJoint>) -> DsStatus {
    world.read(|world| joint.put("joint", or_zero(world.joint_named(name.text("name")?))))
}

/// Reads a joint's coordinates and forces.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_state(
    world: Ptr<DsWorld>,
    joint: DsJoint,
    state: PtrMut<DsJointState>,
    size: usize,
) -> DsStatus {
    world.read(|world| {
        let joint = world.joint(id(joint)?)?;
        let (bodies, anchors, frames) = (joint.bodies(), joint.anchors_f64(), joint.frames());
        let value = DsJointState {
            header: DsHeader::default(),
            first_body: or_zero(bodies[0]),
            second_body: or_zero(bodies[1]),
            user_data: joint.user_data(),
            first_frame: DsPose::new(anchors[0], frames[0].rotation),
            second_frame: DsPose::new(anchors[1], frames[1].rotation),
            offsets: joint.offsets().into(),
            angles: joint.angles().into(),
            force: joint.force().into(),
            torque: joint.torque().into(),
            break_force: joint.break_force(),
            break_torque: joint.break_torque(),
            collide_connected: joint.collide_connected().into(),
            enabled: joint.is_enabled().into(),
        };
        state.store("state", size, value)
    })
}

/// Lists a joint's limits. Those of its kind come first.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_limits(
    world: Ptr<DsWorld>,
    joint: DsJoint,
    limits: PtrMut<DsLimit>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        limits.store_list("limits", (size, capacity), count, || {
            Ok(world.joint(id(joint)?)?.limits().iter().map(Into::into))
        })
    })
}

/// Lists a joint's drives.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_drives(
    world: Ptr<DsWorld>,
    joint: DsJoint,
    drives: PtrMut<DsDrive>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        drives.store_list("drives", (size, capacity), count, || {
            Ok(world.joint(id(joint)?)?.drives().iter().map(Into::into))
        })
    })
}

/// Writes a joint's name, which is empty if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn ds_joint_name(
    world: Ptr<DsWorld>,
    joint: DsJoint,
    text: PtrMut<c_char>,
    capacity: usize,
    length: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| text.put_text(capacity, length, world.joint(id(joint)?)?.name().unwrap_or_default()))
}
