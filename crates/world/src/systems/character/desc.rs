use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use drystone_geom::math;
use drystone_shapes::query::as_convex;
use glam::{DVec3, Quat, Vec3};

use crate::desc::{builders, check, position_builders};
use crate::tolerances::OPPOSITE_COSINE;
use crate::{Error, Filter, Shape};

crate::format::scene_object! {
    #[json(expecting = "a character", default = CharacterDesc::new(Shape::sphere(1.0).expect("it is valid")))]
    /// What a character is made from. The defaults suit a person.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let climber = CharacterDesc::new(Shape::capsule(0.3, 1.2)?).position([0.0, 1.0, 0.0]).step_height(0.5);
    /// let error = World::new().add_character(climber.skin(-1.0)).unwrap_err();
    /// assert!(error.to_string().starts_with("skin: "));
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct CharacterDesc {
        /// Any one convex shape. Its Y axis is turned to `up`.
        #[json(required)]
        pub shape: Shape => Linked,
        /// Of the shape's origin, in metres: the middle of a capsule, not its foot.
        pub position: DVec3,
        /// The turn about `up`, in radians. A turning platform adds to it.
        pub heading: f32,
        /// Of any length but zero. Gravity pulls the character the other way, whichever way it pulls bodies. By default +Y.
        pub up: Vec3,
        /// The gap that it keeps from everything, in metres. By default 0.01.
        pub skin: f32,
        /// The highest step that it climbs, in metres. By default 0.3.
        pub step_height: f32,
        /// The steepest slope that it stands on and climbs, in radians. By default 45°.
        pub slope_limit: f32,
        /// The deepest drop that it keeps to the ground over, in metres. By default 0.3.
        pub snap_distance: f32,
        /// Multiplies the strength of the world's gravity. With no gravity it flies. By default 1.
        pub gravity_scale: f32,
        /// What it weighs on a dynamic body that it stands on, in kilograms. By default 70.
        pub mass: f32,
        /// The most force with which it pushes dynamic bodies, in newtons. By default 500.
        pub push_force: f32,
        /// What it meets, and the layers that queries and sensors see it in.
        pub filter: Filter => Linked,
        /// Its body's user data.
        pub user_data: u64,
    }
}

/// The settings that are not kept by the character's body.
#[derive(Clone, Copy, Debug, PartialEq, crate::hash::StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(crate) struct CharacterSettings {
    /// Unit length.
    pub up: Vec3,
    pub skin: f32,
    pub step_height: f32,
    pub slope_limit: f32,
    pub snap_distance: f32,
    pub gravity_scale: f32,
    pub mass: f32,
    pub push_force: f32,
}

impl CharacterDesc {
    /// A character of this shape at the origin.
    pub fn new(shape: Shape) -> Self {
        let CharacterSettings { up, skin, step_height, slope_limit, snap_distance, gravity_scale, mass, push_force } =
            CharacterSettings::DEFAULT;
        let (position, heading, filter, user_data) = (DVec3::ZERO, 0.0, Filter::default(), 0);
        Self {
            shape,
            position,
            heading,
            up,
            skin,
            step_height,
            slope_limit,
            snap_distance,
            gravity_scale,
            mass,
            push_force,
            filter,
            user_data,
        }
    }

    builders!(heading: f32, up: impl Into<Vec3>, skin: f32, step_height: f32, slope_limit: f32, snap_distance: f32);
    builders!(gravity_scale: f32, mass: f32, push_force: f32, filter: Filter, user_data: u64);

    position_builders!(position, position_f64);

    /// Checks every field, as a world does before it takes them.
    pub fn validate(&self) -> Result<(), Error> {
        self.tuning().map(drop)
    }

    pub(super) fn tuning(&self) -> Result<CharacterSettings, Error> {
        check_shape(&self.shape)?;
        check::position("position", self.position)?;
        check::number("heading", self.heading)?;
        let &Self { up, skin, step_height, slope_limit, snap_distance, gravity_scale, mass, push_force, .. } = self;
        CharacterSettings { up, skin, step_height, slope_limit, snap_distance, gravity_scale, mass, push_force }
            .checked()
    }
}

impl CharacterSettings {
    pub const DEFAULT: Self = Self {
        up: Vec3::Y,
        skin: 0.01,
        step_height: 0.3,
        slope_limit: FRAC_PI_4,
        snap_distance: 0.3,
        gravity_scale: 1.0,
        mass: 70.0,
        push_force: 500.0,
    };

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
        check::cap("pushForce", self.push_force)?;
        Ok(Self { up: unit.unwrap_or(Vec3::Y), ..self })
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

pub(super) fn check_shape(shape: &Shape) -> Result<(), Error> {
    check::require("shape", shape.shape_type(), as_convex(shape).is_some(), "one convex shape").map(drop)
}
