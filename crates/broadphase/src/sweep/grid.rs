//! The grid that divides the awake boxes into columns, fitted to a sample of them at each update.

use std::ops::Range;

use drystone_geom::math::Bounded;
use drystone_geom::simd::Row;

use crate::awake::{AwakeSet, MAX, MIN, bounds_in};
use crate::tolerances::{
    BULK_FACTOR, CELLS_PER_SMALL_BOX, COLUMN_OFFSET, COLUMN_OVERHANG, MAX_COLUMN_WIDTH, MAX_SAMPLED_COORDINATE,
    MIN_BOX_SIZE, MIN_BOXES_PER_COLUMN, MIN_COLUMN_WIDTH, MIN_RELATIVE_BOX_SIZE, OVERSIZE, SWEEP_LENGTH_FACTOR,
    TESTS_PER_BOX,
};

/// The boxes that are looked at to choose a grid.
const SAMPLES: usize = 32;

/// The grid's own axes, as indices into its arrays: the sweep axis, and the two across it.
pub(super) const ALONG: usize = 0;
const U: usize = 1;
const V: usize = 2;

/// The most cells along one axis and the most bits of a column's number, which together fill an entry's 32 bits of key.
const MAX_CELLS: f32 = 1e6;
const MAX_COLUMN_BITS: u32 = 12;

/// Under 2²², so that [`Grid::cell`] can round by adding.
const MAX_CELL_INDEX: f32 = 4e6;

/// Columns along one axis. They repeat across the other two, so the world has no bounds: far-apart boxes may share a
/// column. The grid decides only how quick a sweep is, never what it finds. The default is a single column.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Grid {
    /// The world axis for each of [`ALONG`], [`U`] and [`V`]. The next three arrays have the same indices.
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
struct AxisSample {
    lowest: f32,
    highest: f32,
    /// The length that most of the boxes lie in.
    bulk: f32,
    /// The lower quartile of the boxes' sizes.
    small_size: f32,
    /// The upper quartile of the boxes' sizes.
    usual_size: f32,
}

impl Grid {
    pub(super) fn fitted_to(awake: &AwakeSet) -> Self {
        let (samples, count) = (sample(awake), awake.len() - awake.fast_count);
        let layers = |axis: usize| samples[axis].bulk / samples[axis].usual_size + 1.0;
        let along = (1..3).fold(0, |best, axis| if layers(axis) > layers(best) { axis } else { best });
        let axes = [along, (along + 1) % 3, (along + 2) % 3];
        let density = count as f32 / (layers(0) * layers(1) * layers(2));
        let width = ((TESTS_PER_BOX / density).sqrt() - 1.0).at_least(MIN_COLUMN_WIDTH).at_most(MAX_COLUMN_WIDTH);

        let bits_for = |cells: f32| (cells.at_least(1.0).at_most(MAX_CELLS).ceil() as u32).next_power_of_two().ilog2();
        let mut grid =
            Self { axes, largest_size: samples.map(|sample| OVERSIZE * sample.usual_size), ..Self::default() };
        for k in [U, V] {
            let AxisSample { lowest, bulk, usual_size, .. } = samples[axes[k]];
            (grid.origin[k], grid.cells_per_metre[k]) =
                (lowest + COLUMN_OFFSET * width * usual_size, 1.0 / (width * usual_size));
            grid.bits[k] = bits_for(bulk * grid.cells_per_metre[k] - COLUMN_OVERHANG);
        }
        while grid.bits[U] + grid.bits[V] > (count / MIN_BOXES_PER_COLUMN).ilog2().min(MAX_COLUMN_BITS) {
            grid.bits[U + usize::from(grid.bits[V] > grid.bits[U])] -= 1;
        }
        let AxisSample { lowest, highest, small_size, .. } = samples[along];
        let length = SWEEP_LENGTH_FACTOR * (highest - lowest) + small_size;
        grid.bits[ALONG] = bits_for(CELLS_PER_SMALL_BOX * length / small_size);
        grid.origin[ALONG] = 0.5 * (lowest + highest - length);
        grid.cells_per_metre[ALONG] = (1 << grid.bits[ALONG]) as f32 / length;
        grid
    }

    /// Whether a box is neither oversized nor empty.
    #[inline(always)]
    pub(super) fn takes(&self, Row(row): &Row) -> bool {
        let fits = |axis: usize| row[MAX + axis] - row[MIN + axis] <= self.largest_size[axis];
        fits(0) & fits(1) & fits(2)
    }

