//! Which solid colliders touch: their begin and end events, and reading their contacts.

use bytemuck::{Pod, Zeroable};
use drystone_geom::simd::{Cpu, prefetch};
use drystone_solver::{Contact, PlainState, Solver, WORLD, make_room};
use drystone_tasks::Team;
use glam::DVec3;

use super::pairs::{Pair, Pairs, SENSOR, SWAPPED, TOUCHING};
use super::report::TriangleId;
use super::{ContactReading, Impact, NONE, Sim, SimEvent, StepSettings, Touch};

impl Touch {
    /// What meets in one of a pair's contacts.
    pub(super) fn of(pair: &Pair, contact: &Contact) -> Self {
        Self { colliders: pair.colliders, parts: contact.tag.parts, triangle: TriangleId(contact.label) }
    }
}

/// How many events ahead of the one that is reported their records are fetched.
const LOOK_AHEAD: usize = 4;
const TOUCHES_PER_JOB: usize = 128;
const MOST_JOBS: usize = 32;

/// A reported touch or overlap that has no pair just now, because a body changed its kind or the world was loaded.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct OrphanTouch {
    touch: Touch,
    /// 1 or 0.
    sensor: u32,
}

#[derive(Default, PlainState)]
pub(super) struct OrphanTouches {
    list: Vec<OrphanTouch>,
    /// 1 if an edit may have given one a pair or ended it.
    needs_check: u32,
}

impl OrphanTouches {
    /// Has the next step look at them again.
    pub fn recheck(&mut self) {
        self.needs_check = 1;
    }

    /// Each sensor with the collider that is inside it.
    pub fn overlaps(&self) -> impl Iterator<Item = [u32; 2]> {
        self.list.iter().filter(|orphan| orphan.sensor != 0).map(|orphan| orphan.touch.colliders)
    }
}

#[derive(Default)]
pub(super) struct TouchScratch {
    maybe_ended: Vec<u32>,
    jobs: Vec<TouchJob>,
}

/// What a run of changed touches leaves to do.
#[derive(Default)]
#[repr(align(128))] // Threads write to jobs that lie side by side.
struct TouchJob {
    /// Each after its pair.
    begins: Vec<(u32, Impact)>,
    maybe_ended: Vec<u32>,
}

impl TouchScratch {
    /// Has this step find out whether these pairs still touch.
    pub fn recheck(&mut self, pairs: impl IntoIterator<Item = u32>) {
        self.maybe_ended.extend(pairs);
    }
}

impl OrphanTouch {
    fn of(pairs: &Pairs, id: u32) -> Self {
        let (pair, triangle) = (pairs.get(id), pairs.begin_triangle(id));
        let [a, b] = pair.colliders;
        let colliders = if pair.flags & SWAPPED == 0 { [a, b] } else { [b, a] };
        Self { touch: Touch { colliders, parts: pair.parts, triangle }, sensor: pair.flags & SENSOR }
    }

    fn end(&self) -> SimEvent {
        let [sensor, other] = self.touch.colliders;
        if self.sensor != 0 { SimEvent::Exit { sensor, other } } else { SimEvent::End(self.touch) }
    }
}

impl Sim {
    /// `visit` may remove the contact that it is given.
    #[inline]
    pub(super) fn for_each_contact_from(&mut self, mut contact: u32, mut visit: impl FnMut(&mut Solver, u32)) {
        let solver = &mut self.flat.solver;
        while contact != 0 {
            let next = solver.contacts().get(contact).tag.next;
            visit(solver, std::mem::replace(&mut contact, next));
        }
    }

    #[inline]
    pub(super) fn contacts_of(&self, pair: &Pair) -> impl Iterator<Item = u32> {
        let next = |&contact: &u32| Some(self.flat.solver.contacts().get(contact).tag.next);
        std::iter::successors(Some(pair.first_contact), next).take_while(|&contact| contact != 0)
    }

    /// The index of the material of the triangle that is touched, if it has one.
    pub(super) fn material_of(&self, touch: &Touch) -> Option<u8> {
        let triangle = touch.triangle.get()?;
        self.collider(touch.colliders[0]).shape.triangle_material(touch.parts[0], triangle)
    }

    /// Removes a pair, and reports the end of its touch.
    pub(super) fn end_pair(&mut self, id: u32) {
        self.end_touch(id);
        self.drop_pair(id);
    }

    pub(super) fn end_touch(&mut self, id: u32) {
        let pairs = &mut self.flat.pairs;
        if pairs.get(id).flags & TOUCHING != 0 {
            self.events.push(OrphanTouch::of(pairs, id).end());
            pairs.get_mut(id).flags &= !(TOUCHING | SWAPPED);
        }
    }

