//! What a pair keeps from one search to the next.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::{Convex, Transform};

/// Where the last search of a pair ended. Any value is safe, and zero says nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(16))] // A copy in overlapping pieces would stall the next read.
pub struct PairCache {
    normal: [i16; 3],
    corners: [[u8; 2]; 3],
    count: u16,
    /// Which features of two cylinders met.
    pub(super) case: u16,
}

impl PairCache {
    /// The names of the corners that the last search ended at, one of each shape at a time.
    #[inline]
    pub(super) fn corners(&self) -> impl Iterator<Item = [u32; 2]> {
        self.corners.iter().take(usize::from(self.count)).map(|names| names.map(u32::from))
    }

    /// Keeps a corner of each shape, up to three times, if their names fit.
    #[inline]
    pub(super) fn add_corners(&mut self, names: [u32; 2]) {
        if let [Ok(first), Ok(second)] = names.map(u8::try_from) {
            self.corners[usize::from(self.count)] = [first, second];
            self.count += 1;
        }
    }

    /// A direction of any length to start from.
    #[inline]
    pub(super) fn guess(&self, first: &Convex, second: &Convex, place: &Transform, otherwise: Option<Vec3>) -> Vec3 {
        match self.normal {
            [0, 0, 0] => otherwise.unwrap_or_else(|| place.point(second.center) - first.center),
            [x, y, z] => Vec3::new(x.into(), y.into(), z.into()),
        }
    }

    #[inline]
    pub(super) fn with_normal(normal: Vec3) -> Self {
        let part = |part: f32| (part * 32_000.0) as i32 as i16;
        Self { normal: [part(normal.x), part(normal.y), part(normal.z)], ..Self::default() }
    }
}
