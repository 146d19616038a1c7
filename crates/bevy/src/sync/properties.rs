//! The plain settings of bodies and colliders. The engine ignores a value that it already has.

use bevy_ecs::prelude::*;
use drystone::{BodyHandle, ColliderHandle};

use super::{Pending, is_switched_off};
use crate::PhysicsWorld;
use crate::components::*;
use crate::convert::ToEngine;

/// Calls a setter for each component that wraps a value, with none for one that is absent, and notes what is refused.
macro_rules! set_values {
    ($errors:expr, $entity:expr, $target:expr; $($component:ty => $setter:ident($value:expr)),* $(,)?) => {$(
        let value = $entity.and_then(|entity| entity.get::<$component>()).map(|component| component.0);
        $errors.check::<$component, _>($entity.map(|entity| entity.id()), $target.$setter($value(value)));
    )*};
}

/// What bodies and colliders have alike.
macro_rules! set_surface {
    ($errors:expr, $entity:expr, $target:expr) => {
        set_values! {
            $errors, $entity, $target;
            Density => set_density(same),
            Friction => set_friction(same),
            Restitution => set_restitution(same),
            RollingResistance => set_rolling_resistance(same),
            ReportImpacts => set_minimum_hit_speed(same),
        }
        $target.set_friction_combine($entity.and_then(|entity| entity.get::<FrictionCombine>()).map(|rule| rule.0));
        $target
            .set_restitution_combine($entity.and_then(|entity| entity.get::<RestitutionCombine>()).map(|rule| rule.0));
    };
}

fn same(value: Option<f32>) -> Option<f32> {
    value
}

fn vector(value: Option<bevy_math::Vec3>) -> Option<drystone::glam::Vec3> {
    value.map(ToEngine::to_engine)
}

impl PhysicsWorld {
    pub(super) fn configure_body(&mut self, world: &World, handle: BodyHandle, entity: Entity, pending: &mut Pending) {
        let Ok(entity) = world.get_entity(entity) else { return };
        let kind = self.set_kind(entity, handle, pending);
        self.errors.check::<RigidBody, _>(entity.id(), kind);
        let Ok(mut body) = self.engine.body_mut(handle) else { return };
        set_surface!(self.errors, Some(entity), body);
        set_values! {
            self.errors, Some(entity), body;
            Mass => set_mass(same),
            CenterOfMass => set_center_of_mass(vector),
            Inertia => set_inertia(vector),
            GravityScale => set_gravity_scale(|value| same(value).unwrap_or(1.0)),
            LinearDamping => set_linear_damping(Option::unwrap_or_default),
            AngularDamping => set_angular_damping(Option::unwrap_or_default),
            SurfaceVelocity => set_surface_velocity(|value| vector(value).unwrap_or_default()),
        }
        let locked = entity.get::<LockedAxes>().copied().unwrap_or_default();
        body.set_lock_translation(locked.translation);
        body.set_lock_rotation(locked.rotation);
        body.set_filter(entity.get::<CollisionFilter>().copied().unwrap_or_default().to_engine());
        body.set_sensor(entity.contains::<Sensor>());
        body.set_contact_hook(entity.contains::<HookContacts>());
        body.set_bullet(entity.contains::<Bullet>());
        body.set_can_sleep(!entity.contains::<NeverSleep>());
        let is_waiting = body.as_ref().colliders().len() == 0 && awaits_mesh(entity);
        body.set_enabled(!is_switched_off(entity) && !is_waiting);
    }

    /// `entity` is none for the collider on a body's own entity, whose components are the body's.
    pub(super) fn configure_collider(&mut self, handle: ColliderHandle, entity: Option<EntityRef>) {
        let Ok(mut collider) = self.engine.collider_mut(handle) else { return };
        set_surface!(self.errors, entity, collider);
        set_values!(self.errors, entity, collider; SurfaceVelocity => set_surface_velocity(vector));
        collider.set_filter(entity.and_then(|entity| entity.get::<CollisionFilter>()).map(|filter| filter.to_engine()));
        collider.set_sensor(entity.and_then(|entity| entity.get::<Sensor>()).map(|_| true));
        collider.set_contact_hook(entity.and_then(|entity| entity.get::<HookContacts>()).map(|_| true));
        collider.set_enabled(!entity.is_some_and(is_switched_off));
    }
}

/// A body with no collider would fall through the floor while its mesh loads.
#[cfg(feature = "mesh")]
fn awaits_mesh(entity: EntityRef) -> bool {
    entity.get::<crate::MeshCollider>().is_some_and(|&rule| rule != crate::MeshCollider::Skip)
}

#[cfg(not(feature = "mesh"))]
fn awaits_mesh(_: EntityRef) -> bool {
    false
}
