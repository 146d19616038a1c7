//! The order in which new things are added.

use std::cmp::Ordering;

use bevy_ecs::prelude::*;

use crate::placement::WorldPose;
use crate::{Collider, RigidBody};

/// Orders poses by x, y, z and then rotation.
pub(super) fn by_pose(first: &WorldPose, second: &WorldPose) -> Ordering {
    let numbers =
        |pose: &WorldPose| pose.position.to_array().into_iter().chain(pose.rotation.to_array().map(f64::from));
    numbers(first)
        .zip(numbers(second))
        .map(|(a, b)| a.total_cmp(&b))
        .find(|order| order.is_ne())
        .unwrap_or(Ordering::Equal)
}

/// Orders two things that are in the same place. Their entities' numbers are the last resort.
pub(super) fn by_identity(world: &World, first: Entity, second: Entity) -> Ordering {
    let key = |entity: Entity| {
        let shape = world.get::<Collider>(entity).and_then(|collider| collider.shape().ok()).map(|shape| shape.key());
        let (name, kind) = (world.get::<Name>(entity).map(Name::as_str), world.get::<RigidBody>(entity));
        (name, kind.map(|&kind| kind as u8), shape, entity.index_u32())
    };
    key(first).cmp(&key(second))
}
