//! A box and a sphere or a capsule in each lane, in either order.
//!
//! The work is done in the box's frame. Most contacts are over the face that the round shape's centre is in front of,
//! and need only its lowest point. The others find the zero of the derivative of the squared distance along the segment.

use super::round::{Edge, side_by_side};
use super::{Axis, SECOND_FEATURE, Span, WideClosest, WideManifold, WidePoint, WideShape};
use crate::simd::{Isa, Mask, Wide, WideVec3};
use crate::tolerances::{EDGE_CONTACT_COSINE, FACE_NORMAL_COSINE, FEATURE_SLOP, SEGMENT_BOX_CLEARANCE};

/// The box, the round shape, and the lanes in which the round shape is the pair's first.
#[inline(always)]
fn in_order<I: Isa>(first: &WideShape<I>, second: &WideShape<I>) -> (WideShape<I>, WideShape<I>, Mask<I>) {
    let flipped = second.is_box();
    (WideShape::select(flipped, second, first), WideShape::select(flipped, first, second), flipped)
}

#[inline(always)]
pub(super) fn closest<I: Isa>(first: &WideShape<I>, second: &WideShape<I>) -> WideClosest<I> {
    let (cuboid, round, flipped) = in_order(first, second);
    let (half, middle) = (cuboid.half, cuboid.local_vector(round.origin - cuboid.origin));
    let along = cuboid.local_vector(round.half_axis());

    let axis = Axis::of_largest(middle.abs() - half);
    let up = axis.component(middle).sign();
    let mut fraction = -(axis.component(along) * up).sign();
    let lowest = middle + along * fraction;
    let outside = axis.last(lowest.abs() - half);
    let (mut normal, mut gap) = (axis.vector(up), axis.component(lowest) * up - axis.component(half));
    let mut declined = !outside.x.max(outside.y).le(gap.at_most(0.0));
    if declined.any() {
        let is_capsule = declined & round.half.y.is_positive();
        let nearest = if is_capsule.any() {
            is_capsule.keep(nearest_fraction(half, middle, along))
        } else {
            is_capsule.keep(gap)
        };
        let offset = beyond(middle + along * nearest, half);
        let distance = offset.length();
        normal = WideVec3::select(declined, offset.divided_by(distance), normal);
        (gap, fraction) = (declined.select(distance, gap), declined.select(nearest, fraction));
        declined = declined & !distance.gt(round.radius * SEGMENT_BOX_CLEARANCE);
    }
    let normal = cuboid.world_vector(normal);
    WideClosest {
        normal: WideVec3::select(flipped, -normal, normal),
        separation: gap - round.radius,
        witness: round.origin + round.half_axis() * fraction,
        corners: gap.constant(0.0),
        declined,
    }
}

/// From the box's closest point to a point.
#[inline(always)]
fn beyond<I: Isa>(point: WideVec3<I>, half: WideVec3<I>) -> WideVec3<I> {
    point - point.max(-half).min(half)
}

/// Where a segment is nearest to a box, from −1 to 1. The derivative of the squared distance never falls, and is linear
/// between the planes of the faces. So it is sampled at those planes, and its zero is interpolated.
#[inline(always)]
fn nearest_fraction<I: Isa>(half: WideVec3<I>, middle: WideVec3<I>, along: WideVec3<I>) -> Wide<I> {
    let zero = half.x.constant(0.0);
    // The last sample at which the derivative is negative, and the first at which it is not.
    let (mut falling, mut rising) = (zero - 1.0, zero + 1.0);
    let (sides, starts, runs) = (half.to_array(), middle.to_array(), along.to_array());
    for sample in 0..6 {
        let side = if sample < 3 { sides[sample % 3] } else { -sides[sample % 3] };
        let fraction = ((side - starts[sample % 3]) / runs[sample % 3]).at_least(-1.0).at_most(1.0);
        let falls = beyond(middle + along * fraction, half).dot(along).lt(zero);
        falling = falls.select(fraction.max(falling), falling);
        rising = falls.select(rising, fraction.min(rising));
    }
    let fall = beyond(middle + along * falling, half).dot(along).at_most(0.0);
    let rise = beyond(middle + along * rising, half).dot(along).at_least(0.0);
    falling + (rising - falling) * (fall / (fall - rise)).at_least(0.0)
}

