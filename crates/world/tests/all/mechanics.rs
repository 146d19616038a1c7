//! Scenes whose outcome mechanics gives, on default settings.

use drystone::prelude::*;
use drystone_geom::math::rotate;

use crate::kit::*;

#[test]
fn a_dropped_body_falls_freely() {
    let (mut world, [stone]) = world_of(Settings::default(), [ball(Vec3::ZERO)]);
    world.run(90);
    assert_near(world.get(stone).velocity().y, -1.5 * G, 0.01);
    assert_near(world.get(stone).position().y, -0.5 * G * 1.5 * 1.5, 0.05);
}

#[test]
fn a_spin_about_the_middle_axis_flips_and_keeps_its_angular_momentum() {
    let book = BodyDesc::dynamic(cuboid(0.5, 1.0, 2.0)).mass(12.0).angular_velocity([0.04, 6.0, 0.0]);
    let (mut world, [book]) = world_of(weightless(), [book]);
    let moments = Vec3::new(5.0, 4.25, 1.25);
    let start = moments * Vec3::new(0.04, 6.0, 0.0);
    let states = world.track(book, 600, |body| (body.rotation(), body.angular_velocity()));
    for &(rotation, spin) in &states {
        assert_at(rotate(rotation, moments * rotate(rotation.conjugate(), spin)), start, 0.02 * start.length());
    }
    assert!(lowest(states.iter().map(|&(rotation, _)| rotate(rotation, Vec3::Y).y)) < -0.9);
}

#[test]
fn a_compound_spins_about_its_centre_of_mass() {
    let pair = cubes("compound", 1.0, &[[0.0, 0.0, 1.0], [0.0, 0.0, 4.0]]);
    let spin = [0.0, std::f32::consts::PI, 0.0];
    let (mut world, [pair]) = world_of(weightless(), [BodyDesc::dynamic(pair).angular_velocity(spin)]);
    let poses = world.track(pair, 600, |body| body.pose());
    poses.iter().for_each(|pose| assert_at(pose.transform_point([0.0, 0.0, 2.5]), [0.0, 0.0, 2.5], 1e-3));
    assert_at(poses[59].position, [0.0, 0.0, 5.0], 0.02);
}

#[test]
fn friction_stops_a_slide_in_the_same_distance_in_any_direction() {
    for degrees in [0.0, 17.0, 45.0, 120.0] {
        let along = rotate(turn(Vec3::Y, degrees), Vec3::X);
        let tile = BodyDesc::dynamic(cuboid(1.0, 0.2, 1.0)).position([0.0, 0.1, 0.0]).velocity(along * 4.0);
        let (mut world, [_, tile]) = world_of(Settings::default(), [floor(), tile]);
        world.run(100);
        let end = world.get(tile).position();
        assert_near(end.dot(along), 16.0 / (2.0 * 0.5 * G), 0.05);
        assert_near(end.dot(along.cross(Vec3::Y)), 0.0, 0.01);
    }
}

/// Level ground with gravity tilted so that +X is downhill. Also gives the pull down the slope and into it.
fn on_slope(degrees: f32, body: BodyDesc) -> (World, BodyHandle, f32, f32) {
    let gravity = rotate(turn(Vec3::Z, degrees), Vec3::NEG_Y) * G;
    let (world, [_, body]) = world_of(sleepless().gravity(gravity), [floor(), body]);
    (world, body, gravity.x, -gravity.y)
}

#[test]
fn a_slope_holds_below_the_friction_angle_and_slips_above_it() {
    let tile = || BodyDesc::dynamic(cuboid(1.0, 0.2, 1.0)).position([0.0, 0.1, 0.0]);
    let (mut world, held, ..) = on_slope(25.0, tile());
    assert!(highest(world.track(held, 600, |body| body.position().x.abs())) < 0.002);

    let (mut world, sliding, down, into) = on_slope(32.0, tile());
    world.run(120);
    assert_near(world.get(sliding).velocity().x, 2.0 * (down - 0.5 * into), 0.06);
}

#[test]
fn round_bodies_roll_downhill_by_their_inertia() {
    let log = BodyDesc::dynamic(Shape::cylinder(0.5, 1.5).unwrap()).rotation(turn(Vec3::X, 90.0));
    for (body, share) in [(ball(Vec3::ZERO), 5.0 / 7.0), (log, 2.0 / 3.0)] {
        let (mut world, body, down, _) = on_slope(12.0, body.position([0.0, 0.5, 0.0]));
        world.run(120);
        assert_near(world.get(body).velocity().x, 2.0 * down * share, 0.045);
    }
}

#[test]
fn a_bounce_keeps_the_square_of_restitution_of_its_height() {
    for restitution in [0.35, 0.6, 0.8] {
        for drop in [1.9, 1.95, 2.0] {
            let dropped = ball([0.0, 0.5 + drop, 0.0]).restitution(restitution);
            let (mut world, [_, dropped]) = world_of(Settings::default(), [floor(), dropped]);
            world.run(41);
            let peak = highest(world.track(dropped, 60, |body| body.position().y)) - 0.5;
            assert_near(peak, restitution * restitution * drop, 0.05);
        }
    }
}

