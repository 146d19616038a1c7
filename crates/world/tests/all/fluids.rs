//! Water, wind and explosions.

use std::f32::consts::PI;

use drystone::prelude::*;
use drystone::{Explosion, WaterDesc, WaterHandle, Wave, WindDesc};

use crate::kit::*;
use crate::random::*;

fn afloat(water: WaterDesc, body: BodyDesc) -> (World, BodyHandle, WaterHandle) {
    let (mut world, [body]) = world_of(Settings::default(), [body]);
    let water = world.add_water(water).unwrap();
    (world, body, water)
}

fn any_shape(dice: &mut Dice, size: f32) -> Shape {
    let [a, b] = [(); 2].map(|()| size * dice.between(0.3, 0.5));
    match dice.below(8) {
        0 => Shape::capsule(a, b).unwrap(),
        1 => Shape::cone(a, size).unwrap(),
        2 => Shape::tapered_capsule(0.5 * a, b, size).unwrap(),
        3 => Shape::convex((0..12).map(|_| dice.direction() * 0.6 * size)).unwrap(),
        4 => cubes("staticCompound", a, &[[0.0; 3], [a, 0.0, 0.0], [0.0, 0.0, a]]),
        _ => dice.solid(size),
    }
}

#[test]
fn the_submerged_volume_of_every_shape_is_what_sampling_finds() {
    hold(32, [("error", 0.015)], |dice| {
        let (shape, level) = (any_shape(dice, 1.0), dice.between(-0.3, 0.3));
        let (world, body, water) = afloat(WaterDesc::new(level), BodyDesc::dynamic(&shape).rotation(dice.rotation()));
        let (bounds, mut counts) = (world.get(body).bounds(), [0.0; 2]);
        for _ in 0..20_000 {
            let point = bounds.center() + bounds.size() * dice.vector(0.5);
            if world.closest_point(point, 1e-5, QueryFilter::default()).is_some() {
                counts[usize::from(point.y < level)] += 1.0;
            }
        }
        [(world.water(water).unwrap().submerged_volume(body).unwrap() / shape.volume()
            - counts[1] / (counts[0] + counts[1]))
            .abs()]
    });
}

#[test]
fn any_shape_of_any_density_gains_no_energy_and_sleeps_at_its_draught() {
    hold(32, [("gain", 1e-3), ("draught", 0.02), ("awake", 0.0)], |dice| {
        let (size, density) = (dice.spread(0.1, 5.0), dice.spread(1.0, 900.0));
        let desc = BodyDesc::dynamic(any_shape(dice, size)).density(density).rotation(dice.rotation());
        let (mut world, body, water) = afloat(WaterDesc::new(0.0), desc.position(Vec3::Y * 2.0 * size));
        // Water stores energy only for what is in it, so the body has all of it at the start.
        let energy = |world: &World| energy(world) + world.get(body).center_of_mass().y - world.get(body).position().y;
        let start = energy(&world);
        let [gain] = peaks(&mut world, 6000, |world| [(energy(world) - start) / size]);
        let displaced = 1000.0 * world.water(water).unwrap().submerged_volume(body).unwrap();
        [gain, (displaced / world.get(body).mass() - 1.0).abs(), f32::from(!world.get(body).is_asleep())]
    });
}

#[test]
fn a_very_light_ball_let_go_in_deep_water_rises_steadily_at_the_speed_that_drag_allows() {
    hold(12, [("speed", 1.05), ("reversal", 1e-3)], |dice| {
        let radius = dice.spread(0.02, 1.0);
        let desc = BodyDesc::dynamic(sphere(radius)).density(dice.spread(0.01, 10.0)).position(Vec3::NEG_Y * 100.0);
        let (mut world, body, _) = afloat(WaterDesc::new(0.0), desc);
        world.run(20);
        let speeds = world.track(body, 100, |body| body.velocity().y / (16.0 / 3.0 * G * radius).sqrt());
        assert!(speeds[99] > 0.7, "{}", speeds[99]);
        [highest(speeds.iter().copied()), highest(speeds.windows(2).map(|pair| pair[0] - pair[1]))]
    });
}

