//! One step of one batch of islands, from its bodies' state to their new state.

mod algebra;
mod contacts;
mod findings;
mod inertia;
mod integrate;
mod rows;
mod run;
mod runner;
mod store;
mod timing;

pub(crate) use algebra::{flush_tiny, inverse_2x2, lane_of, mask_of, perpendiculars, pseudo_inverse, wrapped_shift};
pub(crate) use drystone_tasks::Ends;
pub(crate) use findings::Findings;
pub(crate) use inertia::{Inertia, rotate_steadily};
pub(crate) use integrate::capped;
pub(crate) use rows::{Motion, RowIndices, Rows, Stepping, displacement, displacement_columns, displacements};
pub(crate) use run::{Workspace, grow, kernels};
pub(crate) use runner::Access;
pub(crate) use store::SharedStore;
pub(crate) use timing::{NOMINAL_STEP, Softness, Timing};
