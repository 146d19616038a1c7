//! A vector whose copies share what neither has changed.

use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

// It has no weak count, so a write checks for sharing with a plain load where the standard one takes a lock.
use triomphe::Arc;

const CHUNK: usize = 256;

/// A value, and its hash once that has been asked for. A write forgets the hash.
#[derive(Clone, Debug, Default)]
#[repr(C)] // The hash comes first, so that forgetting it touches the cache line of the reference count.
struct Hashed<T> {
    hash: OnceLock<u64>,
    value: T,
}

impl<T: Clone> Hashed<T> {
    #[inline]
    fn make_mut(shared: &mut Arc<Self>) -> &mut T {
        let own = Arc::make_mut(shared);
        own.hash = OnceLock::new();
        &mut own.value
    }
}

type Chunk<T> = Arc<Hashed<[T; CHUNK]>>;

/// Sums the hashes that are not 0, each mixed with its place by the finaliser of SplitMix64.
fn combine(hashes: impl Iterator<Item = u64>) -> u64 {
    let mix = |(hash, place): (u64, u64)| {
        let mixed = hash.wrapping_add(place.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    };
    hashes.zip(1..).filter(|&(hash, _)| hash != 0).map(mix).fold(0, u64::wrapping_add)
}

/// A growable array that is copied on write in chunks: a clone costs one reference count, and the first write to a
/// chunk after it copies only that chunk and the list of chunks.
#[derive(Debug)]
pub struct CowVec<T> {
    chunks: Arc<Hashed<Vec<Chunk<T>>>>,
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
        self.chunks.value.iter().flat_map(|chunk| chunk.value.iter()).take(self.len)
    }

    /// A hash of the items and their indices, as a Merkle tree: it reads only the chunks that have been written since
    /// this vector or a copy of it was last hashed. So `hash` must always be the same function for them.
    ///
    /// An item whose hash is 0 counts as absent. The length is not hashed, and default items fill the last chunk.
    pub fn merkle_hash(&self, mut hash: impl FnMut(&T) -> u64) -> u64 {
        let of_chunk = |chunk: &Chunk<T>| *chunk.hash.get_or_init(|| combine(chunk.value.iter().map(&mut hash)));
        *self.chunks.hash.get_or_init(|| combine(self.chunks.value.iter().map(of_chunk)))
    }

    /// The indices, a whole chunk at a time, at which the two may differ.
    pub fn unshared_with<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        let (ours, theirs) = (&self.chunks.value, &other.chunks.value);
        let chunks = if Arc::ptr_eq(&self.chunks, &other.chunks) { 0 } else { ours.len() };
        (0..chunks)
            .filter(|&at| theirs.get(at).is_none_or(|theirs| !Arc::ptr_eq(theirs, &ours[at])))
            .flat_map(|at| at * CHUNK..((at + 1) * CHUNK).min(self.len))
    }
}

impl<T: Clone + Default> CowVec<T> {
    /// Adds an item at the end.
    pub fn push(&mut self, item: T) {
        self.set(self.len, item);
    }

    #[cold]
    fn blank_chunk() -> Chunk<T> {
        Arc::new(Hashed { hash: OnceLock::new(), value: std::array::from_fn(|_| T::default()) })
    }

    /// Adds default items until there are at least `len`. They share one chunk until they are written.
    #[inline]
    pub fn grow(&mut self, len: usize) {
        if self.chunks.value.len() * CHUNK < len {
            Hashed::make_mut(&mut self.chunks).resize(len.div_ceil(CHUNK), Self::blank_chunk());
        }
        self.len = self.len.max(len);
    }

    /// Has the chunks whose items are all blank, and so as good as the default, share one.
    pub fn release_blank_chunks(&mut self, is_blank: impl Fn(&T) -> bool) {
        let blank = Self::blank_chunk();
        for chunk in Hashed::make_mut(&mut self.chunks).iter_mut().filter(|chunk| chunk.value.iter().all(&is_blank)) {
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
        &self.chunks.value[index / CHUNK].value[index % CHUNK]
    }
}

impl<T: Clone> IndexMut<usize> for CowVec<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        debug_assert!(index < self.len);
        &mut Hashed::make_mut(&mut Hashed::make_mut(&mut self.chunks)[index / CHUNK])[index % CHUNK]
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

    #[test]
    fn a_hash_reads_only_what_was_written_and_equals_a_fresh_one() {
        let counted = |numbers: &CowVec<u64>| {
            let mut reads = 0;
            let hash = numbers.merkle_hash(|&number| (reads += 1, number).1);
            (hash, reads)
        };
        let mut numbers: CowVec<u64> = (0..3 * CHUNK as u64).collect();
        let (copy, (before, reads)) = (numbers.clone(), counted(&numbers));
        assert_eq!((reads, counted(&copy)), (3 * CHUNK, (before, 0)));
        (numbers[CHUNK], numbers[CHUNK + 1]) = (numbers[CHUNK + 1], numbers[CHUNK]);
        let fresh = counted(&numbers.iter().copied().collect()).0;
        assert!(fresh != before && counted(&numbers) == (fresh, CHUNK) && counted(&copy) == (before, 0));
        numbers.grow(9 * CHUNK);
        assert_eq!(counted(&numbers).0, fresh);
    }
}
