//! A node's transform, split in two. Its position and rotation, the *rigid frame*, go to a body. Its scale, mirroring and
//! shear are baked into the shapes.
//!
//! glam's double-precision types are plain scalar code, so this gives the same bits everywhere.

use glam::{DMat3, DMat4, DQuat, DVec3, Mat3, Quat, Vec3};

use super::Node;
use crate::Pose;

/// Differences below this share of a scale are rounding.
const ROUNDING: f64 = 1e-6;
/// An axis that leans by less than this, in radians, is not sheared.
const SHEAR: f64 = 1e-4;

/// A transform whose linear part is `rotation · stretch · diag(mirror)`.
///
/// The rotation is composed from the nodes' rotations, never extracted from a matrix, so it is defined under any scale
/// and can be undone exactly. The stretch is diagonal unless an uneven scale has sheared a turned node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    pub(super) position: DVec3,
    pub(super) rotation: DQuat,
    stretch: DMat3,
    /// ±1 on each axis.
    mirror: DVec3,
}

impl Frame {
    pub(super) const IDENTITY: Self =
        Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY, stretch: DMat3::IDENTITY, mirror: DVec3::ONE };

    /// The frame of a node whose parent has this one.
    pub(super) fn child(&self, node: &Node) -> Self {
        let turn = self.mirrored(node.rotation.as_dquat().normalize());
        let is_even = self.stretch == DMat3::from_diagonal(DVec3::splat(self.stretch.x_axis.x));
        let stretch = if is_even || turn == DQuat::IDENTITY {
            self.stretch
        } else {
            let turn = DMat3::from_quat(turn);
            snap_to_zero(turn.transpose() * self.stretch * turn)
        };
        let scale = node.scale.as_dvec3();
        Self {
            position: self.position + self.rotation * self.scaled(node.position),
            rotation: (self.rotation * turn).normalize(),
            stretch: stretch * DMat3::from_diagonal(scale.abs()),
            mirror: DVec3::select(scale.cmplt(DVec3::ZERO), -self.mirror, self.mirror),
        }
    }

    /// The position and rotation that put a child of this frame at a pose, unless a scale is zero.
    pub(super) fn local_pose(&self, position: DVec3, rotation: Quat) -> Option<(DVec3, Quat)> {
        let back = self.rotation.conjugate();
        let unstretch = (self.stretch.determinant() > 0.0).then(|| self.stretch.inverse())?;
        let position = self.mirror * (unstretch * (back * (position - self.position)));
        position.is_finite().then(|| (position, self.mirrored(back * rotation.as_dquat()).as_quat()))
    }

    /// The scale that gives a child of this frame, with this rotation, the same axes as `wanted` has. There is none if
    /// they meet at other angles, which only a shear could mend.
    pub(super) fn local_scale(&self, rotation: Quat, wanted: &Self) -> Option<Vec3> {
        let unscaled = self.child(&Node::new().rotation(rotation));
        let mut scale = DVec3::ZERO;
        for axis in 0..3 {
            let (given, wanted) = (unscaled.stretch.col(axis), wanted.stretch.col(axis));
            scale[axis] = wanted.length() / given.length();
            if !(given * scale[axis]).abs_diff_eq(wanted, SHEAR * wanted.length()) {
                return None;
            }
        }
        Some((scale * self.mirror * wanted.mirror).as_vec3())
    }

    /// The same frame without its position and rotation.
    pub(super) fn scale_only(&self) -> Self {
        Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY, ..*self }
    }

    /// Takes a point from the node's own space into its rigid frame.
    pub(super) fn scaled(&self, point: DVec3) -> DVec3 {
        self.stretch * (self.mirror * point)
    }

    /// Takes a rotation from the node's own space into its rigid frame, or back. A mirror reverses its direction.
    pub(super) fn mirrored(&self, rotation: DQuat) -> DQuat {
        let axis = rotation.xyz() * self.mirror * self.mirror.element_product();
        DQuat::from_xyzw(axis.x, axis.y, axis.z, rotation.w)
    }

    /// Takes a velocity from the node's own axes to those of its rigid frame. It keeps its length.
    pub(super) fn mirrored_velocity(&self, velocity: Vec3) -> Vec3 {
        velocity * self.mirror.as_vec3()
    }

    /// What has to be done to a shape of the node's space to put it in the rigid frame.
    pub(super) fn deformation(&self) -> Mat3 {
        (self.stretch * DMat3::from_diagonal(self.mirror)).as_mat3()
    }

    pub(super) fn pose(&self) -> Pose {
        Pose::new(self.position.as_vec3(), self.rotation.as_quat())
    }

    pub(super) fn matrix(&self) -> DMat4 {
        let linear = DMat3::from_quat(self.rotation) * self.stretch * DMat3::from_diagonal(self.mirror);
        DMat4::from_mat3_translation(linear, self.position)
    }

    /// Whether its axes are no longer at right angles.
    pub(super) fn is_sheared(&self) -> bool {
        let [x, y, z] = [0, 1, 2].map(|axis| self.stretch.col(axis).normalize_or_zero());
        DVec3::new(x.dot(y), y.dot(z), z.dot(x)).abs().max_element() > SHEAR
    }
}

/// Sets to zero the entries that are only rounding error. An uneven scale that is turned by a right angle must stay
/// diagonal, or every box below it would count as sheared and become a hull.
fn snap_to_zero(matrix: DMat3) -> DMat3 {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|column| {
        let noise = DVec3::splat(10.0 * ROUNDING * column.abs().max_element());
        DVec3::select(column.abs().cmplt(noise), DVec3::ZERO, column)
    });
    DMat3::from_cols(x, y, z)
}

/// Whether two deformations differ by no more than rounding.
pub(super) fn deformations_match(first: &Mat3, second: &Mat3) -> bool {
    (0..3).all(|axis| {
        let (first, second) = (first.col(axis), second.col(axis));
        first.abs_diff_eq(second, ROUNDING as f32 * first.abs().max_element())
    })
}
