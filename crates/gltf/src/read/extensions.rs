//! Which versions and extensions a file may use.

use serde_json::Value;

use super::instances::INSTANCING;
use super::mesh::DRACO;
use super::meshopt::MESHOPT;
use super::schema::{RIGID_BODIES, SHAPES};
use super::target::{POINTER, VISIBILITY};
use crate::error::{Error, Result};

/// Extensions that hold physics in a form that is not read. Loading such a file would give a scene where nothing moves.
const OTHER_PHYSICS: [&str; 10] = [
    "KHR_collision_shapes",
    "KHR_rigid_bodies",
    "MSFT_rigid_bodies",
    "MSFT_collision_primitives",
    "MSFT_physics",
    "MSFT_CollisionPrimitives",
    "OMI_collider",
    "OMI_physics_body",
    "OMI_physics_joint",
    "OMI_physics_shape",
];

/// Extensions that bear on physics, and are read.
const READ: [&str; 8] =
    [RIGID_BODIES, SHAPES, INSTANCING, MESHOPT[0], MESHOPT[1], POINTER, VISIBILITY, "KHR_mesh_quantization"];

/// How the names start of extensions that a file may require although physics does not need them.
/// Draco is refused where a collision mesh uses it.
const NOT_NEEDED: [&str; 13] = [
    "EXT_lights_",
    "EXT_materials_",
    "EXT_texture_",
    DRACO,
    "KHR_gaussian_splatting",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_texture_",
    "KHR_xmp",
    "MSFT_lod",
    "MSFT_texture_",
];

pub(super) fn check(json: &Value) -> Result<()> {
    let Some(version) = json["asset"]["version"].as_str() else {
        return Err(Error::invalid("asset.version", "it must be text such as \"2.0\"; is this a glTF file?"));
    };
    let least = json["asset"]["minVersion"].as_str().unwrap_or("2.0");
    if version.split('.').next() != Some("2") || least != "2.0" {
        let needed = if least == "2.0" { version } else { least };
        return Err(Error::unsupported("asset", format_args!("the file needs glTF {needed}, and only 2.0 is read")));
    }

    let listed = |list: &str| json[list].as_array().into_iter().flatten().filter_map(Value::as_str);
    let nodes = json["nodes"].as_array().into_iter().flatten();
    let present =
        nodes.chain([json]).filter_map(|owner| owner["extensions"].as_object()).flat_map(|found| found.keys());
    let present: Vec<&str> = present.map(String::as_str).collect();
    // An older extension beside the current one is ignored. `KHR_collision_shapes` is the exception: with it, the current
    // extension's name belongs to an earlier draft, whose shapes are not read.
    let is_current = present.contains(&RIGID_BODIES) && !present.contains(&OTHER_PHYSICS[0]);
    let mut used = present.iter().copied().chain(listed("extensionsUsed")).chain(listed("extensionsRequired"));
    if !is_current && let Some(name) = used.find(|name| OTHER_PHYSICS.contains(name)) {
        let reason = format_args!("{name} is an older or different form of glTF physics; {EXPORT_AGAIN}");
        return Err(Error::unsupported("extensions", reason));
    }

    let is_known = |name: &&str| READ.contains(name) || NOT_NEEDED.iter().any(|start| name.starts_with(start));
    match listed("extensionsRequired").find(|name| !is_known(name)) {
        Some(name) => Err(Error::unsupported("extensionsRequired", format_args!("{name} is not supported"))),
        None => Ok(()),
    }
}

pub(super) const EXPORT_AGAIN: &str =
    "export the file again with current KHR_physics_rigid_bodies and KHR_implicit_shapes";
