//! Describing a vehicle.

use drystone::{AntiRollBar, Differential, Drivetrain, Tracks, VehicleDesc};

use super::wheel::DsWheelDesc;
use crate::boundary::*;
use crate::values::*;

/// The most differentials, and the most anti-roll bars, of a vehicle.
pub const DS_MAX_AXLES: usize = 32;
/// The most forward gears.
pub const DS_MAX_GEARS: usize = 24;
/// The most points of an engine's torque curve.
pub const DS_MAX_TORQUE_POINTS: usize = 16;

/// A spring between the suspensions of two wheels, which resists the difference of their lengths.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DsAntiRollBar {
    /// By their places in the vehicle's list.
    pub wheels: [u32; 2],
    /// As a multiple of that of their own springs. 0.5 halves the roll.
    pub stiffness: f32,
}

/// A driven axle.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DsDifferential {
    /// By their places in the vehicle's list. Name one twice to drive it alone.
    pub wheels: [u32; 2],
    /// Its part of the engine's torque, in proportion to the others'.
    pub share: f32,
    /// The most by which its wheels' torques differ, as a fraction of their sum. 0 is open, and 0.3 is usual.
    pub locking: f32,
}

/// Wheels for a body, the chassis, and what drives them. The chassis's front is its +Z and its top its +Y.
/// A vehicle has an engine if it has differentials or tracks. The world copies the wheels.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsVehicleDesc {
    /// Filled in by the library.
    pub header: DsHeader,
    /// From 1 to 64 wheels.
    pub wheels: Ptr<DsWheelDesc>,
    /// The number of those.
    pub wheel_count: usize,
    /// The wheels of the track on the +X side, with bit i for wheel i. It is 0 with no tracks.
    pub left_track: u64,
    /// Those of the other track.
    pub right_track: u64,
    /// How fast it turns on tracks at full steer, in rad/s. By default 1.5.
    pub turn_rate: f32,
    /// Whether the brake is eased so that no wheel locks.
    pub anti_lock_brakes: DsBool,
    /// Whether the throttle is eased while the driven wheels slide. By default it is.
    pub traction_control: DsBool,
    /// Of the engine, in N m. By default `DS_UNSET`, for a sports car of the chassis's mass.
    pub maximum_torque: f32,
    /// In turns a minute. By default 900.
    pub idle_rpm: f32,
    /// In turns a minute. By default 7,000.
    pub maximum_rpm: f32,
    /// In kg m^2. By default `DS_UNSET`, to reach its top speed in half a second with no load.
    pub engine_inertia: f32,
    /// The fraction of its torque with which the engine brakes at its top speed. By default 0.2.
    pub engine_drag: f32,
    /// The most torque that the clutch passes, as a multiple of the engine's. By default 1.5.
    pub clutch_strength: f32,
    /// Of the reverse gear, as a positive number. By default 3.2.
    pub reverse_ratio: f32,
    /// Multiplies every gear's ratio. By default 3.6.
    pub final_drive: f32,
    /// Whether the gearbox picks its gear, and takes a negative throttle for reverse. By default it does.
    pub automatic: DsBool,
    /// For how many seconds a change of gear opens the clutch. By default 0.2.
    pub shift_time: f32,
    /// A differential's `locking`, between each axle and the next. By default 0.3.
    pub center_locking: f32,
    /// The entries of `torque_curve` that are used.
    pub torque_point_count: u32,
    /// The entries of `gear_ratios` that are used.
    pub gear_count: u32,
    /// The entries of `differentials` that are used.
    pub differential_count: u32,
    /// The entries of `anti_roll_bars` that are used.
    pub anti_roll_bar_count: u32,
    /// The engine's speed and torque, as fractions of their maximums.
    pub torque_curve: [[f32; 2]; DS_MAX_TORQUE_POINTS],
    /// Turns in for each turn out, from the first gear. By default six, from 3.2 to 0.8.
    pub gear_ratios: [f32; DS_MAX_GEARS],
    /// The driven axles.
    pub differentials: [DsDifferential; DS_MAX_AXLES],
    /// A wheel can have one.
    pub anti_roll_bars: [DsAntiRollBar; DS_MAX_AXLES],
}
growable!(DsVehicleDesc);

fn padded<T: Default, const N: usize>(items: impl IntoIterator<Item = T>) -> [T; N] {
    let mut items = items.into_iter();
    std::array::from_fn(|_| items.next().unwrap_or_default())
}

