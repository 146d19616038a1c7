//! From the nearest points of two shapes to a manifold, by clipping the faces that meet there.

use glam::{Vec2, Vec3};

use super::clip::{INSIDE, Spot, clip};
use super::edges::side_by_side;
use super::face::Face;
use super::gjk::ClosestPoints;
use super::reduce::Spots;
use super::solid::{Facet, Solid, UNNAMED};
use crate::math::Bounded;
use crate::{ContactPoint, Convex, Manifold, Transform};

/// Edges within this fraction of the smaller shape's size of each other count as one.
pub(crate) const SLACK: f32 = 1e-3;

/// A normal within 0.8° of a face's becomes the face's.
const FACE_COSINE: f32 = 0.9999;

/// A face that is turned more than 55° from the normal says nothing of the contact.
const USEFUL_COSINE: f32 = 0.57;

/// Names a point by the corner of each shape that it is, or that starts the edge which it lies on.
#[inline(always)]
pub(crate) fn feature(first: u32, second: u32) -> u32 {
    first.wrapping_add(1) & 0xffff | second.wrapping_add(1) << 16
}

/// The buffers for clipping.
#[derive(Clone, Debug, Default)]
pub(crate) struct Faces {
    faces: [Face; 2],
    pub spots: Spots,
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

impl Faces {
    /// `size` is the smaller shape's.
    #[inline]
    pub fn manifold(
        &mut self,
        first: &impl Solid,
        second: &impl Solid,
        place: &Transform,
        touch: &ClosestPoints,
        size: f32,
    ) -> Manifold {
        self.faces[0].clear();
        first.face(touch.normal, touch.corners[0], &mut self.faces[0]);
        self.set_second(second, place, touch.normal, touch.corners[1]);
        self.join(touch, [first.rounding(), second.rounding()], SLACK * size)
    }

    fn set_second(&mut self, second: &impl Solid, place: &Transform, normal: Vec3, corner: u32) {
        self.faces[1].clear();
        second.face(place.inverse_vector(-normal), corner, &mut self.faces[1]);
        self.faces[1].transform(place);
    }

    fn join(&mut self, touch: &ClosestPoints, radii: [f32; 2], slack: f32) -> Manifold {
        let [first, second] = &self.faces;
        let cosines = [first.normal.dot(touch.normal), -second.normal.dot(touch.normal)];
        let rolling = [first.rolling(cosines[0], radii[0]), second.rolling(cosines[1], radii[1])];
        if first.count < 2 || second.count < 2 {
            return touch.single_point(radii[1], rolling);
        }
        let reference = usize::from(cosines[1] > cosines[0] + 1e-5);
        let useful = cosines[reference] > USEFUL_COSINE;
        if cosines[reference] < 0.996
            && !(useful && first.is_polygon() && second.is_polygon())
            && let (Some(own), Some(theirs)) = (first.leading_edge(touch.normal), second.leading_edge(-touch.normal))
            && let Some(manifold) = side_by_side([own, theirs], touch, radii[1], rolling, slack)
        {
            return manifold;
        }
        if !useful {
            return touch.single_point(radii[1], rolling);
        }

        let sign = 1.0 - 2.0 * reference as f32;
        let flat = cosines[reference] > FACE_COSINE;
        let (normal, cosine) =
            if flat { (self.faces[reference].normal * sign, 1.0) } else { (touch.normal, cosines[reference]) };
        // Clipped where the cores would touch, the faces overlap even if they meet at their borders.
        let gap = touch.separation + radii[0] + radii[1];
        let frame = self.clip(reference, normal * (-sign * gap), slack);
        let lowest = self.spots.list.iter().fold(f32::INFINITY, |least, spot| least.at_most(spot.at.z));
        if lowest * cosine > slack {
            self.spots.list.push(Spot { at: frame.across(touch.points[reference]).extend(0.0), on: [INSIDE; 2] });
        }
        if self.spots.list.len() > Manifold::MAX_POINTS {
            self.spots.reduce(slack);
        }
        let (mut manifold, least_rise) = (Manifold::new(normal, rolling), if flat { f32::NEG_INFINITY } else { 0.0 });
        for spot in &self.spots.list {
            let rise = (spot.at.z * cosine).at_least(least_rise);
            let raised = frame.raise(spot.at) + normal * [gap, rise][reference];
            let on_second = if spot.on == [INSIDE; 2] { touch.points[1] } else { raised };
            let feature = self.feature(spot, reference);
            manifold.push(point_below(on_second, normal, touch.separation + rise, radii[1], feature));
        }
        manifold
    }

