//! A body's mass, centre and inertia, from its colliders and what was set outright.

use drystone_geom::math::{self, Bounded};
use drystone_geom::{Aabb, MassProperties};
use glam::{Mat3, Quat, Vec3};

use super::BodyRecord;
use crate::BodyKind;
use crate::collider::ColliderRecord;
use crate::desc::check::{MAX_MAGNITUDE, MIN_MAGNITUDE};
use crate::sim::{BodyParams, BodyProperties, Mobility};
use crate::state::State;
use crate::systems::character::Character;
use crate::tolerances::{INFINITE_MOMENT_FRACTION, MIN_MOMENT_FRACTION};

/// A body with nothing to weigh is taken as a ball of 1 kg, a metre across.
const NOTHING_TO_WEIGH: MassProperties =
    MassProperties { mass: 1.0, center: Vec3::ZERO, inertia: Mat3::from_diagonal(Vec3::splat(0.1)) };

#[derive(Clone, Copy)]
pub(crate) struct MassData {
    pub mass: f32,
    /// In the body's frame, after its scale.
    pub center: Vec3,
    pub moments: Vec3,
    pub axes: Quat,
}

/// What the simulation needs to know of a body, and its mass.
pub(crate) type ParamsAndMass = (BodyParams, f32);

impl MassData {
    /// The inertia tensor in the body's frame. An infinite moment makes each entry that it reaches infinite.
    pub fn tensor(&self) -> Mat3 {
        let axes = math::rotation_matrix(self.axes);
        let turned = |moments| (axes * Mat3::from_diagonal(moments) * axes.transpose()).to_cols_array();
        let is_finite = self.moments.cmplt(Vec3::INFINITY);
        let finite = turned(Vec3::select(is_finite, self.moments, Vec3::ZERO));
        let infinite = turned(Vec3::select(is_finite, Vec3::ZERO, Vec3::ONE));
        let entry = |at: usize| {
            if infinite[at].abs() > INFINITE_MOMENT_FRACTION { infinite[at] * f32::INFINITY } else { finite[at] }
        };
        Mat3::from_cols_array(&std::array::from_fn(entry))
    }
}

impl State {
    pub fn mass_data(&self, body: u32) -> MassData {
        self.mass_data_of(&self.bodies[body], self.character_with_body(body))
    }

    fn mass_data_of(&self, record: &BodyRecord, character: Option<&Character>) -> MassData {
        let setup = &record.setup;
        let given_center = setup.center_of_mass.map(|center| center * record.scale);
        if !record.is_dynamic() {
            let center = given_center.unwrap_or(Vec3::ZERO);
            return MassData { mass: f32::INFINITY, center, moments: Vec3::INFINITY, axes: Quat::IDENTITY };
        }
        let solid = self.solid_of(record);
        let in_range = |value: f32| value.at_least(MIN_MAGNITUDE).at_most(MAX_MAGNITUDE);
        let of_character = character.filter(|_| setup.density.is_none()).and_then(Character::body_mass);
        let mass = setup.mass.or(of_character).unwrap_or(in_range(solid.mass));
        let (moments, axes) = setup.inertia.map(|moments| (moments, setup.inertia_rotation)).unwrap_or_else(|| {
            let (moments, axes) = solid.principal_axes();
            let factor = if mass.is_finite() { mass / solid.mass } else { 1.0 };
            let least = moments.max_element() * MIN_MOMENT_FRACTION;
            (moments.map(|moment| in_range(moment.at_least(least) * factor)), axes)
        });
        MassData { mass, center: given_center.unwrap_or(solid.center), moments, axes }
    }

    /// What density alone gives.
    pub(super) fn solid_of(&self, record: &BodyRecord) -> MassProperties {
        let density = record.setup.density.unwrap_or(self.settings.density);
        let solid: MassProperties = match &record.setup.weighed_from {
            Some(solid) => stretched(solid, record.scale).scaled_density(density),
            None => self.weigh(record, record.colliders.iter().map(|&collider| &self.colliders[collider])),
        };
        let is_sound = solid.mass.is_normal() && solid.center.is_finite() && solid.inertia.is_finite();
        if is_sound { solid } else { NOTHING_TO_WEIGH }
    }

    /// What density gives some colliders on a body.
    pub(super) fn weigh<'a>(
        &self,
        body: &BodyRecord,
        colliders: impl IntoIterator<Item = &'a ColliderRecord>,
    ) -> MassProperties {
        let density = body.setup.density.unwrap_or(self.settings.density);
        (colliders.into_iter())
            .filter(|collider| collider.setup.enabled && !collider.is_sensor(&body.setup))
            .map(|collider| {
                let solid = collider.fitted.mass_properties().transformed(&collider.fitted_pose(body.scale));
                solid.scaled_density(collider.setup.density.unwrap_or(density))
            })
            .sum()
    }

    /// The largest full extent of its solid colliders together, and the least of their thinnest part.
    fn extents_of(&self, record: &BodyRecord) -> [f32; 2] {
        let (bounds, thickness) = (record.colliders.iter().map(|&collider| &self.colliders[collider]))
            .filter(|collider| collider.setup.enabled && !collider.is_sensor(&record.setup))
            .fold((Aabb::EMPTY, f32::MAX), |(bounds, thickness), collider| {
                let own = collider.fitted.bounds_at(&collider.fitted_pose(record.scale).into());
                (bounds.union(&own), collider.fitted.thickness().at_most(thickness))
            });
        if bounds.is_empty() { [0.0; 2] } else { [bounds.size().max_element(), thickness] }
    }

    pub fn body_params(&self, body: u32) -> ParamsAndMass {
        self.params_of(&self.bodies[body], self.character_with_body(body))
    }

    pub(super) fn params_of(&self, record: &BodyRecord, character: Option<&Character>) -> ParamsAndMass {
        let (setup, weight) = (&record.setup, self.mass_data_of(record, character));
        let unmoved = BodyParams { local_center: weight.center, ..BodyParams::default() };
        let mobility = match setup.kind {
            BodyKind::Static => return (unmoved, weight.mass),
            BodyKind::Kinematic => Mobility::Kinematic,
            BodyKind::Dynamic => Mobility::Dynamic,
        };
        let [size, thickness] = self.extents_of(record);
        let properties = BodyProperties {
            inverse_mass: 1.0 / weight.mass,
            inverse_inertia: Vec3::ONE / weight.moments,
            principal_axes: weight.axes,
            gravity_scale: setup.gravity_scale,
            linear_damping: setup.linear_damping,
            angular_damping: setup.angular_damping,
            locked_linear: setup.lock_translation,
            locked_angular: setup.lock_rotation,
            size,
            thickness,
            least_substeps: setup.minimum_substeps as u8,
            never_sleeps: !setup.can_sleep,
        };
        let params = BodyParams { mobility, properties, bullet: setup.bullet, ..unmoved };
        (character.map_or(params, |character| character.body_params(params)), weight.mass)
    }
}

/// The same solid, scaled along the axes.
fn stretched(solid: &MassProperties, scale: Vec3) -> MassProperties {
    let trace = |matrix: Mat3| matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z;
    let growth = scale.element_product().abs();
    let stretch = Mat3::from_diagonal(scale);
    let second_moments = Mat3::IDENTITY * (0.5 * trace(solid.inertia)) - solid.inertia;
    let second_moments = stretch * second_moments * stretch * growth;
    let inertia = Mat3::IDENTITY * trace(second_moments) - second_moments;
    MassProperties { mass: solid.mass * growth, center: solid.center * scale, inertia }
}
