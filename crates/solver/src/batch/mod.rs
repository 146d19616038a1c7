//! One step of one batch of islands, from its bodies' state to their new state.

mod algebra;
mod inertia;
mod integrate;
mod rows;
mod run;
mod timing;

pub(crate) use algebra::{flush_tiny, inverse_2x2, lane_of, mask_of, perpendiculars, pseudo_inverse, wrapped_shift};
pub(crate) use inertia::Inertia;
pub(crate) use integrate::capped;
pub(crate) use rows::{Ends, Motion, Rows, Stepping, Store, displacement, displacement_columns, displacements};
pub(crate) use run::{Findings, Workspace, grow, kernels};
pub(crate) use timing::{Softness, Timing};
