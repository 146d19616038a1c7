use glam::Vec3;

use super::{Differential, Drivetrain, Gearbox, SlipCurve, Tyre, WheelDesc};
use crate::desc::{builders, check};
use crate::hash::StateHash;
use crate::{BodyId, Error};

drystone_shapes::json_object! {
    #[json(expecting = "an anti-roll bar", default = Self::new(0, 0))]
    /// A spring between the suspensions of two wheels, which resists only the difference of their lengths.
    #[derive(Clone, Copy, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct AntiRollBar {
        /// By their places in the vehicle's list.
        #[json(required)]
        pub wheels: [u32; 2],
        /// As a multiple of the mean stiffness of their own springs. By default 0.5, which halves the roll.
        pub stiffness: f32,
    }
}

impl AntiRollBar {
    /// A bar between two wheels.
    pub fn new(first: u32, second: u32) -> Self {
        Self { wheels: [first, second], stiffness: 0.5 }
    }

    builders!(stiffness: f32);
}

drystone_shapes::json_object! {
    #[json(expecting = "a pair of tracks", default = Self::new([], []))]
    /// Two tracks. The wheels of each roll at one speed, the engine drives the mean of the two, and `steer` sets their
    /// difference, so the vehicle can turn on the spot.
    #[derive(Clone, Debug, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct Tracks {
        /// The wheels of the track on the +X side, by their places in the vehicle's list.
        #[json(required)]
        pub left: Vec<u32>,
        /// Those of the other.
        #[json(required)]
        pub right: Vec<u32>,
        /// How fast it would turn when `steer` is 1 if the tracks did not slip, in rad/s. By default 1.5.
        pub turn_rate: f32,
    }
}

impl Tracks {
    /// Tracks over these wheels.
    pub fn new(left: impl Into<Vec<u32>>, right: impl Into<Vec<u32>>) -> Self {
        Self { left: left.into(), right: right.into(), turn_rate: 1.5 }
    }

    builders!(turn_rate: f32);
}

drystone_shapes::json_object! {
    #[json(expecting = "a vehicle", default = Self::default())]
    /// Wheels for a body, the *chassis*, and what drives them. The chassis's front is its +Z and its top its +Y.
    ///
    /// ```
    /// use drystone::VehicleDesc;
    /// use drystone::prelude::*;
    ///
    /// let mut world = World::new();
    /// world.add_body(BodyDesc::fixed(Shape::plane()?))?;
    /// let chassis = BodyDesc::dynamic(Shape::cuboid([1.8, 0.5, 4.2])?).mass(1400.0).position([0.0, 0.6, 0.0]);
    /// let chassis = world.add_body(chassis)?;
    /// let car = world.add_vehicle(chassis, VehicleDesc::car([0.8, -0.25, 1.35], 0.35))?;
    /// world.vehicle_mut(car)?.set_throttle(1.0)?;
    /// (0..300).for_each(|_| world.step());
    /// assert!(world.vehicle(car)?.speed() > 15.0);
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[derive(Clone, Debug, Default, PartialEq, StateHash)]
    #[non_exhaustive]
    pub struct VehicleDesc {
        /// The chassis, in a world file.
        #[state_hash(skip)]
        pub(crate) body: Option<BodyId>,
        /// From 1 to [`MAX_WHEELS`](Self::MAX_WHEELS).
        #[json(required)]
        pub wheels: Vec<WheelDesc>,
        /// A wheel can have one.
        pub anti_roll_bars: Vec<AntiRollBar>,
        /// Without one, the throttle does nothing, and wheels are driven by their own torques.
        pub drivetrain: Option<Drivetrain>,
        /// Joins wheels into tracks.
        pub tracks: Option<Tracks>,
        /// Whether `brake` is eased so that no wheel locks. By default it is not.
        pub anti_lock_brakes: bool,
        /// From −1 to 1. With an automatic gearbox, a negative one reverses, and one against the motion first brakes.
        pub throttle: f32,
        /// From 0 to 1.
        pub brake: f32,
        /// From −1 to 1. Positive turns toward +X, which is the driver's left.
        pub steer: f32,
        /// From 0 to 1.
        pub handbrake: f32,
        /// The pedal, from 0 to 1. At 1 the engine runs free.
        pub clutch: f32,
        /// −1 is reverse, 0 neutral and 1 the first. By default the one that suits the chassis's speed.
        pub gear: Option<i32>,
        /// The engine's speed at first, in turns a minute. By default the one that suits that gear.
        pub rpm: Option<f32>,
    }
}

impl VehicleDesc {
    /// The most wheels of one vehicle.
    pub const MAX_WHEELS: usize = 64;

    /// Wheels with no engine: a trailer, or a vehicle whose torques you work out yourself.
    pub fn new(wheels: impl Into<Vec<WheelDesc>>) -> Self {
        Self { wheels: wheels.into(), ..Self::default() }
    }

