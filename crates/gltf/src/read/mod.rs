//! From bytes to a checked document: nodes, meshes and the data of the physics extensions.
//!
//! The `gltf` crate supplies the core schema and the binary container. Its validation and its accessor readers index
//! unchecked, so neither is used: every index is checked where it is followed. A flaw in something that only a
//! renderer needs therefore refuses no file.

mod accessor;
mod animation;
mod buffer;
mod extensions;
mod instances;
mod mesh;
mod meshopt;
pub(crate) mod schema;
mod source;
mod target;
mod tree;

use std::cell::OnceCell;

use gltf::json;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use animation::Channel;
pub(crate) use instances::INSTANCING;
pub(crate) use mesh::{MeshSource, Triangles};
pub(crate) use source::Source;
pub(crate) use target::{DriveField, LimitField, MotionField, Property, Target};
pub(crate) use tree::{LocalTransform, Tree};

use crate::error::{Error, Result, Warning, item};
use crate::limits::{self, Budget};

/// The parts of core glTF that physics needs.
pub(crate) struct Core {
    accessors: Vec<json::Accessor>,
    buffers: Vec<json::Buffer>,
    buffer_views: Vec<json::buffer::View>,
    pub(crate) meshes: Vec<json::Mesh>,
    pub(crate) nodes: Vec<Node>,
    skins: Vec<json::Skin>,
    scene: Option<usize>,
    scenes: Vec<SceneRoots>,
}

impl Core {
    fn read(json: &Value) -> Result<Self> {
        fn field<T: Default + DeserializeOwned>(json: &Value, name: &str) -> Result<T> {
            json.get(name).map_or_else(|| Ok(T::default()), |value| parse(&without_extras(value), name))
        }
        Ok(Self {
            accessors: field(json, "accessors")?,
            buffers: field(json, "buffers")?,
            buffer_views: field(json, "bufferViews")?,
            meshes: field(json, "meshes")?,
            nodes: field(json, "nodes")?,
            skins: field(json, "skins")?,
            scene: field(json, "scene")?,
            scenes: field(json, "scenes")?,
        })
    }
}

/// `extras` may hold any JSON, but the `gltf` crate reads only an object there. The recursion is safe, because the parser
/// has limited the depth.
fn without_extras(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_extras).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(name, _)| *name != "extras");
            kept.map(|(name, field)| (name.clone(), without_extras(field))).collect()
        }
        _ => value.clone(),
    }
}

/// The `gltf` crate's node has its position in single precision, which is half a metre at the Earth's radius.
#[derive(Deserialize)]
pub(crate) struct Node {
    pub(crate) name: Option<String>,
    #[serde(default)]
    children: Vec<usize>,
    matrix: Option<[f64; 16]>,
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
    pub(crate) mesh: Option<usize>,
    skin: Option<usize>,
    weights: Option<Vec<f32>>,
}

/// The `gltf` crate's scene insists on `nodes`, which the format does not.
#[derive(Deserialize, Default)]
#[serde(default)]
struct SceneRoots {
    nodes: Vec<usize>,
}

pub(crate) struct Document<'a> {
    pub(crate) source: &'a Source,
    pub(crate) core: Core,
    pub(crate) tree: Tree,
    pub(crate) physics: schema::Physics,
    /// Filled on first use, since most buffers serve only the renderer.
    buffers: Vec<OnceCell<std::borrow::Cow<'a, [u8]>>>,
    /// The contents of compressed buffer views, also filled on first use.
    decoded: Vec<OnceCell<Vec<u8>>>,
    bytes: Budget,
    numbers: Budget,
    mesh_items: Budget,
    pub(crate) visits: Budget,
    pub(crate) scaled_bytes: Budget,
    pub(crate) joint_parts: Budget,
    pub(crate) instance_nodes: Budget,
    pub(crate) animated_fields: Budget,
}

impl<'a> Document<'a> {
    pub(crate) fn new(source: &'a Source, warnings: &mut Vec<Warning>) -> Result<Self> {
        extensions::check(&source.json)?;
        let core = Core::read(&source.json)?;
        Ok(Self {
            source,
            tree: Tree::new(&core.nodes)?,
            physics: schema::Physics::read(&source.json, warnings)?,
            buffers: core.buffers.iter().map(|_| OnceCell::new()).collect(),
            decoded: core.buffer_views.iter().map(|_| OnceCell::new()).collect(),
            core,
            bytes: Budget::new(limits::BYTES),
            numbers: Budget::new(limits::ACCESSOR_NUMBERS),
            mesh_items: Budget::new(limits::MESH_ITEMS),
            visits: Budget::new(limits::NODE_VISITS),
            scaled_bytes: Budget::new(limits::SCALED_BYTES),
            joint_parts: Budget::new(limits::JOINT_PARTS),
            instance_nodes: Budget::new(limits::INSTANCE_NODES),
            animated_fields: Budget::new(limits::ANIMATED_FIELDS),
        })
    }

    /// The nodes that take part, parents first: those of the chosen scene, else the default one, else the first.
    /// A file without scenes gives all its nodes.
    pub(crate) fn scene_nodes(&self, chosen: Option<usize>) -> Result<Vec<usize>> {
        let chosen = chosen.or(self.core.scene);
        if chosen.is_none() && self.core.scenes.is_empty() {
            return Ok(self.tree.subtrees(&self.tree.roots()));
        }
        let index = chosen.unwrap_or(0);
        let roots = &item(&self.core.scenes, "scenes", index, "scene")?.nodes;
        let mut listed = vec![false; self.core.nodes.len()];
        for (place, &root) in roots.iter().enumerate() {
            let at = format_args!("scenes[{index}].nodes[{place}]");
            item(&self.core.nodes, "nodes", root, at)?;
            if let Some(parent) = self.tree.parent(root) {
                return Err(Error::invalid(
                    at,
                    format_args!("nodes[{root}] is a child of nodes[{parent}], not a root"),
                ));
            }
            if std::mem::replace(&mut listed[root], true) {
                return Err(Error::invalid(at, format_args!("nodes[{root}] is listed twice")));
            }
        }
        Ok(self.tree.subtrees(roots))
    }

    /// Whether `KHR_node_visibility` hides a node, and with it all below.
    pub(crate) fn is_hidden(&self, node: usize) -> bool {
        self.source.json["nodes"][node]["extensions"][target::VISIBILITY]["visible"] == false
    }
}

fn parse<'a, T: Deserialize<'a>>(value: &'a Value, at: &str) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| error_with_path(error, at))
}

fn error_with_path(error: serde_path_to_error::Error<serde_json::Error>, at: &str) -> Error {
    Error::invalid(format!("{at}.{}", error.path()).replace(".[", "[").trim_matches('.'), error.inner())
}
