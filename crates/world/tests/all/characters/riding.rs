//! Characters as passengers.

use super::*;

#[test]
fn a_passenger_does_not_brake_a_truck_and_its_body_reports_its_velocity() {
    for gap in [0.05, 0.1, 0.2, 0.3] {
        let mut trial = Trial::new([ice(), truck(2000.0)], [gap - 2.7, 0.5, 0.0]);
        let truck = trial.body(1);
        trial.drive(truck, Vec3::X * 6000.0, 400);
        assert_at(trial.world.get(truck).velocity(), [20.0, 0.0, 0.0], 0.01);
        assert_at(trial.foot_on(truck), [gap - 2.7, 0.5, 0.0], 0.005);
        assert_at(trial.world.get(trial.get().body()).velocity(), [20.0, 0.0, 0.0], 0.05);
    }
}

#[test]
fn a_passenger_who_walks_and_jumps_neither_brakes_nor_drives_any_vehicle() {
    hold(24, [("error of speed", 0.003), ("overlap", 0.005), ("height", 0.01)], |dice| {
        let (heading, mass, acceleration) = (dice.heading(), dice.spread(500.0, 5e4), dice.spread(1.0, 40.0));
        let (foot, wish) = ([dice.between(-2.69, 2.69), 0.5, 0.0], [-4.0, 0.0, 4.0][dice.below(3)]);
        let force = turned(heading, Vec3::X * mass * acceleration * if dice.flip() { 1.0 } else { -1.0 });
        let mut trial = Trial::new([ice(), truck(mass).rotation(heading)], turned(heading, foot));
        let (truck, mut farthest) = (trial.body(1), 0.0);
        trial.edit().set_wish_velocity(turned(heading, Vec3::X * wish)).unwrap();
        for step in 0..150 {
            if step == 60 {
                assert!(trial.edit().jump(2.0).unwrap());
            }
            trial.drive(truck, force, 1);
            farthest = highest([farthest, trial.foot_on(truck).x.abs()]);
        }
        let expected = force * (2.5 / mass);
        let error = trial.world.get(truck).velocity().distance(expected) / expected.length();
        [error, farthest - 2.7, (trial.foot_on(truck).y - 0.5).abs()]
    });
}

#[test]
fn a_passenger_does_not_brake_a_tailgate_that_is_a_body_of_its_own() {
    let bed = BodyDesc::dynamic(cuboid(6.0, 0.5, 3.0)).position([0.0, 0.25, 0.0]).mass(1900.0);
    let gate = BodyDesc::dynamic(cuboid(0.1, 2.0, 3.0)).position([-2.95, 1.55, 0.0]).mass(100.0);
    let mut trial = Trial::new([ice(), bed], [-2.58, 0.5, 0.0]);
    let (bed, gate) = (trial.body(1), trial.world.add_body(gate).unwrap());
    let [on_bed, on_gate] = [Attachment::local(bed, [-2.95, 1.3, 0.0]), Attachment::local(gate, Vec3::ZERO)];
    trial.world.add_joint(JointDesc::fixed(on_bed, on_gate)).unwrap();
    trial.edit().set_wish_velocity([-2.0, 0.0, 0.0]).unwrap();
    trial.drive(bed, Vec3::X * 6000.0, 400);
    assert_near(trial.world.get(bed).velocity().x, 20.0, 0.1);
    assert_near(trial.foot_on(bed).x, -2.59, 0.01);
}

#[test]
fn a_passenger_does_not_push_a_truck_through_the_wall_that_it_crashes_into() {
    let wall = BodyDesc::fixed(cuboid(1.0, 9.0, 9.0)).position([40.0, 0.0, 0.0]);
    let mut trial = Trial::new([ice(), truck(2000.0), wall], [2.68, 0.5, 0.0]);
    let truck = trial.body(1);
    trial.world.edit(truck).set_velocity([25.0, 0.0, 0.0]).unwrap();
    trial.world.run(150);
    assert!(trial.world.get(truck).position().x < 36.31 && trial.world.get(truck).velocity().length() < 0.5);
    assert_at(trial.foot_on(truck), [2.68, 0.5, 0.0], 0.02);
}

