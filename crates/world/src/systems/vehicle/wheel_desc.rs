//! What a wheel is made from. Whatever has a unit of mass is by default worked out from the chassis.

use glam::Vec3;

use crate::Error;
use crate::desc::{builders, check};
use crate::hash::StateHash;

drystone_shapes::json_object! {
    #[json(expecting = "a slip curve", default = Self::default())]
    /// A tyre's friction against its slip. It rises along a parabola to its peak, falls in a straight line to that of
    /// sliding, and stays there.
    ///
    /// Along the wheel, slip is the tread's speed over the ground divided by the speed of travel. Across it, it is the
    /// tangent of the slip angle.
    #[derive(Clone, Copy, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct SlipCurve {
        /// The slip at the peak, under the wheel's load at rest. By default 0.12, which is an angle of 7°.
        pub peak_slip: f32,
        /// The friction there, as a multiple of the tyre's. By default 1.
        pub peak: f32,
        /// The slip from which it slides. By default 0.6.
        pub sliding_slip: f32,
        /// The friction from there on, as a multiple of the tyre's. By default 0.8.
        pub sliding: f32,
    }
}

impl Default for SlipCurve {
    fn default() -> Self {
        Self { peak_slip: 0.12, peak: 1.0, sliding_slip: 0.6, sliding: 0.8 }
    }
}

impl SlipCurve {
    builders!(peak_slip: f32, peak: f32, sliding_slip: f32, sliding: f32);

    fn validate(&self) -> Result<(), Error> {
        check::between("peakSlip", self.peak_slip, 1e-3, 10.0)?;
        check::between("peak", self.peak, 1e-3, 100.0)?;
        let holds = self.sliding_slip > self.peak_slip && self.sliding_slip <= 100.0;
        check::require(
            "slidingSlip",
            self.sliding_slip,
            holds,
            format_args!("above the peak slip, {}, and at most 100", self.peak_slip),
        )?;
        check::between("sliding", self.sliding, 1e-3, self.peak).map(drop)
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "a tyre", default = Self::default())]
    /// How a wheel grips. Its two directions share one friction ellipse, so a wheel that spins or locks hardly corners.
    #[derive(Clone, Copy, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct Tyre {
        /// It is combined with the ground's, as a collider's is. By default 1.
        pub friction: f32,
        /// For driving and braking.
        pub along: SlipCurve,
        /// For cornering.
        pub across: SlipCurve,
        /// The force that slows it for each unit of load, unless the ground's is greater. By default 0.
        pub rolling_resistance: f32,
    }
}

impl Default for Tyre {
    fn default() -> Self {
        Self { friction: 1.0, along: SlipCurve::default(), across: SlipCurve::default(), rolling_resistance: 0.0 }
    }
}

impl Tyre {
    builders!(friction: f32, along: SlipCurve, across: SlipCurve, rolling_resistance: f32);

    fn validate(&self) -> Result<(), Error> {
        check::between("friction", self.friction, 0.0, 1e4)?;
        self.along.validate().map_err(|error| error.within("along"))?;
        self.across.validate().map_err(|error| error.within("across"))?;
        check::between("rollingResistance", self.rolling_resistance, 0.0, 100.0).map(drop)
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "a suspension", default = Self::default())]
    /// A wheel's spring and damper, along the chassis's Y. The spring is preloaded with the wheel's share of the weight,
    /// so the wheel is at its `position` while the vehicle stands on level ground.
    #[derive(Clone, Copy, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct Suspension {
        /// How fast its share of the mass bounces, in Hz. By default it suits the wheel: 1.5 for a radius of 0.35 m.
        pub frequency: Option<f32>,
        /// 1 stops a bounce at once. By default 0.5.
        pub damping_ratio: f32,
        /// How far the wheel can rise before a hard stop, in metres. By default 0.6 of its radius.
        pub compression: Option<f32>,
        /// How far it can drop, in metres. By default half its radius.
        pub extension: Option<f32>,
        /// The mass that it is tuned to carry, in kg. By default its share of the chassis's. Set it to allow for a load.
        pub sprung_mass: Option<f32>,
    }
}

impl Default for Suspension {
    fn default() -> Self {
        Self { frequency: None, damping_ratio: 0.5, compression: None, extension: None, sprung_mass: None }
    }
}

impl Suspension {
    builders!(frequency: f32, damping_ratio: f32, compression: f32, extension: f32, sprung_mass: f32);

