use super::*;
use crate::kit::{Dice, assert_at, assert_near, assert_refused, turn};

#[test]
fn nothing_moves_until_play_and_stop_returns_the_tree_to_how_it_was_authored() {
    let mut scene = Scene::new();
    let [floor, block] = [Node::box_floor(9.0), falling([0.0, 3.0, 0.0])].map(|node| scene.add(node).unwrap());
    let authored: Vec<_> = scene.nodes().map(|(id, node)| (id, node.clone())).collect();
    scene.body_of(block).unwrap();
    scene.update(1.0).unwrap();
    assert_eq!(body(&mut scene, block).position().y, 3.0);

    scene.play().unwrap();
    run(&mut scene, 30);
    let first_run = scene.node(block).unwrap().position;
    assert!(first_run.y < 2.0);
    scene.remove(floor).unwrap();
    let spawned = scene.add(falling([5.0; 3])).unwrap();
    scene.stop();
    assert!(scene.world().is_none() && !scene.is_playing());
    assert_eq!(scene.nodes().map(|(id, node)| (id, node.clone())).collect::<Vec<_>>(), authored);
    assert_ne!(scene.add(Node::new()).unwrap(), spawned);
    assert_refused(scene.node(spawned), &["stale"]);

    scene.play().unwrap();
    run(&mut scene, 30);
    assert_eq!(scene.node(block).unwrap().position, first_run);
}

#[test]
fn the_world_is_made_only_when_something_needs_it() {
    let scenery = || {
        let (mut scene, [floor, ..]) = playing([Node::box_floor(9.0), prop([0.0; 3]).rigid_body(RigidBody::fixed())]);
        let ghost = scene.add(Node::new().rigid_body(RigidBody::none())).unwrap();
        scene.add_child(ghost, falling([0.0; 3])).unwrap();
        scene.update(1.0).unwrap();
        assert_eq!(scene.body_of(ghost), Ok(None));
        assert!(scene.world().is_none() && scene.moved().is_empty());
        (scene, floor, ghost)
    };
    let needs: [fn(&mut Scene, NodeId, NodeId); 5] = [
        |scene, _, _| assert!(scene.add(falling([0.0, 5.0, 0.0])).is_ok()),
        |scene, _, _| assert!(scene.add(prop([0.0; 3]).rigid_body(RigidBody::kinematic())).is_ok()),
        |scene, _, _| {
            assert!(scene.add(Node::new().character(CharacterDesc::new(Shape::sphere(0.5).unwrap()))).is_ok())
        },
        |scene, floor, _| assert!(scene.body_of(floor).unwrap().is_some()),
        |scene, _, ghost| scene.edit(ghost, |node| node.rigid_body = None).unwrap(),
    ];
    for need in needs {
        let (mut scene, floor, ghost) = scenery();
        need(&mut scene, floor, ghost);
        assert!(scene.world().is_some_and(|world| world.body_count() >= 2));
    }
}

#[test]
fn a_scene_that_cannot_be_made_does_not_play() {
    let mut scene = Scene::new();
    let ground =
        scene.add(Node::named("ground").collider(ShapeDesc::plane()).rigid_body(RigidBody::dynamic())).unwrap();
    assert_refused(scene.play(), &["\"ground\"", "plane"]);
    assert!(!scene.is_playing() && scene.world().is_none());
    edit_body(&mut scene, ground, |body| body.kind = RigidBodyKind::Kinematic);
    scene.play().unwrap();
    assert_refused(scene.update(f32::NAN), &["seconds"]);
}

