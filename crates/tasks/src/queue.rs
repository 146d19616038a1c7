//! One worker's tasks in a parallel for, as a range in one atomic word.
//!
//! The owner takes tasks from the front, and others steal from the back. Between cores with no cache in common, a cache
//! line takes a quarter of a microsecond to change hands, and this keeps most data with the core that had it last.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Relaxed, Release, SeqCst};

/// The most tasks in one parallel for.
pub(crate) const MAX_TASKS: usize = (1 << 24) - 1;

/// The tasks that nobody has claimed, and who may claim them.
#[derive(Clone, Copy)]
pub(crate) struct Unclaimed {
    pub start: usize,
    pub end: usize,
    /// Only workers below this number may claim any. One that is left over from a larger team may not.
    pub team_size: u8,
    /// Once the owner has started, so many tasks are not worth stealing. Below 128.
    pub reserved: u8,
    pub started: bool,
}

impl Unclaimed {
    fn from_bits(bits: u64) -> Self {
        Self {
            start: bits as usize & MAX_TASKS,
            end: (bits >> 24) as usize & MAX_TASKS,
            team_size: (bits >> 48) as u8,
            reserved: (bits >> 57) as u8,
            started: bits >> 56 & 1 != 0,
        }
    }

    fn to_bits(self) -> u64 {
        let rules = u64::from(self.team_size) | u64::from(self.started) << 8 | u64::from(self.reserved) << 9;
        self.start as u64 | (self.end as u64) << 24 | rules << 48
    }

    /// Takes a quarter, so that runs shrink and the workers finish together. Returns it, and what is left.
    fn split(self, by_owner: bool) -> (Range<usize>, Self) {
        let Self { start, end, .. } = self;
        if by_owner {
            let cut = start + (end - start).div_ceil(4);
            return (start..cut, Self { start: cut, started: true, ..self });
        }
        let reserved = if self.started { self.reserved.into() } else { 0 };
        let cut = end - (end - start).saturating_sub(reserved).div_ceil(4);
        (cut..end, Self { end: cut, ..self })
    }
}

#[derive(Default)]
pub(crate) struct Queue(AtomicU64);

impl Queue {
    /// Whoever claims one of these tasks sees all that this thread wrote before.
    pub fn fill(&self, tasks: Unclaimed) {
        self.0.store(tasks.to_bits(), Release);
    }

    pub fn is_empty(&self) -> bool {
        let Unclaimed { start, end, .. } = Unclaimed::from_bits(self.0.load(SeqCst));
        start == end
    }

    /// Takes a run of tasks, which no other call gets.
    pub fn claim(&self, worker: usize, is_owner: bool) -> Option<Range<usize>> {
        let split = |bits: u64| Unclaimed::from_bits(bits).split(is_owner);
        let take = |bits: u64| {
            let (run, rest) = split(bits);
            (!run.is_empty() && worker < rest.team_size.into()).then(|| rest.to_bits())
        };
        self.0.fetch_update(AcqRel, Relaxed, take).ok().map(|bits| split(bits).0)
    }
}