    /// Lists the overlap of the reference face and the other one moved by `shift`, and leaves both in the new frame.
    #[inline(always)]
    fn clip(&mut self, reference: usize, shift: Vec3, slack: f32) -> Frame {
        let base = &self.faces[reference & 1];
        let start = base.corner(0).position;
        let frame = Frame::new(base.normal, base.corner(1).position - start, start);
        frame.take(&mut self.faces[reference & 1], Vec3::ZERO);
        frame.take(&mut self.faces[!reference & 1], shift);
        self.spots.list.clear();
        clip(&self.faces[reference & 1], &self.faces[!reference & 1], slack, &mut self.spots.list);
        frame
    }

    #[inline(always)]
    fn feature(&self, spot: &Spot, reference: usize) -> u32 {
        feature(self.faces[0].name(spot.on[reference & 1]), self.faces[1].name(spot.on[!reference & 1]))
    }

    /// The points of a shape's lowest face that lie over a triangle, with the triangle's normal. There may be none.
    pub fn over_facet(&mut self, facet: &Facet, shape: &Convex, place: &Transform, lowest: u32) -> Manifold {
        self.faces[0].clear();
        facet.face(facet.normal, UNNAMED, &mut self.faces[0]);
        self.set_second(shape, place, facet.normal, lowest);
        let slack = SLACK * shape.outer_radius();
        let frame = self.clip(0, Vec3::ZERO, slack);
        self.over_ground(&frame, shape, slack)
    }

    /// The points of a shape's lowest face, over the plane y = 0.
    pub fn over_plane(&mut self, shape: &Convex, place: &Transform) -> Manifold {
        let lowest = shape.corner(place.inverse_vector(Vec3::NEG_Y));
        let point = place.point(lowest.position);
        self.set_second(shape, place, Vec3::Y, lowest.name);
        if self.faces[1].count == 0 {
            let touch = ClosestPoints::new(Vec3::Y, point.y, shape.radius, [point.with_y(0.0), point]);
            return touch.single_point(shape.radius, [0.0, shape.radius]);
        }
        let frame = Frame::new(Vec3::Y, Vec3::X, Vec3::ZERO);
        self.faces[0].clear();
        self.faces[0].set_edge(Vec3::ZERO, Vec3::X, 0);
        frame.take(&mut self.faces[1], Vec3::ZERO);
        let (face, spots, slack) = (&self.faces[1], &mut self.spots.list, SLACK * shape.outer_radius());
        spots.clear();
        spots.extend((0..face.count).map(|at| Spot { at: face.corner(at).position, on: [INSIDE, at as u16] }));
        if spots.iter().all(|spot| spot.at.z > point.y + slack) {
            spots.push(Spot { at: frame.across(point).extend(point.y), on: [INSIDE; 2] });
        }
        self.over_ground(&frame, shape, slack)
    }

    #[inline(always)]
    fn over_ground(&mut self, frame: &Frame, shape: &Convex, slack: f32) -> Manifold {
        if self.spots.list.len() > Manifold::MAX_POINTS {
            self.spots.reduce(slack);
        }
        let face = &self.faces[1];
        let mut manifold = Manifold::new(frame.normal, [0.0, face.rolling(-face.normal.z, shape.radius)]);
        for spot in &self.spots.list {
            let (separation, feature) = (spot.at.z - shape.radius, self.feature(spot, 0));
            manifold.push(point_below(frame.raise(spot.at), frame.normal, separation, shape.radius, feature));
        }
        manifold
    }
}

impl Face {
    /// The radius that the shape rolls on, given the cosine between this face's normal and the contact's.
    #[inline(always)]
    fn rolling(&self, cosine: f32, radius: f32) -> f32 {
        if cosine > FACE_COSINE { 0.0 } else { radius + self.rolling_radius }
    }
}

/// Coordinates in and above a plane.
pub(crate) struct Frame {
    axes: [Vec3; 2],
    normal: Vec3,
    offset: f32,
}

impl Frame {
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
    fn take(&self, face: &mut Face, shift: Vec3) {
        let offset = self.across(shift).extend(self.normal.dot(shift) - self.offset);
        face.project(self.axes[0], self.axes[1], self.normal, offset);
        face.normal = self.across(face.normal).extend(self.normal.dot(face.normal));
    }

    #[inline]
    fn raise(&self, at: Vec3) -> Vec3 {
        self.axes[0] * at.x + self.axes[1] * at.y + self.normal * (at.z + self.offset)
    }
}
