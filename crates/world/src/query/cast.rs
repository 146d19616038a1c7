//! Rays, swept shapes and closest points.

use drystone_broadphase::Activities;
use drystone_geom::Ray;
use drystone_shapes::query::{self, PartHit};
use glam::{DVec3, Quat, Vec3};

use super::{Candidate, First, Hit, QueryFilter, is_in_range, placed, prefetch};
use crate::state::State;
use crate::tolerances::QUERY_PADDING;
use crate::{Shape, World};

/// A direction need not be of unit length, and distances are in metres whatever its length. A direction that is zero,
/// or any value that is NaN, finds nothing. Of colliders at the same distance, the lowest handle comes first.
impl World {
    /// The first thing that a ray meets. A ray that starts inside a solid hits it at distance 0.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let mut world = World::new();
    /// let cube = world.add_body(BodyDesc::fixed(Shape::cuboid([1.0; 3])?))?;
    /// let hit = world.cast_ray([0.0, 5.0, 0.0], [0.0, -1.0, 0.0], f32::INFINITY, QueryFilter::default()).unwrap();
    /// assert_eq!((hit.body, hit.distance, hit.normal), (cube, 4.5, Vec3::Y));
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[inline]
    pub fn cast_ray(
        &self,
        origin: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        maximum_distance: f32,
        filter: QueryFilter,
    ) -> Option<Hit> {
        self.state.first_along_ray(origin.into().as_dvec3(), direction.into(), maximum_distance, &filter)
    }

    /// [`cast_ray`](Self::cast_ray) from an origin in double precision.
    #[inline]
    pub fn cast_ray_f64(
        &self,
        origin: impl Into<DVec3>,
        direction: impl Into<Vec3>,
        maximum_distance: f32,
        filter: QueryFilter,
    ) -> Option<Hit> {
        self.state.first_along_ray(origin.into(), direction.into(), maximum_distance, &filter)
    }

    /// Where a ray first meets each collider on its way, nearest first.
    #[inline]
    pub fn cast_ray_all(
        &self,
        origin: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        maximum_distance: f32,
        filter: QueryFilter,
    ) -> Vec<Hit> {
        self.state.all_along_ray(origin.into().as_dvec3(), direction.into(), maximum_distance, &filter)
    }

    /// [`cast_ray_all`](Self::cast_ray_all) from an origin in double precision.
    #[inline]
    pub fn cast_ray_all_f64(
        &self,
        origin: impl Into<DVec3>,
        direction: impl Into<Vec3>,
        maximum_distance: f32,
        filter: QueryFilter,
    ) -> Vec<Hit> {
        self.state.all_along_ray(origin.into(), direction.into(), maximum_distance, &filter)
    }

    /// The first thing that a shape meets as it moves in a straight line, without turning.
    ///
    /// A shape that starts in touch with a surface is blocked only if it heads into it, so it can slide along a floor.
    /// One that starts in overlap hits at distance 0 whichever way it heads, with the deepest overlap's normal and depth.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let mut world = World::new();
    /// world.add_body(BodyDesc::fixed(Shape::cuboid([10.0, 2.0, 10.0])?))?;
    /// let (ball, down) = (Shape::sphere(0.5)?, [0.0, -1.0, 0.0]);
    /// let hit = world.cast_shape(&ball, [0.0, 4.0, 0.0], Quat::IDENTITY, down, 10.0, QueryFilter::default()).unwrap();
    /// assert!((hit.distance - 2.5).abs() < 1e-5);
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[inline]
    pub fn cast_shape(
        &self,
        shape: &Shape,
        position: impl Into<Vec3>,
        rotation: Quat,
        direction: impl Into<Vec3>,
        maximum_distance: f32,
        filter: QueryFilter,
    ) -> Option<Hit> {
        self.state.first_along_sweep(
            shape,
            position.into().as_dvec3(),
            rotation,
            direction.into(),
            maximum_distance,
            &filter,
        )
    }

    /// [`cast_shape`](Self::cast_shape) from a position in double precision.
    #[inline]
    pub fn cast_shape_f64(
        &self,
        shape: &Shape,
        position: impl Into<DVec3>,
        rotation: Quat,
        direction: impl Into<Vec3>,
        maximum_distance: f32,
        filter: QueryFilter,
    ) -> Option<Hit> {
        self.state.first_along_sweep(shape, position.into(), rotation, direction.into(), maximum_distance, &filter)
    }

