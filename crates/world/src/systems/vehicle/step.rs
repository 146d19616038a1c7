//! Hands the awake vehicles to the solver, and takes their motion back.

use std::f32::consts::TAU;
use std::sync::Arc;

use drystone_broadphase::Activities;
use drystone_geom::simd::prefetch;
use drystone_solver::{ConstraintHost, ShaftSpec, VehicleSpec, WORLD, WheelMotion, WheelSpec};
use glam::{Vec2, Vec3};

use super::cast::{Candidate, Caster, Surroundings};
use super::tuning::{Tuning, Weight};
use super::{Below, Drive, Vehicle, Vehicles, Wheel, WheelDesc};
use crate::World;
use crate::handle::Handle;
use crate::sim::{BodyMotion, Sim, WorldPose};
use crate::state::State;
use crate::systems::Solving;
use crate::tolerances::{PARKED_WATCH_STEPS, RESTING_WHEEL_SPIN, UNSPRUNG_FRACTION};

const VEHICLES_PER_JOB: usize = 32;

#[derive(Default)]
pub(crate) struct Scratch {
    /// The slots of this step's vehicles, in the solver's order, and by slot whether each is among them.
    slots: Vec<u32>,
    is_listed: Vec<bool>,
    /// The first `used` have those vehicles.
    jobs: Vec<Job>,
    used: usize,
    /// The solver's slot of each dynamic body under a wheel, with the mass that the wheel carries.
    burdens: Vec<(u32, f32)>,
    candidates: Vec<Candidate>,
}

/// What one thread has found for some vehicles.
#[derive(Default)]
struct Job {
    candidates: Vec<Candidate>,
    specs: drystone_solver::Vehicles,
    vehicles: Vec<Prepared>,
    burdens: Vec<(u32, f32)>,
    /// By wheel, as in `specs`: its ground, and the inverse of its radius.
    grounds: Vec<(Option<Below>, f32)>,
}

struct Prepared {
    slot: u32,
    drive: Drive,
    /// A new one, if the weight has changed.
    tuning: Option<Arc<Tuning>>,
    /// Whether a wheel needs another tie than it has.
    has_new_ground: bool,
    /// Whether it must stay awake, however still its chassis is.
    is_running: bool,
}

impl Wheel {
    fn motion(&self) -> WheelMotion {
        let Self { length, rim_speed, forces, brake_force, ground_speed, slip, combined_slip, .. } = *self;
        WheelMotion { length, rim_speed, forces, brake_force, ground_speed, slip, combined_slip }
    }

    fn set_motion(&mut self, motion: WheelMotion) {
        let WheelMotion { length, rim_speed, forces, brake_force, ground_speed, slip, combined_slip } = motion;
        *self = Self { length, rim_speed, forces, brake_force, ground_speed, slip, combined_slip, ..*self };
    }

    pub(super) fn is_finite(&self) -> bool {
        let sums =
            Vec3::new(self.length + self.angle + self.turned, self.rim_speed + self.ground_speed, self.brake_force);
        (sums + self.forces + self.slip.extend(self.combined_slip)).is_finite()
    }
}

pub(super) fn needed_tie(below: Option<Below>) -> Option<crate::BodyHandle> {
    below.filter(|below| below.can_move).map(|below| below.body)
}

pub(super) fn center_pose(motion: &BodyMotion) -> WorldPose {
    WorldPose { position: motion.center, rotation: motion.rotation }
}

impl Surroundings<'_> {
    pub fn weight_of(&self, body: u32, center: Vec3) -> Weight {
        let record = &self.bodies[body];
        Weight { mass: record.mass, center, gravity: self.settings.gravity.length() * record.setup.gravity_scale.abs() }
    }
}