    /// Reports the touches that began in this step, and notes those that may have ended.
    pub(super) fn report_begins(&mut self, settings: &StepSettings, team: Team) {
        let (count, mut jobs) =
            (self.flat.solver.outcome().touch_changed.len(), std::mem::take(&mut self.scratch.touches.jobs));
        make_room(&mut self.events, count);
        let most_jobs = if team.size() > 1 { MOST_JOBS } else { 1 };
        jobs.resize_with(jobs.len().max(most_jobs), TouchJob::default);
        for first in (0..count).step_by(most_jobs * TOUCHES_PER_JOB) {
            let jobs = &mut jobs[..(count - first).div_ceil(TOUCHES_PER_JOB).min(most_jobs)];
            team.for_each(jobs, |index, job| {
                let start = first + index * TOUCHES_PER_JOB;
                (start..count.min(start + TOUCHES_PER_JOB))
                    .for_each(|index| self.describe_change(index, settings, job));
            });
            for TouchJob { begins, maybe_ended } in jobs {
                self.scratch.touches.maybe_ended.append(maybe_ended);
                for (id, impact) in begins.drain(..) {
                    // Of a pair's contacts that begin together, the first is reported.
                    if self.flat.pairs.get(id).flags & TOUCHING == 0 {
                        self.events.push(SimEvent::Begin(impact));
                        self.flat.pairs.get_mut(id).flags |= TOUCHING;
                        self.flat.pairs.remember_begin(id, &impact.touch);
                    }
                }
            }
        }
        self.scratch.touches.jobs = jobs;
    }

    #[inline]
    fn describe_change(&self, index: usize, settings: &StepSettings, job: &mut TouchJob) {
        self.prefetch_touches(index);
        let ((id, normal_speed), contacts) =
            (self.flat.solver.outcome().touch_changed[index], self.flat.solver.contacts());
        let (contact, pair_id) = (contacts.get(id), contacts.get(id).tag.owner);
        let pair = self.flat.pairs.get(pair_id);
        if !contact.is_touching() {
            job.maybe_ended.push(pair_id);
        } else if pair.flags & TOUCHING == 0 && job.begins.last().is_none_or(|last| last.0 != pair_id) {
            let touch = Touch::of(pair, contact);
            let force = self.contacts_of(pair).map(|id| contacts.normal_force(id)).sum::<f32>();
            let impact = Impact {
                touch,
                point: self.motion().center(pair.slots[1]) + contact.center().as_dvec3(),
                normal: contact.normal,
                approach_speed: if normal_speed < 0.0 { -normal_speed } else { 0.0 },
                impulse: force * settings.time_step + self.impulse_to_come(pair, contact.normal, settings),
                material: self.material_of(&touch),
            };
            job.begins.push((pair_id, impact));
        }
    }

    /// Starts fetching the contact of a changed touch well after `index`, and the pair and the bodies of a nearer one.
    #[inline(always)]
    fn prefetch_touches(&self, index: usize) {
        let (changed, contacts) = (&self.flat.solver.outcome().touch_changed, self.flat.solver.contacts());
        if let Some(&(id, _)) = changed.get(index + 2 * LOOK_AHEAD) {
            contacts.prefetch(id);
        }
        if let Some(&(id, _)) = changed.get(index + LOOK_AHEAD).filter(|(id, _)| contacts.get(*id).is_touching()) {
            prefetch(self.flat.pairs.get(contacts.get(id).tag.owner));
            contacts.bodies(id).into_iter().for_each(|slot| self.motion().prefetch(slot));
        }
    }

    /// Reports the touches that ended in this step.
    pub(super) fn report_ends(&mut self) {
        for index in 0..self.scratch.touches.maybe_ended.len() {
            if let Some(&later) = self.scratch.touches.maybe_ended.get(index + 2 * LOOK_AHEAD) {
                prefetch(self.flat.pairs.get(later));
            }
            let (id, contacts) = (self.scratch.touches.maybe_ended[index], self.flat.solver.contacts());
            if !self.contacts_of(self.flat.pairs.get(id)).any(|contact| contacts.get(contact).is_touching()) {
                self.end_touch(id);
            }
        }
        self.scratch.touches.maybe_ended.clear();
    }

    /// Drops a body's pairs without ending their touches, which the pairs of its new kind may take up.
    pub(super) fn orphan_touches(&mut self, body: u32) {
        let hold = |sim: &mut Self, id: u32| {
            let pair = sim.flat.pairs.get(id);
            if pair.flags & TOUCHING != 0 {
                sim.flat.orphans.list.push(OrphanTouch::of(&sim.flat.pairs, id));
            }
            sim.drop_pair(id);
        };
        match self.slot(body) {
            WORLD => self.for_each_collider(body, |sim, collider| sim.for_each_pair_of(collider, hold)),
            slot => self.for_each_pair_of_slot(slot, |sim, pair, _| hold(sim, pair)),
        }
    }

