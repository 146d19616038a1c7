//! From the closest points of two shapes to a contact manifold, by clipping their supporting faces.
//!
//! Each shape gives the face or edge that best faces the other. The one most nearly across the normal is the
//! *reference* face, and the other is the *incident* face. The incident face is [clipped](super::clip) to the reference
//! face's outline, and the points that remain are [reduced](super::reduce) to four.
//!
//! ```text
//!              o-----------o------+    incident face
//!              |           :
//!    +---------+-----------+           reference face       o  contact points
//! ```
//!
//! A point's separation is that of the closest points, plus how much higher it lies above the reference face. A vertex
//! or a curved surface gives a single point, and two edges go to [`side_by_side`].

use glam::{Vec2, Vec3};

use super::clip::{ClipPoint, INSIDE, clip};
use super::edge_contact::side_by_side;
use super::gjk::ClosestPoints;
use super::reduce::ClipPoints;
use super::rounded_core::{Facet, NO_ID, RoundedCore};
use super::support_face::SupportFace;
use crate::math::Bounded;
use crate::tolerances::{
    EDGE_CONTACT_COSINE, FACE_NORMAL_COSINE, FEATURE_SLOP, REFERENCE_FACE_BIAS, REFERENCE_FACE_COSINE,
};
use crate::{ContactPoint, Convex, Manifold, Transform};

/// The feature id of a contact point, by which the solver finds last step's impulse. It has 16 bits for each shape, the
/// first shape's lowest: one more than the id of the vertex that the point is on, or of the vertex that starts its
/// edge, or 0 for the interior of a face.
#[inline(always)]
pub(crate) fn feature(first: u32, second: u32) -> u32 {
    first.wrapping_add(1) & 0xffff | second.wrapping_add(1) << 16
}

/// The buffers for clipping.
#[derive(Clone, Debug, Default)]
pub(crate) struct FaceClipper {
    faces: [SupportFace; 2],
    pub clip_points: ClipPoints,
}

impl ClosestPoints {
    /// A manifold of the nearest points alone.
    #[inline]
    pub fn single_point(&self, second_radius: f32, rolling_radii: [f32; 2]) -> Manifold {
        let mut manifold = Manifold::new(self.normal, rolling_radii);
        manifold.push(point_below(self.points[1], self.normal, self.separation, second_radius, 0));
        manifold
    }
}

/// The contact point for a point of the second core.
#[inline(always)]
pub(crate) fn point_below(on_core: Vec3, normal: Vec3, separation: f32, radius: f32, feature: u32) -> ContactPoint {
    ContactPoint { position: on_core - normal * (radius + 0.5 * separation), separation, feature }
}

impl FaceClipper {
    /// The manifold around a pair of closest points. `size` is the smaller shape's outer radius.
    #[inline]
    pub fn manifold(
        &mut self,
        first: &impl RoundedCore,
        second: &impl RoundedCore,
        place: &Transform,
        closest: &ClosestPoints,
        size: f32,
    ) -> Manifold {
        self.faces[0].clear();
        first.face(closest.normal, closest.corners[0], &mut self.faces[0]);
        self.set_second(second, place, closest.normal, closest.corners[1]);
        self.join(closest, [first.convex_radius(), second.convex_radius()], FEATURE_SLOP * size)
    }

    fn set_second(&mut self, second: &impl RoundedCore, place: &Transform, normal: Vec3, corner: u32) {
        self.faces[1].clear();
        second.face(place.inverse_vector(-normal), corner, &mut self.faces[1]);
        self.faces[1].transform(place);
    }

