//! World files: descriptors as JSON.
//!
//! Each descriptor gets its fields from its own definition, through `drystone_shapes::json_object!`. This module adds
//! what belongs to a whole file: its encoding, limits and version. Scene files share those.

mod encoding;
mod kind;
mod values;

use drystone_shapes::json::{self, Layout, Problem};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use encoding::decode_text;
pub(crate) use kind::FileKind;
pub(crate) use values::{Solid, UniqueNames, UpTo};

use crate::{Error, WorldDesc};

/// The version that is written, and the newest that is read.
const VERSION: u32 = 1;
pub(crate) type WorldVersion = UpTo<VERSION>;

impl WorldDesc {
    /// The largest world file, in bytes.
    pub const MAX_FILE_BYTES: usize = 256 << 20;
    /// The most JSON objects (bodies, colliders, shapes, joints, their ends, limits and drives) in a world file.
    pub const MAX_FILE_OBJECTS: usize = json::MAX_LIST_ITEMS;

    /// Reads a world file, in UTF-8 or UTF-16. Values and names are checked when a world is made from it.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let desc = WorldDesc::from_json(r#"{ "bodies": [{ "shape": { "type": "sphere", "radius": 0.5 } }] }"#)?;
    /// assert_eq!(World::from_desc(&desc)?.body_count(), 1);
    ///
    /// let error = WorldDesc::from_json(r#"{ "bodies": [{ "colliders": [], "fricton": 0.2 }] }"#).unwrap_err();
    /// assert!(error.to_string().starts_with(r#"bodies[0].fricton: unknown field; did you mean "friction"?"#));
    /// # Ok::<(), drystone::Error>(())
    /// ```
    pub fn from_json(file: impl AsRef<[u8]>) -> Result<Self, Error> {
        // A generic reader would be compiled again in each crate that calls this.
        fn from_bytes(bytes: &[u8]) -> Result<WorldDesc, Error> {
            read(bytes, FileKind::World, VERSION)
        }
        from_bytes(file.as_ref())
    }

    /// Writes a world file, a body to a line, leaving out what has its default value.
    /// A joint that names a body by its handle cannot be written.
    pub fn to_json(&self) -> Result<String, Error> {
        write(self)
    }
}

/// Reads a world file that is text already. A program that uses this in place of [`WorldDesc::from_json`] leaves out
/// the tables of text encodings, which are 150 kB of a WebAssembly module.
///
/// ```
/// let desc: drystone::WorldDesc = r#"{ "bodies": [{ "shape": { "type": "plane" }, "type": "static" }] }"#.parse()?;
/// assert_eq!(desc.bodies.len(), 1);
/// # Ok::<(), drystone::Error>(())
/// ```
impl std::str::FromStr for WorldDesc {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        check_length(text.len())?;
        read_text(text.trim_start_matches('\u{FEFF}'), FileKind::World, VERSION)
    }
}

/// Reads a file of some kind, in any version up to `newest`.
pub(crate) fn read<T: DeserializeOwned>(bytes: &[u8], kind: FileKind, newest: u32) -> Result<T, Error> {
    check_length(bytes.len())?;
    read_text(&decode_text(bytes)?, kind, newest)
}

fn read_text<T: DeserializeOwned>(text: &str, kind: FileKind, newest: u32) -> Result<T, Error> {
    if text.trim().is_empty() {
        return Err(Error::file("the file is empty"));
    }
    check_objects(text)?;
    json::from_str(text).map_err(|problem| match FileKind::of(text).filter(|&found| found != kind) {
        Some(other) => Error::file(other.advice()),
        None => newer_version(text, newest).unwrap_or_else(|| file_error(problem)),
    })
}

pub(crate) fn write(value: &impl Serialize) -> Result<String, Error> {
    json::to_string(value, Layout::Lines).map(|text| text + "\n").map_err(file_error)
}

pub(crate) fn check_length(bytes: usize) -> Result<(), Error> {
    if bytes > WorldDesc::MAX_FILE_BYTES {
        return Err(Error::file(format_args!("the file has {bytes} bytes, over the limit of 256 MiB")));
    }
    Ok(())
}

pub(crate) fn check_objects(text: &str) -> Result<(), Error> {
    if has_too_many_objects(text) {
        return Err(Error::file(format_args!("the file has over {} objects, the limit", WorldDesc::MAX_FILE_OBJECTS)));
    }
    Ok(())
}

fn file_error(Problem { path, message }: Problem) -> Error {
    Error::File { field: path, problem: message }
}

/// Objects are counted before reading, since each takes a few hundred bytes once read, however short its text.
fn has_too_many_objects(text: &str) -> bool {
    // Counting every brace is much faster than telling which are in strings, and settles nearly every file.
    if text.matches('{').count() <= WorldDesc::MAX_FILE_OBJECTS {
        return false;
    }
    let (mut objects, mut in_string, mut escaped) = (0, false, false);
    for byte in text.bytes() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b'{' if !in_string => objects += 1,
            _ => {}
        }
    }
    objects > WorldDesc::MAX_FILE_OBJECTS
}

/// A newer file may fail on a field before its version is reached, and the version is then the real cause.
fn newer_version(text: &str, newest: u32) -> Option<Error> {
    #[derive(Deserialize)]
    struct Header {
        version: f64,
    }
    let version = serde_json::from_str::<Header>(text).ok()?.version;
    let newer = text.trim_start().starts_with('{') && version > f64::from(newest);
    newer.then(|| Error::File { field: "version".into(), problem: too_new(version, newest) })
}

fn too_new(version: f64, newest: u32) -> String {
    format!("the file is version {version}, newer than this release of Drystone, which reads up to {newest}")
}
