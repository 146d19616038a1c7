//! Joints as blocks of three [rows](crate::constraint::rows), for a mechanism's factor to solve.
//!
//! A joint takes one block for a ball, two for a hinge or a weld, and more for further limits and drives. The rows of
//! a block are all linear or all angular. With `C` a row's coordinate, `h` the substep, `k` a stiffness and `d` a
//! damping, its bias `b` and compliance `Γ` are:
//!
//! | Row | `b` before the bodies move | `b` after | `Γ` |
//! |---|---|---|---|
//! | lock, or limit at its stop | `C / 2h` and the curvature | 0 | 0 |
//! | limit short of its stop | `C / h` and the curvature | none | 0 |
//! | drive or soft limit | `(k C − d v*) / (d + h k)` | the same | `1 / (h (d + h k))` |
//!
//! The *curvature* is the part of `C`'s change over the substep that `J v` misses. With it the bodies arrive on the
//! constraint and not on its tangent, which makes the step RATTLE, and keeps a rotor's energy.

mod forces;
mod friction;
mod load;
mod measure;
mod split;
mod targets;

use bytemuck::Zeroable;
use drystone_geom::simd::{BLOCK, Lanes};

pub(crate) use self::forces::{RopeDamping, accumulate, add_loads, damp_ropes, prepare_load_sharing, store};
pub(crate) use self::friction::apply_friction;
pub(crate) use self::load::{load, start};
pub(crate) use self::measure::measure;
pub(crate) use self::split::{BlockKind, split};
pub(crate) use self::targets::{SolveGoal, set_targets};
use super::element::ElementLanes;
use crate::constraint::rows::{RowBlock, RowLanes};

/// Which joints, and which of their elements, fill a block.
#[derive(Clone, Copy)]
pub(crate) struct JointRowLanes {
    pub kind: BlockKind,
    /// 0 in empty lanes.
    pub joints: [u32; BLOCK],
    pub elements: [[u32; BLOCK]; 3],
    /// A bit for each lane that is the point lock of a passive ragdoll's joint.
    pub friction_lanes: u32,
}

/// What a block of rows needs to know of its joints during a step.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct JointRowBlock {
    /// At the start of the step: from each centre of mass to its frame, and from the first frame to the second.
    anchors: [[Lanes; 3]; 2],
    gap: [Lanes; 3],
    rotations: [[Lanes; 4]; 2],
    /// A hinge's angle within its turn, and its whole turns.
    hinge_twist: Lanes,
    hinge_turns: Lanes,
    /// Each row's coordinate, and the curvature that is in its biases.
    values: [Lanes; 3],
    curvatures: [Lanes; 3],
    /// For each body, the arm of a unit impulse about each of its principal axes.
    levers: [[Lanes; 3]; 2],
    /// Of each row that is a drive, what its gains are multiplied by: 1, or in acceleration mode its effective mass.
    pub gain_scales: [Lanes; 3],
    /// 1 where the joint has broken in this step.
    pub broken: Lanes,
    /// The impulse on the second body, summed over the substeps.
    total: [Lanes; 3],
    /// The same for each row's own impulse, and for the torque of a ragdoll's friction.
    sums: [Lanes; 3],
    friction: [Lanes; 3],
    elements: [ElementLanes; 3],
}

/// The blocks of a batch's mechanisms.
pub(crate) struct JointRowBlocks<'a> {
    pub lanes: &'a [JointRowLanes],
    pub blocks: &'a mut [JointRowBlock],
    pub row_lanes: &'a [RowLanes],
    pub rows: &'a mut [RowBlock],
}

impl JointRowBlocks<'_> {
    /// The blocks with a selected lane.
    #[inline(always)]
    fn selected(&mut self) -> impl Iterator<Item = ((&JointRowLanes, &mut JointRowBlock), (&RowLanes, &mut RowBlock))> {
        let all = self.lanes.iter().zip(&mut *self.blocks).zip(self.row_lanes.iter().zip(&mut *self.rows));
        all.filter(|(_, (_, rows))| rows.selection.bits != 0)
    }
}

impl RowBlock {
    /// The direction in which each of a joint's rows pushes or turns the second body.
    #[inline(always)]
    pub(crate) fn directions(&self, linear: bool) -> &[[Lanes; 3]; 3] {
        if linear { &self.jacobians[1].linear } else { &self.jacobians[1].angular }
    }
}