fn used<'a, T>(name: &str, items: &'a [T], count: u32) -> Outcome<&'a [T]> {
    let too_many = || Failure::invalid(name, format_args!("must be at most {}, not {count}", items.len()));
    items.get(..count as usize).ok_or_else(too_many)
}

impl DsVehicleDesc {
    /// All but the pointer to the wheels. A list that does not fit its array is cut short, and keeps its full count.
    pub(super) fn from_engine(desc: &VehicleDesc) -> Self {
        let drivetrain = desc.drivetrain.clone().unwrap_or_else(|| Drivetrain::new([]));
        let (Drivetrain { engine, gearbox, differentials, .. }, bars) = (&drivetrain, &desc.anti_roll_bars);
        let tracks = desc.tracks.clone().unwrap_or_else(|| Tracks::new([], []));
        let mask = |wheels: &[u32]| wheels.iter().map(|wheel| 1 << wheel).sum();
        Self {
            header: DsHeader::default(),
            wheels: Ptr::default(),
            wheel_count: desc.wheels.len(),
            left_track: mask(&tracks.left),
            right_track: mask(&tracks.right),
            turn_rate: tracks.turn_rate,
            anti_lock_brakes: desc.anti_lock_brakes.into(),
            traction_control: drivetrain.traction_control.into(),
            maximum_torque: engine.maximum_torque.unwrap_or(UNSET),
            idle_rpm: engine.idle_rpm,
            maximum_rpm: engine.maximum_rpm,
            engine_inertia: engine.inertia.unwrap_or(UNSET),
            engine_drag: engine.drag,
            clutch_strength: drivetrain.clutch_strength,
            reverse_ratio: gearbox.reverse_ratio,
            final_drive: gearbox.final_drive,
            automatic: gearbox.automatic.into(),
            shift_time: gearbox.shift_time,
            center_locking: drivetrain.center_locking,
            torque_point_count: engine.torque_curve.len() as u32,
            gear_count: gearbox.ratios.len() as u32,
            differential_count: differentials.len() as u32,
            anti_roll_bar_count: bars.len() as u32,
            torque_curve: padded(engine.torque_curve.iter().copied()),
            gear_ratios: padded(gearbox.ratios.iter().copied()),
            differentials: padded(differentials.iter().map(|axle| DsDifferential {
                wheels: axle.wheels,
                share: axle.share,
                locking: axle.locking,
            })),
            anti_roll_bars: padded(
                bars.iter().map(|bar| DsAntiRollBar { wheels: bar.wheels, stiffness: bar.stiffness }),
            ),
        }
    }

    /// A world file can have longer lists than the arrays hold.
    fn check_counts(&self) -> Outcome {
        used("torque_point_count", &self.torque_curve, self.torque_point_count)?;
        used("gear_count", &self.gear_ratios, self.gear_count)?;
        used("differential_count", &self.differentials, self.differential_count)?;
        used("anti_roll_bar_count", &self.anti_roll_bars, self.anti_roll_bar_count).map(drop)
    }

    fn drivetrain(&self) -> Outcome<Drivetrain> {
        let axle = |axle: &DsDifferential| {
            Differential::new(axle.wheels[0], axle.wheels[1]).share(axle.share).locking(axle.locking)
        };
        let axles: Vec<_> =
            used("differential_count", &self.differentials, self.differential_count)?.iter().map(axle).collect();
        let mut drivetrain = Drivetrain::new(axles)
            .clutch_strength(self.clutch_strength)
            .center_locking(self.center_locking)
            .traction_control(flag("traction_control", self.traction_control)?);
        let Drivetrain { engine, gearbox, .. } = &mut drivetrain;
        engine.maximum_torque = if_set(self.maximum_torque);
        engine.torque_curve = used("torque_point_count", &self.torque_curve, self.torque_point_count)?.into();
        engine.idle_rpm = self.idle_rpm;
        engine.maximum_rpm = self.maximum_rpm;
        engine.inertia = if_set(self.engine_inertia);
        engine.drag = self.engine_drag;
        gearbox.ratios = used("gear_count", &self.gear_ratios, self.gear_count)?.into();
        gearbox.reverse_ratio = self.reverse_ratio;
        gearbox.final_drive = self.final_drive;
        gearbox.automatic = flag("automatic", self.automatic)?;
        gearbox.shift_time = self.shift_time;
        Ok(drivetrain)
    }

