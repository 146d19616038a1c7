//! What a joint does along its axes. The coordinates are those of the second frame seen from the first, and are
//! zero where the two coincide.

use glam::{Quat, Vec3};

use super::check;
use crate::Error;
use crate::hash::StateHash;

drystone_shapes::json_object! {
    #[json(expecting = "a limit", default = Self::linear([], f32::NEG_INFINITY, f32::INFINITY))]
    /// Keeps a joint's coordinate, or a distance or angle over several axes, within a range.
    ///
    /// | Axes | Linear | Angular |
    /// |---|---|---|
    /// | one | the signed offset along it | the twist about it, which may span several turns |
    /// | two | the distance from the third axis | the angle between the frames' third axes |
    /// | three | the distance between the origins | the whole angle between the frames |
    #[derive(Clone, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct Limit {
        /// One to three of 0, 1 and 2: the X, Y and Z of the first frame.
        #[json(required)]
        pub axes: Vec<u8>,
        /// Whether it bounds an angle, in radians, and not a length, in metres.
        pub angular: bool,
        /// The lower bound, which may be −infinity.
        pub minimum: f32,
        /// The upper bound, which may be infinity.
        pub maximum: f32,
        /// Makes the limit a spring that acts outside the range, in N/m or N·m/rad. Without it the limit is hard.
        pub stiffness: Option<f32>,
        /// Of that spring, in N·s/m or N·m·s/rad.
        pub damping: f32,
    }
}

impl Limit {
    /// A hard limit on a length. An equal minimum and maximum lock it.
    pub fn linear(axes: impl Into<Vec<u8>>, minimum: f32, maximum: f32) -> Self {
        Self { axes: axes.into(), angular: false, minimum, maximum, stiffness: None, damping: 0.0 }
    }

    /// A hard limit on an angle. An equal minimum and maximum lock it.
    pub fn angular(axes: impl Into<Vec<u8>>, minimum: f32, maximum: f32) -> Self {
        Self { angular: true, ..Self::linear(axes, minimum, maximum) }
    }

    builders!(stiffness: f32, damping: f32);

    /// Checks every value.
    pub fn validate(&self) -> Result<(), Error> {
        if self.axes.is_empty() {
            return Err(Error::invalid("axes", "must list one to three of 0, 1 and 2, but is empty"));
        }
        for (at, &axis) in self.axes.iter().enumerate() {
            check_axis("axes", axis)?;
            if self.axes[..at].contains(&axis) {
                return Err(Error::invalid("axes", format_args!("lists axis {axis} twice")));
            }
        }
        if self.minimum != f32::NEG_INFINITY {
            check::number("minimum", self.minimum)?;
        }
        if self.maximum != f32::INFINITY {
            check::number("maximum", self.maximum)?;
        }
        let in_order = self.minimum <= self.maximum;
        check::require("minimum", self.minimum, in_order, format_args!("at most the maximum, {}", self.maximum))?;
        check::optional("stiffness", self.stiffness, check::gain)?;
        check::gain("damping", self.damping).map(drop)
    }
}

fn check_axis(field: &str, axis: u8) -> Result<u8, Error> {
    check::require(field, axis, axis < 3, "0, 1 or 2")
}

/// What a [`Drive`]'s gains produce.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub enum DriveMode {
    /// A force or torque.
    #[default]
    Force,
    /// An acceleration, so that the same gains suit any mass.
    Acceleration,
}
drystone_shapes::json_enum!(DriveMode);

drystone_shapes::json_object! {
    #[json(expecting = "a drive", default = Self::linear(0))]
    /// A motor or spring on one axis of a joint, or on its length. It gives
    /// `stiffness × (position_target − position) + damping × (velocity_target − velocity)`, and is stable at any gain.
    #[derive(Clone, Copy, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct Drive {
        /// 0, 1 or 2: the X, Y or Z of the first frame.
        #[json(required if |drive: &Self| !drive.distance, r#"a drive needs an "axis", or "distance": true"#)]
        pub axis: u8,
        /// Whether it turns about the axis, and does not push along it.
        pub angular: bool,
        /// Whether it acts on the distance between the frames' origins, in place of an axis.
        pub distance: bool,
        /// What the gains produce.
        pub mode: DriveMode,
        /// In metres or radians.
        pub position_target: f32,
        /// In m/s or rad/s.
        pub velocity_target: f32,
        /// The gain on position, in force mode in N/m or N·m/rad.
        pub stiffness: f32,
        /// The gain on velocity, in force mode in N·s/m or N·m·s/rad.
        pub damping: f32,
        /// In N or N·m. By default infinity.
        pub maximum_force: f32,
    }
}

