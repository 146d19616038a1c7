//! Arithmetic that gives the same bits on every platform.
//!
//! glam's `Vec3`, `DVec3` and `Mat3` are plain scalar code and safe to use. Its `Quat`, `Vec3A`, `Vec4` and `Mat4`
//! round differently from one back end to another, so a `Quat` is only stored, and computed with here.

use glam::{DVec3, Mat3, Quat, Vec3};

/// `max` and `min` with a fixed result for signed zeros, which the standard ones leave to the platform.
/// NaN gives the bound.
pub trait Bounded {
    /// The larger of the two.
    fn at_least(self, bound: Self) -> Self;
    /// The smaller of the two.
    fn at_most(self, bound: Self) -> Self;
}

macro_rules! bounded {
    ($($float:ty),*) => {$(
        impl Bounded for $float {
            #[inline(always)]
            fn at_least(self, bound: Self) -> Self {
                if self > bound { self } else { bound }
            }

            #[inline(always)]
            fn at_most(self, bound: Self) -> Self {
                if self < bound { self } else { bound }
            }
        }
    )*};
}
bounded!(f32, f64);

/// The rotation `second` followed by `first`, which glam writes `first * second`.
#[inline]
pub fn compose(first: Quat, second: Quat) -> Quat {
    let (a, b) = (first.xyz(), second.xyz());
    let v = b * first.w + a * second.w + a.cross(b);
    Quat::from_xyzw(v.x, v.y, v.z, first.w * second.w - a.dot(b))
}

/// Turns a vector.
#[inline]
pub fn rotate(rotation: Quat, vector: Vec3) -> Vec3 {
    let axis = rotation.xyz();
    let twice = axis.cross(vector) * 2.0;
    vector + (twice * rotation.w + axis.cross(twice))
}

/// Turns a vector in double precision.
#[inline]
pub fn rotate_f64(rotation: Quat, vector: DVec3) -> DVec3 {
    let axis = rotation.xyz().as_dvec3();
    let twice = axis.cross(vector) * 2.0;
    vector + (twice * f64::from(rotation.w) + axis.cross(twice))
}

/// The four-component dot product.
#[inline]
pub fn dot(a: Quat, b: Quat) -> f32 {
    a.xyz().dot(b.xyz()) + a.w * b.w
}

/// Scales a non-zero quaternion to unit length.
#[inline]
pub fn normalize(rotation: Quat) -> Quat {
    let scale = 1.0 / dot(rotation, rotation).sqrt();
    Quat::from_array(rotation.to_array().map(|part| part * scale))
}

/// The normalised blend of two rotations, the short way round.
#[inline]
pub fn blend(from: Quat, to: Quat, fraction: f32) -> Quat {
    let weight = if dot(from, to) < 0.0 { -fraction } else { fraction };
    let (from, to) = (from.to_array(), to.to_array());
    normalize(Quat::from_array(std::array::from_fn(|i| from[i] * (1.0 - fraction) + to[i] * weight)))
}

/// The turn about a vector by its length in radians.
pub fn from_rotation_vector(vector: Vec3) -> Quat {
    let angle = vector.length();
    if angle == 0.0 {
        return Quat::IDENTITY;
    }
    let (sine, cosine) = libm::sincosf(0.5 * angle);
    let v = vector * (sine / angle);
    Quat::from_xyzw(v.x, v.y, v.z, cosine)
}

/// The axis of a rotation times its angle, which is at most π.
pub fn to_rotation_vector(rotation: Quat) -> Vec3 {
    let sine = rotation.xyz().length();
    if sine == 0.0 {
        return Vec3::ZERO;
    }
    let angle = 2.0 * libm::atan2f(sine, rotation.w.abs());
    rotation.xyz() * (if rotation.w < 0.0 { -angle } else { angle } / sine)
}

/// The matrix of a unit quaternion.
#[inline]
pub fn rotation_matrix(rotation: Quat) -> Mat3 {
    let [x, y, z, w] = rotation.to_array();
    let (x2, y2, z2) = (x + x, y + y, z + z);
    Mat3::from_cols(
        Vec3::new(1.0 - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2),
        Vec3::new(x * y2 - w * z2, 1.0 - (x * x2 + z * z2), y * z2 + w * x2),
        Vec3::new(x * z2 + w * y2, y * z2 - w * x2, 1.0 - (x * x2 + y * y2)),
    )
}
