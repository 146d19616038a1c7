//! The support mapping, which is all that GJK needs to know of a convex shape.
//!
//! ```text
//! support(d) = a point x of the shape with the greatest d · x
//! ```

use glam::Vec3;

use crate::math::Bounded;
use crate::{Hull, Triangle};

/// A convex shape, known by its farthest point in each direction.
///
/// [`support`](Self::support) is all that the queries of this crate need. The other methods make them quicker and
/// more exact, and give manifolds more than one point.
///
/// ```
/// use drystone_geom::{SupportMap, glam::Vec3};
///
/// struct Ellipsoid(Vec3);
///
/// impl SupportMap for Ellipsoid {
///     fn support(&self, direction: Vec3) -> Vec3 {
///         self.0 * (self.0 * direction).normalize_or(Vec3::X)
///     }
/// }
///
/// assert_eq!(Ellipsoid(Vec3::new(1.0, 2.0, 3.0)).support(Vec3::Y), Vec3::new(0.0, 2.0, 0.0));
/// ```
pub trait SupportMap {
    /// A point of the shape that is farthest along `direction`, which is not zero and need not be unit.
    fn support(&self, direction: Vec3) -> Vec3;

    /// The radius of the ball that, swept over the shape's core, gives the shape. Queries work on the core and add
    /// this afterwards, which is exact for spheres and capsules. Override it together with
    /// [`core_support`](Self::core_support).
    fn radius(&self) -> f32 {
        0.0
    }

    /// [`support`](Self::support) for the core.
    fn core_support(&self, direction: Vec3) -> Vec3 {
        self.support(direction)
    }

    /// Appends the flat part of the core that best faces the unit `direction`: the two ends of a straight edge, or
    /// the corners of a convex polygon in order around it. A curved place appends nothing, and touches at one point.
    fn supporting_face(&self, direction: Vec3, corners: &mut Vec<Vec3>) {
        let _ = (direction, corners);
    }
}

/// A point.
impl SupportMap for Vec3 {
    #[inline]
    fn support(&self, _: Vec3) -> Vec3 {
        *self
    }
}

/// The convex hull of the points, or the origin if there are none.
impl SupportMap for [Vec3] {
    #[inline]
    fn support(&self, direction: Vec3) -> Vec3 {
        let (mut best, mut farthest) = (Vec3::ZERO, f32::NEG_INFINITY);
        for &point in self {
            let along = point.dot(direction);
            if along > farthest {
                (best, farthest) = (point, along);
            }
        }
        best
    }

    fn supporting_face(&self, _: Vec3, corners: &mut Vec<Vec3>) {
        if self.len() <= 3 {
            corners.extend_from_slice(self);
        }
    }
}

/// The convex hull of the points.
impl<const N: usize> SupportMap for [Vec3; N] {
    #[inline]
    fn support(&self, direction: Vec3) -> Vec3 {
        self.as_slice().support(direction)
    }

    fn supporting_face(&self, direction: Vec3, corners: &mut Vec<Vec3>) {
        self.as_slice().supporting_face(direction, corners);
    }
}

impl SupportMap for Triangle {
    #[inline]
    fn support(&self, direction: Vec3) -> Vec3 {
        self.vertices.support(direction)
    }

    fn supporting_face(&self, _: Vec3, corners: &mut Vec<Vec3>) {
        corners.extend_from_slice(&self.vertices);
    }
}

impl SupportMap for Hull {
    #[inline]
    fn support(&self, direction: Vec3) -> Vec3 {
        self.vertices()[self.support_vertex(direction)]
    }

    fn supporting_face(&self, direction: Vec3, corners: &mut Vec<Vec3>) {
        let face = face_toward(self, self.support_vertex(direction), direction);
        corners.extend(self.face_vertices(face).iter().map(|&vertex| self.vertices()[vertex as usize]));
    }
}

/// Of the faces that meet at a vertex, the one that best faces a direction.
#[inline]
pub(crate) fn face_toward(hull: &Hull, vertex: usize, direction: Vec3) -> usize {
    let (mut best, mut alignment) = (0, f32::NEG_INFINITY);
    for &face in hull.vertex_faces(vertex) {
        let theirs = hull.planes()[face as usize].normal.dot(direction);
        best = std::hint::select_unpredictable(theirs > alignment, face, best);
        alignment = theirs.at_least(alignment);
    }
    best as usize
}
