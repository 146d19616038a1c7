//! From a file's bytes to its text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::Error;

/// The text of a JSON file in UTF-8 or UTF-16, with or without a byte order mark. World files and glTF files are read
/// with this, and an importer of another JSON format can use it to accept the same files.
///
/// Bytes that are not valid in their encoding give an [`Error::File`]. UTF-8 is borrowed, and not copied.
///
/// ```
/// assert_eq!(drystone::decode_text(b"\xFF\xFE{\0}\0")?, "{}");
/// assert!(drystone::decode_text(b"{\n\xE9}").unwrap_err().to_string().starts_with("line 2 is not UTF-8"));
/// # Ok::<(), drystone::Error>(())
/// ```
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    // JSON starts with an ASCII character, so a zero beside it shows UTF-16 and its byte order.
    let unmarked = match bytes {
        [1..=0x7F, 0, ..] => UTF_16LE,
        [0, 1..=0x7F, ..] => UTF_16BE,
        _ => UTF_8,
    };
    match unmarked.decode(bytes) {
        // A tool that takes a file's mark for text adds a second one when it saves the file.
        (Cow::Borrowed(text), _, false) => Ok(text.trim_start_matches('\u{FEFF}').into()),
        (text, _, false) => Ok(text),
        (_, encoding, true) if encoding == UTF_8 => {
            let line = 1 + bytes[..Encoding::utf8_valid_up_to(bytes)].iter().filter(|&&byte| byte == b'\n').count();
            Err(Error::file(format_args!("line {line} is not UTF-8 text; save the file as UTF-8")))
        }
        _ => Err(Error::file("the file starts as UTF-16 text but is damaged or cut short")),
    }
}
