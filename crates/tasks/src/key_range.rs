//! `split_at_mut` for a slice whose parts are not contiguous.

use std::marker::PhantomData;
use std::ops::Range;

/// The sole right to those items of a slice whose keys are in a range.
pub struct KeyRangeMut<'a, T> {
    items: *mut T,
    /// One for each item.
    keys: &'a [u32],
    range: Range<u32>,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: it gives no more than a `&mut T` for each of its items would.
unsafe impl<T: Send> Send for KeyRangeMut<'_, T> {}

impl<'a, T> KeyRangeMut<'a, T> {
    /// All the items. Panics unless there is one key for each.
    pub fn new(items: &'a mut [T], keys: &'a [u32]) -> Self {
        assert_eq!(items.len(), keys.len());
        Self { items: items.as_mut_ptr(), keys, range: 0..u32::MAX, borrow: PhantomData }
    }

    /// Gives up the items whose keys are below `end`.
    pub fn split_below(&mut self, end: u32) -> Self {
        let end = end.clamp(self.range.start, self.range.end);
        Self { range: std::mem::replace(&mut self.range.start, end)..end, ..*self }
    }

    /// Panics if the item is another's.
    #[inline(always)]
    pub fn get(&mut self, index: u32) -> &mut T {
        assert!(self.range.contains(&self.keys[index as usize]));
        // SAFETY: the index is in the slice, which is as long as the keys. Those cannot change while they are borrowed,
        // and the ranges split from one slice never overlap, so nothing else reaches this item.
        unsafe { &mut *self.items.add(index as usize) }
    }

    /// Where an item and its key are, for prefetching.
    #[inline(always)]
    pub fn addresses(&self, index: u32) -> (*const T, *const u32) {
        (self.items.wrapping_add(index as usize), self.keys.as_ptr().wrapping_add(index as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_is_reached_through_one_range_alone() {
        let (mut visits, keys) = ([0; 6], [7, 0, 3, 9, 2, 3]);
        let mut rest = KeyRangeMut::new(&mut visits, &keys);
        for mut part in [rest.split_below(3), rest.split_below(1), rest.split_below(8), rest] {
            for index in 0..7 {
                _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| *part.get(index) += 1));
            }
        }
        assert_eq!(visits, [1; 6]);
    }
}
