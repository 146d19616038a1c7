//! Vehicles: wheels that are not bodies, but rows between a chassis and whatever they stand on.
//!
//! The solver keeps nothing of them. Their owner casts the wheels, hands in [`Vehicles`] for one step, and reads their
//! motion back. Each wheel's Jacobians hold for the whole step. The rows use sequential impulses, one wheel after
//! another. They correct no error of position, and so need no relaxing.
//!
//! | File | Holds |
//! |---|---|
//! | `spec.rs` | What is handed in and read back |
//! | `block.rs`, `lanes.rs` | Vehicles side by side in SIMD lanes, and the passes over them |
//! | `wheel.rs` | A wheel's rows, and its brake |
//! | `suspension.rs` | The spring, the damper and the stops |
//! | `tyre.rs` | Friction against slip |
//! | `ground.rs` | A dynamic body under a wheel |
//! | `drivetrain.rs` | The engine, the clutch and the differentials |

mod block;
mod drivetrain;
mod ground;
mod lanes;
mod spec;
mod suspension;
mod tyre;
mod wheel;

use bytemuck::Zeroable;
use drystone_geom::simd::BLOCK;

use self::block::Block;
use self::drivetrain::Shaft;
use self::ground::Ground;
pub use self::spec::{
    EngineSpec, ShaftSpec, SuspensionSpec, TyreSpec, VehicleSpec, Vehicles, WheelContact, WheelMotion, WheelSpec,
};
use self::wheel::Wheel;
use crate::WORLD;
use crate::batch::{StepContext, grow};
use crate::plan::{Batch, Plan};

/// A vehicle's place in the order of solving. Within a batch that depends on nothing but the vehicle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// The start of its batch's bodies.
    batch: usize,
    is_on_dynamic_body: bool,
    /// A hash of its [`topology`], which brings together those that can share a block.
    topology: u32,
    /// In the step's list.
    place: usize,
}

/// Which wheel is joined to which, by tracks, anti-roll bars and shafts.
#[inline]
fn topology<'a>(given: &'a Vehicles, vehicle: &VehicleSpec) -> impl Iterator<Item = u32> + 'a {
    let of_wheel = |wheel: &WheelSpec| u32::from_le_bytes([wheel.rotor, wheel.suspension.bar_partner, 0, 0]);
    let shafts = given.shafts[vehicle.shafts.clone()].iter().map(|shaft| u32::from_le_bytes(shaft.wheels));
    given.wheels[vehicle.wheels.clone()].iter().map(of_wheel).chain(shafts)
}

fn dynamic_contact(wheel: &WheelSpec) -> Option<&WheelContact> {
    wheel.contact.as_ref().filter(|contact| contact.ground != WORLD)
}

/// A step's vehicles, and which batch has which.
#[derive(Default)]
pub(crate) struct PlannedVehicles {
    pub given: Vehicles,
    order: Vec<Entry>,
}

impl PlannedVehicles {
    pub fn sort_into_batches(&mut self, plan: &Plan) {
        let Self { given, order } = self;
        order.clear();
        order.extend(given.list.iter().enumerate().map(|(place, vehicle)| Entry {
            batch: plan.batch_of(vehicle.chassis).bodies.start,
            is_on_dynamic_body: given.wheels[vehicle.wheels.clone()].iter().any(|own| dynamic_contact(own).is_some()),
            topology: topology(given, vehicle).fold(1, |hash, word| hash.wrapping_mul(31).wrapping_add(word)),
            place,
        }));
        order.sort_unstable();
    }

    fn of_batch(&self, batch: &Batch) -> &[Entry] {
        let first = self.order.partition_point(|entry| entry.batch < batch.bodies.start);
        &self.order[first..self.order.partition_point(|entry| entry.batch <= batch.bodies.start)]
    }

