use std::f32::consts::TAU;

use super::Term;
use crate::desc::{builders, check};
use crate::{Error, JointHandle, JointId, Limit};

drystone_shapes::json_object! {
    #[json(expecting = "a coupled joint", default = Self::new(0, 1.0))]
    /// One coordinate of a joint, and its factor in a coupling.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct CoupledJoint {
        /// The joint.
        #[json(required)]
        pub joint: JointId,
        /// What its coordinate is multiplied by. It must not be 0. By default 1.
        pub factor: f32,
        /// Whether the coordinate is an angle, and not an offset. By default it is a hinge's angle, or a slider's offset.
        pub angular: Option<bool>,
        /// 0, 1 or 2. By default the one axis that the joint leaves free.
        pub axis: Option<u8>,
    }
}

impl CoupledJoint {
    /// A hinge's angle or a slider's offset, times a factor.
    pub fn new(joint: impl Into<JointId>, factor: f32) -> Self {
        Self { joint: joint.into(), factor, angular: None, axis: None }
    }

    builders!(angular: bool, axis: u8);

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let holds = (1e-9..=1e9).contains(&self.factor.abs());
        check::require("factor", self.factor, holds, "from 1e-9 to 1e9 in magnitude")?;
        self.axis.map(|axis| check::require("axis", axis, axis < 3, "0, 1 or 2")).transpose().map(drop)
    }

    /// Checks its values, and finds the coordinate that it means among a joint's limits.
    pub(crate) fn coordinate(&self, limits: &[Limit]) -> Result<(bool, u8), Error> {
        self.validate()?;
        let free = |angular: bool| {
            let is_lock =
                |limit: &&Limit| limit.minimum >= limit.maximum || (limit.axes.len() > 1 && limit.maximum <= 0.0);
            let locks =
                limits.iter().filter(|limit| limit.angular == angular && limit.stiffness.is_none()).filter(is_lock);
            let mut free = (0..3).filter(|axis| !locks.clone().any(|limit| limit.axes.contains(axis)));
            free.next().filter(|_| free.next().is_none())
        };
        let angular = self.angular.unwrap_or(free(true).is_some());
        let problem =
            "the joint is no hinge or slider, so say which coordinate is meant, with \"axis\" and \"angular\"";
        Ok((angular, self.axis.or(free(angular)).ok_or_else(|| Error::invalid("axis", problem))?))
    }

    pub(super) fn term(&self, joint: JointHandle, limits: &[Limit]) -> Result<Term, Error> {
        self.coordinate(limits).map(|(angular, axis)| Term { joint, factor: self.factor, angular, axis })
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "a coupling", default = Self::gear(0, 0, 1.0))]
    /// Ties the coordinates of two joints together: the sum of each factor times its coordinate stays as it is when the
    /// coupling is added.
    ///
    /// ```
    /// use drystone::CouplingDesc;
    /// use drystone::prelude::*;
    ///
    /// let mut world = World::new();
    /// let mut axle = |x: f32| {
    ///     let disc = world.add_body(BodyDesc::dynamic(Shape::cylinder(0.2, 0.05)?).position([x, 0.0, 0.0]))?;
    ///     world.add_joint(JointDesc::hinge(Attachment::WORLD, disc).axis(Vec3::Y))
    /// };
    /// let (pinion, wheel) = (axle(0.0)?, axle(1.0)?);
    /// world.add_coupling(CouplingDesc::gear(pinion, wheel, 3.0))?;
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct CouplingDesc {
        /// One joint.
        #[json(required)]
        pub first: CoupledJoint,
        /// The other. It may be the same joint, with another coordinate.
        #[json(required)]
        pub second: CoupledJoint,
    }
}

impl CouplingDesc {
    /// A coupling of any two coordinates.
    pub fn new(first: CoupledJoint, second: CoupledJoint) -> Self {
        Self { first, second }
    }

    /// Two hinges in mesh: the first turns `ratio` times as fast as the second, and the other way.
    pub fn gear(first: impl Into<JointId>, second: impl Into<JointId>, ratio: f32) -> Self {
        Self::new(CoupledJoint::new(first, 1.0), CoupledJoint::new(second, ratio))
    }

    /// Two hinges with a belt or a chain: the first turns `ratio` times as fast as the second, and the same way.
    pub fn belt(first: impl Into<JointId>, second: impl Into<JointId>, ratio: f32) -> Self {
        Self::gear(first, second, -ratio)
    }

    /// A hinge that moves a slider by `radius` metres for each radian.
    pub fn rack(pinion: impl Into<JointId>, rack: impl Into<JointId>, radius: f32) -> Self {
        Self::new(CoupledJoint::new(pinion, radius).angular(true), CoupledJoint::new(rack, -1.0).angular(false))
    }

    /// A hinge that moves a slider by `lead` metres for each whole turn. The two may be one joint that both turns and
    /// slides.
    pub fn screw(turning: impl Into<JointId>, sliding: impl Into<JointId>, lead: f32) -> Self {
        Self::rack(turning, sliding, lead / TAU)
    }

    /// A joint that moves `multiplier` times as far as another, as a gripper's second finger does.
    pub fn mimic(leader: impl Into<JointId>, follower: impl Into<JointId>, multiplier: f32) -> Self {
        Self::new(CoupledJoint::new(leader, multiplier), CoupledJoint::new(follower, -1.0))
    }
}
