//! The substep of a batch, and the springs that go with it.

use std::f32::consts::TAU;

use drystone_geom::math::Bounded;

use crate::SolveSettings;

/// The substep, in seconds, for which the frequencies and damping ratios below are given.
const BASE_SUBSTEP: f32 = 1.0 / 240.0;
/// Hertz and damping ratio.
const CONTACT: (f32, f32) = (30.0, 10.0);
const SUPPORT: (f32, f32) = (60.0, 5.0);
const JOINT: (f32, f32) = (60.0, 2.0);
/// In seconds. See [`Timing::correction_rate`].
const SHORTEST_CORRECTION: f32 = 1e-4;
/// Slower hits than this, in m/s, do not bounce, so that a bouncing body comes to rest.
const BOUNCE_SPEED: f32 = 0.5;

/// Under a heavy body, a light one passes impulses on only a little in each substep. They then outlast an impact, and
/// the heavy body would bounce. Islands with extra substeps damp that, by this over their count, at no cost in sag.
const SHOCK_DAMPING: f32 = 5.0;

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
    pub contact: Softness,
    pub support: Softness,
    pub joint: Softness,
    /// The part of a shock's impulse that each substep takes back.
    pub shock_damping: f32,
    pub bounce_speed: f32,
    /// Loads up to this, in own weights, are not worth reporting.
    pub easy_load: f32,
}

impl Timing {
    pub fn new(settings: &SolveSettings, substeps: u32, easy_load: f32) -> Self {
        let substep = settings.time_step / substeps as f32;
        // Shorter substeps allow stiffer springs. Damping rises with them, as stiffening a stretched spring adds
        // energy.
        let stiffer = BASE_SUBSTEP / substep;
        let damper = stiffer.at_least(1.0).at_most(1e3);
        let spring = |(hertz, ratio): (f32, f32), damper: f32| Softness::new(hertz * stiffer, ratio * damper, substep);
        Self {
            substeps,
            substep,
            inverse_substep: 1.0 / substep,
            correction_rate: 1.0 / substep.at_least(SHORTEST_CORRECTION),
            contact: spring(CONTACT, damper),
            support: spring(SUPPORT, damper),
            joint: spring(JOINT, damper * damper),
            shock_damping: if substeps > settings.substeps {
                (SHOCK_DAMPING / substeps as f32).at_most(0.3)
            } else {
                0.0
            },
            bounce_speed: BOUNCE_SPEED.at_least(2.0 * settings.gravity.length() * settings.time_step),
            easy_load,
        }
    }
}
