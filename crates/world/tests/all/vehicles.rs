//! Vehicles, against mechanics and on hard roads.

use drystone::prelude::*;
use drystone::{
    HeightfieldDesc, Suspension, TerrainOptions, VehicleDesc, VehicleHandle, WheelDesc, generate_heightfield,
};
use drystone_geom::math;

use crate::kit::*;
use crate::random::*;

const CORNER: Vec3 = Vec3::new(0.8, -0.25, 1.35);

fn road() -> World {
    world_of(Settings::default(), [BodyDesc::fixed(Shape::plane().unwrap()).friction(1.0)]).0
}

fn chassis(position: impl Into<Vec3>) -> BodyDesc {
    BodyDesc::dynamic(cuboid(1.8, 0.5, 4.2)).mass(1400.0).position(position.into() + Vec3::Y * 0.6)
}

fn add_car(world: &mut World, chassis: BodyDesc) -> (BodyHandle, VehicleHandle) {
    let body = world.add_body(chassis).unwrap();
    (body, world.add_vehicle(body, VehicleDesc::car(CORNER, 0.35)).unwrap())
}

/// Four free wheels.
fn trolley(corner: Vec3, radius: f32) -> VehicleDesc {
    let corners = [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];
    VehicleDesc::new(corners.map(|[x, z]| WheelDesc::new(corner * Vec3::new(x, 1.0, z), radius)))
}

fn hold_speed(world: &mut World, car: VehicleHandle, speed: f32) {
    let lack = speed - world.vehicle(car).unwrap().speed();
    world.vehicle_mut(car).unwrap().set_throttle((2.0 * lack).clamp(0.0, 1.0)).unwrap();
}

/// Steers toward the line x = 0.
fn keep_lane(world: &mut World, car: VehicleHandle) {
    let body = world.get(world.vehicle(car).unwrap().chassis());
    let off = body.position().x + 25.0 * math::rotate(body.rotation(), Vec3::Z).x;
    world.vehicle_mut(car).unwrap().set_steer((-0.02 * off).clamp(-0.1, 0.1)).unwrap();
}

#[test]
fn a_car_of_any_size_and_mass_stands_where_its_wheels_were_put_and_sleeps() {
    hold(12, [("sag", 2e-3), ("load", 0.01), ("awake", 0.0)], |dice| {
        let (mut world, size, mass) = (road(), dice.spread(0.1, 4.0), dice.spread(1.0, 1e5));
        let desc = BodyDesc::dynamic(cuboid(1.8 * size, 0.5 * size, 4.2 * size)).mass(mass).rotation(dice.heading());
        let body = world.add_body(desc.position(Vec3::Y * 0.6 * size).center_of_mass(dice.vector(0.2 * size))).unwrap();
        let car = world.add_vehicle(body, VehicleDesc::car(CORNER * size, 0.35 * size)).unwrap();
        world.run(180);
        let carried: f32 = world.vehicle(car).unwrap().wheels().map(|wheel| wheel.load()).sum();
        let body = world.get(body);
        [(body.position().y / size - 0.6).abs(), (carried / (mass * G) - 1.0).abs(), f32::from(!body.is_asleep())]
    });
}

