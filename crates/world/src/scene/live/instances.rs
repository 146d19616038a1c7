//! Making the world's sets of instances match the nodes'.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::DMat4;

use super::Live;
use super::bodies::write_settings;
use super::plan::{NodePlan, body_settings};
use crate::scene::context::Context;
use crate::scene::{CollisionSide, Graph, NodeId};
use crate::{
    Aabb, BodyDesc, BodyHandle, BodyKind, ColliderHandle, Error, InstanceChanges, InstanceOptions, InstancesHandle,
};

pub(super) struct SetPlan {
    revision: u64,
    matrix: DMat4,
    body: BodyDesc,
    /// The set that was added for it, if the node's own could not be edited into it.
    added: Option<InstancesHandle>,
}

#[derive(Clone)]
pub(super) struct BoundSet {
    handle: InstancesHandle,
    revision: u64,
    matrix: DMat4,
    body: BodyDesc,
    colliders: Vec<ColliderHandle>,
    /// What the last write-back changed.
    ranges: Vec<Range<usize>>,
    bounds: Option<Aabb>,
}

pub(super) type Sets = BTreeMap<NodeId, BoundSet>;

pub(super) fn plan_set(graph: &Graph, id: NodeId, context: &Context) -> Option<SetPlan> {
    let slot = &graph.tree[id];
    // Static instances are scenery, which stops blocking when it is hidden.
    let kind = slot.node.instances_kind().filter(|&kind| kind != BodyKind::Static || !context.is_hidden)?;
    let body = body_settings(graph, &slot.node, Some(&slot.node.instances.as_ref()?.body), kind);
    Some(SetPlan { revision: slot.shape_revision, matrix: context.world.matrix(), body, added: None })
}

impl Live {
    /// Adds and moves sets. Only the world can tell whether it takes them, so this is undone if one is refused.
    pub(super) fn add_sets(&mut self, graph: &Graph, plans: &mut [NodePlan]) -> Result<(), Error> {
        let mut add = |NodePlan { id, set, .. }: &mut NodePlan| {
            let Some(set) = set else { return Ok(()) };
            self.add_set(graph, *id, set).map_err(|error| graph.tree.error_at(*id, error.within("instances")))
        };
        let Err(error) = plans.iter_mut().try_for_each(&mut add) else { return Ok(()) };
        for NodePlan { id, set, .. } in plans {
            if let Some(added) = set.as_ref().and_then(|set| set.added) {
                self.world.remove_instances(added)?;
            } else if let Some((handle, bound)) = self.instances_handle(*id).zip(self.sets.get(id)) {
                self.world.set_instances_matrix_f64(handle, bound.matrix)?;
            }
        }
        Err(error)
    }

    fn add_set(&mut self, graph: &Graph, id: NodeId, plan: &mut SetPlan) -> Result<(), Error> {
        let fit = |body: &BodyDesc| (body.kind, body.dynamic_mesh_strategy);
        let is_kept = self.sets.get(&id).is_some_and(|bound| {
            // Before play the bodies go where the node does, even dynamic ones.
            (bound.revision, fit(&bound.body)) == (plan.revision, fit(&plan.body))
                && (self.is_playing || bound.matrix == plan.matrix)
        });
        if let Some(handle) = self.instances_handle(id).filter(|_| is_kept) {
            return self.world.set_instances_matrix_f64(handle, plan.matrix);
        }
        let node = &graph.tree[id].node;
        let Some((geometry, instances)) = node.geometry.as_ref().zip(node.instances.as_ref()) else { return Ok(()) };
        let options = InstanceOptions::default().collider(instances.collider.clone()).body(plan.body.clone());
        plan.added =
            Some(self.world.add_instances(geometry, instances.matrices(), options.world_matrix_f64(plan.matrix))?);
        Ok(())
    }

