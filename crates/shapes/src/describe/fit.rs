//! Fits a shape of a type that the caller has chosen around any geometry.

use drystone_geom::math::Bounded;
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{DescribeOptions, grid, table};
use crate::tolerances::{CENTERED_OFFSET, FLAT_SIDE};
use crate::{Geometry, ShapeDesc, ShapeError, ShapeType};

/// A fitted cone's height is tried in this many steps, from the geometry's own to three times that.
const CONE_STEPS: u32 = 32;

pub(super) fn describe(
    geometry: &Geometry,
    forced: ShapeType,
    options: &DescribeOptions,
) -> Result<ShapeDesc, ShapeError> {
    // A shape that already has the type fits more exactly than anything around its mesh.
    if let Some(own) =
        geometry.matching_shape().filter(|own| own.shape_type() == forced && forced != ShapeType::TaperedCylinder)
    {
        return Ok(own);
    }
    let mesh = geometry.mesh()?;
    let is_flat = matches!(
        geometry,
        Geometry::Plane { .. } | Geometry::Circle { .. } | Geometry::Ring { .. } | Geometry::Triangle { .. }
    );
    match forced {
        ShapeType::Convex => return Ok(table::hull(&mesh)),
        ShapeType::Trimesh => return Ok(table::trimesh(mesh).double_sided(is_flat)),
        ShapeType::Heightfield => return grid::describe(&mesh, options.block_size),
        _ => {}
    }
    let bounds = mesh.bounds();
    let widest = bounds.size().max_element();
    if widest < ShapeDesc::MIN_SIZE {
        return Err(ShapeError::invalid("vertices", format!("span only {widest:e} m, so no {forced} fits them")));
    }
    let is_centered = bounds.center().abs().max_element() <= CENTERED_OFFSET * widest;
    let center = if is_centered { Vec3::ZERO } else { bounds.center() };
    let size = bounds.size().map(|side| if side > FLAT_SIDE * widest { side } else { 0.0 });
    let size = size.map(|side| if side < ShapeDesc::MIN_SIZE { table::slab_thickness(widest) } else { side });
    // Each vertex's distance from the axis, and its height.
    let outline: Vec<Vec2> = mesh
        .used_vertices()
        .iter()
        .map(|&vertex| Vec2::new((vertex - center).xz().length(), vertex.y - center.y))
        .collect();
    let most =
        |measure: &dyn Fn(Vec2) -> f32| outline.iter().fold(0.0, |most: f32, &point| most.at_least(measure(point)));
    let radius = most(&|point| point.x).at_least(0.5 * size.x.at_least(size.z));
    let between_caps =
        || 2.0 * most(&|point| point.y.abs() - (radius * radius - point.x * point.x).at_least(0.0).sqrt());

    let desc = match forced {
        ShapeType::Box => ShapeDesc::cuboid(size),
        ShapeType::Sphere => ShapeDesc::sphere(most(&Vec2::length)),
        ShapeType::Cylinder => ShapeDesc::cylinder(radius, size.y),
        ShapeType::Capsule => ShapeDesc::capsule(radius, between_caps()),
        ShapeType::TaperedCapsule => ShapeDesc::tapered_capsule(radius, radius, between_caps()),
        _ => {
            // What is blunt on top needs a taller cone, so the one of least volume is taken.
            let cone = |step: u32| {
                let height = size.y * (1.0 + 2.0 * step as f32 / CONE_STEPS as f32);
                let needs = |point: Vec2| {
                    if point.x > 0.0 { point.x * height / (0.5 * height - point.y).at_least(0.0) } else { 0.0 }
                };
                (most(&needs).at_least(radius), height)
            };
            let volume = |(radius, height): (f32, f32)| radius * radius * height;
            let (radius, height) = (1..=CONE_STEPS)
                .map(cone)
                .fold(cone(0), |best, next| if volume(next) < volume(best) { next } else { best });
            ShapeDesc::cone(radius, height)
        }
    };
    Ok(desc.position(center).offset(center))
}