#[test]
fn a_thin_wheel_lands_where_a_cast_of_its_disc_does_on_every_kind_of_ground() {
    hold(300, [("error", 2e-3)], |dice| {
        let bumps = Vec::from_iter((0..144).map(|_| dice.between(-0.04, 0.04)));
        let field = Shape::heightfield(HeightfieldDesc::new(bumps, [12, 12]).scale([0.2, 1.0, 0.2])).unwrap();
        let points = (0..14)
            .map(|at| math::rotate(turn(Vec3::Y, 26.0 * at as f32), Vec3::new(0.3, -0.1 * (at % 2) as f32, 0.0)));
        let (drawn, slab) = (field.mesh(), Shape::convex(points).unwrap());
        let mesh = Shape::trimesh(drawn.vertices.iter().copied(), drawn.indices.iter().copied()).unwrap();
        let grounds = [
            field,
            mesh,
            slab,
            cuboid(0.6, 0.1, 0.4),
            sphere(0.3),
            cubes("staticCompound", 0.3, &[[0.0; 3], [0.2, -0.05, 0.1]]),
        ];
        let ground = BodyDesc::fixed(&grounds[dice.below(6)])
            .rotation(math::compose(dice.heading(), turn(dice.direction(), 10.0)));
        let (mut world, _) = world_of(Settings::default(), [ground]);
        let (place, heading) = (dice.vector(0.12).with_y(1.0), dice.heading());
        let (disc, upright) = (Shape::cylinder(0.5, 1e-3).unwrap(), math::compose(heading, turn(Vec3::Z, 90.0)));
        let expected =
            world.cast_shape(&disc, place, upright, Vec3::NEG_Y, 1.0, QueryFilter::default()).unwrap().distance;
        let body = world.add_body(BodyDesc::dynamic(sphere(0.01)).position(place).rotation(heading)).unwrap();
        let wheel =
            WheelDesc::new(Vec3::ZERO, 0.5).width(1e-3).suspension(Suspension::default().extension(1.0).frequency(0.1));
        let vehicle = world.add_vehicle(body, VehicleDesc::new([wheel])).unwrap();
        [(world.vehicle(vehicle).unwrap().wheel(0).unwrap().compression() + expected).abs()]
    });
}

#[test]
fn a_car_of_any_mass_reaches_80_metres_a_second_in_a_straight_line() {
    for mass in [200.0, 1400.0, 30_000.0] {
        let mut world = road();
        let (body, car) = add_car(&mut world, chassis(Vec3::ZERO).mass(mass));
        world.vehicle_mut(car).unwrap().set_throttle(1.0).unwrap();
        world.run(45 * 60);
        let (car, at) = (world.vehicle(car).unwrap(), world.get(body).position());
        assert!(car.speed() > 80.0 && car.gear() == 6 && at.x.abs() < 1e-3 * at.z, "{} m/s at {at}", car.speed());
    }
}

#[test]
fn a_car_holds_a_steady_circle_at_four_fifths_of_its_grip() {
    for radius in [15.0, 40.0, 120.0] {
        let (mut world, speed) = (road(), (0.8 * G * radius).sqrt());
        let (body, car) = add_car(&mut world, chassis(Vec3::ZERO).velocity(Vec3::Z * speed));
        let (mut steer, mut aim, mut pulls) = (0.0_f32, speed, Vec::new());
        for step in 0..1800 {
            hold_speed(&mut world, car, aim);
            // The wheel and the pedal are set until the circle is right, and are then left alone.
            if step < 1200 {
                aim += (speed - world.get(body).velocity().length()) / 120.0;
                steer += 0.8 / 60.0 * (speed / radius - world.get(body).angular_velocity().y);
                world.vehicle_mut(car).unwrap().set_steer(steer.clamp(-1.0, 1.0)).unwrap();
            }
            let before = world.get(body).velocity();
            world.step();
            pulls.push(world.get(body).velocity().distance(before) * 60.0 / G);
        }
        let (least, most) = (lowest(pulls[1200..].iter().copied()), highest(pulls[1200..].iter().copied()));
        assert!(least > 0.78 && most < 0.83 && most - least < 0.01, "from {least} to {most} g on {radius} m");
        assert!(
            world
                .vehicle(car)
                .unwrap()
                .wheels()
                .all(|wheel| wheel.ground().is_some() && wheel.slip_angle().abs() < 0.15)
        );
    }
}

