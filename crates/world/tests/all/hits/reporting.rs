//! Which hits are reported, to whom, and what becomes of one that is under way.

use drystone::scene::{Collider, CollisionKind, Node, RigidBody, SceneSettings};

use super::*;

/// A ball that reaches the floor at 6 m/s, just after the end of its second step. So that step only begins to brake it.
fn landing() -> BodyDesc {
    ball([0.0, 0.708, 0.0]).mass(2.0).velocity([0.0, -6.0, 0.0])
}

#[test]
fn the_lower_speed_of_the_two_sides_counts_and_else_the_worlds() {
    const NEVER: f32 = f32::INFINITY;
    let cases = [
        (NEVER, None, None, None, 0),
        (5.9, None, None, None, 1),
        (6.1, None, None, None, 0),
        (NEVER, Some(1.0), None, None, 1),
        (NEVER, Some(9.0), Some(1.0), None, 1),
        (NEVER, None, Some(9.0), Some(1.0), 1),
        (1.0, None, Some(1.0), Some(9.0), 0),
        (1.0, None, Some(NEVER), None, 0),
    ];
    for case @ (of_world, of_floor, of_body, of_collider, count) in cases {
        let (mut world, [floor, ball]) = world_of(weightless().minimum_hit_speed(of_world), [floor(), landing()]);
        world.edit(floor).set_minimum_hit_speed(of_floor).unwrap();
        world.edit(ball).set_minimum_hit_speed(of_body).unwrap();
        world.edit_collider(ball).set_minimum_hit_speed(of_collider).unwrap();
        let own = world.collider(world.first_collider(ball)).unwrap().minimum_hit_speed();
        assert_eq!((own, world.get(ball).minimum_hit_speed()), (of_collider.or(of_body).unwrap_or(of_world), of_body));
        let loaded = World::from_desc(&WorldDesc::from_json(world.to_desc().to_json().unwrap()).unwrap()).unwrap();
        for mut world in [world, loaded] {
            assert_eq!(listen(&mut world, ball, 0.2).len(), count, "{case:?}");
        }
    }
}

#[test]
fn a_bad_speed_is_refused() {
    let (mut world, [ball]) = world_of(weightless(), [landing()]);
    for bad in [-1.0, f32::NAN] {
        let words = ["minimumHitSpeed", "0 or more"];
        assert_refused(world.set_settings(weightless().minimum_hit_speed(bad)), &words);
        assert_refused(world.edit(ball).set_minimum_hit_speed(bad), &words);
        assert_refused(world.edit_collider(ball).set_minimum_hit_speed(bad), &words);
    }
}

#[test]
fn listening_moves_and_wakes_nothing() {
    let run = |listens: bool| {
        let (mut dice, (mut world, [floor])) = (Dice(5), world_of(Settings::default().restitution(0.3), [floor()]));
        let mut thrown =
            |at| BodyDesc::dynamic(dice.solid(0.8)).position([0.0, 1.0 + at as f32, 0.0]).rotation(dice.rotation());
        let bodies: Vec<_> = (0..12).map(|at| world.add_body(thrown(at)).unwrap()).collect();
        let mut hits = 0;
        for round in 0..10 {
            world.edit(floor).set_minimum_hit_speed(listens.then_some(0.1 * round as f32)).unwrap();
            hits += listen(&mut world, floor, 0.3).len();
        }
        assert_eq!(hits >= 12, listens);
        bodies.iter().map(|&body| (world.get(body).pose(), world.get(body).is_asleep())).collect::<Vec<_>>()
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn an_impact_under_way_is_rewound_and_stored_and_survives_a_removal() {
    let (mut world, [floor, ball]) = world_of(weightless().minimum_hit_speed(1.0), [floor(), landing()]);
    assert_eq!(listen(&mut world, ball, 0.03), []);
    assert!((1.0..5.9).contains(&-world.get(ball).velocity().y));
    let snapshot = world.snapshot();
    let hit = only(listen(&mut world, ball, 0.1));
    assert_near(hit.impulse, 12.0, 0.01);
    for saved in [&snapshot, &Snapshot::from_trusted_bytes(&snapshot.to_bytes()).unwrap()] {
        world.restore(saved);
        assert_eq!(only(listen(&mut world, ball, 0.1)), hit);
    }

    world.restore(&snapshot);
    world.remove_body(ball).unwrap();
    let last = only(listen(&mut world, floor, 0.1));
    assert_eq!((last.sides, last.normal), ([hit.sides[1], hit.sides[0]], -hit.normal));
    assert_near(last.impulse, 12.0, 0.01);
}

#[test]
fn a_scene_tells_both_nodes_of_a_hit() {
    for (of_scene, of_collider) in [(1.0, None), (f32::INFINITY, Some(1.0))] {
        let mut scene =
            Scene::with_project(SceneSettings::default().restitution(0.0).minimum_hit_speed(of_scene)).unwrap();
        let floor = scene.add(Node::box_floor(9.0)).unwrap();
        let ball = Node::new().position([0.0, 2.0, 0.0]).collider(Collider::new(sphere(0.5)));
        let ball = scene.add(ball.rigid_body(RigidBody::dynamic())).unwrap();
        scene.play().unwrap();
        scene.edit(ball, |node| node.collider.as_mut().unwrap().minimum_hit_speed = of_collider).unwrap();
        let mut told = Vec::new();
        for _ in 0..60 {
            scene.step().unwrap();
            let hits =
                [floor, ball].map(|node| scene.collisions_of(node).filter(|found| found.kind == CollisionKind::Hit));
            told.extend(
                hits.into_iter().flatten().map(|hit| (hit.second.node, heard(hit.event).unwrap().normal.y.round())),
            );
        }
        assert_eq!(told, [(ball, 1.0), (floor, -1.0)]);
    }
}
