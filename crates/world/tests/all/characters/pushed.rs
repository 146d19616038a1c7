//! Characters that dynamic bodies push and throw.

use super::*;

fn pedestrian() -> CharacterDesc {
    person().pushable(true).position([0.0, STANDING, 0.0])
}

/// It slides without friction.
fn car(mass: f32, x: f32) -> BodyDesc {
    BodyDesc::dynamic(cuboid(4.0, 1.5, 2.0)).position([x, 0.75, 0.0]).mass(mass).friction(0.0)
}

#[test]
fn a_car_throws_a_pushable_pedestrian_and_is_stopped_by_any_other() {
    for pushable in [true, false] {
        let mut trial = Trial::of(pedestrian().pushable(pushable), [ice(), car(1500.0, -6.0)]);
        let car = trial.body(1);
        trial.world.edit(car).set_velocity([30.0, 0.0, 0.0]).unwrap();
        trial.world.run(12);
        // A car that is stopped dead pitches, and rolls back a little.
        let (expected, tolerance) = if pushable { (30.0 * 1500.0 / 1570.0, 0.1) } else { (0.0, 0.5) };
        assert_near(trial.world.get(car).velocity().x, expected, tolerance);
        assert_at(trial.get().velocity(), [expected, 0.0, 0.0], 0.15);
        assert_near(trial.foot().x - trial.world.get(car).position().x, 2.3, 0.03);
    }
}

#[test]
fn a_collision_conserves_momentum_and_has_its_restitution() {
    hold(24, [("error of momentum", 0.005), ("error of the parting speed", 0.02)], |dice| {
        let (mass, other_mass, speed) = (dice.spread(20.0, 200.0), dice.spread(2.0, 3000.0), dice.spread(2.0, 40.0));
        let (heading, restitution) = (dice.heading(), if dice.flip() { 0.0 } else { dice.between(0.2, 0.9) });
        let way = turned(heading, Vec3::X);
        let other = BodyDesc::dynamic(sphere(0.4)).position(way * -dice.between(1.5, 2.0) + Vec3::Y * STANDING);
        let other = other.mass(other_mass).restitution(restitution).gravity_scale(0.0);
        let mut trial = Trial::of(pedestrian().mass(mass).traction(0.0), [floor(), other]);
        let other = trial.body(1);
        trial.world.edit(other).set_velocity(way * speed).unwrap();
        trial.world.run(45);
        let (own, others) = (trial.get().velocity(), trial.world.get(other).velocity());
        let momentum = (own * mass + others * other_mass).distance(way * speed * other_mass);
        [momentum / (speed * other_mass), ((own - others).dot(way) / speed - restitution).abs()]
    });
}

#[test]
fn it_skids_as_far_as_its_traction_lets_it_and_its_wish_adds_to_that() {
    hold(12, [("error of the distance", 0.03), ("error of the walk", 0.01)], |dice| {
        let (traction, way) = (dice.between(0.3, 1.2), turned(dice.heading(), Vec3::X));
        let ball = BodyDesc::dynamic(sphere(0.4)).position(-way + Vec3::Y * STANDING).mass(70.0).restitution(1.0);
        let ground = BodyDesc::fixed(BUILDS[dice.below(2)].level());
        let mut trial = Trial::of(pedestrian().traction(traction), [ground, ball.gravity_scale(0.0)]);
        let (speed, wish) = (dice.between(4.0, 7.0), way.cross(Vec3::Y) * dice.between(0.0, 3.0));
        trial.world.edit(trial.body(1)).set_velocity(way * speed).unwrap();
        trial.world.run(8);
        assert!(trial.get().knockback().dot(way) > 0.5 * speed);
        assert_each(traction, &trial.walk(wish, 180), |stride| stride.grounded);
        assert_eq!(trial.get().knockback(), Vec3::ZERO);
        let distance = speed * speed / (2.0 * traction * G);
        [
            (trial.foot().dot(way) / distance - 1.0).abs(),
            (trial.foot() - way * trial.foot().dot(way)).distance(wish * 3.0),
        ]
    });
}

