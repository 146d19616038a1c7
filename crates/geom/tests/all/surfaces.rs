//! Queries of meshes and heightfields against a scan of their triangles.

use drystone_geom::math::{self, Bounded};
use drystone_geom::{Convex, Heightfield, Pose, Transform, Triangle, cast_shape, closest_point};
use glam::Vec3;

use crate::dice::Dice;
use crate::trimesh::mesh_of;

const EXTENT: Vec3 = Vec3::new(12.0, 3.0, 12.0);

fn rough_field(dice: &mut Dice) -> Heightfield {
    let (columns, rows) = (2 + dice.below(70), 2 + dice.below(20));
    let heights: Vec<_> =
        (0..columns * rows).map(|at| libm::sinf((at % columns) as f32 * 0.3) + 0.3 * dice.signed()).collect();
    let scale = Vec3::new(24.0 / columns as f32, 1.0, 20.0 / rows as f32).copysign(dice.vector());
    let holes: Vec<_> = (0..columns / 8).map(|_| dice.below((columns - 1) * (rows - 1)) as u32).collect();
    Heightfield::new(columns, rows, &heights, scale).unwrap().with_holes(&holes).unwrap()
}

macro_rules! against_a_scan {
    ($surface:expr, $dice:expr) => {{
        let (surface, dice) = ($surface, &mut *$dice);
        surface.validate().unwrap();
        let mut all: Vec<Triangle> = surface.triangles().collect();
        all.sort_by_key(|triangle| triangle.id);
        for round in 0..60 {
            let (bounds, mut found) = (dice.bounds(EXTENT, [1.0, 25.0][round % 2]), Vec::new());
            surface.for_each_triangle(&bounds, |triangle| found.push(*triangle));
            found.sort_by_key(|triangle| triangle.id);
            assert!(found.iter().all(|triangle| triangle.bounds().overlaps(&bounds.grown(1e-4))));
            found.retain(|triangle| triangle.bounds().overlaps(&bounds));
            assert!(found.iter().eq(all.iter().filter(|triangle| triangle.bounds().overlaps(&bounds))));

            let ray = dice.ray(EXTENT);
            let hits = all.iter().filter_map(|triangle| triangle.cast_ray(&ray));
            assert_eq!(surface.cast_ray(&ray), hits.min_by(|a, b| a.distance.total_cmp(&b.distance)), "{ray:?}");

            let point = ray.origin;
            let expected = all.iter().map(|triangle| closest_point(triangle, point).distance(point));
            let (nearest, _) = surface.closest_point(point, f32::INFINITY).unwrap();
            assert!((nearest.distance(point) - expected.fold(f32::INFINITY, Bounded::at_most)).abs() < 1e-4);

            let mover = [Convex::sphere(0.4), Convex::capsule(0.2, 0.8), Convex::cuboid([0.5, 1.0, 0.2])];
            let mover = mover[round % 3].as_ref().unwrap();
            let start = Transform::from(Pose::new(point, math::from_rotation_vector(dice.vector() * 2.0)));
            let hits = all.iter().filter_map(|triangle| {
                let hit = cast_shape(triangle, mover, &start, ray.direction, ray.maximum_distance)?;
                (hit.normal.dot(triangle.normal()) >= -1e-4).then_some(hit)
            });
            let expected = hits.min_by(|a, b| a.distance.total_cmp(&b.distance).then(b.depth.total_cmp(&a.depth)));
            match (surface.cast_shape(mover, &start, ray.direction, ray.maximum_distance), expected) {
                (Some((hit, triangle)), Some(expected)) => {
                    assert!((hit.distance - expected.distance).abs() < 1e-3, "{hit:?} is not {expected:?}");
                    assert!((hit.depth - expected.depth).abs() < 1e-3, "{hit:?} is not {expected:?}");
                    assert!(triangle.closest_point(hit.point).distance(hit.point) < 1e-3);
                }
                (hit, expected) => assert_eq!(hit.map(|hit| hit.0), expected),
            }
        }
    }};
}

