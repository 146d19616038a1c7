use std::io::{Read, Write};
use std::process::{Command, Stdio};

use drystone::CharacterDesc;
use drystone::prelude::*;

use crate::chaos::Chaos;
use crate::events::Ledger;
use crate::files::EVERY_FIELD;
use crate::kit::*;

/// A kinematic box about to plough through 27 cubes, beside a motorised hinge and a sleeping pile.
fn plough() -> World {
    let blade = BodyDesc::kinematic(cuboid(1.0, 2.0, 2.0)).position([-4.5, 1.05, 0.3]).velocity([2.0, 0.0, 0.0]);
    let (mut world, [.., wheel]) = world_of(Settings::default(), [floor(), blade, block([0.0, 2.0, 9.0])]);
    world
        .add_joint(
            JointDesc::hinge(Attachment::WORLD, wheel).drive(Drive::angular(0).velocity_target(3.0).damping(9.0)),
        )
        .unwrap();
    for at in 0..27 {
        world.add_body(block([(at % 3) as f32 - 1.0, (at / 9) as f32 + 0.5, (at / 3 % 3) as f32 - 1.0])).unwrap();
    }
    for y in [0.5, 1.5, 2.5] {
        world.add_body(block([0.0, y, -9.0]).asleep(true)).unwrap();
    }
    world
}

/// Runs the plough on to a step, and gives a line for each step with all that must come out the same.
fn run_to(world: &mut World, end: u64) -> Vec<String> {
    let start = world.step_count();
    let step = |step| {
        let added = (step == 200).then(|| {
            let doomed = world.bodies().nth(12).unwrap().handle();
            world.remove_body(doomed).unwrap();
            world.add_body(ball([2.0, 4.0, 0.0])).unwrap()
        });
        world.step();
        format!("step {step}: {:x} {added:?} {:?}", world.state_hash(), world.events())
    };
    (start..end).map(step).collect()
}

fn restored(snapshot: &Snapshot) -> World {
    let mut world = World::new();
    world.restore(snapshot);
    world
}

#[test]
fn a_restored_world_goes_on_the_same_in_memory_and_through_bytes() {
    let expected = run_to(&mut plough(), 360);
    for start in [0, 90, 120] {
        let mut world = plough();
        run_to(&mut world, start);
        let saved = world.snapshot();
        run_to(&mut world, 230);
        world.restore(&saved);
        assert_eq!(world.events(), []);
        for mut world in [world, restored(&saved), restored(&Snapshot::from_trusted_bytes(&saved.to_bytes()).unwrap())]
        {
            assert!(run_to(&mut world, 360) == expected[start as usize..], "from step {start}");
        }
    }
}

#[test]
fn a_second_process_joins_from_bytes_and_stays_in_step() {
    const GUEST: &str = "DRYSTONE_TEST_GUEST";
    if std::env::var_os(GUEST).is_some() {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes).unwrap();
        return println!("\n{}", run_to(&mut restored(&Snapshot::from_trusted_bytes(&bytes).unwrap()), 360).join("\n"));
    }
    let mut world = plough();
    run_to(&mut world, 100);
    let mut guest = Command::new(std::env::current_exe().unwrap());
    guest.args(["--nocapture", "a_second_process_joins_from_bytes"]).env(GUEST, "1");
    let mut guest = guest.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    guest.stdin.take().unwrap().write_all(&world.snapshot().to_bytes()).unwrap();
    let printed = String::from_utf8(guest.wait_with_output().unwrap().stdout).unwrap();
    assert!(printed.lines().filter(|line| line.starts_with("step ")).eq(run_to(&mut world, 360)));
}

#[test]
fn any_edits_replay_the_same_from_any_moment() {
    let play = |world: &mut World, mut chaos: Chaos| -> Vec<_> {
        let frame = |_| {
            chaos.act(world, 3);
            world.update(0.02).unwrap();
            (world.state_hash(), world.events().to_vec())
        };
        (0..25).map(frame).collect()
    };
    let (mut world, mut chaos) = Chaos::new(4);
    let mut saved = Snapshot::default();
    for round in 0..30 {
        for _ in 0..20 {
            world.update(0.013).unwrap();
            chaos.act(&mut world, 4);
        }
        world.snapshot_into(&mut saved);
        let expected = play(&mut world, chaos.clone());
        world.restore(&saved);
        assert!(play(&mut world, chaos.clone()) == expected, "round {round}, in memory");
        let mut guest = restored(&Snapshot::from_trusted_bytes(&saved.to_bytes()).unwrap());
        assert!(play(&mut guest, chaos.clone()) == expected, "round {round}, through bytes");
        world.restore(&saved);
    }
}

