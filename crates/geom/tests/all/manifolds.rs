//! Each pair's own routine against the general search.

use drystone_geom::math::Bounded;
use drystone_geom::{Convex, Facet, Hull, Manifold, NarrowPhase, PairCache, Transform, manifold, math, proximity};
use glam::Vec3;

use crate::dice::Dice;
use crate::solids::{KINDS, at, direction, for_each_pair, gap, place, solid};

/// A place at which the shapes are about `separation` apart.
fn near(dice: &mut Dice, first: &Convex, second: &Convex, scale: f32, separation: f32) -> Transform {
    let mut place = place(dice, 2.0 * scale);
    let found = proximity(first, second, &place);
    place.origin += found.normal * (separation - found.separation);
    place
}

fn turned(rotation: impl Into<Vec3>, origin: impl Into<Vec3>) -> Transform {
    Transform { basis: math::rotation_matrix(math::from_rotation_vector(rotation.into())), origin: origin.into() }
}

/// Says whether the manifold has the best normal of all, which a shallow overlap need not.
fn check(found: &Manifold, first: &Convex, second: &Convex, place: &Transform, scale: f32, case: &str) -> bool {
    let truth = proximity(first, second, place);
    let size = first.outer_radius().at_most(second.outer_radius());
    let tolerance = 0.008 * size + 0.1 * truth.separation.abs();
    let error = found.least_separation() - truth.separation;
    if error < -tolerance && truth.separation < 0.0 {
        assert!(found.least_separation() > -0.041 * size * 2.0 + truth.separation, "{case}: {found:?} {truth:?}");
        return false;
    }
    assert!(found.normal.is_normalized(), "{case}");
    assert!(error.abs() < tolerance, "{case}: {found:?} {truth:?}");
    // The normal may be a face's, a little off the best.
    let loss = truth.separation - gap(first, second, place, found.normal);
    assert!(loss < tolerance + 0.03 * (first.outer_radius() + second.outer_radius()), "{case}: {found:?} {truth:?}");
    for (index, point) in found.points().iter().enumerate() {
        assert!(found.points()[..index].iter().all(|other| other.feature != point.feature), "{case}: {found:?}");
        let local = place.inverse_point(point.position);
        let away =
            first.closest_point(point.position).distance(point.position) + second.closest_point(local).distance(local);
        // A round shape curves away slowly, so a point may be well to the side of the other.
        let aside =
            (2.0 * (found.rolling_radii[0] + found.rolling_radii[1]) * (point.separation - found.least_separation()))
                .sqrt();
        let allowed = 2.0 * point.separation.abs() + truth.separation.abs() + aside + 0.02 * scale;
        assert!(away < allowed, "{case}: point {index} is {away} from the shapes: {found:?}");
    }
    true
}

#[test]
fn every_pair_agrees_with_the_general_search_in_both_orders() {
    let (mut count, mut best) = (0, 0);
    for_each_pair(9, |dice, first, second, scale, case| {
        let separation = dice.signed() * [0.002, 0.02][dice.below(2)] * scale;
        let place = near(dice, first, second, scale, separation);
        let margin = 0.05 * scale;
        let general = manifold(first, second, &place, margin).expect(case);
        assert!(check(&general, first, second, &place, scale, case), "{case}");
        let reversed = second.manifold(first, &place.inverse(), margin).expect(case).swapped(&place);
        for own in [first.manifold(second, &place, margin).expect(case), reversed] {
            count += 1;
            best += usize::from(check(&own, first, second, &place, scale, case));
        }
    });
    assert!(best * 1000 > count * 997, "{best} of {count}");
}

#[test]
fn a_cache_from_any_earlier_pose_leads_to_the_same_gap() {
    let (mut narrow, mut cache) = (NarrowPhase::default(), PairCache::default());
    for_each_pair(6, |dice, first, second, scale, case| {
        let mut place = place(dice, 2.0 * scale);
        for _ in 0..3 {
            let touch = narrow.closest_points(first, second, &place, f32::INFINITY, &mut cache);
            let truth = proximity(first, second, &place);
            assert!((gap(first, second, &place, touch.normal) - touch.separation).abs() < 2e-3 * scale, "{case}");
            let boxes = case.starts_with("kinds [2, 2]");
            let slack = if truth.separation < 0.0 { 0.04 * first.thickness().at_most(second.thickness()) } else { 0.0 };
            if truth.converged && !(boxes && truth.separation > 0.0) {
                let error = (touch.separation - truth.separation).abs();
                assert!(
                    error < 1e-3 * scale + slack + 0.021 * -truth.separation.at_most(0.0),
                    "{case}: {touch:?} {truth:?}"
                );
            }
            place = turned(dice.vector() * 0.1, dice.vector() * 0.1 * scale) * place;
        }
    });
}

