//! A ray against one convex shape, in closed form.
//!
//! A box takes the slab test, and a hull the same test with each face's plane. The ray is inside every half-space from
//! the last entry to the first exit, and hits if that interval is not empty.
//!
//! Spheres, cylinders and cones are quadrics. Putting the line `p + t d` into their equation leaves
//!
//! ```text
//! a t² + 2 b t + c = 0
//! ```
//!
//! whose root with a falling sign is the entry. A capsule is hit at the earliest entry of its side and its two spheres.

use glam::{DVec3, Vec3};

use super::{Convex, ConvexCore, Frustum, TaperedCapsule};
use crate::math::Bounded;
use crate::pair::largest_axis;
use crate::tolerances::{CONE_SIDE_OVERHANG, RAY_START_SLACK};
use crate::{Hull, Ray, RayHit};

impl Convex {
    /// Where a ray first meets it. A ray that starts inside, or on the surface, hits at distance 0.
    #[inline]
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        let hit = match &self.core {
            ConvexCore::Box { half } if self.radius == 0.0 => cuboid(*half, ray),
            ConvexCore::Hull(polytope) if self.radius == 0.0 => hull(polytope.hull(), ray),
            ConvexCore::Point => Line::new(ray).cast(self, ray, |line| line.ball(0.0, self.radius)),
            &ConvexCore::Segment { half_height } => Line::new(ray)
                .cast(self, ray, |line| line.tapered_capsule(&TaperedCapsule { half_height, radii: [self.radius; 2] })),
            ConvexCore::TaperedCapsule(core) => Line::new(ray).cast(self, ray, |line| {
                line.tapered_capsule(&TaperedCapsule { radii: core.radii.map(|radius| radius + self.radius), ..*core })
            }),
            ConvexCore::Frustum(frustum) if self.radius == 0.0 => {
                Line::new(ray).cast(self, ray, |line| line.frustum(frustum))
            }
            _ => crate::cast_ray(self, ray),
        };
        hit.filter(|hit| hit.distance <= ray.maximum_distance)
    }
}

#[inline]
fn cuboid(half: Vec3, ray: &Ray) -> Option<RayHit> {
    // Mirrored so that the ray heads up every axis.
    let signs = Vec3::ONE.copysign(ray.direction);
    let (origin, speed) = (ray.origin * signs, ray.direction.abs());
    // A ray that lies in a face gives 0 / 0, and that slab then bounds nothing.
    let enter = ((-half - origin) / speed).map(|distance| distance.at_least(f32::NEG_INFINITY));
    let leave = ((half - origin) / speed).map(|distance| distance.at_most(f32::INFINITY));
    let distance = enter.max_element();
    if !(distance.at_least(0.0) <= leave.min_element() && distance < f32::INFINITY) {
        return None;
    }
    let normal = Vec3::ZERO - Vec3::AXES[largest_axis(enter)] * signs;
    Some(if distance > 0.0 { RayHit::new(distance, normal) } else { RayHit::from_inside(ray) })
}

fn hull(hull: &Hull, ray: &Ray) -> Option<RayHit> {
    let (mut hit, mut leave) = (RayHit::from_inside(ray), ray.maximum_distance);
    for plane in hull.planes() {
        let (height, closing) = (plane.distance(ray.origin), -plane.normal.dot(ray.direction));
        if closing > 0.0 {
            if height > hit.distance * closing {
                hit = RayHit::new(height / closing, plane.normal);
            }
        } else if height > 0.0 {
            return None;
        } else if closing < 0.0 {
            leave = leave.at_most(height / closing);
        }
        if hit.distance > leave {
            return None;
        }
    }
    Some(hit)
}

/// A ray's line, measured from its nearest point to the origin, so that a far start costs no precision.
struct Line {
    middle: DVec3,
    direction: DVec3,
    /// How far along the ray `middle` is.
    lead: f64,
}

/// Where a line enters a surface, and the normal there at any length.
type LineEntry = Option<(f64, DVec3)>;

