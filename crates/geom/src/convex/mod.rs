//! Convex shapes, one at a time.

mod float4;
mod merged_faces;
mod point;
mod polytope;
mod ray;
mod revolved;
mod shape;
mod support;

pub(crate) use float4::{Float4, Vec3x4};
pub(crate) use merged_faces::MergedFace;
pub use polytope::Polytope;
pub(crate) use revolved::outward;
pub use revolved::{Frustum, TaperedCapsule};
pub use shape::{Convex, ConvexCore, ConvexError};
pub use support::SupportMap;
pub(crate) use support::face_toward;
