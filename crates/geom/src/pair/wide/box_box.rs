//! Two boxes in each lane, by the separating axis test and face clipping of [`box_box`](super::super::box_box).

use super::reduce::{Candidate, reduce};
use super::{Axis, SECOND_FEATURE, Span, WideClosest, WideManifold, WidePoint, WideShape};
use crate::simd::{Isa, Mask, Wide, WideVec3};
use crate::tolerances::{
    BOX_MANIFOLD_ERROR, BOX_MANIFOLD_RELATIVE_ERROR, BOX_REFERENCE_BIAS, EDGE_AXIS_BIAS, EDGE_AXIS_RELATIVE_BIAS,
    EDGE_ON_COSINE, FEATURE_SLOP, PARALLEL_EDGES_SINE_SQUARED,
};

/// The signs of a face's corners along its two axes, counter-clockwise.
const CORNERS: [[f32; 2]; 4] = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];

#[inline(always)]
pub(super) fn separating_axis<I: Isa>(first: &WideShape<I>, second: &WideShape<I>) -> WideClosest<I> {
    let offset = second.origin - first.origin;
    // A row for each axis of the first box, with its cosines to the second's.
    let rows = [second.to_local(first.axes[0]), second.to_local(first.axes[1]), second.to_local(first.axes[2])];
    let (sizes, along) = ([rows[0].abs(), rows[1].abs(), rows[2].abs()], first.to_local(offset));
    let (a, b) = (first.half, second.half);
    let own = along.abs() - a - WideVec3::new(sizes[0].dot(b), sizes[1].dot(b), sizes[2].dot(b));
    let theirs = second.to_local(offset).abs() - b - (sizes[0] * a.x + sizes[1] * a.y + sizes[2] * a.z);

    // Near ties go to faces before edges, and to the first box before the second, so that the choice does not flicker
    // from step to step.
    let (own_gap, their_gap, preference) =
        (own.largest(), theirs.largest(), a.smallest().min(b.smallest()) * FEATURE_SLOP);
    let is_theirs = their_gap.gt(own_gap + preference);
    let face = WideVec3::select(
        is_theirs,
        Axis::of_largest(theirs).pick_vector(second.axes),
        Axis::of_largest(own).pick_vector(first.axes),
    );
    let face_gap = own_gap.max(their_gap);
    let to_beat = face_gap + preference * EDGE_AXIS_BIAS + face_gap.abs() * EDGE_AXIS_RELATIVE_BIAS;

    // The axes `Aᵢ × Bⱼ` are compared by the squares of their gaps, with their signs, which needs no square root.
    let (half, along, never) = (a.to_array(), along.to_array(), offset.x.constant(f32::NEG_INFINITY));
    let (mut widest, mut their_edge) = ([never; 3], [face; 3]);
    for i in 0..3 {
        let (next, last, size) = ((i + 1) % 3, (i + 2) % 3, sizes[i]);
        let reach = sizes[last] * half[next]
            + sizes[next] * half[last]
            + WideVec3::new(b.y * size.z + b.z * size.y, b.z * size.x + b.x * size.z, b.x * size.y + b.y * size.x);
        let gaps = ((rows[next] * along[last] - rows[last] * along[next]).abs() - reach).to_array();
        let mut squares = (rows[next].scaled_by(rows[next]) + rows[last].scaled_by(rows[last])).to_array();
        for (square, gap) in squares.iter_mut().zip(gaps) {
            *square = square.gt(gap.constant(PARALLEL_EDGES_SINE_SQUARED)).select(gap * gap.abs() / *square, never);
        }
        let squares = WideVec3::new(squares[0], squares[1], squares[2]);
        (widest[i], their_edge[i]) = (squares.largest(), Axis::of_largest(squares).pick_vector(second.axes));
    }
    let widest = WideVec3::new(widest[0], widest[1], widest[2]);
    let (axis, widest) = (Axis::of_largest(widest), widest.largest());
    let across = axis.pick_vector(first.axes).cross(axis.pick_vector(their_edge));
    let is_edge = widest.gt(to_beat * to_beat.abs());
    let normal = WideVec3::select(is_edge, across * (1.0 / across.length()), face);
    WideClosest {
        normal: normal * normal.dot(offset).sign(),
        separation: is_edge.select(widest.abs().sqrt() * widest.sign(), is_theirs.select(their_gap, own_gap)),
        fraction: never.constant(0.0),
        declined: never.is_positive(),
    }
}

/// The face of a box that best faces a direction.
struct Face<I: Isa> {
    /// Its two axes and its outward normal, which are right-handed.
    axes: [WideVec3<I>; 3],
    /// The box's half extents along those.
    half: WideVec3<I>,
    /// The cosine between its normal and the direction.
    lean: Wide<I>,
    /// Its corners' part in a feature id.
    features: [Wide<I>; 4],
}

impl<I: Isa> Face<I> {
    /// `direction` is in the box's frame, and `unit` is what the box's half of a feature id is multiplied by.
    #[inline(always)]
    fn toward(cuboid: &WideShape<I>, direction: WideVec3<I>, unit: Wide<I>) -> Self {
        let axis = Axis::of_largest(direction.abs());
        let ([x, y, z], lean) = (axis.last_of_vectors(cuboid.axes), axis.component(direction));
        let (up, is_back) = (lean.sign(), lean.lt(lean.constant(0.0)));
        // A vertex's id has a bit for each axis on which it is negative. A backward face's first axis is mirrored.
        let bits = axis.last(WideVec3::new(unit, unit * 2.0, unit * 4.0));
        let base = unit + is_back.keep(bits.z);
        let (high, low) = (base + is_back.keep(bits.x), base + (!is_back).keep(bits.x));
        Self {
            axes: [x * up, y, z * up],
            half: axis.last(cuboid.half),
            lean: lean.abs(),
            features: [high, low, low + bits.y, high + bits.y],
        }
    }

