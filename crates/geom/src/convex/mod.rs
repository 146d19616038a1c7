//! Convex shapes, one at a time.

mod flats;
mod four;
mod lathe;
mod point;
mod polytope;
mod ray;
mod shape;
mod support;

pub(crate) use flats::Flat;
pub(crate) use four::{Four, FourVec3};
pub(crate) use lathe::outward;
pub use lathe::{Frustum, Spindle};
pub use polytope::Polytope;
pub(crate) use shape::PARALLEL_COSINE;
pub use shape::{Convex, ConvexCore, ConvexError};
pub use support::SupportMap;
pub(crate) use support::face_toward;
