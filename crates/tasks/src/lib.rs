//! Shares a step of the Drystone physics engine among threads. It is not for use alone: depend on `drystone`.
#![allow(unsafe_code)]
#![deny(clippy::undocumented_unsafe_blocks)]

mod executor;
mod key_range;
mod queue;
mod scheduler;
mod team;

pub use executor::{Executor, Job};
pub use key_range::KeyRangeMut;
pub use team::{Run, Team, Workers};
