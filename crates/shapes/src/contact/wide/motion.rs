//! The coming step's motion of one pair in each lane: [`linear_motion`](super::super::linear_motion) and
//! [`near_miss`](super::super::near_miss).

use drystone_geom::simd::{Isa, Mask, Wide, WideVec3};
use drystone_geom::wide::{WideClosest, WideManifold, WidePair, WideShape};

use super::super::{linear_motion, near_miss};
use super::{WideBody, lip};
use crate::tolerances::{FAST_TRAVEL, HORIZON, IMPACT_GAP, MISS_GAP, STEADY_FRAME_TURN};

/// As [`LinearMotion`](linear_motion::LinearMotion).
pub(super) struct WideMotion<I: Isa> {
    pub travel: WideVec3<I>,
    /// Each shape's turn, and its [`swing`].
    turns: [WideVec3<I>; 2],
    swings: [WideVec3<I>; 2],
    bend: Wide<I>,
}

/// As the scalar [`swing`](linear_motion::swing).
#[inline(always)]
pub(super) fn swing<I: Isa>(shape: &WideShape<I>, turn: WideVec3<I>) -> WideVec3<I> {
    let axis = shape.axes[1];
    (turn - axis * shape.radius.is_positive().keep(turn.dot(axis))) * shape.reach
}

#[inline(always)]
pub(super) fn exceeds<I: Isa>(turn: WideVec3<I>, angle: f32) -> Mask<I> {
    turn.dot(turn).gt(turn.x.constant(angle * angle))
}

/// How the second body's centre of mass moves and how the body turns, both seen from the first body.
#[inline(always)]
fn relative<I: Isa>([first, second]: &[WideBody<I>; 2]) -> (WideVec3<I>, WideVec3<I>) {
    (second.travel - first.travel + first.turn.cross(first.center_of_mass), second.turn - first.turn)
}

impl<I: Isa> WideMotion<I> {
    #[inline(always)]
    pub fn between([first, second]: &[WideShape<I>; 2], bodies: &[WideBody<I>; 2]) -> Self {
        let (travel, turn) = relative(bodies);
        let is_unsteady = exceeds(bodies[0].turn, STEADY_FRAME_TURN) | first.is_sphere();
        let frame_turn = WideVec3::select(is_unsteady, bodies[0].turn, WideVec3::zero(turn.x.isa()));
        Self {
            travel: travel + turn.cross(second.origin) + frame_turn.cross(second.origin - first.origin),
            turns: [frame_turn, turn + frame_turn],
            swings: [swing(first, frame_turn), swing(second, turn + frame_turn)],
            bend: turn.dot(turn) * second.origin.length() * 0.5,
        }
    }

    #[inline(always)]
    fn swing(&self, normal: WideVec3<I>) -> Wide<I> {
        self.swings[0].cross(normal).length() + self.swings[1].cross(normal).length() + self.bend
    }

    #[inline(always)]
    pub fn closing(&self, normal: WideVec3<I>) -> Wide<I> {
        self.swing(normal) - self.travel.dot(normal)
    }

    #[inline(always)]
    pub fn most(&self) -> Wide<I> {
        self.travel.length() + self.swings[0].length() + self.swings[1].length() + self.bend
    }

    /// Whether a gap is within the margin now, or may come within half of it in this step.
    ///
    /// For a box, this knows more than its swing. To first order, turning by `ω` takes its extent along `n` to that along
    /// `n − ω × n`. An extent is convex in the direction, so it is greatest at the start or at the end of the step. The
    /// arcs leave their tangents by at most `|ω| |ω × n| r / 2`.
    #[inline(always)]
    pub fn brings_within(&self, shapes: &[WideShape<I>; 2], closest: &WideClosest<I>, margin: Wide<I>) -> Mask<I> {
        let (normal, mut closing) = (closest.normal, self.bend - self.travel.dot(closest.normal));
        for side in 0..2 {
            let (shape, turn, swing) = (&shapes[side], self.turns[side], self.swings[side].cross(normal).length());
            let growth = shape.extent(normal - turn.cross(normal)) - shape.extent(normal);
            closing += shape.is_box().select((growth.at_least(0.0) + turn.length() * swing * 0.5).min(swing), swing);
        }
        closest.separation.le(margin) | closest.separation.le(margin * 0.5 + closing)
    }

