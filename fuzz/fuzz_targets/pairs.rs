//! Distances, manifolds and casts agree with the shapes' support maps and with one another.
#![no_main]

use drystone::glam::Vec3;
use drystone::{Pose, Shape, ShapeDesc};
use drystone_fuzz::geometry::magnitude;
use drystone_fuzz::{Input, shown};
use drystone_geom::{Convex, Hull, Manifold, Ray, SupportMap, Transform, intersects, proximity};
use drystone_shapes::contact::{self, CollideScratch, PairCache, PairQuery, Sweep};
use drystone_shapes::query;

/// From a hundredth to a hundred times `scale` along each axis.
fn convex(input: &mut Input, scale: f32) -> Option<Convex> {
    let size = Vec3::from_array([(); 3].map(|()| input.between(0.25, 2.25) * input.magnitude(-2, 2) * scale));
    let shape = match shown((input.below(7), size)).0 {
        0 => Convex::cuboid(size),
        1 => Convex::sphere(size.x),
        2 => Convex::capsule(size.x, size.y),
        3 => Convex::cylinder(size.x, size.y),
        4 => Convex::tapered_cylinder(if input.flip() { 0.0 } else { size.z }, size.x, size.y),
        5 => Convex::tapered_capsule(size.z, size.x, size.y),
        _ => Ok(Convex::hull(Hull::new(&shown(input.list(3, 12, |input| input.vector(1.0) * size))).ok()?)),
    };
    Some(shape.ok()?.rounded(shown(input.sometimes(|input| input.between(0.0, 0.5) * scale).unwrap_or(0.0))))
}

fn check_manifold(manifold: &Manifold) {
    let is_finite = manifold.points().iter().all(|point| point.position.is_finite() && point.separation.is_finite());
    assert!(
        is_finite && manifold.normal.is_normalized() && !manifold.points().is_empty(),
        "a bad manifold: {manifold:?}"
    );
}

fn check_convex(input: &mut Input) -> Option<()> {
    input.is_wild = false;
    let scale = input.magnitude(-3, 3);
    let (first, second) = (convex(input, scale)?, convex(input, scale)?);
    let size = magnitude(first.bounds()) + magnitude(second.bounds());
    let mut place = Transform::from(shown(Pose::new(input.vector(1.0) * size, input.rotation())));
    if input.flip() {
        let found = proximity(&first, &second, &place);
        place.origin -= found.normal * (found.separation + input.between(-0.02, 0.02) * scale);
    }
    let (place, tolerance) = (shown(place), 1e-3 * size);
    let gap =
        |normal: Vec3| (place.point(second.support(place.inverse_vector(-normal))) - first.support(normal)).dot(normal);

    let found = shown(proximity(&first, &second, &place));
    assert!(found.normal.is_normalized() && found.points.iter().all(|point| point.is_finite()), "a bad proximity");
    assert!((gap(found.normal) - found.separation).abs() <= tolerance, "the separation is not that along the normal");
    let other = (found.normal + input.direction() * input.magnitude(-2, 1)).normalize_or(Vec3::Y);
    assert!(!found.converged || gap(other) <= found.separation + tolerance, "{other} has a wider gap");
    let is_clear = found.converged && found.separation.abs() > tolerance;
    assert!(!is_clear || intersects(&first, &second, &place) == (found.separation < 0.0), "`intersects` disagrees");

    let manifold = shown(first.manifold(&second, &place, 0.05 * scale));
    manifold.iter().for_each(check_manifold);
    assert!(!is_clear || found.separation > 0.0 || manifold.is_some(), "an overlap has no manifold");
    let deepest = manifold.map_or(0.0, |manifold| manifold.least_separation());
    assert!(!is_clear || found.separation < 0.0 || deepest > -20.0 * tolerance, "shapes that are apart overlap");

    let direction = shown(if input.flip() { -found.normal } else { input.direction() });
    let moved = |distance: f32| Transform { origin: place.origin + direction * distance, ..place };
    let hit = shown(first.cast_shape(&second, &place, direction, 4.0 * size));
    assert!(
        hit.is_none_or(|hit| hit.normal.is_normalized() && hit.point.is_finite() && hit.distance >= 0.0),
        "a bad cast"
    );
    if found.separation > tolerance {
        let on_the_way = hit.map_or(4.0 * size, |hit| hit.distance) * input.between(0.0, 1.0);
        assert!(proximity(&first, &second, &moved(on_the_way)).separation > -4.0 * tolerance, "a cast went through");
        let at_the_end = hit.map_or(0.0, |hit| proximity(&first, &second, &moved(hit.distance)).separation);
        assert!(at_the_end < 4.0 * tolerance, "a cast stopped short");
    }
    if let Some(hit) = first.cast_ray(&Ray::new(place.origin, direction, f32::INFINITY)?) {
        let point = place.origin + direction * hit.distance;
        let is_on_it = first.closest_point(point).distance(point) <= tolerance;
        assert!(is_on_it && hit.normal.is_normalized(), "a ray hit nothing: {hit:?}");
    }
    Some(())
}

/// Compounds and surfaces too, in motion. With wild numbers it only has to come to an end.
fn check_shapes(input: &mut Input) -> Option<()> {
    let mut shape = || shown(input.any::<ShapeDesc>()).build().ok();
    let (first, second): (Shape, Shape) = (shape()?, shape()?);
    let pose = shown(Pose::new(input.vector(3.0), input.rotation()));
    let (travel, turn, direction) = shown((input.vector(2.0), input.vector(1.0), input.direction()));
    let is_in_range = [pose.position, travel, turn].iter().all(|vector| vector.length() < 1e12);
    let (place, mut scratch, mut patches) =
        (is_in_range.then_some(Transform::from(pose))?, CollideScratch::default(), Vec::new());

    let pair = PairQuery { second: place, margin: 0.02, pivot: pose.position, travel, turn, ..PairQuery::default() };
    let allowance = contact::collide(&first, &second, &pair, &mut PairCache::default(), &mut scratch, &mut patches);
    let overlaps = contact::overlaps(&first, &second, &place, &mut scratch);
    let sweep =
        Sweep { start: pose, end: Pose::new(pose.position + travel, shown(input.rotation())), pivot: Vec3::ZERO };
    let impact = contact::time_of_impact(&first, &second, &sweep, &mut scratch);
    let hits = [
        query::cast_shape(&first, &second, &place, direction, 9.0),
        query::cast_ray(&first, &Ray::new(pose.position, direction, 9.0)?),
        query::closest_point(&first, pose.position, 9.0),
    ];
    if input.is_wild {
        return None;
    }
    patches.iter().for_each(|patch| check_manifold(&patch.manifold));
    assert!(!allowance.is_nan() && impact.is_none_or(|fraction| (0.0..=1.0).contains(&fraction)));
    for hit in hits.iter().flatten() {
        assert!(
            (0.0..=9.0).contains(&hit.distance) && hit.normal.is_normalized() && hit.point.is_finite(),
            "a bad hit: {hit:?}"
        );
    }
    let starts_deep =
        hits[0].is_some_and(|hit| hit.depth > 0.01 + 1e-3 * magnitude(first.bounds().union(&second.bounds())));
    assert!(overlaps || !starts_deep, "a cast starts in an overlap that is not there");
    Some(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input::new(bytes);
    if input.flip() {
        check_shapes(&mut input)
    } else {
        check_convex(&mut input)
    };
});
