//! The settings of a character that its body does not keep, in one list.

use std::f32::consts::FRAC_PI_2;

use drystone_geom::math;
use glam::{Quat, Vec3};

use crate::Error;
use crate::desc::check;
use crate::tolerances::OPPOSITE_COSINE;

/// Calls a macro with the list of settings, each as `name(argument of its builder): type = default`.
///
/// The descriptor, the stored record and the world file's entry are all made from this list. So a further setting needs
/// an entry here, and a check in [`CharacterSettings::checked`].
macro_rules! with_settings {
    ($define:ident) => {
        $define! {
            /// Of any length but zero. Gravity pulls the character the other way, whichever way it pulls bodies. By default +Y.
            up(impl Into<glam::Vec3>): glam::Vec3 = glam::Vec3::Y,
            /// The gap that it keeps from everything, in metres. By default 0.01.
            skin(f32): f32 = 0.01,
            /// The highest step that it climbs, in metres. By default 0.3.
            step_height(f32): f32 = 0.3,
            /// The steepest slope that it stands on and climbs, in radians. By default 45°.
            slope_limit(f32): f32 = std::f32::consts::FRAC_PI_4,
            /// The deepest drop that it keeps to the ground over, in metres. By default 0.3.
            snap_distance(f32): f32 = 0.3,
            /// Multiplies the strength of the world's gravity. With no gravity it flies. By default 1.
            gravity_scale(f32): f32 = 1.0,
            /// In kilograms: what it weighs on a dynamic body that it stands on, and its mass when it is pushed or has
            /// toppled. By default 70.
            mass(f32): f32 = 70.0,
            /// The most force with which it pushes dynamic bodies, in newtons. By default 500.
            push_force(f32): f32 = 500.0,
            /// Whether dynamic bodies push and throw it, as they would a body of its mass. By default they bounce off it
            /// as off a wall.
            pushable(bool): bool = false,
            /// The coefficient of friction with which the feet of a pushable character resist a push. By default 0.8.
            traction(f32): f32 = 0.8,
        }
    };
}
pub(super) use with_settings;

macro_rules! define_settings {
    ($($(#[doc = $doc:literal])* $name:ident($argument:ty): $type:ty = $default:expr,)*) => {
        /// Once it is [`checked`](Self::checked), `up` has unit length.
        #[derive(Clone, Copy, Debug, PartialEq, crate::hash::StateHash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default, deny_unknown_fields))]
        pub(crate) struct CharacterSettings {
            $(pub $name: $type,)*
        }

        impl Default for CharacterSettings {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }
    };
}
with_settings!(define_settings);

impl CharacterSettings {
    /// With `up` made unit.
    pub fn checked(self) -> Result<Self, Error> {
        let length = |field, value: f32, least: f32| {
            check::require(field, value, (least..=1000.0).contains(&value), format_args!("from {least} to 1000"))
        };
        let unit = drystone_geom::Ray::new(Vec3::ZERO, self.up, 0.0).map(|ray| ray.direction);
        check::require("up", self.up, unit.is_some(), "finite and not zero")?;
        length("skin", self.skin, 1e-4)?;
        length("stepHeight", self.step_height, 0.0)?;
        length("snapDistance", self.snap_distance, 0.0)?;
        let in_range = (0.0..FRAC_PI_2).contains(&self.slope_limit);
        check::require("slopeLimit", self.slope_limit, in_range, "in radians, from 0 to under π/2")?;
        check::non_negative("gravityScale", self.gravity_scale)?;
        check::non_negative("mass", self.mass)?;
        check::require("mass", self.mass, self.mass > 0.0 || !self.pushable, "above 0 for a pushable character")?;
        check::cap("pushForce", self.push_force)?;
        check::non_negative("traction", self.traction)?;
        Ok(Self { up: unit.unwrap_or(Vec3::Y), ..self })
    }

    /// The part of a vector that is across `up`.
    pub(super) fn level(&self, vector: Vec3) -> Vec3 {
        vector - self.up * vector.dot(self.up)
    }

    /// The rotation of a character with this heading.
    pub(super) fn rotation(&self, heading: f32) -> Quat {
        math::normalize(math::compose(arc(Vec3::Y, self.up), math::from_rotation_vector(Vec3::Y * heading)))
    }

    pub(super) fn heading(&self, rotation: Quat) -> f32 {
        twist(math::compose(arc(Vec3::Y, self.up).conjugate(), rotation), Vec3::Y)
    }
}

/// The least turn from one unit vector to another.
pub(super) fn arc(from: Vec3, to: Vec3) -> Quat {
    let half = (from + to).try_normalize().filter(|_| from.dot(to) > -OPPOSITE_COSINE);
    let half = half.unwrap_or_else(|| from.any_orthonormal_vector());
    let axis = from.cross(half);
    math::normalize(Quat::from_xyzw(axis.x, axis.y, axis.z, from.dot(half)))
}

/// The part of a rotation that is about a unit axis, from -π to π.
pub(super) fn twist(rotation: Quat, axis: Vec3) -> f32 {
    2.0 * libm::atan2f(rotation.xyz().dot(axis) * 1f32.copysign(rotation.w), rotation.w.abs())
}
