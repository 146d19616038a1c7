//! The rows between the engine and the wheels' spins.
//!
//! The clutch is dry friction on `ωₑ − Σ gᵢ sᵢ`, where `sᵢ` is a wheel's rim speed and `gᵢ` its gearing. That one row is
//! also every open differential: it gives each wheel a fixed share of the torque, whatever its speed. A *shaft* is dry
//! friction between wheels, which limits a differential's slip or steers a pair of tracks.

use bytemuck::Zeroable;
use drystone_geom::simd::{Isa, Lanes, Wide};

use super::lanes::{Register, put};
use super::wheel::Wheel;
use super::{EngineSpec, ShaftSpec};

/// An [`EngineSpec`] in each lane.
#[derive(Zeroable)]
pub(super) struct Engine {
    inverse_inertia: Lanes,
    torque: Lanes,
    drag_torque: Lanes,
    speed_range: [Lanes; 2],
    clutch_capacity: Lanes,
    pub speed: Lanes,
    pub clutch_torque: Lanes,
}

impl Engine {
    #[inline]
    pub fn put(&mut self, lane: usize, spec: &EngineSpec) {
        self.inverse_inertia.0[lane] = spec.inverse_inertia;
        self.torque.0[lane] = spec.torque;
        self.drag_torque.0[lane] = spec.drag_torque;
        put(&mut self.speed_range, lane, spec.speed_range);
        self.clutch_capacity.0[lane] = spec.clutch_capacity;
        self.speed.0[lane] = spec.speed;
        self.clutch_torque.0[lane] = spec.clutch_torque;
    }

    /// The active lanes that have an engine.
    #[inline(always)]
    fn present<I: Isa>(&self, lanes: Register<I>) -> Register<I> {
        lanes.only(lanes.get(&self.inverse_inertia).is_positive())
    }

    #[inline(always)]
    fn pass_through_clutch<I: Isa>(&mut self, lanes: Register<I>, wheels: &mut [Wheel], impulse: Wide<I>) {
        lanes.add(&mut self.speed, -impulse * lanes.get(&self.inverse_inertia));
        for wheel in wheels {
            lanes.add(&mut wheel.rim_speed, lanes.get(&wheel.gearing) * lanes.get(&wheel.inverse_rim_mass) * impulse);
        }
    }
}

/// A [`ShaftSpec`] in each lane, between the same wheels in all.
#[derive(Zeroable)]
pub(super) struct Shaft {
    wheels: [u8; 4],
    weights: [Lanes; 4],
    target: Lanes,
    capacity: [Lanes; 2],
    pub force: Lanes,
}

impl Shaft {
    #[inline]
    pub fn put(&mut self, lane: usize, spec: &ShaftSpec) {
        self.wheels = spec.wheels;
        put(&mut self.weights, lane, spec.weights);
        self.target.0[lane] = spec.target;
        put(&mut self.capacity, lane, spec.capacity);
        self.force.0[lane] = spec.force;
    }

    #[inline(always)]
    fn pass_through<I: Isa>(&self, lanes: Register<I>, wheels: &mut [Wheel], impulse: Wide<I>) {
        for end in 0..self.wheels.len() {
            let wheel = &mut wheels[usize::from(self.wheels[end])];
            let rate = lanes.get(&self.weights[end]) * lanes.get(&wheel.inverse_rim_mass);
            lanes.add(&mut wheel.rim_speed, rate * impulse);
        }
    }
}

/// Applies the engine's own torques, and the last substep's forces.
#[inline(always)]
pub(super) fn warm_start<I: Isa>(
    lanes: Register<I>,
    engine: &mut Engine,
    shafts: &[Shaft],
    wheels: &mut [Wheel],
    substep: f32,
) {
    let own = engine.present(lanes);
    engine.pass_through_clutch(own, wheels, own.get(&engine.clutch_torque) * substep);
    let (idle, limit) = (own.get(&engine.speed_range[0]), own.get(&engine.speed_range[1]));
    let (mut speed, rate) = (own.get(&engine.speed), own.get(&engine.inverse_inertia) * substep);
    speed -= (own.get(&engine.drag_torque) * rate).min(speed - idle).at_least(0.0);
    speed += (own.get(&engine.torque) * rate).min(limit - speed).at_least(0.0);
    own.set(&mut engine.speed, speed);
    for shaft in shafts {
        shaft.pass_through(lanes, wheels, lanes.get(&shaft.force) * substep);
    }
}

#[inline(always)]
pub(super) fn solve<I: Isa>(
    lanes: Register<I>,
    engine: &mut Engine,
    shafts: &mut [Shaft],
    wheels: &mut [Wheel],
    substep: f32,
) {
    // Each row waits for the one before it, so it multiplies by inverses, which need not wait.
    let (per_substep, own) = (1.0 / substep, engine.present(lanes));
    let (speed, inverse_inertia) = (own.get(&engine.speed), own.get(&engine.inverse_inertia));
    let (mut slip, mut response) = (speed, inverse_inertia);
    for wheel in &*wheels {
        let gearing = own.get(&wheel.gearing);
        slip -= gearing * own.get(&wheel.rim_speed);
        response += gearing * gearing * own.get(&wheel.inverse_rim_mass);
    }
    let (old, most) = (own.get(&engine.clutch_torque) * substep, own.get(&engine.clutch_capacity) * substep);
    let stalling = (old + (speed - own.get(&engine.speed_range[0])) / inverse_inertia).at_least(0.0);
    let new = (old + slip * (1.0 / response)).max(-most).min(most.min(stalling));
    engine.pass_through_clutch(own, wheels, new - old);
    own.set(&mut engine.clutch_torque, new * per_substep);

    let torque = lanes.get(&engine.clutch_torque).abs();
    for shaft in shafts {
        let (mut slip, mut response) = (lanes.get(&shaft.target), torque.constant(0.0));
        for end in 0..shaft.wheels.len() {
            let (wheel, weight) = (&wheels[usize::from(shaft.wheels[end])], lanes.get(&shaft.weights[end]));
            slip -= weight * lanes.get(&wheel.rim_speed);
            response += weight * weight * lanes.get(&wheel.inverse_rim_mass);
        }
        let most = (lanes.get(&shaft.capacity[0]) + lanes.get(&shaft.capacity[1]) * torque) * substep;
        let old = lanes.get(&shaft.force) * substep;
        let new = (old + slip * (1.0 / response)).max(-most).min(most);
        shaft.pass_through(lanes, wheels, new - old);
        lanes.set(&mut shaft.force, new * per_substep);
    }
}