#[test]
fn crates_beside_a_passenger_stay_put_on_a_train() {
    hold(12, [("shift of a crate", 0.01), ("shift of the passenger", 0.01)], |dice| {
        let (heading, is_dynamic, pushable) = (dice.heading(), dice.flip(), dice.flip());
        let deck = if is_dynamic { BodyDesc::dynamic } else { BodyDesc::kinematic }(cuboid(12.0, 0.5, 6.0));
        let mut bodies = vec![ice(), deck.position([0.0, 0.25, 0.0]).rotation(heading).mass(2e4)];
        let places =
            [Vec3::X, Vec3::NEG_X, Vec3::Z].map(|side| side * (0.55 + dice.spread(0.012, 0.3)) + Vec3::Y * 0.9);
        bodies.extend(places.map(|place| {
            let desc = BodyDesc::dynamic(cuboid(0.5, 0.8, 0.5)).mass(dice.spread(1.0, 100.0));
            desc.position(turned(heading, place)).rotation(heading)
        }));
        let mut trial = Trial::of(person().pushable(pushable).position([0.0, 0.5 + STANDING, 0.0]), bodies);
        let train = trial.body(1);
        let (way, speed) = (turned(heading, Vec3::X), dice.between(5.0, 30.0));
        let riders: Vec<_> = (1..5).map(|index| trial.body(index)).collect();
        riders.into_iter().for_each(|body| trial.world.edit(body).set_velocity(way * speed).unwrap());
        for step in 0..240 {
            // It speeds up and then brakes, smoothly enough for friction to hold the crates.
            let acceleration = way * if step < 120 { 1.0 } else { -1.0 } * if is_dynamic { 3.0 } else { 1.0 };
            let velocity = trial.world.get(train).velocity() + acceleration / 60.0;
            if !is_dynamic {
                trial.world.edit(train).set_velocity(velocity).unwrap();
            }
            trial.drive(train, acceleration * 2e4, 1);
        }
        let origin = trial.world.get(train).position() - Vec3::Y * 0.25;
        let shift = |index: usize| {
            trial.world.get(trial.body(2 + index)).position().distance(origin + turned(heading, places[index]))
        };
        [highest((0..3).map(shift)), trial.foot_on(train).distance(Vec3::Y * 0.25)]
    });
}

#[test]
fn a_passenger_pushes_a_crate_along_a_train_as_on_the_ground() {
    let pushed = |speed: f32| {
        let deck = BodyDesc::kinematic(cuboid(40.0, 1.0, 9.0)).position([0.0, -0.5, 0.0]).velocity(Vec3::X * speed);
        let crate_ = BodyDesc::dynamic(cuboid(2.0, 1.0, 2.0)).position([1.4, 0.5, 0.0]).mass(30.0);
        let mut trial = Trial::new([deck, crate_.velocity(Vec3::X * speed)], Vec3::ZERO);
        trial.walk([2.0, 0.0, 0.0], 120);
        trial.world.get(trial.body(1)).position().x - trial.world.get(trial.body(0)).position().x
    };
    let on_ground = pushed(0.0);
    assert!(on_ground > 4.0, "{on_ground}");
    [20.0, -20.0].into_iter().for_each(|speed| assert_near(pushed(speed), on_ground, 0.1));
}

#[test]
fn pushing_the_cargo_does_not_drive_the_truck() {
    let cargo = BodyDesc::dynamic(cuboid(1.0, 1.0, 2.0)).position([2.5, 1.0, 0.0]).mass(50.0);
    let mut trial = Trial::new([ice(), truck(2000.0), cargo], [1.6, 0.5, 0.0]);
    trial.walk([2.0, 0.0, 0.0], 240);
    // Unopposed, 500 N would give it 1 m/s.
    assert_near(trial.world.get(trial.body(1)).velocity().x, 0.0, 0.01);
}

