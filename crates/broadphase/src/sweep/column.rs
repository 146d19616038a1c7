//! The sweep of one column. Its sorted boxes are transposed into blocks of sixteen, and each box is tested against
//! whole blocks, for as far as their spans along the sweep axis overlap its own block's.

use drystone_geom::dispatch;
use drystone_geom::math::Bounded;
use drystone_geom::simd::{BLOCK, Cpu, Isa, Lanes, Mask, Row, Wide};

use super::grid::{ALONG, Grid};
use crate::awake::{AwakeSet, MAX, MIN, MOVED};
use crate::sort::PairList;

/// Fills the last block. It overlaps nothing, and has not moved.
const PADDING: Row = Row([f32::NAN; 8]);

/// Sixteen boxes, as the three low faces and the three high ones.
#[derive(Clone, Copy, Debug, Default)]
struct BoxBlock {
    now: [Lanes; 6],
    before: [Lanes; 6],
}

#[derive(Clone, Copy, Debug, Default)]
struct BlockSummary {
    /// The block's span along the sweep axis.
    low: f32,
    high: f32,
    /// The lowest point of this block and all after it, and the highest of it and all before. Sweeping by these is
    /// right however roughly the boxes are sorted.
    low_onward: f32,
    high_so_far: f32,
    movers: u32,
}

/// Room for the column being swept.
#[derive(Debug, Default)]
pub(crate) struct Column {
    blocks: Vec<BoxBlock>,
    summaries: Vec<BlockSummary>,
    overlaps: Vec<BlockOverlap>,
}

/// The boxes of one block that one box has begun to overlap.
#[derive(Clone, Copy, Debug, Default)]
struct BlockOverlap {
    /// The one box's index in the column.
    seeker: u32,
    block: u32,
    /// A bit for each of the block's boxes.
    lanes: u32,
}

impl Column {
    /// Adds the new pairs that belong to the column with these entries.
    #[inline(never)]
    pub(super) fn sweep(&mut self, cpu: Cpu, grid: &Grid, entries: &[u64], awake: &AwakeSet, pairs: &mut PairList) {
        if entries.len() < 2 {
            return;
        }
        let count = entries.len().div_ceil(BLOCK);
        self.blocks.resize(count.max(self.blocks.len()), BoxBlock::default());
        self.summaries.resize(count, BlockSummary::default());
        dispatch!(cpu, isa => {
            let movers = self.load(isa, grid.axes[ALONG], entries, awake);
            for block in 0..count {
                // When over two thirds have moved, a forward scan by all is quicker than a scan both ways by those.
                let met = self.find_overlaps(isa, block, 3 * movers > 2 * entries.len());
                report(&self.overlaps[..met], grid, entries, awake, pairs);
            }
        });
    }

    /// Returns the number of movers.
    #[inline(always)]
    fn load<I: Isa>(&mut self, isa: I, axis: usize, entries: &[u64], awake: &AwakeSet) -> usize {
        let (mut high_so_far, mut movers) = (f32::NEG_INFINITY, 0);
        for ((block, summary), entries) in self.blocks.iter_mut().zip(&mut self.summaries).zip(entries.chunks(BLOCK)) {
            let mut slots = [usize::MAX; BLOCK];
            for (slot, &entry) in slots.iter_mut().zip(entries) {
                *slot = entry as u32 as usize;
            }
            let (mut low, mut high) = (isa.splat(f32::INFINITY), isa.splat(f32::NEG_INFINITY));
            summary.movers = 0;
            for part in 0..BLOCK / I::LANES {
                let at = part * I::LANES;
                let now = isa.gather(
                    #[inline(always)]
                    |lane| awake.now.get(slots[at + lane]).unwrap_or(&PADDING),
                );
                for plane in 0..6 {
                    now[plane].store(&mut block.now[plane], at);
                }
                summary.movers |= now[MOVED].is_positive().bits() << at;
                let before = isa.gather(
                    #[inline(always)]
                    |lane| awake.before.get(slots[at + lane]).unwrap_or(&PADDING),
                );
                for plane in 0..6 {
                    before[plane].store(&mut block.before[plane], at);
                }
                low = isa.load(&block.now[MIN + axis], at).min(low);
                high = isa.load(&block.now[MAX + axis], at).max(high);
            }
            (summary.low, summary.high) = (low.smallest(), high.largest());
            high_so_far = summary.high.at_least(high_so_far);
            summary.high_so_far = high_so_far;
            movers += summary.movers.count_ones() as usize;
        }
        let mut low_onward = f32::INFINITY;
        for summary in self.summaries.iter_mut().rev() {
            low_onward = summary.low.at_most(low_onward);
            summary.low_onward = low_onward;
        }
        movers
    }

