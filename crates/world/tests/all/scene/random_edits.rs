//! However a playing scene came to be as it is, its bodies are those of the same tree built afresh.

use std::collections::BTreeMap;

use drystone::{MeshRule, ShapeType};

use super::*;
use crate::kit::{Dice, assert_at, assert_near};

fn pick<T: Clone>(dice: &mut Dice, choices: &[T]) -> T {
    choices[dice.below(choices.len())].clone()
}

fn change(dice: &mut Dice, node: &mut Node, nodes: &[NodeId]) {
    match dice.below(9) {
        0 => (node.position, node.rotation) = (dice.vector(3.0).as_dvec3(), dice.rotation()),
        // Even, or a body's turning would shear what is below it anew at each edit. Zero has edits refused.
        1 => {
            node.scale = pick(dice, &[1.0, 0.5, 1.5, 1.0, 0.0])
                * Vec3::new(pick(dice, &[1.0, -1.0]), 1.0, pick(dice, &[1.0, -1.0]))
        }
        2 => node.is_static = dice.below(4) == 0,
        3 | 4 => {
            node.geometry = pick(
                dice,
                &[None, Some(Geometry::cuboid([1.0, 0.5, 0.7])), Some(Geometry::cone(0.5, 1.0)), Some(trough())],
            )
        }
        5 => {
            let ball = Collider::new(ShapeDesc::sphere(0.4));
            let own =
                [ball.clone().friction(0.9).density(50.0), ball.clone().sensor(true), ball.clone().mutable(true), ball];
            let others = [Collider::default(), Collider::mutable_compound(), Collider::new(ShapeDesc::plane())];
            node.collider = (dice.below(3) > 0).then(|| pick(dice, &[&own[..], &others].concat()));
        }
        6 | 7 => {
            let dynamic = [floating(), floating().mass(3.0).friction(0.1), floating().shape_type(ShapeType::Box)];
            let others = [RigidBody::kinematic(), RigidBody::fixed().layers(2), RigidBody::none()];
            node.rigid_body = (dice.below(4) > 0).then(|| pick(dice, &[dynamic, others].concat()));
        }
        _ if nodes.is_empty() => {}
        _ => {
            node.joints =
                (0..dice.below(3)).map(|_| NodeJoint::rope(pick(dice, nodes), pick(dice, nodes), 1e4)).collect()
        }
    }
}

/// Whether the scene took it.
pub(super) fn random_edit(dice: &mut Dice, scene: &mut Scene) -> bool {
    let nodes: Vec<_> = scene.nodes().map(|(id, _)| id).collect();
    let mut fresh = Node::new().visible(dice.below(6) > 0);
    (0..4).for_each(|_| change(dice, &mut fresh, &nodes));
    if nodes.len() < 3 {
        return scene.add(fresh).is_ok();
    }
    let (node, other) = (pick(dice, &nodes), pick(dice, &nodes));
    match dice.below(14) {
        0 => scene.add(fresh).is_ok(),
        1..4 => scene.add_child(node, fresh).is_ok(),
        4 => scene.remove(node).is_ok(),
        5 => scene.set_parent(node, dice.flip().then_some(other)).is_ok(),
        6 => scene.teleport(node, dice.vector(5.0), dice.rotation()).is_ok(),
        7 => {
            let settings =
                SceneSettings::default().imported(pick(dice, &[MeshRule::Auto, MeshRule::Mesh, MeshRule::Skip]));
            scene
                .set_overrides(
                    settings.density(pick(dice, &[1000.0, 10.0])).explicit_colliders_only(dice.below(5) == 0),
                )
                .is_ok()
        }
        _ => scene.edit(node, |node| change(dice, node, &nodes)).is_ok(),
    }
}

fn rebuilt(scene: &Scene) -> (Scene, BTreeMap<NodeId, NodeId>) {
    let (mut fresh, mut twins) = (Scene::new(), BTreeMap::new());
    fresh.set_overrides(*scene.overrides()).unwrap();
    for (id, node) in scene.nodes() {
        let mut node = node.clone();
        node.joints.clear();
        let twin = match scene.parent(id).unwrap() {
            Some(parent) => fresh.add_child(twins[&parent], node),
            None => fresh.add(node),
        };
        twins.insert(id, twin.unwrap());
    }
    for (id, node) in scene.nodes() {
        let twin =
            |joint: &NodeJoint| Some(NodeJoint::rope(*twins.get(&joint.first)?, *twins.get(&joint.second)?, 1e4));
        fresh.edit(twins[&id], |fresh| fresh.joints = node.joints.iter().filter_map(twin).collect()).unwrap();
    }
    (fresh, twins)
}

