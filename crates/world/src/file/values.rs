//! How numbers, vectors, lists and references are spelled.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use drystone_shapes::ShapeDesc;
use glam::{DVec3, Quat, Vec3};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::record::{In, Spelled, out};
use crate::text::quoted;
use crate::{BodyId, ShapeSource, WorldDesc};

/// Above this, programs that hold JSON numbers as doubles change them.
const LARGEST_EXACT: u64 = 1 << 53;

/// Defines a visitor: its name, what it gives, what it tells the user it expects, and its methods.
macro_rules! visitor {
    ($name:ident -> $value:ty, $expected:literal, $($methods:tt)*) => {
        struct $name;

        impl<'de> Visitor<'de> for $name {
            type Value = $value;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str($expected)
            }

            $($methods)*
        }
    };
}

/// Spells a type with one expression for reading and one for writing.
macro_rules! spelled {
    ($type:ty $(as $form:ty)?, |$input:ident| $read:expr, |$value:ident, $output:ident| $write:expr) => {
        impl Spelled<($($form,)?)> for $type {
            fn read<'de, D: Deserializer<'de>>($input: D) -> Result<Self, D::Error> {
                $read
            }

            fn write<S: Serializer>(&self, $output: S) -> Result<S::Ok, S::Error> {
                let $value = self;
                $write
            }
        }
    };
}

spelled!(bool, |input| Self::deserialize(input), |value, output| value.serialize(output));
spelled!(String, |input| Self::deserialize(input), |value, output| value.serialize(output));

visitor! {
    Number -> f64, "a number",
    fn visit_f64<E>(self, value: f64) -> Result<f64, E> {
        Ok(value)
    }
    fn visit_u64<E>(self, value: u64) -> Result<f64, E> {
        Ok(value as f64)
    }
    fn visit_i64<E>(self, value: i64) -> Result<f64, E> {
        Ok(value as f64)
    }
    fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
        let infinite = text.parse().ok().filter(|value: &f64| value.is_infinite());
        infinite.ok_or_else(|| E::invalid_type(Unexpected::Str(text), &"a number without quotes"))
    }
}

fn write_number<S: Serializer>(value: f64, finite: impl Serialize, output: S) -> Result<S::Ok, S::Error> {
    match value {
        f64::INFINITY => output.serialize_str("infinity"),
        f64::NEG_INFINITY => output.serialize_str("-infinity"),
        _ if value.is_nan() => Err(ser::Error::custom("a value is NaN, which a world file cannot hold")),
        _ => finite.serialize(output),
    }
}

spelled!(f64, |input| input.deserialize_any(Number), |value, output| write_number(*value, value, output));
spelled!(f32, |input| f64::read(input).map(|value| value as f32), |value, output| {
    write_number(f64::from(*value), value, output)
});

fn read_whole<'de, D: Deserializer<'de>>(input: D, most: u32) -> Result<u32, D::Error> {
    let value = f64::read(input)?;
    let fits = value == f64::from(value as u32) && value as u32 <= most;
    let problem = || de::Error::custom(format_args!("must be a whole number from 0 to {most}, not {value}"));
    fits.then_some(value as u32).ok_or_else(problem)
}

spelled!(u32, |input| read_whole(input, u32::MAX), |value, output| value.serialize(output));
spelled!(u8, |input| read_whole(input, u8::MAX.into()).map(|value| value as u8), |value, output| {
    value.serialize(output)
});

visitor! {
    Bits -> u64, "64 bits, as a whole number or as text such as \"0xFF00\"",
    fn visit_u64<E>(self, value: u64) -> Result<u64, E> {
        Ok(value)
    }
    fn visit_i64<E>(self, value: i64) -> Result<u64, E> {
        Ok(value as u64)
    }
    fn visit_f64<E: de::Error>(self, value: f64) -> Result<u64, E> {
        if value.abs() > LARGEST_EXACT as f64 {
            return Err(E::custom(format_args!("{value} has lost bits; write -1 for all, or text such as \"0xFF00\"")));
        }
        (value.fract() == 0.0).then_some(value as i64 as u64).ok_or_else(|| E::invalid_value(Unexpected::Float(value), &self))
    }
    fn visit_str<E: de::Error>(self, text: &str) -> Result<u64, E> {
        let parsed = match text.split_at_checked(2) {
            Some(("0x" | "0X", digits)) => u64::from_str_radix(digits, 16),
            Some(("0b", digits)) => u64::from_str_radix(digits, 2),
            _ => text.parse(),
        };
        parsed.map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }
}

spelled!(u64, |input| input.deserialize_any(Bits), |value, output| match *value {
    small @ ..=LARGEST_EXACT => output.serialize_u64(small),
    large => output.collect_str(&format_args!("{large:#x}")),
});

impl<T: Spelled> Spelled for Option<T> {
    fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        T::read(input).map(Some)
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.as_ref().map(out).serialize(output)
    }
}

struct List<T>(PhantomData<T>);

impl<'de, T: Spelled> Visitor<'de> for List<T> {
    type Value = Vec<T>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list in [ ]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
        let (mut items, most) = (Vec::new(), WorldDesc::MAX_FILE_OBJECTS);
        while let Some(In(item, _)) = list.next_element::<In<T>>()? {
            if items.len() == most {
                return Err(de::Error::custom(format_args!("the list has over {most} items, the limit")));
            }
            items.push(item);
        }
        items.shrink_to_fit();
        Ok(items)
    }
}

