//! Items of a slice at a SIMD vector's worth of indices, which are checked together.
//!
//! A check for each lane would cost a kernel more than its loads do: the compiler reads all the indices first, runs
//! out of registers for them, and splits the shuffles that follow among the branches.

use std::cell::Cell;

/// An item for each of some lanes.
pub struct Picked<'a, T> {
    items: &'a [T],
    /// All are in `items`.
    indices: &'a [u32],
}

impl<'a, T> Picked<'a, T> {
    /// `None` if an index is past the end.
    #[inline(always)]
    pub fn new(items: &'a [T], indices: &'a [u32]) -> Option<Self> {
        let (len, mut is_outside) = (u32::try_from(items.len()).unwrap_or(u32::MAX), false);
        for lane in 0..indices.len() {
            is_outside |= indices[lane] >= len;
        }
        if is_outside { None } else { Some(Self { items, indices }) }
    }

    /// Panics if an index is past the end.
    #[inline(always)]
    pub fn all(items: &'a [T], indices: &'a [u32]) -> Self {
        match Self::new(items, indices) {
            Some(picked) => picked,
            None => out_of_range(),
        }
    }

    /// A lane's item.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> &'a T {
        // SAFETY: it is read through a reference. The read is volatile only so that it stays one load beside its use,
        // and is not extracted from the vector that was checked.
        let index = unsafe { std::ptr::from_ref(&self.indices[lane]).read_volatile() };
        // SAFETY: `new` found every index to be in the slice, and they cannot change while they are borrowed.
        unsafe { self.items.get_unchecked(index as usize) }
    }
}

/// The same for cells that other tasks may be reading too.
pub struct PickedValues<'a, T>(pub(crate) Picked<'a, Cell<T>>);

impl<T: Copy> PickedValues<'_, T> {
    /// Reads a lane's item.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> T {
        self.0.get(lane).get()
    }
}

#[cold]
#[inline(never)]
fn out_of_range() -> ! {
    panic!("a lane's index is out of range")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_index_past_the_end_in_any_lane_is_refused() {
        let (items, indices) = ([10, 11, 12], [2, 0, 1, 2]);
        assert_eq!([0, 1, 2, 3].map(|lane| *Picked::all(&items, &indices).get(lane)), [12, 10, 11, 12]);
        for (lane, wrong) in [(0, 3), (1, u32::MAX), (2, 1 << 31), (3, 3)] {
            let mut indices = indices;
            indices[lane] = wrong;
            assert!(Picked::new(&items, &indices).is_none());
        }
    }
}