#[test]
fn a_passenger_is_only_a_weight_on_a_dynamic_lift() {
    let lift = BodyDesc::dynamic(cuboid(3.0, 0.2, 3.0)).position([0.0, -0.1, 0.0]).mass(300.0).gravity_scale(0.0);
    let mut world = World::new();
    let lift = world.add_body(lift).unwrap();
    let hero = world.add_character(person().position([0.0, STANDING, 0.0])).unwrap();
    let mut trial = Trial { world, hero };
    trial.drive(lift, Vec3::Y * (70.0 * G + 300.0 * 4.0), 180);
    assert_near(trial.world.get(lift).velocity().y, 12.0, 0.06);
    assert_at(trial.foot_on(lift), [0.0, 0.1, 0.0], 1e-3);
}

#[test]
fn a_jump_in_a_lift_is_as_high_and_as_long_as_on_the_ground() {
    for speed in [-12.0, -2.0, 0.0, 2.0, 12.0] {
        let parts = [-0.1, 3.1].map(|y| ShapeDesc::cuboid([3.0, 0.2, 3.0]).position([0.0, y, 0.0]));
        let mut trial = Trial::new([BodyDesc::kinematic(Shape::static_compound(parts).unwrap())], Vec3::ZERO);
        let lift = trial.body(0);
        trial.world.edit(lift).set_velocity([0.0, speed, 0.0]).unwrap();
        trial.world.run(5);
        trial.edit().jump(4.0).unwrap();
        let mut heights = Vec::new();
        while !trial.get().is_grounded() && heights.len() < 100 {
            trial.world.step();
            heights.push(trial.foot_on(lift).y);
        }
        assert_near(heights.len() as f32 / 60.0, 8.0 / G, 0.02);
        assert_near(highest(heights), 8.0 / G, 0.005);
    }
}

#[test]
fn a_passenger_on_sliding_cargo_does_not_brake_the_truck() {
    let pallet = BodyDesc::dynamic(cuboid(0.4, 0.1, 2.0)).position([-2.5, 0.55, 0.0]).mass(100.0).friction(0.0);
    let mut trial = Trial::new([ice(), truck(2000.0), pallet], [-2.5, 0.6, 0.0]);
    trial.drive(trial.body(1), Vec3::X * 6300.0, 400);
    assert_near(trial.world.get(trial.body(1)).velocity().x, 20.0, 0.02);
    assert_at(trial.foot_on(trial.body(1)), [-2.69, 0.6, 0.0], 0.02);
}

#[test]
fn a_truck_falls_asleep_with_its_passenger_and_the_cargo_that_leans_on_it() {
    for pushable in [false, true] {
        let cargo = BodyDesc::dynamic(cube(1.0)).position([0.8, 1.0, 0.0]).mass(50.0);
        let desc = person().pushable(pushable).position([0.0, 0.5 + STANDING, 0.0]);
        let mut trial = Trial::of(desc, [floor(), truck(2000.0), cargo]);
        trial.drive(trial.body(1), Vec3::X * 15_000.0, 60);
        trial.world.run(200);
        assert!(trial.world.bodies().skip(1).all(|body| body.is_asleep()) && trial.world.moved().is_empty());
        trial.walk([-1.0, 0.0, 0.0], 1);
        assert!(!trial.world.get(trial.body(1)).is_asleep());
    }
}

#[test]
fn a_passenger_does_not_brake_a_roundabout() {
    let parts = [ShapeDesc::cuboid([8.0, 0.5, 8.0]), ShapeDesc::cuboid([4.0, 2.0, 0.2]).position([2.0, 1.25, 0.42])];
    let roundabout = BodyDesc::dynamic(Shape::static_compound(parts).unwrap()).position([0.0, 0.25, 0.0]).mass(900.0);
    let mut trial = Trial::new([ice(), roundabout.center_of_mass(Vec3::ZERO)], [3.0, 0.5, 0.0]);
    let roundabout = trial.body(1);
    trial.world.edit(roundabout).set_angular_velocity(Vec3::Y * 2.0).unwrap();
    trial.world.run(240);
    assert_near(trial.world.get(roundabout).angular_velocity().y, 2.0, 0.01);
    assert_at(trial.foot_on(roundabout), [3.0, 0.25, 0.0], 0.01);
    let body = trial.world.get(trial.get().body());
    assert_near(body.velocity().length(), 6.0, 0.05);
    assert_at(body.angular_velocity(), [0.0, 2.0, 0.0], 0.01);
}

