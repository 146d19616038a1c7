//! Hiding, showing, changing, adding and removing single instances.

use drystone::ShapeType;
use drystone::glam::Mat4;

use super::*;
use crate::kit::{Dice, assert_at, assert_near, assert_refused};

fn at(x: f32, y: f32) -> Mat4 {
    Mat4::from_translation(Vec3::new(x, y, 0.0))
}

fn set_of(matrices: impl IntoIterator<Item = Mat4>, body: RigidBody) -> Node {
    Node::named("set").geometry(Geometry::cuboid([1.0; 3])).instances(Instances::new(matrices).body(body))
}

fn matrices(scene: &Scene, node: NodeId) -> &[Mat4] {
    scene.node(node).unwrap().instances.as_ref().unwrap().matrices()
}

fn edit(scene: &mut Scene, node: NodeId, change: impl FnOnce(&mut Vec<Mat4>)) -> Result<(), drystone::Error> {
    scene.edit(node, |node| change(node.instances.as_mut().unwrap().matrices_mut()))
}

fn handles(scene: &mut Scene, node: NodeId) -> Vec<Option<BodyHandle>> {
    let (set, world) = (scene.instances_of(node).unwrap().unwrap(), scene.world().unwrap());
    (0..world.instance_count(set).unwrap()).map(|index| world.body_of(set, index).unwrap()).collect()
}

#[test]
fn a_matrix_with_a_scale_of_zero_hides_its_instance_and_takes_its_body_away() {
    let zero = at(2.0, 0.0) * Mat4::from_scale(Vec3::ZERO);
    let (mut scene, [set]) = playing([set_of([at(9.0, 0.0), zero, at(4.0, 0.0)], floating())]);
    let before = handles(&mut scene, set);
    assert_eq!((before[1], top(&mut scene, 2.0, 0.0)), (None, None));
    edit(&mut scene, set, |matrices| matrices[1..].copy_from_slice(&[at(7.0, 0.0), Mat4::ZERO])).unwrap();
    run(&mut scene, 2);
    assert_eq!([7.0, 4.0].map(|x| top(&mut scene, x, 0.0)), [Some(0.5), None]);
    assert_eq!((handles(&mut scene, set)[0], matrices(&scene, set)[2]), (before[0], Mat4::ZERO));
    assert_near(scene.instance_changes(set).unwrap().bounds.min.x, 6.5, 1e-5);
}

#[test]
fn editing_one_matrix_leaves_the_other_bodies_and_their_handles_alone() {
    for seed in 0..12 {
        let mut dice = Dice(seed);
        let mut places = (0..).map(|place| Vec3::new(10.0 * place as f32, 0.0, 0.0));
        let mut matrix = |dice: &mut Dice| {
            let scale = Vec3::from_array([(); 3].map(|()| dice.spread(0.3, 3.0)));
            Mat4::from_scale_rotation_translation(scale, dice.rotation(), places.next().unwrap())
        };
        let body = [RigidBody::dynamic(), RigidBody::fixed(), floating().asleep(true)][seed as usize % 3].clone();
        let node = set_of((0..30).map(|_| matrix(&mut dice)), body).position(dice.vector(9.0)).rotation(dice.heading());
        let mut scene = Scene::new();
        let set = scene.add(node).unwrap();
        if seed % 4 > 0 {
            scene.play().unwrap();
        }
        for _ in 0..25 {
            // What each instance should have: its old body or none, or else `Err` for a further body.
            let mut expected: Vec<Result<_, ()>> = handles(&mut scene, set).into_iter().map(Ok).collect();
            let before = scene.world().unwrap().clone();
            let (index, fresh) = (dice.below(expected.len()), matrix(&mut dice));
            let mut changed = None;
            let change = |matrices: &mut Vec<Mat4>| match dice.below(6) {
                0 => (matrices[index], expected[index]) = (Mat4::ZERO, Ok(None)),
                1 => _ = (matrices.remove(index), expected.remove(index)),
                2 => _ = (matrices.swap_remove(index), expected.swap_remove(index)),
                3 => _ = (matrices.insert(index, fresh), expected.insert(index, Err(()))),
                _ => {
                    changed = expected[index].unwrap();
                    (matrices[index], expected[index]) = (fresh, changed.map(Some).ok_or(()));
                }
            };
            edit(&mut scene, set, change).unwrap();
            let (found, frame) = (handles(&mut scene, set), scene.world_matrix(set).unwrap());
            let world = scene.world().unwrap();
            assert_eq!((found.len(), world.body_count()), (expected.len(), found.iter().flatten().count()));
            for (index, (handle, expected)) in found.into_iter().zip(expected).enumerate() {
                assert_eq!(
                    handle.filter(|&handle| before.body(handle).is_err()).map_or(Ok(handle), |_| Err(())),
                    expected
                );
                let Some(body) = handle.map(|handle| world.body(handle).unwrap()) else { continue };
                let drawn = Mat4::from_scale_rotation_translation(body.scale(), body.rotation(), body.position());
                assert!(drawn.abs_diff_eq(frame * matrices(&scene, set)[index], 1e-3), "seed {seed}");
                assert_eq!((body.instance().unwrap().1, scene.node_of_body(body.handle())), (index, Some(set)));
                if let Ok(old) = before.body(body.handle()) {
                    assert_eq!(body.velocity(), old.velocity());
                    let state = |body: BodyRef| (body.position_f64(), body.rotation(), body.is_asleep());
                    assert!(handle == changed || state(body) == state(old), "seed {seed}");
                }
                if body.kind() == BodyKind::Dynamic {
                    assert_near(body.mass() / body.scale().element_product(), 1000.0, 0.1);
                }
            }
            scene.step().unwrap();
        }
    }
}

