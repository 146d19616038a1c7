use crate::game::*;

/// Checks that a unit cube is solid just where Bevy draws it, by probing inside and outside each corner.
#[track_caller]
fn assert_solid_as_drawn(game: &mut Game, cube: Entity) {
    let drawn = *game.read::<GlobalTransform>(cube);
    for corner in 0..8 {
        let corner = Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 }));
        let mut holds = |point: Vec3| {
            let found =
                game.ask(|physics| physics.overlap_point(drawn.transform_point(point), &SpatialFilter::default()));
            found.iter().any(|overlap| overlap.collider == cube)
        };
        assert!(holds(corner * 0.97), "{drawn:?}");
        assert!(Vec3::AXES.into_iter().all(|axis| !holds(corner * (0.97 + 0.06 * axis))), "{drawn:?}");
    }
}

fn random_transform(random: &mut fastrand::Rng) -> Transform {
    let (sizes, signs) = (random_vector(random).exp(), random_vector(random).signum());
    let scale = [Vec3::ONE, Vec3::splat(sizes.x), sizes, signs * sizes.x, signs * sizes][random.usize(..5)];
    let rotation = if random.u8(..4) == 0 { Quat::IDENTITY } else { random_rotation(random) };
    Transform { translation: random_vector(random) * 5.0, rotation, scale }
}

#[test]
fn colliders_are_solid_as_drawn_under_any_scale_mirror_and_shear() {
    for seed in 0..60 {
        let (mut game, mut random) = (Game::weightless(), fastrand::Rng::with_seed(seed));
        let mut chain = vec![game.add(random_transform(&mut random))];
        for _ in 0..3 {
            chain.push(game.add((ChildOf(chain[chain.len() - 1]), random_transform(&mut random))));
        }
        game.put(chain[3], Collider::cuboid(Vec3::ONE));
        if let Some(&body) = chain.get(seed as usize % 5) {
            game.put(body, [RigidBody::Static, RigidBody::Kinematic, RigidBody::Dynamic][random.usize(..3)]);
        }
        for _ in 0..4 {
            game.run(1);
            assert_solid_as_drawn(&mut game, chain[3]);
            game.put(chain[random.usize(..4)], random_transform(&mut random));
        }
    }
}

#[test]
fn a_body_under_a_parent_is_drawn_where_it_is_as_it_tumbles() {
    for seed in 0..10 {
        let (mut game, mut random) = (Game::new(), fastrand::Rng::with_seed(seed));
        let place = random_transform(&mut random).with_scale(random_vector(&mut random).signum() * 2.0);
        let parent = game.add(place);
        let cube = game.cube(Vec3::X);
        game.put(cube, (ChildOf(parent), AngularVelocity(random_vector(&mut random) * 5.0)));
        game.run(64);
        assert_solid_as_drawn(&mut game, cube);
        near3(game.position(cube), place.transform_point(Vec3::X) - Vec3::Y * G / 2.0, 0.05);
    }
}

#[test]
fn children_add_their_mass_and_take_it_away_again() {
    let mut game = Game::weightless();
    let [first, second] =
        [0.0, 10.0].map(|z| game.add((RigidBody::Dynamic, Density(1.0), Transform::from_xyz(0.0, 0.0, z))));
    let unit = Collider::cuboid(Vec3::ONE);
    game.add((ChildOf(first), unit.clone()));
    game.add((ChildOf(second), unit.clone()));
    let group = game.add((ChildOf(first), Transform::from_xyz(4.0, 0.0, 0.0).with_scale(Vec3::new(1.0, 3.0, 1.0))));
    let part = game.add((ChildOf(group), unit));
    game.run(1);
    near(game.body(first).mass(), 4.0, 1e-5);
    near(game.body(first).center_of_mass().x, 3.0, 1e-5);

    game.put(group, ChildOf(second));
    game.put(part, Density(2.0));
    game.run(1);
    near(game.body(first).mass(), 1.0, 1e-5);
    near(game.body(second).mass(), 7.0, 1e-5);

    game.put(part, RigidBody::Dynamic);
    game.run(1);
    near(game.body(second).mass(), 1.0, 1e-5);
    near(game.body(part).mass(), 6.0, 1e-5);

    game.despawn(second);
    game.run(1);
    assert_eq!((game.engine().body_count(), game.engine().collider_count()), (1, 1));
}

