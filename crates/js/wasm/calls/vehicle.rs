//! Vehicles and their wheels.

use drystone::glam::Vec3;
use drystone::{BodyHandle, VehicleDesc, VehicleHandle, WheelGround};

use crate::failure::Result;
use crate::json;
use crate::output::{List, write_as};

calls! {
    Free {
        "Vehicle.car" => |_, corner: Vec3, radius: f32| write(VehicleDesc::car(corner, radius))?;
        "Vehicle.tank" => |_, corner: Vec3, radius: f32, count: u8| write(VehicleDesc::tank(corner, radius, count))?;
    }
    World {
        "World.addVehicle" => |world, chassis: BodyHandle, desc: String| world.add_vehicle(chassis, read(&desc)?)?;
        "World.vehicles" => |world| List(world.vehicles().map(|vehicle| vehicle.handle()));
        "Body.vehicle" => |world, body: BodyHandle| world.vehicle_of(body);

        "Vehicle.exists" => |world, it: VehicleHandle| world.vehicle(it).is_ok();
        "Vehicle.remove" => |world, it: VehicleHandle| world.remove_vehicle(it)?;
        "Vehicle.chassis" => |world, it: VehicleHandle| world.vehicle(it)?.chassis();
        "Vehicle.speed" => |world, it: VehicleHandle| world.vehicle(it)?.speed();
        "Vehicle.gear" => |world, it: VehicleHandle| world.vehicle(it)?.gear();
        "Vehicle.rpm" => |world, it: VehicleHandle| world.vehicle(it)?.rpm();
        "Vehicle.wheelCount" => |world, it: VehicleHandle| world.vehicle(it)?.wheels().len();
        "Vehicle.desc" => |world, it: VehicleHandle| write(world.vehicle(it)?.desc())?;
        "Vehicle.set" => |world, it: VehicleHandle, desc: String| world.vehicle_mut(it)?.configure(read(&desc)?)?;
        "Vehicle.setGear" => |world, it: VehicleHandle, gear: i32| world.vehicle_mut(it)?.set_gear(gear)?;
        "Vehicle.drive" => |world, it: VehicleHandle, controls: [Option<f32>; 5]| {
            let (mut vehicle, [throttle, brake, steer, handbrake, clutch]) = (world.vehicle_mut(it)?, controls);
            let mut all = VehicleDesc::new([drystone::WheelDesc::new(Vec3::ZERO, 1.0)]);
            let now = vehicle.as_ref();
            (all.throttle, all.brake) = (throttle.unwrap_or(now.throttle()), brake.unwrap_or(now.brake()));
            (all.steer, all.handbrake) = (steer.unwrap_or(now.steer()), handbrake.unwrap_or(now.handbrake()));
            all.clutch = clutch.unwrap_or(now.clutch());
            // All are checked before any is set.
            all.validate()?;
            vehicle.set_throttle(all.throttle)?;
            vehicle.set_brake(all.brake)?;
            vehicle.set_steer(all.steer)?;
            vehicle.set_handbrake(all.handbrake)?;
            vehicle.set_clutch(all.clutch)?
        };

        "Wheel.position" => |world, it: VehicleHandle, index: usize| world.vehicle(it)?.wheel(index)?.position_f64();
        "Wheel.rotation" => |world, it: VehicleHandle, index: usize| world.vehicle(it)?.wheel(index)?.pose().rotation;
        "Wheel.localPosition" => |world, it: VehicleHandle, index: usize| {
            world.vehicle(it)?.wheel(index)?.local_pose().position
        };
        "Wheel.localRotation" => |world, it: VehicleHandle, index: usize| {
            world.vehicle(it)?.wheel(index)?.local_pose().rotation
        };
        "Wheel.ground" => |world, it: VehicleHandle, index: usize| world.vehicle(it)?.wheel(index)?.ground();
        "Wheel.state" => |world, it: VehicleHandle, index: usize| {
            let wheel = world.vehicle(it)?.wheel(index)?;
            let slips = [wheel.slip_ratio(), wheel.slip_angle(), wheel.slip()];
            ([wheel.radius(), wheel.width(), wheel.compression(), wheel.steering(), wheel.spin(), wheel.load()], slips)
        };
        "Wheel.setSteering" => |world, it: VehicleHandle, index: usize, angle: f32| {
            world.vehicle_mut(it)?.set_wheel_steering(index, angle)?
        };
        "Wheel.setDriveTorque" => |world, it: VehicleHandle, index: usize, torque: f32| {
            world.vehicle_mut(it)?.set_wheel_drive_torque(index, torque)?
        };
        "Wheel.setBrakeTorque" => |world, it: VehicleHandle, index: usize, torque: f32| {
            world.vehicle_mut(it)?.set_wheel_brake_torque(index, torque)?
        };
    }
}

pub(super) fn read(text: &str) -> Result<VehicleDesc> {
    Ok(json::read_item("vehicles", text)?.vehicles.remove(0))
}

fn write(desc: VehicleDesc) -> Result<String> {
    desc.validate()?;
    json::write(|file| file.vehicles.push(desc))
}

write_as! {
    WheelGround => |ground, out| {
        out.put((ground.body, ground.collider, ground.sub_shape, ground.material, ground.point_f64, ground.normal));
    };
}
