//! Changing a body's settings. Each takes what the field of the same name in `DsBodyDesc` does.

use std::ffi::c_char;

use drystone::glam::Vec3;

use super::desc::{BODY_KINDS, DsBodyKind};
use crate::boundary::*;
use crate::values::*;

/// Changes what moves a body.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_kind(world: PtrMut<DsWorld>, body: DsBody, kind: DsBodyKind) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_kind(choice("kind", kind, BODY_KINDS)?)?))
}

/// Takes a body out of steps and queries, with its joints, or puts it back.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_enabled(world: PtrMut<DsWorld>, body: DsBody, enabled: DsBool) -> DsStatus {
    world.write(|world| {
        world.body_mut(id(body)?)?.set_enabled(flag("enabled", enabled)?);
        Ok(())
    })
}

/// Replaces a body's scale. Its inertia follows, and so does a mass that comes from density.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_scale(world: PtrMut<DsWorld>, body: DsBody, scale: DsVec3) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_scale(Vec3::from(scale))?))
}

/// Changes a body's mass, in kg, or with `DS_UNSET` leaves it to density.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_mass(world: PtrMut<DsWorld>, body: DsBody, mass: f32) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_mass(if_set(mass))?))
}

/// Changes a body's centre of mass, in metres in its own frame. All three numbers may be `DS_UNSET`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_center_of_mass(world: PtrMut<DsWorld>, body: DsBody, center: DsVec3) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_center_of_mass(vector_if_set("center", center)?)?))
}

/// Changes a body's principal moments of inertia, in kg m^2. All three may be `DS_UNSET`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_inertia(world: PtrMut<DsWorld>, body: DsBody, moments: DsVec3) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_inertia(vector_if_set("moments", moments)?)?))
}

/// Changes the axes of the moments that you have set.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_inertia_rotation(world: PtrMut<DsWorld>, body: DsBody, rotation: DsQuat) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_inertia_rotation(rotation.into())?))
}

/// Changes a body's density, in kg/m^3. It may be `DS_UNSET`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_density(world: PtrMut<DsWorld>, body: DsBody, density: f32) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_density(if_set(density))?))
}

/// Changes a body's friction. It may be `DS_UNSET`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_friction(world: PtrMut<DsWorld>, body: DsBody, friction: f32) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_friction(if_set(friction))?))
}

/// Changes a body's restitution. It may be `DS_UNSET`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_restitution(world: PtrMut<DsWorld>, body: DsBody, restitution: f32) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_restitution(if_set(restitution))?))
}

/// Changes a body's rolling resistance. It may be `DS_UNSET`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_rolling_resistance(world: PtrMut<DsWorld>, body: DsBody, resistance: f32) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_rolling_resistance(if_set(resistance))?))
}

/// Changes a body's rule for friction.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_friction_combine(world: PtrMut<DsWorld>, body: DsBody, rule: DsCombine) -> DsStatus {
    world.write(|world| {
        world.body_mut(id(body)?)?.set_friction_combine(choice("rule", rule, COMBINES)?);
        Ok(())
    })
}

/// Changes a body's rule for restitution.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_restitution_combine(world: PtrMut<DsWorld>, body: DsBody, rule: DsCombine) -> DsStatus {
    world.write(|world| {
        world.body_mut(id(body)?)?.set_restitution_combine(choice("rule", rule, COMBINES)?);
        Ok(())
    })
}

/// Changes the speed from which a body's impacts are reported, in m/s. It may be `DS_UNSET`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_minimum_hit_speed(world: PtrMut<DsWorld>, body: DsBody, speed: f32) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_minimum_hit_speed(if_set(speed))?))
}

/// Changes the velocity at which a body's surface runs, in m/s along its own axes.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_surface_velocity(world: PtrMut<DsWorld>, body: DsBody, velocity: DsVec3) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_surface_velocity(velocity)?))
}

/// Changes what gravity is multiplied by for a body.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_gravity_scale(world: PtrMut<DsWorld>, body: DsBody, scale: f32) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_gravity_scale(scale)?))
}