#[test]
fn a_body_stays_put_when_physics_moves_its_parent_and_goes_along_when_you_do() {
    let mut game = Game::with(DrystonePlugin::default());
    game.insert_resource(Gravity(Vec3::ZERO));
    let parent = game.ball(Vec3::ZERO);
    game.put(parent, (LinearVelocity(Vec3::X), AngularVelocity(Vec3::Y)));
    let child = game.ball([0.0, 5.0, 3.0]);
    game.put(child, ChildOf(parent));
    game.run(128);
    assert!(game.body(child).is_asleep());
    assert_eq!(game.position(child), Vec3::new(0.0, 5.0, 3.0));
    near3(game.read::<GlobalTransform>(child).translation(), [0.0, 5.0, 3.0], 1e-4);

    game.edit::<Transform>(parent).translation.y += 10.0;
    game.run(2);
    near3(game.position(child), [0.0, 15.0, 3.0], 1e-4);
}

#[test]
fn scenery_under_a_moving_parent_is_never_written() {
    let mut game = Game::new();
    let (parent, place) =
        (game.add(Transform::default()), Transform::from_xyz(0.3, 0.7, 1.1).looking_at(Vec3::ZERO, Vec3::Y));
    let rock = game.add((ChildOf(parent), Collider::cuboid(Vec3::ONE), place));
    for _ in 0..50 {
        let mut transform = game.edit::<Transform>(parent);
        transform.rotate_y(0.1);
        transform.translation.x += 0.37;
        game.run(1);
    }
    assert_eq!(*game.read::<Transform>(rock), place);
    assert_solid_as_drawn(&mut game, rock);
}

#[test]
fn a_follower_under_a_body_goes_with_it() {
    let mut game = Game::weightless();
    let parent = game.add((RigidBody::Dynamic, LinearVelocity(Vec3::X * 64.0)));
    let hitbox = game.add((
        ChildOf(parent),
        RigidBody::Kinematic,
        FollowTransform,
        Collider::sphere(0.1),
        Transform::from_xyz(0.0, 2.0, 0.0),
    ));
    game.run(10);
    assert_eq!(game.at(hitbox), Vec3::Y * 2.0);
    // It heads for where its parent was before the step.
    near3(game.position(hitbox), [9.0, 2.0, 0.0], 1e-4);
    game.put(parent, RigidBody::Static);
    game.run(100);
    near3(game.position(hitbox), [10.0, 2.0, 0.0], 1e-4);
    assert!(game.body(hitbox).is_asleep());
}

#[test]
fn a_collider_takes_its_surface_from_the_nearest_entity_above_it() {
    for has_body in [false, true] {
        let mut game = Game::new();
        let root = game.add((Transform::default(), Friction(0.1), Restitution(0.2)));
        if has_body {
            game.put(root, RigidBody::Static);
        }
        let group = game.add((ChildOf(root), Transform::default(), Friction(0.3)));
        let part = game.add((ChildOf(group), Collider::sphere(1.0)));
        let surface = |game: &mut Game| {
            game.run(1);
            let collider = game.engine().collider(game.physics().collider_handle(part).unwrap()).unwrap();
            (collider.friction(), collider.restitution(), game.height_at(0.0, 0.0))
        };
        assert_eq!(surface(&mut game), (0.3, 0.2, Some(1.0)));
        game.strip::<Friction>(group);
        game.put(root, Sensor);
        assert_eq!(surface(&mut game), (0.1, 0.2, None));
        game.strip::<Sensor>(root);
        game.put(group, PhysicsDisabled);
        assert_eq!(surface(&mut game), (0.1, 0.2, None));
        game.strip::<PhysicsDisabled>(group);
        assert_eq!(surface(&mut game), (0.1, 0.2, Some(1.0)));
    }
}

#[test]
fn a_follower_is_teleported_in_a_tick_without_its_marker() {
    let mut game = Game::new();
    let lift = game.add((RigidBody::Kinematic, FollowTransform, Collider::cuboid([4.0, 1.0, 4.0])));
    let cargo = game.cube([0.0, 1.0, 0.0]);
    game.run(10);
    game.strip::<FollowTransform>(lift);
    game.edit::<Transform>(lift).translation.y = 50.0;
    game.run(1);
    game.put(lift, FollowTransform);
    game.run(1);
    assert_eq!((game.position(lift).y, game.velocity(lift)), (50.0, Vec3::ZERO));
    assert!(game.velocity(cargo).y < 0.0);
}

#[test]
fn a_thousand_parents_all_count() {
    let mut game = Game::new();
    let step = Transform::from_xyz(1.0, 0.0, 0.0);
    let root = game.add(Transform::default());
    let leaf = (0..1000).fold(root, |parent, _| game.add((ChildOf(parent), step)));
    game.put(leaf, Collider::sphere(0.5));
    game.sync_physics();
    assert_eq!(game.position(leaf).x, 1000.0);
}
