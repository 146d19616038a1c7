//! A collider's geometry as a shape, chosen so that the scene's scaling of it gives what glTF's rules ask for.

use std::collections::{BTreeMap, BTreeSet};

use drystone::{DynamicMeshStrategy, Shape, ShapeDesc, ShapeType};
use glam::{DMat3, Vec3};

use super::{Inherited, require};
use crate::error::{Error, Result, item};
use crate::read::schema::{self, Geometry, SHAPES};
use crate::read::{Document, Triangles};

/// How far an endless plane that is not a half-space reaches from its origin, in its own units.
const ENDLESS: f32 = 10_000.0;

/// About the memory of the hull that stands in for an oval cylinder or cone.
const OVAL_BYTES: usize = 16_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Implicit { shape: usize, is_nonuniform: bool, is_upside_down: bool, is_dynamic: bool },
    Mesh { node: usize, is_hull: bool },
}

/// Builds each shape once, however many colliders use it.
#[derive(Default)]
pub(super) struct Shapes {
    built: BTreeMap<Key, Shape>,
    cache: drystone::ShapeCache,
    /// The scaled copies that have been counted: a shape's address, and the rounded entries of `MᵀM` for its matrix `M`.
    /// That product is the same for matrices that differ only by a rotation, which share a copy.
    scaled: BTreeSet<(usize, [u32; 9])>,
}

impl Shapes {
    /// The shape in the space of the node `index`, or `None` if that has no size at all.
    pub(super) fn get(
        &mut self,
        document: &Document,
        index: usize,
        inherited: &Inherited,
        geometry: &Geometry,
        at: &str,
    ) -> Result<Option<Shape>> {
        let linear = document.tree.world(index).matrix3;
        let key = match (geometry.shape, geometry.node) {
            (Some(shape), None) => {
                item(&document.physics.shapes, "shapes", shape, format_args!("{at}.shape"))?;
                let is_upside_down = inherited.signs.y < 0.0;
                Key::Implicit {
                    shape,
                    is_nonuniform: is_nonuniform(linear),
                    is_upside_down,
                    is_dynamic: inherited.is_dynamic,
                }
            }
            (None, Some(node)) => {
                item(&document.core.nodes, "nodes", node, format_args!("{at}.node"))?;
                Key::Mesh { node, is_hull: geometry.convex_hull }
            }
            _ => return Err(Error::invalid(at, "it must have either `shape` or `node`")),
        };
        if linear == DMat3::ZERO {
            return Ok(None);
        }
        let columns = [linear.x_axis, linear.y_axis, linear.z_axis].map(|column| column.normalize_or_zero());
        if columns[0].cross(columns[1]).dot(columns[2]).abs() < 1e-12 {
            let reason = "its scale in the world is zero on one or two axes, which leaves its shape no thickness";
            return Err(Error::invalid(format_args!("nodes[{index}]"), reason));
        }
        if let Some(shape) = self.built.get(&key) {
            return self.count_copy(document, shape.clone(), linear, inherited).map(Some);
        }
        let shape = match key {
            Key::Mesh { node, is_hull } => {
                let refused = |reason: &dyn std::fmt::Display| {
                    Error::invalid(format_args!("{at}.node"), format_args!("nodes[{node}] {reason}"))
                };
                let Triangles { vertices, indices, is_double_sided } = document.triangles(node)?;
                if vertices.is_empty() || (!is_hull && indices.is_empty()) {
                    return Err(refused(&"and the nodes below it have no triangles"));
                }
                let desc = if is_hull { ShapeDesc::convex(vertices) } else { ShapeDesc::trimesh(vertices, indices) };
                let desc = desc.double_sided(is_double_sided);
                // Exporters repeat a mesh under a node for each collider, and the cache finds that out.
                self.cache.get(&desc).map_err(|error| refused(&format_args!("gives no shape: {error}")))?
            }
            Key::Implicit { shape, is_nonuniform, is_upside_down, is_dynamic } => {
                let at = format!("extensions.{SHAPES}.shapes[{shape}]");
                let desc = implicit(&document.physics.shapes[shape], is_upside_down, is_dynamic, &at)?;
                let built = self
                    .cache
                    .get(&desc)
                    .and_then(|shape| if is_nonuniform { hull_if_round(shape) } else { Ok(shape) });
                built.map_err(|error| Error::invalid(at, error))?
            }
        };
        self.built.insert(key, shape.clone());
        self.count_copy(document, shape, linear, inherited).map(Some)
    }

    /// The scene will copy a shape for each different scale, so the memory for that is counted before it does.
    fn count_copy(&mut self, document: &Document, shape: Shape, linear: DMat3, inherited: &Inherited) -> Result<Shape> {
        let squares = linear.transpose() * linear;
        let size = squares.x_axis.x + squares.y_axis.y + squares.z_axis.z;
        let rounded = |square: f64| if square.abs() < 1e-6 * size { 0 } else { ((square as f32).to_bits() + 4) >> 3 };
        if !squares.abs_diff_eq(DMat3::IDENTITY, 1e-6)
            && self.scaled.insert((shape.address(), squares.to_cols_array().map(rounded)))
        {
            let bytes = match shape.shape_type() {
                ShapeType::Cylinder | ShapeType::TaperedCylinder if is_nonuniform(linear) => OVAL_BYTES,
                // The shape caches its hulls, so the scene does not decompose it again. If this fails, the scene reports why.
                _ if inherited.is_dynamic => {
                    shape.for_dynamic_body(DynamicMeshStrategy::Decompose).map_or(0, |hulls| hulls.memory_bytes())
                        + shape.memory_bytes()
                }
                _ => shape.memory_bytes(),
            };
            document.scaled_bytes.spend(bytes as u64)?;
        }
        Ok(shape)
    }
}

fn is_nonuniform(linear: DMat3) -> bool {
    let squares = linear.transpose() * linear;
    !squares.abs_diff_eq(DMat3::IDENTITY * squares.x_axis.x, 1e-5 * squares.x_axis.x)
}

/// Replaces a sphere or a capsule by its hull. The engine keeps those round under an uneven scale, and glTF does not.
fn hull_if_round(shape: Shape) -> std::result::Result<Shape, drystone::ShapeError> {
    use drystone::ShapeType::{Capsule, Sphere, TaperedCapsule};
    match shape.shape_type() {
        Sphere | Capsule | TaperedCapsule => ShapeDesc::convex(shape.mesh().vertices.iter().copied()).build(),
        _ => Ok(shape),
    }
}

/// In glTF a negative scale does not mirror an implicit shape, but in the scene it does. So a shape that the scene will
/// turn upside down is built upside down, and the two cancel.
fn implicit(shape: &schema::Shape, is_upside_down: bool, is_dynamic: bool, at: &str) -> Result<ShapeDesc> {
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
