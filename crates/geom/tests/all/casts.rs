//! Rays and sweeps against convex shapes.

use drystone_geom::{Convex, Hull, Ray, SupportMap, Transform, cast_ray, cast_shape, proximity};
use glam::Vec3;

use crate::dice::Dice;
use crate::solids::{KINDS, at, direction, for_each_pair, place, solid};

fn ray(origin: [f32; 3], direction: [f32; 3]) -> Ray {
    Ray::new(origin, direction, f32::INFINITY).unwrap()
}

#[test]
fn a_sweep_stops_at_the_first_touch() {
    let mut hits = 0;
    for_each_pair(3, |dice, target, mover, scale, case| {
        let (mut start, heading) = (place(dice, scale), direction(dice));
        start.origin -= heading * (3.0 * scale);
        let after =
            |distance: f32| proximity(target, mover, &Transform { origin: start.origin + heading * distance, ..start });
        let hit = cast_shape(target, mover, &start, heading, 5.0 * scale);
        if let Some(hit) = hit {
            let there = after(hit.distance);
            assert!(
                (there.separation + hit.depth).abs() < 2e-4 * scale || !there.converged,
                "{case}: {hit:?} {there:?}"
            );
            assert!(target.closest_point(hit.point).distance(hit.point) < 1e-4 * scale, "{case}");
            assert!((target.support(hit.normal) - hit.point).dot(hit.normal) < 1e-3 * scale, "{case}: {hit:?}");
            hits += usize::from(hit.depth == 0.0);
        }
        let free = hit.map_or(5.0 * scale, |hit| hit.distance);
        assert!(free == 0.0 || (0..12).all(|at| after(free * at as f32 / 11.0).separation > -2e-4 * scale), "{case}");
    });
    assert!(hits > 1000);
}

#[test]
fn closed_form_rays_agree_with_the_general_cast() {
    let (mut dice, mut hits) = (Dice::new(8), 0);
    for round in 0..100 * KINDS {
        let shape = solid(&mut dice, round % KINDS, 1.0);
        for _ in 0..20 {
            let heading = direction(&mut dice);
            let ray = Ray::new(dice.vector() * 0.7 - heading * (2.0 * dice.signed() + 1.0), heading, 2.5).unwrap();
            let depth = |distance: f32| -proximity(&shape, &Vec3::ZERO, &at(ray.at(distance))).separation;
            match (shape.cast_ray(&ray), cast_ray(&shape, &ray)) {
                (Some(own), Some(general)) if own.inside || general.inside => {
                    assert!(own.inside == general.inside || depth(0.0).abs() < 1e-4)
                }
                (Some(own), Some(general)) => {
                    let slope = -own.normal.dot(heading);
                    assert!(
                        (own.distance - general.distance).abs() * slope < 1e-4,
                        "{shape:?} {ray:?} {own:?} {general:?}"
                    );
                    assert!((shape.support(own.normal) - ray.at(own.distance)).dot(own.normal).abs() < 1e-4);
                    hits += 1;
                }
                (None, None) => {}
                // They may differ only on a graze.
                _ => assert!((0..=50).all(|at| depth(at as f32 * 0.05) < 1e-4), "{shape:?} {ray:?}"),
            }
        }
    }
    assert!(hits > 3000);
}

#[test]
fn a_sweep_at_a_huge_box_is_exact() {
    let (ball, mut dice) = (Convex::sphere(0.5).unwrap(), Dice::new(9));
    for width in [10.0, 100.0, 1000.0] {
        let floor = Convex::cuboid([width, 2.0, width]).unwrap();
        for _ in 0..200 {
            let hit =
                cast_shape(&floor, &ball, &at((dice.vector() * 0.4 * width).with_y(3.0)), Vec3::NEG_Y, 9.0).unwrap();
            assert!((hit.distance - 1.5).abs() < 1e-4 && hit.normal.distance(Vec3::Y) < 1e-4, "{hit:?}");
        }
    }
}

#[test]
fn a_shape_that_touches_is_blocked_only_inward() {
    let (floor, cube) = (Convex::cuboid([100.0, 1.0, 100.0]).unwrap(), Convex::cuboid([1.0; 3]).unwrap());
    let cast = |height: f32, heading: Vec3| cast_shape(&floor, &cube, &at([3.0, height, 0.0]), heading, 9.0);
    assert_eq!((cast(1.0, Vec3::X), cast(1.0, Vec3::Y), cast(1.0, Vec3::ZERO)), (None, None, None));
    let (resting, sunk) = (cast(1.0, Vec3::NEG_Y).unwrap(), cast(0.999, Vec3::NEG_Y).unwrap());
    assert_eq!((resting.distance, resting.depth, sunk.distance), (0.0, 0.0, 0.0));
    assert!((sunk.depth - 0.001).abs() < 1e-5 && sunk.normal.distance(Vec3::Y) < 1e-5);
}

#[test]
fn a_ray_that_starts_inside_hits_at_once() {
    let cube = Convex::cuboid([2.0; 3]).unwrap();
    let corners: Vec<Vec3> =
        (0..8).map(|at| cube.support(Vec3::new((at & 1) as f32, (at & 2) as f32, (at & 4) as f32) - 0.5)).collect();
    let hull = Convex::hull(Hull::new(&corners).unwrap());
    for shape in [
        Convex::sphere(1.0).unwrap(),
        cube,
        hull,
        Convex::capsule(1.0, 2.0).unwrap(),
        Convex::cylinder(1.0, 2.0).unwrap(),
    ] {
        let ray = ray([0.0; 3], [1.0, 0.0, 0.0]);
        for hit in [shape.cast_ray(&ray).unwrap(), cast_ray(&shape, &ray).unwrap()] {
            assert_eq!((hit.distance, hit.inside, hit.normal), (0.0, true, Vec3::NEG_X));
        }
    }
}

#[test]
fn parallel_grazing_and_distant_rays_are_right() {
    let cube = Convex::cuboid([1.0; 3]).unwrap();
    let across =
        |height| cube.cast_ray(&ray([-2.0, height, 0.0], [1.0, 0.0, 0.0])).map(|hit| (hit.distance, hit.normal));
    assert_eq!([0.499, 0.5, 0.501].map(across), [Some((1.5, Vec3::NEG_X)), Some((1.5, Vec3::NEG_X)), None]);

    let graze = Convex::capsule(0.5, 40.0).unwrap().cast_ray(&ray([0.501, -10.0, 0.0], [-1e-4, 1.0, 0.0])).unwrap();
    assert!((graze.distance - 10.0).abs() < 0.01);
    let far = Convex::sphere(0.05).unwrap().cast_ray(&ray([0.0, 1000.0, 0.0], [0.0, -1.0, 0.0])).unwrap();
    assert!((far.distance - 999.95).abs() < 1e-3 && far.normal == Vec3::Y);
    let rim = Convex::cylinder(5.0, 10.0).unwrap().cast_ray(&ray([4.99, 20.0, 0.0], [0.0, -1.0, 0.0])).unwrap();
    assert!((rim.distance - 15.0).abs() < 1e-4);
}