#[test]
fn two_passengers_keep_their_places() {
    let mut trial = Trial::new([ice(), truck(2000.0)], [0.0, 0.5, 0.0]);
    let others = [-0.62, 0.62].map(|x| trial.world.add_character(person().position([x, 0.5 + STANDING, 0.0])).unwrap());
    let truck = trial.body(1);
    trial.drive(truck, Vec3::X * 20_000.0, 240);
    assert_at(trial.foot_on(truck), [0.0, 0.5, 0.0], 0.02);
    for (other, x) in others.into_iter().zip([-0.62, 0.62]) {
        assert_near(trial.world.character(other).unwrap().position().x - trial.world.get(truck).position().x, x, 0.02);
    }
}

#[test]
fn a_carried_character_does_not_bulldoze_what_is_too_heavy_to_push() {
    for is_belt in [false, true] {
        let deck = BodyDesc::kinematic(cuboid(40.0, 1.0, 2.0)).position([0.0, -0.5, 0.0]);
        let deck = if is_belt { deck.surface_velocity(Vec3::X * 3.0) } else { deck.velocity(Vec3::X * 3.0) };
        // The beam lies across the deck, on a ledge at each side.
        let ledge = |z: f32| BodyDesc::fixed(cuboid(40.0, 0.1, 1.0)).position([0.0, 0.05, z]);
        let beam = BodyDesc::dynamic(cuboid(1.0, 1.5, 5.0)).position([4.0, 0.85, 0.0]).mass(1000.0);
        let mut trial = Trial::new([deck, ledge(-2.0), ledge(2.0), beam], Vec3::ZERO);
        trial.world.run(120);
        assert_near(trial.world.get(trial.body(3)).position().x, 4.0, 0.02);
        assert_near(trial.foot().x, 3.2, 0.03);
    }
}

#[test]
fn a_conveyor_carries_it_with_the_crates_around_it() {
    hold(8, [("error of speed", 0.01), ("error of the crate's", 0.02), ("error after a jump", 0.01)], |dice| {
        let (heading, speed) = (dice.heading(), dice.spread(0.2, 5.0));
        let velocity = turned(heading, Vec3::X * speed);
        let belt = BodyDesc::fixed(BUILDS[dice.below(2)].level()).rotation(heading).surface_velocity(Vec3::X * speed);
        let behind = block(turned(heading, [-0.85, 0.5, 0.0])).rotation(heading).velocity(velocity);
        let mut trial = Trial::of(person().pushable(dice.flip()).position([0.0, STANDING, 0.0]), [belt, behind]);
        let wish = turned(heading, Vec3::Z);
        trial.world.run(60);
        let of_crate = trial.world.get(trial.body(1)).velocity().distance(velocity);
        trial.walk(wish, 30);
        let walking = trial.get().velocity().distance(velocity + wish);
        trial.edit().jump(3.0).unwrap();
        trial.walk(Vec3::ZERO, 10);
        [walking, of_crate, trial.get().velocity().with_y(0.0).distance(velocity)]
    });
}

#[test]
fn a_world_file_keeps_a_passenger_in_the_middle_of_a_jump() {
    let mut trial = Trial::new([ice(), truck(2000.0)], [-2.65, 0.5, 0.0]);
    trial.drive(trial.body(1), Vec3::X * 20_000.0, 120);
    trial.edit().jump(3.0).unwrap();
    trial.world.run(5);
    let mut copy = World::from_desc(&WorldDesc::from_json(trial.world.to_desc().to_json().unwrap()).unwrap()).unwrap();
    copy.run(60);
    assert_near(copy.bodies().nth(1).unwrap().velocity().x, 20.0, 0.02);
    assert_at(copy.characters().next().unwrap().velocity(), [20.0, 0.0, 0.0], 0.02);
}
