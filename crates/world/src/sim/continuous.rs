//! Continuous collision: takes back the part of a body's step that went through something.
//!
//! Contacts are made ahead for the motion that a body's velocity foretells. This catches the rest: a body that was hit
//! or turned aside during the step, one that spins, and one that is very thin for its speed.

use drystone_broadphase::Activities;
use drystone_geom::math::{self, Bounded};
use drystone_geom::simd::Cpu;
use drystone_geom::{Aabb, Pose};
use drystone_shapes::contact::{self, Scratch, Sweep};
use drystone_solver::{Crew, WORLD};
use glam::{DVec3, Quat};

use super::bounds::chord;

use super::colliders::ColliderEntry;
use super::narrow::NarrowJob;

use super::{NONE, Sim, WorldPose};

/// A body is swept when it moves by more than this part of its thickness in a way that was not foretold.
const FAST: f32 = 0.5;
/// So is one that moves by this many times its thickness, since then a small error in a contact would bury it.
const HEADLONG: f32 = 4.0;
const SLOTS_PER_JOB: usize = 4;

#[derive(Default)]
pub(super) struct SweepJob {
    memory: NarrowJob,
    /// A slot, its hit, and the pose of its centre of mass there.
    stopped: Vec<(u32, Hit, WorldPose)>,
}

/// The earliest hit so far.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Hit {
    time: f32,
    target: u32,
}

impl Sim {
    /// Uses up the room of the bodies that moved, and lists the fast ones in `scratch.fast`.
    pub(super) fn measure_moves(&mut self, slots: &[u32]) {
        let bodies = &self.live.solver.state.bodies;
        self.scratch.fast.clear();
        for &slot in slots {
            let mover = &mut self.live.movers[slot as usize];
            let shift = (bodies.center(slot) - mover.previous_center).as_vec3();
            let swing = chord(mover.previous_rotation, bodies.rotation(slot)) * mover.reach;
            let (distance, limit) = (shift.length() + swing, FAST * mover.thickness);
            mover.room -= distance;
            let is_risky =
                || distance > HEADLONG * mover.thickness || shift.distance(mover.expected_travel) + swing > limit;
            if distance > limit && is_risky() && bodies.is_dynamic(slot) {
                self.scratch.fast.push(slot);
            }
        }
    }

    /// Every body is swept against where the solver left the others, so the order does not matter.
    pub(super) fn stop_at_impacts(&mut self, cpu: Cpu, crew: Crew) {
        let mut all_jobs = std::mem::take(&mut self.scratch.sweep_jobs);
        let fast = &self.scratch.fast;
        let count = fast.len().div_ceil(SLOTS_PER_JOB).min(if crew.size() > 1 { 8 * crew.size() } else { 1 });
        all_jobs.resize_with(all_jobs.len().max(count), SweepJob::default);
        crew.for_each(&mut all_jobs[..count], |index, job| {
            for &slot in fast.chunks(SLOTS_PER_JOB).skip(index).step_by(count).flatten() {
                let hit = self.first_impact(slot, job.memory.shape_scratch(cpu));
                job.stopped.extend(hit.map(|hit| (slot, hit, self.pose_at_impact(slot, hit))));
            }
        });
        for (slot, hit, pose) in all_jobs[..count].iter_mut().flat_map(|job| job.stopped.drain(..)) {
            self.live.solver.state.bodies.rewind(slot, pose.position, pose.rotation);
            self.live.movers[slot as usize].room = 0.0;
            // One that cannot move at all is too fast for its contacts, and gravity would only add to that.
            if hit.time == 0.0 && self.entry(hit.target).slot == WORLD {
                let (linear, angular) = self.motion().velocity(slot);
                self.live.solver.state.bodies.set_velocity(slot, 0.5 * linear, 0.5 * angular);
            }
        }
        self.scratch.sweep_jobs = all_jobs;
    }

    /// The poses of a slot's centre of mass before and after this step.
    fn center_path(&self, slot: u32) -> [WorldPose; 2] {
        let now = WorldPose { position: self.motion().center(slot), rotation: self.motion().rotation(slot) };
        match &self.live.movers[slot as usize] {
            mover if slot != WORLD && mover.moved_in == self.live.steps => {
                [WorldPose { position: mover.previous_center, rotation: mover.previous_rotation }, now]
            }
            _ => [now; 2],
        }
    }

