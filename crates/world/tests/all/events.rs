use std::collections::BTreeSet;

use drystone::prelude::*;

use crate::chaos::Chaos;
use crate::kit::*;

/// The events of some steps.
fn record(world: &mut World, steps: usize) -> Vec<Event> {
    let step = |_| {
        world.step();
        world.events().to_vec()
    };
    (0..steps).flat_map(step).collect()
}

fn words(events: &[Event]) -> Vec<&'static str> {
    let word = |event: &Event| match event.kind {
        EventKind::ContactBegin { .. } => "begin",
        EventKind::ContactEnd { .. } => "end",
        EventKind::SensorEnter { .. } => "enter",
        EventKind::SensorExit { .. } => "exit",
        EventKind::Sleep { .. } => "sleep",
        EventKind::Wake { .. } => "wake",
        _ => "other",
    };
    events.iter().map(word).collect()
}

/// What touches and what is in a sensor, as a listener would know it.
#[derive(Clone, Default, Debug, PartialEq)]
pub struct Ledger {
    touching: BTreeSet<[ColliderHandle; 2]>,
    inside: BTreeSet<[ColliderHandle; 2]>,
}

fn sorted(first: ColliderHandle, second: ColliderHandle) -> [ColliderHandle; 2] {
    [first.min(second), first.max(second)]
}

impl Ledger {
    /// Insists that begins and ends take turns.
    pub fn replay(&mut self, events: &[Event]) {
        for event in events {
            let in_turn = match event.kind {
                EventKind::ContactBegin { first, second, .. } => {
                    self.touching.insert(sorted(first.collider, second.collider))
                }
                EventKind::Hit { point, approach_speed, impulse, .. } => {
                    point.is_finite() && approach_speed > 0.0 && impulse > 0.0 && impulse.is_finite()
                }
                EventKind::ContactEnd { first, second, .. } => {
                    self.touching.remove(&sorted(first.collider, second.collider))
                }
                EventKind::SensorEnter { sensor, other, .. } => self.inside.insert([sensor.collider, other.collider]),
                EventKind::SensorExit { sensor, other, .. } => self.inside.remove(&[sensor.collider, other.collider]),
                _ => true,
            };
            assert!(in_turn, "{event:?} is out of turn");
        }
    }

    pub fn of(world: &World) -> Self {
        Self {
            touching: world.contacts().map(|contact| sorted(contact.first.collider, contact.second.collider)).collect(),
            inside: world.sensor_overlaps().map(|overlap| [overlap.sensor.collider, overlap.other.collider]).collect(),
        }
    }
}

fn zone() -> BodyDesc {
    BodyDesc::fixed(cube(2.0)).sensor(true)
}

#[test]
fn replaying_events_gives_the_current_contacts_and_overlaps() {
    for seed in 0..12 {
        let (mut world, mut chaos) = Chaos::new(seed);
        let (mut ledger, mut most) = (Ledger::default(), (0, 0));
        for step in 0..300 {
            chaos.act(&mut world, step % 4);
            ledger.replay(&record(&mut world, 1));
            assert_eq!(ledger, Ledger::of(&world), "seed {seed}, step {step}");
            most = (most.0.max(ledger.touching.len()), most.1.max(ledger.inside.len()));
        }
        assert!(most.0 > 30 && most.1 > 3, "{most:?}");
    }
}

