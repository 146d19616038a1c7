//! What the pair routines ask of a shape: support points with ids, supporting faces, and a radius.
//!
//! A vertex's id stays the same from step to step. It warm-starts GJK, and goes into the feature ids of contact points.

use glam::Vec3;

use super::support_face::SupportFace;
use crate::convex::{Float4, Vec3x4, face_toward, outward};
use crate::math::Bounded;
use crate::tolerances::{CAP_LEVEL_TILT, SIDE_ROLLING_COSINE};
use crate::{Convex, ConvexCore, Frustum, SupportMap};

/// The id of a point that is not a fixed vertex of its shape, such as a point of a rim.
pub(crate) const NO_ID: u32 = u32::MAX;

/// The first id for the ends of a box's face that has shrunk to an edge. The eight vertices come before it.
const BOX_EDGE_IDS: u32 = 8;

/// The first id for the ends of a frustum's side. The eight vertices of each cap's octagon come before it.
const FRUSTUM_SIDE_IDS: u32 = 16;

/// A point of a shape's core.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SupportPoint {
    pub position: Vec3,
    pub id: u32,
}

/// A convex core with a radius.
pub(crate) trait RoundedCore {
    /// The support point: the core's farthest point along a direction.
    fn support_point(&self, direction: Vec3) -> SupportPoint;

    /// The vertex with this id, if there is one.
    fn vertex_with_id(&self, _id: u32) -> Option<Vec3> {
        None
    }

    /// The radius by which the core is grown.
    fn convex_radius(&self) -> f32;

    /// Writes the supporting face along the unit `direction` into a cleared `face`. `corner` is the id of a support
    /// point along that direction, if one is known.
    fn face(&self, direction: Vec3, corner: u32, face: &mut SupportFace);
}

impl RoundedCore for Convex {
    #[inline(always)]
    fn support_point(&self, direction: Vec3) -> SupportPoint {
        match &self.core {
            ConvexCore::Hull(polytope) => {
                let vertex = polytope.support_vertex(direction);
                SupportPoint { position: polytope.hull().vertices()[vertex], id: vertex as u32 }
            }
            ConvexCore::Box { half } => {
                SupportPoint { position: half.copysign(direction), id: direction.is_negative_bitmask() }
            }
            ConvexCore::Segment { half_height } => SupportPoint {
                position: Vec3::new(0.0, half_height.copysign(direction.y), 0.0),
                id: u32::from(direction.y.is_sign_positive()),
            },
            ConvexCore::Point => SupportPoint::default(),
            ConvexCore::Frustum(frustum) => SupportPoint { position: frustum.support(direction), id: NO_ID },
            ConvexCore::TaperedCapsule(tapered) => SupportPoint { position: tapered.support(direction), id: NO_ID },
        }
    }

    #[inline]
    fn vertex_with_id(&self, id: u32) -> Option<Vec3> {
        match &self.core {
            ConvexCore::Hull(polytope) => polytope.hull().vertices().get(id as usize).copied(),
            ConvexCore::Box { half } => Some(box_corner(*half, id)),
            ConvexCore::Segment { half_height } => Some(Vec3::Y * if id == 0 { -half_height } else { *half_height }),
            ConvexCore::Point => Some(Vec3::ZERO),
            ConvexCore::Frustum(_) | ConvexCore::TaperedCapsule(_) => None,
        }
    }

    #[inline]
    fn convex_radius(&self) -> f32 {
        self.radius
    }

