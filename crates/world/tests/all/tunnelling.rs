//! Nothing passes through a thin wall, and the means to that have no side effects.

use drystone::prelude::*;

use crate::kit::*;
use crate::solids::*;

/// Thin ground whose top is y = 0.
fn sheet(kind: usize) -> BodyDesc {
    match kind % 4 {
        0 => BodyDesc::fixed(cuboid(400.0, 0.002, 400.0)).position([0.0, -0.001, 0.0]),
        1 => BodyDesc::fixed(mesh(&[[-400.0, 0.0, -400.0], [0.0, 0.0, 400.0], [400.0, 0.0, -400.0]])),
        2 => BodyDesc::fixed(flat_field(129, 1.0)),
        _ => BodyDesc::fixed(Shape::cylinder(200.0, 0.002).unwrap()).position([0.0, -0.001, 0.0]),
    }
}

#[test]
fn no_shape_passes_through_thin_ground_however_fast_or_spinning() {
    let (mut dice, mut faults) = (Dice(4), Vec::new());
    let sheets = [0, 1, 2, 3].map(sheet);
    for round in 0..60 * (KINDS + 2) {
        let size = [0.02, 0.2, 1.0][dice.below(3)];
        let shape = match round % (KINDS + 2) {
            KINDS => cuboid(2.0 * size, 0.03 * size, 0.5 * size),
            8 => Shape::capsule(0.02 * size, 2.0 * size).unwrap(),
            kind => solid(&mut dice, kind, size).0,
        };
        let velocity = dice.vector(0.2).with_y(-1.0) * [10.0, 60.0, 300.0][dice.below(3)];
        let spin = dice.vector(1.0) * [0.0, 10.0, 80.0][dice.below(3)];
        let shot = BodyDesc::dynamic(shape)
            .position(dice.vector(1.0).with_y(dice.between(2.0, 3.0)))
            .rotation(dice.rotation());
        let ground = dice.below(4);
        let (mut world, body) = world_with(
            Settings::default(),
            vec![sheets[ground].clone()],
            shot.velocity(velocity).angular_velocity(spin),
        );
        let heights = world.track(body, 25, |body| body.center_of_mass());
        let least = lowest(heights.iter().filter(|at| at.abs().max_element() < 60.0).map(|at| at.y));
        if least < -0.002 {
            faults.push(format!(
                "round {round} (kind {}, ground {ground}, size {size}, {velocity}, {spin}): {least}",
                round % (KINDS + 2)
            ));
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn nothing_escapes_from_a_closed_mesh() {
    let (mut dice, mut faults) = (Dice(5), Vec::new());
    let drawn = Shape::convex((0..40).map(|_| dice.vector(1.0).normalize() * 3.0)).unwrap().mesh();
    let room =
        Shape::trimesh(drawn.vertices.iter().copied(), drawn.indices.iter().map(|&[a, b, c]| [a, c, b])).unwrap();
    for round in 0..100 * KINDS {
        let size = dice.between(0.05, 0.6);
        let shot =
            BodyDesc::dynamic(solid(&mut dice, round, size).0).rotation(dice.rotation()).velocity(dice.vector(100.0));
        let (mut world, body) =
            world_with(Settings::default().restitution(0.7), vec![BodyDesc::fixed(room.clone())], shot);
        if highest(world.track(body, 90, |body| body.position().length())) > 3.0 {
            faults.push(format!("round {round}"));
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn a_fast_slider_loses_no_time_on_flush_tiles() {
    for ground in 0..GROUNDS {
        let slider = BodyDesc::dynamic(sphere(0.1)).position([0.0, 0.1, 0.0]).velocity([50.0, 0.0, 0.0]);
        let (mut world, body) = world_with(Settings::default().friction(0.0), paving(ground, 1.0, 1.0, 60), slider);
        for pair in world.track(body, 60, |body| body.position().x).windows(2) {
            assert_near(pair[1] - pair[0], 50.0 / 60.0, 0.008);
        }
    }
}

fn shot_and_wall() -> (BodyDesc, BodyDesc) {
    let shot = BodyDesc::dynamic(sphere(0.05)).position([-5.0, 0.0, 0.0]).velocity([200.0, 0.0, 0.0]);
    (shot, BodyDesc::fixed(cuboid(0.02, 20.0, 20.0)))
}

#[test]
fn a_shot_passes_a_wall_that_its_filter_ignores() {
    let (shot, wall) = shot_and_wall();
    let (mut world, [shot, _]) =
        world_of(weightless(), [shot.filter(Filter::default().ignores(2)), wall.filter(Filter::default().layers(2))]);
    world.run(6);
    assert_at(world.get(shot).position(), [15.0, 0.0, 0.0], 1e-3);
    assert_at(world.get(shot).velocity(), [200.0, 0.0, 0.0], 1e-3);
}

#[test]
fn a_shot_that_a_wall_stops_does_not_trip_a_sensor_behind_it() {
    let (shot, wall) = shot_and_wall();
    let sensor = BodyDesc::fixed(cuboid(0.8, 20.0, 20.0)).position([0.6, 0.0, 0.0]).sensor(true);
    let (mut world, [shot, ..]) = world_of(weightless(), [shot, wall, sensor]);
    for _ in 0..10 {
        world.step();
        assert!(!world.events().iter().any(|event| matches!(event.kind, EventKind::SensorEnter { .. })));
    }
    assert_near(world.get(shot).position().x, -0.06, 0.005);
}

#[test]
fn a_rod_that_spins_about_its_length_gains_no_height_from_being_stopped() {
    for shape in [Shape::cylinder(0.02, 2.0), Shape::capsule(0.02, 2.0)] {
        let lying = turn(Vec3::Z, 85.943_67);
        let rod = BodyDesc::dynamic(shape.unwrap()).position([0.0, 1.5, 0.0]).rotation(lying);
        let spin = drystone_geom::math::rotate(lying, Vec3::Y * 100.0);
        let (mut world, [_, rod]) = world_of(Settings::default(), [sheet(0), rod.angular_velocity(spin)]);
        let mut height = |_| {
            world.step();
            world.body(rod).unwrap().position().y
        };
        assert!(lowest((0..40).map(&mut height)) < 0.2, "it has landed");
        assert!(highest((0..200).map(&mut height)) < 0.5);
    }
}

#[test]
fn thin_sticks_that_bounce_on_one_another_gain_no_energy() {
    let (mut dice, mut faults) = (Dice(21), Vec::new());
    for round in 0..40 {
        let (size, mut world) = ([Vec3::new(0.03, 2.0, 0.03), Vec3::new(1.5, 0.01, 0.05)][round % 2], World::new());
        world.add_body(floor()).unwrap();
        let stick = |level: usize| {
            let place = dice.vector(0.2).with_y(1.5 + 2.2 * level as f32);
            let stick = BodyDesc::dynamic(Shape::cuboid(size).unwrap()).position(place).rotation(dice.rotation());
            world.add_body(stick.restitution(0.5)).unwrap()
        };
        let sticks: Vec<_> = (0..6).map(stick).collect();
        let moments = (Vec3::splat(size.length_squared()) - size * size) / 12.0;
        let energy = |world: &World| {
            let for_each_kilogram = |body: BodyRef<'_>| {
                let spin = drystone_geom::math::rotate(body.rotation().conjugate(), body.angular_velocity());
                9.81 * body.position().y + 0.5 * (body.velocity().length_squared() + moments.dot(spin * spin))
            };
            sticks.iter().map(|&stick| for_each_kilogram(world.get(stick))).sum::<f32>()
        };
        let start = energy(&world);
        let most = highest((0..180).map(|_| {
            world.step();
            energy(&world)
        }));
        if most > 1.01 * start {
            faults.push(format!("round {round}: {most} from {start}"));
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn coins_that_skid_and_spin_over_bumpy_ground_stay_on_it() {
    let line = |at: usize| 0.25 * (at as f32 - 99.5);
    let heights = (0..200 * 200).map(|at| 0.03 * libm::sinf(3.0 * line(at % 200)) * libm::cosf(2.0 * line(at / 200)));
    let bumps = drystone::HeightfieldDesc::new(heights.collect::<Vec<_>>(), [200; 2]).scale([0.25, 1.0, 0.25]);
    let (mut world, mut dice) = (World::new(), Dice(22));
    world.add_body(BodyDesc::fixed(Shape::heightfield(bumps).unwrap())).unwrap();
    let throw = |round: usize| {
        let coin = BodyDesc::dynamic(Shape::cylinder(0.012, 0.002).unwrap()).position(dice.vector(12.0).with_y(0.1));
        let spin = dice.vector([0.0, 100.0][round % 2]);
        world.add_body(coin.rotation(dice.rotation()).velocity(dice.vector(4.0)).angular_velocity(spin)).unwrap()
    };
    let coins: Vec<_> = (0..300).map(throw).collect();
    world.run(240);
    assert!(lowest(coins.iter().map(|&coin| world.get(coin).position().y)) > -0.031);
    assert!(
        lowest(coins.iter().map(|&coin| world.get(coin).velocity().y)) > -2.0,
        "one is stuck, and falls on the spot"
    );
}

#[test]
fn a_coin_that_is_buried_to_its_middle_beside_a_valley_or_a_ridge_comes_out() {
    for round in 0..8 {
        let (slope, lean, x) = ([0.1, -0.1][round % 2], [60.0, -60.0][round / 2 % 2], [0.003, -0.003][round / 4]);
        let (fold, sides) = ([[0.0, 0.0, -1.0], [0.0, 0.0, 1.0]], [[-1.0, slope, 0.0], [1.0, slope, 0.0]]);
        let ground = BodyDesc::fixed(mesh(&[fold[0], sides[0], fold[1], fold[0], fold[1], sides[1]]));
        let coin = BodyDesc::dynamic(Shape::cylinder(0.012, 0.002).unwrap()).position([x, 0.003 * slope + 5e-5, 0.0]);
        let (mut world, [_, coin]) = world_of(Settings::default(), [ground, coin.rotation(turn(Vec3::Z, lean))]);
        world.run(60);
        let (place, speed) = (world.get(coin).position(), world.get(coin).velocity().length());
        assert!(place.y - slope * place.x.abs() > 0.0007 && speed < 0.1, "round {round}: {place}, {speed}");
    }
}

/// Five turns about Y of a blade 1 mm thick, whose top rises past +X when it turns forward.
fn screw(pitch: f32) -> Shape {
    let corner = |step: usize, radius: f32, down: f32| {
        let (sine, cosine) = libm::sincosf(std::f32::consts::TAU * step as f32 / 24.0);
        [radius * cosine, pitch * (step as f32 / 24.0 - 1.0) - down, radius * sine]
    };
    let quads = |step: usize| {
        let face = |down| {
            [(step, 0.01), (step + 1, 0.01), (step, 0.05), (step + 1, 0.05)]
                .map(|(at, radius)| corner(at, radius, down))
        };
        let ([a, b, c, d], [e, f, g, h]) = (face(0.0), face(0.001));
        [a, b, c, c, b, d, e, g, f, g, h, f]
    };
    mesh(&(0..5 * 24).flat_map(quads).collect::<Vec<_>>())
}

#[test]
fn a_thin_screw_lifts_a_small_ball_up_a_thin_shaft_by_its_pitch() {
    let mut dice = Dice(23);
    for round in 0..12 {
        let (radius, pitch, spin) = (dice.between(0.006, 0.012), dice.between(0.04, 0.07), dice.between(3.0, 9.0));
        let mut world = World::new();
        world.add_body(BodyDesc::kinematic(screw(pitch)).angular_velocity(Vec3::Y * spin)).unwrap();
        let start = Vec3::new(0.03, radius + 0.002, 0.0);
        for outward in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
            let wall = ShapeDesc::cuboid(Vec3::new(0.03, 1.0, 0.03) - outward.abs() * 0.028).build().unwrap();
            world.add_body(BodyDesc::fixed(wall).position(start + outward * (radius + 0.002)).friction(0.0)).unwrap();
        }
        let ball = world.add_body(BodyDesc::dynamic(sphere(radius)).position(start)).unwrap();
        world.run(120);
        let expected = Vec3::new(0.03, radius + pitch * 2.0 * spin / std::f32::consts::TAU, 0.0);
        assert!(
            world.get(ball).position().distance(expected) < 0.004,
            "round {round}: {}, not {expected}",
            world.get(ball).position()
        );
    }
}
