//! A choice among the three axes that differs from lane to lane.

use crate::simd::{Isa, Mask, Wide, WideVec3};

/// One of three axes in each lane.
#[derive(Clone, Copy)]
pub(super) struct Axis<I: Isa> {
    /// Where both are false it is X. Where both are true it is Z.
    is_y: Mask<I>,
    is_z: Mask<I>,
}

impl<I: Isa> Axis<I> {
    /// That of the largest component; the first of equals.
    #[inline(always)]
    pub fn of_largest(vector: WideVec3<I>) -> Self {
        Self { is_y: vector.y.gt(vector.x), is_z: vector.z.gt(vector.x.max(vector.y)) }
    }

    #[inline(always)]
    pub fn pick(self, x: Wide<I>, y: Wide<I>, z: Wide<I>) -> Wide<I> {
        self.is_z.select(z, self.is_y.select(y, x))
    }

    #[inline(always)]
    pub fn component(self, vector: WideVec3<I>) -> Wide<I> {
        self.pick(vector.x, vector.y, vector.z)
    }

    #[inline(always)]
    pub fn pick_vector(self, [x, y, z]: [WideVec3<I>; 3]) -> WideVec3<I> {
        WideVec3::select(self.is_z, z, WideVec3::select(self.is_y, y, x))
    }

    /// The components in their cyclic order, with this axis's last.
    #[inline(always)]
    pub fn last(self, WideVec3 { x, y, z }: WideVec3<I>) -> WideVec3<I> {
        WideVec3::new(self.pick(y, z, x), self.pick(z, x, y), self.pick(x, y, z))
    }

    /// The same for three vectors.
    #[inline(always)]
    pub fn last_of_vectors(self, [x, y, z]: [WideVec3<I>; 3]) -> [WideVec3<I>; 3] {
        [self.pick_vector([y, z, x]), self.pick_vector([z, x, y]), self.pick_vector([x, y, z])]
    }

    /// The vector that has `length` on this axis and zero on the others.
    #[inline(always)]
    pub fn vector(self, length: Wide<I>) -> WideVec3<I> {
        let (is_x, is_y) = (!(self.is_y | self.is_z), self.is_y & !self.is_z);
        WideVec3::new(is_x.keep(length), is_y.keep(length), self.is_z.keep(length))
    }
}