#[test]
fn restoring_rewinds_handles_shapes_settings_and_the_clock() {
    let raft = BodyDesc::dynamic(cubes("mutableCompound", 1.0, &[[0.0; 3]])).velocity(Vec3::X);
    let (mut world, [raft, doomed, still]) =
        world_of(weightless(), [raft, ball(Vec3::Y * 5.0), floor().position(Vec3::Y * -9.0)]);
    world.update(0.025).unwrap();
    let (saved, hash, drawn) = (world.snapshot(), world.state_hash(), world.get(raft).interpolated_pose());

    world.remove_body(doomed).unwrap();
    let later = world.add_body(ball(Vec3::Y * 9.0)).unwrap();
    world.edit(raft).add_sub_shape(ShapeDesc::sphere(1.0), None).unwrap();
    world.set_gravity(Vec3::Y).unwrap();
    world.update(0.1).unwrap();
    world.restore(&saved);

    assert_eq!((world.state_hash(), world.get(raft).interpolated_pose()), (hash, drawn));
    assert_eq!((world.get(raft).sub_shape_count(), world.settings()), (Ok(1), weightless()));
    assert!(world.moved().contains(&raft) && world.moved().contains(&doomed) && !world.moved().contains(&still));
    assert!(world.body(later).is_err());
    world.remove_body(doomed).unwrap();
    assert_eq!(world.add_body(ball(Vec3::ZERO)), Ok(later));
}

/// Balls that roll among scenery, with a snapshot that has been used before.
fn city(tiles: usize) -> (World, Snapshot) {
    let (mut world, tile) = (World::with_settings(sleepless()).unwrap(), cube(2.0));
    let place = |at: usize, y: f32| [2.0 * (at % 100) as f32, y, 2.0 * (at / 100) as f32];
    let scenery: Vec<_> = (0..tiles).map(|at| BodyDesc::fixed(&tile).position(place(at, -1.0))).collect();
    world.add_bodies(&scenery, Wake::Nothing).unwrap();
    for at in 0..50 {
        world.add_body(ball(place(at, 0.5)).velocity([0.0, 0.0, 0.1])).unwrap();
    }
    world.run(10);
    let saved = world.snapshot();
    (world, saved)
}

#[test]
fn a_reused_snapshot_allocates_nothing() {
    let (mut world, mut saved) = city(2000);
    for round in 0..6 {
        let taking = allocation_counter::measure(|| world.snapshot_into(&mut saved));
        world.run(3);
        let restoring = allocation_counter::measure(|| world.restore(&saved));
        assert!(round == 0 || (taking.count_total, restoring.count_total) == (0, 0), "{taking:?} {restoring:?}");
        world.step();
    }
}

#[test]
fn a_snapshot_does_not_copy_scenery() {
    let cost = |tiles| {
        let (mut world, _) = city(tiles);
        let (first, mut kept) = (world.bodies().next().unwrap().handle(), None);
        let measured = allocation_counter::measure(|| {
            kept = Some(world.snapshot());
            world.edit(first).teleport([0.0, -9.0, 0.0], Quat::IDENTITY).unwrap();
            world.step();
        });
        measured.bytes_total
    };
    let (small, large) = (cost(1000), cost(30_000));
    assert!(large < 2 * small, "{small} bytes, then {large}");
}

/// A world that uses all that a snapshot can hold, between two steps and after some edits.
fn everything() -> World {
    let mut world = World::from_desc(&WorldDesc::from_json(EVERY_FIELD).unwrap()).unwrap();
    let walker = CharacterDesc::new(Shape::capsule(0.3, 1.2).unwrap()).position([6.0, 0.95, 6.0]);
    let walker = world.add_character(walker).unwrap();
    world.character_mut(walker).unwrap().set_wish_velocity([0.5, 0.0, 0.0]).unwrap();
    let gone = world.add_body(ball([0.0, 0.5, -2.0])).unwrap();
    let wheel = world.add_body(ball([8.0, 5.0, 0.0]).name("wheel").angular_velocity([20.0, 0.0, 0.0])).unwrap();
    world.add_joint(JointDesc::hinge(Attachment::WORLD, wheel)).unwrap();
    let [kit, zone, toy] = ["kit", "zone", "toy"].map(|name| world.body_named(name).unwrap());
    world.edit(kit).add_sub_shape(ShapeDesc::sphere(0.2).user_data(5), Some(0)).unwrap();
    world.run(60);
    world.update(0.02).unwrap();
    world.remove_body(gone).unwrap();
    world.edit(kit).apply_force([50.0, 0.0, 0.0]).unwrap();
    world.edit(zone).set_target_pose([0.1, 0.0, 0.0], Quat::IDENTITY).unwrap();
    world.edit(toy).wake();
    world.edit(toy).sleep();
    world
}