    #[inline(always)]
    fn face(&self, direction: Vec3, corner: u32, face: &mut SupportFace) {
        match &self.core {
            ConvexCore::Point => {}
            ConvexCore::Segment { half_height } => face.set_edge(Vec3::Y * -half_height, Vec3::Y * *half_height, 0),
            ConvexCore::TaperedCapsule(tapered) => {
                face.rolling_radius = tapered.radii[tapered.end_toward(direction)];
                let end = |end: usize| tapered.center(end) + direction * tapered.radii[end];
                face.set_edge(end(0), end(1), 0);
            }
            ConvexCore::Box { half } => {
                let axis = largest_axis(direction.abs());
                let backward = (direction.is_negative_bitmask() >> axis) as usize & 1;
                if self.radius > 0.0 && (half[(axis + 1) % 3] == 0.0 || half[(axis + 2) % 3] == 0.0) {
                    // The convex radius has shrunk this face of the core to an edge. As a polygon without area, it
                    // would clip nothing away.
                    let (corner, across) = (half.copysign(direction), *half * (Vec3::ONE - Vec3::AXES[axis]));
                    let along = if across == Vec3::ZERO { *half } else { across };
                    let middle = Vec3::select(along.cmpgt(Vec3::ZERO), Vec3::ZERO, corner);
                    return face.set_edge(middle - along, middle + along, BOX_EDGE_IDS + 2 * axis as u32);
                }
                let (normal, signs) = &BOX_FACE_SHAPES[axis][backward];
                let points = Vec3x4 { x: signs.x * half.x, y: signs.y * half.y, z: signs.z * half.z };
                face.normal = *normal;
                face.push(points, BOX_FACES[axis][backward], 4);
            }
            ConvexCore::Frustum(frustum) => frustum_face(frustum, direction, face),
            ConvexCore::Hull(polytope) => {
                let hull = polytope.hull();
                let vertex = if corner == NO_ID { polytope.support_vertex(direction) } else { corner as usize };
                let index = face_toward(hull, vertex, direction);
                if let Some(merged) = polytope.merged_face(index) {
                    return face.set_merged(merged);
                }
                face.normal = hull.planes()[index].normal;
                face.set_corners(hull.face_vertices(index), hull.vertices());
            }
        }
    }
}

/// The vertex ids of a box's faces, by axis and then positive or negative side. An id has a bit for each axis on which
/// the vertex is negative.
pub(crate) const BOX_FACES: [[[u32; 4]; 2]; 3] =
    [[[0, 2, 6, 4], [1, 5, 7, 3]], [[0, 4, 5, 1], [2, 3, 7, 6]], [[0, 1, 3, 2], [4, 6, 7, 5]]];

/// The normal and the corners of each of those faces, for a box of half size 1.
const BOX_FACE_SHAPES: [[(Vec3, Vec3x4); 2]; 3] = {
    const fn signs(ids: [u32; 4], axis: u32) -> Float4 {
        let signs = [1.0, -1.0];
        let [a, b, c, d] = ids;
        Float4::new([
            signs[(a >> axis & 1) as usize],
            signs[(b >> axis & 1) as usize],
            signs[(c >> axis & 1) as usize],
            signs[(d >> axis & 1) as usize],
        ])
    }
    const fn corners(ids: [u32; 4]) -> Vec3x4 {
        Vec3x4 { x: signs(ids, 0), y: signs(ids, 1), z: signs(ids, 2) }
    }
    const fn pair(axis: usize, forward: Vec3, backward: Vec3) -> [(Vec3, Vec3x4); 2] {
        [(forward, corners(BOX_FACES[axis][0])), (backward, corners(BOX_FACES[axis][1]))]
    }
    [pair(0, Vec3::X, Vec3::NEG_X), pair(1, Vec3::Y, Vec3::NEG_Y), pair(2, Vec3::Z, Vec3::NEG_Z)]
};

#[inline(always)]
fn box_corner(half: Vec3, id: u32) -> Vec3 {
    let signed = |extent: f32, bit: u32| f32::from_bits(extent.to_bits() | (id >> bit) << 31);
    Vec3::new(signed(half.x, 0), signed(half.y, 1), signed(half.z, 2))
}

/// The index of the largest component; the first of equals.
#[inline(always)]
pub(crate) fn largest_axis(vector: Vec3) -> usize {
    let of_two = usize::from(vector.y > vector.x);
    std::hint::select_unpredictable(vector.z > vector.x.at_least(vector.y), 2, of_two)
}