#[test]
fn a_begin_tells_both_bodies_what_hit_where_and_how_hard() {
    let row = BodyDesc::fixed(cubes("compound", 2.0, &[[0.0; 3], [0.0, 0.0, 4.0]])).user_data(1);
    let nose = ColliderDesc::new(sphere(0.5)).user_data(3);
    let shot =
        BodyDesc::default().collider(nose).mass(2.0).position([-2.0, 0.0, 4.0]).velocity([5.0, 0.0, 0.0]).user_data(2);
    let (mut world, [row, shot, bystander]) = world_of(weightless(), [row, shot, ball([0.0, 9.0, 0.0])]);
    world.update(8.0 / 60.0).unwrap();
    assert_eq!(words(world.events()), ["begin"]);
    assert_eq!(world.events_for(bystander).count(), 0);
    for (me, it, towards) in [(shot, row, Vec3::X), (row, shot, Vec3::NEG_X)] {
        let mine: Vec<_> = world.events_for(me).map(|event| event.kind).collect();
        let [EventKind::ContactBegin { first, second, point, normal, approach_speed, impulse, .. }] = mine[..] else {
            panic!("{mine:?}")
        };
        assert_eq!((first.body, first.collider, second.body), (me, world.first_collider(me), it));
        let (shot, row) = if me == shot { (first, second) } else { (second, first) };
        assert_eq!((shot.user_data, shot.body_user_data, row.user_data), (3, 2, 1));
        assert_eq!(row.sub_shape.map(|part| (part.index, part.user_data)), Some((1, 101)));
        assert_at(normal, towards, 1e-4);
        assert_at(point, [-1.0, 0.0, 4.0], 0.05);
        assert_near(approach_speed, 5.0, 1e-3);
        assert_near(impulse, 10.0, 0.2);
    }
}

#[test]
fn the_impulse_of_a_brief_bounce_is_whole() {
    for restitution in [0.0, 1.0] {
        for start in [1.0, 1.02, 1.05, 1.07] {
            let thrown = ball([0.0, start, 0.0]).velocity([0.0, -5.0, 0.0]).restitution(restitution);
            let (mut world, _) = world_of(weightless(), [floor(), thrown]);
            let events = record(&mut world, 20);
            let EventKind::ContactBegin { impulse, .. } = events[0].kind else { panic!("{events:?}") };
            assert_near(impulse / (5.0 * (1.0 + restitution)), 1.0, 0.02);
            assert_eq!(words(&events), ["begin", "end"][..1 + restitution as usize]);
        }
    }
}

#[test]
fn a_resting_body_reports_its_weight_at_any_substep_count() {
    for substeps in [1, 4, 8] {
        let (mut world, [ground, body]) =
            world_of(sleepless().substeps(substeps), [floor(), block([0.0, 0.5, 0.0]).mass(10.0)]);
        world.run(60);
        for (side, sign) in [(ground, 1.0), (body, -1.0)] {
            let contacts: Vec<_> = world.contacts_of(side).unwrap().collect();
            assert_eq!((contacts.len(), contacts[0].first.body, contacts[0].points().len()), (1, side, 4));
            assert_at(contacts[0].force, [0.0, sign * 10.0 * G, 0.0], 0.98);
            assert_near(contacts[0].normal_force(), 10.0 * G, 0.98);
            assert!(contacts[0].points().all(|point| point.y.abs() < 0.01));
        }
    }
}

#[test]
fn every_begin_gets_one_end_with_the_original_names() {
    let changes: [fn(&mut World, BodyHandle); 5] = [
        |world, body| world.remove_body(body).unwrap(),
        |world, body| world.remove_collider(world.first_collider(body)).unwrap(),
        |world, body| world.edit(body).set_enabled(false),
        |world, body| world.edit(body).set_collides_with(0),
        |world, body| world.edit(body).teleport([0.0, -50.0, 0.0], Quat::IDENTITY).unwrap(),
    ];
    for (change, side, wait) in (0..45).map(|case| (changes[case % 5], case / 5 % 3, [0, 1, 100][case / 15])) {
        let descs =
            [floor().user_data(10), zone().position(Vec3::Y * 1.5).user_data(11), ball([0.0, 0.5, 0.0]).user_data(12)];
        let (mut world, bodies) = world_of(Settings::default(), descs);
        let mut ledger = Ledger::default();
        ledger.replay(&record(&mut world, 1 + wait));
        assert_eq!((ledger.touching.len(), ledger.inside.len()), (1, 1));

        change(&mut world, bodies[side]);
        world.add_body(ball([30.0, 30.0, 0.0]).user_data(99)).unwrap();
        ledger.replay(&record(&mut world, 1));
        assert_eq!((ledger.touching.len(), ledger.inside.len()), [(0, 1), (1, 0), (0, 0)][side]);
        for event in world.events() {
            if let EventKind::ContactEnd { first, second, .. }
            | EventKind::SensorExit { sensor: first, other: second, .. } = event.kind
            {
                assert!([first, second].iter().all(|side| side.body == bodies[side.user_data as usize - 10]));
            }
        }
    }
}

