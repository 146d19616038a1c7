//! Shapes as plain data.

#[cfg(feature = "arbitrary")]
mod arbitrary;
mod form;
mod heightfield;
mod key;
mod tags;

use std::sync::Arc;

pub use form::ShapeForm;
use glam::{Quat, Vec3};
pub use heightfield::{HeightfieldDesc, HeightfieldMaterial, SurfaceMaterial};
pub use tags::{DynamicMeshStrategy, ShapeType};

use crate::IntoScale;

/// A shape as plain data, which is checked when it is built. Its big arrays are shared, so a clone is cheap.
///
/// ```
/// # use drystone_shapes as drystone;
/// use drystone::ShapeDesc;
///
/// let hammer = ShapeDesc::static_compound([
///     ShapeDesc::cylinder(0.015, 0.3).name("handle"),
///     ShapeDesc::cuboid([0.12, 0.04, 0.04]).convex_radius(0.004).position([0.0, 0.17, 0.0]),
/// ]);
/// assert!(hammer.build()?.center_of_mass().y > 0.07);
/// # Ok::<(), drystone_shapes::ShapeError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeDesc {
    /// The type, with its own fields.
    pub form: ShapeForm,
    /// Its place in a parent compound, in metres. It is ignored anywhere else.
    pub position: Vec3,
    /// Its rotation in a parent compound. It is ignored anywhere else.
    pub rotation: Quat,
    /// The centre of the geometry that it was described from, for information. A heightfield is shifted by it.
    pub offset: Vec3,
    /// Reported with contacts and hits. A part with 0 reports its parent's.
    pub user_data: u32,
    /// For the user, and for warnings.
    pub name: Option<String>,
}

impl From<ShapeForm> for ShapeDesc {
    fn from(form: ShapeForm) -> Self {
        Self { form, position: Vec3::ZERO, rotation: Quat::IDENTITY, offset: Vec3::ZERO, user_data: 0, name: None }
    }
}

impl From<HeightfieldDesc> for ShapeDesc {
    fn from(field: HeightfieldDesc) -> Self {
        Self::heightfield(field)
    }
}

impl ShapeDesc {
    /// The most compounds and decorators that may lie around a shape.
    pub const MAX_NESTING: usize = 32;
    /// The most descriptors that one shape may hold, at all levels together.
    pub const MAX_CHILDREN: usize = 1 << 20;
    /// The least size of a shape, in metres.
    pub const MIN_SIZE: f32 = 1e-6;
    /// The largest size or coordinate within a shape, in metres.
    pub const MAX_SIZE: f32 = 1e7;

    /// A box of these full extents.
    pub fn cuboid(size: impl Into<Vec3>) -> Self {
        ShapeForm::Box { size: size.into(), convex_radius: 0.0 }.into()
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        ShapeForm::Sphere { radius }.into()
    }

    /// A capsule along Y, whose caps have their centres `height` apart.
    pub fn capsule(radius: f32, height: f32) -> Self {
        ShapeForm::Capsule { radius, height }.into()
    }

    /// The hull of two balls on the Y axis whose centres are `height` apart.
    pub fn tapered_capsule(top_radius: f32, bottom_radius: f32, height: f32) -> Self {
        ShapeForm::TaperedCapsule { height, top_radius, bottom_radius }.into()
    }

