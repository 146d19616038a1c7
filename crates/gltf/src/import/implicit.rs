//! The shapes of `KHR_implicit_shapes` as descriptors.

use drystone::ShapeDesc;
use glam::Vec3;

use super::{huge_as_infinite, require};
use crate::error::{Error, Result};
use crate::read::schema;

/// The thickness of a box or a cylinder that an exporter has fitted to a flat mesh, in its own units.
const THIN: f32 = 1e-3;

/// How far an endless plane that is not a half-space reaches from its origin, in its own units.
const ENDLESS: f32 = 10_000.0;

/// Blender's exporter fits a shape to a mesh's extents. A flat mesh so gives a box or a cylinder with no thickness, and a wide
/// one gives a capsule whose caps overlap. This is such a shape with the least size that it can have, or `None` for any other.
pub(super) fn with_thickness(shape: &schema::Shape) -> Option<schema::Shape> {
    let is_flat = |size: f32| (0.0..ShapeDesc::MIN_SIZE).contains(&size);
    let mut mended = shape.clone();
    match (&mut mended.cuboid, &mut mended.cylinder, &mut mended.capsule) {
        (Some(cuboid), ..) if cuboid.size.into_iter().filter(|&side| is_flat(side)).count() == 1 => {
            cuboid.size = cuboid.size.map(|side| if is_flat(side) { THIN } else { side });
        }
        (_, Some(cylinder), _) if is_flat(cylinder.height) => cylinder.height = THIN,
        (.., Some(capsule)) if (-capsule.radius_top - capsule.radius_bottom..0.0).contains(&capsule.height) => {
            capsule.height = 0.0
        }
        _ => return None,
    }
    Some(mended)
}

/// In glTF a negative scale does not mirror an implicit shape, but in the scene it does. So a shape that the scene will
/// turn upside down is built upside down, and the two cancel.
pub(super) fn implicit(shape: &schema::Shape, is_upside_down: bool, is_dynamic: bool, at: &str) -> Result<ShapeDesc> {
    let kind = shape.kind.as_str();
    let given = [
        ("sphere", shape.sphere.is_some()),
        ("box", shape.cuboid.is_some()),
        ("capsule", shape.capsule.is_some()),
        ("cylinder", shape.cylinder.is_some()),
        ("plane", shape.plane.is_some()),
    ];
    if !given.iter().any(|(name, _)| *name == kind) {
        return Err(shape.unknown_type(format_args!("{at}.type")));
    }
    if let Some((other, _)) = given.iter().find(|(name, is_given)| *is_given && *name != kind) {
        return Err(Error::invalid(format_args!("{at}.{other}"), format_args!("the shape's type is {kind}")));
    }
    let size = |field: &str, value: f32| require(format_args!("{at}.{kind}.{field}"), value, value > 0.0, "above 0");
    let tapered = |found: Option<schema::Tapered>| {
        let schema::Tapered { height, radius_top: top, radius_bottom: bottom } = found.unwrap_or_default();
        require(format_args!("{at}.{kind}.radiusTop"), top, top >= 0.0, "0 or more")?;
        let wanted = if top == 0.0 { "above 0, since radiusTop is 0" } else { "0 or more" };
        require(format_args!("{at}.{kind}.radiusBottom"), bottom, bottom >= 0.0 && top + bottom > 0.0, wanted)?;
        // Exporters write a capsule that is all caps with a height of 0.
        let height = if kind == "capsule" && height == 0.0 { height } else { size("height", height)? };
        Ok::<_, Error>(if is_upside_down { (height, bottom, top) } else { (height, top, bottom) })
    };
    Ok(match kind {
        "sphere" => ShapeDesc::sphere(size("radius", shape.sphere.unwrap_or_default().radius)?),
        "box" => {
            let [x, y, z] = shape.cuboid.unwrap_or_default().size.map(|side| size("size", side));
            ShapeDesc::cuboid([x?, y?, z?])
        }
        "capsule" => match tapered(shape.capsule)? {
            (height, top, bottom) if top == bottom => ShapeDesc::capsule(top, height),
            (height, top, bottom) => ShapeDesc::tapered_capsule(top, bottom, height),
        },
        "cylinder" => match tapered(shape.cylinder)? {
            (height, top, bottom) if top == bottom => ShapeDesc::cylinder(top, height),
            (height, top, bottom) => ShapeDesc::tapered_cylinder(top, bottom, height),
        },
        _ => {
            let schema::Plane { size_x, size_z, double_sided } = shape.plane.unwrap_or_default();
            let [x, z] = [("sizeX", size_x), ("sizeZ", size_z)]
                .map(|(field, side)| (field, side.filter(|&side| huge_as_infinite(side) != f32::INFINITY)))
                .map(|(field, side)| side.map(|side| size(field, side)).transpose());
            let plane = match (x?, z?) {
                (None, None) if is_dynamic => {
                    return Err(Error::unsupported(at, "an endless plane cannot be on a dynamic body"));
                }
                (None, None) if !double_sided => ShapeDesc::plane(),
                (x, z) => sheet(x.map_or(ENDLESS, |x| 0.5 * x), z.map_or(ENDLESS, |z| 0.5 * z), is_dynamic)
                    .double_sided(double_sided),
            };
            if is_upside_down { plane.scaled([1.0, -1.0, 1.0]) } else { plane }
        }
    })
}

/// A rectangle that faces +Y. A dynamic body needs a solid, which the hull of its corners is.
fn sheet(x: f32, z: f32, is_dynamic: bool) -> ShapeDesc {
    let corners = [Vec3::new(-x, 0.0, -z), Vec3::new(-x, 0.0, z), Vec3::new(x, 0.0, z), Vec3::new(x, 0.0, -z)];
    if is_dynamic { ShapeDesc::convex(corners) } else { ShapeDesc::trimesh(corners, [[0, 1, 2], [0, 2, 3]]) }
}
