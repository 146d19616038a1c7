use drystone_geom::dispatch;
use drystone_geom::math::Bounded;
use drystone_geom::simd::{BLOCK, Cpu, Isa, Lanes, Mask, Row, Wide};

use super::Grid;
use crate::awake::{Awake, MOVED};
use crate::sort::Pairs;

/// Fills the last block. It overlaps nothing, and has not moved.
const PADDING: Row = Row([f32::NAN; 8]);

/// Sixteen boxes, as the three low faces and the three high ones.
#[derive(Clone, Copy, Debug, Default)]
struct Block {
    now: [Lanes; 6],
    before: [Lanes; 6],
}

#[derive(Clone, Copy, Debug, Default)]
struct Summary {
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
    blocks: Vec<Block>,
    summaries: Vec<Summary>,
    /// A box of the column, a block, and the lanes of that block that the box has just met.
    meetings: Vec<[u32; 3]>,
}

impl Column {
    /// Adds the new pairs that belong to the column with these entries.
    #[inline(never)]
    pub(super) fn sweep(&mut self, cpu: Cpu, grid: &Grid, entries: &[u64], awake: &Awake, pairs: &mut Pairs) {
        if entries.len() < 2 {
            return;
        }
        let count = entries.len().div_ceil(BLOCK);
        self.blocks.resize(count.max(self.blocks.len()), Block::default());
        self.summaries.resize(count, Summary::default());
        dispatch!(cpu, isa => {
            let movers = self.load(isa, grid.axes[0], entries, awake);
            for block in 0..count {
                let met = self.meet(isa, block, 3 * movers > 2 * entries.len());
                report(&self.meetings[..met], grid, entries, awake, pairs);
            }
        });
    }

    /// Returns the number of movers.
    #[inline(always)]
    fn load<I: Isa>(&mut self, isa: I, axis: usize, entries: &[u64], awake: &Awake) -> usize {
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
                low = isa.load(&block.now[axis], at).min(low);
                high = isa.load(&block.now[3 + axis], at).max(high);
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

    /// Finds what the boxes of one block have just met. Either every box looks ahead, or only the movers look, and
    /// then also back at those that stood still. Returns the number of meetings.
    #[inline(always)]
    fn meet<I: Isa>(&mut self, isa: I, index: usize, everyone: bool) -> usize {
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
        self.meetings.resize(self.meetings.len().max(BLOCK * blocks.len() + 1), [0; 3]);
        let (meetings, mut count) = (&mut self.meetings[..], 0);
        let index = index - start;
        while seekers != 0 {
            let lane = seekers.trailing_zeros() as usize % BLOCK;
            seekers &= seekers - 1;
            let (now, before) = (spread(isa, &own.now, lane), spread(isa, &own.before, lane));
            for other in 0..blocks.len() {
                let mut met = 0;
                for part in 0..BLOCK / I::LANES {
                    let at = part * I::LANES;
                    let (is, was) =
                        (overlap(isa, &now, &blocks[other].now, at), overlap(isa, &before, &blocks[other].before, at));
                    met |= (is & !was).bits() << at;
                }
                // Without a branch, as meetings are not predictable.
                meetings[count] = [((start + index) * BLOCK + lane) as u32, (start + other) as u32, met];
                count += usize::from(met != 0);
            }
        }
        // Leave out the pairs that the other box finds too.
        for [seeker, other, met] in &mut meetings[..count] {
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
fn report(meetings: &[[u32; 3]], grid: &Grid, entries: &[u64], awake: &Awake, pairs: &mut Pairs) {
    let column = grid.column_of_entry(entries[0]);
    for &[seeker, block, mut met] in meetings {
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
fn spread<I: Isa>(isa: I, [a, b, c, d, e, f]: &[Lanes; 6], lane: usize) -> [Wide<I>; 6] {
    let (a, b, c, d, e, f) = (a.0[lane], b.0[lane], c.0[lane], d.0[lane], e.0[lane], f.0[lane]);
    [isa.splat(a), isa.splat(b), isa.splat(c), isa.splat(d), isa.splat(e), isa.splat(f)]
}

#[inline(always)]
fn overlap<I: Isa>(isa: I, one: &[Wide<I>; 6], many: &[Lanes; 6], at: usize) -> Mask<I> {
    let x = one[0].le(isa.load(&many[3], at)) & one[3].ge(isa.load(&many[0], at));
    let y = one[1].le(isa.load(&many[4], at)) & one[4].ge(isa.load(&many[1], at));
    let z = one[2].le(isa.load(&many[5], at)) & one[5].ge(isa.load(&many[2], at));
    x & y & z
}
