//! A generational arena.

#[cfg(feature = "serde")]
mod saved;

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use drystone_geom::cow_vec::CowVec;
use drystone_geom::simd::prefetch;
#[cfg(feature = "serde")]
pub(crate) use saved::SavedSlots;

use crate::handle::Handle;
use crate::hash::{StateHash, StateHasher};

/// Records behind generational handles. A copy shares all that neither side has changed.
#[derive(Clone)]
pub(crate) struct Slots<H, T> {
    records: CowVec<Option<T>>,
    /// Of each slot's present or last record. The first is 1.
    generations: CowVec<u32>,
    /// A stack of the empty slots, which are the first `free_count`. The rest is 0, and so adds nothing to its hash.
    free: CowVec<u32>,
    free_count: usize,
    len: usize,
    handle: PhantomData<H>,
}

impl<H, T> Default for Slots<H, T> {
    fn default() -> Self {
        let (records, generations, free) = Default::default();
        Self { records, generations, free, free_count: 0, len: 0, handle: PhantomData }
    }
}

impl<H: Handle, T: Clone> Slots<H, T> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Starts fetching a slot's record and its handle.
    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        self.records.get(slot as usize).into_iter().for_each(prefetch);
        self.generations.get(slot as usize).into_iter().for_each(prefetch);
    }

    /// The slot that the next record gets.
    pub fn next_slot(&self) -> u32 {
        self.free_count.checked_sub(1).map_or(self.records.len() as u32, |top| self.free[top])
    }

    pub fn insert(&mut self, record: T) -> H {
        let slot = self.next_slot();
        if self.free_count > 0 {
            self.free_count -= 1;
            self.free[self.free_count] = 0;
        }
        let generation = self.generations.get(slot as usize).map_or(1, |last| last + 1);
        self.generations.set(slot as usize, generation);
        self.records.set(slot as usize, Some(record));
        self.len += 1;
        H::new(slot, generation)
    }

    pub fn remove(&mut self, slot: u32) {
        self.records[slot as usize] = None;
        self.len -= 1;
        // A slot that has run out of generations is never used again.
        if self.generations[slot as usize] < u32::MAX {
            self.free.set(self.free_count, slot);
            self.free_count += 1;
        }
    }

    /// Changes every record.
    pub fn for_each_mut(&mut self, mut change: impl FnMut(&mut T)) {
        for slot in 0..self.records.len() as u32 {
            if self.get(slot).is_some() {
                change(&mut self[slot]);
            }
        }
    }

    /// Removes the records that pass a test.
    pub fn remove_where(&mut self, test: impl Fn(&T) -> bool) {
        let doomed: Vec<_> = self.iter().filter(|(_, record)| test(record)).map(|(slot, _)| slot).collect();
        doomed.into_iter().for_each(|slot| self.remove(slot));
    }

    /// Frees the memory of long runs of empty slots.
    pub fn release_memory(&mut self) {
        self.records.release_blank_chunks(Option::is_none);
    }

    /// The slot of a handle that is not stale.
    #[inline]
    pub fn find(&self, handle: H) -> Option<u32> {
        let slot = handle.slot();
        (self.get(slot).is_some() && self.generations[slot as usize] == handle.generation()).then_some(slot)
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Option<&T> {
        self.records.get(slot as usize)?.as_ref()
    }

    #[inline]
    pub fn handle(&self, slot: u32) -> H {
        H::new(slot, self.generations[slot as usize])
    }

    /// Starts fetching what [`handle`](Self::handle) reads.
    #[inline]
    pub fn prefetch_handle(&self, slot: u32) {
        self.generations.get(slot as usize).into_iter().for_each(drystone_geom::simd::prefetch);
    }

    /// The records in the order of their slots.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        self.records.iter().zip(0..).filter_map(|(record, slot)| Some((slot, record.as_ref()?)))
    }

    /// The slots, in runs, whose records may differ from those of another copy.
    pub fn unshared_with<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u32> + 'a {
        self.records.unshared_with(&other.records).map(|slot| slot as u32)
    }

    /// Hashes what decides the handles to come, and the records. It reads only those near a change since the last time,
    /// so `hash` must always be the same function.
    pub fn hash_with(&self, hasher: &mut StateHasher, mut hash: impl FnMut(&T, &mut StateHasher)) {
        self.free_count.hash_state(hasher);
        hasher.word(self.free.merkle_hash(|&slot| slot.into()));
        hasher.word(self.generations.merkle_hash(|&generation| generation.into()));
        let mut of_record = |record: &T| {
            let mut hasher = StateHasher::default();
            hash(record, &mut hasher);
            hasher.finish()
        };
        hasher.word(self.records.merkle_hash(|record| record.as_ref().map_or(0, &mut of_record)));
    }
}

impl<H: Handle, T: Clone + StateHash> StateHash for Slots<H, T> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        self.hash_with(hasher, T::hash_state);
    }
}

impl<H, T> Index<u32> for Slots<H, T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: u32) -> &T {
        self.records[slot as usize].as_ref().expect("the slot is in use")
    }
}

impl<H, T: Clone> IndexMut<u32> for Slots<H, T> {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut T {
        self.records[slot as usize].as_mut().expect("the slot is in use")
    }
}
