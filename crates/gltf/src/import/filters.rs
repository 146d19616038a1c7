//! Collision filters, which name their systems, as the engine's layer masks.
//!
//! Each different filter in a scene gets a layer of its own, counting down from the top one. A collider is on that layer
//! and on the default one, and it ignores the layers of the filters that it does not meet. So whatever has no glTF filter
//! meets it as it would any collider. One side's refusal is enough to keep a pair apart, so a filter that comes later does
//! all the refusing, and the colliders that are already there need no change.
//!
//! The filters that have a layer are kept in the scene as plain nodes, so that they are cloned, rewound and saved with it.

use drystone::Filter;
use drystone::scene::{Node, NodeId, Scene};

use crate::error::{Error, Result};
use crate::read::schema;

/// The name of the hidden root whose children list the filters. A child's name is its filter as JSON, and its user data is
/// the mask of its layer.
const TABLE: &str = "glTF collision filters";

/// The layers that filters may take. The 16 below them are left to the scene's own use.
const LAYERS: u64 = u64::MAX << 16;

/// The filter for something of your own that is in some of the collision systems that glTF files name. It meets a file's
/// collider if that collider's filter accepts those systems. Without such a filter, your colliders meet all of a file's.
///
/// It is an error if the scene already has 48 other filters from glTF.
///
/// ```
/// use drystone::prelude::*;
/// use drystone::scene::*;
///
/// let mut scene = Scene::new();
/// let filter = drystone_gltf::collision_filter(&mut scene, &["player"])?;
/// scene.add(Node::new().geometry(Geometry::sphere(0.5)).rigid_body(RigidBody::dynamic().filter(filter)))?;
/// # Ok::<(), drystone_gltf::Error>(())
/// ```
pub fn collision_filter(scene: &mut Scene, systems: &[&str]) -> std::result::Result<Filter, Error> {
    let collision_systems = systems.iter().map(|&name| name.to_owned()).collect();
    let mut table = FilterTable::of(scene);
    let masks =
        table.masks(&[schema::Filter { collision_systems, ..Default::default() }])[0].ok_or_else(out_of_layers)?;
    table.store(scene).map(|()| masks)
}

pub(super) fn out_of_layers() -> Error {
    let most = LAYERS.count_ones();
    Error::unsupported(
        "collisionFilters",
        format_args!("the scene would have more than {most} different ones, which is the limit"),
    )
}

impl schema::Filter {
    fn accepts(&self, other: &Self) -> bool {
        let systems = &other.collision_systems;
        self.collide_with_systems.as_ref().is_none_or(|allowed| !allowed.is_disjoint(systems))
            && self.not_collide_with_systems.is_disjoint(systems)
    }

    pub(super) fn meets(&self, other: &Self) -> bool {
        self.accepts(other) && other.accepts(self)
    }
}

/// The filters of one scene, with their layers.
pub(super) struct FilterTable {
    root: Option<NodeId>,
    entries: Vec<(schema::Filter, u64)>,
    /// How many of the entries the scene has.
    stored: usize,
}

impl FilterTable {
    pub(super) fn of(scene: &Scene) -> Self {
        let is_table = |node: &Node| !node.visible && node.name.as_deref() == Some(TABLE);
        let root = scene.roots().find(|&id| scene.node(id).is_ok_and(is_table));
        let entry = |id| {
            let node = scene.node(id).ok()?;
            Some((serde_json::from_str(node.name.as_deref()?).ok()?, node.user_data))
        };
        let entries: Vec<_> =
            root.and_then(|root| scene.children(root).ok()).into_iter().flatten().filter_map(entry).collect();
        Self { root, stored: entries.len(), entries }
    }

    /// Gives each filter a layer if it has none yet, and returns its masks. There are none for those that find no free layer.
    pub(super) fn masks(&mut self, filters: &[schema::Filter]) -> Vec<Option<Filter>> {
        let layers: Vec<_> = filters.iter().map(|filter| self.layer(filter)).collect();
        let masks = |(filter, layer): (&schema::Filter, Option<u64>)| {
            let own = Filter::default().layers(Filter::default().layers | layer?);
            let refused = self.entries.iter().filter(|(other, _)| !filter.meets(other));
            Some(own.ignores(refused.fold(0, |mask, (_, layer)| mask | layer)))
        };
        filters.iter().zip(layers).map(masks).collect()
    }

    fn layer(&mut self, filter: &schema::Filter) -> Option<u64> {
        if let Some((_, layer)) = self.entries.iter().find(|(known, _)| known == filter) {
            return Some(*layer);
        }
        let free = self.entries.iter().fold(LAYERS, |free, (_, layer)| free & !layer);
        let layer = 1 << free.checked_ilog2()?;
        self.entries.push((filter.clone(), layer));
        Some(layer)
    }

    /// Adds the filters that have been given a layer to the scene.
    pub(super) fn store(mut self, scene: &mut Scene) -> Result<()> {
        for (filter, layer) in &self.entries[self.stored..] {
            let root = self.root.map_or_else(|| scene.add(Node::named(TABLE).visible(false)), Ok)?;
            self.root = Some(root);
            let name = serde_json::to_string(filter).expect("sets of strings are valid JSON");
            scene.add_child(root, Node::named(name).user_data(*layer))?;
        }
        Ok(())
    }
}
