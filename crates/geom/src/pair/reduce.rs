//! The choice of four points from many.

use glam::Vec2;

use super::clip::Spot;
use crate::convex::Four;

/// Among points that are about equally deep, the one farthest down this slope comes first.
const SLOPE: Vec2 = Vec2::new(0.0017, 0.000_93);

/// Each point counts for this much less than the one before, so that rounding does not choose between equals.
const HANDICAP: f32 = 0.003;

/// Points over a face, and the buffer for choosing among them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spots {
    pub list: Vec<Spot>,
    /// For each four points, their two coordinates, and their heights or later their weights.
    groups: Vec<[Four; 3]>,
}

impl Spots {
    /// Keeps the deepest point and up to three that span the most area with it. Points within `slack` of the span so
    /// far add nothing.
    #[inline]
    pub fn reduce(&mut self, slack: f32) {
        self.reduce_near(slack, f32::INFINITY);
    }

    /// The same, where a point that is `clear` above the deepest counts for half at most.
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
            groups.push([
                Four::new([a.x, b.x, c.x, d.x]),
                Four::new([a.y, b.y, c.y, d.y]),
                Four::new([a.z, b.z, c.z, d.z]),
            ]);
        }
        let depths = groups.iter().map(|&[x, y, z]| x * -SLOPE.x - y * SLOPE.y - z);
        let mut chosen = [list[last.min(Four::index_of_largest(depths).0)]; 4];
        let (a, floor) = (chosen[0].at.truncate(), chosen[0].at.z);

        // A point that is well clear of the surface counts for less than one that may soon carry load.
        let spread =
            groups.iter().fold(Four::splat(slack), |most, &[x, y, _]| (x - a.x).abs().max((y - a.y).abs()).max(most));
        let scale = (spread.largest() * 0.25).min(Four::splat(clear));
        // Nor may a tremble choose between equals.
        let floor = floor + 0.1 * slack;
        let mut favour = Four::splat(1.0) - Four::new([0.0, 1.0, 2.0, 3.0]) * HANDICAP;
        for [x, y, z] in groups.iter_mut() {
            (*x, *y) = (*x - a.x, *y - a.y);
            *z = favour.max(Four::splat(0.95)) * scale / (scale + (*z - floor).max(Four::ZERO));
            favour = favour - 4.0 * HANDICAP;
        }

        let count = 'choice: {
            let Some(far) = best(list, groups, 9.0 * slack * slack, |x, y| x * x + y * y) else { break 'choice 1 };
            chosen[1] = far;
            let b = far.at.truncate() - a;
            let sliver = 2.0 * slack * b.abs().element_sum();
            let Some(wide) = best(list, groups, sliver, |x, y| (y * b.x - x * b.y).abs()) else {
                // All on a line, which may go on past the deepest.
                let Some(behind) = best(list, groups, 2.0 * sliver, |x, y| x * -b.x - y * b.y) else { break 'choice 2 };
                chosen[2] = behind;
                break 'choice 3;
            };
            chosen[2] = wide;
            let c = wide.at.truncate() - a;
            let (side, area) = (1f32.copysign(b.perp_dot(c)), b.perp_dot(c).abs());
            let added = |x: Four, y: Four| {
                let (past_b, past_c) = ((x * b.y - y * b.x) * side, (y * c.x - x * c.y) * side);
                past_b.max(past_c).max(Four::splat(-area) - past_b - past_c)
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
fn best(list: &[Spot], groups: &[[Four; 3]], least: f32, score: impl Fn(Four, Four) -> Four) -> Option<Spot> {
    let (index, highest) = Four::index_of_largest(groups.iter().map(|&[x, y, weight]| (score(x, y) - least) * weight));
    (highest > 0.0).then(|| list[index.min(list.len() - 1)])
}
