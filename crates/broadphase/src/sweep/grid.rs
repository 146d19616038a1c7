use std::ops::Range;

use drystone_geom::math::Bounded;
use drystone_geom::simd::Row;

use crate::awake::{Awake, bounds_in};

/// The boxes that are looked at to choose a grid.
const SAMPLES: usize = 32;
/// A column is between this many usual boxes wide. Narrow ones repeat more boxes, and wide ones test more pairs.
const COLUMN_WIDTHS: [f32; 2] = [4.0, 16.0];
/// How many others a box should be tested against, where the density leaves a choice.
const WINDOW: f32 = 24.0;
/// The fewest boxes to a column, on average.
const COLUMN_LOAD: usize = 48;
/// A box longer than this many usual ones is oversized.
const OVERSIZE: f32 = 16.0;

/// Columns along one axis. They repeat across the other two, so the world has no bounds: far-apart boxes may share a
/// column. The grid decides only how quick a sweep is, never what it finds. The default is a single column.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Grid {
    /// The sweep axis, then the two across it. The next three arrays are in this order.
    pub(super) axes: [usize; 3],
    origin: [f32; 3],
    cells_per_metre: [f32; 3],
    /// The logarithms of the number of cells.
    bits: [u32; 3],
    /// By world axis.
    largest_size: [f32; 3],
}

/// What the samples say of one axis.
#[derive(Clone, Copy)]
struct Spread {
    lowest: f32,
    highest: f32,
    /// The length that most of the boxes lie in.
    bulk: f32,
    small_size: f32,
    usual_size: f32,
}

impl Grid {
    pub(super) fn fitted_to(awake: &Awake) -> Self {
        let spreads = sample(awake);
        let layers = |axis: usize| spreads[axis].bulk / spreads[axis].usual_size + 1.0;
        let along = (1..3).fold(0, |best, axis| if layers(axis) > layers(best) { axis } else { best });
        let axes = [along, (along + 1) % 3, (along + 2) % 3];
        let density = awake.len() as f32 / (layers(0) * layers(1) * layers(2));
        let width = ((WINDOW / density).sqrt() - 1.0).at_least(COLUMN_WIDTHS[0]).at_most(COLUMN_WIDTHS[1]);

        let bits_for = |cells: f32| (cells.at_least(1.0).at_most(1e6).ceil() as u32).next_power_of_two().ilog2();
        let mut grid =
            Self { axes, largest_size: spreads.map(|spread| OVERSIZE * spread.usual_size), ..Self::default() };
        for k in 1..3 {
            let Spread { lowest, bulk, usual_size, .. } = spreads[axes[k]];
            (grid.origin[k], grid.cells_per_metre[k]) = (lowest + 0.4 * width * usual_size, 1.0 / (width * usual_size));
            grid.bits[k] = bits_for(bulk * grid.cells_per_metre[k] - 0.25);
        }
        while grid.bits[1] + grid.bits[2] > (awake.len() / COLUMN_LOAD).ilog2().min(12) {
            grid.bits[1 + usize::from(grid.bits[2] > grid.bits[1])] -= 1;
        }
        // The boxes reach a little beyond the samples.
        let Spread { lowest, highest, small_size, .. } = spreads[along];
        let length = 1.5 * (highest - lowest) + small_size;
        grid.bits[0] = bits_for(3.0 * length / small_size);
        grid.origin[0] = 0.5 * (lowest + highest - length);
        grid.cells_per_metre[0] = (1 << grid.bits[0]) as f32 / length;
        grid
    }

    /// Whether a box is neither oversized nor empty.
    #[inline(always)]
    pub(super) fn takes(&self, Row(row): &Row) -> bool {
        let fits = |axis: usize| row[3 + axis] - row[axis] <= self.largest_size[axis];
        fits(0) & fits(1) & fits(2)
    }

