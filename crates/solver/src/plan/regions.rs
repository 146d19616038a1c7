//! Cuts large islands into regions, by which each colour's constraints are then ordered.
//!
//! An island that threads share is cut into slices of space, so that each thread keeps to its own bodies. One that is
//! too large for any cache is cut into runs of rows, so that a pass walks through the rows in order. Those stay in the
//! order of their slots: sorting them in space costs more, in scattered reads of the state, than it saves.

use glam::DVec3;

use super::{Batch, Plan};
use crate::SolverState;
use crate::body::Bodies;
use crate::graph::OVERFLOW;

/// A lighter batch has too few blocks in a colour to share. A heavier one is a single island.
const SHARED_WEIGHT: u32 = 1500;
/// More threads than this share regions, since each region leaves a block of every colour part empty.
const MOST_SLICES: usize = 8;
/// At this weight, a batch's blocks take about 20 MB, and no longer stay in a processor's last cache.
const UNCACHED_WEIGHT: u32 = 50_000;
/// The fewest rows in a run, and the most runs. Each has a cursor for every colour.
const RUN_ROWS: usize = 256;
pub(super) const MOST_REGIONS: usize = 256;
const BINS: usize = 256;
const SAMPLES: usize = 256;

/// Gives a slot's bin along the axis on which the bodies are most spread out.
fn binning<'a>(bodies: &'a Bodies, slots: &[u32]) -> impl Fn(u32) -> usize + use<'a> {
    let samples = || slots.iter().step_by(slots.len().div_ceil(SAMPLES) | 1).map(|&slot| bodies.center(slot));
    let count = samples().count() as f64;
    let mean = samples().sum::<DVec3>() / count;
    let variance = samples().map(|center| (center - mean) * (center - mean)).sum::<DVec3>() / count;
    let axis = variance.max_position();
    let bins_per_metre = BINS as f64 / (4.0 * variance[axis].sqrt());
    move |slot| (((bodies.center(slot)[axis] - mean[axis]) * bins_per_metre + 0.5 * BINS as f64) as usize).min(BINS - 1)
}

impl Plan {
    /// Numbers the regions, and sorts the rows of each shared batch by them.
    pub(super) fn cut_into_regions(&mut self, state: &SolverState, threads: usize) {
        let (total, mut next): (u64, _) = (self.batches.iter().map(Batch::work).sum(), 0);
        self.cursors.clear();
        self.cursors.resize(self.batches.len(), 0);
        let contacts = if self.has_overflow { &self.awake_contacts[..] } else { &[] };
        for (_, link) in contacts.iter().filter(|(_, link)| link.colour == OVERFLOW) {
            self.cursors[self.placements[link.bodies[1] as usize].batch as usize] += 1;
        }
        for (batch, &uncoloured) in self.batches.iter_mut().zip(&self.cursors) {
            // Contacts without a colour mostly make stages that are too short to share. If they are most of the work,
            // other threads would only take the rows out of this one's cache.
            let is_wide = batch.weight >= SHARED_WEIGHT && 2 * uncoloured < batch.weight;
            batch.is_shared = threads > 1 && is_wide && 4 * batch.work() * threads as u64 > total;
            let rows = batch.bodies.len();
            let run = if batch.weight < UNCACHED_WEIGHT { rows } else { RUN_ROWS.max(rows.div_ceil(MOST_REGIONS)) };
            let count = if batch.is_shared { threads.min(MOST_SLICES) } else { rows.div_ceil(run) };
            batch.regions = next..next + count;
            next += count;
            let slots = &mut self.slots[batch.bodies.clone()];
            if !batch.is_shared {
                for (slots, region) in slots.chunks(run).zip(batch.regions.clone()) {
                    slots.iter().for_each(|&slot| self.placements[slot as usize].region = region as u32);
                }
                continue;
            }

            let (bin_of, mut bins) = (binning(&state.bodies, slots), [Bin::default(); BINS]);
            for &slot in &*slots {
                let (index, colours) = (bin_of(slot), state.bodies.nodes[slot as usize].colours);
                // The bin stands in for the region until the bins have been weighed.
                self.placements[slot as usize].region = index as u32;
                bins[index].bodies += 1;
                bins[index].weight += u64::from(1 + colours.iter().map(|used| used.count_ones()).sum::<u32>());
            }
            let (whole, mut before) = (bins.iter().map(|bin| bin.weight).sum::<u64>(), 0);
            let (mut regions, mut rows) = ([0; BINS], [0; MOST_SLICES + 1]);
            for (bin, region) in bins.iter().zip(&mut regions) {
                *region = (((before + bin.weight / 2) * count as u64 / whole) as usize).min(count - 1);
                before += bin.weight;
                rows[*region + 1..].iter_mut().for_each(|first| *first += bin.bodies);
            }
            self.spare.clear();
            self.spare.extend_from_slice(slots);
            for &slot in &self.spare {
                let placement = &mut self.placements[slot as usize];
                let region = regions[placement.region as usize];
                (placement.region, placement.row) = ((batch.regions.start + region) as u32, rows[region]);
                slots[rows[region] as usize] = slot;
                rows[region] += 1;
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Bin {
    bodies: u32,
    /// The bodies and the ends of their constraints.
    weight: u64,
}