#[test]
fn triangles_agree_with_the_general_search() {
    let (mut dice, mut narrow) = (Dice::new(5), NarrowPhase::default());
    for round in 0..1000 * KINDS {
        let (shape, place) = (solid(&mut dice, round % KINDS, 1.0), place(&mut dice, 1.0));
        let vertices = [(); 3].map(|()| dice.vector() * 2.0);
        let Some(normal) = (vertices[1] - vertices[0]).cross(vertices[2] - vertices[0]).try_normalize() else {
            continue;
        };
        let touch = narrow.closest_to_facet(&Facet { vertices, normal }, &shape, &place, f32::INFINITY);
        let truth = proximity(&vertices, &shape, &place);
        let slack = if truth.separation + shape.radius() < 1e-4 { 0.04 * shape.thickness() } else { 0.0 };
        assert!((touch.separation - truth.separation).abs() < 1e-4 + slack, "round {round}: {touch:?} {truth:?}");
    }
}

#[test]
fn a_cylinder_that_tumbles_past_anything_has_the_true_gap_and_nearest_points() {
    let (mut dice, mut narrow) = (Dice::new(17), NarrowPhase::default());
    for round in 0..200 * KINDS {
        let scale = [0.01, 1.0, 300.0][round / KINDS % 3];
        let [radius, height] =
            [[0.3, 1.2], [0.5, 0.02], [0.02, 1.5], [0.4, 0.8]][dice.below(4)].map(|size| size * scale);
        let (cylinder, other) = (Convex::cylinder(radius, height).unwrap(), solid(&mut dice, round % KINDS, scale));
        let (mut place, mut cache) = (place(&mut dice, 2.0 * scale), PairCache::default());
        for _ in 0..8 {
            let (found, separation) = (proximity(&other, &cylinder, &place), [1e-3, 0.03, 0.3][dice.below(3)] * scale);
            place.origin += found.normal * (separation - found.separation);
            let truth = proximity(&other, &cylinder, &place);
            let touch = narrow.closest_points(&other, &cylinder, &place, f32::INFINITY, &mut cache);
            if truth.converged && truth.separation > 0.0 {
                let on_other = touch.points[0] + touch.normal * other.radius();
                let on_drum = place.inverse_point(touch.points[1]);
                let off = other.closest_point(on_other).distance(on_other)
                    + cylinder.closest_point(on_drum).distance(on_drum);
                let errors = [
                    touch.separation,
                    gap(&other, &cylinder, &place, touch.normal),
                    on_other.distance(touch.points[1]),
                ]
                .map(|gap| (gap - truth.separation).abs());
                assert!(
                    errors.iter().all(|error| error + off < 6e-4 * scale),
                    "round {round}: {touch:?} {truth:?} {off}"
                );
            }
            place.basis = turned(dice.vector() * 0.1, Vec3::ZERO).basis * place.basis;
        }
    }
}

#[test]
fn a_cylinder_that_has_slid_onto_an_edge_is_pushed_up_and_not_back() {
    let (tile, cylinder) = (Convex::cuboid([2.0; 3]).unwrap(), Convex::cylinder(0.5, 1.0).unwrap());
    for (x, expected) in [(1.6, Vec3::X), (1.48, Vec3::Y)] {
        let mut upward = PairCache::toward(&tile, &cylinder, &Transform::IDENTITY, Vec3::Y);
        let touch = NarrowPhase::default().closest_points(&tile, &cylinder, &at([x, 1.499, 0.1]), 1.0, &mut upward);
        assert!(touch.normal.distance(expected) < 1e-3, "{touch:?}");
    }
}

#[test]
fn a_cone_that_is_rounded_to_a_ball_touches_only_where_it_is() {
    let mut dice = Dice::new(32);
    let plate = Convex::cuboid([0.4, 0.1, 0.4]).unwrap();
    for _ in 0..2000 {
        let radius = 0.002 + 0.002 * dice.signed().abs();
        let ball = Convex::tapered_cylinder(0.0, radius, 0.015).unwrap().rounded(1.0);
        let mut place = place(&mut dice, 0.1);
        place.origin.y = 0.07 + ball.extent(place.inverse_vector(Vec3::NEG_Y));
        let found = plate.manifold(&ball, &place, 0.05).unwrap();
        assert!(found.points().iter().all(|point| point.position.distance(place.origin) < 0.04), "{found:?}");
    }
}