impl Job {
    fn add(&mut self, around: Surroundings, slot: u32, vehicle: &Vehicle) {
        let (chassis, seconds) = (around.sim.body_motion(vehicle.chassis.slot()), around.settings.time_step);
        let weight = around.weight_of(vehicle.chassis.slot(), chassis.local_center);
        let retuned = (vehicle.tuning.weight != weight).then(|| Arc::new(Tuning::new(&vehicle.desc, weight)));
        let tuning = retuned.as_ref().unwrap_or(&vehicle.tuning);
        let (driving, caster, controls) =
            (vehicle.driving(tuning, seconds), Caster::new(around, chassis, seconds), vehicle.controls);
        caster.find_candidates(vehicle, Activities::ALL, &mut self.candidates);

        let (first_wheel, first_shaft) = (self.specs.wheels.len(), self.specs.shafts.len());
        let (mut has_new_ground, is_teleported) = (false, vehicle.seen_at != center_pose(&chassis));
        let mut is_running = controls.throttle != 0.0 || (vehicle.desc.tracks.is_some() && controls.steer != 0.0);
        for ((wheel, desc), tuned) in vehicle.wheels.iter().zip(&vehicle.desc.wheels).zip(&tuning.wheels) {
            let last = (!is_teleported).then_some((wheel.length, wheel.below.map(|below| below.normal)));
            let footprint = caster.cast(desc, wheel.heading, last, &self.candidates);
            let (service, per_radius) = (driving.brake * tuned.brakes[0], 1.0 / desc.radius);
            let [locking, anti_lock_force] =
                if vehicle.desc.anti_lock_brakes { [0.0, service] } else { [service, 0.0] };
            let mut spec = WheelSpec {
                drive_force: wheel.drive_torque * per_radius,
                brake_force: wheel.brake_torque * per_radius + controls.handbrake * tuned.brakes[1] + locking,
                anti_lock_force,
                gearing: tuned.spec.gearing * driving.ratio,
                rolling_resistance: 0.0,
                motion: wheel.motion(),
                ..tuned.spec
            };
            match &footprint {
                Some(found) => {
                    (spec.contact, spec.motion.length, spec.rolling_resistance) =
                        (Some(found.contact), found.length, found.rolling_resistance);
                    spec.tyre.peak_friction *= found.below.friction;
                    is_running |= found.contact.carried != Vec3::ZERO;
                    self.burdens.extend((found.contact.ground != WORLD).then_some((found.contact.ground, tuned.mass)));
                }
                None => spec.motion.length = spec.suspension.range[1],
            }
            let below = footprint.map(|found| found.below);
            if needed_tie(below) != wheel.tied {
                // A tyre's force on the last ground could fling a light body that it has just reached.
                (has_new_ground, spec.motion.forces.y, spec.motion.forces.z) = (true, 0.0, 0.0);
            }
            is_running |=
                (wheel.rim_speed * per_radius).abs() > RESTING_WHEEL_SPIN || spec.drive_force.abs() > spec.brake_force;
            self.specs.wheels.push(spec);
            self.grounds.push((below, per_radius));
        }
        self.specs.shafts.extend(tuning.shafts.iter().zip(&vehicle.shaft_forces).map(|(shaft, &force)| ShaftSpec {
            target: shaft.target * controls.steer,
            capacity: [shaft.capacity[0], shaft.capacity[1] * driving.ratio.abs()],
            force,
            ..*shaft
        }));
        let (wheels, shafts) = (first_wheel..self.specs.wheels.len(), first_shaft..self.specs.shafts.len());
        self.specs.list.push(VehicleSpec { chassis: chassis.slot, wheels, shafts, engine: driving.engine });
        self.vehicles.push(Prepared { slot, drive: driving.drive, tuning: retuned, has_new_ground, is_running });
    }
}

impl Vehicles {
    /// Each vehicle's lists lie anywhere in memory. While the first of some is at work, the next one's are fetched, and where to
    /// find those of the one after.
    #[inline]
    fn prefetch(&self, slots: &[u32]) {
        let [_, next, later, last, ..] = *slots else { return };
        let (next, later) = (&self.slots[next], &self.slots[later]);
        prefetch(&self.slots[last]);
        prefetch(&*later.desc);
        prefetch(&*later.tuning);
        next.wheels.iter().for_each(prefetch);
        next.desc.wheels.iter().for_each(prefetch);
        next.tuning.wheels.iter().for_each(prefetch);
        next.tuning.shafts.iter().for_each(prefetch);
        next.shaft_forces.first().into_iter().for_each(prefetch);
        if let Some(drivetrain) = &next.desc.drivetrain {
            prefetch(&drivetrain.engine.torque_curve[0]);
            prefetch(&drivetrain.gearbox.ratios[0]);
        }
    }

