//! Joints: one general kind, compiled to a short list of elements, and solved directly or by sequential impulses.
//!
//! A joint relates two frames, one on each body. An *element* is either a *lock*, which holds two or three coordinates
//! at zero, or a single row that limits or drives one coordinate. For example, a motorised hinge is a point lock, a
//! hinge lock and a drive. The list of a joint's element kinds is its *layout*. Joints with the same layout share
//! blocks, whatever their axes and numbers are.

mod compile;
mod coordinate;
pub(crate) mod direct;
mod element;
mod frames;
pub(crate) mod iterative;
mod record;
mod spec;
mod torque_cap;

pub(crate) use element::Element;
pub(crate) use record::{Joint, JointLayouts, Joints};
pub use spec::{DriveSpec, JointFrame, JointSpec, LimitSpec, RotationDriveSpec};
