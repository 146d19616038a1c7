//! What a ray is tested against, in a node's own space. The ray is taken into that space, so one surface serves all the
//! nodes that share it, at any scale.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, Weak};

use drystone_shapes::GeometryIdentity;

use crate::{Aabb, DescribeOptions, Geometry, MeshData, Shape, ShapeCache, ShapeDesc, ShapeSource};

pub(super) struct Surface {
    pub(super) bounds: Aabb,
    form: Form,
    /// What it was made from. Holding that keeps its addresses from being used again.
    _origin: Origin,
}

enum Form {
    /// Its source is invalid.
    Nothing,
    Shape(Shape),
    /// A mesh's BVH is built when a ray first reaches its bounds: one for its fronts, and one for both sides.
    Mesh {
        mesh: MeshData,
        is_flat: bool,
        built: [OnceLock<Option<Shape>>; 2],
    },
}

type Origin = (Option<Geometry>, Option<Arc<ShapeDesc>>);

impl Surface {
    fn new(form: Form, origin: Origin) -> Self {
        let bounds = match &form {
            Form::Nothing => Aabb::EMPTY,
            Form::Shape(shape) => shape.bounds(),
            Form::Mesh { mesh, .. } => mesh.bounds(),
        };
        Self { bounds, form, _origin: origin }
    }

    pub(super) fn shape(&self, back_faces: bool) -> Option<&Shape> {
        match &self.form {
            Form::Nothing => None,
            Form::Shape(shape) => Some(shape),
            Form::Mesh { mesh, is_flat, built } => {
                let is_double_sided = back_faces || *is_flat;
                let build = || ShapeDesc::from(mesh.clone()).double_sided(is_double_sided).build().ok();
                built[usize::from(is_double_sided)].get_or_init(build).as_ref()
            }
        }
    }
}

fn form_of(geometry: &Geometry) -> Option<Form> {
    use Geometry::*;
    let is_flat = match geometry {
        Plane { .. } | Circle { .. } | Ring { .. } | Triangle { .. } => true,
        Torus { .. } | Lathe { .. } | Extrusion { .. } | Mesh(_) => false,
        _ => return geometry.describe(&DescribeOptions::new()).ok()??.build().ok().map(Form::Shape),
    };
    Some(Form::Mesh { mesh: geometry.mesh().ok()?, is_flat, built: Default::default() })
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Geometry(GeometryIdentity),
    /// The address of a shape or a descriptor.
    Shape(usize),
}

/// Lets the nodes that share geometry or a shape share a surface. It keeps none alive.
#[derive(Clone, Default)]
pub(super) struct Surfaces {
    known: BTreeMap<Key, Weak<Surface>>,
    /// The entries of freed surfaces are swept out when there are this many entries.
    sweep_at: usize,
    shapes: ShapeCache,
}

impl Surfaces {
    pub(super) fn of_geometry(&mut self, geometry: &Geometry) -> Arc<Surface> {
        let make = |_: &mut _| Surface::new(form_of(geometry).unwrap_or(Form::Nothing), (Some(geometry.clone()), None));
        self.find_or_make(Key::Geometry(GeometryIdentity::of(geometry)), make)
    }

    pub(super) fn of_shape(&mut self, source: &ShapeSource) -> Option<Arc<Surface>> {
        Some(match source {
            ShapeSource::Built(shape) => self
                .find_or_make(Key::Shape(shape.address()), |_| Surface::new(Form::Shape(shape.clone()), (None, None))),
            ShapeSource::Described(desc) => self.find_or_make(Key::Shape(Arc::as_ptr(desc).addr()), |shapes| {
                Surface::new(shapes.get(desc).map_or(Form::Nothing, Form::Shape), (None, Some(desc.clone())))
            }),
            ShapeSource::Named(_) => return None,
        })
    }

    fn find_or_make(&mut self, key: Key, make: impl FnOnce(&mut ShapeCache) -> Surface) -> Arc<Surface> {
        if let Some(known) = self.known.get(&key).and_then(Weak::upgrade) {
            return known;
        }
        if self.known.len() >= self.sweep_at {
            self.known.retain(|_, surface| surface.strong_count() > 0);
            self.sweep_at = 2 * self.known.len() + 1;
        }
        let surface = Arc::new(make(&mut self.shapes));
        self.known.insert(key, Arc::downgrade(&surface));
        surface
    }
}