#[test]
fn a_car_tows_a_trailer_over_rough_ground_and_kerbs_at_30_metres_a_second() {
    hold(6, [("time", 21.0), ("tilt", 25.0), ("swerve", 4.0), ("gap", 0.02)], |dice| {
        let mut world = World::new();
        let options = TerrainOptions::new(401).spacing(2.0).frequency(0.03).amplitude(0.25).seed(dice.bits().into());
        let rough: HeightfieldDesc = generate_heightfield(&options).unwrap().into();
        world.add_body(BodyDesc::fixed(Shape::heightfield(rough).unwrap()).friction(1.0)).unwrap();
        let height = |world: &World, z: f32| {
            world.cast_ray([0.0, 9.0, z], Vec3::NEG_Y, 20.0, QueryFilter::default()).unwrap().point.y
        };
        for at in 0..8 {
            let z = -240.0 + 70.0 * at as f32;
            let kerb =
                BodyDesc::fixed(cuboid(12.0, 1.0, dice.between(0.3, 3.0))).position([0.0, height(&world, z) - 0.38, z]);
            world.add_body(kerb.rotation(turn(Vec3::Y, dice.between(-30.0, 30.0))).friction(1.0)).unwrap();
        }
        let start = Vec3::new(0.0, height(&world, -300.0) + 0.2, -300.0);
        let (body, car) = add_car(&mut world, chassis(start).velocity(Vec3::Z * 30.0));
        let trailer = BodyDesc::dynamic(cuboid(1.6, 0.4, 2.4)).mass(500.0).position(start + Vec3::new(0.0, 0.6, -4.6));
        let trailer = world.add_body(trailer.velocity(Vec3::Z * 30.0)).unwrap();
        world
            .add_vehicle(trailer, VehicleDesc::new([0.8, -0.8].map(|x| WheelDesc::new([x, -0.25, -0.3], 0.35))))
            .unwrap();
        world.add_joint(JointDesc::ball(body, trailer).anchor(start + Vec3::new(0.0, 0.5, -2.3))).unwrap();
        let mut worst = [0.0; 3];
        while world.get(body).position().z < 300.0 && world.step_count() < 1500 {
            hold_speed(&mut world, car, 30.3);
            keep_lane(&mut world, car);
            world.step();
            let [one, other] = [body, trailer].map(|body| world.get(body));
            let [hook, eye] = [(one, -2.3), (other, 2.3)]
                .map(|(body, z)| body.position() + math::rotate(body.rotation(), Vec3::new(0.0, -0.1, z)));
            let now = [highest([tilt(one), tilt(other)]), other.position().x.abs(), hook.distance(eye)];
            worst = [0, 1, 2].map(|at| highest([worst[at], now[at]]));
        }
        [world.step_count() as f32 / 60.0, worst[0], worst[1], worst[2]]
    });
}

#[test]
fn a_fast_car_rides_up_a_ramp_and_is_not_thrown_by_a_high_kerb() {
    hold(12, [("sinking", 0.25), ("slowing", 0.15), ("throw", 3.0)], |dice| {
        let (speed, slope) = (dice.between(15.0, 40.0), turn(Vec3::NEG_X, dice.between(5.0, 15.0)));
        let ramp = BodyDesc::fixed(Shape::plane().unwrap()).rotation(slope).position([0.0, 0.0, 10.0]);
        let kerb = BodyDesc::fixed(cuboid(9.0, 0.5, 400.0)).position([0.0, 0.0, 210.0 + dice.between(0.0, 1.0)]);
        let [(mut climbing, car), (mut crossing, other)] = [ramp, kerb].map(|obstacle| {
            let mut world = road();
            world.add_body(obstacle).unwrap();
            let (body, _) = add_car(&mut world, chassis(Vec3::ZERO).velocity(Vec3::Z * speed));
            (world, body)
        });
        let normal = math::rotate(slope, Vec3::Y);
        let [sinking] =
            peaks(&mut climbing, 60, |world| [0.6 - normal.dot(world.get(car).position() - Vec3::Z * 10.0)]);
        let slowing = 1.0 - (2.0 * G * (energy(&climbing) - 0.6)).sqrt() / speed;
        [sinking, slowing, peaks(&mut crossing, 120, |world| [world.get(other).velocity().y])[0]]
    });
}

