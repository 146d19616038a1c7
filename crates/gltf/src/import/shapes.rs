//! A collider's geometry as a shape, chosen so that the scene's scaling of it gives what glTF's rules ask for.

use std::collections::{BTreeMap, BTreeSet};

use drystone::{DynamicMeshStrategy, Shape, ShapeDesc, ShapeType};
use glam::DMat3;

use super::builder::Inherited;
use super::implicit::{implicit, with_thickness};
use crate::error::{Error, Result, Warning, item};
use crate::read::schema::{Geometry, SHAPES};
use crate::read::{Document, MeshSource, Triangles};

/// About the memory of the hull that stands in for an oval cylinder or cone.
const OVAL_BYTES: usize = 16_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Implicit { shape: usize, is_nonuniform: bool, is_upside_down: bool, is_dynamic: bool },
    Mesh { source: MeshSource, is_hull: bool },
}

/// Builds each shape once, however many colliders use it.
#[derive(Default)]
pub(super) struct Shapes {
    built: BTreeMap<Key, Shape>,
    cache: drystone::ShapeCache,
    /// The scaled copies that have been counted: a shape's address, and the rounded entries of `MᵀM` for its matrix `M`.
    /// That product is the same for matrices that differ only by a rotation, which share a copy.
    scaled: BTreeSet<(usize, [u32; 9])>,
    /// The drawn meshes that have turned out to give no shape.
    shapeless: BTreeSet<MeshSource>,
    /// The file's meshes that shapes were made of, and the nodes whose transforms went into those shapes.
    pub(super) meshes: BTreeSet<usize>,
    pub(super) posed_by: BTreeSet<usize>,
    pub(super) warnings: Vec<Warning>,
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
        let (linear, is_hull) = (inherited.linear, geometry.convex_hull);
        let key = match (geometry.shape, geometry.mesh, geometry.node) {
            _ if geometry.is_drawn => Key::Mesh { source: document.drawn_by(index), is_hull },
            (Some(shape), None, None) => {
                item(&document.physics.shapes, "shapes", shape, format_args!("{at}.shape"))?;
                let is_upside_down = inherited.orientation.signs.y < 0.0;
                Key::Implicit {
                    shape,
                    is_nonuniform: is_nonuniform(linear),
                    is_upside_down,
                    is_dynamic: inherited.is_dynamic,
                }
            }
            (None, Some(mesh), None) => {
                item(&document.core.meshes, "meshes", mesh, format_args!("{at}.mesh"))?;
                Key::Mesh { source: MeshSource::Mesh(mesh), is_hull }
            }
            (None, None, Some(top)) => {
                item(&document.core.nodes, "nodes", top, format_args!("{at}.node"))?;
                let is_repeated = top == index && document.is_instanced(top);
                Key::Mesh { source: MeshSource::Subtree { top, is_repeated }, is_hull }
            }
            _ => return Err(Error::invalid(at, "it must have either `shape`, `mesh` or `node`, and only one of them")),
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
            Key::Mesh { source, is_hull } => {
                let refused = |reason: &dyn std::fmt::Display| match source {
                    MeshSource::Mesh(mesh) => {
                        Error::invalid(format_args!("{at}.mesh"), format_args!("meshes[{mesh}] {reason}"))
                    }
                    MeshSource::Node(node) | MeshSource::Subtree { top: node, .. } => Error::invalid(
                        format_args!("{at}.node"),
                        format_args!("nodes[{node}], with the nodes below it, {reason}"),
                    ),
                };
                let desc = self.describe(document, source, is_hull)?.ok_or_else(|| refused(&"has no triangles"))?;
                // Exporters repeat a mesh under a node for each collider, and the cache finds that out.
                self.cache.get(&desc).map_err(|error| refused(&format_args!("gives no shape: {error}")))?
            }
            Key::Implicit { shape, is_nonuniform, is_upside_down, is_dynamic } => {
                let at = format!("extensions.{SHAPES}.shapes[{shape}]");
                let found = &document.physics.shapes[shape];
                let mended = with_thickness(found);
                if mended.is_some() {
                    self.warnings.push(Warning::new(
                        &at,
                        "it has no thickness or no height, and is given the least that it can have",
                    ));
                }
                let desc = implicit(mended.as_ref().unwrap_or(found), is_upside_down, is_dynamic, &at)?;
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

    /// The shape of what a node draws, unless that has no area.
    pub(super) fn drawn(&mut self, document: &Document, index: usize) -> Result<Option<Shape>> {
        let source = document.drawn_by(index);
        let key = Key::Mesh { source, is_hull: false };
        if !self.built.contains_key(&key) && !self.shapeless.contains(&source) {
            match self.describe(document, source, false)?.map(|desc| self.cache.get(&desc)) {
                Some(Ok(shape)) => drop(self.built.insert(key, shape)),
                failed => {
                    let problem =
                        failed.and_then(|failed| failed.err()).map(|error| format!("it is not made solid: {error}"));
                    self.warnings
                        .extend(problem.map(|problem| Warning::new(format_args!("nodes[{index}].mesh"), problem)));
                    self.shapeless.insert(source);
                }
            }
        }
        Ok(self.built.get(&key).cloned())
    }

    /// A mesh or its hull, unless there is nothing to make it of.
    fn describe(&mut self, document: &Document, source: MeshSource, is_hull: bool) -> Result<Option<ShapeDesc>> {
        let Triangles { vertices, indices, is_double_sided, meshes, posed_by } = document.triangles(source, is_hull)?;
        if vertices.is_empty() || (!is_hull && indices.is_empty()) {
            return Ok(None);
        }
        self.meshes.extend(meshes);
        self.posed_by.extend(posed_by);
        let desc = if is_hull { ShapeDesc::convex(vertices) } else { ShapeDesc::trimesh(vertices, indices) };
        Ok(Some(desc.double_sided(is_double_sided)))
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
