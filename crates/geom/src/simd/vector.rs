//! Vectors, quaternions and symmetric matrices with one item in each lane.
#![allow(missing_docs)]

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use glam::Vec3;

use super::{Isa, Lanes, Mask, Wide};

#[derive(Clone, Copy)]
pub struct WideVec3<I: Isa> {
    pub x: Wide<I>,
    pub y: Wide<I>,
    pub z: Wide<I>,
}

impl<I: Isa> WideVec3<I> {
    #[inline(always)]
    pub fn new(x: Wide<I>, y: Wide<I>, z: Wide<I>) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn splat(isa: I, vector: Vec3) -> Self {
        Self::new(isa.splat(vector.x), isa.splat(vector.y), isa.splat(vector.z))
    }

    #[inline(always)]
    pub fn zero(isa: I) -> Self {
        Self::splat(isa, Vec3::ZERO)
    }

    #[inline(always)]
    pub fn load(isa: I, [x, y, z]: &[Lanes; 3], at: usize) -> Self {
        Self::new(isa.load(x, at), isa.load(y, at), isa.load(z, at))
    }

    #[inline(always)]
    pub fn store(self, [x, y, z]: &mut [Lanes; 3], at: usize) {
        self.x.store(x, at);
        self.y.store(y, at);
        self.z.store(z, at);
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Wide<I> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self, other);
        Self::new(a.y * b.z - b.y * a.z, a.z * b.x - b.z * a.x, a.x * b.y - b.x * a.y)
    }

    #[inline(always)]
    pub fn length(self) -> Wide<I> {
        self.dot(self).sqrt()
    }

    /// The product component by component.
    #[inline(always)]
    pub fn scaled_by(self, other: Self) -> Self {
        Self::new(self.x * other.x, self.y * other.y, self.z * other.z)
    }

    #[inline(always)]
    pub fn select(mask: Mask<I>, if_true: Self, if_false: Self) -> Self {
        let (a, b) = (if_true, if_false);
        Self::new(mask.select(a.x, b.x), mask.select(a.y, b.y), mask.select(a.z, b.z))
    }

    #[inline(always)]
    pub fn to_array(self) -> [Wide<I>; 3] {
        [self.x, self.y, self.z]
    }

    #[inline(always)]
    pub fn divided_by(self, divisor: Wide<I>) -> Self {
        Self::new(self.x / divisor, self.y / divisor, self.z / divisor)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y), self.z.min(other.z))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z))
    }

    /// The least of each lane's three components.
    #[inline(always)]
    pub fn smallest(self) -> Wide<I> {
        self.x.min(self.y).min(self.z)
    }

    /// The greatest of each lane's three components.
    #[inline(always)]
    pub fn largest(self) -> Wide<I> {
        self.x.max(self.y).max(self.z)
    }
}

impl<I: Isa> Add for WideVec3<I> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<I: Isa> Sub for WideVec3<I> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<I: Isa> AddAssign for WideVec3<I> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<I: Isa> SubAssign for WideVec3<I> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl<I: Isa> Neg for WideVec3<I> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<I: Isa> Mul<Wide<I>> for WideVec3<I> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: Wide<I>) -> Self {
        Self::new(self.x * scale, self.y * scale, self.z * scale)
    }
}

impl<I: Isa> Mul<f32> for WideVec3<I> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: f32) -> Self {
        self * self.x.constant(scale)
    }
}

#[derive(Clone, Copy)]
pub struct WideQuat<I: Isa> {
    pub xyz: WideVec3<I>,
    pub w: Wide<I>,
}

impl<I: Isa> WideQuat<I> {
    #[inline(always)]
    pub fn new(x: Wide<I>, y: Wide<I>, z: Wide<I>, w: Wide<I>) -> Self {
        Self { xyz: WideVec3::new(x, y, z), w }
    }

    #[inline(always)]
    pub fn load(isa: I, [x, y, z, w]: &[Lanes; 4], at: usize) -> Self {
        Self::new(isa.load(x, at), isa.load(y, at), isa.load(z, at), isa.load(w, at))
    }