    fn join(&mut self, closest: &ClosestPoints, radii: [f32; 2], slack: f32) -> Manifold {
        let [first, second] = &self.faces;
        let cosines = [first.normal.dot(closest.normal), -second.normal.dot(closest.normal)];
        let rolling = [first.rolling(cosines[0], radii[0]), second.rolling(cosines[1], radii[1])];
        if first.count < 2 || second.count < 2 {
            return closest.single_point(radii[1], rolling);
        }
        let reference = usize::from(cosines[1] > cosines[0] + REFERENCE_FACE_BIAS);
        let can_clip = cosines[reference] > REFERENCE_FACE_COSINE;
        if cosines[reference] < EDGE_CONTACT_COSINE
            && !(can_clip && first.is_polygon() && second.is_polygon())
            && let (Some(own), Some(theirs)) =
                (first.leading_edge(closest.normal), second.leading_edge(-closest.normal))
            && let Some(manifold) = side_by_side([own, theirs], closest, radii[1], rolling, slack)
        {
            return manifold;
        }
        if !can_clip {
            return closest.single_point(radii[1], rolling);
        }

        let sign = 1.0 - 2.0 * reference as f32;
        let flat = cosines[reference] > FACE_NORMAL_COSINE;
        let (normal, cosine) =
            if flat { (self.faces[reference].normal * sign, 1.0) } else { (closest.normal, cosines[reference]) };
        // The faces are clipped as if moved along the normal until the cores touch. They then overlap even if they meet
        // only at their borders.
        let gap = closest.separation + radii[0] + radii[1];
        let frame = self.clip(reference, normal * (-sign * gap), slack);
        // If no clipped point is as deep as the closest points, those are added as a point of their own.
        let lowest =
            self.clip_points.list.iter().fold(f32::INFINITY, |least, clip_point| least.at_most(clip_point.at.z));
        if lowest * cosine > slack {
            self.clip_points
                .list
                .push(ClipPoint { at: frame.across(closest.points[reference]).extend(0.0), on: [INSIDE; 2] });
        }
        if self.clip_points.list.len() > Manifold::MAX_POINTS {
            self.clip_points.reduce(slack);
        }
        let (mut manifold, least_rise) = (Manifold::new(normal, rolling), if flat { f32::NEG_INFINITY } else { 0.0 });
        for clip_point in &self.clip_points.list {
            let rise = (clip_point.at.z * cosine).at_least(least_rise);
            let raised = frame.point_at(clip_point.at) + normal * [gap, rise][reference];
            let on_second = if clip_point.on == [INSIDE; 2] { closest.points[1] } else { raised };
            let feature = self.feature(clip_point, reference);
            manifold.push(point_below(on_second, normal, closest.separation + rise, radii[1], feature));
        }
        manifold
    }

    /// Moves the incident face by `shift`, and clips it to the reference face. Both faces and the points are left in
    /// the frame that is returned.
    #[inline(always)]
    fn clip(&mut self, reference: usize, shift: Vec3, slack: f32) -> FaceFrame {
        let base = &self.faces[reference & 1];
        let start = base.corner(0).position;
        let frame = FaceFrame::new(base.normal, base.corner(1).position - start, start);
        frame.take(&mut self.faces[reference & 1], Vec3::ZERO);
        frame.take(&mut self.faces[!reference & 1], shift);
        self.clip_points.list.clear();
        clip(&self.faces[reference & 1], &self.faces[!reference & 1], slack, &mut self.clip_points.list);
        frame
    }

    #[inline(always)]
    fn feature(&self, clip_point: &ClipPoint, reference: usize) -> u32 {
        feature(self.faces[0].id(clip_point.on[reference & 1]), self.faces[1].id(clip_point.on[!reference & 1]))
    }

    /// The points of a shape's lowest face that lie over a triangle, with the triangle's normal. There may be none.
    pub fn over_facet(&mut self, facet: &Facet, shape: &Convex, place: &Transform, lowest: u32) -> Manifold {
        self.faces[0].clear();
        facet.face(facet.normal, NO_ID, &mut self.faces[0]);
        self.set_second(shape, place, facet.normal, lowest);
        let slack = FEATURE_SLOP * shape.outer_radius();
        let frame = self.clip(0, Vec3::ZERO, slack);
        self.over_ground(&frame, shape, slack)
    }