    pub(super) fn hand_to_solver(&mut self, scratch: &mut Scratch, step: &mut Solving<'_>) {
        let Scratch { slots, is_listed, jobs, used, burdens, .. } = scratch;
        step.sim.solver_mut().vehicles_mut().clear();
        slots.drain(..).for_each(|slot| is_listed[slot as usize] = false);
        *used = 0;
        // A wheel that reaches a sleeping body wakes it, and with it any vehicles that are parked there.
        let mut may_have_woken = self.slots.len() > 0;
        while std::mem::take(&mut may_have_woken) {
            let first = slots.len();
            for (slot, vehicle) in self.slots.iter() {
                is_listed.resize(is_listed.len().max(slot as usize + 1), false);
                if step.sim.is_active(vehicle.chassis.slot()) && !std::mem::replace(&mut is_listed[slot as usize], true)
                {
                    slots.push(slot);
                }
            }
            let new = *used..*used + (slots.len() - first).div_ceil(VEHICLES_PER_JOB);
            jobs.resize_with(jobs.len().max(new.end), Job::default);
            let around =
                Surroundings { settings: step.settings, bodies: step.bodies, colliders: step.colliders, sim: step.sim };
            step.team.for_each(&mut jobs[new.clone()], |index, job| {
                job.specs.clear();
                job.vehicles.clear();
                job.grounds.clear();
                job.burdens.clear();
                let own = slots[first..].chunks(VEHICLES_PER_JOB).nth(index).unwrap_or_default();
                for (at, &slot) in own.iter().enumerate() {
                    self.prefetch(&slots[first + index * VEHICLES_PER_JOB + at..]);
                    job.add(around, slot, &self.slots[slot]);
                }
            });
            for job in &jobs[new.clone()] {
                step.sim.solver_mut().vehicles_mut().extend(&job.specs);
                for (prepared, spec) in job.vehicles.iter().zip(&job.specs.list) {
                    if prepared.is_running {
                        step.sim.keep_awake(self.slots[prepared.slot].chassis.slot());
                    }
                    for (wheel, &(below, _)) in
                        job.grounds[spec.wheels.clone()].iter().enumerate().filter(|_| prepared.has_new_ground)
                    {
                        self.slots[prepared.slot].tie(step.sim, prepared.slot, wheel, needed_tie(below));
                        may_have_woken = true;
                    }
                }
            }
            *used = new.end;
        }
        burdens.clear();
        burdens.extend(jobs[..*used].iter().flat_map(|job| &job.burdens));
        burdens.sort_unstable_by_key(|&(ground, mass)| (ground, mass.to_bits()));
        for on_one in burdens.chunk_by(|a, b| a.0 == b.0) {
            let carried: f32 = on_one.iter().map(|burden| burden.1).sum();
            step.sim.solver_mut().raise_mass(on_one[0].0, UNSPRUNG_FRACTION * carried);
        }
    }

    /// Wheels have no colliders, so nothing else wakes a parked vehicle when something rises under them.
    pub(super) fn wake_lifted(world: &mut World) {
        let (State { systems, sim, settings, bodies, colliders, clock, .. }, candidates) =
            (&mut world.state, &mut world.scratch.vehicles.candidates);
        for (slot, vehicle) in systems.vehicles.slots.iter() {
            let (chassis, is_due) =
                (vehicle.chassis.slot(), u64::from(slot).wrapping_add(clock.steps) % PARKED_WATCH_STEPS == 0);
            if !is_due || sim.is_active(chassis) || !(bodies[chassis].is_dynamic() && bodies[chassis].is_enabled()) {
                continue;
            }
            let caster = Caster::new(
                Surroundings { settings, bodies, colliders, sim },
                sim.body_motion(chassis),
                settings.time_step,
            );
            caster.find_candidates(vehicle, Activities::AWAKE, candidates);
            candidates.retain(Candidate::is_moving);
            let is_lifted = |(wheel, desc): (&Wheel, &WheelDesc)| {
                caster.cast(desc, wheel.heading, None, candidates).is_some_and(|found| found.length < wheel.length)
            };
            if !candidates.is_empty() && vehicle.wheels.iter().zip(&vehicle.desc.wheels).any(is_lifted) {
                sim.wake(chassis);
            }
        }
    }

