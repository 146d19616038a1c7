//! Everything that touches C's memory, or keeps a fault from reaching C.
//!
//! The methods here are safe to call because C keeps the contract at the top of the header: a pointer is null or leads
//! to what its type and its count say, for the length of the call. They are private to the crate, whose functions pass
//! them only such pointers, each with the count that came with it.

mod access;
mod float_mode;
mod growable;
mod handle;
mod pointer;
mod status;

pub use access::DsWorld;
pub use growable::DsHeader;
pub(crate) use growable::{Growable, check_reserved, growable};
pub use handle::*;
pub use pointer::{Context, Ptr, PtrMut};
pub use status::*;
