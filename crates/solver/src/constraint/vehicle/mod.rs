//! Vehicles: wheels that are not bodies, but rows between a chassis and whatever they stand on.
//!
//! The solver keeps nothing of them. Their owner casts the wheels, hands in [`Vehicles`] for one step, and reads their
//! motion back. Each wheel's Jacobians hold for the whole step. The rows use sequential impulses, one vehicle after
//! another. They correct no error of position, and so need no relaxing.
//!
//! | File | Holds |
//! |---|---|
//! | `spec.rs` | What is handed in and read back |
//! | `wheel.rs` | The suspension and the brake |
//! | `tyre.rs` | Friction against slip |
//! | `drivetrain.rs` | The engine, the clutch and the differentials |

mod drivetrain;
mod spec;
mod tyre;
mod wheel;

use drystone_geom::math::Bounded;

pub use self::spec::{
    EngineSpec, ShaftSpec, SuspensionSpec, TyreSpec, VehicleSpec, Vehicles, WheelContact, WheelMotion, WheelSpec,
};
use self::wheel::{Ground, Twist, Wheel, twist_of};
use crate::batch::StepContext;
use crate::constraint::general::{change_velocity, inverse_masses};
use crate::plan::{Batch, Plan};
use crate::tolerances::VEHICLE_RESWEEP_SPEED;

/// The most sweeps over a vehicle's rows in a substep.
const MOST_SWEEPS: usize = 4;

/// A step's vehicles, and which batch has which.
#[derive(Default)]
pub(crate) struct PlannedVehicles {
    pub given: Vehicles,
    /// The start of a batch's bodies and a vehicle's place in the list, in rising order.
    order: Vec<[usize; 2]>,
}

impl PlannedVehicles {
    pub fn sort_into_batches(&mut self, plan: &Plan) {
        self.order.clear();
        let place = |(index, vehicle): (usize, &VehicleSpec)| [plan.batch_of(vehicle.chassis).bodies.start, index];
        self.order.extend(self.given.list.iter().enumerate().map(place));
        self.order.sort_unstable();
    }

    fn of_batch(&self, batch: &Batch) -> &[[usize; 2]] {
        let first = self.order.partition_point(|entry| entry[0] < batch.bodies.start);
        &self.order[first..self.order.partition_point(|entry| entry[0] <= batch.bodies.start)]
    }

    /// Takes the motion that one thread has found.
    pub fn absorb(&mut self, results: &mut VehicleResults) {
        let (mut wheels, mut shafts) = (results.wheels.drain(..), results.shafts.drain(..));
        for (index, engine) in results.engines.drain(..) {
            let Vehicles { list, wheels: own_wheels, shafts: own_shafts } = &mut self.given;
            let vehicle = &mut list[index];
            vehicle.engine = engine;
            own_wheels[vehicle.wheels.clone()].iter_mut().zip(&mut wheels).for_each(|(own, new)| own.motion = new);
            own_shafts[vehicle.shafts.clone()].iter_mut().zip(&mut shafts).for_each(|(own, new)| own.force = new);
        }
    }
}

/// Of the vehicles that one thread has stepped, each with its place in the list.
#[derive(Default)]
pub(crate) struct VehicleResults {
    engines: Vec<(usize, EngineSpec)>,
    wheels: Vec<WheelMotion>,
    shafts: Vec<f32>,
}

/// A batch's vehicles during a step.
#[derive(Default)]
pub(crate) struct ActiveVehicles {
    /// With rows in place of slots, and ranges in the lists here.
    list: Vec<(usize, VehicleSpec)>,
    wheels: Vec<Wheel>,
    grounds: Vec<Ground>,
    shafts: Vec<ShaftSpec>,
}

impl ActiveVehicles {
    #[inline(never)]
    pub fn load(&mut self, step: &StepContext, plan: &Plan, batch: &Batch, vehicles: &PlannedVehicles) {
        let Self { list, wheels, grounds, shafts } = self;
        list.clear();
        wheels.clear();
        grounds.clear();
        shafts.clear();
        for &[_, index] in vehicles.of_batch(batch) {
            let (spec, first_wheel, first_shaft) = (&vehicles.given.list[index], wheels.len(), shafts.len());
            let chassis = plan.row_of(spec.chassis);
            let masses = inverse_masses(step, chassis);
            let own = vehicles.given.wheels[spec.wheels.clone()].iter();
            wheels.extend(own.map(|wheel| Wheel::new(step, wheel, &masses, (grounds, |slot| plan.row_of(slot)))));
            wheel::join_tracks(&mut wheels[first_wheel..]);
            shafts.extend_from_slice(&vehicles.given.shafts[spec.shafts.clone()]);
            let (wheels, shafts) = (first_wheel..wheels.len(), first_shaft..shafts.len());
            list.push((index, VehicleSpec { chassis, wheels, shafts, engine: spec.engine }));
        }
    }

    /// Runs a pass on each vehicle, with its chassis's velocity at hand.
    #[inline(always)]
    fn each(
        &mut self,
        step: &StepContext,
        pass: impl Fn(&mut EngineSpec, &mut [ShaftSpec], &mut [Wheel], &mut Twist, &[Ground]),
    ) {
        for (_, vehicle) in &mut self.list {
            let before = twist_of(step, vehicle.chassis);
            let (shafts, wheels) = (&mut self.shafts[vehicle.shafts.clone()], &mut self.wheels[vehicle.wheels.clone()]);
            let mut after = before;
            pass(&mut vehicle.engine, shafts, wheels, &mut after, &self.grounds);
            change_velocity(step, vehicle.chassis, [(after[0] - before[0]).into(), (after[1] - before[1]).into()]);
        }
    }

    #[inline(never)]
    pub fn warm_start(&mut self, step: &StepContext) {
        self.each(step, |engine, shafts, wheels, chassis, grounds| {
            drivetrain::warm_start(engine, shafts, wheels, step.timing.substep);
            wheel::warm_start(step, wheels, chassis, grounds);
        });
    }

    #[inline(never)]
    pub fn solve(&mut self, step: &StepContext) {
        self.each(step, |engine, shafts, wheels, chassis, grounds| {
            for _ in 0..MOST_SWEEPS {
                drivetrain::solve(engine, shafts, wheels, step.timing.substep);
                let mut change = 0.0_f32;
                for index in 0..wheels.len() {
                    change = change.at_least(wheel::solve(step, wheels, index, chassis, grounds));
                }
                if change <= VEHICLE_RESWEEP_SPEED {
                    break;
                }
            }
        });
    }

    /// Moves the suspensions by the velocities with which the bodies are about to move.
    #[inline(never)]
    pub fn advance(&mut self, step: &StepContext) {
        for (_, vehicle) in &self.list {
            let wheels = &mut self.wheels[vehicle.wheels.clone()];
            wheel::advance(step, wheels, &twist_of(step, vehicle.chassis), &self.grounds);
        }
    }

    #[inline(never)]
    pub fn store(&self, step: &StepContext, results: &mut VehicleResults) {
        for (index, vehicle) in &self.list {
            let wheels = &self.wheels[vehicle.wheels.clone()];
            results.engines.push((*index, vehicle.engine));
            results.wheels.extend((0..wheels.len()).map(|own| Wheel::motion(wheels, own, step.timing.inverse_substep)));
            results.shafts.extend(self.shafts[vehicle.shafts.clone()].iter().map(|shaft| shaft.force));
        }
    }
}
