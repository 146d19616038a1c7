//! Making the world's sets of instances match the nodes'.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DMat4, Mat4};

use super::Live;
use super::bodies::write_settings;
use super::plan::{NodePlan, body_settings};
use super::targets::Target;
use crate::scene::context::Context;
use crate::scene::{CollisionSide, Graph, Node, NodeId};
use crate::systems::instances::{Edited, SetEdit, Template, ZeroScale};
use crate::{
    Aabb, BodyDesc, BodyHandle, BodyKind, ColliderHandle, Error, InstanceChanges, InstanceOptions, InstancesHandle,
};

pub(super) struct SetPlan {
    revision: u64,
    matrix: DMat4,
    body: BodyDesc,
    /// The set that was added for it, if the node's own could not be edited into it.
    added: Option<(InstancesHandle, Template)>,
    /// The edit of the node's own set, if its matrices have changed.
    edit: Option<Box<SetEdit>>,
}

#[derive(Clone)]
pub(super) struct BoundSet {
    handle: InstancesHandle,
    template: Template,
    revision: u64,
    matrix: DMat4,
    body: BodyDesc,
    /// The collider of each instance that has a body.
    colliders: Vec<Option<ColliderHandle>>,
    /// Where its matrices have sent its kinematic bodies.
    targets: BTreeMap<BodyHandle, Target>,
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
    Some(SetPlan { revision: slot.shape_revision, matrix: context.world.matrix(), body, added: None, edit: None })
}

impl Live {
    /// Adds and moves sets. Only the world can tell whether it takes them, so this is undone if one is refused.
    pub(super) fn add_sets(
        &mut self,
        graph: &Graph,
        plans: &mut [NodePlan],
        mut earlier: Option<&Node>,
    ) -> Result<(), Error> {
        let mut add = |NodePlan { id, set, .. }: &mut NodePlan| {
            let (earlier, Some(set)) = (earlier.take(), set) else { return Ok(()) };
            self.add_set(graph, *id, set, earlier).map_err(|error| graph.tree.error_at(*id, error.within("instances")))
        };
        let Err(error) = plans.iter_mut().try_for_each(&mut add) else { return Ok(()) };
        for NodePlan { id, set, .. } in plans {
            if let Some((added, _)) = set.as_ref().and_then(|set| set.added.as_ref()) {
                self.world.remove_instances(*added)?;
            } else if let Some((handle, bound)) = self.instances_handle(*id).zip(self.sets.get(id)) {
                self.world.set_instances_matrix_f64(handle, bound.matrix)?;
            }
        }
        Err(error)
    }

    fn add_set(&mut self, graph: &Graph, id: NodeId, plan: &mut SetPlan, earlier: Option<&Node>) -> Result<(), Error> {
        let fit = |body: &BodyDesc| (body.kind, body.dynamic_mesh_strategy);
        let is_kept = self.sets.get(&id).is_some_and(|bound| {
            // Before play the bodies go where the node does, even dynamic ones.
            (bound.revision, fit(&bound.body)) == (plan.revision, fit(&plan.body))
                && (self.is_playing || bound.matrix == plan.matrix)
        });
        let node = &graph.tree[id].node;
        let Some((geometry, instances)) = node.geometry.as_ref().zip(node.instances.as_ref()) else { return Ok(()) };
        if let Some((handle, bound)) = self.instances_handle(id).zip(self.sets.get(&id)).filter(|_| is_kept) {
            self.world.set_instances_matrix_f64(handle, plan.matrix)?;
            if let Some(old) =
                earlier.and_then(|node| node.instances.as_ref()).filter(|old| !old.has_matrices_of(instances))
            {
                let matrices = [old.matrices(), instances.matrices()];
                plan.edit =
                    Some(Box::new(self.world.plan_set_edit(handle, (&bound.template, &plan.body), matrices)?));
            }
            return Ok(());
        }
        let options = InstanceOptions::default().collider(instances.collider.clone()).body(plan.body.clone());
        let matrices = &mut instances.matrices().iter().map(Mat4::to_cols_array);
        let options = options.world_matrix_f64(plan.matrix);
        let (handle, template) =
            self.world.add_set(geometry, matrices, options, ZeroScale::Hides, self.budget.as_mut())?;
        plan.added = template.map(|template| (handle, template));
        Ok(())
    }

    pub(super) fn update_set(&mut self, NodePlan { id, set, .. }: &mut NodePlan) -> Result<(), Error> {
        match set {
            Some(plan) if plan.added.is_none() => self.edit_set(*id, plan),
            _ => self.replace_set(*id, set.take()),
        }
    }

