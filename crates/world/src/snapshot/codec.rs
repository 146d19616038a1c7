//! Values as exact bits, for hashing and for storing.

// Only snapshots' bytes read values back, and they need serde for shapes.
#![cfg_attr(not(feature = "serde"), allow(dead_code))]

use std::fmt::Display;

use glam::{DVec3, Mat3, Quat, Vec3};
use smallvec::SmallVec;

use crate::Error;

/// Where values go.
pub(crate) trait Sink {
    /// Whether it takes names, user data and the like, which have no effect on later steps.
    const TAKES_LABELS: bool;
    fn word(&mut self, word: u64);
    fn bytes(&mut self, bytes: &[u8]);
}

/// Each word changes the state one to one, so a change to a single word always shows. It is not cryptographic.
#[derive(Default)]
pub(crate) struct Hasher(u64);

impl Hasher {
    pub fn of(value: &impl Stored) -> u64 {
        let mut hasher = Self::default();
        value.write(&mut hasher);
        hasher.finish()
    }

    pub fn finish(mut self) -> u64 {
        self.word(0);
        self.0
    }
}

impl Sink for Hasher {
    const TAKES_LABELS: bool = false;

    #[inline]
    fn word(&mut self, word: u64) {
        let mixed = (self.0 ^ word).wrapping_add(0x2545_F491_4F6C_DD1D).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        self.0 = mixed ^ (mixed >> 29);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        self.word(bytes.len() as u64);
        words.iter().for_each(|&word| self.word(u64::from_le_bytes(word)));
        self.word(rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    }
}

/// A word takes seven bits to a byte, lowest first, with the top bit set on all but the last.
impl Sink for Vec<u8> {
    const TAKES_LABELS: bool = true;

    fn word(&mut self, mut word: u64) {
        while word >= 0x80 {
            self.push(word as u8 | 0x80);
            word >>= 7;
        }
        self.push(word as u8);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.word(bytes.len() as u64);
        self.extend_from_slice(bytes);
    }
}

/// The unread rest of some stored bytes.
pub(crate) struct Source<'a>(pub &'a [u8]);

#[cold]
pub(crate) fn damaged(problem: impl Display) -> Error {
    Error::Snapshot { problem: problem.to_string() }
}

impl<'a> Source<'a> {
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

    pub fn get<T: Stored>(&mut self) -> Result<T, Error> {
        T::read(self)
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        (0..self.length()?).map(|_| item(self)).collect()
    }
}

pub(crate) trait Stored: Sized {
    fn write(&self, out: &mut impl Sink);
    fn read(input: &mut Source<'_>) -> Result<Self, Error>;
}

macro_rules! stored_whole_numbers {
    ($($type:ty),*) => {$(
        impl Stored for $type {
            #[inline]
            fn write(&self, out: &mut impl Sink) {
                out.word(*self as u64);
            }

            fn read(input: &mut Source<'_>) -> Result<Self, Error> {
                input.word()?.try_into().map_err(|_| damaged("a number is out of range"))
            }
        }
    )*};
}
stored_whole_numbers!(u8, u32, u64, usize);

/// Stores a type as another, given the conversions to that and back.
macro_rules! stored_as {
    ($($type:ty => $to:expr, $from:expr;)*) => {$(
        impl Stored for $type {
            #[inline]
            fn write(&self, out: &mut impl Sink) {
                $crate::snapshot::codec::convert(self, $to).write(out);
            }

            fn read(input: &mut Source<'_>) -> Result<Self, Error> {
                input.get().map($from)
            }
        }
    )*};
}
pub(crate) use stored_as;

/// Gives a macro's closure the type of its argument.
#[inline]
pub(crate) fn convert<T, U>(value: &T, to: impl FnOnce(&T) -> U) -> U {
    to(value)
}

stored_as! {
    bool => |flag| u8::from(*flag), |byte: u8| byte != 0;
    f32 => |number| number.to_bits(), f32::from_bits;
    f64 => |number| number.to_bits(), f64::from_bits;
    Vec3 => Vec3::to_array, Vec3::from_array;
    DVec3 => DVec3::to_array, DVec3::from_array;
    Quat => |rotation| rotation.to_array(), Quat::from_array;
    Mat3 => Mat3::to_cols_array, |columns| Mat3::from_cols_array(&columns);
}

impl Stored for String {
    fn write(&self, out: &mut impl Sink) {
        out.bytes(self.as_bytes());
    }

