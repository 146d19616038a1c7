//! What drives a vehicle's wheels: an engine, through a clutch, a gearbox and differentials.

use crate::Error;
use crate::desc::{builders, check};
use crate::hash::StateHash;

/// The most points of a torque curve, and the most forward gears.
const MAX_LIST: usize = 64;

drystone_shapes::json_object! {
    #[json(expecting = "an engine", default = Self::default())]
    /// An engine. It never stalls.
    #[derive(Clone, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct Engine {
        /// In N·m. By default that of a sports car of the chassis's mass: 300 for 1,500 kg on wheels of 0.35 m.
        pub maximum_torque: Option<f32>,
        /// Points of its torque against its speed, each as fractions of the maximums, by rising speed. By default 0.6 at
        /// rest, 1 at 0.6 of the top speed, and 0.85 at the top.
        pub torque_curve: Vec<[f32; 2]>,
        /// In turns a minute. By default 900.
        pub idle_rpm: f32,
        /// In turns a minute. By default 7,000.
        pub maximum_rpm: f32,
        /// In kg·m². By default it takes about half a second to reach its top speed with no load.
        pub inertia: Option<f32>,
        /// The fraction of its maximum torque with which it brakes at its top speed, off the throttle. By default 0.2.
        pub drag: f32,
    }
}

impl Default for Engine {
    fn default() -> Self {
        let torque_curve = vec![[0.0, 0.6], [0.6, 1.0], [1.0, 0.85]];
        Self { maximum_torque: None, torque_curve, idle_rpm: 900.0, maximum_rpm: 7000.0, inertia: None, drag: 0.2 }
    }
}

impl Engine {
    builders!(maximum_torque: f32, torque_curve: impl Into<Vec<[f32; 2]>>, idle_rpm: f32, maximum_rpm: f32, inertia: f32, drag: f32);

    fn validate(&self) -> Result<(), Error> {
        check::optional("maximumTorque", self.maximum_torque, check::positive)?;
        check::length("torqueCurve", &self.torque_curve, 1, MAX_LIST)?;
        check::each("torqueCurve", &self.torque_curve, |point| {
            point.iter().try_for_each(|&part| check::between("", part, 0.0, 1.0).map(drop))
        })?;
        if !self.torque_curve.is_sorted_by(|a, b| a[0] < b[0]) {
            return Err(Error::invalid("torqueCurve", "its speeds must rise from each point to the next"));
        }
        check::between("maximumRpm", self.maximum_rpm, 1.0, 1e6)?;
        let most = 0.5 * self.maximum_rpm;
        check::require(
            "idleRpm",
            self.idle_rpm,
            (0.0..=most).contains(&self.idle_rpm),
            format_args!("from 0 to half of maximumRpm, {most}"),
        )?;
        check::optional("inertia", self.inertia, check::positive)?;
        check::between("drag", self.drag, 0.0, 10.0).map(drop)
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "a gearbox", default = Self::default())]
    /// A gearbox. A ratio is the turns that go in for each that comes out.
    #[derive(Clone, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct Gearbox {
        /// Of the forward gears, from the first. By default six, from 3.2 to 0.8.
        pub ratios: Vec<f32>,
        /// Of the reverse gear, as a positive number. By default 3.2.
        pub reverse_ratio: f32,
        /// Multiplies all of those. By default 3.6, which with the default engine and wheels gives 89 m/s.
        pub final_drive: f32,
        /// Whether it picks its own gear, and takes a negative throttle for reverse. By default it does.
        pub automatic: bool,
        /// For how many seconds a change of gear opens the clutch. By default 0.2.
        pub shift_time: f32,
    }
}

impl Default for Gearbox {
    fn default() -> Self {
        let ratios = vec![3.2, 2.1, 1.5, 1.2, 0.97, 0.8];
        Self { ratios, reverse_ratio: 3.2, final_drive: 3.6, automatic: true, shift_time: 0.2 }
    }
}

impl Gearbox {
    builders!(ratios: impl Into<Vec<f32>>, reverse_ratio: f32, final_drive: f32, automatic: bool, shift_time: f32);

