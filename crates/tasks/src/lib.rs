//! Shares a step of the Drystone physics engine among threads. It is not for use alone: depend on `drystone`.
//!
//! This crate holds all of the engine's `unsafe` code, and no safe caller can make it race. Items are shared in three
//! ways:
//!
//! | A task's items are | Through | Kept apart by |
//! |---|---|---|
//! | a run of a slice | [`Team::for_each`] | cutting the slice |
//! | scattered, with one owner each | [`KeyRangeMut`], [`SharedItems`] | a key for each item, checked at each access |
//! | the bodies of one colour's constraints | [`SharedRows`] | a [`Schedule`], checked once when it is made |
//!
//! It also has [`Picked`], with which a kernel checks the indices of all its lanes at once, and
//! [`AlignedVec`], which holds the largest arrays.
#![allow(unsafe_code)]
#![deny(clippy::undocumented_unsafe_blocks)]

mod aligned_vec;
mod arbiter;
mod executor;
mod items;
mod key_range;
mod picked;
mod queue;
mod rows;
mod schedule;
mod scheduler;
mod team;

pub use aligned_vec::{AlignedVec, Growable};
pub use arbiter::{Arbiter, Permit, Split};
pub use executor::{Executor, Job};
pub use items::{ItemsView, SharedItems};
pub use key_range::KeyRangeMut;
pub use picked::{Picked, PickedValues};
pub use rows::{LaneRows, RowsView, SharedRows};
pub use schedule::{Block, Conflict, Ends, LANES, Schedule, Stage};
pub use team::{Run, Team, Workers};
