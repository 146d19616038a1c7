use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::error::{Error, Result};
use crate::limits;

/// A `.gltf` or `.glb` file, taken apart but not yet understood.
pub(crate) struct Source {
    pub(crate) json: Value,
    /// The binary chunk of a `.glb`.
    pub(crate) blob: Option<Vec<u8>>,
    /// Where the files that it refers to must be. `None` for bytes from memory, which may refer to none.
    pub(crate) folder: Option<PathBuf>,
}

impl Source {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(Self { folder: Some(folder.to_owned()), ..Self::from_bytes(&read_file(path)?)? })
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        limits::BYTES.check(bytes.len() as u64)?;
        if !bytes.starts_with(b"glTF") {
            return Ok(Self { json: parse_json(bytes)?, blob: None, folder: None });
        }
        let chunks = known_chunks(bytes)?;
        let glb = gltf::Glb::from_slice(&chunks).map_err(|error| Error::invalid(GLB, error))?;
        let (mut text, blob) = (glb.json.into_owned(), glb.bin.map(Cow::into_owned));
        // Some exporters pad with zeros where the format asks for spaces.
        while text.pop_if(|byte| *byte == 0).is_some() {}
        Ok(Self { json: parse_json(&text)?, blob, folder: None })
    }
}

const GLB: &str = "GLB container";

/// The container without the chunks of unknown type and the bytes past its stated length, which readers must ignore.
/// This also checks the stated length, which the `gltf` crate subtracts from unchecked.
fn known_chunks(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    const HEADER: usize = 12;
    const CHUNK_HEADER: usize = 8;
    let word = |offset: usize| Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize);
    let (Some(version), Some(length), Some(json_length)) = (word(4), word(8), word(HEADER)) else {
        return Err(Error::invalid(GLB, "the file ends within its header"));
    };
    if version != 2 {
        return Err(Error::unsupported(GLB, format_args!("this is version {version}, and only glTF 2 is read")));
    }
    if length > bytes.len() {
        let reason = format_args!("the file is cut short: it has {} of its {length} bytes", bytes.len());
        return Err(Error::invalid(GLB, reason));
    }
    let json_end = json_length.saturating_add(HEADER + CHUNK_HEADER);
    if json_end > length {
        return Err(Error::invalid(GLB, format_args!("a JSON chunk of {json_length} bytes does not fit in {length}")));
    }
    if bytes[json_end..length].get(4..CHUNK_HEADER) == Some(b"BIN\0") {
        return Ok(bytes[..length].into());
    }
    let mut trimmed = bytes[..json_end].to_vec();
    trimmed[8..HEADER].copy_from_slice(&(json_end as u32).to_le_bytes());
    Ok(trimmed.into())
}

/// Reads a whole file, unless it is past the limit.
pub(super) fn read_file(path: &Path) -> Result<Vec<u8>> {
    let failed = |cause| Error::Io { path: path.to_owned(), cause };
    let file = std::fs::File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    limits::BYTES.check(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    // A pipe has no size to check beforehand.
    file.take(limits::BYTES.maximum + 1).read_to_end(&mut bytes).map_err(failed)?;
    limits::BYTES.check(bytes.len() as u64)?;
    Ok(bytes)
}

fn parse_json(bytes: &[u8]) -> Result<Value> {
    let text = drystone::decode_text(bytes)?;
    check_size(&text)?;
    let mut json = serde_json::from_str(&text).map_err(|error| Error::invalid("not valid JSON", error))?;
    normalize_json(&mut json);
    Ok(json)
}

/// Counts what the text would become in memory, which can be a hundred times its size.
fn check_size(text: &str) -> Result<()> {
    let (mut objects, mut values, mut quoted) = (0, 0, false);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => quoted = !quoted,
            b'\\' => drop(bytes.next()),
            b'{' if !quoted => objects += 1,
            b',' | b'[' if !quoted => values += 1,
            _ => {}
        }
    }
    limits::JSON_OBJECTS.check(objects)?;
    limits::JSON_VALUES.check(values)
}

/// Scripts write `1.0` for the index 1 and `null` for an absent field, so both are put into the form that glTF asks for.
/// The recursion is safe, because the parser has limited the depth.
fn normalize_json(value: &mut Value) {
    match value {
        // With serde_json's feature `arbitrary_precision`, `-0` is neither a `u64` nor an `f64`.
        Value::Number(number) if !number.is_u64() => {
            let whole = number.as_f64().filter(|float| float.fract() == 0.0 && (0.0..1e15).contains(float));
            if let Some(whole) = whole {
                *number = (whole as u64).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(normalize_json),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.iter_mut().filter(|(name, _)| *name != "extras").for_each(|(_, field)| normalize_json(field));
        }
        _ => {}
    }
}