#[test]
fn collisions_follow_the_indices_and_a_refused_edit_changes_nothing() {
    let row = [at(0.0, 0.5), at(2.0, 30.0), at(4.0, 2.0)];
    let (mut scene, [floor, set]) =
        playing([Node::box_floor(20.0), set_of(row, RigidBody::dynamic().restitution(0.0))]);
    run(&mut scene, 3);
    let hash = scene.world().unwrap().state_hash();
    let spoil = |matrices: &mut Vec<Mat4>| *matrices = vec![Mat4::ZERO, at(7.0, 7.0), Mat4::NAN];
    assert_refused(edit(&mut scene, set, spoil), &["\"set\"", "matrices[2]", "finite"]);
    assert_eq!(scene.world().unwrap().state_hash(), hash);

    edit(&mut scene, set, |matrices| _ = matrices.remove(0)).unwrap();
    let mut seen = Vec::new();
    for _ in 0..60 {
        scene.step().unwrap();
        seen.extend(scene.collisions_between(set, &[floor]).map(|found| (found.kind, found.first.instance)));
    }
    assert_eq!(seen, [(CollisionKind::End, Some(0)), (CollisionKind::Begin, Some(1))]);
}

#[test]
fn a_kinematic_instance_travels_to_its_matrix_and_carries_its_load() {
    let lifts = set_of([at(0.0, 0.0), at(3.0, 0.0)], RigidBody::kinematic());
    let (mut scene, [set, load]) = playing([lifts, falling([0.0, 1.0, 0.0])]);
    let before = handles(&mut scene, set);
    for _ in 0..100 {
        edit(&mut scene, set, |matrices| matrices[0].w_axis.y += 0.01).unwrap();
        scene.update(0.025).unwrap();
    }
    assert_near(matrices(&scene, set)[0].w_axis.y, 1.0, 1e-4);
    assert_at(body(&mut scene, load).position(), [0.0, 2.0, 0.0], 0.03);
    assert_eq!(handles(&mut scene, set), before);
}

#[test]
fn a_round_type_is_fitted_around_the_geometry_as_it_is_scaled() {
    let (post, tall) = (Geometry::cylinder(0.1, 1.0), Vec3::new(1.0, 4.0, 1.0));
    let one = Node::new().geometry(post.clone()).scale(tall).rigid_body(floating().shape_type(ShapeType::Capsule));
    let many = Instances::new([at(5.0, 0.0)]).collider(InstanceCollider::Capsule);
    let (mut scene, [_, set]) = playing([one, Node::new().geometry(post).instances(many)]);
    edit(&mut scene, set, |matrices| matrices[0] *= Mat4::from_scale(tall)).unwrap();
    let sizes: Vec<_> = scene.world().unwrap().bodies().map(|body| body.bounds().size()).collect();
    assert_eq!((sizes.len(), warnings(&scene)), (2, vec![]));
    sizes.into_iter().for_each(|size| assert_at(size, [0.2, 4.2, 0.2], 2e-3));
}