#[test]
fn it_holds_a_force_within_its_traction_and_slides_under_a_greater_one() {
    hold(12, [("creep", 0.01), ("error of the acceleration", 0.05), ("overlap", 0.015)], |dice| {
        let (heading, mass, grip) = (dice.heading(), dice.spread(20.0, 1500.0), 0.8 * 70.0 * G);
        let crate_ = car(mass, 0.0).position(turned(heading, [-2.301, 0.75, 0.0])).rotation(heading);
        let mut trial = Trial::of(pedestrian(), [ice(), crate_.lock_rotation([true; 3])]);
        let (crate_, way) = (trial.body(1), turned(heading, Vec3::X));
        trial.drive(crate_, way * 0.7 * grip, 180);
        let creep = trial.foot().length();
        trial.drive(crate_, way * 2.0 * grip, 120);
        let gap = (trial.foot() - trial.world.get(crate_).position()).dot(way) - 2.3;
        [creep, (trial.get().velocity().dot(way) / (2.0 * grip / (mass + 70.0)) - 1.0).abs(), -gap]
    });
}

#[test]
fn a_light_ball_merely_bounces_off() {
    let ball = BodyDesc::dynamic(sphere(0.11)).position([-2.0, STANDING, 0.0]).mass(0.4).restitution(0.7);
    let mut trial = Trial::of(pedestrian(), [floor(), ball.gravity_scale(0.0)]);
    trial.world.edit(trial.body(1)).set_velocity([10.0, 0.0, 0.0]).unwrap();
    assert_each("a ball", &trial.walk(Vec3::ZERO, 60), |stride| stride.grounded && stride.foot.length() < 0.003);
    assert_near(trial.world.get(trial.body(1)).velocity().x, -7.0, 0.15);
}

#[test]
fn a_crate_lands_on_its_head_and_sleeps_there() {
    hold(8, [("shift of the foot", 0.005), ("error of the crate's height", 0.015)], |dice| {
        let crate_ = block([0.0, dice.between(4.0, 8.0), 0.0]).mass(dice.spread(1.0, 1000.0)).lock_rotation([true; 3]);
        let mut trial = Trial::of(pedestrian(), [BodyDesc::fixed(BUILDS[dice.below(2)].level()), crate_]);
        let strides = trial.walk(Vec3::ZERO, 240);
        assert_each("a crate", &strides, |stride| stride.grounded);
        let crate_ = trial.world.get(trial.body(1));
        assert!(crate_.is_asleep());
        [highest(strides.iter().map(|stride| stride.foot.length())), (crate_.position().y - 2.31).abs()]
    });
}

#[test]
fn squeezed_against_a_wall_it_stops_the_car_and_stays_out_of_both() {
    hold(
        12,
        [("depth in the wall", 0.0), ("depth in the car", 0.03), ("last speed", 0.05), ("height", 0.01)],
        |dice| {
            let (mass, speed, wall) = (dice.spread(100.0, 3000.0), dice.spread(1.0, 25.0), dice.between(0.32, 1.0));
            let ground = BodyDesc::fixed(BUILDS[dice.below(2)].step(3.0)).position([wall, 0.0, 0.0]);
            let mut trial = Trial::of(pedestrian(), [ground, car(mass, -2.6)]);
            let (car, mut deepest) = (trial.body(1), f32::MIN);
            trial.world.edit(car).set_velocity([speed, 0.0, 0.0]).unwrap();
            for _ in 0..180 {
                trial.drive(car, Vec3::X * (1000.0 + 3.0 * mass), 1);
                deepest = highest([deepest, trial.foot().x + 0.3 - wall]);
            }
            let crushing =
                trial.world.contacts_of(trial.get().body()).unwrap().filter(|contact| contact.second.body == car);
            assert_near(crushing.map(|contact| contact.normal_force()).sum::<f32>() / (1000.0 + 3.0 * mass), 1.0, 0.05);
            let car = trial.world.get(car);
            [deepest, car.position().x + 2.3 - trial.foot().x, car.velocity().length(), trial.foot().y.abs()]
        },
    );
}

#[test]
fn a_blow_through_a_crate_moves_it_as_all_three_masses_say() {
    let crate_ = BodyDesc::dynamic(cuboid(0.5, 1.4, 1.0)).position([-0.56, 0.7, 0.0]).mass(30.0).friction(0.0);
    let mut trial = Trial::of(pedestrian().traction(0.0), [ice(), car(1500.0, -4.0), crate_]);
    trial.world.edit(trial.body(1)).set_velocity([10.0, 0.0, 0.0]).unwrap();
    trial.world.run(30);
    assert_near(trial.world.get(trial.body(1)).velocity().x, 10.0 * 1500.0 / 1600.0, 0.1);
    assert_near(trial.get().velocity().x, 10.0 * 1500.0 / 1600.0, 0.7);
}

