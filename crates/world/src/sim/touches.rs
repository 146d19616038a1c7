//! Which solid colliders touch: their begin and end events, and reading their contacts.

use bytemuck::{Pod, Zeroable};
use drystone_geom::Transform;
use drystone_geom::simd::Cpu;
use drystone_shapes::contact;
use drystone_solver::{State, WORLD, make_room};
use glam::DVec3;

use super::pairs::{Pair, SENSOR, SWAPPED, TOUCHING};
use super::{ContactReading, NONE, Sim, SimEvent, Touch};

/// In a contact's tag: its pair, the pair's next contact, and then the two parts.
const PAIR: usize = 0;
pub(super) const NEXT: usize = 1;

pub(super) fn label_of(material: Option<u8>) -> u32 {
    material.map_or(NONE, u32::from)
}

/// A reported touch or overlap that has no pair just now.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct HeldTouch {
    pub touch: Touch,
    /// 1 or 0.
    pub sensor: u32,
}

impl HeldTouch {
    pub fn of(pair: &Pair) -> Self {
        let [a, b] = pair.colliders;
        let colliders = if pair.flags & SWAPPED == 0 { [a, b] } else { [b, a] };
        Self { touch: Touch { colliders, parts: pair.parts }, sensor: pair.flags & SENSOR }
    }

    fn end(&self) -> SimEvent {
        let [sensor, other] = self.touch.colliders;
        if self.sensor != 0 { SimEvent::Exit { sensor, other } } else { SimEvent::End(self.touch) }
    }
}

impl Sim {
    /// `visit` may remove the contact that it is given.
    #[inline]
    pub(super) fn for_each_contact_from(&mut self, mut contact: u32, mut visit: impl FnMut(&mut State, u32)) {
        let state = &mut self.live.solver.state;
        while contact != 0 {
            let next = state.contacts.get(contact).tag[NEXT];
            visit(state, std::mem::replace(&mut contact, next));
        }
    }

    #[inline]
    fn contacts_of(&self, pair: &Pair) -> impl Iterator<Item = u32> {
        let next = |&contact: &u32| Some(self.live.solver.state.contacts.get(contact).tag[NEXT]);
        std::iter::successors(Some(pair.first_contact), next).take_while(|&contact| contact != 0)
    }

    /// Removes a pair, and reports the end of its touch.
    pub(super) fn end_pair(&mut self, id: u32) {
        self.end_touch(id);
        self.drop_pair(id);
    }

    pub(super) fn end_touch(&mut self, id: u32) {
        let pair = self.live.pairs.get_mut(id);
        if pair.flags & TOUCHING != 0 {
            self.events.push(HeldTouch::of(pair).end());
            pair.flags &= !(TOUCHING | SWAPPED);
        }
    }

    /// Reports the touches that began and ended in this step.
    pub(super) fn report_touches(&mut self, time_step: f32) {
        make_room(&mut self.events, self.live.solver.outcome().flipped.len());
        for index in 0..self.live.solver.outcome().flipped.len() {
            let (id, normal_speed) = self.live.solver.outcome().flipped[index];
            let contacts = &self.live.solver.state.contacts;
            let (contact, pair_id) = (contacts.get(id), contacts.get(id).tag[PAIR]);
            let pair = self.live.pairs.get(pair_id);
            if !contact.is_touching() {
                self.scratch.doubtful.push(pair_id);
            } else if pair.flags & TOUCHING == 0 {
                let parts = [contact.tag[2], contact.tag[3]];
                self.events.push(SimEvent::Begin {
                    touch: Touch { colliders: pair.colliders, parts },
                    point: self.motion().center(pair.slots[1]) + contact.center().as_dvec3(),
                    normal: contact.normal,
                    approach_speed: if normal_speed < 0.0 { -normal_speed } else { 0.0 },
                    impulse: self.contacts_of(pair).map(|id| contacts.normal_force(id)).sum::<f32>() * time_step,
                    material: u8::try_from(contact.label).ok(),
                });
                let pair = self.live.pairs.get_mut(pair_id);
                (pair.flags, pair.parts) = (pair.flags | TOUCHING, parts);
            }
        }
        for index in 0..self.scratch.doubtful.len() {
            let (id, contacts) = (self.scratch.doubtful[index], &self.live.solver.state.contacts);
            if !self.contacts_of(self.live.pairs.get(id)).any(|contact| contacts.get(contact).is_touching()) {
                self.end_touch(id);
            }
        }
        self.scratch.doubtful.clear();
    }

