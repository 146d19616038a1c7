//! The numbers and lists that cooked shapes are made of.
//!
//! Numbers are little-endian, with nothing between them. A list is its length as a `u32`, and then its items. The trees,
//! hulls, meshes and heightfields of this crate each write themselves in a `cook` module of their own. They leave out
//! whatever a single pass can work out again, since that need not be checked either.

use bytemuck::Pod;

use crate::InvalidStructure;

const TOO_SHORT: InvalidStructure = InvalidStructure("all that is listed lies within the bytes");

/// Appends values. Each is a number, or an array, vector or matrix of numbers that are as wide as its alignment.
#[derive(Debug, Default)]
pub struct ByteWriter {
    /// What has been written.
    pub bytes: Vec<u8>,
}

impl ByteWriter {
    /// Appends one value.
    pub fn value<T: Pod>(&mut self, value: T) {
        self.values(&[value]);
    }

    /// Appends values without their count.
    pub fn values<T: Pod>(&mut self, values: &[T]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(bytemuck::cast_slice(values));
        swap_if_big_endian::<T>(&mut self.bytes[start..]);
    }

    /// Appends a count or an index, which the caller has kept below 2³².
    pub fn count(&mut self, count: usize) {
        self.value(count as u32);
    }

    /// Appends values after their count.
    pub fn list<T: Pod>(&mut self, values: &[T]) {
        self.count(values.len());
        self.values(values);
    }
}

/// Reads what a [`ByteWriter`] wrote, from any address.
#[derive(Debug)]
pub struct ByteReader<'a> {
    /// What has not been read yet.
    pub rest: &'a [u8],
}

impl<'a> ByteReader<'a> {
    /// Reads one value.
    #[inline]
    pub fn value<T: Pod>(&mut self) -> Result<T, InvalidStructure> {
        self.bytes(size_of::<T>()).map(decode)
    }

    /// Reads this many values. A count that the bytes cannot hold is refused before anything is allocated for it.
    #[inline]
    pub fn values<T: Pod>(
        &mut self,
        count: usize,
    ) -> Result<impl ExactSizeIterator<Item = T> + use<'a, T>, InvalidStructure> {
        Ok(self.bytes(count.saturating_mul(size_of::<T>()))?.chunks_exact(size_of::<T>()).map(decode))
    }

    /// Reads a count or an index.
    #[inline]
    pub fn count(&mut self) -> Result<usize, InvalidStructure> {
        self.value::<u32>().map(|count| count as usize)
    }

    /// Reads a count, and then that many values.
    #[inline]
    pub fn list<T: Pod>(&mut self) -> Result<impl ExactSizeIterator<Item = T> + use<'a, T>, InvalidStructure> {
        let count = self.count()?;
        self.values(count)
    }

    #[inline]
    fn bytes(&mut self, count: usize) -> Result<&'a [u8], InvalidStructure> {
        self.rest.split_off(..count).ok_or(TOO_SHORT)
    }
}

#[inline(always)]
fn decode<T: Pod>(bytes: &[u8]) -> T {
    let mut value = bytemuck::pod_read_unaligned(bytes);
    swap_if_big_endian::<T>(bytemuck::bytes_of_mut(&mut value));
    value
}

#[inline(always)]
fn swap_if_big_endian<T>(bytes: &mut [u8]) {
    if cfg!(target_endian = "big") {
        bytes.chunks_exact_mut(align_of::<T>()).for_each(<[u8]>::reverse);
    }
}
