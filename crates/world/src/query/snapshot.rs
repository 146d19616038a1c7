//! The world's queries, put to a snapshot.

use glam::{DVec3, Quat, Vec3};

use super::{Hit, OverlapHit, QueryFilter};
use crate::{BodyHandle, BodyRef, ColliderHandle, ColliderRef, Error, Shape, Snapshot};

/// Defines each query, and its twin in double precision, as a call of the method of `State` that [`crate::World`]'s call too.
macro_rules! queries {
    ($($name:ident, $name_f64:ident => $inner:ident($($shape:ident,)? $(@$point:ident)+ $(, $argument:ident: $type:ty)*) -> $result:ty;)*) => {$(
        #[doc = concat!("[`World::", stringify!($name), "`](crate::World::", stringify!($name), "), as the world was.")]
        pub fn $name(&self, $($shape: &Shape,)? $($point: impl Into<Vec3>,)+ $($argument: $type,)* filter: QueryFilter) -> $result {
            self.$name_f64($($shape,)? $($point.into().as_dvec3(),)+ $($argument,)* filter)
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") in double precision.")]
        pub fn $name_f64(&self, $($shape: &Shape,)? $($point: impl Into<DVec3>,)+ $($argument: $type,)* filter: QueryFilter) -> $result {
            self.state.$inner($($shape,)? $($point.into(),)+ $($argument.into(),)* &filter)
        }
    )*};
}

/// A snapshot answers as its world did, without being restored. A handle in a hit may be stale in the world by now.
///
/// ```
/// use drystone::prelude::*;
///
/// let mut world = World::new();
/// let target = world.add_body(BodyDesc::dynamic(Shape::sphere(0.5)?).velocity([90.0, 0.0, 0.0]))?;
/// let past = world.snapshot();
/// world.step();
/// let (eye, aim, filter) = ([0.0, 0.0, 9.0], [0.0, 0.0, -1.0], QueryFilter::default());
/// assert!(world.cast_ray(eye, aim, 20.0, filter).is_none());
/// assert_eq!(past.cast_ray(eye, aim, 20.0, filter).map(|hit| hit.body), Some(target));
/// # Ok::<(), drystone::Error>(())
/// ```
impl Snapshot {
    queries! {
        cast_ray, cast_ray_f64 => first_along_ray(@origin, direction: impl Into<Vec3>, maximum_distance: f32) -> Option<Hit>;
        cast_ray_all, cast_ray_all_f64 => all_along_ray(@origin, direction: impl Into<Vec3>, maximum_distance: f32) -> Vec<Hit>;
        cast_shape, cast_shape_f64 =>
            first_along_sweep(shape, @position, rotation: Quat, direction: impl Into<Vec3>, maximum_distance: f32) -> Option<Hit>;
        closest_point, closest_point_f64 => first_around(@point, maximum_distance: f32) -> Option<Hit>;
        overlap_shape, overlap_shape_f64 => under_shape(shape, @position, rotation: Quat) -> Vec<OverlapHit>;
        overlap_box, overlap_box_f64 => under_box(@min @max) -> Vec<OverlapHit>;
        overlap_point, overlap_point_f64 => under_point(@point) -> Vec<OverlapHit>;
    }

    /// A body as it was.
    pub fn body(&self, body: BodyHandle) -> Result<BodyRef<'_>, Error> {
        Ok(BodyRef::new(&self.state, self.state.find_body(body)?))
    }

    /// All the bodies as they were, in the order of their handles' [`index`](BodyHandle::index).
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.state.bodies.iter().map(|(slot, _)| BodyRef::new(&self.state, slot))
    }

    /// A collider as it was.
    pub fn collider(&self, collider: ColliderHandle) -> Result<ColliderRef<'_>, Error> {
        Ok(ColliderRef::new(&self.state, self.state.find_collider(collider)?))
    }
}
