//! The numbers of a shape. Each must be finite, and their lists are written flat and read flat or nested.

use std::fmt;
use std::sync::Arc;

use glam::{Mat3, Quat, Vec3};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Serialize, Serializer, ser};

use super::value::{Json, JsonValue, nearest_f32, number, number_in, visit_scalars};

/// The format of a shape's numbers.
pub(crate) struct Flat;

/// Like [`Flat`], and one number may stand for all.
pub(crate) struct OneOrAll;

impl JsonValue<Flat> for f32 {
    fn expected() -> String {
        "a number within ±3.4e38".into()
    }

    #[inline]
    fn from_scalar<E: Error>(given: Unexpected<'_>) -> Result<Self, E> {
        match number(given).map(nearest_f32) {
            Some(value) if value.is_finite() => Ok(value),
            Some(_) => Err(E::invalid_value(given, &<Self as JsonValue<Flat>>::expected().as_str())),
            None => Err(<Self as JsonValue<Flat>>::wrong_type(given)),
        }
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        if !self.is_finite() {
            return Err(ser::Error::custom(format_args!("must be finite, but is {self}")));
        }
        output.serialize_f32(*self)
    }

    fn is_identical(&self, other: &Self) -> bool {
        self.to_bits() == other.to_bits()
    }
}

/// What was read from one number, a list, or a list of equally long lists.
struct Numbers<T> {
    values: Vec<T>,
    is_list: bool,
    /// The length of the inner lists, if there are any.
    width: Option<usize>,
}

impl<T: Copy> Numbers<T> {
    fn exactly<const N: usize>(&self, or_one: bool) -> Result<[T; N], String> {
        match self.values[..] {
            [one] if or_one && !self.is_list => Ok([one; N]),
            _ => self.values[..].try_into().map_err(|_| {
                let or_one = if or_one { "one number or " } else { "" };
                format!("expected {or_one}a list of {N} numbers, but found {}", self.values.len())
            }),
        }
    }

    /// Points or triangles.
    fn triples<U: From<[T; 3]>>(&self) -> Result<Arc<[U]>, String> {
        match (self.width, self.values.as_chunks()) {
            (Some(width), _) if width != 3 => Err(format!("each item needs 3 numbers, but has {width}")),
            (_, (triples, [])) => Ok(triples.iter().map(|&triple| triple.into()).collect()),
            _ => Err(format!("has {} numbers, not a multiple of 3", self.values.len())),
        }
    }
}

/// Adds a value that lies inside `depth` lists to the numbers.
struct Reader<'a, T> {
    numbers: &'a mut Numbers<T>,
    depth: u8,
}

impl<T: JsonValue<Flat>> Reader<'_, T> {
    #[inline]
    fn push<E: Error>(self, given: Unexpected<'_>) -> Result<(), E> {
        if self.depth == 0 && number(given).is_none() {
            return Err(E::invalid_type(given, &self));
        }
        let value = T::from_scalar(given)?;
        if self.depth == 1 && self.numbers.width.is_some() {
            return Err(E::custom("expected a list like those before it, but found a number"));
        }
        self.numbers.values.push(value);
        Ok(())
    }
}

impl<'de, T: JsonValue<Flat>> DeserializeSeed<'de> for Reader<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de, T: JsonValue<Flat>> Visitor<'de> for Reader<'_, T> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.depth == 0 { out.write_str("a list of numbers") } else { out.write_str(&T::expected()) }
    }

    visit_scalars!(Self::push);

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        self.push(number_in(map))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let before = self.numbers.values.len();
        if self.depth == 2 || (before > 0 && self.numbers.width.is_none()) {
            return Err(Error::invalid_type(Unexpected::Seq, &self));
        }
        self.numbers.is_list = true;
        while list.next_element_seed(Reader { numbers: &mut *self.numbers, depth: self.depth + 1 })?.is_some() {}
        let count = self.numbers.values.len() - before;
        match (self.depth == 1).then(|| *self.numbers.width.get_or_insert(count)) {
            Some(width) if width != count => {
                Err(Error::custom(format_args!("has {count} numbers, but the lists before it have {width}")))
            }
            _ => Ok(()),
        }
    }
}

/// Writes numbers as one flat list.
fn list<T: JsonValue<Flat>, S: Serializer>(values: &[T], output: S) -> Result<S::Ok, S::Error> {
    output.collect_seq(values.iter().map(Json::<_, Flat>::new))
}

/// Gives a type a format, from how it is made out of [`Numbers`] and how it is written.
macro_rules! flat {
    ($($type:ty as $format:ty: |$numbers:ident: $item:ty| $read:expr, |$value:ident, $output:ident| $write:expr
        $(, compared as $array:ty)?;)*) => {$(
        impl JsonValue<$format> for $type {
            fn expected() -> String {
                "a list of numbers".into()
            }

            fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let mut $numbers = Numbers::<$item> { values: Vec::new(), is_list: false, width: None };
                Reader { numbers: &mut $numbers, depth: 0 }.deserialize(input)?;
                Result::<Self, String>::map_err($read, Error::custom)
            }

            fn write<S: Serializer>(&self, $output: S) -> Result<S::Ok, S::Error> {
                let $value = self;
                $write
            }

            $(fn is_identical(&self, other: &Self) -> bool {
                <$array as JsonValue>::is_identical(&self.to_array(), &other.to_array())
            })?
        }
    )*};
}

/// A heightfield's samples, with the length of their rows if a file gave them as rows.
#[derive(PartialEq)]
pub(crate) struct Heights {
    pub values: Arc<[f32]>,
    pub row_length: Option<usize>,
}

flat! {
    Vec3 as Flat: |read: f32| read.exactly(false).map(Self::from_array),
        |vector, output| list(&vector.to_array(), output), compared as [f32; 3];
    Vec3 as OneOrAll: |read: f32| read.exactly(true).map(Self::from_array),
        |vector, output| list(&vector.to_array(), output), compared as [f32; 3];
    Quat as Flat: |read: f32| read.exactly(false).map(Self::from_array),
        |rotation, output| list(&rotation.to_array(), output), compared as [f32; 4];
    Mat3 as Flat: |read: f32| read.exactly(false).map(|columns| Self::from_cols_array(&columns)),
        |matrix, output| list(&matrix.to_cols_array(), output);
    [u32; 2] as OneOrAll: |read: u32| read.exactly(true),
        |counts, output| if counts[0] == counts[1] { counts[0].serialize(output) } else { list(counts, output) };
    Arc<[Vec3]> as Flat: |read: f32| read.triples(),
        |points, output| list::<f32, _>(bytemuck::cast_slice(points), output);
    Arc<[[u32; 3]]> as Flat: |read: u32| read.triples(),
        |triangles, output| list(triangles.as_flattened(), output);
    Heights as Flat: |read: f32| Ok(Self { values: read.values.into(), row_length: read.width }),
        |heights, output| list(&heights.values, output);
    Arc<[Option<u8>]> as Flat: |read: Option<u8>| Ok(read.values.into()),
        |material_indices, output| list(material_indices, output);
    Arc<[u32]> as Flat: |read: u32| match read.width {
            Some(_) => Err("must be a flat list of quads, each row * (columns - 1) + column".into()),
            None => Ok(read.values.into()),
        },
        |holes, output| list(holes, output);
}
