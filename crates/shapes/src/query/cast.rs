//! Ray casts and linear shape casts against any shape. A compound's parts are visited nearest first, by the slab test
//! on their bounds.

use drystone_geom::math::Bounded;
use drystone_geom::{Aabb, Convex, Ray, RayHit, ShapeHit, SupportMap, Transform};
use glam::Vec3;

use super::{PartHit, first_among, rounding};
use crate::tolerances::{GRAZING_ANGLE, NEARLY_INFINITE, PADDED_HALF, PLANE_CAST_SKIN};
use crate::{Leaf, Shape, ShapePart, ShapeView};

/// Where a ray first meets a shape.
#[inline]
pub fn cast_ray(shape: &Shape, ray: &Ray) -> Option<PartHit> {
    match shape.kind() {
        ShapeView::Leaf(leaf) => ray_at_leaf(leaf, ray),
        ShapeView::Compound(compound) => first_among(compound, ray.maximum_distance, entry(ray, Vec3::ZERO), |part| {
            ray_at_leaf(&part.leaf, &ray.in_frame(&part.transform))
        }),
    }
}

#[inline]
fn ray_at_leaf(leaf: &Leaf, ray: &Ray) -> Option<PartHit> {
    let RayHit { distance, normal, inside, triangle, material, .. } = match leaf {
        Leaf::Convex(convex) => convex.cast_ray(ray)?,
        Leaf::Mesh(mesh) => mesh.cast_ray(ray)?,
        Leaf::Heightfield(field) => field.cast_ray(ray)?,
        Leaf::Plane if ray.origin.y <= 0.0 => RayHit::from_inside(ray),
        Leaf::Plane => {
            let distance = ray.origin.y / -ray.direction.y;
            (distance >= 0.0 && distance <= ray.maximum_distance.at_most(f32::MAX))
                .then(|| RayHit::new(distance, Vec3::Y))?
        }
    };
    Some(PartHit { distance, point: ray.at(distance), normal, inside, triangle, material, ..PartHit::default() })
}

/// Where `mover` first meets `target` as it goes from `start`, its place in the target's frame, along a unit direction.
/// Meshes, heightfields and planes do not meet each other.
#[inline]
pub fn cast_shape(target: &Shape, mover: &Shape, start: &Transform, direction: Vec3, reach: f32) -> Option<PartHit> {
    match mover.kind() {
        ShapeView::Leaf(leaf) => leaf_at_shape(target, leaf, start, direction, reach),
        ShapeView::Compound(compound) => {
            let cast = |(_, part): (_, &ShapePart)| {
                leaf_at_shape(target, &part.leaf, &(*start * part.transform), direction, reach)
            };
            compound.parts().filter_map(cast).reduce(|best, hit| if hit.rank() < best.rank() { hit } else { best })
        }
    }
}

#[inline]
fn leaf_at_shape(target: &Shape, mover: &Leaf, start: &Transform, direction: Vec3, reach: f32) -> Option<PartHit> {
    match target.kind() {
        ShapeView::Leaf(leaf) => leaf_at_leaf(leaf, mover, start, direction, reach),
        ShapeView::Compound(compound) => {
            let bounds = mover.bounds_at(start);
            let entry = entry(
                &Ray { origin: bounds.center(), direction, maximum_distance: reach },
                bounds.size() * PADDED_HALF,
            );
            let distance = |theirs: &Aabb| if matches!(mover, Leaf::Plane) { 0.0 } else { entry(theirs) };
            first_among(compound, reach, distance, |part| {
                let (start, direction) = (part.transform.inverse() * *start, part.transform.inverse_vector(direction));
                leaf_at_leaf(&part.leaf, mover, &start, direction, reach)
            })
        }
    }
}

#[inline]
fn leaf_at_leaf(target: &Leaf, mover: &Leaf, start: &Transform, direction: Vec3, reach: f32) -> Option<PartHit> {
    match (target, mover) {
        (_, Leaf::Convex(mover)) => convex_at_leaf(target, mover, start, direction, reach),
        (Leaf::Convex(target), _) => {
            // As the mover sees it, the target comes the other way.
            let hit = convex_at_leaf(mover, target, &start.inverse(), -start.inverse_vector(direction), reach)?;
            let normal = -start.vector(hit.normal);
            let point = start.point(hit.point) + direction * hit.distance + normal * hit.depth;
            Some(PartHit { point, normal, triangle: None, material: None, ..hit })
        }
        _ => None,
    }
}

fn convex_at_leaf(target: &Leaf, mover: &Convex, start: &Transform, direction: Vec3, reach: f32) -> Option<PartHit> {
    let plain = |ShapeHit { distance, point, normal, depth, .. }| PartHit {
        distance,
        point,
        normal,
        depth,
        inside: depth > 0.0,
        ..PartHit::default()
    };
    let on_triangle = |(hit, triangle)| plain(hit).on(&triangle);
    match target {
        Leaf::Convex(convex) => convex.cast_shape(mover, start, direction, reach).map(plain),
        Leaf::Mesh(mesh) => mesh.cast_shape(mover, start, direction, reach).map(on_triangle),
        Leaf::Heightfield(field) => field.cast_shape(mover, start, direction, reach).map(on_triangle),
        Leaf::Plane => convex_at_plane(mover, start, direction, reach).map(plain),
    }
}

fn convex_at_plane(mover: &Convex, start: &Transform, direction: Vec3, reach: f32) -> Option<ShapeHit> {
    let lowest = start.point(mover.support(start.inverse_vector(Vec3::NEG_Y)));
    let (gap, touching) = (lowest.y, PLANE_CAST_SKIN * mover.outer_radius());
    let (distance, depth) = match gap {
        _ if gap < -touching => (0.0, -gap),
        _ if gap <= touching => (-direction.y > GRAZING_ANGLE).then_some((0.0, 0.0))?,
        _ => (gap / -direction.y, 0.0),
    };
    let within = distance >= 0.0 && distance <= reach.at_most(f32::MAX);
    within.then(|| ShapeHit::new(distance, (lowest + direction * distance).with_y(0.0), Vec3::Y, depth))
}

/// Gives how soon a box that moves along a ray can meet another, or infinity if it cannot.
#[inline]
fn entry(ray: &Ray, half_extents: Vec3) -> impl Fn(&Aabb) -> f32 + use<> {
    let (origin, rate) =
        (ray.origin, ray.direction.recip().clamp(Vec3::splat(-NEARLY_INFINITE), Vec3::splat(NEARLY_INFINITE)));
    move |bounds| {
        let half = half_extents + rounding(bounds, origin);
        let (low, high) = ((bounds.min - half - origin) * rate, (bounds.max + half - origin) * rate);
        let enter = low.min(high).max_element().at_least(0.0);
        if enter <= low.max(high).min_element() { enter } else { f32::INFINITY }
    }
}
