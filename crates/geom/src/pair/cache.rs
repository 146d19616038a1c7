//! The warm start of a pair's closest-point search: the last normal and the last simplex, in 16 bytes.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::{Convex, Transform};

/// Fits a component of a unit vector into an `i16`, with room for rounding.
const NORMAL_SCALE: f32 = 32_000.0;

/// Where the last search of a pair ended. Any value is safe, and all zeros means that nothing is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(16))] // It is copied as one register. A copy in pieces would stall the next read.
pub struct PairCache {
    /// In fixed point, scaled by [`NORMAL_SCALE`].
    normal: [i16; 3],
    /// For each vertex of the simplex, the id of a vertex of each shape.
    corners: [[u8; 2]; 3],
    /// How many of those are in use.
    count: u16,
    /// For two cylinders, the index of the pair of features that was closest.
    pub(super) features: u16,
}

impl PairCache {
    /// The vertex ids of the last simplex, as one of each shape for each of its vertices.
    #[inline]
    pub(super) fn corners(&self) -> impl Iterator<Item = [u32; 2]> {
        self.corners.iter().take(usize::from(self.count)).map(|ids| ids.map(u32::from))
    }

    /// Stores a vertex of the simplex, if its ids fit in a byte each. There is room for three.
    #[inline]
    pub(super) fn add_corners(&mut self, ids: [u32; 2]) {
        if let [Ok(first), Ok(second)] = ids.map(u8::try_from) {
            self.corners[usize::from(self.count)] = [first, second];
            self.count += 1;
        }
    }

    /// The last normal, at any length, or zero.
    #[inline]
    pub(super) fn normal(&self) -> Vec3 {
        Vec3::new(self.normal[0].into(), self.normal[1].into(), self.normal[2].into())
    }

    /// A direction of any length to start from.
    #[inline]
    pub(super) fn guess(&self, first: &Convex, second: &Convex, place: &Transform, otherwise: Option<Vec3>) -> Vec3 {
        match self.normal {
            [0, 0, 0] => otherwise.unwrap_or_else(|| place.point(second.center) - first.center),
            _ => self.normal(),
        }
    }

    #[inline]
    pub(super) fn with_normal(normal: Vec3) -> Self {
        let part = |part: f32| (part * NORMAL_SCALE) as i32 as i16;
        Self { normal: [part(normal.x), part(normal.y), part(normal.z)], ..Self::default() }
    }
}