#[test]
fn a_plank_floats_flat_and_a_stone_sinks_to_the_bed() {
    let plank =
        BodyDesc::dynamic(cuboid(2.0, 0.1, 0.6)).density(500.0).rotation(turn(Vec3::Z, 80.0)).position([0.0, 4.0, 0.0]);
    let (mut world, plank, _) = afloat(WaterDesc::new(4.0), plank);
    world.add_body(floor()).unwrap();
    let stone = world.add_body(block([5.0, 5.0, 0.0]).mass(2500.0)).unwrap();
    world.run(2700);
    assert!(tilt(world.get(plank)) < 0.5 || tilt(world.get(plank)) > 179.5);
    assert_near(world.get(plank).position().y, 4.0, 2e-3);
    assert_near(world.get(stone).position().y, 0.5, 2e-3);
    assert!(world.get(plank).is_asleep() && world.get(stone).is_asleep());
}

#[test]
fn a_cork_rides_a_long_wave_drifts_with_the_current_and_falls_off_the_end_of_the_water() {
    let river = WaterDesc::new(0.0)
        .current([0.0, 0.0, 1.0])
        .wave(Wave::new(0.4, 30.0))
        .region([-50.0, -9.0, -1.0], [50.0, 9.0, 20.0]);
    let (mut world, cork, water) = afloat(river, BodyDesc::dynamic(sphere(0.1)).density(500.0));
    world.run(600);
    let [gap, height] = peaks(&mut world, 300, |world| {
        let at = world.get(cork).position();
        [world.water(water).unwrap().depth_at(at).abs(), at.y]
    });
    assert!(gap < 0.02 && (height - 0.4).abs() < 0.02, "{gap} from the surface, and {height} high");
    assert_near(world.get(cork).velocity().z, 1.0, 0.02);
    world.run(600);
    assert!(world.get(cork).position().y < -5.0);
}

#[test]
fn gentle_waves_carry_a_ball_or_a_log_round_without_spinning_it() {
    hold(8, [("spin", 1.0), ("sway", 0.25)], |dice| {
        let radius = dice.spread(0.02, 0.3);
        let shape = if dice.flip() { sphere(radius) } else { Shape::capsule(radius, 3.0 * radius).unwrap() };
        let desc = BodyDesc::dynamic(shape).density(dice.between(200.0, 700.0)).rotation(turn(Vec3::X, 90.0));
        let (mut world, body, water) = afloat(WaterDesc::new(0.0).wave(Wave::new(0.1, 10.0)), desc);
        world.run(900);
        peaks(&mut world, 300, |world| {
            let (body, flow) = (world.get(body), world.water(water).unwrap().velocity_at(world.get(body).position()));
            [body.angular_velocity().length(), (body.velocity().x - flow.x).abs() / 0.25]
        })
    });
}

#[test]
fn water_ends_at_the_top_of_its_box_if_its_level_is_higher() {
    let tank = WaterDesc::new(5.0).region([-9.0; 3], [9.0, 1.0, 9.0]);
    let (mut world, raft, _) = afloat(tank, BodyDesc::dynamic(cuboid(3.0, 0.4, 3.0)).density(500.0));
    world.run(900);
    assert_near(world.get(raft).position().y, 1.0, 2e-3);
    assert!(world.get(raft).is_asleep());
}

#[test]
fn a_sleeping_raft_wakes_when_the_level_changes_and_when_the_water_goes() {
    let (mut world, raft, water) = afloat(WaterDesc::new(0.0), BodyDesc::dynamic(cuboid(3.0, 0.4, 3.0)).density(500.0));
    for level in [0.0, 2.0, -1.0] {
        world.set_water(water, WaterDesc::new(level)).unwrap();
        world.run(900);
        assert!(world.get(raft).is_asleep());
        assert_near(world.get(raft).position().y, level, 2e-3);
    }
    world.remove_water(water).unwrap();
    world.run(60);
    assert!(world.get(raft).position().y < -5.0);
}

