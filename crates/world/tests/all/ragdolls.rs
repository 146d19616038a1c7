//! Rotation drives, and ragdolls. The example `powered_ragdoll` walks one and shoves it.

use drystone::glam::Quat;
use drystone::prelude::*;
use drystone::{Bone, RagdollDesc, RagdollHandle, RotationDrive};
use drystone_geom::math;

use crate::kit::*;
use crate::random::*;

fn degrees_between(one: Quat, other: Quat) -> f32 {
    math::to_rotation_vector(math::compose(one, other.conjugate())).length().to_degrees()
}

fn driven(body: BodyDesc, drive: RotationDrive) -> (World, BodyHandle, JointHandle) {
    let (mut world, [body]) = world_of(weightless(), [body]);
    let joint = world.add_joint(JointDesc::ball(Attachment::WORLD, body).rotation_drive(drive)).unwrap();
    (world, body, joint)
}

#[test]
fn a_rotation_drive_reaches_any_target_by_the_shortest_turn() {
    hold(24, [("error", 0.1), ("detour", 0.5)], |dice| {
        let (target, drive) = (dice.rotation(), RotationDrive::new(100.0, 20.0).mode(DriveMode::Acceleration));
        let (mut world, body, joint) = driven(ball(Vec3::ZERO).mass(dice.spread(0.01, 1e4)), drive);
        world.joint_mut(joint).unwrap().set_rotation_target(target).unwrap();
        let turned: f32 = world.track(body, 120, |body| body.angular_velocity().length() / 60.0).iter().sum();
        [
            degrees_between(world.get(body).rotation(), target),
            turned.to_degrees() - degrees_between(target, Quat::IDENTITY),
        ]
    });
}

#[test]
fn a_rotation_drives_cap_is_the_same_in_every_direction() {
    hold(24, [("error", 0.02)], |dice| {
        let (spin, cap) = (dice.direction() * 50.0, dice.spread(0.01, 0.5));
        let (mut world, body, _) =
            driven(ball(Vec3::ZERO), RotationDrive::new(0.0, 1e3).angular_velocity_target(spin).maximum_torque(cap));
        world.run(30);
        [spin_momentum(world.get(body)).distance(spin.normalize() * 0.5 * cap) / (0.5 * cap)]
    });
}

fn person(desc: RagdollDesc) -> (World, RagdollHandle, Vec<BodyHandle>) {
    let (mut world, _) = world_of(Settings::default(), [floor()]);
    let ragdoll = world.add_ragdoll(&desc).unwrap();
    let bodies = world.ragdoll(ragdoll).unwrap().bodies().collect();
    (world, ragdoll, bodies)
}

fn pose_of(world: &World, ragdoll: RagdollHandle) -> Vec<Pose> {
    world.ragdoll(ragdoll).unwrap().pose().collect()
}

/// With the arms swung forward by an angle.
fn reaching(rest: &[Pose], degrees: f32) -> Vec<Pose> {
    let mut pose = rest.to_vec();
    [3, 8].into_iter().for_each(|arm| pose[arm].rotation = turn(Vec3::NEG_X, degrees));
    pose
}

#[test]
fn a_limp_ragdoll_gains_no_energy_and_falls_asleep() {
    hold(12, [("gain", 1e-3), ("awake", 0.0)], |dice| {
        let height = dice.spread(0.5, 4.0);
        let desc = RagdollDesc::humanoid(height, dice.spread(1.0, 1e3))
            .position(Vec3::Y * 1.5 * height)
            .rotation(dice.rotation());
        let (mut world, _, bodies) = person(desc);
        let energy = |world: &World| {
            let offsets = moving(world).map(|body| body.mass() * (body.center_of_mass().y - body.position().y));
            energy(world) + offsets.sum::<f32>() / moving(world).map(|body| body.mass()).sum::<f32>()
        };
        let start = energy(&world);
        let [gain] = peaks(&mut world, 1200, |world| [(energy(world) - start) / height]);
        [gain, f32::from(!world.get(bodies[0]).is_asleep())]
    });
}

