//! What a world reports: events, current contacts and overlaps, and the contacts that it offers to a hook.

mod contact;
mod event;
mod hook;

use std::sync::OnceLock;

pub use contact::{Contact, SensorOverlap};
use drystone_solver::make_room;
pub use event::{Event, EventKind, Side};
pub use hook::ContactEdit;
pub(crate) use hook::{Hook, offer};

use crate::body::BodyRecord;
use crate::collider::ColliderRecord;
use crate::sim::{Impact, SimEvent, Touch};
use crate::state::{Slots, State};
use crate::{BodyHandle, ColliderHandle, World};

/// The events of the last call that stepped.
#[derive(Clone, Default)]
pub(crate) struct EventLog {
    list: Vec<Event>,
    /// Each body with the place of each of its events, sorted. It is made when first asked for.
    by_body: OnceLock<Vec<(BodyHandle, u32)>>,
}

impl EventLog {
    pub fn clear(&mut self) {
        self.list.clear();
        self.by_body.take();
    }

    /// Drops the events of the steps that a restore undoes.
    pub fn forget_after(&mut self, step: u64) {
        self.list.retain(|event| event.step <= step);
        self.by_body.take();
    }

    /// Takes the pending events, and then the simulation's.
    pub fn take_from(&mut self, state: &mut State) {
        self.list.append(&mut state.pending);
        state.name_events(&mut self.list);
        self.by_body.take();
    }

    pub fn release_memory(&mut self) {
        self.list.shrink_to_fit();
    }
}

/// Turns the simulation's indices into handles and user data.
#[derive(Clone, Copy)]
pub(crate) struct HandleLookup<'a> {
    pub bodies: &'a Slots<BodyHandle, BodyRecord>,
    pub colliders: &'a Slots<ColliderHandle, ColliderRecord>,
}

impl HandleLookup<'_> {
    #[inline]
    pub fn side(&self, collider: u32, part: Option<u32>) -> Side {
        let record = &self.colliders[collider];
        let body_user_data = self.bodies[record.body].user_data;
        Side {
            body: self.bodies.handle(record.body),
            collider: self.colliders.handle(collider),
            user_data: record.setup.user_data.unwrap_or(body_user_data),
            body_user_data,
            sub_shape: part.and_then(|key| record.fitted.sub_shape_of(key)),
            triangle: None,
        }
    }

    #[inline]
    pub fn sides(&self, touch: &Touch) -> (Side, Side) {
        let first = self.side(touch.colliders[0], Some(touch.parts[0]));
        let triangle = first.sub_shape.and(touch.triangle.get());
        (Side { triangle, ..first }, self.side(touch.colliders[1], Some(touch.parts[1])))
    }
}

/// The events whose records are fetched together.
const EVENTS_PER_RUN: usize = 16;

impl SimEvent {
    /// The two colliders that it is about, if it is about colliders.
    #[inline]
    fn colliders(&self) -> Option<[u32; 2]> {
        match *self {
            Self::Begin(Impact { touch, .. }) | Self::Hit(Impact { touch, .. }) | Self::End(touch) => {
                Some(touch.colliders)
            }
            Self::Enter { sensor, other } | Self::Exit { sensor, other } => Some([sensor, other]),
            _ => None,
        }
    }
}

impl State {
    pub fn names(&self) -> HandleLookup<'_> {
        HandleLookup { bodies: &self.bodies, colliders: &self.colliders }
    }

    /// Names the simulation's new events and adds them to `pending`. It must run before a slot that they may
    /// mention is freed.
    pub fn collect_events(&mut self) {
        let mut pending = std::mem::take(&mut self.pending);
        self.name_events(&mut pending);
        self.pending = pending;
    }

    fn name_events(&mut self, list: &mut Vec<Event>) {
        make_room(list, self.sim.events_mut().len());
        let names = HandleLookup { bodies: &self.bodies, colliders: &self.colliders };
        let (joints, step) = (&self.joints, self.clock.steps + 1);
        let translate = |event| {
            let kind = match event {
                SimEvent::Begin(Impact { touch, point, normal, approach_speed, impulse, material }) => {
                    let ((first, second), point, point_f64) = (names.sides(&touch), point.as_vec3(), point);
                    EventKind::ContactBegin {
                        first,
                        second,
                        point,
                        point_f64,
                        normal,
                        approach_speed,
                        impulse,
                        material,
                    }
                }
                SimEvent::Hit(Impact { touch, point, normal, approach_speed, impulse, material }) => {
                    let ((first, second), point, point_f64) = (names.sides(&touch), point.as_vec3(), point);
                    EventKind::Hit { first, second, point, point_f64, normal, approach_speed, impulse, material }
                }
                SimEvent::End(touch) => {
                    let (first, second) = names.sides(&touch);
                    EventKind::ContactEnd { first, second }
                }
                SimEvent::Enter { sensor, other } => {
                    EventKind::SensorEnter { sensor: names.side(sensor, None), other: names.side(other, None) }
                }
                SimEvent::Exit { sensor, other } => {
                    EventKind::SensorExit { sensor: names.side(sensor, None), other: names.side(other, None) }
                }
                SimEvent::Sleep(body) => EventKind::Sleep { body: names.bodies.handle(body) },
                SimEvent::Wake(body) => EventKind::Wake { body: names.bodies.handle(body) },
                SimEvent::JointBroke(joint) => {
                    let [first, second] = joints[joint].bodies.map(|body| body.map(|body| names.bodies.handle(body)));
                    let (joint, user_data) = (joints.handle(joint), joints[joint].setup.user_data);
                    EventKind::JointBreak { joint, first, second, user_data }
                }
                SimEvent::SpeedCapped(_) | SimEvent::NotFinite(_) => return None,
            };
            Some(Event { step, kind })
        };
        for run in self.sim.events_mut().chunks(EVENTS_PER_RUN) {
            // Short loops let the processor wait for many records at once.
            let colliders = || run.iter().filter_map(SimEvent::colliders).flatten();
            colliders().for_each(|collider| names.colliders.prefetch(collider));
            colliders().for_each(|collider| names.bodies.prefetch(names.colliders[collider].body));
            list.extend(run.iter().copied().filter_map(translate));
        }
        self.sim.clear_events();
    }
}

impl World {
    /// What happened in all the steps of the last [`step`](Self::step) or [`update`](Self::update), in an order
    /// that is the same on every run. Only [hits](EventKind::Hit) need switching on.
    pub fn events(&self) -> &[Event] {
        &self.events.list
    }

    /// The [`events`](Self::events) that concern one body, which is the `first` side of each contact and hit.
    /// It also works for a body that has just been removed.
    pub fn events_for(&self, body: BodyHandle) -> impl Iterator<Item = Event> {
        let EventLog { list, by_body } = &self.events;
        let by_body = by_body.get_or_init(|| {
            let entries = |(event, place): (&Event, u32)| event.bodies().map(move |body| (body, place));
            let mut all: Vec<_> = list.iter().zip(0..).flat_map(entries).collect();
            all.sort_unstable();
            all
        });
        let entries = by_body[by_body.partition_point(|entry| entry.0 < body)..].iter();
        entries.take_while(move |entry| entry.0 == body).map(move |entry| list[entry.1 as usize].seen_from(body))
    }
}
