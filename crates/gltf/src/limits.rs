//! How much is read from one file. A few bytes can ask for any amount of memory, so each is checked before the work.

use std::cell::Cell;

use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Limit {
    what: &'static str,
    pub(crate) maximum: u64,
}

pub(crate) const BYTES: Limit = Limit { what: "bytes", maximum: 512 << 20 };
pub(crate) const BAKED_BYTES: Limit = Limit { what: "bytes once it is baked", maximum: 1 << 30 };
pub(crate) const JSON_OBJECTS: Limit = Limit { what: "JSON objects", maximum: 1_000_000 };
pub(crate) const JSON_VALUES: Limit = Limit { what: "JSON values", maximum: 8_000_000 };
pub(crate) const MESH_ITEMS: Limit = Limit { what: "vertices and triangles in collision meshes", maximum: 16_000_000 };
pub(crate) const ACCESSOR_NUMBERS: Limit =
    Limit { what: "numbers to read for collision meshes and animations", maximum: 100_000_000 };
pub(crate) const NODE_VISITS: Limit =
    Limit { what: "nodes gathered into collision meshes and compound triggers", maximum: 2_000_000 };

pub(crate) const SCALED_BYTES: Limit =
    Limit { what: "bytes in copies of shapes, one for each different scale of each", maximum: 512 << 20 };
pub(crate) const INSTANCE_NODES: Limit = Limit { what: "nodes made for instances", maximum: 250_000 };
pub(crate) const ANIMATED_FIELDS: Limit = Limit { what: "animated fields of nodes", maximum: 2_000_000 };
pub(crate) const BOX_TESTS: Limit = Limit { what: "pairs of meshes to compare in finding props", maximum: 500_000_000 };
pub(crate) const JOINT_PARTS: Limit = Limit { what: "limits and drives in all its joints", maximum: 2_000_000 };

impl Limit {
    pub(crate) fn check(self, count: u64) -> Result<()> {
        if count > self.maximum { Err(Error::TooLarge { what: self.what, limit: self.maximum }) } else { Ok(()) }
    }
}

/// A limit on a total over the whole import.
pub(crate) struct Budget {
    limit: Limit,
    spent: Cell<u64>,
}

impl Budget {
    pub(crate) fn new(limit: Limit) -> Self {
        Self { limit, spent: Cell::new(0) }
    }

    pub(crate) fn spend(&self, count: u64) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(count));
        self.limit.check(self.spent.get())
    }
}
