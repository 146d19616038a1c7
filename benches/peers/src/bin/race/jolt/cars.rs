//! Jolt's wheeled vehicle, with its default engine, gearbox and tyres.

use drystone::glam::Vec3;
use drystone_benches::Car;
use oxijolt_sys::*;

use super::{Jolt, MOVING_LAYER, vector};

/// How a wheel finds the ground.
#[derive(Clone, Copy)]
pub enum Cast {
    Ray,
    Cylinder,
}

impl Jolt {
    pub(super) fn add_car(&self, car: &Car, cast: Cast) {
        let axles = [0, 2].map(|left| JPH_VehicleDifferentialSettings {
            leftWheel: left,
            rightWheel: left + 1,
            differentialRatio: 3.42,
            leftRightSplit: 0.5,
            limitedSlipRatio: 1.4,
            engineTorqueRatio: 0.5,
        });
        let bars =
            [0, 2].map(|left| JPH_VehicleAntiRollBar { leftWheel: left, rightWheel: left + 1, stiffness: 1000.0 });
        let up = vector(Vec3::Y);
        // SAFETY: the system and the body are live, and each cast is to a base class. The constraint takes its own references to
        // the settings and the tester, and the system its own to the constraint.
        unsafe {
            let mut wheels = Car::WHEELS.map(|center| {
                let wheel = JPH_WheelSettingsWV_Create();
                JPH_WheelSettingsWV_SetMaxSteerAngle(wheel, if center[2] > 0.0 { Car::MAXIMUM_STEERING } else { 0.0 });
                let wheel = wheel.cast::<JPH_WheelSettings>();
                // It sags by about 0.15 m of its 0.4.
                JPH_WheelSettings_SetPosition(wheel, &vector(Vec3::from(center) + Vec3::Y * 0.25));
                JPH_WheelSettings_SetSuspensionMinLength(wheel, 0.0);
                JPH_WheelSettings_SetSuspensionMaxLength(wheel, 0.4);
                JPH_WheelSettings_SetRadius(wheel, Car::RADIUS);
                JPH_WheelSettings_SetWidth(wheel, 0.6 * Car::RADIUS);
                wheel
            });
            let controller = JPH_WheeledVehicleControllerSettings_Create();
            JPH_WheeledVehicleControllerSettings_SetDifferentials(controller, axles.as_ptr(), 2);
            let mut settings = std::mem::zeroed();
            JPH_VehicleConstraintSettings_Init(&mut settings);
            (settings.wheels, settings.wheelsCount) = (wheels.as_mut_ptr(), 4);
            (settings.antiRollBars, settings.antiRollBarsCount) = (bars.as_ptr(), 2);
            settings.controller = controller.cast();
            let vehicle = JPH_VehicleConstraint_Create(self.bodies[car.body], &settings);
            let tester: *mut JPH_VehicleCollisionTester = match cast {
                Cast::Ray => JPH_VehicleCollisionTesterRay_Create(MOVING_LAYER, &up, 80_f32.to_radians()).cast(),
                Cast::Cylinder => JPH_VehicleCollisionTesterCastCylinder_Create(MOVING_LAYER, 0.1).cast(),
            };
            JPH_VehicleConstraint_SetVehicleCollisionTester(vehicle, tester);
            JPH_PhysicsSystem_AddConstraint(self.system, JPH_VehicleConstraint_AsConstraint(vehicle));
            JPH_PhysicsSystem_AddStepListener(self.system, JPH_VehicleConstraint_AsPhysicsStepListener(vehicle));
            let (driver, right) = (JPH_VehicleConstraint_GetController(vehicle), -car.steering / Car::MAXIMUM_STEERING);
            JPH_WheeledVehicleController_SetDriverInput(driver.cast(), car.throttle, right, 0.0, 0.0);
            wheels.into_iter().for_each(|wheel| JPH_WheelSettings_Destroy(wheel));
            JPH_VehicleControllerSettings_Destroy(controller.cast());
            JPH_VehicleCollisionTester_Destroy(tester);
            JPH_Constraint_Destroy(JPH_VehicleConstraint_AsConstraint(vehicle));
        }
    }
}
