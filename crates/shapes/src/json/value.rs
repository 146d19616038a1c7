//! How numbers, words, vectors and lists are written, and all the ways in which people write them.

use std::fmt::{self, Display};
use std::marker::PhantomData;

use glam::{DVec3, Quat, Vec3};
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{DeserializeOwned, Error, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::names::not_one_of;

/// The most items in a list of objects.
pub const MAX_LIST_ITEMS: usize = 2_000_000;

/// Above this, programs that hold JSON numbers as doubles change them.
const LARGEST_EXACT: u64 = 1 << 53;

const UNQUOTED: &str = "a number without quotes";

/// The type of a field in a file. It implements the `from_*` methods for the kinds of value that it is read from.
///
/// `Format` tells apart several ways of writing one type.
pub trait JsonValue<Format = ()>: PartialEq + Sized {
    /// What a message calls it, after "expected".
    fn expected() -> String;

    /// Writes it so that it reads back with the same bits.
    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error>;

    /// Reads it through the `from_*` method that suits the input.
    fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Json::<Self, Format>::visitor())
    }

    /// Reads it from a number, a string, a boolean or `null`.
    fn from_scalar<E: Error>(given: Unexpected<'_>) -> Result<Self, E> {
        Err(Self::wrong_type(given))
    }

    /// Reads it from a list.
    fn from_list<'de, A: SeqAccess<'de>>(_list: A) -> Result<Self, A::Error> {
        Err(Self::wrong_type(Unexpected::Seq))
    }

    /// Reads it from an object.
    fn from_map<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        Self::from_scalar(number_in(map))
    }

    /// Like `==`, except that −0 differs from 0. A field that is identical to its default is not written.
    fn is_identical(&self, other: &Self) -> bool {
        self == other
    }

    /// The error for a kind of value that it is not read from.
    #[cold]
    fn wrong_type<E: Error>(given: Unexpected<'_>) -> E {
        E::invalid_type(given, &Self::expected().as_str())
    }
}

/// With its feature `arbitrary_precision`, which any crate in a build can turn on, serde_json presents a number as a
/// map that only its own `Number` reads. Any other map stays [`Unexpected::Map`].
pub(super) fn number_in<'de>(map: impl MapAccess<'de>) -> Unexpected<'static> {
    match serde_json::Number::deserialize(MapAccessDeserializer::new(map)) {
        Ok(number) => number.as_f64().map_or(Unexpected::Other("a number out of range"), Unexpected::Float),
        Err(_) => Unexpected::Map,
    }
}

/// Hands a [`JsonValue`] to serde: by value for reading, and by reference for writing.
pub struct Json<T, Format = ()>(pub T, PhantomData<Format>);

impl<T, Format> Json<T, Format> {
    /// Wraps a value.
    pub fn new(value: T) -> Self {
        Self(value, PhantomData)
    }
}

impl<T: JsonValue<Format>, Format> Json<T, Format> {
    /// The visitor that calls the type's `from_*` methods.
    pub fn visitor<'de>() -> impl Visitor<'de, Value = T> {
        ValueVisitor::<T, Format>(PhantomData)
    }
}

impl<'de, T: JsonValue<Format>, Format> Deserialize<'de> for Json<T, Format> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        T::read(input).map(Self::new)
    }
}

impl<T: JsonValue<Format>, Format> Serialize for Json<&T, Format> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.0.write(output)
    }
}

/// An `Option` that writes its value bare. Through `serialize_some`, the path of an error would end at the option.
pub struct Optional<T>(pub Option<T>);

impl<T> Optional<T> {
    /// Whether there is no value to write.
    pub fn is_none(&self) -> bool {
        self.0.is_none()
    }
}

impl<T: Serialize> Serialize for Optional<T> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Some(value) => value.serialize(output),
            None => output.serialize_none(),
        }
    }
}

/// The methods of a `Visitor` that pass each scalar to a function of the visitor and an [`Unexpected`].
macro_rules! visit_scalars {
    ($read:expr) => {
        visit_scalars! { $read;
            visit_bool(value: bool) => Unexpected::Bool(value),
            visit_u64(value: u64) => Unexpected::Unsigned(value),
            visit_i64(value: i64) => Unexpected::Signed(value),
            visit_u128(value: u128) => Unexpected::Float(value as f64),
            visit_i128(value: i128) => Unexpected::Float(value as f64),
            visit_f64(value: f64) => Unexpected::Float(value),
            visit_str(value: &str) => Unexpected::Str(value),
            visit_unit() => Unexpected::Unit,
            visit_none() => Unexpected::Unit,
        }
    };
    ($read:expr; $($method:ident($($value:ident: $type:ty)?) => $given:expr,)*) => {$(
        #[inline]
        fn $method<E: Error>(self, $($value: $type)?) -> Result<Self::Value, E> {
            $read(self, $given)
        }
    )*};
}
pub(super) use visit_scalars;

