//! Surfaces that run at a velocity of their own.

use drystone::glam::Mat4;
use drystone::prelude::*;
use drystone::scene::{Collider, Instances, Node, RigidBody};
use drystone_geom::math::{compose, rotate};

use crate::kit::*;
use crate::random::hold;

fn belt(speed: f32) -> BodyDesc {
    floor().surface_velocity([speed, 0.0, 0.0])
}

fn parcel() -> BodyDesc {
    block([0.0, 0.5, 0.0])
}

#[test]
fn a_belt_of_any_kind_shape_and_speed_carries_its_load() {
    hold(24, [("error of the velocity, in speeds", 0.01)], |dice| {
        let (speed, size, heading) = (dice.spread(0.02, 3.0), dice.spread(0.1, 2.0), dice.heading());
        let belt = match dice.below(4) {
            0 => floor(),
            1 => floor().kind(BodyKind::Kinematic),
            2 => BodyDesc::fixed(flat_mesh(20)),
            _ => BodyDesc::fixed(flat_field(6, 4.0)),
        };
        let load = BodyDesc::dynamic(cube(size)).position([0.0, 0.5 * size, 0.0]).mass(dice.spread(0.01, 1e3));
        let bodies = [belt.rotation(heading).surface_velocity([speed, 0.0, 0.0]), load];
        let (mut world, [_, load]) = world_of(Settings::default(), bodies);
        world.run(120);
        [world.get(load).velocity().distance(rotate(heading, Vec3::X * speed)) / speed]
    });
}

#[test]
fn a_belt_speeds_its_load_up_by_friction_alone() {
    let (mut world, [_, parcel]) = world_of(Settings::default().friction(0.2), [belt(9.0), parcel()]);
    world.run(60);
    assert_at(world.get(parcel).velocity(), [0.2 * G, 0.0, 0.0], 0.02);
}

#[test]
fn a_track_drives_its_body_over_a_belt_that_runs_too() {
    hold(12, [("error of the velocity, m/s", 0.01)], |dice| {
        let [ground, track] = [(); 2].map(|()| dice.vector(1.0).with_y(0.0));
        let heading = dice.heading();
        let tank = BodyDesc::dynamic(cuboid(3.0, 0.5, 2.0)).position([0.0, 0.25, 0.0]).rotation(heading);
        let bodies = [floor().surface_velocity(ground), tank.surface_velocity(track).mass(dice.spread(1.0, 1e4))];
        let (mut world, [_, tank]) = world_of(Settings::default(), bodies);
        world.run(90);
        [world.get(tank).velocity().distance(ground - rotate(heading, track))]
    });
}

#[test]
fn a_belt_turns_with_its_body_however_slowly() {
    hold(8, [("error of the velocity, in speeds", 0.005)], |dice| {
        let (speed, spin) = (dice.spread(0.02, 0.2), Vec3::Y * dice.spread(0.05, 0.3));
        let table = belt(speed).kind(BodyKind::Kinematic).angular_velocity(spin);
        let (mut world, [table, parcel]) = world_of(Settings::default(), [table, parcel()]);
        world.run(30);
        crate::random::peaks(&mut world, 90, |world| {
            let (table, parcel) = (world.get(table), world.get(parcel));
            let expected = spin.cross(parcel.position()) + rotate(table.rotation(), Vec3::X * speed);
            [parcel.velocity().distance(expected) / speed]
        })
    });
}

#[test]
fn a_collider_has_its_own_axes_or_its_bodys_and_a_mirror_reverses_them() {
    hold(12, [("error of the velocity, m/s", 0.01), ("error of the getters, m/s", 1e-5)], |dice| {
        let (outer, inner, is_own) = (dice.heading(), dice.heading(), dice.flip());
        let (given, mirror) = (dice.vector(1.0).with_y(0.0), Vec3::new(if dice.flip() { -1.0 } else { 1.0 }, 1.0, 1.0));
        let slab = ColliderDesc::new(cuboid(9.0, 1.0, 9.0)).rotation(inner).position([0.0, -0.5, 0.0]);
        let frame = BodyDesc::new(BodyKind::Static).rotation(outer).scale(2.0 * mirror);
        let (belt, in_body) = match is_own {
            true => (frame.surface_velocity(Vec3::Z).collider(slab.surface_velocity(given)), rotate(inner, given)),
            false => (frame.surface_velocity(given).collider(slab), given),
        };
        let (mut world, [belt, parcel]) = world_of(Settings::default(), [belt, parcel()]);
        world.run(60);
        let (expected, slab) = (rotate(outer, mirror * in_body), world.collider(world.first_collider(belt)).unwrap());
        let misread =
            slab.world_surface_velocity().distance(expected) + rotate(inner, slab.surface_velocity()).distance(in_body);
        [world.get(parcel).velocity().distance(expected), misread]
    });
}

#[test]
fn a_load_against_a_stop_stays_awake_until_the_belt_stops_and_wakes_when_it_starts() {
    for (kind, speed) in [(BodyKind::Static, 0.02), (BodyKind::Kinematic, 1.0)] {
        let stop = BodyDesc::fixed(cube(1.0)).position([1.0, 0.5, 0.0]);
        let bodies = [belt(speed).kind(kind), stop, parcel(), block([0.0, 1.5, 0.0])];
        let (mut world, [belt, _, parcel, top]) = world_of(Settings::default(), bodies);
        assert!(!world.track(top, 120, |top| top.is_asleep()).contains(&true));
        world.edit(parcel).sleep();
        world.step();
        assert!(!world.get(parcel).is_asleep());

        world.edit(belt).set_surface_velocity(Vec3::ZERO).unwrap();
        world.run(120);
        assert!(world.get(parcel).is_asleep());

        world.edit_collider(belt).set_surface_velocity(Vec3::NEG_X * speed).unwrap();
        assert!(!world.get(top).is_asleep());
        world.run(60);
        assert_at(world.get(parcel).velocity(), [-speed, 0.0, 0.0], 0.02 * speed);
    }
}

