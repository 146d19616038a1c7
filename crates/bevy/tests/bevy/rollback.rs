use bevy_ecs::entity::{EntityHashMap, MapEntities};

use crate::game::*;

/// Something of every kind, each with a number that says which it is.
fn parts(game: &mut Game, order: &[usize]) -> Vec<Entity> {
    let mut entities = vec![Entity::PLACEHOLDER; order.len()];
    order.iter().for_each(|&index| entities[index] = game.add(()));
    for &index in order {
        let (entity, at) =
            (entities[index], Transform::from_xyz(index as f32 % 3.0 * 0.4, index as f32 * 0.7 - 4.0, 0.0));
        match index {
            0 => game.put(entity, Collider::plane()),
            1 => game.put(entity, Collider::sphere(0.7)),
            2 => {
                let walk = CharacterControls::default().wish_velocity(Vec3::X * 2.0);
                game.put(
                    entity,
                    (Character::default(), Collider::capsule(0.3, 1.2), walk, Transform::from_xyz(-3.0, 0.91, 0.0)),
                );
            }
            3 => {
                let chassis = (Collider::cuboid([1.8, 0.5, 4.2]), Transform::from_xyz(0.0, 0.6, -6.0));
                game.put(
                    entity,
                    (Vehicle::car([0.8, -0.25, 1.35], 0.35), VehicleControls::default().throttle(0.5), chassis),
                );
            }
            4 => game.put(entity, Joint::rope(entities[10], entities[11], 1.0)),
            5 => game.put(entity, Joint::rope(JointEnd::world([0.0, 12.0, 0.0]), entities[19], 4.0).break_force(100.0)),
            6 | 7 => game.put(
                entity,
                (ChildOf(entities[12]), Collider::sphere(0.2), Transform::from_xyz(0.0, 0.0, index as f32 - 6.5)),
            ),
            _ => game.put(entity, (RigidBody::Dynamic, Collider::cuboid(Vec3::splat(0.6)), at)),
        }
    }
    entities
}

fn scene() -> (Game, Vec<Entity>) {
    let mut game = Game::with(DrystonePlugin::default());
    let entities = parts(&mut game, &Vec::from_iter(0..20));
    (game, entities)
}

/// The engine's hash, and all that the plugin writes, after each of some ticks.
fn play(game: &mut Game, entities: &[Entity], ticks: usize) -> Vec<(u64, String)> {
    let record = |_| {
        game.step_physics();
        (game.engine().state_hash(), written(game, entities))
    };
    (0..ticks).map(record).collect()
}

fn written(game: &Game, entities: &[Entity]) -> String {
    let one = |&entity: &Entity| {
        let entity = game.entity(entity);
        let states = (
            entity.get::<CharacterState>().map(CharacterState::is_grounded),
            entity.get::<VehicleState>().map(|state| state.rpm),
        );
        format!(
            "{:?}",
            (
                entity.get::<Transform>(),
                entity.get::<LinearVelocity>(),
                entity.get::<AngularVelocity>(),
                states,
                entity.contains::<Broken>()
            )
        )
    };
    entities.iter().map(one).collect()
}

#[test]
fn peers_agree_whatever_their_entities_numbers_and_order_of_spawning() {
    let (mut first, entities) = scene();
    let wanted = play(&mut first, &entities, 100);
    for seed in 0..3 {
        let (mut game, mut random, mut order) = (Game::new(), fastrand::Rng::with_seed(seed), Vec::from_iter(0..20));
        random.shuffle(&mut order);
        let entities = parts(&mut game, &order);
        assert_eq!(play(&mut game, &entities, 100), wanted);
    }
}

#[test]
fn a_replay_gives_the_same_bits_and_components() {
    let (mut game, entities) = scene();
    play(&mut game, &entities, 10);
    let (saved, then) = (game.snapshot_physics(), written(&game, &entities));
    let wanted = play(&mut game, &entities, 100);
    assert!(game.entity(entities[5]).contains::<Broken>());
    let end = game.snapshot_physics();
    for _ in 0..2 {
        game.restore_physics(&saved);
        assert_eq!(written(&game, &entities), then);
        assert_eq!(play(&mut game, &entities, 100), wanted);
        game.set_frame_rate(100.0);
        game.run(7);
    }
    game.restore_physics(&saved);
    game.restore_physics(&end);
    assert_eq!((game.engine().state_hash(), written(&game, &entities)), wanted[99]);
}

