//! The prism that a triangle sweeps out.

use glam::Vec3;

use super::face::Face;
use super::solid::{Corner, Facet, Solid};

/// A triangle at every place along a straight move. A shape meets it if the shape, moved the other way, would meet the
/// triangle.
pub(super) struct Swept<'a> {
    pub facet: &'a Facet,
    pub shift: Vec3,
}

impl Solid for Swept<'_> {
    #[inline(always)]
    fn corner(&self, direction: Vec3) -> Corner {
        let Corner { position, name } = self.facet.corner(direction);
        if self.shift.dot(direction) > 0.0 {
            Corner { position: position + self.shift, name: name + 3 }
        } else {
            Corner { position, name }
        }
    }

    #[inline]
    fn rounding(&self) -> f32 {
        0.0
    }

    /// It is only ever searched, and makes no manifold.
    fn face(&self, _: Vec3, _: u32, _: &mut Face) {}
}