impl<T: Spelled> Spelled for Vec<T> {
    fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_seq(List(PhantomData))
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(self.iter().map(out))
    }
}

struct Exactly<T, const N: usize>(PhantomData<T>);

impl<'de, T: Spelled, const N: usize> Visitor<'de> for Exactly<T, N> {
    type Value = [T; N];

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "a list of {N} values in [ ]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<[T; N], A::Error> {
        let mut items = smallvec::SmallVec::<[T; 4]>::new();
        while items.len() < N {
            let item = list.next_element::<In<T>>()?;
            items.push(item.ok_or_else(|| de::Error::invalid_length(items.len(), &self))?.0);
        }
        let mut count = N;
        while list.next_element::<IgnoredAny>()?.is_some() {
            count += 1;
        }
        let mut items = items.into_iter();
        let all = std::array::from_fn(|_| items.next().expect("N items were read"));
        if count == N { Ok(all) } else { Err(de::Error::invalid_length(count, &self)) }
    }
}

impl<T: Spelled, const N: usize> Spelled for [T; N] {
    fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_seq(Exactly(PhantomData))
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(self.iter().map(out))
    }
}

spelled!(Vec3, |input| Spelled::read(input).map(Self::from_array), |value, output| value.to_array().write(output));
spelled!(DVec3, |input| Spelled::read(input).map(Self::from_array), |value, output| value.to_array().write(output));
spelled!(Quat, |input| Spelled::read(input).map(Self::from_array), |value, output| value.to_array().write(output));

visitor! {
    Scale -> Vec3, "one number or a list of three",
    fn visit_f64<E>(self, value: f64) -> Result<Vec3, E> {
        Ok(Vec3::splat(value as f32))
    }
    fn visit_u64<E>(self, value: u64) -> Result<Vec3, E> {
        Ok(Vec3::splat(value as f32))
    }
    fn visit_i64<E>(self, value: i64) -> Result<Vec3, E> {
        Ok(Vec3::splat(value as f32))
    }
    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec3, A::Error> {
        <Vec3 as Spelled>::read(SeqAccessDeserializer::new(list))
    }
}

/// The form of a vector that may also be one number.
pub(super) struct OneOrThree;

spelled!(Vec3 as OneOrThree, |input| input.deserialize_any(Scale), |value, output| value.to_array().write(output));

visitor! {
    ShapeOrName -> ShapeSource, "a shape, or the name of one in \"shapes\"",
    fn visit_str<E>(self, name: &str) -> Result<ShapeSource, E> {
        Ok(name.into())
    }
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<ShapeSource, A::Error> {
        ShapeDesc::deserialize(MapAccessDeserializer::new(map)).map(Into::into)
    }
}

spelled!(ShapeSource, |input| input.deserialize_any(ShapeOrName), |value, output| match value {
    Self::Built(shape) => shape.desc().serialize(output),
    Self::Described(desc) => desc.serialize(output),
    Self::Named(name) => name.serialize(output),
});

visitor! {
    NamedShapes -> BTreeMap<String, ShapeDesc>, "shapes by name, as an object in { }",
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut shapes = BTreeMap::new();
        while let Some(name) = map.next_key::<String>()? {
            if shapes.contains_key(&name) {
                return Err(de::Error::custom(format_args!("two shapes are named {}", quoted(&name))));
            }
            shapes.insert(name, map.next_value()?);
        }
        Ok(shapes)
    }
}

spelled!(BTreeMap<String, ShapeDesc>, |input| input.deserialize_map(NamedShapes), |value, output| {
    value.serialize(output)
});

visitor! {
    IndexOrName -> BodyId, "a body's index or name",
    fn visit_str<E>(self, name: &str) -> Result<BodyId, E> {
        Ok(name.into())
    }
    fn visit_u64<E: de::Error>(self, index: u64) -> Result<BodyId, E> {
        usize::try_from(index).map(BodyId::Index).map_err(|_| E::invalid_value(Unexpected::Unsigned(index), &self))
    }
    fn visit_i64<E: de::Error>(self, index: i64) -> Result<BodyId, E> {
        usize::try_from(index).map(BodyId::Index).map_err(|_| E::invalid_value(Unexpected::Signed(index), &self))
    }
    fn visit_f64<E: de::Error>(self, index: f64) -> Result<BodyId, E> {
        let whole = Some(index as u32).filter(|&whole| f64::from(whole) == index);
        whole.map(|whole| BodyId::Index(whole as usize)).ok_or_else(|| E::invalid_value(Unexpected::Float(index), &self))
    }
}

spelled!(BodyId, |input| input.deserialize_any(IndexOrName), |value, output| match value {
    Self::Index(index) => index.serialize(output),
    Self::Name(name) => name.serialize(output),
    Self::Handle(handle) =>
        Err(ser::Error::custom(format_args!("a file cannot hold {handle:?}; use an index or name"))),
});

/// The `version` field, which is checked and not kept.
pub(super) struct Version;

spelled!(
    Version,
    |input| match u32::read(input)? {
        0 => Err(de::Error::custom("must be 1 or more, not 0")),
        version if version > super::VERSION => Err(de::Error::custom(super::too_new(version.into()))),
        _ => Ok(Self),
    },
    |_value, output| output.serialize_u32(super::VERSION)
);
