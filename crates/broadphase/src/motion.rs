//! Boxes that move in a straight line during an update, and the test of whether two of them meet.
//!
//! The swept boxes of fast bodies overlap even when the bodies fly side by side. Two boxes really meet only if they
//! overlap at one and the same time `t` in `[0, 1]`. Each of the six gaps between a low face and the other box's high
//! face is linear in `t`, so it is closed during one interval, and the six intervals must have a point in common.

use drystone_geom::Aabb;
use drystone_geom::math::Bounded;
use glam::{Vec3, Vec3A};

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

    #[inline(always)]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let (mut enter, mut exit, mut is_apart) = (Vec3A::ZERO, Vec3A::ONE, false);
        for (low, high) in [(self, other), (other, self)] {
            let start = Vec3A::from(low.start.min) - Vec3A::from(high.start.max);
            let end = Vec3A::from(low.end.min) - Vec3A::from(high.end.max);
            let (starts_open, ends_open, crossing) =
                (start.cmpgt(Vec3A::ZERO), end.cmpgt(Vec3A::ZERO), start / (start - end));
            is_apart |= (starts_open & ends_open).any();
            enter = Vec3A::select(starts_open & crossing.cmpgt(enter), crossing, enter);
            exit = Vec3A::select(ends_open & crossing.cmplt(exit), crossing, exit);
        }
        !is_apart & enter.cmple(Vec3A::splat(exit.x.at_most(exit.y).at_most(exit.z))).all()
    }
}
