//! Continuous collision detection: finds a fast body's time of impact, and takes back the rest of its step.
//!
//! Speculative contacts cover the motion that a body's velocity foretells. This catches the rest: a body that was hit
//! or turned aside during the step, one that spins, and one that is very thin for its speed.
//!
//! A hit on a hooked collider counts only if the hook keeps the contact that the two have at the time of impact.

use drystone_broadphase::Activities;
use drystone_geom::math::{self, Bounded};
use drystone_geom::simd::Cpu;
use drystone_geom::{Aabb, Transform};
use drystone_shapes::contact::{self, CollideScratch, PairQuery, Sweep};
use drystone_solver::WORLD;
use drystone_tasks::Team;
use glam::{DVec3, Vec3};

use super::bounds::chord;
use super::colliders::ColliderEntry;
use super::examine::{NarrowJob, combined_surface, offer};
use super::packed_box::PackedBox;
use super::{Hook, NONE, Sim, StepSettings, WorldPose, movers};
use crate::tolerances::{
    MAX_LENGTH, MAX_SWEEP_TURN, MIN_MARGIN, SWEEP_ALWAYS_FACTOR, SWEEP_FRACTION, SWEEP_VELOCITY_INTERVAL,
};

/// The most pieces that a path past a turning target is swept in.
const MOST_PIECES: u32 = 20;
const SLOTS_PER_JOB: usize = 4;

#[derive(Default)]
pub(super) struct ContinuousScratch {
    /// The slots to sweep.
    fast: Vec<u32>,
    jobs: Vec<SweepJob>,
}

#[derive(Default)]
struct SweepJob {
    memory: NarrowJob,
    /// Each slot's earliest hit that the hook has no say in, and all of those that it has.
    hits: Vec<(u32, SweepHit)>,
    /// A slot, the hit that stops it, and the pose of its centre of mass there.
    stopped: Vec<(u32, SweepHit, WorldPose)>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct SweepHit {
    time: f32,
    target: u32,
    /// The swept body's collider.
    collider: u32,
}

impl Sim {
    /// Uses up the clearance of the bodies that moved, and lists the fast ones to sweep.
    pub(super) fn measure_moves(&mut self, slots: &[u32], team: Team) {
        let bodies = self.flat.solver.bodies();
        let fast = &mut self.scratch.continuous.fast;
        movers::filter_map(team, (&mut self.flat.moving_bodies, slots), fast, |slot, mover| {
            let shift = (bodies.center(slot) - mover.previous_center).as_vec3();
            let swing = chord(mover.previous_rotation, bodies.rotation(slot)) * mover.reach;
            let (distance, limit) = (shift.length() + swing, SWEEP_FRACTION * mover.thickness);
            mover.clearance -= distance;
            let is_risky = || {
                let strayed = shift.distance(mover.expected_travel);
                // The broad phase found nothing on the path that was foretold. Only a bullet minds where others strayed.
                let is_clear = (mover.first_pair, mover.bullet) == (0, 0)
                    && strayed + (swing - mover.expected_turn.length() * mover.reach).at_least(0.0) < MIN_MARGIN;
                !is_clear && (distance > SWEEP_ALWAYS_FACTOR * mover.thickness || strayed + swing > limit)
            };
            (distance > limit && is_risky() && bodies.is_dynamic(slot)).then_some(slot)
        });
    }

    /// Every body is swept against where the solver left the others, so the order does not matter.
    pub(super) fn stop_at_impacts(&mut self, settings: &StepSettings, cpu: Cpu, team: Team, mut hook: Option<Hook>) {
        let mut all_jobs = std::mem::take(&mut self.scratch.continuous.jobs);
        let fast = &self.scratch.continuous.fast;
        let count = fast.len().div_ceil(SLOTS_PER_JOB).min(if team.size() > 1 { 8 * team.size() } else { 1 });
        all_jobs.resize_with(all_jobs.len().max(count), SweepJob::default);
        let has_hook = hook.is_some();
        team.for_each(&mut all_jobs[..count], |index, job| {
            for &slot in fast.chunks(SLOTS_PER_JOB).skip(index).step_by(count).flatten() {
                self.find_hits(slot, has_hook, cpu, job);
            }
        });
        let Some((SweepJob { memory, hits, stopped }, others)) = all_jobs.split_first_mut() else { return };
        others.iter_mut().for_each(|job| hits.append(&mut job.hits));
        // The hook runs on this thread, in an order that does not depend on the number of jobs.
        hits.sort_unstable_by_key(|&(slot, hit)| (slot, hit.time.to_bits(), hit.target, hit.collider));
        for of_slot in hits.chunk_by(|a, b| a.0 == b.0) {
            let first = of_slot.iter().find(|(_, hit)| match &mut hook {
                Some(hook) if self.is_hooked(hit) => self.hook_keeps(hit, (settings, cpu), memory, hook),
                _ => true,
            });
            stopped.extend(first.map(|&(slot, hit)| (slot, hit, self.pose_at_impact(slot, hit))));
        }
        hits.clear();
        for (slot, hit, pose) in stopped.drain(..) {
            self.flat.solver.rewind(slot, pose.position, pose.rotation);
            self.flat.moving_bodies[slot as usize].clearance = 0.0;
            // One that cannot move at all is too fast for its contacts, and gravity would only add to that.
            if hit.time == 0.0 && self.entry(hit.target).slot == WORLD {
                let (linear, angular) = self.motion().velocity(slot);
                self.flat.solver.set_velocity(slot, 0.5 * linear, 0.5 * angular);
            }
        }
        self.scratch.continuous.jobs = all_jobs;
    }

