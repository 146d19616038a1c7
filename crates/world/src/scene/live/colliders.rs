//! Making the world's colliders, and the children of mutable compounds, match their plans.

use std::collections::BTreeSet;

use super::Live;
use super::plan::{ChildPlan, ColliderPlan, NodePlan};
use crate::scene::{CollisionSide, NodeId};
use crate::{ColliderHandle, Error, MassProperties, Pose, World};

#[derive(Clone)]
pub(super) struct BoundCollider {
    /// `None` for geometry that is skipped.
    pub(super) handle: Option<ColliderHandle>,
    /// The plan of the last sync.
    pub(super) plan: ColliderPlan,
    /// The children of a mutable compound, in its order. Each has a serial number, by which a binary search finds its index.
    children: Vec<(u64, NodeId)>,
}

#[derive(Clone)]
pub(super) struct BoundChild {
    pub(super) plan: ChildPlan,
    number: u64,
}

impl BoundCollider {
    pub(super) fn geometry_mass(&self) -> Option<MassProperties> {
        self.plan.built.as_ref()?.geometry_mass
    }

    /// What it adds to a body that is weighed from its geometry, in units of that body's density.
    pub(super) fn solid(&self, world: &World, body_is_sensor: bool, body_density: f32) -> Option<MassProperties> {
        let desc = self.plan.desc.as_ref().filter(|desc| desc.enabled && !desc.sensor.unwrap_or(body_is_sensor))?;
        let fitted = || Some(world.collider(self.handle?).ok()?.effective_shape().mass_properties());
        let solid = self.geometry_mass().or_else(fitted)?.transformed(&Pose::new(desc.position, desc.rotation));
        Some(solid.scaled_density(desc.density.map_or(1.0, |density| density / body_density)))
    }

    /// Whether it can be edited into the other plan. If not, it is removed and added again.
    fn can_become(&self, plan: &ColliderPlan) -> bool {
        let old = &self.plan;
        let shape_can_follow = match (&old.built, &plan.built) {
            // If the body's mesh strategy changes with the shape, neither order of the two edits is sure to be accepted.
            (Some(one), Some(other)) => old.strategy == plan.strategy || one.is_same_shape(other),
            (one, other) => one.is_none() && other.is_none(),
        };
        shape_can_follow
            && (old.body, old.reported_as, old.desc.is_some()) == (plan.body, plan.reported_as, plan.desc.is_some())
    }
}

impl Live {
    /// Removes what cannot be edited into the plan.
    pub(super) fn detach_shapes(&mut self, plan: &NodePlan, reshaped: &mut BTreeSet<NodeId>) -> Result<(), Error> {
        let id = plan.id;
        if let Some(bound) = self.colliders.get(id) {
            let handle = bound.handle.filter(|&handle| self.world.collider(handle).is_ok());
            let is_intact = handle == bound.handle && self.bodies.get(bound.plan.body).is_some();
            if !(is_intact && plan.collider.as_ref().is_some_and(|plan| bound.can_become(plan))) {
                // A collider that has been split off belongs to its piece, which the scene does not own.
                let body = self.body_handle(bound.plan.body);
                let own = handle.filter(|&handle| self.world.collider(handle).is_ok_and(|on| Some(on.body()) == body));
                own.map_or(Ok(()), |handle| self.world.remove_collider(handle))?;
                self.unbind_collider(id, reshaped);
            }
        }
        let Some(bound) = self.children.get(id) else { return Ok(()) };
        let stays =
            |plan: &ChildPlan| plan.compound == bound.plan.compound && plan.built.is_same_shape(&bound.plan.built);
        if !plan.child.as_ref().is_some_and(stays) {
            if let Some((handle, index)) = self.place_of_child(id) {
                self.world.collider_mut(handle)?.remove_sub_shape(index)?;
            }
            self.unbind_child(id, reshaped);
        }
        Ok(())
    }

