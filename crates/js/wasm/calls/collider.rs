//! Colliders, and edits of their compounds and terrain.

use drystone::glam::{Quat, Vec3};
use drystone::{BodyDesc, BodyHandle, BodyKind, ColliderDesc, ColliderHandle, ColliderMut, Pose};

use super::Keys;
use crate::failure::Result;
use crate::json;

calls! {
    World {
        "Body.addCollider" => |world, body: BodyHandle, desc: String| world.add_collider(body, json::collider(&desc)?)?;
        "World.colliderNamed" => |world, name: String| world.collider_named(&name);

        "Collider.exists" => |world, collider: ColliderHandle| world.collider(collider).is_ok();
        "Collider.remove" => |world, collider: ColliderHandle| world.remove_collider(collider)?;
        "Collider.body" => |world, collider: ColliderHandle| world.collider(collider)?.body();
        "Collider.name" => |world, collider: ColliderHandle| world.collider(collider)?.name();
        "Collider.userData" => |world, collider: ColliderHandle| world.collider(collider)?.user_data();
        "Collider.sensor" => |world, collider: ColliderHandle| world.collider(collider)?.is_sensor();
        "Collider.position" => |world, collider: ColliderHandle| world.collider(collider)?.position_f64();
        "Collider.rotation" => |world, collider: ColliderHandle| world.collider(collider)?.pose().rotation;
        "Collider.bounds" => |world, collider: ColliderHandle| world.collider(collider)?.bounds_f64();
        "Collider.shape" => |world, collider: ColliderHandle| world.collider(collider)?.shape().clone();
        "Collider.effectiveShape" => |world, collider: ColliderHandle| world.collider(collider)?.effective_shape().clone();
        "Collider.desc" => |world, collider: ColliderHandle| {
            let desc = world.collider(collider)?.desc();
            json::write(|file| file.bodies.push(BodyDesc::default().collider(desc)))?
        };
        "Collider.set" => |world, collider: ColliderHandle, keys: Keys, changes: String| {
            set(&mut world.collider_mut(collider)?, &keys, json::collider(&changes)?)?
        };

        "Collider.addChild" => |world, collider: ColliderHandle, child: String, index: Option<usize>| {
            world.collider_mut(collider)?.add_sub_shape(json::shape(&child)?, index)?
        };
        "Collider.moveChild" => |world, collider: ColliderHandle, index: usize, position: Option<Vec3>, rotation: Option<Quat>| {
            world.collider_mut(collider)?.modify_sub_shape(index, position, rotation)?
        };
        "Collider.removeChild" => |world, collider: ColliderHandle, index: usize| {
            drop(world.collider_mut(collider)?.remove_sub_shape(index)?)
        };
        "Collider.splitChildren" => |world, collider: ColliderHandle, indices: Vec<usize>, kind: BodyKind| {
            world.collider_mut(collider)?.split_sub_shapes(&indices, kind)?
        };
        "Collider.setHeights" => |world, collider: ColliderHandle, start: [u32; 2], size: [u32; 2], heights: Vec<f32>| {
            world.collider_mut(collider)?.set_heights(start, size, &heights)?
        };
        "Collider.setHole" => |world, collider: ColliderHandle, quad: [u32; 2], is_hole: bool| {
            world.collider_mut(collider)?.set_hole(quad, is_hole)?
        };
        "Collider.setMaterial" => |world, collider: ColliderHandle, quad: [u32; 2], index: Option<u8>| {
            world.collider_mut(collider)?.set_material_index(quad, index)?
        };
    }
}

/// Takes the fields that `keys` names from `new`, or if one is refused, none.
fn set(collider: &mut ColliderMut, keys: &Keys, new: ColliderDesc) -> Result<()> {
    new.validate()?;
    // A valid pose or shape can still be refused, since the body's scale and kind must suit it.
    let old = collider.as_ref().local_pose();
    collider.set_local_pose(Pose {
        position: if keys.has("position") { new.position } else { old.position },
        rotation: if keys.has("rotation") { new.rotation } else { old.rotation },
    })?;
    if keys.has("shape")
        && let Err(error) = collider.set_shape(new.shape)
    {
        collider.set_local_pose(old)?;
        return Err(error.into());
    }
    for key in keys.0.split(',') {
        match key {
            "name" => collider.set_name(new.name.as_deref()),
            "density" => collider.set_density(new.density)?,
            "friction" => collider.set_friction(new.friction)?,
            "restitution" => collider.set_restitution(new.restitution)?,
            "rollingResistance" => collider.set_rolling_resistance(new.rolling_resistance)?,
            "frictionCombine" => collider.set_friction_combine(new.friction_combine),
            "restitutionCombine" => collider.set_restitution_combine(new.restitution_combine),
            "surfaceVelocity" => collider.set_surface_velocity(new.surface_velocity)?,
            "layers" => collider.set_layers(new.layers),
            "collidesWith" => collider.set_collides_with(new.collides_with),
            "ignores" => collider.set_ignores(new.ignores),
            "group" => collider.set_group(new.group),
            "sensor" => collider.set_sensor(new.sensor),
            "contactHook" => collider.set_contact_hook(new.contact_hook),
            "minimumHitSpeed" => collider.set_minimum_hit_speed(new.minimum_hit_speed)?,
            "enabled" => collider.set_enabled(new.enabled),
            "userData" => collider.set_user_data(new.user_data),
            _ => {}
        }
    }
    Ok(())
}
