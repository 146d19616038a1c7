//! Scenes saved as JSON and loaded again.

use std::sync::Arc;

use drystone::glam::Mat4;
use drystone::{MeshRule, ShapeSource, ShapeType};

use super::random_edits::random_edit;
use super::*;
use crate::kit::{Dice, assert_near, assert_refused};

const FIXTURE: &str = include_str!("../../fixtures/scene-v1.json");

fn reloaded(scene: &Scene) -> Scene {
    Scene::from_json(scene.to_json().unwrap()).unwrap()
}

fn named<'a>(scene: &'a Scene, name: &str) -> &'a Node {
    scene.node(scene.node_named(name).unwrap()).unwrap()
}

/// The world's hash after some steps from the start.
fn played(scene: &Scene, steps: usize) -> u64 {
    let mut scene = scene.clone();
    scene.play().unwrap();
    run(&mut scene, steps);
    scene.world_mut().unwrap().state_hash()
}

/// The nodes in order, each with its parent's place, and with places for the ids that it holds.
fn by_place(scene: &Scene) -> Vec<(Option<NodeId>, Node)> {
    let place =
        |id| NodeId::from_bits(scene.nodes().position(|(other, _)| other == id).map_or(u64::MAX, |at| at as u64));
    let renamed = |(id, node): (NodeId, &Node)| {
        let mut node = node.clone();
        node.joints
            .iter_mut()
            .for_each(|joint| (joint.first, joint.second) = (place(joint.first), place(joint.second)));
        node.collider.iter_mut().for_each(|collider| collider.reported_as = collider.reported_as.map(place));
        // Functions cannot be compared.
        let instances = node.instances.iter_mut().filter(|set| matches!(set.collider, InstanceCollider::PerIndex(_)));
        instances.for_each(|set| set.collider = InstanceCollider::Auto);
        (scene.parent(id).unwrap().map(place), node)
    };
    scene.nodes().map(renamed).collect()
}

#[test]
fn a_file_of_version_1_gives_the_scene_that_it_describes() {
    let mut scene = Scene::from_json(FIXTURE).unwrap();
    let ids: Vec<_> = scene.nodes().map(|(id, _)| id).collect();
    assert!(ids.iter().map(|id| id.index()).eq(0..30));
    let gallery = scene.children(ids[1]).unwrap().map(|id| scene.node(id).unwrap().geometry.clone().unwrap());
    let square = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    assert!(gallery.eq([
        Geometry::sphere(0.5),
        Geometry::capsule(0.25, 1.0),
        Geometry::cylinder(0.5, 2.0),
        Geometry::cone(0.5, 1.0),
        Geometry::tetrahedron(0.6),
        Geometry::octahedron(0.7),
        Geometry::icosahedron(0.8),
        Geometry::dodecahedron(0.9),
        Geometry::plane([1.0, 2.0]),
        Geometry::circle(1.0),
        Geometry::ring(0.5, 1.0),
        Geometry::triangle([Vec3::ZERO, Vec3::X, Vec3::Y]),
        Geometry::torus(1.0, 0.25),
        Geometry::lathe([[0.0, 0.0], [0.3, 0.1], [0.2, 0.6], [0.0, 0.6]], 8),
        Geometry::extrusion_with_holes(square, [[[-0.5, -0.5], [0.5, -0.5], [0.0, 0.5]]], 0.2),
        Geometry::trimesh(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]),
    ]));
    assert_eq!(named(&scene, "floor").user_data, 0xfedc_ba98_7654_3211);
    assert_eq!(named(&scene, "gallery").position.x, 100_000_000.125);
    assert_eq!((scene.project().substeps, scene.project().imported), (Some(5), Some(MeshRule::Mesh)));
    assert_eq!(*scene.overrides(), SceneSettings::default().substeps(6).shape_type(ShapeType::StaticCompound));
    let hero = named(&scene, "hero").character.clone().unwrap();
    assert_eq!((hero.push_force, hero.filter.ignores, hero.up.y), (f32::INFINITY, 32, 2.0));

    let [cart, load, hook, lamp, ghost] =
        ["cart", "load", "hook", "lamp", "ghost"].map(|name| scene.node_named(name).unwrap());
    assert_eq!(named(&scene, "bumper").collider.as_ref().unwrap().reported_as, Some(cart));
    assert_eq!((named(&scene, "hook").joints[0].second, scene.solidity(load)), (lamp, Ok(Solidity::PartOf(cart))));
    scene.play().unwrap();
    run(&mut scene, 60);
    assert_eq!([0, 1].map(|index| scene.joint_of(hook, index).unwrap().is_some()), [true, false]);
    assert_eq!(body(&mut scene, cart).mass(), 20.0);
    assert_near(place(&scene, ghost).y, 1.0 - 0.5 * 9.0 * 1.2 * 1.2, 0.05);
}

