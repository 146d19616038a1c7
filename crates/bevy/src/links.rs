//! The map between entities and the engine's handles.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::entity::{EntityHashMap, EntityHashSet, MapEntities};
use bevy_ecs::prelude::*;
use drystone::glam::{Mat3, Vec3};
use drystone::{Attachment, BodyHandle, ColliderHandle, JointHandle, Shape, VehicleDesc};

use crate::JointEnd;

/// All that the plugin remembers of what it has given the engine. A snapshot shares it until it changes.
#[derive(Clone, Default)]
pub(crate) struct Links {
    pub bodies: Map<BodyHandle>,
    pub colliders: Map<ColliderHandle>,
    pub joints: Map<JointHandle>,
    /// What each collider's shape was made from.
    pub shapes: EntityHashMap<(Shape, Mat3)>,
    /// These outlast a joint's bodies, so that it is the same joint when they come back.
    pub frames: EntityHashMap<JointFrames>,
    /// The joints that are [`Broken`](crate::Broken). The engine does not tell them from those that are switched off.
    pub broken: EntityHashSet,
    /// Each vehicle's descriptor, as it was given.
    pub vehicles: EntityHashMap<VehicleDesc>,
}

impl Links {
    pub fn remove_collider(&mut self, entity: Entity) {
        self.colliders.remove(entity);
        self.shapes.remove(&entity);
    }

    /// To be called after a step's events are named. It leaves the links shared if nothing was removed.
    pub fn forget_removed(links: &mut Arc<Self>) {
        if links.bodies.removed.len() + links.colliders.removed.len() + links.joints.removed.len() > 0 {
            let links = Arc::make_mut(links);
            links.bodies.removed.clear();
            links.colliders.removed.clear();
            links.joints.removed.clear();
        }
    }
}

/// Where the ends of a joint were fixed to its bodies.
#[derive(Clone, PartialEq)]
pub(crate) struct JointFrames {
    /// As the component had them.
    pub ends: [JointEnd; 2],
    /// In the bodies' frames.
    pub fixed: [Attachment; 2],
    /// The bodies' scales at that time.
    pub scales: [Vec3; 2],
}

impl MapEntities for Links {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        self.bodies.map_entities(mapper);
        self.colliders.map_entities(mapper);
        self.joints.map_entities(mapper);
        map_keys(&mut self.shapes, mapper);
        map_keys(&mut self.frames, mapper);
        map_keys(&mut self.vehicles, mapper);
        self.broken.map_entities(mapper);
        self.frames.values_mut().flat_map(|frames| &mut frames.ends).for_each(|end| end.map_entities(mapper));
    }
}

fn map_keys<T>(map: &mut EntityHashMap<T>, mapper: &mut impl EntityMapper) {
    *map = map.drain().map(|(entity, value)| (mapper.get_mapped(entity), value)).collect();
}

/// What the engine's handle types have in common.
pub(crate) trait Handle: Copy + Ord {
    fn slot(self) -> usize;
}

macro_rules! handles {
    ($($name:ty),*) => {$(
        impl Handle for $name {
            #[inline]
            fn slot(self) -> usize {
                self.index()
            }
        }
    )*};
}

handles!(BodyHandle, ColliderHandle, JointHandle);

/// Pairs of an entity and a handle, which can be looked up from either side.
#[derive(Clone)]
pub(crate) struct Map<H> {
    handles: EntityHashMap<H>,
    by_slot: Vec<Option<(H, Entity)>>,
    /// Those removed since the last step. The events of the next one may still name them.
    removed: BTreeMap<H, Entity>,
}

impl<H> Default for Map<H> {
    fn default() -> Self {
        Self { handles: EntityHashMap::default(), by_slot: Vec::new(), removed: BTreeMap::new() }
    }
}

impl<H: Handle> Map<H> {
    pub fn handle(&self, entity: Entity) -> Option<H> {
        self.handles.get(&entity).copied()
    }

    #[inline]
    pub fn entity(&self, handle: H) -> Option<Entity> {
        self.by_slot.get(handle.slot())?.filter(|&(linked, _)| linked == handle).map(|(_, entity)| entity)
    }

    /// The entity of a handle that an event names.
    pub fn recent_entity(&self, handle: H) -> Option<Entity> {
        self.entity(handle).or_else(|| self.removed.get(&handle).copied())
    }

    pub fn insert(&mut self, entity: Entity, handle: H) {
        self.handles.insert(entity, handle);
        if self.by_slot.len() <= handle.slot() {
            self.by_slot.resize(handle.slot() + 1, None);
        }
        self.by_slot[handle.slot()] = Some((handle, entity));
    }

    pub fn remove(&mut self, entity: Entity) {
        if let Some(handle) = self.handles.remove(&entity) {
            self.by_slot[handle.slot()].take_if(|(linked, _)| *linked == handle);
            self.removed.insert(handle, entity);
        }
    }

    /// The entities that the two maps link differently.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Entity> {
        let at = |map: &Self, slot: usize| map.by_slot.get(slot).copied().flatten();
        let pairs = (0..self.by_slot.len().max(other.by_slot.len())).map(move |slot| [at(self, slot), at(other, slot)]);
        pairs.filter(|[own, other]| own != other).flatten().flatten().map(|(_, entity)| entity)
    }
}

impl<H> MapEntities for Map<H> {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        map_keys(&mut self.handles, mapper);
        let linked = self.by_slot.iter_mut().flatten().map(|(_, entity)| entity);
        linked.chain(self.removed.values_mut()).for_each(|entity| entity.map_entities(mapper));
    }
}
