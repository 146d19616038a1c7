//! The manifold of a hull and another shape in each lane, as in [`face_contact`](super::super::face_contact).
//!
//! A face with more than four corners, a capsule, and two faces that are both steep to the normal are declined.

use glam::Vec3;

use super::box_box::BoxFace;
use super::clip::{Outline, contact_points};
use super::gjk::split_ids;
use super::reduce::Candidate;
use super::{SECOND_FEATURE, WideClosest, WideManifold, WidePoint, WideShape, for_each_lane};
use crate::convex::face_toward;
use crate::simd::{Isa, Lanes, Mask, Wide, WideVec3};
use crate::tolerances::{FACE_NORMAL_COSINE, FEATURE_SLOP, REFERENCE_FACE_BIAS, REFERENCE_FACE_COSINE};
use crate::{Convex, ConvexCore};

/// A supporting face, in the world's axes.
#[derive(Clone, Copy)]
struct Face<I: Isa> {
    outline: Outline<I>,
    normal: WideVec3<I>,
    /// The dot product of its points with the normal.
    offset: Wide<I>,
}

impl<I: Isa> Face<I> {
    #[inline(always)]
    fn select(mask: Mask<I>, a: &Self, b: &Self) -> Self {
        let mut outline = a.outline;
        for at in 0..4 {
            outline.corners[at] = WideVec3::select(mask, a.outline.corners[at], b.outline.corners[at]);
            outline.features[at] = mask.select(a.outline.features[at], b.outline.features[at]);
        }
        outline.is_quad = (mask & a.outline.is_quad) | (!mask & b.outline.is_quad);
        Self { outline, normal: WideVec3::select(mask, a.normal, b.normal), offset: mask.select(a.offset, b.offset) }
    }
}

/// A face of each lane's hull, from the hull's centre and in its axes.
#[derive(Debug, Default)]
pub(super) struct FaceLanes {
    corners: [[Lanes; 3]; 4],
    ids: [Lanes; 4],
    normal: [Lanes; 3],
    /// The number of corners, or 0 for a face that is declined.
    count: Lanes,
}

#[inline(always)]
fn set_vector([x, y, z]: &mut [Lanes; 3], lane: usize, vector: Vec3) {
    (x.0[lane], y.0[lane], z.0[lane]) = (vector.x, vector.y, vector.z);
}

impl FaceLanes {
    /// Of the faces at each lane's support vertex, the one that best faces a direction.
    #[inline(never)]
    fn find(shapes: &[[&Convex; 2]], side: usize, lanes: u32, directions: &[Lanes; 3], corners: &Lanes) -> Self {
        let mut found = Self::default();
        for_each_lane(lanes, |lane| {
            let direction = Vec3::new(directions[0].0[lane], directions[1].0[lane], directions[2].0[lane]);
            found.set(lane, shapes[lane][side & 1], split_ids(corners.0[lane])[side & 1] as usize, direction);
        });
        found
    }

    /// The same for one lane, if its shape is a hull.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, shape: &Convex, vertex: usize, direction: Vec3) {
        self.count.0[lane] = 0.0;
        let ConvexCore::Hull(polytope) = &shape.core else { return };
        let hull = polytope.hull();
        let face = face_toward(hull, vertex, direction);
        let ids = hull.face_vertices(face);
        if ids.len() <= 4 && polytope.merged_face(face).is_none() {
            for (at, id) in [ids[0], ids[1], ids[2], *ids.get(3).unwrap_or(&ids[0])].into_iter().enumerate() {
                set_vector(&mut self.corners[at], lane, hull.vertices()[id as usize] - shape.center);
                self.ids[at].0[lane] = id as i32 as f32;
            }
            set_vector(&mut self.normal, lane, hull.planes()[face].normal);
            self.count.0[lane] = ids.len() as i32 as f32;
        }
    }

    /// The faces and their normals with each hull at a pose, and the lanes that have one. `unit` is what the hull's half of
    /// a feature id is multiplied by.
    #[inline(always)]
    pub fn place<I: Isa>(&self, shape: &WideShape<I>, unit: Wide<I>) -> (Outline<I>, WideVec3<I>, Mask<I>) {
        let (isa, count) = (unit.isa(), unit.isa().load(&self.count, 0));
        let mut outline =
            Outline { corners: [shape.origin; 4], features: [unit; 4], is_quad: count.gt(isa.splat(3.0)) };
        for at in 0..4 {
            outline.corners[at] = shape.origin + shape.world_vector(WideVec3::load(isa, &self.corners[at], 0));
            outline.features[at] = (isa.load(&self.ids[at], 0) + 1.0) * unit;
        }
        (outline, shape.world_vector(WideVec3::load(isa, &self.normal, 0)), count.is_positive())
    }
}