#[test]
fn a_scene_with_every_field_is_loaded_whole_and_plays_to_the_same_bits() {
    let scene = Scene::from_json(FIXTURE).unwrap();
    let loaded = reloaded(&scene);
    assert_eq!(by_place(&loaded), by_place(&scene));
    assert_eq!((loaded.project(), loaded.overrides()), (scene.project(), scene.overrides()));
    assert_eq!(loaded.to_json(), scene.to_json());
    assert_eq!(played(&loaded, 60), played(&scene, 60));
}

#[test]
fn scenes_built_by_random_edits_play_to_the_same_bits_under_their_other_ids() {
    let mut compared = 0;
    for seed in 0..60 {
        let (mut dice, mut scene) = (Dice(seed), Scene::new());
        (0..80).for_each(|_| _ = random_edit(&mut dice, &mut scene));
        let mut loaded = reloaded(&scene);
        assert_eq!(by_place(&loaded), by_place(&scene), "seed {seed}");
        // With no world to refuse them, edits may have left shapes that cannot be built. Both then lose the same nodes.
        while let Err(drystone::Error::Node { node: Some(bad), .. }) = scene.clone().world_mut() {
            let at = scene.nodes().position(|(id, _)| id == bad).unwrap();
            let twin = loaded.nodes().nth(at).unwrap().0;
            scene.remove(bad).and(loaded.remove(twin)).unwrap();
        }
        compared += scene.node_count();
        assert_eq!(played(&loaded, 10), played(&scene, 10), "seed {seed}");
    }
    assert!(compared > 300, "{compared}");
}

#[test]
fn shared_meshes_and_shapes_are_written_once_and_are_shared_again() {
    let mesh = Geometry::trimesh([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.123, 0.0]], [[0, 1, 2]]);
    let (built, described) = (Shape::sphere(0.456).unwrap(), ShapeDesc::sphere(0.789));
    let mut scene = Scene::new();
    for _ in 0..20 {
        scene.add(Node::new().geometry(mesh.clone()).collider(&built)).unwrap();
        scene.add(Node::new().collider(described.clone())).unwrap();
        scene.add(Node::new().character(CharacterDesc::new(built.clone()))).unwrap();
    }
    let text = scene.to_json().unwrap();
    assert_eq!(["0.123", "0.456", "0.789"].map(|number| text.matches(number).count()), [1; 3]);
    let loaded = Scene::from_json(text).unwrap();
    let address = |(_, node): (NodeId, &Node)| {
        let shape = match (&node.character, node.collider.as_ref().and_then(|collider| collider.shape.as_ref())) {
            (Some(CharacterDesc { shape, .. }), _) | (_, Some(ShapeSource::Built(shape))) => shape.address(),
            (_, Some(ShapeSource::Described(desc))) => Arc::as_ptr(desc).addr(),
            other => panic!("{other:?}"),
        };
        (shape, node.geometry.as_ref().map(|geometry| geometry.mesh().unwrap().vertices.as_ptr()))
    };
    let addresses: Vec<_> = loaded.nodes().map(address).collect();
    assert!(addresses.chunks(3).all(|chunk| chunk == &addresses[..3]) && addresses[0].0 == addresses[2].0);
}

