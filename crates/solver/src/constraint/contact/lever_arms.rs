//! Lever arms that follow their bodies.
//!
//! Most lever arms stay fixed in the world for as long as their manifold is reused, which steadies a stack. But where a
//! body rocks or precesses about its balance, a torque that lags behind its pose feeds that motion. So two kinds of
//! arm go round with the body, from step to step and in each substep:
//!
//! - A round surface does not touch at a point of its body, but under its centre of curvature.
//! - A body that spins about its arm is a top, and touches at its tip.

use drystone_geom::simd::{Isa, Mask, WideQuat, WideSym3, WideVec3};

use super::block::{ContactBlock, ContactLanes, PointSet};
use crate::batch::{Motion, StepContext, column, mask_of};
use crate::tolerances::{MAX_PIVOT_MOVE, MIN_SQUARED_PIVOT, TOP_SQUARED_COSINE, TOP_TURN_PER_STEP};

/// Brings the arms up to how the bodies have turned since the contact was made, and picks those that are to follow
/// through the substeps. Those of a contact that does not touch yet are as they will be when it does.
#[inline(always)]
pub(super) fn begin<I: Isa, P: PointSet>(
    step: &StepContext,
    block: &mut ContactBlock<P>,
    lanes: &ContactLanes,
    at: usize,
    turns: [WideQuat<I>; 2],
    motions: &[Motion<I>; 2],
) {
    let isa = turns[0].w.isa();
    let (touching, mut following, mut tops) = (isa.load(&block.signed_release, at).is_positive(), 0, 0);
    for side in usize::from(lanes.grounded)..2 {
        let (pivot, radius) = (block.pivot(isa, side, at), isa.load(&block.radii[side], at));
        let (squared, spin) = (pivot.dot(pivot), motions[side].angular);
        let mut follows = radius.is_positive();
        if side == 1 && lanes.support {
            let (rate, along, slowest) = (spin.dot(spin), spin.dot(pivot), TOP_TURN_PER_STEP / step.settings.time_step);
            let is_top =
                rate.gt(isa.splat(slowest * slowest)) & (along * along).gt(rate * squared * TOP_SQUARED_COSINE);
            (follows, tops) = (follows | is_top, is_top.bits() << at);
        }
        follows = follows & squared.gt(radius * radius * MIN_SQUARED_PIVOT);
        if follows.any() {
            let anchor = WideVec3::load(isa, &block.anchors[side], at);
            WideVec3::select(follows, anchor + turns[side].displacement(pivot), anchor)
                .store(&mut block.anchors[side], at);
            following |= (follows & touching).bits() << (16 * side + at);
        }
    }
    if at == 0 {
        (block.following, block.tops) = (0, 0);
    }
    block.following |= following;
    block.tops |= tops & following >> 16;
    if following != 0 {
        for side in 0..2 {
            WideVec3::load(isa, &block.anchors[side], at).store(&mut block.first_anchors[side], at);
        }
    }
}

impl<P: PointSet> ContactBlock<P> {
    /// Whether any arm of a register follows its body through the substeps.
    #[inline(always)]
    pub(super) fn follows<I: Isa>(&self, at: usize) -> bool {
        (self.following | self.following >> 16) >> at & ((1 << I::LANES) - 1) != 0
    }

    /// Puts the arms back as they were at the start of the step, from which gaps are measured. Returns them as they
    /// were last.
    #[inline(always)]
    pub(super) fn rewind_arms<I: Isa>(&mut self, isa: I, at: usize) -> [WideVec3<I>; 2] {
        let last = [WideVec3::load(isa, &self.anchors[0], at), WideVec3::load(isa, &self.anchors[1], at)];
        for side in 0..2 {
            WideVec3::load(isa, &self.first_anchors[side], at).store(&mut self.anchors[side], at);
        }
        last
    }

    /// Takes one side's arms from the start of the step to where a turn has carried them, and says where it did. One
    /// that has gone too far for its masses is left at `last`.
    #[inline(always)]
    pub(super) fn turn_arm<I: Isa>(&mut self, side: usize, at: usize, turn: WideQuat<I>, last: WideVec3<I>) -> Mask<I> {
        let isa = turn.w.isa();
        let (anchor, pivot) = (WideVec3::load(isa, &self.anchors[side], at), self.pivot(isa, side, at));
        let moved = turn.displacement(pivot);
        let is_near = moved.dot(moved).le(pivot.dot(pivot) * (MAX_PIVOT_MOVE * MAX_PIVOT_MOVE));
        let follows = mask_of(isa, self.following >> (16 * side + at)) & is_near;
        WideVec3::select(follows, anchor + moved, last).store(&mut self.anchors[side], at);
        follows
    }

    /// Measures the gaps, and turns the arms that follow. The inertias turn with them, or a push on a thin body's axis
    /// would spin it about where that axis was. The next warm start is what the bodies have been given in this
    /// substep, so it is corrected for both.
    #[inline(always)]
    pub(super) fn measure_and_follow<I: Isa>(&mut self, isa: I, step: &StepContext, lanes: &ContactLanes, at: usize) {
        let (follows, mut last) = (self.follows::<I>(at), [WideVec3::zero(isa); 2]);
        if follows {
            last = self.rewind_arms(isa, at);
        }
        let (_, turns) = self.measure_gaps(isa, step, lanes, at);
        if !follows {
            return;
        }
        let [impulse, torque] = self.wrench(isa, lanes, at);
        for side in usize::from(lanes.grounded)..2 {
            let before = self.spin(side, at, last[side].cross(impulse) + torque);
            let turned = self.turn_arm(side, at, turns[side], last[side]);
            if !turned.any() || (side == 0 && lanes.support) {
                continue;
            }
            if self.anisotropic {
                let [xx, yy, zz, xy, xz, yz, ..] = step.inertias.gather(isa, (&lanes.ends, side), at);
                let is_isotropic = xx.equals(yy) & xx.equals(zz) & !(xy.abs() + xz.abs() + yz.abs()).is_positive();
                let (start, [x, y, z]) = (WideSym3::new([xx, yy, zz, xy, xz, yz]), turns[side].conjugate().axes());
                let (by_x, by_y) = (start * x, start * y);
                let now = [x.dot(by_x), y.dot(by_y), z.dot(start * z), y.dot(by_x), z.dot(by_x), z.dot(by_y)];
                let turns = turned
                    & !is_isotropic
                    & !step.moments.gather(isa, (&lanes.ends, side), at)[column::ANGULAR_LOCKS].is_positive();
                for (now, kept) in now.into_iter().zip(&mut self.inverse_inertias[side]) {
                    turns.select(now, isa.load(kept, at)).store(kept, at);
                }
            }
            let after = self.spin(side, at, WideVec3::load(isa, &self.anchors[side], at).cross(impulse) + torque);
            step.baselines.change((&lanes.ends, side), at, side == 0, [WideVec3::zero(isa), after - before]);
        }
    }
}
