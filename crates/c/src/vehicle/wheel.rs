//! Wheels.

use drystone::{SlipCurve, WheelDesc, WheelRef};

use crate::boundary::*;
use crate::values::*;

/// A tyre's friction against its slip. It rises to its peak, falls to that of sliding, and stays there.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsSlipCurve {
    /// The slip at the peak, as a ratio of speeds. By default 0.12.
    pub peak_slip: f32,
    /// The friction there, as a multiple of the tyre's. By default 1.
    pub peak: f32,
    /// The slip from which it slides. By default 0.6.
    pub sliding_slip: f32,
    /// The friction from there on, as a multiple of the tyre's. By default 0.8.
    pub sliding: f32,
}

/// A wheel. It is no body: in each step it is lowered onto whatever is below. The fields from `width` to `sprung_mass`
/// are `DS_UNSET` by default, and then suit the wheel's radius and the chassis's mass.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsWheelDesc {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Its centre in the chassis's frame while the vehicle stands on level ground, in metres.
    pub position: DsVec3,
    /// In metres. By default 0.35.
    pub radius: f32,
    /// In metres.
    pub width: f32,
    /// About its axle, in kg m^2.
    pub inertia: f32,
    /// How fast its share of the mass bounces on its spring, in Hz.
    pub frequency: f32,
    /// How far it can rise before a hard stop, in metres.
    pub compression: f32,
    /// How far it can drop, in metres.
    pub extension: f32,
    /// The mass that its spring is tuned to carry, in kg.
    pub sprung_mass: f32,
    /// Of its suspension, where 1 stops a bounce at once. By default 0.5.
    pub damping_ratio: f32,
    /// Of its tyre. It is combined with the ground's. By default 1.
    pub friction: f32,
    /// Its grip for driving and braking.
    pub along: DsSlipCurve,
    /// Its grip for cornering.
    pub across: DsSlipCurve,
    /// The force that slows it for each unit of load. By default 0.
    pub rolling_resistance: f32,
    /// Its angle when the vehicle's steer is 1, in radians. By default 0.
    pub maximum_steering: f32,
    /// Its braking force at full brake, as a multiple of the weight that it carries. By default 1.5.
    pub brake_strength: f32,
    /// The same for the handbrake. By default 0.
    pub handbrake_strength: f32,
}

/// A wheel as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsWheelState {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Where it is in the world. Its own X is its axle.
    pub pose: DsPose,
    /// Where to draw it in the chassis's frame.
    pub local_pose: DsPose,
    /// The body that it stands on, or 0 in the air.
    pub ground: DsBody,
    /// That body's collider, or 0.
    pub ground_collider: DsCollider,
    /// The middle of the tread where it touches.
    pub ground_point: DsPosition,
    /// Unit length, out of the ground, or 0 in the air.
    pub ground_normal: DsVec3,
    /// The index of the material of the mesh or heightfield there, or `DS_NO_INDEX`.
    pub ground_material: u32,
    /// In metres.
    pub radius: f32,
    /// In metres.
    pub width: f32,
    /// How far it is above its place at rest, in metres.
    pub compression: f32,
    /// Its whole steering angle toward +X, in radians.
    pub steering: f32,
    /// How fast it turns, in rad/s. Positive rolls forward.
    pub spin: f32,
    /// The force with which its suspension carries the chassis, in N.
    pub load: f32,
    /// The ground's force on the tyre along the wheel, in N.
    pub force_along: f32,
    /// The same across it, toward +X, in N.
    pub force_across: f32,
    /// How much faster its tread runs than the ground, as a fraction. A locked wheel has -1.
    pub slip_ratio: f32,
    /// From where it points to where it goes, toward +X, in radians.
    pub slip_angle: f32,
    /// Both slips together, where 1 is the peak of its grip. Past that it skids.
    pub slip: f32,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}
growable!(DsWheelDesc, DsWheelState);

impl From<SlipCurve> for DsSlipCurve {
    fn from(SlipCurve { peak_slip, peak, sliding_slip, sliding, .. }: SlipCurve) -> Self {
        Self { peak_slip, peak, sliding_slip, sliding }
    }
}

impl From<DsSlipCurve> for SlipCurve {
    fn from(curve: DsSlipCurve) -> Self {
        Self::default()
            .peak_slip(curve.peak_slip)
            .peak(curve.peak)
            .sliding_slip(curve.sliding_slip)
            .sliding(curve.sliding)
    }
}