    /// Writes an entry for each column that a box reaches into, from `count` on. Those after the count mean nothing.
    #[inline(always)]
    pub(super) fn enter(&self, row: &Row, slot: u32, entries: &mut Vec<u64>, count: &mut usize) {
        let along = self.cell(ALONG, row.0[self.axes[ALONG] & 3]).clamp(0, (1 << self.bits[ALONG]) - 1);
        let entry =
            |u: i32, v: i32| u64::from(self.column(u, v) << self.bits[ALONG] | along as u32) << 32 | u64::from(slot);
        let span = |k: usize| {
            let (low, high) = (self.cell(k, row.0[self.axes[k] & 3]), self.cell(k, row.0[MAX + (self.axes[k] & 3)]));
            (low, (high - low).min((1 << self.bits[k]) - 1))
        };
        let ((u, more_u), (v, more_v)) = (span(U), span(V));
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
        (entry >> 32) as u32 >> self.bits[ALONG]
    }

    /// The one column that reports two overlapping boxes: the one with the lowest corner of what they share.
    #[inline(always)]
    pub(super) fn column_of_pair(&self, Row(a): &Row, Row(b): &Row) -> u32 {
        let cell = |k: usize| self.cell(k, a[self.axes[k] & 3].at_least(b[self.axes[k] & 3]));
        self.column(cell(U), cell(V))
    }

    /// The cell of a coordinate on one of the grid's axes. It never falls as the coordinate rises.
    #[inline(always)]
    fn cell(&self, k: usize, coordinate: f32) -> i32 {
        // Adding 1.5 × 2²³ leaves the nearest integer in the low bits, and is quicker than a saturating cast.
        const ROUND: f32 = 12_582_912.0;
        let cell =
            ((coordinate - self.origin[k]) * self.cells_per_metre[k]).at_least(-MAX_CELL_INDEX).at_most(MAX_CELL_INDEX);
        (cell + ROUND).to_bits() as i32 - ROUND.to_bits() as i32
    }

    #[inline(always)]
    fn column(&self, u: i32, v: i32) -> u32 {
        (u as u32 & ((1 << self.bits[U]) - 1)) << self.bits[V] | v as u32 & ((1 << self.bits[V]) - 1)
    }
}

fn sample(awake: &AwakeSet) -> [AxisSample; 3] {
    let (mut positions, mut sizes, mut count) = ([[0.0f32; SAMPLES]; 3], [[0.0f32; SAMPLES]; 3], 0);
    // Slots are sampled in steps of the golden ratio, which do not line up with the rows of any regular stack.
    let tries = 4 * SAMPLES * awake.len() / (awake.len() - awake.fast_count);
    for fraction in (1..=tries as u32).map(|step| step.wrapping_mul(0x9e37_79b9)) {
        let slot = ((u64::from(fraction) * awake.len() as u64) >> 32) as usize;
        let bounds = bounds_in(&awake.now[slot]);
        let ordinary = bounds.min.abs().max(bounds.max.abs()).cmplt(glam::Vec3::splat(MAX_SAMPLED_COORDINATE)).all()
            && !bounds.is_empty()
            && !awake.is_fast(slot as u32);
        if count < SAMPLES && ordinary && awake.filter_summary.may_accept(&awake.filters[slot]) {
            for axis in 0..3 {
                (positions[axis][count], sizes[axis][count]) = (bounds.min[axis], bounds.size()[axis]);
            }
            count += 1;
        }
    }
    let count = count.max(1);
    std::array::from_fn(|axis| {
        let (positions, sizes) = (&mut positions[axis][..count], &mut sizes[axis][..count]);
        positions.sort_unstable_by(f32::total_cmp);
        sizes.sort_unstable_by(f32::total_cmp);
        let bulk = BULK_FACTOR * (positions[count * 9 / 10] - positions[count / 10]);
        let usual_size = sizes[count * 3 / 4].at_least(MIN_RELATIVE_BOX_SIZE * bulk).at_least(MIN_BOX_SIZE);
        let small_size = sizes[count / 4].at_least(usual_size / OVERSIZE);
        AxisSample { lowest: positions[0], highest: positions[count - 1], bulk, small_size, usual_size }
    })
}
