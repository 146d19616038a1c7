//! Collision filters, which name their systems, as the engine's layer masks.
//!
//! Each different filter in a scene gets a layer of its own, counting down from the top one. A collider is on that layer
//! and on the default one, and it ignores the layers of the filters that it does not meet. So whatever has no glTF filter
//! meets it as it would any collider. One side's refusal is enough to keep a pair apart, so a filter that comes later does
//! all the refusing, and the colliders that are already there need no change.
//!
//! The filters that have a layer are kept in the scene's metadata, so that they are cloned and saved with it.

use drystone::Filter;
use drystone::scene::Scene;

use crate::error::{Error, Result};
use crate::read::schema;

/// The key in the scene's metadata whose text is the list of filters, as JSON.
const TABLE: &str = "glTF collision filters";

/// The masks of the layers that filters may take, in order. The 16 below them are left to the scene's own use.
fn free_layers() -> impl Iterator<Item = u64> {
    (16..u64::BITS).rev().map(|layer| 1 << layer)
}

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
    let mut table = FilterTable::of(scene)?;
    let masks =
        table.masks(&[schema::Filter { collision_systems, ..Default::default() }])[0].ok_or_else(out_of_layers)?;
    table.store(scene);
    Ok(masks)
}

pub(super) fn out_of_layers() -> Error {
    let most = free_layers().count();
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

/// The filters of one scene.
pub(super) struct FilterTable {
    /// In the order of [`free_layers`].
    filters: Vec<schema::Filter>,
}

impl FilterTable {
    pub(super) fn of(scene: &Scene) -> Result<Self> {
        let filters = serde_json::from_str(scene.metadata(TABLE).unwrap_or("[]"))
            .map_err(|error| Error::invalid(format_args!("the scene's metadata {TABLE:?}"), error))?;
        Ok(Self { filters })
    }

    /// Gives each filter a layer if it has none yet, and returns its masks. There are none for those that find no free layer.
    pub(super) fn masks(&mut self, filters: &[schema::Filter]) -> Vec<Option<Filter>> {
        let layers: Vec<_> = filters.iter().map(|filter| self.layer(filter)).collect();
        let masks = |(filter, layer): (&schema::Filter, Option<u64>)| {
            let own = Filter::default().layers(Filter::default().layers | layer?);
            let refused = self.filters.iter().zip(free_layers()).filter(|(other, _)| !filter.meets(other));
            Some(own.ignores(refused.fold(0, |mask, (_, layer)| mask | layer)))
        };
        filters.iter().zip(layers).map(masks).collect()
    }

    fn layer(&mut self, filter: &schema::Filter) -> Option<u64> {
        let known = self.filters.iter().position(|known| known == filter);
        let layer = free_layers().nth(known.unwrap_or(self.filters.len()))?;
        self.filters.extend(known.is_none().then(|| filter.clone()));
        Some(layer)
    }

    pub(super) fn store(self, scene: &mut Scene) {
        if !self.filters.is_empty() {
            let text = serde_json::to_string(&self.filters).expect("sets of strings are valid JSON");
            scene.set_metadata(TABLE, Some(&text));
        }
    }
}