#[test]
fn interpolated_poses_are_written_in_the_parents_frame_with_scale_left_alone() {
    let mut dice = Dice(3);
    for scale in [[1.0; 3], [2.0; 3], [-2.0, 2.0, 2.0], [0.5, -0.5, -0.5]] {
        let mut scene = Scene::new();
        let parent = scene.add(Node::new().position(dice.vector(5.0)).rotation(dice.rotation()).scale(scale)).unwrap();
        let spinning = floating().velocity([6.0, 0.0, 0.0]).angular_velocity([1.0, 2.0, 3.0]);
        let node = scene
            .add_child(parent, prop(dice.vector(2.0)).rotation(dice.rotation()).scale(0.5).rigid_body(spinning))
            .unwrap();
        let corner = scene.add_child(node, Node::new().position([0.5; 3])).unwrap();
        let (start, grip) = (place(&scene, node), body(&mut scene, node).pose().inverse());
        let grip = grip.transform_point(place(&scene, corner));
        scene.play().unwrap();
        for (seconds, steps_shown) in [(5.25, 4.25), (0.5, 4.75)] {
            scene.update(seconds / 60.0).unwrap();
            assert_eq!((scene.moved(), scene.node(node).unwrap().scale), (&[node][..], Vec3::splat(0.5)));
            assert_at(place(&scene, node), start + Vec3::X * 0.1 * steps_shown, 1e-3);
            assert_at(place(&scene, corner), body(&mut scene, node).interpolated_pose().transform_point(grip), 1e-4);
        }
    }
}

#[test]
fn static_and_settled_nodes_are_never_listed_as_moved() {
    let restless = prop([3.0, 0.5, 0.0]).rigid_body(RigidBody::dynamic().can_sleep(false));
    let (mut scene, [floor, block, _]) = playing([Node::box_floor(20.0), falling([0.0, 1.0, 0.0]), restless]);
    scene.set_pose(floor, [1.0, -0.5, 0.0], Quat::IDENTITY).unwrap();
    scene.update(2.0 / 60.0).unwrap();
    assert!(scene.moved().contains(&block) && !scene.moved().contains(&floor));
    run(&mut scene, 240);
    for _ in 0..30 {
        scene.update(0.01).unwrap();
        assert_eq!(scene.moved(), []);
    }
    assert_at(place(&scene, block), body(&mut scene, block).position(), 1e-5);
}

#[test]
fn a_transform_written_to_a_dynamic_node_is_overwritten_even_while_it_sleeps() {
    let (mut scene, [_, block]) = playing([Node::box_floor(9.0), falling([0.0, 0.5, 0.0])]);
    run(&mut scene, 120);
    scene.set_pose(block, [3.0, 3.0, 3.0], turn(Vec3::Y, 30.0)).unwrap();
    scene.step().unwrap();
    assert_at(place(&scene, block), [0.0, 0.5, 0.0], 0.01);
    assert!(scene.moved() == [block] && body(&mut scene, block).is_asleep());
}

#[test]
fn teleports_and_impulses_by_node_reach_the_body_from_any_of_its_parts() {
    let (mut scene, [parent]) = playing([Node::new().position([1.0, 0.0, 0.0]).scale(2.0)]);
    let owner = scene.add_child(parent, Node::new().rigid_body(floating().mass(2.0))).unwrap();
    let part = scene.add_child(owner, prop([0.0; 3])).unwrap();
    assert_eq!(scene.body_of(part), scene.body_of(owner));
    scene.apply_impulse(part, [12.0, 0.0, 0.0]).unwrap();
    scene.teleport(part, [0.0, 9.0, 0.0], Quat::IDENTITY).unwrap();
    assert_at(place(&scene, owner), [0.0, 9.0, 0.0], 1e-6);
    scene.update(0.001).unwrap();
    assert_eq!(scene.moved(), [owner]);
    run(&mut scene, 10);
    assert_at(place(&scene, owner), [1.0, 9.0, 0.0], 1e-4);
    scene.apply_impulse_at(part, [0.0, 1.0, 0.0], [2.0, 9.0, 0.0]).unwrap();
    assert!(body(&mut scene, owner).angular_velocity().z > 0.1);
    assert_refused(scene.apply_impulse(parent, [1.0; 3]), &["rigidBody"]);
}

