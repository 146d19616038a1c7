//! Reading and writing a descriptor from a table of its fields.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeSeed, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// How a value is spelled in a file. `Form` tells apart several spellings of one type.
pub(super) trait Spelled<Form = ()>: Sized {
    fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error>;
    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error>;
}

/// Hands a spelling to serde for reading.
pub(super) struct In<T, Form = ()>(pub T, pub PhantomData<Form>);

impl<'de, T: Spelled<Form>, Form> Deserialize<'de> for In<T, Form> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        T::read(input).map(|value| Self(value, PhantomData))
    }
}

/// Hands a spelling to serde for writing.
pub(super) struct Out<'a, T, Form = ()>(pub &'a T, pub PhantomData<Form>);

impl<T: Spelled<Form>, Form> Serialize for Out<'_, T, Form> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.0.write(output)
    }
}

pub(super) fn out<T: Spelled>(value: &T) -> Out<'_, T> {
    Out(value, PhantomData)
}

/// Reads one of a list of names, and gives its place in the list.
pub(super) struct OneOf {
    pub names: &'static [&'static str],
    pub is_field: bool,
}

impl<'de> DeserializeSeed<'de> for OneOf {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<usize, D::Error> {
        input.deserialize_str(self)
    }
}

impl Visitor<'_> for OneOf {
    type Value = usize;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "one of {:?}", self.names)
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<usize, E> {
        let unknown = if self.is_field { E::unknown_field } else { E::unknown_variant };
        self.names.iter().position(|&known| known == name).ok_or_else(|| unknown(name, self.names))
    }
}

/// A descriptor that is an object in a file.
pub(super) trait Record: Sized {
    /// What it is before any field is read. A field that still has this value is not written.
    fn blank() -> Self;

    /// Whether a file must have this field, given the others.
    fn needs(&self, _field: &str) -> bool {
        false
    }

    fn missing<E: de::Error>(field: &'static str) -> E {
        E::missing_field(field)
    }
}

/// Spells an enum as its variants' names.
macro_rules! names {
    ($type:ty { $($name:literal => $variant:ident),* $(,)? }) => {
        impl Spelled for $type {
            fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let place = OneOf { names: &[$($name),*], is_field: false }.deserialize(input)?;
                Ok([$(Self::$variant),*][place])
            }

            fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                let found = [$(($name, Self::$variant)),*].into_iter().find(|(_, variant)| variant == self);
                output.serialize_str(found.ok_or_else(|| serde::ser::Error::custom("a variant has no name"))?.0)
            }
        }
    };
}
pub(super) use names;

/// Spells a [`Record`] as an object. `null` reads as absent, and a repeated or unknown field is an error.
/// The table must name every field of the struct, or it does not compile.
macro_rules! record {
    ($type:ident, $what:literal, $(tag $tag_name:literal => $tag:ident,)?
        { $($name:literal => $field:ident $(as $form:ty)?),* $(,)? }) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                const NAMES: &[&str] = &[$($tag_name,)? $($name),*];
                struct Fields;

                impl<'de> Visitor<'de> for Fields {
                    type Value = $type;

                    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        out.write_str(concat!($what, ", as an object in { }"))
                    }

                    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<$type, A::Error> {
                        let mut value = $type::blank();
                        let (mut seen, mut given) = (0u64, 0u64);
                        while let Some(place) = map.next_key_seed(OneOf { names: NAMES, is_field: true })? {
                            if seen >> place & 1 == 1 {
                                return Err(de::Error::duplicate_field(NAMES[place]));
                            }
                            seen |= 1 << place;
                            let is_given = match NAMES[place] {
                                $($tag_name => map.next_value::<Option<In<$tag>>>()?.is_some(),)?
                                $($name => map
                                    .next_value::<Option<In<_, ($($form,)?)>>>()?
                                    .map(|read| value.$field = read.0)
                                    .is_some(),)*
                                _ => false,
                            };
                            given |= u64::from(is_given) << place;
                        }
                        match (0..NAMES.len()).find(|&place| given >> place & 1 == 0 && value.needs(NAMES[place])) {
                            Some(place) => Err($type::missing(NAMES[place])),
                            None => Ok(value),
                        }
                    }
                }
                input.deserialize_map(Fields)
            }
        }

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                let (blank, Self { $($field),* }) = (Self::blank(), self);
                let mut map = output.serialize_map(None)?;
                $(map.serialize_entry($tag_name, &out(&$tag))?;)?
                $(if *$field != blank.$field || self.needs($name) {
                    map.serialize_entry($name, &Out::<_, ($($form,)?)>($field, PhantomData))?;
                })*
                map.end()
            }
        }

        impl Spelled for $type {
            fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                Self::deserialize(input)
            }

            fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                self.serialize(output)
            }
        }
    };
}
pub(super) use record;
