//! Finding nodes with rays.

use drystone::glam::{DMat4, Mat4};

use super::*;
use crate::kit::{Dice, assert_at, assert_near};

fn from_above(scene: &Scene, x: f32, filter: PickFilter) -> Option<(NodeId, f32)> {
    let pick = scene.pick([x, 50.0, 0.1], Vec3::NEG_Y, f32::INFINITY, filter)?;
    Some((pick.node, (pick.point.y * 100.0).round() / 100.0))
}

/// The distance to a triangle from its front, by the method of Möller and Trumbore, and its normal.
fn meet(origin: DVec3, direction: DVec3, [a, b, c]: [DVec3; 3]) -> Option<(f64, DVec3)> {
    let (normal, across) = ((b - a).cross(c - a), (origin - a).cross(direction));
    let facing = -direction.dot(normal);
    let [u, v, distance] =
        [(c - a).dot(across), -(b - a).dot(across), (origin - a).dot(normal)].map(|part| part / facing);
    (facing > 0.0 && u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance >= 0.0).then(|| (distance, normal.normalize()))
}

type Found = (f64, DVec3, NodeId, Option<usize>, usize);

/// Tests every triangle of every visible node and instance.
fn brute_force(scene: &Scene, origin: DVec3, direction: DVec3) -> Vec<Found> {
    let mut found = Vec::new();
    for (id, node) in scene.nodes() {
        let mut path = std::iter::successors(Some(id), |&id| scene.parent(id).unwrap());
        let is_visible = path.all(|id| scene.node(id).unwrap().visible);
        let Some(mesh) = node.geometry.as_ref().filter(|_| is_visible).map(|drawn| drawn.mesh().unwrap()) else {
            continue;
        };
        let copies: Vec<_> = match &node.instances {
            Some(set) => set.matrices().iter().zip(0..).map(|(own, index)| (own.as_dmat4(), Some(index))).collect(),
            None => vec![(DMat4::IDENTITY, None)],
        };
        for (own, instance) in copies {
            let matrix = scene.world_matrix_f64(id).unwrap() * own;
            let hits = mesh.triangles().enumerate().filter_map(|(triangle, [a, b, c])| {
                let corners = if matrix.determinant() < 0.0 { [a, c, b] } else { [a, b, c] };
                let (distance, normal) =
                    meet(origin, direction, corners.map(|at| matrix.transform_point3(at.as_dvec3())))?;
                Some((distance, normal, id, instance, triangle))
            });
            found.extend(hits.min_by(|one, other| one.0.total_cmp(&other.0)));
        }
    }
    found.sort_by(|one, other| one.0.total_cmp(&other.0));
    found
}

fn edit_at_random(dice: &mut Dice, scene: &mut Scene) {
    let scale =
        |dice: &mut Dice| Vec3::from_array([(); 3].map(|()| dice.spread(0.5, 2.0) * [1.0, -1.0][dice.below(2)]));
    let matrix = |dice: &mut Dice| match dice.below(5) {
        0 => Mat4::ZERO,
        _ => Mat4::from_scale_rotation_translation(scale(dice), dice.rotation(), dice.vector(4.0)),
    };
    let geometry = [Geometry::cuboid([1.0, 2.0, 0.5]), Geometry::octahedron(1.0), trough()][dice.below(3)].clone();
    let mut fresh = Node::new().position(dice.vector(4.0)).rotation(dice.rotation()).scale(scale(dice));
    fresh.geometry = Some(geometry);
    match dice.below(4) {
        0 => fresh.instances = Some(Instances::new((0..12).map(|_| matrix(dice)))),
        1 => fresh.rigid_body = Some(RigidBody::kinematic().velocity(dice.vector(20.0))),
        _ => {}
    }
    let nodes: Vec<_> = scene.nodes().map(|(id, _)| id).collect();
    let mut any = || nodes.get(dice.below(nodes.len().max(1))).copied();
    let Some((node, other)) = any().zip(any()) else { return scene.add(fresh).map(drop).unwrap() };
    // Edits that are refused must leave picks right too.
    _ = match dice.below(16) {
        0..3 => scene.add(fresh).map(drop),
        3..5 => scene.add_child(node, fresh).map(drop),
        5 => scene.remove(node),
        6 => scene.set_parent(node, other),
        7 => scene.set_pose(node, dice.vector(4.0), dice.rotation()),
        8 => scene.edit(node, |node| node.visible = !node.visible),
        9 => scene.edit(node, |node| node.geometry = fresh.geometry),
        10 | 11 => scene.edit(node, |node| {
            for matrices in node.instances.iter_mut().map(Instances::matrices_mut) {
                matrices.swap_remove(0);
                matrices.extend([matrix(dice), matrix(dice)]);
            }
        }),
        12 if scene.is_playing() => return scene.stop(),
        12 => scene.play(),
        _ => scene.step(),
    };
}

