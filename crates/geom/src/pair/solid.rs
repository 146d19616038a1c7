//! What the pair routines ask of a shape.

use glam::Vec3;

use super::face::Face;
use crate::convex::{Four, FourVec3, face_toward, outward};
use crate::math::Bounded;
use crate::{Convex, ConvexCore, Frustum, SupportMap};

/// The name of a point that is no fixed corner of its shape.
pub(crate) const UNNAMED: u32 = u32::MAX;

/// A point of a shape's core.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Corner {
    pub position: Vec3,
    pub name: u32,
}

/// A convex core with a radius.
pub(crate) trait Solid {
    /// The core's farthest point along a direction.
    fn corner(&self, direction: Vec3) -> Corner;

    /// The corner of that name, if there is one.
    fn corner_named(&self, _name: u32) -> Option<Vec3> {
        None
    }

    fn rounding(&self) -> f32;

    /// Fills a cleared face. `corner` names a farthest corner along the unit `direction`, if one is known.
    fn face(&self, direction: Vec3, corner: u32, face: &mut Face);
}

impl Solid for Convex {
    #[inline(always)]
    fn corner(&self, direction: Vec3) -> Corner {
        match &self.core {
            ConvexCore::Hull(polytope) => {
                let vertex = polytope.support_vertex(direction);
                Corner { position: polytope.hull().vertices()[vertex], name: vertex as u32 }
            }
            ConvexCore::Box { half } => {
                Corner { position: half.copysign(direction), name: direction.is_negative_bitmask() }
            }
            ConvexCore::Segment { half_height } => Corner {
                position: Vec3::new(0.0, half_height.copysign(direction.y), 0.0),
                name: u32::from(direction.y.is_sign_positive()),
            },
            ConvexCore::Point => Corner::default(),
            ConvexCore::Frustum(frustum) => Corner { position: frustum.support(direction), name: UNNAMED },
            ConvexCore::Spindle(spindle) => Corner { position: spindle.support(direction), name: UNNAMED },
        }
    }

    #[inline]
    fn corner_named(&self, name: u32) -> Option<Vec3> {
        match &self.core {
            ConvexCore::Hull(polytope) => polytope.hull().vertices().get(name as usize).copied(),
            ConvexCore::Box { half } => Some(box_corner(*half, name)),
            ConvexCore::Segment { half_height } => Some(Vec3::Y * if name == 0 { -half_height } else { *half_height }),
            ConvexCore::Point => Some(Vec3::ZERO),
            ConvexCore::Frustum(_) | ConvexCore::Spindle(_) => None,
        }
    }

    #[inline]
    fn rounding(&self) -> f32 {
        self.radius
    }

    #[inline(always)]
    fn face(&self, direction: Vec3, corner: u32, face: &mut Face) {
        match &self.core {
            ConvexCore::Point => {}
            ConvexCore::Segment { half_height } => face.set_edge(Vec3::Y * -half_height, Vec3::Y * *half_height, 0),
            ConvexCore::Spindle(spindle) => {
                face.rolling_radius = spindle.radii[spindle.end_toward(direction)];
                let end = |end: usize| spindle.center(end) + direction * spindle.radii[end];
                face.set_edge(end(0), end(1), 0);
            }
            ConvexCore::Box { half } => {
                let axis = largest_axis(direction.abs());
                let backward = (direction.is_negative_bitmask() >> axis) as usize & 1;
                if self.radius > 0.0 && (half[(axis + 1) % 3] == 0.0 || half[(axis + 2) % 3] == 0.0) {
                    // Rounding has left the face no area, and a polygon without one would clip nothing away.
                    let (corner, across) = (half.copysign(direction), *half * (Vec3::ONE - Vec3::AXES[axis]));
                    let along = if across == Vec3::ZERO { *half } else { across };
                    let middle = Vec3::select(along.cmpgt(Vec3::ZERO), Vec3::ZERO, corner);
                    return face.set_edge(middle - along, middle + along, 8 + 2 * axis as u32);
                }
                let (normal, signs) = &BOX_FACE_SHAPES[axis][backward];
                let points = FourVec3 { x: signs.x * half.x, y: signs.y * half.y, z: signs.z * half.z };
                face.normal = *normal;
                face.push(points, BOX_FACES[axis][backward], 4);
            }
            ConvexCore::Frustum(frustum) => frustum_face(frustum, direction, face),
            ConvexCore::Hull(polytope) => {
                let hull = polytope.hull();
                let vertex = if corner == UNNAMED { polytope.support_vertex(direction) } else { corner as usize };
                let index = face_toward(hull, vertex, direction);
                if let Some(flat) = polytope.flat(index) {
                    return face.set_flat(flat);
                }
                face.normal = hull.planes()[index].normal;
                face.set_corners(hull.face_vertices(index), hull.vertices());
            }
        }
    }
}

/// The corners of a box's faces, by axis and then forward or backward. A corner's name has a bit for each axis on
/// which it is negative.
pub(crate) const BOX_FACES: [[[u32; 4]; 2]; 3] =
    [[[0, 2, 6, 4], [1, 5, 7, 3]], [[0, 4, 5, 1], [2, 3, 7, 6]], [[0, 1, 3, 2], [4, 6, 7, 5]]];

