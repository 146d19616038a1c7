//! A world that has been emptied costs what is left in it, and what is left goes on undisturbed.

use drystone::prelude::*;

use crate::chaos::Chaos;
use crate::events::Ledger;
use crate::kit::*;

/// Far from the origin, adds rows of a static tile, a cube on it, and a cube that is joined to that.
fn add_crowd(world: &mut World, rows: usize) -> Vec<BodyHandle> {
    let (shape, mut crowd) = (cube(1.0), Vec::new());
    for row in 0..rows {
        let at = |y: f32| [500.0 + 2.0 * (row % 100) as f32, y, 2.0 * (row / 100) as f32];
        let tile = world.add_body(BodyDesc::fixed(&shape).position(at(-0.5))).unwrap();
        let [lower, upper] = [0.5, 1.5].map(|y| world.add_body(BodyDesc::dynamic(&shape).position(at(y))).unwrap());
        world.add_joint(JointDesc::ball(lower, upper)).unwrap();
        crowd.extend([tile, lower, upper]);
    }
    crowd
}

#[test]
fn an_emptied_world_and_its_snapshots_cost_what_is_left() {
    // The bytes that a world holds, that a snapshot of it copies, and that the snapshot is written as.
    let cost = |rows: usize| {
        let mut world = World::new();
        let held = allocation_counter::measure(|| {
            world.set_executor(Some(std::sync::Arc::new(OneThread)));
            let crowd = add_crowd(&mut world, rows);
            world.run(2);
            // The last three rows stay, and so do four that are spread among the others.
            let goes = |row: usize| row < rows - 3 && !row.is_multiple_of((rows - 3).div_ceil(4));
            for (_, &body) in crowd.iter().enumerate().filter(|(at, _)| goes(at / 3)) {
                world.remove_body(body).unwrap();
            }
            world.run(2);
        });
        assert_eq!(world.body_count(), 21);
        let copied = allocation_counter::measure(|| drop(world.snapshot())).bytes_total;
        [held.bytes_current as usize, copied as usize, world.snapshot().to_bytes().len()]
    };
    let (small, large) = (cost(2000), cost(12_000));
    // Each row had the handles of three bodies, three colliders and a joint.
    let allowance = 16 * 7 * 10_000;
    assert!((0..3).all(|kind| large[kind] < small[kind] + allowance), "{small:?}, then {large:?}");
}

/// The allocation counter sees only its own thread.
struct OneThread;

impl drystone::Executor for OneThread {
    fn threads(&self) -> usize {
        1
    }

    fn spawn(&self, job: drystone::Job) {
        job.run();
    }
}

#[test]
fn emptying_the_rest_of_the_world_changes_no_bit_of_what_is_left() {
    let history = |removes: bool| {
        let (mut world, mut crowd) = (World::new(), Vec::new());
        // Each part comes after some of the crowd, so that all its ids change.
        let mut add = |world: &mut World, desc: BodyDesc| {
            crowd.extend(add_crowd(world, 1));
            world.edit(crowd[crowd.len() - 1]).set_enabled(false);
            world.add_body(desc).unwrap()
        };
        let post = add(&mut world, floor());
        add(&mut world, block([0.0, 0.5, 0.0]).can_sleep(false));
        add(&mut world, block([0.1, 1.5, 0.0]));
        let sleeper = add(&mut world, block([4.0, 0.5, 0.0]));
        add(&mut world, block([4.0, 1.5, 0.0]));
        add(&mut world, BodyDesc::fixed(cube(1.5)).position([4.0, 1.5, 0.0]).sensor(true));
        let lift = add(&mut world, BodyDesc::kinematic(cuboid(2.0, 0.2, 2.0)).position([-4.0, 1.0, 0.0]));
        add(&mut world, block([-4.0, 1.6, 0.0]));
        let [arm, hand] = [1.5, 3.0].map(|x| add(&mut world, ball([x, 9.0, 5.0])));
        let kept: Vec<_> = world.bodies().map(|body| body.handle()).filter(|body| !crowd.contains(body)).collect();
        crowd.iter().for_each(|&body| world.edit(body).set_enabled(false));
        crowd.extend(add_crowd(&mut world, 500));
        world.add_joint(JointDesc::rope(Attachment::local(post, [0.0, 9.5, 5.0]), arm, 1.5)).unwrap();
        world.add_joint(JointDesc::hinge(arm, hand)).unwrap();
        world.run(45);
        assert!(world.get(sleeper).is_asleep());

        let mut lines = Vec::new();
        for step in 0..30 {
            world.edit(lift).set_target_pose([-4.0, 1.0 + 0.002 * step as f32, 0.0], Quat::IDENTITY).unwrap();
            if removes && step == 5 {
                let before = world.snapshot().to_bytes().len();
                world.remove_bodies(&crowd, Wake::Touching).unwrap();
                assert!(world.snapshot().to_bytes().len() < before / 3, "nothing was compacted");
            }
            if step == 15 {
                world.edit(sleeper).wake();
            }
            for body in kept.iter().map(|&body| world.get(body)) {
                lines.push(format!("{:?}", (body.position_f64(), body.rotation(), body.velocity(), body.is_asleep())));
            }
            let contacts = world.contacts().filter(|contact| kept.contains(&contact.first.body)).count();
            lines.push(format!("{contacts} {}", world.sensor_overlaps().count()));
            world.step();
        }
        lines
    };
    assert_eq!(history(true), history(false));
}

#[test]
fn any_edits_work_and_replay_while_crowds_come_and_go() {
    let (mut world, mut chaos) = Chaos::new(9);
    let mut ledger = Ledger::default();
    for round in 0..12 {
        let mut crowd = Vec::new();
        for _ in 0..4 {
            crowd.extend(add_crowd(&mut world, 1));
            chaos.act(&mut world, 5);
        }
        crowd.extend(add_crowd(&mut world, 400));
        let mut play = |world: &mut World, chaos: &mut Chaos, counts: bool| {
            for step in 0..8 {
                chaos.act(world, 4);
                if step == 4 {
                    let left: Vec<_> = crowd.iter().copied().filter(|&body| world.body(body).is_ok()).collect();
                    world.remove_bodies(&left, Wake::Touching).unwrap();
                }
                world.step();
                if counts {
                    ledger.replay(world.events());
                }
            }
            world.state_hash()
        };
        let mut guest = World::new();
        guest.restore(&Snapshot::from_trusted_bytes(&world.snapshot().to_bytes()).unwrap());
        assert_eq!(play(&mut guest, &mut chaos.clone(), false), play(&mut world, &mut chaos, true), "round {round}");
    }
    world.set_settings(sleepless()).unwrap();
    world.step();
    ledger.replay(world.events());
    assert_eq!(ledger, Ledger::of(&world));
}
