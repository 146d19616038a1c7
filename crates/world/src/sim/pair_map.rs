//! A hash table with linear probing, as one flat array, so that it can be copied and stored like the rest of the state.

use bytemuck::{Pod, Zeroable};
use drystone_geom::simd::prefetch;
use drystone_solver::PlainState;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    key: [u32; 2],
    /// 0 in an empty entry.
    value: u32,
}

/// A number for each unordered pair of numbers, which is 0 for most.
#[derive(Default, PlainState)]
pub(super) struct PairMap {
    /// At most five eighths full.
    entries: Vec<Entry>,
    len: u32,
}

impl PairMap {
    #[inline]
    fn home(&self, [low, high]: [u32; 2]) -> usize {
        let mixed = (u64::from(high) << 32 | u64::from(low)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let fraction = (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32;
        ((fraction * self.entries.len() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, at: usize) -> usize {
        if at + 1 < self.entries.len() { at + 1 } else { 0 }
    }

    #[inline]
    pub fn prefetch(&self, [a, b]: [u32; 2]) {
        self.entries.get(self.home([a.min(b), a.max(b)])).into_iter().for_each(prefetch);
    }

    /// The entry that has the key, or the empty one where it would go.
    #[inline]
    fn find(&self, key: [u32; 2]) -> usize {
        let mut at = self.home(key);
        while self.entries[at].value != 0 && self.entries[at].key != key {
            at = self.after(at);
        }
        at
    }

    #[inline]
    pub fn get(&self, [a, b]: [u32; 2]) -> u32 {
        if self.len == 0 { 0 } else { self.entries[self.find([a.min(b), a.max(b)])].value }
    }

    #[inline]
    pub fn set(&mut self, [a, b]: [u32; 2], value: u32) {
        if self.len as usize >= self.entries.len() / 8 * 5 {
            self.grow();
        }
        let key = [a.min(b), a.max(b)];
        let at = self.find(key);
        let was_empty = self.entries[at].value == 0;
        if value != 0 {
            self.entries[at] = Entry { key, value };
            self.len += u32::from(was_empty);
        } else if !was_empty {
            self.close_gap(at);
            self.len -= 1;
        }
    }

    /// The same map in the least memory, with each value passed through `change`.
    pub fn rebuilt(&self, change: impl Fn([u32; 2], u32) -> u32) -> Self {
        let mut map = Self::default();
        // The entries are in the order of their hashes, so a table that grew as they came would be filled at one end.
        while self.len as usize > map.entries.len() / 8 * 5 {
            map.grow();
        }
        let entries = self.entries.iter().filter(|entry| entry.value != 0);
        entries.for_each(|entry| map.set(entry.key, change(entry.key, entry.value)));
        map
    }

    /// Empties an entry, and moves back the later ones that a search would no longer reach.
    fn close_gap(&mut self, mut gap: usize) {
        let mut at = self.after(gap);
        while self.entries[at].value != 0 {
            // Wrapped differences are in the order of the distances back around the table.
            if at.wrapping_sub(self.home(self.entries[at].key)) >= at.wrapping_sub(gap) {
                self.entries[gap] = self.entries[at];
                gap = at;
            }
            at = self.after(at);
        }
        self.entries[gap] = Entry::zeroed();
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![Entry::zeroed(); (self.entries.len() / 2 * 3).max(16)];
        for entry in std::mem::replace(&mut self.entries, larger).into_iter().filter(|entry| entry.value != 0) {
            let at = self.find(entry.key);
            self.entries[at] = entry;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_table_holds_what_an_ordered_map_holds() {
        let (mut table, mut reference) = (PairMap::default(), BTreeMap::new());
        for round in 0..20_000_u32 {
            let noise = round.wrapping_mul(2_654_435_761) >> 8;
            let (a, b, value) = (noise % 31, noise / 31 % 29, noise / 899 % 3);
            assert_eq!(table.get([b, a]), reference.insert((a.min(b), a.max(b)), value).unwrap_or(0));
            table.set([a, b], value);
        }
        assert_eq!(table.len as usize, reference.values().filter(|&&value| value != 0).count());
    }
}
