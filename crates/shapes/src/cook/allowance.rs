//! Keeps the work of loading in proportion to the number of bytes.
//!
//! What is shared is stored once, but is read again for each use, and lists of shared children multiply. So a
//! kilobyte could stand for a million parts. To rule that out, each byte pays for a fixed amount of work. The writer
//! adds up the same costs as the reader, and pads the rare shape whose bytes would be too few.

use super::ensure;
use crate::ShapeError;

/// The unit of work is one vertex, triangle, edge or hole that is read.
const WORK_PER_BYTE: u64 = 16;
/// Eight bytes pay for a part, which takes about a kilobyte of memory.
pub(super) const WORK_PER_PART: usize = 128;

pub(super) struct Allowance {
    spent: u64,
    limit: u64,
}

impl Allowance {
    pub const UNLIMITED: Self = Self { spent: 0, limit: u64::MAX };

    pub fn of_bytes(count: usize) -> Self {
        Self { spent: 0, limit: count as u64 * WORK_PER_BYTE }
    }

    pub fn add(&mut self, work: usize) {
        self.spent += work as u64;
    }

    pub fn spend(&mut self, work: usize) -> Result<(), ShapeError> {
        self.add(work);
        ensure(self.spent <= self.limit, "it repeats its parts more often than its length allows")
    }

    pub fn bytes_needed(&self) -> usize {
        self.spent.div_ceil(WORK_PER_BYTE) as usize
    }
}