    /// Drops a body's pairs without ending their touches, which the pairs of its new kind may take up.
    pub(super) fn hold_touches(&mut self, body: u32) {
        let hold = |sim: &mut Self, id: u32| {
            let pair = sim.live.pairs.get(id);
            if pair.flags & TOUCHING != 0 {
                sim.live.held.push(HeldTouch::of(pair));
            }
            sim.drop_pair(id);
        };
        match self.slot(body) {
            WORLD => self.for_each_collider(body, |sim, collider| sim.for_each_pair_of(collider, hold)),
            slot => self.for_each_pair_of_slot(slot, |sim, pair, _| hold(sim, pair)),
        }
    }

    pub(super) fn end_held_touches(&mut self, collider: u32) {
        let ended = self.live.held.extract_if(.., |held| held.touch.colliders.contains(&collider));
        self.events.extend(ended.map(|held| held.end()));
    }

    /// Hands each held touch to its new pair, or ends it. A body that was made static inside a static sensor has
    /// no pair and has not left, so that overlap stays held.
    pub(super) fn settle_held_touches(&mut self, cpu: Cpu) {
        if std::mem::take(&mut self.live.held_changed) == 0 {
            return;
        }
        let mut all = std::mem::take(&mut self.live.held);
        all.retain(|held| {
            let colliders = held.touch.colliders;
            match self.live.pairs.find(colliders).map(|id| (id, self.live.pairs.get_mut(id))) {
                Some((id, pair))
                    if pair.flags & SENSOR == held.sensor && (held.sensor == 0 || pair.colliders == colliders) =>
                {
                    pair.flags |= TOUCHING | if pair.colliders == colliders { 0 } else { SWAPPED };
                    pair.parts = held.touch.parts;
                    self.live.pairs.overlapping.set(id, held.sensor != 0);
                    return false;
                }
                Some(_) => {}
                None => {
                    if held.sensor != 0 && self.is_frozen_inside(colliders, cpu) {
                        return true;
                    }
                }
            }
            self.events.push(held.end());
            false
        });
        self.live.held = all;
    }

    fn is_frozen_inside(&mut self, colliders: [u32; 2], cpu: Cpu) -> bool {
        let mut job = std::mem::take(&mut self.scratch.lone_job);
        let [sensor, other] = colliders.map(|collider| self.entry(collider));
        let placed = Transform::from(self.pose_of(sensor).to_local(&self.pose_of(other)));
        let inside = (sensor.slot, other.slot, sensor.params.sensor, other.params.sensor)
            == (WORLD, WORLD, true, false)
            && sensor.params.filter.accepts(&other.params.filter)
            && self.live.exclusions.get([sensor.body(), other.body()]) == 0
            && contact::overlaps(&sensor.params.shape, &other.params.shape, &placed, job.shape_scratch(cpu));
        self.scratch.lone_job = job;
        inside
    }

    /// Visits the contacts that touch: those of one body, or all.
    pub fn for_each_contact(&self, body: Option<u32>, mut visit: impl FnMut(&ContactReading)) {
        let mut read = |pair: &Pair| {
            let contacts = &self.live.solver.state.contacts;
            for id in self.contacts_of(pair).filter(|&id| contacts.get(id).is_touching()) {
                let contact = contacts.get(id);
                let mut reading = ContactReading {
                    touch: Touch { colliders: pair.colliders, parts: [contact.tag[2], contact.tag[3]] },
                    material: u8::try_from(contact.label).ok(),
                    normal: contact.normal,
                    point_count: 0,
                    points: [DVec3::ZERO; 4],
                    separations: [0.0; 4],
                    force: contacts.force(id),
                };
                for (index, (point, separation)) in self.live.solver.state.contact_points(id).enumerate() {
                    reading.points[index] = self.motion().center(pair.slots[1]) + point.as_dvec3();
                    (reading.separations[index], reading.point_count) = (separation, index + 1);
                }
                visit(&reading);
            }
        };
        let Some(body) = body else { return self.live.pairs.records.iter().for_each(read) };
        let mut collider = self.bodies[body as usize].first_collider;
        while collider != NONE {
            let mut cursor = self.pair_list(collider);
            while let Some((id, _)) = cursor.next(&self.live.pairs.chains) {
                read(self.live.pairs.get(id));
            }
            // The colliders of a body that can move share one list.
            collider = if self.slot(body) == WORLD { self.entry(collider).next } else { NONE };
        }
    }
}
