//! The importer, tested on files that the tests write.

mod animations;
mod bad_files;
mod baking;
mod bodies;
mod filters;
mod joints;
mod kit;
mod meshes;
mod triggers;
