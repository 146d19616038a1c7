//! Queries on two convex shapes.
//!
//! Every shape is a convex *core* grown by a radius, so a sphere's core is a point and a capsule's is a segment. The
//! routines work on the cores and subtract the radii afterwards. A *gap* is between cores, a *separation* is between
//! surfaces, and both are negative in an overlap.
//!
//! A contact takes two stages, and `narrow_phase` picks the routine for each:
//!
//! ```text
//! 1. closest points   sphere_capsule, cylinder    closed forms
//!                     box_box                     separating axis test
//!                     gjk, simplex, epa           any other pair
//! 2. manifold         face_contact, clip          two faces, clipped against each other
//!                     edge_contact                two edges side by side
//!                     reduce                      the best four points of many
//! ```
//!
//! [`wide`] does both stages for many pairs at once.

mod box_box;
mod cache;
mod cast;
mod clip;
mod cylinder;
mod edge_contact;
mod epa;
mod face_contact;
mod gjk;
mod narrow_phase;
mod query;
mod reduce;
mod rounded_core;
mod simplex;
mod sphere_capsule;
mod support_face;
mod swept_triangle;
pub mod wide;

pub use cache::PairCache;
pub use cast::{ShapeHit, cast_ray, cast_shape};
pub use gjk::ClosestPoints;
pub use narrow_phase::NarrowPhase;
pub use query::{Proximity, closest_point, distance, intersects, manifold, penetration, proximity};
pub use rounded_core::Facet;
pub(crate) use rounded_core::{NO_ID, RoundedCore, largest_axis};
pub(crate) use sphere_capsule::cuboid_and_point;
pub(crate) use support_face::SupportFace;