    /// From the engine to the wheels. It is negative in reverse, which is gear −1, and 0 in neutral.
    pub(super) fn ratio(&self, gear: i32) -> f32 {
        self.final_drive
            * match gear {
                ..0 => -self.reverse_ratio,
                0 => 0.0,
                _ => self.ratios[gear as usize - 1],
            }
    }

    pub(super) fn check_gear(&self, gear: i32) -> Result<i32, Error> {
        let top = self.ratios.len() as i32;
        check::require("gear", gear, (-1..=top).contains(&gear), format_args!("from -1, which is reverse, to {top}"))
    }

    fn validate(&self) -> Result<(), Error> {
        check::length("ratios", &self.ratios, 1, MAX_LIST)?;
        check::each("ratios", &self.ratios, |&ratio| check::between("", ratio, 1e-3, 1e4).map(drop))?;
        if !self.ratios.is_sorted_by(|a, b| a > b) {
            return Err(Error::invalid("ratios", "must fall from each gear to the next"));
        }
        check::between("reverseRatio", self.reverse_ratio, 1e-3, 1e4)?;
        check::between("finalDrive", self.final_drive, 1e-3, 1e4)?;
        check::between("shiftTime", self.shift_time, 0.0, 60.0).map(drop)
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "a differential", default = Self::new(0, 0))]
    /// A driven axle.
    #[derive(Clone, Copy, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct Differential {
        /// Its two wheels, by their places in the vehicle's list. Name one twice to drive it alone.
        #[json(required)]
        pub wheels: [u32; 2],
        /// Its part of the engine's torque, in proportion to the other differentials'. By default 1.
        pub share: f32,
        /// The most by which its wheels' torques differ, as a fraction of their sum. 0 is an open differential, and
        /// infinity a solid axle. By default 0.3.
        pub locking: f32,
    }
}

impl Differential {
    /// A limited-slip differential between two wheels.
    pub fn new(first: u32, second: u32) -> Self {
        Self { wheels: [first, second], share: 1.0, locking: 0.3 }
    }

    builders!(share: f32, locking: f32);
}

drystone_shapes::json_object! {
    #[json(expecting = "a drivetrain", default = Self::default())]
    /// All between the throttle and the wheels. The clutch works by itself: it bites as the engine rises above idle.
    #[derive(Clone, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct Drivetrain {
        /// The engine.
        pub engine: Engine,
        /// The most torque that the clutch passes, as a multiple of the engine's maximum. By default 1.5.
        pub clutch_strength: f32,
        /// The gearbox.
        pub gearbox: Gearbox,
        /// The driven axles. There is at least one, or none for a vehicle on tracks.
        pub differentials: Vec<Differential>,
        /// A differential's `locking`, between each axle and the next. By default 0.3.
        pub center_locking: f32,
        /// Whether the throttle is eased while the driven wheels slide. By default it is, but never on tracks.
        pub traction_control: bool,
    }
}

impl Default for Drivetrain {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            clutch_strength: 1.5,
            gearbox: Gearbox::default(),
            differentials: Vec::new(),
            center_locking: 0.3,
            traction_control: true,
        }
    }
}

impl Drivetrain {
    /// The default engine and gearbox, on some axles.
    pub fn new(differentials: impl Into<Vec<Differential>>) -> Self {
        Self::default().differentials(differentials)
    }

    builders! {
        engine: Engine,
        clutch_strength: f32,
        gearbox: Gearbox,
        differentials: impl Into<Vec<Differential>>,
        center_locking: f32,
        traction_control: bool,
    }

    /// Checks all but the wheels that it names.
    pub(super) fn validate(&self) -> Result<(), Error> {
        self.engine.validate().map_err(|error| error.within("engine"))?;
        check::between("clutchStrength", self.clutch_strength, 0.0, 1e4)?;
        self.gearbox.validate().map_err(|error| error.within("gearbox"))?;
        check::each("differentials", &self.differentials, |axle| {
            check::between("share", axle.share, 1e-6, 1e6).and(check::cap("locking", axle.locking)).map(drop)
        })?;
        check::cap("centerLocking", self.center_locking).map(drop)
    }
}
