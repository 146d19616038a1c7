use drystone::{HeightfieldDesc, ShapeType};

use super::*;
use crate::kit::{assert_at, assert_near, assert_refused, turn};

fn set_shape(scene: &mut Scene, node: NodeId, shape: ShapeDesc) {
    scene.edit(node, |node| node.collider = Some(shape.into())).unwrap();
}

#[test]
fn an_edit_during_play_takes_effect_at_once_and_keeps_pose_and_velocity() {
    let thrown = RigidBody::dynamic().velocity([1.0, 2.0, 3.0]).angular_velocity([0.0, 2.0, 0.0]);
    let (mut scene, [node]) = playing([Node::new().collider(ShapeDesc::sphere(0.5)).rigid_body(thrown)]);
    scene.update(5.5 / 60.0).unwrap();
    let state = |body: BodyRef| (body.handle(), body.pose(), body.velocity(), body.angular_velocity());
    let before = state(body(&mut scene, node));
    edit_body(&mut scene, node, |body| (body.mass, body.velocity) = (Some(3.0), Vec3::ZERO));
    set_shape(&mut scene, node, ShapeDesc::cuboid([2.0; 3]));
    assert_eq!(state(body(&mut scene, node)), before);
    assert_eq!((body(&mut scene, node).mass(), collider(&mut scene, node).shape().shape_type()), (3.0, ShapeType::Box));
}

#[test]
fn an_equal_descriptor_rebuilds_and_wakes_nothing_and_a_changed_one_replaces_the_shape() {
    let block =
        Node::new().position([0.0, 0.5, 0.0]).collider(ShapeDesc::cuboid([1.0; 3])).rigid_body(RigidBody::dynamic());
    let (mut scene, [_, node]) = playing([Node::box_floor(9.0), block]);
    run(&mut scene, 120);
    let (handle, shape) = (scene.collider_of(node), collider(&mut scene, node).shape().clone());
    let hash = scene.world().unwrap().state_hash();
    set_shape(&mut scene, node, ShapeDesc::cuboid([1.0; 3]));
    assert!(collider(&mut scene, node).shape().ptr_eq(&shape) && scene.world().unwrap().state_hash() == hash);

    set_shape(&mut scene, node, ShapeDesc::cuboid([2.0, 1.0, 2.0]));
    let replaced = collider(&mut scene, node).shape().clone();
    run(&mut scene, 5);
    assert!(!replaced.ptr_eq(&shape) && collider(&mut scene, node).shape().ptr_eq(&replaced));
    assert_eq!(scene.collider_of(node), handle);
}

#[test]
fn a_replaced_shape_is_freed() {
    let Geometry::Mesh(mesh) = trough() else { unreachable!() };
    let shape = Geometry::Mesh(mesh).describe(&drystone::DescribeOptions::new().scenery(true)).unwrap().unwrap();
    let drystone::ShapeForm::Trimesh { vertices, .. } = &shape.form else { unreachable!() };
    let vertices = std::sync::Arc::downgrade(vertices);
    let (mut scene, _) = playing([falling([0.0; 3])]);
    let node = scene.add(Node::new().collider(shape)).unwrap();
    run(&mut scene, 2);
    assert!(vertices.upgrade().is_some());
    set_shape(&mut scene, node, ShapeDesc::sphere(1.0));
    assert!(vertices.upgrade().is_none());
}

#[test]
fn equal_props_share_one_shape() {
    let (mut scene, nodes) =
        playing([0.0, 5.0].map(|x| Node::new().position([x, 0.0, 0.0]).scale(2.0).geometry(trough())));
    let [first, second] = nodes.map(|node| collider(&mut scene, node).shape().clone());
    assert!(first.ptr_eq(&second));
}

#[test]
fn a_refused_edit_names_the_node_and_changes_nothing() {
    let (mut scene, [owner]) = playing([Node::named("cart").rigid_body(floating())]);
    let part = scene.add_child(owner, Node::named("wheel").geometry(Geometry::sphere(1.0))).unwrap();
    let state = |scene: &Scene| {
        (scene.world().unwrap().state_hash(), scene.nodes().map(|(id, node)| (id, node.clone())).collect::<Vec<_>>())
    };
    let before = state(&scene);
    assert_refused(scene.edit(owner, |node| node.position.x = f64::NAN), &["\"cart\"", "position"]);
    assert_refused(
        scene.edit(owner, |node| node.rigid_body = Some(floating().mass(-1.0))),
        &["\"cart\"", "rigidBody.mass"],
    );
    assert_refused(scene.edit(owner, |node| node.scale.y = 0.0), &["\"wheel\""]);
    assert_refused(
        scene.edit(part, |node| node.collider = Some(ShapeDesc::sphere(-1.0).into())),
        &["\"wheel\"", "radius"],
    );
    assert_refused(scene.add_child(part, Node::named("ground").collider(ShapeDesc::plane())), &["\"ground\""]);
    assert_refused(scene.set_parent(owner, Some(part)), &["\"cart\"", "cycle"]);
    assert_refused(scene.teleport(owner, [0.0; 3], Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)), &["\"cart\"", "rotation"]);
    assert_eq!(state(&scene), before);
}

