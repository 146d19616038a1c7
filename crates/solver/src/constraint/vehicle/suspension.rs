//! The spring, the damper and the stops of a wheel.
//!
//! With `l` the suspension's length, `u` its rate without the row's own impulse, and `K` the row's response:
//!
//! ```text
//! spring     λ = h (preload − k (l + h u) − c u) / (1 + h (h k + c) K)        implicit Euler
//! blow-off   the same with a constant force in place of the damper, if that is less
//! droop      λ ≤ ((longest − l) / h − u) / K          the wheel cannot push from beyond its reach
//! stop       λ ≥ ((shortest − l) / h − u) / K, and λ ≥ 0
//! ```

use bytemuck::Zeroable;
use drystone_geom::simd::{Isa, Lanes, Wide};

use super::SuspensionSpec;
use super::lanes::{Register, put};
use crate::batch::StepContext;

/// A [`SuspensionSpec`] in each lane, and its state.
#[derive(Zeroable)]
pub(super) struct Suspension {
    pub bar_partner: u8,
    range: [Lanes; 2],
    preload: Lanes,
    /// With the bar's.
    stiffness: Lanes,
    bar_stiffness: Lanes,
    damping: Lanes,
    blow_off: Lanes,
    /// The inverses of the row's response, of the stiffness, of the two divisors of the spring's equation, and of the impulse
    /// at rest. A chain of divisions would set the pace of a sweep. The first is 0 for a wheel in the air.
    per_response: Lanes,
    per_stiffness: Lanes,
    per_give: [Lanes; 2],
    pub per_resting_load: Lanes,
    pub length: Lanes,
}

impl Suspension {
    #[inline]
    pub fn put(&mut self, lane: usize, spec: &SuspensionSpec, length: f32) {
        self.bar_partner = spec.bar_partner;
        put(&mut self.range, lane, spec.range);
        self.preload.0[lane] = spec.preload;
        self.stiffness.0[lane] = spec.stiffness + spec.bar_stiffness;
        self.bar_stiffness.0[lane] = spec.bar_stiffness;
        self.damping.0[lane] = spec.damping;
        self.blow_off.0[lane] = spec.blow_off;
        self.length.0[lane] = length;
    }

    #[inline(always)]
    pub fn prepare<I: Isa>(&mut self, lanes: Register<I>, step: &StepContext, response: Wide<I>) {
        let (substep, stiffness) = (step.timing.substep, lanes.get(&self.stiffness));
        let give = step.timing.inverse_substep + substep * stiffness * response;
        response.recip_or_zero().store(&mut self.per_response, lanes.at);
        (1.0 / stiffness).store(&mut self.per_stiffness, lanes.at);
        (1.0 / (give + lanes.get(&self.damping) * response)).store(&mut self.per_give[0], lanes.at);
        (1.0 / give).store(&mut self.per_give[1], lanes.at);
        (1.0 / (lanes.get(&self.preload) * substep)).store(&mut self.per_resting_load, lanes.at);
    }

    /// The spring's force at a length of 0, with the anti-roll bar's other end at some length.
    #[inline(always)]
    fn preload<I: Isa>(&self, lanes: Register<I>, other_length: Wide<I>) -> Wide<I> {
        let bar = lanes.get(&self.bar_stiffness);
        lanes.get(&self.preload) + bar.is_positive().keep(bar * other_length)
    }

    /// The length at which it hangs in the air.
    #[inline(always)]
    fn reach<I: Isa>(&self, lanes: Register<I>, preload: Wide<I>) -> Wide<I> {
        (preload * lanes.get(&self.per_stiffness)).min(lanes.get(&self.range[1]))
    }

    /// The row's impulse, for a rate of `free` without it. `other` is at the far end of the anti-roll bar.
    #[inline(always)]
    pub fn load<I: Isa>(&self, lanes: Register<I>, step: &StepContext, other: &Self, free: Wide<I>) -> Wide<I> {
        let (substep, rate) = (step.timing.substep, step.timing.inverse_substep);
        let (length, per_response) = (lanes.get(&self.length), lanes.get(&self.per_response));
        let hanging = other.reach(lanes, other.preload(lanes, length.min(lanes.get(&self.range[1]))));
        let other_touches = lanes.get(&other.per_response).is_positive();
        let preload = self.preload(lanes, other_touches.select(lanes.get(&other.length).min(hanging), hanging));

        let force = preload - lanes.get(&self.stiffness) * (length + substep * free);
        let damped = (force - lanes.get(&self.damping) * free) * lanes.get(&self.per_give[0]);
        let sprung = damped.min((force + lanes.get(&self.blow_off)) * lanes.get(&self.per_give[1]));
        let to_reach = ((self.reach(lanes, preload) - length) * rate - free) * per_response;
        let to_stop = ((lanes.get(&self.range[0]) - length).at_most(0.0) * rate - free) * per_response;
        per_response.is_positive().keep(sprung.min(to_reach).max(to_stop).at_least(0.0))
    }
}
