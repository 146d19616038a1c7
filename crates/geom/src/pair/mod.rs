//! Queries on two convex shapes.

mod cache;
mod cast;
mod clip;
mod cuboids;
mod drum;
mod edges;
mod epa;
mod face;
mod faces;
mod gjk;
mod narrow;
mod query;
mod reduce;
mod round;
mod simplex;
mod solid;
mod swept;

pub use cache::PairCache;
pub use cast::{ShapeHit, cast_ray, cast_shape};
pub(crate) use face::Face;
pub use gjk::ClosestPoints;
pub use narrow::NarrowPhase;
pub use query::{Proximity, closest_point, distance, intersects, manifold, penetration, proximity};
pub(crate) use round::cuboid_and_point;
pub use solid::Facet;
pub(crate) use solid::{Solid, UNNAMED, largest_axis};
