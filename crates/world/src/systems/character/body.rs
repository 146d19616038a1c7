//! What being a character changes about a body: its mass, its velocity, and what the solver takes it for.

use drystone_geom::math::Bounded;
use drystone_shapes::query::as_convex;
use glam::{DVec3, Quat, Vec3};

use super::Character;
use crate::BodyKind;
use crate::desc::check::{MAX_MAGNITUDE, MIN_MAGNITUDE};
use crate::handle::Handle;
use crate::sim::{BodyParams, BodyProperties, Mobility};
use crate::state::State;

impl Character {
    /// What its body weighs while it is dynamic, unless the body has a mass or a density of its own.
    pub fn body_mass(&self) -> Option<f32> {
        (self.tuning.mass > 0.0).then(|| self.tuning.mass.at_least(MIN_MAGNITUDE).at_most(MAX_MAGNITUDE))
    }

    /// To the solver, a pushable character is a dynamic body that neither turns nor falls.
    pub fn body_params(&self, plain: BodyParams) -> BodyParams {
        let Some(mass) = self.body_mass().filter(|_| self.tuning.pushable && plain.mobility == Mobility::Kinematic)
        else {
            return plain;
        };
        let properties = BodyProperties {
            inverse_mass: 1.0 / mass,
            principal_axes: Quat::IDENTITY,
            locked_angular: [true; 3],
            size: plain.properties.size,
            thickness: plain.properties.thickness,
            never_sleeps: plain.properties.never_sleeps,
            ..BodyProperties::default()
        };
        BodyParams { mobility: Mobility::Dynamic, properties, ..plain }
    }
}

impl State {
    /// The place in the list of the character whose body this is.
    pub(super) fn character_index(&self, body: u32) -> Option<usize> {
        self.systems.characters.binary_search_by_key(&body, |character| character.body.slot()).ok()
    }

    /// The character whose body this is.
    pub(crate) fn character_with_body(&self, body: u32) -> Option<&Character> {
        self.character_index(body).map(|index| &self.systems.characters[index])
    }

    /// The linear and angular velocity of a body that a character's controller moves. The solver does not know them.
    #[inline]
    pub(crate) fn controlled_velocity(&self, body: u32) -> Option<(Vec3, Vec3)> {
        let character = self.is_kinematic(body).then(|| self.character_with_body(body))??;
        let [linear, angular] = character.given_velocities;
        Some((linear.unwrap_or(character.velocity), angular.unwrap_or(character.tuning.up * character.turn_rate)))
    }

    /// Keeps the velocities that the user sets on a body that a controller moves. Returns whether it is such a body.
    pub(crate) fn set_controlled_velocity(&mut self, body: u32, linear: Vec3, angular: Vec3) -> bool {
        let Some((index, old)) = self.character_index(body).zip(self.controlled_velocity(body)) else { return false };
        let given = &mut self.systems.characters[index].given_velocities;
        *given = [(linear != old.0).then_some(linear).or(given[0]), (angular != old.1).then_some(angular).or(given[1])];
        true
    }

    /// As the user sees it.
    pub(super) fn is_kinematic(&self, body: u32) -> bool {
        self.bodies[body].setup.kind == BodyKind::Kinematic
    }

    /// Whether the character's collider is in the simulation, and convex.
    pub(super) fn has_shape(&self, index: usize) -> bool {
        let Character { body, collider, .. } = self.systems.characters[index];
        let is_usable =
            |slot: u32| self.colliders[slot].setup.enabled && as_convex(&self.colliders[slot].fitted).is_some();
        self.bodies[body.slot()].is_enabled() && self.colliders.find(collider).is_some_and(is_usable)
    }

    /// Whether the character's body is as the controller needs it.
    pub(super) fn can_move(&self, index: usize) -> bool {
        self.is_kinematic(self.systems.characters[index].body.slot()) && self.has_shape(index)
    }

    /// The velocity of a point of an enabled body.
    pub(super) fn point_velocity(&self, body: u32, point: DVec3) -> Vec3 {
        let (linear, angular) = self.body_velocity(body);
        linear + angular.cross((point - self.sim.center_of_mass(body)).as_vec3())
    }

    /// The inverse of a body's effective mass at a point and along a direction. It is 0 unless the body is dynamic.
    pub(super) fn inverse_mass_at(&self, body: u32, point: DVec3, direction: Vec3) -> f32 {
        if !self.bodies[body].is_dynamic() {
            return 0.0;
        }
        self.sim.inverse_mass_at(body, (point - self.sim.center_of_mass(body)).as_vec3(), direction)
    }
}