    /// The points of a shape's lowest face, over the plane y = 0.
    pub fn over_plane(&mut self, shape: &Convex, place: &Transform) -> Manifold {
        let lowest = shape.support_point(place.inverse_vector(Vec3::NEG_Y));
        let point = place.point(lowest.position);
        self.set_second(shape, place, Vec3::Y, lowest.id);
        if self.faces[1].count == 0 {
            let closest = ClosestPoints::new(Vec3::Y, point.y, shape.radius, [point.with_y(0.0), point]);
            return closest.single_point(shape.radius, [0.0, shape.radius]);
        }
        let frame = FaceFrame::new(Vec3::Y, Vec3::X, Vec3::ZERO);
        self.faces[0].clear();
        self.faces[0].set_edge(Vec3::ZERO, Vec3::X, 0);
        frame.take(&mut self.faces[1], Vec3::ZERO);
        let (face, clip_points, slack) =
            (&self.faces[1], &mut self.clip_points.list, FEATURE_SLOP * shape.outer_radius());
        clip_points.clear();
        clip_points
            .extend((0..face.count).map(|at| ClipPoint { at: face.corner(at).position, on: [INSIDE, at as u16] }));
        if clip_points.iter().all(|clip_point| clip_point.at.z > point.y + slack) {
            clip_points.push(ClipPoint { at: frame.across(point).extend(point.y), on: [INSIDE; 2] });
        }
        self.over_ground(&frame, shape, slack)
    }

    #[inline(always)]
    fn over_ground(&mut self, frame: &FaceFrame, shape: &Convex, slack: f32) -> Manifold {
        if self.clip_points.list.len() > Manifold::MAX_POINTS {
            self.clip_points.reduce(slack);
        }
        let face = &self.faces[1];
        let mut manifold = Manifold::new(frame.normal, [0.0, face.rolling(-face.normal.z, shape.radius)]);
        for clip_point in &self.clip_points.list {
            let (separation, feature) = (clip_point.at.z - shape.radius, self.feature(clip_point, 0));
            manifold.push(point_below(frame.point_at(clip_point.at), frame.normal, separation, shape.radius, feature));
        }
        manifold
    }
}

impl SupportFace {
    /// The radius on which the shape rolls, given the cosine between this face's normal and the contact's. A face that
    /// lies flat does not roll.
    #[inline(always)]
    fn rolling(&self, cosine: f32, radius: f32) -> f32 {
        if cosine > FACE_NORMAL_COSINE { 0.0 } else { radius + self.rolling_radius }
    }
}

/// A frame with x and y in a plane, and z as the height above it.
pub(crate) struct FaceFrame {
    axes: [Vec3; 2],
    normal: Vec3,
    offset: f32,
}

impl FaceFrame {
    /// The plane through `point`, with its first axis as near `along` as can be.
    #[inline]
    pub fn new(normal: Vec3, along: Vec3, point: Vec3) -> Self {
        let second = normal.cross(along).try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
        Self { axes: [second.cross(normal), second], normal, offset: normal.dot(point) }
    }

    #[inline]
    pub fn across(&self, point: Vec3) -> Vec2 {
        Vec2::new(self.axes[0].dot(point), self.axes[1].dot(point))
    }

    /// Moves a face by `shift`, and gives it these coordinates.
    #[inline(always)]
    fn take(&self, face: &mut SupportFace, shift: Vec3) {
        let offset = self.across(shift).extend(self.normal.dot(shift) - self.offset);
        face.project(self.axes[0], self.axes[1], self.normal, offset);
        face.normal = self.across(face.normal).extend(self.normal.dot(face.normal));
    }

    /// Takes a point from this frame back to the pair's.
    #[inline]
    fn point_at(&self, at: Vec3) -> Vec3 {
        self.axes[0] * at.x + self.axes[1] * at.y + self.normal * (at.z + self.offset)
    }
}