    /// Writes an entry for each column that a box reaches into, from `count` on. Those after the count mean nothing.
    #[inline(always)]
    pub(super) fn enter(&self, row: &Row, slot: u32, entries: &mut Vec<u64>, count: &mut usize) {
        let along = self.cell(0, row.0[self.axes[0] & 3]).clamp(0, (1 << self.bits[0]) - 1);
        let entry =
            |u: i32, v: i32| u64::from(self.column(u, v) << self.bits[0] | along as u32) << 32 | u64::from(slot);
        let span = |k: usize| {
            let (low, high) = (self.cell(k, row.0[self.axes[k] & 3]), self.cell(k, row.0[3 + (self.axes[k] & 3)]));
            (low, (high - low).min((1 << self.bits[k]) - 1))
        };
        let ((u, more_u), (v, more_v)) = (span(1), span(2));
        let needed = *count + 4 + ((more_u + 1) * (more_v + 1)) as usize;
        if entries.len() < needed {
            entries.resize(needed + 256, 0);
        }
        if (more_u | more_v) as u32 <= 1 {
            // Without a branch on which borders it crosses, as those are not predictable.
            let (out, more_u, more_v) = (&mut entries[*count..*count + 4], more_u as usize, more_v as usize);
            out[0] = entry(u, v);
            out[1] = entry(u + 1, v);
            out[1 + more_u] = entry(u, v + 1);
            out[3] = entry(u + 1, v + 1);
            *count += (1 + more_u) << more_v;
        } else {
            for (u, v) in (u..=u + more_u).flat_map(|u| (v..=v + more_v).map(move |v| (u, v))) {
                entries[*count] = entry(u, v);
                *count += 1;
            }
        }
    }

    pub(super) fn sorted_bits(&self) -> Range<u32> {
        32..32 + self.bits.iter().sum::<u32>()
    }

    #[inline(always)]
    pub(super) fn column_of_entry(&self, entry: u64) -> u32 {
        (entry >> 32) as u32 >> self.bits[0]
    }

    /// The one column that reports two overlapping boxes: the one with the lowest corner of what they share.
    #[inline(always)]
    pub(super) fn column_of_pair(&self, Row(a): &Row, Row(b): &Row) -> u32 {
        let cell = |k: usize| self.cell(k, a[self.axes[k] & 3].at_least(b[self.axes[k] & 3]));
        self.column(cell(1), cell(2))
    }

    /// Never falls as the coordinate rises.
    #[inline(always)]
    fn cell(&self, k: usize, coordinate: f32) -> i32 {
        // Adding 1.5 × 2²³ leaves the nearest integer in the low bits, and is quicker than a saturating cast.
        const ROUND: f32 = 12_582_912.0;
        let cell = ((coordinate - self.origin[k]) * self.cells_per_metre[k]).at_least(-4e6).at_most(4e6);
        (cell + ROUND).to_bits() as i32 - ROUND.to_bits() as i32
    }

    #[inline(always)]
    fn column(&self, u: i32, v: i32) -> u32 {
        (u as u32 & ((1 << self.bits[1]) - 1)) << self.bits[2] | v as u32 & ((1 << self.bits[2]) - 1)
    }
}

fn sample(awake: &Awake) -> [Spread; 3] {
    let (mut places, mut sizes, mut count) = ([[0.0f32; SAMPLES]; 3], [[0.0f32; SAMPLES]; 3], 0);
    // Steps of the golden ratio fall in with no lattice.
    for fraction in (1..=4 * SAMPLES as u32).map(|step| step.wrapping_mul(0x9e37_79b9)) {
        let slot = ((u64::from(fraction) * awake.len() as u64) >> 32) as usize;
        let bounds = bounds_in(&awake.now[slot]);
        let ordinary =
            bounds.min.abs().max(bounds.max.abs()).cmplt(glam::Vec3::splat(1e15)).all() && !bounds.is_empty();
        if count < SAMPLES && ordinary && awake.crowd.may_accept(&awake.filters[slot]) {
            for axis in 0..3 {
                (places[axis][count], sizes[axis][count]) = (bounds.min[axis], bounds.size()[axis]);
            }
            count += 1;
        }
    }
    let count = count.max(1);
    std::array::from_fn(|axis| {
        let (places, sizes) = (&mut places[axis][..count], &mut sizes[axis][..count]);
        places.sort_unstable_by(f32::total_cmp);
        sizes.sort_unstable_by(f32::total_cmp);
        let bulk = 1.25 * (places[count * 9 / 10] - places[count / 10]);
        let usual_size = sizes[count * 3 / 4].at_least(1e-6 * bulk).at_least(1e-6);
        let small_size = sizes[count / 4].at_least(usual_size / OVERSIZE);
        Spread { lowest: places[0], highest: places[count - 1], bulk, small_size, usual_size }
    })
}