#[test]
fn a_strong_ragdoll_of_any_size_holds_a_pose_recovers_from_a_shove_and_sleeps() {
    hold(8, [("error", 3.0), ("shift", 0.01), ("awake", 0.0)], |dice| {
        let (height, mass) = (dice.spread(0.5, 4.0), dice.spread(1.0, 1e3));
        let (mut world, ragdoll, bodies) = person(RagdollDesc::humanoid(height, mass).strength(1.0).root_strength(1.0));
        let wanted = reaching(&pose_of(&world, ragdoll), 80.0);
        world.ragdoll_mut(ragdoll).unwrap().follow(&wanted, 0.5).unwrap();
        world.run(60);
        world.edit(bodies[1]).apply_impulse(dice.direction().with_y(0.0) * mass * height.sqrt()).unwrap();
        world.run(300);
        let pose = pose_of(&world, ragdoll);
        let error = highest(pose.iter().zip(&wanted).map(|(one, other)| degrees_between(one.rotation, other.rotation)));
        [error, pose[0].position.distance(wanted[0].position) / height, f32::from(!world.get(bodies[0]).is_asleep())]
    });
}

#[test]
fn a_bone_without_strength_hangs_while_the_others_hold() {
    let (mut world, ragdoll, _) = person(RagdollDesc::humanoid(1.8, 75.0).strength(1.0).root_strength(1.0));
    let wanted = reaching(&pose_of(&world, ragdoll), 80.0);
    let arm = world.ragdoll(ragdoll).unwrap().bone_named("left_upper_arm").unwrap();
    world.ragdoll_mut(ragdoll).unwrap().set_pose(&wanted).unwrap();
    world.ragdoll_mut(ragdoll).unwrap().set_bone_strength(arm, 0.0).unwrap();
    world.run(20);
    let pose = pose_of(&world, ragdoll);
    let [left, right] = [arm, 8].map(|bone| degrees_between(pose[bone].rotation, wanted[bone].rotation));
    assert!(left > 40.0 && right < 2.0, "{left} and {right}");
}

#[test]
fn a_kinematic_ragdoll_follows_exactly_and_goes_limp_at_the_animations_velocity() {
    let (mut world, ragdoll, bodies) = person(RagdollDesc::humanoid(1.8, 75.0).position([0.0, 3.0, 0.0]));
    let rest = pose_of(&world, ragdoll);
    world.ragdoll_mut(ragdoll).unwrap().set_kinematic(true);
    for frame in 1..=30 {
        let mut wanted = reaching(&rest, 2.0 * frame as f32);
        wanted[0].position.z += 0.05 * frame as f32;
        world.ragdoll_mut(ragdoll).unwrap().follow(&wanted, 1.0 / 60.0).unwrap();
        world.step();
        for (actual, wanted) in pose_of(&world, ragdoll).iter().zip(&wanted) {
            assert!(
                actual.position.distance(wanted.position) < 1e-3
                    && degrees_between(actual.rotation, wanted.rotation) < 0.1
            );
        }
    }
    world.ragdoll_mut(ragdoll).unwrap().go_limp();
    assert_eq!(world.get(bodies[0]).kind(), BodyKind::Dynamic);
    assert_at(world.get(bodies[1]).velocity(), [0.0, 0.0, 3.0], 0.01);
    assert_at(world.get(bodies[4]).angular_velocity(), [-120_f32.to_radians(), 0.0, 0.0], 0.01);
}

#[test]
fn a_ragdoll_has_its_mass_and_goes_with_all_its_parts() {
    let bones = [Bone::new(Vec3::ZERO, Vec3::Y), Bone::new(Vec3::Y, Vec3::Y * 1.5).parent(0)];
    let (mut world, ragdoll, _) = person(RagdollDesc::new(bones.clone()).mass(18.0));
    assert_near(moving(&world).map(|body| body.mass()).sum(), 18.0, 1e-3);
    assert_refused(world.ragdoll_mut(ragdoll).unwrap().set_pose(&[Pose::IDENTITY]), &["pose", "2"]);
    assert_refused(world.ragdoll_mut(ragdoll).unwrap().set_strength(-1.0), &["strength"]);
    world.remove_ragdoll(ragdoll).unwrap();
    assert_refused(
        world.add_ragdoll(&RagdollDesc::new([bones[0].clone(), bones[1].clone().parent(1)])),
        &["bones[1].parent"],
    );
    assert_refused(world.add_ragdoll(&RagdollDesc::new([bones[0].clone().radius(0.0)])), &["bones[0].radius"]);
    assert_eq!((world.body_count(), world.joint_count()), (1, 0));
}