#[inline(always)]
pub(super) fn manifold<I: Isa>(
    first: &WideShape<I>,
    second: &WideShape<I>,
    closest: &WideClosest<I>,
) -> WideManifold<I> {
    let (cuboid, round, flipped) = in_order(first, second);
    let (normal, separation) = (WideVec3::select(flipped, -closest.normal, closest.normal), closest.separation);
    let on_core = closest.witness;
    let nearest = WidePoint::below(on_core, normal, separation, round.radius, separation.constant(0.0));
    let mut manifold = WideManifold::single(normal, nearest);
    if round.half.y.is_positive().any() {
        let (one, shifted) = (separation.constant(1.0), separation.constant(SECOND_FEATURE));
        let capsule = Edge::of_capsule(&round, flipped.select(one, shifted));
        let slack = cuboid.outer_radius().min(round.outer_radius()) * FEATURE_SLOP;
        let local = cuboid.local_vector(normal);
        let mut lanes = round.half.y.is_positive();
        let on_edge = lanes & local.abs().largest().lt(one * EDGE_CONTACT_COSINE);
        if on_edge.any() {
            let edge = leading_edge(&cuboid, local, flipped.select(shifted, one));
            lanes = lanes & !side_by_side(&mut manifold, on_edge, [&edge, &capsule], separation, slack);
        }
        over_face(&mut manifold, lanes, (&cuboid, local), &capsule, (on_core, separation), slack);
    }
    manifold.normal = WideVec3::select(flipped, -manifold.normal, manifold.normal);
    manifold
}

/// Of the edges at the corner that is farthest along a normal in the box's frame, the one most nearly across it.
#[inline(always)]
fn leading_edge<I: Isa>(cuboid: &WideShape<I>, normal: WideVec3<I>, unit: Wide<I>) -> Edge<I> {
    let (axis, zero) = (Axis::of_largest(-normal.abs()), unit.constant(0.0));
    let corner = WideVec3::new(normal.x.sign(), normal.y.sign(), normal.z.sign()).scaled_by(cuboid.half);
    let run = axis.vector(axis.component(corner) * -2.0);
    let mut features = [zero; 2];
    for (feature, end) in features.iter_mut().zip([corner, corner + run]) {
        let id = end.x.lt(zero).keep(zero + 1.0) + end.y.lt(zero).keep(zero + 2.0) + end.z.lt(zero).keep(zero + 4.0);
        *feature = (id + 1.0) * unit;
    }
    Edge { start: cuboid.origin + cuboid.world_vector(corner), run: cuboid.world_vector(run), radius: zero, features }
}

/// Adds the ends of the part of a capsule that lies over the face toward `normal`, which is in the box's frame.
#[inline(always)]
fn over_face<I: Isa>(
    manifold: &mut WideManifold<I>,
    lanes: Mask<I>,
    (cuboid, normal): (&WideShape<I>, WideVec3<I>),
    capsule: &Edge<I>,
    (on_core, separation): (WideVec3<I>, Wide<I>),
    slack: Wide<I>,
) {
    let axis = Axis::of_largest(normal.abs());
    let (up, cosine) = (axis.component(normal).sign(), axis.component(normal).abs());
    let is_flat = lanes & cosine.gt(cosine.constant(FACE_NORMAL_COSINE));
    let (normal, cosine) = (WideVec3::select(is_flat, axis.vector(up), normal), is_flat.select(up.abs(), cosine));
    manifold.normal = WideVec3::select(is_flat, cuboid.world_vector(normal), manifold.normal);

    // The core is clipped as if moved along the normal until it touches the box. The two then overlap even if they meet
    // only at their borders.
    let start = axis.last(cuboid.local_vector(capsule.start - cuboid.origin) - normal * (separation + capsule.radius));
    let (run, half) = (axis.last(cuboid.local_vector(capsule.run)), axis.last(cuboid.half));
    let (end, mut span) = (start + run, Span::whole(slack.isa()));
    for (reach, start, end) in [(half.x + slack, start.x, end.x), (half.y + slack, start.y, end.y)] {
        span.cut(reach - start, reach - end);
        span.cut(reach + start, reach + end);
    }
    let (mut ends, mut lowest) = ([manifold.points[0]; 2], slack.constant(f32::INFINITY));
    for (end, fraction) in [span.enter, span.leave].into_iter().enumerate() {
        let rise = ((start.z + run.z * fraction) * up - half.z) * cosine;
        lowest = lowest.min(rise);
        let (on_core, separation) =
            (capsule.start + capsule.run * fraction, separation + is_flat.select(rise, rise.at_least(0.0)));
        ends[end] = WidePoint::below(on_core, manifold.normal, separation, capsule.radius, capsule.features[end]);
    }
    let nearest = WidePoint::below(on_core, manifold.normal, separation, capsule.radius, slack.constant(0.0));
    for point in &mut manifold.points {
        *point = WidePoint::select(is_flat, &nearest, point);
    }
    // If neither end is as deep as the closest point, that stays as a point of its own.
    manifold.add_ends(lanes & span.is_kept(), &ends, lowest.gt(slack));
}
