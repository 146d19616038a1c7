//! Kinematic bodies that sweep to their `Transform`.
//!
//! A pose that is written in a tick is reached in that tick. One that is written once a frame is reached at the end of
//! the next frame's time, so the body's speed does not depend on how many ticks each frame happens to hold.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;

use crate::placement::{Placement, WorldPose};
use crate::sync::Clock;
use crate::{Character, FollowTransform, PhysicsWorld, RigidBody};

pub(crate) struct Followers {
    query: QueryState<Entity, With<FollowTransform>>,
    /// Where they were when the last frame's ticks ended. It is none during the ticks.
    parked: Option<EntityHashMap<WorldPose>>,
    /// Those that were moved outside the ticks, and so are behind their transforms.
    lagging: EntityHashSet,
}

pub(crate) fn is_follower(entity: EntityRef) -> bool {
    entity.contains::<FollowTransform>()
        && entity.get() == Some(&RigidBody::Kinematic)
        && !entity.contains::<Character>()
}

impl Followers {
    pub fn new(world: &mut World) -> Self {
        Self { query: world.query_filtered(), parked: None, lagging: EntityHashSet::default() }
    }

    pub fn begin_tick(&mut self, world: &World) {
        for (entity, pose) in self.parked.take().into_iter().flatten() {
            if Placement::of(world, entity).pose() != pose {
                self.lagging.insert(entity);
            }
        }
    }

    pub fn end_ticks(&mut self, world: &World) {
        if self.parked.is_none() {
            self.lagging.clear();
            self.parked =
                Some(self.query.iter(world).map(|entity| (entity, Placement::of(world, entity).pose())).collect());
        }
    }
}

impl PhysicsWorld {
    /// Gives each its target for the coming step. With the clock stopped it is simply put there.
    pub(crate) fn move_followers(&mut self, world: &World, clock: Clock) {
        let followers = self.followers.query.iter(world).filter(|&entity| is_follower(world.entity(entity)));
        let mut followers: Vec<_> =
            followers.filter_map(|entity| Some((self.links.bodies.handle(entity)?, entity))).collect();
        followers.sort_unstable();
        let ticks_left = 1.0 + world.get_resource::<Time<Fixed>>().map_or(0.0, Time::overstep_fraction_f64);
        for (handle, entity) in followers {
            let Ok(mut body) = self.engine.body_mut(handle) else { continue };
            let now = WorldPose::of(body.as_ref());
            let mut target = now.as_written(world, entity);
            let is_lagging = clock == Clock::Running && self.followers.lagging.contains(&entity);
            if clock == Clock::Running && (is_lagging || world.get::<ChildOf>(entity).is_some()) {
                self.writer.held.insert(entity);
            }
            if target == now {
                continue;
            }
            if is_lagging && target.position.is_finite() && target.rotation.is_normalized() {
                target.position = now.position.lerp(target.position, ticks_left.recip());
                target.rotation =
                    now.rotation.as_dquat().lerp(target.rotation.as_dquat(), ticks_left.recip()).as_quat();
            }
            let moved = match clock {
                Clock::Running => body.set_target_pose_f64(target.position, target.rotation),
                Clock::Stopped => body.teleport_f64(target.position, target.rotation),
            };
            self.errors.check::<Transform, _>(entity, moved);
        }
    }
}
