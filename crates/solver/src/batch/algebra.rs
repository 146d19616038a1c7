//! Small pieces of wide arithmetic that several kernels use.

use drystone_geom::simd::{Isa, Lanes, Mask, Wide, WideSym3, WideVec3};
use glam::Vec3;

use crate::body::WRAPPED_UNIT;
use crate::tolerances::{FLUSH_TO_ZERO, SINGULAR_PIVOT};

/// The change from one wrapped offset to another, in metres.
#[inline(always)]
pub(crate) fn wrapped_shift<I: Isa>(now: [Wide<I>; 3], then: [Wide<I>; 3]) -> WideVec3<I> {
    let (x, y, z) = (now[0].integer_sub(then[0]), now[1].integer_sub(then[1]), now[2].integer_sub(then[2]));
    WideVec3::new(x.integer_value(), y.integer_value(), z.integer_value()) * WRAPPED_UNIT
}

/// Zero in place of a number that is dying away, since arithmetic on subnormal ones is slow.
#[inline(always)]
pub(crate) fn flush_tiny<I: Isa>(value: Wide<I>) -> Wide<I> {
    value.abs().gt(value.constant(FLUSH_TO_ZERO)).keep(value)
}

#[inline(always)]
pub(crate) fn lane_of([x, y, z]: &[Lanes; 3], lane: usize) -> Vec3 {
    Vec3::new(x.0[lane], y.0[lane], z.0[lane])
}

/// The lanes whose bits are set, the first lowest.
#[inline(always)]
pub(crate) fn mask_of<I: Isa>(isa: I, bits: u32) -> Mask<I> {
    let mut lanes = Lanes::default();
    for lane in 0..I::LANES {
        lanes.0[lane] = (bits >> lane & 1) as f32;
    }
    isa.load(&lanes, 0).is_positive()
}

/// Two unit vectors with `first × second = normal`.
#[inline(always)]
pub(crate) fn perpendiculars<I: Isa>(WideVec3 { x, y, z }: WideVec3<I>) -> [WideVec3<I>; 2] {
    let sign = (-z).is_positive().select(z.constant(-1.0), z.constant(1.0));
    let a = -1.0 / (sign + z);
    let b = x * y * a;
    [WideVec3::new(1.0 + sign * x * x * a, sign * b, -sign * x), WideVec3::new(b, sign + y * y * a, -y)]
}

/// The inverse of a symmetric response as 11, 12 and 22. Directions that cannot move get no impulse.
#[inline(always)]
pub(crate) fn inverse_2x2<I: Isa>(k11: Wide<I>, k12: Wide<I>, k22: Wide<I>) -> [Wide<I>; 3] {
    let least = ((k11 + k22) * SINGULAR_PIVOT).at_least(f32::MIN_POSITIVE);
    let first = k11.gt(least).keep(1.0 / k11);
    let slope = k12 * first;
    let rest = k22 - slope * k12;
    let second = rest.gt(least).keep(1.0 / rest);
    [first + slope * slope * second, -(slope * second), second]
}

/// The same for three rows.
#[inline(always)]
pub(crate) fn pseudo_inverse<I: Isa>(k: WideSym3<I>) -> WideSym3<I> {
    let least = ((k.xx + k.yy + k.zz) * SINGULAR_PIVOT).at_least(f32::MIN_POSITIVE);
    let first = k.xx.gt(least).keep(1.0 / k.xx);
    let (y_by_x, z_by_x) = (k.xy * first, k.xz * first);
    let (yy, yz) = (k.yy - y_by_x * k.xy, k.yz - y_by_x * k.xz);
    let second = yy.gt(least).keep(1.0 / yy);
    let z_by_y = yz * second;
    let zz = k.zz - z_by_x * k.xz - z_by_y * yz;
    let third = zz.gt(least).keep(1.0 / zz);
    let corner = y_by_x * z_by_y - z_by_x;
    WideSym3 {
        xx: first + y_by_x * y_by_x * second + corner * corner * third,
        yy: second + z_by_y * z_by_y * third,
        zz: third,
        xy: -(y_by_x * second) - corner * z_by_y * third,
        xz: corner * third,
        yz: -(z_by_y * third),
    }
}

/// 1 for each free axis and 0 for each locked one, from a sum of 1, 2 and 4.
#[inline(always)]
pub(super) fn free_axes<I: Isa>(locks: Wide<I>) -> WideVec3<I> {
    let one = locks.constant(1.0);
    let z = locks.lt(locks.constant(4.0)).keep(one);
    let rest = locks - (1.0 - z) * 4.0;
    let y = rest.lt(locks.constant(2.0)).keep(one);
    WideVec3::new(1.0 - (rest - (1.0 - y) * 2.0), y, z)
}
