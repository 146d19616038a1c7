//! Sweep and prune over the awake boxes.
//!
//! Space is cut into columns along the sweep axis. The boxes in each column are sorted along it, and tested sixteen at
//! a time against those that follow. Nothing is kept from one update to the next, so no motion is a bad case.

mod column;
mod grid;

use drystone_geom::simd::Cpu;
use drystone_geom::{Bvh, BvhItem};

pub(crate) use column::Column;

use crate::awake::{Awake, bounds_in};
use crate::sort::{Pairs, radix_sort};
use crate::update::{Share, search};
use grid::Grid;

/// Up to this many boxes, testing them all is quicker than sorting them.
pub(crate) const ONE_COLUMN: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Sweep {
    grid: Grid,
    /// A slot, under its place along the sweep axis, under a column that its box reaches into.
    entries: Vec<u64>,
    /// The boxes that would reach into too many columns, or too far along one.
    oversized: Vec<BvhItem>,
    oversized_tree: Option<Bvh>,
    oversized_moved: bool,
}

impl Sweep {
    /// Puts the boxes into columns.
    pub(crate) fn plan(&mut self, awake: &Awake, spare: &mut Vec<u64>) {
        self.oversized.clear();
        self.oversized_moved = false;
        if awake.len() <= ONE_COLUMN {
            self.grid = Grid::default();
            self.entries.clear();
            return self.entries.extend(0..awake.len() as u64);
        }
        let grid = Grid::fitted_to(awake);
        let mut count = 0;
        for ((row, filter), slot) in awake.now.iter().zip(&awake.filters).zip(0..) {
            if !awake.crowd.may_accept(filter) {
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
    pub(crate) fn run(&self, cpu: Cpu, awake: &Awake, share: Share, column: &mut Column, pairs: &mut Pairs) {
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
                search(awake.proxy(slot), tree, &awake.crowd, |slot| awake.proxy(slot), pairs);
            }
        }
    }
}
