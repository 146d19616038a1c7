//! Files that are placed in a scene of the user's.

use drystone::glam::Mat4;
use drystone::prelude::*;
use drystone::scene::{CollisionKind, Node, NodeId, RigidBody, Scene, SceneSettings};
use drystone::{Combine, DynamicMeshStrategy, Geometry};
use drystone_gltf::{Importer, Placement, Solid, collision_filter};
use serde_json::{Value, json};

use crate::kit::*;

fn run(scene: &mut Scene, steps: usize) {
    scene.play().unwrap();
    (0..steps).for_each(|_| scene.step().unwrap());
}

fn position(scene: &Scene, node: NodeId) -> Vec3 {
    scene.world_matrix(node).unwrap().w_axis.truncate()
}

fn at(position: [f32; 3]) -> Node {
    Node::new().position(position)
}

/// A file whose one node is a cube with a filter, which is a body or is static.
fn filtered(filter: Value, motion: Value) -> File {
    let nodes = json!([{ "motion": motion, "collider": { "geometry": { "shape": CUBE }, "collisionFilter": 0 } }]);
    File::new(nodes).with_shared("collisionFilters", json!([filter]))
}

#[test]
fn each_copy_moves_as_the_file_does_alone_whatever_the_hosts_settings() {
    let with = |shape, material: usize| json!({ "geometry": { "shape": shape }, "physicsMaterial": material });
    let slider = |z: f32, collider| json!({ "translation": [-8, 0.1, z], "scale": [2, 0.2, 2], "motion": { "linearVelocity": [6, 0, 0] }, "collider": collider });
    let nodes = json!([
        floor(),
        slider(-8.0, solid(CUBE)),
        slider(-4.0, with(CUBE, 0)),
        slider(4.0, with(CUBE, 1)),
        { "translation": [8, 2, 0], "motion": { "angularVelocity": [3, 0, 0] }, "collider": with(BALL, 0) },
        { "translation": [1, 5, 0], "motion": {}, "collider": { "geometry": { "mesh": 0 } }, "children": [6] },
        { "translation": [-1, 0, 0], "joint": { "connectedNode": 7, "joint": 0 } },
        { "translation": [0, 5, 0] },
        { "translation": [0, 9, 9], "motion": { "isKinematic": true, "linearVelocity": [0, 0, 1] } },
    ]);
    let materials = json!([{ "dynamicFriction": 0.1, "restitution": 0.8 }, { "dynamicFriction": 0.2, "frictionCombine": "multiply" }]);
    let file = File::new(nodes).with_cube().with_shared("physicsMaterials", materials);
    let file =
        file.with_shared("physicsJoints", json!([{ "limits": [{ "linearAxes": [0, 1, 2], "min": 0, "max": 0 }] }]));
    let (alone, prefab) = (file.play().run(60), file.prefab());

    let settings = SceneSettings::default().friction(2.0).restitution(0.9).density(3.0).rolling_resistance(0.5);
    let settings = settings.friction_combine(Combine::Minimum).dynamic_mesh_strategy(DynamicMeshStrategy::Error);
    let mut dice = fastrand::Rng::with_seed(4);
    for (is_playing, settings) in
        [(false, settings), (true, settings.explicit_colliders_only(true)), (true, SceneSettings::default())]
    {
        let mut scene = Scene::with_project(settings).unwrap();
        let mut heading =
            || Quat::from_vec4(drystone::glam::Vec4::new(0.0, between(&mut dice, -1.0, 1.0), 0.0, 0.5).normalize());
        let parent = scene.add(at([0.0, 7.0, 0.0]).rotation(heading())).unwrap();
        if is_playing {
            scene.world_mut().unwrap();
            run(&mut scene, 3);
        }
        let roots = [at([100.0, 0.0, 0.0]).rotation(heading()), at([-100.0, 0.0, 0.0]).scale([-1.0, 1.0, 1.0])];
        let copies = roots.map(|root| prefab.place(&mut scene, parent, root).unwrap());
        run(&mut scene, 60);
        for (copy, index) in copies.iter().flat_map(|copy| [1, 2, 3, 4, 5, 8].map(|index| (copy, index))) {
            let (matrix, node): (Mat4, _) = (scene.world_matrix(copy.root()).unwrap(), copy.node(index).unwrap());
            assert_at(position(&scene, node), matrix.transform_point3(alone.body(index).position()).into(), 0.02);
            let mass = scene.body(node).unwrap().unwrap().mass();
            assert!(index == 8 || (mass / alone.body(index).mass() - 1.0).abs() < 1e-4);
        }
        assert_eq!(
            (scene.project(), scene.overrides(), scene.warnings().count()),
            (&settings, &SceneSettings::default(), 0)
        );
    }
}

