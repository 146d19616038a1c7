use crate::game::*;

fn game_at(frame_rate: f64) -> Game {
    let mut game = Game::with(DrystonePlugin::default());
    game.set_frame_rate(frame_rate);
    game
}

/// Checks that a body covers the same distance in every frame.
#[track_caller]
fn assert_smooth(game: &mut Game, entity: Entity, each_frame: f32) {
    game.run(20);
    for _ in 0..100 {
        let before = game.read::<GlobalTransform>(entity).translation().x;
        game.run(1);
        near(game.read::<GlobalTransform>(entity).translation().x - before, each_frame, each_frame * 0.01);
    }
}

#[test]
fn a_body_moves_evenly_at_any_frame_rate() {
    for rate in [25.0, 60.0, 144.0] {
        let mut game = game_at(rate);
        let root = game.add(Transform::from_scale(Vec3::splat(2.0)).with_rotation(Quat::from_rotation_y(1.0)));
        let [free, child] = [0.0, 9.0].map(|y| game.ball([0.0, y, 0.0]));
        game.put(child, ChildOf(root));
        for ball in [free, child] {
            game.put(ball, (GravityScale(0.0), LinearVelocity(Vec3::X * 3.0), AngularVelocity(Vec3::Y * 2.0)));
            assert_smooth(&mut game, ball, 3.0 / rate as f32);
        }
        let before = game.read::<Transform>(free).rotation;
        game.run(1);
        near((game.read::<Transform>(free).rotation * before.inverse()).to_scaled_axis().y, 2.0 / rate as f32, 1e-4);
    }
}

#[test]
fn a_body_and_a_character_that_are_turned_in_every_frame_lose_none_of_their_travel() {
    let mut game = game_at(144.0);
    game.floor();
    let ball = game.ball([0.0, 5.0, 0.0]);
    game.put(ball, (GravityScale(0.0), LinearVelocity(Vec3::X * 3.0)));
    let walk = CharacterControls::default().wish_velocity(Vec3::X * 3.0);
    let hero = game.add((Character::default(), Collider::capsule(0.3, 1.2), walk, Transform::from_xyz(0.0, 0.91, 0.0)));
    game.app.add_systems(Update, |mut bodies: Query<&mut Transform, With<RigidBody>>| {
        bodies.iter_mut().for_each(|mut transform| transform.rotate_y(0.01));
    });
    assert_smooth(&mut game, ball, 3.0 / 144.0);
    assert_smooth(&mut game, hero, 3.0 / 144.0);
    for entity in [ball, hero] {
        near(game.read::<Transform>(entity).rotation.to_scaled_axis().y, 2.4, 1e-3);
        near(game.body(entity).rotation().to_scaled_axis().y, 2.4, 0.04);
    }
}

#[test]
fn a_teleport_is_not_drawn_as_a_journey() {
    let mut game = game_at(300.0);
    let ball = game.ball(Vec3::ZERO);
    game.run(33);
    game.edit::<Transform>(ball).translation.x = 100.0;
    game.edit::<Transform>(ball).scale = Vec3::splat(2.0);
    for _ in 0..20 {
        game.run(1);
        assert_eq!(game.at(ball).x, 100.0);
    }
    assert_eq!((game.position(ball).x, game.body(ball).scale().x), (100.0, 2.0));
}

#[test]
fn a_new_scale_is_seen_on_a_body_that_is_being_interpolated() {
    let mut game = game_at(300.0);
    let ball = game.ball(Vec3::ZERO);
    game.run(33);
    game.edit::<Transform>(ball).scale = Vec3::splat(2.0);
    game.run(10);
    assert_eq!(game.body(ball).scale().x, 2.0);
}

#[test]
fn a_fixed_system_sees_true_poses_and_the_frame_rate_changes_no_bit() {
    #[derive(Resource, Default)]
    struct Hashes(Vec<u64>);

    let [slow, fast] = [23.0, 171.0].map(|rate| {
        let mut game = game_at(rate);
        game.floor();
        let cubes = [1.0, 2.5, 4.0].map(|y| game.cube([y * 0.1, y, 0.0]));
        game.init_resource::<Hashes>();
        let steer = move |physics: Res<PhysicsWorld>,
                          mut hashes: ResMut<Hashes>,
                          mut bodies: Query<(&mut Transform, &mut Forces)>| {
            hashes.0.push(physics.engine().state_hash());
            let (transform, mut forces) = bodies.get_mut(cubes[0]).unwrap();
            forces.apply_force(transform.translation * -900.0);
            bodies.get_mut(cubes[1]).unwrap().0.translation.z += 0.001;
        };
        game.app.add_systems(FixedUpdate, steer);
        game.run(rate as usize * 3);
        game.resource::<Hashes>().0[..150].to_vec()
    });
    assert_eq!(slow, fast);
}

#[test]
fn a_body_can_go_without_interpolation() {
    let mut game = game_at(100.0);
    let [smooth, exact] = [0.0, 5.0].map(|x| game.ball([x, 0.0, 0.0]));
    game.put(exact, NoInterpolation);
    game.run(30);
    assert_eq!(game.at(exact), game.position(exact));
    assert!(game.at(smooth).y > game.position(smooth).y);
}

