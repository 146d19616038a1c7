//! Rays, sweeps and overlaps, in a world or in a snapshot of it.

use std::rc::Rc;

use drystone::glam::{DVec3, Quat, Vec3};
use drystone::{BodyHandle, ColliderRef, Hit, OverlapHit, QueryFilter, Shape, Snapshot};

use crate::host::{self, Callback};
use crate::output::{List, write_as};

/// Puts a query to the snapshot of the options if they have one, and otherwise to the world.
macro_rules! ask {
    ($world:ident, $options:ident, $query:ident($($argument:expr),*)) => {
        match &$options.at {
            Some(snapshot) => snapshot.$query($($argument,)* $options.filter()),
            None => $world.$query($($argument,)* $options.filter()),
        }
    };
}

calls! {
    World {
        "World.castRay" => |world, origin: DVec3, direction: Vec3, reach: f32, options: Options| {
            ask!(world, options, cast_ray_f64(origin, direction, reach))
        };
        "World.castRayAll" => |world, origin: DVec3, direction: Vec3, reach: f32, options: Options| {
            List(ask!(world, options, cast_ray_all_f64(origin, direction, reach)))
        };
        "World.castShape" => |world, shape: Shape, from: DVec3, turn: Quat, direction: Vec3, reach: f32, options: Options| {
            ask!(world, options, cast_shape_f64(&shape, from, turn, direction, reach))
        };
        "World.closestPoint" => |world, point: DVec3, reach: f32, options: Options| {
            ask!(world, options, closest_point_f64(point, reach))
        };
        "World.overlapShape" => |world, shape: Shape, position: DVec3, rotation: Quat, options: Options| {
            List(ask!(world, options, overlap_shape_f64(&shape, position, rotation)))
        };
        "World.overlapBox" => |world, low: DVec3, high: DVec3, options: Options| {
            List(ask!(world, options, overlap_box_f64(low, high)))
        };
        "World.overlapPoint" => |world, point: DVec3, options: Options| {
            List(ask!(world, options, overlap_point_f64(point)))
        };
    }
}

struct Options {
    plain: QueryFilter<'static>,
    excluded: Vec<BodyHandle>,
    has_predicate: bool,
    at: Option<Rc<Snapshot>>,
}

impl Options {
    fn filter(&self) -> QueryFilter<'_> {
        let filter = self.plain.excluding(&self.excluded);
        if self.has_predicate { filter.only(&is_accepted) } else { filter }
    }
}

fn is_accepted(collider: ColliderRef) -> bool {
    host::call_back(Callback::QueryFilter, |out| out.put((collider.body(), collider.handle(), collider.user_data())))
        .get()
}

crate::input::read! {
    Options => |input| {
        let mut plain = QueryFilter::default();
        (plain.collides_with, plain.ignores, plain.sensors, plain.every_child) =
            (input.get(), input.get(), input.get(), input.get());
        Self { plain, excluded: input.get::<Option<_>>().unwrap_or_default(), has_predicate: input.get(), at: input.get() }
    };
}

write_as! {
    OverlapHit => |hit, out| out.put((hit.body, hit.collider, hit.sub_shape));
    Hit => |hit, out| {
        out.put((hit.body, hit.collider, hit.sub_shape, hit.triangle, hit.material));
        out.put((hit.distance, hit.point_f64, hit.normal, hit.inside, hit.depth));
    };
}