#[test]
fn queries_of_heightfields_and_meshes_find_what_a_scan_finds() {
    for seed in 0..12 {
        let dice = &mut Dice::new(seed);
        let field = rough_field(dice);
        against_a_scan!(&field, dice);
        let mesh = mesh_of(&field);
        against_a_scan!(&mesh, dice);
        for _ in 0..100 {
            let bounds = dice.bounds(EXTENT, 5.0).grown(0.0123);
            let (cuboid, place) =
                (Convex::cuboid(bounds.size()).unwrap(), Pose::new(bounds.center(), glam::Quat::IDENTITY).into());
            let expected = mesh.triangles().any(|triangle| drystone_geom::intersects(&triangle, &cuboid, &place));
            assert_eq!(mesh.overlaps_box(&bounds), expected, "{bounds:?}");
        }
    }
}

#[test]
fn a_shape_in_touch_slides_over_inner_edges_and_is_blocked_only_downward() {
    let field = Heightfield::new(9, 9, &[0.0; 81], Vec3::ONE).unwrap();
    let mesh = mesh_of(&field);
    for mover in [Convex::cuboid([1.0; 3]).unwrap(), Convex::sphere(0.5).unwrap()] {
        let cast = |height: f32, direction: Vec3| {
            let start = Transform { origin: Vec3::new(-3.0, height, 0.2), ..Transform::IDENTITY };
            let hits =
                [field.cast_shape(&mover, &start, direction, 6.0), mesh.cast_shape(&mover, &start, direction, 6.0)];
            hits.map(|hit| hit.map(|(hit, _)| (hit.distance, (hit.depth * 1e4).round(), hit.normal.y > 0.9999)))
        };
        assert_eq!([cast(0.5, Vec3::X), cast(0.5, Vec3::Y), cast(-2.0, Vec3::Y)], [[None; 2]; 3]);
        assert_eq!(cast(0.5, Vec3::NEG_Y), [Some((0.0, 0.0, true)); 2]);
        assert_eq!(cast(0.499, Vec3::NEG_Y), [Some((0.0, 10.0, true)); 2]);
    }
}

#[test]
fn the_quick_sweep_of_a_ball_agrees_with_the_general_one() {
    let targets = [
        Convex::cuboid([2.0, 1.0, 3.0]),
        Convex::cuboid([1000.0, 1.0, 1000.0]),
        Convex::cuboid([2.0; 3]).map(|cube| cube.rounded(0.3)),
        Convex::sphere(1.0),
        Convex::capsule(0.5, 2.0),
        Convex::tapered_capsule(0.3, 0.9, 2.0),
        Convex::tapered_cylinder(0.0, 1.0, 2.0),
    ];
    let (ball, dice, mut hits) = (Convex::sphere(0.37).unwrap(), &mut Dice::new(1), 0);
    for target in targets.map(Result::unwrap) {
        for _ in 0..1000 {
            let ray = dice.ray(Vec3::splat(3.1));
            let start = Transform { origin: ray.origin, ..Transform::IDENTITY };
            let quick = target.cast_shape(&ball, &start, ray.direction, ray.maximum_distance);
            match (quick, cast_shape(&target, &ball, &start, ray.direction, ray.maximum_distance)) {
                (Some(quick), Some(general)) => {
                    hits += 1;
                    let along_normal = (quick.distance - general.distance) * quick.normal.dot(ray.direction);
                    assert!(
                        along_normal.abs() < 1e-4 && (quick.depth - general.depth).abs() < 2e-3,
                        "{quick:?} {general:?}"
                    );
                    assert!(quick.depth > 0.0 || quick.point.distance(general.point) < 0.01, "{quick:?} {general:?}");
                }
                (quick, general) => assert_eq!(quick, general),
            }
        }
    }
    assert!(hits > 1000);
}
