//! The sparse block Cholesky factorisation `L Lᵀ = A`, in blocks of three rows.
//!
//! The symbolic part ([`Pattern`]) depends on the graph alone, and is worked out once. The numeric part ([`Factor`])
//! runs on one matrix, or on a SIMD vector of matrices with the same pattern, and gives the same bits either way.

mod cholesky;
mod ordering;
mod pattern;
mod width;

pub(crate) use cholesky::{Factor, Pivots};
pub(crate) use pattern::Pattern;
pub(crate) use width::{Across, Single, Width};