/// One side's face toward a direction, and the lanes that have one.
#[inline(never)]
fn face_of<I: Isa>(
    shape: &WideShape<I>,
    (shapes, side): (&[[&Convex; 2]], usize),
    closest: &WideClosest<I>,
    lanes: &Mask<I>,
) -> (Face<I>, Mask<I>) {
    let isa = closest.separation.isa();
    isa.run(
        #[inline(always)]
        || {
            let direction = shape.local_vector(if side == 0 { closest.normal } else { -closest.normal });
            let (mut directions, mut corners) = ([Lanes::default(); 3], Lanes::default());
            direction.store(&mut directions, 0);
            closest.corners.store(&mut corners, 0);
            let found = FaceLanes::find(shapes, side, lanes.bits(), &directions, &corners);

            let unit = isa.splat([1.0, SECOND_FEATURE][side & 1]);
            let (outline, normal, is_found) = found.place(shape, unit);
            let mut face = Face { outline, normal, offset: normal.dot(outline.corners[0]) };
            if shape.is_box().any() {
                let own = BoxFace::toward(shape, direction, unit);
                let (normal, outline) = (own.axes[2], own.outline(own.axes, shape.origin));
                let own = Face { outline, normal, offset: normal.dot(shape.origin) + own.half.z };
                face = Face::select(shape.is_box(), &own, &face);
            }
            (face, is_found | shape.is_box())
        },
    )
}

/// The manifold in the lanes of `active`.
#[inline(always)]
pub(super) fn manifold<I: Isa>(
    [first, second]: [&WideShape<I>; 2],
    shapes: &[[&Convex; 2]],
    closest: &WideClosest<I>,
    active: Mask<I>,
) -> WideManifold<I> {
    let (separation, zero) = (closest.separation, closest.separation.constant(0.0));
    let nearest = WidePoint::below(closest.witness, closest.normal, separation, second.radius, zero);
    let mut manifold = WideManifold::single(closest.normal, nearest);
    let lanes = active & !first.is_sphere() & !second.is_sphere();
    if !lanes.any() {
        return manifold;
    }
    let (own, has_own) = face_of(first, (shapes, 0), closest, &lanes);
    let (theirs, has_theirs) = face_of(second, (shapes, 1), closest, &lanes);
    let cosines = [own.normal.dot(closest.normal), -theirs.normal.dot(closest.normal)];
    let swapped = cosines[1].gt(cosines[0] + REFERENCE_FACE_BIAS);
    let (reference, incident) = (Face::select(swapped, &theirs, &own), Face::select(swapped, &own, &theirs));
    let (cosine, sign) = (swapped.select(cosines[1], cosines[0]), swapped.select(zero - 1.0, zero + 1.0));
    manifold.declined = lanes & !(has_own & has_theirs & cosine.gt(zero + REFERENCE_FACE_COSINE));

    let is_flat = cosine.gt(zero + FACE_NORMAL_COSINE);
    let normal = WideVec3::select(is_flat, reference.normal * sign, closest.normal);
    let (cosine, up) = (is_flat.select(zero + 1.0, cosine), reference.normal);
    let across = up.cross(reference.outline.corners[1] - reference.outline.corners[0]);
    let across = across * (1.0 / across.length());
    let frame = WideShape { axes: [across.cross(up), across, up], ..*first };

    // The faces are clipped as if moved along the normal until they touch. They then overlap even if they meet only at
    // their borders.
    let (mut outlines, shift) = ([reference.outline, incident.outline], normal * (-sign * separation));
    for at in 0..4 {
        outlines[0].corners[at] = frame.local_vector(outlines[0].corners[at]);
        outlines[1].corners[at] = frame.local_vector(outlines[1].corners[at] + shift);
        outlines[1].corners[at].z -= reference.offset;
    }
    let slack = first.outer_radius().min(second.outer_radius()) * FEATURE_SLOP;
    let at = frame.local_vector(closest.witness - closest.normal * (!swapped).keep(separation));
    let extra = Candidate { at: WideVec3 { z: zero, ..at }, feature: zero, is_present: lanes };
    let (chosen, count) =
        contact_points(&outlines, &frame.local_vector(incident.normal), &(extra, slack / cosine), &slack);

    for (point, Candidate { at, feature, .. }) in manifold.points.iter_mut().zip(chosen) {
        let rise = is_flat.select(at.z, (at.z * cosine).at_least(0.0));
        let raised = frame.world_vector(WideVec3 { z: at.z + reference.offset, ..at })
            + normal * swapped.select(rise, separation);
        let on_second = WideVec3::select(feature.is_positive(), raised, closest.witness);
        *point =
            WidePoint::select(lanes, &WidePoint::below(on_second, normal, separation + rise, zero, feature), point);
    }
    (manifold.normal, manifold.count) =
        (WideVec3::select(lanes, normal, closest.normal), lanes.select(count, manifold.count));
    manifold.declined = manifold.declined | !manifold.count.is_positive();
    manifold
}
