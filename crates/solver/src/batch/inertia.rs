//! Inertia in world axes, and the gyroscopic motion of a body with no torque on it.
//!
//! With `R` the principal axes, the inverse inertia is `R diag(1 / Iₖ) Rᵀ`. A free body keeps its angular momentum
//! `L = I ω`, so unless its moments are equal, `ω` changes as it turns. [`Inertia::rotate_freely`] integrates that.

use drystone_geom::simd::{Isa, Mask, Wide, WideQuat, WideSym3, WideVec3};
use glam::Vec3;

use super::algebra::free_axes;
use crate::tolerances::{MAX_SQUARED_HALF_TURN, MIN_GYROSCOPIC_RATIO, MIN_LOCKED_PIVOT};

/// One SIMD vector of inertias.
#[derive(Clone, Copy)]
pub(crate) struct Inertia<I: Isa> {
    /// The inverse principal moments.
    pub inverse: WideVec3<I>,
    /// The world axes that a body may not turn about, as a sum of 1, 2 and 4.
    pub locks: Wide<I>,
    /// Turns the principal axes into the world's.
    pub axes: WideQuat<I>,
}

#[inline(always)]
fn outer<I: Isa>(v: WideVec3<I>, scale: Wide<I>) -> WideSym3<I> {
    let scaled = v * scale;
    WideSym3::new([scaled.x * v.x, scaled.y * v.y, scaled.z * v.z, scaled.x * v.y, scaled.x * v.z, scaled.y * v.z])
}

/// The inverse inertia of a body that is held from turning about the world axes that are not `free`.
#[inline(always)]
fn hold_axes<I: Isa>(mut inverse: WideSym3<I>, free: WideVec3<I>) -> WideSym3<I> {
    let least = (inverse.xx + inverse.yy + inverse.zz) * MIN_LOCKED_PIVOT;
    for (axis, free) in [(Vec3::X, free.x), (Vec3::Y, free.y), (Vec3::Z, free.z)] {
        let axis = WideVec3::splat(free.isa(), axis);
        let column = inverse * axis;
        let pivot = column.dot(axis);
        inverse = inverse + outer(column, (pivot.gt(least) & !free.is_positive()).keep(-1.0 / pivot));
    }
    let (i, f) = (inverse, free);
    WideSym3::new([i.xx * f.x, i.yy * f.y, i.zz * f.z, i.xy * f.x * f.y, i.xz * f.x * f.z, i.yz * f.y * f.z])
}

/// `tan(x) / x` as a numerator and a denominator, from `x²`. This Padé approximant is exact to rounding for `x` up to
/// 0.6, and within 10⁻⁴ rad up to 1.2.
#[inline(always)]
fn tangent_ratio<I: Isa>(squared: Wide<I>) -> [Wide<I>; 2] {
    let squared = squared.at_most(MAX_SQUARED_HALF_TURN);
    [1.0 - squared * (2.0 / 21.0), 1.0 - squared * (3.0 / 7.0 - squared * (1.0 / 105.0))]
}

/// The rotation by twice this vector, not yet of unit length.
#[inline(always)]
fn rotation<I: Isa>(half: WideVec3<I>) -> WideQuat<I> {
    let [above, below] = tangent_ratio(half.dot(half));
    WideQuat { xyz: half * above, w: below }
}

/// Where a body that has turned by `turn` is after a substep at a steady angular velocity.
#[inline(always)]
pub(crate) fn rotate_steadily<I: Isa>(turn: WideQuat<I>, angular: WideVec3<I>, substep: f32) -> WideQuat<I> {
    (rotation(angular * (0.5 * substep)) * turn).normalized()
}

impl<I: Isa> Inertia<I> {
    #[inline(always)]
    pub fn from_columns([x, y, z, locks, qx, qy, qz, qw]: [Wide<I>; 8]) -> Self {
        Self { inverse: WideVec3::new(x, y, z), locks, axes: WideQuat::new(qx, qy, qz, qw) }
    }

    #[inline(always)]
    pub fn columns(self) -> [Wide<I>; 8] {
        let (i, q) = (self.inverse, self.axes);
        [i.x, i.y, i.z, self.locks, q.xyz.x, q.xyz.y, q.xyz.z, q.w]
    }

    /// With locked axes held.
    #[inline(always)]
    pub fn inverse_in_world(self) -> WideSym3<I> {
        // This is the least inverse moment times the identity, plus each axis's excess over it. So nothing cancels, and
        // equal moments give an exact multiple of the identity.
        let ([x, y, z], i) = (self.axes.axes(), self.inverse);
        let least = i.x.min(i.y).min(i.z);
        let rest = outer(x, i.x - least) + outer(y, i.y - least) + outer(z, i.z - least);
        let inverse = WideSym3 { xx: rest.xx + least, yy: rest.yy + least, zz: rest.zz + least, ..rest };
        if self.locks.is_positive().any() { hold_axes(inverse, free_axes(self.locks)) } else { inverse }
    }

    /// An angular velocity with its part about each principal axis scaled.
    #[inline(always)]
    pub fn scale_spin(self, angular: WideVec3<I>, scales: WideVec3<I>) -> WideVec3<I> {
        self.axes.rotate(self.axes.conjugate().rotate(angular).scaled_by(scales)).scaled_by(free_axes(self.locks))
    }

