//! The report for programs. Its names are fixed: fields may be added, never renamed.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use drystone::{BodyRef, EventKind};
use serde::Serialize;

use super::{Options, Profile, Report, event_name, hash};
use crate::simulation::{IndexedEvent, Simulation};

pub struct Json<W> {
    out: W,
    has_frames: bool,
    step_seconds: Vec<f64>,
    events: Option<Vec<Event>>,
}

#[derive(Serialize)]
struct Frame<'a> {
    step: u64,
    bodies: Vec<Body<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    index: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    instance: Option<usize>,
    name: Option<&'a str>,
    position: [f64; 3],
    rotation: [f32; 4],
    velocity: [f32; 3],
    angular_velocity: [f32; 3],
    center_of_mass: [f64; 3],
    mass: f32,
    asleep: bool,
}

#[derive(Serialize)]
struct Event {
    step: u64,
    kind: &'static str,
    first: Option<usize>,
    second: Option<usize>,
    #[serde(flatten)]
    hit: Option<Hit>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Hit {
    point: [f64; 3],
    normal: [f32; 3],
    approach_speed: f32,
    impulse: f32,
}

impl<W: Write> Json<W> {
    pub fn start(options: &Options, mut out: W) -> Result<Self> {
        write!(out, "{{\"steps\":{},\"frames\":[", options.steps)?;
        Ok(Self { out, has_frames: false, step_seconds: Vec::new(), events: options.events.then(Vec::new) })
    }

    fn write(&mut self, before: &str, value: &impl Serialize) -> io::Result<()> {
        self.out.write_all(before.as_bytes())?;
        Ok(value.serialize(&mut serde_json::Serializer::with_formatter(&mut self.out, Printable))?)
    }
}

impl<W: Write> Report for Json<W> {
    fn frame(&mut self, simulation: &Simulation) -> Result<()> {
        let bodies = simulation
            .movable_bodies()
            .into_iter()
            .map(|(index, body)| Body::new(index, simulation.instance_of(body.handle()), body))
            .collect();
        let before = if std::mem::replace(&mut self.has_frames, true) { ",\n" } else { "\n" };
        Ok(self.write(before, &Frame { step: simulation.world().step_count(), bodies })?)
    }

    fn step_taken(&mut self, time: Duration, simulation: &Simulation) -> Result<()> {
        self.step_seconds.push(time.as_secs_f64());
        if let Some(events) = &mut self.events {
            events.extend(simulation.events().iter().map(Event::new));
        }
        Ok(())
    }

    fn finish(&mut self, simulation: &Simulation, profile: Option<&Profile>) -> Result<()> {
        let step_seconds = std::mem::take(&mut self.step_seconds);
        self.write("],\n\"stepSeconds\":", &step_seconds)?;
        if let Some(events) = self.events.take() {
            self.write(",\n\"events\":", &events)?;
        }
        if let Some(profile) = profile {
            self.write(",\n\"profile\":", &profile.to_json())?;
        }
        self.write(",\n\"hash\":", &hash(simulation))?;
        Ok(writeln!(self.out, "}}")?)
    }
}

impl<'a> Body<'a> {
    fn new(index: usize, instance: Option<usize>, body: BodyRef<'a>) -> Self {
        Self {
            index,
            instance,
            name: body.name(),
            position: body.position_f64().into(),
            rotation: body.rotation().into(),
            velocity: body.velocity().into(),
            angular_velocity: body.angular_velocity().into(),
            center_of_mass: body.center_of_mass_f64().into(),
            mass: if body.mass().is_finite() { body.mass() } else { 0.0 },
            asleep: body.is_asleep(),
        }
    }
}

impl Event {
    fn new(&IndexedEvent { event, sides: [first, second] }: &IndexedEvent) -> Self {
        let hit = match event.kind {
            EventKind::ContactBegin { point_f64, normal, approach_speed, impulse, .. }
            | EventKind::Hit { point_f64, normal, approach_speed, impulse, .. } => {
                Some(Hit { point: point_f64.into(), normal: normal.into(), approach_speed, impulse })
            }
            _ => None,
        };
        Self { step: event.step, kind: event_name(&event.kind), first, second, hit }
    }
}

/// Also escapes the control characters that JSON lets through, since a terminal acts on some of them.
struct Printable;

impl serde_json::ser::Formatter for Printable {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        if !fragment.contains(char::is_control) {
            return out.write_all(fragment.as_bytes());
        }
        fragment.chars().try_for_each(|character| match character.is_control() {
            true => write!(out, "\\u{:04x}", u32::from(character)),
            false => write!(out, "{character}"),
        })
    }
}
