//! The substep of a batch, and the soft constraints that go with it.
//!
//! A soft constraint is a spring of angular frequency `ω` and damping ratio `ζ`, taken by implicit Euler. Its stiffness
//! is in proportion to the effective mass `m`, so those two numbers describe it for any bodies:
//!
//! ```text
//! rate     β = ω / (2 ζ + h ω)
//! scale    s = a / (1 + a),   with a = h ω (2 ζ + h ω)
//! update   λ ← s (λ − m (J v + β C))
//! ```

use std::f32::consts::TAU;

use drystone_geom::math::Bounded;

use crate::SolveSettings;
use crate::tolerances::{
    BASE_SUBSTEP, CONTACT_DAMPING_RATIO, CONTACT_HERTZ, JOINT_DAMPING_RATIO, JOINT_HERTZ, MAX_JOINT_DAMPING_GROWTH,
    MIN_PACE, NOMINAL_STEP, RESTING_IMPULSE_RATE, SHORTEST_CORRECTION, SHORTEST_FALL,
};

/// A constraint as a damped spring, whose stiffness follows the mass that it holds.
#[derive(Clone, Copy)]
pub(crate) struct Softness {
    /// The speed at which an error is corrected, in 1/s.
    pub rate: f32,
    /// The fraction of a rigid constraint's impulse that the spring gives.
    pub scale: f32,
}

impl Softness {
    pub const RIGID: Self = Self { rate: 0.0, scale: 1.0 };

    fn new(hertz: f32, damping_ratio: f32, substep: f32) -> Self {
        let frequency = TAU * hertz;
        let drag = 2.0 * damping_ratio + substep * frequency;
        let firmness = substep * frequency * drag;
        Self { rate: frequency / drag, scale: firmness / (1.0 + firmness) }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Timing {
    pub substeps: u32,
    pub substep: f32,
    pub inverse_substep: f32,
    /// The inverse substep, for turning errors of position into speeds. It is capped, or a very short step would make
    /// great speeds of rounding.
    pub correction_rate: f32,
    /// The length of the step over the nominal one, and at most 1. In a short step, a contact's spring does only that
    /// fraction of what it does in a nominal one. So its stiffness follows the number of substeps, and not their
    /// length.
    pub pace: f32,
    /// `σ`, the part of a rigid contact's impulse that the biased pass gives.
    pub contact_scale: f32,
    /// The fraction of the way to a contact's impulse that its resting impulse goes in a substep.
    pub settling: f32,
    /// A hit bounces if the force that presses the pair together would take more substeps than this to give it its
    /// speed. So bouncing under a force comes to an end.
    pub shortest_fall: f32,
    pub joint: Softness,
}

impl Timing {
    pub fn new(settings: &SolveSettings, substeps: u32) -> Self {
        let substep = settings.time_step / substeps as f32;
        let pace = (settings.time_step / NOMINAL_STEP).at_least(MIN_PACE).at_most(1.0);
        // Shorter substeps allow stiffer joints. Damping rises with them, as stiffening a stretched spring adds energy.
        let stiffer = BASE_SUBSTEP / substep;
        let damper = stiffer.at_least(1.0).at_most(MAX_JOINT_DAMPING_GROWTH);
        Self {
            substeps,
            substep,
            inverse_substep: 1.0 / substep,
            correction_rate: 1.0 / substep.at_least(SHORTEST_CORRECTION),
            pace,
            contact_scale: Softness::new(CONTACT_HERTZ, CONTACT_DAMPING_RATIO, BASE_SUBSTEP * pace).scale,
            settling: RESTING_IMPULSE_RATE * BASE_SUBSTEP * pace,
            shortest_fall: SHORTEST_FALL.at_least(2.0 * settings.time_step) / substep,
            joint: Softness::new(JOINT_HERTZ * stiffer, JOINT_DAMPING_RATIO * (damper * damper), substep),
        }
    }
}
