//! What the world hands to the simulation: every value is resolved and valid.

use std::sync::Arc;

use drystone_broadphase::ProxyFilter;
use drystone_geom::simd::SimdLevel;
use drystone_geom::{Pose, math};
use drystone_shapes::Shape;
pub(crate) use drystone_solver::{BodyProperties, DriveSpec, JointSpec, LimitSpec, RotationDriveSpec};
use glam::{DVec3, Quat, Vec3};

use crate::Combine;
use crate::hash::StateHash;

/// The settings of one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StepSettings {
    pub gravity: Vec3,
    /// In seconds. At 0 nothing moves.
    pub time_step: f32,
    /// From 1 to 255.
    pub substeps: u32,
    pub sleeping: bool,
    pub max_linear_speed: f32,
    pub max_angular_speed: f32,
    /// In m/s, for the pairs in which neither side names one. It may be infinite.
    pub minimum_hit_speed: f32,
    pub simd: SimdLevel,
    /// The surface of a collider that names none. Its rules hold where neither side names one.
    pub surface: Surface,
}

/// How a body is moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mobility {
    #[default]
    Static,
    Kinematic,
    Dynamic,
}

/// All of a body but its pose and velocity.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct BodyParams {
    pub mobility: Mobility,
    /// The centre of mass in the body's frame.
    pub local_center: Vec3,
    /// Unused for a static body. Of a kinematic one only the sizes are used.
    pub properties: BodyProperties,
    pub bullet: bool,
}

/// A body's origin and rotation in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(crate) struct WorldPose {
    pub position: DVec3,
    pub rotation: Quat,
}

impl WorldPose {
    /// The pose in the world of something that has the pose `local` in this frame.
    #[inline]
    pub fn then(&self, local: Pose) -> Self {
        let position = self.position + math::rotate_f64(self.rotation, local.position.as_dvec3());
        Self { position, rotation: math::compose(self.rotation, local.rotation) }
    }

    /// The pose that `other` has in this frame.
    #[inline(always)]
    pub fn to_local(self, other: &Self) -> Pose {
        let back = self.rotation.conjugate();
        Pose::new(math::rotate_f64(back, other.position - self.position).as_vec3(), math::compose(back, other.rotation))
    }
}

/// A collider's material. What is unset comes from [`StepSettings::surface`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Surface {
    pub friction: Option<f32>,
    pub restitution: Option<f32>,
    pub rolling_resistance: Option<f32>,
    pub friction_rule: Option<Combine>,
    pub restitution_rule: Option<Combine>,
}

/// What few colliders have. It is kept apart, so that the others take no memory for it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ColliderExtras {
    /// In m/s, along the body's axes.
    pub surface_velocity: Vec3,
    /// In m/s. It may be infinite.
    pub minimum_hit_speed: Option<f32>,
}

/// A collider of an enabled body.
#[derive(Clone, Debug)]
#[repr(C)] // What each contact needs comes first.
pub(crate) struct ColliderParams {
    /// With the body's scale and mesh strategy applied.
    pub shape: Shape,
    pub surface: Surface,
    pub sensor: bool,
    /// Whether its contacts go to the hook.
    pub hooked: bool,
    /// `None` if they all have their defaults.
    pub extras: Option<Arc<ColliderExtras>>,
    /// In the body's frame.
    pub pose: Pose,
    /// Its `owner` is the body's index.
    pub filter: ProxyFilter,
}

impl ColliderParams {
    #[inline]
    pub fn minimum_hit_speed(&self) -> Option<f32> {
        self.extras.as_ref()?.minimum_hit_speed
    }

    /// In m/s, along the body's axes.
    #[inline]
    pub fn surface_velocity(&self) -> Vec3 {
        self.extras.as_ref().map_or(Vec3::ZERO, |extras| extras.surface_velocity)
    }
}

/// A joint between enabled bodies, or a body and the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct JointParams<'a> {
    /// `None` is the world.
    pub bodies: [Option<u32>; 2],
    /// Each frame in its body's frame, or in the world's.
    pub frames: [WorldPose; 2],
    pub spec: JointSpec<'a>,
    /// The joint breaks above this force in newtons, which may be infinite.
    pub break_force: f32,
    /// The same for torque, in newton metres.
    pub break_torque: f32,
}
