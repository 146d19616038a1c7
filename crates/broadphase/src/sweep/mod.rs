//! Sweep and prune over the awake boxes that are not fast.
//!
//! The boxes are sorted by their minimum along one axis. Each then needs testing only against those that start before
//! it ends:
//!
//! ```text
//!    a  [---------]
//!    b      [--------]            a is tested against b and c,
//!    c           [--]             and the scan stops at d
//!    d                  [----]
//! ```
//!
//! In a large scene, too many boxes overlap on any one axis. So a [grid] first cuts space into columns along the
//! sweep axis, and each [column](mod@column) is swept alone. Nothing is kept from one update to the next, so no kind of
//! motion is a bad case.

mod column;
mod grid;

use drystone_geom::simd::Cpu;
use drystone_geom::{Bvh, BvhItem};

pub(crate) use column::Column;

use crate::awake::{AwakeSet, bounds_in};
use crate::sort::{PairList, radix_sort};
use crate::tolerances::ONE_COLUMN;
use crate::update::{JobShare, search};
use grid::Grid;

#[derive(Debug, Default)]
pub(crate) struct SweepAndPrune {
    grid: Grid,
    /// One for each column that a box reaches into. From the high bits down, an entry holds the column, the box's cell
    /// along the sweep axis, and in the low 32 bits its slot. Sorting them so groups each column and orders it.
    entries: Vec<u64>,
    /// The boxes that would reach into too many columns, or too far along one.
    oversized: Vec<BvhItem>,
    oversized_tree: Option<Bvh>,
    oversized_moved: bool,
}

impl SweepAndPrune {
    /// Puts the boxes into columns.
    pub(crate) fn plan(&mut self, awake: &AwakeSet, spare: &mut Vec<u64>) {
        self.oversized.clear();
        self.oversized_moved = false;
        if awake.len() - awake.fast_count <= ONE_COLUMN {
            self.grid = Grid::default();
            self.entries.clear();
            return self.entries.extend((0..awake.len() as u32).filter(|&slot| !awake.is_fast(slot)).map(u64::from));
        }
        let grid = Grid::fitted_to(awake);
        let mut count = 0;
        for ((row, filter), slot) in awake.now.iter().zip(&awake.filters).zip(0..) {
            if !awake.filter_summary.may_accept(filter) || awake.is_fast(slot) {
                continue;
            }
            if grid.takes(row) {
                grid.enter(row, slot, &mut self.entries, &mut count);
            } else {
                self.oversized.push(BvhItem::new(slot, bounds_in(row)));
                self.oversized_moved |= awake.has_moved(slot);
            }
        }
        self.entries.truncate(count);
        radix_sort(&mut self.entries, spare, grid.sorted_bits());
        if !self.oversized.is_empty() {
            self.oversized_tree.get_or_insert_default().rebuild(&mut self.oversized);
        }
        self.grid = grid;
    }

    /// Adds a share of the new pairs.
    pub(crate) fn run(&self, cpu: Cpu, awake: &AwakeSet, share: JobShare, column: &mut Column, pairs: &mut PairList) {
        // A job takes the columns that start in its share of the entries.
        let end_of_column = |at: usize| {
            let own = self.grid.column_of_entry(self.entries[at]);
            at + self.entries[at..].partition_point(|&entry| self.grid.column_of_entry(entry) == own)
        };
        let own = share.of(self.entries.len());
        let mut start = if own.start == 0 { 0 } else { end_of_column(own.start - 1) };
        while start < own.end {
            let end = end_of_column(start);
            column.sweep(cpu, &self.grid, &self.entries[start..end], awake, pairs);
            start = end;
        }

        if let Some(tree) = self.oversized_tree.as_ref().filter(|_| !self.oversized.is_empty()) {
            let everyone = self.oversized_moved;
            for at in share.of(if everyone { awake.len() } else { awake.movers.len() }) {
                let slot = if everyone { at as u32 } else { awake.movers[at] };
                if !awake.is_fast(slot) {
                    search(awake.proxy(slot), tree, &awake.filter_summary, |slot| awake.proxy(slot), pairs);
                }
            }
        }
    }
}