fn earliest(entries: [LineEntry; 3]) -> LineEntry {
    entries
        .into_iter()
        .flatten()
        .reduce(|best @ (first, _), entry @ (along, _)| if along < first { entry } else { best })
}

impl Line {
    #[inline]
    fn new(ray: &Ray) -> Self {
        let (origin, direction) = (ray.origin.as_dvec3(), ray.direction.as_dvec3());
        let lead = -origin.dot(direction);
        Self { middle: origin + direction * lead, direction, lead }
    }

    #[inline]
    fn cast(&self, shape: &Convex, ray: &Ray, entry: impl FnOnce(&Self) -> LineEntry) -> Option<RayHit> {
        let (along, normal) = entry(self)?;
        let distance = (self.lead + along) as f32;
        if distance > 0.0 {
            return Some(RayHit::new(distance, normal.normalize_or(-self.direction).as_vec3()));
        }
        // An entry just behind the start may be due to rounding, and must not let the ray through.
        (distance > -RAY_START_SLACK * shape.thickness || shape.contains(ray.origin)).then(|| RayHit::from_inside(ray))
    }

    #[inline]
    fn ball(&self, height: f32, radius: f32) -> LineEntry {
        let (offset, radius) = (self.middle - DVec3::Y * f64::from(height), f64::from(radius));
        let excess = offset.length_squared() - radius * radius;
        let along = first_root(self.direction.length_squared(), offset.dot(self.direction), excess)?;
        Some((along, offset + self.direction * along))
    }

    /// The side of a cone between two heights, where it has these radii.
    fn side(&self, heights: [f64; 2], radii: [f64; 2]) -> LineEntry {
        let (point, direction) = (self.middle, self.direction);
        let slope = (radii[1] - radii[0]) / (heights[1] - heights[0]);
        let (radius, growth) = (radii[0] + slope * (point.y - heights[0]), slope * direction.y);
        let along = first_root(
            direction.x * direction.x + direction.z * direction.z - growth * growth,
            point.x * direction.x + point.z * direction.z - radius * growth,
            point.x * point.x + point.z * point.z - radius * radius,
        )?;
        let (point, slack) = (point + direction * along, CONE_SIDE_OVERHANG * (heights[1] - heights[0]));
        let between = point.y >= heights[0] - slack && point.y <= heights[1] + slack;
        between.then(|| (along, point.with_y(-slope * (radius + growth * along))))
    }

    fn frustum(&self, frustum: &Frustum) -> LineEntry {
        let (heights, radii) = (frustum.heights.map(f64::from), frustum.radii.map(f64::from));
        let end = usize::from(self.direction.y < 0.0);
        let along = (heights[end] - self.middle.y) / self.direction.y;
        let on_cap = (self.middle + self.direction * along).with_y(0.0).length_squared() <= radii[end] * radii[end];
        earliest([on_cap.then_some((along, [DVec3::NEG_Y, DVec3::Y][end])), self.side(heights, radii), None])
    }

    fn tapered_capsule(&self, tapered: &TaperedCapsule) -> LineEntry {
        let (heights, radii) = ([-tapered.half_height, tapered.half_height], tapered.radii);
        let side = tapered.side().and_then(|side| {
            let touching = |part: f32, end: usize| f64::from(part) * f64::from(radii[end]);
            self.side(
                [0, 1].map(|end| f64::from(heights[end]) + touching(side.y, end)),
                [0, 1].map(|end| touching(side.x, end)),
            )
        });
        earliest([side, self.ball(heights[0], radii[0]), self.ball(heights[1], radii[1])])
    }
}

/// The root at which `a t² + 2 b t + c` turns from positive to negative. Of the two forms of the quadratic formula, it
/// takes the one that does not cancel.
#[inline]
fn first_root(a: f64, b: f64, c: f64) -> Option<f64> {
    let discriminant = b * b - a * c;
    if !(discriminant >= 0.0) {
        return None;
    }
    let root = if b < 0.0 { c / (discriminant.sqrt() - b) } else { (-b - discriminant.sqrt()) / a };
    root.is_finite().then_some(root)
}
