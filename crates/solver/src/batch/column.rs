//! Names for the columns of the rows of eight numbers that kernels gather.
//!
//! ```text
//! column           0  1  2            3               4  5  6         7
//! pose             wrapped centre     unused          rotation x y z  w
//! displacement     shift              LOAD            turn x y z      w
//! velocity         linear             INVERSE_MASS    angular         LINEAR_LOCKS
//! force            force              GRAVITY_SCALE   torque          unused
//! moments          inverse moments    ANGULAR_LOCKS   axes x y z      w
//! world inertia    xx yy zz           xy              xz yz, inverse mass, thickness
//! ```

use std::ops::Range;

use drystone_geom::simd::{Isa, Wide, WideQuat, WideSym3, WideVec3};

pub(crate) const LINEAR: Range<usize> = 0..3;
pub(crate) const ANGULAR: Range<usize> = 4..7;
pub(crate) const ROTATION: Range<usize> = 4..8;
pub(crate) const INVERSE_MASS: usize = 3;
pub(crate) const LINEAR_LOCKS: usize = 7;
pub(crate) const GRAVITY_SCALE: usize = 3;
pub(crate) const ANGULAR_LOCKS: usize = 3;
pub(crate) const INVERSE_MOMENTS: Range<usize> = 0..3;
/// The inverse inertia and the inverse mass in a row of world inertias.
pub(crate) const WORLD_INVERSES: Range<usize> = 0..7;
/// Where the position pass sums a body's normal impulses.
pub(crate) const LOAD: usize = 3;

/// The linear part of a velocity, a force or a displacement.
#[inline(always)]
pub(crate) fn linear<I: Isa>([x, y, z, ..]: [Wide<I>; 8]) -> WideVec3<I> {
    WideVec3::new(x, y, z)
}

/// The angular part of a velocity, or the torque of a force.
#[inline(always)]
pub(crate) fn angular<I: Isa>([.., x, y, z, _]: [Wide<I>; 8]) -> WideVec3<I> {
    WideVec3::new(x, y, z)
}

/// The rotation of a pose or a displacement, or the principal axes of a row of moments.
#[inline(always)]
pub(crate) fn rotation<I: Isa>([.., x, y, z, w]: [Wide<I>; 8]) -> WideQuat<I> {
    WideQuat::new(x, y, z, w)
}

/// The inverse inertia of a row of world inertias.
#[inline(always)]
pub(crate) fn inverse_inertia<I: Isa>([xx, yy, zz, xy, xz, yz, ..]: [Wide<I>; 8]) -> WideSym3<I> {
    WideSym3::new([xx, yy, zz, xy, xz, yz])
}

/// From the centre of the first pose to that of the second, as wrapped integers.
#[inline(always)]
pub(crate) fn wrapped_offset<I: Isa>([ax, ay, az, ..]: [Wide<I>; 8], [bx, by, bz, ..]: [Wide<I>; 8]) -> [Wide<I>; 3] {
    [bx.integer_sub(ax), by.integer_sub(ay), bz.integer_sub(az)]
}

/// How two poses have turned since they had the two rotations in the row `then`.
#[inline(always)]
pub(crate) fn turns_since<I: Isa>([a, b]: [[Wide<I>; 8]; 2], then: [Wide<I>; 8]) -> [WideQuat<I>; 2] {
    let [x, y, z, w, ..] = then;
    [rotation(a) * WideQuat::new(x, y, z, w).conjugate(), rotation(b) * rotation(then).conjugate()]
}
