//! The resource that holds the engine.

use std::fmt;
use std::sync::{Arc, OnceLock};

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use drystone::{BodyHandle, ColliderHandle, ContactEdit, JointHandle, ShapeCache, Side};

use crate::changes::Watch;
use crate::error::Errors;
use crate::follow::Followers;
use crate::interpolation::Motions;
use crate::links::Links;
use crate::rollback::History;
use crate::sync::JointQuery;
use crate::threads::ComputeThreads;
use crate::write_back::Writer;

pub(crate) type Hook = Box<dyn FnMut(&World, [Entity; 2], &mut ContactEdit) + Send + Sync>;

/// The engine's world, and the map between its handles and entities.
///
/// Use it for what has no component, such as water, wind, explosions, gears and edits of terrain. The engine has its
/// own version of `glam`, so give it vectors as arrays. An entity has its handles from the tick after it is spawned.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use drystone_bevy::prelude::*;
/// fn report(physics: Res<PhysicsWorld>, bodies: Query<Entity, With<RigidBody>>) -> Result {
///     for handle in bodies.iter().filter_map(|entity| physics.body_handle(entity)) {
///         println!("{} kg", physics.engine().body(handle)?.mass());
///     }
///     Ok(())
/// }
/// ```
#[derive(Resource)]
pub struct PhysicsWorld {
    pub(crate) engine: drystone::World,
    pub(crate) links: Arc<Links>,
    pub(crate) hook: Option<Hook>,
    pub(crate) shapes: ShapeCache,
    pub(crate) errors: Errors,
    pub(crate) watch: Watch,
    pub(crate) history: History,
    pub(crate) followers: Followers,
    pub(crate) writer: Writer,
    pub(crate) motions: Motions,
    pub(crate) joint_query: JointQuery,
    /// The bodies that have another among their descendants, or once had.
    pub(crate) carriers: EntityHashSet,
    /// What is inside each sensor, once a query has asked.
    pub(crate) sensed: OnceLock<EntityHashMap<Vec<Side>>>,
    /// Whether there has been a step since the last tick ended.
    pub(crate) has_stepped: bool,
    /// Whether the last tick had none.
    pub(crate) is_stopped: bool,
}

impl PhysicsWorld {
    pub(crate) fn new(world: &mut World, interpolates: bool) -> Self {
        let mut engine = drystone::World::new();
        engine.set_executor(Some(Arc::new(ComputeThreads::new())));
        Self {
            engine,
            links: Arc::default(),
            hook: None,
            shapes: ShapeCache::new(),
            errors: Errors::default(),
            watch: Watch::new(world),
            history: History::default(),
            followers: Followers::new(world),
            writer: Writer::new(world),
            motions: Motions::new(world, interpolates),
            joint_query: world.query_filtered(),
            carriers: EntityHashSet::default(),
            sensed: OnceLock::new(),
            has_stepped: false,
            is_stopped: false,
        }
    }

    /// The engine's world, for reading.
    pub fn engine(&self) -> &drystone::World {
        &self.engine
    }

    /// The engine's world, for changing. Leave stepping and restoring to the plugin. A setting that has a component is
    /// set from that component again whenever the entity is edited.
    pub fn engine_mut(&mut self) -> &mut drystone::World {
        self.sensed.take();
        &mut self.engine
    }

    /// The handle of an entity's body. Scenery has a static body of its own.
    pub fn body_handle(&self, entity: Entity) -> Option<BodyHandle> {
        self.links.bodies.handle(entity)
    }

    /// The handle of an entity's collider.
    pub fn collider_handle(&self, entity: Entity) -> Option<ColliderHandle> {
        self.links.colliders.handle(entity)
    }

    /// The handle of an entity's joint.
    pub fn joint_handle(&self, entity: Entity) -> Option<JointHandle> {
        self.links.joints.handle(entity)
    }

    /// The entity of a body, unless that was added to the engine directly.
    pub fn body_entity(&self, body: BodyHandle) -> Option<Entity> {
        self.links.bodies.entity(body)
    }

    /// Likewise of a collider.
    pub fn collider_entity(&self, collider: ColliderHandle) -> Option<Entity> {
        self.links.colliders.entity(collider)
    }

    /// Likewise of a joint.
    pub fn joint_entity(&self, joint: JointHandle) -> Option<Entity> {
        self.links.joints.entity(joint)
    }

    /// Sets what can drop or change each contact of the colliders that have [`HookContacts`](crate::HookContacts), as
    /// for a one-way platform. It gets the two colliders' entities, with one that asked for it first, and can read
    /// anything in the world but this resource.
    pub fn set_contact_hook(
        &mut self,
        hook: impl FnMut(&World, [Entity; 2], &mut ContactEdit) + Send + Sync + 'static,
    ) {
        self.hook = Some(Box::new(hook));
    }
}

impl fmt::Debug for PhysicsWorld {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("PhysicsWorld").field("engine", &self.engine).finish_non_exhaustive()
    }
}
