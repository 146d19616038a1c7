//! Where joints' frames are at the start of a step.

use drystone_geom::simd::{BLOCK, Isa, Lanes, Wide, WideQuat, WideVec3};

use crate::batch::{Ends, StepContext, column, gather_row};

/// One end of a SIMD vector of joints.
pub(super) struct StartFrame<I: Isa> {
    /// From the centre of mass, in world axes.
    pub anchor: WideVec3<I>,
    /// For the first end the force that breaks the joint, and for the second the torque.
    pub strength: Wide<I>,
    body: WideQuat<I>,
    own: WideQuat<I>,
}

impl<I: Isa> StartFrame<I> {
    #[inline(always)]
    pub fn rotation(&self) -> WideQuat<I> {
        self.body * self.own
    }
}

#[inline(always)]
pub(super) fn start_frame<I: Isa>(
    isa: I,
    step: &StepContext,
    ids: &[u32; BLOCK],
    ends: &Ends,
    side: usize,
    at: usize,
) -> StartFrame<I> {
    let [x, y, z, strength, qx, qy, qz, qw] = gather_row(isa, step.store.joints, ids, at, side);
    let pose = step.poses.gather(isa, (ends, side), at);
    let body = column::rotation(pose);
    StartFrame { anchor: body.rotate(WideVec3::new(x, y, z)), strength, body, own: WideQuat::new(qx, qy, qz, qw) }
}

/// From the first centre of mass to the second, taken in f64. An end in the world counts as a centre.
#[inline(always)]
pub(super) fn center_offsets(step: &StepContext, ids: &[u32], ends: &Ends, offsets: &mut [Lanes; 3]) {
    for (lane, &id) in ids.iter().enumerate().take(BLOCK) {
        let offset =
            (step.center(ends[1][lane]) - step.center(ends[0][lane]) + step.store.joints[id as usize].origin).as_vec3();
        (0..3).for_each(|axis| offsets[axis].0[lane] = offset[axis]);
    }
}
