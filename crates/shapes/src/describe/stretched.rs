//! Fits a round type of shape around geometry that is stretched.
//!
//! Fitting first and scaling afterwards would not do: a sphere or a capsule takes the largest factor on every axis, and
//! a cylinder or a cone that becomes oval turns into a hull.

use glam::{Mat3, Vec3};

use super::{DescribeOptions, fit};
use crate::build::placement::Stretch;
use crate::{Geometry, ShapeDesc, ShapeError, ShapeType, check};

impl DescribeOptions {
    /// Whether the forced type must be fitted after this linear map, since the map would not keep it round.
    #[doc(hidden)]
    pub fn fits_after(&self, linear: Mat3) -> bool {
        match self.shape_type {
            Some(ShapeType::Sphere | ShapeType::Capsule | ShapeType::TaperedCapsule) => !Stretch::of(linear).is_even(),
            Some(ShapeType::Cylinder | ShapeType::TaperedCylinder) => !Stretch::of(linear).keeps_round(),
            _ => false,
        }
    }

    /// The forced type around the geometry after a linear map, with its axis along Y. It may have a position.
    pub(super) fn stretched_part(&self, geometry: &Geometry, linear: Mat3) -> Result<ShapeDesc, ShapeError> {
        let forced = self.shape_type.ok_or_else(|| ShapeError::invalid("shapeType", "none is forced"))?;
        // Geometry that is upside down is fitted upright, and the fit is turned over, so that a cone's tip follows it.
        let is_turned_over = forced == ShapeType::TaperedCylinder && linear.y_axis.y < 0.0;
        let flip = if is_turned_over { Vec3::new(1.0, -1.0, 1.0) } else { Vec3::ONE };
        let upright = Mat3::from_diagonal(flip) * check::invertible("scale", linear)?;
        let mesh = Geometry::Mesh(geometry.mesh()?.mapped(upright, Vec3::ZERO));
        let part = fit::describe(&mesh, forced, self)?.convex_radius(self.convex_radius);
        let position = flip * part.position;
        Ok(if is_turned_over { part.scaled(flip).position(position) } else { part })
    }
}

impl Geometry {
    /// Like [`describe`](Self::describe) after a linear map, for options that are
    /// [fitted after](DescribeOptions::fits_after) it. The map is in the result.
    #[doc(hidden)]
    pub fn describe_stretched(&self, options: &DescribeOptions, linear: Mat3) -> Result<ShapeDesc, ShapeError> {
        options.validate()?;
        let part = options.stretched_part(self, linear)?;
        // A root's own place is ignored, so a part that is away from the origin needs a compound to hold it there.
        Ok(if part.position == Vec3::ZERO { part } else { ShapeDesc::static_compound([part]) })
    }
}
