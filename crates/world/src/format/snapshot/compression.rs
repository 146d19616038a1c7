//! Compressing a section as a raw LZMA2 stream.
//!
//! The caches hold each rotation many times, hundreds of kilobytes apart. DEFLATE's window does not reach that far.

use std::io::{Read, Write};

use lzma_rust2::{Lzma2Options, Lzma2Reader, Lzma2Writer};

use super::damaged;
use crate::Error;

/// How far back a match may lie, in bytes. It is part of the format.
const WINDOW: u32 = 1 << 20;

/// The most that a section may hold, since a few bytes can ask for thousands of times as many.
const MAX_SECTION_BYTES: usize = 256 << 20;

pub(super) fn compress(content: &[u8]) -> Vec<u8> {
    // The fastest preset. A byte is predicted from its place in a 32-bit word, and not from the byte before it.
    let mut options = Lzma2Options::with_preset(0);
    let model = &mut options.lzma_options;
    (model.dict_size, model.lc, model.lp) = (WINDOW, 0, 2);
    let mut out = Lzma2Writer::new(Vec::new(), options);
    out.write_all(content).and_then(|()| out.finish()).expect("a vector takes any bytes")
}

pub(super) fn decompress(section: &[u8]) -> Result<Vec<u8>, Error> {
    let mut content = Vec::new();
    match Lzma2Reader::new(section, WINDOW, None).take(MAX_SECTION_BYTES as u64 + 1).read_to_end(&mut content) {
        Ok(0..=MAX_SECTION_BYTES) => Ok(content),
        Ok(_) => Err(damaged(format_args!("a section holds over {} MiB, the limit", MAX_SECTION_BYTES >> 20))),
        Err(error) => Err(damaged(format_args!("a compressed section is damaged: {error}"))),
    }
}
