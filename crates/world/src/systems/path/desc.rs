use glam::Vec3;

use crate::desc::{builders, check};
use crate::hash::StateHash;
use crate::{Attachment, Error};

/// How a body on a path may turn. The path's own axes are X along it and Y up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub enum PathRotation {
    /// In any way, as a bead or a cable car does.
    #[default]
    Free,
    /// With the path's axes, as a car on a roller coaster does.
    Follow,
    /// With those, and freely about the direction of travel.
    AboutTangent,
    /// With those, and freely about the up direction.
    AboutUp,
    /// Not at all relative to the path's frame, as a lift does.
    Fixed,
}
drystone_shapes::json_enum!(PathRotation);

drystone_shapes::json_object! {
    #[json(expecting = "a path's motor", default = Self::default())]
    /// A motor, a spring or friction along a path. Like a [`Drive`](crate::Drive), it gives
    /// `stiffness × (position_target − distance) + damping × (velocity_target − speed)`, and is stable at any gain.
    #[derive(Clone, Copy, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct PathMotor {
        /// In metres from the path's start. On a closed path it takes the shorter way there.
        pub position_target: f32,
        /// In m/s.
        pub velocity_target: f32,
        /// In N/m.
        pub stiffness: f32,
        /// In N·s/m.
        pub damping: f32,
        /// In N. By default infinity.
        pub maximum_force: f32,
    }
}

impl Default for PathMotor {
    fn default() -> Self {
        Self { position_target: 0.0, velocity_target: 0.0, stiffness: 0.0, damping: 0.0, maximum_force: f32::INFINITY }
    }
}

impl PathMotor {
    /// A motor that holds a speed in m/s with up to a force in N. At a speed of 0 it is dry friction.
    pub fn speed(speed: f32, maximum_force: f32) -> Self {
        Self { velocity_target: speed, damping: 1e12, maximum_force, ..Self::default() }
    }

    builders!(position_target: f32, velocity_target: f32, stiffness: f32, damping: f32, maximum_force: f32);

    /// Checks every value.
    pub fn validate(&self) -> Result<(), Error> {
        check::number("positionTarget", self.position_target)?;
        check::number("velocityTarget", self.velocity_target)?;
        check::non_negative("stiffness", self.stiffness)?;
        check::non_negative("damping", self.damping)?;
        check::cap("maximumForce", self.maximum_force).map(drop)
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "a path", default = Self::new(Attachment::default(), [Vec3::ZERO; 0]))]
    /// A joint that keeps a point of a body on a smooth curve through some points.
    ///
    /// ```
    /// use drystone::prelude::*;
    /// use drystone::{PathDesc, PathMotor, PathRotation};
    ///
    /// let mut world = World::new();
    /// let cart = world.add_body(BodyDesc::dynamic(Shape::cuboid([1.0, 0.5, 0.5])?).mass(50.0))?;
    /// let points = [[0.0, 0.0, 0.0], [5.0, 1.0, 0.0], [10.0, 0.0, 4.0]];
    /// let rail = PathDesc::new(cart, points).rotation(PathRotation::Follow).motor(PathMotor::speed(2.0, 1000.0));
    /// let rail = world.add_path(rail)?;
    /// (0..120).for_each(|_| world.step());
    /// assert!((world.path(rail)?.speed() - 2.0).abs() < 0.01);
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct PathDesc {
        /// The frame that the points are given in, which carries the path. By default the world's.
        pub first: Attachment,
        /// What rides it. Unless it turns freely, this frame's axes are brought to the path's. An end given as a bare body
        /// is at its origin, and keeps the rotation that it has now.
        #[json(required)]
        pub second: Attachment,
        /// At least 2, or 3 if it is closed, in metres.
        #[json(required)]
        pub points: Vec<Vec3>,
        /// The up direction at each point, to bank it. By default it is as near to the first frame's +Y as it can be, and
        /// goes over in a loop.
        pub ups: Vec<Vec3>,
        /// Whether it goes on from the last point to the first. If not, the body stops at its ends.
        pub closed: bool,
        /// How the body may turn. By default freely.
        pub rotation: PathRotation,
        /// What pushes or brakes the body along it.
        pub motor: Option<PathMotor>,
        /// About how many metres along it the body starts, for a path that crosses itself. By default at the nearest place.
        pub distance: Option<f32>,
    }
}

impl PathDesc {
    /// The most points of one path.
    pub const MAX_POINTS: usize = 100_000;

    /// An open path through points in the world.
    pub fn new(body: impl Into<Attachment>, points: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        Self {
            first: Attachment::default(),
            second: body.into(),
            points: points.into_iter().map(Into::into).collect(),
            ups: Vec::new(),
            closed: false,
            rotation: PathRotation::Free,
            motor: None,
            distance: None,
        }
    }

    /// Sets [`ups`](#structfield.ups).
    #[must_use]
    pub fn ups(self, ups: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        Self { ups: ups.into_iter().map(Into::into).collect(), ..self }
    }

    builders!(first: impl Into<Attachment>, closed: bool, rotation: PathRotation, motor: PathMotor, distance: f32);

    /// Checks every value but the bodies, which are looked up when the path is added.
    pub fn validate(&self) -> Result<(), Error> {
        self.first.validate().map_err(|error| error.within("first"))?;
        self.second.validate().map_err(|error| error.within("second"))?;
        let points = &self.points;
        check::length("points", points, 2 + usize::from(self.closed), Self::MAX_POINTS)?;
        check::each("points", points, |&point| check::offset("", point).map(drop))?;
        let next = |at: usize| (at + 1) % points.len();
        if let Some(at) =
            (0..points.len() - usize::from(!self.closed)).find(|&at| points[at].distance(points[next(at)]) < 1e-6)
        {
            let problem =
                format_args!("is the same as point {}; list each point once, also in a closed path", at.min(next(at)));
            return Err(Error::invalid(format_args!("points[{}]", at.max(next(at))), problem));
        }
        let count = self.ups.len();
        check::require(
            "ups",
            count,
            count == 0 || count == points.len(),
            format_args!("empty or {} long, as the points are", points.len()),
        )?;
        check::each("ups", &self.ups, |&up| {
            check::require("", check::vector("", up)?, up != Vec3::ZERO, "a direction").map(drop)
        })?;
        self.motor.iter().try_for_each(PathMotor::validate).map_err(|error| error.within("motor"))?;
        check::optional("distance", self.distance, check::number).map(drop)
    }
}
