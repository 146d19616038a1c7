//! Vehicles. A control keeps its value until you change it.

use crate::boundary::*;

pub mod desc;
pub mod wheel;

use desc::DsVehicleDesc;

/// A vehicle as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DsVehicleState {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Its body.
    pub chassis: DsBody,
    /// Along the chassis's +Z, in m/s.
    pub speed: f32,
    /// The engine's speed in turns a minute, or 0 if it has none.
    pub rpm: f32,
    /// -1 is reverse and 1 the first. 0 is neutral, or no engine.
    pub gear: i32,
    /// From -1 to 1.
    pub throttle: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// From -1 to 1.
    pub steer: f32,
    /// From 0 to 1.
    pub handbrake: f32,
    /// From 0 to 1.
    pub clutch: f32,
}
growable!(DsVehicleState);

/// Gives a body wheels, which go when it is removed. `vehicle` gets the handle, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_add_vehicle(
    world: PtrMut<DsWorld>,
    chassis: DsBody,
    desc: Ptr<DsVehicleDesc>,
    vehicle: PtrMut<DsVehicle>,
) -> DsStatus {
    world.write(|world| {
        vehicle.put_optional("vehicle", || Ok(world.add_vehicle(id(chassis)?, desc.load("desc")?.to_engine()?)?.to_c()))
    })
}

/// Takes a vehicle's wheels away. Its chassis stays.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_remove_vehicle(world: PtrMut<DsWorld>, vehicle: DsVehicle) -> DsStatus {
    world.write(|world| Ok(world.remove_vehicle(id(vehicle)?)?))
}

/// Lists the vehicles, in the order of their indices.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_vehicles(
    world: Ptr<DsWorld>,
    vehicles: PtrMut<DsVehicle>,
    capacity: usize,
    count: PtrMut<usize>,
) -> DsStatus {
    world.read(|world| {
        vehicles.put_list("vehicles", capacity, count, || Ok(world.vehicles().map(|found| found.handle().to_c())))
    })
}

/// Gives the vehicle whose chassis a body is, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn ds_body_vehicle(world: Ptr<DsWorld>, body: DsBody, vehicle: PtrMut<DsVehicle>) -> DsStatus {
    world.read(|world| vehicle.put("vehicle", or_zero(world.vehicle_of(world.body(id(body)?)?.handle()))))
}

/// Reads a vehicle's speed, engine and controls.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_state(
    world: Ptr<DsWorld>,
    vehicle: DsVehicle,
    state: PtrMut<DsVehicleState>,
    size: usize,
) -> DsStatus {
    world.read(|world| {
        let vehicle = world.vehicle(id(vehicle)?)?;
        let value = DsVehicleState {
            header: DsHeader::default(),
            chassis: vehicle.chassis().to_c(),
            speed: vehicle.speed(),
            rpm: vehicle.rpm(),
            gear: vehicle.gear(),
            throttle: vehicle.throttle(),
            brake: vehicle.brake(),
            steer: vehicle.steer(),
            handbrake: vehicle.handbrake(),
            clutch: vehicle.clutch(),
        };
        state.store("state", size, value)
    })
}

/// Replaces all of a vehicle but its handle and its chassis. Its controls go back to 0.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_configure(
    world: PtrMut<DsWorld>,
    vehicle: DsVehicle,
    desc: Ptr<DsVehicleDesc>,
) -> DsStatus {
    world.write(|world| {
        let desc = desc.load_over("desc", DsVehicleDesc::from_engine(&world.vehicle(id(vehicle)?)?.desc()))?;
        Ok(world.vehicle_mut(id(vehicle)?)?.configure(desc.to_engine()?)?)
    })
}

/// Sets the throttle, from -1 to 1. With an automatic gearbox, a negative one brakes and then reverses.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_set_throttle(world: PtrMut<DsWorld>, vehicle: DsVehicle, throttle: f32) -> DsStatus {
    world.write(|world| Ok(world.vehicle_mut(id(vehicle)?)?.set_throttle(throttle)?))
}

/// Sets the brake, from 0 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_set_brake(world: PtrMut<DsWorld>, vehicle: DsVehicle, brake: f32) -> DsStatus {
    world.write(|world| Ok(world.vehicle_mut(id(vehicle)?)?.set_brake(brake)?))
}

/// Sets the steering, from -1 to 1. Positive turns toward +X, which is the driver's left.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_set_steer(world: PtrMut<DsWorld>, vehicle: DsVehicle, steer: f32) -> DsStatus {
    world.write(|world| Ok(world.vehicle_mut(id(vehicle)?)?.set_steer(steer)?))
}

/// Sets the handbrake, from 0 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_set_handbrake(world: PtrMut<DsWorld>, vehicle: DsVehicle, handbrake: f32) -> DsStatus {
    world.write(|world| Ok(world.vehicle_mut(id(vehicle)?)?.set_handbrake(handbrake)?))
}

/// Sets the clutch pedal, from 0 to 1. At 1 the engine runs free.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_set_clutch(world: PtrMut<DsWorld>, vehicle: DsVehicle, clutch: f32) -> DsStatus {
    world.write(|world| Ok(world.vehicle_mut(id(vehicle)?)?.set_clutch(clutch)?))
}

/// Shifts to a gear: -1 is reverse, 0 neutral and 1 the first. An automatic gearbox may soon shift again.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_set_gear(world: PtrMut<DsWorld>, vehicle: DsVehicle, gear: i32) -> DsStatus {
    world.write(|world| Ok(world.vehicle_mut(id(vehicle)?)?.set_gear(gear)?))
}

/// Sets one wheel's own angle toward +X, in radians, which adds to what the vehicle's steering gives.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_set_wheel_steering(
    world: PtrMut<DsWorld>,
    vehicle: DsVehicle,
    wheel: u32,
    angle: f32,
) -> DsStatus {
    world.write(|world| Ok(world.vehicle_mut(id(vehicle)?)?.set_wheel_steering(wheel as usize, angle)?))
}

/// Sets one wheel's own torque, in N m. Positive drives toward +Z.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_set_wheel_drive_torque(
    world: PtrMut<DsWorld>,
    vehicle: DsVehicle,
    wheel: u32,
    torque: f32,
) -> DsStatus {
    world.write(|world| Ok(world.vehicle_mut(id(vehicle)?)?.set_wheel_drive_torque(wheel as usize, torque)?))
}

/// Sets the most torque of one wheel's own brake, in N m.
#[unsafe(no_mangle)]
pub extern "C" fn ds_vehicle_set_wheel_brake_torque(
    world: PtrMut<DsWorld>,
    vehicle: DsVehicle,
    wheel: u32,
    torque: f32,
) -> DsStatus {
    world.write(|world| Ok(world.vehicle_mut(id(vehicle)?)?.set_wheel_brake_torque(wheel as usize, torque)?))
}