    /// Changes what differs in the set that a node keeps.
    fn edit_set(&mut self, id: NodeId, plan: &mut SetPlan) -> Result<(), Error> {
        let Some(bound) = self.sets.get_mut(&id) else { return Ok(()) };
        let (handle, before) = (bound.handle, std::mem::replace(&mut bound.body, plan.body.clone()));
        bound.matrix = plan.matrix;
        if before != plan.body {
            for body in self.bodies_of(handle).into_iter().flatten() {
                write_settings(&mut self.world.body_mut(body)?, &before, &plan.body)?;
            }
        }
        let Some((edit, bound)) = plan.edit.take().zip(self.sets.get_mut(&id)) else { return Ok(()) };
        let Edited { sources, added, moves } = self.world.edit_set(*edit)?;
        for (body, place) in moves {
            let mut body = self.world.body_mut(body)?;
            if self.is_playing && body.as_ref().kind() == BodyKind::Kinematic {
                bound.targets.insert(body.handle(), self.targets.send(&mut body, place.position, place.rotation)?);
            } else {
                body.teleport_f64(place.position, place.rotation)?;
            }
        }
        let mut old = std::mem::take(&mut bound.colliders);
        let mut colliders = vec![None; sources.len()];
        for (index, source) in sources.into_iter().enumerate() {
            let kept = |collider: &mut ColliderHandle| self.world.collider(*collider).is_ok();
            colliders[index] = source.and_then(|source| old[source as usize].take_if(kept));
            if source != Some(index as u32) {
                colliders[index].inspect(|&collider| self.register_instance(id, index, collider));
            }
        }
        old.into_iter().flatten().for_each(|collider| self.collisions.retire(collider));
        for index in added {
            colliders[index] = self.bind_instance(id, handle, index);
        }
        self.sets.entry(id).and_modify(|bound| bound.colliders = colliders);
        Ok(())
    }

    /// Removes a node's set, and binds the one that was added in its place. Each body keeps the velocity of its index.
    fn replace_set(&mut self, id: NodeId, plan: Option<SetPlan>) -> Result<(), Error> {
        let (old_handle, old) = (self.instances_handle(id), self.sets.remove(&id));
        if let Some(SetPlan { revision, matrix, body, added: Some((handle, template)), .. }) = plan {
            let bodies = self.bodies_of(handle);
            let was_moving = self.is_playing && old.as_ref().is_some_and(|old| old.body.kind != BodyKind::Static);
            let before = old_handle.filter(|_| was_moving).map_or_else(Vec::new, |old| self.bodies_of(old));
            for (before, after) in before.into_iter().zip(&bodies).filter_map(|(before, after)| before.zip(*after)) {
                let before = self.world.body(before)?;
                let (velocity, angular_velocity) = (before.velocity(), before.angular_velocity());
                let mut after = self.world.body_mut(after)?;
                after.set_velocity(velocity)?;
                after.set_angular_velocity(angular_velocity)?;
            }
            let colliders = (0..bodies.len()).map(|index| self.bind_instance(id, handle, index)).collect();
            let (targets, ranges, bounds) = (BTreeMap::new(), Vec::new(), None);
            self.sets
                .insert(id, BoundSet { handle, template, revision, matrix, body, colliders, targets, ranges, bounds });
        }
        old.into_iter().flat_map(|old| old.colliders).flatten().for_each(|collider| self.collisions.retire(collider));
        old_handle.map_or(Ok(()), |handle| self.world.remove_instances(handle))
    }

    /// Has the collisions of an instance reported, and gives its one collider if it has a body.
    fn bind_instance(&mut self, id: NodeId, set: InstancesHandle, index: usize) -> Option<ColliderHandle> {
        let collider = self.world.body(self.world.body_of(set, index).ok()??).ok()?.colliders().next()?;
        self.register_instance(id, index, collider);
        Some(collider)
    }

    fn register_instance(&mut self, id: NodeId, index: usize, collider: ColliderHandle) {
        self.collisions.register(collider, CollisionSide { node: id, body: id, instance: Some(index) }, None);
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
            bound.targets.retain(|&body, target| {
                self.world.body(body).is_ok_and(|found| self.targets.is_pending(body) || target.is_reached_by(&found))
            });
            let is_following = |body| bound.targets.contains_key(&body);
            let Ok(changes) = self.world.sync_instances_except(bound.handle, instances.matrices_mut(), &is_following)
            else {
                continue;
            };
            bound.ranges.extend_from_slice(changes.ranges);
            bound.bounds = Some(changes.bounds);
            if !changes.ranges.is_empty() {
                self.written.moved.push(id);
                graph.picker.touch(id);
            }
        }
    }

    pub(in crate::scene) fn instances_handle(&self, id: NodeId) -> Option<InstancesHandle> {
        self.sets.get(&id).map(|bound| bound.handle).filter(|&handle| self.world.instance_count(handle).is_ok())
    }

    pub(in crate::scene) fn instance_changes(&self, id: NodeId) -> Option<InstanceChanges<'_>> {
        self.sets.get(&id).and_then(|bound| Some(InstanceChanges { ranges: &bound.ranges, bounds: bound.bounds? }))
    }
}
