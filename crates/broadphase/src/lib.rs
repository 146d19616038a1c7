//! The broad phase of the Drystone physics engine.
//!
//! [`BroadPhase`] holds a box for each collider, and reports the pairs that begin to overlap. Boxes that move go
//! through a sweep and prune, and fast ones through a tree that moves with them. Static and sleeping ones sit in trees,
//! which also serve queries. The work of an update follows what moved, and its result depends only on the boxes.
#![forbid(unsafe_code)]

mod awake;
mod broad_phase;
mod filter;
mod lazy_tree;
mod motion;
mod motion_tree;
mod query;
mod resting;
mod sort;
mod sweep;
mod tolerances;
mod update;

pub use broad_phase::{Activity, BroadPhase};
pub use filter::ProxyFilter;
pub use query::Activities;
