//! Geometry as one object, whose `type` says which of the other fields it has.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde::de::{Error, MapAccess};
use serde::{Deserialize, Serialize, Serializer};

use super::flat::{Flat, OneOrAll};
use super::{JsonValue, name_in_files};
use crate::{Geometry, MeshData};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum GeometryType {
    Box,
    Sphere,
    Capsule,
    Cylinder,
    Tetrahedron,
    Octahedron,
    Icosahedron,
    Dodecahedron,
    Plane,
    Circle,
    Ring,
    Triangle,
    Torus,
    Lathe,
    Extrusion,
    Mesh,
}
crate::json_enum!(GeometryType);

/// Defines the fields of all types of geometry, each of which is optional.
macro_rules! fields {
    ($($field:ident: $type:ty $(as $format:ty)?,)*) => {
        crate::json_object! {
            #[json(expecting = "geometry", default = Self::default())]
            #[derive(Default, PartialEq)]
            struct Fields {
                #[serde(rename = "type")]
                geometry_type: Option<GeometryType>,
                $($field: Option<$type> $(as $format)?,)*
            }
        }

        impl Fields {
            fn first_given(&self) -> Option<&'static str> {
                None$(.or(self.$field.as_ref().map(|_| stringify!($field))))*
            }
        }
    };
}

fields! {
    size: Vec3 as OneOrAll,
    width: f32 as Flat,
    depth: f32 as Flat,
    radius: f32 as Flat,
    height: f32 as Flat,
    top_radius: f32 as Flat,
    bottom_radius: f32 as Flat,
    inner_radius: f32 as Flat,
    outer_radius: f32 as Flat,
    tube_radius: f32 as Flat,
    segments: u32,
    profile: Vec<[f32; 2]>,
    outline: Vec<[f32; 2]>,
    holes: Vec<Vec<[f32; 2]>>,
    vertices: Arc<[Vec3]> as Flat,
    indices: Arc<[[u32; 3]]> as Flat,
}

impl Fields {
    fn new(geometry: &Geometry) -> Self {
        macro_rules! of {
            ($type:ident, $($field:ident: $value:expr),*) => {
                Self { geometry_type: Some(GeometryType::$type), $($field: Some($value),)* ..Self::default() }
            };
        }
        let pairs = |points: &[Vec2]| points.iter().map(Vec2::to_array).collect::<Vec<_>>();
        match *geometry {
            Geometry::Box { size } => of!(Box, size: size),
            Geometry::Sphere { radius } => of!(Sphere, radius: radius),
            Geometry::Capsule { radius, height } => of!(Capsule, radius: radius, height: height),
            Geometry::Cylinder { height, top_radius, bottom_radius } => {
                if top_radius.to_bits() == bottom_radius.to_bits() {
                    of!(Cylinder, radius: top_radius, height: height)
                } else {
                    of!(Cylinder, top_radius: top_radius, bottom_radius: bottom_radius, height: height)
                }
            }
            Geometry::Tetrahedron { radius } => of!(Tetrahedron, radius: radius),
            Geometry::Octahedron { radius } => of!(Octahedron, radius: radius),
            Geometry::Icosahedron { radius } => of!(Icosahedron, radius: radius),
            Geometry::Dodecahedron { radius } => of!(Dodecahedron, radius: radius),
            Geometry::Plane { size } => of!(Plane, width: size.x, depth: size.y),
            Geometry::Circle { radius } => of!(Circle, radius: radius),
            Geometry::Ring { inner_radius, outer_radius } => {
                of!(Ring, inner_radius: inner_radius, outer_radius: outer_radius)
            }
            Geometry::Triangle { vertices } => of!(Triangle, vertices: vertices.into()),
            Geometry::Torus { radius, tube_radius } => of!(Torus, radius: radius, tube_radius: tube_radius),
            Geometry::Lathe { ref profile, segments } => of!(Lathe, profile: pairs(profile), segments: segments),
            Geometry::Extrusion { ref outline, ref holes, depth } => Self {
                holes: (!holes.is_empty()).then(|| holes.iter().map(|hole| pairs(hole)).collect()),
                ..of!(Extrusion, outline: pairs(outline), depth: depth)
            },
            Geometry::Mesh(ref mesh) => of!(Mesh, vertices: mesh.vertices.clone(), indices: mesh.indices.clone()),
        }
    }

    /// Takes out the fields that the type has. Any that is left belongs to another type.
    fn into_geometry<E: Error>(mut self) -> Result<Geometry, E> {
        macro_rules! take {
            ($field:ident) => {
                self.$field.take().ok_or_else(|| super::missing_field::<E>(stringify!($field), None))?
            };
        }
        let geometry = match self.geometry_type.ok_or_else(|| super::missing_field::<E>("type", None))? {
            GeometryType::Box => Geometry::cuboid(take!(size)),
            GeometryType::Sphere => Geometry::sphere(take!(radius)),
            GeometryType::Capsule => Geometry::capsule(take!(radius), take!(height)),
            GeometryType::Cylinder if self.top_radius.or(self.bottom_radius).is_none() => {
                Geometry::cylinder(take!(radius), take!(height))
            }
            GeometryType::Cylinder => {
                Geometry::tapered_cylinder(take!(top_radius), take!(bottom_radius), take!(height))
            }
            GeometryType::Tetrahedron => Geometry::tetrahedron(take!(radius)),
            GeometryType::Octahedron => Geometry::octahedron(take!(radius)),
            GeometryType::Icosahedron => Geometry::icosahedron(take!(radius)),
            GeometryType::Dodecahedron => Geometry::dodecahedron(take!(radius)),
            GeometryType::Plane => Geometry::plane([take!(width), take!(depth)]),
            GeometryType::Circle => Geometry::circle(take!(radius)),
            GeometryType::Ring => Geometry::ring(take!(inner_radius), take!(outer_radius)),
            GeometryType::Triangle => match *take!(vertices) {
                [a, b, c] => Geometry::triangle([a, b, c]),
                ref other => return Err(E::custom(format_args!("a triangle has 3 vertices, not {}", other.len()))),
            },
            GeometryType::Torus => Geometry::torus(take!(radius), take!(tube_radius)),
            GeometryType::Lathe => Geometry::lathe(take!(profile), take!(segments)),
            GeometryType::Extrusion => {
                Geometry::extrusion_with_holes(take!(outline), self.holes.take().unwrap_or_default(), take!(depth))
            }
            GeometryType::Mesh => Geometry::Mesh(MeshData { vertices: take!(vertices), indices: take!(indices) }),
        };
        match self.first_given().map(name_in_files) {
            Some(stray) => Err(E::custom(format_args!("geometry of this type has no field {stray:?}"))),
            None => Ok(geometry),
        }
    }
}

impl JsonValue for Geometry {
    fn expected() -> String {
        "geometry, as an object with a \"type\"".into()
    }

    fn from_map<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        Fields::from_map(map)?.into_geometry()
    }

    fn write<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        Fields::new(self).write(output)
    }
}
