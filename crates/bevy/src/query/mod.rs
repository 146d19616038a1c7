//! Asking about the world, in entities.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{Quat, Vec3};
use drystone::{BodyRef, ColliderRef, Hit, JointRef, OverlapHit, QueryFilter, Shape};

use crate::convert::{ToBevy, ToEngine};
use crate::{Collider, PhysicsWorld};

mod filter;
mod hit;

pub use filter::SpatialFilter;
pub use hit::{ContactPatch, Overlap, QueryHit};

/// Rays, sweeps, overlaps and contacts, as of the last tick.
///
/// A direction need not be of unit length. A zero direction, or any value that is NaN, finds nothing. An entity that
/// has been despawned is not found, and nor is a body that was added to the engine directly.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bevy_transform::prelude::*;
/// # use drystone_bevy::prelude::*;
/// fn look(physics: PhysicsQuery, player: Single<(Entity, &Transform), With<Character>>) {
///     let (player, eye) = *player;
///     let filter = SpatialFilter::default().excluding([player]);
///     if let Some(hit) = physics.cast_ray(eye.translation, eye.forward(), 50.0, &filter) {
///         println!("{} is {} m away", hit.body, hit.distance);
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct PhysicsQuery<'w, 's> {
    physics: Res<'w, PhysicsWorld>,
    colliders: Query<'w, 's, (), With<Collider>>,
}

impl PhysicsQuery<'_, '_> {
    /// The first thing that a ray meets. A ray that starts inside a solid hits it at distance 0.
    pub fn cast_ray(
        &self,
        origin: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        maximum_distance: f32,
        filter: &SpatialFilter,
    ) -> Option<QueryHit> {
        let (origin, direction) = (origin.into().to_engine(), direction.into().to_engine());
        self.hit(self.ask(filter, |engine, filter| engine.cast_ray(origin, direction, maximum_distance, filter))?)
    }

    /// Where a ray first meets each collider on its way, nearest first.
    pub fn cast_ray_all(
        &self,
        origin: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        maximum_distance: f32,
        filter: &SpatialFilter,
    ) -> Vec<QueryHit> {
        let (origin, direction) = (origin.into().to_engine(), direction.into().to_engine());
        let hits = self.ask(filter, |engine, filter| engine.cast_ray_all(origin, direction, maximum_distance, filter));
        hits.into_iter().filter_map(|hit| self.hit(hit)).collect()
    }

    /// The first thing that a shape meets as it moves in a straight line, without turning. A bad shape is logged, and
    /// finds nothing.
    pub fn cast_shape(
        &self,
        shape: &Collider,
        position: impl Into<Vec3>,
        rotation: Quat,
        direction: impl Into<Vec3>,
        maximum_distance: f32,
        filter: &SpatialFilter,
    ) -> Option<QueryHit> {
        let (shape, position, direction) = (probe(shape)?, position.into().to_engine(), direction.into().to_engine());
        self.hit(self.ask(filter, |engine, filter| {
            engine.cast_shape(shape, position, rotation.to_engine(), direction, maximum_distance, filter)
        })?)
    }

    /// The nearest point of any collider within `maximum_distance`.
    pub fn closest_point(
        &self,
        point: impl Into<Vec3>,
        maximum_distance: f32,
        filter: &SpatialFilter,
    ) -> Option<QueryHit> {
        self.hit(
            self.ask(filter, |engine, filter| {
                engine.closest_point(point.into().to_engine(), maximum_distance, filter)
            })?,
        )
    }

    /// The colliders that a shape overlaps. A bad shape is logged, and finds nothing.
    pub fn overlap_shape(
        &self,
        shape: &Collider,
        position: impl Into<Vec3>,
        rotation: Quat,
        filter: &SpatialFilter,
    ) -> Vec<Overlap> {
        let (Some(shape), position) = (probe(shape), position.into().to_engine()) else { return Vec::new() };
        self.overlaps(
            self.ask(filter, |engine, filter| engine.overlap_shape(shape, position, rotation.to_engine(), filter)),
        )
    }

    /// The colliders that overlap the axis-aligned box between a low and a high corner.
    pub fn overlap_box(&self, min: impl Into<Vec3>, max: impl Into<Vec3>, filter: &SpatialFilter) -> Vec<Overlap> {
        self.overlaps(
            self.ask(filter, |engine, filter| {
                engine.overlap_box(min.into().to_engine(), max.into().to_engine(), filter)
            }),
        )
    }

