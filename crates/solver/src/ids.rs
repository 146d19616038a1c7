//! Small integer ids: where they come from, and sets of them.

use crate::{PlainState, Renumbering, make_room};

/// Hands out ids from 1 up and reuses the freed ones. 0 is kept for an inert item that fills empty lanes.
#[derive(Default, PlainState)]
pub struct IdPool {
    free: Vec<u32>,
    highest: u32,
}

impl IdPool {
    #[inline]
    pub fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.highest += 1;
            self.highest
        })
    }

    #[inline]
    pub fn give_back(&mut self, id: u32) {
        self.free.push(id);
    }

    /// Whether over three quarters of its ids are free, and more than a handful. The removals that bring that about pay
    /// for a compaction between them, at a constant cost each.
    pub fn is_sparse(&self) -> bool {
        self.free.len() > 64 + 3 * (self.highest as usize - self.free.len())
    }

    /// Forgets the free ids, and moves the others down into their places.
    pub fn compact(&mut self) -> Renumbering {
        let mut is_free = vec![false; self.highest as usize + 1];
        self.highest -= self.free.len() as u32;
        std::mem::take(&mut self.free).into_iter().for_each(|id| is_free[id as usize] = true);
        Renumbering::new(&is_free)
    }
}

/// A set that lists its ids in rising order, in a time that follows its members and not the ids in use.
#[derive(Default, PlainState)]
pub struct IdSet {
    words: Vec<u64>,
    /// A bit for each word that is not zero.
    summary: Vec<u64>,
    len: u32,
}

impl IdSet {
    #[inline]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn contains(&self, id: u32) -> bool {
        self.words.get(id as usize / 64).is_some_and(|word| word >> (id % 64) & 1 != 0)
    }

    /// Adds or removes an id, and says whether that changed the set.
    #[inline]
    pub fn set(&mut self, id: u32, member: bool) -> bool {
        if self.contains(id) == member {
            return false;
        }
        let at = id as usize / 64;
        if at >= self.words.len() {
            self.words.resize(at + 1, 0);
            self.summary.resize(at / 64 + 1, 0);
        }
        self.words[at] ^= 1 << (id % 64);
        let summary = &mut self.summary[at / 64];
        *summary = *summary & !(1 << (at % 64)) | u64::from(self.words[at] != 0) << (at % 64);
        self.len = if member { self.len + 1 } else { self.len - 1 };
        true
    }

    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(u32)) {
        for (group, &summary) in self.summary.iter().enumerate() {
            for word in set_bits(summary) {
                let at = group * 64 + word;
                set_bits(self.words[at]).for_each(|bit| visit((at * 64 + bit) as u32));
            }
        }
    }

    /// The ids in a group, which is the share of one job in a pass over the members.
    pub const GROUP: usize = 2048;

    /// The numbers of the groups that have members, in rising order.
    pub fn groups(&self) -> impl Iterator<Item = u32> {
        // Each half of a word of the summary stands for a group.
        let halves = self.summary.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
        halves.zip(0..).filter(|&(half, _)| half != 0).map(|(_, group)| group)
    }

    /// The members in a group, in rising order.
    #[inline]
    pub fn list_group<'a>(&self, group: u32, list: &'a mut [u32; Self::GROUP]) -> &'a [u32] {
        let (first, mut count) = (group as usize * Self::GROUP / 64, 0);
        for (at, &word) in self.words.iter().enumerate().skip(first).take(Self::GROUP / 64) {
            for bit in set_bits(word) {
                (list[count % Self::GROUP], count) = ((at * 64 + bit) as u32, count + 1);
            }
        }
        &list[..count]
    }

    /// Replaces the contents of `list` with the members.
    pub fn list_into(&self, list: &mut Vec<u32>) {
        self.map_into(list, |id| id);
    }

    /// The same, with an item made from each.
    #[inline]
    pub(crate) fn map_into<T>(&self, list: &mut Vec<T>, mut item: impl FnMut(u32) -> T) {
        list.clear();
        make_room(list, self.len());
        for (group, &summary) in self.summary.iter().enumerate() {
            for at in set_bits(summary).map(|word| group * 64 + word) {
                // A range has a known length, so each word's items are added with one check for room.
                let (first, mut word) = (at as u32 * 64, self.words[at]);
                if word == u64::MAX {
                    list.extend((0..64).map(|bit| item(first + bit)));
                    continue;
                }
                list.extend((0..word.count_ones()).map(|_| {
                    let bit = word.trailing_zeros();
                    word &= word.wrapping_sub(1);
                    item(first + bit)
                }));
            }
        }
    }
}

/// The positions of a word's ones, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_set_lists_what_an_ordered_tree_lists() {
        let (mut ours, mut reference, mut listed) = (IdSet::default(), BTreeSet::new(), Vec::new());
        for round in 0..6000_u32 {
            let id = round.wrapping_mul(2_654_435_761) % 701 * 37;
            let member = round % 3 != 0;
            assert_eq!(ours.set(id, member), if member { reference.insert(id) } else { reference.remove(&id) });
        }
        ours.list_into(&mut listed);
        assert!(listed.iter().eq(&reference));
        assert_eq!(ours.len(), reference.len());
        assert!(ours.groups().flat_map(|group| ours.list_group(group, &mut [0; IdSet::GROUP]).to_vec()).eq(listed));
    }
}
