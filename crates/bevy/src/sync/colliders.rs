//! Adding, removing and placing colliders.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use drystone::glam::Mat3;
use drystone::{BodyHandle, ColliderDesc, ColliderHandle, Pose, Shape};

use super::order::{by_identity, by_pose};
use super::{Pending, owner};
use crate::placement::{Placement, WorldPose};
use crate::{Character, Collider, PhysicsWorld, Sensor};

/// Where a collider belongs.
struct Mount {
    entity: Entity,
    owner: Entity,
    body: BodyHandle,
    /// In the body's frame, before the body's scale.
    pose: WorldPose,
    /// The scale and shear that the body's scale does not give it.
    deformation: Mat3,
}

impl Mount {
    fn local_pose(&self) -> Pose {
        Pose::new(self.pose.position.as_vec3(), self.pose.rotation)
    }
}

impl PhysicsWorld {
    pub(super) fn sync_colliders(&mut self, world: &World, pending: &mut Pending) {
        let (mut gone, mut kept, mut new) = (Vec::new(), Vec::new(), Vec::new());
        for &entity in &pending.entities {
            let (mount, handle) = (self.mount(world, entity), self.links.colliders.handle(entity));
            let body = handle.and_then(|handle| self.engine.collider(handle).ok()).map(|collider| collider.body());
            match (handle, mount) {
                (Some(handle), Some(mount)) if body == Some(mount.body) => kept.push((handle, mount)),
                (handle, mount) => {
                    gone.extend(handle.map(|handle| (handle, entity, body)));
                    new.extend(mount);
                }
            }
        }
        gone.sort_unstable();
        kept.sort_unstable_by_key(|&(handle, _)| handle);
        new.sort_unstable_by(|a, b| {
            a.body
                .cmp(&b.body)
                .then_with(|| by_pose(&a.pose, &b.pose))
                .then_with(|| by_identity(world, a.entity, b.entity))
        });

        // A body's kind may have been refused for one of its colliders.
        pending.entities.extend(gone.iter().filter_map(|&(_, _, body)| self.links.bodies.entity(body?)));
        pending.entities.extend(kept.iter().map(|(_, mount)| mount).chain(&new).map(|mount| mount.owner));
        for (handle, entity, _) in gone {
            // The user may have removed it from the engine already.
            let _ = self.engine.remove_collider(handle);
            self.links_mut().remove_collider(entity);
        }
        for (handle, mount) in kept {
            self.update_collider(world, handle, &mount);
        }
        for mount in new {
            self.add_collider(world, &mount);
        }
    }

    fn mount(&mut self, world: &World, entity: Entity) -> Option<Mount> {
        world.get::<Collider>(entity)?;
        let owner = owner(world, entity)?;
        if world.get::<Character>(owner).is_some()
            && world.get::<Collider>(owner).is_none()
            && world.get::<Sensor>(entity).is_none()
        {
            self.errors.check::<Character, ()>(
                owner,
                Err("shape: must be a Collider on the character's own entity, and not on a child"),
            );
        }
        let body = self.links.bodies.handle(owner)?;
        let placement = Placement::of(world, owner).split().1.then_descendant(world, owner, entity);
        Some(Mount { entity, owner, body, pose: placement.pose(), deformation: placement.deformation() })
    }

    /// The shape of an entity's component, unless that is bad.
    pub(super) fn authored_shape(&mut self, world: &World, entity: Entity) -> Option<Shape> {
        let shape = world.get::<Collider>(entity)?.shared_shape(&mut self.shapes);
        self.errors.check::<Collider, _>(entity, shape).cloned()
    }

    fn deformed(&mut self, shape: &Shape, mount: &Mount) -> Option<Shape> {
        if mount.deformation == Mat3::IDENTITY {
            return Some(shape.clone());
        }
        self.errors.check::<Transform, _>(mount.entity, self.shapes.deformed(shape, mount.deformation))
    }

    fn add_collider(&mut self, world: &World, mount: &Mount) -> Option<()> {
        let shape = self.authored_shape(world, mount.entity)?;
        let Pose { position, rotation, .. } = mount.local_pose();
        let desc = ColliderDesc::new(self.deformed(&shape, mount)?).position(position).rotation(rotation);
        self.errors.check::<Transform, _>(mount.entity, desc.validate())?;
        let handle = self.errors.check::<Collider, _>(mount.entity, self.engine.add_collider(mount.body, desc))?;
        let links = self.links_mut();
        links.colliders.insert(mount.entity, handle);
        links.shapes.insert(mount.entity, (shape, mount.deformation));
        if mount.entity != mount.owner {
            self.configure_collider(world, handle, Some(mount.entity));
        }
        Some(())
    }

    fn update_collider(&mut self, world: &World, handle: ColliderHandle, mount: &Mount) {
        let is_own = mount.entity == mount.owner;
        // A character changes its shape only where there is room, and tries in every tick.
        if !(is_own && self.engine.character_of(mount.body).is_some()) {
            self.reshape(world, handle, mount);
            let placed =
                self.engine.collider_mut(handle).and_then(|mut collider| collider.set_local_pose(mount.local_pose()));
            self.errors.check::<Transform, _>(mount.entity, placed);
        }
        self.configure_collider(world, handle, (!is_own).then_some(mount.entity));
    }

    /// The engine's shape is left alone unless its source has changed, so edits of terrain last.
    fn reshape(&mut self, world: &World, handle: ColliderHandle, mount: &Mount) -> Option<()> {
        let source = (self.authored_shape(world, mount.entity)?, mount.deformation);
        if self.links.shapes.get(&mount.entity) != Some(&source) {
            let shape = self.deformed(&source.0, mount)?;
            let reshaped = self.engine.collider_mut(handle).and_then(|mut collider| collider.set_shape(shape));
            self.errors.check::<Collider, _>(mount.entity, reshaped)?;
            self.links_mut().shapes.insert(mount.entity, source);
        }
        Some(())
    }
}
