//! Four points side by side. A wheel meets about that many triangles, so this width is fixed, and needs no choice of
//! instruction set. Every operation works lane by lane, and has the same bits on every platform.

use glam::{BVec4A, Vec3, Vec4};

pub const LANES: usize = 4;

/// The X, Y and Z of each lane.
pub type Points = [Vec4; 3];

#[inline(always)]
pub fn set_lane(points: &mut Points, lane: usize, point: Vec3) {
    (points[0][lane], points[1][lane], points[2][lane]) = point.into();
}

#[inline(always)]
pub fn lane_of([x, y, z]: &Points, lane: usize) -> Vec3 {
    Vec3::new(x[lane], y[lane], z[lane])
}

/// The places of a mask's set bits.
#[inline(always)]
pub fn set_lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES)?;
        mask &= mask - 1;
        Some(lane)
    })
}

#[inline(always)]
pub fn minus(a: &Points, b: &Points) -> Points {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub fn dot(a: &Points, b: &Points) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub fn root(value: Vec4) -> Vec4 {
    value.map(f32::sqrt)
}

/// Unlike `Vec4::min`, this treats NaN alike everywhere: it gives `b`.
#[inline(always)]
pub fn least(a: Vec4, b: Vec4) -> Vec4 {
    Vec4::select(a.cmplt(b), a, b)
}

#[inline(always)]
pub fn most(a: Vec4, b: Vec4) -> Vec4 {
    Vec4::select(a.cmpgt(b), a, b)
}

/// In each lane, the one whose first number is less.
#[inline(always)]
pub fn nearer(a: Points, b: Points) -> Points {
    let is_b = b[0].cmplt(a[0]);
    [Vec4::select(is_b, b[0], a[0]), Vec4::select(is_b, b[1], a[1]), Vec4::select(is_b, b[2], a[2])]
}

/// Whether, seen from above, a point is on an edge or to its left.
#[inline(always)]
pub fn is_left_of(from: &Points, to: &Points, x: Vec4, z: Vec4) -> BVec4A {
    ((to[2] - from[2]) * (x - from[0])).cmpge((to[0] - from[0]) * (z - from[2]))
}
