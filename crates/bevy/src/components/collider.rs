//! An entity's shape.

use std::sync::{Arc, OnceLock};

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use drystone::{DynamicMeshStrategy, HeightfieldDesc, Shape, ShapeCache, ShapeDesc, ShapeError};

use crate::convert::ToEngine;

/// A shape, placed and scaled by the entity's [`Transform`]. It is part of the nearest
/// [`RigidBody`](super::RigidBody) at or above the entity. With none, it is static scenery.
///
/// Sizes are full extents, as in Bevy's own `Cuboid::new`. Shapes with an axis lie along Y. A shape is built and
/// checked when it is first used. Clones share it, and so do equal colliders.
#[derive(Component, Clone, Debug)]
#[component(summary_tick)]
#[require(Transform)]
pub struct Collider(Source);

#[derive(Clone, Debug)]
enum Source {
    Built(Shape),
    Described(Arc<Described>),
}

#[derive(Debug)]
struct Described {
    desc: ShapeDesc,
    is_decomposed: bool,
    built: OnceLock<Result<Shape, ShapeError>>,
}

impl Collider {
    /// A box with these lengths along X, Y and Z.
    pub fn cuboid(size: impl Into<Vec3>) -> Self {
        ShapeDesc::cuboid(size.into().to_engine()).into()
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        ShapeDesc::sphere(radius).into()
    }

    /// A capsule. `length` is the distance between the centres of its caps.
    pub fn capsule(radius: f32, length: f32) -> Self {
        ShapeDesc::capsule(radius, length).into()
    }

    /// A truly round cylinder.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        ShapeDesc::cylinder(radius, height).into()
    }

    /// A truly round cone with its tip up, and its origin half way there.
    pub fn cone(radius: f32, height: f32) -> Self {
        ShapeDesc::cone(radius, height).into()
    }

    /// All that is below y = 0. It cannot be on a dynamic body.
    pub fn plane() -> Self {
        ShapeDesc::plane().into()
    }

    /// The convex hull of some points.
    pub fn convex(points: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        ShapeDesc::convex(points.into_iter().map(|point| point.into().to_engine())).into()
    }

    /// Triangles, whose fronts are counter-clockwise. On a dynamic body their convex hull stands in for them.
    pub fn trimesh(
        vertices: impl IntoIterator<Item = impl Into<Vec3>>,
        indices: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        ShapeDesc::trimesh(vertices.into_iter().map(|vertex| vertex.into().to_engine()), indices).into()
    }

    /// Several convex hulls that approximate a mesh, for a concave dynamic body.
    pub fn decomposed(
        vertices: impl IntoIterator<Item = impl Into<Vec3>>,
        indices: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        Self::described(ShapeDesc::trimesh(vertices.into_iter().map(|vertex| vertex.into().to_engine()), indices), true)
    }

    /// Terrain from a grid of heights. It cannot be on a dynamic body.
    pub fn heightfield(field: HeightfieldDesc) -> Self {
        ShapeDesc::heightfield(field).into()
    }

    fn described(desc: ShapeDesc, is_decomposed: bool) -> Self {
        Self(Source::Described(Arc::new(Described { desc, is_decomposed, built: OnceLock::new() })))
    }

    /// Its shape, which is built now if it has not been. Call this on another thread to keep a big mesh out of a tick.
    pub fn shape(&self) -> Result<&Shape, ShapeError> {
        self.shape_from(ShapeDesc::build)
    }

    /// Whether one is a clone of the other.
    #[cfg(feature = "mesh")]
    pub(crate) fn is(&self, other: &Self) -> bool {
        matches!((&self.0, &other.0), (Source::Described(own), Source::Described(other)) if Arc::ptr_eq(own, other))
    }

    /// Its shape, which it shares with an equal one in the cache.
    pub(crate) fn shared_shape(&self, cache: &mut ShapeCache) -> Result<&Shape, ShapeError> {
        self.shape_from(|desc| cache.get(desc))
    }

    fn shape_from(&self, build: impl FnOnce(&ShapeDesc) -> Result<Shape, ShapeError>) -> Result<&Shape, ShapeError> {
        match &self.0 {
            Source::Built(shape) => Ok(shape),
            Source::Described(source) => {
                let finish = |shape: Shape| match source.is_decomposed {
                    true => shape.for_dynamic_body(DynamicMeshStrategy::Decompose),
                    false => Ok(shape),
                };
                source.built.get_or_init(|| build(&source.desc).and_then(finish)).as_ref().map_err(Clone::clone)
            }
        }
    }
}

/// Any shape of the engine: a compound, a rounded box, or a mesh with materials.
impl From<ShapeDesc> for Collider {
    fn from(desc: ShapeDesc) -> Self {
        Self::described(desc, false)
    }
}

/// A shape that is already built, or was loaded from cooked bytes.
impl From<Shape> for Collider {
    fn from(shape: Shape) -> Self {
        Self(Source::Built(shape))
    }
}
