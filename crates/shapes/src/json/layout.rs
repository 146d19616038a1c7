//! The spaces and lines of written JSON.

use std::io::{Result, Write};

use serde_json::ser::Formatter;

/// Lists and objects that are nested deeper than this stay on one line.
const DEEPEST_BROKEN: usize = 2;

/// How JSON is laid out.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// With no spaces.
    Compact,
    /// With a line for each body, joint and setting, so that files read and compare well.
    Lines,
}

pub(super) struct Lines {
    is_compact: bool,
    depth: usize,
    is_empty: bool,
}

impl Lines {
    pub(super) fn new(layout: Layout) -> Self {
        Self { is_compact: layout == Layout::Compact, depth: 0, is_empty: false }
    }

    fn open(&mut self, out: &mut (impl Write + ?Sized), bracket: &[u8]) -> Result<()> {
        (self.depth, self.is_empty) = (self.depth + 1, true);
        out.write_all(bracket)
    }

    fn item(&mut self, out: &mut (impl Write + ?Sized), first: bool) -> Result<()> {
        self.is_empty = false;
        match (self.depth <= DEEPEST_BROKEN && !self.is_compact, first) {
            (true, _) => write!(out, "{}\n{:2$}", if first { "" } else { "," }, "", 2 * self.depth),
            (false, true) => Ok(()),
            (false, false) => out.write_all(if self.is_compact { b"," } else { b", " }),
        }
    }

    fn close(&mut self, out: &mut (impl Write + ?Sized), bracket: &[u8]) -> Result<()> {
        self.depth -= 1;
        if self.depth < DEEPEST_BROKEN && !self.is_empty && !self.is_compact {
            write!(out, "\n{:1$}", "", 2 * self.depth)?;
        }
        self.is_empty = false;
        out.write_all(bracket)
    }
}

impl Formatter for Lines {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open(out, b"[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> Result<()> {
        self.item(out, first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.close(out, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open(out, b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> Result<()> {
        self.item(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        out.write_all(if self.is_compact { b":" } else { b": " })
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.close(out, b"}")
    }
}
