//! From a document to a [`Scene`].

mod animation;
mod colliders;
mod filters;
mod joints;
mod motion;
mod shapes;

use std::collections::BTreeMap;
use std::path::Path;

use drystone::scene::{Node, NodeId, Scene, SceneSettings};
use drystone::{Combine, DynamicMeshStrategy};
use glam::{DQuat, DVec3};

use crate::error::{Error, Result, Warning};
use crate::read::schema::RIGID_BODIES;
use crate::read::{Channel, Document, Source};

/// Reads glTF files into scenes.
///
/// Only what physics needs is read: a file's materials, images and render meshes are left alone. Whatever it refers to
/// must be in its own folder or below.
#[derive(Clone, Debug, Default)]
pub struct Importer {
    pub(crate) scene: Option<usize>,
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
    nodes: Vec<Option<NodeId>>,
    indices: BTreeMap<NodeId, usize>,
    animations: Vec<Vec<Channel>>,
}

impl Import {
    /// The scene's node for an index into the file's `nodes`, if that is part of the scene.
    pub fn node(&self, index: usize) -> Option<NodeId> {
        *self.nodes.get(index)?
    }

    /// The index in the file's `nodes` that a node of the scene was made for. A node has one collider, so a trigger
    /// that shares its node with one, or is part of a compound trigger, is a child that has the same index.
    pub fn index_of(&self, node: NodeId) -> Option<usize> {
        self.indices.get(&node).copied()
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
        Self { scene: Some(index) }
    }

    /// Reads a `.gltf` or `.glb` file.
    pub fn open(&self, path: impl AsRef<Path>) -> std::result::Result<Import, Error> {
        self.import(&Source::open(path.as_ref())?)
    }

    /// Reads the contents of a `.gltf` or `.glb` file whose collision meshes need no other file.
    pub fn read(&self, bytes: &[u8]) -> std::result::Result<Import, Error> {
        self.import(&Source::from_bytes(bytes)?)
    }

    fn import(&self, source: &Source) -> Result<Import> {
        let mut warnings = Vec::new();
        let document = Document::new(source, &mut warnings)?;
        self.import_document(&document, warnings)
    }

    pub(crate) fn import_document(&self, document: &Document, warnings: Vec<Warning>) -> Result<Import> {
        let order = document.scene_nodes(self.scene)?;
        let nodes = vec![None; document.core.nodes.len()];
        let import = Import {
            scene: Scene::with_project(gltf_settings())?,
            warnings,
            nodes,
            indices: BTreeMap::new(),
            animations: Vec::new(),
        };
        let mut builder = Builder { document, import, inherited: vec![Inherited::ROOT; document.core.nodes.len()] };

        order.iter().try_for_each(|&index| builder.add_node(index))?;
        builder.add_colliders(&order)?;
        order.iter().try_for_each(|&index| builder.add_joint(index))?;
        builder.import.animations = document.animations(&builder.find_physical(&order))?;
        builder.import.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        Ok(builder.import)
    }
}

/// What the extension says, or its files rely on, where the engine's defaults differ.
fn gltf_settings() -> SceneSettings {
    SceneSettings::default()
        .explicit_colliders_only(true)
        .friction(0.6)
        .restitution(0.0)
        .friction_combine(Combine::Average)
        .restitution_combine(Combine::Average)
        .dynamic_mesh_strategy(DynamicMeshStrategy::Decompose)
}

/// What a node gets from its ancestors.
#[derive(Clone, Copy)]
struct Inherited {
    rotation: DQuat,
    /// The signs of its scale in the world.
    signs: DVec3,
    /// The nearest node whose matrix has shear.
    sheared: Option<usize>,
    /// It is at or below a node with a `motion`, and that is not kinematic.
    is_dynamic: bool,
}

impl Inherited {
    const ROOT: Self = Self { rotation: DQuat::IDENTITY, signs: DVec3::ONE, sheared: None, is_dynamic: false };
}

struct Builder<'a, 'source> {
    document: &'a Document<'source>,
    import: Import,
    inherited: Vec<Inherited>,
}

