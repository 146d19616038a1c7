//! What must hold for any world, however it was made.

use std::collections::BTreeSet;

use drystone::prelude::*;
use drystone::{DebugOptions, Error};

use crate::shown;

/// A message must say something, fit a screen, and hold nothing that a terminal would obey.
pub fn check_message(error: &impl ToString) {
    let message = shown(error.to_string());
    assert!((5..4000).contains(&message.len()) && !message.contains(char::is_control), "a bad message: {message:?}");
}

/// The state is finite, and the world's lists agree with one another.
pub fn check(world: &World) {
    for body in world.bodies() {
        let is_finite = body.position_f64().is_finite() && body.velocity().is_finite();
        assert!(is_finite && body.angular_velocity().is_finite(), "a body is not finite: {:?}", body.desc());
        assert!((body.rotation().length() - 1.0).abs() < 1e-3, "a rotation is not unit: {}", body.rotation());
        assert!(body.mass() >= 0.0 && body.local_center_of_mass().is_finite(), "a body's mass is not a number");
        assert!(body.colliders().all(|own| world.collider(own).unwrap().body() == body.handle()));
    }
    assert_eq!(world.bodies().map(|body| body.colliders().len()).sum::<usize>(), world.collider_count());
    for joint in world.joints() {
        let knows_it = |body| world.body(body).unwrap().joints().any(|own| own == joint.handle());
        assert!(joint.bodies().into_iter().flatten().all(knows_it));
    }
    for contact in world.contacts() {
        let [first, second] = [contact.first, contact.second].map(|side| world.collider(side.collider).unwrap());
        assert!(first.is_enabled() && second.is_enabled() && first.body() != second.body());
    }
    for wheel in world.vehicles().flat_map(|vehicle| vehicle.wheels()) {
        assert!((wheel.spin() + wheel.load() + wheel.compression()).is_finite(), "a wheel is not finite");
    }
    for character in world.characters() {
        assert!(character.velocity().is_finite() && character.momentum().is_finite(), "a character is not finite");
    }
}

/// What touches and what is in a sensor, as a listener would know it.
#[derive(Clone, Debug, PartialEq)]
pub struct Ledger {
    touching: BTreeSet<[ColliderHandle; 2]>,
    inside: BTreeSet<[ColliderHandle; 2]>,
}

impl Ledger {
    pub fn of(world: &World) -> Self {
        Self {
            touching: world.touching_pairs().map(|[first, second]| sorted(first.collider, second.collider)).collect(),
            inside: world.sensor_overlaps().map(|overlap| [overlap.sensor.collider, overlap.other.collider]).collect(),
        }
    }

    /// It must know what the world knows. A character keeps a skin away from what it touches, and a pair that fell asleep
    /// before its contacts were found afresh has none to list. Any other touch has a contact.
    pub fn check(&self, world: &World) {
        assert_eq!(*self, Self::of(world), "events and touches disagree");
        let listed: BTreeSet<_> =
            world.contacts().map(|contact| sorted(contact.first.collider, contact.second.collider)).collect();
        assert!(self.touching.is_superset(&listed), "a contact has had no begin");
        for pair in self.touching.difference(&listed) {
            let bodies = pair.map(|collider| world.body(world.collider(collider).unwrap().body()).unwrap());
            let has_character = bodies.iter().any(|body| world.character_of(body.handle()).is_some());
            let is_at_rest = bodies.iter().all(|body| body.kind() != BodyKind::Dynamic || body.is_asleep());
            assert!(has_character || is_at_rest, "a touch has neither a contact nor an end");
        }
    }

    /// Begins and ends must take turns.
    pub fn replay(&mut self, events: &[Event]) {
        for event in events {
            let in_turn = match event.kind {
                EventKind::ContactBegin { first, second, .. } => {
                    self.touching.insert(sorted(first.collider, second.collider))
                }
                EventKind::ContactEnd { first, second, .. } => {
                    self.touching.remove(&sorted(first.collider, second.collider))
                }
                EventKind::SensorEnter { sensor, other, .. } => self.inside.insert([sensor.collider, other.collider]),
                EventKind::SensorExit { sensor, other, .. } => self.inside.remove(&[sensor.collider, other.collider]),
                // A character may have no mass.
                EventKind::Hit { impulse, approach_speed, .. } => impulse >= 0.0 && approach_speed > 0.0,
                _ => true,
            };
            assert!(in_turn, "an event is out of turn: {event:?}");
        }
    }
}

fn sorted(first: ColliderHandle, second: ColliderHandle) -> [ColliderHandle; 2] {
    [first.min(second), first.max(second)]
}

/// A world with this one's state, by way of bytes.
pub fn sent(world: &World) -> World {
    let mut copy = World::new();
    copy.restore(&Snapshot::from_trusted_bytes(&world.snapshot().to_bytes()).expect("its own bytes open"));
    assert_eq!(copy.state_hash(), world.state_hash(), "bytes changed the state");
    copy
}

/// The world's own file and checked bytes open again, with its bodies where they were.
pub fn check_saving(world: &World) {
    if world.bodies().any(|body| body.position_f64().length() > 1e17) {
        return;
    }
    let mut opened = World::new();
    opened.restore(&Snapshot::from_bytes(&world.snapshot().to_bytes()).expect("its own bytes pass the checks"));
    let file = shown(world.to_desc().to_json().expect("a world can be written"));
    let loaded = match World::from_desc(&WorldDesc::from_json(file).expect("its own file can be read")) {
        // A body can get farther and faster than it can be put.
        Err(Error::Invalid { problem, .. }) if problem.contains("finite and within") && !problem.contains("NaN") => {
            None
        }
        loaded => Some(loaded.expect("its own file loads")),
    };
    for mut copy in loaded.into_iter().chain([opened]) {
        let counts =
            |world: &World| [world.body_count(), world.collider_count(), world.joint_count(), world.character_count()];
        assert_eq!(counts(&copy), counts(world));
        for (ours, theirs) in world.bodies().zip(copy.bodies()) {
            let size = 1.0 + ours.position_f64().length() + ours.local_center_of_mass().as_dvec3().length();
            assert!(ours.position_f64().distance(theirs.position_f64()) <= 1e-5 * size, "saving moved a body");
            assert_eq!((ours.kind(), ours.is_enabled()), (theirs.kind(), theirs.is_enabled()));
        }
        copy.step();
        check(&copy);
    }
}

/// Steps a world that was just read, rewinds it, saves it and empties it.
pub fn exercise(mut world: World) {
    let run = |world: &mut World| {
        (0..3).for_each(|_| world.step());
        check(world);
        world.state_hash()
    };
    check(&world);
    let start = world.snapshot();
    let hash = run(&mut world);
    world.restore(&start);
    assert_eq!(run(&mut world), hash, "a replay differs");
    world.cast_ray_all([0.1, 9.0, 0.2], [0.0, -1.0, 0.0], f32::INFINITY, QueryFilter::default());
    world.debug_lines(DebugOptions::default().shapes(false).contacts(true).joints(true));
    check_saving(&world);

    let all: Vec<_> = world.bodies().map(|body| body.handle()).collect();
    world.remove_bodies(&all, Wake::Touching).unwrap();
    world.step();
    assert_eq!((world.collider_count(), world.character_count(), world.contacts().count()), (0, 0, 0));
}
