//! Scene files: a scene's tree and settings as JSON.
//!
//! The nodes are one flat list in which each names its parent, so a tree of any depth nests no deeper than one node does.
//! Each part of a node gets its fields from its own definition, through `scene_object!`.

mod reader;
mod rule;
mod stored;
mod writer;

use std::collections::BTreeMap;

use drystone_shapes::{DynamicMeshStrategy, Geometry, ShapeDesc};
pub(crate) use reader::Reader;
use rule::Refusal;
use stored::Saved;
pub(crate) use stored::{Linked, NodeRef, Stored};
pub(crate) use writer::Writer;

use super::json::{self, FileKind, UniqueNames, UpTo};
use crate::desc::Version;
use crate::scene::{Node, SceneSettings};
use crate::{Error, Scene};

/// The version that is written, and the newest that is read.
const VERSION: u32 = 1;

drystone_shapes::json_object! {
    #[json(expecting = "a scene", default = Self::empty())]
    #[derive(PartialEq)]
    struct SceneFile {
        version: Version as UpTo<VERSION>,
        project: Saved<SceneSettings>,
        overrides: Saved<SceneSettings>,
        metadata: BTreeMap<String, String> as UniqueNames,
        geometries: BTreeMap<String, Geometry> as UniqueNames,
        shapes: BTreeMap<String, ShapeDesc> as UniqueNames,
        built: Vec<BuiltShape>,
        #[json(required)]
        nodes: Vec<Saved<Node>>,
        /// A rule that refuses nothing is an empty list.
        refused_pairs: Option<Vec<Refusal>>,
    }
}

drystone_shapes::json_object! {
    #[json(expecting = "a built shape", default = Self::default())]
    /// Says that the nodes hold one of the file's shapes as a `Shape`, and not as a descriptor.
    #[derive(Default, PartialEq)]
    struct BuiltShape {
        #[json(required)]
        shape: String,
        /// Set if hulls stand in for its meshes.
        dynamic_mesh_strategy: Option<DynamicMeshStrategy>,
    }
}

impl SceneFile {
    fn empty() -> Self {
        let settings = || Stored::<Linked>::save(&SceneSettings::default(), &mut Writer::default());
        Self {
            version: Version,
            project: settings(),
            overrides: settings(),
            metadata: BTreeMap::new(),
            geometries: BTreeMap::new(),
            shapes: BTreeMap::new(),
            built: Vec::new(),
            nodes: Vec::new(),
            refused_pairs: None,
        }
    }

    fn new(scene: &Scene) -> Result<Self, Error> {
        let authored = scene.authored_nodes();
        let mut writer = Writer::new(authored.iter().map(|node| node.id));
        let mut nodes = Vec::with_capacity(authored.len());
        for node in &authored {
            let mut saved = Stored::<Linked>::save(node.node, &mut writer);
            (saved.parent, saved.stays_joined) = (node.parent.map(|parent| writer.node(parent)), node.stays_joined);
            writer.check().map_err(|error| error.within(format_args!("nodes[{}]", nodes.len())))?;
            nodes.push(saved);
        }
        let project = Stored::<Linked>::save(scene.project(), &mut writer);
        let overrides = Stored::<Linked>::save(scene.overrides(), &mut writer);
        let refused_pairs = scene.refused_pairs().map(|refused| rule::save(refused, &mut writer));
        let Writer { geometries, shapes, built, .. } = writer;
        let metadata = scene.metadata.clone();
        Ok(Self { version: Version, project, overrides, metadata, geometries, shapes, built, nodes, refused_pairs })
    }

    fn into_scene(self) -> Result<Scene, Error> {
        let names = self.nodes.iter().map(|node| node.name.clone()).collect();
        let reader = &mut Reader::new(names, self.geometries, self.shapes, &self.built)?;
        let mut scene = Scene::new();
        scene.metadata = self.metadata;
        let mut settings = |saved| <SceneSettings as Stored<Linked>>::load(saved, reader);
        scene.set_project(settings(self.project)?).map_err(|error| error.within("project"))?;
        scene.set_overrides(settings(self.overrides)?).map_err(|error| error.within("overrides"))?;
        for (place, mut saved) in self.nodes.into_iter().enumerate() {
            let load = || {
                let parent = saved.parent.take().map(|parent| reader.parent(&parent, place)).transpose()?;
                let stays_joined = saved.stays_joined;
                scene.add_loaded(<Node as Stored<Linked>>::load(saved, reader)?, parent, stays_joined)
            };
            load().map_err(|error| error.within(format_args!("nodes[{place}]")))?;
        }
        self.refused_pairs.map_or(Ok(()), |refused| rule::load(&refused, reader, &mut scene)).map(|()| scene)
    }
}

impl Scene {
    /// Reads a scene file, in UTF-8 or UTF-16. Each node's id has the node's place in the file as its
    /// [`index`](crate::scene::NodeId::index). The scene is not playing.
    ///
    /// Nodes are checked as [`add`](Self::add) checks them, so geometry and descriptors of shapes are checked when
    /// the scene makes its world. A file has the same limits on its size as a [world file](crate::WorldDesc::from_json).
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let scene = Scene::from_json(r#"{ "nodes": [
    ///     { "name": "cart", "rigidBody": { "mass": 20 } },
    ///     { "parent": "cart", "geometry": { "type": "box", "size": [2, 0.5, 1] } }
    /// ] }"#)?;
    /// assert_eq!((scene.node_count(), scene.roots().count()), (2, 1));
    /// # Ok::<(), drystone::Error>(())
    /// ```
    pub fn from_json(file: impl AsRef<[u8]>) -> Result<Self, Error> {
        json::read::<SceneFile>(file.as_ref(), FileKind::Scene, VERSION)?.into_scene()
    }

    /// Writes a scene file: the settings, and a node to a line in the order of [`nodes`](Self::nodes). What has its
    /// default value is left out, and a shape or a mesh that several nodes share is written once.
    ///
    /// During play it writes the tree that [`stop`](Self::stop) would return to, so saving never spoils a level. Nothing
    /// of the world is written. Functions are written as their results: an
    /// [`InstanceCollider::per_index`](crate::InstanceCollider::per_index) is asked about each instance, and a
    /// [collision rule](Self::set_collision_rule) about each pair that it could keep apart.
    ///
    /// It fails on a number that is NaN, and on a scene whose file would be past the limits for reading.
    pub fn to_json(&self) -> Result<String, Error> {
        let text = json::write(&SceneFile::new(self)?)?;
        json::check_length(text.len()).and_then(|()| json::check_objects(&text)).map(|()| text)
    }

    /// Whether a file is meant as a scene file, and not as a world file or glTF, going by its outermost fields. It may
    /// still be invalid.
    pub fn is_scene_file(file: impl AsRef<[u8]>) -> bool {
        json::decode_text(file.as_ref()).is_ok_and(|text| FileKind::of(&text) == Some(FileKind::Scene))
    }
}
