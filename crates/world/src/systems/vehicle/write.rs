//! Adding, driving and removing vehicles.

use std::sync::Arc;

use drystone_geom::math::{self, Bounded};
use drystone_solver::ConstraintHost;
use glam::Mat3;

use super::cast::{Caster, Surroundings, steer};
use super::step::{center_pose, needed_tie};
use super::tuning::{RPM, Tuning};
use super::{ChassisTie, Controls, Drive, Vehicle, VehicleDesc, VehicleHandle, VehicleRef, Wheel, on};
use crate::access::debug_as_handle;
use crate::desc::check;
use crate::handle::Handle;
use crate::state::State;
use crate::{BodyHandle, BodyRef, Error, World};

/// A vehicle in a world, for driving. A change wakes it; writing a value that it already has wakes nothing.
pub struct VehicleMut<'a> {
    state: &'a mut State,
    slot: u32,
}

debug_as_handle!(VehicleMut);

macro_rules! control_setters {
    ($($name:ident => $field:ident),*) => {$(
        #[doc = concat!("Changes its [`", stringify!($field), "`](VehicleDesc#structfield.", stringify!($field), ").")]
        pub fn $name(&mut self, $field: f32) -> Result<(), Error> {
            self.set_controls(Controls { $field, ..self.as_ref().record().controls })
        }
    )*};
}

macro_rules! wheel_setters {
    ($($name:ident => $field:ident: $check:ident($in_files:literal)),*) => {$(
        #[doc = concat!("Changes a wheel's own [`", stringify!($field), "`](crate::WheelDesc#structfield.", stringify!($field), ").")]
        pub fn $name(&mut self, wheel: usize, $field: f32) -> Result<(), Error> {
            let old = self.as_ref().wheel(wheel)?.record().$field;
            if old != check::$check($in_files, $field).map_err(|error| error.within(format_args!("wheels[{wheel}]")))? {
                self.edit(|vehicle| {
                    vehicle.wheels[wheel].$field = $field;
                    vehicle.steer_wheels();
                });
            }
            Ok(())
        }
    )*};
}

impl VehicleMut<'_> {
    /// The same vehicle, for reading.
    pub fn as_ref(&self) -> VehicleRef<'_> {
        VehicleRef { state: self.state, slot: self.slot }
    }

    /// Its handle.
    pub fn handle(&self) -> VehicleHandle {
        self.as_ref().handle()
    }

    fn edit(&mut self, change: impl FnOnce(&mut Vehicle)) {
        let vehicle = &mut self.state.systems.vehicles.slots[self.slot];
        change(vehicle);
        if self.state.bodies[vehicle.chassis.slot()].is_enabled() {
            self.state.sim.wake(vehicle.chassis.slot());
        }
    }

    fn set_controls(&mut self, controls: Controls) -> Result<(), Error> {
        controls.validate()?;
        if self.as_ref().record().controls != controls {
            self.edit(|vehicle| {
                if std::mem::replace(&mut vehicle.controls, controls).steer != controls.steer {
                    vehicle.steer_wheels();
                }
            });
        }
        Ok(())
    }

    control_setters!(set_throttle => throttle, set_brake => brake, set_steer => steer, set_handbrake => handbrake, set_clutch => clutch);

    wheel_setters! {
        set_wheel_steering => steering: number("steering"),
        set_wheel_drive_torque => drive_torque: number("driveTorque"),
        set_wheel_brake_torque => brake_torque: non_negative("brakeTorque")
    }

    /// Shifts to a gear: −1 is reverse, 0 neutral and 1 the first. An automatic gearbox may soon shift again.
    pub fn set_gear(&mut self, gear: i32) -> Result<(), Error> {
        let vehicle = self.as_ref().record();
        let drivetrain =
            vehicle.desc.drivetrain.as_ref().ok_or_else(|| Error::invalid("drivetrain", "the vehicle has none"))?;
        if vehicle.drive.gear != drivetrain.gearbox.check_gear(gear)? {
            self.edit(|vehicle| (vehicle.drive.gear, vehicle.drive.since_shift) = (gear, 0.0));
        }
        Ok(())
    }

    /// Replaces all of it but its handle and its chassis. To change a few settings and leave the rest as it is, start from
    /// [`VehicleRef::desc`].
    pub fn configure(&mut self, desc: VehicleDesc) -> Result<(), Error> {
        desc.validate()?;
        let vehicle = self.state.new_vehicle(self.as_ref().chassis(), desc);
        self.state.take_vehicle_out_of_sim(self.slot);
        self.state.systems.vehicles.slots[self.slot] = vehicle;
        self.state.put_vehicle_into_sim(self.slot);
        Ok(())
    }
}

