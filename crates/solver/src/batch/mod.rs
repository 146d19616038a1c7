//! One step of one batch of islands, from its bodies' state to their new state.

mod algebra;
mod contacts;
mod findings;
mod inertia;
mod integrate;
mod rows;
mod run;
mod timing;

pub(crate) use algebra::{flush_tiny, inverse_2x2, lane_of, mask_of, perpendiculars, pseudo_inverse, wrapped_shift};
pub(crate) use findings::Findings;
pub(crate) use inertia::{Inertia, rotate_steadily};
pub(crate) use integrate::capped;
pub(crate) use rows::{Ends, Motion, Rows, Stepping, Store, displacement, displacement_columns, displacements};
pub(crate) use run::{Workspace, grow, kernels};
pub(crate) use timing::{NOMINAL_STEP, Softness, Timing};