#[test]
fn without_its_caches_a_snapshot_keeps_all_that_can_be_observed() {
    let mut world = everything();
    let mut guest = restored(&Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap());
    let rounded = |world: &World| {
        let mut desc = world.to_desc();
        desc.settings = desc.settings.simd(Default::default());
        desc.bodies.iter_mut().for_each(|body| body.position = (body.position * 1e6).round());
        desc.joints.iter_mut().for_each(|joint| joint.hinge_angle = joint.hinge_angle.map(f32::round));
        desc
    };
    assert_eq!(rounded(&guest), rounded(&world));
    assert_eq!(guest.add_body(ball(Vec3::splat(30.0))), world.add_body(ball(Vec3::splat(30.0))));
    assert_eq!(guest.update(0.01), world.update(0.01));
    assert!(guest.events().len() >= 3 && guest.events() == world.events(), "{:?}", guest.events());
    guest.bodies().zip(world.bodies()).for_each(|(ours, theirs)| assert_at(ours.velocity(), theirs.velocity(), 0.1));
}

#[test]
fn without_its_caches_every_begin_still_gets_one_end() {
    let (mut world, mut chaos) = Chaos::new(21);
    let mut ledger = Ledger::default();
    for step in 0..400 {
        chaos.act(&mut world, 2);
        if step % 20 == 19 {
            world.restore(&Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap());
        }
        world.step();
        ledger.replay(world.events());
    }
    world.set_settings(sleepless()).unwrap();
    world.step();
    ledger.replay(world.events());
    assert_eq!(ledger, Ledger::of(&world));
}

/// Each fixture is [`everything`], as the release that brought that version wrote it.
const FIXTURES: [&[u8]; 2] =
    [include_bytes!("../fixtures/snapshot-v1.bin"), include_bytes!("../fixtures/snapshot-v2.bin")];

#[test]
fn bytes_of_every_version_still_open() {
    for bytes in FIXTURES {
        assert_is_everything(restored(&Snapshot::from_trusted_bytes(bytes).unwrap()));
        assert_is_everything(restored(&Snapshot::from_bytes(bytes).unwrap()));
    }
}

#[test]
fn bytes_of_the_first_version_lose_nothing_when_they_are_saved_again() {
    let migrated = Snapshot::from_bytes(FIXTURES[0]).unwrap();
    let bytes = migrated.to_bytes();
    assert_eq!((FIXTURES[0][8], bytes[8]), (1, 2));
    let [mut first, mut second] =
        [migrated, Snapshot::from_trusted_bytes(&bytes).unwrap()].map(|saved| restored(&saved));
    assert_eq!(first.to_desc(), second.to_desc());
    for _ in 0..20 {
        assert_eq!(first.update(0.02), second.update(0.02));
        assert_eq!((first.state_hash(), first.events()), (second.state_hash(), second.events()));
    }
}

fn assert_is_everything(mut world: World) {
    let fresh = everything();
    assert_eq!((world.step_count(), world.settings().time_step, world.character_count()), (61, 0.0125, 1));
    for (stored, made) in world.bodies().zip(fresh.bodies()) {
        let settings = |body: BodyRef<'_>| {
            body.desc().position(Vec3::ZERO).rotation(Quat::IDENTITY).velocity(Vec3::ZERO).angular_velocity(Vec3::ZERO)
        };
        assert_eq!(
            (stored.handle(), settings(stored), stored.instance()),
            (made.handle(), settings(made), made.instance())
        );
    }
    for (stored, made) in world.joints().zip(fresh.joints()) {
        assert_eq!(stored.desc().hinge_angle(0.0), made.desc().hinge_angle(0.0));
    }
    assert_eq!((world.body_count(), world.joint_count()), (fresh.body_count(), 3));
    assert_near(world.joints().last().unwrap().angles().x, 15.25, 0.05);
    world.step();
    assert!(world.events().iter().any(|event| matches!(event.kind, EventKind::SensorExit { .. })));
}

#[test]
fn damaged_bytes_are_an_error() {
    let bytes = everything().snapshot().to_bytes();
    for at in (0..bytes.len()).step_by(13) {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        assert_refused(Snapshot::from_trusted_bytes(&flipped), &["not a usable snapshot"]);
        assert_refused(Snapshot::from_trusted_bytes(&bytes[..at]), &["not a usable snapshot"]);
    }
    assert_refused(Snapshot::from_trusted_bytes(&[&bytes[..], &[0]].concat()), &["checksum"]);
    assert_refused(Snapshot::from_trusted_bytes(&[&bytes[..8], &[3], &bytes[9..]].concat()), &["version 3"]);
}
