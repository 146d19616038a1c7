//! C's pointers to single values, arrays, text and owned objects.

use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

use super::{DS_ERROR_NULL, DsStatus, Failure, Outcome, call};

/// A `const T *` from C.
#[repr(transparent)]
pub struct Ptr<T>(pub(super) *const T);

/// A `T *` from C.
#[repr(transparent)]
pub struct PtrMut<T>(pub(super) *mut T);

/// The `void *` that C gets back in a callback.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct Context(*mut c_void);

// SAFETY: Rust never follows it, and the header says on which threads each callback runs.
unsafe impl Send for Context {}
// SAFETY: as for `Send`.
unsafe impl Sync for Context {}

macro_rules! plain_pointer {
    ($($name:ident),*) => {$(
        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> Default for $name<T> {
            fn default() -> Self {
                Self(ptr::null_mut())
            }
        }

        impl<T> $name<T> {
            pub(crate) fn is_null(self) -> bool {
                self.0.is_null()
            }
        }
    )*};
}
plain_pointer!(Ptr, PtrMut);

pub(super) fn check_pointer<T>(name: &str, pointer: *const T) -> Outcome {
    if pointer.is_null() {
        return Err(Failure::new(DS_ERROR_NULL, format_args!("{name}: the pointer is null")));
    }
    if !pointer.is_aligned() {
        return Err(Failure::invalid(name, format_args!("the pointer is not aligned to {} bytes", align_of::<T>())));
    }
    Ok(())
}

/// An empty array may be null. The limit catches a negative number that was converted to a count.
pub(super) fn check_array<T>(name: &str, pointer: *const T, count: usize, stride: usize) -> Outcome {
    if count > i32::MAX as usize || count.checked_mul(stride).is_none_or(|bytes| bytes > isize::MAX as usize) {
        return Err(Failure::invalid(name, format_args!("a count of {count} is too large")));
    }
    if count == 0 { Ok(()) } else { check_pointer(name, pointer) }
}

impl<T> Ptr<T> {
    pub(crate) fn get(&self, name: &str) -> Outcome<&T> {
        check_pointer(name, self.0)?;
        // SAFETY: it is aligned and not null, so by the contract it leads to a `T`.
        Ok(unsafe { &*self.0 })
    }

    pub(crate) fn slice(&self, name: &str, count: usize) -> Outcome<&[T]> {
        check_array(name, self.0, count, size_of::<T>())?;
        // SAFETY: it is aligned and not null, so by the contract it leads to `count` items, whose size fits an `isize`.
        Ok(if count == 0 { &[] } else { unsafe { slice::from_raw_parts(self.0, count) } })
    }
}

impl Ptr<c_void> {
    pub(crate) fn bytes(&self, name: &str, length: usize) -> Outcome<&[u8]> {
        check_array(name, self.0, length, 1)?;
        // SAFETY: as in `slice`.
        Ok(if length == 0 { &[] } else { unsafe { slice::from_raw_parts(self.0.cast(), length) } })
    }
}

impl Ptr<c_char> {
    pub(crate) fn untyped(self) -> Ptr<c_void> {
        Ptr(self.0.cast())
    }

    pub(crate) fn text(&self, name: &str) -> Outcome<&str> {
        check_pointer(name, self.0)?;
        // SAFETY: it is not null, so by the contract it leads to text that ends with a zero.
        unsafe { CStr::from_ptr(self.0) }.to_str().map_err(|_| Failure::invalid(name, "the text is not UTF-8"))
    }

    pub(crate) fn optional_text(&self, name: &str) -> Outcome<Option<&str>> {
        (!self.is_null()).then(|| self.text(name)).transpose()
    }
}

impl<T> PtrMut<T> {
    /// Lends an object to a callback.
    pub(crate) fn lend(object: &mut T) -> Self {
        Self(object)
    }

