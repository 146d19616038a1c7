//! Writes a block's impulses back as forces, and notes the lanes that need attention: a touch that began or ended, an
//! overlap to push out, or a load that needs more substeps.

use std::ops::Range;

use drystone_geom::simd::{BLOCK, Isa, WideVec3};

use super::block::{ContactBlock, ContactLanes, PointSet, each_point};
use super::{ContactForces, EXTRAS, position};
use crate::batch::{StepContext, flush_tiny};
use crate::direct::Across;
use crate::substeps::ContactLoad;
use crate::tolerances::TOUCH_GAP;

#[inline(always)]
pub(crate) fn store<I: Isa, P: PointSet>(
    isa: I,
    step: &StepContext,
    plan: &[ContactLanes],
    blocks: &mut [ContactBlock<P>],
) {
    let (timing, zero) = (&step.timing, isa.splat(0.0));
    let (to_force, ordinary) = (timing.inverse_substep, step.settings.substeps as f32);
    for index in 0..blocks.len() {
        let (block, lanes, later) = (&mut blocks[index], &plan[index], &plan[(index + 2).min(plan.len() - 1)]);
        for &id in &later.ids[..if step.streaming { BLOCK } else { 0 }] {
            step.store.contact_forces.prefetch(id);
        }
        (block.touch_changed, block.loaded, block.penetrating) = (0, 0, 0);
        for at in (0..usize::from(lanes.count)).step_by(I::LANES) {
            if block.follows::<I>(at) {
                block.rewind_arms(isa, at);
            }
            let (mut forces, mut resting, mut gap) = ([zero; 8], [zero; 8], isa.splat(f32::MAX));
            each_point!(lanes, |i| {
                let point = &block.patch.points()[i];
                forces[i] = isa.load(&point.impulse, at) * to_force;
                resting[i] = flush_tiny(isa.load(&point.resting, at) * to_force);
                gap = isa
                    .load(&point.effective_mass, at)
                    .is_positive()
                    .select(gap.min(isa.load(&point.separation, at)), gap);
            });
            for t in 0..2 {
                forces[ContactForces::TANGENTS + t] = flush_tiny(isa.load(&block.slide_impulse[t], at) * to_force);
            }
            if P::MULTI_POINT {
                forces[ContactForces::TWIST] = flush_tiny(isa.load(&block.patch.spread().twist_impulse, at) * to_force);
            }
            forces[ContactForces::MEAN] = flush_tiny(isa.load(&block.total, at) * (to_force / timing.substeps as f32));
            const FRICTION: Range<usize> = ContactForces::TANGENTS..ContactForces::MEAN;
            resting[FRICTION].copy_from_slice(&forces[FRICTION]);
            resting[ContactForces::SUBSTEP] = isa.splat(timing.substep);
            if timing.pace < 1.0 {
                let [_, old] = step.store.contact_forces.gather_pairs(isa, &lanes.ids, at);
                for k in FRICTION {
                    resting[k] = flush_tiny(old[k] + (forces[k] - old[k]) * timing.pace);
                }
            }
            step.store.contact_forces.scatter_used_pairs(&lanes.ids, at, [forces, resting]);
            if lanes.flags & EXTRAS != 0 {
                let [_, _, _, arm, along_t1, along_t2, unused @ ..] =
                    step.store.contact_extras.gather_or_zero(isa, &lanes.ids, at);
                let torque = WideVec3::load(isa, &block.rare.rolling_impulse, at) * to_force;
                let (x, y, z) = (flush_tiny(torque.x), flush_tiny(torque.y), flush_tiny(torque.z));
                let extras = [x, y, z, arm, along_t1, along_t2, unused[0], unused[1]];
                step.store.contact_extras.scatter_used(&lanes.ids, at, extras);
            }

            let release = isa.load(&block.signed_release, at);
            let touched = release.is_positive();
            let touches =
                forces[ContactForces::MEAN].is_positive() | gap.lt(touched.select(release, release * -TOUCH_GAP));
            block.touch_changed |= (touched.bits() ^ touches.bits()) << at;
            block.penetrating |= gap.lt(position::push_out_gap(isa.load(&block.skin, at))).bits() << at;
            let mut pressing = zero;
            each_point!(lanes, |i| {
                pressing += forces[i].is_positive().keep(isa.splat(1.0));
            });
            block.tops &= !((!pressing.equals(isa.splat(1.0))).bits() << at);
            if step.may_be_hard && !lanes.support {
                let flat = pressing - 2.0;
                let [a, b, c, d, ..] = resting;
                let mut force = (a + b) + (c + d);
                if P::MULTI_POINT {
                    // A stack that lands would sink in before its resting forces had caught up. So between faces, a
                    // force also counts once it has lasted for two steps.
                    force = force.max(
                        flat.is_positive().keep(forces[ContactForces::MEAN].min(isa.load(&block.earlier_force, at))),
                    );
                }
                let load = ContactLoad::<Across<I>> {
                    acceleration: force * isa.load(block.lighter_inverse_mass(), at),
                    thickness: isa.load(&block.thickness, at),
                    flat,
                };
                let needed = load.squared_substeps(Across { isa, at }, step.settings);
                block.set_squared_substeps(at, needed);
                block.loaded |= needed.gt(isa.splat(ordinary * ordinary)).bits() << at;
            }
        }
    }
}
