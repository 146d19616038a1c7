use std::sync::Arc;

use glam::{Mat3, Vec3};

use super::{HeightfieldDesc, ShapeDesc, ShapeType, SurfaceMaterial};
#[cfg(feature = "serde")]
use crate::json;

/// Defines [`ShapeForm`], and from the same list its [`ShapeType`]s and its way to and from JSON. A field that
/// `json::Fields` lacks does not compile.
macro_rules! forms {
    ($(#[$attribute:meta])* pub enum ShapeForm {
        $($(#[$doc:meta])* $variant:ident { $($field:ident: $type:ty),* }),*;
        $(#[$heightfield_doc:meta])* Heightfield($heightfield:ty),
    }) => {
        $(#[$attribute])*
        pub enum ShapeForm {
            $($(#[$doc])* #[non_exhaustive] $variant { $($field: $type),* },)*
            $(#[$heightfield_doc])* Heightfield($heightfield),
        }

        impl ShapeForm {
            /// Its type.
            pub fn shape_type(&self) -> ShapeType {
                match self {
                    $(Self::$variant { .. } => ShapeType::$variant,)*
                    Self::Heightfield(_) => ShapeType::Heightfield,
                }
            }
        }

        #[cfg(feature = "serde")]
        impl ShapeForm {
            pub(crate) fn field_names(shape_type: ShapeType) -> &'static [&'static str] {
                match shape_type {
                    $(ShapeType::$variant => &[$(stringify!($field)),*],)*
                    ShapeType::Heightfield => json::HEIGHTFIELD_FIELDS,
                }
            }

            pub(crate) fn copy_to(&self, fields: &mut json::Fields) {
                match self {
                    $(Self::$variant { $($field),* } => { $(fields.$field = $field.clone().into();)* })*
                    Self::Heightfield(field) => fields.set_heightfield(field),
                }
            }

            pub(crate) fn from_fields<E: serde::de::Error>(shape_type: ShapeType, fields: json::Fields) -> Result<Self, E> {
                let missing = |field| json::missing_field(field, None);
                Ok(match shape_type {
                    $(ShapeType::$variant => Self::$variant {
                        $($field: Option::<$type>::from(fields.$field).ok_or_else(|| missing(stringify!($field)))?),*
                    },)*
                    ShapeType::Heightfield => Self::Heightfield(fields.into_heightfield()?.into()),
                })
            }
        }
    };
}

forms! {
    /// The type of a [`ShapeDesc`], with the fields of that type. Make one with `ShapeDesc`'s constructors.
    ///
    /// Lengths are in metres, and are full extents. Shapes with an axis lie along Y, centred on the origin.
    /// A `convex_radius` rounds the edges inside the given size, and is clamped to what fits.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    #[allow(missing_docs)]
    pub enum ShapeForm {
        Box { size: Vec3, convex_radius: f32 },
        Sphere { radius: f32 },
        /// `height` is between the centres of the caps, and may be 0.
        Capsule { radius: f32, height: f32 },
        /// The hull of two spheres whose centres are `height` apart.
        TaperedCapsule { height: f32, top_radius: f32, bottom_radius: f32 },
        Cylinder { radius: f32, height: f32, convex_radius: f32 },
        /// With one radius of 0, a cone.
        TaperedCylinder { height: f32, top_radius: f32, bottom_radius: f32, convex_radius: f32 },
        /// The convex hull of the points.
        Convex { points: Arc<[Vec3]>, convex_radius: f32 },
        /// Triangles, counter-clockwise from the front. Without indices, every three vertices are one.
        /// `material_indices` has an index into `materials`, or `None`, for each triangle, or is empty.
        Trimesh {
            vertices: Arc<[Vec3]>,
            indices: Option<Arc<[[u32; 3]]>>,
            double_sided: bool,
            materials: Arc<[SurfaceMaterial]>,
            material_indices: Arc<[Option<u8>]>
        },
        /// The solid half-space below y = 0.
        Plane {},
        /// Several shapes, each at its own `position` and `rotation`.
        StaticCompound { children: Arc<[ShapeDesc]> },
        /// A compound whose children can be added, moved and removed after it is built.
        MutableCompound { children: Arc<[ShapeDesc]> },
        /// The child, stretched by `scale`, which mirrors where it is negative, and then by `matrix`, which can shear.
        Scaled { child: Arc<ShapeDesc>, scale: Vec3, matrix: Option<Mat3> },
        /// The child, with its centre of mass shifted by this much. Its surface and inertia stay as they are.
        OffsetCenterOfMass { child: Arc<ShapeDesc>, center_of_mass: Vec3 };
        /// Terrain.
        Heightfield(Arc<HeightfieldDesc>),
    }
}

impl ShapeForm {
    /// A one-sided mesh with no materials.
    pub(crate) fn trimesh(vertices: Arc<[Vec3]>, indices: Option<Arc<[[u32; 3]]>>) -> Self {
        let (materials, material_indices) = Default::default();
        Self::Trimesh { vertices, indices, double_sided: false, materials, material_indices }
    }

    /// A compound's children, a decorator's child, or nothing.
    pub fn children(&self) -> &[ShapeDesc] {
        match self {
            Self::StaticCompound { children } | Self::MutableCompound { children } => children,
            Self::Scaled { child, .. } | Self::OffsetCenterOfMass { child, .. } => std::slice::from_ref(child),
            _ => &[],
        }
    }

    pub(crate) fn convex_radius_mut(&mut self) -> Option<&mut f32> {
        match self {
            Self::Box { convex_radius, .. }
            | Self::Cylinder { convex_radius, .. }
            | Self::TaperedCylinder { convex_radius, .. }
            | Self::Convex { convex_radius, .. } => Some(convex_radius),
            _ => None,
        }
    }
}