fn assert_as_if_fresh(scene: &mut Scene) {
    let (mut fresh, twins) = rebuilt(scene);
    let counts = |world: &mut World| (world.body_count(), world.colliders().count(), world.joints().count());
    assert_eq!(counts(scene.world_mut().unwrap()), counts(fresh.world_mut().unwrap()));
    for (id, twin) in twins {
        let handles = (scene.collider_of(id).unwrap(), fresh.collider_of(twin).unwrap());
        assert_eq!(handles.0.is_some(), handles.1.is_some());
        if handles.0.is_some() {
            let (ours, theirs) = (collider(scene, id), collider(&mut fresh, twin));
            let surface = |found: ColliderRef| {
                (
                    found.friction(),
                    found.restitution(),
                    found.filter(),
                    found.is_sensor(),
                    found.shape().sub_shape_count().ok(),
                )
            };
            assert_eq!(surface(ours), surface(theirs));
            assert_at(ours.local_pose().position, theirs.local_pose().position, 1e-3);
            assert_near(
                ours.effective_shape().volume(),
                theirs.effective_shape().volume(),
                1e-3 * theirs.effective_shape().volume(),
            );
        }
        let handles = (scene.body_of(id).unwrap(), fresh.body_of(twin).unwrap());
        assert_eq!(handles.0.is_some(), handles.1.is_some());
        if handles.0.is_some() {
            let is_flattened = scene.world_matrix(id).unwrap().determinant() == 0.0;
            let (ours, theirs) = (body(scene, id), body(&mut fresh, twin));
            assert_eq!((ours.kind(), ours.colliders().len()), (theirs.kind(), theirs.colliders().len()));
            assert_at(ours.local_center_of_mass(), theirs.local_center_of_mass(), 1e-3);
            // A kinematic body that a moving one carries is a step behind its node, and below a scale of zero no
            // transform can put a node where its body is.
            if ours.kind() != BodyKind::Kinematic && !is_flattened {
                assert_at(ours.pose().transform_point([1.0; 3]), theirs.pose().transform_point([1.0; 3]), 2e-3);
            }
            if ours.kind() == BodyKind::Dynamic {
                assert_near(ours.mass() / theirs.mass(), 1.0, 1e-3);
                assert!(
                    ours.inertia().abs_diff_eq(theirs.inertia(), 1e-3 * theirs.principal_inertia().0.max_element())
                );
            }
        }
    }
}

#[test]
fn random_edits_to_a_playing_scene_give_the_bodies_of_a_fresh_one() {
    let (mut taken, mut refused) = (0, 0);
    for seed in 0..45 {
        let (mut dice, mut scene) = (Dice(seed), Scene::new());
        scene.play().unwrap();
        scene.world_mut().unwrap();
        let mut open = BTreeMap::<_, i32>::new();
        for _ in 0..40 {
            for _ in 0..1 + dice.below(4) {
                let hash = scene.world().unwrap().state_hash();
                let is_taken = random_edit(&mut dice, &mut scene);
                assert!(is_taken || scene.world().unwrap().state_hash() == hash, "a refused edit changed the world");
                *(if is_taken { &mut taken } else { &mut refused }) += 1;
            }
            scene.step().unwrap();
            for found in scene.collisions() {
                let count = open.entry((found.first.node, found.second.node)).or_default();
                *count += if matches!(found.kind, CollisionKind::Begin | CollisionKind::Enter) { 1 } else { -1 };
                assert!(*count >= 0, "seed {seed}: an end without a begin");
            }
            assert_as_if_fresh(&mut scene);
        }
        scene.roots().collect::<Vec<_>>().into_iter().for_each(|root| scene.remove(root).unwrap());
        scene.step().unwrap();
        assert_eq!(open.values().sum::<i32>(), scene.collisions().len() as i32, "seed {seed}: a begin without an end");
        let world = scene.world().unwrap();
        // The world's own warnings are a log. The scene's go with their causes.
        assert_eq!((world.body_count(), scene.warnings().count()), (0, world.warnings().len()));
    }
    assert!(taken > 2000 && refused > 100, "{taken} taken, {refused} refused");
}
