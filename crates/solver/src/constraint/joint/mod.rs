//! Joints: one general kind, compiled to a short list of elements, and solved directly or by iteration.
//!
//! An element is a lock of two or three rows, or one row that limits or drives a coordinate. Joints with the same
//! list of element kinds, their layout, share blocks whatever their axes and numbers are.

mod compile;
mod coordinate;
pub(crate) mod direct;
mod element;
mod frames;
pub(crate) mod iterative;
mod record;
mod spec;

pub(crate) use element::Element;
pub(crate) use record::{Joint, Joints, Layouts};
pub use spec::{DriveSpec, JointFrame, JointSpec, LimitSpec};