#[test]
fn a_blow_from_below_throws_it_into_the_air_and_it_skids_when_it_lands() {
    // The ball meets the round foot 30° below its middle.
    let way = Vec3::new(libm::sqrtf(0.75), 0.5, 0.0);
    let ball = BodyDesc::dynamic(sphere(0.05)).position(Vec3::Y * 0.31 - way * 0.45).mass(70.0).restitution(1.0);
    let mut trial = Trial::of(pedestrian(), [floor(), ball.gravity_scale(0.0)]);
    trial.world.edit(trial.body(1)).set_velocity(way * 10.0).unwrap();
    let strides = trial.walk(Vec3::ZERO, 180);
    assert_near(highest(strides.iter().map(|stride| stride.foot.y)), 25.0 / (2.0 * G), 0.05);
    let (flight, skid) = (8.66 * 10.0 / G, 75.0 / (2.0 * 0.8 * G));
    assert_near(trial.foot().x, flight + skid, 0.4);
}

#[test]
fn a_crash_throws_a_pushable_passenger_forward() {
    let mut trial = Trial::of(pedestrian().position([-2.0, 0.5 + STANDING, 0.0]), [ice(), truck(2000.0)]);
    let truck = trial.body(1);
    trial.drive(truck, Vec3::X * 6210.0, 200);
    assert_near(trial.world.get(truck).velocity().x, 10.0, 0.05);
    assert_at(trial.foot_on(truck), [-2.0, 0.5, 0.0], 0.01);
    trial.drive(truck, Vec3::X * -120_000.0, 10);
    trial.world.run(120);
    assert_near(trial.foot_on(truck).x, 2.7, 0.02);
    assert_near(trial.world.get(truck).velocity().x, (20_700.0 - 20_000.0) / 2070.0, 0.05);
}

#[test]
fn among_scenery_it_walks_just_as_one_that_is_not_pushable() {
    for build in BUILDS {
        let course = || {
            BodyDesc::fixed(build.ground(&[
                [-9.0, 0.0],
                [1.0, 0.0],
                [1.0, 0.2],
                [3.0, 0.2],
                [6.0, 1.5],
                [6.0, 5.0],
                [9.0, 5.0],
            ]))
        };
        let [plain, pushable] = [false, true].map(|pushable| {
            let mut trial = Trial::of(pedestrian().pushable(pushable), [course().restitution(0.8)]);
            trial.walk([4.0, 0.0, 1.0], 60);
            trial.edit().jump(4.0).unwrap();
            trial.walk([4.0, 0.0, 1.0], 90)
        });
        assert!(plain.iter().zip(&pushable).all(|(plain, pushable)| plain.foot == pushable.foot), "{build:?}");
    }
}

#[test]
fn walking_into_a_crate_it_pushes_with_no_more_than_its_force() {
    let mut trial = Trial::of(pedestrian(), [floor(), car(1000.0, 2.32)]);
    trial.walk([2.0, 0.0, 0.0], 60);
    assert_near(trial.world.get(trial.body(1)).velocity().x, 0.5, 0.03);
}

#[test]
fn the_setting_can_change_at_any_time_and_is_saved() {
    let mut trial = Trial::of(pedestrian().pushable(false), [ice(), car(1500.0, -4.0)]);
    trial.edit().configure(&pedestrian()).unwrap();
    trial.world.edit(trial.body(1)).set_velocity([10.0, 0.0, 0.0]).unwrap();
    trial.world.run(20);
    assert_eq!(trial.world.get(trial.get().body()).kind(), BodyKind::Kinematic);

    let bytes = trial.world.snapshot().to_bytes();
    let file = WorldDesc::from_json(trial.world.to_desc().to_json().unwrap()).unwrap();
    let mut copies = [World::new(), World::new(), World::from_desc(&file).unwrap()];
    copies[0].restore(&Snapshot::from_trusted_bytes(&bytes).unwrap());
    copies[1].restore(&Snapshot::from_bytes(&bytes).unwrap());
    copies.iter_mut().chain([&mut trial.world]).for_each(|world| world.run(30));
    assert_eq!(copies[0].state_hash(), trial.world.state_hash());
    assert!(trial.get().velocity().x > 9.0);
    copies
        .iter()
        .for_each(|copy| assert_at(copy.characters().next().unwrap().position(), trial.get().position(), 0.02));

    trial.edit().configure(&pedestrian().pushable(false)).unwrap();
    trial.world.run(120);
    assert_near(trial.world.get(trial.body(1)).velocity().x, 0.0, 0.01);
}