#[test]
fn a_car_bends_a_rope_bridge_and_drives_off_its_far_end() {
    let bank = |z: f32| BodyDesc::fixed(cuboid(8.0, 1.0, 40.0)).position([0.0, -0.5, z]).friction(1.0);
    let (mut world, _) = world_of(Settings::default(), [bank(-20.0), bank(40.0)]);
    // The planks hang in a shallow arc, between two ropes.
    let point = |at: usize| Vec3::new(0.0, -0.05 - 0.002 * (at * (25 - at)) as f32, 0.8 * at as f32);
    let (mut planks, mut previous) = (Vec::new(), Attachment::WORLD);
    for at in 0..=25 {
        let mut next = Attachment::WORLD;
        if at < 25 {
            let (from, to) = (point(at), point(at + 1));
            let plank = BodyDesc::dynamic(cuboid(3.5, 0.1, 0.75)).mass(40.0).friction(1.0).position(from.midpoint(to));
            planks.push(
                world.add_body(plank.rotation(turn(Vec3::X, libm::atan2f(from.y - to.y, 0.8).to_degrees()))).unwrap(),
            );
            next = planks[at].into();
        }
        for x in [-1.6, 1.6] {
            world.add_joint(JointDesc::ball(previous.clone(), next.clone()).anchor(point(at) + Vec3::X * x)).unwrap();
        }
        previous = next;
    }
    world.run(240);
    let rest: Vec<_> = planks.iter().map(|&plank| world.get(plank).position().y).collect();
    let (body, car) = add_car(&mut world, chassis([0.0, 0.0, -6.0]));
    let (mut deepest, mut highest_ahead) = (0.0, 0.0);
    while world.get(body).position().z < 26.0 {
        hold_speed(&mut world, car, 4.0);
        keep_lane(&mut world, car);
        world.step();
        assert!(world.step_count() < 1200 && tilt(world.get(body)) < 10.0, "it is at {}", world.get(body).position());
        if (4.0..6.0).contains(&world.get(body).position().z) {
            deepest = highest([deepest, rest[5] - world.get(planks[5]).position().y]);
            highest_ahead = highest([highest_ahead, world.get(planks[18]).position().y - rest[18]]);
        }
    }
    assert!(deepest > 0.04 && highest_ahead > 0.04, "it sank {deepest} under the car, and rose {highest_ahead} ahead");
    assert_near(world.get(body).position().y, 0.6, 0.05);
}

#[test]
fn nothing_unpowered_on_wheels_gains_energy() {
    hold(24, [("gain", 1e-3)], |dice| {
        let (mut world, size) = (World::new(), dice.spread(0.2, 3.0));
        let options =
            TerrainOptions::new(65).spacing(size).amplitude(dice.between(0.0, 1.5) * size).seed(dice.bits().into());
        world
            .add_body(BodyDesc::fixed(Shape::heightfield(generate_heightfield(&options).unwrap().into()).unwrap()))
            .unwrap();
        let desc = BodyDesc::dynamic(cuboid(1.8 * size, 0.5 * size, 4.2 * size)).mass(dice.spread(1.0, 1e4));
        let desc =
            desc.position(Vec3::Y * 4.5 * size).rotation(math::compose(dice.heading(), turn(dice.direction(), 20.0)));
        let body = world.add_body(desc).unwrap();
        let mut desc = trolley(CORNER * size, 0.35 * size);
        for wheel in &mut desc.wheels {
            (wheel.steering, wheel.suspension.damping_ratio) = (dice.between(-0.1, 0.1), dice.spread(0.02, 1.0));
        }
        world.add_vehicle(body, desc).unwrap();
        // Its springs are slack and its wheels still at the start, so the chassis then has all the energy.
        let start = energy(&world);
        world.run(30);
        peaks(&mut world, 400, |world| [(energy(world) - start) / size])
    });
}

