//! Rays, sweeps, overlaps and closest points.

mod brute_force;

use drystone::prelude::*;
use drystone::{HeightfieldDesc, HeightfieldMaterial};

use crate::kit::*;

fn any() -> QueryFilter<'static> {
    QueryFilter::default()
}

fn down(world: &World, x: f32) -> Option<f32> {
    world.cast_ray([x, 5.0, 0.0], Vec3::NEG_Y, f32::INFINITY, any()).map(|hit| hit.distance)
}

#[test]
fn a_world_that_is_never_stepped_is_always_current() {
    let raised = |shape: Shape| Shape::static_compound([shape.desc().position([0.0, 0.5, 0.0])]).unwrap();
    for shape in [cube(1.0), raised(flat_mesh(2)), raised(flat_field(3, 0.5))] {
        let dynamic = shape.volume() > 0.0;
        let bodies = [BodyDesc::fixed(shape.clone()), BodyDesc::kinematic(shape.clone()), BodyDesc::dynamic(shape)];
        for desc in bodies.into_iter().take(2 + usize::from(dynamic)) {
            let (mut world, [body]) = world_of(Settings::default(), [desc]);
            let seen = |world: &World| [down(world, 0.0), down(world, 10.0)];
            assert_eq!(seen(&world), [Some(4.5), None]);
            let saved = world.snapshot();
            world.edit(body).teleport([10.0, 0.0, 0.0], Quat::IDENTITY).unwrap();
            assert_eq!(seen(&world), [None, Some(4.5)]);
            world.restore(&saved);
            assert_eq!(seen(&world), [Some(4.5), None]);
            world.remove_body(body).unwrap();
            assert_eq!(seen(&world), [None, None]);
        }
    }
}