    pub(super) fn update_set(&mut self, NodePlan { id, set, .. }: &NodePlan) -> Result<(), Error> {
        let is_alike = |(plan, bound): (&SetPlan, &BoundSet)| plan.added.is_none() && plan.body == bound.body;
        let is_touched = !set.as_ref().zip(self.sets.get(id)).is_some_and(is_alike);
        let old_bodies =
            self.instances_handle(*id).filter(|_| is_touched).map(|handle| (handle, self.bodies_of(handle)));
        if let Some((plan, bound)) = set.as_ref().filter(|plan| plan.added.is_none()).zip(self.sets.get_mut(id)) {
            bound.matrix = plan.matrix;
            let before = std::mem::replace(&mut bound.body, plan.body.clone());
            let mut bodies = old_bodies.into_iter().flat_map(|(_, bodies)| bodies).flatten();
            return bodies.try_for_each(|body| write_settings(&mut self.world.body_mut(body)?, &before, &plan.body));
        }
        let old = self.sets.remove(id);
        if let Some((plan, handle)) = set.as_ref().and_then(|plan| Some((plan, plan.added?))) {
            let bodies = self.bodies_of(handle);
            let was_moving = self.is_playing && old.as_ref().is_some_and(|old| old.body.kind != BodyKind::Static);
            let before = old_bodies.iter().filter(|_| was_moving).flat_map(|(_, bodies)| bodies);
            for (before, after) in before.zip(&bodies).filter_map(|(before, after)| before.zip(*after)) {
                let before = self.world.body(before)?;
                let (velocity, angular_velocity) = (before.velocity(), before.angular_velocity());
                let mut after = self.world.body_mut(after)?;
                after.set_velocity(velocity)?;
                after.set_angular_velocity(angular_velocity)?;
            }
            let mut colliders = Vec::new();
            for (body, index) in bodies.into_iter().zip(0..).filter_map(|(body, index)| Some((body?, index))) {
                for collider in self.world.body(body)?.colliders() {
                    self.collisions.register(
                        collider,
                        CollisionSide { node: *id, body: *id, instance: Some(index) },
                        None,
                    );
                    colliders.push(collider);
                }
            }
            let (revision, matrix, body) = (plan.revision, plan.matrix, plan.body.clone());
            self.sets
                .insert(*id, BoundSet { handle, revision, matrix, body, colliders, ranges: Vec::new(), bounds: None });
        }
        old.into_iter().flat_map(|old| old.colliders).for_each(|collider| self.collisions.retire(collider));
        old_bodies.map_or(Ok(()), |(handle, _)| self.world.remove_instances(handle))
    }

    fn bodies_of(&self, set: InstancesHandle) -> Vec<Option<BodyHandle>> {
        (0..).map_while(|index| self.world.body_of(set, index).ok()).collect()
    }

    /// Moves a set with a body above it. Under an uneven scale that may shear it, and it then stays where it is.
    pub(super) fn move_set(&mut self, id: NodeId, matrix: DMat4) {
        if let Some(bound) = self.sets.get_mut(&id)
            && self.world.set_instances_matrix_f64(bound.handle, matrix).is_ok()
        {
            bound.matrix = matrix;
        }
    }

    pub(super) fn write_instances(&mut self, graph: &mut Graph) {
        for (&id, bound) in self.sets.iter_mut().filter(|(_, bound)| bound.body.kind != BodyKind::Static) {
            bound.ranges.clear();
            let Some(instances) = &mut Arc::make_mut(&mut graph.tree[id].node).instances else { continue };
            let Ok(changes) = self.world.sync_instances(bound.handle, instances.matrices_mut()) else { continue };
            bound.ranges.extend_from_slice(changes.ranges);
            bound.bounds = Some(changes.bounds);
            self.written.moved.extend((!changes.ranges.is_empty()).then_some(id));
        }
    }

    pub(in crate::scene) fn instances_handle(&self, id: NodeId) -> Option<InstancesHandle> {
        self.sets.get(&id).map(|bound| bound.handle).filter(|&handle| self.world.instance_count(handle).is_ok())
    }

    pub(in crate::scene) fn instance_changes(&self, id: NodeId) -> Option<InstanceChanges<'_>> {
        self.sets.get(&id).and_then(|bound| Some(InstanceChanges { ranges: &bound.ranges, bounds: bound.bounds? }))
    }
}
