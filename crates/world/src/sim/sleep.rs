//! Sleep and waking. Both spread along contacts and joints, so sleeping islands need no record of their own.

use drystone_broadphase::{Activities, Activity};
use drystone_geom::{Aabb, Pose, Transform};
use drystone_solver::{IdSet, PlainState, Renumbering, WORLD};
use glam::Vec3;

use super::lists::Cursor;
use super::pairs::{EXAMINED, SENSOR};
use super::{NONE, Sim, SimEvent};

#[derive(Default, PlainState)]
pub(super) struct SleepState {
    /// The slots that the user has put to sleep since the last step. One that lies on something that moves wakes again.
    put_to_sleep: IdSet,
    /// The bits of the farthest that any vehicle's wheels have reached from its chassis, in metres.
    wheel_reach: u32,
}

impl SleepState {
    pub fn forget(&mut self, slot: u32) {
        self.put_to_sleep.set(slot, false);
    }

    pub fn renumber(&mut self, slots: &Renumbering) {
        slots.update_set(&mut self.put_to_sleep);
    }
}

#[derive(Default)]
pub(super) struct SleepScratch {
    /// The slots that a flood fill over the contacts and joints has yet to visit.
    queue: Vec<u32>,
    /// The pairs that have woken and have never been examined.
    woken_pairs: Vec<u32>,
    slots: Vec<u32>,
}

