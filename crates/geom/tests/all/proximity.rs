//! Distance and penetration.

use drystone_geom::{Convex, Transform, distance, intersects, penetration, proximity};
use glam::{Mat3, Vec3};

use crate::dice::Dice;
use crate::solids::{KINDS, at, direction, for_each_pair, gap, place, solid};

#[test]
fn no_direction_has_a_wider_gap_than_the_one_found() {
    for_each_pair(6, |dice, first, second, scale, case| {
        let place = place(dice, 1.5 * scale);
        let found = proximity(first, second, &place);
        let tolerance = scale * if found.converged { 1e-4 } else { 2e-2 };
        assert!((found.normal.length() - 1.0).abs() < 1e-5, "{case}");
        assert!((gap(first, second, &place, found.normal) - found.separation).abs() < 2e-5 * scale, "{case}");
        for tilt in [10.0, 10.0, 10.0, 1.0, 0.1, 0.01].repeat(8) {
            let other = (found.normal + direction(dice) * tilt).normalize_or(Vec3::Y);
            assert!(gap(first, second, &place, other) < found.separation + tolerance, "{case}: {found:?}");
        }

        let [on_first, on_second] = found.points;
        let local = place.inverse_point(on_second);
        assert!(first.closest_point(on_first).distance(on_first) < 1e-4 * scale, "{case}");
        assert!(second.closest_point(local).distance(local) < 1e-4 * scale, "{case}");
        if found.converged {
            let miss = (on_first + found.normal * found.separation).distance(on_second);
            assert!(miss < 1e-3 * scale + 1e-2 * found.separation.abs(), "{case}: {found:?}");
        }

        let reversed = proximity(second, first, &place.inverse());
        assert!((reversed.separation - found.separation).abs() < tolerance || !reversed.converged, "{case}");
        if found.separation.abs() > tolerance {
            assert_eq!(intersects(first, second, &place), found.separation < 0.0, "{case}");
            assert_eq!(distance(first, second, &place).is_some(), found.separation > 0.0, "{case}");
            assert_eq!(penetration(first, second, &place).is_some(), found.separation < 0.0, "{case}");
        }
    });
}

#[test]
fn overlap_is_found_in_symmetric_poses() {
    let (cylinder, pin) = (Convex::cylinder(100.0, 100.0).unwrap(), Convex::cylinder(1.0, 3.0).unwrap());
    let found = penetration(&cylinder, &pin, &Transform::IDENTITY).unwrap();
    assert!((found.separation + 51.5).abs() < 0.05 && found.normal.y.abs() > 0.9999, "{found:?}");

    let (cube, capsule) = (Convex::cuboid([100.0; 3]).unwrap(), Convex::capsule(0.5, 1.0).unwrap());
    for step in 0..200 {
        let height = 0.5 - step as f32 / 199.0;
        let found = penetration(&cube, &capsule, &at([0.0, 50.0 + height, 0.0])).unwrap();
        assert!((found.separation + 1.0 - height).abs() < 1e-3 && found.normal.y > 0.9999, "{found:?}");
    }

    let (post, door) = (Convex::cylinder(0.5, 1.85).unwrap(), Convex::cuboid([0.1, 1.5, 1.0]).unwrap());
    let found = penetration(&post, &door, &at([0.53, -0.175, -0.52])).unwrap();
    assert!((found.separation + 0.0196).abs() < 1e-3, "{found:?}");
}

#[test]
fn exact_touches_and_shared_centres_have_sound_normals() {
    let cube = Convex::cuboid([1.0; 3]).unwrap();
    let found = proximity(&cube, &cube, &at(Vec3::X));
    assert!(found.separation.abs() < 1e-5 && found.normal.x > 0.9999, "{found:?}");
    assert!(found.points.iter().all(|point| (point.x - 0.5).abs() < 1e-5 && point.abs().max_element() < 0.50001));

    let (ball, large_ball) = (Convex::sphere(0.5).unwrap(), Convex::sphere(1.0).unwrap());
    for found in [proximity(&ball, &ball, &Transform::IDENTITY), proximity(&cube, &large_ball, &at([0.5; 3]))] {
        assert!((found.separation + 1.0).abs() < 1e-4 && found.normal.is_normalized(), "{found:?}");
    }

    let (small, large) = (Convex::cuboid([2.0; 3]).unwrap(), Convex::cuboid([2.0, 4.0, 4.0]).unwrap());
    for (first, second) in [(&small, &large), (&large, &small)] {
        assert!((distance(first, second, &at([5.5, 0.0, 0.0])).unwrap().separation - 3.5).abs() < 1e-5);
    }
}

#[test]
fn a_small_shape_on_a_huge_one_keeps_its_precision() {
    let (cylinder, mut dice) = (Convex::cylinder(0.5, 1.0).unwrap(), Dice::new(3));
    for width in [10.0, 200.0, 10_000.0] {
        let slab = Convex::cuboid([width, 0.2, width]).unwrap();
        let triangle = [[-1.0, -1.0], [0.0, 2.0], [2.0, -1.0]].map(|[x, z]| Vec3::new(x * width, 0.1, z * width));
        for _ in 0..300 {
            let place = at((dice.vector() * 4.0).with_y(0.599));
            let (on_slab, on_triangle) = (proximity(&slab, &cylinder, &place), proximity(&triangle, &cylinder, &place));
            let (under, over) =
                (slab.manifold(&cylinder, &place, 0.0), cylinder.manifold(&slab, &place.inverse(), 0.0));
            let (under, over) = (under.unwrap(), over.unwrap());
            for (normal, separation) in [
                (on_slab.normal, on_slab.separation),
                (on_triangle.normal, on_triangle.separation),
                (under.normal, under.least_separation()),
                (-over.normal, over.least_separation()),
            ] {
                assert!(normal.distance(Vec3::Y) < 1e-3 && (separation + 1e-3).abs() < 2e-5, "{normal} {separation}");
            }
            assert_eq!((under.points().len(), over.points().len()), (4, 4));
        }
    }
}

#[test]
fn input_that_is_not_finite_neither_panics_nor_hangs() {
    let mut dice = Dice::new(4);
    for kinds in 0..KINDS * KINDS {
        let (first, second) = (solid(&mut dice, kinds / KINDS, 1.0), solid(&mut dice, kinds % KINDS, 1.0));
        for bad in [f32::NAN, f32::INFINITY, 1e30, 0.0] {
            for place in [at([bad, 0.0, 0.0]), Transform { basis: Mat3::IDENTITY * bad, origin: Vec3::ZERO }] {
                proximity(&first, &second, &place);
                drystone_geom::cast_shape(&first, &second, &place, Vec3::X, f32::INFINITY);
                let manifolds =
                    [first.manifold(&second, &place, 0.1), drystone_geom::manifold(&first, &second, &place, 0.1)];
                assert!(manifolds.iter().flatten().all(|manifold| manifold.points().len() <= 4));
            }
        }
    }
}
