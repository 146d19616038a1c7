use gltf::binary::{Glb, Header};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::limits;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;

/// What a buffer view is for, where it is drawn from.
pub(super) const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

/// A `.glb` that is being put together.
pub(super) struct Writer {
    /// An object.
    pub(super) json: Value,
    blob: Vec<u8>,
}

impl Writer {
    pub(super) fn new(json: Value) -> Self {
        Self { json, blob: Vec::new() }
    }

    /// One of the root's lists, which is made if it is missing.
    pub(super) fn list(&mut self, name: &str) -> &mut Vec<Value> {
        if !self.json[name].is_array() {
            self.json[name] = json!([]);
        }
        self.json[name].as_array_mut().expect("it was just made an array")
    }

    /// Adds to one of the root's lists, and gives the index.
    pub(super) fn push(&mut self, name: &str, item: Value) -> usize {
        let list = self.list(name);
        list.push(item);
        list.len() - 1
    }

    /// Adds to the one buffer, and gives the offset.
    pub(super) fn append(&mut self, bytes: &[u8]) -> Result<usize> {
        let offset = self.blob.len().next_multiple_of(4);
        limits::BAKED_BYTES.check((offset + bytes.len()) as u64)?;
        self.blob.resize(offset, 0);
        self.blob.extend_from_slice(bytes);
        Ok(offset)
    }

    pub(super) fn view(&mut self, bytes: &[u8], target: Option<u32>) -> Result<usize> {
        let mut view = json!({ "buffer": 0, "byteOffset": self.append(bytes)?, "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        Ok(self.push("bufferViews", view))
    }

    /// Adds an accessor of at least one element.
    pub(super) fn floats<const N: usize>(&mut self, elements: &[[f32; N]], target: Option<u32>) -> Result<usize> {
        let bytes: Vec<u8> = elements.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
        let column = |at: usize| elements.iter().map(move |element| element[at]);
        let least: Vec<_> = (0..N).filter_map(|at| column(at).min_by(f32::total_cmp)).collect();
        let maximum: Vec<_> = (0..N).filter_map(|at| column(at).max_by(f32::total_cmp)).collect();
        let kind = if N == 1 { "SCALAR".to_owned() } else { format!("VEC{N}") };
        let (view, count) = (self.view(&bytes, target)?, elements.len());
        let accessor = json!({ "bufferView": view, "componentType": FLOAT, "count": count, "type": kind, "min": least, "max": maximum });
        Ok(self.push("accessors", accessor))
    }

    pub(super) fn indices(&mut self, indices: &[u32]) -> Result<usize> {
        let bytes: Vec<u8> = indices.iter().flat_map(|index| index.to_le_bytes()).collect();
        let view = self.view(&bytes, Some(INDICES))?;
        let accessor =
            json!({ "bufferView": view, "componentType": UNSIGNED_INT, "count": indices.len(), "type": "SCALAR" });
        Ok(self.push("accessors", accessor))
    }

    pub(super) fn finish(mut self) -> Result<Vec<u8>> {
        if !self.blob.is_empty() {
            let buffer = json!({ "byteLength": self.blob.len() });
            self.list("buffers").insert(0, buffer);
        }
        self.json["asset"]["generator"] = concat!("Drystone ", env!("CARGO_PKG_VERSION")).into();
        // glTF allows no empty list.
        if let Some(root) = self.json.as_object_mut() {
            root.retain(|name, field| name == "extras" || field.as_array().is_none_or(|list| !list.is_empty()));
        }
        let text = self.json.to_string().into_bytes();
        limits::BAKED_BYTES.check((text.len() + self.blob.len()) as u64)?;
        // The length is worked out as it is written.
        let header = Header { magic: *b"glTF", version: 2, length: 0 };
        let glb = Glb { header, json: text.into(), bin: (!self.blob.is_empty()).then(|| self.blob.into()) };
        glb.to_vec().map_err(|error| Error::invalid("the baked file", error))
    }
}