struct ValueVisitor<T, Format>(PhantomData<(T, Format)>);

impl<'de, T: JsonValue<Format>, Format> Visitor<'de> for ValueVisitor<T, Format> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&T::expected())
    }

    visit_scalars!(|_, given| T::from_scalar(given));

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
        T::from_list(list)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::from_map(map)
    }
}

/// The value of a scalar that is a number.
#[inline]
pub fn number(given: Unexpected<'_>) -> Option<f64> {
    match given {
        Unexpected::Float(value) => Some(value),
        Unexpected::Unsigned(value) => Some(value as f64),
        Unexpected::Signed(value) => Some(value as f64),
        _ => None,
    }
}

/// The `f32` nearest to the digits that gave this `f64`.
#[inline]
pub(super) fn nearest_f32(value: f64) -> f32 {
    // Halfway between two f32s, rounding a second time could pick the one that the digits were not nearest to.
    let is_halfway = value.to_bits() & 0x1FFF_FFFF == 0x1000_0000;
    is_halfway.then(|| format!("{value:e}").parse().ok()).flatten().unwrap_or(value as f32)
}

/// JSON has no infinity, so it is written as a string.
macro_rules! float {
    ($type:ty, $from_f64:expr) => {
        impl JsonValue for $type {
            fn expected() -> String {
                "a number".into()
            }

            #[inline]
            fn from_scalar<E: Error>(given: Unexpected<'_>) -> Result<Self, E> {
                let Unexpected::Str(text) = given else {
                    return number(given).map($from_f64).ok_or_else(|| <Self as JsonValue>::wrong_type(given));
                };
                let infinite = text.parse().ok().filter(|value: &f64| value.is_infinite());
                infinite.map($from_f64).ok_or_else(|| E::invalid_type(given, &UNQUOTED))
            }

            fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                match *self {
                    Self::INFINITY => output.serialize_str("infinity"),
                    Self::NEG_INFINITY => output.serialize_str("-infinity"),
                    _ if self.is_nan() => Err(ser::Error::custom("a value is NaN, which a file cannot hold")),
                    _ => self.serialize(output),
                }
            }

            fn is_identical(&self, other: &Self) -> bool {
                self.to_bits() == other.to_bits()
            }
        }
    };
}
float!(f32, nearest_f32);
float!(f64, std::convert::identity);

/// Scripts write `1.0` for 1. Whole numbers are written in one way, whatever the format.
macro_rules! whole {
    ($type:ty) => {
        impl<Format> JsonValue<Format> for $type {
            fn expected() -> String {
                format!("a whole number from {} to {}", Self::MIN, Self::MAX)
            }

            #[inline]
            fn from_scalar<E: Error>(given: Unexpected<'_>) -> Result<Self, E> {
                match number(given) {
                    Some(value) if f64::from(value as Self) == value => Ok(value as Self),
                    Some(value) => Err(E::custom(format!("must be {}, not {value}", <Self as JsonValue>::expected()))),
                    None if matches!(given, Unexpected::Str(_)) => Err(E::invalid_type(given, &UNQUOTED)),
                    None => Err(<Self as JsonValue>::wrong_type(given)),
                }
            }

            fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                self.serialize(output)
            }
        }
    };
}
whole!(u8);
whole!(u32);
whole!(i32);

/// A mask, or a user's data. A large one is written as text, which survives programs that round large numbers.
impl JsonValue for u64 {
    fn expected() -> String {
        "64 bits, as a whole number or as text such as \"0xFF00\"".into()
    }

    fn from_scalar<E: Error>(given: Unexpected<'_>) -> Result<Self, E> {
        let bits = match given {
            Unexpected::Unsigned(value) => Some(value),
            Unexpected::Signed(value) => Some(value as u64),
            Unexpected::Float(value) if value.abs() > LARGEST_EXACT as f64 => {
                return Err(E::custom(format!("{value} has lost bits (write -1 for all, or text such as \"0xFF00\")")));
            }
            Unexpected::Float(value) => (value.fract() == 0.0).then_some(value as i64 as u64),
            Unexpected::Str(text) => match text.split_at_checked(2) {
                Some(("0x" | "0X", digits)) => Self::from_str_radix(digits, 16).ok(),
                Some(("0b", digits)) => Self::from_str_radix(digits, 2).ok(),
                _ => text.parse().ok(),
            },
            _ => return Err(Self::wrong_type(given)),
        };
        bits.ok_or_else(|| E::invalid_value(given, &Self::expected().as_str()))
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        match *self {
            small @ ..=LARGEST_EXACT => output.serialize_u64(small),
            large => output.collect_str(&format_args!("{large:#x}")),
        }
    }
}

/// A type that serde already reads and writes as files need it.
macro_rules! as_serde_has_it {
    ($type:ty, $expected:literal) => {
        impl JsonValue for $type {
            fn expected() -> String {
                $expected.into()
            }

            fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                Self::deserialize(input)
            }

            fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                self.serialize(output)
            }
        }
    };
}
as_serde_has_it!(bool, "a boolean");
as_serde_has_it!(String, "a string");

