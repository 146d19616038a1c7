//! An array with a row for each body, which tasks reach by runs or through the ends of their blocks.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;

use crate::arbiter::{Brand, Span, refuse};
use crate::{Ends, LANES, Permit, Picked, PickedValues};

/// Rows that any thread may hold, and a [`Permit`] opens.
pub struct SharedRows<'id, 'a, T> {
    cells: &'a [Cell<T>],
    writable: usize,
    brand: Brand<'id>,
}

// SAFETY: the cells are reached only through views, and the permits that exist together are all of one kind.
// - One exclusive permit.
// - Permits for runs of rows, which do not overlap.
// - Permits for blocks of one checked stage. A row below its `writable` is named by one lane at most, and nobody may
//   write the others.
// Neither a permit nor a view can leave its thread.
unsafe impl<T: Send + Sync> Sync for SharedRows<'_, '_, T> {}

impl<'id, 'a, T: Copy> SharedRows<'id, 'a, T> {
    /// Only the first `writable` rows are written through a block's ends. Many lanes may read each of the others.
    #[inline]
    pub fn new(rows: &'a mut [T], writable: usize) -> Self {
        assert!(writable <= rows.len());
        Self { cells: Cell::from_mut(rows).as_slice_of_cells(), writable, brand: PhantomData }
    }

    /// The part that a permit gives.
    #[inline]
    pub fn open<'p>(&'p self, permit: &'p Permit<'id>) -> RowsView<'p, T> {
        let writable = &self.cells[..self.writable.min(permit.writable)];
        RowsView { cells: self.cells, writable, rows: permit.rows, blocks: permit.blocks }
    }
}

/// One task's part of some rows. Each method panics if it is asked for more than that.
#[derive(Clone, Copy)]
pub struct RowsView<'a, T> {
    cells: &'a [Cell<T>],
    writable: &'a [Cell<T>],
    rows: Span,
    blocks: Span,
}

impl<'a, T: Copy> RowsView<'a, T> {
    /// All of some rows that are not shared.
    #[inline]
    pub fn exclusive(rows: &'a mut [T], writable: usize) -> Self {
        let cells = Cell::from_mut(rows).as_slice_of_cells();
        Self { cells, writable: &cells[..writable], rows: Span::ALL, blocks: Span::ALL }
    }

    /// Where the rows start, for hints to the cache. It gives no right to read them.
    #[inline(always)]
    pub fn address(&self) -> *const T {
        self.cells.as_ptr().cast()
    }

    /// A run of the task's own rows.
    #[inline(always)]
    pub fn run(&self, rows: Range<usize>) -> &'a [Cell<T>] {
        if rows.start < self.rows.start || rows.end > self.rows.start + self.rows.len {
            refuse();
        }
        &self.cells[rows]
    }

    /// Every row, for a task that is alone.
    #[inline(always)]
    pub fn all(&self) -> &'a [Cell<T>] {
        if self.rows.len != usize::MAX {
            refuse();
        }
        self.cells
    }

    /// The rows at one side of a block, from lane `first` on. `ends` must lie in one of the task's own blocks, and not
    /// be a copy: the address is what shows that it was checked.
    #[inline(always)]
    pub fn at_ends(&self, ends: &'a Ends, side: usize, first: usize) -> LaneRows<'a, T> {
        if !self.blocks.contains(std::ptr::from_ref(ends).addr()) {
            refuse();
        }
        LaneRows { cells: self.cells, writable: self.writable, indices: &ends[side][first..] }
    }

    /// Any rows, from lane `first` on, for a task that is alone.
    #[inline(always)]
    pub fn at_indices(&self, indices: &'a [u32; LANES], first: usize) -> LaneRows<'a, T> {
        LaneRows { cells: self.all(), writable: self.writable, indices: &indices[first..] }
    }
}

/// A row for each of some lanes.
#[derive(Clone, Copy)]
pub struct LaneRows<'a, T> {
    cells: &'a [Cell<T>],
    writable: &'a [Cell<T>],
    indices: &'a [u32],
}

impl<'a, T: Copy> LaneRows<'a, T> {
    /// Reads a lane's row.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> T {
        self.cells[self.indices[lane] as usize].get()
    }

    /// A lane's row, if it is one that may be written.
    #[inline(always)]
    pub fn cell(&self, lane: usize) -> Option<&'a Cell<T>> {
        self.writable.get(self.indices[lane] as usize)
    }

    /// Each lane's index, and the number of rows that may be written.
    #[inline(always)]
    pub fn indices(&self) -> (&'a [u32], usize) {
        (self.indices, self.writable.len())
    }

    /// The rows of the first `count` lanes, to read.
    #[inline(always)]
    pub fn values(&self, count: usize) -> PickedValues<'a, T> {
        PickedValues(Picked::all(self.cells, &self.indices[..count]))
    }

    /// The rows of the first `count` lanes, if all of them may be written.
    #[inline(always)]
    pub fn cells(&self, count: usize) -> Option<Picked<'a, Cell<T>>> {
        Picked::new(self.writable, &self.indices[..count])
    }
}
