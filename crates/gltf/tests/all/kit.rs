use base64::Engine;
use drystone::prelude::*;
use drystone_gltf::{Error, Import, Importer, Prefab, Solid};
use serde_json::{Value, json};

pub const BODIES: &str = "KHR_physics_rigid_bodies";
pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// The shapes that every file has: a unit cube, a ball of radius 0.5, and a slab 40 m wide and 1 m thick.
pub const CUBE: usize = 0;
pub const BALL: usize = 1;
pub const SLAB: usize = 2;

/// A file that is being written.
#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub blob: Vec<u8>,
}

impl File {
    /// A node's `motion`, `collider`, `trigger` and `joint` are given beside its own fields.
    pub fn new(mut nodes: Value) -> Self {
        for node in nodes.as_array_mut().unwrap() {
            for part in ["motion", "collider", "trigger", "joint"] {
                if let Some(value) = node.as_object_mut().unwrap().remove(part) {
                    node["extensions"][BODIES][part] = value;
                }
            }
        }
        let shapes = json!([{ "type": "box", "box": {} }, { "type": "sphere" }, { "type": "box", "box": { "size": [40, 1, 40] } }]);
        let names = json!([BODIES, "KHR_implicit_shapes"]);
        let json = json!({
            "asset": { "version": "2.0" }, "extensionsUsed": names, "extensionsRequired": names,
            "extensions": { "KHR_implicit_shapes": { "shapes": shapes } }, "nodes": nodes,
        });
        Self { json, blob: Vec::new() }
    }

    pub fn with(mut self, field: &str, value: Value) -> Self {
        self.json[field] = value;
        self
    }

    pub fn with_shared(mut self, list: &str, items: Value) -> Self {
        self.json["extensions"][BODIES][list] = items;
        self
    }

    /// Replaces the first shape.
    pub fn with_shape(mut self, shape: Value) -> Self {
        self.json["extensions"]["KHR_implicit_shapes"]["shapes"][0] = shape;
        self
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.blob.len();
        self.blob.extend(bytes);
        self.blob.resize(self.blob.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{ "byteLength": self.blob.len() }]);
        self.push("bufferViews", json!({ "buffer": 0, "byteOffset": offset, "byteLength": bytes.len() }))
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }))
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let bytes: Vec<_> = elements.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
        self.accessor(
            &bytes,
            5126,
            if N == 16 { "MAT4" } else { ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1] },
            elements.len(),
        )
    }

    /// Adds a mesh of a square from -1 to 1 at y = 0 that faces up. Its positions are the first accessor.
    pub fn with_square(mut self) -> Self {
        let positions = self.floats(&[[-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [1.0, 0.0, 1.0]]);
        let indices = self.accessor(&[0, 1, 2, 2, 1, 3], 5121, "SCALAR", 6);
        self.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": positions }, "indices": indices }] }));
        self
    }

    /// Adds a mesh of a unit cube whose triangles face outward.
    pub fn with_cube(mut self) -> Self {
        let positions = self.floats(
            &[0, 1, 2, 3, 4, 5, 6, 7].map(|bits| [4, 2, 1].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 })),
        );
        let sides = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
        let indices = self.accessor(sides.map(|[a, b, c, d]| [a, b, c, a, c, d]).as_flattened(), 5121, "SCALAR", 36);
        self.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": positions }, "indices": indices }] }));
        self
    }

    /// Gives a node an instance at each of some translations.
    pub fn with_instances(mut self, node: usize, translations: &[[f32; 3]]) -> Self {
        let accessor = self.floats(translations);
        self.json["nodes"][node]["extensions"][INSTANCING] = json!({ "attributes": { "TRANSLATION": accessor } });
        self
    }

    /// Has the first animation take what a pointer names from one value at 0 s to another at 1 s.
    pub fn with_pointer<const N: usize>(mut self, pointer: &str, from: [f32; N], to: [f32; N]) -> Self {
        let sampler = json!({ "input": self.floats(&[[0.0], [1.0]]), "output": self.floats(&[from, to]) });
        if self.json["animations"].is_null() {
            self.push("animations", json!({ "samplers": [], "channels": [] }));
        }
        let target = json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } });
        let animation = &mut self.json["animations"][0];
        let channel = json!({ "sampler": animation["samplers"].as_array().unwrap().len(), "target": target });
        animation["samplers"].as_array_mut().unwrap().push(sampler);
        animation["channels"].as_array_mut().unwrap().push(channel);
        self
    }

    /// As a `.gltf` with its buffer at a URI.
    pub fn text_with(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        if !self.blob.is_empty() {
            json["buffers"][0]["uri"] = uri.into();
        }
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub fn text(&self) -> String {
        self.text_with(&format!(
            "data:application/octet-stream;base64,{}",
            base64::prelude::BASE64_STANDARD.encode(&self.blob)
        ))
    }

    pub fn glb(&self) -> Vec<u8> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        gltf::Glb { header, json: self.json.to_string().into_bytes().into(), bin: Some(self.blob[..].into()) }
            .to_vec()
            .unwrap()
    }

    pub fn play(&self) -> Played {
        Played::new(Importer::new().read(self.text().as_bytes())).unwrap()
    }

    pub fn play_as(&self, solid: Solid) -> Played {
        Played::new(Importer::new().solid(solid).read(self.text().as_bytes())).unwrap()
    }

    pub fn prefab(&self) -> Prefab {
        Importer::new().read_prefab(self.text().as_bytes()).unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, words: &[&str]) {
        assert_refused(Importer::new().read(self.text().as_bytes()), words);
    }
}