    pub(super) fn to_engine(self) -> Outcome<VehicleDesc> {
        let bars = used("anti_roll_bar_count", &self.anti_roll_bars, self.anti_roll_bar_count)?;
        let bar = |bar: &DsAntiRollBar| AntiRollBar::new(bar.wheels[0], bar.wheels[1]).stiffness(bar.stiffness);
        let mut desc = VehicleDesc::new(self.wheels.load_all("wheels", self.wheel_count, |wheel| Ok(wheel.into()))?)
            .anti_roll_bars(bars.iter().map(bar).collect::<Vec<_>>())
            .anti_lock_brakes(flag("anti_lock_brakes", self.anti_lock_brakes)?);
        if self.left_track | self.right_track != 0 {
            let wheels = |mask: u64| (0..u64::BITS).filter(|wheel| mask >> wheel & 1 == 1).collect::<Vec<_>>();
            desc.tracks =
                Some(Tracks::new(wheels(self.left_track), wheels(self.right_track)).turn_rate(self.turn_rate));
        }
        desc.drivetrain = (desc.tracks.is_some() || self.differential_count > 0).then_some(self.drivetrain()?);
        Ok(desc)
    }
}

impl Default for DsVehicleDesc {
    fn default() -> Self {
        Self::from_engine(&VehicleDesc::new([]))
    }
}

fn fill(
    preset: VehicleDesc,
    desc: PtrMut<DsVehicleDesc>,
    size: usize,
    wheels: PtrMut<DsWheelDesc>,
    wheel_size: usize,
) -> Outcome {
    preset.validate()?;
    desc.check("desc", size)?;
    let wheel_count = preset.wheels.len();
    wheels.store_list("wheels", (wheel_size, wheel_count), PtrMut::lend(&mut 0), || {
        Ok(preset.wheels.iter().map(Into::into))
    })?;
    desc.store("desc", size, DsVehicleDesc { wheels: wheels.as_const(), ..DsVehicleDesc::from_engine(&preset) })
}

/// Fills in a vehicle with no wheels and no driven axles yet.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_desc_init(desc: PtrMut<DsVehicleDesc>, size: usize) -> DsStatus {
    desc.init("desc", size)
}

/// Fills in a car with four driven wheels, an automatic gearbox, anti-roll bars, anti-lock brakes and traction control.
/// `corner` is the centre of the front wheel on the +X side, in metres. `wheels` is your array of four, each of
/// `wheel_size` bytes, which is filled in and which `desc` then points to: front left, front right, rear left, rear
/// right.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_desc_init_car(
    desc: PtrMut<DsVehicleDesc>,
    size: usize,
    wheels: PtrMut<DsWheelDesc>,
    wheel_size: usize,
    corner: DsVec3,
    wheel_radius: f32,
) -> DsStatus {
    call(&mut || fill(VehicleDesc::car(corner, wheel_radius), desc, size, wheels, wheel_size))
}

/// Fills in a vehicle on two tracks, each with a row of wheels from `corner` back to its mirror image in Z.
/// `wheels` is your array of `2 * wheels_on_each_side`, as for a car.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_desc_init_tank(
    desc: PtrMut<DsVehicleDesc>,
    size: usize,
    wheels: PtrMut<DsWheelDesc>,
    wheel_size: usize,
    corner: DsVec3,
    wheel_radius: f32,
    wheels_on_each_side: u32,
) -> DsStatus {
    call(&mut || {
        if !(1..=DS_MAX_AXLES).contains(&(wheels_on_each_side as usize)) {
            let problem = format_args!("must be from 1 to {DS_MAX_AXLES}, not {wheels_on_each_side}");
            return Err(Failure::invalid("wheels_on_each_side", problem));
        }
        fill(VehicleDesc::tank(corner, wheel_radius, wheels_on_each_side as u8), desc, size, wheels, wheel_size)
    })
}

/// Reads a vehicle's settings. `wheel_count` is set and `wheels` is null, so for `ds_vehicle_configure`, point it at
/// what `ds_vehicle_wheel_descs` gives. It fails if a world file gave the vehicle more than the arrays hold.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_desc(
    world: Ptr<DsWorld>,
    vehicle: DsVehicle,
    desc: PtrMut<DsVehicleDesc>,
    size: usize,
) -> DsStatus {
    world.read(|world| {
        let value = DsVehicleDesc::from_engine(&world.vehicle(id(vehicle)?)?.desc());
        value.check_counts()?;
        desc.store("desc", size, value)
    })
}
