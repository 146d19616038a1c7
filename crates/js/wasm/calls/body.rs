//! Bodies.

use drystone::glam::{DVec3, Quat, Vec3};
use drystone::{BodyDesc, BodyHandle, BodyKind, BodyMut, ColliderHandle, Wake, World};

use super::Keys;
use crate::failure::Result;
use crate::json;
use crate::output::{List, Output, Write, variant_name};

calls! {
    World {
        "World.addBody" => |world, desc: String| world.add_body(json::body(&desc)?)?;
        "World.addBodies" => |world, descs: String, wake: Wake| List(world.add_bodies(&json::bodies(&descs)?, wake)?);
        "World.removeBodies" => |world, bodies: Vec<BodyHandle>, wake: Wake| world.remove_bodies(&bodies, wake)?;
        "World.bodies" => |world| List(world.bodies().map(|body| body.handle()));
        "World.bodyCount" => |world| world.body_count();
        "World.bodyNamed" => |world, name: String| world.body_named(&name);
        "World.readPoses" => |world, bodies: Vec<BodyHandle>, is_interpolated: bool| Poses::of(world, bodies, is_interpolated)?;

        "Body.exists" => |world, body: BodyHandle| world.body(body).is_ok();
        "Body.remove" => |world, body: BodyHandle| world.remove_body(body)?;
        "Body.name" => |world, body: BodyHandle| world.body(body)?.name();
        "Body.type" => |world, body: BodyHandle| variant_name(&world.body(body)?.kind());
        "Body.userData" => |world, body: BodyHandle| world.body(body)?.user_data();
        "Body.mass" => |world, body: BodyHandle| world.body(body)?.mass();
        "Body.asleep" => |world, body: BodyHandle| world.body(body)?.is_asleep();
        "Body.enabled" => |world, body: BodyHandle| world.body(body)?.is_enabled();
        "Body.position" => |world, body: BodyHandle| world.body(body)?.position_f64();
        "Body.rotation" => |world, body: BodyHandle| world.body(body)?.rotation();
        "Body.interpolatedPosition" => |world, body: BodyHandle| world.body(body)?.interpolated_position_f64();
        "Body.interpolatedRotation" => |world, body: BodyHandle| world.body(body)?.interpolated_pose().rotation;
        "Body.scale" => |world, body: BodyHandle| world.body(body)?.scale();
        "Body.velocity" => |world, body: BodyHandle| world.body(body)?.velocity();
        "Body.angularVelocity" => |world, body: BodyHandle| world.body(body)?.angular_velocity();
        "Body.velocityAt" => |world, body: BodyHandle, point: DVec3| world.body(body)?.velocity_at_f64(point);
        "Body.centerOfMass" => |world, body: BodyHandle| world.body(body)?.center_of_mass_f64();
        "Body.inertia" => |world, body: BodyHandle| world.body(body)?.principal_inertia();
        "Body.bounds" => |world, body: BodyHandle| world.body(body)?.bounds_f64();
        "Body.colliders" => |world, body: BodyHandle| List(world.body(body)?.colliders());
        "Body.joints" => |world, body: BodyHandle| List(world.body(body)?.joints());
        "Body.desc" => |world, body: BodyHandle| {
            let desc = world.body(body)?.desc();
            json::write(|file| file.bodies.push(desc))?
        };

        "Body.set" => |world, body: BodyHandle, keys: Keys, changes: String| {
            set(&mut world.body_mut(body)?, &keys, json::body(&changes)?)?
        };
        "Body.teleport" => |world, body: BodyHandle, position: DVec3, rotation: Option<Quat>| {
            let mut body = world.body_mut(body)?;
            body.teleport_f64(position, rotation.unwrap_or(body.rotation()))?
        };
        "Body.moveTo" => |world, body: BodyHandle, position: DVec3, rotation: Option<Quat>| {
            let mut body = world.body_mut(body)?;
            body.set_target_pose_f64(position, rotation.unwrap_or(body.rotation()))?
        };
        "Body.setVelocity" => |world, body: BodyHandle, velocity: Vec3| world.body_mut(body)?.set_velocity(velocity)?;
        "Body.setAngularVelocity" => |world, body: BodyHandle, velocity: Vec3| {
            world.body_mut(body)?.set_angular_velocity(velocity)?
        };
        "Body.applyImpulse" => |world, body: BodyHandle, impulse: Vec3, point: Option<DVec3>| match point {
            Some(point) => world.body_mut(body)?.apply_impulse_at_f64(impulse, point)?,
            None => world.body_mut(body)?.apply_impulse(impulse)?,
        };
        "Body.applyForce" => |world, body: BodyHandle, force: Vec3, point: Option<DVec3>| match point {
            Some(point) => world.body_mut(body)?.apply_force_at_f64(force, point)?,
            None => world.body_mut(body)?.apply_force(force)?,
        };
        "Body.applyAngularImpulse" => |world, body: BodyHandle, impulse: Vec3| {
            world.body_mut(body)?.apply_angular_impulse(impulse)?
        };
        "Body.applyTorque" => |world, body: BodyHandle, torque: Vec3| world.body_mut(body)?.apply_torque(torque)?;
        "Body.sleep" => |world, body: BodyHandle| world.body_mut(body)?.sleep();
        "Body.wake" => |world, body: BodyHandle| world.body_mut(body)?.wake();
        "Body.split" => |world, body: BodyHandle, colliders: Vec<ColliderHandle>, kind: BodyKind| {
            world.body_mut(body)?.split_colliders(&colliders, kind)?
        };
    }
}

