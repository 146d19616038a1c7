//! The substep of a batch, and the springs that go with it.

use std::f32::consts::TAU;

use drystone_geom::math::Bounded;

use crate::SolveSettings;

/// A shorter step than this, in seconds, makes contacts no stiffer. See [`Timing::pace`].
pub(crate) const NOMINAL_STEP: f32 = 1.0 / 60.0;
/// The substep, in seconds, for which the frequencies and damping ratios below are given.
const BASE_SUBSTEP: f32 = 1.0 / 240.0;
/// Hertz and damping ratio.
const CONTACT: (f32, f32) = (30.0, 10.0);
const JOINT: (f32, f32) = (60.0, 2.0);
/// The rate, in 1/s, at which a contact's resting impulse follows its impulse.
const SETTLING_RATE: f32 = 9.0;
/// In seconds, unless two steps are longer. See [`Timing::shortest_fall`].
const SHORTEST_FALL: f32 = 0.05;
/// In seconds. See [`Timing::correction_rate`].
const SHORTEST_CORRECTION: f32 = 1e-4;

/// A constraint as a damped spring, whose stiffness follows the mass that it holds.
#[derive(Clone, Copy)]
pub(crate) struct Softness {
    /// The speed at which an error is mended, in 1/s.
    pub rate: f32,
    /// The part of a rigid constraint's impulse that the spring gives.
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
    /// The step over the nominal one, or 1 if it is longer. A short step does that part of what a nominal one does to
    /// a contact's spring. So stiffness goes with the number of substeps, and not with their length.
    pub pace: f32,
    /// `σ`, the part of a rigid contact's impulse that the biased pass gives.
    pub contact_scale: f32,
    /// The part of the way to a contact's impulse that its resting impulse goes in a substep.
    pub settling: f32,
    /// A hit bounces if the force that presses the pair together would take more substeps than this to give it its
    /// speed. So bouncing under a force comes to an end.
    pub shortest_fall: f32,
    pub joint: Softness,
}

impl Timing {
    pub fn new(settings: &SolveSettings, substeps: u32) -> Self {
        let substep = settings.time_step / substeps as f32;
        let pace = (settings.time_step / NOMINAL_STEP).at_least(1e-6).at_most(1.0);
        // Shorter substeps allow stiffer joints. Damping rises with them, as stiffening a stretched spring adds energy.
        let stiffer = BASE_SUBSTEP / substep;
        let damper = stiffer.at_least(1.0).at_most(1e3);
        Self {
            substeps,
            substep,
            inverse_substep: 1.0 / substep,
            correction_rate: 1.0 / substep.at_least(SHORTEST_CORRECTION),
            pace,
            contact_scale: Softness::new(CONTACT.0, CONTACT.1, BASE_SUBSTEP * pace).scale,
            settling: SETTLING_RATE * BASE_SUBSTEP * pace,
            shortest_fall: SHORTEST_FALL.at_least(2.0 * settings.time_step) / substep,
            joint: Softness::new(JOINT.0 * stiffer, JOINT.1 * (damper * damper), substep),
        }
    }
}
