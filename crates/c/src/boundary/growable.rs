//! Structs that can grow.

use std::slice;

use super::pointer::{check_array, check_pointer};
use super::{DsStatus, Failure, Outcome, Ptr, PtrMut, call};

/// The start of every struct that a later release may lengthen. The library fills it in; leave it alone.
///
/// A call that writes such a struct takes its `size`, which is your `sizeof`, and writes exactly that many bytes.
/// A call that reads one takes the defaults for the fields that your program is too old to have.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DsHeader {
    /// The size of the whole struct in your program, in bytes.
    pub size: u32,
    /// Marks the struct's type, to catch one that was never filled in.
    pub tag: u32,
}

/// No struct will come near this many bytes, so a larger size is a mistake.
const MAX_SIZE: usize = 1 << 14;

/// # Safety
///
/// The type is `repr(C)`, starts with a [`DsHeader`], and is valid for any bits.
pub unsafe trait Growable: Copy {
    const NAME: &str;
    /// The FNV-1a hash of the name, which never changes.
    const TAG: u32 = {
        let (mut hash, mut at) = (0x811c_9dc5_u32, 0);
        while at < Self::NAME.len() {
            hash = (hash ^ Self::NAME.as_bytes()[at] as u32).wrapping_mul(0x0100_0193);
            at += 1;
        }
        hash
    };

    /// The `reserved` field of a struct that C passes in.
    fn reserved(&self) -> u32 {
        0
    }
}

/// Write `Name.reserved` for a struct that C passes in and that has that field.
macro_rules! growable {
    ($($name:ident $(.$reserved:ident)?),*) => {$(
        const _: () = assert!(std::mem::offset_of!($name, header) == 0);
        // SAFETY: the header is first. The rest is numbers, pointers and optional callbacks, as in all of C's structs.
        unsafe impl $crate::boundary::Growable for $name {
            const NAME: &str = stringify!($name);
            $(fn reserved(&self) -> u32 {
                self.$reserved
            })?
        }
    )*};
}
pub(crate) use growable;

/// A later release can give such a field a meaning only if no program has been let off with rubbish in it.
pub(crate) fn check_reserved(value: u32) -> Outcome {
    if value == 0 { Ok(()) } else { Err(Failure::invalid("reserved", format_args!("must be 0, not {value}"))) }
}

fn check_size<T: Growable>(name: &str, size: usize) -> Outcome {
    // As the stride of a list, this would write far past the caller's array.
    if size > size_of::<T>() && size.is_multiple_of(size_of::<T>()) {
        let problem = format_args!("{size} bytes is the size of an array of {}; pass the sizeof one item", T::NAME);
        return Err(Failure::invalid(name, problem));
    }
    if size > size_of::<DsHeader>() && size <= MAX_SIZE && size.is_multiple_of(align_of::<T>()) {
        return Ok(());
    }
    Err(Failure::invalid(name, format_args!("{size} bytes cannot be the size of a {}; pass its sizeof", T::NAME)))
}

impl<T: Growable + Default> Ptr<T> {
    fn stated_size(self, name: &str) -> Outcome<usize> {
        check_pointer(name, self.0)?;
        // SAFETY: it is aligned and not null, and every release of the struct has the header.
        let header = unsafe { self.0.cast::<DsHeader>().read() };
        if header.tag != T::TAG {
            return Err(Failure::invalid(
                name,
                format_args!("not a filled {}; call its _init function first", T::NAME),
            ));
        }
        check_size::<T>(name, header.size as usize).map(|()| header.size as usize)
    }

    pub(crate) fn load(self, name: &str) -> Outcome<T> {
        self.load_over(name, T::default())
    }

    /// `value` gives the fields that the caller's struct is too old to have.
    pub(crate) fn load_over(self, name: &str, mut value: T) -> Outcome<T> {
        let size = self.stated_size(name)?;
        let (known, start) = (size.min(size_of::<T>()), self.0.cast::<u8>());
        // SAFETY: by the contract the struct has the size that it states, and any bits make a valid `T`.
        let unknown = unsafe {
            (&raw mut value).cast::<u8>().copy_from_nonoverlapping(start, known);
            slice::from_raw_parts(start.add(known), size - known)
        };
        if unknown.iter().any(|&byte| byte != 0) {
            let problem = format_args!("it sets a field of {} that is newer than this library", T::NAME);
            return Err(Failure::invalid(name, problem));
        }
        check_reserved(value.reserved()).map_err(|failure| failure.inside(name))?;
        Ok(value)
    }

    /// The defaults stand in for null.
    pub(crate) fn load_or_default(self, name: &str) -> Outcome<T> {
        if self.is_null() { Ok(T::default()) } else { self.load(name) }
    }

    /// Reads and converts an array, whose stride is the size that its first item states.
    pub(crate) fn load_all<R>(self, name: &str, count: usize, convert: impl Fn(T) -> Outcome<R>) -> Outcome<Vec<R>> {
        check_array(name, self.0, count, size_of::<DsHeader>())?;
        let stride = if count == 0 { 0 } else { self.stated_size(&format!("{name}[0]"))? };
        let load = |index: usize| {
            let item = Self(self.0.wrapping_byte_add(index * stride));
            if item.stated_size("header")? != stride {
                return Err(Failure::invalid("header", "its size differs from the first item's"));
            }
            convert(item.load("header")?)
        };
        (0..count).map(|index| load(index).map_err(|failure| failure.inside(format_args!("{name}[{index}]")))).collect()
    }
}

impl<T: Growable> PtrMut<T> {
    /// # Safety
    ///
    /// The pointer is aligned and has room for `size` bytes, which [`check_size`] has passed.
    unsafe fn write_sized(self, size: usize, value: T) {
        let (known, start) = (size.min(size_of::<T>()), self.0.cast::<u8>());
        // SAFETY: all three writes are within `size` bytes.
        unsafe {
            start.copy_from_nonoverlapping((&raw const value).cast(), known);
            start.add(known).write_bytes(0, size - known);
            start.cast::<DsHeader>().write(DsHeader { size: size as u32, tag: T::TAG });
        }
    }

    pub(crate) fn check(self, name: &str, size: usize) -> Outcome {
        check_pointer(name, self.0)?;
        check_size::<T>("size", size)
    }

    pub(crate) fn store(self, name: &str, size: usize, value: T) -> Outcome {
        self.check(name, size)?;
        // SAFETY: the checks have passed, and by the contract `size` is that of the caller's struct.
        unsafe { self.write_sized(size, value) };
        Ok(())
    }

    /// Writes the items that fit, `size` bytes apart, and the number of all of them. The arguments are checked before
    /// `make` runs.
    pub(crate) fn store_list<I: IntoIterator<Item = T>>(
        self,
        name: &str,
        (size, capacity): (usize, usize),
        count: PtrMut<usize>,
        make: impl FnOnce() -> Outcome<I>,
    ) -> Outcome {
        check_array(name, self.0, capacity, size)?;
        check_pointer("count", count.0)?;
        if capacity > 0 {
            check_size::<T>("size", size)?;
        }
        let mut items = make()?.into_iter().fuse();
        // SAFETY: by the contract the array has `capacity` items of `size` bytes, which is a multiple of the alignment.
        let write = |(at, item): (usize, T)| unsafe { Self(self.0.byte_add(at * size)).write_sized(size, item) };
        let written = (0..capacity).zip(&mut items).map(write).count();
        count.put("count", written + items.count())
    }

    /// The whole of an `_init` function.
    pub(crate) fn init(self, name: &str, size: usize) -> DsStatus
    where
        T: Default,
    {
        call(&mut || self.store(name, size, T::default()))
    }
}
