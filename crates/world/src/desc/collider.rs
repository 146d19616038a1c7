use std::sync::Arc;

use drystone_shapes::{Shape, ShapeDesc};
use glam::{Quat, Vec3};

use super::{Combine, Filter, check};
use crate::Error;
use crate::hash::StateHash;

/// Where a descriptor gets a shape from. A [`Shape`], a [`ShapeDesc`] and a name each convert into one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ShapeSource {
    /// A shape that is already built, and is shared.
    Built(Shape),
    /// A shape that is built when the body is added.
    Described(Arc<ShapeDesc>),
    /// One of the [`shapes`](crate::WorldDesc::shapes) of the [`WorldDesc`](crate::WorldDesc) that holds the body.
    Named(Box<str>),
}

impl From<Shape> for ShapeSource {
    fn from(shape: Shape) -> Self {
        Self::Built(shape)
    }
}

impl From<&Shape> for ShapeSource {
    fn from(shape: &Shape) -> Self {
        Self::Built(shape.clone())
    }
}

impl From<ShapeDesc> for ShapeSource {
    fn from(desc: ShapeDesc) -> Self {
        Self::Described(Arc::new(desc))
    }
}

impl From<&str> for ShapeSource {
    fn from(name: &str) -> Self {
        Self::Named(name.into())
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "a collider", default = Self::new(""))]
    /// A shape on a body, with its own place and surface. What it leaves unset is the body's, or else the world's.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let head = ColliderDesc::new(Shape::cuboid([0.2, 0.1, 0.1])?).position([0.0, 0.4, 0.0]).density(7800.0);
    /// let hammer = BodyDesc::dynamic(Shape::cylinder(0.02, 0.8)?).collider(head);
    /// World::new().add_body(hammer)?;
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct ColliderDesc {
        /// For messages and for finding it again.
        #[state_hash(skip)]
        pub name: Option<String>,
        /// Its shape, before the body's scale.
        #[json(required)]
        #[state_hash(skip)]
        pub shape: ShapeSource,
        /// In the body's frame, in metres, before the body's scale.
        pub position: Vec3,
        /// In the body's frame.
        pub rotation: Quat,
        /// In kg/m³.
        pub density: Option<f32>,
        /// The coefficient of friction, 0 or more.
        pub friction: Option<f32>,
        /// The share of its speed that a body keeps in a bounce, 0 or more.
        pub restitution: Option<f32>,
        /// The torque that resists rolling, as a share of the normal force times the radius.
        pub rolling_resistance: Option<f32>,
        /// How its friction combines with the other side's.
        pub friction_combine: Option<Combine>,
        /// How its restitution combines with the other side's.
        pub restitution_combine: Option<Combine>,
        /// Makes it a conveyor: friction acts as if its surface ran at this velocity, in m/s along the collider's axes.
        pub surface_velocity: Option<Vec3>,
        /// See [`Filter::layers`](Filter#structfield.layers).
        pub layers: Option<u64>,
        /// See [`Filter::collides_with`](Filter#structfield.collides_with).
        pub collides_with: Option<u64>,
        /// See [`Filter::ignores`](Filter#structfield.ignores).
        pub ignores: Option<u64>,
        /// See [`Filter::group`](Filter#structfield.group).
        pub group: Option<u32>,
        /// A sensor reports overlaps, pushes nothing and weighs nothing.
        pub sensor: Option<bool>,
        /// Whether its contacts go through the hook that is lent to a step.
        pub contact_hook: Option<bool>,
        /// Its impacts at this speed or more are reported as [`Hit`](crate::EventKind::Hit)s, in m/s, whatever the world's
        /// setting. It may be infinite. If both sides name a speed, the lower one counts.
        pub minimum_hit_speed: Option<f32>,
        /// A disabled collider meets nothing, is found by no query and weighs nothing.
        pub enabled: bool,
        /// Yours, reported with its events.
        #[state_hash(skip)]
        pub user_data: Option<u64>,
    }
}

impl ColliderDesc {
    /// A collider at the body's origin, with all else left to the body.
    pub fn new(shape: impl Into<ShapeSource>) -> Self {
        Self {
            name: None,
            shape: shape.into(),
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            density: None,
            friction: None,
            restitution: None,
            rolling_resistance: None,
            friction_combine: None,
            restitution_combine: None,
            surface_velocity: None,
            layers: None,
            collides_with: None,
            ignores: None,
            group: None,
            sensor: None,
            contact_hook: None,
            minimum_hit_speed: None,
            enabled: true,
            user_data: None,
        }
    }

    /// Sets [`name`](#structfield.name).
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    builders! {
        position: impl Into<Vec3>,
        rotation: Quat,
        density: f32,
        friction: f32,
        restitution: f32,
        rolling_resistance: f32,
        friction_combine: Combine,
        restitution_combine: Combine,
        layers: u64,
        collides_with: u64,
        ignores: u64,
        group: u32,
        sensor: bool,
        contact_hook: bool,
        minimum_hit_speed: f32,
        enabled: bool,
        user_data: u64,
    }

    /// Sets [`surface_velocity`](#structfield.surface_velocity).
    #[must_use]
    pub fn surface_velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { surface_velocity: Some(velocity.into()), ..self }
    }

    /// Sets the three masks and the group.
    #[must_use]
    pub fn filter(self, filter: Filter) -> Self {
        self.layers(filter.layers).collides_with(filter.collides_with).ignores(filter.ignores).group(filter.group)
    }

    /// Checks every value but the shape, which is checked when it is built.
    pub fn validate(&self) -> Result<(), Error> {
        check::offset("position", self.position)?;
        check::rotation("rotation", self.rotation)?;
        check::optional("density", self.density, check::positive)?;
        check::optional("friction", self.friction, check::non_negative)?;
        check::optional("restitution", self.restitution, check::non_negative)?;
        check::optional("rollingResistance", self.rolling_resistance, check::non_negative)?;
        check::optional("surfaceVelocity", self.surface_velocity, check::vector)?;
        check::optional("minimumHitSpeed", self.minimum_hit_speed, check::cap)?;
        Ok(())
    }
}

impl<T: Into<ShapeSource>> From<T> for ColliderDesc {
    fn from(shape: T) -> Self {
        Self::new(shape)
    }
}