    fn validate(&self) -> Result<(), Error> {
        self.frequency.map(|frequency| check::between("frequency", frequency, 0.01, 1e3)).transpose()?;
        check::between("dampingRatio", self.damping_ratio, 0.0, 100.0)?;
        for (field, travel) in [("compression", self.compression), ("extension", self.extension)] {
            travel.map(|travel| check::between(field, travel, 0.0, 1e3)).transpose()?;
        }
        check::optional("sprungMass", self.sprung_mass, check::positive).map(drop)
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "a wheel", default = Self::new(Vec3::ZERO, 0.35))]
    /// A wheel. It is no body, and nothing can hit it: in each step it is lowered onto whatever is below.
    #[derive(Clone, Copy, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct WheelDesc {
        /// Its centre in the chassis's frame while the vehicle stands on level ground, in metres.
        #[json(required)]
        pub position: Vec3,
        /// In metres. By default 0.35.
        pub radius: f32,
        /// In metres. By default 0.6 of its radius.
        pub width: Option<f32>,
        /// About its axle, in kg·m². By default the wheels together make the vehicle 3% harder to speed up.
        pub inertia: Option<f32>,
        /// Its spring and damper.
        pub suspension: Suspension,
        /// Its grip.
        pub tyre: Tyre,
        /// Its angle when the vehicle's `steer` is 1, in radians. It is negative for a wheel that steers at the back. By
        /// default 0.
        pub maximum_steering: f32,
        /// Its braking force when the vehicle's `brake` is 1, as a multiple of the weight that it carries. By default 1.5.
        pub brake_strength: f32,
        /// The same for the `handbrake`. By default 0.
        pub handbrake_strength: f32,
        /// Its own steering angle toward +X, in radians. This and the next two add to what the vehicle's controls give.
        pub steering: f32,
        /// Its own torque, in N·m. Positive drives toward +Z.
        pub drive_torque: f32,
        /// The most torque of its own brake, in N·m.
        pub brake_torque: f32,
        /// How fast it turns at first, in rad/s. By default it rolls at the chassis's speed.
        pub spin: Option<f32>,
        /// How far it has turned at first, in radians.
        pub angle: f32,
    }
}

impl WheelDesc {
    /// A wheel that rolls freely and does not steer.
    pub fn new(position: impl Into<Vec3>, radius: f32) -> Self {
        Self {
            position: position.into(),
            radius,
            width: None,
            inertia: None,
            suspension: Suspension::default(),
            tyre: Tyre::default(),
            maximum_steering: 0.0,
            brake_strength: 1.5,
            handbrake_strength: 0.0,
            steering: 0.0,
            drive_torque: 0.0,
            brake_torque: 0.0,
            spin: None,
            angle: 0.0,
        }
    }

    builders! {
        width: f32,
        inertia: f32,
        suspension: Suspension,
        tyre: Tyre,
        maximum_steering: f32,
        brake_strength: f32,
        handbrake_strength: f32,
        steering: f32,
        drive_torque: f32,
        brake_torque: f32,
        spin: f32,
        angle: f32,
    }

    pub(super) fn tread_width(&self) -> f32 {
        self.width.unwrap_or(0.6 * self.radius)
    }

    /// How far it can rise, as a negative length, and how far it can drop.
    pub(super) fn travel(&self) -> [f32; 2] {
        [
            -self.suspension.compression.unwrap_or(0.6 * self.radius),
            self.suspension.extension.unwrap_or(0.5 * self.radius),
        ]
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        check::part_position("position", self.position)?;
        check::between("radius", self.radius, 1e-3, 1e3)?;
        self.width.map(|width| check::between("width", width, 1e-4, 1e3)).transpose()?;
        check::optional("inertia", self.inertia, check::positive)?;
        self.suspension.validate().map_err(|error| error.within("suspension"))?;
        self.tyre.validate().map_err(|error| error.within("tyre"))?;
        check::between("maximumSteering", self.maximum_steering, -1.5, 1.5)?;
        check::between("brakeStrength", self.brake_strength, 0.0, 1e4)?;
        check::between("handbrakeStrength", self.handbrake_strength, 0.0, 1e4)?;
        check::number("steering", self.steering)?;
        check::number("driveTorque", self.drive_torque)?;
        check::non_negative("brakeTorque", self.brake_torque)?;
        check::optional("spin", self.spin, check::number)?;
        check::number("angle", self.angle).map(drop)
    }
}