#[test]
fn sleeping_and_waking_end_nothing() {
    let room = BodyDesc::fixed(cube(3.0)).position([0.0, 1.6, 0.0]).sensor(true);
    let (mut world, [.., body]) = world_of(Settings::default(), [floor(), room, block([0.0, 0.7, 0.0])]);
    let mut events = record(&mut world, 400);
    assert_eq!((world.contacts().count(), world.sensor_overlaps().count()), (1, 1));
    world.edit(body).wake();
    events.extend(record(&mut world, 10));
    assert_eq!(words(&events), ["enter", "begin", "sleep", "wake"]);
}

#[test]
fn sliding_across_a_mesh_is_one_contact() {
    let slider = block([-8.0, 0.5, -3.0]).velocity([4.0, 0.0, 1.5]);
    let (mut world, _) = world_of(Settings::default().friction(0.0), [BodyDesc::fixed(flat_mesh(24)), slider]);
    assert_eq!(words(&record(&mut world, 240)), ["begin"]);
}

#[test]
fn a_sensor_sees_dynamic_and_kinematic_bodies_pass_and_leaves_them_alone() {
    for kind in [BodyKind::Dynamic, BodyKind::Kinematic] {
        let passing = ball([-3.0, 0.0, 0.0]).kind(kind).velocity([3.0, 0.0, 0.0]);
        let (mut world, [_, body]) = world_of(weightless(), [zone(), passing.clone()]);
        let events = record(&mut world, 120);
        assert_eq!(words(&events), ["enter", "exit"]);
        assert!(events[0].step.abs_diff(30) <= 1 && events[1].step.abs_diff(90) <= 1, "{events:?}");
        assert_eq!(world.get(body).velocity(), Vec3::new(3.0, 0.0, 0.0));

        let (mut world, _) = world_of(weightless(), [zone(), passing.velocity([300.0, 0.0, 0.0])]);
        assert_eq!(words(&record(&mut world, 5)), ["enter", "exit"]);
    }
}

#[test]
fn freezing_a_body_inside_a_sensor_is_no_exit() {
    for frozen in [BodyKind::Kinematic, BodyKind::Static] {
        let (mut world, [_, body]) = world_of(weightless(), [zone(), ball([-3.0, 0.0, 0.0]).velocity([3.0, 0.0, 0.0])]);
        assert_eq!(words(&record(&mut world, 60)), ["enter"]);
        world.edit(body).set_velocity(Vec3::ZERO).unwrap();
        world.edit(body).set_kind(frozen).unwrap();
        assert!(!words(&record(&mut world, 100)).contains(&"exit"), "{frozen:?}");
        world.edit(body).set_kind(BodyKind::Dynamic).unwrap();
        world.edit(body).set_velocity([3.0, 0.0, 0.0]).unwrap();
        let later: Vec<_> = words(&record(&mut world, 60)).into_iter().filter(|&word| word != "wake").collect();
        assert_eq!(later, ["exit"], "{frozen:?}");
    }
}

#[test]
fn a_collider_that_becomes_a_sensor_late_sees_what_is_inside() {
    let (mut world, [volume, _]) = world_of(weightless(), [zone().collides_with(0), ball(Vec3::ZERO)]);
    world.run(100);
    world.edit(volume).set_collides_with(1);
    assert!(words(&record(&mut world, 1)).contains(&"enter"));
}

#[test]
fn an_update_lists_the_events_of_all_its_steps_and_of_no_earlier_call() {
    let bouncer = ball([0.0, 0.7, 0.0]).velocity([0.0, -5.0, 0.0]).restitution(1.0);
    let (mut world, _) = world_of(weightless(), [floor(), bouncer]);
    let by_steps = record(&mut world.clone(), 8);
    world.update(8.0 / 60.0).unwrap();
    assert_eq!((world.events(), words(&by_steps)), (&by_steps[..], vec!["begin", "end"]));
    world.update(0.001).unwrap();
    assert_eq!(world.events(), []);
}
