use crate::game::*;

#[test]
fn a_car_stands_drives_steers_and_moves_its_wheels() {
    let mut game = Game::new();
    let road = game.floor();
    let chassis = (
        Collider::cuboid([0.9, 0.25, 2.1]),
        Mass(1400.0),
        Transform::from_xyz(0.0, 0.6, 0.0).with_scale(Vec3::splat(2.0)),
    );
    let car = game.add((Vehicle::car([0.8, -0.25, 1.35], 0.35), chassis));
    game.run(200);
    let state = game.read::<VehicleState>(car);
    near(state.wheels.iter().map(|wheel| wheel.load).sum(), 1400.0 * G, 100.0);
    assert!(state.wheels.iter().all(|wheel| wheel.ground.unwrap().collider == Some(road)));

    assert!(game.body(car).is_asleep());
    let model = game.add((ChildOf(car), Transform::from_rotation(Quat::from_rotation_y(2.0))));
    let wheel = game.add((ChildOf(model), Wheel(0), Collider::sphere(0.35)));
    game.run(1);
    near3(game.read::<GlobalTransform>(wheel).translation(), [0.8, 0.35, 1.35], 0.01);
    assert_eq!(game.physics().collider_handle(wheel), None);

    game.edit::<VehicleControls>(car).throttle = 1.0;
    game.run(192);
    let state = game.read::<VehicleState>(car);
    assert!(state.speed > 10.0 && state.gear >= 1 && state.rpm > 1000.0);
    near(state.wheels[0].spin * 0.35, state.speed, state.speed * 0.15);
    near(game.velocity(car).z, state.speed, 0.1);
    near3(game.read::<GlobalTransform>(wheel).translation() - game.at(car).with_y(0.0), [0.8, 0.35, 1.35], 0.05);

    game.put(car, VehicleControls::default().steer(0.3));
    game.run(64);
    assert!(game.at(car).x > 1.0);
    game.put(car, VehicleControls::default().brake(1.0).gear(0));
    game.run(300);
    near(game.read::<VehicleState>(car).speed, 0.0, 0.01);

    game.edit::<Vehicle>(car).0.wheels.iter_mut().for_each(|wheel| wheel.position.y -= 0.1);
    game.run(200);
    near(game.at(car).y, 0.7, 0.01);
    game.strip::<Vehicle>(car);
    game.run(100);
    near(game.at(car).y, 0.25, 0.01);
}

#[test]
fn a_tank_turns_on_the_spot() {
    let mut game = Game::new();
    game.floor();
    let hull = (Collider::cuboid([2.0, 0.5, 3.0]), Transform::from_xyz(0.0, 0.6, 0.0));
    let tank = game.add((Vehicle::tank([1.2, -0.25, 1.2], 0.35, 4), hull, VehicleControls::default().steer(1.0)));
    game.run(128);
    assert!(game.read::<AngularVelocity>(tank).y > 0.3);
    near3(game.at(tank), [0.0, 0.6, 0.0], 0.2);
}

#[test]
fn a_car_that_is_given_new_wheels_starts_at_rest() {
    let mut game = Game::new();
    game.floor();
    let (wheels, start) = (Vehicle::car([0.8, -0.25, 1.35], 0.35), Transform::from_xyz(0.0, 0.6, 0.0));
    let car =
        game.add((wheels.clone(), Collider::cuboid([1.8, 0.5, 4.2]), start, VehicleControls::default().throttle(1.0)));
    game.run(300);
    game.strip::<Vehicle>(car);
    game.put(car, (wheels, start, VehicleControls::default(), LinearVelocity::default(), AngularVelocity::default()));
    game.run(128);
    near3(game.at(car), start.translation, 0.05);
}
