//! Vehicles, ragdolls, water, wind, couplings, pulleys and paths on nodes.

use drystone::{PathMotor, RagdollDesc, RotationDrive, VehicleDesc, WaterDesc, WindDesc};
use drystone_geom::math;

use super::*;
use crate::kit::{assert_at, assert_near, assert_refused, turn};

/// A car whose wheels are drawn by cylinders.
fn add_car(scene: &mut Scene) -> (NodeId, [NodeId; 4]) {
    let chassis = Node::named("car").position([0.0, 0.6, 0.0]).geometry(Geometry::cuboid([1.8, 0.5, 4.2]));
    let chassis =
        chassis.rigid_body(RigidBody::dynamic().mass(1400.0)).vehicle(VehicleDesc::car([0.8, -0.25, 1.35], 0.35));
    let car = scene.add(chassis).unwrap();
    let wheel = Node::new().geometry(Geometry::cylinder(0.35, 0.2)).rotation(turn(Vec3::Z, 90.0));
    (car, [0, 1, 2, 3].map(|index| scene.add_child(car, wheel.clone().wheel(index)).unwrap()))
}

/// Two discs in gear, a rope over two points, a bead on a path, and a ball that a drive turns.
fn add_workshop(scene: &mut Scene) -> [NodeId; 7] {
    let mut add = |node: Node| scene.add(node).unwrap();
    let bodies @ [one, other, light, heavy, bead] = [0.0, 2.0, 4.0, 6.0, 8.0].map(|x| add(falling([x, 5.0, 20.0])));
    let [first, second, left, right] =
        [[0.0, 5.0], [2.0, 5.0], [4.0, 15.0], [6.0, 15.0]].map(|[x, y]| add(Node::new().position([x, y, 20.0])));
    let motor = RotationDrive::new(0.0, 1e6).angular_velocity_target([3.0, 0.0, 0.0]);
    let hinges = add(Node::new()
        .joint(NodeJoint::hinge(first, one).rotation_drive(motor))
        .joint(NodeJoint::hinge(second, other)));
    let gear = NodeCoupling::new(NodeCoupledJoint::new(hinges, 1.0), NodeCoupledJoint::new(hinges, 3.0).joint(1));
    let rail = NodePath::new(bead, [Vec3::ZERO, Vec3::X * 5.0]).motor(PathMotor::speed(1.0, 1e6));
    let holder = Node::new().position([8.0, 5.0, 20.0]).scale(2.0).path(rail).coupling(gear);
    let holder = add(holder.pulley(NodePulley::new(light, heavy, [left, right]).ratio(0.5)));
    [bodies[0], bodies[1], bodies[2], bodies[3], bodies[4], hinges, holder]
}

#[test]
fn a_car_drives_and_its_wheel_nodes_follow_without_being_solid() {
    let (mut scene, _) = playing([Node::box_floor(200.0)]);
    let (car, wheels) = add_car(&mut scene);
    scene.vehicle_mut(car).unwrap().set_throttle(0.5).unwrap();
    run(&mut scene, 60);
    // An edit leaves the driver's controls and the car's motion alone.
    scene.edit(car, |node| node.vehicle.as_mut().unwrap().anti_lock_brakes = false).unwrap();
    run(&mut scene, 60);
    assert_eq!(body(&mut scene, car).colliders().len(), 1);
    let vehicle = scene.vehicle(car).unwrap().unwrap();
    assert!(vehicle.speed() > 3.0 && vehicle.throttle() == 0.5);
    for (wheel, node) in vehicle.wheels().zip(wheels) {
        assert_at(place(&scene, node), wheel.pose().position, 1e-4);
        assert_at(
            scene.world_matrix(node).unwrap().x_axis.truncate(),
            math::rotate(wheel.pose().rotation, Vec3::Y),
            1e-3,
        );
        assert!(scene.moved().contains(&node));
    }
    assert_refused(scene.add_child(car, Node::new().wheel(4)), &["wheel", "4"]);
    assert_refused(scene.add(Node::new().vehicle(VehicleDesc::car(Vec3::ONE, 0.3))), &["vehicle", "rigid body"]);
    scene.edit(car, |node| node.vehicle = None).unwrap();
    assert_eq!(scene.world().unwrap().vehicles().count(), 0);
}

