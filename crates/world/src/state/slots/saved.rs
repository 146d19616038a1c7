//! [`Slots`] in a snapshot's bytes.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Slots;
use crate::Error;
use crate::format::snapshot::ensure;
use crate::handle::Handle;

/// An empty slot costs only its generation and its place in the free list, which decide the handles to come.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedSlots<T> {
    pub generations: Vec<u32>,
    pub free: Vec<u32>,
    /// Each with its slot, in rising order.
    pub records: Vec<(u32, T)>,
}

impl<T> Default for SavedSlots<T> {
    fn default() -> Self {
        Self { generations: Vec::new(), free: Vec::new(), records: Vec::new() }
    }
}

impl<H: Handle, T: Clone> Slots<H, T> {
    /// `save` gives nothing for a record that the reader already has.
    pub fn save<'a, U>(&'a self, mut save: impl FnMut(u32, &'a T) -> Option<U>) -> SavedSlots<U> {
        SavedSlots {
            generations: self.generations.iter().copied().collect(),
            free: self.free.iter().copied().take(self.free_count).collect(),
            records: self.iter().filter_map(|(slot, record)| Some((slot, save(slot, record)?))).collect(),
        }
    }

    /// Refuses slots that [`insert`](Self::insert) and [`remove`](Self::remove) could not have left.
    pub fn load<U>(saved: SavedSlots<U>, load: impl FnMut(u32, U) -> Result<T, Error>) -> Result<Self, Error> {
        Self::load_among(Vec::new(), saved, load)
    }

    /// The same, given the records that were not saved.
    pub fn load_among<U>(
        known: Vec<(u32, T)>,
        saved: SavedSlots<U>,
        mut load: impl FnMut(u32, U) -> Result<T, Error>,
    ) -> Result<Self, Error> {
        let SavedSlots { generations, free, records } = saved;
        // A slot that has run out of generations is neither in use nor free.
        let mut is_listed = vec![false; generations.len()];
        let mut list = |slot: u32| is_listed.get_mut(slot as usize).is_some_and(|seen| !std::mem::replace(seen, true));
        let is_sound = records.is_sorted_by_key(|(slot, _)| *slot)
            && records.iter().all(|&(slot, _)| list(slot))
            && known.iter().all(|&(slot, _)| list(slot))
            && free.iter().all(|&slot| list(slot) && generations[slot as usize] < u32::MAX)
            && generations.iter().zip(is_listed).all(|(&number, listed)| number > 0 && (listed || number == u32::MAX));
        ensure(is_sound, "its list of handles is wrong")?;

        let mut slots = Self { free_count: free.len(), len: known.len() + records.len(), ..Self::default() };
        slots.records.grow(generations.len());
        (slots.generations, slots.free) = (generations.into_iter().collect(), free.into_iter().collect());
        known.into_iter().for_each(|(slot, record)| slots.records[slot as usize] = Some(record));
        for (slot, record) in records {
            slots.records[slot as usize] = Some(load(slot, record)?);
        }
        Ok(slots)
    }
}

impl<H: Handle, T: Clone + Serialize> Serialize for Slots<H, T> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.save(|_, record| Some(record)).serialize(output)
    }
}

impl<'de, H: Handle, T: Clone + Deserialize<'de>> Deserialize<'de> for Slots<H, T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let loaded = Self::load(SavedSlots::deserialize(input)?, |_, record| Ok(record));
        loaded.map_err(|_| serde::de::Error::custom("its list of handles is wrong"))
    }
}
