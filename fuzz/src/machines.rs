//! One call on a vehicle, a coupling, a pulley, a path, a ragdoll or a fluid.

use drystone::prelude::*;
use drystone::{
    Bone, CoupledJoint, CouplingDesc, Error, Explosion, PathDesc, PathMotor, PathRotation, PulleyDesc, RagdollDesc,
    Suspension, Tyre, VehicleDesc, WaterDesc, Wave, WheelDesc, WindDesc,
};

use crate::calls::{attachment, body, call, joint, spot};
use crate::{Input, shown};

pub fn edit(world: &mut World, input: &mut Input) -> Result<(), Error> {
    match input.below(9) {
        0..=2 => edit_vehicles(world, input),
        3 => edit_couplings(world, input),
        4 => edit_pulleys(world, input),
        5 => edit_paths(world, input),
        6 => edit_ragdolls(world, input),
        _ => edit_fluids(world, input),
    }
}

/// One of those that there are, or while there are fewer than two perhaps none, so that one is added.
fn existing<H: std::fmt::Debug>(input: &mut Input, handles: impl Iterator<Item = H>) -> Option<H> {
    let handles = Vec::from_iter(handles);
    let place = input.below(handles.len() + usize::from(handles.len() < 2));
    shown(handles.into_iter().nth(place))
}

fn wheel(input: &mut Input) -> WheelDesc {
    let wheel = WheelDesc::new(input.vector(1.0), input.between(0.05, 1.0)).maximum_steering(input.between(-1.0, 1.0));
    let tuned = input.sometimes(|input| {
        let spring = Suspension::default().frequency(input.between(0.1, 20.0)).damping_ratio(input.between(0.0, 3.0));
        let spring = spring.compression(input.between(0.0, 1.0)).extension(input.between(0.0, 1.0));
        let tyre = Tyre::default().friction(input.between(0.0, 3.0)).rolling_resistance(input.between(0.0, 1.0));
        wheel.suspension(spring).tyre(tyre).inertia(input.between(0.01, 50.0)).spin(input.between(-99.0, 99.0))
    });
    tuned.unwrap_or(wheel)
}

fn vehicle(input: &mut Input) -> VehicleDesc {
    match input.below(3) {
        0 => VehicleDesc::car(input.vector(1.0), input.between(0.05, 1.0)),
        1 => VehicleDesc::tank(input.vector(1.0), input.between(0.05, 1.0), input.below(4) as u8),
        _ => VehicleDesc::new(input.list(0, 5, wheel)),
    }
}

fn edit_vehicles(world: &mut World, input: &mut Input) -> Result<(), Error> {
    let Some(handle) = existing(input, world.vehicles().map(|vehicle| vehicle.handle())) else {
        return call!(world.add_vehicle(body(world, input), vehicle(input))).map(drop);
    };
    let mut driver = world.vehicle_mut(handle)?;
    match input.below(12) {
        0 | 1 => call!(driver.set_throttle(input.between(-1.0, 1.0))),
        2 => call!(driver.set_brake(input.between(0.0, 1.0))),
        3 => call!(driver.set_steer(input.between(-1.0, 1.0))),
        4 => call!(driver.set_handbrake(input.between(0.0, 1.0))),
        5 => call!(driver.set_clutch(input.between(0.0, 1.0))),
        6 => call!(driver.set_gear(input.below(9) as i32 - 1)),
        7 => call!(driver.set_wheel_steering(input.below(5), input.between(-4.0, 4.0))),
        8 => call!(driver.set_wheel_drive_torque(input.below(5), input.between(-1e4, 1e4))),
        9 => call!(driver.set_wheel_brake_torque(input.below(5), input.between(0.0, 1e4))),
        10 => call!(driver.configure(vehicle(input))),
        _ => call!(world.remove_vehicle(handle)),
    }
}

fn edit_couplings(world: &mut World, input: &mut Input) -> Result<(), Error> {
    let [first, second] = [(); 2].map(|()| {
        let term = CoupledJoint::new(joint(world, input), input.between(-5.0, 5.0));
        if input.flip() { term } else { term.angular(input.flip()).axis(input.below(3) as u8) }
    });
    match existing(input, world.couplings().map(|coupling| coupling.handle())) {
        None => call!(world.add_coupling(CouplingDesc::new(first, second))).map(drop),
        Some(handle) if input.flip() => call!(world.set_coupling(handle, CouplingDesc::new(first, second))),
        Some(handle) => call!(world.remove_coupling(handle)),
    }
}

fn edit_pulleys(world: &mut World, input: &mut Input) -> Result<(), Error> {
    match existing(input, world.pulleys().map(|pulley| pulley.handle())) {
        None => {
            let desc = PulleyDesc::new(attachment(world, input), attachment(world, input), [spot(input), spot(input)]);
            let mut desc = desc.ratio(input.between(0.1, 5.0)).clearance(input.between(0.0, 1.0));
            desc.carrier = input.sometimes(|input| body(world, input).into());
            call!(world.add_pulley(desc)).map(drop)
        }
        Some(handle) if input.flip() => call!(world.set_pulley_length(handle, f64::from(input.between(0.0, 9.0)))),
        Some(handle) => call!(world.remove_pulley(handle)),
    }
}

