//! Finds the pairs with a hull that the [seam rule](super::super::seam) may apply to. Those are few, and are declined.

use drystone_geom::simd::{Isa, Lanes, Mask, Wide, WideVec3};
use drystone_geom::wide::{WideManifold, WideShape, for_each_lane};
use drystone_geom::{Convex, Transform};
use glam::{Mat3, Vec3};

/// A shape's pose, and the middle of the contact and its outward normal in that shape's frame.
#[derive(Clone, Copy, Default)]
struct SideLanes {
    axes: [[Lanes; 3]; 3],
    center: [Lanes; 3],
    point: [Lanes; 3],
    normal: [Lanes; 3],
}

#[inline(always)]
fn vector_in([x, y, z]: &[Lanes; 3], lane: usize) -> Vec3 {
    Vec3::new(x.0[lane], y.0[lane], z.0[lane])
}

impl SideLanes {
    /// Its origin is the shape's centre.
    fn frame(&self, lane: usize) -> Transform {
        let [x, y, z] = &self.axes;
        let basis = Mat3::from_cols(vector_in(x, lane), vector_in(y, lane), vector_in(z, lane));
        Transform { basis, origin: vector_in(&self.center, lane) }
    }
}

/// Those of `lanes` in which a shape is outside the plane of a face beside the contact, or less than the lip below it.
#[inline(always)]
pub(super) fn has_side_face<I: Isa>(
    (shapes, convexes): (&[WideShape<I>; 2], &[[&Convex; 2]]),
    (manifold, first_offset): (&WideManifold<I>, WideVec3<I>),
    lip: Wide<I>,
    lanes: Mask<I>,
) -> Mask<I> {
    let [a, b, c, d] = &manifold.points;
    let middle = (a.position + b.position + c.position + d.position) * 0.25;
    let half_gap = manifold.normal * ((a.separation + b.separation + c.separation + d.separation) * 0.125);
    // Each side's faces are tested against a point of the other shape.
    let contacts = [(middle + half_gap, manifold.normal), (middle + first_offset - half_gap, -manifold.normal)];
    let (mut sides, mut lips) = ([SideLanes::default(); 2], Lanes::default());
    for ((side, shape), (point, normal)) in sides.iter_mut().zip(shapes).zip(contacts) {
        for axis in 0..3 {
            shape.axes[axis].store(&mut side.axes[axis], 0);
        }
        shape.origin.store(&mut side.center, 0);
        shape.to_local(point - shape.origin).store(&mut side.point, 0);
        shape.to_local(normal).store(&mut side.normal, 0);
    }
    lip.store(&mut lips, 0);
    lip.isa().load(&search(convexes, &sides, &lips, lanes.bits()), 0).is_positive()
}

/// 1 in the lanes that have such a face.
#[inline(never)]
fn search(convexes: &[[&Convex; 2]], sides: &[SideLanes; 2], lips: &Lanes, lanes: u32) -> Lanes {
    let mut found = Lanes::default();
    for_each_lane(lanes, |lane| {
        for side in 0..2 {
            let (own, other, lip) = (convexes[lane][side], convexes[lane][1 - side], lips.0[lane]);
            let (point, normal) = (vector_in(&sides[side].point, lane), vector_in(&sides[side].normal, lane));
            own.for_each_side_face(point + own.center(), normal, lip, |face, height| {
                let (frame, other_frame) = (sides[side].frame(lane), sides[1 - side].frame(lane));
                let (outward, point) = (frame.vector(face), frame.point(point));
                let inward = other_frame.inverse_vector(-outward);
                let reach = other.extent(inward) - inward.dot(other.center());
                if height + outward.dot(other_frame.origin - point) - reach > -lip {
                    found.0[lane] = 1.0;
                }
            });
        }
    });
    found
}