#[test]
fn a_kinematic_nodes_transform_drives_its_body_which_carries_a_load() {
    let (mut scene, [lift, load]) = playing([Node::new(), falling([0.0, 1.0, 0.0])]);
    let platform =
        scene.add_child(lift, prop([0.0; 3]).scale([4.0, 1.0, 4.0]).rigid_body(RigidBody::kinematic())).unwrap();
    for frame in 1..=120 {
        scene.set_pose(lift, [frame as f32 / 120.0, 0.0, 0.0], Quat::IDENTITY).unwrap();
        scene.update(1.0 / 60.0).unwrap();
        scene.update(0.0).unwrap();
        assert_eq!(scene.node(platform).unwrap().position, DVec3::ZERO);
    }
    assert_at(body(&mut scene, platform).position(), [1.0, 0.0, 0.0], 1e-5);
    assert_at(place(&scene, load), [0.97, 1.0, 0.0], 0.03);

    edit_body(&mut scene, platform, |body| body.velocity = Vec3::Y);
    run(&mut scene, 60);
    assert_at(place(&scene, platform), [1.0, 1.0, 0.0], 1e-3);
}

#[test]
fn a_driven_body_keeps_an_even_speed_when_a_frame_takes_several_steps() {
    let (mut scene, [platform]) = playing([prop([0.0; 3]).rigid_body(RigidBody::kinematic())]);
    let (handle, mut path) = (scene.body_of(platform).unwrap().unwrap(), Vec::new());
    for frame in 1..=4 {
        scene.set_pose(platform, [3.0 * frame as f32, 0.0, 0.0], Quat::IDENTITY).unwrap();
        scene.update_with(3.0 / 60.0, |world| path.push(world.body(handle).unwrap().position().x)).unwrap();
        assert_eq!(scene.moved(), []);
    }
    assert_eq!(path.len(), 12);
    path.into_iter().zip(0u8..).for_each(|(x, step)| assert_near(x, step.into(), 1e-4));
}

#[test]
fn below_a_moving_body_a_dynamic_one_stays_and_the_others_follow() {
    let mut scene = Scene::new();
    let outer = scene.add(prop([0.0; 3]).rigid_body(floating().velocity([3.0, 0.0, 0.0]))).unwrap();
    let kinds =
        [floating().asleep(true), RigidBody::kinematic().detached(true), RigidBody::kinematic(), RigidBody::fixed()];
    let mut z = 0.0;
    let inner = kinds.map(|kind| {
        z += 2.0;
        scene.add_child(outer, prop([0.0, 0.0, z]).rigid_body(kind)).unwrap()
    });
    scene.play().unwrap();
    run(&mut scene, 60);
    for (node, x) in inner.into_iter().zip([0.0, 0.0, 3.0, 3.0]) {
        assert_near(place(&scene, node).x, x, 1e-3);
        assert_near(body(&mut scene, node).position().x, x, 0.051);
    }
}

#[test]
fn a_tree_may_be_very_deep() {
    let mut scene = Scene::new();
    let top = scene.add(Node::new()).unwrap();
    let bottom =
        (0..50_000).fold(top, |parent, _| scene.add_child(parent, Node::new().position([0.0, 0.25, 0.0])).unwrap());
    let block = scene.add_child(bottom, falling([0.0; 3])).unwrap();
    scene.play().unwrap();
    run(&mut scene, 2);
    assert_near(body(&mut scene, block).position().y, 12_500.0, 0.01);
    scene.remove(top).unwrap();
    assert_eq!((scene.node_count(), scene.world().unwrap().body_count()), (0, 0));
}

#[test]
fn a_clone_of_a_playing_scene_goes_on_as_the_scene_does() {
    let grid = (0..4).map(|at| drystone::glam::Mat4::from_translation(Vec3::new(2.0 * at as f32, 0.0, 0.0)));
    let heap = prop([0.0, 2.0, 4.0]).instances(Instances::new(grid));
    let (mut scene, [_, block, _]) = playing([Node::box_floor(20.0), falling([0.0, 3.0, 0.0]), heap]);
    scene.update(0.11).unwrap();
    let mut twin = scene.clone();
    let mut collisions = 0;
    for _ in 0..60 {
        scene.update(0.02).unwrap();
        twin.update(0.02).unwrap();
        assert!(twin.nodes().eq(scene.nodes()));
        assert_eq!((twin.moved(), twin.collisions()), (scene.moved(), scene.collisions()));
        collisions += twin.collisions().len();
    }
    assert!(collisions >= 5);
    scene.remove(block).unwrap();
    assert!(twin.body(block).unwrap().is_some());
    twin.stop();
    assert_eq!(place(&twin, block).y, 3.0);
}

