//! Two boxes in each lane, by the separating axis test and face clipping of [`box_box`](super::super::box_box).

use super::clip::{Outline, contact_points};
use super::reduce::Candidate;
use super::{Axis, SECOND_FEATURE, WideClosest, WideManifold, WidePoint, WideShape};
use crate::simd::{Isa, Wide, WideVec3};
use crate::tolerances::{
    BOX_MANIFOLD_ERROR, BOX_MANIFOLD_RELATIVE_ERROR, BOX_REFERENCE_BIAS, EDGE_AXIS_BIAS, EDGE_AXIS_RELATIVE_BIAS,
    FEATURE_SLOP, PARALLEL_EDGES_SINE_SQUARED,
};

#[inline(always)]
pub(super) fn separating_axis<I: Isa>(first: &WideShape<I>, second: &WideShape<I>) -> WideClosest<I> {
    let offset = second.origin - first.origin;
    // A row for each axis of the first box, with its cosines to the second's.
    let rows =
        [second.local_vector(first.axes[0]), second.local_vector(first.axes[1]), second.local_vector(first.axes[2])];
    let (sizes, along) = ([rows[0].abs(), rows[1].abs(), rows[2].abs()], first.local_vector(offset));
    let (a, b) = (first.half, second.half);
    let own = along.abs() - a - WideVec3::new(sizes[0].dot(b), sizes[1].dot(b), sizes[2].dot(b));
    let theirs = second.local_vector(offset).abs() - b - (sizes[0] * a.x + sizes[1] * a.y + sizes[2] * a.z);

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
        witness: offset,
        corners: never.constant(0.0),
        declined: never.is_positive(),
    }
}

/// The face of a box that best faces a direction.
pub(super) struct BoxFace<I: Isa> {
    /// Its two axes and its outward normal, which are right-handed.
    pub axes: [WideVec3<I>; 3],
    /// The box's half extents along those.
    pub half: WideVec3<I>,
    /// The cosine between its normal and the direction.
    lean: Wide<I>,
    /// Its corners' part in a feature id.
    features: [Wide<I>; 4],
}

impl<I: Isa> BoxFace<I> {
    /// `direction` is in the box's frame, and `unit` is what the box's half of a feature id is multiplied by.
    #[inline(always)]
    pub fn toward(cuboid: &WideShape<I>, direction: WideVec3<I>, unit: Wide<I>) -> Self {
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

    /// Its corners in a frame in which it has these axes, and its box's centre is at `center`.
    #[inline(always)]
    pub fn outline(&self, [x, y, z]: [WideVec3<I>; 3], center: WideVec3<I>) -> Outline<I> {
        let (side, depth, middle) = (x * self.half.x, y * self.half.y, center + z * self.half.z);
        let corners = [middle + side + depth, middle - side + depth, middle - side - depth, middle + side - depth];
        Outline { corners, features: self.features, is_quad: self.half.x.is_positive() }
    }

    /// Its outline about `center`, begun at the same corner as in the scalar routines. The order of the corners
    /// breaks ties in contact reduction, and is the order in which the solver takes the points.
    #[inline(always)]
    pub fn outline_from_least_id(&self, center: WideVec3<I>) -> Outline<I> {
        let (own, is_back) = (self.outline(self.axes, center), self.features[1].lt(self.features[0]));
        let mut outline = own;
        for at in 0..4 {
            outline.corners[at] = WideVec3::select(is_back, own.corners[(at + 1) % 4], own.corners[at]);
            outline.features[at] = is_back.select(own.features[(at + 1) % 4], own.features[at]);
        }
        outline
    }

    #[inline(always)]
    fn local_vector(&self, vector: WideVec3<I>) -> WideVec3<I> {
        WideVec3::new(self.axes[0].dot(vector), self.axes[1].dot(vector), self.axes[2].dot(vector))
    }
}

#[inline(always)]
pub(super) fn manifold<I: Isa>(
    first: &WideShape<I>,
    second: &WideShape<I>,
    closest: &WideClosest<I>,
) -> WideManifold<I> {
    let (own, theirs) = (first.local_vector(closest.normal), second.local_vector(-closest.normal));
    let swapped = theirs.abs().largest().gt(own.abs().largest() + BOX_REFERENCE_BIAS);
    let (base, other) = (WideShape::select(swapped, second, first), WideShape::select(swapped, first, second));
    let (one, shifted) = (own.x.constant(1.0), own.x.constant(SECOND_FEATURE));
    let reference = BoxFace::toward(&base, WideVec3::select(swapped, theirs, own), swapped.select(shifted, one));
    let incident = BoxFace::toward(&other, WideVec3::select(swapped, own, theirs), swapped.select(one, shifted));

    let (half, reach) = (reference.half, incident.half);
    let slack = half.x.max(half.y).min(reach.x.max(reach.y)) * FEATURE_SLOP;
    let (zero, [x, y, z]) = (one.constant(0.0), incident.axes);
    let axes = [reference.local_vector(x), reference.local_vector(y), reference.local_vector(z)];
    let mut center = reference.local_vector(other.origin - base.origin);
    center.z -= half.z;
    let own_axes = [WideVec3::new(one, zero, zero), WideVec3::new(zero, one, zero), WideVec3::new(zero, zero, zero)];
    let outlines = [reference.outline(own_axes, own_axes[2]), incident.outline(axes, center)];
    let none = Candidate { at: center, feature: zero, is_present: zero.is_positive() };
    let (chosen, count) = contact_points(&outlines, &axes[2], &(none, zero), &slack);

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
