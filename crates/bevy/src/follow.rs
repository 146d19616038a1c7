//! Kinematic bodies that sweep to their `Transform`, which is the user's to write.
//!
//! A pose that is written in a tick is reached in that tick, and is interpolated like any other motion. One that is written
//! once a frame is reached at the end of the next frame's time, so the body's speed does not depend on how many ticks each
//! frame happens to hold.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use drystone::BodyHandle;

use crate::placement::{LocalPose, Placement, WorldPose};
use crate::sync::Clock;
use crate::{Character, FollowTransform, NoInterpolation, PhysicsWorld, RigidBody};

pub(crate) struct Followers {
    query: QueryState<Entity, With<FollowTransform>>,
    /// Where they were when the last frame's ticks ended. It is none during the ticks.
    parked: Option<EntityHashMap<WorldPose>>,
    /// Those that were moved outside the ticks, and so are behind their transforms.
    lagging: EntityHashSet,
    /// Their transforms when this tick began.
    starts: EntityHashMap<LocalPose>,
}

pub(crate) fn is_follower(entity: EntityRef) -> bool {
    entity.contains::<FollowTransform>()
        && entity.get() == Some(&RigidBody::Kinematic)
        && !entity.contains::<Character>()
}

impl Followers {
    pub fn new(world: &mut World) -> Self {
        Self {
            query: world.query_filtered(),
            parked: None,
            lagging: EntityHashSet::new(),
            starts: EntityHashMap::new(),
        }
    }

    /// Each follower's entity and transform.
    pub fn poses<'a>(&'a mut self, world: &'a World) -> impl Iterator<Item = (Entity, LocalPose)> {
        let followers = self.query.iter(world).filter(|&entity| is_follower(world.entity(entity)));
        followers.filter_map(|entity| Some((entity, LocalPose::of(world.get(entity)?))))
    }

    pub fn begin_tick(&mut self, world: &World) {
        for (entity, pose) in self.parked.take().into_iter().flatten() {
            if Placement::of(world, entity).pose() != pose {
                self.lagging.insert(entity);
            }
        }
        self.starts = self.poses(world).collect();
    }

    pub fn end_ticks(&mut self, world: &World) {
        if self.parked.is_none() {
            self.lagging.clear();
            let poses = self.query.iter(world).map(|entity| (entity, Placement::of(world, entity).pose()));
            self.parked = Some(poses.collect());
        }
    }
}

impl PhysicsWorld {
    fn followers(&mut self, world: &World) -> Vec<(BodyHandle, Entity)> {
        let linked =
            self.followers.poses(world).filter_map(|(entity, _)| Some((self.links.bodies.handle(entity)?, entity)));
        let mut followers = Vec::from_iter(linked);
        followers.sort_unstable();
        followers
    }

    /// Keeps the next write from their transforms.
    pub(crate) fn hold_followers(&mut self, world: &World) {
        self.writer.held.extend(self.followers.poses(world).map(|(entity, _)| entity));
    }

    /// Gives each its target for the coming step. With the clock stopped it is simply put there.
    pub(crate) fn move_followers(&mut self, world: &World, clock: Clock) {
        let ticks_left = 1.0 + world.get_resource::<Time<Fixed>>().map_or(0.0, Time::overstep_fraction_f64);
        for (handle, entity) in self.followers(world) {
            let Ok(mut body) = self.engine.body_mut(handle) else { continue };
            let now = WorldPose::of(body.as_ref());
            let mut target = now.as_written(world, entity);
            if clock == Clock::Stopped {
                self.errors.check::<Transform, _>(entity, body.teleport_f64(target.position, target.rotation));
                continue;
            }
            // One with no parent and nowhere to go can still be moved by its velocity.
            if target != now || world.get::<ChildOf>(entity).is_some() {
                self.writer.held.insert(entity);
            }
            if target == now {
                continue;
            }
            if self.followers.lagging.contains(&entity)
                && target.position.is_finite()
                && target.rotation.is_normalized()
            {
                target.position = now.position.lerp(target.position, ticks_left.recip());
                target.rotation =
                    now.rotation.as_dquat().lerp(target.rotation.as_dquat(), ticks_left.recip()).as_quat();
            }
            self.errors.check::<Transform, _>(entity, body.set_target_pose_f64(target.position, target.rotation));
            if let (Some(&start), Some(transform)) =
                (self.followers.starts.get(&entity), world.get::<Transform>(entity))
                && start != LocalPose::of(transform)
                && world.get::<NoInterpolation>(entity).is_none()
            {
                self.motions.push(entity, start, transform);
            }
        }
        self.followers.starts.clear();
    }
}
