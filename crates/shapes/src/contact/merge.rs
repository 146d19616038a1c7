//! Merges the contacts of many triangles into a few patches, by clustering their normals.
//!
//! The deepest contact that is left starts a patch, and gives it its normal and its triangle. Every contact with the
//! same material and nearly that normal joins it, and their points are reduced to four.

use drystone_geom::math::Bounded;
use drystone_geom::{ContactPoint, ConvexCore, Manifold, NarrowPhase};
use glam::Vec3;

use super::ShapePatch;
use super::candidates::{CandidateTriangle, MovingConvex};
use crate::tolerances::{PATCH_COSINE, ROLLING_PATCH_COSINE, TIE_BREAK_DIRECTION};

/// The half of a feature id that names the triangle's vertex or edge. It is 0 for a point inside the triangle.
const TRIANGLE_FEATURE: u32 = 0xffff;

/// The bits of that half that tell a triangle's vertices apart. The triangle's own id goes above them.
const VERTEX_BITS: u32 = 2;

#[derive(Clone, Copy, Debug)]
struct TriangleContact {
    manifold: Manifold,
    /// Its least separation, taken after the step if the shape is moving away.
    separation: f32,
    triangle: u32,
    material: Option<u8>,
}

#[derive(Debug, Default)]
pub(super) struct PatchMerger {
    found: Vec<TriangleContact>,
    points: Vec<ContactPoint>,
}

impl PatchMerger {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    #[inline]
    pub fn add(&mut self, manifold: &mut Manifold, candidate: &CandidateTriangle, travel: Vec3) {
        // A point on a triangle's edge gets that triangle's id. A vertex of the convex shape does not, so that it keeps
        // its feature id, and its warm start, as it slides from one triangle to the next.
        for point in manifold.points_mut().iter_mut().filter(|point| point.feature & TRIANGLE_FEATURE != 0) {
            point.feature += (candidate.id & (TRIANGLE_FEATURE >> VERTEX_BITS)) << VERTEX_BITS;
        }
        let separation = manifold.least_separation() + travel.dot(manifold.normal).at_least(0.0);
        self.found.push(TriangleContact {
            manifold: *manifold,
            separation,
            triangle: candidate.id,
            material: candidate.material,
        });
    }

    /// Empties itself into patches, which are measured from the ground's origin.
    pub fn finish(&mut self, mover: &MovingConvex, narrow: &mut NarrowPhase, patches: &mut Vec<ShapePatch>) {
        let MovingConvex { shape, place, origin, motion, lip, .. } = mover;
        let Self { found, points } = self;
        while !found.is_empty() {
            let deepest = (1..found.len())
                .fold(0, |best, at| if found[at].separation < found[best].separation { at } else { best });
            let TriangleContact { mut manifold, triangle, material, .. } = found.swap_remove(deepest);
            let cosine = if manifold.rolling_radii[1] > 0.0 { ROLLING_PATCH_COSINE } else { PATCH_COSINE };
            points.clear();
            found.retain(|other| {
                let agrees = other.material == material && other.manifold.normal.dot(manifold.normal) >= cosine;
                if agrees {
                    points.extend_from_slice(other.manifold.points());
                }
                !agrees
            });
            if !points.is_empty() && !matches!(shape.core(), ConvexCore::Point) {
                points.extend_from_slice(manifold.points());
                // Near ties go to the earlier point, which should be the shape's own corner.
                let mut corners = 0;
                for at in 0..points.len() {
                    if points[at].feature & TRIANGLE_FEATURE == 0 {
                        points.swap(corners, at);
                        corners += 1;
                    }
                }
                manifold = Manifold::new(manifold.normal, manifold.rolling_radii);
                // A point that this step's turn cannot bring down must not displace one that carries load.
                let (steady, clear) = (place.vector(TIE_BREAK_DIRECTION), lip + motion.swing(manifold.normal));
                narrow.merge(&mut manifold, points, steady, shape.outer_radius(), clear);
            }
            for point in manifold.points_mut() {
                point.position += *origin;
            }
            patches.push(ShapePatch { triangle: Some(triangle), material, ..ShapePatch::new(manifold) });
        }
    }
}
