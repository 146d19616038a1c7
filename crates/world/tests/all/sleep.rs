use drystone::prelude::*;

use crate::kit::*;

/// A block that has fallen asleep on a support whose top is y = 5, and another far away on the floor.
fn perched(support: BodyDesc) -> (World, [BodyHandle; 3]) {
    let bodies = [floor(), support, block([0.0, 5.5, 0.0]).name("load"), block([20.0, 0.5, 0.0])];
    let (mut world, [_, support, load, bystander]) = world_of(Settings::default(), bodies);
    world.run(120);
    assert!(world.get(load).is_asleep() && world.get(bystander).is_asleep());
    (world, [support, load, bystander])
}

pub fn assert_drops_its_load(support: BodyDesc, change: impl FnOnce(&mut World, BodyHandle)) {
    let (mut world, [support, load, bystander]) = perched(support);
    change(&mut world, support);
    world.step();
    assert!(!world.get(load).is_asleep());
    assert!(world.track(bystander, 29, |body| body.is_asleep()).iter().all(|&asleep| asleep));
    assert_near(5.5 - world.get(load).position().y, 1.225, 0.075);
}

fn pedestal() -> BodyDesc {
    BodyDesc::fixed(cuboid(2.0, 5.0, 2.0)).position([0.0, 2.5, 0.0])
}

#[test]
fn whatever_takes_a_support_away_wakes_what_rests_on_it() {
    let changes: [fn(&mut World, BodyHandle); 11] = [
        |world, support| world.remove_body(support).unwrap(),
        |world, support| world.edit(support).set_enabled(false),
        |world, support| world.edit(support).teleport([0.0, 2.5, 9.0], Quat::IDENTITY).unwrap(),
        |world, support| world.edit(support).set_scale(0.2).unwrap(),
        |world, support| world.edit(support).set_sensor(true),
        |world, support| world.edit(support).set_collides_with(0),
        |world, support| world.edit_collider(support).set_shape(cube(0.5)).unwrap(),
        |world, support| world.edit_collider(support).set_enabled(false),
        |world, support| {
            world.edit_collider(support).set_local_pose(Pose::new([9.0, 0.0, 0.0], Quat::IDENTITY)).unwrap()
        },
        |world, support| world.remove_collider(world.first_collider(support)).unwrap(),
        |world, support| world.exclude_pair(support, world.body_named("load").unwrap()).unwrap(),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        println!("change {index}");
        assert_drops_its_load(pedestal(), change);
        assert_drops_its_load(pedestal().kind(BodyKind::Kinematic), change);
    }
}

#[test]
fn a_body_made_asleep_wakes_when_its_support_goes() {
    let (mut world, [support, load]) = world_of(Settings::default(), [pedestal(), block([0.0, 5.5, 0.0]).asleep(true)]);
    world.remove_body(support).unwrap();
    world.run(30);
    assert_near(5.5 - world.get(load).position().y, 1.225, 0.075);
}

#[test]
fn cutting_the_joint_of_a_hanging_sleeper_drops_it() {
    let (mut world, [hanging]) = world_of(Settings::default(), [block(Vec3::ZERO)]);
    let rope = world.add_joint(JointDesc::ball(Attachment::WORLD, (hanging, Vec3::Y))).unwrap();
    world.run(120);
    assert!(world.get(hanging).is_asleep());
    world.remove_joint(rope).unwrap();
    world.run(30);
    assert_near(world.get(hanging).position().y, -1.225, 0.075);
}

#[test]
fn streaming_scenery_out_and_in_wakes_nothing() {
    let (mut world, [support, load, _]) = perched(pedestal());
    world.add_joint(JointDesc::fixed(support, load).collide_connected(true)).unwrap();
    world.run(120);
    world.remove_bodies(&[support], Wake::Nothing).unwrap();
    world.step();
    assert!(matches!(world.events(), [Event { kind: EventKind::ContactEnd { .. }, .. }]));
    world.add_bodies(&[pedestal()], Wake::Nothing).unwrap();
    world.run(10);
    assert!(world.get(load).is_asleep());
    world.edit(load).wake();
    world.run(30);
    assert_near(world.get(load).position().y, 5.5, 0.01);
}

#[test]
fn an_island_sleeps_and_wakes_as_a_whole() {
    let (mut world, [_, stack @ ..]) = world_of(
        Settings::default(),
        [floor(), block([0.0, 0.5, 0.0]), block([0.0, 1.5, 0.0]), block([0.0, 2.5, 0.0])],
    );
    let asleep = |world: &World| stack.iter().filter(|&&body| world.get(body).is_asleep()).count();
    for _ in 0..120 {
        world.step();
        assert!([0, 3].contains(&asleep(&world)));
    }
    assert_eq!(asleep(&world), 3);
    world.edit(stack[2]).apply_impulse([0.1, 0.0, 0.0]).unwrap();
    assert_eq!(asleep(&world), 0);
}

#[test]
fn a_body_put_to_sleep_in_mid_air_stays_until_disturbed() {
    let (mut world, [body]) = world_of(Settings::default(), [ball(Vec3::Y).velocity(Vec3::X)]);
    world.edit(body).sleep();
    world.run(60);
    assert_eq!((world.get(body).position(), world.get(body).is_asleep()), (Vec3::Y, true));
    world.edit(body).apply_force([0.0, -0.001, 0.0]).unwrap();
    world.run(60);
    assert_near(world.get(body).velocity().y, -G, 0.01);
}

