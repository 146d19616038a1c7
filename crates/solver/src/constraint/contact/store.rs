//! Writes a block's forces back, and notes which lanes the solver must look at.

use drystone_geom::simd::{Isa, WideVec3};

use super::block::{ContactBlock, ContactLanes, Patch, each_point};
use super::{EXTRAS, friction};
use crate::batch::{Stepping, flush_tiny};

/// A gap under this part of the release distance is a touch, also with no force.
const TOUCH: f32 = 0.1;

#[inline(always)]
pub(crate) fn store<I: Isa, P: Patch>(isa: I, step: &Stepping, plan: &[ContactLanes], blocks: &mut [ContactBlock<P>]) {
    let to_force = step.timing.inverse_substep;
    for (block, lanes) in blocks.iter_mut().zip(plan) {
        (block.flipped, block.loaded) = (0, 0);
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            let mut forces = [isa.splat(0.0); 8];
            let mut gap = isa.splat(f32::MAX);
            each_point!(lanes, |i| {
                let point = &block.patch.points()[i];
                forces[i] = isa.load(&point.impulse, at) * to_force;
                gap = isa.load(&point.mass, at).is_positive().select(gap.min(isa.load(&point.separation, at)), gap);
            });
            for t in 0..2 {
                forces[4 + t] = flush_tiny(isa.load(&block.slide_impulse[t], at) * to_force);
            }
            if P::SEVERAL {
                forces[6] = flush_tiny(isa.load(&block.patch.spread().twist_impulse, at) * to_force);
            }
            forces[7] = flush_tiny(isa.load(&block.total, at) * (to_force / step.timing.substeps as f32));
            step.store.contact_forces.scatter_used(&lanes.ids, at, forces);
            if lanes.flags & EXTRAS != 0 {
                let mut extras = step.store.contact_extras.gather_or_zero(isa, &lanes.ids, at);
                let torque = WideVec3::load(isa, &block.rolling_impulse, at) * to_force;
                (extras[0], extras[1], extras[2]) = (flush_tiny(torque.x), flush_tiny(torque.y), flush_tiny(torque.z));
                step.store.contact_extras.scatter_used(&lanes.ids, at, extras);
            }

            let release = isa.load(&block.release, at);
            let touched = release.is_positive();
            let touches = forces[7].is_positive() | gap.lt(touched.select(release, release * -TOUCH));
            block.flipped |= (touched.bits() ^ touches.bits()) << at;
            let load = friction::pressure(isa, block, lanes, at) * to_force * isa.load(&block.load, at);
            load.store(&mut block.load, at);
            block.loaded |= load.gt(isa.splat(step.timing.easy_load)).bits() << at;
        }
    }
}
