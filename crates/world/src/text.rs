//! Text that comes from users: reading it as they saved it, and showing it safely.

use std::borrow::Cow;

use crate::Error;

/// Longer text is cut short, so that a message stays a line.
const LONGEST_QUOTE: usize = 80;

/// The text in quotes, with control characters escaped.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The text of a JSON file in UTF-8 or UTF-16, with or without a byte order mark.
#[doc(hidden)]
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Err(Error::file("the file is UTF-32; save it as UTF-8")),
        [0xFF, 0xFE, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
        // JSON starts with an ASCII character, which gives the byte order away.
        [1..=0x7F, 0, ..] => decode_utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7F, ..] => decode_utf16(bytes, u16::from_be_bytes),
        _ => match std::str::from_utf8(bytes) {
            Ok(text) => Ok(text.trim_start_matches('\u{FEFF}').into()),
            Err(error) => {
                let line = 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
                Err(Error::file(format_args!("line {line} is not UTF-8 text; save the file as UTF-8")))
            }
        },
    }
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, str>, Error> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    match char::decode_utf16(pairs.iter().map(|&pair| unit(pair))).collect::<Result<String, _>>() {
        Ok(text) if odd.is_empty() => Ok(text.into()),
        _ => Err(Error::file("the file starts as UTF-16 text but is damaged or cut short")),
    }
}