    pub(super) fn take_from_solver(&mut self, scratch: &mut Scratch, sim: &mut Sim, seconds: f32) {
        let solved = std::mem::take(sim.solver_mut().vehicles_mut());
        let (mut specs, jobs) = (solved.list.iter(), &mut scratch.jobs[..std::mem::take(&mut scratch.used)]);
        let mut rest = &scratch.slots[..];
        for job in jobs {
            let mut grounds = job.grounds.iter();
            for (prepared, spec) in job.vehicles.drain(..).zip(&mut specs) {
                rest = &rest[1..];
                if let Some(&slot) = rest.get(1) {
                    self.slots[slot].wheels.iter().for_each(prefetch);
                }
                let vehicle = &mut self.slots[prepared.slot];
                vehicle.drive = Drive {
                    engine_speed: spec.engine.speed,
                    clutch_torque: spec.engine.clutch_torque,
                    ..prepared.drive
                };
                prepared.tuning.into_iter().for_each(|tuning| vehicle.tuning = tuning);
                vehicle
                    .shaft_forces
                    .iter_mut()
                    .zip(&solved.shafts[spec.shafts.clone()])
                    .for_each(|(own, new)| *own = new.force);
                let results = solved.wheels[spec.wheels.clone()].iter().zip(&mut grounds);
                for (wheel, (result, &(below, per_radius))) in vehicle.wheels.iter_mut().zip(results) {
                    wheel.turned = 0.5 * (wheel.rim_speed + result.motion.rim_speed) * seconds * per_radius;
                    let angle = wheel.angle + wheel.turned;
                    (wheel.angle, wheel.below) = (angle - TAU * (angle / TAU) as i32 as f32, below);
                    wheel.set_motion(result.motion);
                }
                vehicle.seen_at = center_pose(&sim.body_motion(vehicle.chassis.slot()));
                if !vehicle.is_finite() {
                    vehicle.forget_motion();
                } else if !sim.is_active(vehicle.chassis.slot()) {
                    vehicle.come_to_rest();
                }
            }
        }
        *sim.solver_mut().vehicles_mut() = solved;
    }
}

impl Vehicle {
    pub(super) fn is_finite(&self) -> bool {
        let sum = self.drive.engine_speed
            + self.drive.clutch_torque
            + self.drive.since_shift
            + self.shaft_forces.iter().sum::<f32>();
        sum.is_finite() && self.wheels.iter().all(Wheel::is_finite)
    }

    /// For a chassis that has fallen asleep.
    fn come_to_rest(&mut self) {
        self.drive.engine_speed =
            self.desc.drivetrain.as_ref().map_or(0.0, |drivetrain| drivetrain.engine.speed_range()[0]);
        self.drive.clutch_torque = 0.0;
        for wheel in &mut self.wheels {
            (wheel.rim_speed, wheel.ground_speed, wheel.turned, wheel.slip, wheel.combined_slip) =
                (0.0, 0.0, 0.0, Vec2::ZERO, 0.0);
        }
    }

    /// After absurd inputs have made a step overflow.
    pub(super) fn forget_motion(&mut self) {
        self.come_to_rest();
        self.shaft_forces.fill(0.0);
        for wheel in &mut self.wheels {
            wheel.set_motion(WheelMotion::default());
            (wheel.angle, wheel.below) = (0.0, None);
        }
    }
}