#[test]
fn copies_share_their_shapes_also_scaled_ones_during_play() {
    let file = File::new(json!([{ "mesh": 0, "scale": [1, 2, 3] }])).with_cube();
    let prefab = Importer::new().solid(Solid::Props).read_prefab(&file.glb()).unwrap();
    let mut scene = Scene::new();
    scene.play().unwrap();
    let [first, second] = [0.0, 9.0].map(|x| {
        let node = prefab.place(&mut scene, None, at([x, 0.0, 0.0])).unwrap().node(0).unwrap();
        let collider = scene.collider_of(node).unwrap().unwrap();
        scene.world().unwrap().collider(collider).unwrap().effective_shape().clone()
    });
    assert!(first.ptr_eq(&second));
}

#[test]
fn a_joint_to_the_world_does_not_let_a_body_through_the_floor_that_the_copy_is_under() {
    let nodes = json!([{ "translation": [0, 2, 0], "motion": {}, "collider": solid(CUBE), "joint": { "connectedNode": 1, "joint": 0 } }, {}]);
    let prefab = File::new(nodes).with_shared("physicsJoints", json!([{}])).prefab();
    let mut scene = Scene::new();
    let floor = scene.add(at([0.0, -0.5, 0.0]).geometry(Geometry::cuboid([9.0, 1.0, 9.0]))).unwrap();
    let copy = prefab.place(&mut scene, floor, Node::new()).unwrap();
    run(&mut scene, 120);
    assert_at(position(&scene, copy.node(0).unwrap()), [0.0, 0.5, 0.0], 0.01);
}

#[test]
fn each_copy_has_its_own_triggers_and_its_own_time() {
    let nodes = json!([{ "children": [1], "trigger": { "nodes": [1] } }, { "trigger": solid(CUBE) }]);
    let prefab = File::new(nodes).with_pointer("/nodes/0/translation", [0.0; 3], [0.0, 4.0, 0.0]).prefab();
    let mut scene = Scene::new();
    let mut copies = [0.0, 5.0].map(|x| {
        scene.add(at([x, 4.0, 0.0]).geometry(Geometry::sphere(0.5)).rigid_body(RigidBody::dynamic())).unwrap();
        prefab.place(&mut scene, None, at([x, 0.0, 0.0])).unwrap()
    });
    copies[0].animate(&mut scene, 0, 0.25).unwrap();
    copies[1].animate(&mut scene, 0, prefab.animation_duration(0).unwrap()).unwrap();
    run(&mut scene, 1);
    let [event] = scene.collisions() else { panic!("one event is due") };
    assert_eq!(
        (event.kind, copies.each_ref().map(|copy| copy.index_of(event.first.node))),
        (CollisionKind::Enter, [None, Some(0)])
    );
    assert_at(position(&scene, copies[0].node(1).unwrap()), [0.0, 1.0, 0.0], 1e-6);

    scene.remove(copies[0].root()).unwrap();
    copies[0].animate(&mut scene, 0, 0.5).unwrap();
    assert_eq!(scene.world().unwrap().body_count(), 3);
}

#[test]
fn system_names_agree_between_files_and_copies_in_any_order() {
    let mut dice = fastrand::Rng::with_seed(6);
    let mut names = || ["a", "b", "c"].into_iter().filter(|_| dice.bool()).collect::<Vec<_>>();
    let lists: Vec<_> = (0..8).map(|_| (names(), names())).collect();
    let filter = |index: usize| {
        let list = if index.is_multiple_of(2) { "collideWithSystems" } else { "notCollideWithSystems" };
        json!({ "collisionSystems": lists[index].0, list: lists[index].1 })
    };
    let accepts = |one: usize, other: usize| {
        lists[one].1.iter().any(|name| lists[other].0.contains(name)) == one.is_multiple_of(2)
    };

    // The host is itself an imported file, and is playing.
    let mut played = filtered(filter(7), json!(null)).play();
    let (scene, mut pairs) = (&mut played.0.scene, Vec::new());
    for (below, above) in (0..64).map(|pair| (pair / 8, pair % 8)) {
        let x = 3.0 + 3.0 * pairs.len() as f32;
        filtered(filter(below), json!(null)).prefab().place(scene, None, at([x, 0.0, 0.0])).unwrap();
        let falling = filtered(filter(above), json!({})).prefab().place(scene, None, at([x, 1.0, 0.0])).unwrap();
        // A filter that says nothing is none, and so meets all that comes from other files.
        let is_blank =
            |index: usize| lists[index].0.is_empty() && lists[index].1.is_empty() && !index.is_multiple_of(2);
        pairs.push((falling, is_blank(below) || is_blank(above) || (accepts(below, above) && accepts(above, below))));
    }
    run(scene, 30);
    let rests = |copy: &Placement| position(scene, copy.node(0).unwrap()).y > 0.9;
    assert!(pairs.iter().all(|(copy, meets)| rests(copy) == *meets));
    assert!((8..56).contains(&pairs.iter().filter(|pair| pair.1).count()));
}

