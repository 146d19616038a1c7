//! From the contacts of many triangles to a few patches.

use drystone_geom::math::Bounded;
use drystone_geom::{ContactPoint, ConvexCore, Manifold, NarrowPhase};
use glam::Vec3;

use super::ShapePatch;
use super::near::{Mover, Near};

/// Contacts whose normals are within 5° share a patch.
const AGREEING_COSINE: f32 = 0.996;

/// For a shape that rolls, within 0.3°: it would rock in a shallow valley if only one side's normal held it.
const ROLLING_COSINE: f32 = 0.999_986;

#[derive(Clone, Copy, Debug)]
struct Found {
    manifold: Manifold,
    /// The least, after the step if the shape is leaving. A patch takes the normal of its deepest contact.
    separation: f32,
    material: Option<u8>,
}

#[derive(Debug, Default)]
pub(super) struct Merger {
    found: Vec<Found>,
    points: Vec<ContactPoint>,
}

impl Merger {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    #[inline]
    pub fn add(&mut self, manifold: &mut Manifold, near: &Near, travel: Vec3) {
        // A corner of the convex shape keeps its name from one triangle to the next.
        for point in manifold.points_mut().iter_mut().filter(|point| point.feature & 0xffff != 0) {
            point.feature += (near.id & 0x3fff) << 2;
        }
        let separation = manifold.least_separation() + travel.dot(manifold.normal).at_least(0.0);
        self.found.push(Found { manifold: *manifold, separation, material: near.material });
    }

    /// Empties itself into patches, which are measured from the ground's origin.
    pub fn finish(&mut self, mover: &Mover, narrow: &mut NarrowPhase, patches: &mut Vec<ShapePatch>) {
        let Mover { shape, place, origin, drift, lip, .. } = mover;
        let Self { found, points } = self;
        while !found.is_empty() {
            let deepest = (1..found.len())
                .fold(0, |best, at| if found[at].separation < found[best].separation { at } else { best });
            let Found { mut manifold, material, .. } = found.swap_remove(deepest);
            let cosine = if manifold.rolling_radii[1] > 0.0 { ROLLING_COSINE } else { AGREEING_COSINE };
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
                    if points[at].feature & 0xffff == 0 {
                        points.swap(corners, at);
                        corners += 1;
                    }
                }
                manifold = Manifold::new(manifold.normal, manifold.rolling_radii);
                // A point that this step's turn cannot bring down must not displace one that carries load.
                let (steady, clear) = (place.vector(Vec3::new(0.81, 0.31, 0.49)), lip + drift.swing(manifold.normal));
                narrow.merge(&mut manifold, points, steady, shape.outer_radius(), clear);
            }
            for point in manifold.points_mut() {
                point.position += *origin;
            }
            patches.push(ShapePatch { material, ..ShapePatch::new(manifold) });
        }
    }
}
