//! Overlaps by a shape, a box or a point.

use drystone_broadphase::Activities;
use drystone_geom::math::Bounded;
use drystone_geom::{Aabb, Convex, NarrowPhase, Transform};
use drystone_shapes::query;
use glam::{DVec3, Quat, Vec3};
use smallvec::SmallVec;

use super::{Candidate, OverlapHit, QueryFilter, is_in_range, placed, prefetch};
use crate::state::State;
use crate::tolerances::MAX_WHOLE_BOX;
use crate::{Shape, World};

/// The tests are exact, and touching counts. Meshes and heightfields are surfaces with no inside. Each collider is
/// listed once, in the order of the handles, unless the filter asks for
/// [every child](QueryFilter#structfield.every_child) of a compound. A value that is NaN finds nothing.
impl World {
    /// The colliders that a shape overlaps.
    ///
    /// ```
    /// use drystone::prelude::*;
    ///
    /// let mut world = World::new();
    /// let near = world.add_body(BodyDesc::dynamic(Shape::sphere(0.5)?).position([3.0, 0.0, 0.0]))?;
    /// world.add_body(BodyDesc::dynamic(Shape::sphere(0.5)?).position([3.0, 3.0, 0.0]))?;
    /// let blast = world.overlap_shape(&Shape::sphere(3.0)?, [0.0; 3], Quat::IDENTITY, QueryFilter::default());
    /// assert!(blast.iter().map(|overlap| overlap.body).eq([near]));
    /// # Ok::<(), drystone::Error>(())
    /// ```
    #[inline]
    pub fn overlap_shape(
        &self,
        shape: &Shape,
        position: impl Into<Vec3>,
        rotation: Quat,
        filter: QueryFilter,
    ) -> Vec<OverlapHit> {
        self.state.under_shape(shape, position.into().as_dvec3(), rotation, &filter)
    }

    /// [`overlap_shape`](Self::overlap_shape) at a position in double precision.
    #[inline]
    pub fn overlap_shape_f64(
        &self,
        shape: &Shape,
        position: impl Into<DVec3>,
        rotation: Quat,
        filter: QueryFilter,
    ) -> Vec<OverlapHit> {
        self.state.under_shape(shape, position.into(), rotation, &filter)
    }

    /// The colliders that overlap the axis-aligned box between a low and a high corner. It may be flat or infinite.
    #[inline]
    pub fn overlap_box(&self, min: impl Into<Vec3>, max: impl Into<Vec3>, filter: QueryFilter) -> Vec<OverlapHit> {
        self.state.under_box(min.into().as_dvec3(), max.into().as_dvec3(), &filter)
    }

    /// [`overlap_box`](Self::overlap_box) with corners in double precision.
    #[inline]
    pub fn overlap_box_f64(
        &self,
        min: impl Into<DVec3>,
        max: impl Into<DVec3>,
        filter: QueryFilter,
    ) -> Vec<OverlapHit> {
        self.state.under_box(min.into(), max.into(), &filter)
    }

    /// The solid colliders that hold a point.
    #[inline]
    pub fn overlap_point(&self, point: impl Into<Vec3>, filter: QueryFilter) -> Vec<OverlapHit> {
        self.state.under_point(point.into().as_dvec3(), &filter)
    }

    /// [`overlap_point`](Self::overlap_point) in double precision.
    #[inline]
    pub fn overlap_point_f64(&self, point: impl Into<DVec3>, filter: QueryFilter) -> Vec<OverlapHit> {
        self.state.under_point(point.into(), &filter)
    }
}

impl State {
    pub(super) fn under_shape(
        &self,
        shape: &Shape,
        position: DVec3,
        rotation: Quat,
        filter: &QueryFilter,
    ) -> Vec<OverlapHit> {
        let Some((turn, bounds)) = placed(shape, position, rotation) else { return Vec::new() };
        let mut narrow = NarrowPhase::default();
        self.under(&bounds, filter, |candidate, accept| {
            query::overlap(candidate.shape, shape, &candidate.local_place(position, &turn), &mut narrow, accept)
        })
    }

    pub(super) fn under_box(&self, min: DVec3, max: DVec3, filter: &QueryFilter) -> Vec<OverlapHit> {
        if !min.cmple(max).all() {
            return Vec::new();
        }
        let mut narrow = NarrowPhase::default();
        let cuboid = |size: DVec3| {
            Convex::cuboid(size.as_vec3().max(Vec3::splat(1e-12))).ok().filter(|_| size.min_element() >= 0.0)
        };
        let whole = cuboid(max - min).filter(|_| (max - min).max_element() <= MAX_WHOLE_BOX);
        self.under(&Aabb::new(min.as_vec3(), max.as_vec3()), filter, |candidate, accept| {
            let (mut low, mut high, part) = (min - candidate.position, max - candidate.position, &mut None);
            if whole.is_none() {
                let bounds = candidate.shape.bounds();
                let reach =
                    DVec3::splat(2.0 * f64::from(bounds.min.abs().max(bounds.max.abs()).element_sum().at_most(1e15)));
                (low, high) = (low.max(-reach), high.min(reach));
                *part = cuboid(high - low);
            }
            let inverse = candidate.turn.inverse();
            let place = Transform { origin: inverse.vector(low.midpoint(high).as_vec3()), ..inverse };
            query::overlap_convex(candidate.shape, whole.as_ref().or(part.as_ref())?, &place, &mut narrow, accept)
        })
    }

    pub(super) fn under_point(&self, point: DVec3, filter: &QueryFilter) -> Vec<OverlapHit> {
        let bounds = if is_in_range(point) { Aabb::new(point.as_vec3(), point.as_vec3()) } else { Aabb::EMPTY };
        self.under(&bounds, filter, |candidate, accept| {
            query::contains_point(candidate.shape, candidate.local(point), accept)
        })
    }

    /// `test` offers the keys of the parts that are overlapped to its second argument, and gives the one that is taken.
    #[inline(always)]
    fn under(
        &self,
        bounds: &Aabb,
        filter: &QueryFilter,
        mut test: impl FnMut(&Candidate, &mut dyn FnMut(u32) -> bool) -> Option<u32>,
    ) -> Vec<OverlapHit> {
        let mut slots = SmallVec::<[u32; 64]>::new();
        self.sim.broad_phase().for_each_overlap(bounds, Activities::ALL, |slot| {
            prefetch(self, slot);
            slots.push(slot);
        });
        slots.sort_unstable();
        let mut found = Vec::new();
        for (at, &slot) in slots.iter().enumerate() {
            let Some(candidate) = Candidate::new(self, slot, filter) else { continue };
            let first = found.len();
            test(&candidate, &mut |part| {
                found.reserve(slots.len() - at);
                found.push(candidate.overlap(self, part));
                !filter.every_child
            });
            found[first..].sort_unstable_by_key(|hit| hit.sub_shape);
        }
        if filter.every_child {
            found.dedup();
        }
        found
    }
}