    /// Gives an object to C, which hands it back to [`take`](Self::take).
    pub(crate) fn give(object: T) -> Self {
        Self(Box::into_raw(Box::new(object)))
    }

    pub(crate) fn take(self, name: &str) -> Outcome<T> {
        check_pointer(name, self.0)?;
        // SAFETY: by the contract it came from `give`, and C does not use it again.
        Ok(*unsafe { Box::from_raw(self.0) })
    }

    /// The whole of a `_free` function.
    pub(crate) fn free(self, name: &str) -> DsStatus {
        call(&mut || if self.is_null() { Ok(()) } else { self.take(name).map(drop) })
    }

    pub(crate) fn as_const(self) -> Ptr<T> {
        Ptr(self.0)
    }

    pub(crate) fn change<R>(self, name: &str, change: impl FnOnce(&mut T) -> Outcome<R>) -> Outcome<R> {
        check_pointer(name, self.0)?;
        // SAFETY: it is aligned and not null, so by the contract it leads to a `T` that nothing else is using.
        change(unsafe { &mut *self.0 })
    }

    pub(crate) fn put(self, name: &str, value: T) -> Outcome {
        check_pointer(name, self.0)?;
        // SAFETY: it is aligned and not null, so by the contract it has room for a `T`.
        unsafe { self.0.write(value) };
        Ok(())
    }

    /// For a result that the caller need not take. The pointer is checked before `make` changes anything.
    pub(crate) fn put_optional(self, name: &str, make: impl FnOnce() -> Outcome<T>) -> Outcome {
        if self.is_null() {
            return make().map(drop);
        }
        check_pointer(name, self.0)?;
        self.put(name, make()?)
    }

    /// Writes the items that fit, and the number of all of them. Both pointers are checked before `make` runs.
    pub(crate) fn put_list<I: IntoIterator<Item = T>>(
        self,
        name: &str,
        capacity: usize,
        count: PtrMut<usize>,
        make: impl FnOnce() -> Outcome<I>,
    ) -> Outcome {
        check_array(name, self.0, capacity, size_of::<T>())?;
        check_pointer("count", count.0)?;
        let mut items = make()?.into_iter().fuse();
        // SAFETY: by the contract the array has room for `capacity` items, and the index is less than that.
        let written = (0..capacity).zip(&mut items).map(|(at, item)| unsafe { self.0.add(at).write(item) }).count();
        count.put("count", written + items.count())
    }
}

impl<T> PtrMut<PtrMut<T>> {
    /// The whole of a function that makes an object. After a failure the caller's pointer is null.
    pub(crate) fn create(self, name: &str, mut make: impl FnMut() -> Outcome<T>) -> DsStatus {
        call(&mut || {
            self.put(name, PtrMut::default())?;
            self.put(name, PtrMut::give(make()?))
        })
    }
}

impl PtrMut<c_void> {
    pub(crate) fn put_bytes(self, capacity: usize, length: PtrMut<usize>, bytes: &[u8]) -> Outcome {
        check_array("bytes", self.0, capacity, 1)?;
        length.put("length", bytes.len())?;
        // SAFETY: by the contract the buffer has room for `capacity` bytes. A copy of no bytes may be to null.
        unsafe { self.0.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len().min(capacity)) };
        Ok(())
    }
}

impl PtrMut<c_char> {
    /// Writes the whole characters that fit and a zero, and gives the full length without the zero.
    pub(crate) fn put_text(self, capacity: usize, length: PtrMut<usize>, text: &str) -> Outcome {
        check_array("text", self.0, capacity, 1)?;
        length.put("length", text.len())?;
        if let Some(room) = capacity.checked_sub(1) {
            let kept = text.floor_char_boundary(room);
            // SAFETY: by the contract the buffer has room for `capacity` bytes, and `kept` is less than that.
            unsafe {
                self.0.cast::<u8>().copy_from_nonoverlapping(text.as_ptr(), kept);
                self.0.add(kept).write(0);
            }
        }
        Ok(())
    }
}