fn edit_paths(world: &mut World, input: &mut Input) -> Result<(), Error> {
    use PathRotation::*;
    match existing(input, world.paths().map(|path| path.handle())) {
        None => {
            let desc = PathDesc::new(attachment(world, input), input.list(1, 5, spot)).closed(input.flip());
            let mut desc = desc.rotation(input.one_of(&[Free, Follow, AboutTangent, AboutUp, Fixed]));
            desc.first = input.sometimes(|input| attachment(world, input)).unwrap_or_default();
            desc.ups =
                input.sometimes(|input| desc.points.iter().map(|_| input.vector(1.0)).collect()).unwrap_or_default();
            call!(world.add_path(desc)).map(drop)
        }
        Some(handle) if input.flip() => {
            let motor = PathMotor::speed(input.between(-9.0, 9.0), input.between(0.0, 1e5));
            let spring =
                motor.stiffness(input.between(0.0, 1e5)).damping(9.0).position_target(input.between(-9.0, 9.0));
            call!(world.set_path_motor(handle, input.one_of(&[None, Some(motor), Some(spring)])))
        }
        Some(handle) => call!(world.remove_path(handle)),
    }
}

fn edit_ragdolls(world: &mut World, input: &mut Input) -> Result<(), Error> {
    let Some(handle) = existing(input, world.ragdolls().map(|ragdoll| ragdoll.handle())) else {
        let mut bones = input.list(1, 3, |input| {
            let bone = Bone::new(input.vector(1.0), input.vector(1.0)).rotation(input.rotation());
            if input.flip() { bone.swing(input.between(0.0, 3.0)) } else { bone.hinge(input.vector(1.0), -1.0, 1.0) }
        });
        bones.iter_mut().enumerate().skip(1).for_each(|(at, bone)| bone.parent = Some(input.below(at) as u32));
        let desc = RagdollDesc::new(bones).position(spot(input)).mass(input.between(0.1, 1e3));
        return call!(world.add_ragdoll(&desc.self_collision(input.flip()))).map(drop);
    };
    let bones = world.ragdoll(handle)?.bodies().len();
    let pose = |input: &mut Input| input.list(bones, bones, |input| Pose::new(spot(input), input.rotation()));
    let mut ragdoll = world.ragdoll_mut(handle)?;
    match input.below(9) {
        0 => call!(ragdoll.follow(&pose(input), input.between(0.001, 1.0)))?,
        1 => call!(ragdoll.set_pose(&pose(input)))?,
        2 => call!(ragdoll.set_moving_pose(&pose(input), &pose(input), input.between(0.01, 1.0)))?,
        3 => call!(ragdoll.set_strength(input.between(0.0, 3.0)))?,
        4 => call!(ragdoll.set_root_strength(input.between(0.0, 3.0)))?,
        5 => call!(ragdoll.set_bone_strength(input.below(4), input.between(0.0, 3.0)))?,
        6 => call!(ragdoll.set_kinematic(input.flip())),
        7 => call!(ragdoll.go_limp()),
        _ => call!(world.remove_ragdoll(handle))?,
    }
    Ok(())
}

fn edit_fluids(world: &mut World, input: &mut Input) -> Result<(), Error> {
    match input.below(4) {
        0 | 1 => {
            let mut desc =
                WaterDesc::new(input.between(-1.0, 4.0)).density(input.between(1.0, 1e4)).current(input.vector(3.0));
            desc.waves = input.list(0, 2, |input| {
                Wave::new(input.between(0.0, 0.5), input.between(1.0, 20.0)).direction(input.vector(1.0))
            });
            if input.one_in(3) {
                desc = desc.region(spot(input) - 2.0, spot(input) + 2.0).drag(input.between(0.0, 9.0));
            }
            match existing(input, world.waters().map(|water| water.handle())) {
                None => call!(world.add_water(desc)).map(drop),
                Some(handle) if input.flip() => call!(world.set_water(handle, desc)),
                Some(handle) => call!(world.remove_water(handle)),
            }
        }
        2 => {
            let desc = WindDesc::new(input.vector(90.0)).density(input.between(0.1, 9.0));
            match existing(input, world.winds().map(|wind| wind.handle())) {
                None => call!(world.add_wind(desc)).map(drop),
                Some(handle) if input.flip() => call!(world.set_wind(handle, desc)),
                Some(handle) => call!(world.remove_wind(handle)),
            }
        }
        _ => {
            let blast = Explosion::new(spot(input), input.between(0.0, 5.0), input.between(-1e4, 1e4));
            call!(world.explode(blast.falloff(input.between(0.0, 5.0)).cover(input.flip()))).map(drop)
        }
    }
}
