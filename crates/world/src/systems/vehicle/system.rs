//! How vehicles take part in the world's step, files and drawing.

use std::f32::consts::TAU;

use drystone_geom::math;
use glam::Vec3;

use super::step::Scratch;
use super::{VehicleDesc, VehicleRef, Vehicles};
use crate::debug::Pen;
use crate::handle::Handle;
use crate::state::State;
use crate::systems::objects::add_each;
use crate::systems::{FindBody, Solving, System};
use crate::{BodyHandle, BodyId, DebugKind, Error, World, WorldDesc};

/// The straight pieces in which a wheel's rim is drawn.
const RIM_PIECES: usize = 24;

impl System for Vehicles {
    type Scratch = Scratch;

    fn before_step(world: &mut World) {
        Self::wake_lifted(world);
    }

    fn before_solve(&mut self, scratch: &mut Scratch, step: &mut Solving<'_>) {
        self.hand_to_solver(scratch, step);
    }

    fn after_step(world: &mut World) {
        let State { systems, sim, settings, .. } = &mut world.state;
        systems.vehicles.take_from_solver(&mut world.scratch.vehicles, sim, settings.time_step);
    }

    /// A vehicle goes with its chassis. A wheel's handle of its ground just goes stale, and the next cast replaces it.
    fn before_body_removal(state: &mut State, body: BodyHandle) {
        state.vehicle_on(body.slot()).into_iter().for_each(|slot| state.systems.vehicles.slots.remove(slot));
    }

    #[cfg(feature = "serde")]
    fn check_loaded(state: &mut State) -> Result<(), Error> {
        use crate::format::snapshot::{check_finite, ensure};

        let mut chassis = std::collections::BTreeSet::new();
        for (slot, vehicle) in state.systems.vehicles.slots.clone().iter() {
            let body = state.find_body(vehicle.chassis)?;
            ensure(chassis.insert(body), "two vehicles have one chassis")?;
            ensure(
                vehicle.desc.body.is_none() && vehicle.wheels.len() == vehicle.desc.wheels.len(),
                "a vehicle does not fit its descriptor",
            )?;
            vehicle.desc.validate()?;
            let tuning = state.tuning_for(body, &vehicle.desc);
            ensure(
                vehicle.is_finite() && vehicle.shaft_forces.len() == tuning.shafts.len(),
                "a vehicle's motion is not sound",
            )?;
            for wheel in &vehicle.wheels {
                ensure(
                    wheel.heading.is_normalized() && wheel.tied != Some(vehicle.chassis),
                    "a wheel's heading or ground is not sound",
                )?;
                wheel.below.iter().try_for_each(|below| check_finite(&[below.normal, Vec3::splat(below.friction)]))?;
            }
            state.systems.vehicles.slots[slot].tuning = tuning;
            VehicleRef { state, slot }.desc().validate()?;
        }
        Ok(())
    }

    #[cfg(feature = "serde")]
    fn restore_constraints(state: &mut State) {
        use drystone_solver::ConstraintHost;

        use super::{GroundTie, on, tie_index};

        for (slot, vehicle) in state.systems.vehicles.slots.iter() {
            state.sim.restore_constraint(vehicle.chassis.slot(), &[on(vehicle.chassis)], vehicle.chassis_tie(slot));
            state.sim.allow_for_wheels(vehicle.reach());
            for (index, wheel) in vehicle.wheels.iter().enumerate() {
                if let Some(ground) = wheel.tied.filter(|&ground| state.bodies.find(ground).is_some()) {
                    state.sim.restore_constraint(tie_index(slot, index), &[on(vehicle.chassis), on(ground)], GroundTie);
                }
            }
        }
    }

    fn add_to_desc(state: &State, desc: &mut WorldDesc, index_of: &dyn Fn(BodyHandle) -> BodyId) {
        desc.vehicles.extend(
            VehicleRef::all(state)
                .map(|vehicle| VehicleDesc { body: Some(index_of(vehicle.chassis())), ..vehicle.desc() }),
        );
    }

    fn add_from_desc(world: &mut World, desc: &WorldDesc, find: FindBody<'_>) -> Result<(), Error> {
        add_each("vehicles", &desc.vehicles, |vehicle| {
            let id =
                vehicle.body.as_ref().ok_or_else(|| Error::invalid("body", "is missing: a vehicle needs a chassis"))?;
            let chassis = find(&world.state, id).map_err(|error| error.within("body"))?;
            world.state.insert_vehicle(chassis, vehicle.clone())
        })
    }

    fn draw(world: &World, pen: &mut Pen<'_>) {
        let shown = world.vehicles().filter(|vehicle| world.state.bodies[vehicle.chassis().slot()].is_enabled());
        for wheel in shown.flat_map(|vehicle| vehicle.wheels()) {
            let pose = wheel.world_pose();
            for side in [-0.5, 0.5].into_iter().filter(|_| pen.options.shapes) {
                let point = |piece: usize, radius: f32| {
                    let (sine, cosine) = libm::sincosf(TAU * piece as f32 / RIM_PIECES as f32);
                    pose.position
                        + math::rotate(pose.rotation, Vec3::new(side * wheel.width(), radius * cosine, radius * sine))
                            .as_dvec3()
                };
                (0..RIM_PIECES).for_each(|piece| {
                    pen.segment(point(piece, wheel.radius()), point(piece + 1, wheel.radius()), DebugKind::Wheel)
                });
                // One spoke shows how it turns.
                pen.segment(point(0, 0.0), point(0, wheel.radius()), DebugKind::Wheel);
            }
            if let Some(ground) = wheel.ground().filter(|_| pen.options.contacts) {
                pen.contact(ground.point_f64, ground.normal);
            }
        }
    }
}
