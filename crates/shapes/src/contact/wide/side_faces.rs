//! Finds the faces next to the contacts of pairs with a hull, one lane at a time, for the [seam rule](super::seam).

use drystone_geom::simd::{Isa, Lanes, Mask, Wide, WideVec3};
use drystone_geom::wide::{WideManifold, WideShape, for_each_lane};
use drystone_geom::{Convex, Transform};
use glam::{Mat3, Vec3};

use super::motion::WideMotion;
use super::seam::{SeamVerdict, SideFace};

/// A pair with more such faces is declined.
const MOST_FACES: usize = 6;

/// A [`SideFace`] for each lane that has so many. The sign is 0 in the others.
#[derive(Clone, Copy, Default)]
struct FaceLanes {
    sign: Lanes,
    normal: [Lanes; 3],
    gap: Lanes,
}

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

/// Judges the faces next to the contacts in `lanes`. Returns the lanes that are declined.
#[inline(always)]
pub(super) fn judge_hulls<I: Isa>(
    verdict: &mut SeamVerdict<I>,
    (shapes, convexes): (&[WideShape<I>; 2], &[[&Convex; 2]]),
    (manifold, first_offset): (&WideManifold<I>, WideVec3<I>),
    (lip, motion): (Wide<I>, &WideMotion<I>),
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
        shape.local_vector(point - shape.origin).store(&mut side.point, 0);
        shape.local_vector(normal).store(&mut side.normal, 0);
    }
    lip.store(&mut lips, 0);
    let (isa, mut faces) = (lip.isa(), [FaceLanes::default(); MOST_FACES + 1]);
    let most = search(convexes, &sides, &lips, lanes.bits(), &mut faces);
    for face in &faces[..most.min(MOST_FACES)] {
        let (sign, normal, gap) =
            (isa.load(&face.sign, 0), WideVec3::load(isa, &face.normal, 0), isa.load(&face.gap, 0));
        verdict.judge(SideFace { lanes: sign.abs().is_positive(), sign, normal, gap }, motion);
    }
    // Past the lip, a search that was warm started may have kept to its old normal, and must begin again from the face's.
    (verdict.has_face & verdict.is_deep) | isa.load(&faces[MOST_FACES].sign, 0).abs().is_positive()
}

/// Returns the most faces that a lane has.
#[inline(never)]
fn search(
    convexes: &[[&Convex; 2]],
    sides: &[SideLanes; 2],
    lips: &Lanes,
    lanes: u32,
    faces: &mut [FaceLanes; MOST_FACES + 1],
) -> usize {
    let mut most = 0;
    for_each_lane(lanes, |lane| {
        let mut count = 0;
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            let (own, other, lip) = (convexes[lane][side], convexes[lane][1 - side], lips.0[lane]);
            let (point, normal) = (vector_in(&sides[side].point, lane), vector_in(&sides[side].normal, lane));
            own.for_each_side_face(point + own.center(), normal, lip, |face, height| {
                let (frame, other_frame) = (sides[side].frame(lane), sides[1 - side].frame(lane));
                let (outward, point) = (frame.vector(face), frame.point(point));
                let inward = other_frame.inverse_vector(-outward);
                let reach = other.extent(inward) - inward.dot(other.center());
                let gap = height + outward.dot(other_frame.origin - point) - reach;
                if gap > -lip {
                    let FaceLanes { sign: signs, normal: [x, y, z], gap: gaps } = &mut faces[count.min(MOST_FACES)];
                    (x.0[lane], y.0[lane], z.0[lane]) = (outward * sign).into();
                    (signs.0[lane], gaps.0[lane], count) = (sign, gap, count + 1);
                }
            });
        }
        most = most.max(count);
    });
    most
}