/// A cap as an octagon, or the side as the line that faces the direction.
fn frustum_face(frustum: &Frustum, direction: Vec3, face: &mut SupportFace) {
    let (outward, level) = outward(direction);
    let end = usize::from(direction.y > 0.0);
    let toward_side = level * frustum.side.x + direction.y * frustum.side.y;
    if frustum.radii[end] == 0.0 || toward_side > direction.y.abs() {
        if toward_side > SIDE_ROLLING_COSINE {
            face.rolling_radius = 0.5 * (frustum.radii[0] + frustum.radii[1]) / frustum.side.x;
        }
        return face.set_edge(frustum.rim(0, outward), frustum.rim(1, outward), FRUSTUM_SIDE_IDS);
    }
    face.normal = if end == 0 { Vec3::NEG_Y } else { Vec3::Y };
    face.disc_radius = frustum.radii[end];
    let first = if level > CAP_LEVEL_TILT { outward } else { Vec3::X };
    let (quarter, diagonal) = (face.normal.cross(first), std::f32::consts::FRAC_1_SQRT_2);
    let (cosines, sines) = (Float4::new([1.0, diagonal, 0.0, -diagonal]), Float4::new([0.0, diagonal, 1.0, diagonal]));
    let (x, z) = (cosines * first.x + sines * quarter.x, cosines * first.z + sines * quarter.z);
    for (radius, id) in [(face.disc_radius, 8 * end as u32), (-face.disc_radius, 8 * end as u32 + 4)] {
        let points = Vec3x4 { x: x * radius, y: Float4::splat(frustum.heights[end]), z: z * radius };
        face.push(points, [id, id + 1, id + 2, id + 3], 4);
    }
}

/// A triangle with its unit normal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facet {
    /// Counter-clockwise about the normal.
    pub vertices: [Vec3; 3],
    /// Unit length.
    pub normal: Vec3,
}

impl RoundedCore for Facet {
    #[inline(always)]
    fn support_point(&self, direction: Vec3) -> SupportPoint {
        let [a, b, c] = self.vertices;
        let index = largest_axis(Vec3::new(a.dot(direction), b.dot(direction), c.dot(direction)));
        SupportPoint { position: self.vertices[index], id: index as u32 }
    }

    #[inline]
    fn convex_radius(&self) -> f32 {
        0.0
    }

    #[inline]
    fn face(&self, _: Vec3, _: u32, face: &mut SupportFace) {
        face.normal = self.normal;
        let [a, b, c] = self.vertices;
        face.push(Vec3x4::new([a, b, c, a]), [0, 1, 2, 0], 3);
    }
}

/// A shape that is known only through [`SupportMap`].
pub(crate) struct AnySupportMap<'a, S: ?Sized>(pub &'a S);

impl<S: SupportMap + ?Sized> RoundedCore for AnySupportMap<'_, S> {
    #[inline]
    fn support_point(&self, direction: Vec3) -> SupportPoint {
        SupportPoint { position: self.0.core_support(direction), id: NO_ID }
    }

    #[inline]
    fn convex_radius(&self) -> f32 {
        self.0.radius()
    }

    fn face(&self, direction: Vec3, _: u32, face: &mut SupportFace) {
        let mut points = Vec::new();
        self.0.supporting_face(direction, &mut points);
        if points.len() > 2 {
            let fan = points.windows(2).map(|pair| (pair[0] - points[0]).cross(pair[1] - points[0]));
            let Some(normal) = fan.sum::<Vec3>().try_normalize() else { return };
            face.normal = normal;
        }
        let mut ids: Vec<u32> = (0..points.len() as u32).collect();
        if face.normal.dot(direction) < 0.0 {
            face.normal = -face.normal;
            ids.reverse();
        }
        face.set_corners(&ids, &points);
    }
}
