//! Linear casts of a convex shape against triangles, and of a sphere against anything with a closed-form distance.
//!
//! A sphere is cast by conservative advancement, which here is Newton's method on its gap `g` as a function of the
//! distance `t` that it has moved along the unit direction `d`:
//!
//! ```text
//! t ← t + g(t) / (−n · d)        n is the target's normal at the closest point
//! ```
//!
//! The distance to a convex target is a convex function of `t`, so no step passes the first hit.
//!
//! Against a triangle, the mover's lowest point is first cast at the triangle's plane. If it lands inside the triangle,
//! that is the hit. Only otherwise are the edges searched.

use glam::Vec3;

use crate::math::Bounded;
use crate::tolerances::{BOUNDING_SPHERE_GROWTH, CAST_DISTANCE_ROUNDING, CAST_SKIN, GRAZING_ANGLE, NEARLY_INFINITE};
use crate::{
    Aabb, Convex, ConvexCore, Heightfield, Ray, ShapeHit, SupportMap, Transform, TriMesh, Triangle, cast_shape,
};

const MAX_ADVANCES: usize = 48;

impl Convex {
    /// [`cast_shape`] with this as the target. It is several times as quick when the mover is a sphere.
    #[inline]
    pub fn cast_shape(
        &self,
        mover: &Self,
        start: &Transform,
        direction: Vec3,
        maximum_distance: f32,
    ) -> Option<ShapeHit> {
        if !matches!(mover.core, ConvexCore::Point) || matches!(self.core, ConvexCore::Hull(_)) {
            // Many candidates are so far off the path that even the bounding spheres miss.
            let offset = self.center - start.point(mover.center);
            let clearance = BOUNDING_SPHERE_GROWTH * (self.outer_radius() + mover.outer_radius())
                + CAST_DISTANCE_ROUNDING * offset.abs().element_sum();
            let passes = offset.cross(direction).length_squared() > clearance * clearance * direction.length_squared();
            return if passes { None } else { cast_shape(self, mover, start, direction, maximum_distance) };
        }
        let nearest = |point: Vec3| {
            let (normal, gap) = self.core.nearest(point).unwrap_or_default();
            (normal, gap - self.radius)
        };
        let tolerance = CAST_SKIN * (2.0 * mover.radius).at_most(2.0 * self.outer_radius());
        cast_sphere(nearest, &Ray::new(start.origin, direction, maximum_distance)?, 0.0, mover.radius, tolerance)
    }
}

/// Casts a sphere along a ray, starting `distance` along it. `nearest` gives the target's normal toward a point, and
/// the signed distance to that point.
#[inline(always)]
fn cast_sphere(
    nearest: impl Fn(Vec3) -> (Vec3, f32),
    ray: &Ray,
    mut distance: f32,
    radius: f32,
    skin: f32,
) -> Option<ShapeHit> {
    let mut center = ray.at(distance);
    for advance in 0..=MAX_ADVANCES {
        let (normal, apart) = nearest(center);
        let (gap, closing) = (apart - radius, -normal.dot(ray.direction));
        let touching = skin + 2.0 * f32::EPSILON * center.abs().dot(normal.abs());
        let hit = |distance: f32, depth: f32| ShapeHit::new(distance, center - normal * apart, normal, depth);
        if distance == 0.0 && gap <= touching {
            return if gap < -touching {
                Some(hit(0.0, -gap))
            } else {
                (closing > GRAZING_ANGLE).then(|| hit(0.0, 0.0))
            };
        }
        if !(closing > 0.0) {
            return None;
        }
        // Each step aims a little below the surface, and the hit is then moved back to it. So a sphere that only grazes
        // an edge goes on.
        let arrival = (distance + gap / closing).at_least(0.0);
        if gap <= -0.5 * touching || advance == MAX_ADVANCES {
            return (arrival <= ray.maximum_distance).then(|| hit(arrival, 0.0));
        }
        let step = (gap + touching) / closing;
        if !(arrival <= ray.maximum_distance * (1.0 + CAST_DISTANCE_ROUNDING) + touching && step < NEARLY_INFINITE) {
            return None;
        }
        (distance, center) = (distance + step, center + ray.direction * step);
    }
    None
}

/// The cast of a convex shape through some triangles, and its first hit so far.
struct TriangleSweep<'a, B: ?Sized> {
    mover: &'a B,
    start: &'a Transform,
    /// The path of the middle of the mover's bounds.
    path: Ray,
    half_extents: Vec3,
    is_ball: bool,
    skin: f32,
    best: Option<(ShapeHit, Triangle)>,
}