#[test]
fn an_elastic_ball_keeps_its_height() {
    let (mut world, [_, elastic]) = world_of(Settings::default(), [floor(), ball([0.0, 2.0, 0.0]).restitution(1.0)]);
    world.run(1400);
    let heights = world.track(elastic, 80, |body| body.position().y);
    assert_near(highest(heights.iter().copied()), 2.0, 0.075);
    assert!(lowest(heights) < 0.7);
}

#[test]
fn an_elastic_collision_keeps_momentum_and_energy() {
    let balls = [ball([-2.0, 0.0, 0.0]).mass(4.0).velocity([5.0, 0.0, 0.0]), ball(Vec3::X)];
    let (mut world, [heavy, light]) = world_of(weightless().restitution(1.0), balls);
    world.run(60);
    assert_at(world.get(heavy).velocity(), [3.0, 0.0, 0.0], 0.03);
    assert_at(world.get(light).velocity(), [8.0, 0.0, 0.0], 0.08);
}

#[test]
fn every_shape_falls_asleep_at_its_own_height_on_every_ground() {
    let octahedron =
        shape(r#"{"type": "convex", "points": [0.6,0,0, -0.6,0,0, 0,0.6,0, 0,-0.6,0, 0,0,0.6, 0,0,-0.6]}"#);
    let drops = [
        (cube(0.8), 0.4, 7.0),
        (sphere(0.4), 0.4, 0.0),
        (Shape::capsule(0.25, 1.0).unwrap(), 0.25, 90.0),
        (Shape::cylinder(0.4, 0.02).unwrap(), 0.01, 0.0),
        (Shape::cylinder(0.4, 0.9).unwrap(), 0.45, 0.0),
        (octahedron, 0.6 / 3f32.sqrt(), 35.0),
    ];
    let others = [flat_mesh(30), flat_field(32, 1.0), shape(r#"{"type": "plane"}"#)].map(BodyDesc::fixed);
    for (index, ground) in [floor()].into_iter().chain(others).enumerate() {
        let (mut world, _) = world_of(Settings::default(), [ground]);
        let mut expected = Vec::new();
        for (place, (shape, height, tilt)) in drops.iter().enumerate() {
            let body = BodyDesc::dynamic(shape).position([3.3 * place as f32 - 8.0, 0.8, 0.3]);
            expected.push((world.add_body(body.rotation(turn([1.0, 0.0, 0.4], *tilt))).unwrap(), *height));
        }
        world.run(420);
        for (body, height) in expected {
            assert_near(world.get(body).position().y, height, 0.006);
            assert!(world.get(body).is_asleep(), "{body:?} on ground {index}");
        }
    }
}

#[test]
fn a_stack_stands_on_ground_of_any_width() {
    for width in [10.0, 200.0, 10_000.0] {
        let (low, high) = (-width / 2.0, width / 2.0);
        let corners = [(low, low), (low, high), (high, low), (high, low), (low, high), (high, high)];
        let slab = BodyDesc::fixed(cuboid(width, 0.2, width)).position([0.0, -0.1, 0.0]);
        for ground in [slab, BodyDesc::fixed(mesh(&corners.map(|(x, z)| [x, 0.0, z])))] {
            let drum = BodyDesc::dynamic(Shape::cylinder(0.5, 1.0).unwrap()).position([-3.0, 0.5, 3.1]);
            let [bottom, middle, top] = [0.5, 1.5, 2.5].map(|y| block([2.7, y, -1.3]));
            let (mut world, [_, drum, _, _, top]) = world_of(sleepless(), [ground, drum, bottom, middle, top]);
            world.track(top, 600, |body| assert_at(body.position(), [2.7, 2.5, -1.3], 0.01));
            assert_at(world.get(drum).position(), [-3.0, 0.5, 3.1], 0.005);
        }
    }
}

#[test]
fn slivers_and_repeated_triangles_do_not_disturb_a_ball() {
    let mut vertices =
        [(-5, -5), (-5, 5), (5, -5), (5, -5), (-5, 5), (5, 5)].map(|(x, z)| [x as f32, 0.0, z as f32]).to_vec();
    vertices.extend([[1.0, 0.0, 1.0], [2.0, 0.0, 2.0], [3.0, 0.0, 3.0]]);
    vertices.extend([[0.0, 0.0, 0.0], [0.0, 0.0, 1e-7], [2.0, 0.0, 0.0]]);
    vertices.extend([[0.9, 0.0, 0.9], [0.9, 0.0, 1.2], [1.2, 0.0, 0.9]].repeat(10_000));
    let (mut world, [ground, dropped]) =
        world_of(Settings::default(), [BodyDesc::fixed(mesh(&vertices)), ball([1.0, 2.0, 1.0])]);
    world.run(180);
    assert_at(world.get(dropped).position(), [1.0, 0.5, 1.0], 0.005);
    assert_eq!(world.warnings()[0].body, Some(ground));
}

#[test]
fn a_world_far_from_the_origin_behaves_as_one_near_it() {
    for distance in [5e3, 3e7] {
        let home = DVec3::new(distance, 0.0, -distance);
        let place = |body: BodyDesc| body.clone().position_f64(body.position + home);
        let crawler = ball([0.0, 20.0, 0.0]).gravity_scale(0.0).velocity([0.1, 0.0, 0.0]);
        let [bottom, middle, top] = [0.5, 1.5, 2.5].map(|y| block([0.0, y, 0.0]));
        let (mut world, [.., top, crawler]) = world_of(sleepless(), [floor(), bottom, middle, top, crawler].map(place));
        world.run(600);
        assert_at((world.get(top).position_f64() - home).as_vec3(), [0.0, 2.5, 0.0], 0.01);
        assert_at((world.get(crawler).position_f64() - home).as_vec3(), [1.0, 20.0, 0.0], 1e-3);
    }
}

#[test]
fn a_weighted_ball_rights_itself() {
    let toy =
        r#"{"type": "offsetCenterOfMass", "child": {"type": "sphere", "radius": 0.5}, "centerOfMass": [0, -0.3, 0]}"#;
    let toy = BodyDesc::dynamic(shape(toy)).position([0.0, 0.5, 0.0]).rotation(turn(Vec3::X, 110.0));
    let (mut world, [_, toy]) = world_of(Settings::default(), [floor(), toy]);
    assert!(highest(world.track(toy, 180, |body| rotate(body.rotation(), Vec3::Y).y)) > 0.99);
}

#[test]
fn nothing_trips_on_the_inner_edges_of_level_ground() {
    let movers = [(sphere(0.2), 0.2), (cube(0.8), 0.4), (Shape::cylinder(0.3, 0.6).unwrap(), 0.3)];
    for ground in [flat_mesh(30), flat_field(200, 0.125)] {
        for (shape, height) in &movers {
            let mover = BodyDesc::dynamic(shape).position([-9.0, *height, 4.0]).velocity([6.0, 0.0, -2.5]);
            let (mut world, [_, mover]) =
                world_of(Settings::default().friction(0.0), [BodyDesc::fixed(&ground), mover]);
            world.run(20);
            assert!(highest(world.track(mover, 160, |body| body.velocity().y.abs())) < 0.02);
            assert_at(world.get(mover).position(), [9.0, *height, -3.5], 0.05);
        }
    }
}

#[test]
fn a_low_kerb_stops_a_sliding_tile() {
    let kerb = BodyDesc::fixed(cuboid(2.0, 1.0, 4.0)).position([4.0, -0.45, 0.0]);
    let tile = BodyDesc::dynamic(cuboid(1.0, 0.1, 1.0)).position([0.0, 0.05, 0.0]).velocity([2.5, 0.0, 0.0]);
    let (mut world, [.., tile]) = world_of(Settings::default().friction(0.0), [floor(), kerb, tile]);
    assert_near(highest(world.track(tile, 150, |body| body.position().x)), 2.5, 0.05);
}

#[test]
fn a_thin_slab_lands_on_a_mesh_without_passing_through() {
    let slab =
        BodyDesc::dynamic(cuboid(2.0, 0.05, 1.5)).position([0.4, 14.0, -0.2]).rotation(turn([1.0, 0.0, 0.5], 35.0));
    let (mut world, [_, slab]) = world_of(Settings::default(), [BodyDesc::fixed(flat_mesh(30)), slab]);
    assert!(lowest(world.track(slab, 600, |body| body.position().y)) > 0.0);
    assert_near(world.get(slab).position().y, 0.025, 0.006);
}

#[test]
fn fast_bodies_stop_at_a_thin_static_or_kinematic_wall() {
    for kind in [BodyKind::Static, BodyKind::Kinematic] {
        for shape in [sphere(0.05), cube(0.1), Shape::capsule(0.05, 0.2).unwrap()] {
            let wall = BodyDesc::new(kind).shape(cuboid(0.02, 20.0, 20.0));
            let shot = BodyDesc::dynamic(shape).position([-7.0, 0.0, 0.0]).velocity([300.0, 0.0, 0.0]);
            let (mut world, [_, shot]) = world_of(weightless(), [wall, shot]);
            assert_near(highest(world.track(shot, 10, |body| body.position().x)), -0.06, 0.02);
        }
    }
}

#[test]
fn bullets_hit_dynamic_bodies_and_each_other() {
    let bullet = |x: f32, speed: f32| {
        BodyDesc::dynamic(sphere(0.1)).mass(1.0).position([x, 0.0, 0.0]).velocity([speed, 0.0, 0.0]).bullet(true)
    };
    let plate = BodyDesc::dynamic(cuboid(0.02, 2.0, 2.0)).mass(1.0);
    for (target, shared_speed) in [(plate, 60.0), (bullet(4.7, -120.0), 0.0)] {
        let (mut world, [shot, target]) = world_of(weightless(), [bullet(-4.7, 120.0), target]);
        world.run(10);
        assert!(world.get(shot).position().x < world.get(target).position().x);
        assert_near(world.get(shot).velocity().x, shared_speed, 0.5);
    }
}
