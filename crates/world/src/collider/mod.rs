//! Colliders: their records, and the views that read and change them.

mod fit;
mod lifetime;
mod read;
mod shape_edits;
mod write;

use std::sync::Arc;

use drystone_broadphase::ProxyFilter;
use drystone_geom::{Pose, math};
use drystone_shapes::Shape;
pub(crate) use fit::{Fit, Fitter};
use glam::Vec3;
pub(crate) use lifetime::Library;
pub use read::ColliderRef;
pub use write::ColliderMut;

use crate::body::BodyRecord;
use crate::sim::{ColliderExtras, ColliderParams, Surface};
use crate::state::State;
use crate::{BodyDesc, ColliderDesc, Filter};

/// Kept small, since scenery has very many.
#[derive(Clone)]
pub(crate) struct ColliderRecord {
    pub body: u32,
    /// Its descriptor with the shape blanked, so that like colliders share one.
    pub setup: Arc<ColliderDesc>,
    /// As it was given.
    pub shape: Shape,
    /// With the body's scale and mesh strategy applied.
    pub fitted: Shape,
}

impl ColliderDesc {
    /// The part of it that [`ColliderRecord::setup`] holds.
    pub(crate) fn to_setup(&self) -> Self {
        Self { name: self.name.clone(), shape: "".into(), ..*self }
    }
}

impl ColliderRecord {
    pub fn is_sensor(&self, body: &BodyDesc) -> bool {
        self.setup.sensor.unwrap_or(body.sensor)
    }

    pub fn filter(&self, body: &BodyDesc) -> Filter {
        Filter {
            layers: self.setup.layers.unwrap_or(body.layers),
            collides_with: self.setup.collides_with.unwrap_or(body.collides_with),
            ignores: self.setup.ignores.unwrap_or(body.ignores),
            group: self.setup.group.unwrap_or(body.group),
        }
    }

    /// Its surface velocity along its body's axes, in m/s.
    pub fn surface_velocity_in(&self, body: &BodyRecord) -> Vec3 {
        let own = self.setup.surface_velocity.map(|velocity| math::rotate(self.setup.rotation, velocity));
        own.unwrap_or(body.setup.surface_velocity) * body.scale.signum()
    }

    /// Where [`fitted`](Self::fitted) is in a body of this scale.
    pub fn fitted_pose(&self, scale: Vec3) -> Pose {
        fit::fitted_pose(self.setup.position, self.setup.rotation, scale)
    }
}

impl State {
    pub fn collider_params(&self, collider: u32) -> ColliderParams {
        let record = &self.colliders[collider];
        let body = &self.bodies[record.body];
        let (own, inherited) = (&record.setup, &body.setup);
        let Filter { layers, collides_with, ignores, group } = record.filter(inherited);
        let extras = ColliderExtras {
            surface_velocity: record.surface_velocity_in(body),
            minimum_hit_speed: own.minimum_hit_speed.or(inherited.minimum_hit_speed),
        };
        ColliderParams {
            shape: record.fitted.clone(),
            pose: record.fitted_pose(body.scale),
            surface: Surface {
                friction: own.friction.or(inherited.friction),
                restitution: own.restitution.or(inherited.restitution),
                rolling_resistance: own.rolling_resistance.or(inherited.rolling_resistance),
                friction_rule: own.friction_combine.or(inherited.friction_combine),
                restitution_rule: own.restitution_combine.or(inherited.restitution_combine),
            },
            filter: ProxyFilter { layers, collides_with, ignores, group, owner: record.body },
            sensor: record.is_sensor(inherited),
            hooked: own.contact_hook.unwrap_or(inherited.contact_hook),
            extras: (extras != ColliderExtras::default()).then(|| Arc::new(extras)),
        }
    }

    /// Whether it and its body are enabled.
    pub fn is_collider_active(&self, collider: u32) -> bool {
        let record = &self.colliders[collider];
        record.setup.enabled && self.bodies[record.body].is_enabled()
    }

    pub fn insert_collider_into_sim(&mut self, collider: u32, wake: bool) {
        if self.is_collider_active(collider) {
            let params = self.collider_params(collider);
            self.sim.insert_collider(collider, params, wake);
        }
    }

    pub fn remove_collider_from_sim(&mut self, collider: u32, wake: bool) {
        if self.is_collider_active(collider) {
            self.sim.remove_collider(collider, wake);
        }
    }

    /// Passes on whatever has changed in its record or its body's.
    pub fn update_collider_in_sim(&mut self, collider: u32) {
        if self.is_collider_active(collider) {
            let (new, old) = (self.collider_params(collider), self.sim.collider(collider));
            let plain = |params: &ColliderParams| {
                (params.pose, params.surface, params.filter, params.sensor, params.hooked, params.surface_velocity())
            };
            if !new.shape.ptr_eq(&old.shape) || plain(&new) != plain(old) {
                self.sim.update_collider(collider, new);
            } else if new.extras != old.extras {
                self.sim.replace_extras(collider, &new);
            }
        }
    }

    /// Replaces a collider's record with another for the same body.
    fn configure_collider(&mut self, collider: u32, record: ColliderRecord) {
        let (was_enabled, is_enabled) = (self.colliders[collider].setup.enabled, record.setup.enabled);
        if !is_enabled {
            self.remove_collider_from_sim(collider, true);
        }
        self.collect_events();
        self.update_mass_after(record.body, |state| state.colliders[collider] = record);
        if was_enabled { self.update_collider_in_sim(collider) } else { self.insert_collider_into_sim(collider, true) }
    }
}
