//! The prism that a triangle sweeps out in a straight move: the Minkowski sum of the triangle and a segment.

use glam::Vec3;

use super::rounded_core::{Facet, RoundedCore, SupportPoint};
use super::support_face::SupportFace;

/// A triangle at every place along a straight move. A shape meets it if the shape, moved the other way, would meet the
/// triangle.
pub(super) struct SweptTriangle<'a> {
    pub facet: &'a Facet,
    pub shift: Vec3,
}

impl RoundedCore for SweptTriangle<'_> {
    #[inline(always)]
    fn support_point(&self, direction: Vec3) -> SupportPoint {
        let SupportPoint { position, id } = self.facet.support_point(direction);
        if self.shift.dot(direction) > 0.0 {
            SupportPoint { position: position + self.shift, id: id + 3 }
        } else {
            SupportPoint { position, id }
        }
    }

    #[inline]
    fn convex_radius(&self) -> f32 {
        0.0
    }

    /// It is only ever searched, and makes no manifold.
    fn face(&self, _: Vec3, _: u32, _: &mut SupportFace) {}
}