    /// The poses of a slot's centre of mass before and after this step.
    fn center_path(&self, slot: u32) -> [WorldPose; 2] {
        let now = WorldPose { position: self.motion().center(slot), rotation: self.motion().rotation(slot) };
        match &self.flat.moving_bodies[slot as usize] {
            mover if slot != WORLD && mover.moved_in == self.flat.steps => {
                [WorldPose { position: mover.previous_center, rotation: mover.previous_rotation }, now]
            }
            _ => [now; 2],
        }
    }

    fn collider_path(&self, entry: &ColliderEntry) -> [WorldPose; 2] {
        if entry.slot == WORLD {
            [self.pose_of(entry); 2]
        } else {
            let [start, end] = self.center_path(entry.slot);
            [entry.placed(start), entry.placed(end)]
        }
    }

    /// How one collider moved in this step, seen from another.
    pub(super) fn sweep_against(&self, target: &ColliderEntry, mover: &ColliderEntry) -> Sweep {
        let (frames, path) = (self.collider_path(target), self.collider_path(mover));
        Sweep { start: frames[0].to_local(&path[0]), end: frames[1].to_local(&path[1]), pivot: mover.pivot() }
    }

    /// The same for a part of the step.
    fn sweep_between(&self, target: &ColliderEntry, mover: &ColliderEntry, times: [f32; 2]) -> Sweep {
        let [start, end] = times.map(|time| self.pose_during(target, time).to_local(&self.pose_during(mover, time)));
        Sweep { start, end, pivot: mover.pivot() }
    }

    fn pose_during(&self, entry: &ColliderEntry, time: f32) -> WorldPose {
        match entry.slot {
            WORLD => self.pose_of(entry),
            slot => entry.placed(between(self.center_path(slot), time)),
        }
    }

    fn time_of_impact(
        &self,
        target: &ColliderEntry,
        mover: &ColliderEntry,
        scratch: &mut CollideScratch,
    ) -> Option<f32> {
        let mut hit = |sweep| contact::time_of_impact(&target.params.shape, &mover.params.shape, &sweep, scratch);
        let [start, end] = self.center_path(target.slot);
        let pieces = ((chord(start.rotation, end.rotation) / MAX_SWEEP_TURN) as u32).min(MOST_PIECES - 1) + 1;
        if pieces == 1 {
            return hit(self.sweep_against(target, mover));
        }
        (0..pieces).find_map(|piece| {
            let time = |fraction: f32| (piece as f32 + fraction) / pieces as f32;
            hit(self.sweep_between(target, mover, [time(0.0), time(1.0)])).map(time)
        })
    }

