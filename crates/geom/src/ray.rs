use glam::Vec3;

use crate::Transform;

/// A half-line, or the first part of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Unit length.
    pub direction: Vec3,
    /// How far it reaches, in metres. It may be infinite. A surface at exactly this distance is hit.
    pub maximum_distance: f32,
}

impl Ray {
    /// A ray along a direction of any length. There is none if the direction is zero, the distance is negative or
    /// NaN, or a vector is not finite.
    #[inline]
    pub fn new(origin: impl Into<Vec3>, direction: impl Into<Vec3>, maximum_distance: f32) -> Option<Self> {
        let (origin, direction) = (origin.into(), direction.into());
        let squared = direction.length_squared();
        let direction = if (squared - 1.0).abs() <= 2.0 * f32::EPSILON {
            direction
        } else {
            // In f64, no f32 direction is too short or too long to square.
            let wide = direction.as_dvec3();
            (wide / wide.length()).as_vec3()
        };
        let valid = origin.is_finite() && direction.is_finite() && maximum_distance >= 0.0;
        valid.then_some(Self { origin, direction, maximum_distance })
    }

    /// The point at a distance along it.
    #[inline]
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The same ray, seen from the frame that `place` puts in this one.
    #[inline]
    pub fn in_frame(&self, place: &Transform) -> Self {
        Self { origin: place.inverse_point(self.origin), direction: place.inverse_vector(self.direction), ..*self }
    }
}

/// Where a [`Ray`] first meets a shape, in the ray's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// From the ray's origin, in metres.
    pub distance: f32,
    /// The unit normal of the side that is hit. For a ray that starts inside, the reverse of its direction.
    pub normal: Vec3,
    /// Whether the ray starts inside a solid. The distance is then 0.
    pub inside: bool,
    /// The [`id`](crate::Triangle::id) of the triangle, on a mesh or a heightfield.
    pub triangle: Option<u32>,
    /// The index of that triangle's material, if it has one.
    pub material: Option<u8>,
}

impl RayHit {
    /// A hit on a surface from outside.
    #[inline]
    pub fn new(distance: f32, normal: Vec3) -> Self {
        Self { distance, normal, inside: false, triangle: None, material: None }
    }

    /// The hit of a ray that starts inside a solid.
    #[inline]
    pub fn from_inside(ray: &Ray) -> Self {
        Self { inside: true, ..Self::new(0.0, -ray.direction) }
    }
}
