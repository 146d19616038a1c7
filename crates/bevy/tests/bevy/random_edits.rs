//! However a world of components came about, the engine holds what it would for the same components spawned at once.

use bevy_ecs::entity::EntityHashMap;

use crate::game::*;

const ENTITIES: usize = 8;

fn edit(game: &mut Game, entities: &mut [Entity], random: &mut fastrand::Rng) {
    let index = random.usize(..ENTITIES);
    let (entity, other, size) = (entities[index], entities[random.usize(..ENTITIES)], 0.2 + random.f32());
    match random.u8(..20) {
        0 | 1 => game.put(entity, [RigidBody::Dynamic, RigidBody::Kinematic, RigidBody::Static][random.usize(..3)]),
        2 => game.strip::<RigidBody>(entity),
        3 | 4 => game.put(entity, Collider::sphere(size)),
        5 => game.put(entity, Collider::cuboid(Vec3::splat(size))),
        6 => game.strip::<Collider>(entity),
        7 | 8 if index > 0 => game.put(entity, ChildOf(entities[random.usize(..index)])),
        9 => game.strip::<ChildOf>(entity),
        10 => game.put(
            entity,
            Transform {
                translation: random_vector(random) * 20.0,
                rotation: random_rotation(random),
                scale: Vec3::splat(size + 0.3),
            },
        ),
        11 => game.put(entity, (Friction(size), Density(size))),
        12 => game.strip::<(Friction, Sensor, PhysicsDisabled)>(entity),
        13 => game.put(entity, Sensor),
        14 => game.put(entity, PhysicsDisabled),
        15 => game.put(entity, Joint::rope(JointEnd::world(Vec3::ZERO), other, 1e3 * size + 500.0)),
        16 => game.strip::<(Joint, Vehicle)>(entity),
        17 => game.put(entity, Vehicle::car(Vec3::ONE, size)),
        18 => {
            game.despawn(entity);
            for entity in entities.iter_mut().filter(|entity| game.get_entity(**entity).is_err()).collect::<Vec<_>>() {
                *entity = game.add(Transform::default());
            }
        }
        _ => game.run(1),
    }
}

/// A copy with only the components that the original has, although some would bring others with them.
fn copy(original: &Game, entities: &[Entity]) -> (Game, Vec<Entity>) {
    let mut game = Game::new();
    let copies = Vec::from_iter(entities.iter().map(|_| game.add(())));
    let mut map = EntityHashMap::from_iter(entities.iter().copied().zip(copies.iter().copied()));
    for (&from, &to) in entities.iter().zip(&copies) {
        macro_rules! copy {
            ($($component:ident),*) => {$(match original.get::<$component>(from).cloned() {
                Some(mut component) => {
                    <$component as Component>::map_entities(&mut component, &mut map);
                    game.put(to, component);
                }
                None => game.strip::<$component>(to),
            })*};
        }
        copy!(Vehicle, RigidBody, Collider, ChildOf, Transform, Friction, Density, Sensor, PhysicsDisabled);
        if let Some(mut joint) =
            original.get::<Joint>(from).filter(|joint| map.contains_key(&joint.second.body.unwrap())).cloned()
        {
            Joint::map_entities(&mut joint, &mut map);
            game.put(to, joint);
        }
    }
    (game, copies)
}

/// What the engine holds for each entity: facts, and measures.
fn summary(game: &mut Game, entities: &[Entity]) -> (String, Vec<f32>) {
    game.sync_physics();
    let (physics, engine) = (game.physics(), game.engine());
    let index = |body| entities.iter().position(|&entity| physics.body_entity(body) == Some(entity));
    let (mut facts, mut measures) =
        (format!("{:?}", [engine.body_count(), engine.collider_count(), engine.joint_count()]), Vec::new());
    for &entity in entities {
        let body = physics.body_handle(entity).map(|body| engine.body(body).unwrap());
        let collider = physics.collider_handle(entity).map(|collider| engine.collider(collider).unwrap());
        let joint = physics.joint_handle(entity).map(|joint| engine.joint(joint).unwrap());
        facts += &format!(
            "\n{:?} {:?} {:?}",
            body.map(|body| (body.kind(), body.is_enabled(), engine.vehicle_of(body.handle()).is_some())),
            collider.map(|part| (index(part.body()), part.is_sensor(), part.is_enabled(), part.friction())),
            joint.map(|joint| (joint.bodies()[1].map(index), joint.is_enabled(), joint.limits()[0].maximum)),
        );
        // A body that is switched off under another is placed only when it is switched on again.
        let body = body.filter(|body| body.is_enabled());
        let collider = collider.filter(|part| engine.body(part.body()).unwrap().is_enabled());
        measures.extend(body.map(|body| body.mass().min(1e9).ln()));
        measures.extend(
            collider
                .iter()
                .flat_map(|part| [part.bounds().min, part.bounds().max])
                .flat_map(|corner| corner.to_array()),
        );
    }
    (facts, measures)
}

#[test]
fn any_order_of_edits_gives_the_same_world() {
    for seed in 0..20 {
        let (mut game, mut random) = (Game::new(), fastrand::Rng::with_seed(seed));
        let mut entities = Vec::from_iter((0..ENTITIES).map(|_| game.add(Transform::default())));
        let mut saved = game.snapshot_physics();
        for round in 0..6 {
            for _ in 0..25 {
                edit(&mut game, &mut entities, &mut random);
                if random.bool() {
                    game.run(1);
                }
            }
            match round % 3 {
                1 => saved = game.snapshot_physics(),
                2 => game.restore_physics(&saved),
                _ => {}
            }
            let (got, (mut fresh, copies)) = (summary(&mut game, &entities), copy(&game, &entities));
            let wanted = summary(&mut fresh, &copies);
            assert!(got.0 == wanted.0, "seed {seed}, round {round}:\n{}\n\n{}", got.0, wanted.0);
            assert!(
                got.1.iter().zip(&wanted.1).all(|(a, b)| (a - b).abs() < 1e-3),
                "seed {seed}, round {round}: {:?} {:?}",
                got.1,
                wanted.1
            );
        }
        game.run(1);
        // A joint may have been put on a child collider.
        assert!(game.take::<PhysicsError>().iter().all(|error| error.component == "Joint"));
    }
}
