//! The [contact reduction](super::super::reduce) of one list of points in each lane.

use crate::simd::{Isa, Mask, Wide, WideVec3};
use crate::tolerances::{DEPTH_TIE_SLOPE, EQUAL_DEPTH, HALF_WEIGHT_HEIGHT, MIN_SPAN_SQUARED, MIN_WIDTH, ORDER_BIAS};

/// A point over the reference face, which only some lanes have.
#[derive(Clone, Copy)]
pub(super) struct Candidate<I: Isa> {
    /// Two coordinates in the face, and the height above it.
    pub at: WideVec3<I>,
    pub feature: Wide<I>,
    pub is_present: Mask<I>,
}

/// The point with the highest score so far.
#[derive(Clone, Copy)]
struct Best<I: Isa> {
    point: Candidate<I>,
    score: Wide<I>,
    /// Its place in the list.
    index: Wide<I>,
}

impl<I: Isa> Best<I> {
    /// `otherwise` stays, marked as absent, unless a point scores above `least`.
    #[inline(always)]
    fn new(otherwise: &Candidate<I>, least: f32) -> Self {
        let score = otherwise.feature.constant(least);
        Self {
            point: Candidate { is_present: score.is_positive(), ..*otherwise },
            score,
            index: score.constant(f32::INFINITY),
        }
    }

    #[inline(always)]
    fn offer(&mut self, index: usize, point: &Candidate<I>, score: Wide<I>) {
        let wins = point.is_present & score.gt(self.score);
        self.take(wins, &Self { point: *point, score, index: score.constant(index as f32) });
    }

    #[inline(always)]
    fn take(&mut self, wins: Mask<I>, &Self { point, score, index }: &Self) {
        (self.score, self.index) = (wins.select(score, self.score), wins.select(index, self.index));
        self.point = Candidate {
            at: WideVec3::select(wins, point.at, self.point.at),
            feature: wins.select(point.feature, self.point.feature),
            is_present: (self.point.is_present & !wins) | (point.is_present & wins),
        };
    }
}

/// The deepest point and up to three that span the most area with it, and their number. Points within `slack` of the
/// span so far add nothing. They keep the list's order, and places that are not needed repeat the deepest.
#[inline(always)]
pub(super) fn reduce<I: Isa, const N: usize>(
    points: &[Candidate<I>; N],
    slack: Wide<I>,
) -> ([Candidate<I>; 4], Wide<I>) {
    let mut deepest = Best::new(&points[0], f32::NEG_INFINITY);
    for (at, point) in points.iter().enumerate() {
        deepest.offer(at, point, point.at.x * -DEPTH_TIE_SLOPE.x - point.at.y * DEPTH_TIE_SLOPE.y - point.at.z);
    }
    let a = deepest.point;

    let (mut xs, mut ys, mut spread) = ([slack; N], [slack; N], slack);
    for (at, point) in points.iter().enumerate() {
        (xs[at], ys[at]) = (point.at.x - a.at.x, point.at.y - a.at.y);
        spread = point.is_present.keep(xs[at].abs().max(ys[at].abs())).max(spread);
    }
    let (scale, floor) = (spread * HALF_WEIGHT_HEIGHT, a.at.z + slack * EQUAL_DEPTH);
    let (mut weights, mut far, least) = ([slack; N], Best::new(&a, 0.0), slack * slack * MIN_SPAN_SQUARED);
    for (at, point) in points.iter().enumerate() {
        weights[at] = scale * (1.0 - at as f32 * ORDER_BIAS) / (scale + (point.at.z - floor).at_least(0.0));
        far.offer(at, point, (xs[at] * xs[at] + ys[at] * ys[at] - least) * weights[at]);
    }

    let b = far.point.at - a.at;
    let sliver = slack * MIN_WIDTH * (b.x.abs() + b.y.abs());
    let mut wide = Best::new(&a, 0.0);
    for (at, point) in points.iter().enumerate() {
        wide.offer(at, point, ((ys[at] * b.x - xs[at] * b.y).abs() - sliver) * weights[at]);
    }

    let c = wide.point.at - a.at;
    let area = b.x * c.y - b.y * c.x;
    let (side, mut last) = (area.sign(), Best::new(&a, 0.0));
    let (signed_b, signed_c) = (b * side, c * side);
    for (at, point) in points.iter().enumerate() {
        let (past_b, past_c) = (xs[at] * signed_b.y - ys[at] * signed_b.x, ys[at] * signed_c.x - xs[at] * signed_c.y);
        last.offer(at, point, (past_b.max(past_c).max(-area.abs() - past_b - past_c) - sliver) * weights[at]);
    }

    // Points that are all on one line may go on past the deepest in the other direction.
    last.take(!wide.point.is_present, &Best::new(&a, 0.0));
    let is_line = far.point.is_present & !wide.point.is_present;
    if is_line.any() {
        let mut behind = Best::new(&a, 0.0);
        for (at, point) in points.iter().enumerate() {
            behind.offer(at, point, is_line.keep((-(xs[at] * b.x + ys[at] * b.y) - sliver * 2.0) * weights[at]));
        }
        wide.take(is_line, &behind);
    }

    // The solver takes the points in turn, so their order must not change whenever another becomes the deepest.
    let mut chosen = [deepest, far, wide, last];
    for [low, high] in [[0, 1], [2, 3], [0, 2], [1, 3], [1, 2]] {
        let (first, second) = (chosen[low], chosen[high]);
        let swaps = second.index.lt(first.index);
        chosen[low].take(swaps, &second);
        chosen[high].take(swaps, &first);
    }
    let mut count = slack.constant(0.0);
    for best in &chosen {
        count += best.point.is_present.keep(slack.constant(1.0));
    }
    ([chosen[0].point, chosen[1].point, chosen[2].point, chosen[3].point], count)
}