    /// Adds what is missing, and edits what differs.
    pub(super) fn attach_shapes(&mut self, plan: &NodePlan, reshaped: &mut BTreeSet<NodeId>) -> Result<(), Error> {
        if let Some(collider) = &plan.collider {
            reshaped.insert(collider.body);
            self.attach_collider(plan.id, collider)?;
        }
        let Some(child) = &plan.child else { return Ok(()) };
        let Some(handle) = self.collider_handle(child.compound) else { return Ok(()) };
        let place = self.place_of_child(plan.id);
        let (Some(compound), Some(shape)) = (self.colliders.get_mut(child.compound), &child.built.shape) else {
            return Ok(());
        };
        reshaped.insert(compound.plan.body);
        let mut collider = self.world.collider_mut(handle)?;
        match self.children.get_mut(plan.id).zip(place) {
            Some((bound, (_, index))) => {
                if bound.plan.pose != child.pose {
                    collider.modify_sub_shape(index, Some(child.pose.position), Some(child.pose.rotation))?;
                }
                bound.plan = child.clone();
            }
            None => {
                collider
                    .add_sub_shape(shape.desc().position(child.pose.position).rotation(child.pose.rotation), None)?;
                let number = compound.children.last().map_or(0, |(number, _)| number + 1);
                compound.children.push((number, plan.id));
                self.children.insert(plan.id, BoundChild { plan: child.clone(), number });
            }
        }
        Ok(())
    }

    fn attach_collider(&mut self, id: NodeId, plan: &ColliderPlan) -> Result<(), Error> {
        let Some(bound) = self.colliders.get_mut(id) else {
            let Some(body) = self.body_handle(plan.body) else { return Ok(()) };
            let handle = plan.desc.clone().map(|desc| self.world.add_collider(body, desc)).transpose()?;
            self.bind_collider(id, plan.clone(), handle);
            return Ok(());
        };
        let before = std::mem::replace(&mut bound.plan, plan.clone());
        let (Some(handle), Some(old), Some(new)) = (bound.handle, &before.desc, &plan.desc) else { return Ok(()) };
        let mut collider = self.world.collider_mut(handle)?;
        if before.built.as_ref().zip(plan.built.as_ref()).is_some_and(|(old, new)| !old.is_same_shape(new)) {
            collider.set_shape(new.shape.clone())?;
        }
        if (old.position, old.rotation) != (new.position, new.rotation) {
            collider.set_local_pose(Pose::new(new.position, new.rotation))?;
        }
        if old.name != new.name {
            collider.set_name(new.name.as_deref());
        }
        write_changes!(collider, old, new;
            checked {
                density: set_density, friction: set_friction, restitution: set_restitution,
                rolling_resistance: set_rolling_resistance, surface_velocity: set_surface_velocity,
                minimum_hit_speed: set_minimum_hit_speed,
            }
            friction_combine: set_friction_combine, restitution_combine: set_restitution_combine, layers: set_layers,
            collides_with: set_collides_with, ignores: set_ignores, group: set_group, sensor: set_sensor,
            contact_hook: set_contact_hook, enabled: set_enabled, user_data: set_user_data,
        );
        Ok(())
    }

    pub(super) fn bind_collider(&mut self, id: NodeId, plan: ColliderPlan, handle: Option<ColliderHandle>) {
        self.bodies.get_mut(plan.body).map(|body| body.parts.insert(id));
        let side = CollisionSide { node: id, body: plan.body, instance: None };
        handle.inspect(|&handle| self.collisions.register(handle, side, plan.reported_as));
        self.colliders.insert(id, BoundCollider { handle, plan, children: Vec::new() });
    }

    fn unbind_collider(&mut self, id: NodeId, reshaped: &mut BTreeSet<NodeId>) {
        let Some(bound) = self.colliders.remove(id) else { return };
        bound.handle.inspect(|&handle| self.collisions.retire(handle));
        bound.children.into_iter().for_each(|(_, child)| drop(self.children.remove(child)));
        self.bodies.get_mut(bound.plan.body).map(|body| body.parts.remove(&id));
        reshaped.insert(bound.plan.body);
    }

    fn unbind_child(&mut self, id: NodeId, reshaped: &mut BTreeSet<NodeId>) {
        let Some(bound) = self.children.remove(id) else { return };
        let Some(compound) = self.colliders.get_mut(bound.plan.compound) else { return };
        compound.children.binary_search(&(bound.number, id)).map(|index| compound.children.remove(index)).ok();
        reshaped.insert(compound.plan.body);
    }

    /// The compound that a node's shape is a child of, and its index there.
    fn place_of_child(&self, id: NodeId) -> Option<(ColliderHandle, usize)> {
        let child = self.children.get(id)?;
        let index = self.colliders.get(child.plan.compound)?.children.binary_search(&(child.number, id)).ok()?;
        Some((self.collider_handle(id)?, index))
    }
}
