//! What a character does to dynamic bodies: it pushes those in its way, and weighs on the one that it stands on.

use drystone_geom::math::Bounded;
use glam::{DVec3, Vec3};

use super::Character;
use super::surroundings::ObstacleContacts;
use crate::desc::check::MAX_MAGNITUDE;
use crate::sim::Mobility;
use crate::state::State;
use crate::tolerances::MAX_WEIGHT_FACTOR;

impl State {
    /// Pushes what blocked a character that wanted to move at `velocity`. The blockers are measured from `origin`.
    pub(super) fn push_blockers(&mut self, index: usize, origin: DVec3, blockers: &ObstacleContacts, velocity: Vec3) {
        let (tuning, seconds) = (self.systems.characters[index].tuning, self.settings.time_step);
        let (mut budget, mut total) = (tuning.push_force * seconds, Vec3::ZERO);
        for contact in blockers.iter().filter(|contact| contact.source.mobility == Mobility::Dynamic) {
            let (body, point) = (contact.source.body, origin + contact.point.as_dvec3());
            // Its feet would undo a push on the body that carries it.
            if Some(body) == self.carrier(index) {
                continue;
            }
            // A round foot would press low things into the floor.
            let way = (tuning.up * contact.normal.dot(tuning.up).at_least(0.0) - contact.normal).normalize_or_zero();
            let ((linear, angular), arm) = (self.sim.velocity(body), (point - self.sim.center_of_mass(body)).as_vec3());
            let lag = (velocity - linear - angular.cross(arm)).dot(way);
            let impulse = (lag / self.inverse_mass_at(body, point, way)).at_least(0.0).at_most(budget);
            if impulse > 0.0 && impulse.is_finite() {
                (budget, total) = (budget - impulse, total + way * impulse);
                self.apply_impulse_at(body, way * impulse, point);
            }
        }
        // Its feet pass the reaction on, or it could drive a vehicle by pushing the cargo.
        if let Some((ground, point)) = self.dynamic_foothold(index)
            && let Some(way) = (-total).try_normalize()
        {
            let gravity = self.gravity_on(&self.systems.characters[index]);
            let most = MAX_WEIGHT_FACTOR * gravity * seconds / self.inverse_mass_at(ground, point, way);
            self.apply_impulse_at(ground, way * most.at_most(total.length()), point);
        }
    }

    /// Puts a character's weight on its ground for the next step.
    pub(super) fn weigh_on_ground(&mut self, index: usize) {
        let character @ &Character { tuning, .. } = &self.systems.characters[index];
        let gravity = self.gravity_on(character);
        if let Some((body, point)) = self.dynamic_foothold(index).filter(|_| gravity > 0.0 && tuning.mass > 0.0) {
            let mass = (MAX_WEIGHT_FACTOR / self.inverse_mass_at(body, point, tuning.up)).at_most(tuning.mass);
            let weight = tuning.up * -(mass * gravity).at_most(MAX_MAGNITUDE);
            let arm = (point - self.sim.center_of_mass(body)).as_vec3();
            self.sim.apply_resting_force(body, weight, arm.cross(weight));
        }
    }

    /// The dynamic body that a character stands on, and where.
    fn dynamic_foothold(&self, index: usize) -> Option<(u32, DVec3)> {
        self.dynamic_ground(index).map(|(ground, body)| (body, ground.contact.point_f64))
    }

    fn apply_impulse_at(&mut self, body: u32, impulse: Vec3, point: DVec3) {
        let arm = (point - self.sim.center_of_mass(body)).as_vec3();
        self.sim.apply_impulse(body, impulse, arm.cross(impulse));
    }
}
