//! Making the world's bodies match their plans.

use std::collections::{BTreeMap, BTreeSet};

use glam::Mat3;

use super::plan::{BodyPlan, NodePlan};
use super::shapes::unit_box;
use super::targets::Target;
use super::{Live, Part, TransformEdit};
use crate::scene::frame::deformations_match;
use crate::scene::{CollisionSide, Graph, NodeId};
use crate::{BodyDesc, BodyHandle, BodyKind, BodyMut, ColliderDesc, ColliderHandle, Error, WarningKind};

#[derive(Clone)]
pub(super) struct BoundBody {
    pub(super) handle: BodyHandle,
    /// The plan of the last sync.
    pub(super) plan: BodyPlan,
    /// The nodes that give it a collider, or would if their geometry were not skipped.
    pub(super) parts: BTreeSet<NodeId>,
    /// The unit box that it gets while none of its nodes is solid, and the deformation of that box.
    placeholder: Option<(ColliderHandle, Mat3)>,
    is_weighed_from_geometry: bool,
    pub(super) target: Option<Target>,
}

impl Live {
    pub(super) fn remove_unwanted_body(&mut self, plan: &NodePlan) -> Result<(), Error> {
        let handle = self.body_handle(plan.id);
        if plan.body.is_some() && handle.is_some() {
            return Ok(());
        }
        let Some(body) = self.bodies.remove(plan.id) else { return Ok(()) };
        self.warnings.remove(&(plan.id, Part::Body));
        self.forget_node_of_body(body.handle);
        body.placeholder.inspect(|(collider, _)| self.collisions.retire(*collider));
        handle.map_or(Ok(()), |handle| self.world.remove_body(handle))
    }

    /// Adds the bodies that are missing, each with all its colliders at once, and gives their nodes.
    pub(super) fn add_bodies(&mut self, graph: &Graph, plans: &[NodePlan]) -> Result<Vec<NodeId>, Error> {
        let mut parts = BTreeMap::<NodeId, Vec<_>>::new();
        for plan in plans {
            if let Some(collider) = plan.collider.as_ref().filter(|collider| self.bodies.get(collider.body).is_none()) {
                parts.entry(collider.body).or_default().push((plan.id, collider));
            }
        }
        let mut added = Vec::new();
        for NodePlan { id, body, .. } in plans {
            let Some(plan) = body.as_ref().filter(|_| self.bodies.get(*id).is_none()) else { continue };
            let mut parts = parts.remove(id).unwrap_or_default();
            parts.retain(|(_, collider)| collider.desc.is_some());
            let colliders = parts.iter().filter_map(|(_, collider)| collider.desc.clone()).collect();
            let desc = BodyDesc { colliders, ..plan.desc.clone() };
            let handle = self.world.add_body(desc).map_err(|error| graph.tree.error_at(*id, error))?;
            self.set_node_of_body(handle, *id);
            let body = BoundBody {
                handle,
                plan: plan.clone(),
                parts: BTreeSet::new(),
                placeholder: None,
                is_weighed_from_geometry: false,
                target: None,
            };
            self.bodies.insert(*id, body);
            let handles: Vec<_> = self.world.body(handle)?.colliders().collect();
            for ((part, collider), handle) in parts.into_iter().zip(handles) {
                self.bind_collider(part, collider.clone(), Some(handle));
            }
            added.push(*id);
        }
        Ok(added)
    }

    /// Gives a new body its starting motion again, since shapes and joints that came after it may have changed that.
    pub(super) fn start_body(&mut self, id: NodeId) -> Result<(), Error> {
        let Some(BoundBody { handle, plan, .. }) = self.bodies.get(id) else { return Ok(()) };
        start(&mut self.world.body_mut(*handle)?, &plan.desc)
    }

    pub(super) fn update_body(
        &mut self,
        graph: &mut Graph,
        plan: &NodePlan,
        motion: TransformEdit,
    ) -> Result<(), Error> {
        let id = plan.id;
        let Some((bound, plan)) = self.bodies.get_mut(id).zip(plan.body.as_ref()) else { return Ok(()) };
        let BodyPlan { desc: old, .. } = std::mem::replace(&mut bound.plan, plan.clone());
        let new = &plan.desc;
        let mut body = self.world.body_mut(bound.handle)?;
        write_settings(&mut body, &old, new)?;

        // Once under way, a dynamic body's motion is its own. A kinematic body's velocity is what drives it.
        let starting = |desc: &BodyDesc| (desc.velocity, desc.angular_velocity, desc.asleep);
        let takes_start = match self.is_playing {
            false => starting(&old) != starting(new) || old.kind != new.kind,
            true if old.kind == BodyKind::Static => new.kind != BodyKind::Static,
            true => new.kind == BodyKind::Kinematic && (old.kind != new.kind || starting(&old) != starting(new)),
        };
        if takes_start || old.kind != new.kind {
            bound.target = None;
            self.targets.cancel(bound.handle);
        }
        if takes_start {
            start(&mut body, new)?;
        }

        let is_teleport = !self.is_playing || motion == TransformEdit::Teleported(id) || new.kind == BodyKind::Static;
        let is_detached = graph.tree[id].node.rigid_body.as_ref().is_some_and(|body| body.detached);
        match motion {
            // The node holds an interpolated pose, which must be replaced by the pose that the body has as its other kind.
            TransformEdit::None if old.kind != new.kind && self.is_playing => self.written.rewrite.push(id),
            TransformEdit::None => {}
            _ if is_teleport
                || (new.kind == BodyKind::Kinematic
                    && matches!(motion, TransformEdit::Teleported(_))
                    && !is_detached) =>
            {
                body.teleport_f64(new.position, new.rotation)?;
                bound.target = None;
                self.targets.cancel(bound.handle);
                if self.is_playing && motion == TransformEdit::Teleported(id) && new.kind != BodyKind::Static {
                    self.written.teleported.push(id);
                }
            }
            _ if new.kind == BodyKind::Kinematic => {
                bound.target = Some(self.targets.send(&mut body, new.position, new.rotation)?)
            }
            _ => self.written.rewrite.push(id),
        }
        Ok(())
    }

