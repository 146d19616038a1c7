//! Contacts between two shapes, for the world's narrow phase.
//!
//! Contacts are *speculative*: they are made before the shapes touch, with a positive separation, and the solver lets
//! that gap close but no further. The solver treats a contact as an infinite plane for the whole step. Much of this
//! module sees to it that such a plane never stops a shape that would have missed, and never pushes along a normal that
//! the exposed surface does not have.
//!
//! ```text
//! collide                   splits compounds into pairs of parts
//! ├─ convex                 a convex part against another, or against a plane
//! │  ├─ near_miss           lets a round shape pass close by another
//! │  ├─ seam                hides the seams between flush shapes
//! │  └─ anti_rocking        steadies a small shape on a large round one
//! ├─ mesh                   a convex part against a mesh or a heightfield
//! │  ├─ nearby              keeps a shape's triangles from step to step
//! │  ├─ midphase            culls the triangles that are out of reach
//! │  ├─ candidates          tests the rest against their planes, and clips a face to them
//! │  ├─ ghost               removes ghost contacts on internal edges
//! │  └─ merge               merges the triangles' contacts into patches
//! ├─ linear_motion          moves a fast pair along a line to where it hits
//! └─ arc_motion             does so along arcs for a pair that turns fast
//!    └─ rigid_motion        takes that patch back to the present
//!
//! wide                      collide for many pairs of simple shapes at once
//! hidden                    after collide: patches that a neighbour's face hides
//! time_of_impact            after the solver: continuous collision detection
//! ```
//!
//! Times are in steps, and velocities are distances and angles per step. Three words are used throughout:
//!
//! - The *lip* is the height of the highest step between two surfaces that still counts as flush.
//! - A shape *grazes* a plane if it sinks no deeper than the lip below it during the step.
//! - A pair's *allowance* is how far its shapes may move relative to each other before its contacts must be found
//!   again.

mod anti_rocking;
mod arc_motion;
mod candidates;
mod collide;
mod convex;
mod ghost;
mod hidden;
mod linear_motion;
mod merge;
mod mesh;
mod midphase;
mod near_miss;
mod nearby;
mod overlap;
mod query;
mod rigid_motion;
mod seam;
mod time_of_impact;
mod wide;

pub use collide::{collide, prefetch_ground, routine_of};
pub use drystone_geom::PairCache;
pub use hidden::{Exposure, closing_time, exposure, part_extent};
pub use nearby::{NearbyTriangles, collide_nearby};
pub use overlap::overlaps;
pub use query::{PairQuery, ShapePatch};
pub use rigid_motion::rewind_patch;
pub use time_of_impact::{Sweep, time_of_impact};
pub use wide::{LaneResult, LaneSide, Path, collide_lanes, lane_shapes};

use drystone_geom::simd::Cpu;
use drystone_geom::{Aabb, NarrowPhase, Triangle};
use glam::Vec3;

use crate::compound::Leaf;

/// The buffers that one thread's contact routines reuse.
#[derive(Debug, Default)]
pub struct CollideScratch {
    narrow: NarrowPhase,
    mesh: mesh::MeshContacts,
    midphase: midphase::Midphase,
}

impl CollideScratch {
    /// Empty buffers, for routines that use this instruction set.
    pub fn new(cpu: Cpu) -> Self {
        Self { midphase: midphase::Midphase::new(cpu), ..Self::default() }
    }
}

/// Whether `test` holds for a triangle of a mesh or a heightfield whose bounds meet a box.
#[inline]
fn any_triangle(leaf: &Leaf, bounds: &Aabb, test: impl FnMut(&Triangle) -> bool) -> bool {
    match leaf {
        Leaf::Mesh(mesh) => mesh.any_triangle(bounds, test),
        Leaf::Heightfield(field) => field.any_triangle(bounds, test),
        Leaf::Convex(_) | Leaf::Plane => false,
    }
}

/// As [`any_triangle`], but `test` gets only each triangle's vertices, and a key by which to fetch the rest.
#[inline]
fn any_triangle_vertices(leaf: &Leaf, bounds: &Aabb, test: impl FnMut([Vec3; 3], [u32; 2]) -> bool) -> bool {
    match leaf {
        Leaf::Mesh(mesh) => mesh.any_triangle_vertices(bounds, test),
        Leaf::Heightfield(field) => field.any_triangle_vertices(bounds, test),
        Leaf::Convex(_) | Leaf::Plane => false,
    }
}