#[test]
fn kind_and_shape_can_change_together_in_either_direction() {
    let (mut scene, [node]) = playing([Node::new().collider(ShapeDesc::plane()).rigid_body(RigidBody::kinematic())]);
    for (shape, kind) in [(ShapeDesc::sphere(1.0), RigidBody::dynamic()), (ShapeDesc::plane(), RigidBody::fixed())] {
        scene.edit(node, |node| (node.collider, node.rigid_body) = (Some(shape.clone().into()), Some(kind))).unwrap();
        assert_eq!(collider(&mut scene, node).shape().desc(), shape);
    }
}

#[test]
fn children_of_a_mutable_collider_edit_its_compound_in_place() {
    let raft = Node::new().position([0.0, 0.5, 0.0]).collider(Collider::mutable_compound());
    let (mut scene, [_, raft]) = playing([Node::box_floor(30.0), raft.rigid_body(RigidBody::dynamic())]);
    let logs = [0.0, 1.0, 2.0].map(|x| scene.add_child(raft, prop([x, 0.0, 0.0])).unwrap());
    let apart =
        scene.add_child(raft, Node::new().collider(Collider::new(ShapeDesc::sphere(0.1)).sensor(true))).unwrap();
    let handle = scene.collider_of(raft).unwrap();
    assert!(scene.collider_of(logs[2]).unwrap() == handle && scene.collider_of(apart).unwrap() != handle);
    assert!(warnings(&scene).is_empty());
    run(&mut scene, 10);

    scene.remove(logs[0]).unwrap();
    scene.set_pose(logs[2], [4.0, 0.0, 0.0], turn(Vec3::Y, 90.0)).unwrap();
    scene.add_child(raft, Node::new().position([7.0, 0.0, 0.0]).collider(ShapeDesc::cuboid([1.0; 3]))).unwrap();
    scene.step().unwrap();
    assert_eq!(scene.collisions(), []);
    assert_eq!([0.0, 1.0, 2.0, 4.0, 7.0].map(|x| top(&mut scene, x, 0.3).unwrap().round()), [0.0, 1.0, 0.0, 1.0, 1.0]);
    assert_near(body(&mut scene, raft).center_of_mass().x, 4.0, 0.01);

    scene.edit(logs[1], |node| node.geometry = Some(Geometry::cuboid([1.0, 1.0, 3.0]))).unwrap();
    assert_near(body(&mut scene, raft).mass(), 5000.0, 0.1);
    assert_eq!(
        (scene.collider_of(raft).unwrap(), collider(&mut scene, raft).shape().sub_shape_count()),
        (handle, Ok(3))
    );
}

#[test]
fn a_heightfield_node_has_one_body_and_a_late_source_never_replaces_a_newer_one() {
    let field = |height: f32| ShapeDesc::heightfield(HeightfieldDesc::new([height; 9], [3, 3]));
    let mut scene = Scene::new();
    let land = scene.add(Node::new()).unwrap();
    let [slow, quick] = [(); 2].map(|()| scene.request_shape(land).unwrap());
    scene.play().unwrap();
    assert_eq!(top(&mut scene, 0.0, 0.0), None);
    assert_eq!((scene.deliver_shape(quick, field(2.0)), scene.deliver_shape(slow, field(1.0))), (Ok(true), Ok(false)));
    assert_eq!(top(&mut scene, 0.0, 0.0), Some(2.0));

    let overtaken = scene.request_shape(land).unwrap();
    set_shape(&mut scene, land, field(3.0));
    assert_eq!(scene.deliver_shape(overtaken, field(4.0)), Ok(false));
    assert_eq!((top(&mut scene, 0.0, 0.0), scene.world().unwrap().body_count()), (Some(3.0), 1));
    scene.stop();
    assert_eq!(top(&mut scene, 0.0, 0.0), Some(2.0));
}

#[test]
fn a_part_that_changes_parent_changes_body() {
    let (mut scene, [left, right]) = playing([-5.0, 5.0].map(|x| prop([x, 0.0, 0.0]).rigid_body(floating())));
    let part = scene.add_child(left, prop([0.0, 1.0, 0.0])).unwrap();
    scene.set_parent(part, Some(right)).unwrap();
    assert_at(body(&mut scene, right).center_of_mass(), [5.0, 0.5, 0.0], 1e-5);
    scene.set_parent(part, None).unwrap();
    assert_eq!((body(&mut scene, part).kind(), body(&mut scene, left).colliders().len()), (BodyKind::Static, 1));
    assert_eq!(scene.roots().collect::<Vec<_>>(), [left, right, part]);
}

#[test]
fn what_was_set_or_removed_through_the_world_does_not_break_later_edits() {
    let (mut scene, [node]) = playing([falling([0.0; 3])]);
    scene.body_mut(node).unwrap().set_linear_damping(2.0).unwrap();
    edit_body(&mut scene, node, |body| body.mass = Some(5.0));
    assert_eq!(body(&mut scene, node).linear_damping(), 2.0);
    let handle = scene.body_of(node).unwrap().unwrap();
    scene.world_mut().unwrap().remove_body(handle).unwrap();
    run(&mut scene, 2);
    assert_eq!(scene.body_of(node), Ok(None));
    edit_body(&mut scene, node, |body| body.mass = Some(6.0));
    assert_eq!((body(&mut scene, node).mass(), body(&mut scene, node).colliders().len()), (6.0, 1));
}
