use super::*;

/// Each step's kinds of collision for a node, in order.
fn record(scene: &mut Scene, node: NodeId, steps: usize) -> Vec<(CollisionKind, NodeId)> {
    let step = |_| {
        scene.step().unwrap();
        scene.collisions_of(node).map(|found| (found.kind, found.second.node)).collect::<Vec<_>>()
    };
    (0..steps).flat_map(step).collect()
}

#[test]
fn both_nodes_are_told_each_from_its_own_side_and_no_other_is() {
    let (mut scene, [floor, owner, bystander]) =
        playing([Node::box_floor(9.0), Node::new().rigid_body(RigidBody::dynamic()), prop([0.0, 9.0, 0.0])]);
    let foot = scene.add_child(owner, prop([0.0, 0.6, 0.0])).unwrap();
    while scene.collisions().is_empty() {
        scene.step().unwrap();
    }
    let told = |node| {
        let read = |found: Collision| match found.event.kind {
            EventKind::ContactBegin { normal, .. } => (found.first.node, found.second.node, normal.y.round()),
            kind => panic!("{kind:?}"),
        };
        scene.collisions_of(node).map(read).collect::<Vec<_>>()
    };
    assert_eq!(told(floor), [(floor, foot, 1.0)]);
    assert_eq!((told(foot), told(owner)), (vec![(foot, floor, -1.0)], vec![(foot, floor, -1.0)]));
    assert_eq!(told(bystander), []);
    assert_eq!(
        [&[bystander][..], &[bystander, owner]].map(|others| scene.collisions_between(floor, others).count()),
        [0, 1]
    );
}

#[test]
fn removing_a_node_ends_its_contacts_under_its_own_id() {
    let (mut scene, [floor, block]) = playing([Node::box_floor(9.0), falling([0.0, 0.5, 0.0])]);
    assert_eq!(record(&mut scene, floor, 90), [(CollisionKind::Begin, block)]);
    scene.remove(block).unwrap();
    scene.add(falling([0.0, 50.0, 0.0])).unwrap();
    scene.update(0.001).unwrap();
    assert_eq!(record(&mut scene, floor, 5), [(CollisionKind::End, block)]);
}

#[test]
fn colliders_reported_as_one_node_are_entered_and_left_once() {
    let shot = Node::new()
        .position([-3.0, 0.0, 0.0])
        .geometry(Geometry::sphere(0.01))
        .rigid_body(floating().velocity([6.0, 0.0, 0.0]));
    let (mut scene, [hall, shot]) = playing([Node::new(), shot]);
    for x in [-1.0, 0.0, 0.5] {
        let room = Collider::new(ShapeDesc::cuboid([1.0; 3])).sensor(true).reported_as(hall);
        scene.add_child(hall, Node::new().position([x, 0.0, 0.0]).collider(room)).unwrap();
    }
    assert_eq!(record(&mut scene, shot, 60), [(CollisionKind::Enter, hall), (CollisionKind::Exit, hall)]);
}

#[test]
fn a_hook_and_forces_can_be_lent_to_an_update() {
    let ghost = prop([0.0, 0.5, 0.0]).rigid_body(RigidBody::dynamic().mass(1.0).contact_hook(true));
    let (mut scene, [_, ghost]) = playing([Node::box_floor(9.0), ghost]);
    let handle = scene.body_of(ghost).unwrap().unwrap();
    for _ in 0..15 {
        let wind = |world: &mut World| world.body_mut(handle).unwrap().apply_force([2.0, 0.0, 0.0]).unwrap();
        scene.update_with_hook(2.0 / 60.0, wind, |contact| contact.disable()).unwrap();
    }
    crate::kit::assert_at(body(&mut scene, ghost).velocity(), [1.0, -4.905, 0.0], 0.01);
    assert_eq!(scene.node_of_body(handle), Some(ghost));
}

#[test]
fn a_rule_lets_chosen_nodes_pass_through_floors_and_sensors_unreported() {
    let hooked = |x: f32| prop([x, 2.0, 0.0]).rigid_body(RigidBody::dynamic().contact_hook(true));
    let zone = Collider::new(ShapeDesc::cuboid([9.0, 0.2, 9.0])).sensor(true);
    let mut scene = Scene::new();
    let [floor, zone, ghost, solid] =
        [Node::box_floor(9.0), Node::new().position([0.0, 1.25, 0.0]).collider(zone), hooked(-2.0), hooked(2.0)]
            .map(|node| scene.add(node).unwrap());
    scene.set_collision_rule(move |first, second| first != ghost && second != ghost).unwrap();
    scene.play().unwrap();
    crate::kit::assert_refused(scene.set_collision_rule(|_, _| true), &["during play"]);

    let met = record(&mut scene.clone(), solid, 90);
    assert!(met.contains(&(CollisionKind::Enter, zone)) && met.contains(&(CollisionKind::Begin, floor)), "{met:?}");
    assert_eq!(record(&mut scene, ghost, 90), []);
    assert!(scene.node(ghost).unwrap().position.y < -5.0 && scene.node(solid).unwrap().position.y > 0.4);
}