    /// The nearest point of any collider within `maximum_distance`. A point inside a solid is its own nearest point.
    #[inline]
    pub fn closest_point(&self, point: impl Into<Vec3>, maximum_distance: f32, filter: QueryFilter) -> Option<Hit> {
        self.state.first_around(point.into().as_dvec3(), maximum_distance, &filter)
    }

    /// [`closest_point`](Self::closest_point) to a point in double precision.
    #[inline]
    pub fn closest_point_f64(
        &self,
        point: impl Into<DVec3>,
        maximum_distance: f32,
        filter: QueryFilter,
    ) -> Option<Hit> {
        self.state.first_around(point.into(), maximum_distance, &filter)
    }
}

impl State {
    pub(super) fn first_along_ray(
        &self,
        origin: DVec3,
        direction: Vec3,
        reach: f32,
        filter: &QueryFilter,
    ) -> Option<Hit> {
        let mut first = First::default();
        self.along_ray(origin, direction, reach, filter, |candidate, found, reach| {
            first.offer(candidate, found, reach)
        });
        first.finish(self)
    }

    pub(super) fn all_along_ray(&self, origin: DVec3, direction: Vec3, reach: f32, filter: &QueryFilter) -> Vec<Hit> {
        let mut hits = Vec::new();
        self.along_ray(origin, direction, reach, filter, |candidate, found, reach| {
            hits.extend(found.map(|found| candidate.hit(self, &found)));
            reach
        });
        hits.sort_unstable_by(|a, b| {
            (a.distance + 0.0).total_cmp(&(b.distance + 0.0)).then(a.collider.cmp(&b.collider))
        });
        hits
    }

    #[inline(always)]
    fn along_ray<'a>(
        &'a self,
        origin: DVec3,
        direction: Vec3,
        reach: f32,
        filter: &QueryFilter,
        mut visit: impl FnMut(Candidate<'a>, Option<PartHit>, f32) -> f32,
    ) {
        let Some(ray) = Ray::new(origin.as_vec3(), direction, reach).filter(|_| is_in_range(origin)) else { return };
        self.sim.broad_phase().cast(&ray, Vec3::splat(QUERY_PADDING), Activities::ALL, |slot, reach| {
            prefetch(self, slot);
            let Some(candidate) = Candidate::new(self, slot, filter) else { return reach };
            let (origin, direction) = (candidate.local(origin), candidate.turn.inverse_vector(ray.direction));
            visit(
                candidate,
                query::cast_ray(candidate.shape, &Ray { origin, direction, maximum_distance: reach }),
                reach,
            )
        });
    }

    pub(super) fn first_along_sweep(
        &self,
        shape: &Shape,
        position: DVec3,
        rotation: Quat,
        direction: Vec3,
        reach: f32,
        filter: &QueryFilter,
    ) -> Option<Hit> {
        let (turn, bounds) = placed(shape, position, rotation)?;
        // A plane is everywhere.
        let (center, half) = if bounds.size().is_finite() {
            (bounds.center(), bounds.size() * 0.5001)
        } else {
            (Vec3::ZERO, Vec3::splat(1e18))
        };
        let (ray, mut first) = (Ray::new(center, direction, reach)?, First::default());
        self.sim.broad_phase().cast(&ray, half + QUERY_PADDING, Activities::ALL, |slot, reach| {
            prefetch(self, slot);
            let Some(candidate) = Candidate::new(self, slot, filter) else { return reach };
            let (start, direction) =
                (candidate.local_place(position, &turn), candidate.turn.inverse_vector(ray.direction));
            first.offer(candidate, query::cast_shape(candidate.shape, shape, &start, direction, reach), reach)
        });
        first.finish(self)
    }

    pub(super) fn first_around(&self, point: DVec3, reach: f32, filter: &QueryFilter) -> Option<Hit> {
        let mut first = First::default();
        if is_in_range(point) && reach >= 0.0 {
            self.sim.broad_phase().nearest(point.as_vec3(), reach, Activities::ALL, |slot, reach| {
                prefetch(self, slot);
                let Some(candidate) = Candidate::new(self, slot, filter) else { return reach };
                first.offer(candidate, query::closest_point(candidate.shape, candidate.local(point), reach), reach)
            });
        }
        first.finish(self)
    }
}
