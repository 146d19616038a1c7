//! Builds the convex forms. A scale goes into a shape's sizes where it can, and otherwise a hull stands in.

use std::fmt::Display;

use drystone_geom::math::Bounded;
use drystone_geom::{Convex, ConvexError, Hull};
use glam::{Mat3, Vec3};

use super::hulls::{HullMethod, MeshArrays};
use super::pieces::ConvexPieces;
use super::placement::extreme_factors;
use super::{Placement, ShapeBuilder};
use crate::compound::Leaf;
use crate::{ShapeDesc, ShapeError, ShapeForm, ShapeWarningKind, check, solid};

/// Around the hull that stands in for an oval cylinder or cone. Its sides lie within 0.13% of the true ones.
const OVAL_SEGMENTS: u32 = 64;

impl ShapeBuilder<'_, '_> {
    pub(super) fn add_convex(&mut self, form: &ShapeForm, place: &Placement) -> Result<(), ShapeError> {
        let stretch = place.stretch();
        let (factors, (_, most)) = (stretch.factors.abs(), extreme_factors(place.linear, &stretch));
        let upright = |top: f32, bottom: f32| if stretch.factors.y < 0.0 { (bottom, top) } else { (top, bottom) };
        let (convex, rounding) = match *form {
            ShapeForm::Box { size, convex_radius } => {
                let size = check::each("size", size, check::length)?;
                if stretch.sheared {
                    return self.add_stretched(&made(Convex::cuboid(size))?, convex_radius, place);
                }
                (Convex::cuboid(check::each("size", size * factors, scaled_length)?), convex_radius)
            }
            ShapeForm::Sphere { radius } => {
                (Convex::sphere(scaled_length("radius", check::length("radius", radius)? * most)?), 0.0)
            }
            ShapeForm::Capsule { radius, height } => {
                let radius = scaled_length("radius", check::length("radius", radius)? * most)?;
                (Convex::capsule(radius, check::length_or_zero("height", height)? * most), 0.0)
            }
            ShapeForm::TaperedCapsule { height, top_radius, bottom_radius } => {
                check_radii(top_radius, bottom_radius, most)?;
                let (top, bottom) = upright(top_radius * most, bottom_radius * most);
                (Convex::tapered_capsule(top, bottom, check::length_or_zero("height", height)? * most), 0.0)
            }
            ShapeForm::Cylinder { radius, height, convex_radius } => {
                scaled_length("radius", check::length("radius", radius)? * factors.x)?;
                let (top_radius, bottom_radius) = (radius, radius);
                return self.add_convex(
                    &ShapeForm::TaperedCylinder { height, top_radius, bottom_radius, convex_radius },
                    place,
                );
            }
            ShapeForm::TaperedCylinder { height, top_radius, bottom_radius, convex_radius } => {
                check_radii(top_radius, bottom_radius, factors.x)?;
                let scaled_height = scaled_length("height", check::length("height", height)? * factors.y)?;
                if !stretch.keeps_round() {
                    let round = made(Convex::tapered_cylinder(top_radius, bottom_radius, height))?;
                    return self.add_stretched(&round, convex_radius, place);
                }
                let (top, bottom) = upright(top_radius * factors.x, bottom_radius * factors.x);
                (Convex::tapered_cylinder(top, bottom, scaled_height), convex_radius)
            }
            ShapeForm::Convex { ref points, convex_radius } => {
                let pieces =
                    self.pieces(&MeshArrays { vertices: points.clone(), indices: None }, HullMethod::Hull, || {
                        check::points("points", points)?;
                        ConvexPieces::hull(points, "points")
                    })?;
                return self.add_stretched(&pieces.hulls[0], convex_radius, place);
            }
            _ => return Ok(()),
        };
        if !stretch.is_even()
            && matches!(form, ShapeForm::Sphere { .. } | ShapeForm::Capsule { .. } | ShapeForm::TaperedCapsule { .. })
        {
            self.warn(ShapeWarningKind::UnevenScale { scale: stretch.factors, used: most });
        }
        self.push_convex(made(convex)?, rounding, stretch.basis, place)
    }

    /// Appends a sharp shape under any linear map. Unless that is a rotation, its hull stands in.
    pub(super) fn add_stretched(
        &mut self,
        convex: &Convex,
        rounding: f32,
        place: &Placement,
    ) -> Result<(), ShapeError> {
        if !place.stretched && rounding == 0.0 {
            return self.push_convex(convex.clone(), rounding, place.linear, place);
        }
        let radius = scaled_rounding(rounding, place)?;
        let (hull, moments) = self.cooking.hull(|| {
            if !place.stretched {
                return Ok(convex.clone().rounded(radius));
            }
            let mesh = solid::convex_mesh(convex, OVAL_SEGMENTS);
            let points: Vec<Vec3> = mesh.vertices.iter().map(|&vertex| place.linear * vertex).collect();
            Ok(Convex::hull(Hull::new(&points).map_err(|error| once_scaled("", error))?).rounded(radius))
        })?;
        self.push(Leaf::Convex(hull), moments, if place.stretched { Mat3::IDENTITY } else { place.linear }, place)
    }

    fn push_convex(&mut self, convex: Convex, rounding: f32, basis: Mat3, place: &Placement) -> Result<(), ShapeError> {
        let convex = convex.rounded(scaled_rounding(rounding, place)?);
        let moments = solid::convex_moments(&convex);
        self.push(Leaf::Convex(convex), moments, basis, place)
    }
}

/// A convex radius takes the least factor of a scale.
fn scaled_rounding(rounding: f32, place: &Placement) -> Result<f32, ShapeError> {
    let is_rounded = check::not_negative("convexRadius", rounding)? > 0.0;
    Ok(if is_rounded { rounding * extreme_factors(place.linear, &place.stretch()).0 } else { 0.0 })
}

fn check_radii(top: f32, bottom: f32, factor: f32) -> Result<(), ShapeError> {
    let larger = check::length_or_zero("topRadius", top)?.at_least(check::length_or_zero("bottomRadius", bottom)?);
    if larger == 0.0 {
        return Err(ShapeError::invalid("bottomRadius", "is 0, and so is topRadius, but one must be above 0"));
    }
    let field = if top > bottom { "topRadius" } else { "bottomRadius" };
    scaled_length(field, check::length(field, larger)? * factor).map(drop)
}

fn scaled_length(field: &str, value: f32) -> Result<f32, ShapeError> {
    if (ShapeDesc::MIN_SIZE..=ShapeDesc::MAX_SIZE).contains(&value) {
        return Ok(value);
    }
    let (least, most) = (ShapeDesc::MIN_SIZE, ShapeDesc::MAX_SIZE);
    Err(once_scaled(field, format_args!("it is {value:e}, outside the range from {least:e} to {most:e} m")))
}

fn made(convex: Result<Convex, ConvexError>) -> Result<Convex, ShapeError> {
    convex.map_err(|error| once_scaled("", error))
}

fn once_scaled(field: &str, problem: impl Display) -> ShapeError {
    ShapeError::invalid(field, format_args!("once scaled, {problem}"))
}