#[test]
fn flat_things_rest_on_four_points_and_long_ones_on_two() {
    let floor = Convex::cuboid([10.0, 1.0, 10.0]).unwrap();
    let lying = [0.0, 0.0, std::f32::consts::FRAC_PI_2];
    for (shape, rotation, height, count, rolling) in [
        (Convex::cuboid([1.0; 3]).unwrap(), [0.0, 0.4, 0.0], 0.5, 4, 0.0),
        (Convex::cuboid([1.0; 3]).unwrap().rounded(0.1), [0.0, 0.4, 0.0], 0.5, 4, 0.0),
        (Convex::cylinder(0.5, 0.02).unwrap(), [0.0; 3], 0.01, 4, 0.0),
        (Convex::tapered_cylinder(0.0, 0.5, 1.0).unwrap(), [0.0; 3], 0.5, 4, 0.0),
        (Convex::cylinder(0.3, 1.0).unwrap(), lying, 0.3, 2, 0.3),
        (Convex::capsule(0.3, 1.0).unwrap(), lying, 0.3, 2, 0.3),
        (Convex::sphere(0.3).unwrap(), lying, 0.3, 1, 0.3),
    ] {
        let found = floor.manifold(&shape, &turned(rotation, [1.0, 0.499 + height, 2.0]), 0.0).unwrap();
        assert_eq!(
            (found.normal, found.points().len(), found.rolling_radii),
            (Vec3::Y, count, [0.0, rolling]),
            "{shape:?}"
        );
        assert!(found.points().iter().all(|point| (point.separation + 0.001).abs() < 1e-5), "{found:?}");
        let middle = found.points().iter().map(|point| point.position).sum::<Vec3>() / count as f32;
        assert!(middle.distance(Vec3::new(1.0, 0.4995, 2.0)) < 1e-5, "{found:?}");
    }
}

#[test]
fn parallel_round_things_touch_along_a_line() {
    let (capsule, cylinder) = (Convex::capsule(0.3, 1.0).unwrap(), Convex::cylinder(0.3, 1.0).unwrap());
    let post = Convex::cuboid([0.3 * std::f32::consts::SQRT_2, 1.0, 0.3 * std::f32::consts::SQRT_2]).unwrap();
    let place = at(Vec3::new(1.0, 0.0, 1.0).normalize() * 0.599 + Vec3::Y * 0.4);
    for (first, second) in
        [(&capsule, &capsule), (&cylinder, &cylinder), (&capsule, &cylinder), (&post, &capsule), (&cylinder, &post)]
    {
        let found = first.manifold(second, &place, 0.0).unwrap();
        let mut heights: Vec<f32> = found.points().iter().map(|point| point.position.y).collect();
        heights.sort_by(f32::total_cmp);
        assert!(heights.len() == 2 && (heights[0] + 0.1).abs() < 1e-3 && (heights[1] - 0.5).abs() < 1e-3, "{found:?}");
        assert!(found.normal.distance(Vec3::new(1.0, 0.0, 1.0).normalize()) < 5e-3, "{found:?}");
    }
}

#[test]
fn a_resting_pair_keeps_its_features_while_it_trembles() {
    let corners: Vec<Vec3> =
        (0..8).map(|at| Vec3::new((at & 1) as f32, (at >> 1 & 1) as f32, (at >> 2) as f32) - 0.5).collect();
    let shapes = [
        Convex::cuboid([1.0; 3]).unwrap(),
        Convex::hull(Hull::new(&corners).unwrap()),
        Convex::cylinder(0.5, 1.0).unwrap(),
    ];
    let mut dice = Dice::new(6);
    for (kind, shape) in shapes.iter().enumerate() {
        for (yaw, offset) in [(0.0, 0.0), (0.0, 0.5), (0.6, 0.0), (0.3, 0.23)] {
            let mut features = || {
                let place = turned(
                    direction(&mut dice) * 1e-4 + Vec3::Y * yaw,
                    dice.vector() * 1e-4 + Vec3::new(offset, 0.999, 0.0),
                );
                let found = shape.manifold(shape, &place, 0.0).unwrap();
                let mut features: Vec<u32> = found.points().iter().map(|point| point.feature).collect();
                features.sort_unstable();
                features
            };
            let first = features();
            assert_eq!(first.len(), 4, "kind {kind}, yaw {yaw}, offset {offset}");
            assert!((0..100).all(|_| features() == first), "kind {kind}, yaw {yaw}, offset {offset}");
        }
    }
}

#[test]
fn a_box_that_is_rounded_to_a_ball_a_rod_or_a_plate_touches_only_where_it_is() {
    let mut dice = Dice::new(31);
    for size in [[0.2, 0.2, 0.2], [0.2, 0.2, 0.4], [0.2, 0.200_000_1, 0.4], [0.2, 0.3, 0.4]] {
        let small = Convex::cuboid(size).unwrap().rounded(1.0);
        for large in [Convex::cylinder(3.0, 2.0).unwrap(), Convex::cuboid([6.0, 2.0, 6.0]).unwrap()] {
            for _ in 0..100 {
                let mut place = place(&mut dice, 1.0);
                place.origin.y = 1.005 + small.extent(place.inverse_vector(Vec3::NEG_Y));
                let found = large.manifold(&small, &place, 0.01).unwrap();
                assert!((found.least_separation() - 0.005).abs() < 1e-3, "{size:?}: {found:?}");
                assert!(found.points().iter().all(|point| point.position.distance(place.origin) < 0.5), "{found:?}");
            }
        }
    }
}