#[test]
fn picks_agree_with_brute_force_through_edits_and_play() {
    let (mut met, mut met_in_play) = (0, 0);
    for seed in 0..12 {
        let (mut dice, mut scene) = (Dice(seed), Scene::new());
        for _ in 0..70 {
            (0..1 + dice.below(2)).for_each(|_| edit_at_random(&mut dice, &mut scene));
            let origin = dice.direction() * 300.0;
            let direction = (dice.vector(4.0) - origin).normalize();
            let expected = brute_force(&scene, origin.as_dvec3(), direction.as_dvec3());
            let picks = scene.pick_all(origin, direction, f32::INFINITY, PickFilter::default());
            assert_eq!(picks.len(), expected.len(), "seed {seed}");
            for (pick, &(distance, normal, node, instance, triangle)) in picks.iter().zip(&expected) {
                assert_eq!((pick.node, pick.instance), (node, instance), "seed {seed}");
                assert_near(pick.distance, distance as f32, 1e-3);
                assert_at(pick.point, origin + direction * distance as f32, 1e-3);
                assert_at(pick.normal, normal.as_vec3(), 1e-3);
                let is_mesh = scene.node(node).unwrap().geometry == Some(trough());
                assert_eq!(pick.triangle, is_mesh.then_some(triangle as u32));
            }
            assert_eq!(scene.pick(origin, direction, 1e3, PickFilter::default()), picks.first().copied());
            *(if scene.is_playing() { &mut met_in_play } else { &mut met }) += picks.len();
        }
    }
    assert!(met > 200 && met_in_play > 50, "{met}, {met_in_play}");
}

#[test]
fn what_is_drawn_is_picked_and_not_what_stands_in_for_it() {
    let mut scene = Scene::new();
    let nodes = [
        Node::new().geometry(trough()).rigid_body(RigidBody::dynamic()),
        prop([10.0, 0.0, 0.0]).rigid_body(RigidBody::none()),
        prop([20.0, 0.0, 0.0]).collider(ShapeDesc::cuboid([3.0; 3])),
        Node::new().position([30.0, 0.0, 0.1]).geometry(Geometry::sphere(1.0)).scale([5.0, 1.0, 1.0]),
    ];
    let [hollow, ghost, boxed, egg] = nodes.map(|node| scene.add(node).unwrap());
    let found = [0.0, 10.0, 20.0, 21.0, 33.0].map(|x| from_above(&scene, x, PickFilter::default()));
    assert_eq!(found, [Some((hollow, 0.0)), Some((ghost, 0.5)), Some((boxed, 0.5)), None, Some((egg, 0.8))]);
    assert!(scene.world().is_none());
}

