use std::sync::Arc;

use glam::{Mat3, Vec3};

use super::{HeightfieldDesc, ShapeDesc, ShapeType};

/// The type of a [`ShapeDesc`], with the fields of that type. Make one with `ShapeDesc`'s constructors.
///
/// Lengths are in metres, and are full extents. Shapes with an axis lie along Y, centred on the origin.
/// A `convex_radius` rounds the edges inside the given size, and is clamped to what fits.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ShapeForm {
    #[non_exhaustive]
    Box { size: Vec3, convex_radius: f32 },
    #[non_exhaustive]
    Sphere { radius: f32 },
    /// `height` is between the centres of the caps, and may be 0.
    #[non_exhaustive]
    Capsule { radius: f32, height: f32 },
    /// The hull of two spheres whose centres are `height` apart.
    #[non_exhaustive]
    TaperedCapsule { height: f32, top_radius: f32, bottom_radius: f32 },
    #[non_exhaustive]
    Cylinder { radius: f32, height: f32, convex_radius: f32 },
    /// With one radius of 0, a cone.
    #[non_exhaustive]
    TaperedCylinder { height: f32, top_radius: f32, bottom_radius: f32, convex_radius: f32 },
    /// The convex hull of the points.
    #[non_exhaustive]
    Convex { points: Arc<[Vec3]>, convex_radius: f32 },
    /// Triangles, counter-clockwise from the front. Without indices, every three vertices are one.
    #[non_exhaustive]
    Trimesh { vertices: Arc<[Vec3]>, indices: Option<Arc<[[u32; 3]]>>, double_sided: bool },
    /// Terrain.
    Heightfield(Arc<HeightfieldDesc>),
    /// The solid half-space below y = 0.
    #[non_exhaustive]
    Plane {},
    /// Several shapes, each at its own `position` and `rotation`.
    #[non_exhaustive]
    StaticCompound { children: Arc<[ShapeDesc]> },
    /// A compound whose children can be added, moved and removed after it is built.
    #[non_exhaustive]
    MutableCompound { children: Arc<[ShapeDesc]> },
    /// The child, stretched by `scale`, which mirrors where it is negative, and then by `matrix`, which can shear.
    #[non_exhaustive]
    Scaled { child: Arc<ShapeDesc>, scale: Vec3, matrix: Option<Mat3> },
    /// The child, with its centre of mass shifted by this much. Its surface and inertia stay as they are.
    #[non_exhaustive]
    OffsetCenterOfMass { child: Arc<ShapeDesc>, center_of_mass: Vec3 },
}

impl ShapeForm {
    /// Its type.
    pub fn shape_type(&self) -> ShapeType {
        match self {
            Self::Box { .. } => ShapeType::Box,
            Self::Sphere { .. } => ShapeType::Sphere,
            Self::Capsule { .. } => ShapeType::Capsule,
            Self::TaperedCapsule { .. } => ShapeType::TaperedCapsule,
            Self::Cylinder { .. } => ShapeType::Cylinder,
            Self::TaperedCylinder { .. } => ShapeType::TaperedCylinder,
            Self::Convex { .. } => ShapeType::Convex,
            Self::Trimesh { .. } => ShapeType::Trimesh,
            Self::Heightfield(_) => ShapeType::Heightfield,
            Self::Plane {} => ShapeType::Plane,
            Self::StaticCompound { .. } => ShapeType::StaticCompound,
            Self::MutableCompound { .. } => ShapeType::MutableCompound,
            Self::Scaled { .. } => ShapeType::Scaled,
            Self::OffsetCenterOfMass { .. } => ShapeType::OffsetCenterOfMass,
        }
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
