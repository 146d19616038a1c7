use bevy_ecs::entity_disabling::Disabled;
use bevy_time::{Fixed, Virtual};

use crate::game::*;

#[test]
fn a_ball_comes_to_rest_on_a_floor_and_is_then_never_written() {
    let mut game = Game::with(DrystonePlugin::default());
    game.set_frame_rate(144.0);
    let floor = game.add((RigidBody::Static, Collider::cuboid([40.0, 1.0, 40.0]), Transform::from_xyz(0.0, -0.5, 0.0)));
    let ball = game.ball([0.0, 5.0, 0.0]);
    game.run(500);
    near3(game.at(ball), [0.0, 0.5, 0.0], 0.005);
    assert_eq!(game.at(ball), game.position(ball));
    assert_eq!(game.velocity(ball), Vec3::ZERO);

    let ticks = |game: &Game| {
        let ball = game.entity(ball);
        let ticks = [
            ball.get_change_ticks::<Transform>(),
            ball.get_change_ticks::<LinearVelocity>(),
            ball.get_change_ticks::<AngularVelocity>(),
        ];
        ticks.map(|ticks| ticks.unwrap().changed)
    };
    let before = ticks(&game);
    game.ball([9.0, 90.0, 0.0]);
    game.run(100);
    assert_eq!(ticks(&game), before);
    let floor = game.entity(floor).get_change_ticks::<Transform>().unwrap();
    assert_eq!(floor.changed, floor.added);
}

#[test]
fn the_plugin_moves_bodies_just_as_the_bare_engine_does() {
    use drystone::{BodyDesc, Settings, Shape};
    let (mut game, mut random) = (Game::new(), fastrand::Rng::with_seed(1));
    let mut bare = drystone::World::with_settings(Settings::default().time_step(DT)).unwrap();
    game.floor();
    bare.add_body(BodyDesc::fixed(Shape::cuboid([400.0, 1.0, 400.0]).unwrap()).position([0.0, -0.5, 0.0])).unwrap();
    let pairs = Vec::from_iter((1..40).map(|index| {
        let (at, spin) = (Vec3::new(index as f32 * 0.01, index as f32 * 1.1, 0.0), random_vector(&mut random));
        let entity = game.cube(at);
        game.put(entity, AngularVelocity(spin));
        let desc = BodyDesc::dynamic(Shape::cuboid([1.0; 3]).unwrap()).position(at.to_array());
        (entity, bare.add_body(desc.angular_velocity(spin.to_array())).unwrap())
    }));
    game.run(200);
    (0..200).for_each(|_| bare.step());
    for (entity, handle) in pairs {
        assert_eq!(game.at(entity).to_array(), bare.body(handle).unwrap().position().to_array());
    }
}

#[test]
fn a_step_is_as_long_as_the_fixed_tick() {
    let mut game = Game::new();
    game.resource_mut::<Time<Fixed>>().set_timestep_hz(32.0);
    game.insert_resource(Gravity(Vec3::X * 2.0));
    game.insert_resource(Substeps(7));
    let ball = game.ball(Vec3::ZERO);
    game.run(64);
    assert_eq!((game.engine().step_count(), game.engine().settings().substeps), (32, 7));
    near3(game.velocity(ball), Vec3::X * 2.0, 1e-4);
}

#[test]
fn a_write_to_a_velocity_or_a_transform_wakes_a_sleeper_and_moves_it() {
    let mut game = Game::new();
    game.floor();
    let [thrown, lifted, touched] = [0.0, 5.0, 10.0].map(|x| game.cube([x, 0.5, 0.0]));
    game.run(100);
    game.edit::<LinearVelocity>(thrown).y = 5.0;
    game.edit::<Transform>(lifted).translation.y = 20.0;
    game.edit::<Transform>(touched).set_changed();
    game.edit::<LinearVelocity>(touched).set_changed();
    game.run(1);
    near(game.velocity(thrown).y, 5.0 - G * DT, 1e-3);
    near(game.at(lifted).y, 20.0, 0.01);
    near(game.velocity(lifted).y, -G * DT, 1e-3);
    assert!(game.body(touched).is_asleep());
}

#[test]
fn forces_last_one_tick_and_impulses_reach_a_body_that_is_just_spawned() {
    let mut game = Game::weightless();
    let balls = [0.0, 10.0, 20.0, 30.0, 40.0, 50.0].map(|z| game.ball([0.0, 0.0, z]));
    balls.iter().for_each(|&ball| game.put(ball, (Mass(2.0), Inertia(Vec3::splat(4.0)))));
    game.edit::<Forces>(balls[0]).apply_impulse([6.0, 0.0, 0.0]);
    game.edit::<Forces>(balls[1]).apply_force([6.0 / DT, 0.0, 0.0]);
    game.edit::<Forces>(balls[2]).apply_impulse_at([6.0, 0.0, 0.0], [0.0, -2.0, 20.0]);
    game.edit::<Forces>(balls[3]).apply_force_at([6.0 / DT, 0.0, 0.0], [0.0, -2.0, 30.0]);
    game.edit::<Forces>(balls[4]).apply_angular_impulse([0.0, 0.0, 12.0]);
    game.edit::<Forces>(balls[5]).apply_torque([0.0, 0.0, 12.0 / DT]);
    game.run(5);
    for (ball, (speed, spin)) in
        balls.into_iter().zip([(3.0, 0.0), (3.0, 0.0), (3.0, 3.0), (3.0, 3.0), (0.0, 3.0), (0.0, 3.0)])
    {
        near3(game.velocity(ball), Vec3::X * speed, 1e-4);
        near3(game.read::<AngularVelocity>(ball).0, Vec3::Z * spin, 1e-3);
    }
}

