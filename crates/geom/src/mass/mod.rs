//! Mass, centre of mass and inertia.

mod eigen;
mod moments;

use glam::{Mat3, Quat, Vec3};
pub use moments::Moments;

use crate::{Pose, math};

/// How a solid's mass is spread. Adding two gives those of both solids together.
///
/// ```
/// use drystone_geom::{MassProperties, Pose, glam::{Quat, Vec3}};
///
/// let cube = MassProperties::cuboid(Vec3::ONE).with_mass(2.0);
/// let pair = cube + cube.transformed(&Pose::new([1.0, 0.0, 0.0], Quat::IDENTITY));
/// assert_eq!((pair.mass, pair.center.x), (4.0, 0.5));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MassProperties {
    /// In kilograms.
    pub mass: f32,
    /// The centre of mass, in metres.
    pub center: Vec3,
    /// The inertia tensor about the centre of mass, in kg·m².
    pub inertia: Mat3,
}

impl MassProperties {
    /// No mass.
    pub const ZERO: Self = Self { mass: 0.0, center: Vec3::ZERO, inertia: Mat3::ZERO };

    /// A centred box of these full extents, at a density of 1 kg/m³.
    pub fn cuboid(size: impl Into<Vec3>) -> Self {
        Moments::cuboid(size.into().as_dvec3()).into()
    }

    /// The same solid after a rigid motion.
    pub fn transformed(&self, pose: &Pose) -> Self {
        let basis = math::rotation_matrix(pose.rotation);
        let inertia = basis * self.inertia * basis.transpose();
        Self { mass: self.mass, center: pose.transform_point(self.center), inertia }
    }

    /// The same solid with its density multiplied by a factor.
    pub fn scaled_density(&self, factor: f32) -> Self {
        Self { mass: self.mass * factor, center: self.center, inertia: self.inertia * factor }
    }

    /// The same solid at the density that gives it this mass. One without mass becomes a point mass.
    pub fn with_mass(&self, mass: f32) -> Self {
        let inertia = if self.mass > 0.0 { self.inertia * (1.0 / self.mass) * mass } else { Mat3::ZERO };
        Self { mass, center: self.center, inertia }
    }

    /// The inertia tensor about another point.
    pub fn inertia_about(&self, point: impl Into<Vec3>) -> Mat3 {
        let arm = self.center - point.into();
        let outer = Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
        self.inertia + (Mat3::from_diagonal(Vec3::splat(arm.length_squared())) - outer) * self.mass
    }

    /// The principal moments `D` and the rotation `R` of their axes, so that the tensor is `R·D·Rᵀ`.
    ///
    /// A diagonal tensor gives its own diagonal and no rotation.
    pub fn principal_axes(&self) -> (Vec3, Quat) {
        let (moments, [x, y, z, w]) = eigen::diagonalize(self.inertia.as_dmat3());
        (moments.as_vec3(), Quat::from_xyzw(x as f32, y as f32, z as f32, w as f32))
    }
}

impl Default for MassProperties {
    fn default() -> Self {
        Self::ZERO
    }
}

impl std::ops::Add for MassProperties {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        [self, other].into_iter().sum()
    }
}

impl std::iter::Sum for MassProperties {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.map(Moments::from).sum::<Moments>().into()
    }
}