#[test]
fn reading_a_body_or_a_character_makes_no_world() {
    let mut scene = Scene::new();
    let block = scene.add(falling([0.0, 3.0, 0.0])).unwrap();
    let part = scene.add_child(block, Node::new()).unwrap();
    let hero = scene.add(Node::new().character(CharacterDesc::new(Shape::sphere(0.5).unwrap()))).unwrap();
    assert!(scene.body(part).unwrap().is_none() && scene.character(hero).unwrap().is_none() && scene.world().is_none());
    scene.play().unwrap();
    assert_eq!(scene.body(part).unwrap().unwrap().position().y, 3.0);
    assert_eq!(scene.character(hero).unwrap().unwrap().body(), scene.body(hero).unwrap().unwrap().handle());
    scene.remove(block).unwrap();
    assert_eq!(scene.body(part).err(), Some(drystone::Error::StaleNode(part)));
}

#[test]
fn a_node_is_placed_and_pushed_exactly_far_from_the_origin() {
    let (mut scene, far) = (Scene::new(), DVec3::new(1e9 + 0.25, 0.0, 0.0));
    let block = scene.add(prop([0.0; 3]).rigid_body(floating().mass(6.0))).unwrap();
    scene.set_pose_f64(block, far, Quat::IDENTITY).unwrap();
    assert_eq!(scene.node(block).unwrap().matrix_f64().w_axis.truncate(), far);
    scene.apply_impulse_at_f64(block, Vec3::Y, far + DVec3::X * 0.5).unwrap();
    // A unit cube of 6 kg has a moment of 1 kg·m².
    crate::kit::assert_at(body(&mut scene, block).angular_velocity(), [0.0, 0.0, 0.5], 1e-5);
}

#[test]
fn a_hook_lent_to_one_step_can_drop_a_contact() {
    let ghost = prop([0.0, 0.5, 0.0]).rigid_body(RigidBody::dynamic().contact_hook(true));
    let (mut scene, [_, ghost, solid]) = playing([Node::box_floor(20.0), ghost, falling([3.0, 0.5, 0.0])]);
    (0..60).for_each(|_| scene.step_with_hook(|contact| contact.disable()).unwrap());
    assert!(place(&scene, ghost).y < -3.0 && place(&scene, solid).y > 0.49);
}

#[test]
fn a_node_that_moves_steadily_gives_its_kinematic_body_that_speed_at_any_frame_rate() {
    const SPEED: f32 = 2.0;
    for rate in [24, 50, 60, 75, 90, 144, 165] {
        let mut scene = Scene::new();
        let deck = Node::new().geometry(Geometry::cuboid([4.0, 0.2, 4.0])).rigid_body(RigidBody::kinematic());
        let deck = scene.add(deck).unwrap();
        scene.play().unwrap();
        for frame in 1..=rate {
            scene.set_pose(deck, [SPEED * frame as f32 / rate as f32, 0.0, 0.0], Quat::IDENTITY).unwrap();
            scene.update(1.0 / rate as f32).unwrap();
            let seconds = scene.world().unwrap().step_count() as f32 / 60.0;
            let behind = SPEED * seconds - body(&mut scene, deck).position().x;
            assert!(behind.abs() < 1e-4, "{behind} m behind in frame {frame} at {rate} Hz");
        }
        scene.update(0.05).unwrap();
        assert!((body(&mut scene, deck).position().x - SPEED).abs() < 1e-4);
    }
}