#[test]
fn a_coasting_trolley_never_speeds_up_over_kerbs() {
    hold(16, [("gain", 2e-3)], |dice| {
        let (mut world, speed) = (road(), dice.spread(2.0, 60.0));
        for at in 1..6 {
            let kerb = BodyDesc::fixed(cuboid(30.0, dice.between(0.1, 0.4), dice.spread(0.1, 3.0)))
                .position(Vec3::Z * (3.0 + 0.8 * speed * at as f32));
            world.add_body(kerb.rotation(turn(Vec3::Y, dice.between(-15.0, 15.0)))).unwrap();
        }
        let body = world.add_body(chassis(Vec3::ZERO).velocity(Vec3::Z * speed)).unwrap();
        let car = world.add_vehicle(body, trolley(CORNER, 0.35)).unwrap();
        // The springs hold 0.055 m at the start, and the wheels 3% of the chassis's energy of motion.
        let spin = |world: &World| {
            world
                .vehicle(car)
                .unwrap()
                .wheels()
                .map(|wheel| 0.25 * 0.03 * (0.35 * wheel.spin()) * (0.35 * wheel.spin()))
                .sum::<f32>()
                / (2.0 * G)
        };
        let start = energy(&world) + spin(&world) + 0.055;
        peaks(&mut world, 300, |world| [(energy(world) + spin(world)) / start - 1.0])
    });
}

#[test]
fn wheels_push_back_on_what_they_drive_on() {
    let deck = BodyDesc::dynamic(cuboid(6.0, 0.4, 60.0)).mass(2800.0).friction(1.0).position([0.0, 0.2, 0.0]);
    let (mut world, [deck]) = world_of(Settings::default(), [deck]);
    world.add_joint(JointDesc::slider(Attachment::WORLD, deck).axis(Vec3::Z)).unwrap();
    let (body, car) = add_car(&mut world, chassis([0.0, 0.4, 0.0]));
    world.vehicle_mut(car).unwrap().set_throttle(0.5).unwrap();
    world.run(120);
    assert!(world.get(body).velocity().z > 3.0);
    assert_near(world.get(deck).velocity().z, -0.5 * world.get(body).velocity().z, 1e-3);
    assert!(world.vehicle(car).unwrap().wheels().all(|wheel| wheel.ground().unwrap().body == deck));
}

#[test]
fn a_braked_car_stops_within_what_the_grounds_friction_allows_and_stays_on_a_slope() {
    hold(10, [("short", 1.0), ("long", 1.3), ("creep", 1e-3)], |dice| {
        let (friction, speed, slope) = (dice.between(0.3, 1.0), dice.between(10.0, 40.0), turn(Vec3::X, 8.0));
        let (mut world, _) =
            world_of(sleepless(), [BodyDesc::fixed(Shape::plane().unwrap()).rotation(slope).friction(friction)]);
        let [up, ahead] = [Vec3::Y, Vec3::Z].map(|axis| math::rotate(slope, axis));
        let (body, car) =
            add_car(&mut world, chassis(Vec3::ZERO).position(0.6 * up).rotation(slope).velocity(ahead * speed));
        let grip = world.vehicle(car).unwrap().wheel(0).unwrap().ground().unwrap().friction;
        world.vehicle_mut(car).unwrap().set_brake(1.0).unwrap();
        world.run(1800);
        let stop = world.get(body).position();
        world.run(600);
        let ratio = stop.dot(ahead) / (speed * speed / (2.0 * G * (grip * up.y + ahead.y)));
        [1.0 / ratio, ratio, world.get(body).position().distance(stop)]
    });
}

#[test]
fn a_negative_throttle_brakes_and_then_reverses() {
    let mut world = road();
    let (_, car) = add_car(&mut world, chassis(Vec3::ZERO).velocity(Vec3::Z * 15.0));
    world.vehicle_mut(car).unwrap().set_throttle(-1.0).unwrap();
    world.run(300);
    assert!(world.vehicle(car).unwrap().speed() < -8.0 && world.vehicle(car).unwrap().gear() == -1);
}