    /// Updates what depends on all of a body's colliders together: its placeholder box and its mass properties.
    pub(super) fn finish_body(&mut self, graph: &Graph, id: NodeId) -> Result<(), Error> {
        let (Some(handle), Some(bound)) = (self.body_handle(id), self.bodies.get_mut(id)) else { return Ok(()) };
        let deformation = bound.plan.deformation;
        let may_be_empty = graph.tree[id].node.rigid_body.as_ref().is_some_and(|body| body.may_be_empty);
        let needs_box = bound.parts.is_empty() && !may_be_empty && graph.settings.geometry_is_solid();
        if let Some((collider, _)) =
            bound.placeholder.take_if(|(_, old)| !needs_box || !deformations_match(old, &deformation))
        {
            self.collisions.retire(collider);
            self.world.remove_collider(collider).ok();
        }
        if needs_box && bound.placeholder.is_none() {
            let unit = self.cache.get(&unit_box())?;
            // A body with nothing solid may have any scale, even one that no shape can.
            let collider =
                self.world.add_collider(handle, ColliderDesc::new(unit.deformed(deformation).unwrap_or(unit)))?;
            self.collisions.register(collider, CollisionSide { node: id, body: id, instance: None }, None);
            bound.placeholder = Some((collider, deformation));
        }

        let desc = &bound.plan.desc;
        let parts = || bound.parts.iter().filter_map(|&part| self.colliders.get(part));
        let is_dynamic = desc.kind == BodyKind::Dynamic;
        let is_skipped = is_dynamic && !bound.parts.is_empty() && parts().all(|part| part.handle.is_none());
        let needs_geometry_mass = is_dynamic && parts().any(|part| part.geometry_mass().is_some());
        if needs_geometry_mass || bound.is_weighed_from_geometry {
            let density = desc.density.unwrap_or(graph.settings.for_world().density);
            // The sum is taken in the colliders' order, which does not depend on the nodes' ids.
            let mut parts = Vec::from_iter(parts());
            parts.sort_by_key(|part| part.handle);
            let solids = parts.into_iter().filter_map(|part| part.solid(&self.world, desc.sensor, density));
            let solid = needs_geometry_mass.then(|| solids.sum());
            self.world
                .body_mut(handle)?
                .set_weighed_from(solid.filter(|solid: &crate::MassProperties| solid.mass > 0.0))?;
        }
        bound.is_weighed_from_geometry = needs_geometry_mass;
        let warning =
            needs_box.then_some(WarningKind::UnitBox).or(is_skipped.then_some(WarningKind::AllGeometrySkipped));
        self.set_warning(graph, id, Part::Body, warning);
        Ok(())
    }
}

fn start(body: &mut BodyMut, desc: &BodyDesc) -> Result<(), Error> {
    match desc.kind {
        BodyKind::Static => {}
        _ if desc.asleep => body.sleep(),
        _ => {
            body.wake();
            body.set_velocity(desc.velocity)?;
            body.set_angular_velocity(desc.angular_velocity)?;
        }
    }
    Ok(())
}

/// Changes what differs between two descriptors, apart from pose and motion.
pub(super) fn write_settings(body: &mut BodyMut, old: &BodyDesc, new: &BodyDesc) -> Result<(), Error> {
    // The world refuses a mesh on a dynamic body whose strategy is `Error`, even between two setters. So a body stops
    // being dynamic before its strategy changes, and becomes dynamic only afterwards.
    let (early, late) = if new.kind == BodyKind::Dynamic { (old, new) } else { (new, new) };
    write_changes!(body, old, early; checked { kind: set_kind });
    write_changes!(body, old, new; checked { dynamic_mesh_strategy: set_dynamic_mesh_strategy });
    write_changes!(body, early, late; checked { kind: set_kind });
    write_changes!(body, old, new;
        checked {
            density: set_density, mass: set_mass, center_of_mass: set_center_of_mass, inertia: set_inertia,
            inertia_rotation: set_inertia_rotation, friction: set_friction, restitution: set_restitution,
            rolling_resistance: set_rolling_resistance, gravity_scale: set_gravity_scale,
            linear_damping: set_linear_damping, angular_damping: set_angular_damping,
            minimum_substeps: set_minimum_substeps, surface_velocity: set_surface_velocity,
            minimum_hit_speed: set_minimum_hit_speed,
        }
        friction_combine: set_friction_combine, restitution_combine: set_restitution_combine,
        lock_translation: set_lock_translation, lock_rotation: set_lock_rotation, layers: set_layers,
        collides_with: set_collides_with, ignores: set_ignores, group: set_group, sensor: set_sensor,
        contact_hook: set_contact_hook, can_sleep: set_can_sleep, bullet: set_bullet, enabled: set_enabled,
        user_data: set_user_data,
    );
    if old.name != new.name {
        body.set_name(new.name.as_deref());
    }
    Ok(())
}