#[test]
fn a_plate_falls_through_wind_at_its_terminal_speed_and_is_carried_along() {
    hold(12, [("fall", 0.03), ("drift", 0.05)], |dice| {
        let (mass, wind) = (dice.spread(1e-3, 2.0), dice.direction().with_y(0.0) * 5.0);
        let (mut world, [plate]) =
            world_of(sleepless(), [BodyDesc::dynamic(cuboid(1.0, 0.05, 1.0)).mass(mass).lock_rotation([true; 3])]);
        world.add_wind(WindDesc::new(wind)).unwrap();
        world.run(3600);
        let velocity = world.get(plate).velocity();
        [(velocity.y / (2.0 * mass * G / 1.225).sqrt() + 1.0).abs(), velocity.with_y(0.0).distance(wind)]
    });
}

#[test]
fn still_air_only_takes_energy_away() {
    hold(24, [("gain", 1e-3)], |dice| {
        let desc = BodyDesc::dynamic(any_shape(dice, 1.0)).density(dice.spread(0.01, 100.0));
        let (mut world, [body]) =
            world_of(weightless(), [desc.velocity(dice.vector(30.0)).angular_velocity(dice.vector(10.0))]);
        world.add_wind(WindDesc::new(Vec3::ZERO)).unwrap();
        let (start, mut gain) = (energy(&world), energy_gain(&world));
        let gain = peaks(&mut world, 120, |world| [gain(world) / start]);
        assert!(energy(&world) < start && world.get(body).velocity().is_finite());
        gain
    });
}

#[test]
fn a_blast_pushes_by_the_area_that_faces_it_and_not_behind_cover() {
    let plate = |position: [f32; 3]| BodyDesc::dynamic(cuboid(0.1, 1.0, 2.0)).mass(1.0).position(position);
    let wall = BodyDesc::fixed(cuboid(0.2, 4.0, 4.0)).position([-10.0, 0.0, 0.0]);
    let bodies = [
        plate([20.0, 0.0, 0.0]),
        plate([0.0, 0.0, 20.0]),
        plate([-20.0, 0.0, 0.0]),
        ball([0.0, 45.0, 0.0]),
        ball([0.0, -61.0, 0.0]),
        wall,
    ];
    for cover in [true, false] {
        let (mut world, bodies) = world_of(weightless(), bodies.clone());
        world.explode(Explosion::new(Vec3::ZERO, 30.0, 10.0).cover(cover)).unwrap();
        let expected =
            [Vec3::X * 20.0, Vec3::Z, Vec3::X * if cover { 0.0 } else { -20.0 }, Vec3::Y * 5.1 * 0.25 * PI, Vec3::ZERO];
        for (&body, expected) in bodies.iter().zip(expected) {
            assert_at(world.get(body).velocity(), expected, 0.03 * expected.length());
        }
    }
}

#[test]
fn bad_fluids_and_blasts_are_refused_by_the_names_of_their_fields() {
    let mut world = World::new();
    assert_refused(world.add_water(WaterDesc::new(f32::NAN)), &["level"]);
    assert_refused(world.add_water(WaterDesc::new(0.0).wave(Wave::new(1.0, 2.0))), &["waves[0].amplitude"]);
    assert_refused(world.add_wind(WindDesc::new(Vec3::X).region(Vec3::ONE, Vec3::ZERO)), &["minimum"]);
    assert_refused(world.explode(Explosion::new(Vec3::ZERO, -1.0, 1.0)), &["radius"]);
    assert_eq!(world.state_hash(), World::new().state_hash());
}
