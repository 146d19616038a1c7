//! The container: a header, named sections and a checksum.
//!
//! ```text
//! "DRYSTONE" | version (1 byte) | section | section | ... | checksum of all before it (8 bytes)
//! section = length of the name (1 byte) | name | length of the content (8 bytes) | content
//! ```
//!
//! Numbers are little-endian. A section's content is MessagePack with named fields, except for the solver's caches.
//!
//! Bytes that leave out a level are meant for a network, so they are [compressed](super::compression). The sections of their records
//! lie one after another in the section `compressedRecords`.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{damaged, ensure};
use crate::Error;
use crate::text::quoted;

const MAGIC: &[u8; 8] = b"DRYSTONE";
/// The version that is written, and the newest that is read.
const VERSION: u8 = 2;

/// Checks the header and the checksum, and gives the version and what lies between the two.
pub(super) fn unwrap(bytes: &[u8]) -> Result<(u8, &[u8]), Error> {
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| damaged("it does not start with \"DRYSTONE\""))?;
    let (&version, rest) = rest.split_first().ok_or_else(|| damaged("it ends too soon"))?;
    if !(1..=VERSION).contains(&version) {
        return Err(damaged(format_args!("it is version {version}, and this release reads up to {VERSION}")));
    }
    let whole = rest.split_last_chunk().filter(|(_, sum)| **sum == checksum(&bytes[..bytes.len() - sum.len()]));
    Ok((version, whole.ok_or_else(|| damaged("it is damaged or cut short: the checksum is wrong"))?.0))
}

/// A multiply and xor-shift hash over 64-bit words. It is part of the format in every version, and never changes.
pub(super) fn checksum(bytes: &[u8]) -> [u8; 8] {
    let (words, rest) = bytes.as_chunks();
    let last = rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let words = [bytes.len() as u64].into_iter().chain(words.iter().copied().map(u64::from_le_bytes)).chain([last, 0]);
    mix(words).to_le_bytes()
}

/// The same hash of whole words, which is part of the format too.
pub(super) fn checksum_of_words(words: &[u64]) -> u64 {
    mix(words.iter().copied().chain([words.len() as u64]))
}

fn mix(words: impl Iterator<Item = u64>) -> u64 {
    let mix = |sum: u64, word: u64| {
        let mixed = (sum ^ word).wrapping_add(0x2545_F491_4F6C_DD1D).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        mixed ^ (mixed >> 29)
    };
    words.fold(0, mix)
}

pub(crate) struct SectionWriter(Vec<u8>);

impl SectionWriter {
    pub(super) fn new() -> Self {
        Self([&MAGIC[..], &[VERSION]].concat())
    }

    /// For sections that go inside another.
    pub(super) fn nested(write: impl FnOnce(&mut Self)) -> Vec<u8> {
        let mut out = Self(Vec::new());
        write(&mut out);
        out.0
    }

    /// Writes nothing for a value that is its type's default, so that bytes name only the systems that they use.
    pub fn value<T: Serialize + Default>(&mut self, name: &str, value: &T) {
        let encode = |value: &T| rmp_serde::to_vec_named(value).expect("a vector takes any value");
        let content = encode(value);
        if content != encode(&T::default()) {
            self.bytes(name, &content);
        }
    }

    pub(super) fn bytes(&mut self, name: &str, content: &[u8]) {
        self.0.push(name.len().try_into().expect("a section's name is short"));
        self.0.extend_from_slice(name.as_bytes());
        self.0.extend((content.len() as u64).to_le_bytes());
        self.0.extend_from_slice(content);
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        let sum = checksum(&self.0);
        self.0.extend(sum);
        self.0
    }
}

/// The sections that have not been read yet.
pub(crate) struct SectionReader<'a>(BTreeMap<&'a [u8], &'a [u8]>);

impl<'a> SectionReader<'a> {
    pub(super) fn new(mut rest: &'a [u8]) -> Result<Self, Error> {
        let mut sections = BTreeMap::new();
        while let Some((&name_length, after)) = rest.split_first() {
            let split = || {
                let (name, after) = after.split_at_checked(name_length.into())?;
                let (length, after) = after.split_first_chunk()?;
                Some((name, after.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?))
            };
            let (name, (content, after)) = split().ok_or_else(|| damaged("a section runs past the end"))?;
            ensure(sections.insert(name, content).is_none(), "it has a section twice")?;
            rest = after;
        }
        Ok(Self(sections))
    }

    /// A section that is not there reads as its type's default.
    pub fn value<T: DeserializeOwned + Default>(&mut self, name: &str) -> Result<T, Error> {
        let Some(content) = self.bytes(name) else { return Ok(T::default()) };
        rmp_serde::from_slice(content).map_err(|error| {
            damaged(format_args!(
                "its section {name:?} is damaged or of a later release: {}",
                quoted(&error.to_string())
            ))
        })
    }

    pub(super) fn bytes(&mut self, name: &str) -> Option<&'a [u8]> {
        self.0.remove(name.as_bytes())
    }

    /// Refuses a section that nothing has read, since opening the rest would lose its objects in silence.
    pub(super) fn finish(self) -> Result<(), Error> {
        let Some(name) = self.0.keys().next() else { return Ok(()) };
        let name = quoted(&String::from_utf8_lossy(name));
        Err(damaged(format_args!("it has a section {name}, which only a later release knows")))
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Earlier {
        radius: f32,
    }

    #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Later {
        #[serde(default)]
        grip: f32,
        radius: f32,
    }

    fn written(name: &str, value: &(impl Serialize + Default)) -> Vec<u8> {
        let mut out = SectionWriter::new();
        out.value(name, value);
        out.finish()
    }

    fn reader(bytes: &[u8]) -> SectionReader<'_> {
        SectionReader::new(unwrap(bytes).unwrap().1).unwrap()
    }

    #[test]
    fn a_field_or_a_section_that_came_later_reads_as_its_default() {
        let bytes = written("wheels", &Earlier { radius: 0.5 });
        let mut input = reader(&bytes);
        assert_eq!(input.value("wheels"), Ok(Later { grip: 0.0, radius: 0.5 }));
        assert_eq!(input.value("water"), Ok(Later::default()));
        assert_eq!(input.finish(), Ok(()));
    }

    #[test]
    fn a_field_or_a_section_of_a_later_release_is_refused_by_name() {
        let bytes = written("wheels", &Later { grip: 1.0, radius: 0.5 });
        assert!(reader(&bytes).value::<Earlier>("wheels").unwrap_err().to_string().contains("grip"));
        assert!(reader(&bytes).finish().unwrap_err().to_string().contains("\"wheels\""));
        assert_eq!(reader(&written("wheels", &Later::default())).finish(), Ok(()));
    }
}