#[test]
fn defaults_are_left_out() {
    let mut scene = Scene::new();
    let top = scene.add(Node::new()).unwrap();
    scene.add_child(top, Node::new().rigid_body(RigidBody::dynamic()).joint(NodeJoint::new(top, top))).unwrap();
    let nodes = r#"{"parent": 0, "rigidBody": {}, "joints": [{"first": 0, "second": 0}]}"#;
    assert_eq!(
        scene.to_json().unwrap(),
        format!("{{\n  \"version\": 1,\n  \"nodes\": [\n    {{}},\n    {nodes}\n  ]\n}}\n")
    );
}

#[test]
fn saving_during_play_writes_the_scene_that_stopping_gives() {
    let (mut scene, [floor, _]) = playing([Node::box_floor(10.0), falling([0.0, 3.0, 0.0])]);
    let before = scene.to_json();
    run(&mut scene, 20);
    scene.remove(floor).and(scene.add(prop([5.0; 3]))).unwrap();
    assert_eq!(scene.to_json(), before);
    scene.stop();
    assert_eq!(scene.to_json(), before);
}

#[test]
fn functions_are_saved_as_their_results() {
    let radii = InstanceCollider::per_index(|index| ShapeDesc::sphere(0.1 * (index + 1) as f32));
    let row = (0..3).map(|at| Mat4::from_translation(Vec3::new(3.0 + at as f32, 1.0, 0.0)));
    let mut scene = Scene::new();
    let ghost = prop([0.0, 1.0, 0.0]).rigid_body(RigidBody::dynamic().contact_hook(true));
    let nodes = [Node::box_floor(20.0), ghost, prop([0.0; 3]).instances(Instances::new(row).collider(radii))];
    let [floor, ghost, set] = nodes.map(|node| scene.add(node).unwrap());
    scene
        .set_collision_rule(move |first, second| ![[floor, ghost], [ghost, floor]].contains(&[first, second]))
        .unwrap();
    let mut loaded = reloaded(&scene);
    assert_eq!(played(&loaded, 90), played(&scene, 90));
    loaded.play().unwrap();
    run(&mut loaded, 200);
    assert!(place(&loaded, ghost).y < -10.0);
    assert_near(loaded.node(set).unwrap().instances.as_ref().unwrap().matrices()[2].w_axis.y, 0.3, 0.01);
}

#[test]
fn a_very_deep_tree_is_saved_loaded_and_picked() {
    let mut scene = Scene::new();
    let top = scene.add(Node::new()).unwrap();
    let last = (0..30_000).fold(top, |parent, _| scene.add_child(parent, Node::new().position(Vec3::X)).unwrap());
    scene.add_child(last, prop([0.0; 3])).unwrap();
    let loaded = reloaded(&scene);
    let pick = loaded.pick([30_000.0, 5.0, 0.0], Vec3::NEG_Y, 10.0, PickFilter::default()).unwrap();
    assert_eq!((pick.node.index(), pick.distance), (30_001, 4.5));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let expected = Scene::from_json(FIXTURE).unwrap().to_json().unwrap();
    let windows = format!("\u{feff}{}", FIXTURE.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let sorted = serde_json::from_str::<serde_json::Value>(FIXTURE).unwrap().to_string();
    for file in [windows.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), sorted.into_bytes()] {
        assert!(Scene::is_scene_file(&file));
        assert_eq!(Scene::from_json(file).unwrap().to_json().unwrap(), expected);
    }
}