#[test]
fn syncing_in_the_middle_of_a_frame_disturbs_nothing() {
    let mut game = game_at(144.0);
    let ball = game.ball(Vec3::ZERO);
    game.put(ball, LinearVelocity(Vec3::X * 3.0));
    game.app.add_systems(Update, |world: &mut World| world.sync_physics());
    assert_smooth(&mut game, ball, 3.0 / 144.0);
}

#[test]
fn a_platform_that_follows_its_transform_carries_a_crate_at_any_frame_rate() {
    for (rate, in_tick) in [(144.0, true), (144.0, false), (75.0, false), (30.0, false)] {
        let mut game = game_at(rate);
        let platform = game.add((RigidBody::Kinematic, FollowTransform, Collider::cuboid([8.0, 1.0, 8.0])));
        let cargo = game.cube([0.0, 1.0, 0.0]);
        let sway = |time: Res<Time>, mut platform: Single<&mut Transform, With<FollowTransform>>| {
            platform.translation.x = 2.0 * (1.0 - time.elapsed_secs().min(9.0).cos());
        };
        match in_tick {
            true => game.app.add_systems(FixedUpdate, sway),
            false => game.app.add_systems(Update, sway),
        };
        game.run(rate as usize * 8);
        near(game.velocity(platform).x, 2.0 * 8.0f32.sin(), 0.03);
        near(game.position(cargo).x, game.position(platform).x, 0.02);
        game.run(rate as usize * 3);
        near(game.position(platform).x, 2.0 * (1.0 - 9.0f32.cos()), 1e-5);
        assert!(game.body(platform).is_asleep());
    }
}

#[test]
fn a_nudge_in_every_frame_adds_to_what_physics_does() {
    for rate in [30.0, 60.0, 64.0, 144.0, 240.0] {
        let mut game = game_at(rate);
        let ball = game.ball(Vec3::ZERO);
        game.put(ball, (LinearVelocity(Vec3::X * 10.0), AngularVelocity(Vec3::Y)));
        game.app.add_systems(Update, |time: Res<Time>, mut ball: Single<&mut Transform>| {
            ball.translation.x += 0.1 * time.delta_secs();
            ball.rotate_y(0.2 * time.delta_secs());
        });
        game.run(rate as usize * 2);
        // The first write alone is taken exactly, which loses up to one tick of motion.
        let time = game.engine().step_count() as f32 * DT;
        near(game.position(ball).x, 10.1 * time, 10.5 * DT);
        near(game.body(ball).rotation().to_scaled_axis().y, 1.2 * time, 1.5 * DT);
    }
}

#[test]
fn a_single_write_puts_a_fast_body_exactly_there() {
    let mut game = game_at(150.0);
    let ball = game.ball(Vec3::ZERO);
    game.put(ball, GravityScale(0.0));
    for frames in [17, 18, 19] {
        game.put(ball, (LinearVelocity(Vec3::splat(50.0)), AngularVelocity(Vec3::splat(9.0))));
        game.run(frames);
        game.put(ball, (Transform::from_xyz(1.0, 2.0, 3.0), LinearVelocity::default(), AngularVelocity::default()));
        game.run(9);
        assert_eq!(*game.read::<Transform>(ball), Transform::from_xyz(1.0, 2.0, 3.0));
    }
}

#[test]
fn a_follower_that_is_moved_in_the_tick_is_drawn_smoothly() {
    let mut game = game_at(144.0);
    let level = game.add(Transform::default());
    let follower = (RigidBody::Kinematic, FollowTransform, Collider::sphere(0.1));
    let lifts = [game.add(follower.clone()), game.add((follower, ChildOf(level)))];
    game.app.add_systems(FixedUpdate, |mut lifts: Query<&mut Transform, With<FollowTransform>>| {
        lifts.iter_mut().for_each(|mut lift| lift.translation.x += 3.0 * DT);
    });
    for lift in lifts {
        assert_smooth(&mut game, lift, 3.0 / 144.0);
        near(game.velocity(lift).x, 3.0, 1e-3);
    }
}

#[test]
fn a_run_condition_pauses_with_no_jitter_and_no_pent_up_force() {
    #[derive(Resource)]
    struct Playing;

    for gates_prepare in [false, true] {
        let mut game = game_at(100.0);
        game.app.configure_sets(bevy_app::FixedPostUpdate, PhysicsSystems::Step.run_if(resource_exists::<Playing>));
        if gates_prepare {
            game.app.configure_sets(bevy_app::FixedFirst, PhysicsSystems::Prepare.run_if(resource_exists::<Playing>));
        }
        let thrust = |mut forces: Single<&mut Forces>| forces.apply_force(Vec3::X);
        game.app.add_systems(FixedUpdate, (thrust, |world: &mut World| drop(world.snapshot_physics())).chain());
        let ball = game.ball(Vec3::ZERO);
        game.put(ball, Mass(1.0));
        game.insert_resource(Playing);
        game.run(100);
        game.remove_resource::<Playing>();
        game.run(2);
        for _ in 0..200 {
            game.run(1);
            assert_eq!(game.at(ball), game.position(ball));
        }
        game.insert_resource(Playing);
        game.run(100);
        near(game.velocity(ball).x, 2.0, 2.0 * DT);
    }
}
