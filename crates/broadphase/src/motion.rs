//! Boxes that move in a straight line during an update, and the test of whether two of them meet.
//!
//! The swept boxes of fast bodies overlap even when the bodies fly side by side. Two boxes really meet only if they
//! overlap at one and the same time `t` in `[0, 1]`. Each of the six gaps between a low face and the other box's high
//! face is linear in `t`, so it is closed during one interval, and the six intervals must have a point in common.

use drystone_geom::Aabb;
use drystone_geom::math::Bounded;
use glam::Vec3;

/// A box at the start and at the end of its travel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MovingBox {
    pub(crate) start: Aabb,
    pub(crate) end: Aabb,
}

impl MovingBox {
    /// The box that sweeps out `swept` as it moves by `travel`.
    #[inline(always)]
    pub(crate) fn new(swept: Aabb, travel: Vec3) -> Self {
        let (back, forth) = (travel.min(Vec3::ZERO), travel.max(Vec3::ZERO));
        Self {
            start: Aabb::new(swept.min - back, swept.max - forth),
            end: Aabb::new(swept.min + forth, swept.max + back),
        }
    }

    /// The low faces and then the high ones at the start, and the same at the end.
    #[inline(always)]
    pub(crate) fn faces(&self) -> [f32; 12] {
        bytemuck::cast([self.start.min, self.start.max, self.end.min, self.end.max])
    }

    #[inline]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let (mut enter, mut exit) = (0.0f32, 1.0f32);
        for (low, high) in [(self, other), (other, self)] {
            let (start, end) = (low.start.min - high.start.max, low.end.min - high.end.max);
            if (start.cmpgt(Vec3::ZERO) & end.cmpgt(Vec3::ZERO)).any() {
                return false;
            }
            for axis in 0..3 {
                let crossing = start[axis] / (start[axis] - end[axis]);
                enter = if start[axis] > 0.0 { crossing } else { 0.0 }.at_least(enter);
                exit = if end[axis] > 0.0 { crossing } else { 1.0 }.at_most(exit);
            }
        }
        enter <= exit
    }
}
