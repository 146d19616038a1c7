//! Sleep and waking. Both spread along contacts and joints, so sleeping islands need no record of their own.

use drystone_broadphase::{Activities, Activity};
use drystone_geom::{Aabb, Pose, Transform};
use drystone_solver::WORLD;
use glam::Vec3;

use super::chain::Cursor;
use super::pairs::{EXAMINED, SENSOR};
use super::{NONE, Sim, SimEvent};

impl Sim {
    /// A static body is not.
    #[inline]
    pub fn is_asleep(&self, body: u32) -> bool {
        let slot = self.slot(body);
        slot != WORLD && !self.motion().awake().contains(slot)
    }

    /// Wakes a body with its island, and for a kinematic one the islands on it. Their wait for sleep starts afresh.
    pub fn wake(&mut self, body: u32) {
        let slot = self.slot(body);
        if slot != WORLD {
            self.live.solver.state.bodies.disturb(slot);
            self.scratch.struck.push(slot);
            // Where sleeping is off, a kinematic body at rest is awake, and what is on it may have been put to sleep.
            if !self.motion().is_dynamic(slot) && self.motion().velocity(slot) == (Vec3::ZERO, Vec3::ZERO) {
                self.push_linked(slot);
            }
            self.wake_struck();
            // Outside a step, the pairs that need examining are found by their drifts.
            self.scratch.stale.clear();
        }
    }

    pub(super) fn wake_if_dynamic(&mut self, slot: u32) {
        if self.motion().is_dynamic(slot) {
            self.wake(self.live.movers[slot as usize].body);
        }
    }

    pub fn wake_all(&mut self) {
        for slot in 1..self.live.movers.len() as u32 {
            if self.live.movers[slot as usize].body != NONE {
                self.wake_if_dynamic(slot);
            }
        }
    }

    /// Wakes the slots in `scratch.struck` and all that they hold up, and adds their unexamined pairs to the stale ones.
    pub(super) fn wake_struck(&mut self) {
        while let Some(slot) = self.scratch.struck.pop() {
            if !self.motion().awake().contains(slot) {
                self.set_awake(slot, true);
                self.push_linked(slot);
            }
        }
    }

    /// Adds the dynamic bodies that a slot has contacts or joints with to `scratch.struck`.
    fn push_linked(&mut self, slot: u32) {
        let mut struck = std::mem::take(&mut self.scratch.struck);
        self.for_each_linked(slot, |other| struck.extend(self.motion().is_dynamic(other).then_some(other)));
        self.scratch.struck = struck;
    }

    fn for_each_linked(&self, slot: u32, mut visit: impl FnMut(u32)) {
        let mover = &self.live.movers[slot as usize];
        let mut cursor = Cursor(mover.first_pair);
        while let Some((id, side)) = cursor.next(&self.live.pairs.chains) {
            let pair = self.live.pairs.get(id);
            if pair.first_contact != 0 {
                visit(pair.slots[1 - side]);
            }
        }
        self.for_each_jointed_slot(mover.body, visit);
    }

    /// Changes one body, with its proxies, pairs and constraints.
    fn set_awake(&mut self, slot: u32, awake: bool) {
        let (body, dynamic) = (self.live.movers[slot as usize].body, self.motion().is_dynamic(slot));
        self.live.solver.state.set_body_awake(slot, awake);
        if !awake {
            self.live.unswept.set(slot, false);
            self.forget_target(slot);
        }
        let activity = if awake { Activity::Awake } else { Activity::Asleep };
        self.for_each_collider(body, |sim, collider| sim.broad_phase.set_activity(collider, activity));
        self.for_each_pair_of_slot(slot, |sim, id, side| {
            let pair = *sim.live.pairs.get(id);
            if pair.flags & SENSOR != 0 {
                sim.live.pairs.sensing.set(id, true);
                return;
            }
            let active = awake || sim.motion().awake().contains(pair.slots[1 - side]);
            if sim.live.pairs.awake.set(id, active) && active && pair.flags & EXAMINED == 0 {
                sim.scratch.stale.push(id);
            }
            if side == 1 {
                sim.for_each_contact_from(pair.first_contact, |state, contact| state.set_contact_awake(contact, awake));
            }
        });
        if dynamic {
            self.set_joints_awake(body, awake);
            self.events.push(if awake { SimEvent::Wake(body) } else { SimEvent::Sleep(body) });
        }
    }

    /// Puts a body to sleep at once, with its island.
    pub fn sleep(&mut self, body: u32) {
        self.scratch.struck.push(self.slot(body));
        while let Some(slot) = self.scratch.struck.pop() {
            if self.motion().awake().contains(slot) {
                self.set_awake(slot, false);
                if self.motion().is_dynamic(slot) {
                    self.push_linked(slot);
                    self.live.restless.set(slot, true);
                }
            }
        }
    }

    /// Wakes the bodies that were put to sleep on a kinematic body that moves.
    pub(super) fn wake_restless(&mut self) {
        let mut slots = std::mem::take(&mut self.scratch.ids);
        self.live.restless.list_into(&mut slots);
        for &slot in &slots {
            let mut carried = false;
            self.for_each_linked(slot, |other| carried |= self.motion().velocity(other) != (Vec3::ZERO, Vec3::ZERO));
            self.live.restless.set(slot, false);
            if carried {
                self.wake_if_dynamic(slot);
            }
        }
        self.scratch.ids = slots;
    }

    /// Puts to sleep the islands that have been still for long enough, and the kinematic bodies that have stopped.
    pub(super) fn fall_asleep(&mut self) {
        let mut slots = std::mem::take(&mut self.scratch.ids);
        slots.clear();
        self.live.solver.find_sleepers(&mut slots);
        slots.iter().for_each(|&slot| self.set_awake(slot, false));
        self.scratch.ids = slots;
    }

    pub(super) fn wake_around_body(&mut self, body: u32) {
        self.for_each_collider(body, |sim, collider| sim.wake_around(collider, None));
        if !self.motion().is_dynamic(self.slot(body)) {
            let mut struck = std::mem::take(&mut self.scratch.struck);
            self.for_each_jointed_slot(body, |slot| struck.extend(self.motion().is_dynamic(slot).then_some(slot)));
            self.scratch.struck = struck;
            self.wake_struck();
        }
    }

    /// Wakes the sleepers that a collider may hold up, within a region of its shape if one is given.
    pub(super) fn wake_around(&mut self, collider: u32, region: Option<Aabb>) {
        let entry = self.entry(collider);
        if entry.params.sensor {
            return;
        }
        let bounds = region.map_or(self.broad_phase.bounds(collider), |region| {
            let pose = self.pose_of(entry);
            region.transformed(&Transform::from(Pose::new(Vec3::ZERO, pose.rotation))).translated_f64(pose.position)
        });
        let filter = entry.params.filter;
        let mut struck = std::mem::take(&mut self.scratch.struck);
        self.broad_phase.for_each_overlap(&bounds, Activities::ASLEEP, |other| {
            let (entry, pair) =
                (self.entry(other), self.live.pairs.find([collider, other]).map(|id| self.live.pairs.get(id)));
            let known_apart = pair.is_some_and(|pair| pair.flags & EXAMINED != 0 && pair.first_contact == 0);
            let collides = !entry.params.sensor
                && filter.accepts(&entry.params.filter)
                && self.live.exclusions.get([filter.owner, entry.body()]) == 0;
            if collides && !known_apart && self.motion().is_dynamic(entry.slot) {
                struck.push(entry.slot);
            }
        });
        struck.sort_unstable();
        self.scratch.struck = struck;
        self.wake_struck();
    }
}
