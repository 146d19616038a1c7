//! Numbers and lists of them, read straight into their own type however they are nested.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, SeqAccess, Unexpected, Visitor};

pub(super) trait Number: Sized {
    const EXPECTED: &str;
    /// What `null` in a list stands for, if anything.
    const NULL: Option<Self> = None;

    fn from_f64(value: f64) -> Option<Self>;
}

impl Number for f32 {
    const EXPECTED: &str = "a number within ±3.4e38";

    fn from_f64(value: f64) -> Option<Self> {
        // Halfway between two f32s, rounding again could pick the one that the digits were not nearest to.
        let is_halfway = value.to_bits() & 0x1FFF_FFFF == 0x1000_0000;
        let single = if is_halfway { format!("{value:e}").parse().ok()? } else { value as f32 };
        single.is_finite().then_some(single)
    }
}

impl Number for u32 {
    const EXPECTED: &str = "a whole number from 0 to 4294967295";

    fn from_f64(value: f64) -> Option<Self> {
        (f64::from(value as u32) == value).then_some(value as u32)
    }
}

impl Number for Option<u8> {
    const EXPECTED: &str = "a whole number from 0 to 255, or null";
    const NULL: Option<Self> = Some(None);

    fn from_f64(value: f64) -> Option<Self> {
        (f64::from(value as u8) == value).then_some(Some(value as u8))
    }
}

/// One number, a list, or a list of equally long lists.
pub(super) struct Numbers<T> {
    pub values: Vec<T>,
    pub is_list: bool,
    /// The length of the inner lists, if there are any.
    pub width: Option<usize>,
}

impl<'de, T: Number> Deserialize<'de> for Numbers<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut numbers = Self { values: Vec::new(), is_list: false, width: None };
        Reader { numbers: &mut numbers, depth: 0 }.deserialize(input)?;
        Ok(numbers)
    }
}

/// Exactly one number.
pub(super) struct Single<T>(pub T);

impl<'de, T: Number> Deserialize<'de> for Single<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct One<T>(PhantomData<T>);

        impl<T: Number> Visitor<'_> for One<T> {
            type Value = T;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str(T::EXPECTED)
            }

            fn visit_f64<E: Error>(self, value: f64) -> Result<T, E> {
                convert(value, Unexpected::Float(value))
            }

            fn visit_i64<E: Error>(self, value: i64) -> Result<T, E> {
                convert(value as f64, Unexpected::Signed(value))
            }

            fn visit_u64<E: Error>(self, value: u64) -> Result<T, E> {
                convert(value as f64, Unexpected::Unsigned(value))
            }
        }
        input.deserialize_any(One(PhantomData)).map(Self)
    }
}

fn convert<T: Number, E: Error>(value: f64, given: Unexpected<'_>) -> Result<T, E> {
    T::from_f64(value).ok_or_else(|| E::invalid_value(given, &T::EXPECTED))
}

struct Reader<'a, T> {
    numbers: &'a mut Numbers<T>,
    depth: u8,
}

impl<T> Reader<'_, T> {
    fn push<E: Error>(self, value: T) -> Result<(), E> {
        if self.depth == 1 && self.numbers.width.is_some() {
            return Err(E::custom("expected a list like those before it, but found a number"));
        }
        self.numbers.values.push(value);
        Ok(())
    }
}

impl<'de, T: Number> DeserializeSeed<'de> for Reader<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de, T: Number> Visitor<'de> for Reader<'_, T> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if self.depth == 0 { "a list of numbers" } else { T::EXPECTED })
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        self.push(convert(value, Unexpected::Float(value))?)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.push(convert(value as f64, Unexpected::Signed(value))?)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.push(convert(value as f64, Unexpected::Unsigned(value))?)
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        let null = T::NULL.ok_or_else(|| E::invalid_type(Unexpected::Other("null"), &self))?;
        self.push(null)
    }

    fn visit_none<E: Error>(self) -> Result<(), E> {
        self.visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let before = self.numbers.values.len();
        if self.depth == 2 || (before > 0 && self.numbers.width.is_none()) {
            return Err(Error::invalid_type(Unexpected::Seq, &self));
        }
        self.numbers.is_list = true;
        while list.next_element_seed(Reader { numbers: &mut *self.numbers, depth: self.depth + 1 })?.is_some() {}
        let count = self.numbers.values.len() - before;
        match (self.depth, self.numbers.width) {
            (0, _) => {}
            (_, None) => self.numbers.width = Some(count),
            (_, Some(width)) if width == count => {}
            (_, Some(width)) => {
                return Err(Error::custom(format_args!("has {count} numbers, but the lists before it have {width}")));
            }
        }
        Ok(())
    }
}

/// `N` numbers; or, if `SPREAD`, one that stands for all of them.
pub(super) struct Fixed<T, const N: usize, const SPREAD: bool>(pub [T; N]);

impl<'de, T: Number + Copy, const N: usize, const SPREAD: bool> Deserialize<'de> for Fixed<T, N, SPREAD> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let Numbers { values, is_list, .. } = Numbers::<T>::deserialize(input)?;
        match values[..] {
            [one] if SPREAD && !is_list => Ok(Self([one; N])),
            _ => values[..].try_into().map(Self).map_err(|_| {
                let or_one = if SPREAD { "one number or " } else { "" };
                Error::custom(format_args!("expected {or_one}a list of {N} numbers, but found {}", values.len()))
            }),
        }
    }
}

/// Points or triangles.
pub(super) struct Triples<T>(Vec<T>);

impl<T> Triples<T> {
    pub fn as_slice(&self) -> &[[T; 3]] {
        self.0.as_chunks().0
    }
}

impl<'de, T: Number> Deserialize<'de> for Triples<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let Numbers { values, width, .. } = Numbers::<T>::deserialize(input)?;
        match (width, values.len()) {
            (Some(width), _) if width != 3 => {
                Err(Error::custom(format_args!("each item needs 3 numbers, but has {width}")))
            }
            (_, count) if count % 3 != 0 => {
                Err(Error::custom(format_args!("has {count} numbers, not a multiple of 3")))
            }
            _ => Ok(Self(values)),
        }
    }
}