    fn collider_path(&self, entry: &ColliderEntry) -> [WorldPose; 2] {
        if entry.slot == WORLD {
            [self.pose_of(entry); 2]
        } else {
            self.center_path(entry.slot).map(|center| entry.placed(center))
        }
    }

    /// How one collider moved in this step, seen from another.
    pub(super) fn sweep_against(&self, target: &ColliderEntry, mover: &ColliderEntry) -> Sweep {
        let (frames, path) = (self.collider_path(target), self.collider_path(mover));
        Sweep { start: frames[0].to_local(&path[0]), end: frames[1].to_local(&path[1]), pivot: mover.pivot() }
    }

    fn first_impact(&self, slot: u32, scratch: &mut Scratch) -> Option<Hit> {
        let (mover, mut first) = (&self.live.movers[slot as usize], None::<Hit>);
        let mut try_target = |target: u32, entry: &ColliderEntry| {
            let sweep = self.sweep_against(self.entry(target), entry);
            let time = contact::time_of_impact(&self.collider(target).shape, &entry.params.shape, &sweep, scratch);
            if let Some(hit) = time.filter(|&time| time < 1.0).map(|time| Hit { time, target }) {
                first = Some(first.filter(|&first| first < hit).unwrap_or(hit));
            }
        };

        // Looking among the awake boxes costs a pass over them all, so it is done only if there may be a target there.
        let mut among = Activities::STATIC | Activities::ASLEEP;
        if mover.bullet != 0 || self.live.solver.outcome().awake_kinematic_bodies > 0 {
            among = among | Activities::AWAKE;
        }
        let mut collider = mover.first_collider;
        while collider != NONE {
            let entry = self.entry(collider);
            // Only the hook knows whether a hooked contact holds, and it is not asked here.
            let is_solid = |entry: &ColliderEntry| !entry.params.sensor && !entry.params.hooked;
            if is_solid(entry) {
                self.broad_phase.for_each_overlap(&self.path_bounds(entry), among, |target| {
                    let other = self.entry(target);
                    let stops = (mover.bullet != 0 || !self.motion().is_dynamic(other.slot))
                        && is_solid(other)
                        && other.params.filter.accepts(&entry.params.filter)
                        && self.live.exclusions.get([mover.body, other.body()]) == 0;
                    if stops {
                        try_target(target, entry);
                    }
                });
            }
            collider = entry.next;
        }
        first
    }

    fn path_bounds(&self, entry: &ColliderEntry) -> Aabb {
        let [start, end] = self.collider_path(entry);
        let ends = [start, end].map(|pose| entry.bounds_at(pose.rotation).translated_f64(pose.position));
        // Between its ends, a point that turns bulges out from the straight line by less than this.
        let turn = chord(start.rotation, end.rotation);
        ends[0].union(&ends[1]).grown(0.25 * turn * turn * entry.reach.at_most(1e9))
    }

    /// A body that hit a kinematic one goes along with it for the rest of the step. A dynamic one may itself be stopped.
    fn pose_at_impact(&self, slot: u32, hit: Hit) -> WorldPose {
        let between = |positions: [DVec3; 2], rotations: [Quat; 2]| WorldPose {
            position: positions[0].lerp(positions[1], hit.time.into()),
            rotation: math::blend(rotations[0], rotations[1], hit.time),
        };
        let (path, target) = (self.center_path(slot), self.entry(hit.target));
        if target.slot == WORLD || self.motion().is_dynamic(target.slot) {
            return between(path.map(|pose| pose.position), path.map(|pose| pose.rotation));
        }
        let frames = self.center_path(target.slot);
        let seen = [0, 1].map(|end| frames[end].to_local(&path[end]));
        let stopped = between(seen.map(|pose| pose.position.as_dvec3()), seen.map(|pose| pose.rotation));
        let pose = frames[1].then(Pose::new(stopped.position.as_vec3(), stopped.rotation));
        WorldPose { rotation: math::normalize(pose.rotation), ..pose }
    }
}
