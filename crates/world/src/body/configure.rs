//! Carrying a change of a body's records into the simulation.

use std::sync::Arc;

use drystone_shapes::Shape;
use glam::Vec3;

use super::Motion;
use crate::collider::{Fit, Fitter};
use crate::sim::BodyParams;
use crate::state::State;
use crate::systems::Systems;
use crate::{BodyDesc, BodyKind, Error, World};

impl State {
    /// Makes a change that may alter the body's mass or other properties. If it does not, nothing wakes.
    pub fn update_mass_after(&mut self, body: u32, change: impl FnOnce(&mut Self)) {
        let (before, _) = self.body_params(body);
        change(self);
        let (after, mass) = self.body_params(body);
        if self.bodies[body].mass != mass {
            self.bodies[body].mass = mass;
        }
        if after != before && self.bodies[body].is_enabled() {
            self.sim.update_body(body, &after);
        }
    }

    /// Puts a body and its colliders into the simulation.
    pub fn insert_into_sim(&mut self, body: u32, params: &BodyParams, motion: &Motion, asleep: bool, wake: bool) {
        self.sim.insert_body(body, params, motion.pose, asleep);
        let is_moving = motion.linear != Vec3::ZERO || motion.angular != Vec3::ZERO;
        if is_moving && !asleep && self.bodies[body].setup.kind != BodyKind::Static {
            self.sim.set_velocity(body, motion.linear, motion.angular, true);
        }
        for place in 0..self.bodies[body].colliders.len() {
            self.insert_collider_into_sim(self.bodies[body].colliders[place], wake);
        }
    }

    pub fn enable_body(&mut self, body: u32) {
        let Some(&motion) = self.bodies[body].disabled_motion() else { return };
        self.bodies[body].extras_mut().disabled_motion = None;
        self.insert_into_sim(body, &self.body_params(body).0, &motion, false, true);
        for joint in self.bodies[body].joints().collect::<Vec<_>>() {
            self.insert_joint_into_sim(joint);
        }
        for other in self.bodies[body].excluded().filter(|&other| self.bodies[other].is_enabled()) {
            self.sim.exclude(body, other);
        }
    }

    pub fn disable_body(&mut self, body: u32) {
        if self.bodies[body].is_enabled() {
            let (linear, angular) = self.sim.velocity(body);
            let motion = Motion { pose: self.sim.pose(body), linear, angular };
            for joint in self.bodies[body].joints().collect::<Vec<_>>() {
                self.remove_joint_from_sim(joint);
            }
            self.remove_from_sim(body, true);
            self.bodies[body].extras_mut().disabled_motion = Some(Box::new(motion));
        }
    }

    /// Its joints must be out already.
    pub(super) fn remove_from_sim(&mut self, body: u32, wake: bool) {
        for place in 0..self.bodies[body].colliders.len() {
            self.remove_collider_from_sim(self.bodies[body].colliders[place], wake);
        }
        for other in self.bodies[body].excluded().filter(|&other| self.bodies[other].is_enabled()) {
            self.sim.unexclude(body, other);
        }
        self.sim.remove_body(body);
    }

    /// The shapes that the body's colliders have under a fit.
    pub fn refit(&self, body: u32, fit: Fit, fitter: &mut Fitter) -> Result<Vec<Shape>, Error> {
        let refit = |(place, &collider): (usize, &u32)| {
            let record = &self.colliders[collider];
            let fitted = fitter.fit(&record.shape, record.setup.rotation, fit);
            fitted.map_err(|cause| Error::from(cause).within(format_args!("colliders[{place}].shape")))
        };
        self.bodies[body].colliders.iter().enumerate().map(refit).collect()
    }

    /// Gives a body new settings, and its colliders the shapes from [`refit`](Self::refit), if any.
    pub fn configure_body(&mut self, body: u32, setup: Arc<BodyDesc>, scale: Vec3, shapes: Vec<Shape>) {
        self.collect_events();
        self.update_mass_after(body, |state| {
            let record = &mut state.bodies[body];
            (record.setup, record.scale) = (setup, scale);
            if record.setup.kind == BodyKind::Static
                && let Some(&Motion { pose, .. }) = record.disabled_motion()
            {
                record.extras_mut().disabled_motion =
                    Some(Box::new(Motion { pose, linear: Vec3::ZERO, angular: Vec3::ZERO }));
            }
            for (&collider, shape) in record.colliders.iter().zip(shapes) {
                state.colliders[collider].fitted = shape;
            }
        });
        for place in 0..self.bodies[body].colliders.len() {
            self.update_collider_in_sim(self.bodies[body].colliders[place]);
        }
    }

    pub fn fit_of(&self, body: u32) -> Fit {
        Fit::new(&self.bodies[body].setup, self.bodies[body].scale, &self.settings)
    }
}

impl World {
    /// Gives a body checked settings, unless its shapes cannot take them.
    pub(super) fn reconfigure_body(&mut self, body: u32, setup: BodyDesc, scale: Vec3) -> Result<(), Error> {
        let fit = Fit::new(&setup, scale, &self.state.settings);
        let refits = fit != self.state.fit_of(body);
        let shapes = if refits { self.state.refit(body, fit, &mut Fitter::default())? } else { Vec::new() };
        let (was, kind) = (self.state.bodies[body].setup.kind, setup.kind);
        self.state.configure_body(body, self.sharing.bodies.share(setup), scale, shapes);
        if kind != was {
            Systems::after_kind_change(self, body, was);
        }
        if refits {
            self.warn_of_shapes(body);
        }
        Ok(())
    }
}
