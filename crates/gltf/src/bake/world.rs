//! A world has nothing to draw but its shapes, so they become the meshes.

use std::collections::BTreeMap;

use drystone::{BodyKind, BodyRef, Shape, World};
use glam::Vec3;
use serde_json::{Value, json};

use super::glb::{VERTICES, Writer};
use super::track::Tracks;
use crate::error::{Error, Result};

/// In linear RGB: the scenery's, and then those that moving bodies take in turn.
const COLORS: [[f32; 3]; 7] = [
    [0.45, 0.45, 0.43],
    [0.75, 0.22, 0.12],
    [0.85, 0.55, 0.12],
    [0.20, 0.45, 0.20],
    [0.10, 0.40, 0.45],
    [0.14, 0.24, 0.60],
    [0.50, 0.20, 0.42],
];

/// Takes some steps, calling back after each, and gives them as the bytes of a `.glb` file: a node for each body, with
/// the shapes of its solid colliders as meshes, and one animation.
///
/// ```
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// world.add_body(BodyDesc::dynamic(Shape::sphere(0.5).unwrap()))?;
/// let glb = drystone_gltf::bake_world(&mut world, 60, |_| {})?;
/// assert!(glb.starts_with(b"glTF"));
/// # Ok::<(), drystone_gltf::Error>(())
/// ```
pub fn bake_world(
    world: &mut World,
    steps: u32,
    mut after_step: impl FnMut(&World),
) -> std::result::Result<Vec<u8>, Error> {
    let mut bodies = BodyWriter {
        writer: Writer::new(json!({ "asset": { "version": "2.0" } })),
        meshes: BTreeMap::new(),
        surfaces: BTreeMap::new(),
    };
    for color in COLORS {
        let surface = json!({ "baseColorFactor": [color[0], color[1], color[2], 1], "metallicFactor": 0, "roughnessFactor": 0.8 });
        bodies.writer.push("materials", json!({ "pbrMetallicRoughness": surface, "doubleSided": true }));
    }
    let (mut roots, mut moving) = (Vec::new(), Vec::new());
    for body in world.bodies().filter(BodyRef::is_enabled) {
        let is_static = body.kind() == BodyKind::Static;
        let node = bodies.add_body(world, body, if is_static { 0 } else { 1 + moving.len() % (COLORS.len() - 1) })?;
        roots.push(node);
        moving.extend((!is_static).then_some((node, body.handle())));
    }
    let mut writer = bodies.writer;
    if !roots.is_empty() {
        writer.json["scene"] = writer.push("scenes", json!({ "nodes": roots })).into();
    }

    let mut tracks = Tracks::new();
    for step in 0..=steps {
        if step > 0 {
            world.step();
            after_step(world);
        }
        for &(node, body) in &moving {
            let body = world.body(body)?;
            tracks.record(node, step, body.position(), body.rotation())?;
        }
    }
    tracks.write(&mut writer, world.settings().time_step)?;
    writer.finish()
}

/// Writes the nodes and meshes of a world's bodies.
struct BodyWriter {
    writer: Writer,
    /// The index of each mesh, by its shape's address and its material. The world keeps the shapes alive.
    meshes: BTreeMap<(usize, usize), Option<usize>>,
    /// A primitive without its material, by the address of its shape.
    surfaces: BTreeMap<usize, Option<Value>>,
}

impl BodyWriter {
    fn add_body(&mut self, world: &World, body: BodyRef, material: usize) -> Result<usize> {
        let name = body.name().map_or_else(|| format!("body {}", body.handle().index()), str::to_owned);
        let mut node = json!({ "name": name, "translation": body.position_f64().to_array(), "rotation": body.rotation().to_array() });
        let mut children = Vec::new();
        for collider in body.colliders() {
            let collider = world.collider(collider)?;
            if collider.is_sensor() || !collider.is_enabled() {
                continue;
            }
            let Some(mesh) = self.mesh(collider.effective_shape(), material)? else { continue };
            let back = body.rotation().as_dquat().conjugate();
            let position = back * (collider.position_f64() - body.position_f64());
            let rotation = (back * collider.pose().rotation.as_dquat()).normalize();
            if node.get("mesh").is_none() && position.length() < 1e-9 && rotation.xyz().length() < 1e-7 {
                node["mesh"] = mesh.into();
            } else {
                let child =
                    json!({ "mesh": mesh, "translation": position.to_array(), "rotation": rotation.to_array() });
                children.push(self.writer.push("nodes", child));
            }
        }
        if !children.is_empty() {
            node["children"] = children.into();
        }
        Ok(self.writer.push("nodes", node))
    }

    /// `None` for a shape with nothing to draw.
    fn mesh(&mut self, shape: &Shape, material: usize) -> Result<Option<usize>> {
        if let Some(&mesh) = self.meshes.get(&(shape.address(), material)) {
            return Ok(mesh);
        }
        if !self.surfaces.contains_key(&shape.address()) {
            let surface = self.surface(shape)?;
            self.surfaces.insert(shape.address(), surface);
        }
        let mesh = self.surfaces[&shape.address()].clone().map(|mut primitive| {
            primitive["material"] = material.into();
            self.writer.push("meshes", json!({ "primitives": [primitive] }))
        });
        self.meshes.insert((shape.address(), material), mesh);
        Ok(mesh)
    }

    /// It has no normals, so viewers shade each triangle flat.
    fn surface(&mut self, shape: &Shape) -> Result<Option<Value>> {
        let mesh = shape.mesh();
        if mesh.indices.is_empty() {
            return Ok(None);
        }
        let vertices: Vec<_> = mesh.vertices.iter().map(Vec3::to_array).collect();
        let positions = self.writer.floats(&vertices, Some(VERTICES))?;
        Ok(Some(
            json!({ "attributes": { "POSITION": positions }, "indices": self.writer.indices(mesh.indices.as_flattened())? }),
        ))
    }
}
