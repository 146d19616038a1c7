//! One step of one batch of islands, from its bodies' state to their new state.

mod algebra;
mod integrate;
mod rows;
mod run;
mod timing;

pub(crate) use algebra::{flush_tiny, inverse_2x2, pseudo_inverse, wrapped_shift};
pub(crate) use rows::{Ends, Motion, Rows, Stepping, Store, displacements};
pub(crate) use run::{Findings, Workspace};
pub(crate) use timing::{Softness, Timing};
