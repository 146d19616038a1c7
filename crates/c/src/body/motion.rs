//! Moving a body.

use crate::boundary::*;
use crate::values::*;

/// Puts a body somewhere at once, with its velocity unchanged and nothing hit on the way.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_teleport(
    world: PtrMut<DsWorld>,
    body: DsBody,
    position: DsPosition,
    rotation: DsQuat,
) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.teleport_f64(position, rotation.into())?))
}

/// Moves a kinematic body to a pose during the next step, pushing and carrying what it meets. There it stops.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_target_pose(
    world: PtrMut<DsWorld>,
    body: DsBody,
    position: DsPosition,
    rotation: DsQuat,
) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_target_pose_f64(position, rotation.into())?))
}

/// Sets the velocity of a body's centre of mass, in m/s. A static body stays at rest.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_velocity(world: PtrMut<DsWorld>, body: DsBody, velocity: DsVec3) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_velocity(velocity)?))
}

/// Sets a body's angular velocity, in rad/s about the world's axes.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_angular_velocity(world: PtrMut<DsWorld>, body: DsBody, velocity: DsVec3) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_angular_velocity(velocity)?))
}

/// Changes a body's momentum at once, by an impulse in N s through its centre of mass.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_apply_impulse(world: PtrMut<DsWorld>, body: DsBody, impulse: DsVec3) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.apply_impulse(impulse)?))
}

/// Applies an impulse, in N s, at a point in the world, which also turns the body.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_apply_impulse_at(
    world: PtrMut<DsWorld>,
    body: DsBody,
    impulse: DsVec3,
    point: DsPosition,
) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.apply_impulse_at_f64(impulse, point)?))
}

/// Changes a body's angular momentum at once, in N m s.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_apply_angular_impulse(world: PtrMut<DsWorld>, body: DsBody, impulse: DsVec3) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.apply_angular_impulse(impulse)?))
}

/// Adds a force through a body's centre of mass, in N, that lasts for the next step.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_apply_force(world: PtrMut<DsWorld>, body: DsBody, force: DsVec3) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.apply_force(force)?))
}

/// Adds a force, in N, at a point in the world, that lasts for the next step.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_apply_force_at(
    world: PtrMut<DsWorld>,
    body: DsBody,
    force: DsVec3,
    point: DsPosition,
) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.apply_force_at_f64(force, point)?))
}

/// Adds a torque, in N m, that lasts for the next step.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_apply_torque(world: PtrMut<DsWorld>, body: DsBody, torque: DsVec3) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.apply_torque(torque)?))
}

/// Puts a body to sleep at once, with all that it touches or is joined to.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_sleep(world: PtrMut<DsWorld>, body: DsBody) -> DsStatus {
    world.write(|world| {
        world.body_mut(id(body)?)?.sleep();
        Ok(())
    })
}

/// Wakes a body, with all that it touches or is joined to.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_wake(world: PtrMut<DsWorld>, body: DsBody) -> DsStatus {
    world.write(|world| {
        world.body_mut(id(body)?)?.wake();
        Ok(())
    })
}
