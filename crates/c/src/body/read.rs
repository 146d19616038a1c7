//! Reading a body.

use std::ffi::c_char;

use drystone::BodyRef;

use super::desc::{BODY_KINDS, DsBodyDesc, DsBodyKind};
use crate::boundary::*;
use crate::values::*;

/// A body as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsBodyState {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Its origin and rotation.
    pub pose: DsPose,
    /// In the world.
    pub center_of_mass: DsPosition,
    /// Yours.
    pub user_data: u64,
    /// Of its centre of mass, in m/s.
    pub velocity: DsVec3,
    /// About the world's axes, in rad/s.
    pub angular_velocity: DsVec3,
    /// In kg. It is infinite for a kinematic or static body.
    pub mass: f32,
    /// The principal moments, in kg m^2.
    pub inertia: DsVec3,
    /// Turns the axes of `inertia` into its own frame.
    pub inertia_rotation: DsQuat,
    /// What moves it.
    pub kind: DsBodyKind,
    /// Whether it is asleep. A static or disabled body is not.
    pub asleep: DsBool,
    /// Whether it takes part in steps and queries.
    pub enabled: DsBool,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}
growable!(DsBodyState);

pub(crate) fn interpolated_pose(body: &BodyRef) -> DsPose {
    DsPose::new(body.interpolated_position_f64(), body.interpolated_pose().rotation)
}

fn current_pose(body: &BodyRef) -> DsPose {
    DsPose::new(body.position_f64(), body.rotation())
}

/// Reads a body's pose, motion and mass.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_state(
    world: Ptr<DsWorld>,
    body: DsBody,
    state: PtrMut<DsBodyState>,
    size: usize,
) -> DsStatus {
    world.read(|world| {
        let body = world.body(id(body)?)?;
        let (inertia, inertia_rotation) = body.principal_inertia();
        let value = DsBodyState {
            header: DsHeader::default(),
            pose: current_pose(&body),
            center_of_mass: body.center_of_mass_f64().into(),
            user_data: body.user_data(),
            velocity: body.velocity().into(),
            angular_velocity: body.angular_velocity().into(),
            mass: body.mass(),
            inertia: inertia.into(),
            inertia_rotation: inertia_rotation.into(),
            kind: code(body.kind(), BODY_KINDS),
            asleep: body.is_asleep().into(),
            enabled: body.is_enabled().into(),
            reserved: 0,
        };
        state.store("state", size, value)
    })
}

/// Reads a body's settings as they were given, with its present pose and motion. The pointers in the result are null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_desc(world: Ptr<DsWorld>, body: DsBody, desc: PtrMut<DsBodyDesc>, size: usize) -> DsStatus {
    world.read(|world| desc.store("desc", size, (&world.body(id(body)?)?.desc()).into()))
}

/// Gives a body's origin and rotation as of the last step.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_pose(world: Ptr<DsWorld>, body: DsBody, pose: PtrMut<DsPose>) -> DsStatus {
    world.read(|world| pose.put("pose", current_pose(&world.body(id(body)?)?)))
}

/// Gives the pose to draw. After an update it lies between the last two steps, and after a step it is the present one.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_interpolated_pose(world: Ptr<DsWorld>, body: DsBody, pose: PtrMut<DsPose>) -> DsStatus {
    world.read(|world| pose.put("pose", interpolated_pose(&world.body(id(body)?)?)))
}

/// Gives a body's pose at a fraction of the last step, from 0 to 1, for a program that keeps its own clock.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_pose_at(world: Ptr<DsWorld>, body: DsBody, fraction: f32, pose: PtrMut<DsPose>) -> DsStatus {
    world.read(|world| {
        let body = world.body(id(body)?)?;
        if !(0.0..=1.0).contains(&fraction) {
            return Err(Failure::invalid("fraction", format_args!("must be from 0 to 1, not {fraction}")));
        }
        pose.put("pose", DsPose::new(body.position_at_f64(fraction), body.pose_at(fraction).rotation))
    })
}

/// Gives the velocity of a body's centre of mass, in m/s.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_velocity(world: Ptr<DsWorld>, body: DsBody, velocity: PtrMut<DsVec3>) -> DsStatus {
    world.read(|world| velocity.put("velocity", world.body(id(body)?)?.velocity().into()))
}

/// Gives a body's angular velocity, in rad/s about the world's axes.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_angular_velocity(world: Ptr<DsWorld>, body: DsBody, velocity: PtrMut<DsVec3>) -> DsStatus {
    world.read(|world| velocity.put("velocity", world.body(id(body)?)?.angular_velocity().into()))
}

/// Gives a body's user data.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_user_data(world: Ptr<DsWorld>, body: DsBody, user_data: PtrMut<u64>) -> DsStatus {
    world.read(|world| user_data.put("user_data", world.body(id(body)?)?.user_data()))
}

/// Gives the velocity of the point of a body that is at this place in the world, in m/s.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_velocity_at(
    world: Ptr<DsWorld>,
    body: DsBody,
    point: DsPosition,
    velocity: PtrMut<DsVec3>,
) -> DsStatus {
    world.read(|world| {
        velocity.put("velocity", world.body(id(body)?)?.velocity_at_f64(finite_point("point", point)?).into())
    })
}

/// Gives the bounds of a body's enabled colliders in the world. With none, the minimum is above the maximum.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_bounds(world: Ptr<DsWorld>, body: DsBody, bounds: PtrMut<DsBounds>) -> DsStatus {
    world.read(|world| bounds.put("bounds", world.body(id(body)?)?.bounds_f64().into()))
}

/// Writes a body's name, which is empty if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_name(
    world: Ptr<DsWorld>,
    body: DsBody,
    text: PtrMut<c_char>,
    capacity: usize,
    length: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| text.put_text(capacity, length, world.body(id(body)?)?.name().unwrap_or_default()))
}

/// Lists a body's colliders, in the order in which they were added.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_colliders(
    world: Ptr<DsWorld>,
    body: DsBody,
    colliders: PtrMut<DsCollider>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        colliders.put_list("colliders", capacity, count, || Ok(world.body(id(body)?)?.colliders().map(Handle::to_c)))
    })
}

/// Lists the joints that have an end on a body.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_joints(
    world: Ptr<DsWorld>,
    body: DsBody,
    joints: PtrMut<DsJoint>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        joints.put_list("joints", capacity, count, || Ok(world.body(id(body)?)?.joints().map(Handle::to_c)))
    })
}
