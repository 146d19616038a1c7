//! Whether a shape contains a point, and its closest point to one.

use drystone_geom::math::Bounded;
use drystone_geom::{Aabb, Transform, Triangle, proximity};
use glam::Vec3;

use super::overlap::first_part;
use super::{PartHit, first_among, rounding};
use crate::tolerances::ON_TRIANGLE_DISTANCE;
use crate::{Leaf, Shape, ShapePart, ShapeView};

/// The key of a solid part that holds a point, and that `accept` takes. Meshes and heightfields have no inside.
#[inline]
pub fn contains_point(shape: &Shape, point: Vec3, accept: impl FnMut(u32) -> bool) -> Option<u32> {
    let holds = |leaf: &Leaf, point: Vec3| match leaf {
        Leaf::Convex(convex) => convex.contains(point),
        Leaf::Mesh(_) | Leaf::Heightfield(_) => false,
        Leaf::Plane => point.y <= 0.0,
    };
    first_part(
        shape,
        || Aabb::new(point, point),
        |leaf, place| holds(leaf, place.map_or(point, |place| place.inverse_point(point))),
        accept,
    )
}

/// A shape's nearest point within reach: the point itself if it is inside a solid.
pub fn closest_point(shape: &Shape, point: Vec3, reach: f32) -> Option<PartHit> {
    match shape.kind() {
        ShapeView::Leaf(leaf) => closest_on_leaf(leaf, point, reach),
        ShapeView::Compound(compound) => {
            let distance = |bounds: &Aabb| {
                (bounds.min - point).max(point - bounds.max).max(Vec3::ZERO).length() - 2.0 * rounding(bounds, point)
            };
            let test = |part: &ShapePart| closest_on_leaf(&part.leaf, part.transform.inverse_point(point), reach);
            first_among(compound, reach, distance, test)
        }
    }
}

fn closest_on_leaf(leaf: &Leaf, point: Vec3, reach: f32) -> Option<PartHit> {
    let of_solid = |nearest: Vec3, normal: Vec3, gap: f32| {
        let (distance, depth, inside) = (gap.at_least(0.0), (-gap).at_least(0.0), gap <= 0.0);
        PartHit { distance, point: if inside { point } else { nearest }, normal, inside, depth, ..PartHit::default() }
    };
    let of_triangle = |(nearest, triangle): (Vec3, Triangle)| {
        let distance = point.distance(nearest);
        let lies_on_it = distance <= ON_TRIANGLE_DISTANCE * point.abs().max_element();
        let normal = (point - nearest).try_normalize().filter(|_| !lies_on_it).unwrap_or_else(|| triangle.normal());
        PartHit { distance, point: nearest, normal, ..PartHit::default() }.on(&triangle)
    };
    let hit = match leaf {
        Leaf::Convex(convex) => {
            let found = proximity(convex, &Vec3::ZERO, &Transform { origin: point, ..Transform::IDENTITY });
            of_solid(found.points[0], found.normal, found.separation)
        }
        Leaf::Mesh(mesh) => of_triangle(mesh.closest_point(point, reach)?),
        Leaf::Heightfield(field) => of_triangle(field.closest_point(point, reach)?),
        Leaf::Plane => of_solid(point.with_y(0.0), Vec3::Y, point.y),
    };
    (hit.distance <= reach).then_some(hit)
}
