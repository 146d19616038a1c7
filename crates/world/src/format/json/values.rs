//! The values in a world file that are neither plain numbers nor descriptors.

use std::collections::BTreeMap;

use drystone_geom::MassProperties;
use drystone_shapes::json::{Json, JsonValue, number};
use drystone_shapes::{Geometry, ShapeDesc};
use glam::{Mat3, Vec3};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Unexpected};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::too_new;
use crate::desc::Version;
use crate::text::quoted;
use crate::{BodyId, JointId, ShapeSource};

/// The format of a file's version: any up to the newest is read, and the newest is written.
pub(crate) struct UpTo<const NEWEST: u32>;

impl<const NEWEST: u32> JsonValue<UpTo<NEWEST>> for Version {
    fn expected() -> String {
        "a whole number".into()
    }

    fn from_scalar<E: Error>(given: Unexpected<'_>) -> Result<Self, E> {
        match <u32 as JsonValue>::from_scalar(given)? {
            0 => Err(E::custom("must be 1 or more, not 0")),
            version if version > NEWEST => Err(E::custom(too_new(version.into(), NEWEST))),
            _ => Ok(Self),
        }
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_u32(NEWEST)
    }

    /// The version is never left out as a default.
    fn is_identical(&self, _: &Self) -> bool {
        false
    }
}

/// A body or a joint, by its place in a list or by its name.
macro_rules! index_or_name {
    ($id:ty, $expected:literal) => {
        impl JsonValue for $id {
            fn expected() -> String {
                $expected.into()
            }

            fn from_scalar<E: Error>(given: Unexpected<'_>) -> Result<Self, E> {
                let index = match (given, number(given)) {
                    (Unexpected::Str(name), _) => return Ok(name.into()),
                    (_, None) => return Err(Self::wrong_type(given)),
                    (Unexpected::Unsigned(index), _) => usize::try_from(index).ok(),
                    (_, Some(index)) => (f64::from(index as u32) == index).then_some(index as usize),
                };
                index.map(Self::Index).ok_or_else(|| E::invalid_value(given, &Self::expected().as_str()))
            }

            fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                match self {
                    Self::Index(index) => index.serialize(output),
                    Self::Name(name) => name.serialize(output),
                    Self::Handle(handle) => {
                        Err(ser::Error::custom(format_args!("a file cannot hold {handle:?}; use an index or name")))
                    }
                }
            }
        }
    };
}
index_or_name!(BodyId, "a body's index or name");
index_or_name!(JointId, "a joint's index or name");

impl JsonValue for ShapeSource {
    fn expected() -> String {
        "a shape, or the name of one in \"shapes\"".into()
    }

    fn from_scalar<E: Error>(given: Unexpected<'_>) -> Result<Self, E> {
        if let Unexpected::Str(name) = given { Ok(name.into()) } else { Err(Self::wrong_type(given)) }
    }

    fn from_map<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        ShapeDesc::deserialize(MapAccessDeserializer::new(map)).map(Into::into)
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Built(shape) => shape.desc().serialize(output),
            Self::Described(desc) => desc.serialize(output),
            Self::Named(name) => name.serialize(output),
        }
    }
}

/// The format of a file's `shapes`, `geometries` and `metadata`. serde's own maps would let a repeated name replace the
/// earlier one.
pub(crate) struct UniqueNames;

impl JsonValue<UniqueNames> for BTreeMap<String, ShapeDesc> {
    fn expected() -> String {
        "shapes by name, as an object in { }".into()
    }

    fn from_map<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        read_by_name(map, "shapes", |map| map.next_value())
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.serialize(output)
    }
}

impl JsonValue<UniqueNames> for BTreeMap<String, Geometry> {
    fn expected() -> String {
        "geometries by name, as an object in { }".into()
    }

    fn from_map<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        read_by_name(map, "geometries", |map| map.next_value::<Json<Geometry>>().map(|read| read.0))
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_map(self.iter().map(|(name, geometry)| (name, Json::<_>::new(geometry))))
    }
}

impl JsonValue<UniqueNames> for BTreeMap<String, String> {
    fn expected() -> String {
        "strings by name, as an object in { }".into()
    }

    fn from_map<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        read_by_name(map, "entries", |map| map.next_value())
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.serialize(output)
    }
}

fn read_by_name<'de, A: MapAccess<'de>, T>(
    mut map: A,
    plural: &str,
    read: impl Fn(&mut A) -> Result<T, A::Error>,
) -> Result<BTreeMap<String, T>, A::Error> {
    let mut values = BTreeMap::new();
    while let Some(name) = map.next_key::<String>()? {
        if values.contains_key(&name) {
            return Err(Error::custom(format_args!("two {plural} are named {}", quoted(&name))));
        }
        values.insert(name, read(&mut map)?);
    }
    Ok(values)
}

drystone_shapes::json_object! {
    #[json(expecting = "a solid", default = Self::default())]
    /// The format of mass properties at a density of 1 kg/m³, where the mass is the volume.
    #[derive(Default, PartialEq)]
    pub(crate) struct Solid {
        #[json(required)]
        volume: f32,
        center: Vec3,
        #[json(required)]
        inertia: [[f32; 3]; 3],
    }
}

impl JsonValue<Solid> for Box<MassProperties> {
    fn expected() -> String {
        Solid::expected()
    }

    fn read<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let Solid { volume, center, inertia } = Solid::read(input)?;
        Ok(Self::new(MassProperties { mass: volume, center, inertia: Mat3::from_cols_array_2d(&inertia) }))
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let MassProperties { mass, center, inertia } = **self;
        Solid { volume: mass, center, inertia: inertia.to_cols_array_2d() }.write(output)
    }
}
