//! The rows between the engine and the wheels' spins.
//!
//! The clutch is dry friction on `ωₑ − Σ gᵢ sᵢ`, where `sᵢ` is a wheel's rim speed and `gᵢ` its gearing. That one row is
//! also every open differential: it gives each wheel a fixed share of the torque, whatever its speed. A *shaft* is dry
//! friction between wheels, which limits a differential's slip or steers a pair of tracks.

use drystone_geom::math::Bounded;

use super::wheel::Wheel;
use super::{EngineSpec, ShaftSpec};

#[inline]
fn pass_through_clutch(engine: &mut EngineSpec, wheels: &mut [Wheel], impulse: f32) {
    engine.speed -= impulse * engine.inverse_inertia;
    wheels.iter_mut().for_each(|wheel| wheel.rim_speed += wheel.gearing * wheel.inverse_rim_mass * impulse);
}

#[inline]
fn pass_through_shaft(shaft: &ShaftSpec, wheels: &mut [Wheel], impulse: f32) {
    for (index, weight) in shaft.wheels.into_iter().zip(shaft.weights) {
        let wheel = &mut wheels[usize::from(index)];
        wheel.rim_speed += weight * wheel.inverse_rim_mass * impulse;
    }
}

/// Applies the engine's own torques, and the last substep's forces.
#[inline]
pub(super) fn warm_start(engine: &mut EngineSpec, shafts: &[ShaftSpec], wheels: &mut [Wheel], substep: f32) {
    if engine.inverse_inertia > 0.0 {
        pass_through_clutch(engine, wheels, engine.clutch_torque * substep);
        let ([idle, limit], rate) = (engine.speed_range, engine.inverse_inertia * substep);
        engine.speed -= (engine.drag_torque * rate).at_most(engine.speed - idle).at_least(0.0);
        engine.speed += (engine.torque * rate).at_most(limit - engine.speed).at_least(0.0);
    }
    shafts.iter().for_each(|shaft| pass_through_shaft(shaft, wheels, shaft.force * substep));
}

#[inline]
pub(super) fn solve(engine: &mut EngineSpec, shafts: &mut [ShaftSpec], wheels: &mut [Wheel], substep: f32) {
    // Each row waits for the one before it, so it multiplies by inverses, which need not wait.
    let per_substep = 1.0 / substep;
    if engine.inverse_inertia > 0.0 {
        let (mut slip, mut response) = (engine.speed, engine.inverse_inertia);
        for wheel in &*wheels {
            slip -= wheel.gearing * wheel.rim_speed;
            response += wheel.gearing * wheel.gearing * wheel.inverse_rim_mass;
        }
        let (old, most) = (engine.clutch_torque * substep, engine.clutch_capacity * substep);
        let stalling = (old + (engine.speed - engine.speed_range[0]) / engine.inverse_inertia).at_least(0.0);
        let new = (old + slip * response.recip()).at_least(-most).at_most(most.at_most(stalling));
        pass_through_clutch(engine, wheels, new - old);
        engine.clutch_torque = new * per_substep;
    }
    for shaft in shafts {
        let (mut slip, mut response) = (shaft.target, 0.0);
        for (index, weight) in shaft.wheels.into_iter().zip(shaft.weights) {
            slip -= weight * wheels[usize::from(index)].rim_speed;
            response += weight * weight * wheels[usize::from(index)].inverse_rim_mass;
        }
        let most = (shaft.capacity[0] + shaft.capacity[1] * engine.clutch_torque.abs()) * substep;
        let old = shaft.force * substep;
        let new = (old + slip * response.recip()).at_least(-most).at_most(most);
        pass_through_shaft(shaft, wheels, new - old);
        shaft.force = new * per_substep;
    }
}
