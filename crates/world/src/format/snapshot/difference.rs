//! Finding where two snapshots differ, by comparing their records field by field.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};

use super::level::LeftOut;
use super::records::{Records, SavedBody, SavedJoint, SavedShape};
use super::save::{self, to_json};
use crate::handle::Handle;
use crate::state::SavedSlots;
use crate::text::quoted;
use crate::{BodyHandle, JointHandle, Snapshot};

/// A value that is not the same in two snapshots. Its `Display` is one line for a person.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// What it belongs to.
    pub subject: Subject,
    /// That body's or joint's name, if it has one.
    pub name: Option<String>,
    /// The path to the field, such as `velocity` or `colliders[0].shape.radius`. It is empty if only one snapshot has the
    /// subject.
    pub field: String,
    /// The two values, as JSON that is cut short if it is long. `None` is a field at its default, or something absent.
    pub values: [Option<String>; 2],
}

/// What a [`Difference`] belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// The settings, the clock, characters, instances, or what touches.
    World,
    /// A body, or one of its colliders.
    Body(BodyHandle),
    /// A joint.
    Joint(JointHandle),
    /// The solver's caches, such as the forces in contacts. They are named only if nothing else differs.
    Caches,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.subject {
            Subject::World => out.write_str("world")?,
            Subject::Body(body) => write!(out, "body {}", body.index())?,
            Subject::Joint(joint) => write!(out, "joint {}", joint.index())?,
            Subject::Caches => return out.write_str("only the solver's caches differ"),
        }
        self.name.iter().try_for_each(|name| write!(out, " {}", quoted(name)))?;
        let [first, second] = self.values.each_ref().map(|value| value.as_deref().unwrap_or("unset"));
        match self.field.as_str() {
            "" => write!(out, ": only in the {}", if self.values[0].is_some() { "first" } else { "second" }),
            field => write!(out, ": {field} is {first} in the first, and {second} in the second"),
        }
    }
}

impl Snapshot {
    /// The first `maximum_count` values that differ from another snapshot's, to the bit: those of the settings and the
    /// clock, then of each body and joint in the order of the handles, and then the rest. It reads the whole of both.
    ///
    /// ```
    /// use drystone::{Subject, prelude::*};
    ///
    /// let mut ours = World::new();
    /// let ball = ours.add_body(BodyDesc::dynamic(Shape::sphere(0.5)?))?;
    /// let mut theirs = ours.clone();
    /// theirs.body_mut(ball)?.set_friction(0.9)?;
    /// let found = ours.snapshot().differences(&theirs.snapshot(), 10);
    /// assert_eq!((found[0].subject, found[0].field.as_str()), (Subject::Body(ball), "friction"));
    /// # Ok::<(), drystone::Error>(())
    /// ```
    pub fn differences(&self, other: &Self, maximum_count: usize) -> Vec<Difference> {
        let records = [self, other].map(|snapshot| save::records(&snapshot.settled(), &LeftOut::default()));
        let mut finder = Finder { found: Vec::new(), maximum_count, subject: Subject::World, name: None };
        finder.world(records.each_ref());
        if finder.found.is_empty() && self.state_hash() != other.state_hash() {
            finder.subject = Subject::Caches;
            finder.report("", [None; 2]);
        }
        finder.found
    }
}

/// A value's JSON is cut off after this many characters.
const LONGEST_VALUE: usize = 100;

/// Lists of numbers up to this long are vectors and rotations, which are shown whole.
const LONGEST_VECTOR: usize = 4;

/// Going by text keeps each `f32` at its shortest digits.
fn value_of(item: &impl Serialize) -> Value {
    parse(&to_json(item))
}

/// A shape that is nested more deeply than the parser goes is compared as its text.
fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|_| Value::from(json))
}

