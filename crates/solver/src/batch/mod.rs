//! One step of one batch of islands, from its bodies' state to their new state.

mod algebra;
pub(crate) mod column;
mod contacts;
mod hubs;
mod inertia;
mod integrate;
mod joints;
mod report;
mod rows;
mod run;
mod runner;
mod store;
mod timing;
mod wavefront;

pub(crate) use algebra::{flush_tiny, inverse_2x2, lane_of, mask_of, perpendiculars, pseudo_inverse, wrapped_shift};
pub(crate) use drystone_tasks::Ends;
pub(crate) use inertia::{Inertia, rotate_steadily};
pub(crate) use integrate::capped;
pub(crate) use report::StepReport;
pub(crate) use rows::{BodyRows, Motion, RowIndices, StepContext, displacement, displacement_columns, displacements};
pub(crate) use run::{Workspace, grow, kernels};
pub(crate) use runner::Access;
pub(crate) use store::{SharedState, gather_row};
pub(crate) use timing::{Softness, Timing};