    fn read(input: &mut Source<'_>) -> Result<Self, Error> {
        Ok(std::str::from_utf8(input.bytes()?).map_err(|_| damaged("a name is not UTF-8"))?.into())
    }
}

impl<T: Stored> Stored for Box<T> {
    fn write(&self, out: &mut impl Sink) {
        T::write(self, out);
    }

    fn read(input: &mut Source<'_>) -> Result<Self, Error> {
        input.get().map(Box::new)
    }
}

impl<T: Stored> Stored for Option<T> {
    #[inline]
    fn write(&self, out: &mut impl Sink) {
        write_list(self.as_slice(), out);
    }

    fn read(input: &mut Source<'_>) -> Result<Self, Error> {
        input.get::<bool>()?.then(|| input.get()).transpose()
    }
}

#[inline]
pub(crate) fn write_list<T: Stored>(items: &[T], out: &mut impl Sink) {
    items.len().write(out);
    items.iter().for_each(|item| item.write(out));
}

impl<T: Stored> Stored for Vec<T> {
    fn write(&self, out: &mut impl Sink) {
        write_list(self, out);
    }

    fn read(input: &mut Source<'_>) -> Result<Self, Error> {
        input.list(T::read)
    }
}

impl<A: smallvec::Array<Item: Stored>> Stored for SmallVec<A> {
    fn write(&self, out: &mut impl Sink) {
        write_list(self, out);
    }

    fn read(input: &mut Source<'_>) -> Result<Self, Error> {
        (0..input.length()?).map(|_| input.get()).collect()
    }
}

impl<T: Stored + Copy + Default, const N: usize> Stored for [T; N] {
    #[inline]
    fn write(&self, out: &mut impl Sink) {
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut Source<'_>) -> Result<Self, Error> {
        let mut items = [T::default(); N];
        items.iter_mut().try_for_each(|item| input.get().map(|read| *item = read)).map(|()| items)
    }
}

/// Stores a struct field by field. Every field must be listed, so that a new one is not forgotten: first those that
/// affect later steps, then any `labels`, which do not, then any that are always `blank`, with their values.
macro_rules! stored_fields {
    ($($type:ident { $($field:ident)* $(; labels $($label:ident)*)? $(, blank $($blank:ident = $value:expr),*)? })*) => {$(
        impl Stored for $type {
            fn write(&self, out: &mut impl Sink) {
                $(self.$field.write(out);)*
                $(if $crate::snapshot::codec::takes_labels(out) {
                    $(self.$label.write(out);)*
                })?
            }

            fn read(input: &mut Source<'_>) -> Result<Self, Error> {
                Ok(Self { $($field: input.get()?,)* $($($label: input.get()?,)*)? $($($blank: $value,)*)? })
            }
        }
    )*};
}
pub(crate) use stored_fields;

pub(crate) fn takes_labels<S: Sink>(_: &S) -> bool {
    S::TAKES_LABELS
}

/// Stores an enum as the number of its variant, and then that variant's fields.
macro_rules! stored_variants {
    ($($type:ident { $($number:literal => $variant:ident $({ $($field:ident)* })?),* $(,)? })*) => {$(
        impl Stored for $type {
            fn write(&self, out: &mut impl Sink) {
                match self {
                    $(Self::$variant $({ $($field),* })? => {
                        out.word($number);
                        $($($field.write(out);)*)?
                    })*
                    #[allow(unreachable_patterns)]
                    _ => unreachable!("every variant has a number"),
                }
            }

            fn read(input: &mut Source<'_>) -> Result<Self, Error> {
                match input.word()? {
                    $($number => Ok(Self::$variant $({ $($field: input.get()?),* })?),)*
                    other => Err(damaged(format_args!("{other} is no {}", stringify!($type)))),
                }
            }
        }
    )*};
}
pub(crate) use stored_variants;
