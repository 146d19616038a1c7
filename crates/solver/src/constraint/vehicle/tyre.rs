//! A tyre as friction that yields a little before it slides.
//!
//! With `u` the velocity at which the tread slips, `v` the speed of travel, `N` the load and `μ` the friction, let
//! `x = |u / (v × peak slip)|`. Up to the peak, at `x = 1`, the force is the parabola `μ N (2x − x²)`, against the slip.
//! That is a damper whose compliance is in proportion to `v`, so at rest it is rigid, and holds. Past the peak the
//! force lies on the friction ellipse, which shrinks to that of sliding.
//!
//! As in the brush model, the peak slip grows with the load. So a tyre's cornering stiffness stays as it is when weight
//! moves on or off it, which keeps a car stable under braking.

use drystone_geom::math::Bounded;
use glam::Vec2;

use super::TyreSpec;
use crate::tolerances::TYRE_LOAD_RANGE;

/// A tyre under its present load and slip.
#[derive(Clone, Copy, Default)]
pub(super) struct Grip {
    /// The semi-axes of the friction ellipse, as impulses.
    pub radii: Vec2,
    /// The speed of slip, and the impulse at that speed. Their ratio is the compliance.
    creep: [Vec2; 2],
    /// The slip at the peak.
    pub peak_slip: Vec2,
}

impl Grip {
    /// `load` is an impulse, `relative_load` its ratio to that at rest, and `slip` is the last `x`.
    #[inline(always)]
    pub fn new(tyre: &TyreSpec, [load, relative_load]: [f32; 2], speed: f32, slip: f32) -> Self {
        let peak_slip = tyre.peak_slip * relative_load.at_least(TYRE_LOAD_RANGE[0]).at_most(TYRE_LOAD_RANGE[1]);
        let peak = tyre.peak_friction * load;
        let fallen = (tyre.fall_rate * (slip - 1.0).at_least(0.0)).map(|part| part.at_most(1.0));
        Self {
            radii: peak * (1.0 - fallen * (1.0 - tyre.sliding_fraction)),
            creep: [peak_slip * speed, peak * (2.0 - slip.at_most(1.0))],
            peak_slip,
        }
    }

    /// The impulse against a slip that would be `free` without it, and that it changes by `response` for each unit.
    #[inline(always)]
    pub fn impulse(&self, free: Vec2, response: Vec2) -> Vec2 {
        let [speed, impulse] = self.creep;
        let wanted = -free * impulse / (response * impulse + speed);
        let mut scaled = wanted / self.radii;
        if scaled.length_squared() <= 1.0 {
            return wanted;
        }
        // The impulse on the ellipse that leaves the least energy is `−free / (yielding + ν / radii²)` for some `ν`. The
        // inverse of its scaled length is nearly linear in `ν`, so two steps of Newton's method find it.
        let yielding = response + speed / impulse;
        let (pull, mut divisor) = (-free * self.radii, yielding * self.radii * self.radii);
        for _ in 0..2 {
            let squared = scaled.length_squared();
            divisor += (squared.sqrt() - 1.0) * squared / (scaled * scaled / divisor).element_sum();
            scaled = pull / divisor;
        }
        let impulse = scaled * self.radii / scaled.length();
        // Without load or friction there is no ellipse.
        if impulse.is_finite() { impulse } else { Vec2::ZERO }
    }
}
