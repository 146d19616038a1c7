//! Writes a block's forces back, and notes which lanes the solver must look at.

use drystone_geom::simd::{Isa, WideVec3};

use super::block::{ContactBlock, ContactLanes, Patch, each_point};
use super::{EXTRAS, overlap};
use crate::batch::{Stepping, flush_tiny};
use crate::direct::Across;
use crate::effort::Load;

/// A gap under this part of the release distance is a touch, also with no force.
const TOUCH: f32 = 0.1;

#[inline(always)]
pub(crate) fn store<I: Isa, P: Patch>(isa: I, step: &Stepping, plan: &[ContactLanes], blocks: &mut [ContactBlock<P>]) {
    let (timing, zero) = (&step.timing, isa.splat(0.0));
    let (to_force, ordinary) = (timing.inverse_substep, step.settings.substeps as f32);
    for (block, lanes) in blocks.iter_mut().zip(plan) {
        (block.flipped, block.loaded, block.sunk) = (0, 0, 0);
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            if block.follows::<I>(at) {
                block.rewind_arms(isa, at);
            }
            let (mut forces, mut resting, mut gap) = ([zero; 8], [zero; 8], isa.splat(f32::MAX));
            each_point!(lanes, |i| {
                let point = &block.patch.points()[i];
                forces[i] = isa.load(&point.impulse, at) * to_force;
                resting[i] = flush_tiny(isa.load(&point.resting, at) * to_force);
                gap = isa.load(&point.mass, at).is_positive().select(gap.min(isa.load(&point.separation, at)), gap);
            });
            for t in 0..2 {
                forces[4 + t] = flush_tiny(isa.load(&block.slide_impulse[t], at) * to_force);
            }
            if P::SEVERAL {
                forces[6] = flush_tiny(isa.load(&block.patch.spread().twist_impulse, at) * to_force);
            }
            forces[7] = flush_tiny(isa.load(&block.total, at) * (to_force / timing.substeps as f32));
            (resting[4], resting[5], resting[6], resting[7]) =
                (forces[4], forces[5], forces[6], isa.splat(timing.substep));
            if timing.pace < 1.0 {
                let [_, old] = step.store.contact_forces.gather_pairs(isa, &lanes.ids, at);
                for k in 4..7 {
                    resting[k] = flush_tiny(old[k] + (forces[k] - old[k]) * timing.pace);
                }
            }
            step.store.contact_forces.scatter_used_pairs(&lanes.ids, at, [forces, resting]);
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
            block.sunk |= gap.lt(overlap::sunk(isa.load(&block.skin, at))).bits() << at;
            let mut pressing = zero;
            each_point!(lanes, |i| {
                pressing += forces[i].is_positive().keep(isa.splat(1.0));
            });
            block.tops &= !((!pressing.equals(isa.splat(1.0))).bits() << at);
            if step.may_be_hard && !lanes.support {
                let flat = pressing - 2.0;
                let mut force = (resting[0] + resting[1]) + (resting[2] + resting[3]);
                if P::SEVERAL {
                    // A stack that lands would sink in before its resting forces had caught up. So between faces, a
                    // force also counts once it has lasted for two steps.
                    force = force.max(flat.is_positive().keep(forces[7].min(isa.load(&block.earlier_force, at))));
                }
                let load = Load::<Across<I>> {
                    acceleration: force * isa.load(&block.load, at),
                    thickness: isa.load(&block.thickness, at),
                    flat,
                };
                let needed = load.squared_substeps(Across { isa, at }, step.settings);
                needed.store(&mut block.load, at);
                block.loaded |= needed.gt(isa.splat(ordinary * ordinary)).bits() << at;
            }
        }
    }
}
