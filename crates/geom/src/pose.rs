use glam::{Mat3, Quat, Vec3};

use crate::math;

/// A position and a rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// In metres.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin and not turned.
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY };

    /// A pose from its parts.
    #[inline]
    pub fn new(position: impl Into<Vec3>, rotation: Quat) -> Self {
        Self { position: position.into(), rotation }
    }

    /// Carries a point from this pose's frame into its parent's.
    #[inline]
    pub fn transform_point(&self, point: impl Into<Vec3>) -> Vec3 {
        self.position + math::rotate(self.rotation, point.into())
    }

    /// The pose that undoes this one.
    #[inline]
    pub fn inverse(&self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { position: -math::rotate(rotation, self.position), rotation }
    }
}

/// `parent * child` is the child's pose in the frame that the parent is given in.
impl std::ops::Mul for Pose {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        Self { position: self.transform_point(child.position), rotation: math::compose(self.rotation, child.rotation) }
    }
}

/// A rigid motion with its rotation as a matrix, which is quicker than a [`Pose`] for many points.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transform {
    /// A pure rotation.
    pub basis: Mat3,
    /// Where the origin goes.
    pub origin: Vec3,
}

impl Transform {
    /// No motion.
    pub const IDENTITY: Self = Self { basis: Mat3::IDENTITY, origin: Vec3::ZERO };

    /// Moves a point.
    #[inline]
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.vector(point) + self.origin
    }

    /// Turns a direction.
    #[inline]
    pub fn vector(&self, vector: Vec3) -> Vec3 {
        self.basis.x_axis * vector.x + self.basis.y_axis * vector.y + self.basis.z_axis * vector.z
    }

    /// Moves a point back.
    #[inline]
    pub fn inverse_point(&self, point: Vec3) -> Vec3 {
        self.inverse_vector(point - self.origin)
    }

    /// Turns a direction back.
    #[inline]
    pub fn inverse_vector(&self, vector: Vec3) -> Vec3 {
        Vec3::new(self.basis.x_axis.dot(vector), self.basis.y_axis.dot(vector), self.basis.z_axis.dot(vector))
    }

    /// The motion that undoes this one.
    #[inline]
    pub fn inverse(&self) -> Self {
        Self { basis: self.basis.transpose(), origin: -self.inverse_vector(self.origin) }
    }
}

impl From<Pose> for Transform {
    #[inline]
    fn from(pose: Pose) -> Self {
        Self { basis: math::rotation_matrix(pose.rotation), origin: pose.position }
    }
}

/// `parent * child` applies the child's motion first.
impl std::ops::Mul for Transform {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        let Mat3 { x_axis, y_axis, z_axis } = child.basis;
        let basis = Mat3::from_cols(self.vector(x_axis), self.vector(y_axis), self.vector(z_axis));
        Self { basis, origin: self.point(child.origin) }
    }
}
