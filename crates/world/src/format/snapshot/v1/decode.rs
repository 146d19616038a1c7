//! The encoding of version 1: values one after another, with no names.
//!
//! A whole number is LEB128: seven bits to a byte, lowest first, with the top bit set on all but the last. A float is
//! the whole number of its bits. A list, a text or an option is its length and then its items.

use glam::{DVec3, Mat3, Quat, Vec3};

use crate::Error;
use crate::format::snapshot::damaged;

/// The unread rest of the bytes.
pub(super) struct Input<'a>(pub &'a [u8]);

impl<'a> Input<'a> {
    pub fn word(&mut self) -> Result<u64, Error> {
        let length = self.0.iter().take(10).position(|&byte| byte < 0x80).ok_or_else(|| damaged("it ends too soon"))?;
        let (bytes, rest) = self.0.split_at(length + 1);
        self.0 = rest;
        Ok(bytes.iter().rev().fold(0, |word, &byte| word << 7 | u64::from(byte & 0x7F)))
    }

    /// The length of a list. Every item takes a byte at least, which bounds what a false length can allocate.
    pub fn length(&mut self) -> Result<usize, Error> {
        let length = usize::try_from(self.word()?).ok();
        length.filter(|&length| length <= self.0.len()).ok_or_else(|| damaged("a list runs past the end"))
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Error> {
        let length = self.length()?;
        let (bytes, rest) = self.0.split_at(length);
        self.0 = rest;
        Ok(bytes)
    }

    pub fn get<T: Decode>(&mut self) -> Result<T, Error> {
        T::decode(self)
    }

    /// An enum without fields, which is stored as its place among these.
    pub fn variant<T: Copy>(&mut self, variants: &[T]) -> Result<T, Error> {
        variants.get(self.get::<u32>()? as usize).copied().ok_or_else(|| damaged("a number is out of range"))
    }
}

pub(super) trait Decode: Sized {
    fn decode(input: &mut Input<'_>) -> Result<Self, Error>;
}

/// Implements [`Decode`] for each type by an expression that reads it from the named input.
macro_rules! decode {
    ($input:ident; $($type:ty => $read:expr;)*) => {$(
        impl Decode for $type {
            fn decode($input: &mut Input<'_>) -> Result<Self, Error> {
                Ok($read)
            }
        }
    )*};
}
pub(super) use decode;

decode! { input;
    u64 => input.word()?;
    u32 => input.word()?.try_into().map_err(|_| damaged("a number is out of range"))?;
    u8 => input.word()?.try_into().map_err(|_| damaged("a number is out of range"))?;
    bool => input.get::<u8>()? != 0;
    f32 => f32::from_bits(input.get()?);
    f64 => f64::from_bits(input.get()?);
    Vec3 => Vec3::from_array(input.get()?);
    DVec3 => DVec3::from_array(input.get()?);
    Quat => Quat::from_array(input.get()?);
    Mat3 => Mat3::from_cols_array(&input.get()?);
    String => std::str::from_utf8(input.bytes()?).map_err(|_| damaged("a name is not UTF-8"))?.into();
}

impl<T: Decode> Decode for Box<T> {
    fn decode(input: &mut Input<'_>) -> Result<Self, Error> {
        input.get().map(Box::new)
    }
}

impl<T: Decode> Decode for Option<T> {
    fn decode(input: &mut Input<'_>) -> Result<Self, Error> {
        input.get::<bool>()?.then(|| input.get()).transpose()
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(input: &mut Input<'_>) -> Result<Self, Error> {
        (0..input.length()?).map(|_| input.get()).collect()
    }
}

impl<T: Decode + Copy + Default, const N: usize> Decode for [T; N] {
    fn decode(input: &mut Input<'_>) -> Result<Self, Error> {
        let mut items = [T::default(); N];
        items.iter_mut().try_for_each(|item| input.get().map(|read| *item = read)).map(|()| items)
    }
}
