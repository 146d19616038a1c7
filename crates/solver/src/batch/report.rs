//! What the batches report to the solver after a step.

use std::ops::Range;

use drystone_geom::simd::BLOCK;

use super::integrate::BodyBlock;
use super::rows::StepContext;
use crate::constraint::contact::{ContactBlock, ContactLanes};
use crate::constraint::joint::iterative::JointLanes;
use crate::ids::set_bits;

/// What a step found, in an order that depends on which thread took which batch.
#[derive(Default)]
pub(crate) struct StepReport {
    /// Contacts whose touch began or ended, with the normal speed before the step.
    pub touch_changed: Vec<(u32, f32)>,
    /// A slot of an island, and the square of the substeps that a load on that island needs.
    pub loads: Vec<(u32, f32)>,
    /// The islands that were given to the direct solver, in the plan's slots, and whether it solved them.
    pub direct_solves: Vec<(Range<usize>, bool)>,
    /// The slots of bodies that spin on a point.
    pub tops: Vec<u32>,
    pub most_substeps: u32,
    pub broken_joints: Vec<u32>,
    pub capped: Vec<u32>,
    pub not_finite: Vec<u32>,
}

fn used_lanes(bits: u32, count: u8) -> impl Iterator<Item = usize> {
    set_bits(u64::from(bits) & ((1 << count) - 1))
}

impl StepReport {
    pub(super) fn note_bodies(&mut self, step: &StepContext, blocks: &[BodyBlock]) {
        for (index, block) in blocks.iter().enumerate() {
            let slots = |bits: u32| set_bits(bits.into()).map(|lane| step.slot(index * BLOCK + lane));
            self.capped.extend(slots(block.capped));
            self.not_finite.extend(slots(block.not_finite));
        }
    }

    pub(super) fn note_contacts<P>(&mut self, step: &StepContext, plan: &[ContactLanes], blocks: &[ContactBlock<P>]) {
        for (lanes, block) in plan.iter().zip(blocks) {
            let used_lanes = |bits: u32| used_lanes(bits, lanes.count).filter(|&lane| lanes.ids[lane] != 0);
            let touch_changed = used_lanes(block.touch_changed);
            self.touch_changed.extend(touch_changed.map(|lane| (lanes.ids[lane], block.approach.0[lane])));
            self.tops.extend(used_lanes(block.tops).map(|lane| step.slot(lanes.ends[1][lane] as usize)));
            let loaded = used_lanes(block.loaded);
            self.loads
                .extend(loaded.map(|lane| (step.slot(lanes.ends[1][lane] as usize), block.squared_substeps().0[lane])));
        }
    }

    /// `broken` has the bits of each block's lanes.
    pub(super) fn note_joints(&mut self, plan: &[JointLanes], broken: impl Iterator<Item = u32>) {
        for (lanes, broken) in plan.iter().zip(broken) {
            self.broken_joints.extend(used_lanes(broken, lanes.count).map(|lane| lanes.ids[lane]));
        }
    }

    /// Moves another thread's report into this one.
    pub fn absorb(&mut self, other: &mut Self) {
        self.touch_changed.append(&mut other.touch_changed);
        self.tops.append(&mut other.tops);
        self.loads.append(&mut other.loads);
        self.direct_solves.append(&mut other.direct_solves);
        self.most_substeps = self.most_substeps.max(std::mem::take(&mut other.most_substeps));
        self.broken_joints.append(&mut other.broken_joints);
        self.capped.append(&mut other.capped);
        self.not_finite.append(&mut other.not_finite);
    }
}