impl State {
    fn wheel_surroundings(&self) -> Surroundings<'_> {
        Surroundings { settings: &self.settings, bodies: &self.bodies, colliders: &self.colliders, sim: &self.sim }
    }

    pub(super) fn tuning_for(&self, chassis: u32, desc: &VehicleDesc) -> Arc<Tuning> {
        Arc::new(Tuning::new(desc, self.wheel_surroundings().weight_of(chassis, self.mass_data(chassis).center)))
    }

    /// One that stands on whatever is below it, with its wheels rolling.
    fn new_vehicle(&self, chassis: BodyHandle, desc: VehicleDesc) -> Vehicle {
        let (body, tuning) = (BodyRef::new(self, chassis.slot()), self.tuning_for(chassis.slot(), &desc));
        let wheel = |given: &super::WheelDesc| Wheel {
            steering: given.steering,
            drive_torque: given.drive_torque,
            brake_torque: given.brake_torque,
            angle: given.angle,
            length: given.travel()[1],
            ..Wheel::default()
        };
        let mut vehicle = Vehicle {
            chassis,
            controls: Controls::of(&desc),
            drive: Drive::default(),
            wheels: desc.wheels.iter().map(wheel).collect(),
            shaft_forces: vec![0.0; tuning.shafts.len()],
            seen_at: Default::default(),
            desc: Arc::new(VehicleDesc { body: None, ..desc }),
            tuning,
        };
        vehicle.steer_wheels();
        let mut carried = [0.0; VehicleDesc::MAX_WHEELS];
        if body.is_enabled() && self.bodies[chassis.slot()].is_dynamic() {
            let (motion, mut candidates) = (self.sim.body_motion(chassis.slot()), Vec::new());
            let caster = Caster::new(self.wheel_surroundings(), motion, 0.0);
            caster.find_candidates(&vehicle, drystone_broadphase::Activities::ALL, &mut candidates);
            vehicle.seen_at = center_pose(&motion);
            for ((wheel, given), carried) in vehicle.wheels.iter_mut().zip(&vehicle.desc.wheels).zip(&mut carried) {
                let Some(found) = caster.cast(given, wheel.heading, None, &candidates) else { continue };
                let ground = self.sim.body_motion(found.below.body.slot());
                let velocity =
                    if ground.is_dynamic { ground.velocity_at(found.contact.arms[1]) } else { glam::Vec3::ZERO };
                (wheel.below, wheel.length) = (Some(found.below), found.length);
                *carried = found.contact.carried.y + velocity.dot(found.contact.axes[1]);
            }
        }
        for ((wheel, given), carried) in vehicle.wheels.iter_mut().zip(&vehicle.desc.wheels).zip(carried) {
            let [center, ahead] = [given.position, steer(&Mat3::IDENTITY, wheel.heading).z_axis]
                .map(|own| math::rotate(body.rotation(), own));
            wheel.ground_speed = body.velocity_at_f64(body.position_f64() + center.as_dvec3()).dot(ahead) - carried;
            wheel.rim_speed = given.spin.map_or(wheel.ground_speed, |spin| spin * given.radius);
        }
        if let Some(drivetrain) = &vehicle.desc.drivetrain {
            let ([spin, _], [idle, top]) = (vehicle.shaft_speeds(&vehicle.tuning), drivetrain.engine.speed_range());
            let gear = vehicle.desc.gear.unwrap_or(drivetrain.gear_for(spin));
            let engine_speed = vehicle
                .desc
                .rpm
                .map_or(spin * drivetrain.gearbox.ratio(gear), |rpm| rpm * RPM)
                .at_least(idle)
                .at_most(top);
            vehicle.drive =
                Drive { gear, since_shift: drivetrain.gearbox.shift_time, engine_speed, clutch_torque: 0.0 };
        }
        if !vehicle.is_finite() {
            vehicle.forget_motion();
        }
        vehicle
    }

    fn put_vehicle_into_sim(&mut self, slot: u32) {
        let vehicle = &mut self.systems.vehicles.slots[slot];
        self.sim.set_constraint(vehicle.chassis.slot(), &[on(vehicle.chassis)], vehicle.chassis_tie(slot), true);
        self.sim.allow_for_wheels(vehicle.reach());
        (0..vehicle.wheels.len())
            .for_each(|wheel| vehicle.tie(&mut self.sim, slot, wheel, needed_tie(vehicle.wheels[wheel].below)));
    }

    fn take_vehicle_out_of_sim(&mut self, slot: u32) {
        let vehicle = &mut self.systems.vehicles.slots[slot];
        self.sim.remove_constraint::<ChassisTie>(vehicle.chassis.slot());
        (0..vehicle.wheels.len()).for_each(|wheel| vehicle.tie(&mut self.sim, slot, wheel, None));
    }

    /// The slot of the vehicle whose chassis is in a slot.
    pub(super) fn vehicle_on(&self, chassis: u32) -> Option<u32> {
        self.sim.constraint::<ChassisTie>(chassis).map(|(tie, _)| tie.vehicle)
    }

    pub(super) fn insert_vehicle(&mut self, chassis: u32, desc: VehicleDesc) -> Result<VehicleHandle, Error> {
        desc.validate()?;
        if self.vehicle_on(chassis).is_some() || self.character_with_body(chassis).is_some() {
            return Err(Error::invalid("body", "is already another vehicle's chassis, or a character's"));
        }
        let vehicle = self.new_vehicle(self.bodies.handle(chassis), desc);
        let handle = self.systems.vehicles.slots.insert(vehicle);
        self.put_vehicle_into_sim(handle.slot());
        Ok(handle)
    }
}

