//! How each kind of value in a scene is stored.

use std::sync::Arc;

use drystone_shapes::json::{JsonValue, number, read_variant, variant_names};
use drystone_shapes::{Geometry, Shape};
use glam::Mat4;
use serde::de::{self, MapAccess, SeqAccess, Unexpected};
use serde::{Deserialize, Serialize, Serializer};

use super::{Reader, Writer};
use crate::scene::NodeId;
use crate::{ColliderDesc, Error, InstanceCollider, ShapeSource};

/// A value in a scene, and what stands for it in a file. With no `Way` it is stored as it is.
pub(crate) trait Stored<Way = ()>: Sized {
    type Saved;

    fn save(&self, writer: &mut Writer) -> Self::Saved;

    fn load(saved: Self::Saved, reader: &mut Reader) -> Result<Self, Error>;
}

/// The way to store a value that refers to nodes, shapes or meshes, or has a twin.
pub(crate) struct Linked;

pub(super) type Saved<T> = <T as Stored<Linked>>::Saved;

impl<T: Clone> Stored for T {
    type Saved = T;

    fn save(&self, _: &mut Writer) -> T {
        self.clone()
    }

    fn load(saved: T, _: &mut Reader) -> Result<T, Error> {
        Ok(saved)
    }
}

impl<T: Stored<Linked>> Stored<Linked> for Option<T> {
    type Saved = Option<T::Saved>;

    fn save(&self, writer: &mut Writer) -> Self::Saved {
        self.as_ref().map(|value| value.save(writer))
    }

    fn load(saved: Self::Saved, reader: &mut Reader) -> Result<Self, Error> {
        saved.map(|saved| T::load(saved, reader)).transpose()
    }
}

/// A large descriptor that few nodes have is stored as it is.
impl<T: Clone> Stored<Linked> for Box<T> {
    type Saved = T;

    fn save(&self, _: &mut Writer) -> T {
        T::clone(self)
    }

    fn load(saved: T, _: &mut Reader) -> Result<Self, Error> {
        Ok(Self::new(saved))
    }
}

impl<T: Stored<Linked>> Stored<Linked> for Vec<T> {
    type Saved = Vec<T::Saved>;

    fn save(&self, writer: &mut Writer) -> Self::Saved {
        self.iter().map(|value| value.save(writer)).collect()
    }

    fn load(saved: Self::Saved, reader: &mut Reader) -> Result<Self, Error> {
        let load = |(index, saved)| T::load(saved, reader).map_err(|error| error.within(format_args!("[{index}]")));
        saved.into_iter().enumerate().map(load).collect()
    }
}

/// Implements [`Stored`] from how a value is saved and how it is loaded.
macro_rules! linked {
    ($($type:ty as $saved:ty: |$value:ident, $writer:pat_param| $save:expr, |$read:ident, $reader:pat_param| $load:expr;)*) => {$(
        impl Stored<Linked> for $type {
            type Saved = $saved;

            fn save(&self, $writer: &mut Writer) -> $saved {
                let $value = self;
                $save
            }

            fn load($read: $saved, $reader: &mut Reader) -> Result<Self, Error> {
                $load
            }
        }
    )*};
}

linked! {
    NodeId as NodeRef: |id, writer| writer.node(*id), |saved, reader| reader.node(&saved);
    [NodeId; 2] as [NodeRef; 2]: |ids, writer| ids.map(|id| writer.node(id)),
        |saved, reader| Ok([reader.node(&saved[0])?, reader.node(&saved[1])?]);
    Geometry as GeometryRef: |geometry, writer| writer.geometry(geometry), |saved, reader| reader.geometry(saved);
    ShapeSource as ShapeSource: |source, writer| writer.shape(source), |saved, reader| reader.shape(saved);
    Shape as ShapeSource: |shape, writer| writer.shape(&shape.into()), |saved, reader| reader.built_shape(saved);
    ColliderDesc as ColliderDesc: |desc, writer| ColliderDesc { shape: writer.shape(&desc.shape), ..desc.clone() },
        |saved, reader| {
            let shape = reader.shape(saved.shape.clone()).map_err(|error| error.within("shape"))?;
            Ok(ColliderDesc { shape, ..saved })
        };
    Arc<Vec<Mat4>> as Vec<[f32; 16]>: |matrices, writer| {
            writer.instance_count = matrices.len();
            matrices.iter().map(Mat4::to_cols_array).collect()
        },
        |saved, _| Ok(Arc::new(saved.iter().map(Mat4::from_cols_array).collect()));
}