    #[inline(always)]
    pub fn store(self, [x, y, z, w]: &mut [Lanes; 4], at: usize) {
        self.xyz.x.store(x, at);
        self.xyz.y.store(y, at);
        self.xyz.z.store(z, at);
        self.w.store(w, at);
    }

    #[inline(always)]
    pub fn conjugate(self) -> Self {
        Self { xyz: -self.xyz, w: self.w }
    }

    #[inline(always)]
    pub fn normalized(self) -> Self {
        let scale = 1.0 / (self.xyz.dot(self.xyz) + self.w * self.w).sqrt();
        Self { xyz: self.xyz * scale, w: self.w * scale }
    }

    /// How far the rotation moves the tip of a vector. It keeps its precision for small turns.
    #[inline(always)]
    pub fn displacement(self, vector: WideVec3<I>) -> WideVec3<I> {
        let once = self.xyz.cross(vector);
        let twice = once + once;
        twice * self.w + self.xyz.cross(twice)
    }

    /// [`Self::displacement`] for the inverse rotation.
    #[inline(always)]
    pub fn inverse_displacement(self, vector: WideVec3<I>) -> WideVec3<I> {
        let once = vector.cross(self.xyz);
        let twice = once + once;
        twice * self.w + twice.cross(self.xyz)
    }

    #[inline(always)]
    pub fn rotate(self, vector: WideVec3<I>) -> WideVec3<I> {
        vector + self.displacement(vector)
    }

    /// The columns of the rotation's matrix.
    #[inline(always)]
    pub fn axes(self) -> [WideVec3<I>; 3] {
        let (WideVec3 { x, y, z }, w) = (self.xyz, self.w);
        let (x2, y2, z2) = (x + x, y + y, z + z);
        [
            WideVec3::new(1.0 - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2),
            WideVec3::new(x * y2 - w * z2, 1.0 - (x * x2 + z * z2), y * z2 + w * x2),
            WideVec3::new(x * z2 + w * y2, y * z2 - w * x2, 1.0 - (x * x2 + y * y2)),
        ]
    }
}

impl<I: Isa> Mul for WideQuat<I> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let xyz = other.xyz * self.w + self.xyz * other.w + self.xyz.cross(other.xyz);
        Self { xyz, w: self.w * other.w - self.xyz.dot(other.xyz) }
    }
}

#[derive(Clone, Copy)]
pub struct WideSym3<I: Isa> {
    pub xx: Wide<I>,
    pub yy: Wide<I>,
    pub zz: Wide<I>,
    pub xy: Wide<I>,
    pub xz: Wide<I>,
    pub yz: Wide<I>,
}

impl<I: Isa> WideSym3<I> {
    #[inline(always)]
    pub fn new([xx, yy, zz, xy, xz, yz]: [Wide<I>; 6]) -> Self {
        Self { xx, yy, zz, xy, xz, yz }
    }

    #[inline(always)]
    pub fn load(isa: I, [a, b, c, d, e, f]: &[Lanes; 6], at: usize) -> Self {
        Self::new([
            isa.load(a, at),
            isa.load(b, at),
            isa.load(c, at),
            isa.load(d, at),
            isa.load(e, at),
            isa.load(f, at),
        ])
    }

    #[inline(always)]
    pub fn store(self, [xx, yy, zz, xy, xz, yz]: &mut [Lanes; 6], at: usize) {
        self.xx.store(xx, at);
        self.yy.store(yy, at);
        self.zz.store(zz, at);
        self.xy.store(xy, at);
        self.xz.store(xz, at);
        self.yz.store(yz, at);
    }
}

impl<I: Isa> Add for WideSym3<I> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (a, b) = (self, other);
        Self::new([a.xx + b.xx, a.yy + b.yy, a.zz + b.zz, a.xy + b.xy, a.xz + b.xz, a.yz + b.yz])
    }
}

impl<I: Isa> Mul<WideVec3<I>> for WideSym3<I> {
    type Output = WideVec3<I>;

    #[inline(always)]
    fn mul(self, v: WideVec3<I>) -> WideVec3<I> {
        WideVec3::new(
            self.xx * v.x + self.xy * v.y + self.xz * v.z,
            self.xy * v.x + self.yy * v.y + self.yz * v.z,
            self.xz * v.x + self.yz * v.y + self.zz * v.z,
        )
    }
}
