//! Keeps the two ends of a mechanism's contact at one point.
//!
//! A contact's lever arms are fixed in the world while its bodies move, so its two ends drift apart, and its equal and
//! opposite forces become a couple. A motor can press two light parts together with thousands of times their weight,
//! and that couple would spin the whole mechanism. So in each substep the arms are stretched until they meet.

use bytemuck::Zeroable;
use drystone_geom::simd::{Isa, Lanes, WideVec3};
use glam::Vec3;

use super::block::{ContactBlock, ContactLanes, MultiPoint};
use crate::batch::StepContext;

/// What a block of contacts on mechanisms keeps from the start of the step.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct StartLanes {
    /// The number of points.
    pub(super) count: Lanes,
    anchors: [[Lanes; 3]; 2],
    /// From the first anchor to the second.
    apart: [Lanes; 3],
    /// The part of that which each arm makes up.
    shares: [Lanes; 2],
}

impl StartLanes {
    #[inline(always)]
    pub(super) fn note<I: Isa>(
        &mut self,
        isa: I,
        step: &StepContext,
        block: &ContactBlock<MultiPoint>,
        lanes: &ContactLanes,
        at: usize,
    ) {
        for lane in I::start(at)..I::start(at) + I::LANES {
            let (first, second) = (lanes.ends[0][lane], lanes.ends[1][lane]);
            let is_static = step.slot(first as usize) == crate::WORLD;
            let offset = if is_static { Vec3::ZERO } else { (step.center(second) - step.center(first)).as_vec3() };
            (0..3).for_each(|axis| self.apart[axis].0[lane] = offset[axis]);
        }
        let anchors = [WideVec3::load(isa, &block.anchors[0], at), WideVec3::load(isa, &block.anchors[1], at)];
        (WideVec3::load(isa, &self.apart, at) + anchors[1] - anchors[0]).store(&mut self.apart, at);
        // The longer arm takes more of the stretch, as a turntable's should. A round body's arm must stay along its
        // radius, so it is stretched only if the other body is round too.
        let round = [isa.load(&block.radii[0], at).is_positive(), isa.load(&block.radii[1], at).is_positive()];
        let mut weights = [isa.splat(1.0), isa.splat(0.0)];
        for side in 0..2 {
            anchors[side].store(&mut self.anchors[side], at);
            if !lanes.support {
                weights[side] = (!round[side] | round[1 - side]).keep(anchors[side].dot(anchors[side]));
            }
        }
        let scale = (weights[0] + weights[1]).recip_or_zero();
        (weights[0] * scale).store(&mut self.shares[0], at);
        (weights[1] * -scale).store(&mut self.shares[1], at);
    }

    /// Measures the gaps at the present poses, and brings the arms together.
    #[inline(always)]
    pub(super) fn follow<I: Isa>(
        &self,
        isa: I,
        step: &StepContext,
        block: &mut ContactBlock<MultiPoint>,
        lanes: &ContactLanes,
        at: usize,
    ) {
        let anchors = [WideVec3::load(isa, &self.anchors[0], at), WideVec3::load(isa, &self.anchors[1], at)];
        for side in 0..2 {
            anchors[side].store(&mut block.anchors[side], at);
        }
        let (shift, turns) = block.measure_gaps(isa, step, lanes, at);
        if block.follows::<I>(at) {
            for side in 0..2 {
                block.turn_arm(side, at, turns[side], anchors[side]);
            }
        }
        let apart = WideVec3::load(isa, &self.apart, at) + shift;
        for side in 0..2 {
            (WideVec3::load(isa, &block.anchors[side], at) + apart * isa.load(&self.shares[side], at))
                .store(&mut block.anchors[side], at);
        }
    }
}