#[test]
fn the_filter_chooses_colliders_sensors_hidden_nodes_and_back_faces() {
    let mut scene = Scene::new();
    let (cube, at) = (ShapeDesc::cuboid([3.0; 3]), |x: f32| Node::new().position([x, 0.0, 0.0]));
    let nodes = [
        at(0.0).collider(cube.clone()),
        prop([10.0, 0.0, 0.0]).collider(cube.clone()),
        at(20.0).collider(Collider::new(cube).sensor(true)),
        prop([30.0, 0.0, 0.0]).visible(false),
        at(40.0).geometry(trough()).scale([1.0, -1.0, 1.0]),
        at(50.0).geometry(Geometry::plane([2.0; 2])).scale([1.0, -1.0, 1.0]),
        at(60.0).character(CharacterDesc::new(Shape::cuboid([1.0; 3]).unwrap()).position([0.0, 2.0, 0.0])),
        Node::new().position([0.0, 100.0, 0.0]).geometry(Geometry::cuboid([1000.0, 110.0, 1000.0])),
    ];
    nodes.into_iter().for_each(|node| _ = scene.add(node).unwrap());
    let heights = |filter| {
        [0, 1, 2, 3, 4, 5, 6].map(|at| from_above(&scene, 10.0 * at as f32, filter).map_or(-1.0, |found| found.1))
    };
    let usual = PickFilter::default();
    assert_eq!(heights(usual), [1.5, 0.5, -1.0, -1.0, -1.0, 0.0, 2.5]);
    assert_eq!(heights(usual.surfaces(PickSurfaces::Geometry)), [-1.0, 0.5, -1.0, -1.0, -1.0, 0.0, -1.0]);
    assert_eq!(heights(usual.surfaces(PickSurfaces::Colliders)), [1.5, 1.5, -1.0, -1.0, -1.0, -1.0, 2.5]);
    let all = usual.surfaces(PickSurfaces::All).sensors(true).hidden(true).back_faces(true);
    assert_eq!(heights(all), [1.5, 1.5, 1.5, 0.5, 0.0, 0.0, 2.5]);
    assert_eq!(heights(usual.only(&|node| node.index() == 1)), [-1.0, 0.5, -1.0, -1.0, -1.0, -1.0, -1.0]);
    assert_eq!(scene.pick_all([10.0, 50.0, 0.0], Vec3::NEG_Y, 100.0, all).len(), 1);
}

#[test]
fn a_pick_is_exact_far_from_the_origin_and_from_far_away() {
    let (mut scene, far) = (Scene::new(), DVec3::new(3e9, -2e9, 1e9));
    let pin = scene.add(Node::new().position_f64(far).geometry(Geometry::sphere(0.01))).unwrap();
    let ground = scene.add(Node::new().position_f64(far - DVec3::Y).collider(ShapeDesc::plane())).unwrap();
    let pick = |x: f64| scene.pick_f64(far + DVec3::new(x, 1e5, 0.0), Vec3::NEG_Y, 1e6, PickFilter::default()).unwrap();
    assert_eq!((pick(0.006).node, pick(0.011).node), (pin, ground));
    assert_near((pick(0.006).point_f64 - far).y as f32, 0.008, 1e-5);
}

#[test]
fn bad_rays_and_bad_geometry_find_nothing_and_a_clone_keeps_its_own_picks() {
    let mut scene = Scene::new();
    let cube = scene.add(prop([0.0; 3])).unwrap();
    let broken = [Geometry::sphere(f32::NAN), Geometry::trimesh([Vec3::ZERO], [[0, 1, 2]])];
    broken.into_iter().for_each(|geometry| _ = scene.add(Node::new().geometry(geometry)).unwrap());
    scene.add(prop([0.0, 5.0, 0.0]).scale(0.0)).unwrap();
    scene.add(prop([0.0; 3]).instances(Instances::new([Mat4::NAN]))).unwrap();
    let (up, down) = (Vec3::Y * 9.0, Vec3::NEG_Y);
    for (origin, direction, reach) in
        [(Vec3::NAN, down, 20.0), (up, Vec3::ZERO, 20.0), (up, down, f32::NAN), (up, down, 8.4)]
    {
        assert_eq!(scene.pick(origin, direction, reach, PickFilter::default()), None);
    }
    assert_eq!(from_above(&scene, 0.0, PickFilter::default()), Some((cube, 0.5)));
    let undo = scene.clone();
    scene.remove(cube).unwrap();
    assert_eq!([&scene, &undo].map(|scene| from_above(scene, 0.0, PickFilter::default())), [None, Some((cube, 0.5))]);
}

#[test]
fn a_collider_is_still_picked_when_another_body_is_drawn_below_its_node() {
    let mut scene = Scene::new();
    let floor = scene.add(Node::new().collider(Shape::cuboid([20.0, 1.0, 20.0]).unwrap())).unwrap();
    let ball = scene.add_child(floor, Node::new().position([5.0, 1.0, 0.0]).rigid_body(RigidBody::dynamic())).unwrap();
    scene.add_child(ball, Node::new().geometry(Geometry::sphere(0.5))).unwrap();
    let picked =
        |scene: &Scene| scene.pick([0.0, 5.0, 0.0], Vec3::NEG_Y, 10.0, PickFilter::default()).map(|pick| pick.node);
    assert_eq!(picked(&scene), Some(floor));
    scene.edit(ball, |node| node.rigid_body = Some(RigidBody::none())).unwrap();
    assert_eq!(picked(&scene), None);
}