#[test]
fn a_bad_file_is_refused_with_the_path_and_the_cause() {
    let of_nodes = [
        (r#"{"rigidBody": {"fricton": 1}}"#, "nodes[0].rigidBody.fricton", r#"did you mean "friction""#),
        (r#"{"collider": {"friction": -1}}"#, "nodes[0].collider.friction", "0 or more"),
        (r#"{"geometry": {"type": "spere"}}"#, "nodes[0].geometry.type", r#"did you mean "sphere""#),
        (r#"{"geometry": {"type": "sphere"}}"#, "nodes[0].geometry", "missing field `radius`"),
        (r#"{"geometry": {"type": "box", "size": 1, "topRadius": 1}}"#, "nodes[0].geometry", r#"no field "topRadius""#),
        (r#"{"geometry": "rock"}"#, "nodes[0].geometry", r#""geometries" has none named "rock""#),
        (r#"{"collider": {"shape": "rock"}}"#, "nodes[0].collider.shape", r#""shapes" has none named"#),
        (r#"{"character": {"shape": {"type": "sphere", "radius": -1}}}"#, "nodes[0].character.shape", "radius"),
        (r#"{"parent": 0}"#, "nodes[0].parent", "earlier"),
        (r#"{}, {"parent": -1}"#, "nodes[1].parent", "earlier"),
        (r#"{"parent": 0.5}"#, "nodes[0].parent", "index or name"),
        (r#"{"name": "cart"}, {"parent": "crat"}"#, "nodes[1].parent", r#"did you mean "cart""#),
        (r#"{"name": "a"}, {"name": "a"}, {"parent": "a"}"#, "nodes[2].parent", "nodes 0 and 1 are both named"),
        (r#"{"joints": [{"first": 0, "second": 7}]}"#, "nodes[0].joints[0].second", "there is no node 7"),
        (r#"{"joints": [{"first": 0}]}"#, "nodes[0].joints[0]", "missing field `second`"),
        (r#"{"instances": {"matrices": [[1, 0]]}}"#, "nodes[0].instances.matrices[0]", "16"),
        (r#"{"instances": {"matrices": [], "collider": "capsul"}}"#, "nodes[0].instances.collider", r#""capsule"?"#),
    ];
    for (nodes, path, cause) in of_nodes {
        assert_refused(Scene::from_json(format!(r#"{{"nodes": [{nodes}]}}"#)), &[&format!("{path}:"), cause]);
    }
    for (file, words) in [
        (r#"{"nodes": [{"future": 1}], "version": 2}"#, "version 2, newer than"),
        (r#"{"nodes": [], "overrides": {"substeps": 0}}"#, "overrides.substeps"),
        (r#"{"nodes": [], "built": [{"shape": "a"}]}"#, "built[0].shape"),
        (r#"{"nodes": [], "refusedPairs": [{"first": [], "second": [0]}]}"#, "refusedPairs[0].second[0]"),
        (r#"{"settings": {}, "bodies": []}"#, "it is a world file"),
        (r#"{"nodes": [{"mesh": 0}], "asset": {}}"#, "it is a glTF file"),
        (r#"{"nodes": [{},]}"#, "not valid JSON"),
        ("{}", "missing field `nodes`"),
    ] {
        assert_refused(Scene::from_json(file), &[words]);
    }
    assert_refused(WorldDesc::from_json(FIXTURE), &["it is a scene file"]);
    assert!(!Scene::is_scene_file(r#"{"bodies": [], "nodes": []}"#) && Scene::is_scene_file(r#"{"nodes": [{},]}"#));

    let mut scene = Scene::new();
    scene.add(Node::new().geometry(Geometry::sphere(f32::NAN))).unwrap();
    assert_refused(scene.to_json(), &["nodes[0].geometry.radius", "finite"]);
}

#[test]
fn checking_the_limits_refuses_a_crowd_and_leaves_no_world() {
    let node = r#"{"geometry": {"type": "sphere", "radius": 1}, "rigidBody": {}}"#;
    let crowd = |count| Scene::from_json(format!(r#"{{"nodes": [{}]}}"#, vec![node; count].join(","))).unwrap();
    let (mut small, mut large) = (crowd(20), crowd(300));
    assert_refused(large.check_limits(), &["inside one another"]);
    assert!(large.world().is_none() && small.check_limits().is_ok() && small.world().is_some());
}

#[test]
fn metadata_outlasts_play_and_is_saved() {
    let mut scene = Scene::new();
    scene.set_metadata("gone", Some("soon"));
    scene.play().unwrap();
    scene.set_metadata("camera", Some("{\"zoom\": 2}\n"));
    scene.set_metadata("gone", None);
    scene.stop();
    let loaded = reloaded(&scene);
    assert_eq!([loaded.metadata("camera"), loaded.metadata("gone")], [Some("{\"zoom\": 2}\n"), None]);
}
