//! An array in which each item has a key that says which task may write it.

use std::cell::Cell;
use std::hint::black_box;
use std::marker::PhantomData;

use crate::arbiter::{Brand, Span, refuse};
use crate::{Permit, Picked, PickedValues};

/// Items that any thread may hold, and a [`Permit`] opens. Wrong keys lead to a panic and never to a race.
pub struct SharedItems<'id, 'a, T> {
    cells: &'a [Cell<T>],
    keys: &'a [u32],
    brand: Brand<'id>,
}

// SAFETY: the cells are reached only through views. An item has one key, which cannot change while it is borrowed. The
// permits that exist together own parts of one contested range of keys that do not overlap. An item with a key in that
// range is reached by its owner alone, and any other is only read. Neither a permit nor a view can leave its thread.
unsafe impl<T: Send + Sync> Sync for SharedItems<'_, '_, T> {}

impl<'id, 'a, T: Copy> SharedItems<'id, 'a, T> {
    /// Only the items that a parallel for reaches need a key.
    #[inline]
    pub fn new(items: &'a mut [T], keys: &'a [u32]) -> Self {
        Self { cells: Cell::from_mut(items).as_slice_of_cells(), keys, brand: PhantomData }
    }

    /// The part that a permit gives.
    #[inline]
    pub fn open<'p>(&'p self, permit: &'p Permit<'id>) -> ItemsView<'p, T> {
        ItemsView { cells: self.cells, keys: self.keys, own: permit.own_keys, contested: permit.contested_keys }
    }
}

/// One task's part of some items.
#[derive(Clone, Copy)]
pub struct ItemsView<'a, T> {
    cells: &'a [Cell<T>],
    keys: &'a [u32],
    own: Span,
    /// Empty if the task is alone.
    contested: Span,
}

impl<'a, T: Copy> ItemsView<'a, T> {
    /// Whether there is such an item, whoever owns it.
    #[inline(always)]
    pub fn has(&self, index: usize) -> bool {
        index < self.cells.len()
    }

    /// Reads an item. Panics if another task may write it.
    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        if self.contested.len != 0 {
            let key = self.key(index);
            if !self.own.contains(key) && self.contested.contains(key) {
                refuse();
            }
        }
        self.cells[index].get()
    }

    /// An item to write. Panics unless it is the task's own.
    #[inline(always)]
    pub fn cell(&self, index: usize) -> &'a Cell<T> {
        if self.contested.len != 0 && !self.own.contains(self.key(index)) {
            refuse();
        }
        &self.cells[index]
    }

    /// Some items, to read. Panics if one is missing, or if another task may write one.
    #[inline(always)]
    pub fn values(&self, indices: &'a [u32]) -> PickedValues<'a, T> {
        if self.contested.len != 0 {
            for &index in black_box(indices) {
                let key = self.key(index as usize);
                if !self.own.contains(key) && self.contested.contains(key) {
                    refuse();
                }
            }
        }
        PickedValues(Picked::all(self.cells, indices))
    }

    /// Some items to write, or `None` if one is missing. Panics unless they are the task's own.
    #[inline(always)]
    pub fn cells(&self, indices: &'a [u32]) -> Option<Picked<'a, Cell<T>>> {
        let picked = Picked::new(self.cells, indices)?;
        if self.contested.len != 0 {
            // Hiding the length keeps the loop from being unrolled into every kernel.
            for &index in black_box(indices) {
                if !self.own.contains(self.key(index as usize)) {
                    refuse();
                }
            }
        }
        Some(picked)
    }

    /// Where an item is, for prefetching.
    #[inline(always)]
    pub fn address(&self, index: usize) -> *const T {
        self.cells.as_ptr().wrapping_add(index).cast()
    }

    #[inline(always)]
    fn key(&self, index: usize) -> usize {
        let Some(&key) = self.keys.get(index) else { refuse() };
        key as usize
    }
}