#[test]
fn edits_and_spawns_that_the_game_undoes_leave_no_trace() {
    let (mut game, entities) = scene();
    play(&mut game, &entities, 10);
    game.edit::<Forces>(entities[9]).apply_impulse(Vec3::X * 100.0);
    let saved = game.snapshot_physics();
    let wanted = play(&mut game, &entities, 40);

    let extra = game.ball([0.0, 1.0, 1.0]);
    game.put(entities[10], (Mass(1.0), RigidBody::Kinematic));
    game.put(entities[1], Transform::from_xyz(5.0, 0.0, 0.0));
    game.put(entities[2], Collider::sphere(0.3));
    play(&mut game, &entities, 5);
    game.despawn(extra);
    game.strip::<Mass>(entities[10]);
    game.put(entities[10], RigidBody::Dynamic);
    game.put(entities[2], Collider::capsule(0.3, 1.2));
    game.restore_physics(&saved);
    assert_eq!(play(&mut game, &entities, 40), wanted);
}

#[test]
fn what_the_game_does_not_undo_is_taken_as_a_change() {
    let mut game = Game::weightless();
    let [kept, lost] = [0.0, 5.0].map(|x| game.ball([x, 0.0, 0.0]));
    game.put(kept, Mass(7.0));
    let saved = game.snapshot_physics();
    game.strip::<Mass>(kept);
    game.despawn(lost);
    game.run(1);
    let late = game.ball([9.0, 0.0, 0.0]);
    game.run(1);

    game.restore_physics(&saved);
    assert_eq!((game.physics().body_handle(late), game.height_at(5.0, 0.0), game.at(late).x), (None, None, 9.0));
    assert_eq!(saved.body_entity(game.physics().body_handle(lost).unwrap()), Some(lost));
    game.run(1);
    assert_eq!((game.engine().body_count(), game.position(late).x, game.body(kept).desc().mass), (2, 9.0, None));
}

#[test]
fn an_entity_that_is_spawned_again_takes_over_the_old_ones_body() {
    let (mut game, mut entities) = scene();
    play(&mut game, &entities, 50);
    let mut saved = game.snapshot_physics();
    let wanted = play(&mut game, &entities, 40);
    game.despawn(entities[11]);
    game.step_physics();

    let reborn = game.add((RigidBody::Dynamic, Collider::cuboid(Vec3::splat(0.6))));
    let mut map = EntityHashMap::from_iter([(entities[11], reborn)]);
    saved.map_entities(&mut map);
    Joint::map_entities(&mut *game.edit(entities[4]), &mut map);
    entities[11] = reborn;
    game.restore_physics(&saved);
    assert_eq!(play(&mut game, &entities, 40), wanted);
}

#[test]
fn a_manual_plugin_steps_only_when_it_is_told() {
    let mut game = Game::with(DrystonePlugin::manual());
    let ball = game.ball(Vec3::ZERO);
    game.run(10);
    assert_eq!(game.engine().step_count(), 0);
    game.step_physics();
    near(game.velocity(ball).y, -G * DT, 1e-5);
}

#[test]
fn followers_keep_their_offsets_and_their_targets() {
    let mut game = Game::with(DrystonePlugin::manual());
    let follower = (RigidBody::Kinematic, FollowTransform, Collider::sphere(0.1));
    let parent = game.add((RigidBody::Kinematic, LinearVelocity(Vec3::X * 6.4)));
    let entities = [parent, game.add((follower.clone(), ChildOf(parent))), game.add(follower)];
    play(&mut game, &entities, 3);
    game.edit::<Transform>(entities[2]).translation.x = 0.1;
    let saved = game.snapshot_physics();
    let wanted = play(&mut game, &entities, 5);
    game.edit::<Transform>(entities[2]).translation.x = 0.7;
    for _ in 0..3 {
        game.restore_physics(&saved);
        assert_eq!(play(&mut game, &entities, 5), wanted);
    }
    assert_eq!((game.at(entities[1]), game.position(entities[2]).x), (Vec3::ZERO, 0.1));
}
