//! Checks the keys of an object against the names that serde's derive knows, and suggests the nearest.

use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, Visitor};

use crate::names::{nearest_name, quoted};

type Names = &'static [&'static str];

/// A struct that was defined by `json_object!`.
pub trait JsonObject: Sized {
    /// Reads it from [`Entries`].
    fn from_entries<'de, D: Deserializer<'de>>(entries: D) -> Result<Self, D::Error>;
}

/// Stands between an object in the input and a derived `Deserialize`, which tells it the names of the fields.
pub struct Entries<A, F> {
    map: A,
    names: Names,
    next_key: F,
}

impl<'de, A: MapAccess<'de>, F: FnMut(&mut A, Names) -> Result<Option<&'static str>, A::Error>> Entries<A, F> {
    /// `next_key` reads a key with [`field_name`]. It may read the value too, and go on to another key.
    pub fn new(map: A, next_key: F) -> Self {
        Self { map, names: &[], next_key }
    }
}

impl<'de, A: MapAccess<'de>, F> Deserializer<'de> for Entries<A, F>
where
    F: FnMut(&mut A, Names) -> Result<Option<&'static str>, A::Error>,
{
    type Error = A::Error;

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, names: Names, visitor: V) -> Result<V::Value, A::Error> {
        visitor.visit_map(Self { names, ..self })
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, A::Error> {
        visitor.visit_map(self.map)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de, A: MapAccess<'de>, F> MapAccess<'de> for Entries<A, F>
where
    F: FnMut(&mut A, Names) -> Result<Option<&'static str>, A::Error>,
{
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        let key = (self.next_key)(&mut self.map, self.names)?;
        key.map(|key| seed.deserialize(StrDeserializer::new(key))).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}

/// Reads a key, which must be one of the names and pass the test.
pub fn field_name<'de>(names: Names, allows: impl Fn(&str) -> bool) -> impl DeserializeSeed<'de, Value = &'static str> {
    FieldName { names, allows }
}

struct FieldName<F> {
    names: Names,
    allows: F,
}

impl<'de, F: Fn(&str) -> bool> DeserializeSeed<'de> for FieldName<F> {
    type Value = &'static str;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<&'static str, D::Error> {
        input.deserialize_str(self)
    }
}

impl<F: Fn(&str) -> bool> Visitor<'_> for FieldName<F> {
    type Value = &'static str;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a field's name")
    }

    fn visit_str<E: Error>(self, word: &str) -> Result<&'static str, E> {
        let name = self.names.iter().copied().find(|&name| name == word && (self.allows)(name));
        name.ok_or_else(|| E::custom(unknown_field(word, self.names, &self.allows)))
    }
}

pub(super) fn unknown_field(word: &str, names: Names, allows: &dyn Fn(&str) -> bool) -> String {
    let known: Vec<&str> = names.iter().copied().filter(|name| allows(name)).collect();
    match nearest_name(word, known.iter().copied()) {
        // A slip of the keys is plain from the guess. A field that belongs to another type of shape is not.
        Some(name) if !names.contains(&word) => format!("unknown field; did you mean {name:?}?"),
        Some(name) => format!("unknown field {}; did you mean {name:?}?", quoted(word)),
        None => format!("unknown field {}; the known ones are {}", quoted(word), known.join(", ")),
    }
}

/// The error for an absent field, which is given by its name in Rust. A `message` replaces the usual one.
pub fn missing_field<E: Error>(field: &str, message: Option<&str>) -> E {
    match message {
        Some(message) => E::custom(message),
        None => E::custom(format_args!("missing field `{}`", name_in_files(field))),
    }
}

/// A field's name in files, from its name in Rust.
pub fn name_in_files(field: &str) -> String {
    camel_case(field).map(char::from).collect()
}

/// The letters of a field's name in files, from its name in Rust.
#[inline]
pub(super) fn camel_case(field: &str) -> impl Iterator<Item = u8> {
    let mut letters = field.bytes();
    std::iter::from_fn(move || match letters.next()? {
        b'_' => Some(letters.next()?.to_ascii_uppercase()),
        letter => Some(letter),
    })
}
