//! From a document to a [`Scene`].
//!
//! A file is first worked out as a `Template`, which is a list of nodes that belong to no scene. An [`Import`] is one copy
//! of that in a scene of its own, and a [`Prefab`] puts any number of copies into other scenes.

mod animation;
mod builder;
mod channels;
mod colliders;
mod filters;
mod implicit;
mod joints;
mod motion;
mod orientation;
mod placed;
mod prefab;
mod scaling;
mod shapes;
mod solid;
mod template;

use std::path::Path;
use std::sync::Arc;

use drystone::scene::{NodeId, Scene};
pub use filters::collision_filter;
use placed::PlacedNodes;
pub use prefab::{Placement, Prefab};
pub use solid::Solid;

use crate::error::{Error, Result, Warning};
use crate::read::schema::RIGID_BODIES;
use crate::read::{Document, Source};

/// Reads glTF files into scenes.
///
/// Only what physics needs is read: a file's materials, images and render meshes are left alone. Whatever it refers to
/// must be in its own folder or below.
#[derive(Clone, Debug, Default)]
pub struct Importer {
    pub(crate) scene: Option<usize>,
    solid: Option<Solid>,
}

/// A glTF file as a scene that is ready to [`play`](Scene::play).
#[derive(Debug)]
#[non_exhaustive]
pub struct Import {
    /// A node for each of the file's, with the same tree. Its project settings are glTF's rules, and its overrides
    /// are free for you.
    pub scene: Scene,
    /// What was read, but perhaps not as the file's author meant. Each also went to the `log` crate.
    pub warnings: Vec<Warning>,
    nodes: PlacedNodes,
}

impl Import {
    /// The scene's node for an index into the file's `nodes`, if that is part of the scene.
    pub fn node(&self, index: usize) -> Option<NodeId> {
        self.nodes.node(index)
    }

    /// The index in the file's `nodes` that a node of the scene was made for. Several nodes may have one index: an
    /// instance is a child of its node, and so is a trigger that shares its node with a collider or is part of a
    /// compound trigger.
    pub fn index_of(&self, node: NodeId) -> Option<usize> {
        self.nodes.index_of(node)
    }

    /// The scene's nodes for the instances that `EXT_mesh_gpu_instancing` gives one of the file's `nodes`, in the file's
    /// order. Each is a child of [`node`](Self::node), and has its instance's transform. There are none unless that node
    /// has physics.
    pub fn instances(&self, index: usize) -> impl Iterator<Item = NodeId> {
        self.nodes.instances(index)
    }

    /// The number of the instance that a node of the scene is, or is a part of.
    pub fn instance_of(&self, node: NodeId) -> Option<usize> {
        self.nodes.instance_of(node)
    }

    /// The number of the file's `animations`.
    pub fn animation_count(&self) -> usize {
        self.nodes.template.animations.len()
    }

    /// When an animation last changes anything physical, in seconds. `None` if it changes nothing of that kind.
    pub fn animation_duration(&self, animation: usize) -> Option<f32> {
        self.nodes.template.animations.get(animation)?.duration()
    }

    /// Sets the transforms and the physics fields that an animation has at a time, in seconds. Nodes with nothing
    /// physical at or below them are left alone. Call it before each update. Past the end everything stays at its last
    /// key, so wrap the time to loop.
    ///
    /// Animation overrides simulation: a dynamic body whose own node it moves or turns becomes kinematic.
    ///
    /// It is an error if the scene refuses a value, such as a limit's `min` above its `max`. The nodes and their bodies
    /// are then put back as they were.
    pub fn animate(&mut self, animation: usize, seconds: f32) -> std::result::Result<(), Error> {
        self.nodes.animate(&mut self.scene, animation, seconds)
    }

    /// Poses the nodes as the file's first animation has them after this many of the scene's steps, and does nothing if
    /// the file has no animation. Baking and the `drystone` program play a file this way: they call it with 0 before
    /// play, and with `n` before the `n`th step.
    pub fn animate_to_step(&mut self, step: u64) -> std::result::Result<(), Error> {
        let seconds = step as f64 * f64::from(self.scene.world_settings().time_step);
        if self.animation_count() == 0 { Ok(()) } else { self.animate(0, seconds as f32) }
    }
}

impl Importer {
    /// An importer of each file's default scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses one of the file's `scenes`, in place of its default.
    #[must_use]
    pub fn scene(self, index: usize) -> Self {
        Self { scene: Some(index), ..self }
    }

    /// Makes the meshes that have no physics solid as they are drawn. By default they do not collide.
    #[must_use]
    pub fn solid(self, solid: Solid) -> Self {
        Self { solid: Some(solid), ..self }
    }

    /// Reads a `.gltf` or `.glb` file.
    pub fn open(&self, path: impl AsRef<Path>) -> std::result::Result<Import, Error> {
        self.import(&Source::open(path.as_ref())?)
    }

    /// Reads the contents of a `.gltf` or `.glb` file whose collision meshes need no other file.
    pub fn read(&self, bytes: &[u8]) -> std::result::Result<Import, Error> {
        self.import(&Source::from_bytes(bytes)?)
    }

    /// Like [`open`](Self::open), for a file that is to be placed in your own scenes.
    pub fn open_prefab(&self, path: impl AsRef<Path>) -> std::result::Result<Prefab, Error> {
        self.open(path).map(Prefab::new)
    }

    /// Like [`read`](Self::read), for a file that is to be placed in your own scenes.
    pub fn read_prefab(&self, bytes: &[u8]) -> std::result::Result<Prefab, Error> {
        self.read(bytes).map(Prefab::new)
    }

    fn import(&self, source: &Source) -> Result<Import> {
        let mut warnings = Vec::new();
        let document = Document::new(source, &mut warnings)?;
        self.import_document(&document, warnings)
    }

    pub(crate) fn import_document(&self, document: &Document, mut warnings: Vec<Warning>) -> Result<Import> {
        let template = builder::build(document, self, &mut warnings)?;
        let (scene, nodes) = PlacedNodes::alone(Arc::new(template))?;
        warnings.iter().for_each(|warning| log::warn!("{warning}"));
        Ok(Import { scene, warnings, nodes })
    }
}

/// The JSON path of a part of a node's physics, for messages.
fn at(index: usize, part: &str) -> String {
    format!("nodes[{index}].extensions.{RIGID_BODIES}.{part}")
}

/// The JSON path of an item in one of the extension's lists at the root of the file.
fn shared_path(list: &str, index: usize) -> String {
    format!("extensions.{RIGID_BODIES}.{list}[{index}]")
}

/// Refuses a number that is out of the range that the extension gives it.
fn require(at: impl std::fmt::Display, value: f32, holds: bool, wanted: &str) -> Result<f32> {
    if holds && value.is_finite() {
        Ok(value)
    } else {
        Err(Error::invalid(at, format_args!("it must be {wanted}, not {value}")))
    }
}

/// JSON has no infinity, so exporters write the largest float or another huge number for "no limit". Whatever is beyond
/// the engine's range of 10¹⁸ is taken to mean that.
fn huge_as_infinite(value: f32) -> f32 {
    if value.abs() > 1e18 { f32::INFINITY.copysign(value) } else { value }
}
