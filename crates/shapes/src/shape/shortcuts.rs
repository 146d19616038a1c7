use glam::Vec3;

use crate::{HeightfieldDesc, Shape, ShapeDesc, ShapeError};

/// Each of these builds the [`ShapeDesc`] of the same name.
impl Shape {
    /// A box of these full extents.
    pub fn cuboid(size: impl Into<Vec3>) -> Result<Self, ShapeError> {
        ShapeDesc::cuboid(size).build()
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Result<Self, ShapeError> {
        ShapeDesc::sphere(radius).build()
    }

    /// A capsule along Y, whose caps have their centres `height` apart.
    pub fn capsule(radius: f32, height: f32) -> Result<Self, ShapeError> {
        ShapeDesc::capsule(radius, height).build()
    }

    /// The hull of two balls on the Y axis whose centres are `height` apart.
    pub fn tapered_capsule(top_radius: f32, bottom_radius: f32, height: f32) -> Result<Self, ShapeError> {
        ShapeDesc::tapered_capsule(top_radius, bottom_radius, height).build()
    }

    /// A cylinder along Y.
    pub fn cylinder(radius: f32, height: f32) -> Result<Self, ShapeError> {
        ShapeDesc::cylinder(radius, height).build()
    }

    /// A cylinder along Y with unequal caps.
    pub fn tapered_cylinder(top_radius: f32, bottom_radius: f32, height: f32) -> Result<Self, ShapeError> {
        ShapeDesc::tapered_cylinder(top_radius, bottom_radius, height).build()
    }

    /// A cone with its tip up, and the origin at half its height.
    pub fn cone(radius: f32, height: f32) -> Result<Self, ShapeError> {
        ShapeDesc::cone(radius, height).build()
    }

    /// The convex hull of the points.
    pub fn convex(points: impl IntoIterator<Item = impl Into<Vec3>>) -> Result<Self, ShapeError> {
        ShapeDesc::convex(points).build()
    }

    /// A mesh whose triangles are counter-clockwise from the front.
    pub fn trimesh(
        vertices: impl IntoIterator<Item = impl Into<Vec3>>,
        indices: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self, ShapeError> {
        ShapeDesc::trimesh(vertices, indices).build()
    }

    /// Terrain.
    pub fn heightfield(field: HeightfieldDesc) -> Result<Self, ShapeError> {
        ShapeDesc::heightfield(field).build()
    }

    /// The solid half-space below y = 0.
    pub fn plane() -> Result<Self, ShapeError> {
        ShapeDesc::plane().build()
    }

    /// Several shapes, each at its own position and rotation.
    pub fn static_compound(children: impl IntoIterator<Item = ShapeDesc>) -> Result<Self, ShapeError> {
        ShapeDesc::static_compound(children).build()
    }

    /// A compound whose children can be added, moved and removed.
    pub fn mutable_compound(children: impl IntoIterator<Item = ShapeDesc>) -> Result<Self, ShapeError> {
        ShapeDesc::mutable_compound(children).build()
    }
}