/// The fields of a body or a joint, in the order in which they are reported.
type Fields = Vec<(&'static str, Value)>;

struct Finder {
    found: Vec<Difference>,
    maximum_count: usize,
    /// Of what is being compared.
    subject: Subject,
    name: Option<String>,
}

impl Finder {
    fn is_full(&self) -> bool {
        self.found.len() >= self.maximum_count
    }

    fn report(&mut self, field: &str, values: [Option<&Value>; 2]) {
        let shown = |value: &Value| {
            let text = value.to_string();
            text.char_indices().nth(LONGEST_VALUE).map_or(text.clone(), |(end, _)| format!("{}...", &text[..end]))
        };
        if !self.is_full() {
            let (field, values) = (field.to_owned(), values.map(|value| value.map(shown)));
            self.found.push(Difference { subject: self.subject, name: self.name.clone(), field, values });
        }
    }

    /// Reports the leaves at which two values differ.
    fn compare(&mut self, path: &str, values: [Option<&Value>; 2]) {
        let is_vector = |items: &[Value]| items.len() <= LONGEST_VECTOR && items.iter().all(Value::is_number);
        match values.map(|value| value.filter(|value| !value.is_null())) {
            // Text tells 0 from −0.
            [first, second] if self.is_full() || first.map(Value::to_string) == second.map(Value::to_string) => {}
            [Some(Value::Object(first)), Some(Value::Object(second))] => {
                for key in first.keys().chain(second.keys()).collect::<BTreeSet<_>>() {
                    let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                    self.compare(&path, [first.get(key), second.get(key)]);
                }
            }
            [Some(Value::Array(first)), Some(Value::Array(second))] if !is_vector(first) || !is_vector(second) => {
                for at in 0..first.len().max(second.len()) {
                    self.compare(&format!("{path}[{at}]"), [first.get(at), second.get(at)]);
                }
            }
            values => self.report(path, values),
        }
    }

    fn compare_values(&mut self, path: &str, [first, second]: [Value; 2]) {
        self.compare(path, [Some(&first), Some(&second)]);
    }

    /// Compares what has the same handle in both, and reports what has not.
    fn slots<H: Handle, T>(
        &mut self,
        slots: [&SavedSlots<T>; 2],
        subject: fn(H) -> Subject,
        mut describe: impl FnMut(usize, &T) -> (Option<String>, Fields),
        mut compare_parts: impl FnMut(&mut Self, [&T; 2]),
    ) {
        let mut by_handle = BTreeMap::<_, [Option<&T>; 2]>::new();
        for (side, slots) in slots.into_iter().enumerate() {
            for (slot, record) in &slots.records {
                by_handle.entry((*slot, slots.generations[*slot as usize])).or_default()[side] = Some(record);
            }
        }
        for ((slot, generation), records) in by_handle {
            if self.is_full() {
                return;
            }
            let [first, second] = [0, 1].map(|side| records[side].map(|record| describe(side, record)));
            self.subject = subject(H::new(slot, generation));
            self.name = first.iter().chain(&second).find_map(|(name, _)| name.clone());
            let (Some((_, first)), Some((_, second)), [Some(ours), Some(theirs)]) = (first, second, records) else {
                let present = Value::Object(Map::new());
                self.report("", records.map(|record| record.and(Some(&present))));
                continue;
            };
            for ((field, first), (_, second)) in first.into_iter().zip(second) {
                self.compare_values(field, [first, second]);
            }
            compare_parts(self, [ours, theirs]);
        }
    }

    fn world(&mut self, records: [&Records; 2]) {
        self.compare_values("settings", records.map(|records| parse(&records.settings)));
        self.compare_values("stepCount", records.map(|records| records.clock.steps.into()));
        self.compare_values("timeLeftOver", records.map(|records| records.clock.accumulator.into()));

        let mut compared = BTreeSet::new();
        self.slots(
            records.map(|records| &records.bodies.slots),
            Subject::Body,
            |side, body| (body.name.clone(), body_fields(records[side], body)),
            |finder, bodies| finder.colliders(records, bodies, &mut compared),
        );
        self.slots(
            records.map(|records| &records.joints.slots),
            Subject::Joint,
            |side, joint| joint_fields(records[side], joint),
            |_, _| {},
        );

        (self.subject, self.name) = (Subject::World, None);
        let [first, second] = records.map(|records| records.systems.to_json());
        for ((name, first), (_, second)) in first.into_iter().zip(second) {
            self.compare_values(name, [parse(&first), parse(&second)]);
        }
        self.compare_values("touches", records.map(|records| value_of(&records.touches[0])));
        self.compare_values("sensorOverlaps", records.map(|records| value_of(&records.touches[1])));
        self.compare_values("pendingEvents", records.map(|records| value_of(&records.events)));
        // Handles that differ have shown above. These decide the handles to come, which can differ when all else is equal.
        if self.found.is_empty() {
            self.handles_to_come("bodies", records.map(|records| &records.bodies.slots));
            self.handles_to_come("colliders", records.map(|records| &records.colliders.slots));
            self.handles_to_come("joints", records.map(|records| &records.joints.slots));
        }
    }

    fn handles_to_come<T>(&mut self, kind: &str, slots: [&SavedSlots<T>; 2]) {
        self.compare_values(&format!("{kind}.freeIndices"), slots.map(|slots| value_of(&slots.free)));
        self.compare_values(&format!("{kind}.generations"), slots.map(|slots| value_of(&slots.generations)));
    }

    /// `compared` holds the pairs of shapes that have been compared, so that a shared shape is reported once.
    fn colliders(&mut self, records: [&Records; 2], bodies: [&SavedBody; 2], compared: &mut BTreeSet<[u32; 2]>) {
        for (place, (&first, &second)) in bodies[0].colliders.iter().zip(&bodies[1].colliders).enumerate() {
            let colliders = [(0, first), (1, second)].map(|(side, slot)| {
                let saved = &records[side].colliders.slots.records;
                &saved[saved.partition_point(|(other, _)| *other < slot)].1
            });
            let setups = [0, 1].map(|side| parse(&records[side].colliders.setups[colliders[side].setup as usize]));
            self.compare_values(&format!("colliders[{place}]"), setups);
            let indices = colliders.map(|collider| collider.shape);
            let shapes: [&SavedShape; 2] = [0, 1].map(|side| &records[side].shapes[indices[side] as usize]);
            if compared.insert(indices) && shapes[0] != shapes[1] {
                self.compare_values(&format!("colliders[{place}].hulls"), shapes.map(|shape| value_of(&shape.hulls)));
                self.compare_values(&format!("colliders[{place}].shape"), shapes.map(|shape| parse(&shape.desc)));
            }
        }
    }
}

fn body_fields(records: &Records, body: &SavedBody) -> Fields {
    let SavedBody { setup, colliders, pose, velocity, scale, name, user_data, excluded, disabled, asleep, next_step } =
        body;
    vec![
        ("position", value_of(&pose.position)),
        ("rotation", value_of(&pose.rotation)),
        ("velocity", value_of(&velocity.map(|[linear, _]| linear))),
        ("angularVelocity", value_of(&velocity.map(|[_, angular]| angular))),
        ("asleep", value_of(asleep)),
        ("enabled", value_of(&!disabled)),
        ("nextStep", value_of(next_step)),
        ("", parse(&records.bodies.setups[*setup as usize])),
        ("scale", value_of(scale)),
        ("name", value_of(name)),
        ("userData", value_of(user_data)),
        ("excludedBodies", value_of(excluded)),
        ("colliderIndices", value_of(colliders)),
    ]
}

fn joint_fields(records: &Records, joint: &SavedJoint) -> (Option<String>, Fields) {
    let SavedJoint { setup, bodies, frames, hinge_angle } = joint;
    let setup = parse(&records.joints.setups[*setup as usize]);
    let name = setup.get("name").and_then(Value::as_str).map(str::to_owned);
    (
        name,
        vec![
            ("", setup),
            ("bodies", value_of(bodies)),
            ("frames", value_of(frames)),
            ("hingeAngle", value_of(hinge_angle)),
        ],
    )
}