    /// Takes the motion that one thread has found.
    pub fn absorb(&mut self, results: &mut VehicleResults) {
        let (mut wheels, mut shafts) = (results.wheels.drain(..), results.shafts.drain(..));
        for (place, [speed, clutch_torque]) in results.engines.drain(..) {
            let Vehicles { list, wheels: own_wheels, shafts: own_shafts } = &mut self.given;
            let vehicle = &mut list[place];
            (vehicle.engine.speed, vehicle.engine.clutch_torque) = (speed, clutch_torque);
            own_wheels[vehicle.wheels.clone()].iter_mut().zip(&mut wheels).for_each(|(own, new)| own.motion = new);
            own_shafts[vehicle.shafts.clone()].iter_mut().zip(&mut shafts).for_each(|(own, new)| own.force = new);
        }
    }
}

/// Of the vehicles that one thread has stepped.
#[derive(Default)]
pub(crate) struct VehicleResults {
    /// Each one's place in the list, its engine's speed and its clutch's torque.
    engines: Vec<(usize, [f32; 2])>,
    wheels: Vec<WheelMotion>,
    shafts: Vec<f32>,
}

/// A batch's vehicles during a step.
#[derive(Default)]
pub(crate) struct ActiveVehicles {
    blocks: Vec<Block>,
    /// These two only grow, and spare lanes keep what they last held.
    wheels: Vec<Wheel>,
    shafts: Vec<Shaft>,
    grounds: Vec<Option<Ground>>,
}

impl ActiveVehicles {
    #[inline(never)]
    pub fn load(&mut self, step: &StepContext, plan: &Plan, batch: &Batch, vehicles: &PlannedVehicles) {
        let (Self { blocks, wheels, shafts, grounds }, given) = (&mut *self, &vehicles.given);
        blocks.clear();
        grounds.clear();
        for &Entry { place, is_on_dynamic_body, .. } in vehicles.of_batch(batch) {
            let spec = &given.list[place];
            let fits = |block: &Block| {
                (block.len < BLOCK && block.first_ground.is_some() == is_on_dynamic_body)
                    && block.wheels.len() == spec.wheels.len()
                    && topology(given, &given.list[block.places[0]]).eq(topology(given, spec))
            };
            if !blocks.last().is_some_and(fits) {
                let [wheel, shaft] = blocks.last().map_or([0, 0], |last| [last.wheels.end, last.shafts.end]);
                let (own_wheels, own_shafts) = (wheel..wheel + spec.wheels.len(), shaft..shaft + spec.shafts.len());
                grow(wheels, own_wheels.end, Zeroable::zeroed);
                grow(shafts, own_shafts.end, Zeroable::zeroed);
                blocks.push(Block::new(own_wheels, own_shafts, is_on_dynamic_body.then_some(grounds.len())));
            }
            let block = blocks.last_mut().expect("one fits or has been added");
            let lane = block.add(step, place, spec, plan.row_of(spec.chassis));
            for (wheel, spec) in wheels[block.wheels.clone()].iter_mut().zip(&given.wheels[spec.wheels.clone()]) {
                let ground = dynamic_contact(spec).map(|own| Ground::new(step, own, plan.row_of(own.ground)));
                wheel.put(lane, spec, ground.as_ref(), step.timing.substep);
                if is_on_dynamic_body {
                    grounds.push(ground);
                }
            }
            let own_shafts = shafts[block.shafts.clone()].iter_mut();
            own_shafts.zip(&given.shafts[spec.shafts.clone()]).for_each(|(shaft, spec)| shaft.put(lane, spec));
        }
        self.prepare(step);
    }

    #[inline(never)]
    pub fn store(&self, step: &StepContext, results: &mut VehicleResults) {
        for block in &self.blocks {
            let (wheels, engine) = (&self.wheels[block.wheels.clone()], &block.engine);
            for lane in 0..block.len.min(BLOCK) {
                results.engines.push((block.places[lane], [engine.speed.0[lane], engine.clutch_torque.0[lane]]));
                results.wheels.extend(wheels.iter().map(|own| own.motion(wheels, lane, step.timing.inverse_substep)));
                results.shafts.extend(self.shafts[block.shafts.clone()].iter().map(|shaft| shaft.force.0[lane]));
            }
        }
    }
}
