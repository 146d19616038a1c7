//! Finds the batches whose blocks are mostly under half full: a handful of bodies, or a few with many contacts each.

use drystone_geom::simd::BLOCK;

use super::Plan;

/// What a register of eight lanes takes, in percent of the time for one of sixteen. Most of that is gathering.
const HALF_REGISTER_COST: usize = 75;

impl Plan {
    pub(super) fn choose_widths(&mut self) {
        for batch in self.batches.iter_mut().filter(|batch| batch.layout.is_none() && batch.regions.len() == 1) {
            let contacts = self.contact_lanes[batch.contact_blocks.clone()].iter().map(|lanes| lanes.count);
            let joints = self.joint_lanes[batch.joint_blocks.clone()].iter().map(|lanes| lanes.count);
            let body_blocks = batch.rows().div_ceil(BLOCK);
            let blocks = body_blocks + contacts.len() + joints.len();
            let halves: usize = contacts.chain(joints).map(|count| usize::from(count).div_ceil(BLOCK / 2)).sum();
            batch.is_sparse = (2 * body_blocks + halves) * HALF_REGISTER_COST < 100 * blocks;
        }
    }
}
