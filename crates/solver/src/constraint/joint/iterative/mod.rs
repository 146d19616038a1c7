//! Joints as stiff springs, solved one after another in blocks of one colour (projected Gauss-Seidel).
//!
//! An error passes along one joint in each sweep, so this is only for large nets, where a direct solve would cost too
//! much, and for light ragdolls, where it would gain little.

pub(crate) mod ball;
mod block;
mod measure;
mod solve;

pub(crate) use ball::BallBlock;
pub(crate) use block::{JointBlock, JointLanes, load, store};
pub(crate) use measure::measure;
pub(crate) use solve::solve;
