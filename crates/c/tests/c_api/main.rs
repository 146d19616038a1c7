//! The tests that need only Rust. `tests/run` has those in C.

// The libraries are not Rust's kind, so the tests of what C cannot provoke compile this part again.
#[allow(unsafe_code, unused, missing_docs)]
#[path = "../../src/boundary/mod.rs"]
mod boundary;
mod header;
mod panics;
mod released;