    /// Conservative advancement of the fast pairs among `hits`. Returns their shifts, and the lanes that still hit.
    #[inline(always)]
    pub fn advance(
        &self,
        pair: &mut WidePair<I>,
        closest: &mut WideClosest<I>,
        mut hits: Mask<I>,
        thickness: Wide<I>,
    ) -> (WideVec3<I>, Mask<I>) {
        let (near, mut fraction, slow) = (thickness * IMPACT_GAP, thickness.constant(0.0), thickness * FAST_TRAVEL);
        let mut active = hits & self.travel.dot(self.travel).gt(slow * slow);
        for _ in 0..linear_motion::MAX_ADVANCES {
            let closing = -self.travel.dot(closest.normal);
            active = active & closest.separation.gt(near) & (closing * (HORIZON - fraction)).gt(closest.separation);
            if !active.any() {
                break;
            }
            let next_fraction = active.keep(fraction + (closest.separation - near * 0.5) / closing);
            let next = pair.closest(self.travel * next_fraction, near.constant(f32::INFINITY), active);
            closest.declined = closest.declined | (active & next.declined);
            let closing = -self.travel.dot(next.normal);
            let least = next.separation - closing.at_least(0.0) * (HORIZON - next_fraction);
            hits = hits & !(active & least.gt(self.swing(next.normal)));
            active = active & hits & closing.is_positive() & !closest.declined;
            (*closest, fraction) =
                (WideClosest::select(active, &next, closest), active.select(next_fraction, fraction));
        }
        (self.travel * fraction, hits)
    }

    /// Moves the round shapes among `hits` that will just miss to where they pass. Returns the allowances.
    #[inline(always)]
    pub fn pass_by(
        &self,
        pair: &mut WidePair<I>,
        (shift, closest): (&mut WideVec3<I>, &mut WideClosest<I>),
        hits: Mask<I>,
    ) -> Wide<I> {
        let (travel, gap, radius) = (self.travel, closest.separation, pair.shapes[0].radius + pair.shapes[1].radius);
        let (squared, closing) = (travel.dot(travel), -travel.dot(closest.normal));
        let (speed, across) = (squared.sqrt(), travel.cross(closest.normal).length());
        let may_miss = hits
            & !closest.declined
            & radius.is_positive()
            & gap.gt(gap.constant(MISS_GAP))
            & closing.is_positive()
            & ((radius + gap) * across).gt((radius + MISS_GAP) * speed);
        let steps = (gap - MISS_GAP) / closing - (HORIZON - 1.0);
        let allowance = may_miss.select((steps * speed).at_least(0.0), gap.constant(f32::INFINITY));

        let (mut time, mut curvature, mut trial) = (shift.dot(travel) / squared, squared / (radius + gap), *closest);
        let mut active = may_miss & !self.is_free(time, &trial);
        for _ in 0..near_miss::MOST_ITERATIONS {
            let closing = -travel.dot(trial.normal);
            let step = curvature.is_positive().select(closing / curvature, time.constant(HORIZON));
            let step = closing.is_positive().select(step.min(trial.separation / closing), step);
            let next = (time + step).at_least(0.0).at_most(HORIZON);
            active = active & !next.equals(time);
            if !active.any() {
                break;
            }
            trial = pair.closest(travel * next, next.constant(f32::INFINITY), active);
            closest.declined = closest.declined | (active & trial.declined);
            active = active & !closest.declined & trial.separation.gt(self.swing(trial.normal) + MISS_GAP);
            let passes = active & self.is_free(next, &trial);
            (*shift, *closest) =
                (WideVec3::select(passes, travel * next, *shift), WideClosest::select(passes, &trial, closest));
            active = active & !passes;
            (curvature, time) = ((closing + travel.dot(trial.normal)) / (next - time), next);
        }
        allowance
    }

    /// Whether the plane at the closest points of some time leaves the whole path free.
    #[inline(always)]
    fn is_free(&self, time: Wide<I>, closest: &WideClosest<I>) -> Mask<I> {
        let opening = self.travel.dot(closest.normal);
        let least = closest.separation + (opening * -time).min(opening * (HORIZON - time));
        least.gt(self.swing(closest.normal) + MISS_GAP)
    }
}

/// As the scalar [`closing_time`](super::super::closing_time), with infinity for none.
#[inline(always)]
pub(super) fn closing_time<I: Isa>(
    manifold: &WideManifold<I>,
    bodies: &[WideBody<I>; 2],
    thickness: Wide<I>,
) -> Wide<I> {
    let ((travel, turn), lip) = (relative(bodies), lip(thickness));
    let (closing, tilt) = (-travel.dot(manifold.normal), turn.cross(manifold.normal));
    let mut earliest = lip.constant(f32::INFINITY);
    for point in &manifold.points {
        let closing = closing + tilt.dot(point.position);
        earliest = closing.gt(lip).select(earliest.min(point.separation.at_least(0.0) / closing), earliest);
    }
    earliest
}
