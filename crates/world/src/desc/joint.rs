use drystone_geom::math;
use glam::{DVec3, Quat, Vec3};

use super::{Attachment, Drive, Limit, RotationDrive, Space, check};
use crate::Error;
use crate::hash::StateHash;

const ALL_AXES: [u8; 3] = [0, 1, 2];

drystone_shapes::json_object! {
    #[json(expecting = "a joint", default = Self::new(Attachment::default(), Attachment::default()))]
    /// All that a joint is made from: two frames, and the limits and drives between them. What is not limited is free.
    ///
    /// Hinges, sliders and twists use axis 0, the frames' X, which [`axis`](Self::axis) points where you like.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let mut world = World::new();
    /// let door = world.add_body(BodyDesc::dynamic(Shape::cuboid([1.0, 2.0, 0.05])?).position([0.5, 1.0, 0.0]))?;
    /// world.add_joint(
    ///     JointDesc::hinge(Attachment::WORLD, door)
    ///         .anchor([0.0, 1.0, 0.0])
    ///         .axis([0.0, 1.0, 0.0])
    ///         .limit(Limit::angular([0], 0.0, 1.6))
    ///         .drive(Drive::angular(0).stiffness(20.0).damping(10.0)),
    /// )?;
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct JointDesc {
        /// For finding it again.
        #[state_hash(skip)]
        pub name: Option<String>,
        /// The frame whose axes the limits and drives use.
        #[state_hash(skip)]
        pub first: Attachment,
        /// The other frame.
        #[state_hash(skip)]
        pub second: Attachment,
        /// All of them hold at once.
        pub limits: Vec<Limit>,
        /// All of them act at once.
        pub drives: Vec<Drive>,
        /// Acts on the whole rotation between the frames, along with the other drives.
        pub rotation_drive: Option<RotationDrive>,
        /// Whether the two bodies collide with each other. By default they do not.
        pub collide_connected: bool,
        /// A disabled joint does nothing.
        pub enabled: bool,
        /// Above this force in any substep, in N, the joint breaks: it is disabled, with an event. By default infinity.
        pub break_force: f32,
        /// Likewise for its torque, in N·m.
        pub break_torque: f32,
        /// About the angle that a hinge starts at, in radians. The poses give all of it but the whole turns, which
        /// otherwise are the fewest that bring it within its range.
        pub hinge_angle: Option<f32>,
        /// Yours.
        #[state_hash(skip)]
        pub user_data: u64,
    }
}

impl JointDesc {
    /// The most limits, and the most drives, that one joint can have.
    pub const MAX_PARTS: usize = 64;

    /// A joint that limits nothing yet.
    pub fn new(first: impl Into<Attachment>, second: impl Into<Attachment>) -> Self {
        Self {
            name: None,
            first: first.into(),
            second: second.into(),
            limits: Vec::new(),
            drives: Vec::new(),
            rotation_drive: None,
            collide_connected: false,
            enabled: true,
            break_force: f32::INFINITY,
            break_torque: f32::INFINITY,
            hinge_angle: None,
            user_data: 0,
        }
    }

    /// A weld.
    pub fn fixed(first: impl Into<Attachment>, second: impl Into<Attachment>) -> Self {
        Self::ball(first, second).limit(Limit::angular(ALL_AXES, 0.0, 0.0))
    }

    /// The frames share their origin and turn freely.
    pub fn ball(first: impl Into<Attachment>, second: impl Into<Attachment>) -> Self {
        Self::new(first, second).limit(Limit::linear(ALL_AXES, 0.0, 0.0))
    }

    /// The frames share their origin and turn only about axis 0.
    pub fn hinge(first: impl Into<Attachment>, second: impl Into<Attachment>) -> Self {
        Self::ball(first, second).limit(Limit::angular([1, 2], 0.0, 0.0))
    }

    /// The frames move only along axis 0, and do not turn.
    pub fn slider(first: impl Into<Attachment>, second: impl Into<Attachment>) -> Self {
        Self::new(first, second).limit(Limit::linear([1, 2], 0.0, 0.0)).limit(Limit::angular(ALL_AXES, 0.0, 0.0))
    }

    /// A shoulder or hip: the frames share their origin, their axes 0 stay within `swing` of each other, and the
    /// twist about them stays within ±`twist`, both in radians.
    pub fn swing_twist(first: impl Into<Attachment>, second: impl Into<Attachment>, swing: f32, twist: f32) -> Self {
        Self::ball(first, second).limit(Limit::angular([1, 2], 0.0, swing)).limit(Limit::angular([0], -twist, twist))
    }