impl Builder<'_, '_> {
    fn add_node(&mut self, index: usize) -> Result<()> {
        let (tree, physics) = (&self.document.tree, &self.document.physics.nodes[index]);
        let (local, parent) = (tree.local(index), tree.parent(index));
        let above = parent.map_or(Inherited::ROOT, |parent| self.inherited[parent]);
        // A mirror in an ancestor's scale reverses the direction of this node's rotation.
        let axis = local.rotation.xyz() * above.signs * above.signs.element_product();
        self.inherited[index] = Inherited {
            rotation: (above.rotation * DQuat::from_xyzw(axis.x, axis.y, axis.z, local.rotation.w)).normalize(),
            signs: DVec3::select(local.scale.cmplt(DVec3::ZERO), -above.signs, above.signs),
            sheared: local.sheared.then_some(index).or(above.sheared),
            is_dynamic: physics.motion.as_ref().map_or(above.is_dynamic, |motion| !motion.is_kinematic),
        };

        let name = self.document.core.nodes[index].name.clone().unwrap_or_else(|| format!("nodes[{index}]"));
        let mut node = Node::named(name).position_f64(local.translation).rotation(local.rotation.as_quat());
        node.scale = local.scale.as_vec3();
        node.rigid_body = physics.motion.as_ref().map(|motion| self.rigid_body(index, motion)).transpose()?;
        let id = self.add(index, parent.and_then(|parent| self.import.nodes[parent]), node)?;
        self.import.nodes[index] = Some(id);
        Ok(())
    }

    fn add(&mut self, index: usize, parent: Option<NodeId>, node: Node) -> Result<NodeId> {
        let added = match parent {
            Some(parent) => self.import.scene.add_child(parent, node),
            None => self.import.scene.add(node),
        };
        let id = added.map_err(|error| refused(index, error))?;
        self.import.indices.insert(id, index);
        Ok(id)
    }

    /// The scene's node for a node of the file that has physics, which must be in the scene and must not be sheared.
    fn physics_node(&self, index: usize) -> Result<NodeId> {
        self.check_shear(index)?;
        self.import.nodes[index].ok_or_else(|| Error::invalid(format_args!("nodes[{index}]"), "it is not in the scene"))
    }

    fn check_shear(&self, index: usize) -> Result<()> {
        let Some(sheared) = self.inherited[index].sheared else { return Ok(()) };
        let reason = "it has shear, which glTF forbids; apply the transform to the mesh before exporting";
        Err(Error::invalid(format_args!("nodes[{sheared}].matrix"), reason))
    }

    fn warn(&mut self, at: impl std::fmt::Display, reason: impl std::fmt::Display) {
        self.import.warnings.push(Warning::new(at, reason));
    }

    /// Whether there is anything physical at or below each node. A scene with nothing is warned of.
    fn find_physical(&mut self, order: &[usize]) -> Vec<bool> {
        let (physics, tree) = (&self.document.physics.nodes, &self.document.tree);
        let mut is_physical = vec![false; physics.len()];
        for &index in order.iter().rev() {
            let node = &physics[index];
            is_physical[index] |= node.motion.is_some() || node.collider.is_some() || node.trigger.is_some();
            if let Some(parent) = tree.parent(index) {
                is_physical[parent] |= is_physical[index];
            }
        }
        if !is_physical.contains(&true) {
            self.warn("nodes", format_args!("none in the scene has {RIGID_BODIES}, and meshes alone do not collide"));
        }
        is_physical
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

/// Rewrites the scene's error about a node, so that it gives the node's JSON path and not its name.
fn refused(index: usize, error: drystone::Error) -> Error {
    match error {
        drystone::Error::Node { cause, .. } => Error::invalid(format_args!("nodes[{index}]"), cause),
        error => error.into(),
    }
}

/// Refuses a number that is out of the range that the extension gives it.
fn require(at: impl std::fmt::Display, value: f32, holds: bool, wanted: &str) -> Result<f32> {
    if holds && value.is_finite() {
        Ok(value)
    } else {
        Err(Error::invalid(at, format_args!("it must be {wanted}, not {value}")))
    }
}
