//! Saving the engine's world with its entities, and going back.

use std::fmt;
use std::sync::Arc;

use bevy_ecs::entity::{EntityHashMap, EntityHashSet, MapEntities};
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use crate::changes::Changes;
use crate::links::Links;
use crate::placement::LocalPose;
use crate::{Broken, PhysicsWorld};

/// The engine's world at one moment, with the map of its entities. It shares the shapes and the scenery, and the map
/// too while nothing is added or removed. See [`PhysicsWorldExt`](crate::PhysicsWorldExt).
///
/// If you spawn an entity again that was despawned since, [`map_entities`](MapEntities::map_entities) gives the new one
/// the old one's body, collider and joint.
#[derive(Clone)]
pub struct PhysicsSnapshot {
    engine: drystone::Snapshot,
    links: Arc<Links>,
    syncs: u64,
    /// The transforms that followers were heading for, which the engine does not have.
    targets: Vec<(Entity, LocalPose)>,
}

impl PhysicsSnapshot {
    /// The engine's own snapshot, which answers queries about the past.
    pub fn engine(&self) -> &drystone::Snapshot {
        &self.engine
    }

    /// The entity that a body had.
    pub fn body_entity(&self, body: drystone::BodyHandle) -> Option<Entity> {
        self.links.bodies.entity(body)
    }

    /// The entity that a collider had.
    pub fn collider_entity(&self, collider: drystone::ColliderHandle) -> Option<Entity> {
        self.links.colliders.entity(collider)
    }
}

impl MapEntities for PhysicsSnapshot {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        Arc::make_mut(&mut self.links).map_entities(mapper);
        self.targets.iter_mut().for_each(|(entity, _)| entity.map_entities(mapper));
    }
}

impl fmt::Debug for PhysicsSnapshot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("PhysicsSnapshot").field("engine", &self.engine).finish_non_exhaustive()
    }
}

/// When each entity was last edited, so that a restore looks only at those that can differ.
#[derive(Default)]
pub(crate) struct History {
    /// It only ever grows, also across restores.
    syncs: u64,
    last_edits: EntityHashMap<u64>,
}

impl History {
    pub fn knows(&self, entity: Entity) -> bool {
        self.last_edits.contains_key(&entity)
    }

    pub fn record(&mut self, world: &World, edited: impl Iterator<Item = Entity>) {
        self.syncs += 1;
        for entity in edited {
            match world.get_entity(entity) {
                Ok(_) => self.last_edits.insert(entity, self.syncs),
                Err(_) => self.last_edits.remove(&entity),
            };
        }
    }
}

/// Joints, and whether each was broken.
pub(crate) struct Breaks(Vec<(Entity, bool)>);

impl Breaks {
    pub fn mark(self, world: &mut World) {
        for (entity, is_broken) in self.0 {
            match world.get_entity_mut(entity) {
                Ok(mut joint) if is_broken => drop(joint.insert_if_new(Broken)),
                Ok(mut joint) => drop(joint.remove::<Broken>()),
                Err(_) => {}
            }
        }
    }
}

impl PhysicsWorld {
    pub(crate) fn snapshot(&mut self, world: &World) -> PhysicsSnapshot {
        let targets = self.followers.poses(world).collect();
        PhysicsSnapshot {
            engine: self.engine.snapshot(),
            links: self.links.clone(),
            syncs: self.history.syncs,
            targets,
        }
    }

    pub(crate) fn restore(&mut self, world: &mut World, snapshot: &PhysicsSnapshot) -> Breaks {
        let edited = self.history.last_edits.iter().filter(|&(_, &sync)| sync > snapshot.syncs);
        let mut suspects: EntityHashSet = edited.map(|(&entity, _)| entity).collect();
        let (now, then) = (&self.links, &snapshot.links);
        if !Arc::ptr_eq(now, then) {
            suspects.extend(now.bodies.differences(&then.bodies));
            suspects.extend(now.colliders.differences(&then.colliders));
            suspects.extend(now.joints.differences(&then.joints));
        }
        self.engine.restore(&snapshot.engine);
        self.links = snapshot.links.clone();

        for &(entity, LocalPose { translation, rotation }) in &snapshot.targets {
            if let Some(mut transform) = world.get_mut::<Transform>(entity) {
                transform.set_if_neq(Transform { translation, rotation, scale: transform.scale });
                self.writer.held.insert(entity);
            }
        }
        let mut bodies = self.engine.moved().to_vec();
        bodies.append(&mut self.writer.unsettled);
        bodies.extend(suspects.iter().filter_map(|&entity| self.links.bodies.handle(entity)));
        // A body can come back whose entity is gone, and another entity may have that one's index now.
        bodies.retain(|&body| self.links.bodies.entity(body).is_some_and(|entity| world.get_entity(entity).is_ok()));
        self.write_at_once(world, &bodies);

        let joints = suspects.iter().filter(|&entity| self.links.frames.contains_key(entity));
        let breaks = Breaks(joints.map(|&entity| (entity, self.links.broken.contains(&entity))).collect());
        world.get_resource_or_init::<Changes>().placed.extend(suspects);
        breaks
    }
}
