//! Collision geometry for the Drystone physics engine, usable alone.
//!
//! A convex shape is a [`Convex`], or anything else that implements [`SupportMap`]. Two of them have a [`proximity`]
//! (their [`distance`] or [`penetration`]) and a [`manifold`](fn@manifold), and each takes [`cast_ray`] and
//! [`cast_shape`]. [`TriMesh`] and [`Heightfield`] are surfaces, [`Hull`] builds convex hulls, and [`Bvh`] is a tree of
//! boxes.
//!
//! A [`Transform`] puts the second shape of a pair in the first one's frame, where all results are. Normals point from
//! the first shape to the second. Tolerances follow the smaller shape's size; each query states its own.
#![forbid(unsafe_code)]

pub use glam;

mod aabb;
pub use aabb::Aabb;

mod manifold;
pub use manifold::{ContactPoint, Manifold};

mod pose;
pub use pose::{Pose, Transform};

mod ray;
pub use ray::{Ray, RayHit};

mod triangle;
pub use triangle::{EdgeKind, Triangle};

mod bvh;
pub use bvh::{Bvh, BvhItem, InvalidStructure, Neighborhood};

mod heightfield;
pub use heightfield::{Heightfield, HeightfieldError};

mod trimesh;
pub use trimesh::{MeshError, TriMesh};

mod sweep;
mod tolerances;

#[doc(hidden)]
pub mod cook;
#[doc(hidden)]
pub mod cow_vec;
#[doc(hidden)]
pub mod math;
#[doc(hidden)]
pub mod simd;

mod hull;
pub use hull::{Hull, HullEdge, HullError, HullPlane};

mod mass;
pub use mass::MassProperties;
#[doc(hidden)]
pub use mass::Moments;

mod convex;
pub use convex::{Convex, ConvexError, SupportMap};
#[doc(hidden)]
pub use convex::{ConvexCore, Frustum, Polytope, TaperedCapsule};

mod pair;
#[doc(hidden)]
pub use pair::{ClosestPoints, Facet, NarrowPhase, PairCache, wide};
pub use pair::{
    Proximity, ShapeHit, cast_ray, cast_shape, closest_point, distance, intersects, manifold, penetration, proximity,
};

mod decompose;
pub use decompose::{DecomposeError, DecomposeOptions, Decomposition, decompose};

/// Whether this is a debug build, for the crates that the workspace compiles without debug assertions.
#[doc(hidden)]
pub const DEBUG_CHECKS: bool = cfg!(debug_assertions);
