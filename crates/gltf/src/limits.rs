//! How much is read from one file. A few bytes can ask for any amount of memory, so each is checked before the work.

use std::cell::Cell;

use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Limit {
    what: &'static str,
    pub(crate) most: u64,
}

pub(crate) const BYTES: Limit = Limit { what: "bytes", most: 512 << 20 };
pub(crate) const BAKED_BYTES: Limit = Limit { what: "bytes once it is baked", most: 1 << 30 };
pub(crate) const JSON_OBJECTS: Limit = Limit { what: "JSON objects", most: 1_000_000 };
pub(crate) const JSON_VALUES: Limit = Limit { what: "JSON values", most: 8_000_000 };
pub(crate) const MESH_ITEMS: Limit = Limit { what: "vertices and triangles in collision meshes", most: 16_000_000 };
pub(crate) const ACCESSOR_NUMBERS: Limit =
    Limit { what: "numbers to read for collision meshes and animations", most: 100_000_000 };
pub(crate) const NODE_VISITS: Limit =
    Limit { what: "nodes gathered into collision meshes and compound triggers", most: 2_000_000 };

pub(crate) const SCALED_BYTES: Limit =
    Limit { what: "bytes in copies of shapes, one for each different scale of each", most: 512 << 20 };
pub(crate) const JOINT_PARTS: Limit = Limit { what: "limits and drives in all its joints", most: 2_000_000 };

impl Limit {
    pub(crate) fn check(self, count: u64) -> Result<()> {
        if count > self.most { Err(Error::TooLarge { what: self.what, limit: self.most }) } else { Ok(()) }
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
