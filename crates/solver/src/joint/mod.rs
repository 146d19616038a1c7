//! Joints: one general kind, compiled to a short list of elements and solved sixteen at a time.
//!
//! An element is a lock of two or three rows, or one row that limits or drives a coordinate. Joints with the same
//! list of element kinds, their layout, share blocks whatever their axes and numbers are.

mod block;
mod compile;
mod coordinate;
mod measure;
mod record;
mod solve;
mod spec;

pub(crate) use block::{JointBlock, JointLanes, load, store};
pub(crate) use measure::measure;
pub(crate) use record::{Element, Joint, Joints, Layouts};
pub(crate) use solve::solve;
pub use spec::{DriveSpec, JointFrame, JointSpec, LimitSpec};