    fn find_hits(&self, slot: u32, has_hook: bool, cpu: Cpu, job: &mut SweepJob) {
        let (scratch, hits) = (job.memory.shape_scratch(cpu), &mut job.hits);
        let (mover, mut first) = (&self.flat.moving_bodies[slot as usize], None::<SweepHit>);
        let mut try_target = |target: u32, collider: u32| {
            let entry = self.entry(collider);
            let time = self.time_of_impact(self.entry(target), entry, scratch);
            match time.filter(|&time| time < 1.0).map(|time| SweepHit { time, target, collider }) {
                Some(hit) if has_hook && self.is_hooked(&hit) => hits.push((slot, hit)),
                Some(hit) => first = Some(first.filter(|&first| first < hit).unwrap_or(hit)),
                None => {}
            }
        };

        // Looking among the awake boxes costs a pass over them all, so it is done only if there may be a target there.
        let mut among = Activities::STATIC | Activities::ASLEEP;
        if mover.bullet != 0 || self.flat.solver.outcome().awake_kinematic_bodies > 0 {
            among = among | Activities::AWAKE;
        }
        let mut collider = mover.first_collider;
        while collider != NONE {
            let entry = self.entry(collider);
            if !entry.params.sensor {
                self.broad_phase.for_each_overlap(&self.path_bounds(entry), among, |target| {
                    let other = self.entry(target);
                    let stops = (mover.bullet != 0 || !self.motion().is_dynamic(other.slot))
                        && !other.params.sensor
                        && other.params.filter.accepts(&entry.params.filter)
                        && !self.are_excluded(mover.body, other.body())
                        && !self.is_passenger_of(other.body(), mover.body);
                    if stops {
                        try_target(target, collider);
                    }
                });
            }
            collider = entry.next;
        }
        hits.extend(first.map(|hit| (slot, hit)));
    }

    fn is_hooked(&self, hit: &SweepHit) -> bool {
        self.collider(hit.target).hooked || self.collider(hit.collider).hooked
    }

    /// Whether the hook keeps a contact that is closing at the time of impact. It is shown the sweep's velocity.
    #[cold]
    fn hook_keeps(&self, hit: &SweepHit, step: (&StepSettings, Cpu), memory: &mut NarrowJob, hook: &mut Hook) -> bool {
        let ((settings, cpu), entries) = (step, [self.entry(hit.target), self.entry(hit.collider)]);
        let Sweep { start, end, pivot } =
            self.sweep_between(entries[0], entries[1], [hit.time, hit.time + SWEEP_VELOCITY_INTERVAL]);
        let center = start.transform_point(pivot);
        let travel = (end.transform_point(pivot) - center) / SWEEP_VELOCITY_INTERVAL;
        let turn =
            math::to_rotation_vector(math::compose(end.rotation, start.rotation.conjugate())) / SWEEP_VELOCITY_INTERVAL;
        let margin = entries[0].margin.at_most(entries[1].margin);
        let query = PairQuery { second: start.into(), margin, pivot: center, ..PairQuery::default() };
        let (moving, frame) = (PairQuery { travel, turn, ..query }, self.pose_during(entries[0], hit.time));
        let to_world = Transform { basis: math::rotation_matrix(frame.rotation), origin: Vec3::ZERO };
        let velocity = |point: DVec3| {
            let arm = to_world.inverse_vector((point - frame.position).as_vec3()) - center;
            to_world.vector(travel + turn.cross(arm)) / settings.time_step
        };
        memory.collide(entries.map(|entry| &entry.params.shape), &query, cpu).iter_mut().any(|patch| {
            // A shape that has dug in may be turning its points out while its middle goes through.
            let is_closing = travel.dot(patch.manifold.normal) < 0.0
                || contact::closing_time(patch, &moving, entries[1].thickness).is_some();
            patch.manifold = patch.manifold.transformed(&to_world);
            let mut surface = combined_surface(entries, patch, settings);
            surface.velocity = self.surface_velocity(hit.target) - self.surface_velocity(hit.collider);
            is_closing && offer([hit.target, hit.collider], patch, frame.position, velocity, &mut surface, hook)
        })
    }

    fn path_bounds(&self, entry: &ColliderEntry) -> Aabb {
        let [start, end] = self.collider_path(entry);
        let at = |pose: WorldPose| Aabb::from(PackedBox::around(entry, pose.rotation).translated(pose.position));
        // Between its ends, a point that turns bulges out from the straight line by less than this.
        let turn = chord(start.rotation, end.rotation);
        at(start).union(&at(end)).grown(0.25 * turn * turn * entry.reach.at_most(MAX_LENGTH))
    }

    /// A body that hit a kinematic one goes along with it for the rest of the step. A dynamic one may itself be stopped.
    fn pose_at_impact(&self, slot: u32, hit: SweepHit) -> WorldPose {
        let (path, target) = (self.center_path(slot), self.entry(hit.target));
        if target.slot == WORLD || self.motion().is_dynamic(target.slot) {
            return between(path, hit.time);
        }
        let frames = self.center_path(target.slot);
        let pose = frames[1].then(between(frames, hit.time).to_local(&between(path, hit.time)));
        WorldPose { rotation: math::normalize(pose.rotation), ..pose }
    }
}

fn between([start, end]: [WorldPose; 2], fraction: f32) -> WorldPose {
    WorldPose {
        position: start.position.lerp(end.position, fraction.into()),
        rotation: math::blend(start.rotation, end.rotation, fraction),
    }
}