#[test]
fn what_a_belt_does_not_drive_falls_asleep() {
    let heading = turn(Vec3::Y, 31.0);
    let raised = BodyDesc::fixed(cube(1.0)).position([0.0, 0.5, 0.0]).rotation(heading).surface_velocity(Vec3::X);
    let beside = block(rotate(heading, Vec3::new(0.0, 0.5, 1.01))).rotation(heading);
    let at_its_end = block(rotate(heading, Vec3::new(1.0, 0.5, 0.0))).rotation(compose(heading, turn(Vec3::X, 90.0)));
    let (mut world, [_, _, beside, at_its_end]) = world_of(Settings::default(), [floor(), raised, beside, at_its_end]);
    world.run(90);
    assert!(world.get(beside).is_asleep() && world.get(at_its_end).is_asleep());
}

#[test]
fn the_hook_sees_the_surface_velocity_from_its_side_and_may_replace_it() {
    for (belt_asks, sign) in [(true, 1.0), (false, -1.0)] {
        let bodies = [belt(2.0).contact_hook(belt_asks), parcel().contact_hook(!belt_asks)];
        let (mut world, [_, parcel]) = world_of(Settings::default(), bodies);
        for _ in 0..60 {
            world.step_with_hook(|contact| assert_at(contact.surface_velocity(), [2.0 * sign, 0.0, 0.0], 1e-6));
        }
        assert_at(world.get(parcel).velocity(), [2.0, 0.0, 0.0], 0.01);
        for _ in 0..60 {
            world.step_with_hook(|contact| contact.set_surface_velocity([0.0, 0.0, sign]).unwrap());
        }
        assert_at(world.get(parcel).velocity(), Vec3::Z, 0.01);
    }
}

#[test]
fn a_belt_is_saved_and_rewound_and_refuses_a_bad_velocity() {
    let (mut world, [belt, parcel]) = world_of(Settings::default(), [belt(0.02), parcel()]);
    world.run(20);
    let (snapshot, hash) = (world.snapshot(), world.state_hash());
    let bad = Vec3::new(0.0, f32::NAN, 0.0);
    assert_refused(world.edit(belt).set_surface_velocity(bad), &["surfaceVelocity", "finite"]);
    assert_refused(world.edit_collider(belt).set_surface_velocity(bad), &["surfaceVelocity", "finite"]);
    assert_eq!(world.state_hash(), hash);

    let mut copies =
        vec![World::from_desc(&WorldDesc::from_json(world.to_desc().to_json().unwrap()).unwrap()).unwrap()];
    let bytes = snapshot.to_bytes();
    for saved in [snapshot, Snapshot::from_bytes(&bytes).unwrap(), Snapshot::from_trusted_bytes(&bytes).unwrap()] {
        world.edit(belt).set_surface_velocity(Vec3::Z).unwrap();
        world.restore(&saved);
        copies.push(world.clone());
    }
    for mut copy in copies {
        copy.run(90);
        assert_at(copy.get(parcel).velocity(), [0.02, 0.0, 0.0], 2e-4);
    }
}

#[test]
fn a_scene_has_belts_on_colliders_bodies_and_instances_and_mirrors_them() {
    let (slab, runs) = (|| Geometry::cuboid([20.0, 1.0, 20.0]), || RigidBody::fixed().surface_velocity(Vec3::X));
    let belts = [
        Node::new().collider(Collider::new(cuboid(20.0, 1.0, 20.0)).surface_velocity(Vec3::X)),
        Node::new().geometry(slab()).rigid_body(runs()),
        Node::new().geometry(slab()).instances(Instances::new([Mat4::IDENTITY]).body(runs())),
    ];
    for (belt, sign) in belts.iter().flat_map(|belt| [(belt, 1.0), (belt, -1.0)]) {
        let mut scene = Scene::new();
        let belt = scene.add(belt.clone().scale([2.0 * sign, 1.0, 1.0])).unwrap();
        let parcel = Node::new().position([0.0, 1.0, 0.0]).geometry(Geometry::cuboid([1.0; 3]));
        let parcel = scene.add(parcel.rigid_body(RigidBody::dynamic())).unwrap();
        scene.play().unwrap();
        let velocity = |scene: &mut Scene| {
            (0..60).for_each(|_| scene.step().unwrap());
            let body = scene.body_of(parcel).unwrap().unwrap();
            scene.world().unwrap().get(body).velocity()
        };
        assert_at(velocity(&mut scene), [sign, 0.0, 0.0], 0.01);
        let divert = |node: &mut Node| {
            node.collider.iter_mut().for_each(|collider| collider.surface_velocity = Some(Vec3::Z));
            let bodies = node.rigid_body.iter_mut().chain(node.instances.as_mut().map(|set| &mut set.body));
            bodies.for_each(|body| body.surface_velocity = Vec3::Z);
        };
        scene.edit(belt, divert).unwrap();
        assert_at(velocity(&mut scene), Vec3::Z, 0.01);
    }
}
