//! Packs short rounds of contacts into serial stages.
//!
//! A body of a thousand parts has a thousand contacts, no two of which can be solved at once. A block for each would
//! leave fifteen lanes of every cache line unused. So such rounds share blocks, in which each starts at a multiple of
//! four lanes:
//!
//! ```text
//! round     1        2        3                 4
//! lanes   | a · · ·| b c · ·| d e f g| h · · ·| i · · ·| …
//! ```
//!
//! Every platform has registers of four lanes, and solves these one after another. So the result is that of a stage for
//! each round.

use bytemuck::Zeroable;
use drystone_geom::simd::BLOCK;

use super::{Batch, Stage};
use crate::batch::Ends;
use crate::constraint::contact::ContactLanes;

const REGISTER: usize = 4;
/// A longer round is quicker in a block of its own.
pub(super) const LONGEST_SHORT_ROUND: usize = 2 * REGISTER;

/// Starts an empty serial stage.
pub(super) fn open_stage(batch: &mut Batch, stages: &mut Vec<Stage>) {
    let start = batch.contact_blocks.len();
    stages.push(Stage {
        blocks: [start..start, start..start],
        stored_at: [start - batch.single_point_blocks, batch.single_point_blocks],
        is_serial: true,
    });
    batch.contact_stages.end = stages.len();
}

/// Adds lanes for a round to the batch's last stage, and returns the first of them. Its contacts have up to `points`.
pub(super) fn add_round(
    (batch, stage): (&mut Batch, &mut Stage),
    lanes: &mut Vec<ContactLanes>,
    support: bool,
    (contacts, points): (usize, u8),
) -> u32 {
    let used = lanes.last().filter(|_| !stage.blocks[0].is_empty()).map_or(BLOCK, |last| usize::from(last.count));
    let first = lanes.len() * BLOCK - BLOCK.saturating_sub(used.next_multiple_of(REGISTER));
    let empty = ContactLanes { ends: Ends::filled(batch.writable_rows() as u32), support, ..Zeroable::zeroed() };
    lanes.resize((first + contacts).div_ceil(BLOCK), empty);
    for lane in first..first + contacts {
        let block = &mut lanes[lane / BLOCK];
        (block.count, block.points) = ((lane % BLOCK + 1) as u8, block.points.max(points));
    }
    batch.contact_blocks.end = lanes.len();
    let end = batch.contact_blocks.len();
    stage.blocks = [stage.blocks[0].start..end, end..end];
    first as u32
}