crate::input::read! {
    Wake => |input| if input.get() { Self::Touching } else { Self::Nothing };
    BodyKind => |input| [Self::Dynamic, Self::Kinematic, Self::Static][input.get::<usize>()];
}

/// The poses and scales of bodies that all exist.
struct Poses<'a> {
    world: &'a World,
    bodies: Vec<BodyHandle>,
    is_interpolated: bool,
}

impl<'a> Poses<'a> {
    fn of(world: &'a World, bodies: Vec<BodyHandle>, is_interpolated: bool) -> Result<Self> {
        match bodies.iter().position(|&body| world.body(body).is_err()) {
            Some(index) => Err(crate::failure::Failure::stale("body").within(&format!("bodies[{index}]"))),
            None => Ok(Self { world, bodies, is_interpolated }),
        }
    }
}

impl Write for Poses<'_> {
    fn write(self, out: &mut Output) {
        for body in self.bodies.into_iter().filter_map(|body| self.world.body(body).ok()) {
            out.put(match self.is_interpolated {
                true => (body.interpolated_position_f64(), body.interpolated_pose().rotation, body.scale()),
                false => (body.position_f64(), body.rotation(), body.scale()),
            });
        }
    }
}

/// Takes the fields that `keys` names from `new`, or if one is refused, none.
fn set(body: &mut BodyMut, keys: &Keys, new: BodyDesc) -> Result<()> {
    new.validate()?;
    // Valid values of these three can still be refused, since they refit the body's shapes.
    let old = body.as_ref();
    let old = (old.dynamic_mesh_strategy(), old.scale());
    let strategy = if keys.has("dynamicMeshStrategy") { new.dynamic_mesh_strategy } else { old.0 };
    let scale = if keys.has("scale") { new.scale } else { old.1 };
    let kind = if keys.has("type") { new.kind } else { body.as_ref().kind() };
    let refit = body.set_dynamic_mesh_strategy(strategy).and_then(|()| body.set_scale(scale));
    if let Err(error) = refit.and_then(|()| body.set_kind(kind)) {
        body.set_scale(old.1)?;
        body.set_dynamic_mesh_strategy(old.0)?;
        return Err(error.into());
    }
    for key in keys.0.split(',') {
        match key {
            "name" => body.set_name(new.name.as_deref()),
            "density" => body.set_density(new.density)?,
            "mass" => body.set_mass(new.mass)?,
            "centerOfMass" => body.set_center_of_mass(new.center_of_mass)?,
            "inertia" => body.set_inertia(new.inertia)?,
            "inertiaRotation" => body.set_inertia_rotation(new.inertia_rotation)?,
            "friction" => body.set_friction(new.friction)?,
            "restitution" => body.set_restitution(new.restitution)?,
            "rollingResistance" => body.set_rolling_resistance(new.rolling_resistance)?,
            "frictionCombine" => body.set_friction_combine(new.friction_combine),
            "restitutionCombine" => body.set_restitution_combine(new.restitution_combine),
            "surfaceVelocity" => body.set_surface_velocity(new.surface_velocity)?,
            "gravityScale" => body.set_gravity_scale(new.gravity_scale)?,
            "linearDamping" => body.set_linear_damping(new.linear_damping)?,
            "angularDamping" => body.set_angular_damping(new.angular_damping)?,
            "lockTranslation" => body.set_lock_translation(new.lock_translation),
            "lockRotation" => body.set_lock_rotation(new.lock_rotation),
            "layers" => body.set_layers(new.layers),
            "collidesWith" => body.set_collides_with(new.collides_with),
            "ignores" => body.set_ignores(new.ignores),
            "group" => body.set_group(new.group),
            "sensor" => body.set_sensor(new.sensor),
            "contactHook" => body.set_contact_hook(new.contact_hook),
            "minimumHitSpeed" => body.set_minimum_hit_speed(new.minimum_hit_speed)?,
            "enabled" => body.set_enabled(new.enabled),
            "canSleep" => body.set_can_sleep(new.can_sleep),
            "bullet" => body.set_bullet(new.bullet),
            "minimumSubsteps" => body.set_minimum_substeps(new.minimum_substeps)?,
            "userData" => body.set_user_data(new.user_data),
            _ => {}
        }
    }
    Ok(())
}
