//! Buffer views that are compressed with meshopt.

use meshoptimizer_rs::{Workspace, codec};
use serde::Deserialize;

use super::{Document, parse};
use crate::error::{Error, Result};

/// The second extension adds a version of the vertex codec and a filter for colours, and is otherwise the first.
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compressed {
    buffer: usize,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl Compressed {
    fn decode(&self, source: &[u8]) -> std::result::Result<Vec<u8>, meshoptimizer_rs::Error> {
        let (count, stride, workspace) = (self.count, self.byte_stride, &mut Workspace::default());
        let mut bytes = match self.mode {
            Mode::Attributes => codec::decode_vertex_buffer(count, stride, source, workspace),
            Mode::Triangles => codec::decode_index_buffer(count, stride, source, workspace),
            Mode::Indices => codec::decode_index_sequence(count, stride, source, workspace),
        }?;
        match self.filter {
            Filter::None => Ok(()),
            Filter::Octahedral => codec::decode_filter_oct(&mut bytes, count, stride, workspace),
            Filter::Quaternion => codec::decode_filter_quat(&mut bytes, count, stride, workspace),
            Filter::Exponential => codec::decode_filter_exp(&mut bytes, count, stride, workspace),
            Filter::Color => codec::decode_filter_color(&mut bytes, count, stride, workspace),
        }?;
        Ok(bytes)
    }
}

impl Document<'_> {
    /// The contents of a buffer view that exists, if it is compressed.
    pub(super) fn decompressed(&self, index: usize) -> Result<Option<&[u8]>> {
        if let Some(bytes) = self.decoded[index].get() {
            return Ok(Some(bytes));
        }
        let extensions = &self.source.json["bufferViews"][index]["extensions"];
        let Some((name, found)) = MESHOPT.iter().find_map(|name| Some((name, extensions.get(name)?))) else {
            return Ok(None);
        };
        let at = format!("bufferViews[{index}].extensions.{name}");
        let view: Compressed = parse(found, &at)?;
        let (length, stated) =
            ((view.count as u64).saturating_mul(view.byte_stride as u64), self.core.buffer_views[index].byte_length.0);
        if length != stated {
            return Err(Error::invalid(at, format_args!("it unpacks to {length} bytes, but the view has {stated}")));
        }
        let source = self.range(view.buffer, view.byte_offset, view.byte_length, &at)?;
        self.bytes.spend(length)?;
        let bytes =
            view.decode(source).map_err(|error| Error::invalid(at, format_args!("it cannot be unpacked: {error}")))?;
        Ok(Some(self.decoded[index].get_or_init(|| bytes)))
    }
}
