//! The leaves that every shape is made of, and their places in a compound.

use std::sync::Arc;

use drystone_geom::math::Bounded;
use drystone_geom::{Aabb, Convex, ConvexCore, Heightfield, Moments, Transform, TriMesh};
use glam::Vec3;

use super::trie::Summarize;
use crate::HeightfieldMaterial;

/// A shape that has no children, with every scale already applied.
#[derive(Clone, Debug)]
pub(crate) enum Leaf {
    Convex(Convex),
    Mesh(Arc<TriMesh>),
    Heightfield(Arc<Heightfield>),
    /// The half-space y ≤ 0.
    Plane,
}

impl Leaf {
    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Convex(convex) => convex.bounds(),
            Self::Mesh(mesh) => mesh.bounds(),
            Self::Heightfield(field) => field.bounds(),
            Self::Plane => self.bounds_at(&Transform::IDENTITY),
        }
    }

    #[inline]
    pub fn bounds_at(&self, place: &Transform) -> Aabb {
        match self {
            Self::Convex(convex) => convex.bounds_at(place),
            Self::Mesh(mesh) => mesh.bounds().transformed(place),
            Self::Heightfield(field) => field.bounds().transformed(place),
            Self::Plane => {
                let (normal, mut bounds) = (place.basis.y_axis, Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY));
                if let Some(axis) = (0..3).find(|axis| normal[(axis + 1) % 3] == 0.0 && normal[(axis + 2) % 3] == 0.0) {
                    let corner = if normal[axis] > 0.0 { &mut bounds.max } else { &mut bounds.min };
                    corner[axis] = place.origin[axis];
                }
                bounds
            }
        }
    }

    pub fn reach(&self, about: Vec3) -> f32 {
        match self {
            Self::Convex(convex) => convex.reach(about),
            Self::Mesh(_) | Self::Heightfield(_) => farthest_corner(&self.bounds(), about),
            Self::Plane => f32::INFINITY,
        }
    }

    /// About the heap memory that it holds, shared or not.
    pub fn memory_bytes(&self) -> usize {
        match self {
            Self::Convex(convex) => match convex.core() {
                ConvexCore::Hull(polytope) => 600 + 80 * polytope.hull().edges().len(),
                _ => 0,
            },
            Self::Mesh(mesh) => mesh.memory_bytes(),
            Self::Heightfield(field) => field.memory_bytes(),
            Self::Plane => 0,
        }
    }

    pub fn thickness(&self) -> f32 {
        match self {
            Self::Convex(convex) => convex.thickness(),
            Self::Mesh(_) | Self::Heightfield(_) => 0.0,
            Self::Plane => f32::INFINITY,
        }
    }
}

pub(super) fn farthest_corner(bounds: &Aabb, point: Vec3) -> f32 {
    (point - bounds.min).max(bounds.max - point).length()
}

/// A leaf in its place. All but the leaf itself is in the whole shape's frame.
#[derive(Clone, Debug)]
pub(crate) struct ShapePart {
    pub leaf: Leaf,
    pub transform: Transform,
    pub bounds: Aabb,
    pub moments: Moments,
    pub key: u32,
    /// The outermost compound's child that it comes from: its index, or in a mutable compound its first key.
    pub owner: u32,
    pub user_data: u32,
    pub materials: Option<Arc<[HeightfieldMaterial]>>,
}

impl ShapePart {
    pub fn moved(&self, by: &Transform) -> Self {
        let transform = *by * self.transform;
        Self {
            transform,
            bounds: self.leaf.bounds_at(&transform),
            moments: self.moments.transformed(by),
            ..self.clone()
        }
    }

    pub fn totals(&self) -> Totals {
        let (thickness, convex_parts) = (self.leaf.thickness(), usize::from(matches!(self.leaf, Leaf::Convex(_))));
        Totals { bounds: self.bounds, moments: self.moments, thickness, convex_parts }
    }
}

/// What some parts come to together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Totals {
    pub bounds: Aabb,
    pub moments: Moments,
    /// Of the thinnest.
    pub thickness: f32,
    pub convex_parts: usize,
}

impl Totals {
    pub const NONE: Self =
        Self { bounds: Aabb::EMPTY, moments: Moments::ZERO, thickness: f32::INFINITY, convex_parts: 0 };

    pub fn and(&self, other: &Self) -> Self {
        Self {
            bounds: self.bounds.union(&other.bounds),
            moments: self.moments + other.moments,
            thickness: self.thickness.at_most(other.thickness),
            convex_parts: self.convex_parts + other.convex_parts,
        }
    }
}

impl Summarize for Arc<ShapePart> {
    type Summary = Totals;

    fn summary(&self) -> Totals {
        self.totals()
    }

    fn combine(low: &Totals, high: &Totals) -> Totals {
        low.and(high)
    }
}
