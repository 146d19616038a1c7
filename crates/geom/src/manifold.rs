use glam::Vec3;

use crate::Transform;
use crate::math::Bounded;

/// One point of a [`Manifold`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ContactPoint {
    /// Midway between the two surfaces.
    pub position: Vec3,
    /// The gap along the normal, in metres. Negative where the shapes overlap.
    pub separation: f32,
    /// Names the features that meet here. It stays the same while they do.
    pub feature: u32,
}

/// Up to four points, with one normal, that stand for the area where two shapes meet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Manifold {
    /// Unit length, from the first shape to the second.
    pub normal: Vec3,
    /// For each shape, the radius on which its surface rolls here: that of a sphere, a capsule or a cylinder's
    /// side, and 0 at a flat face, an edge or a corner. Turning about a centre this far below the surface does not
    /// change the separation.
    pub rolling_radii: [f32; 2],
    points: [ContactPoint; Self::MAX_POINTS],
    count: u32,
}

impl Manifold {
    /// The most points that a manifold holds.
    pub const MAX_POINTS: usize = 4;

    /// A manifold with no points yet.
    #[doc(hidden)]
    #[inline]
    pub fn new(normal: Vec3, rolling_radii: [f32; 2]) -> Self {
        const UNUSED: ContactPoint = ContactPoint { position: Vec3::ZERO, separation: 0.0, feature: 0 };
        Self { normal, rolling_radii, points: [UNUSED; Self::MAX_POINTS], count: 0 }
    }

    /// The points.
    #[inline]
    pub fn points(&self) -> &[ContactPoint] {
        &self.points[..self.count as usize]
    }

    /// The separation of the deepest point.
    #[inline]
    pub fn least_separation(&self) -> f32 {
        self.points().iter().fold(f32::INFINITY, |least, point| least.at_most(point.separation))
    }

    /// The same contact in another frame.
    #[doc(hidden)]
    #[inline]
    pub fn transformed(mut self, place: &Transform) -> Self {
        self.normal = place.vector(self.normal);
        for point in self.points_mut() {
            point.position = place.point(point.position);
        }
        self
    }

    /// The same contact in another frame, with the shapes in the other order.
    #[doc(hidden)]
    #[inline]
    pub fn swapped(mut self, place: &Transform) -> Self {
        self.normal = -self.normal;
        self.rolling_radii.reverse();
        for point in self.points_mut() {
            point.feature = point.feature.rotate_left(16);
        }
        self.transformed(place)
    }

    #[doc(hidden)]
    #[inline]
    pub fn points_mut(&mut self) -> &mut [ContactPoint] {
        &mut self.points[..self.count as usize]
    }

    #[doc(hidden)]
    #[inline]
    pub fn retain(&mut self, keep: impl Fn(&ContactPoint) -> bool) {
        for at in 0..std::mem::take(&mut self.count) as usize {
            let point = self.points[at];
            if keep(&point) {
                self.push(point);
            }
        }
    }

    /// Adds a point. The caller has reduced them to [`Self::MAX_POINTS`].
    #[doc(hidden)]
    #[inline]
    pub fn push(&mut self, point: ContactPoint) {
        self.points[self.count as usize] = point;
        self.count += 1;
    }
}