#[test]
fn each_setting_reaches_the_engine_and_goes_with_its_component() {
    let mut game = Game::new();
    let ball = game.ball(Vec3::ZERO);
    let part = game.add((ChildOf(ball), Collider::sphere(0.1)));
    game.insert_resource(PhysicsPaused(true));
    game.run(1);
    let descs = |game: &Game| {
        let collider = game.engine().collider(game.physics().collider_handle(part).unwrap()).unwrap();
        (game.body(ball).desc(), collider.desc())
    };
    let plain = descs(&game);

    let filter = CollisionFilter::default().layers(2).collides_with(6).ignores(8).group(3);
    let rules = (FrictionCombine(Combine::Minimum), RestitutionCombine(Combine::Multiply));
    let surface = (
        Density(3.0),
        Friction(0.1),
        Restitution(0.2),
        RollingResistance(0.3),
        SurfaceVelocity(Vec3::X),
        ReportImpacts(4.0),
    );
    let damping = (GravityScale(0.5), LinearDamping(0.6), AngularDamping(0.7));
    let motion =
        (Mass(5.0), CenterOfMass(Vec3::Y), Inertia(Vec3::ONE), damping, LockedAxes::XY_PLANE, Bullet, NeverSleep);
    let surface = (surface, rules, filter, Sensor, HookContacts);
    game.put(ball, (surface, motion));
    game.put(part, surface);
    game.run(1);
    let (body, collider) = descs(&game);
    macro_rules! surface {
        ($desc:ident) => {{
            assert_eq!([$desc.density, $desc.friction, $desc.restitution], [3.0, 0.1, 0.2].map(Some));
            assert_eq!([$desc.rolling_resistance, $desc.minimum_hit_speed], [0.3, 4.0].map(Some));
            assert_eq!(
                [$desc.friction_combine, $desc.restitution_combine],
                [Combine::Minimum, Combine::Multiply].map(Some)
            );
        }};
    }
    surface!(body);
    surface!(collider);
    assert_eq!((body.layers, body.collides_with, body.ignores, body.group), (2, 6, 8, 3));
    assert_eq!(
        (collider.layers, collider.collides_with, collider.ignores, collider.group),
        (Some(2), Some(6), Some(8), Some(3))
    );
    assert_eq!((body.surface_velocity.x, collider.surface_velocity.unwrap().x), (1.0, 1.0));
    assert_eq!((body.mass, body.center_of_mass.unwrap().y, body.inertia.unwrap().z), (Some(5.0), 1.0, 1.0));
    assert_eq!([body.gravity_scale, body.linear_damping, body.angular_damping], [0.5, 0.6, 0.7]);
    assert_eq!((body.lock_translation, body.lock_rotation), ([false, false, true], [true, true, false]));
    assert!(body.bullet && !body.can_sleep && body.sensor && body.contact_hook);
    assert_eq!([collider.sensor, collider.contact_hook], [Some(true); 2]);

    fn strip<B: Bundle>(game: &mut Game, entity: Entity, _: B) {
        game.strip::<B>(entity);
    }
    strip(&mut game, ball, (surface, motion));
    strip(&mut game, part, surface);
    // Many frames pass before the next tick, and Bevy's own list of removals forgets after two.
    game.set_frame_rate(1000.0);
    game.run(20);
    assert_eq!(descs(&game), plain);
}

#[test]
fn a_body_changes_its_kind() {
    let mut game = Game::new();
    let ball = game.ball(Vec3::ZERO);
    game.run(10);
    game.put(ball, RigidBody::Static);
    let frozen = game.at(ball);
    game.run(10);
    assert_eq!((game.at(ball), game.velocity(ball)), (frozen, Vec3::ZERO));

    game.put(ball, LinearVelocity(Vec3::X));
    game.run(10);
    game.put(ball, RigidBody::Kinematic);
    game.run(64);
    near3(game.at(ball), frozen + Vec3::X, 1e-4);

    game.strip::<RigidBody>(ball);
    game.run(10);
    near3(game.at(ball), frozen + Vec3::X, 1e-4);
    near(game.height_at(1.0, 0.0).unwrap(), frozen.y + 0.5, 1e-3);
}