/// Changes the rate at which a body's velocity decays, in 1/s.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_linear_damping(world: PtrMut<DsWorld>, body: DsBody, damping: f32) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_linear_damping(damping)?))
}

/// Changes the rate at which a body's angular velocity decays, in 1/s.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_angular_damping(world: PtrMut<DsWorld>, body: DsBody, damping: f32) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_angular_damping(damping)?))
}

/// Changes the world's axes that a body does not move along.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_lock_translation(world: PtrMut<DsWorld>, body: DsBody, locked: DsAxes) -> DsStatus {
    world.write(|world| {
        world.body_mut(id(body)?)?.set_lock_translation(axes("locked", locked)?);
        Ok(())
    })
}

/// Changes the world's axes that a body does not turn about.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_lock_rotation(world: PtrMut<DsWorld>, body: DsBody, locked: DsAxes) -> DsStatus {
    world.write(|world| {
        world.body_mut(id(body)?)?.set_lock_rotation(axes("locked", locked)?);
        Ok(())
    })
}

/// Changes the filter of a body's colliders that set none.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_filter(world: PtrMut<DsWorld>, body: DsBody, filter: DsFilter) -> DsStatus {
    world.write(|world| {
        world.body_mut(id(body)?)?.set_filter(filter.to_engine()?);
        Ok(())
    })
}

/// Changes whether a body's colliders are sensors, unless they say otherwise.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_sensor(world: PtrMut<DsWorld>, body: DsBody, sensor: DsBool) -> DsStatus {
    world.write(|world| {
        world.body_mut(id(body)?)?.set_sensor(flag("sensor", sensor)?);
        Ok(())
    })
}

/// Changes whether a body's contacts go through the contact hook.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_contact_hook(world: PtrMut<DsWorld>, body: DsBody, hooked: DsBool) -> DsStatus {
    world.write(|world| {
        world.body_mut(id(body)?)?.set_contact_hook(flag("hooked", hooked)?);
        Ok(())
    })
}

/// Changes whether a body falls asleep at rest.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_can_sleep(world: PtrMut<DsWorld>, body: DsBody, can_sleep: DsBool) -> DsStatus {
    world.write(|world| {
        world.body_mut(id(body)?)?.set_can_sleep(flag("can_sleep", can_sleep)?);
        Ok(())
    })
}

/// Changes whether a body is kept from passing through dynamic bodies.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_bullet(world: PtrMut<DsWorld>, body: DsBody, bullet: DsBool) -> DsStatus {
    world.write(|world| {
        world.body_mut(id(body)?)?.set_bullet(flag("bullet", bullet)?);
        Ok(())
    })
}

/// Changes the fewest substeps that a body takes, up to 255.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_minimum_substeps(world: PtrMut<DsWorld>, body: DsBody, substeps: u32) -> DsStatus {
    world.write(|world| Ok(world.body_mut(id(body)?)?.set_minimum_substeps(substeps)?))
}

/// Changes what becomes of a body's meshes while it is dynamic.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_dynamic_mesh_strategy(
    world: PtrMut<DsWorld>,
    body: DsBody,
    strategy: DsMeshStrategy,
) -> DsStatus {
    world.write(|world| {
        Ok(world.body_mut(id(body)?)?.set_dynamic_mesh_strategy(choice("strategy", strategy, MESH_STRATEGIES)?)?)
    })
}

/// Changes a body's name, which is copied. Null takes it away.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_name(world: PtrMut<DsWorld>, body: DsBody, name: Ptr<c_char>) -> DsStatus {
    world.write(|world| {
        world.body_mut(id(body)?)?.set_name(name.optional_text("name")?);
        Ok(())
    })
}

/// Changes a body's user data.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_set_user_data(world: PtrMut<DsWorld>, body: DsBody, user_data: u64) -> DsStatus {
    world.write(|world| {
        world.body_mut(id(body)?)?.set_user_data(user_data);
        Ok(())
    })
}
