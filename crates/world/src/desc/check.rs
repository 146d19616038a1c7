//! The ranges that values must lie in. Each check gives the value back, ready to store.

use std::fmt::Display;

use drystone_geom::{MassProperties, Pose, math};
use glam::{DVec3, Quat, Vec3};

use crate::Error;

/// No coordinate is farther out, in metres. Double precision still resolves a tenth of a millimetre here.
pub(crate) const MAX_COORDINATE: f64 = 1e12;
/// No other quantity is larger, so that its square is finite.
pub(crate) const MAX_MAGNITUDE: f32 = 1e18;
/// No mass, moment or density is smaller, so that its inverse is in range.
pub(crate) const MIN_MAGNITUDE: f32 = 1e-18;
/// The most substeps that a world or a body can ask for.
pub(crate) const MAX_SUBSTEPS: u32 = 255;
pub(crate) const SCALES: std::ops::RangeInclusive<f32> = 1e-6..=1e6;
/// A quaternion this far from unit length was rounded by hand. One that is farther off is something else.
const ROUNDED_LENGTHS: std::ops::RangeInclusive<f32> = 0.9..=1.1;
/// A quaternion whose squared length is this close to 1 is kept as it is, so that saving and loading change no bit.
const UNIT_TOLERANCE: f32 = 2e-6;

pub(crate) fn require<T: Display>(field: &str, value: T, holds: bool, wanted: impl Display) -> Result<T, Error> {
    if holds { Ok(value) } else { Err(Error::invalid(field, format_args!("must be {wanted}, not {value}"))) }
}

pub(crate) fn number(field: &str, value: f32) -> Result<f32, Error> {
    require(field, value, value.abs() <= MAX_MAGNITUDE, "finite and within ±1e18")
}

pub(crate) fn non_negative(field: &str, value: f32) -> Result<f32, Error> {
    number(field, require(field, value, value >= 0.0, "0 or more")?)
}

pub(crate) fn positive(field: &str, value: f32) -> Result<f32, Error> {
    require(field, value, value > 0.0, "above 0")?;
    require(field, value, (MIN_MAGNITUDE..=MAX_MAGNITUDE).contains(&value), "finite and from 1e-18 to 1e18")
}

pub(crate) fn between(field: &str, value: f32, least: f32, most: f32) -> Result<f32, Error> {
    require(field, value, (least..=most).contains(&value), format_args!("from {least} to {most}"))
}

/// A list whose length must be in a range.
pub(crate) fn length<T>(field: &str, items: &[T], least: usize, most: usize) -> Result<(), Error> {
    require(field, items.len(), (least..=most).contains(&items.len()), format_args!("from {least} to {most} long"))
        .map(drop)
}

/// A stiffness or damping, which may be as large as a number can be.
pub(crate) fn gain(field: &str, value: f32) -> Result<f32, Error> {
    require(field, value, (0.0..=f32::MAX).contains(&value), "finite and 0 or more")
}

/// A limit on a force, where infinity is none.
pub(crate) fn cap(field: &str, value: f32) -> Result<f32, Error> {
    require(field, value, value >= 0.0, "0 or more")
}

pub(crate) fn mass(field: &str, value: f32) -> Result<f32, Error> {
    require(field, value, value > 0.0, "above 0 (or infinity, for a body that nothing can push)")?;
    if value == f32::INFINITY { Ok(value) } else { positive(field, value) }
}

pub(crate) fn moments(field: &str, value: Vec3) -> Result<Vec3, Error> {
    value.to_array().into_iter().try_for_each(|moment| mass(field, moment).map(drop)).map(|()| value)
}

pub(crate) fn solid(solid: &MassProperties) -> Result<(), Error> {
    positive("volume", solid.mass)?;
    offset("center", solid.center)?;
    let is_positive = solid.inertia.is_finite() && solid.principal_axes().0.cmpgt(Vec3::ZERO).all();
    require("inertia", solid.inertia, is_positive, "finite, with principal moments above 0").map(drop)
}

pub(crate) fn vector(field: &str, value: Vec3) -> Result<Vec3, Error> {
    require(field, value, value.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all(), "finite and within ±1e18")
}

pub(crate) fn position(field: &str, value: DVec3) -> Result<DVec3, Error> {
    require(field, value, value.abs().cmple(DVec3::splat(MAX_COORDINATE)).all(), "finite and within ±1e12")
}

pub(crate) fn offset(field: &str, value: Vec3) -> Result<Vec3, Error> {
    position(field, value.as_dvec3()).map(|_| value)
}

/// The place of a wheel on its chassis, or of a bone in its skeleton.
pub(crate) fn part_position(field: &str, value: Vec3) -> Result<Vec3, Error> {
    require(field, value, value.abs().cmple(Vec3::splat(1e4)).all(), "finite and within ±10,000")
}

pub(crate) fn rotation(field: &str, value: Quat) -> Result<Quat, Error> {
    let squared = math::dot(value, value);
    require(field, value, ROUNDED_LENGTHS.contains(&squared.sqrt()), "a quaternion [x, y, z, w] of length 1")?;
    Ok(if (squared - 1.0).abs() <= UNIT_TOLERANCE { value } else { math::normalize(value) })
}

pub(crate) fn pose(value: Pose) -> Result<Pose, Error> {
    Ok(Pose::new(offset("position", value.position)?, rotation("rotation", value.rotation)?))
}

pub(crate) fn scale(field: &str, value: Vec3) -> Result<Vec3, Error> {
    let holds = value.to_array().iter().all(|part| SCALES.contains(&part.abs()));
    require(field, value, holds, "from 1e-6 to 1e6 in magnitude on each axis")
}

pub(crate) fn substeps(field: &str, value: u32, least: u32) -> Result<u32, Error> {
    require(field, value, (least..=MAX_SUBSTEPS).contains(&value), format_args!("from {least} to {MAX_SUBSTEPS}"))
}

pub(crate) fn optional<T>(
    field: &str,
    value: Option<T>,
    check: fn(&str, T) -> Result<T, Error>,
) -> Result<Option<T>, Error> {
    value.map(|value| check(field, value)).transpose()
}

/// Checks a list, and puts the place of the first bad item into the error.
pub(crate) fn each<T>(field: &str, items: &[T], check: impl Fn(&T) -> Result<(), Error>) -> Result<(), Error> {
    let check = |(index, item)| check(item).map_err(|error| error.within(format_args!("{field}[{index}]")));
    items.iter().enumerate().try_for_each(check)
}