impl<'a, B: SupportMap + ?Sized> TriangleSweep<'a, B> {
    #[inline]
    fn new(mover: &'a B, start: &'a Transform, direction: Vec3, maximum_distance: f32) -> Option<Self> {
        let farthest = |axis: usize, sign: f32| {
            start.vector(mover.core_support(start.inverse_vector(Vec3::AXES[axis] * sign)))[axis]
        };
        let corner = |sign: f32| Vec3::new(farthest(0, sign), farthest(1, sign), farthest(2, sign));
        let core = Aabb::new(corner(-1.0), corner(1.0));
        let half_extents = core.size() * 0.5 + mover.radius();
        let (is_ball, skin) =
            (core.min == core.max && mover.radius() > 0.0, 2.0 * CAST_SKIN * half_extents.max_element());
        let path = Ray::new(start.origin + core.center(), direction, maximum_distance)?;
        Some(Self { mover, start, path, half_extents: half_extents + skin, is_ball, skin, best: None })
    }

    /// Tries a triangle, and returns the new reach. The earliest hit wins, then the deepest, then the lowest id.
    #[inline]
    fn offer(&mut self, triangle: &Triangle, reach: f32) -> f32 {
        let Some(hit) = self.against(triangle, reach) else { return reach };
        let rank = |hit: &ShapeHit, triangle: &Triangle| (hit.distance, -hit.depth, triangle.id);
        if self.best.as_ref().is_none_or(|best| rank(&hit, triangle) < rank(&best.0, &best.1)) {
            self.best = Some((hit, *triangle));
        }
        hit.distance.at_most(reach)
    }

    #[inline]
    fn against(&self, triangle: &Triangle, reach: f32) -> Option<ShapeHit> {
        let (front, base) = (triangle.normal(), triangle.vertices[0]);
        let behind = front.dot(self.path.origin - base) < 0.0;
        let normal = if behind && triangle.double_sided { -front } else { front };
        let closing = -normal.dot(self.path.direction);

        // First the triangle's plane, which rules most out, and keeps a sliding shape from catching on inner edges.
        let core = self.start.point(self.mover.core_support(self.start.inverse_vector(-normal)));
        let lowest = core - normal * self.mover.radius();
        let gap = normal.dot(lowest - base);
        let touching = self.skin + 2.0 * f32::EPSILON * normal.abs().dot(lowest.abs() + base.abs());
        let mut distance = 0.0;
        if gap >= -touching {
            if !(closing > if gap > touching { 0.0 } else { GRAZING_ANGLE }) {
                return None;
            }
            distance = if gap > touching { gap / closing } else { 0.0 };
            if !(distance <= reach.at_most(f32::MAX)) {
                return None;
            }
            let point = lowest + self.path.direction * distance;
            let within = |edge: usize| {
                let (from, to) = (triangle.vertices[edge], triangle.vertices[(edge + 1) % 3]);
                (to - from).cross(point - from).dot(front) >= 0.0
            };
            if within(0) & within(1) & within(2) {
                return Some(ShapeHit::new(distance, point, normal, 0.0));
            }
        }

        let hit = if self.is_ball {
            let nearest = |point: Vec3| {
                let offset = point - triangle.closest_point(point);
                let apart = offset.length();
                (if apart > self.skin { offset / apart } else { normal }, apart)
            };
            cast_sphere(
                nearest,
                &Ray { maximum_distance: reach, ..self.path },
                distance,
                self.mover.radius(),
                self.skin,
            )
        } else {
            cast_shape(triangle, self.mover, self.start, self.path.direction, reach)
        };
        hit.filter(|hit| triangle.double_sided || hit.normal.dot(front) >= -GRAZING_ANGLE)
    }
}

macro_rules! cast_shape_at {
    ($($surface:ty),*) => {$(
        impl $surface {
            /// Sweeps a convex shape as [`cast_shape`] does, and also gives the triangle that it hits. A shape passes
            /// through one-sided triangles from behind, and one that starts in touch slides over flat inner edges.
            pub fn cast_shape<B: SupportMap + ?Sized>(
                &self,
                mover: &B,
                start: &Transform,
                direction: Vec3,
                maximum_distance: f32,
            ) -> Option<(ShapeHit, Triangle)> {
                let mut sweep = TriangleSweep::new(mover, start, direction, maximum_distance)?;
                let (path, half_extents) = (sweep.path, sweep.half_extents);
                self.for_each_triangle_along(&path, half_extents, |triangle, reach| sweep.offer(triangle, reach));
                sweep.best
            }
        }
    )*};
}
cast_shape_at!(TriMesh, Heightfield);
