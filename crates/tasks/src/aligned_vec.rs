//! A vector of items that are aligned to cache lines, which can grow without being copied.
//!
//! The system's allocator resizes a large block by remapping its pages, but only if the block has its own small
//! alignment. A `Vec` of more strictly aligned items is copied to fresh pages each time that it grows, which stalls a
//! step and needs twice the memory. [`AlignedVec`] asks for plain bytes, and aligns its items inside them.

use std::alloc::{self, Layout};
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

/// A `Vec` or an [`AlignedVec`], for code that manages the growth of either.
pub trait Growable<T>: DerefMut<Target = [T]> + Default {
    /// The items that there is room for.
    fn capacity(&self) -> usize;
    /// Makes room for `more` items past the last, and for no others.
    fn reserve_exact(&mut self, more: usize);
    /// Adds an item at the end.
    fn push(&mut self, item: T);
}

impl<T> Growable<T> for Vec<T> {
    #[inline]
    fn capacity(&self) -> usize {
        Vec::capacity(self)
    }

    #[inline]
    fn reserve_exact(&mut self, more: usize) {
        Vec::reserve_exact(self, more);
    }

    #[inline]
    fn push(&mut self, item: T) {
        Vec::push(self, item);
    }
}

/// A vector whose growth is a `realloc` of plain bytes, whatever the alignment of its items.
pub struct AlignedVec<T> {
    /// `padding` bytes into an allocation of `layout(capacity)`, or dangling while the capacity is 0. The first `len`
    /// items are initialised.
    items: NonNull<T>,
    len: usize,
    capacity: usize,
    /// Under the items' alignment.
    padding: usize,
}

// SAFETY: it owns its items, as a `Vec` does.
unsafe impl<T: Send> Send for AlignedVec<T> {}
// SAFETY: a shared reference to it gives only shared references to its items.
unsafe impl<T: Sync> Sync for AlignedVec<T> {}

impl<T> Default for AlignedVec<T> {
    fn default() -> Self {
        Self { items: NonNull::dangling(), len: 0, capacity: 0, padding: 0 }
    }
}

impl<T> AlignedVec<T> {
    /// Enough for the items after any padding. Its size is never 0.
    fn layout(capacity: usize) -> Layout {
        let bytes = capacity.checked_mul(size_of::<T>()).and_then(|bytes| bytes.checked_add(align_of::<T>()));
        bytes.and_then(|bytes| Layout::array::<u8>(bytes).ok()).expect("the capacity fits the address space")
    }

    fn allocation(&self) -> *mut u8 {
        self.items.as_ptr().cast::<u8>().wrapping_sub(self.padding)
    }

    #[cold]
    fn grow_by(&mut self, more: usize) {
        let capacity = self.len.checked_add(more).expect("the capacity fits the address space");
        let layout = Self::layout(capacity);
        let start = if self.capacity == 0 {
            // SAFETY: the size is not 0.
            unsafe { alloc::alloc(layout) }
        } else {
            // SAFETY: this is the allocation with the layout that it was made with, and the new size is a valid one.
            unsafe { alloc::realloc(self.allocation(), Self::layout(self.capacity), layout.size()) }
        };
        let Some(start) = NonNull::new(start) else { alloc::handle_alloc_error(layout) };
        let padding = start.addr().get().wrapping_neg() % align_of::<T>();
        // SAFETY: both paddings are under the alignment and `len <= capacity`, so both runs of items lie in the
        // allocation. `realloc` has kept the old one's bytes.
        unsafe {
            if padding != self.padding {
                start.add(self.padding).copy_to(start.add(padding), self.len * size_of::<T>());
            }
            (self.items, self.capacity, self.padding) = (start.add(padding).cast(), capacity, padding);
        }
    }

    /// Becomes equal to `source`, in the memory that it already has if that is enough.
    pub fn assign(&mut self, source: &[T])
    where
        T: Copy,
    {
        self.len = 0;
        self.reserve_exact(source.len());
        // SAFETY: there is room, and `source` cannot borrow from a vector that is borrowed mutably.
        unsafe { ptr::copy_nonoverlapping(source.as_ptr(), self.items.as_ptr(), source.len()) };
        self.len = source.len();
    }
}

impl<T> Growable<T> for AlignedVec<T> {
    #[inline]
    fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    fn reserve_exact(&mut self, more: usize) {
        if self.capacity - self.len < more {
            self.grow_by(more);
        }
    }

    #[inline]
    fn push(&mut self, item: T) {
        if self.len == self.capacity {
            self.grow_by(self.len.max(1));
        }
        // SAFETY: `len < capacity`.
        unsafe { self.items.add(self.len).write(item) };
        self.len += 1;
    }
}

impl<T> FromIterator<T> for AlignedVec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let (mut all, items) = (Self::default(), items.into_iter());
        all.reserve_exact(items.size_hint().0);
        items.for_each(|item| all.push(item));
        all
    }
}

impl<T> Deref for AlignedVec<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the pointer is aligned, and the first `len` items are initialised.
        unsafe { std::slice::from_raw_parts(self.items.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for AlignedVec<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and nothing else points to the items.
        unsafe { std::slice::from_raw_parts_mut(self.items.as_ptr(), self.len) }
    }
}

impl<T> Drop for AlignedVec<T> {
    fn drop(&mut self) {
        // SAFETY: the items are not used again. With a capacity there is an allocation, which has that layout.
        unsafe {
            ptr::drop_in_place::<[T]>(&mut **self);
            if self.capacity > 0 {
                alloc::dealloc(self.allocation(), Self::layout(self.capacity));
            }
        }
    }
}