impl World {
    /// Gives a body wheels, and wakes it. They work while the body is dynamic, and go when it is removed.
    pub fn add_vehicle(&mut self, chassis: BodyHandle, desc: VehicleDesc) -> Result<VehicleHandle, Error> {
        self.state.insert_vehicle(self.state.find_body(chassis)?, desc)
    }

    /// Takes a vehicle's wheels away. Its chassis stays, and wakes.
    pub fn remove_vehicle(&mut self, vehicle: VehicleHandle) -> Result<(), Error> {
        let slot = self.state.systems.vehicles.find(vehicle)?;
        self.state.take_vehicle_out_of_sim(slot);
        self.state.systems.vehicles.slots.remove(slot);
        Ok(())
    }

    /// A vehicle, for driving.
    pub fn vehicle_mut(&mut self, vehicle: VehicleHandle) -> Result<VehicleMut<'_>, Error> {
        Ok(VehicleMut { slot: self.state.systems.vehicles.find(vehicle)?, state: &mut self.state })
    }

    /// The vehicle whose chassis a body is.
    pub fn vehicle_of(&self, body: BodyHandle) -> Option<VehicleHandle> {
        self.state.vehicle_on(self.state.bodies.find(body)?).map(|slot| self.state.systems.vehicles.slots.handle(slot))
    }
}
