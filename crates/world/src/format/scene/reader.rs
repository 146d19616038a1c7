//! Finds the nodes, shapes and meshes that a file refers to.

use std::collections::BTreeMap;

use drystone_shapes::{Geometry, Shape, ShapeCache, ShapeDesc, nearest_name};

use super::BuiltShape;
use super::stored::{GeometryRef, NodeRef};
use crate::handle::Handle;
use crate::scene::NodeId;
use crate::text::quoted;
use crate::world::ShapeBudget;
use crate::{Error, ShapeSource};

pub(crate) struct Reader {
    node_count: usize,
    /// For each name, the first node that has it and the second, if any.
    places: BTreeMap<String, (u32, Option<u32>)>,
    geometries: BTreeMap<String, Geometry>,
    shapes: BTreeMap<String, ShapeSource>,
    cache: ShapeCache,
    budget: ShapeBudget,
}

impl Reader {
    /// `names` are those of the file's nodes, in order.
    pub(super) fn new(
        names: Vec<Option<String>>,
        geometries: BTreeMap<String, Geometry>,
        shapes: BTreeMap<String, ShapeDesc>,
        built: &[BuiltShape],
    ) -> Result<Self, Error> {
        let (node_count, mut places) = (names.len(), BTreeMap::new());
        for (name, place) in names.into_iter().zip(0..).filter_map(|(name, place)| Some((name?, place))) {
            let (first, second): &mut (u32, Option<u32>) = places.entry(name).or_insert((place, None));
            *second = second.or(Some(place).filter(|place| place != first));
        }
        let shapes = shapes.into_iter().map(|(name, desc)| (name, desc.into())).collect();
        let (cache, budget) = Default::default();
        let mut reader = Self { node_count, places, geometries, shapes, cache, budget };
        for (index, entry) in built.iter().enumerate() {
            let source = reader.shape(entry.shape.as_str().into());
            let source = source.map_err(|error| error.within(format_args!("built[{index}].shape")))?;
            let build = |mut shape: Shape| {
                if let Some(strategy) = entry.dynamic_mesh_strategy {
                    shape = shape.for_dynamic_body(strategy)?;
                }
                Ok(shape)
            };
            let shape = reader.built_shape(source).and_then(build);
            let shape = shape.map_err(|error| error.within(format_args!("shapes[{}]", quoted(&entry.shape))))?;
            reader.shapes.insert(entry.shape.clone(), shape.into());
        }
        Ok(reader)
    }

    /// The id that a node will have, even if it is later in the file.
    pub(super) fn node(&self, node: &NodeRef) -> Result<NodeId, Error> {
        let problem = match node {
            // No node is ever of the generation 0.
            &NodeRef::Removed(number) => return Ok(NodeId::new(number, 0)),
            &NodeRef::Place(place) if (place as usize) < self.node_count => return Ok(NodeId::added_at(place)),
            NodeRef::Place(place) => format!("there is no node {place}: there are {}, from 0", self.node_count),
            NodeRef::Name(name) => match find(&self.places, "nodes", name)? {
                &(place, None) => return Ok(NodeId::added_at(place)),
                (first, Some(second)) => {
                    format!("nodes {first} and {second} are both named {}; use an index", quoted(name))
                }
            },
        };
        Err(Error::invalid("", problem))
    }

    /// The parent of the node at a place.
    pub(super) fn parent(&self, parent: &NodeRef, place: usize) -> Result<NodeId, Error> {
        let id = self.node(parent).map_err(|error| error.within("parent"))?;
        let is_earlier = id.index() < place && !matches!(parent, NodeRef::Removed(_));
        if is_earlier { Ok(id) } else { Err(Error::invalid("parent", "must be a node that comes earlier in the list")) }
    }

    pub(super) fn geometry(&self, geometry: GeometryRef) -> Result<Geometry, Error> {
        match geometry {
            GeometryRef::Given(geometry) => Ok(geometry),
            GeometryRef::Named(name) => find(&self.geometries, "geometries", &name).cloned(),
        }
    }

    pub(super) fn shape(&self, source: ShapeSource) -> Result<ShapeSource, Error> {
        if let ShapeSource::Named(name) = &source { find(&self.shapes, "shapes", name).cloned() } else { Ok(source) }
    }

    pub(super) fn built_shape(&mut self, source: ShapeSource) -> Result<Shape, Error> {
        match source {
            ShapeSource::Built(shape) => Ok(shape),
            ShapeSource::Described(desc) => {
                let shape = self.cache.get(&desc)?;
                self.budget.spend(&shape).map(|()| shape)
            }
            // It is kept as it was built, so that a large descriptor is not hashed again for each node that names it.
            ShapeSource::Named(name) => {
                let shape = self.built_shape(find(&self.shapes, "shapes", &name)?.clone())?;
                self.shapes.insert(name.into(), shape.clone().into());
                Ok(shape)
            }
        }
    }
}

fn find<'a, T>(known: &'a BTreeMap<String, T>, list: &str, name: &str) -> Result<&'a T, Error> {
    known.get(name).ok_or_else(|| {
        let guess = nearest_name(name, known.keys().map(String::as_str));
        let guess = guess.map(|known| format!("; did you mean {}?", quoted(known))).unwrap_or_default();
        Error::invalid("", format_args!("{list:?} has none named {}{guess}", quoted(name)))
    })
}
