//! Checks of single values, whose errors name the field and the value.

use drystone_geom::math;
use glam::{Mat3, Quat, Vec3};

use crate::tolerances::{SINGULAR_MATRIX, UNIT_QUATERNION_SQUARED};
use crate::{ShapeDesc, ShapeError, ShapeErrorKind};

const AXES: [&str; 3] = ["x", "y", "z"];

pub(crate) fn too_deep() -> ShapeError {
    let problem = format!("shapes are nested more than {} deep, the limit", ShapeDesc::MAX_NESTING);
    ShapeError::new(ShapeErrorKind::TooLarge, "", problem)
}

pub(crate) fn too_many_children() -> ShapeError {
    let problem = format!("the shape holds more than {} children, the limit", ShapeDesc::MAX_CHILDREN);
    ShapeError::new(ShapeErrorKind::TooLarge, "", problem)
}

/// The number of descriptors in one that lies `depth` deep, if that is at most `room`.
pub(crate) fn count(desc: &ShapeDesc, depth: usize, room: usize) -> Result<usize, ShapeError> {
    if depth > ShapeDesc::MAX_NESTING {
        return Err(too_deep());
    }
    let room = room.checked_sub(1).ok_or_else(too_many_children)?;
    let inside =
        desc.form.children().iter().try_fold(0, |used, child| Ok(used + count(child, depth + 1, room - used)?))?;
    Ok(inside + 1)
}

pub(crate) fn finite(field: &str, value: f32) -> Result<f32, ShapeError> {
    if value.is_finite() {
        Ok(value)
    } else {
        Err(ShapeError::invalid(field, format!("must be finite, but is {value}")))
    }
}

pub(crate) fn not_negative(field: &str, value: f32) -> Result<f32, ShapeError> {
    let valid = finite(field, value)? >= 0.0;
    if valid { Ok(value) } else { Err(ShapeError::invalid(field, format!("must be 0 or more, but is {value}"))) }
}

pub(crate) fn positive(field: &str, value: f32) -> Result<f32, ShapeError> {
    let valid = finite(field, value)? > 0.0;
    if valid { Ok(value) } else { Err(ShapeError::invalid(field, format!("must be above 0, but is {value}"))) }
}

pub(crate) fn coordinate(field: &str, value: f32) -> Result<f32, ShapeError> {
    if finite(field, value)?.abs() <= ShapeDesc::MAX_SIZE {
        return Ok(value);
    }
    let problem = format!("is {value:e}, past the limit of {:e} m", ShapeDesc::MAX_SIZE);
    Err(ShapeError::new(ShapeErrorKind::TooLarge, field, problem))
}

pub(crate) fn length(field: &str, value: f32) -> Result<f32, ShapeError> {
    if positive(field, value)? < ShapeDesc::MIN_SIZE {
        return Err(ShapeError::invalid(
            field,
            format!("must be at least {:e} m, but is {value:e}", ShapeDesc::MIN_SIZE),
        ));
    }
    coordinate(field, value)
}

pub(crate) fn length_or_zero(field: &str, value: f32) -> Result<f32, ShapeError> {
    coordinate(field, not_negative(field, value)?)
}

/// Applies a check to each component.
pub(crate) fn each(
    field: &str,
    vector: Vec3,
    check: impl Fn(&str, f32) -> Result<f32, ShapeError>,
) -> Result<Vec3, ShapeError> {
    for axis in 0..3 {
        check(AXES[axis], vector[axis]).map_err(|error| error.within(field))?;
    }
    Ok(vector)
}

pub(crate) fn points(field: &str, points: &[Vec3]) -> Result<(), ShapeError> {
    match points.iter().position(|point| !point.abs().cmple(Vec3::splat(ShapeDesc::MAX_SIZE)).all()) {
        Some(index) => each(&format!("{field}[{index}]"), points[index], coordinate).map(drop),
        None => Ok(()),
    }
}

pub(crate) fn indices(indices: &[[u32; 3]], vertex_count: usize) -> Result<(), ShapeError> {
    let flat = indices.as_flattened();
    match flat.iter().position(|&index| index as usize >= vertex_count) {
        Some(at) => Err(ShapeError::invalid(
            format!("indices[{at}]"),
            format!("is {}, but there are only {vertex_count} vertices", flat[at]),
        )),
        None => Ok(()),
    }
}

/// A factor of scale.
pub(crate) fn not_zero(field: &str, value: f32) -> Result<f32, ShapeError> {
    if finite(field, value)? == 0.0 { Err(ShapeError::invalid(field, "must not be 0")) } else { Ok(value) }
}

pub(crate) fn invertible(field: &str, matrix: Mat3) -> Result<Mat3, ShapeError> {
    let wide = matrix.as_dmat3();
    let upright = wide.x_axis.length() * wide.y_axis.length() * wide.z_axis.length();
    if matrix.is_finite() && wide.determinant().abs() > SINGULAR_MATRIX * upright {
        return Ok(matrix);
    }
    Err(ShapeError::invalid(field, format!("must be finite and flatten nothing, but is {:?}", matrix.to_cols_array())))
}

/// The unit quaternion that a rounded one stands for.
pub(crate) fn rotation(field: &str, rotation: Quat) -> Result<Quat, ShapeError> {
    let squared = math::dot(rotation, rotation);
    if UNIT_QUATERNION_SQUARED.contains(&squared) {
        return Ok(math::normalize(rotation));
    }
    Err(ShapeError::invalid(field, format!("must be a unit quaternion (x, y, z, w), but is {:?}", rotation.to_array())))
}

pub(crate) fn heights(heights: &[f32], multiplier: f32) -> Result<(), ShapeError> {
    match heights.iter().position(|height| !((height * multiplier).abs() <= ShapeDesc::MAX_SIZE)) {
        Some(index) => coordinate(&format!("heights[{index}]"), heights[index] * multiplier).map(drop),
        None => Ok(()),
    }
}

pub(crate) fn material_index(field: impl std::fmt::Display, index: Option<u8>, count: usize) -> Result<(), ShapeError> {
    match index.filter(|&index| usize::from(index) >= count) {
        Some(index) => {
            Err(ShapeError::invalid(field.to_string(), format!("is {index}, but there are only {count} materials")))
        }
        None => Ok(()),
    }
}