/// The normal and the corners of each of those faces, for a box of half size 1.
const BOX_FACE_SHAPES: [[(Vec3, FourVec3); 2]; 3] = {
    const fn signs(names: [u32; 4], axis: u32) -> Four {
        let signs = [1.0, -1.0];
        let [a, b, c, d] = names;
        Four::new([
            signs[(a >> axis & 1) as usize],
            signs[(b >> axis & 1) as usize],
            signs[(c >> axis & 1) as usize],
            signs[(d >> axis & 1) as usize],
        ])
    }
    const fn corners(names: [u32; 4]) -> FourVec3 {
        FourVec3 { x: signs(names, 0), y: signs(names, 1), z: signs(names, 2) }
    }
    const fn pair(axis: usize, forward: Vec3, backward: Vec3) -> [(Vec3, FourVec3); 2] {
        [(forward, corners(BOX_FACES[axis][0])), (backward, corners(BOX_FACES[axis][1]))]
    }
    [pair(0, Vec3::X, Vec3::NEG_X), pair(1, Vec3::Y, Vec3::NEG_Y), pair(2, Vec3::Z, Vec3::NEG_Z)]
};

#[inline(always)]
fn box_corner(half: Vec3, name: u32) -> Vec3 {
    let signed = |extent: f32, bit: u32| f32::from_bits(extent.to_bits() | (name >> bit) << 31);
    Vec3::new(signed(half.x, 0), signed(half.y, 1), signed(half.z, 2))
}

/// The index of the largest component; the first of equals.
#[inline(always)]
pub(crate) fn largest_axis(vector: Vec3) -> usize {
    let of_two = usize::from(vector.y > vector.x);
    std::hint::select_unpredictable(vector.z > vector.x.at_least(vector.y), 2, of_two)
}

/// A cap as an octagon, or the side as the line that faces the direction.
fn frustum_face(frustum: &Frustum, direction: Vec3, face: &mut Face) {
    /// Below this tilt, in radians, a cap's corners stay where they are, so that a resting cap keeps its points.
    const LEVEL_TILT: f32 = 0.005;
    /// The side rolls while it is within 8° of lying flat.
    const LYING_COSINE: f32 = 0.99;

    let (outward, level) = outward(direction);
    let end = usize::from(direction.y > 0.0);
    let toward_side = level * frustum.side.x + direction.y * frustum.side.y;
    if frustum.radii[end] == 0.0 || toward_side > direction.y.abs() {
        if toward_side > LYING_COSINE {
            face.rolling_radius = 0.5 * (frustum.radii[0] + frustum.radii[1]) / frustum.side.x;
        }
        return face.set_edge(frustum.rim(0, outward), frustum.rim(1, outward), 16);
    }
    face.normal = if end == 0 { Vec3::NEG_Y } else { Vec3::Y };
    face.disc_radius = frustum.radii[end];
    let first = if level > LEVEL_TILT { outward } else { Vec3::X };
    let (quarter, diagonal) = (face.normal.cross(first), std::f32::consts::FRAC_1_SQRT_2);
    let (cosines, sines) = (Four::new([1.0, diagonal, 0.0, -diagonal]), Four::new([0.0, diagonal, 1.0, diagonal]));
    let (x, z) = (cosines * first.x + sines * quarter.x, cosines * first.z + sines * quarter.z);
    for (radius, name) in [(face.disc_radius, 8 * end as u32), (-face.disc_radius, 8 * end as u32 + 4)] {
        let points = FourVec3 { x: x * radius, y: Four::splat(frustum.heights[end]), z: z * radius };
        face.push(points, [name, name + 1, name + 2, name + 3], 4);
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

impl Solid for Facet {
    #[inline(always)]
    fn corner(&self, direction: Vec3) -> Corner {
        let [a, b, c] = self.vertices;
        let index = largest_axis(Vec3::new(a.dot(direction), b.dot(direction), c.dot(direction)));
        Corner { position: self.vertices[index], name: index as u32 }
    }

    #[inline]
    fn rounding(&self) -> f32 {
        0.0
    }

    #[inline]
    fn face(&self, _: Vec3, _: u32, face: &mut Face) {
        face.normal = self.normal;
        let [a, b, c] = self.vertices;
        face.push(FourVec3::new([a, b, c, a]), [0, 1, 2, 0], 3);
    }
}

/// A shape that is known only through [`SupportMap`].
pub(crate) struct Opaque<'a, S: ?Sized>(pub &'a S);

impl<S: SupportMap + ?Sized> Solid for Opaque<'_, S> {
    #[inline]
    fn corner(&self, direction: Vec3) -> Corner {
        Corner { position: self.0.core_support(direction), name: UNNAMED }
    }

    #[inline]
    fn rounding(&self) -> f32 {
        self.0.radius()
    }

    fn face(&self, direction: Vec3, _: u32, face: &mut Face) {
        let mut points = Vec::new();
        self.0.supporting_face(direction, &mut points);
        if points.len() > 2 {
            let fan = points.windows(2).map(|pair| (pair[0] - points[0]).cross(pair[1] - points[0]));
            let Some(normal) = fan.sum::<Vec3>().try_normalize() else { return };
            face.normal = normal;
        }
        let mut names: Vec<u32> = (0..points.len() as u32).collect();
        if face.normal.dot(direction) < 0.0 {
            face.normal = -face.normal;
            names.reverse();
        }
        face.set_corners(&names, &points);
    }
}