#[test]
fn a_tank_turns_on_the_spot_and_then_drives_off() {
    let mut world = road();
    let body =
        world.add_body(BodyDesc::dynamic(cuboid(2.4, 1.0, 5.0)).mass(30_000.0).position([0.0, 0.95, 0.0])).unwrap();
    let tank = world.add_vehicle(body, VehicleDesc::tank([1.4, -0.6, 2.0], 0.35, 5)).unwrap();
    world.vehicle_mut(tank).unwrap().set_steer(1.0).unwrap();
    world.run(180);
    let (spin, at) = (world.get(body).angular_velocity().y, world.get(body).position());
    assert!(spin > 0.7 && at.with_y(0.0).length() < 0.3, "it turns at {spin} at {at}");
    world.vehicle_mut(tank).unwrap().set_steer(0.0).unwrap();
    world.vehicle_mut(tank).unwrap().set_throttle(1.0).unwrap();
    world.run(600);
    assert!(world.vehicle(tank).unwrap().speed() > 10.0 && world.get(body).angular_velocity().y.abs() < 0.01);
}

#[test]
fn a_parked_car_wakes_for_its_throttle_and_when_its_ground_goes_or_moves() {
    let lift = BodyDesc::kinematic(cuboid(8.0, 1.0, 8.0)).position([0.0, -0.5, 0.0]);
    for (ground, change) in [(floor(), 0), (floor(), 1), (lift, 2), (floor(), 3)] {
        let (mut world, [ground]) = world_of(Settings::default(), [ground]);
        let (body, car) = add_car(&mut world, chassis(Vec3::ZERO));
        world.run(120);
        assert!(world.get(body).is_asleep());
        match change {
            0 => world.vehicle_mut(car).unwrap().set_throttle(0.5).unwrap(),
            1 => world.remove_body(ground).unwrap(),
            2 => world.edit(ground).set_velocity(Vec3::Y).unwrap(),
            _ => world.edit(ground).teleport([0.0, -1.5, 0.0], Default::default()).unwrap(),
        }
        world.run(60);
        assert!(world.get(body).position().distance(Vec3::Y * 0.6) > 0.8, "change {change}");
    }
}

#[test]
fn a_lift_that_rises_through_the_floor_wakes_a_parked_car_and_carries_it_on_its_wheels() {
    let lift = BodyDesc::kinematic(cuboid(8.0, 1.0, 8.0)).position([0.0, -1.5, 0.0]).velocity(Vec3::Y * 0.5);
    let (mut world, [_, lift]) = world_of(Settings::default(), [floor(), lift]);
    let (body, _) = add_car(&mut world, chassis(Vec3::ZERO));
    world.run(100);
    assert!(world.get(body).is_asleep());
    world.run(200);
    assert_near(world.get(body).position().y - world.get(lift).position().y, 1.1, 0.01);
}

#[test]
fn a_braked_car_keeps_its_place_on_a_turntable() {
    let table = BodyDesc::kinematic(cuboid(30.0, 1.0, 30.0)).position([0.0, -0.5, 0.0]).friction(1.0);
    let (mut world, _) = world_of(Settings::default(), [table.angular_velocity(Vec3::Y * 0.5)]);
    let (body, car) = add_car(&mut world, chassis(Vec3::X * 5.0));
    world.vehicle_mut(car).unwrap().set_brake(1.0).unwrap();
    world.run(300);
    let radii = world.track(body, 3600, |body| body.position().with_y(0.0).length());
    assert_near(radii[3599], radii[0], 0.02);
}

