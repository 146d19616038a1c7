use crate::game::*;

fn hero(game: &mut Game) -> Entity {
    game.add((Character::default(), Collider::capsule(0.3, 1.2), Transform::from_xyz(0.0, 0.91, 0.0)))
}

#[test]
fn a_character_walks_up_a_step_that_its_settings_allow() {
    let mut game = Game::new();
    let (hero, floor) = (hero(&mut game), game.floor());
    let step = game.add((Collider::cuboid([8.0, 0.8, 8.0]), Transform::from_xyz(6.0, 0.0, 0.0)));
    game.edit::<CharacterControls>(hero).wish_velocity = Vec3::X * 4.0;
    game.run(16);
    near3(game.velocity(hero), Vec3::X * 4.0, 0.01);
    game.run(48);
    near3(game.at(hero), [1.7, 0.91, 0.0], 0.03);
    assert_eq!(game.read::<CharacterState>(hero).ground.unwrap().collider, Some(floor));

    game.edit::<Character>(hero).step_height = 0.5;
    game.run(64);
    near(game.at(hero).y, 1.31, 0.005);
    let ground = game.read::<CharacterState>(hero).ground.unwrap();
    assert_eq!(ground.body, Some(step));
    near3(ground.normal, Vec3::Y, 1e-4);
}

#[test]
fn a_jump_rises_by_speed_squared_over_twice_gravity_even_in_the_first_tick() {
    let mut game = Game::new();
    let hero = hero(&mut game);
    game.put(hero, GravityScale(0.5));
    game.add((Collider::cuboid([9.0, 1.0, 9.0]), Transform::from_xyz(1.0, -0.5, 0.0)));
    game.edit::<CharacterControls>(hero).jump(4.0);
    let mut highest = 0.0f32;
    for _ in 0..200 {
        game.run(1);
        highest = highest.max(game.at(hero).y);
        game.edit::<Transform>(hero).rotate_y(0.1);
    }
    near(highest - 0.91, 16.0 / G, 0.04);
    assert!(game.read::<CharacterState>(hero).is_grounded());

    game.edit::<CharacterControls>(hero).launch([1.0, 3.0, 0.0]);
    game.run(1);
    near3(game.velocity(hero), [1.0, 3.0, 0.0], 0.1);
}

#[test]
fn a_character_stands_up_only_when_there_is_room() {
    let mut game = Game::new();
    let (hero, _) = (hero(&mut game), game.floor());
    game.run(2);
    game.put(hero, Collider::capsule(0.3, 0.4));
    game.run(2);
    near(game.at(hero).y, 0.51, 0.005);

    game.add((Collider::cuboid([2.0, 0.2, 2.0]), Transform::from_xyz(0.0, 1.3, 0.0)));
    game.put(hero, Collider::capsule(0.3, 1.2));
    game.run(5);
    assert!(game.read::<CharacterState>(hero).is_cramped);
    near(game.at(hero).y, 0.51, 0.005);

    game.edit::<CharacterControls>(hero).wish_velocity = Vec3::X * 3.0;
    game.run(64);
    assert!(!game.read::<CharacterState>(hero).is_cramped);
    near(game.at(hero).y, 0.91, 0.005);
    // To stand up, it may have stepped clear by as much as its radius.
    assert!((2.99..3.3).contains(&game.at(hero).x));
}

#[test]
fn a_character_is_put_together_in_any_order_and_toppled_and_taken_apart() {
    let mut game = Game::new();
    game.floor();
    let hero = game.add((Character::default(), Transform::from_xyz(0.0, 3.0, 0.0).with_scale(Vec3::splat(2.0))));
    let aura = game.add((ChildOf(hero), Collider::sphere(2.0), Sensor));
    game.run(5);
    assert_eq!(game.at(hero).y, 3.0);
    game.put(hero, (Collider::capsule(0.3, 1.2), Mass(90.0)));
    game.run(64);
    near(game.at(hero).y, 1.81, 0.005);
    assert!(game.physics().collider_handle(aura).is_some());

    game.put(hero, RigidBody::Dynamic);
    game.edit::<Forces>(hero).apply_impulse_at([200.0, 0.0, 0.0], [0.0, 3.0, 0.0]);
    game.run(200);
    assert_eq!(game.body(hero).mass(), 90.0);
    near(game.at(hero).y, 0.6, 0.02);

    game.put(hero, RigidBody::Kinematic);
    game.run(10);
    near(game.at(hero).y, 1.81, 0.02);
    game.strip::<Character>(hero);
    game.run(1);
    assert_eq!((game.engine().character_count(), game.body(hero).colliders().len()), (0, 2));
}

#[test]
fn a_character_keeps_its_fall_through_a_teleport_and_takes_a_written_velocity() {
    let mut game = Game::new();
    let hero = hero(&mut game);
    for _ in 0..64 {
        game.edit::<Transform>(hero).translation.x += 0.01;
        game.run(1);
    }
    near(game.velocity(hero).y, -G, 0.1);

    game.floor();
    game.put(hero, (Transform::from_xyz(0.0, 5.0, 0.0), LinearVelocity::default()));
    game.run(1);
    near3(game.at(hero), [0.0, 5.0, 0.0], 0.01);

    game.edit::<CharacterControls>(hero).wish_velocity = Vec3::X * 2.0;
    game.run(100);
    game.edit::<LinearVelocity>(hero).y = 4.0;
    game.run(16);
    near3(game.velocity(hero), [2.0, 4.0 - G / 4.0, 0.0], 0.1);
}

#[test]
fn an_item_that_is_switched_off_in_a_hand_goes_along_and_is_dropped_there() {
    let mut game = Game::with(DrystonePlugin::default());
    let (hero, item, _) = (hero(&mut game), game.ball([5.0, 0.5, 5.0]), game.floor());
    game.run(5);
    game.put(item, (ChildOf(hero), PhysicsDisabled, Transform::from_xyz(0.0, 0.0, 1.0)));
    game.edit::<CharacterControls>(hero).wish_velocity = Vec3::X * 4.0;
    game.run(64);
    game.edit::<CharacterControls>(hero).wish_velocity = Vec3::ZERO;
    game.run(2);
    assert_eq!(game.at(item), Vec3::Z);
    game.entity_mut(item).remove::<PhysicsDisabled>().remove_parent_in_place();
    game.run(64);
    near3(game.position(item), [4.0, 0.5, 1.0], 0.01);
}
