//! Changing a collider. A setting that is made unset is the body's again.

use std::ffi::c_char;

use drystone::Pose;

use super::desc::INHERITED_FLAGS;
use crate::boundary::*;
use crate::shape::DsShape;
use crate::values::*;

/// Replaces a collider's shape.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_shape(world: PtrMut<DsWorld>, collider: DsCollider, shape: Ptr<DsShape>) -> DsStatus {
    world.write(|world| Ok(world.collider_mut(id(collider)?)?.set_shape(shape.shape()?)?))
}

/// Moves a collider within its body's frame, in metres before the body's scale.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_local_pose(
    world: PtrMut<DsWorld>,
    collider: DsCollider,
    position: DsVec3,
    rotation: DsQuat,
) -> DsStatus {
    world.write(|world| {
        Ok(world
            .collider_mut(id(collider)?)?
            .set_local_pose(Pose { position: position.into(), rotation: rotation.into() })?)
    })
}

/// Switches a collider off or on.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_enabled(world: PtrMut<DsWorld>, collider: DsCollider, enabled: DsBool) -> DsStatus {
    world.write(|world| {
        world.collider_mut(id(collider)?)?.set_enabled(flag("enabled", enabled)?);
        Ok(())
    })
}

/// Changes a collider's density, in kg/m^3. It may be `DS_UNSET`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_density(world: PtrMut<DsWorld>, collider: DsCollider, density: f32) -> DsStatus {
    world.write(|world| Ok(world.collider_mut(id(collider)?)?.set_density(if_set(density))?))
}

/// Changes a collider's friction. It may be `DS_UNSET`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_friction(world: PtrMut<DsWorld>, collider: DsCollider, friction: f32) -> DsStatus {
    world.write(|world| Ok(world.collider_mut(id(collider)?)?.set_friction(if_set(friction))?))
}

/// Changes a collider's restitution. It may be `DS_UNSET`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_restitution(
    world: PtrMut<DsWorld>,
    collider: DsCollider,
    restitution: f32,
) -> DsStatus {
    world.write(|world| Ok(world.collider_mut(id(collider)?)?.set_restitution(if_set(restitution))?))
}

/// Changes a collider's rolling resistance. It may be `DS_UNSET`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_rolling_resistance(
    world: PtrMut<DsWorld>,
    collider: DsCollider,
    resistance: f32,
) -> DsStatus {
    world.write(|world| Ok(world.collider_mut(id(collider)?)?.set_rolling_resistance(if_set(resistance))?))
}

/// Changes a collider's rule for friction.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_friction_combine(
    world: PtrMut<DsWorld>,
    collider: DsCollider,
    rule: DsCombine,
) -> DsStatus {
    world.write(|world| {
        world.collider_mut(id(collider)?)?.set_friction_combine(choice("rule", rule, COMBINES)?);
        Ok(())
    })
}

/// Changes a collider's rule for restitution.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_restitution_combine(
    world: PtrMut<DsWorld>,
    collider: DsCollider,
    rule: DsCombine,
) -> DsStatus {
    world.write(|world| {
        world.collider_mut(id(collider)?)?.set_restitution_combine(choice("rule", rule, COMBINES)?);
        Ok(())
    })
}

/// Changes the speed from which a collider's impacts are reported, in m/s. It may be `DS_UNSET`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_minimum_hit_speed(
    world: PtrMut<DsWorld>,
    collider: DsCollider,
    speed: f32,
) -> DsStatus {
    world.write(|world| Ok(world.collider_mut(id(collider)?)?.set_minimum_hit_speed(if_set(speed))?))
}

/// Changes the velocity at which a collider's surface runs, in m/s along its own axes. All three may be `DS_UNSET`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_surface_velocity(
    world: PtrMut<DsWorld>,
    collider: DsCollider,
    velocity: DsVec3,
) -> DsStatus {
    world.write(|world| {
        Ok(world.collider_mut(id(collider)?)?.set_surface_velocity(vector_if_set("velocity", velocity)?)?)
    })
}

/// Changes a collider's filter. With null it has its body's.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_filter(
    world: PtrMut<DsWorld>,
    collider: DsCollider,
    filter: Ptr<DsFilter>,
) -> DsStatus {
    world.write(|world| {
        world
            .collider_mut(id(collider)?)?
            .set_filter((!filter.is_null()).then(|| filter.get("filter")?.to_engine()).transpose()?);
        Ok(())
    })
}

/// Changes whether a collider only reports overlaps: 0, 1 or `DS_INHERIT`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_sensor(world: PtrMut<DsWorld>, collider: DsCollider, sensor: u32) -> DsStatus {
    world.write(|world| {
        world.collider_mut(id(collider)?)?.set_sensor(choice("sensor", sensor, INHERITED_FLAGS)?);
        Ok(())
    })
}

/// Changes whether a collider's contacts go through the contact hook: 0, 1 or `DS_INHERIT`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_contact_hook(world: PtrMut<DsWorld>, collider: DsCollider, hooked: u32) -> DsStatus {
    world.write(|world| {
        world.collider_mut(id(collider)?)?.set_contact_hook(choice("hooked", hooked, INHERITED_FLAGS)?);
        Ok(())
    })
}

/// Changes a collider's name, which is copied. Null takes it away.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_name(world: PtrMut<DsWorld>, collider: DsCollider, name: Ptr<c_char>) -> DsStatus {
    world.write(|world| {
        world.collider_mut(id(collider)?)?.set_name(name.optional_text("name")?);
        Ok(())
    })
}

/// Gives a collider user data of its own.
#[unsafe(no_mangle)]
pub extern "C" fn ds_collider_set_user_data(world: PtrMut<DsWorld>, collider: DsCollider, user_data: u64) -> DsStatus {
    world.write(|world| {
        world.collider_mut(id(collider)?)?.set_user_data(user_data);
        Ok(())
    })
}