    /// Finds the new overlaps of the boxes in one block, and returns their number. If `everyone` is set, every box
    /// scans forward. Otherwise only the boxes that moved scan, and they also scan backward for those that did not.
    #[inline(always)]
    fn find_overlaps<I: Isa>(&mut self, isa: I, index: usize, everyone: bool) -> usize {
        let (own, summary) = (&self.blocks[index], self.summaries[index]);
        let mut seekers = if everyone { (1 << BLOCK) - 1 } else { summary.movers };
        if seekers == 0 {
            return 0;
        }
        let (mut start, mut end) = (index, index + 1);
        while !everyone && start > 0 && self.summaries[start - 1].high_so_far >= summary.low {
            start -= 1;
        }
        while end < self.summaries.len() && self.summaries[end].low_onward <= summary.high {
            end += 1;
        }
        let (blocks, summaries) = (&self.blocks[start..end], &self.summaries[start..end]);
        self.overlaps.resize(self.overlaps.len().max(BLOCK * blocks.len() + 1), BlockOverlap::default());
        let (overlaps, mut count) = (&mut self.overlaps[..], 0);
        let index = index - start;
        while seekers != 0 {
            let lane = seekers.trailing_zeros() as usize % BLOCK;
            seekers &= seekers - 1;
            let (now, before) = (splat_box(isa, &own.now, lane), splat_box(isa, &own.before, lane));
            for other in 0..blocks.len() {
                let mut met = 0;
                for part in 0..BLOCK / I::LANES {
                    let at = part * I::LANES;
                    let (is, was) =
                        (overlap(isa, &now, &blocks[other].now, at), overlap(isa, &before, &blocks[other].before, at));
                    met |= (is & !was).bits() << at;
                }
                // It is always written and only sometimes counted, since a branch here would be unpredictable.
                overlaps[count] = BlockOverlap {
                    seeker: ((start + index) * BLOCK + lane) as u32,
                    block: (start + other) as u32,
                    lanes: met,
                };
                count += usize::from(met != 0);
            }
        }
        // Leave out the pairs that the other box finds too.
        for BlockOverlap { seeker, block: other, lanes: met } in &mut overlaps[..count] {
            let ahead = match (*other as usize - start).cmp(&index) {
                std::cmp::Ordering::Less => 0,
                std::cmp::Ordering::Equal => !1 << (*seeker as usize % BLOCK),
                std::cmp::Ordering::Greater => u32::MAX,
            };
            *met &= ahead | if everyone { 0 } else { !summaries[*other as usize - start].movers };
        }
        count
    }
}

#[inline(always)]
fn report(overlaps: &[BlockOverlap], grid: &Grid, entries: &[u64], awake: &AwakeSet, pairs: &mut PairList) {
    let column = grid.column_of_entry(entries[0]);
    for &BlockOverlap { seeker, block, lanes: mut met } in overlaps {
        let a = entries[seeker as usize] as u32 as usize;
        while met != 0 {
            let b = entries[block as usize * BLOCK + met.trailing_zeros() as usize] as u32 as usize;
            met &= met - 1;
            if (grid.column_of_pair(&awake.now[a], &awake.now[b]) == column)
                & awake.filters[a].accepts(&awake.filters[b])
            {
                pairs.push(awake.ids[a], awake.ids[b]);
            }
        }
    }
}

/// One lane's box in every lane.
#[inline(always)]
fn splat_box<I: Isa>(isa: I, [a, b, c, d, e, f]: &[Lanes; 6], lane: usize) -> [Wide<I>; 6] {
    let (a, b, c, d, e, f) = (a.0[lane], b.0[lane], c.0[lane], d.0[lane], e.0[lane], f.0[lane]);
    [isa.splat(a), isa.splat(b), isa.splat(c), isa.splat(d), isa.splat(e), isa.splat(f)]
}

#[inline(always)]
fn overlap<I: Isa>(isa: I, one: &[Wide<I>; 6], many: &[Lanes; 6], at: usize) -> Mask<I> {
    let [min_x, min_y, min_z, max_x, max_y, max_z] = one;
    let [their_min_x, their_min_y, their_min_z, their_max_x, their_max_y, their_max_z] = many;
    let x = min_x.le(isa.load(their_max_x, at)) & max_x.ge(isa.load(their_min_x, at));
    let y = min_y.le(isa.load(their_max_y, at)) & max_y.ge(isa.load(their_min_y, at));
    let z = min_z.le(isa.load(their_max_z, at)) & max_z.ge(isa.load(their_min_z, at));
    x & y & z
}