    /// Where a body that has turned by `turn` is after a substep with no torque, and its angular velocity then.
    ///
    /// With `I₂` the middle moment, the energy is `|L|² / 2I₂ + Σ (1/Iₖ − 1/I₂) Lₖ² / 2`. Each term alone gives a
    /// steady rotation that keeps `L`, and they are taken in turn (symplectic splitting). So the gyroscopic motion
    /// keeps the angular momentum to rounding, and is exact for a body with two equal moments.
    #[inline(always)]
    pub fn rotate_freely(self, turn: WideQuat<I>, angular: WideVec3<I>, substep: f32) -> (WideQuat<I>, WideVec3<I>) {
        let steady = rotate_steadily(turn, angular, substep);
        if !self.tumbles().any() {
            return (steady, angular);
        }
        let mut tumble = Tumble::begin(self, turn, angular, substep);
        tumble.turn_about::<0>();
        tumble.turn_about::<1>();
        tumble.turn_about::<2>();
        tumble.turn_about::<1>();
        tumble.turn_about::<0>();
        tumble.end(self, turn, (steady, angular))
    }

    /// The bodies whose angular velocity changes as they turn.
    #[inline(always)]
    pub fn tumbles(self) -> Mask<I> {
        let WideVec3 { x, y, z } = self.inverse;
        let (least, most) = (x.min(y).min(z), x.max(y).max(z));
        most.gt(least) & least.gt(most * MIN_GYROSCOPIC_RATIO) & !self.locks.is_positive()
    }
}

/// [`Inertia::rotate_freely`] under way. Each turn waits for the one before it, so a pass can overlap several of these.
#[derive(Clone, Copy)]
pub(super) struct Tumble<I: Isa> {
    /// `L`, in the body's axes.
    momentum: [Wide<I>; 3],
    /// The turn of this substep in those axes, as a quaternion with its scalar part last.
    step: [Wide<I>; 4],
    /// Half the angle of a turn about each axis, for a unit of momentum.
    rates: [Wide<I>; 3],
    /// Turns the principal axes into the world's, at the start of the substep.
    axes: WideQuat<I>,
}

impl<I: Isa> Tumble<I> {
    /// Takes the turn about `L`.
    #[inline(always)]
    pub fn begin(inertia: Inertia<I>, turn: WideQuat<I>, angular: WideVec3<I>, substep: f32) -> Self {
        let WideVec3 { x, y, z } = inertia.inverse;
        let (axes, middle) = (turn * inertia.axes, x.max(y).min(x.min(y).max(z)));
        let own = axes.conjugate().rotate(angular);
        let momentum = [own.x / x, own.y / y, own.z / z];
        // The splitting holds for about a radian in a substep. A faster body turns by no more than that.
        let half = 0.5 * substep / (own.length() * substep).at_least(1.0);
        let first = rotation(WideVec3::new(momentum[0], momentum[1], momentum[2]) * (middle * half));
        let rates = [(x - middle) * (half * 0.5), (y - middle) * (half * 0.5), (z - middle) * half];
        Self { momentum, step: [first.xyz.x, first.xyz.y, first.xyz.z, first.w], rates, axes }
    }

    /// Turns the body about its axis `K`, and its momentum back by as much. The axes go in the order 0, 1, 2, 1, 0.
    #[inline(always)]
    pub fn turn_about<const K: usize>(&mut self) {
        const W: usize = 3;
        let Self { momentum, step: turn, rates, .. } = self;
        let (i, j, half) = ((K + 1) % 3, (K + 2) % 3, rates[K] * momentum[K]);
        let [above, w] = tangent_ratio(half * half);
        let s = half * above;
        let scale = 1.0 / (s * s + w * w);
        let (cosine, sine) = ((w * w - s * s) * scale, (s + s) * w * scale);
        (momentum[i], momentum[j]) =
            (momentum[i] * cosine + momentum[j] * sine, momentum[j] * cosine - momentum[i] * sine);
        (turn[i], turn[j]) = (turn[i] * w + turn[j] * s, turn[j] * w - turn[i] * s);
        (turn[K], turn[W]) = (turn[K] * w + turn[W] * s, turn[W] * w - turn[K] * s);
    }

    /// The new turn and angular velocity. A body that does not tumble gets the `steady` ones.
    #[inline(always)]
    pub fn end(
        &self,
        inertia: Inertia<I>,
        turn: WideQuat<I>,
        (steady, angular): (WideQuat<I>, WideVec3<I>),
    ) -> (WideQuat<I>, WideVec3<I>) {
        let ([sx, sy, sz, w], [x, y, z], tumbles) = (self.step, self.momentum, inertia.tumbles());
        let step = WideQuat { xyz: self.axes.rotate(WideVec3::new(sx, sy, sz)), w };
        let turned = (step * turn).normalized();
        let spin = (turned * inertia.axes).rotate(WideVec3::new(x, y, z).scaled_by(inertia.inverse));
        let xyz = WideVec3::select(tumbles, turned.xyz, steady.xyz);
        (WideQuat { xyz, w: tumbles.select(turned.w, steady.w) }, WideVec3::select(tumbles, spin, angular))
    }
}
