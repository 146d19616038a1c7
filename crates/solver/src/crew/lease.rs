//! Lends a list to several threads whose items lie scattered through it.

use std::marker::PhantomData;
use std::ops::Range;

use drystone_geom::simd::prefetch_ahead;

/// The sole right to those items of a list whose keys are in a range.
pub(crate) struct Lease<'a, T> {
    items: *mut T,
    /// One for each item.
    keys: &'a [u32],
    range: Range<u32>,
    borrowed: PhantomData<&'a mut [T]>,
}

// SAFETY: it gives no more than a `&mut T` for each of its items would.
unsafe impl<T: Send> Send for Lease<'_, T> {}

impl<'a, T> Lease<'a, T> {
    pub fn new(items: &'a mut [T], keys: &'a [u32]) -> Self {
        assert_eq!(items.len(), keys.len());
        Self { items: items.as_mut_ptr(), keys, range: 0..u32::MAX, borrowed: PhantomData }
    }

    /// Gives up the items whose keys are below `end`.
    pub fn split_below(&mut self, end: u32) -> Self {
        let end = end.clamp(self.range.start, self.range.end);
        Self { range: std::mem::replace(&mut self.range.start, end)..end, ..*self }
    }

    #[inline(always)]
    pub fn get(&mut self, index: u32) -> &mut T {
        assert!(self.range.contains(&self.keys[index as usize]));
        // SAFETY: the index is in the list, which is as long as the keys. Those cannot change while they are borrowed,
        // and the ranges of a list's leases never overlap, so no other lease reaches this item.
        unsafe { &mut *self.items.add(index as usize) }
    }

    /// Starts fetching an item and its key.
    #[inline(always)]
    pub fn prefetch(&self, index: u32) {
        prefetch_ahead(self.keys.as_ptr().wrapping_add(index as usize), 0);
        prefetch_ahead(self.items.wrapping_add(index as usize).cast_const(), 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_is_reached_through_one_lease_alone() {
        let (mut visits, keys) = ([0; 6], [7, 0, 3, 9, 2, 3]);
        let mut rest = Lease::new(&mut visits, &keys);
        for mut lease in [rest.split_below(3), rest.split_below(1), rest.split_below(8), rest] {
            for index in 0..7 {
                _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| *lease.get(index) += 1));
            }
        }
        assert_eq!(visits, [1; 6]);
    }
}
