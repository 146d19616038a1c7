//! Where the compounds and decorators above a descriptor put it.

use drystone_geom::math::Bounded;
use drystone_geom::{MassProperties, Transform};
use glam::{Mat3, Vec3};

use crate::tolerances::{COLLAPSED_AXIS_SINE, UNIFORM_SCALE};

/// The map from a descriptor's frame to the whole shape's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub linear: Mat3,
    pub origin: Vec3,
    /// Whether `linear` is anything but a rotation.
    pub stretched: bool,
    /// How far the centre of mass is shifted, in the whole shape's frame.
    pub mass_shift: Vec3,
    pub user_data: u32,
}

impl Placement {
    pub const ROOT: Self =
        Self { linear: Mat3::IDENTITY, origin: Vec3::ZERO, stretched: false, mass_shift: Vec3::ZERO, user_data: 0 };

    pub fn moved(&self, child: &Transform) -> Self {
        Self { linear: self.linear * child.basis, origin: self.linear * child.origin + self.origin, ..*self }
    }

    pub fn stretched_by(&self, linear: Mat3) -> Self {
        Self { linear: self.linear * linear, stretched: self.stretched || linear != Mat3::IDENTITY, ..*self }
    }

    pub fn stretch(&self) -> Stretch {
        if self.stretched {
            Stretch::of(self.linear)
        } else {
            Stretch { basis: self.linear, factors: Vec3::ONE, sheared: false }
        }
    }
}

/// A linear map as a scale followed by a rotation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    /// The rotation. Its y axis is always along the image of y.
    pub basis: Mat3,
    /// Negative where they mirror.
    pub factors: Vec3,
    /// Whether the map also shears, so that these two only come near it.
    pub sheared: bool,
}

impl Stretch {
    pub fn of(linear: Mat3) -> Self {
        let diagonal = Vec3::new(linear.x_axis.x, linear.y_axis.y, linear.z_axis.z);
        if linear == Mat3::from_diagonal(diagonal) {
            return Self { basis: Mat3::IDENTITY, factors: diagonal, sheared: false };
        }
        let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis].map(|axis| axis.as_dvec3());
        let up = y.normalize();
        let level = x.reject_from_normalized(up);
        let right = if level.length() > COLLAPSED_AXIS_SINE * x.length() {
            level.normalize()
        } else {
            up.any_orthonormal_vector()
        };
        let forward = right.cross(up);
        let skew = |a: glam::DVec3, b: glam::DVec3| a.dot(b).abs() > f64::from(UNIFORM_SCALE) * a.length() * b.length();
        Self {
            basis: Mat3::from_cols(right.as_vec3(), up.as_vec3(), forward.as_vec3()),
            factors: glam::DVec3::new(x.length(), y.length(), z.length().copysign(z.dot(forward))).as_vec3(),
            sheared: skew(x, y) || skew(y, z) || skew(z, x),
        }
    }

    /// Whether circles about y stay circles.
    pub fn keeps_round(&self) -> bool {
        !self.sheared && are_even(self.factors.x.abs(), self.factors.z.abs())
    }

    pub fn is_even(&self) -> bool {
        !self.sheared && are_even(self.factors.abs().min_element(), self.factors.abs().max_element())
    }
}

fn are_even(a: f32, b: f32) -> bool {
    (a - b).abs() < UNIFORM_SCALE * a.at_least(b)
}

/// The least and the most that a map stretches any direction.
pub(crate) fn extreme_factors(linear: Mat3, stretch: &Stretch) -> (f32, f32) {
    let factors = if stretch.sheared {
        let squared = MassProperties { inertia: linear * linear.transpose(), ..MassProperties::ZERO };
        squared.principal_axes().0.map(|square| square.at_least(0.0).sqrt())
    } else {
        stretch.factors.abs()
    };
    (factors.min_element(), factors.max_element())
}