    #[inline(always)]
    fn to_local(&self, vector: WideVec3<I>) -> WideVec3<I> {
        WideVec3::new(self.axes[0].dot(vector), self.axes[1].dot(vector), self.axes[2].dot(vector))
    }
}

#[inline(always)]
pub(super) fn manifold<I: Isa>(
    first: &WideShape<I>,
    second: &WideShape<I>,
    closest: &WideClosest<I>,
) -> WideManifold<I> {
    let (own, theirs) = (first.to_local(closest.normal), second.to_local(-closest.normal));
    let swapped = theirs.abs().largest().gt(own.abs().largest() + BOX_REFERENCE_BIAS);
    let (base, other) = (WideShape::select(swapped, second, first), WideShape::select(swapped, first, second));
    let (one, shifted) = (own.x.constant(1.0), own.x.constant(SECOND_FEATURE));
    let reference = Face::toward(&base, WideVec3::select(swapped, theirs, own), swapped.select(shifted, one));
    let incident = Face::toward(&other, WideVec3::select(swapped, own, theirs), swapped.select(one, shifted));

    let (half, reach) = (reference.half, incident.half);
    let slack = half.x.max(half.y).min(reach.x.max(reach.y)) * FEATURE_SLOP;
    let (chosen, count) = reduce(&overlap(&reference, &incident, other.origin - base.origin, slack), slack);

    let ([x, y, z], origin) = (reference.axes, base.origin + reference.axes[2] * half.z);
    let mut manifold =
        WideManifold::single(closest.normal, WidePoint { position: origin, separation: one, feature: one });
    for (point, Candidate { at, feature, .. }) in manifold.points.iter_mut().zip(chosen) {
        let position = origin + x * at.x + y * at.y + z * (at.z * 0.5);
        *point = WidePoint { position, separation: at.z * reference.lean, feature };
    }
    // Without a point as deep as the gap along the axis, the boxes are nearest at a corner that is over neither face.
    let size = first.outer_radius().min(second.outer_radius());
    let error = closest.separation.abs() * BOX_MANIFOLD_RELATIVE_ERROR + size * (BOX_MANIFOLD_ERROR * FEATURE_SLOP);
    manifold.declined = !(count.is_positive() & manifold.least_separation().le(closest.separation + error));
    manifold.count = count;
    manifold
}

/// The vertices of the overlap of two faces, in the reference face's frame: where each incident edge enters that face
/// and where it leaves, and the reference face's own corners. `offset` is from the reference box to the other.
#[inline(always)]
fn overlap<I: Isa>(reference: &Face<I>, incident: &Face<I>, offset: WideVec3<I>, slack: Wide<I>) -> [Candidate<I>; 12] {
    let (half, reach, zero) = (reference.half, incident.half, slack.constant(0.0));
    let (side, depth) =
        (reference.to_local(incident.axes[0]) * reach.x, reference.to_local(incident.axes[1]) * reach.y);
    let facing = reference.to_local(incident.axes[2]);
    let mut center = reference.to_local(offset) + facing * reach.z;
    center.z -= half.z;
    let corners = [center + side + depth, center - side + depth, center - side - depth, center + side - depth];

    let mut found = [Candidate { at: center, feature: zero, is_present: zero.is_positive() }; 12];
    let (width, length) = (half.x + slack, half.y + slack);
    for edge in 0..4 {
        let (start, end, mut span) = (corners[edge], corners[(edge + 1) % 4], Span::whole(zero.isa()));
        let moves = [
            span.cut(length - start.y, length - end.y),
            span.cut(width + start.x, width + end.x),
            span.cut(length + start.y, length + end.y),
            span.cut(width - start.x, width - end.x),
        ];
        let (mut enters_by, mut leaves_by) = (zero, zero);
        for ([enters, leaves], feature) in moves.into_iter().zip(reference.features) {
            (enters_by, leaves_by) = (enters.select(feature, enters_by), leaves.select(feature, leaves_by));
        }
        let (run, own, is_present) = (end - start, incident.features[edge], span.is_kept());
        found[edge] = Candidate { at: start + run * span.enter, feature: own + enters_by, is_present };
        // An end that was not cut is the next edge's start.
        let is_present = is_present & span.leave.lt(zero + 1.0);
        found[4 + edge] = Candidate { at: start + run * span.leave, feature: own + leaves_by, is_present };
    }

    let scale = 1.0 / (side.x * depth.y - side.y * depth.x);
    let is_facing = facing.z.abs().gt(zero + EDGE_ON_COSINE);
    for (corner, [along_x, along_y]) in CORNERS.into_iter().enumerate() {
        // `u` and `v` are the corner's coordinates in the incident face.
        let (x, y) = (half.x * along_x, half.y * along_y);
        let (dx, dy) = (x - center.x, y - center.y);
        let (u, v) = ((dx * depth.y - dy * depth.x) * scale, (dy * side.x - dx * side.y) * scale);
        found[8 + corner] = Candidate {
            at: WideVec3::new(x, y, u * side.z + v * depth.z + center.z),
            feature: reference.features[corner],
            is_present: is_facing & is_within(u, reach.x, slack) & is_within(v, reach.y, slack),
        };
    }
    found
}

#[inline(always)]
fn is_within<I: Isa>(fraction: Wide<I>, half: Wide<I>, slack: Wide<I>) -> Mask<I> {
    (fraction.abs() * half).lt(half - slack * 0.5)
}
