//! Decides which batches are stepped as a wavefront, and finds the rows that their blocks reach. `batch/wavefront.rs`
//! has the method.

use std::ops::Range;

use drystone_tasks::Block;

use super::{Batch, Plan, Stage};
use crate::constraint::contact::BOUNCY;

/// The weight of the constraints that a wave has under way, whose blocks then take about 12 MB.
const WAVE_WEIGHT: u64 = 30_000;

/// The own rows that a block uses.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reach {
    /// The lowest of this block and of all that follow it in its stage and kind.
    pub lowest_from_here: u32,
    /// One past the highest of this block.
    pub end: u32,
}

/// Fills the reaches of a batch's blocks. Returns the rows by which a pass over them trails the one before it, as the
/// sum over the stages of how far a block mostly reaches.
fn find_reaches(
    reaches: &mut Vec<Reach>,
    lanes: &[impl Block],
    (blocks, stages): (Range<usize>, &[Stage]),
    own: u32,
) -> u32 {
    reaches.resize(reaches.len().max(blocks.end), Reach::default());
    let (reaches, lanes, mut lag) = (&mut reaches[blocks.clone()], &lanes[blocks], 0);
    for stage in stages {
        let mut widest = 0;
        for run in stage.blocks.iter().filter(|run| !run.is_empty()) {
            let (mut lowest_from_here, mut sum) = (u32::MAX, 0);
            for block in run.clone().rev() {
                let (ends, mut end) = (lanes[block].ends(), 0);
                for side in 0..2 {
                    // The world's row comes after all the others, so it is never the lowest.
                    lowest_from_here = ends[side].iter().fold(lowest_from_here, |lowest, &row| lowest.min(row));
                    end = ends[side].iter().fold(end, |end, &row| end.max(if row < own { row + 1 } else { 0 }));
                }
                reaches[block] = Reach { lowest_from_here, end };
                sum += u64::from(end.saturating_sub(lowest_from_here));
            }
            widest = widest.max((sum / run.len() as u64) as u32);
        }
        lag = widest.saturating_add(lag);
    }
    lag
}

impl Batch {
    /// Whether each of its passes needs only its neighbours to have had the pass before. Rounds of restitution,
    /// mechanisms, general constraints and hubs wait for the whole batch, and so do the readers of a kinematic body.
    fn has_only_local_passes(&self) -> bool {
        let waits = self.contact_flags & BOUNCY != 0 || self.layout.is_some() || !self.general.is_empty();
        let waits = waits || self.has_ties;
        !waits && self.hubs.is_empty() && self.read_only.len() == 1
    }
}

impl Plan {
    pub(super) fn plan_wavefronts(&mut self) {
        let is_candidate =
            |batch: &&mut Batch| batch.regions.len() > 1 && !batch.is_shared && batch.has_only_local_passes();
        for batch in self.batches.iter_mut().filter(is_candidate) {
            let own = batch.bodies.len() as u32;
            let contacts = (batch.contact_blocks.clone(), &self.contact_stages[batch.contact_stages.clone()]);
            let joints = (batch.joint_blocks.clone(), &self.joint_stages[batch.joint_stages.clone()]);
            let lag = find_reaches(&mut self.contact_reaches, &self.contact_lanes, contacts, own)
                .saturating_add(find_reaches(&mut self.joint_reaches, &self.joint_lanes, joints, own));
            let passes = WAVE_WEIGHT * u64::from(own) / (u64::from(batch.weight) * u64::from(lag.max(1)));
            batch.passes_per_wave = if passes > 1 { passes as usize } else { 0 };
        }
    }
}
