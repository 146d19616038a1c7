//! The engine, tested through its public API.

// Scenes are mostly written as world files or shape descriptors in JSON.
#![cfg(feature = "serde")]

mod api;
mod bodies;
mod chaos;
mod characters;
mod colliders;
mod concave;
mod contacts;
mod conveyors;
mod cooking;
mod couplings;
mod debug;
mod destruction;
mod determinism;
mod events;
mod fairground;
mod fast_crowds;
mod files;
mod flat_faces;
mod fluids;
mod ground;
mod hard_use;
mod hits;
mod hook;
mod instances;
mod joint_edits;
mod joints;
mod json_bits;
mod kit;
mod limits;
mod loads;
mod mass;
mod mechanics;
mod mechanisms;
mod mesh_materials;
mod netcode;
mod queries;
mod ragdolls;
mod random;
mod rollback;
mod rolling;
mod scene;
mod seams;
mod shape_edits;
mod shrinking;
mod sleep;
mod solids;
mod speculative;
mod stepping;
mod threads;
mod tunnelling;
mod turning;
mod vehicles;
