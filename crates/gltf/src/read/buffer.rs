use std::borrow::Cow;
use std::fmt::Display;
use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::Document;
use super::source::read_file;
use crate::error::{Error, Result, item};

impl Document<'_> {
    /// The bytes of a buffer view and its stride, if it has one. `at` is the JSON path of the index.
    pub(super) fn view(&self, index: usize, at: impl Display) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.core.buffer_views, "bufferViews", index, at)?;
        let at = format_args!("bufferViews[{index}]");
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&step| step != 0);
        let bytes = match self.decompressed(index)? {
            Some(bytes) => bytes,
            None => {
                let start = view.byte_offset.map_or(0, |offset| offset.0);
                self.range(view.buffer.value(), start, view.byte_length.0, at)?
            }
        };
        Ok((bytes, stride))
    }

    /// Some of the bytes of a buffer. `at` is the JSON path of what names them.
    pub(super) fn range(&self, buffer: usize, start: u64, length: u64, at: impl Display) -> Result<&[u8]> {
        item(&self.core.buffers, "buffers", buffer, &at)?;
        let (buffer, end) = (self.buffer(buffer)?, start.saturating_add(length));
        if end > buffer.len() as u64 {
            return Err(Error::invalid(at, format_args!("it ends at byte {end} of a buffer of {}", buffer.len())));
        }
        Ok(&buffer[start as usize..end as usize])
    }

    /// The bytes of a buffer that exists.
    pub(crate) fn buffer(&self, index: usize) -> Result<&[u8]> {
        if let Some(bytes) = self.buffers[index].get() {
            return Ok(bytes);
        }
        let (buffer, at) = (&self.core.buffers[index], format_args!("buffers[{index}]"));
        let bytes = match (&buffer.uri, &self.source.blob) {
            (Some(uri), _) => Cow::Owned(self.read_uri(uri, format_args!("{at}.uri"))?),
            (None, Some(blob)) if index == 0 => Cow::Borrowed(&blob[..]),
            (None, _) => return Err(Error::invalid(at, "it has no `uri`, and is not the binary chunk of a .glb")),
        };
        if (bytes.len() as u64) < buffer.byte_length.0 {
            let reason = format_args!("it has {} of its {} bytes", bytes.len(), buffer.byte_length.0);
            return Err(Error::invalid(at, reason));
        }
        Ok(self.buffers[index].get_or_init(|| bytes))
    }

    /// The contents of a data URI, or of a file in or below the document's folder.
    pub(crate) fn read_uri(&self, uri: &str, at: impl Display) -> Result<Vec<u8>> {
        let bytes = match uri.split_at_checked("data:".len()) {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("data:") => decode_data(rest, at)?,
            _ => read_file(&locate(uri, self.source.folder.as_deref(), at)?)?,
        };
        self.bytes.spend(bytes.len() as u64)?;
        Ok(bytes)
    }
}

fn decode_data(rest: &str, at: impl Display) -> Result<Vec<u8>> {
    let Some((kind, data)) = rest.split_once(',') else {
        return Err(Error::invalid(at, "a data URI needs a comma before its data"));
    };
    let mut data: Vec<u8> = percent_decode_str(data).collect();
    if !kind.ends_with(";base64") {
        return Ok(data);
    }
    data.retain(|byte| !byte.is_ascii_whitespace());
    let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let decoded = GeneralPurpose::new(&base64::alphabet::STANDARD, config).decode(data);
    decoded.map_err(|error| Error::invalid(at, format_args!("the data is not base64: {error}")))
}

/// The file that a URI names, which must be an ordinary file inside the folder, also once links are followed.
fn locate(uri: &str, folder: Option<&Path>, at: impl Display) -> Result<PathBuf> {
    let outside = || Error::invalid(&at, format_args!("{uri:?} is outside the file's folder; move it beside the file"));
    let Ok(name) = percent_decode_str(uri).decode_utf8() else {
        return Err(Error::invalid(&at, format_args!("{uri:?} does not decode to UTF-8")));
    };
    // Exporters on Windows write backslashes.
    let name = name.replace('\\', "/");
    let mut relative = PathBuf::new();
    for component in Path::new(&name).components() {
        match component {
            // A colon marks a scheme or a drive.
            Component::Normal(part) if !part.as_encoded_bytes().contains(&b':') => relative.push(part),
            Component::CurDir => {}
            Component::ParentDir if relative.pop() => {}
            _ => return Err(outside()),
        }
    }
    let Some(folder) = folder else {
        let reason = format_args!("bytes in memory cannot refer to the file {uri:?}; import them from their path");
        return Err(Error::unsupported(&at, reason));
    };
    let real = |path: PathBuf| path.canonicalize().map_err(|cause| Error::Io { path, cause });
    let path = real(folder.join(relative))?;
    if !path.starts_with(real(folder.to_owned())?) {
        return Err(outside());
    }
    if !path.is_file() {
        return Err(Error::invalid(&at, format_args!("{uri:?} is not an ordinary file")));
    }
    Ok(path)
}
