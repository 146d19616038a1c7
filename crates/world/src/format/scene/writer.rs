//! Gives the nodes, shapes and meshes of a scene the places and names that they have in its file.

use std::collections::BTreeMap;
use std::sync::Arc;

use drystone_shapes::{Geometry, GeometryIdentity, ShapeDesc};

use super::BuiltShape;
use super::stored::{GeometryRef, NodeRef};
use crate::scene::NodeId;
use crate::{Error, ShapeSource};

#[derive(Default)]
pub(crate) struct Writer {
    pub(super) geometries: BTreeMap<String, Geometry>,
    pub(super) shapes: BTreeMap<String, ShapeDesc>,
    pub(super) built: Vec<BuiltShape>,
    /// Of the last matrices that were saved, which come before their collider.
    pub(super) instance_count: usize,
    places: BTreeMap<NodeId, u32>,
    removed: BTreeMap<NodeId, u32>,
    geometry_names: BTreeMap<GeometryIdentity, String>,
    /// By the address of a shape or a descriptor. Holding that keeps its address from being used again.
    names_by_address: BTreeMap<usize, (ShapeSource, String)>,
    /// By the descriptor's key, since clones of a descriptor share their arrays but not their address.
    names_by_key: BTreeMap<u64, Vec<(ShapeSource, String)>>,
    has_named_shape: bool,
}

impl Writer {
    /// A writer of these nodes, in this order.
    pub(super) fn new(nodes: impl Iterator<Item = NodeId>) -> Self {
        Self { places: nodes.zip(0..).collect(), ..Self::default() }
    }

    /// Checks that all so far could be saved.
    pub(super) fn check(&self) -> Result<(), Error> {
        let problem = "a scene has no named shapes; give a Shape or a ShapeDesc";
        if self.has_named_shape { Err(Error::invalid("instances.collider", problem)) } else { Ok(()) }
    }

    pub(super) fn node(&mut self, id: NodeId) -> NodeRef {
        let next = self.removed.len() as u32;
        match self.places.get(&id) {
            Some(&place) => NodeRef::Place(place),
            None => NodeRef::Removed(*self.removed.entry(id).or_insert(next)),
        }
    }

    /// Geometry that has arrays gets a name. The rest is as short as a name, and is written in place.
    pub(super) fn geometry(&mut self, geometry: &Geometry) -> GeometryRef {
        let kind = match geometry {
            Geometry::Mesh(_) => "mesh",
            Geometry::Lathe { .. } => "lathe",
            Geometry::Extrusion { .. } => "extrusion",
            _ => return GeometryRef::Given(geometry.clone()),
        };
        let name = self.geometry_names.entry(GeometryIdentity::of(geometry)).or_insert_with(|| {
            let name = format!("{kind}{}", self.geometries.len());
            self.geometries.insert(name.clone(), geometry.clone());
            name
        });
        GeometryRef::Named(name.clone())
    }

    pub(super) fn shape(&mut self, source: &ShapeSource) -> ShapeSource {
        let (address, built, described) = match source {
            ShapeSource::Built(shape) => (shape.address(), Some(shape), None),
            ShapeSource::Described(desc) => (Arc::as_ptr(desc).addr(), None, Some(desc)),
            ShapeSource::Named(_) => (0, None, None),
        };
        if let Some((_, name)) = self.names_by_address.get(&address) {
            return name.as_str().into();
        }
        let Some(desc) = built.map(|shape| shape.desc()).or(described.map(|desc| ShapeDesc::clone(desc))) else {
            self.has_named_shape = true;
            return source.clone();
        };
        let alike = self.names_by_key.entry(desc.key()).or_default();
        let name = alike.iter().find(|(known, _)| known == source).map(|(_, name)| name.clone()).unwrap_or_else(|| {
            let name = format!("{}{}", desc.shape_type(), self.shapes.len());
            let strategy = built.map(|shape| shape.mesh_strategy());
            self.built.extend(
                strategy.map(|dynamic_mesh_strategy| BuiltShape { shape: name.clone(), dynamic_mesh_strategy }),
            );
            self.shapes.insert(name.clone(), desc);
            alike.push((source.clone(), name.clone()));
            name
        });
        self.names_by_address.entry(address).or_insert((source.clone(), name)).1.as_str().into()
    }
}
