//! The importer, tested on files that the tests write.

mod animations;
mod bad_files;
mod baking;
mod bodies;
mod compression;
mod filters;
mod instances;
mod joints;
mod kit;
mod meshes;
mod pointers;
mod prefabs;
mod saving;
mod solid;
mod triggers;