#[test]
fn a_ray_that_starts_inside_hits_at_once_and_directions_need_not_be_unit() {
    let corners = (0..8).map(|corner| [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
    let solids = [
        Shape::sphere(1.0),
        Shape::cuboid([2.0; 3]),
        Shape::convex(corners),
        Shape::capsule(1.0, 2.0),
        Shape::cylinder(1.0, 2.0),
    ];
    for solid in solids {
        let (world, _) = world_of(Settings::default(), [BodyDesc::fixed(solid.unwrap())]);
        let hit = world.cast_ray(Vec3::ZERO, Vec3::X, 9.0, any()).unwrap();
        assert_eq!((hit.distance, hit.inside, hit.normal), (0.0, true, Vec3::NEG_X));
        for length in [1e-30, 1.0, 1e30] {
            assert_near(world.cast_ray([-3.0, 0.0, 0.0], Vec3::X * length, 9.0, any()).unwrap().distance, 2.0, 1e-5);
        }
    }
}

#[test]
fn bad_input_finds_nothing() {
    let (world, _) =
        world_of(Settings::default(), [BodyDesc::fixed(cube(2.0)), BodyDesc::fixed(Shape::plane().unwrap())]);
    let (ball, still) = (sphere(0.5), Quat::IDENTITY);
    let (zero, nan, endless) = (Vec3::ZERO, Vec3::NAN, Vec3::INFINITY);
    let casts =
        [(zero, zero, 1.0), (zero, nan, 1.0), (zero, endless, 1.0), (nan, Vec3::X, 1.0), (-endless, Vec3::X, 1.0)];
    for (origin, direction, reach) in casts.into_iter().chain([(zero, Vec3::X, f32::NAN), (zero, Vec3::X, -1.0)]) {
        assert_eq!(world.cast_ray(origin, direction, reach, any()), None);
        assert_eq!(world.cast_ray_all(origin, direction, reach, any()), []);
        assert_eq!(world.cast_shape(&ball, origin, still, direction, reach, any()), None);
    }
    let crooked = Quat::from_xyzw(0.0, 0.0, 0.0, 0.0);
    assert_eq!(world.cast_shape(&ball, zero, crooked, Vec3::X, 1.0, any()), None);
    assert_eq!([world.closest_point(nan, 9.0, any()), world.closest_point(zero, f32::NAN, any())], [None; 2]);
    let overlaps = [
        world.overlap_shape(&ball, nan, still, any()),
        world.overlap_shape(&ball, zero, crooked, any()),
        world.overlap_point(nan, any()),
        world.overlap_box(nan, Vec3::ONE, any()),
        world.overlap_box(Vec3::ONE, zero, any()),
    ];
    assert!(overlaps.iter().all(Vec::is_empty));
    assert_eq!([world.overlap_box(-endless, endless, any()).len(), world.overlap_box(zero, zero, any()).len()], [2, 2]);
}

#[test]
fn a_ray_in_the_face_of_a_box_or_from_far_away_is_answered_as_by_the_shape() {
    let (world, _) = world_of(Settings::default(), [BodyDesc::fixed(cube(1.0))]);
    let along = |y: f32| world.cast_ray([-2.0, y, 0.0], Vec3::X, 9.0, any()).map(|hit| hit.distance);
    assert_eq!([along(0.499), along(0.5), along(0.501)], [Some(1.5), Some(1.5), None]);
    let (world, _) = world_of(Settings::default(), [BodyDesc::fixed(sphere(0.05))]);
    let hit = world.cast_ray([0.0, 1000.0, 0.0], Vec3::NEG_Y, f32::INFINITY, any()).unwrap();
    assert_near(hit.distance, 999.95, 1e-3);
    assert_at(hit.normal, Vec3::Y, 1e-6);
}

#[test]
fn a_shape_in_touch_with_any_floor_is_blocked_only_downward() {
    let floors = [flat_mesh(20), flat_field(21, 1.0), Shape::plane().unwrap()].map(BodyDesc::fixed);
    for floor in floors.into_iter().chain([floor()]) {
        let (world, _) = world_of(Settings::default(), [floor]);
        let cast =
            |y: f32, direction| world.cast_shape(&cube(1.0), [0.3, y, 0.1], Quat::IDENTITY, direction, 5.0, any());
        assert_eq!([cast(0.5, Vec3::X), cast(0.5, Vec3::Y)], [None; 2]);
        assert_eq!(cast(0.5, Vec3::NEG_Y).map(|hit| (hit.distance, hit.inside)), Some((0.0, false)));
        let sunk = cast(0.499, Vec3::NEG_Y).unwrap();
        assert!(sunk.inside && sunk.distance == 0.0 && sunk.normal.y > 0.9999 && (sunk.depth - 0.001).abs() < 1e-5);
    }
}

#[test]
fn a_filter_leaves_out_by_layer_sensor_body_and_closure_and_ties_go_to_the_lowest_handle() {
    let at = |x: f32| BodyDesc::fixed(cube(1.0)).position([x, 0.0, 0.0]);
    let bodies =
        [at(2.0).sensor(true), at(4.0).layers(2), at(6.0).layers(6).user_data(7), at(8.0).collides_with(0), at(8.0)];
    let (world, handles) = world_of(Settings::default(), bodies);
    let seen = |filter: QueryFilter| {
        let all: Vec<_> =
            world.cast_ray_all(Vec3::ZERO, Vec3::X, 99.0, filter).iter().map(|hit| hit.body.index()).collect();
        let firsts = [
            world.cast_ray(Vec3::ZERO, Vec3::X, 99.0, filter),
            world.cast_shape(&sphere(0.1), Vec3::ZERO, Quat::IDENTITY, Vec3::X, 99.0, filter),
            world.closest_point(Vec3::ZERO, 99.0, filter),
        ];
        assert_eq!(firsts.map(|hit| hit.map(|hit| hit.body.index())), [all.first().copied(); 3]);
        assert!(
            world.overlap_box([0.0; 3], [9.0; 3], filter).iter().map(|hit| hit.body.index()).eq(all.iter().copied())
        );
        all
    };
    assert_eq!(seen(any()), [1, 2, 3, 4]);
    assert_eq!(seen(any().sensors(true)), [0, 1, 2, 3, 4]);
    assert_eq!(seen(any().collides_with(4)), [2]);
    assert_eq!(seen(any().ignores(2)), [3, 4]);
    assert_eq!(seen(any().excluding(&handles[1..4])), [4]);
    assert_eq!(seen(any().only(&|collider| collider.user_data() == 7)), [2]);
}

#[test]
fn a_hit_names_the_child_the_triangle_and_the_material() {
    let field = HeightfieldDesc::new(vec![0.0; 9], [3, 3]).materials(["grass", "ice"].map(HeightfieldMaterial::new));
    let field = Shape::heightfield(field.material_indices([0, 0, 0, 1]).holes([0])).unwrap();
    let row = cubes("staticCompound", 1.0, &[[10.0, 0.0, 0.0], [12.0, 0.0, 0.0]]);
    let mesh = BodyDesc::fixed(flat_mesh(2)).position([20.0, 0.0, 0.0]);
    let (world, _) = world_of(Settings::default(), [BodyDesc::fixed(field), BodyDesc::fixed(row), mesh]);
    let names = |x: f32, z: f32| {
        let hits = [
            world.cast_ray([x, 2.0, z], Vec3::NEG_Y, 9.0, any()),
            world.cast_shape(&sphere(0.1), [x, 2.0, z], Quat::IDENTITY, Vec3::NEG_Y, 9.0, any()),
            world.closest_point([x, 0.6, z], 0.601, any()),
        ];
        let names =
            hits.map(|hit| hit.map(|hit| (hit.sub_shape.index, hit.sub_shape.user_data, hit.triangle, hit.material)));
        assert_eq!(names, [names[0]; 3]);
        names[0]
    };
    assert_eq!(names(0.8, 0.7), Some((0, 0, Some(7), Some(1))));
    assert_eq!(names(-0.5, -0.5), None);
    assert_eq!(names(12.0, 0.0), Some((1, 101, None, None)));
    assert_eq!(names(19.2, 0.2), Some((0, 0, Some(4), None)));
    assert_eq!(world.overlap_point([12.0, 0.0, 0.0], any())[0].sub_shape.index, 1);
}

#[test]
fn the_double_forms_keep_their_precision_far_from_the_origin() {
    let far = DVec3::new(1e9, -3e8, 7e8) + 0.123;
    let (world, _) = world_of(Settings::default(), [BodyDesc::fixed(cube(0.1)).position_f64(far)]);
    let (above, beside, ball, still) =
        (far + DVec3::Y, far + DVec3::new(0.051, 1.0, 0.0), sphere(0.01), Quat::IDENTITY);
    let hits = [
        (world.cast_ray_f64(above, Vec3::NEG_Y, 2.0, any()), 0.95),
        (world.cast_ray_all_f64(above, Vec3::NEG_Y, 2.0, any()).pop(), 0.95),
        (world.cast_shape_f64(&ball, above, still, Vec3::NEG_Y, 2.0, any()), 0.94),
        (world.closest_point_f64(above, 2.0, any()), 0.95),
    ];
    for (hit, distance) in hits {
        assert_near(hit.unwrap().distance, distance, 1e-5);
        assert_at((hit.unwrap().point_f64 - far).as_vec3(), [0.0, 0.05, 0.0], 1e-5);
    }
    assert_eq!(world.cast_ray_f64(beside, Vec3::NEG_Y, 2.0, any()), None);
    for (gap, count) in [(-0.001, 1), (0.001, 0)] {
        let point = far + DVec3::X * (0.05 + gap);
        assert_eq!(world.overlap_point_f64(point, any()).len(), count);
        assert_eq!(world.overlap_box_f64(point, point + 1.0, any()).len(), count);
        assert_eq!(world.overlap_shape_f64(&ball, point + DVec3::X * 0.01, still, any()).len(), count);
    }
}

#[test]
fn queries_from_many_threads_agree_and_change_nothing() {
    let (dice, mut world) = (&mut Dice(4), World::new());
    world.add_body(floor()).unwrap();
    for _ in 0..400 {
        world.add_body(ball(dice.vector(12.0) + Vec3::Y * 13.0).velocity(dice.vector(5.0))).unwrap();
    }
    let mut unasked = world.clone();
    for _ in 0..20 {
        world.run(3);
        unasked.run(3);
        let rays: Vec<_> = (0..50).map(|_| (dice.vector(12.0), dice.vector(1.0))).collect();
        let cast =
            |world: &World| rays.iter().map(|&(from, way)| world.cast_ray(from, way, 99.0, any())).collect::<Vec<_>>();
        let answers = std::thread::scope(|scope| {
            [(); 4].map(|()| scope.spawn(|| cast(&world))).map(|thread| thread.join().unwrap())
        });
        let afresh = cast(&unasked.clone());
        assert!(answers.iter().all(|answer| *answer == afresh));
    }
    assert_eq!(world.state_hash(), unasked.state_hash());
}

#[test]
fn a_mesh_with_slivers_and_repeats_takes_a_ray_and_holds_a_ball() {
    let quad = [[-5.0, -5.0], [-5.0, 5.0], [5.0, -5.0], [5.0, -5.0], [-5.0, 5.0], [5.0, 5.0]];
    let flaws = [[0.0, 0.0], [1.0, 1.0], [2.0, 2.0], [0.0, -1.0], [0.0, 1.0], [1e-7, 0.0]];
    let repeats = [[0.9, 0.9], [0.9, 1.2], [1.2, 0.9]].repeat(10_000);
    let flawed = ShapeDesc::triangles(quad.into_iter().chain(flaws).chain(repeats).map(|[x, z]| [x, 0.0, z]));
    let (mut world, _) = world_of(Settings::default(), [BodyDesc::fixed(flawed.build().unwrap())]);
    assert_near(world.cast_ray([1.0, 5.0, 1.0], Vec3::NEG_Y, 9.0, any()).unwrap().distance, 5.0, 1e-5);
    let dropped = world.add_body(ball([1.0, 2.0, 1.0])).unwrap();
    world.run(120);
    assert_at(world.get(dropped).position(), [1.0, 0.5, 1.0], 0.005);
}
