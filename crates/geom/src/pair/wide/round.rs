//! Two spheres or capsules in each lane. A sphere is a capsule whose segment has no length.

use super::{SECOND_FEATURE, WideClosest, WideManifold, WidePoint, WideShape};
use crate::simd::{Isa, Mask, Wide, WideVec3};
use crate::tolerances::{
    COINCIDENT_CORES, EQUAL_DEPTH, FEATURE_SLOP, PARALLEL_SEGMENTS_SINE_SQUARED, SIDE_BY_SIDE_SINE_SQUARED,
};

#[inline(always)]
pub(super) fn closest<I: Isa>(first: &WideShape<I>, second: &WideShape<I>) -> WideClosest<I> {
    let (along, other, offset) = (first.half_axis(), second.half_axis(), second.origin - first.origin);
    let (own, theirs, shared) = (along.dot(along), other.dot(other), along.dot(other));
    // By cross products, which keep their precision when the segments are nearly parallel.
    let across = along.cross(other);
    let area = across.dot(across);
    let is_skew = area.gt(own * theirs * PARALLEL_SEGMENTS_SINE_SQUARED);
    let start = is_skew.keep(within(offset.cross(other).dot(across) / area));
    let on_second = theirs.is_positive().keep(within((start * shared - offset.dot(other)) / theirs));
    let on_first = own.is_positive().keep(within((on_second * shared + offset.dot(along)) / own));

    let between = offset + other * on_second - along * on_first;
    let (distance, radii) = (between.length(), first.radius + second.radius);
    WideClosest {
        normal: between.divided_by(distance),
        separation: distance - radii,
        witness: second.origin + other * on_second,
        corners: distance.constant(0.0),
        declined: !distance.gt(radii * COINCIDENT_CORES),
    }
}

#[inline(always)]
fn within<I: Isa>(fraction: Wide<I>) -> Wide<I> {
    fraction.at_least(-1.0).at_most(1.0)
}

#[inline(always)]
pub(super) fn manifold<I: Isa>(
    first: &WideShape<I>,
    second: &WideShape<I>,
    closest: &WideClosest<I>,
) -> WideManifold<I> {
    let (normal, zero) = (closest.normal, closest.separation.constant(0.0));
    let mut manifold = WideManifold::single(
        normal,
        WidePoint::below(closest.witness, normal, closest.separation, second.radius, zero),
    );
    let capsules = first.half.y.is_positive() & second.half.y.is_positive();
    if capsules.any() {
        let edge = Edge {
            start: first.origin - first.half_axis(),
            run: first.half_axis() * 2.0,
            radius: first.radius,
            features: [zero + 1.0, zero + 2.0],
        };
        let slack = first.outer_radius().min(second.outer_radius()) * FEATURE_SLOP;
        let capsule = Edge::of_capsule(second, zero + SECOND_FEATURE);
        side_by_side(&mut manifold, capsules, [&edge, &capsule], closest.separation, slack);
    }
    manifold
}

/// A capsule's core, or an edge of a box.
pub(super) struct Edge<I: Isa> {
    pub start: WideVec3<I>,
    /// From its start to its end.
    pub run: WideVec3<I>,
    pub radius: Wide<I>,
    /// The feature ids of contact points at its start and at its end.
    pub features: [Wide<I>; 2],
}

impl<I: Isa> Edge<I> {
    /// `unit` is what the capsule's half of a feature id is multiplied by.
    #[inline(always)]
    pub fn of_capsule(capsule: &WideShape<I>, unit: Wide<I>) -> Self {
        let half = capsule.half_axis();
        Self { start: capsule.origin - half, run: half * 2.0, radius: capsule.radius, features: [unit, unit * 2.0] }
    }
}

/// Adds the ends of the interval that two nearly parallel edges share, as [`side_by_side`](super::super::edge_contact)
/// does, to a manifold of their closest point. Returns those of `lanes` in which they share one.
#[inline(always)]
pub(super) fn side_by_side<I: Isa>(
    manifold: &mut WideManifold<I>,
    lanes: Mask<I>,
    [first, second]: [&Edge<I>; 2],
    separation: Wide<I>,
    slack: Wide<I>,
) -> Mask<I> {
    let (normal, edge, other) = (manifold.normal, first.run, second.run);
    // The first edge as it is seen along the normal.
    let along = edge - normal * edge.dot(normal);
    let (length_squared, run) = (along.dot(along), along.dot(other));
    let lanes = lanes & (run * run).gt(edge.dot(edge) * other.dot(other) * (1.0 - SIDE_BY_SIDE_SINE_SQUARED));
    if !lanes.any() {
        return lanes;
    }
    // Where the first edge's ends fall on the second, as fractions of it.
    let start = along.dot(first.start - second.start) / run;
    let (end, forward, margin) = (start + along.dot(edge) / run, run.is_positive(), slack / other.length());
    let (low, high) = (start.min(end), start.max(end));
    let (cuts_low, cuts_high) = (low.gt(margin), high.lt(1.0 - margin));
    let fractions = [cuts_low.keep(low), cuts_high.select(high, high.constant(1.0))];
    let features = [
        cuts_low.select(forward.select(first.features[0], first.features[1]), second.features[0]),
        cuts_high.select(forward.select(first.features[1], first.features[0]), second.features[1]),
    ];
    let lanes = lanes & (fractions[1] - fractions[0]).gt(margin);

    let gap = first.radius + second.radius + separation;
    let (curve, mut ends, mut least) = (gap.at_least(0.0), [manifold.points[0]; 2], gap.constant(f32::INFINITY));
    for end in 0..2 {
        let on_second = second.start + other * fractions[end];
        let offset = on_second - first.start;
        let extra = offset - edge * (offset.dot(along) / length_squared);
        // An end that is offset sideways from the first edge is farther from it than its height, by Pythagoras.
        let (height, aside) = (curve + (extra.dot(normal) - gap).at_least(0.0), extra.dot(normal.cross(along)));
        let rise = (height * height + aside * aside / length_squared).sqrt() - curve;
        least = least.min(rise);
        ends[end] = WidePoint::below(on_second, normal, separation + rise, second.radius, features[end]);
    }
    manifold.add_ends(lanes, &ends, least.gt(slack * EQUAL_DEPTH));
    lanes
}