#[track_caller]
pub fn assert_refused(import: Result<Import, Error>, words: &[&str]) {
    let message = Played::new(import).err().expect("it should be refused").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

pub fn between(dice: &mut fastrand::Rng, least: f32, most: f32) -> f32 {
    least + (most - least) * dice.f32()
}

pub fn any_vector(dice: &mut fastrand::Rng, reach: f32) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| between(dice, -reach, reach)))
}

pub fn any_rotation(dice: &mut fastrand::Rng) -> Quat {
    Quat::from_vec4(any_vector(dice, 1.0).extend(between(dice, -1.0, 1.0)).normalize())
}

pub fn solid(shape: usize) -> Value {
    json!({ "geometry": { "shape": shape } })
}

/// A static slab whose top is at y = 0.
pub fn floor() -> Value {
    json!({ "translation": [0, -0.5, 0], "collider": solid(SLAB) })
}

pub struct Played(pub Import);

impl Played {
    pub fn new(import: Result<Import, Error>) -> Result<Self, Error> {
        let mut import = import?;
        import.scene.world_mut()?;
        import.scene.play()?;
        Ok(Self(import))
    }

    pub fn run(mut self, steps: usize) -> Self {
        (0..steps).for_each(|_| self.0.scene.step().unwrap());
        self
    }

    /// Steps while the first animation plays.
    pub fn animate(mut self, steps: usize) -> Self {
        for _ in 0..steps {
            self.0.animate_to_step(self.world().step_count() + 1).unwrap();
            self.0.scene.step().unwrap();
        }
        self
    }

    pub fn world(&self) -> &World {
        self.0.scene.world().unwrap()
    }

    pub fn body(&self, index: usize) -> BodyRef<'_> {
        self.world().bodies().find(|body| self.0.scene.node_of_body(body.handle()) == self.0.node(index)).unwrap()
    }

    /// How far along a direction the solid surface is, as met from outside on the line through a point.
    pub fn surface(&self, through: [f32; 3], direction: Vec3) -> Option<f32> {
        let hit =
            self.world().cast_ray(Vec3::from(through) + 50.0 * direction, -direction, 100.0, QueryFilter::default())?;
        Some((hit.point.dot(direction) * 100.0).round() / 100.0)
    }

    pub fn top(&self, x: f32, z: f32) -> Option<f32> {
        self.surface([x, 0.0, z], Vec3::Y)
    }
}

#[track_caller]
pub fn assert_at(value: Vec3, expected: [f32; 3], tolerance: f32) {
    assert!(value.abs_diff_eq(expected.into(), tolerance), "{value} is not within {tolerance} of {expected:?}");
}
