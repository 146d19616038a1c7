//! Contacts between two shapes, for the world's narrow phase.

mod arc;
mod collide;
mod convex;
mod dome;
mod drift;
mod ghost;
mod hidden;
mod impact;
mod merge;
mod near;
mod overlap;
mod query;
mod rotor;
mod seam;
mod sieve;
mod surface;

pub use collide::collide;
pub use drystone_geom::PairCache;
pub use hidden::{Exposure, closing_time, exposure, part_extent};
pub use impact::{Sweep, time_of_impact};
pub use overlap::overlaps;
pub use query::{PairQuery, ShapePatch};
pub use rotor::rewind_patch;

use drystone_geom::simd::Cpu;
use drystone_geom::{Aabb, NarrowPhase, Triangle};
use glam::Vec3;

use crate::compound::Leaf;

/// The buffers that one thread's contact routines reuse.
#[derive(Debug, Default)]
pub struct CollideScratch {
    narrow: NarrowPhase,
    surface: surface::Surface,
    sieve: sieve::Sieve,
}

impl CollideScratch {
    /// Empty buffers, for routines that use this instruction set.
    pub fn new(cpu: Cpu) -> Self {
        Self { sieve: sieve::Sieve::new(cpu), ..Self::default() }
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

/// The same with only each triangle's vertices, and a key to the rest.
#[inline]
fn any_triangle_vertices(leaf: &Leaf, bounds: &Aabb, test: impl FnMut([Vec3; 3], [u32; 2]) -> bool) -> bool {
    match leaf {
        Leaf::Mesh(mesh) => mesh.any_triangle_vertices(bounds, test),
        Leaf::Heightfield(field) => field.any_triangle_vertices(bounds, test),
        Leaf::Convex(_) | Leaf::Plane => false,
    }
}