impl From<&WheelDesc> for DsWheelDesc {
    fn from(wheel: &WheelDesc) -> Self {
        Self {
            header: DsHeader::default(),
            position: wheel.position.into(),
            radius: wheel.radius,
            width: wheel.width.unwrap_or(UNSET),
            inertia: wheel.inertia.unwrap_or(UNSET),
            frequency: wheel.suspension.frequency.unwrap_or(UNSET),
            compression: wheel.suspension.compression.unwrap_or(UNSET),
            extension: wheel.suspension.extension.unwrap_or(UNSET),
            sprung_mass: wheel.suspension.sprung_mass.unwrap_or(UNSET),
            damping_ratio: wheel.suspension.damping_ratio,
            friction: wheel.tyre.friction,
            along: wheel.tyre.along.into(),
            across: wheel.tyre.across.into(),
            rolling_resistance: wheel.tyre.rolling_resistance,
            maximum_steering: wheel.maximum_steering,
            brake_strength: wheel.brake_strength,
            handbrake_strength: wheel.handbrake_strength,
        }
    }
}

impl Default for DsWheelDesc {
    fn default() -> Self {
        (&WheelDesc::new([0.0; 3], 0.35)).into()
    }
}

impl From<DsWheelDesc> for WheelDesc {
    fn from(given: DsWheelDesc) -> Self {
        let mut wheel = Self::new(given.position, given.radius)
            .maximum_steering(given.maximum_steering)
            .brake_strength(given.brake_strength)
            .handbrake_strength(given.handbrake_strength);
        wheel.width = if_set(given.width);
        wheel.inertia = if_set(given.inertia);
        wheel.suspension.frequency = if_set(given.frequency);
        wheel.suspension.compression = if_set(given.compression);
        wheel.suspension.extension = if_set(given.extension);
        wheel.suspension.sprung_mass = if_set(given.sprung_mass);
        wheel.suspension.damping_ratio = given.damping_ratio;
        wheel.tyre.friction = given.friction;
        wheel.tyre.along = given.along.into();
        wheel.tyre.across = given.across.into();
        wheel.tyre.rolling_resistance = given.rolling_resistance;
        wheel
    }
}

impl From<WheelRef<'_>> for DsWheelState {
    fn from(wheel: WheelRef) -> Self {
        let (ground, [force_along, force_across]) = (wheel.ground(), wheel.tyre_force());
        Self {
            header: DsHeader::default(),
            pose: DsPose::new(wheel.position_f64(), wheel.pose().rotation),
            local_pose: wheel.local_pose().into(),
            ground: or_zero(ground.map(|ground| ground.body)),
            ground_collider: or_zero(ground.map(|ground| ground.collider)),
            ground_point: ground.map(|ground| ground.point_f64.into()).unwrap_or_default(),
            ground_normal: ground.map(|ground| ground.normal.into()).unwrap_or_default(),
            ground_material: index_or_none(ground.and_then(|ground| ground.material)),
            radius: wheel.radius(),
            width: wheel.width(),
            compression: wheel.compression(),
            steering: wheel.steering(),
            spin: wheel.spin(),
            load: wheel.load(),
            force_along,
            force_across,
            slip_ratio: wheel.slip_ratio(),
            slip_angle: wheel.slip_angle(),
            slip: wheel.slip(),
            reserved: 0,
        }
    }
}

/// Fills in a wheel that rolls freely and does not steer.
#[unsafe(no_mangle)]
pub extern "C" fn ds_wheel_desc_init(desc: PtrMut<DsWheelDesc>, size: usize) -> DsStatus {
    desc.init("desc", size)
}

/// Lists a vehicle's wheels, in the order of its descriptor.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_wheels(
    world: Ptr<DsWorld>,
    vehicle: DsVehicle,
    wheels: PtrMut<DsWheelState>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        wheels
            .store_list("wheels", (size, capacity), count, || Ok(world.vehicle(id(vehicle)?)?.wheels().map(Into::into)))
    })
}

/// Lists the settings of a vehicle's wheels, as they were given.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_wheel_descs(
    world: Ptr<DsWorld>,
    vehicle: DsVehicle,
    wheels: PtrMut<DsWheelDesc>,
    size: usize,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        let desc = world.vehicle(id(vehicle)?)?.desc();
        wheels.store_list("wheels", (size, capacity), count, || Ok(desc.wheels.iter().map(Into::into)))
    })
}
