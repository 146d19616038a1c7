use bevy_time::TimePlugin;

use crate::game::*;

#[test]
fn queries_answer_in_entities_and_heed_their_filters() {
    let mut game = Game::weightless();
    let body = game.add((RigidBody::Dynamic, Transform::from_xyz(3.0, 0.0, 0.0)));
    let part = game.add((ChildOf(body), Collider::sphere(0.5)));
    let wall = game.add((
        Collider::cuboid(Vec3::ONE),
        CollisionFilter::default().layers(2),
        Transform::from_xyz(6.0, 0.0, 0.0),
    ));
    let zone = game.add((Collider::sphere(0.5), Sensor, Transform::from_xyz(1.0, 0.0, 0.0)));
    game.run(1);
    game.ask(|physics| {
        let all = SpatialFilter::default;
        let first =
            |filter: SpatialFilter| physics.cast_ray(Vec3::ZERO, Vec3::X * 7.0, 20.0, &filter).map(|hit| hit.collider);
        assert_eq!(first(all()), Some(part));
        assert_eq!(first(all().sensors(true)), Some(zone));
        assert_eq!(first(all().excluding([body])), Some(wall));
        assert_eq!(first(all().excluding([part, wall])), None);
        assert_eq!(first(all().collides_with(2)), Some(wall));
        assert_eq!(first(all().ignores(1)), Some(wall));
        assert_eq!(first(all().only(&|entity| entity == wall)), Some(wall));

        let hits = physics.cast_ray_all(Vec3::ZERO, Vec3::X, 20.0, &all());
        assert_eq!(
            Vec::from_iter(hits.iter().map(|hit| (hit.body, hit.distance, hit.normal))),
            [(body, 2.5, Vec3::NEG_X), (wall, 5.5, Vec3::NEG_X)]
        );
        let (rod, along_x) = (Collider::capsule(0.1, 1.0), Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
        near(physics.cast_shape(&rod, Vec3::ZERO, along_x, Vec3::X, 20.0, &all()).unwrap().distance, 1.9, 1e-3);
        near3(physics.closest_point([6.0, 3.0, 0.0], 9.0, &all()).unwrap().point, [6.0, 0.5, 0.0], 1e-5);

        let bodies =
            |overlaps: Vec<drystone_bevy::Overlap>| Vec::from_iter(overlaps.iter().map(|overlap| overlap.body));
        assert_eq!(bodies(physics.overlap_shape(&rod, [5.0, 0.0, 0.0], along_x, &all())), [wall]);
        assert_eq!(bodies(physics.overlap_box([0.0, -1.0, -1.0], [4.0, 1.0, 1.0], &all())), [body]);
        assert_eq!(bodies(physics.overlap_point([6.2, 0.0, 0.0], &all())), [wall]);
        assert_eq!(physics.overlap_shape(&Collider::sphere(-1.0), [6.0, 0.0, 0.0], Quat::IDENTITY, &all()), []);
        assert_eq!(physics.cast_ray(Vec3::NAN, Vec3::X, 20.0, &all()), None);
    });
    game.despawn(body);
    assert_eq!(game.height_at(3.0, 0.0), None);
}

#[test]
fn a_resting_body_presses_with_its_weight() {
    let mut game = Game::new();
    let (floor, cube) = (game.floor(), game.cube([0.0, 0.5, 0.0]));
    game.run(100);
    let [patch] = &game.ask(|physics| physics.contacts(cube))[..] else { panic!("there is one contact") };
    assert_eq!((patch.collider, patch.other_body, patch.points.len()), (cube, floor, 4));
    near3(patch.force, Vec3::NEG_Y * 1000.0 * G, 10.0);
    assert!(game.ask(|physics| physics.body(cube).unwrap().is_asleep()));
}

#[test]
fn what_startup_spawns_is_found_in_the_first_update() {
    #[derive(Resource)]
    struct Found(usize);

    let mut app = App::new();
    app.add_plugins((TimePlugin, DrystonePlugin::default()));
    app.add_systems(Startup, |mut commands: Commands| {
        commands.spawn(Collider::sphere(1.0));
    });
    app.add_systems(Update, |physics: PhysicsQuery, mut commands: Commands| {
        commands.insert_resource(Found(physics.overlap_point(Vec3::ZERO, &SpatialFilter::default()).len()));
    });
    app.update();
    assert_eq!(app.world().resource::<Found>().0, 1);
}

#[test]
fn each_constructor_makes_its_shape() {
    let mut game = Game::new();
    let corners = [[-1.0, 2.0, -1.0], [-1.0, 2.0, 1.0], [1.0, 2.0, 0.0], [0.0, 0.0, 0.0]];
    let faces = [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]];
    for (collider, top) in [
        (Collider::capsule(0.5, 2.0), 1.5),
        (Collider::cylinder(0.5, 2.0), 1.0),
        (Collider::cone(0.5, 3.0), 1.5),
        (Collider::plane(), 0.0),
        (Collider::convex(corners), 2.0),
        (Collider::trimesh(corners, faces), 2.0),
        (Collider::decomposed(corners, faces), 2.0),
        (Collider::heightfield(drystone::HeightfieldDesc::new([3.0; 4], [2, 2])), 3.0),
        (drystone::Shape::sphere(4.0).unwrap().into(), 4.0),
    ] {
        let entity = game.add(collider);
        game.sync_physics();
        near(game.height_at(0.0, 0.0).unwrap(), top, 0.01);
        game.despawn(entity);
    }
}