/// A node as a file names it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum NodeRef {
    Place(u32),
    Name(String),
    /// A node that was removed while something still named it. The first is written as −1, the second as −2, and so on.
    Removed(u32),
}

impl JsonValue for NodeRef {
    fn expected() -> String {
        "a node's index or name".into()
    }

    fn from_scalar<E: de::Error>(given: Unexpected<'_>) -> Result<Self, E> {
        match (given, number(given)) {
            (Unexpected::Str(name), _) => Ok(Self::Name(name.into())),
            (_, None) => Err(Self::wrong_type(given)),
            (_, Some(place)) if f64::from(place as u32) == place => Ok(Self::Place(place as u32)),
            (_, Some(place)) if f64::from(-place as u32) == -place => Ok(Self::Removed(-place as u32 - 1)),
            _ => Err(E::invalid_value(given, &Self::expected().as_str())),
        }
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Place(place) => place.serialize(output),
            Self::Name(name) => name.serialize(output),
            Self::Removed(number) => (-1 - i64::from(*number)).serialize(output),
        }
    }
}

/// Geometry as a file gives it to a node.
#[derive(PartialEq)]
pub(crate) enum GeometryRef {
    Given(Geometry),
    Named(String),
}

impl JsonValue for GeometryRef {
    fn expected() -> String {
        "geometry, or the name of one in \"geometries\"".into()
    }

    fn from_scalar<E: de::Error>(given: Unexpected<'_>) -> Result<Self, E> {
        if let Unexpected::Str(name) = given { Ok(Self::Named(name.into())) } else { Err(Self::wrong_type(given)) }
    }

    fn from_map<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        Geometry::from_map(map).map(Self::Given)
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Given(geometry) => geometry.write(output),
            Self::Named(name) => name.serialize(output),
        }
    }
}

/// Defines [`SavedInstanceCollider`] with the variants of [`InstanceCollider`] that are a word in a file.
macro_rules! instance_colliders {
    ($($variant:ident),*) => {
        #[derive(PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub(crate) enum SavedInstanceCollider {
            $($variant,)*
            #[serde(skip)]
            PerIndex(Vec<ColliderDesc>),
        }

        impl Stored<Linked> for InstanceCollider {
            type Saved = SavedInstanceCollider;

            fn save(&self, writer: &mut Writer) -> SavedInstanceCollider {
                match self {
                    $(Self::$variant => SavedInstanceCollider::$variant,)*
                    Self::PerIndex(collider) => {
                        let colliders: Vec<_> = (0..writer.instance_count).map(|index| collider(index)).collect();
                        SavedInstanceCollider::PerIndex(Stored::<Linked>::save(&colliders, writer))
                    }
                }
            }

            fn load(saved: SavedInstanceCollider, reader: &mut Reader) -> Result<Self, Error> {
                Ok(match saved {
                    $(SavedInstanceCollider::$variant => Self::$variant,)*
                    SavedInstanceCollider::PerIndex(saved) if saved.is_empty() => Self::Auto,
                    SavedInstanceCollider::PerIndex(saved) => {
                        let colliders = <Vec<ColliderDesc> as Stored<Linked>>::load(saved, reader)?;
                        Self::per_index(move |index| colliders[index % colliders.len()].clone())
                    }
                })
            }
        }
    };
}
instance_colliders!(Auto, Box, Sphere, Capsule, Cylinder, Cone, Convex);

impl JsonValue for SavedInstanceCollider {
    fn expected() -> String {
        format!("one of {:?}, or a list of colliders", variant_names::<Self>())
    }

    fn from_scalar<E: de::Error>(given: Unexpected<'_>) -> Result<Self, E> {
        read_variant(given)
    }

    fn from_list<'de, A: SeqAccess<'de>>(list: A) -> Result<Self, A::Error> {
        Vec::from_list(list).map(Self::PerIndex)
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::PerIndex(colliders) => colliders.write(output),
            word => word.serialize(output),
        }
    }
}
