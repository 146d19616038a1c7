use crate::game::*;

#[derive(Resource, Default)]
struct Seen(Vec<ContactBegin>);

#[test]
fn a_contact_is_one_message_and_is_triggered_on_each_side() {
    let mut game = Game::new();
    game.listen::<ContactBegin>();
    game.listen::<ContactEnd>();
    game.listen::<FellAsleep>();
    game.listen::<WokeUp>();
    game.init_resource::<Seen>();
    let floor = game.floor();
    let body = game.add((RigidBody::Dynamic, Transform::from_xyz(0.0, 5.5, 0.0)));
    let part = game.add((ChildOf(body), Collider::sphere(0.5)));
    for entity in [floor, body, part] {
        game.entity_mut(entity).observe(|event: On<ContactBegin>, mut seen: ResMut<Seen>| seen.0.push(*event));
    }
    game.run(200);
    let [message] = game.take::<ContactBegin>()[..] else { panic!("there is one contact") };
    near(message.approach_speed, (2.0 * G * 5.0).sqrt(), 0.2);
    assert_eq!(game.resource::<Seen>().0.len(), 3);
    for &seen in &game.resource::<Seen>().0 {
        let (own, other, up) =
            if seen.entity == floor { ([floor; 2], [part, body], 1.0) } else { ([part, body], [floor; 2], -1.0) };
        assert_eq!([[seen.collider, seen.body], [seen.other_collider, seen.other_body]], [own, other]);
        near3(seen.normal, Vec3::Y * up, 1e-4);
        assert_eq!(message.seen_from(seen.entity), Some(seen));
    }
    assert_eq!(game.take::<FellAsleep>().pop().unwrap().entity, body);

    game.despawn(floor);
    let newcomer = game.add((Collider::sphere(1.0), Transform::from_xyz(50.0, 0.0, 0.0)));
    game.run(1);
    let [end] = game.take::<ContactEnd>()[..] else { panic!("the contact ends once") };
    assert_eq!(end.seen_from(body).unwrap().other_collider, floor);
    assert_eq!(end.seen_from(newcomer), None);
    assert_eq!(game.take::<WokeUp>().pop().unwrap().entity, body);
}

#[test]
fn an_observer_can_query_teleport_and_despawn() {
    let mut game = Game::with(DrystonePlugin::default());
    game.set_frame_rate(100.0);
    let portal = game.add((Collider::cuboid([9.0, 1.0, 9.0]), Sensor));
    let [traveller, victim] = [0.0, 2.0].map(|x| game.ball([x, 3.0, 0.0]));
    game.listen::<SensorExit>();
    game.entity_mut(portal).observe(
        move |enter: On<SensorEnter>,
              physics: PhysicsQuery,
              mut bodies: Query<&mut Transform>,
              mut commands: Commands| {
            assert!(physics.inside_sensor(enter.sensor).iter().any(|inside| inside.body == enter.other_body));
            if enter.other_body == traveller {
                bodies.get_mut(traveller).unwrap().translation.x = 50.0;
            } else {
                commands.entity(enter.other_body).despawn();
            }
        },
    );
    game.run(100);
    assert_eq!((game.position(traveller).x, game.engine().body_count()), (50.0, 2));
    let mut left = Vec::from_iter(game.take::<SensorExit>().iter().map(|exit| (exit.sensor, exit.other_body)));
    left.sort_by_key(|&(_, other)| other != traveller);
    assert_eq!(left, [(portal, traveller), (portal, victim)]);
}

#[test]
fn an_impact_has_the_momentum_that_was_lost() {
    let mut game = Game::weightless();
    game.listen::<Impact>();
    game.floor();
    let [loud, quiet] = [0.0, 5.0].map(|x| game.ball([x, 2.0, 0.0]));
    game.put(loud, (Mass(3.0), LinearVelocity(Vec3::Y * -4.0), ReportImpacts(1.0), Restitution(0.5)));
    game.put(quiet, LinearVelocity(Vec3::Y * -4.0));
    game.run(64);
    let [impact] = game.take::<Impact>()[..] else { panic!("there is one impact") };
    near(impact.seen_from(loud).unwrap().impulse, 3.0 * 6.0, 0.2);
    near(game.velocity(loud).y, 2.0, 0.05);
}

#[test]
fn filters_and_the_hook_let_bodies_through() {
    #[derive(Component)]
    struct Ghost;

    let mut game = Game::new();
    let floor = game.floor();
    game.put(floor, (HookContacts, CollisionFilter::default().layers(4)));
    let [solid, filtered, ghost] = [0.0, 5.0, 10.0].map(|x| game.ball([x, 1.0, 0.0]));
    game.put(filtered, CollisionFilter::default().ignores(4));
    game.put(ghost, Ghost);
    game.resource_mut::<PhysicsWorld>().set_contact_hook(move |world, [own, other], contact| {
        assert_eq!(own, floor);
        if world.get::<Ghost>(other).is_some() {
            contact.disable();
        }
    });
    game.run(100);
    near(game.at(solid).y, 0.5, 0.01);
    assert!(game.at(filtered).y < -5.0 && game.at(ghost).y < -5.0);
}
