//! The WebAssembly module behind the npm package `drystone`.
//!
//! JavaScript puts a call's arguments into the module's memory, and then names the call by its place in a table. The
//! results come back through memory too, so reading a pose makes no JavaScript object. `src/wire` is the other end.

mod calls;
mod failure;
mod host;
mod input;
mod json;
mod output;
mod resources;
