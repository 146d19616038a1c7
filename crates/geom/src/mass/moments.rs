//! Volume integrals in double precision.
//!
//! With the second moment `S = ∫ x xᵀ dV` about the centroid, the inertia tensor at unit density is
//!
//! ```text
//! I = trace(S) · 1 − S
//! ```
//!
//! A closed mesh is integrated as a sum of signed tetrahedra, one from a common apex to each triangle.

use std::f64::consts::PI;

use glam::{DMat3, DVec3, Vec3};

use super::MassProperties;
use crate::Transform;
use crate::math::Bounded;

/// The integrals of 1, x and x·xᵀ over a solid. Unlike an inertia tensor, they follow any linear map directly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moments {
    /// In m³.
    pub volume: f64,
    /// The centroid.
    pub center: DVec3,
    /// The integral of x·xᵀ, with x measured from the centroid.
    pub spread: DMat3,
}

impl Default for Moments {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Moments {
    /// Nothing.
    pub const ZERO: Self = Self { volume: 0.0, center: DVec3::ZERO, spread: DMat3::ZERO };

    /// A centred box of these full extents.
    pub fn cuboid(size: DVec3) -> Self {
        let volume = size.x * size.y * size.z;
        Self { volume, center: DVec3::ZERO, spread: DMat3::from_diagonal(size * size * (volume / 12.0)) }
    }

    /// The solid of revolution about Y between two heights, given its squared radius at each height.
    ///
    /// Exact where that is a polynomial of degree 2 at most, as it is for cones and spheres.
    pub fn revolved(bottom: f64, top: f64, radius_squared: impl Fn(f64) -> f64) -> Self {
        let node = 0.6_f64.sqrt();
        let slice = |(at, weight): (f64, f64)| {
            let y = 0.5 * (bottom + top + at * (top - bottom));
            let squared = radius_squared(y).at_least(0.0);
            let volume = PI * squared * weight * (top - bottom) / 18.0;
            let across = 0.25 * squared * volume;
            Self { volume, center: DVec3::Y * y, spread: DMat3::from_diagonal(DVec3::new(across, 0.0, across)) }
        };
        // Three-point Gauss-Legendre quadrature.
        [(-node, 5.0), (node, 5.0), (0.0, 8.0)].into_iter().map(slice).sum()
    }

    /// The inside of a closed surface. The volume is negative if the triangles face inward.
    pub fn of_triangles(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Self {
        let mut triangles = triangles.into_iter().peekable();
        let apex = triangles.peek().map_or(DVec3::ZERO, |first| first[0].as_dvec3());
        let (mut six_volumes, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| corner.as_dvec3() - apex);
            let (weight, sum) = (a.dot(b.cross(c)), a + b + c);
            six_volumes += weight;
            first += sum * weight;
            second += (outer(a) + outer(b) + outer(c) + outer(sum)) * weight;
        }
        if six_volumes == 0.0 {
            return Self { center: apex, ..Self::ZERO };
        }
        let (volume, offset) = (six_volumes / 6.0, first / (4.0 * six_volumes));
        Self { volume, center: apex + offset, spread: second * (1.0 / 120.0) - outer(offset) * volume }
    }

    /// The solid after the map `x ↦ linear·x + offset`, which may mirror.
    pub fn mapped(&self, linear: DMat3, offset: DVec3) -> Self {
        let spread = linear * self.spread * linear.transpose();
        Self { volume: self.volume, center: linear * self.center + offset, spread }.times(linear.determinant().abs())
    }

    /// The solid after a rigid motion.
    pub fn transformed(&self, transform: &Transform) -> Self {
        let basis = transform.basis.as_dmat3();
        let center = basis * self.center + transform.origin.as_dvec3();
        Self { volume: self.volume, center, spread: basis * self.spread * basis.transpose() }
    }

    /// The solid counted this many times.
    pub fn times(&self, factor: f64) -> Self {
        Self { volume: self.volume * factor, center: self.center, spread: self.spread * factor }
    }
}

fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

impl std::ops::Add for Moments {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let volume = self.volume + other.volume;
        if self.volume == 0.0 || volume == 0.0 {
            return Self { volume, ..other };
        }
        let (apart, share) = (other.center - self.center, other.volume / volume);
        let spread = self.spread + other.spread + outer(apart) * (self.volume * share);
        Self { volume, center: self.center + apart * share, spread }
    }
}

impl std::iter::Sum for Moments {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::ZERO, |sum, part| sum + part)
    }
}

impl From<Moments> for MassProperties {
    fn from(Moments { volume, center, spread }: Moments) -> Self {
        let mut inertia = DMat3::ZERO - spread;
        let [x, y, z] = [spread.x_axis.x, spread.y_axis.y, spread.z_axis.z];
        (inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z) = (y + z, x + z, x + y);
        Self { mass: volume as f32, center: center.as_vec3(), inertia: inertia.as_mat3() }
    }
}

impl From<MassProperties> for Moments {
    fn from(properties: MassProperties) -> Self {
        let inertia = properties.inertia.as_dmat3();
        let half_trace = 0.5 * (inertia.x_axis.x + inertia.y_axis.y + inertia.z_axis.z);
        let spread = DMat3::from_diagonal(DVec3::splat(half_trace)) - inertia;
        Self { volume: properties.mass.into(), center: properties.center.as_dvec3(), spread }
    }
}