    /// A rod: the ends stay `length` metres apart. An end given as a bare body is at its origin.
    pub fn distance(first: impl Into<Attachment>, second: impl Into<Attachment>, length: f32) -> Self {
        Self::with_length_limit(first.into(), second.into(), Limit::linear(ALL_AXES, length, length))
    }

    /// The ends stay at most `length` metres apart. An end given as a bare body is at its origin.
    pub fn rope(first: impl Into<Attachment>, second: impl Into<Attachment>, length: f32) -> Self {
        Self::with_length_limit(first.into(), second.into(), Limit::linear(ALL_AXES, 0.0, length))
    }

    /// A spring of `rest_length` metres, with its stiffness in N/m and damping in N·s/m. An end given as a bare
    /// body is at its origin.
    pub fn spring(
        first: impl Into<Attachment>,
        second: impl Into<Attachment>,
        rest_length: f32,
        stiffness: f32,
        damping: f32,
    ) -> Self {
        let limit = Limit::linear(ALL_AXES, rest_length, rest_length).stiffness(stiffness).damping(damping);
        Self::with_length_limit(first.into(), second.into(), limit)
    }

    fn with_length_limit(mut first: Attachment, mut second: Attachment, limit: Limit) -> Self {
        for end in [&mut first, &mut second] {
            if end.space == Space::Matched && end.body.is_some() {
                end.space = Space::Body;
            }
        }
        Self::new(first, second).limit(limit)
    }

    /// Puts both ends at a point in the world, as the bodies stand when the joint is added.
    #[must_use]
    pub fn anchor(self, point: impl Into<Vec3>) -> Self {
        self.anchor_f64(point.into().as_dvec3())
    }

    /// [`anchor`](Self::anchor) in double precision.
    #[must_use]
    pub fn anchor_f64(mut self, point: impl Into<DVec3>) -> Self {
        let point = point.into();
        for end in [&mut self.first, &mut self.second] {
            (end.position, end.space) = (point, Space::World);
        }
        self
    }

    /// Points axis 0 of both ends along a direction: in the body's frame for an end that was placed in it, and
    /// otherwise in the world. A zero direction is refused when the joint is added.
    #[must_use]
    pub fn axis(mut self, direction: impl Into<Vec3>) -> Self {
        let rotation = rotation_from_x(direction.into());
        (self.first.rotation, self.second.rotation) = (rotation, rotation);
        self
    }

    /// Adds a limit.
    #[must_use]
    pub fn limit(mut self, limit: Limit) -> Self {
        self.limits.push(limit);
        self
    }

    /// Adds a drive.
    #[must_use]
    pub fn drive(mut self, drive: Drive) -> Self {
        self.drives.push(drive);
        self
    }

    /// Sets [`name`](#structfield.name).
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    builders!(rotation_drive: RotationDrive, collide_connected: bool, enabled: bool, break_force: f32, break_torque: f32, hinge_angle: f32, user_data: u64);

    /// Checks every value but the bodies, which are looked up when the joint is added.
    pub fn validate(&self) -> Result<(), Error> {
        self.first.validate().map_err(|error| error.within("first"))?;
        self.second.validate().map_err(|error| error.within("second"))?;
        Self::validate_parts(&self.limits, &self.drives)?;
        self.rotation_drive
            .iter()
            .try_for_each(RotationDrive::validate)
            .map_err(|error| error.within("rotationDrive"))?;
        check::optional("hingeAngle", self.hinge_angle, check::number)?;
        check::cap("breakForce", self.break_force)?;
        check::cap("breakTorque", self.break_torque).map(drop)
    }

    pub(crate) fn validate_parts(limits: &[Limit], drives: &[Drive]) -> Result<(), Error> {
        for (field, count) in [("limits", limits.len()), ("drives", drives.len())] {
            check::require(field, count, count <= Self::MAX_PARTS, format_args!("at most {} long", Self::MAX_PARTS))?;
        }
        check::each("limits", limits, Limit::validate)?;
        check::each("drives", drives, Drive::validate)
    }
}

/// The shortest turn from X to a direction. It is NaN if there is no direction.
pub(crate) fn rotation_from_x(direction: Vec3) -> Quat {
    let unit = direction / direction.abs().max_element();
    let unit = unit / unit.length();
    let sideways = unit.y * unit.y + unit.z * unit.z;
    if unit.x < 0.0 && sideways < 1e-16 {
        return Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    }
    // The quaternion is (X × unit, 1 + x), normalised. Near −X the sum cancels, so it is taken as (1 − x²) / (1 − x).
    let w = if unit.x < 0.0 { sideways / (1.0 - unit.x) } else { 1.0 + unit.x };
    math::normalize(Quat::from_xyzw(0.0, -unit.z, unit.y, w))
}