    /// A cylinder along Y.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        ShapeForm::Cylinder { radius, height, convex_radius: 0.0 }.into()
    }

    /// A cylinder along Y with unequal caps.
    pub fn tapered_cylinder(top_radius: f32, bottom_radius: f32, height: f32) -> Self {
        ShapeForm::TaperedCylinder { height, top_radius, bottom_radius, convex_radius: 0.0 }.into()
    }

    /// A cone with its tip up, and the origin at half its height.
    pub fn cone(radius: f32, height: f32) -> Self {
        Self::tapered_cylinder(0.0, radius, height)
    }

    /// The convex hull of the points.
    pub fn convex(points: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        ShapeForm::Convex { points: points.into_iter().map(Into::into).collect(), convex_radius: 0.0 }.into()
    }

    /// A mesh whose triangles are counter-clockwise from the front.
    pub fn trimesh(
        vertices: impl IntoIterator<Item = impl Into<Vec3>>,
        indices: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        let (vertices, indices) = (vertices.into_iter().map(Into::into).collect(), indices.into_iter().collect());
        ShapeForm::trimesh(vertices, Some(indices)).into()
    }

    /// A mesh in which every three vertices are a triangle.
    pub fn triangles(vertices: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        let vertices = vertices.into_iter().map(Into::into).collect();
        ShapeForm::trimesh(vertices, None).into()
    }

    /// Terrain.
    pub fn heightfield(field: HeightfieldDesc) -> Self {
        ShapeForm::Heightfield(Arc::new(field)).into()
    }

    /// The solid half-space below y = 0.
    pub fn plane() -> Self {
        ShapeForm::Plane {}.into()
    }

    /// Several shapes, each at its own position and rotation.
    pub fn static_compound(children: impl IntoIterator<Item = Self>) -> Self {
        ShapeForm::StaticCompound { children: children.into_iter().collect() }.into()
    }

    /// A compound whose children can be added, moved and removed after it is built.
    pub fn mutable_compound(children: impl IntoIterator<Item = Self>) -> Self {
        ShapeForm::MutableCompound { children: children.into_iter().collect() }.into()
    }

    /// This shape, stretched along its own axes. A negative factor mirrors. Its place moves to the decorator.
    #[must_use]
    pub fn scaled(self, scale: impl IntoScale) -> Self {
        self.decorated(|child| ShapeForm::Scaled { child, scale: scale.into_scale(), matrix: None })
    }

    /// This shape, with its centre of mass shifted. Its place moves to the decorator.
    #[must_use]
    pub fn offset_center_of_mass(self, shift: impl Into<Vec3>) -> Self {
        self.decorated(|child| ShapeForm::OffsetCenterOfMass { child, center_of_mass: shift.into() })
    }

    pub(crate) fn decorated(self, decorator: impl FnOnce(Arc<Self>) -> ShapeForm) -> Self {
        let (position, rotation) = (self.position, self.rotation);
        let child = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, ..self };
        Self { position, rotation, ..decorator(Arc::new(child)).into() }
    }

    /// Sets its place in a parent compound.
    #[must_use]
    pub fn position(self, position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets its rotation in a parent compound.
    #[must_use]
    pub fn rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Sets the centre of its source geometry, or shifts a heightfield.
    #[must_use]
    pub fn offset(self, offset: impl Into<Vec3>) -> Self {
        Self { offset: offset.into(), ..self }
    }

    /// Sets the number that contacts and hits report.
    #[must_use]
    pub fn user_data(self, user_data: u32) -> Self {
        Self { user_data, ..self }
    }

    /// Sets its name.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Rounds the edges of a box, cylinder, tapered cylinder or hull. Other types have none to round.
    #[must_use]
    pub fn convex_radius(mut self, radius: f32) -> Self {
        if let Some(convex_radius) = self.form.convex_radius_mut() {
            *convex_radius = radius;
        }
        self
    }

    /// Makes the backs of a mesh's triangles solid too. Other types stay as they are.
    #[must_use]
    pub fn double_sided(mut self, solid: bool) -> Self {
        if let ShapeForm::Trimesh { double_sided, .. } = &mut self.form {
            *double_sided = solid;
        }
        self
    }

    /// Gives a mesh or a heightfield up to 256 materials. If there is only one, and no indices, the whole surface has
    /// it. Other types stay as they are.
    ///
    /// ```
    /// # use drystone_shapes as drystone;
    /// use drystone::{ShapeDesc, SurfaceMaterial};
    ///
    /// let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, 9.0], [9.0, 0.0, 9.0], [9.0, 0.0, 0.0]];
    /// let yard = ShapeDesc::trimesh(corners, [[0, 1, 2], [0, 2, 3]])
    ///     .materials([SurfaceMaterial::new("grass").friction(0.8), SurfaceMaterial::new("ice").friction(0.02)])
    ///     .material_indices([0, 1]);
    /// assert!(yard.build().is_ok() && yard.material_indices([0, 2]).build().is_err());
    /// ```
    #[must_use]
    pub fn materials(mut self, list: impl IntoIterator<Item = SurfaceMaterial>) -> Self {
        match &mut self.form {
            ShapeForm::Trimesh { materials, .. } => *materials = list.into_iter().collect(),
            ShapeForm::Heightfield(field) => Arc::make_mut(field).materials = list.into_iter().collect(),
            _ => {}
        }
        self
    }

    /// Sets the material of each triangle of a mesh, in the order given, or of each quad of a heightfield. An index is
    /// a `u8` or an `Option<u8>`, where `None` is the collider's own surface. Other types stay as they are.
    #[must_use]
    pub fn material_indices(mut self, indices: impl IntoIterator<Item = impl Into<Option<u8>>>) -> Self {
        let indices = indices.into_iter().map(Into::into);
        match &mut self.form {
            ShapeForm::Trimesh { material_indices, .. } => *material_indices = indices.collect(),
            ShapeForm::Heightfield(field) => Arc::make_mut(field).material_indices = indices.collect(),
            _ => {}
        }
        self
    }

    /// Its type.
    pub fn shape_type(&self) -> ShapeType {
        self.form.shape_type()
    }
}