#[test]
fn bodies_made_asleep_wake_together_in_the_step_of_a_hit() {
    let [low, middle, high] = [0.5, 1.5, 2.5].map(|y| block([0.0, y, 0.0]).asleep(true));
    let shot = ball([-5.0, 0.6, 0.0]).mass(20.0).velocity([9.0, 0.0, 0.0]).gravity_scale(0.0);
    let (mut world, [_, low, _, high, bystander, _]) =
        world_of(Settings::default(), [floor(), low, middle, high, block([0.0, 0.5, 6.0]).asleep(true), shot]);
    for step in 0..200 {
        world.step();
        assert!(step > 40 || world.get(low).is_asleep() == world.get(high).is_asleep());
        assert!(step > 20 || world.get(low).is_asleep());
        assert!(world.get(bystander).is_asleep());
    }
    assert!(world.get(high).position().y < 1.6);
}

#[test]
fn new_gravity_and_switching_sleep_off_wake_sleepers() {
    let (mut world, [body]) = world_of(weightless(), [block(Vec3::ZERO).asleep(true)]);
    world.set_gravity([0.0, -G, 0.0]).unwrap();
    world.run(60);
    assert_near(world.get(body).velocity().y, -G, 0.01);

    let (mut world, [_, load, _]) = perched(pedestal());
    world.set_settings(sleepless()).unwrap();
    world.run(120);
    assert!(!world.get(load).is_asleep());
}

#[test]
fn a_new_drive_target_wakes_a_hinge() {
    let (mut world, [wheel]) = world_of(weightless(), [block(Vec3::ZERO)]);
    let motor = Drive::angular(0).damping(1000.0);
    let hinge = world.add_joint(JointDesc::hinge(Attachment::WORLD, wheel).drive(motor)).unwrap();
    world.run(120);
    world.joint_mut(hinge).unwrap().set_drive(0, motor).unwrap();
    assert!(world.get(wheel).is_asleep());
    world.joint_mut(hinge).unwrap().set_drive(0, motor.velocity_target(1.0)).unwrap();
    world.run(10);
    assert_near(world.get(wheel).angular_velocity().x, 1.0, 0.01);
}

#[test]
fn writing_unchanged_values_wakes_nothing() {
    for kind in [BodyKind::Static, BodyKind::Kinematic] {
        let (mut world, [support, load, _]) = perched(pedestal().kind(kind));
        let hash = world.state_hash();
        world.set_settings(world.settings()).unwrap();
        for handle in [support, load] {
            let desc = world.get(handle).desc();
            let mut body = world.edit(handle);
            body.teleport(body.position(), body.rotation()).unwrap();
            body.set_velocity(Vec3::ZERO).unwrap();
            body.apply_force(Vec3::ZERO).unwrap();
            body.apply_impulse(Vec3::ZERO).unwrap();
            body.set_scale(1.0).unwrap();
            body.set_kind(desc.kind).unwrap();
            body.set_mass(desc.mass).unwrap();
            body.set_filter(Filter::default());
            body.set_enabled(true);
            body.set_user_data(5);
            let mut collider = world.edit_collider(handle);
            collider.set_shape(collider.as_ref().shape().desc()).unwrap();
            collider.set_local_pose(Pose::IDENTITY).unwrap();
            collider.set_user_data(6);
        }
        assert_eq!(world.state_hash(), hash);
        if kind == BodyKind::Kinematic {
            world.edit(support).set_target_pose([0.0, 2.5, 0.0], Quat::IDENTITY).unwrap();
        }
        world.step();
        assert!(world.get(load).is_asleep());
    }
}

#[test]
fn a_body_that_cannot_sleep_keeps_its_island_awake() {
    let (mut world, [_, lower, _]) =
        world_of(Settings::default(), [floor(), block([0.0, 0.5, 0.0]), block([0.0, 1.5, 0.0]).can_sleep(false)]);
    world.run(200);
    assert!(!world.get(lower).is_asleep());
}

/// A platform with one sleeper on it and another hanging from it.
fn loaded_platform() -> (World, [BodyHandle; 3], JointHandle) {
    let platform = BodyDesc::kinematic(cuboid(4.0, 0.2, 4.0)).position([0.0, -0.1, 0.0]);
    let (mut world, bodies) =
        world_of(Settings::default(), [platform, block([0.0, 0.5, 0.0]), block([0.0, -2.0, 0.0])]);
    let hook = world.add_joint(JointDesc::ball(bodies[0], bodies[2]).anchor([0.0, -1.0, 0.0])).unwrap();
    world.run(120);
    assert!(world.get(bodies[1]).is_asleep() && world.get(bodies[2]).is_asleep());
    (world, bodies, hook)
}

#[test]
fn a_slow_platform_carries_its_sleeping_loads() {
    for by_target in [false, true] {
        let (mut world, [platform, rider, _], hook) = loaded_platform();
        for step in 1..=600 {
            match by_target {
                true => {
                    world.edit(platform).set_target_pose([step as f32 / 6000.0, -0.1, 0.0], Quat::IDENTITY).unwrap()
                }
                false => world.edit(platform).set_velocity([0.01, 0.0, 0.0]).unwrap(),
            }
            world.step();
            assert!(world.joint(hook).unwrap().offsets().length() < 0.005);
        }
        assert_near(world.get(platform).position().x, 0.1, 0.002);
        assert_near(world.get(rider).position().x, 0.1, 0.002);
    }
}

#[test]
fn a_rider_catches_up_with_a_platform_as_friction_allows() {
    let (mut world, [platform, rider, _], _) = loaded_platform();
    world.edit(platform).set_velocity(Vec3::X).unwrap();
    let caught_up = world.track(rider, 30, |body| body.velocity().x).iter().position(|&speed| speed > 0.995).unwrap();
    assert_near((caught_up + 1) as f32, 60.0 / (0.5 * G), 2.0);
}
