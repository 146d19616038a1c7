//! A file that is read once and placed many times.

use std::sync::Arc;

use drystone::scene::{Node, NodeId, RigidBody, Scene};

use super::Import;
use super::filters::{FilterTable, out_of_layers};
use super::placed::PlacedNodes;
use super::template::Template;
use crate::error::{Error, Warning};

/// A glTF file that is ready to be placed in any scene, any number of times. All copies share its shapes, and a clone is
/// cheap. [`Importer::open_prefab`](super::Importer::open_prefab) makes one.
///
/// ```
/// use drystone::scene::*;
///
/// let file = r#"{
///     "asset": { "version": "2.0" },
///     "extensions": { "KHR_implicit_shapes": { "shapes": [{ "type": "box" }] } },
///     "nodes": [{
///         "extensions": { "KHR_physics_rigid_bodies": { "motion": {}, "collider": { "geometry": { "shape": 0 } } } }
///     }]
/// }"#;
/// let cube = drystone_gltf::Importer::new().read_prefab(file.as_bytes())?;
///
/// let mut scene = Scene::new();
/// let floor = scene.add(Node::box_floor(20.0))?;
/// scene.play()?;
/// for x in [-2.0, 0.0, 2.0] {
///     let copy = cube.place(&mut scene, floor, Node::named("cube").position([x, 3.0, 0.0]))?;
///     assert!(scene.body_of(copy.node(0).expect("it is in the scene"))?.is_some());
/// }
/// # Ok::<(), drystone_gltf::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Prefab {
    template: Arc<Template>,
    warnings: Arc<[Warning]>,
}

/// One copy of a [`Prefab`] in a scene. Dropping it leaves the nodes there: to take them out, remove its
/// [`root`](Self::root) from the scene.
#[derive(Clone, Debug)]
pub struct Placement {
    root: NodeId,
    nodes: PlacedNodes,
}

impl Prefab {
    /// The import's scene has served to check the nodes, and is not kept.
    pub(super) fn new(import: Import) -> Self {
        Self { template: import.nodes.template, warnings: import.warnings.into() }
    }

    /// What was read, but perhaps not as the file's author meant. Each also went to the `log` crate.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The number of the file's `animations`.
    pub fn animation_count(&self) -> usize {
        self.template.animations.len()
    }

    /// See [`Import::animation_duration`]. In seconds.
    pub fn animation_duration(&self, animation: usize) -> Option<f32> {
        self.template.animations.get(animation)?.duration()
    }

    /// Adds `root` to a scene, below `parent` or at the top, with a copy of the file's nodes below it. `root` gives the copy
    /// its name and its transform. The scene may be playing.
    ///
    /// The copy has glTF's defaults for materials, density and meshes, whatever the scene's settings are, and changes none
    /// of those. After an error the scene is as it was.
    pub fn place(
        &self,
        scene: &mut Scene,
        parent: impl Into<Option<NodeId>>,
        mut root: Node,
    ) -> Result<Placement, Error> {
        let mut table = (!self.template.filters.is_empty()).then(|| FilterTable::of(scene)).transpose()?;
        let masks = table.as_mut().map(|table| table.masks(&self.template.filters)).unwrap_or_default();
        if masks.contains(&None) {
            return Err(out_of_layers());
        }

        // The root keeps the nodes out of physics until all are there, so that one edit makes all of their bodies or none.
        let body = root.rigid_body.replace(RigidBody::none());
        let root = match parent.into() {
            Some(parent) => scene.add_child(parent, root),
            None => scene.add(root),
        }?;
        let nodes = PlacedNodes::add(self.template.clone(), scene, Some(root), &masks)
            .and_then(|nodes| Ok(scene.edit(root, |node| node.rigid_body = body).map(|()| nodes)?));
        match nodes {
            Ok(nodes) => {
                table.into_iter().for_each(|table| table.store(scene));
                Ok(Placement { root, nodes })
            }
            Err(error) => {
                scene.remove(root)?;
                Err(error)
            }
        }
    }
}

impl Placement {
    /// The node that the copy is below.
    pub fn root(&self) -> NodeId {
        self.root
    }

    /// This copy's node for an index into the file's `nodes`, if that is part of the scene.
    pub fn node(&self, index: usize) -> Option<NodeId> {
        self.nodes.node(index)
    }

    /// Like [`Import::index_of`]. It is `None` for a node that is not of this copy.
    pub fn index_of(&self, node: NodeId) -> Option<usize> {
        self.nodes.index_of(node)
    }

    /// Like [`Import::instances`].
    pub fn instances(&self, index: usize) -> impl Iterator<Item = NodeId> {
        self.nodes.instances(index)
    }

    /// Like [`Import::instance_of`].
    pub fn instance_of(&self, node: NodeId) -> Option<usize> {
        self.nodes.instance_of(node)
    }

    /// Like [`Import::animate`], for this copy alone. The time is in seconds, and `scene` must be the scene that it was placed
    /// in, or a clone that was made since.
    pub fn animate(&mut self, scene: &mut Scene, animation: usize, seconds: f32) -> Result<(), Error> {
        self.nodes.animate(scene, animation, seconds)
    }
}
