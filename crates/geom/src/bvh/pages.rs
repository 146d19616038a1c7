//! The copy-on-write storage that lets clones of a tree share their nodes.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// An array that is copied on write in pages of `PAGE` items. Unlike a [`CowVec`](crate::cow_vec::CowVec), it is
/// small while it is short, since a world can hold thousands of little trees.
#[derive(Clone, Debug, Default)]
pub(super) struct Pages<T, const PAGE: usize>(Arc<Vec<Arc<[T]>>>);

impl<T: Copy + Default, const PAGE: usize> Pages<T, PAGE> {
    pub(super) fn capacity(&self) -> usize {
        self.0.last().map_or(0, |last| (self.0.len() - 1) * PAGE + last.len())
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> Option<&T> {
        self.0.get(index / PAGE)?.get(index % PAGE)
    }

    /// Grows with default items until `index` exists.
    #[inline]
    pub(super) fn reach(&mut self, index: usize) {
        if index >= self.capacity() {
            self.grow(index + 1);
        }
    }

    #[cold]
    fn grow(&mut self, length: usize) {
        let pages = Arc::make_mut(&mut self.0);
        if pages.len() <= 1 {
            let old = pages.pop().unwrap_or_default();
            let items = (0..length.next_power_of_two().min(PAGE)).map(|at| old.get(at).copied().unwrap_or_default());
            pages.push(items.collect());
        }
        pages.resize_with(length.div_ceil(PAGE), || std::iter::repeat_n(T::default(), PAGE).collect());
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.capacity() * size_of::<T>() + self.0.len() * (size_of::<Arc<[T]>>() + align_of::<T>().max(16))
    }
}

impl<T, const PAGE: usize> Index<u32> for Pages<T, PAGE> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        &self.0[index as usize / PAGE][index as usize % PAGE]
    }
}

impl<T: Clone, const PAGE: usize> IndexMut<u32> for Pages<T, PAGE> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut Arc::make_mut(&mut Arc::make_mut(&mut self.0)[index as usize / PAGE])[index as usize % PAGE]
    }
}
