//! Between matrices in a set's frame and bodies in the world.

use std::collections::BTreeSet;

use drystone_geom::math;
use glam::{DMat3, DMat4, DVec3, DVec4, Quat, Vec3, Vec4Swizzles};

use super::options::widened;
use crate::Error;
use crate::desc::check;
use crate::hash::StateHash;
use crate::sim::WorldPose;
use crate::tolerances::{AFFINE_TOLERANCE, MAX_SHEAR_COSINE};

/// Scales this many steps of `f32` apart are one scale, rounded differently by their rotations.
const SAME_SCALE_STEPS: u32 = 16;

/// A matrix taken apart. A mirror is a negative scale along x.
#[derive(Clone, Copy, Debug, Default, PartialEq, StateHash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(crate) struct SetFrame {
    pub position: DVec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl SetFrame {
    pub fn new(matrix: DMat4) -> Result<Self, Error> {
        if !matrix.is_finite() {
            return Err(Error::invalid("", "has a number that is not finite"));
        }
        if !matrix.row(3).abs_diff_eq(DVec4::W, AFFINE_TOLERANCE) {
            return Err(Error::invalid("", "must have 0, 0, 0, 1 as its last row; is it transposed?"));
        }
        let linear = DMat3::from_mat4(matrix);
        let mirror = if linear.determinant() < 0.0 { -1.0 } else { 1.0 };
        let lengths = DVec3::new(linear.x_axis.length() * mirror, linear.y_axis.length(), linear.z_axis.length());
        let scale = check::scale("scale", lengths.as_vec3())?;
        let (x, y, z) = (linear.x_axis / lengths.x, linear.y_axis / lengths.y, linear.z_axis / lengths.z);
        if DVec3::new(x.dot(y), y.dot(z), z.dot(x)).abs().max_element() > MAX_SHEAR_COSINE {
            return Err(Error::invalid("", "is sheared: its axes are not at right angles"));
        }
        let rotation = math::normalize(glam::DQuat::from_mat3(&DMat3::from_cols(x, y, z)).as_quat());
        Ok(Self { position: check::position("position", matrix.w_axis.xyz())?, rotation, scale })
    }

    /// For the matrix of an instance in this frame: its own scale, and its checked place in the world.
    pub(super) fn place(self, columns: [f32; 16], scales: &mut Scales) -> Result<(Vec3, Self), Error> {
        let own = Self::new(widened(columns))?;
        let place = self.to_world(own);
        check::position("position", place.position)?;
        Ok((own.scale, Self { scale: scales.settle(check::scale("scale", place.scale)?), ..place }))
    }

    /// A rotation as it looks through this frame's mirror, if it has one. Done twice, it is undone.
    fn mirrored(&self, rotation: Quat) -> Quat {
        if self.scale.x < 0.0 { Quat::from_xyzw(rotation.x, -rotation.y, -rotation.z, rotation.w) } else { rotation }
    }

    /// Where an instance in this frame is in the world. A body cannot be sheared, so under an uneven scale it gets
    /// the lengths of the instance's axes.
    pub fn to_world(self, instance: Self) -> Self {
        let size = self.scale.abs();
        let stretch = |axis| (math::rotate(instance.rotation, axis) * size).length();
        let is_even = size.min_element() == size.max_element();
        let stretch = if is_even { size } else { Vec3::from_array(Vec3::AXES.map(stretch)) };
        Self {
            position: self.position + math::rotate_f64(self.rotation, instance.position * self.scale.as_dvec3()),
            rotation: math::normalize(math::compose(self.rotation, self.mirrored(instance.rotation))),
            scale: stretch * self.scale.signum() * instance.scale,
        }
    }

    /// Where a body is in this frame, as an instance that has this scale.
    pub fn to_local(self, body: WorldPose, scale: Vec3) -> Self {
        let back = self.rotation.conjugate();
        let position = math::rotate_f64(back, body.position - self.position) / self.scale.as_dvec3();
        Self { position, rotation: self.mirrored(math::compose(back, body.rotation)), scale }
    }

    pub fn columns(&self) -> [f32; 16] {
        let (axes, at) = (math::rotation_matrix(self.rotation), self.position.as_vec3());
        let (x, y, z) = (axes.x_axis * self.scale.x, axes.y_axis * self.scale.y, axes.z_axis * self.scale.z);
        [x.x, x.y, x.z, 0.0, y.x, y.y, y.z, 0.0, z.x, z.y, z.z, 0.0, at.x, at.y, at.z, 1.0]
    }
}

/// Whether a matrix has a scale of zero along an axis, which is how renderers hide an instance. A scale below the least
/// that a body can have counts as zero.
pub(crate) fn is_hidden(columns: &[f32; 16]) -> bool {
    let is_flat = |start: usize| Vec3::from_slice(&columns[start..]).length() < *check::SCALES.start();
    (is_flat(0) || is_flat(4) || is_flat(8)) && columns.iter().all(|number| number.is_finite())
}

/// Rounds each factor of a scale to one that it has met before, or to 1, so that equal scales share a shape.
pub(super) struct Scales {
    /// The factors' bits, which rise as the factors do.
    met: BTreeSet<u32>,
    /// The last on each axis, which the next is likely to be.
    last: [u32; 3],
}

impl Scales {
    pub fn new() -> Self {
        Self { met: BTreeSet::from([1f32.to_bits()]), last: [1f32.to_bits(); 3] }
    }

    pub fn settle(&mut self, mut scale: Vec3) -> Vec3 {
        for axis in 0..3 {
            let bits = scale[axis].abs().to_bits();
            if bits.abs_diff(self.last[axis]) > SAME_SCALE_STEPS {
                let mut near = self.met.range(bits.saturating_sub(SAME_SCALE_STEPS)..=bits + SAME_SCALE_STEPS);
                self.last[axis] = near.next().copied().unwrap_or(bits);
                self.met.insert(self.last[axis]);
            }
            scale[axis] = f32::from_bits(self.last[axis]).copysign(scale[axis]);
        }
        scale
    }
}
