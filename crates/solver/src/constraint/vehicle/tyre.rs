//! A tyre as friction that yields a little before it slides.
//!
//! With `u` the velocity at which the tread slips, `v` the speed of travel, `N` the load and `μ` the friction, let
//! `x = |u / (v × peak slip)|`. Up to the peak, at `x = 1`, the force is the parabola `μ N (2x − x²)`, against the slip.
//! That is a damper whose compliance is in proportion to `v`, so at rest it is rigid, and holds. Past the peak the
//! force lies on the friction ellipse, which shrinks to that of sliding.
//!
//! As in the brush model, the peak slip grows with the load. So a tyre's cornering stiffness stays as it is when weight
//! moves on or off it, which keeps a car stable under braking.

use bytemuck::Zeroable;
use drystone_geom::simd::{Isa, Lanes, Mask, Wide};

use super::TyreSpec;
use super::lanes::{Register, Tangential, put};
use crate::tolerances::TYRE_LOAD_RANGE;

/// A [`TyreSpec`] in each lane.
#[derive(Zeroable)]
pub(super) struct Tyre {
    peak_slip: [Lanes; 2],
    peak_friction: [Lanes; 2],
    sliding_fraction: [Lanes; 2],
    fall_rate: [Lanes; 2],
    pub least_speed: Lanes,
}

impl Tyre {
    #[inline]
    pub fn put(&mut self, lane: usize, spec: &TyreSpec) {
        put(&mut self.peak_slip, lane, spec.peak_slip);
        put(&mut self.peak_friction, lane, spec.peak_friction);
        put(&mut self.sliding_fraction, lane, spec.sliding_fraction);
        put(&mut self.fall_rate, lane, spec.fall_rate);
        self.least_speed.0[lane] = spec.least_speed;
    }
}

/// A tyre under its present load and slip.
#[derive(Clone, Copy)]
pub(super) struct Grip<I: Isa> {
    /// The semi-axes of the friction ellipse, as impulses.
    pub radii: Tangential<I>,
    /// The speed of slip, and the impulse at that speed. Their ratio is the compliance.
    creep: [Tangential<I>; 2],
    /// The slip at the peak.
    pub peak_slip: Tangential<I>,
    /// The active lanes that have a load.
    pub is_loaded: Mask<I>,
}

impl<I: Isa> Grip<I> {
    /// `load` is an impulse, `relative_load` its ratio to that at rest, and `slip` is the last `x`.
    #[inline(always)]
    pub fn new(
        lanes: Register<I>,
        tyre: &Tyre,
        [load, relative_load]: [Wide<I>; 2],
        speed: Wide<I>,
        slip: Wide<I>,
    ) -> Self {
        let peak_slip =
            lanes.tangential(&tyre.peak_slip) * relative_load.at_least(TYRE_LOAD_RANGE[0]).at_most(TYRE_LOAD_RANGE[1]);
        let (peak, one) = (lanes.tangential(&tyre.peak_friction) * load, Tangential::both(load.constant(1.0)));
        let fallen = lanes.tangential(&tyre.fall_rate) * (slip - 1.0).at_least(0.0);
        let fallen = Tangential { along: fallen.along.at_most(1.0), across: fallen.across.at_most(1.0) };
        Self {
            radii: peak * (one - fallen * (one - lanes.tangential(&tyre.sliding_fraction))),
            creep: [peak_slip * speed, peak * (2.0 - slip.at_most(1.0))],
            peak_slip,
            is_loaded: lanes.active & load.is_positive(),
        }
    }

    /// The impulse against a slip that would be `free` without it, and that it changes by `response` for each unit.
    #[inline(always)]
    pub fn impulse(&self, free: Tangential<I>, response: Tangential<I>) -> Tangential<I> {
        let ([speed, impulse], against) = (self.creep, Tangential { along: -free.along, across: -free.across });
        let wanted = against * impulse / (response * impulse + speed);
        let mut scaled = wanted / self.radii;
        let slides = self.is_loaded & !scaled.dot(scaled).le(free.along.constant(1.0));
        if !slides.any() {
            return wanted.only(self.is_loaded);
        }
        // The impulse on the ellipse that leaves the least energy is `−free / (yielding + ν / radii²)` for some `ν`. The
        // inverse of its scaled length is nearly linear in `ν`, so two steps of Newton's method find it.
        let yielding = response + speed / impulse;
        let (pull, mut divisor) = (against * self.radii, yielding * self.radii * self.radii);
        for _ in 0..2 {
            let squared = scaled.dot(scaled);
            divisor = divisor + (squared.sqrt() - 1.0) * squared / scaled.dot(scaled / divisor);
            scaled = pull / divisor;
        }
        let sliding = scaled * self.radii / scaled.dot(scaled).sqrt();
        // Without friction there is no ellipse.
        let is_finite = (sliding.along.abs() + sliding.across.abs()).lt(free.along.constant(f32::INFINITY));
        Tangential::select(slides, sliding.only(is_finite), wanted.only(self.is_loaded))
    }
}