#[test]
fn a_car_parks_on_a_board_of_any_lightness() {
    hold(12, [("sinking", 0.01), ("awake", 0.0)], |dice| {
        let board = BodyDesc::dynamic(cuboid(3.0, 0.05, 5.0)).mass(dice.spread(0.1, 100.0)).position([0.0, 0.025, 0.0]);
        let (mut world, [_, board]) = world_of(Settings::default(), [floor(), board]);
        let (body, car) = add_car(&mut world, chassis(Vec3::Y * 0.05).mass(dice.spread(500.0, 20_000.0)));
        world.vehicle_mut(car).unwrap().set_brake(1.0).unwrap();
        let [sinking] = peaks(&mut world, 300, |world| [0.025 - world.get(board).position().y]);
        [sinking, f32::from(!world.get(body).is_asleep())]
    });
}

#[test]
fn a_vehicle_in_a_mixed_fleet_has_the_bits_that_it_has_alone() {
    let add = |world: &mut World, number: u64| {
        let (mut dice, place) = (Dice(number), Vec3::new(40.0 * number as f32, 0.05, 0.0));
        if number.is_multiple_of(3) {
            world
                .add_body(BodyDesc::dynamic(cuboid(3.0, 0.05, 6.0)).mass(300.0).position(place.with_y(0.025)))
                .unwrap();
        }
        let desc = match number % 5 {
            0 => VehicleDesc::tank(CORNER, 0.35, 3),
            1 => trolley(CORNER, 0.35),
            _ => VehicleDesc::car(CORNER, 0.35),
        };
        let thrown = chassis(place).mass(dice.spread(300.0, 5000.0)).velocity(dice.vector(3.0));
        let body = world.add_body(thrown).unwrap();
        let vehicle = world.add_vehicle(body, desc.throttle(dice.between(-1.0, 1.0)).steer(dice.between(-1.0, 1.0)));
        world.vehicle_mut(vehicle.unwrap()).unwrap().set_handbrake(f32::from(number.is_multiple_of(4))).unwrap();
        body
    };
    let motion = |body: BodyRef| (body.position(), body.velocity(), body.angular_velocity());
    let mut fleet = road();
    let bodies: Vec<_> = (0..60).map(|number| add(&mut fleet, number)).collect();
    fleet.run(90);
    for (number, body) in (0..).zip(bodies) {
        let mut alone = road();
        let own = add(&mut alone, number);
        alone.run(90);
        assert_eq!(motion(fleet.get(body)), motion(alone.get(own)), "vehicle {number}");
    }
}

#[test]
fn a_bad_vehicle_is_refused_by_the_name_of_its_field() {
    let mut world = road();
    let body = world.add_body(chassis(Vec3::ZERO)).unwrap();
    let mut refuse = |change: fn(&mut VehicleDesc), field: &str| {
        let (mut desc, before) = (VehicleDesc::car(CORNER, 0.35), world.state_hash());
        change(&mut desc);
        assert_refused(world.add_vehicle(body, desc), &[field]);
        assert_eq!(world.state_hash(), before);
    };
    refuse(|desc| desc.wheels.clear(), "wheels");
    refuse(|desc| desc.wheels[2].radius = -1.0, "wheels[2].radius");
    refuse(|desc| desc.wheels[1].suspension.damping_ratio = f32::NAN, "wheels[1].suspension.dampingRatio");
    refuse(|desc| desc.anti_roll_bars[1].wheels[0] = 9, "antiRollBars[1].wheels");
    refuse(|desc| desc.drivetrain.as_mut().unwrap().gearbox.ratios[3] = 9.0, "drivetrain.gearbox.ratios");
    refuse(|desc| desc.throttle = 2.0, "throttle");
    let car = world.add_vehicle(body, trolley(CORNER, 0.35)).unwrap();
    assert_refused(world.add_vehicle(body, trolley(CORNER, 0.35)), &["already"]);
    assert_refused(world.vehicle_mut(car).unwrap().set_wheel_steering(4, 0.1), &["wheel"]);
    world.remove_body(body).unwrap();
    assert_refused(world.vehicle(car), &["vehicle"]);
}