    pub(super) fn end_orphan_touches(&mut self, collider: u32) {
        let ended = self.flat.orphans.list.extract_if(.., |orphan| orphan.touch.colliders.contains(&collider));
        self.events.extend(ended.map(|orphan| orphan.end()));
    }

    /// Hands each orphan to its new pair, or ends it. A body that was made static inside a static sensor has
    /// no pair and has not left, so that overlap stays an orphan.
    pub(super) fn adopt_orphan_touches(&mut self, cpu: Cpu) {
        if std::mem::take(&mut self.flat.orphans.needs_check) == 0 {
            return;
        }
        let mut all = std::mem::take(&mut self.flat.orphans.list);
        all.retain(|orphan| {
            let colliders = orphan.touch.colliders;
            match self.flat.pairs.find(colliders).map(|id| (id, self.flat.pairs.get_mut(id))) {
                Some((id, pair))
                    if pair.flags & SENSOR == orphan.sensor && (orphan.sensor == 0 || pair.colliders == colliders) =>
                {
                    pair.flags |= TOUCHING | if pair.colliders == colliders { 0 } else { SWAPPED };
                    self.flat.pairs.remember_begin(id, &orphan.touch);
                    self.flat.pairs.overlapping.set(id, orphan.sensor != 0);
                    return false;
                }
                Some(_) => {}
                None => {
                    if orphan.sensor != 0 && self.is_static_overlap(colliders, cpu) {
                        return true;
                    }
                }
            }
            self.events.push(orphan.end());
            false
        });
        self.flat.orphans.list = all;
    }

    /// The contact of two colliders, if its begin has been reported and its end has not.
    pub fn reported_touch(&self, [a, b]: [u32; 2]) -> Option<Touch> {
        let pairs = &self.flat.pairs;
        let paired = pairs.find([a, b]).filter(|&id| pairs.get(id).flags & TOUCHING != 0);
        let mut all =
            paired.map(|id| OrphanTouch::of(pairs, id)).into_iter().chain(self.flat.orphans.list.iter().copied());
        all.find(|one| one.sensor == 0 && [[a, b], [b, a]].contains(&one.touch.colliders)).map(|one| one.touch)
    }

    /// The contacts, and the overlaps of sensors, whose begin has been reported and whose end has not.
    pub fn reported_touches(&self) -> [Vec<Touch>; 2] {
        let pairs = &self.flat.pairs;
        let touching = (0..pairs.records.len() as u32).filter(|&id| pairs.get(id).flags & TOUCHING != 0);
        let touching = touching.map(|id| OrphanTouch::of(pairs, id));
        let mut touches = [Vec::new(), Vec::new()];
        for orphan in touching.chain(self.flat.orphans.list.iter().copied()) {
            touches[usize::from(orphan.sensor != 0)].push(orphan.touch);
        }
        touches
    }

    /// Takes over another simulation's reported touches, so that each goes on unbroken or gets its end.
    #[cfg(feature = "serde")]
    pub fn adopt_reported_touches(&mut self, touches: &[Vec<Touch>; 2]) {
        for (touches, sensor) in touches.iter().zip(0..) {
            self.flat.orphans.list.extend(touches.iter().map(|&touch| OrphanTouch { touch, sensor }));
        }
        self.flat.orphans.recheck();
    }

    /// Visits the contacts that touch: those of one body, or all.
    pub fn for_each_contact(&self, body: Option<u32>, mut visit: impl FnMut(&ContactReading)) {
        let mut read = |pair: &Pair| {
            let contacts = self.flat.solver.contacts();
            for id in self.contacts_of(pair).filter(|&id| contacts.get(id).is_touching()) {
                let contact = contacts.get(id);
                let touch = Touch::of(pair, contact);
                let mut reading = ContactReading {
                    touch,
                    material: self.material_of(&touch),
                    normal: contact.normal,
                    point_count: 0,
                    points: [DVec3::ZERO; 4],
                    separations: [0.0; 4],
                    force: contacts.force(id),
                };
                for (index, (point, separation)) in self.flat.solver.contact_points(id).enumerate() {
                    reading.points[index] = self.motion().center(pair.slots[1]) + point.as_dvec3();
                    (reading.separations[index], reading.point_count) = (separation, index + 1);
                }
                visit(&reading);
            }
        };
        let Some(body) = body else { return self.flat.pairs.records.iter().for_each(read) };
        let mut collider = self.first_collider(body);
        while collider != NONE {
            let mut cursor = self.pair_list(collider);
            while let Some((id, _)) = cursor.next(&self.flat.pairs.lists) {
                read(self.flat.pairs.get(id));
            }
            // The colliders of a body that can move share one list.
            collider = if self.slot(body) == WORLD { self.entry(collider).next } else { NONE };
        }
    }
}
