use std::sync::Mutex;

use crate::game::*;

#[test]
fn a_bad_component_is_reported_once_with_its_entity_and_field_and_stops_nothing() {
    type Spoil = fn(&mut Game, Entity);
    let cases: [(&str, &str, Spoil); 19] = [
        ("Collider", "radius", |game, entity| game.put(entity, Collider::sphere(-1.0))),
        ("Collider", "plane", |game, entity| game.put(entity, Collider::plane())),
        ("Collider", "indices", |game, entity| game.put(entity, Collider::trimesh([Vec3::ZERO; 3], [[0, 1, 7]]))),
        ("Mass", "mass", |game, entity| game.put(entity, Mass(-1.0))),
        ("Friction", "friction", |game, entity| game.put(entity, Friction(f32::NAN))),
        ("Inertia", "inertia", |game, entity| game.put(entity, Inertia(Vec3::NEG_ONE))),
        ("LinearVelocity", "velocity", |game, entity| game.put(entity, LinearVelocity(Vec3::NAN))),
        ("AngularVelocity", "angular_velocity", |game, entity| game.put(entity, AngularVelocity(Vec3::INFINITY))),
        ("Forces", "impulse", |game, entity| game.edit::<Forces>(entity).apply_impulse(Vec3::NAN)),
        ("Transform", "translation", |game, entity| game.edit::<Transform>(entity).translation.y = f32::NAN),
        ("Transform", "rotation", |game, entity| game.edit::<Transform>(entity).rotation = Quat::from_array([0.0; 4])),
        ("Transform", "scale", |game, entity| game.edit::<Transform>(entity).scale = Vec3::ZERO),
        ("Joint", "second.body", |game, entity| game.put(entity, Joint::ball(entity, entity))),
        ("Joint", "limits[0]", |game, entity| {
            game.put(entity, Joint::rope(JointEnd::WORLD, entity, -1.0).limit(Limit::linear([9], 0.0, 1.0)))
        }),
        ("Joint", "rotation", |game, entity| game.put(entity, Joint::hinge(JointEnd::WORLD, entity).axis(Vec3::ZERO))),
        ("Character", "skin", |game, entity| game.put(entity, Character::default().skin(-1.0))),
        ("CharacterControls", "wish_velocity", |game, entity| {
            game.put(entity, (Character::default(), CharacterControls::default().wish_velocity(Vec3::NAN)));
        }),
        ("Vehicle", "radius", |game, entity| game.put(entity, Vehicle::car(Vec3::ONE, 0.0))),
        ("VehicleControls", "throttle", |game, entity| {
            game.put(entity, (Vehicle::car(Vec3::ONE, 0.3), VehicleControls::default().throttle(7.0)))
        }),
    ];
    for (component, field, spoil) in cases {
        for frames_before in [0, 3] {
            let mut game = Game::with(DrystonePlugin::default());
            let [bad, good] = [0.0, 9.0].map(|x| game.ball([x, 0.0, 0.0]));
            game.run(frames_before);
            spoil(&mut game, bad);
            game.run(64 - frames_before);
            let errors = game.take::<PhysicsError>();
            assert!(errors.len() == 1 && errors[0].problem.contains(field), "{component} {field}: {errors:?}");
            assert_eq!((errors[0].entity, errors[0].component), (Some(bad), component));
            near(game.velocity(good).y, -G, 1e-3);
            assert!(game.engine().bodies().all(|body| body.position().is_finite() && body.velocity().is_finite()));
        }
    }
}

#[test]
fn the_old_value_holds_until_a_good_one_comes() {
    let mut game = Game::new();
    let ball = game.ball(Vec3::ZERO);
    game.put(ball, Mass(2.0));
    game.run(1);
    game.put(ball, (Mass(-2.0), Friction(0.9), RigidBody::Static, Collider::plane()));
    game.run(1);
    game.put(ball, RigidBody::Dynamic);
    game.insert_resource(Gravity(Vec3::NAN));
    game.run(5);
    assert_eq!(
        Vec::from_iter(game.take::<PhysicsError>().iter().map(|error| error.component)),
        ["Mass", "Gravity", "RigidBody"]
    );
    assert_eq!((game.body(ball).desc().mass, game.body(ball).desc().friction), (Some(2.0), Some(0.9)));

    game.put(ball, (Mass(3.0), Collider::sphere(1.0)));
    game.run(1);
    assert_eq!(game.body(ball).mass(), 3.0);
}

#[test]
fn a_body_that_grows_from_nothing_is_added_when_it_has_a_size() {
    let mut game = Game::weightless();
    let body = game.add((RigidBody::Dynamic, Transform::from_scale(Vec3::ZERO)));
    game.add((ChildOf(body), Collider::sphere(1.0)));
    game.run(2);
    assert_eq!((game.take::<PhysicsError>().len(), game.height_at(0.0, 0.0)), (1, None));
    game.edit::<Transform>(body).scale = Vec3::splat(0.5);
    game.run(1);
    assert_eq!(game.height_at(0.0, 0.0), Some(0.5));
}

#[test]
fn a_joint_on_a_child_collider_and_a_wheel_that_is_not_there_are_explained() {
    let mut game = Game::new();
    let car = game.add(Vehicle::car(Vec3::ONE, 0.3));
    let part = game.add((ChildOf(car), Collider::sphere(1.0)));
    let (joint, wheel) = (game.add(Joint::ball(JointEnd::WORLD, part)), game.add((ChildOf(car), Wheel(4))));
    game.run(5);
    let errors = game.take::<PhysicsError>();
    assert_eq!(
        Vec::from_iter(errors.iter().map(|error| (error.entity, error.component))),
        [(Some(joint), "Joint"), (Some(wheel), "Wheel")]
    );
    assert!(errors[0].problem.starts_with("second.body: "));
}

#[test]
fn an_error_is_logged_with_the_name_as_text() {
    static LINES: Mutex<Vec<String>> = Mutex::new(Vec::new());
    struct Logger;
    impl log::Log for Logger {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }
        fn log(&self, record: &log::Record) {
            LINES.lock().unwrap().push(format!("{} {}", record.level(), record.args()));
        }
        fn flush(&self) {}
    }
    log::set_logger(&Logger).unwrap();
    log::set_max_level(log::LevelFilter::Error);

    let mut game = Game::new();
    let ball = game.add((Name::new("odd\u{1b}[2J\nball"), Collider::sphere(-2.0)));
    game.run(1);
    game.take::<PhysicsError>();
    let wanted = format!(r#"ERROR entity {ball} "odd\u{{1b}}[2J\nball": Collider: radius: must be above 0, but is -2"#);
    assert!(LINES.lock().unwrap().contains(&wanted), "{:?}", LINES.lock().unwrap());
}

#[test]
fn a_mass_or_a_characters_shape_on_a_child_is_explained() {
    let mut game = Game::new();
    let [body, hero] = [game.add(RigidBody::Dynamic), game.add(Character::default())];
    let part = game.add((ChildOf(body), Collider::sphere(1.0), Mass(2.0)));
    game.add((ChildOf(hero), Collider::capsule(0.3, 1.2)));
    game.run(5);
    let errors = game.take::<PhysicsError>();
    assert_eq!(
        Vec::from_iter(errors.iter().map(|error| (error.entity, error.component))),
        [(Some(hero), "Character"), (Some(part), "Mass")]
    );
}