impl SleepScratch {
    /// Notes slots for [`Sim::wake_queued_in_step`].
    pub fn queue(&mut self, slots: impl IntoIterator<Item = u32>) {
        self.queue.extend(slots);
    }
}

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
            self.flat.solver.reset_sleep_timer(slot);
            self.scratch.sleep.queue.push(slot);
            // Where sleeping is off, a kinematic body at rest is awake, and what is on it may have been put to sleep.
            if !self.motion().is_dynamic(slot) && self.motion().velocity(slot) == (Vec3::ZERO, Vec3::ZERO) {
                self.queue_linked(slot);
            }
            self.wake_queued();
        }
    }

    pub(super) fn wake_if_dynamic(&mut self, slot: u32) {
        if self.motion().is_dynamic(slot) {
            self.wake(self.flat.moving_bodies[slot as usize].body);
        }
    }

    /// Starts an awake body's wait for sleep afresh.
    pub fn keep_awake(&mut self, body: u32) {
        self.flat.solver.reset_sleep_timer(self.slot(body));
    }

    /// Has edits to colliders wake the vehicles that are within this many metres of them.
    pub fn allow_for_wheels(&mut self, reach: f32) {
        // The bits of numbers that are not negative are in the numbers' order.
        self.flat.sleep.wheel_reach = self.flat.sleep.wheel_reach.max(reach.to_bits());
    }

    pub fn wake_all(&mut self) {
        for slot in 1..self.flat.moving_bodies.len() as u32 {
            if self.flat.moving_bodies[slot as usize].body != NONE {
                self.wake_if_dynamic(slot);
            }
        }
    }

    /// Wakes the queued slots and their islands, and adds to `stale` the pairs that must be examined before they are solved.
    pub(super) fn wake_queued_in_step(&mut self, stale: &mut Vec<u32>) {
        self.wake_queued();
        stale.append(&mut self.scratch.sleep.woken_pairs);
    }

    fn wake_queued(&mut self) {
        // Those of an earlier waking have been examined, or will be found stale like any other pair.
        self.scratch.sleep.woken_pairs.clear();
        while let Some(slot) = self.scratch.sleep.queue.pop() {
            if !self.motion().awake().contains(slot) {
                self.set_awake(slot, true);
                self.queue_linked(slot);
            }
        }
    }

    /// Adds the dynamic bodies that a slot has contacts or joints with to the queue.
    fn queue_linked(&mut self, slot: u32) {
        let mut queue = std::mem::take(&mut self.scratch.sleep.queue);
        self.for_each_linked(slot, |other| queue.extend(self.motion().is_dynamic(other).then_some(other)));
        self.scratch.sleep.queue = queue;
    }

    fn for_each_linked(&self, slot: u32, mut visit: impl FnMut(u32)) {
        let mover = &self.flat.moving_bodies[slot as usize];
        let mut cursor = Cursor(mover.first_pair);
        while let Some((id, side)) = cursor.next(&self.flat.pairs.lists) {
            let pair = self.flat.pairs.get(id);
            if pair.first_contact != 0 {
                visit(pair.slots[1 - side]);
            }
        }
        self.for_each_tied_slot(mover.body, visit);
    }

    /// Changes one body, with its proxies, pairs and constraints.
    fn set_awake(&mut self, slot: u32, awake: bool) {
        let (body, dynamic) = (self.flat.moving_bodies[slot as usize].body, self.motion().is_dynamic(slot));
        self.flat.solver.set_body_awake(slot, awake);
        self.toggle_in_sleepers_hash(slot);
        if !awake {
            self.flat.bounds.set_outdated(slot, false);
            self.forget_target(slot);
        }
        let activity = if awake { Activity::Awake } else { Activity::Asleep };
        self.for_each_collider(body, |sim, collider| sim.broad_phase.set_activity(collider, activity));
        self.for_each_pair_of_slot(slot, |sim, id, side| {
            let pair = *sim.flat.pairs.get(id);
            if pair.flags & SENSOR != 0 {
                sim.flat.pairs.sensing.set(id, true);
                return;
            }
            let active = awake || sim.motion().awake().contains(pair.slots[1 - side]);
            if sim.flat.pairs.awake.set(id, active) && active && pair.flags & EXAMINED == 0 {
                sim.scratch.sleep.woken_pairs.push(id);
            }
            if side == 1 {
                sim.for_each_contact_from(pair.first_contact, |solver, contact| {
                    solver.set_contact_awake(contact, awake)
                });
            }
        });
        if dynamic {
            self.set_joints_awake(body, awake);
            self.flat.solver.set_constraints_awake(body, awake);
            self.events.push(if awake { SimEvent::Wake(body) } else { SimEvent::Sleep(body) });
        }
    }

    /// Puts a body to sleep at once, with its island.
    pub fn sleep(&mut self, body: u32) {
        self.scratch.sleep.queue.push(self.slot(body));
        while let Some(slot) = self.scratch.sleep.queue.pop() {
            if self.motion().awake().contains(slot) {
                self.set_awake(slot, false);
                if self.motion().is_dynamic(slot) {
                    self.queue_linked(slot);
                    self.flat.sleep.put_to_sleep.set(slot, true);
                }
            }
        }
    }

    /// Wakes the bodies that were put to sleep on a kinematic body that moves, or on a conveyor.
    pub(super) fn wake_carried_sleepers(&mut self) {
        let mut slots = std::mem::take(&mut self.scratch.sleep.slots);
        self.flat.sleep.put_to_sleep.list_into(&mut slots);
        for &slot in &slots {
            let mut carried = self.is_conveyed(slot);
            self.for_each_linked(slot, |other| carried |= self.motion().velocity(other) != (Vec3::ZERO, Vec3::ZERO));
            self.flat.sleep.put_to_sleep.set(slot, false);
            if carried {
                self.wake_if_dynamic(slot);
            }
        }
        self.scratch.sleep.slots = slots;
    }

    /// Puts to sleep the islands that have been still for long enough, and the kinematic bodies that have stopped.
    pub(super) fn fall_asleep(&mut self) {
        let mut slots = std::mem::take(&mut self.scratch.sleep.slots);
        slots.clear();
        self.flat.solver.find_sleepers(&mut slots);
        // A load that is slow, or held against a stop, is still driven. Its island waits afresh.
        let candidates = slots.len();
        slots.retain(|&slot| {
            let is_conveyed = self.is_conveyed(slot);
            if is_conveyed {
                self.flat.solver.reset_sleep_timer(slot);
            }
            !is_conveyed
        });
        if slots.len() < candidates {
            slots.clear();
            self.flat.solver.find_sleepers(&mut slots);
        }
        slots.iter().for_each(|&slot| self.set_awake(slot, false));
        self.scratch.sleep.slots = slots;
    }

    pub(super) fn wake_around_body(&mut self, body: u32) {
        self.for_each_collider(body, |sim, collider| sim.wake_around(collider, None));
        if !self.motion().is_dynamic(self.slot(body)) {
            let mut queue = std::mem::take(&mut self.scratch.sleep.queue);
            self.for_each_tied_slot(body, |slot| queue.extend(self.motion().is_dynamic(slot).then_some(slot)));
            self.scratch.sleep.queue = queue;
            self.wake_queued();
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
        let mut queue = std::mem::take(&mut self.scratch.sleep.queue);
        self.broad_phase.for_each_overlap(&bounds, Activities::ASLEEP, |other| {
            let (entry, pair) =
                (self.entry(other), self.flat.pairs.find([collider, other]).map(|id| self.flat.pairs.get(id)));
            let known_apart = pair.is_some_and(|pair| pair.flags & EXAMINED != 0 && pair.first_contact == 0);
            let collides = !entry.params.sensor
                && filter.accepts(&entry.params.filter)
                && !self.are_excluded(filter.owner, entry.body());
            if collides && !known_apart && self.motion().is_dynamic(entry.slot) {
                queue.push(entry.slot);
            }
        });
        // A parked vehicle stands on what its chassis does not touch.
        if self.flat.sleep.wheel_reach != 0 {
            self.broad_phase.for_each_overlap(
                &bounds.grown(f32::from_bits(self.flat.sleep.wheel_reach)),
                Activities::ASLEEP,
                |other| {
                    let entry = self.entry(other);
                    if self.motion().is_dynamic(entry.slot)
                        && self.flat.solver.is_chassis(entry.body())
                        && filter.accepts(&entry.params.filter)
                    {
                        queue.push(entry.slot);
                    }
                },
            );
        }
        queue.sort_unstable();
        self.scratch.sleep.queue = queue;
        self.wake_queued();
    }
}