#[test]
fn a_ragdolls_bone_nodes_follow_it_and_its_collisions_are_its_nodes() {
    let person = Node::new().position([3.0, 0.5, 0.0]).ragdoll(RagdollDesc::humanoid(1.8, 75.0));
    let (mut scene, [_, person]) = playing([Node::box_floor(20.0), person]);
    let pelvis = scene.add_child(person, prop(Vec3::ZERO).bone(0)).unwrap();
    let chest = scene.add_child(pelvis, prop(Vec3::ZERO).bone(1)).unwrap();
    let (handle, mut has_landed) = (scene.ragdoll_of(person).unwrap(), false);
    for _ in 0..90 {
        scene.step().unwrap();
        has_landed |=
            scene.collisions().iter().any(|collision| [collision.first.node, collision.second.node].contains(&person));
    }
    let bodies: Vec<_> = scene.ragdoll(person).unwrap().unwrap().bodies().collect();
    for (node, body) in [pelvis, chest].into_iter().zip(bodies) {
        assert_at(place(&scene, node), scene.world().unwrap().body(body).unwrap().position(), 1e-4);
    }
    assert!(has_landed && scene.world().unwrap().body_count() == 14);
    scene.edit(person, |node| node.ragdoll.as_mut().unwrap().strength = 0.5).unwrap();
    assert_eq!((scene.ragdoll_of(person).unwrap(), scene.ragdoll(person).unwrap().unwrap().strength()), (handle, 0.5));
    assert_refused(scene.edit(person, |node| node.scale *= 2.0), &["ragdoll", "scale"]);
    scene.remove(person).unwrap();
    assert_eq!(scene.world().unwrap().body_count(), 1);
}

#[test]
fn water_is_where_its_node_is_and_wind_turns_with_its_node() {
    let raft = Node::new().geometry(Geometry::cuboid([3.0, 0.4, 3.0])).rigid_body(RigidBody::dynamic().density(500.0));
    let leaf = prop([0.0, 30.0, 0.0]).rigid_body(floating().mass(0.01));
    let fan = Node::new().position([0.0, 30.0, 0.0]).rotation(turn(Vec3::Y, 90.0));
    let fan = fan.wind(WindDesc::new([0.0, 0.0, 2.0]).region([-99.0, -5.0, -99.0], [99.0, 5.0, 99.0]));
    let (mut scene, [raft, leaf, pond, _]) = playing([raft, leaf, Node::new().water(WaterDesc::new(0.5)), fan]);
    for height in [1.0, -2.0] {
        scene.edit(pond, |node| node.position.y = height).unwrap();
        run(&mut scene, 600);
        assert_near(place(&scene, raft).y, height as f32 + 0.5, 0.01);
    }
    assert_at(body(&mut scene, leaf).velocity(), [2.0, 0.0, 0.0], 0.02);
    scene.remove(pond).unwrap();
    assert_eq!(scene.world().unwrap().waters().count(), 0);
}

#[test]
fn couplings_pulleys_and_paths_work_between_nodes_and_outlive_a_remade_body() {
    let mut scene = Scene::new();
    let [_, other, light, heavy, bead, hinges, holder] = add_workshop(&mut scene);
    scene.play().unwrap();
    run(&mut scene, 30);
    assert_near(body(&mut scene, heavy).velocity().y, -2.0 * body(&mut scene, light).velocity().y, 1e-3);
    assert!(place(&scene, light).y > 5.1);
    assert_at(place(&scene, bead), [8.5, 5.0, 20.0], 0.01);
    let path = scene.path_of(holder, 0).unwrap().unwrap();
    assert_near(scene.world().unwrap().path(path).unwrap().length(), 10.0, 1e-3);

    scene.edit(other, |node| node.rigid_body = None).unwrap();
    assert_eq!(scene.coupling_of(holder, 0).unwrap(), None);
    scene.edit(other, |node| node.rigid_body = Some(RigidBody::dynamic())).unwrap();
    run(&mut scene, 30);
    assert_near(body(&mut scene, other).angular_velocity().x, -1.0, 0.01);
    assert_eq!(scene.path_of(holder, 0).unwrap(), Some(path));

    assert_refused(scene.edit(hinges, |node| node.joints.truncate(1)), &["couplings[0].second.joint"]);
    scene.remove(light).unwrap();
    assert_eq!(scene.pulley_of(holder, 0).unwrap(), None);
    scene.remove(holder).unwrap();
    assert_eq!(scene.world().map(|world| world.couplings().count() + world.paths().count()), Some(0));
}

#[test]
fn a_scene_with_all_of_them_plays_the_same_from_its_file() {
    let mut scene = Scene::new();
    scene.add(Node::box_floor(100.0).water(WaterDesc::new(0.3)).wind(WindDesc::new(Vec3::X))).unwrap();
    let person = scene.add(Node::new().position([9.0, 0.0, 0.0]).ragdoll(RagdollDesc::humanoid(1.8, 75.0))).unwrap();
    scene.add_child(person, Node::new().bone(2)).unwrap();
    add_car(&mut scene);
    add_workshop(&mut scene);
    let file = scene.to_json().unwrap();
    let mut copy = Scene::from_json(&file).unwrap();
    assert_eq!(copy.to_json().unwrap(), file);
    let [ours, theirs] = [&mut scene, &mut copy].map(|scene| {
        scene.play().unwrap();
        run(scene, 60);
        scene.world().unwrap().state_hash()
    });
    assert_eq!(ours, theirs);
}