impl Drive {
    /// A drive along an axis, with its targets and gains at 0.
    pub fn linear(axis: u8) -> Self {
        Self {
            axis,
            angular: false,
            distance: false,
            mode: DriveMode::Force,
            position_target: 0.0,
            velocity_target: 0.0,
            stiffness: 0.0,
            damping: 0.0,
            maximum_force: f32::INFINITY,
        }
    }

    /// A drive about an axis, with its targets and gains at 0.
    pub fn angular(axis: u8) -> Self {
        Self { angular: true, ..Self::linear(axis) }
    }

    /// A drive on the distance between the frames' origins, with its targets and gains at 0: a winch or a hydraulic
    /// cylinder. On a [rope](crate::JointDesc::rope) it only pulls.
    pub fn distance() -> Self {
        Self { distance: true, ..Self::linear(0) }
    }

    builders! {
        mode: DriveMode,
        position_target: f32,
        velocity_target: f32,
        stiffness: f32,
        damping: f32,
        maximum_force: f32,
    }

    /// Checks every value.
    pub fn validate(&self) -> Result<(), Error> {
        check_axis("axis", self.axis)?;
        if self.distance && (self.angular || self.axis != 0) {
            return Err(Error::invalid("distance", "a drive on the distance has no axis and is not angular"));
        }
        check::number("positionTarget", self.position_target)?;
        check::number("velocityTarget", self.velocity_target)?;
        check::gain("stiffness", self.stiffness)?;
        check::gain("damping", self.damping)?;
        check::cap("maximumForce", self.maximum_force).map(drop)
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "a rotation drive", default = Self::default())]
    /// A muscle: a spring and a damper that turn a joint's second frame to a whole rotation in its first, by the shortest
    /// way. It is stable at any gain.
    #[derive(Clone, Copy, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct RotationDrive {
        /// What the gains produce.
        pub mode: DriveMode,
        /// The second frame's rotation in the first frame.
        pub rotation_target: Quat,
        /// The second frame's angular velocity relative to the first, along the first frame's axes, in rad/s. It is exact
        /// at the rotation target. Away from that, it is the rate of change of the rotation vector from the target.
        pub angular_velocity_target: Vec3,
        /// The gain on the angle that is left, in force mode in N·m/rad.
        pub stiffness: f32,
        /// The gain on angular velocity, in force mode in N·m·s/rad.
        pub damping: f32,
        /// One cap for all directions, in N·m. By default infinity.
        pub maximum_torque: f32,
    }
}

impl Default for RotationDrive {
    fn default() -> Self {
        Self {
            mode: DriveMode::Force,
            rotation_target: Quat::IDENTITY,
            angular_velocity_target: Vec3::ZERO,
            stiffness: 0.0,
            damping: 0.0,
            maximum_torque: f32::INFINITY,
        }
    }
}

impl RotationDrive {
    /// A drive with these gains, which holds the two frames together.
    pub fn new(stiffness: f32, damping: f32) -> Self {
        Self { stiffness, damping, ..Self::default() }
    }

    builders! {
        mode: DriveMode,
        rotation_target: Quat,
        angular_velocity_target: impl Into<Vec3>,
        stiffness: f32,
        damping: f32,
        maximum_torque: f32,
    }

    /// Checks every value.
    pub fn validate(&self) -> Result<(), Error> {
        check::rotation("rotationTarget", self.rotation_target)?;
        check::vector("angularVelocityTarget", self.angular_velocity_target)?;
        check::gain("stiffness", self.stiffness)?;
        check::gain("damping", self.damping)?;
        check::cap("maximumTorque", self.maximum_torque).map(drop)
    }
}
