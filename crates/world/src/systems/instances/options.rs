use std::fmt;
use std::sync::Arc;

use drystone_shapes::ShapeType;
use glam::{DMat4, Mat4};

use crate::desc::builders;
use crate::{BodyDesc, ColliderDesc};

/// A 4×4 matrix as a renderer keeps it: column after column, with the translation last.
pub trait InstanceMatrix: Copy {
    /// Its sixteen numbers.
    fn to_columns(&self) -> [f32; 16];
    /// The matrix with these numbers.
    fn from_columns(columns: [f32; 16]) -> Self;
}

impl InstanceMatrix for [f32; 16] {
    #[inline]
    fn to_columns(&self) -> [f32; 16] {
        *self
    }

    #[inline]
    fn from_columns(columns: [f32; 16]) -> Self {
        columns
    }
}

impl InstanceMatrix for Mat4 {
    #[inline]
    fn to_columns(&self) -> [f32; 16] {
        self.to_cols_array()
    }

    #[inline]
    fn from_columns(columns: [f32; 16]) -> Self {
        Self::from_cols_array(&columns)
    }
}

pub(super) fn widened(columns: [f32; 16]) -> DMat4 {
    Mat4::from_cols_array(&columns).as_dmat4()
}

/// What each instance collides with. A shape that is fitted around the geometry is fitted at the instance's scale, so a
/// post that is stretched to four times its height gets a capsule of the same width. Any other shape is scaled.
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum InstanceCollider {
    /// The shape that the geometry is described as.
    #[default]
    Auto,
    /// A box fitted around the geometry.
    Box,
    /// A sphere fitted around it.
    Sphere,
    /// A capsule along Y fitted around it.
    Capsule,
    /// A cylinder along Y fitted around it.
    Cylinder,
    /// A cone with its tip up fitted around it.
    Cone,
    /// Its convex hull.
    Convex,
    /// Whatever a function of the index gives. See [`per_index`](Self::per_index).
    PerIndex(Arc<dyn Fn(usize) -> ColliderDesc + Send + Sync>),
}

impl InstanceCollider {
    /// A collider, or just a shape, for each index.
    pub fn per_index<C: Into<ColliderDesc>>(collider: impl Fn(usize) -> C + Send + Sync + 'static) -> Self {
        Self::PerIndex(Arc::new(move |index| collider(index).into()))
    }

    pub(super) fn fitted_type(&self) -> Option<ShapeType> {
        Some(match self {
            Self::Box => ShapeType::Box,
            Self::Sphere => ShapeType::Sphere,
            Self::Capsule => ShapeType::Capsule,
            Self::Cylinder => ShapeType::Cylinder,
            Self::Cone => ShapeType::TaperedCylinder,
            Self::Convex => ShapeType::Convex,
            Self::Auto | Self::PerIndex(_) => return None,
        })
    }
}

/// A function equals only its own clones.
impl PartialEq for InstanceCollider {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::PerIndex(ours), Self::PerIndex(theirs)) => Arc::ptr_eq(ours, theirs),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl fmt::Debug for InstanceCollider {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.fitted_type()) {
            (_, Some(fitted)) => write!(out, "{fitted:?}"),
            (Self::Auto, _) => out.write_str("Auto"),
            _ => out.write_str("PerIndex(..)"),
        }
    }
}

/// How [`add_instances`](crate::World::add_instances) makes its bodies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InstanceOptions {
    /// Carries the instances' matrices into the world. It may move, turn, scale and mirror, but not shear.
    pub world_matrix: DMat4,
    /// What each instance collides with.
    pub collider: InstanceCollider,
    /// All else about each body: its kind, surface, filter and so on, and any further colliders. Its `shape`,
    /// `position`, `rotation` and `scale` are not used.
    pub body: BodyDesc,
    /// Without this the set starts with no bodies, for [binding](crate::World::bind_instance) your own.
    pub make_bodies: bool,
}

impl Default for InstanceOptions {
    fn default() -> Self {
        Self {
            world_matrix: DMat4::IDENTITY,
            collider: InstanceCollider::Auto,
            body: BodyDesc::default(),
            make_bodies: true,
        }
    }
}

impl InstanceOptions {
    builders!(collider: InstanceCollider, body: BodyDesc, make_bodies: bool);

    /// Sets [`world_matrix`](#structfield.world_matrix).
    #[must_use]
    pub fn world_matrix(self, matrix: impl InstanceMatrix) -> Self {
        self.world_matrix_f64(widened(matrix.to_columns()))
    }

    /// Sets [`world_matrix`](#structfield.world_matrix) in double precision.
    #[must_use]
    pub fn world_matrix_f64(self, world_matrix: DMat4) -> Self {
        Self { world_matrix, ..self }
    }

    /// Sets the density of [`body`](#structfield.body), in kg/m³.
    #[must_use]
    pub fn density(self, density: f32) -> Self {
        Self { body: self.body.density(density), ..self }
    }

    /// Sets the mass of [`body`](#structfield.body), which is each body's whatever its scale, in kg.
    #[must_use]
    pub fn mass(self, mass: f32) -> Self {
        Self { body: self.body.mass(mass), ..self }
    }
}