    /// A car with all four wheels driven, an automatic gearbox, anti-roll bars, anti-lock brakes and traction control.
    /// `corner` is the centre of its front wheel on the +X side, which is mirrored in X and Z for the others. They are
    /// listed as front left, front right, rear left and rear right.
    pub fn car(corner: impl Into<Vec3>, wheel_radius: f32) -> Self {
        let (corner, tyre) = (corner.into(), Tyre::default().rolling_resistance(0.012));
        let wheel = |x: f32, z: f32| WheelDesc::new(corner * Vec3::new(x, 1.0, z), wheel_radius).tyre(tyre);
        let front = |x| wheel(x, 1.0).maximum_steering(0.6);
        // With more grip at the back, it runs wide at the limit and does not spin.
        let planted = tyre.across(SlipCurve::default().peak_slip(0.09).peak(1.15).sliding(0.95));
        let rear = |x| wheel(x, -1.0).tyre(planted).handbrake_strength(3.0);
        Self::new([front(1.0), front(-1.0), rear(1.0), rear(-1.0)])
            .anti_roll_bars([AntiRollBar::new(0, 1), AntiRollBar::new(2, 3)])
            .drivetrain(Drivetrain::new([Differential::new(0, 1), Differential::new(2, 3)]))
            .anti_lock_brakes(true)
    }

    /// A vehicle on two tracks, each with a row of wheels from `corner` back to its mirror image in Z. It has low gears, for
    /// a top speed of 21 m/s on wheels of 0.35 m.
    pub fn tank(corner: impl Into<Vec3>, wheel_radius: f32, wheels_on_each_side: u8) -> Self {
        let (corner, count) = (corner.into(), u32::from(wheels_on_each_side));
        // A track must slide sideways to turn.
        let tyre = Tyre::default().rolling_resistance(0.04).across(SlipCurve::default().peak(0.6).sliding(0.5));
        let wheel = |at: u32| {
            let (side, along) = (if at < count { 1.0 } else { -1.0 }, (count - 1) as f32 - 2.0 * (at % count) as f32);
            WheelDesc::new(corner * Vec3::new(side, 1.0, along / (count - 1).max(1) as f32), wheel_radius).tyre(tyre)
        };
        let engine = super::Engine::default().maximum_rpm(2600.0).idle_rpm(500.0);
        let gearbox = Gearbox::default().ratios([3.2, 2.0, 1.35, 1.0]).final_drive(4.5);
        Self::new(Vec::from_iter((0..2 * count).map(wheel)))
            .tracks(Tracks::new(Vec::from_iter(0..count), Vec::from_iter(count..2 * count)))
            .drivetrain(Drivetrain::default().engine(engine).gearbox(gearbox))
    }

    builders! {
        anti_roll_bars: impl Into<Vec<AntiRollBar>>,
        drivetrain: Drivetrain,
        tracks: Tracks,
        anti_lock_brakes: bool,
        throttle: f32,
        brake: f32,
        steer: f32,
        handbrake: f32,
        clutch: f32,
        gear: i32,
        rpm: f32,
    }

    /// Checks every value.
    pub fn validate(&self) -> Result<(), Error> {
        check::length("wheels", &self.wheels, 1, Self::MAX_WHEELS)?;
        check::each("wheels", &self.wheels, WheelDesc::validate)?;
        check::each("antiRollBars", &self.anti_roll_bars, |bar| {
            check::between("stiffness", bar.stiffness, 0.0, 100.0).map(drop)
        })?;
        let barred = self.anti_roll_bars.iter().map(|bar| &bar.wheels[..]);
        self.check_named_once(barred, &|at| format!("antiRollBars[{at}].wheels"))?;
        if let Some(Tracks { left, right, turn_rate }) = &self.tracks {
            let field = |at: usize| ["tracks.left", "tracks.right"][at].to_owned();
            check::length(&field(0), left, 1, Self::MAX_WHEELS).and(check::length(
                &field(1),
                right,
                1,
                Self::MAX_WHEELS,
            ))?;
            self.check_named_once([&left[..], right].into_iter(), &field)?;
            check::between("tracks.turnRate", *turn_rate, 0.0, 1e3)?;
        }
        if let Some(drivetrain) = &self.drivetrain {
            drivetrain.validate().map_err(|error| error.within("drivetrain"))?;
            if drivetrain.differentials.is_empty() != self.tracks.is_some() {
                let problem = if self.tracks.is_some() {
                    "must be empty, since the engine drives the tracks"
                } else {
                    "must list a driven axle"
                };
                return Err(Error::invalid("drivetrain.differentials", problem));
            }
            let driven = drivetrain
                .differentials
                .iter()
                .map(|axle| &axle.wheels[usize::from(axle.wheels[0] == axle.wheels[1])..]);
            self.check_named_once(driven, &|at| format!("drivetrain.differentials[{at}].wheels"))?;
            self.gear.map(|gear| drivetrain.gearbox.check_gear(gear)).transpose()?;
        }
        check::optional("rpm", self.rpm, check::non_negative)?;
        super::Controls::of(self).validate()
    }

    /// Checks that some lists name wheels that there are, and none twice.
    fn check_named_once<'a>(
        &self,
        lists: impl Iterator<Item = &'a [u32]>,
        field: &dyn Fn(usize) -> String,
    ) -> Result<(), Error> {
        let mut is_named = [false; Self::MAX_WHEELS];
        for (at, &wheel) in lists.enumerate().flat_map(|(at, list)| list.iter().map(move |wheel| (at, wheel))) {
            let problem =
                match is_named[..self.wheels.len()].get_mut(wheel as usize).map(|named| std::mem::replace(named, true))
                {
                    Some(false) => continue,
                    Some(true) => format!("names wheel {wheel} a second time"),
                    None => format!("there is no wheel {wheel}: there are {}, from 0", self.wheels.len()),
                };
            return Err(Error::invalid(field(at), problem));
        }
        Ok(())
    }
}
