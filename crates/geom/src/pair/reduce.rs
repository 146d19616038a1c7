//! Contact reduction: the choice of four points that keep a manifold's depth and most of its area.
//!
//! ```text
//! a  the deepest point
//! b  the farthest from a
//! c  the farthest from the line ab, which makes the largest triangle
//! d  the one that adds the most area outside that triangle
//! ```
//!
//! Each score is weighted by `scale / (scale + height above a)`, so that a point which may soon carry load is preferred
//! to one that is well clear. Small fixed biases break ties, so that a resting face keeps the same points from step to
//! step.

use super::clip::ClipPoint;
use crate::convex::Float4;
use crate::tolerances::{
    DEPTH_TIE_SLOPE, EQUAL_DEPTH, HALF_WEIGHT_HEIGHT, MIN_ORDER_WEIGHT, MIN_SPAN_SQUARED, MIN_WIDTH, ORDER_BIAS,
};

/// Points over a face, and the buffer for choosing among them.
#[derive(Clone, Debug, Default)]
pub(crate) struct ClipPoints {
    pub list: Vec<ClipPoint>,
    groups: Vec<PointGroup>,
}

/// Four of the points, one in each lane.
#[derive(Clone, Copy, Debug)]
struct PointGroup {
    x: Float4,
    y: Float4,
    height: Float4,
    /// What each point's score is multiplied by.
    weight: Float4,
}

impl ClipPoints {
    /// Keeps the deepest point and up to three that span the most area with it. Points within `slack` of the span so
    /// far add nothing.
    #[inline]
    pub fn reduce(&mut self, slack: f32) {
        self.reduce_near(slack, f32::INFINITY);
    }

    /// As [`reduce`](Self::reduce), but a point that is `clear` above the deepest has at most half the weight.
    pub fn reduce_near(&mut self, slack: f32, clear: f32) {
        let Self { list, groups } = self;
        if list.len() < 2 {
            return;
        }
        groups.clear();
        let last = list.len() - 1;
        for first in (0..list.len()).step_by(4) {
            let at = |lane: usize| list[last.min(first + lane)].at;
            let (a, b, c, d) = (at(0), at(1), at(2), at(3));
            groups.push(PointGroup {
                x: Float4::new([a.x, b.x, c.x, d.x]),
                y: Float4::new([a.y, b.y, c.y, d.y]),
                height: Float4::new([a.z, b.z, c.z, d.z]),
                weight: Float4::ZERO,
            });
        }
        let depths = groups
            .iter()
            .map(|&PointGroup { x, y, height, .. }| x * -DEPTH_TIE_SLOPE.x - y * DEPTH_TIE_SLOPE.y - height);
        let mut chosen = [list[last.min(Float4::index_of_largest(depths).0)]; 4];
        let (a, floor) = (chosen[0].at.truncate(), chosen[0].at.z);

        let spread = groups.iter().fold(Float4::splat(slack), |most, &PointGroup { x, y, .. }| {
            (x - a.x).abs().max((y - a.y).abs()).max(most)
        });
        let scale = (spread.largest() * HALF_WEIGHT_HEIGHT).min(Float4::splat(clear));
        let floor = floor + EQUAL_DEPTH * slack;
        let mut favour = Float4::splat(1.0) - Float4::new([0.0, 1.0, 2.0, 3.0]) * ORDER_BIAS;
        for PointGroup { x, y, height, weight } in groups.iter_mut() {
            (*x, *y) = (*x - a.x, *y - a.y);
            *weight =
                favour.max(Float4::splat(MIN_ORDER_WEIGHT)) * scale / (scale + (*height - floor).max(Float4::ZERO));
            favour = favour - 4.0 * ORDER_BIAS;
        }

        let count = 'choice: {
            let Some(far) = best(list, groups, MIN_SPAN_SQUARED * slack * slack, |x, y| x * x + y * y) else {
                break 'choice 1;
            };
            chosen[1] = far;
            let b = far.at.truncate() - a;
            let sliver = MIN_WIDTH * slack * b.abs().element_sum();
            let Some(wide) = best(list, groups, sliver, |x, y| (y * b.x - x * b.y).abs()) else {
                // All the points are on one line, which may go on past the deepest in the other direction.
                let Some(behind) = best(list, groups, 2.0 * sliver, |x, y| x * -b.x - y * b.y) else { break 'choice 2 };
                chosen[2] = behind;
                break 'choice 3;
            };
            chosen[2] = wide;
            let c = wide.at.truncate() - a;
            let (side, area) = (1f32.copysign(b.perp_dot(c)), b.perp_dot(c).abs());
            let added = |x: Float4, y: Float4| {
                let (past_b, past_c) = ((x * b.y - y * b.x) * side, (y * c.x - x * c.y) * side);
                past_b.max(past_c).max(Float4::splat(-area) - past_b - past_c)
            };
            let Some(last) = best(list, groups, sliver, added) else { break 'choice 3 };
            chosen[3] = last;
            4
        };
        list.clear();
        list.extend_from_slice(&chosen);
        list.truncate(count);
    }
}

/// The point with the highest weighted score, of those that score above `least`.
#[inline(always)]
fn best(
    list: &[ClipPoint],
    groups: &[PointGroup],
    least: f32,
    score: impl Fn(Float4, Float4) -> Float4,
) -> Option<ClipPoint> {
    let (index, highest) =
        Float4::index_of_largest(groups.iter().map(|&PointGroup { x, y, weight, .. }| (score(x, y) - least) * weight));
    (highest > 0.0).then(|| list[index.min(list.len() - 1)])
}
