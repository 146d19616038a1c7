//! The plain settings of bodies and colliders. The engine ignores a value that it already has.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use drystone::{BodyHandle, ColliderHandle};

use super::Pending;
use crate::PhysicsWorld;
use crate::components::*;
use crate::convert::ToEngine;
use crate::placement::lineage;

/// The entities whose components hold for a body or a collider, nearest first.
struct Sources<'w>(Vec<EntityRef<'w>>);

impl<'w> Sources<'w> {
    /// An entity and those above it, short of a body's. What a collider does not get from these, the engine takes from its body.
    fn below_body(world: &'w World, entity: Entity) -> Self {
        let entities = lineage(world, entity).map_while(|entity| world.get_entity(entity).ok());
        Self(entities.take_while(|entity| !entity.contains::<RigidBody>()).collect())
    }

    fn find<C: Component + Copy>(&self) -> Option<(Entity, C)> {
        self.0.iter().find_map(|entity| Some((entity.id(), *entity.get::<C>()?)))
    }

    fn get<C: Component + Copy>(&self) -> Option<C> {
        self.find().map(|(_, component)| component)
    }

    fn has<C: Component + Copy>(&self) -> bool {
        self.find::<C>().is_some()
    }

    /// Bevy's `Disabled` does not reach descendants.
    fn is_switched_off(&self) -> bool {
        self.has::<PhysicsDisabled>() || self.0.first().is_some_and(|own| own.contains::<Disabled>())
    }
}

/// Calls a setter for each component that wraps a value, with none for one that is absent, and notes what is refused.
macro_rules! set_values {
    ($errors:expr, $sources:expr, $target:expr; $($component:ty => $setter:ident($value:expr)),* $(,)?) => {$(
        let (entity, value) = $sources.find::<$component>().map(|(entity, component)| (entity, component.0)).unzip();
        $errors.check::<$component, _>(entity, $target.$setter($value(value)));
    )*};
}

/// What bodies and colliders have alike.
macro_rules! set_surface {
    ($errors:expr, $sources:expr, $target:expr) => {
        set_values! {
            $errors, $sources, $target;
            Density => set_density(same),
            Friction => set_friction(same),
            Restitution => set_restitution(same),
            RollingResistance => set_rolling_resistance(same),
            ReportImpacts => set_minimum_hit_speed(same),
        }
        $target.set_friction_combine($sources.get::<FrictionCombine>().map(|rule| rule.0));
        $target.set_restitution_combine($sources.get::<RestitutionCombine>().map(|rule| rule.0));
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
        let is_waiting = self.awaits_mesh(world, handle, entity);
        let Ok(mut body) = self.engine.body_mut(handle) else { return };
        let own = Sources(vec![entity]);
        set_values! {
            self.errors, own, body;
            Mass => set_mass(same),
            CenterOfMass => set_center_of_mass(vector),
            Inertia => set_inertia(vector),
            GravityScale => set_gravity_scale(|value| same(value).unwrap_or(1.0)),
            LinearDamping => set_linear_damping(Option::unwrap_or_default),
            AngularDamping => set_angular_damping(Option::unwrap_or_default),
        }
        let locked = own.get::<LockedAxes>().unwrap_or_default();
        body.set_lock_translation(locked.translation);
        body.set_lock_rotation(locked.rotation);
        body.set_bullet(own.has::<Bullet>());
        body.set_can_sleep(!own.has::<NeverSleep>());

        let sources = if entity.contains::<RigidBody>() { own } else { Sources::below_body(world, entity.id()) };
        set_surface!(self.errors, sources, body);
        set_values!(self.errors, sources, body; SurfaceVelocity => set_surface_velocity(|value| vector(value).unwrap_or_default()));
        body.set_filter(sources.get::<CollisionFilter>().unwrap_or_default().to_engine());
        body.set_sensor(sources.has::<Sensor>());
        body.set_contact_hook(sources.has::<HookContacts>());
        body.set_enabled(!sources.is_switched_off() && !is_waiting);
    }

    /// `entity` is none for the collider on a body's own entity, whose components are the body's.
    pub(super) fn configure_collider(&mut self, world: &World, handle: ColliderHandle, entity: Option<Entity>) {
        let Ok(mut collider) = self.engine.collider_mut(handle) else { return };
        let sources = entity.map_or(Sources(Vec::new()), |entity| Sources::below_body(world, entity));
        set_surface!(self.errors, sources, collider);
        set_values!(self.errors, sources, collider; SurfaceVelocity => set_surface_velocity(vector));
        collider.set_filter(sources.get::<CollisionFilter>().map(CollisionFilter::to_engine));
        collider.set_sensor(sources.has::<Sensor>().then_some(true));
        collider.set_contact_hook(sources.has::<HookContacts>().then_some(true));
        collider.set_enabled(!sources.is_switched_off());
        if let Some((entity, _)) = sources.find::<Mass>() {
            self.errors
                .check::<Mass, ()>(entity, Err("mass: is for the entity with the RigidBody; give a part a Density"));
        }
    }

    /// A body with nothing solid would fall through the floor while its mesh loads.
    #[cfg(feature = "mesh")]
    fn awaits_mesh(&self, world: &World, body: BodyHandle, entity: EntityRef) -> bool {
        let ends_wait = |collider| {
            self.engine.collider(collider).is_ok_and(|collider| !collider.is_sensor())
                || self.links.colliders.entity(collider).is_some_and(|entity| crate::mesh::is_generated(world, entity))
        };
        entity.get::<crate::MeshCollider>().is_some_and(|&rule| rule != crate::MeshCollider::Skip)
            && self.engine.body(body).is_ok_and(|body| !body.colliders().any(ends_wait))
    }

    #[cfg(not(feature = "mesh"))]
    fn awaits_mesh(&self, _: &World, _: BodyHandle, _: EntityRef) -> bool {
        false
    }
}
