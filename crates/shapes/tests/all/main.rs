//! Shapes, through their public interface.

mod building;
mod contact;
mod cooking;
mod describe;
mod json;
mod kit;
mod mass;
mod mutable;
mod scale;
mod terrain;
