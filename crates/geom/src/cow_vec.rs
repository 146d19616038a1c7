//! A vector whose copies share what neither has changed.

use std::ops::{Index, IndexMut};

// It has no weak count, so a write checks for sharing with a plain load where the standard one takes a lock.
use triomphe::Arc;

const CHUNK: usize = 256;

/// A growable array that is copied on write in chunks: a clone costs one reference count, and the first write to a
/// chunk after it copies only that chunk and the list of chunks.
#[derive(Debug)]
pub struct CowVec<T> {
    chunks: Arc<Vec<Arc<[T; CHUNK]>>>,
    len: usize,
}

impl<T> Default for CowVec<T> {
    fn default() -> Self {
        Self { chunks: Arc::default(), len: 0 }
    }
}

impl<T> Clone for CowVec<T> {
    fn clone(&self) -> Self {
        Self { chunks: self.chunks.clone(), len: self.len }
    }
}

impl<T> CowVec<T> {
    /// The number of items.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The item at an index, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        (index < self.len).then(|| &self[index])
    }

    /// The items in order.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.chunks.iter().flat_map(|chunk| chunk.iter()).take(self.len)
    }

    /// The indices, a whole chunk at a time, at which the two may differ.
    pub fn unshared_with<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        let chunks = if Arc::ptr_eq(&self.chunks, &other.chunks) { 0 } else { self.chunks.len() };
        (0..chunks)
            .filter(|&at| other.chunks.get(at).is_none_or(|theirs| !Arc::ptr_eq(theirs, &self.chunks[at])))
            .flat_map(|at| at * CHUNK..((at + 1) * CHUNK).min(self.len))
    }
}

impl<T: Clone + Default> CowVec<T> {
    /// Adds an item at the end.
    pub fn push(&mut self, item: T) {
        self.set(self.len, item);
    }

    #[cold]
    fn blank_chunk() -> Arc<[T; CHUNK]> {
        Arc::new(std::array::from_fn(|_| T::default()))
    }

    /// Adds default items until there are at least `len`. They share one chunk until they are written.
    #[inline]
    pub fn grow(&mut self, len: usize) {
        if self.chunks.len() * CHUNK < len {
            Arc::make_mut(&mut self.chunks).resize(len.div_ceil(CHUNK), Self::blank_chunk());
        }
        self.len = self.len.max(len);
    }

    /// Has the chunks whose items are all blank, and so as good as the default, share one.
    pub fn release_blank_chunks(&mut self, is_blank: impl Fn(&T) -> bool) {
        let blank = Self::blank_chunk();
        for chunk in Arc::make_mut(&mut self.chunks).iter_mut().filter(|chunk| chunk.iter().all(&is_blank)) {
            *chunk = blank.clone();
        }
    }

    /// Writes an item, first growing with default items if the index is past the end.
    pub fn set(&mut self, index: usize, item: T) {
        self.grow(index + 1);
        self[index] = item;
    }
}

impl<T: Clone + Default> FromIterator<T> for CowVec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut all = Self::default();
        items.into_iter().for_each(|item| all.push(item));
        all
    }
}

impl<T> Index<usize> for CowVec<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        debug_assert!(index < self.len);
        &self.chunks[index / CHUNK][index % CHUNK]
    }
}

impl<T: Clone> IndexMut<usize> for CowVec<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        debug_assert!(index < self.len);
        &mut Arc::make_mut(&mut Arc::make_mut(&mut self.chunks)[index / CHUNK])[index % CHUNK]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_leaves_copies_alone_and_unshares_one_chunk() {
        let mut numbers: CowVec<usize> = (0..3 * CHUNK + 5).collect();
        let copy = numbers.clone();
        assert_eq!(numbers.unshared_with(&copy).count(), 0);
        numbers[CHUNK + 1] = 0;
        assert!(copy.iter().copied().eq(0..3 * CHUNK + 5));
        assert_eq!(numbers[CHUNK + 1], 0);
        assert!(numbers.unshared_with(&copy).eq(CHUNK..2 * CHUNK));
    }
}