#[test]
fn a_disabled_body_keeps_its_place_and_its_velocity() {
    fn check<C: Component + Default>() {
        let mut game = Game::weightless();
        let ball = game.ball(Vec3::ZERO);
        game.put(ball, LinearVelocity(Vec3::Y));
        game.run(64);
        game.put(ball, C::default());
        game.run(64);
        assert_eq!(game.height_at(0.0, 0.0), None);
        game.strip::<C>(ball);
        game.run(64);
        near3(game.at(ball), Vec3::Y * 2.0, 1e-4);
    }
    check::<Disabled>();
    check::<PhysicsDisabled>();
}

#[test]
fn changes_are_seen_in_an_app_whose_queries_are_all_sparse() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Hidden;

    let mut app = App::new();
    app.world_mut().register_disabling_component::<Hidden>();
    // It is also spawned before the plugin is added.
    let ball = app.world_mut().spawn((RigidBody::Dynamic, Collider::sphere(0.5), LinearVelocity(Vec3::X))).id();
    app.add_plugins(DrystonePlugin::manual());
    app.world_mut().step_physics();
    near(app.world().get::<Transform>(ball).unwrap().translation.x, DT, 1e-6);
}

#[test]
fn a_stack_that_starts_asleep_stays_so() {
    let mut game = Game::new();
    game.floor();
    let stack = [0.5, 1.5, 2.5].map(|y| game.cube([0.0, y, 0.0]));
    stack.iter().for_each(|&cube| game.put(cube, StartAsleep));
    game.run(2);
    assert!(stack.iter().all(|&cube| game.body(cube).is_asleep()));
    assert_eq!(game.at(stack[2]).y, 2.5);
}

#[test]
fn while_paused_changes_are_taken_in_and_forces_do_not_add_up() {
    let pauses: [fn(&mut Game, bool); 2] = [
        |game, on| game.insert_resource(PhysicsPaused(on)),
        |game, on| {
            if on {
                game.resource_mut::<Time<Virtual>>().pause()
            } else {
                game.resource_mut::<Time<Virtual>>().unpause()
            }
        },
    ];
    for pause in pauses {
        let mut game = Game::weightless();
        pause(&mut game, true);
        let ball = game.ball(Vec3::ZERO);
        game.put(ball, LinearVelocity(Vec3::Y));
        for _ in 0..10 {
            game.edit::<Forces>(ball).apply_force(Vec3::X * 1e4);
            game.run(1);
        }
        assert_eq!(game.height_at(0.0, 0.0), Some(0.5));
        pause(&mut game, false);
        game.run(1);
        near3(game.at(ball), Vec3::Y * DT, 1e-6);
    }
}

#[test]
fn the_engine_can_be_used_directly_beside_the_components() {
    let mut game = Game::weightless();
    let [pushed, removed] = [0.0, 5.0].map(|x| game.ball([x, 0.0, 0.0]));
    game.put(pushed, (Mass(1.0), LinearVelocity(Vec3::Y)));
    game.run(2);
    let mut physics = game.resource_mut::<PhysicsWorld>();
    let handles = [pushed, removed].map(|entity| physics.body_handle(entity).unwrap());
    assert_eq!(physics.body_entity(handles[0]), Some(pushed));
    let engine = physics.engine_mut();
    engine.body_mut(handles[0]).unwrap().apply_impulse([0.0, 0.0, 2.0]).unwrap();
    engine.remove_body(handles[1]).unwrap();
    let stranger = engine
        .add_body(
            drystone::BodyDesc::dynamic(ShapeDesc::sphere(1.0)).position([9.0, 0.0, 0.0]).velocity([0.0, 1.0, 0.0]),
        )
        .unwrap();
    game.run(2);
    assert_eq!(game.velocity(pushed), Vec3::new(0.0, 1.0, 2.0));
    assert_eq!(
        (game.at(removed), game.physics().body_entity(stranger), game.height_at(9.0, 0.0)),
        (Vec3::X * 5.0, None, None)
    );

    game.put(removed, Mass(3.0));
    game.run(1);
    assert_eq!((game.body(removed).mass(), game.height_at(5.0, 0.0)), (3.0, Some(0.5)));
}

#[test]
fn steps_on_the_compute_pool_give_the_bits_of_one_thread() {
    let mut game = Game::new();
    game.floor();
    for index in 0..2000 {
        game.cube([(index % 50) as f32 * 2.0, 0.5, (index / 50) as f32 * 2.0]);
    }
    game.run(1);
    let mut alone = game.engine().clone();
    struct Alone;
    impl drystone::Executor for Alone {
        fn threads(&self) -> usize {
            1
        }
        fn spawn(&self, _: drystone::Job) {}
    }
    alone.set_executor(Some(std::sync::Arc::new(Alone)));
    game.run(10);
    (0..10).for_each(|_| alone.step());
    assert_eq!(game.engine().state_hash(), alone.state_hash());
}