#[test]
fn the_hosts_objects_meet_a_filtered_copy_unless_their_own_filter_or_systems_say_otherwise() {
    let prefab =
        filtered(json!({ "collisionSystems": ["level"], "collideWithSystems": ["player"] }), json!(null)).prefab();
    let mut scene = Scene::new();
    let cases = [
        (Filter::default(), true),
        (Filter::default().layers(0b110).collides_with(0b1), true),
        (Filter::default().collides_with(0b10), false),
        (collision_filter(&mut scene, &["player", "tall"]).unwrap(), true),
        (collision_filter(&mut scene, &["ghost"]).unwrap(), false),
    ];
    let balls = (0..).zip(cases).map(|(place, (filter, _))| {
        let x = 3.0 * place as f32;
        prefab.place(&mut scene, None, at([x, 0.0, 0.0])).unwrap();
        scene
            .add(at([x, 1.0, 0.0]).geometry(Geometry::sphere(0.5)).rigid_body(RigidBody::dynamic().filter(filter)))
            .unwrap()
    });
    let balls: Vec<_> = balls.collect();
    run(&mut scene, 30);
    assert!(balls.iter().zip(cases).all(|(&ball, (_, rests))| (position(&scene, ball).y > 0.9) == rests));
}

#[test]
fn a_refused_copy_leaves_the_scene_as_it_was() {
    let mut scene = Scene::new();
    let cart = scene.add(Node::new().geometry(Geometry::sphere(0.5)).rigid_body(RigidBody::dynamic())).unwrap();
    let gone = scene.add(Node::new()).unwrap();
    scene.remove(gone).unwrap();
    for name in 0..47 {
        collision_filter(&mut scene, &[&name.to_string()]).unwrap();
    }
    run(&mut scene, 2);
    let state = |scene: &Scene| {
        (scene.nodes().map(|(id, node)| (id, node.clone())).collect::<Vec<_>>(), scene.world().unwrap().state_hash())
    };
    let before = state(&scene);

    let file = |second: usize| {
        let with = |shape, filter| json!({ "geometry": { "shape": shape }, "collisionFilter": filter });
        let file = File::new(json!([{ "motion": {}, "collider": with(BALL, 0) }, { "collider": with(0, second) }]));
        let filters = json!([{ "collisionSystems": ["a"] }, { "collisionSystems": ["b"] }]);
        file.with_shape(json!({ "type": "plane" })).with_shared("collisionFilters", filters).prefab()
    };
    for (prefab, parent, root, words) in [
        (file(0), Some(cart), Node::new(), "plane"),
        (file(0), None, Node::new().scale(0.0), "scale"),
        (file(0), None, at([f32::NAN; 3]), "position"),
        (file(0), Some(gone), Node::new(), "node"),
        (file(1), None, Node::new(), "more than 48"),
    ] {
        let message = prefab.place(&mut scene, parent, root).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
        assert!(state(&scene) == before, "{message}");
    }
    assert!(file(0).place(&mut scene, None, Node::new()).is_ok());
}

#[test]
fn a_saved_scene_keeps_its_copies_and_the_names_of_their_systems() {
    let mut scene = Scene::with_project(SceneSettings::default().friction_combine(Combine::Multiply)).unwrap();
    for (x, text) in [
        (0.0, include_str!("../fixtures/every-field.gltf")),
        (50.0, include_str!("../fixtures/instances-and-pointers.gltf")),
    ] {
        let prefab = Importer::new().solid(Solid::Scenery).read_prefab(text.as_bytes()).unwrap();
        prefab.place(&mut scene, None, at([x, 0.0, 0.0])).unwrap();
    }
    let [loaded, kept] = [Scene::from_json(scene.to_json().unwrap()).unwrap(), scene].map(|mut scene| {
        // The first file's floor denies the system "ghost".
        let rests = [(-9.0, "ghost"), (9.0, "props")].map(|(x, system)| {
            let cube = filtered(json!({ "collisionSystems": [system] }), json!({})).prefab();
            cube.place(&mut scene, None, at([x, 0.5, 9.0])).unwrap().node(0).unwrap()
        });
        run(&mut scene, 30);
        assert_eq!(rests.map(|cube| position(&scene, cube).y > 0.4), [false, true]);
        scene.nodes().map(|(id, _)| position(&scene, id)).collect::<Vec<_>>()
    });
    assert_eq!(kept, loaded);
}