    /// The solid colliders that hold a point.
    pub fn overlap_point(&self, point: impl Into<Vec3>, filter: &SpatialFilter) -> Vec<Overlap> {
        self.overlaps(self.ask(filter, |engine, filter| engine.overlap_point(point.into().to_engine(), filter)))
    }

    /// The contacts of a body, also while it sleeps. Those of a character are in the engine's `CharacterRef`.
    pub fn contacts(&self, body: Entity) -> Vec<ContactPatch> {
        let contacts = self.physics.body_handle(body).and_then(|body| self.physics.engine.contacts_of(body).ok());
        let patch = |contact: drystone::Contact| {
            let Overlap { collider: other_collider, body: other_body } =
                self.entities(contact.second.collider, contact.second.body)?;
            Some(ContactPatch {
                collider: self.physics.collider_entity(contact.first.collider)?,
                other_collider,
                other_body,
                points: contact.points().map(ToBevy::to_bevy).collect(),
                normal: contact.normal.to_bevy(),
                force: contact.force.to_bevy(),
            })
        };
        contacts.into_iter().flatten().filter_map(patch).collect()
    }

    /// The colliders that are inside a sensor, or inside any sensor of a body.
    pub fn inside_sensor(&self, sensor: Entity) -> Vec<Overlap> {
        let sensed = self.physics.sensed.get_or_init(|| {
            let mut sensed = EntityHashMap::<Vec<_>>::new();
            for overlap in self.physics.engine.sensor_overlaps() {
                let (collider, body) = (
                    self.physics.collider_entity(overlap.sensor.collider),
                    self.physics.body_entity(overlap.sensor.body),
                );
                for entity in collider.into_iter().chain(body.filter(|_| body != collider)) {
                    sensed.entry(entity).or_default().push(overlap.other);
                }
            }
            sensed
        });
        sensed
            .get(&sensor)
            .into_iter()
            .flatten()
            .filter_map(|other| self.entities(other.collider, other.body))
            .collect()
    }

    /// An entity's body in the engine, for its mass, its bounds or whether it sleeps.
    pub fn body(&self, entity: Entity) -> Option<BodyRef<'_>> {
        self.physics.engine.body(self.physics.body_handle(entity)?).ok()
    }

    /// An entity's joint in the engine, for its angles, its offsets or its force.
    pub fn joint(&self, entity: Entity) -> Option<JointRef<'_>> {
        self.physics.engine.joint(self.physics.joint_handle(entity)?).ok()
    }

    fn ask<T>(&self, filter: &SpatialFilter, query: impl FnOnce(&drystone::World, QueryFilter) -> T) -> T {
        let passes = |collider: ColliderRef| {
            self.entities(collider.handle(), collider.body()).is_some_and(|Overlap { collider, body }| {
                !filter.excluded.iter().any(|&entity| entity == collider || entity == body)
                    && filter.predicate.is_none_or(|predicate| predicate(collider))
            })
        };
        let masks =
            QueryFilter::default().collides_with(filter.collides_with).ignores(filter.ignores).sensors(filter.sensors);
        query(&self.physics.engine, masks.only(&passes))
    }

    fn entities(&self, collider: drystone::ColliderHandle, body: drystone::BodyHandle) -> Option<Overlap> {
        let collider = self.physics.collider_entity(collider).filter(|&entity| self.colliders.contains(entity))?;
        Some(Overlap { collider, body: self.physics.body_entity(body)? })
    }

    fn hit(&self, hit: Hit) -> Option<QueryHit> {
        let Overlap { collider, body } = self.entities(hit.collider, hit.body)?;
        let Hit { distance, inside, depth, sub_shape, triangle, material, .. } = hit;
        let (point, normal) = (hit.point.to_bevy(), hit.normal.to_bevy());
        Some(QueryHit { collider, body, distance, point, normal, inside, depth, sub_shape, triangle, material })
    }

    fn overlaps(&self, hits: Vec<OverlapHit>) -> Vec<Overlap> {
        hits.into_iter().filter_map(|hit| self.entities(hit.collider, hit.body)).collect()
    }
}

fn probe(collider: &Collider) -> Option<&Shape> {
    collider.shape().inspect_err(|error| log::error!("the Collider of a query: {error}")).ok()
}