/// An error that keeps the names which a derived enum reports when it is given none of them.
#[derive(Debug, thiserror::Error)]
#[error("not one of {0:?}")]
struct KnownVariants(&'static [&'static str]);

impl Error for KnownVariants {
    fn custom<T: Display>(_: T) -> Self {
        Self(&[])
    }

    fn unknown_variant(_: &str, names: &'static [&'static str]) -> Self {
        Self(names)
    }
}

/// The names of an enum's variants in files.
pub fn variant_names<T: DeserializeOwned>() -> &'static [&'static str] {
    T::deserialize(StrDeserializer::new("")).err().map_or(&[], |KnownVariants(names)| names)
}

/// Reads an enum from the name of a variant.
pub fn read_variant<T: DeserializeOwned + JsonValue, E: Error>(given: Unexpected<'_>) -> Result<T, E> {
    let Unexpected::Str(word) = given else { return Err(T::wrong_type(given)) };
    T::deserialize(StrDeserializer::new(word)).map_err(|KnownVariants(names)| E::custom(not_one_of(word, names)))
}

crate::json_enum!(crate::ShapeType);
crate::json_enum!(crate::MeshRule);
crate::json_enum!(crate::DynamicMeshStrategy);
crate::json_enum!(drystone_geom::simd::SimdLevel);

impl<T: JsonValue<Format>, Format> JsonValue<Format> for Option<T> {
    fn expected() -> String {
        T::expected() + ", or null"
    }

    fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        T::read(input).map(Some)
    }

    fn from_scalar<E: Error>(given: Unexpected<'_>) -> Result<Self, E> {
        if given == Unexpected::Unit { Ok(None) } else { T::from_scalar(given).map(Some) }
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        Optional(self.as_ref().map(Json::<_, Format>::new)).serialize(output)
    }
}

impl<T: JsonValue> JsonValue for Vec<T> {
    fn expected() -> String {
        "a list in [ ]".into()
    }

    fn from_list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Self, A::Error> {
        let mut items = Self::new();
        while let Some(Json(item, _)) = list.next_element::<Json<T>>()? {
            if items.len() == MAX_LIST_ITEMS {
                return Err(Error::custom(format_args!("the list has over {MAX_LIST_ITEMS} items, the limit")));
            }
            items.push(item);
        }
        items.shrink_to_fit();
        Ok(items)
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(self.iter().map(Json::<_>::new))
    }
}

impl<T: JsonValue, const N: usize> JsonValue for [T; N] {
    fn expected() -> String {
        format!("a list of {N} values in [ ]")
    }

    fn from_list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Self, A::Error> {
        let wrong_length = |count| Error::invalid_length(count, &Self::expected().as_str());
        let mut items = [const { None }; N];
        for (count, item) in items.iter_mut().enumerate() {
            *item = Some(list.next_element::<Json<T>>()?.ok_or_else(|| wrong_length(count))?.0);
        }
        let mut count = N;
        while list.next_element::<IgnoredAny>()?.is_some() {
            count += 1;
        }
        if count == N { Ok(items.map(|item| item.expect("every item was read"))) } else { Err(wrong_length(count)) }
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(self.iter().map(Json::<_>::new))
    }

    fn is_identical(&self, other: &Self) -> bool {
        self.iter().zip(other).all(|(own, other)| own.is_identical(other))
    }
}

/// The format of a scale, where one number stands for all three.
pub struct OneOrThree;

/// A vector is written as the array of its parts.
macro_rules! vector {
    ($type:ty $(as $format:ty)?, $array:ty, $expected:expr $(, $from_scalar:item)?) => {
        impl JsonValue<$($format)?> for $type {
            fn expected() -> String {
                $expected
            }

            $($from_scalar)?

            fn from_list<'de, A: SeqAccess<'de>>(list: A) -> Result<Self, A::Error> {
                <$array as JsonValue>::from_list(list).map(Self::from_array)
            }

            fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                <$array as JsonValue>::write(&self.to_array(), output)
            }

            fn is_identical(&self, other: &Self) -> bool {
                <$array as JsonValue>::is_identical(&self.to_array(), &other.to_array())
            }
        }
    };
}
vector!(Vec3, [f32; 3], <[f32; 3]>::expected());
vector!(DVec3, [f64; 3], <[f64; 3]>::expected());
vector!(Quat, [f32; 4], <[f32; 4]>::expected());
vector! {
    Vec3 as OneOrThree, [f32; 3], "one number or a list of three".into(),
    fn from_scalar<E: Error>(given: Unexpected<'_>) -> Result<Self, E> {
        let scale = number(given).ok_or_else(|| <Self as JsonValue<OneOrThree>>::wrong_type(given))?;
        Ok(Self::splat(nearest_f32(scale)))
    }
}
