//! Examines pairs of spheres, capsules and boxes sixteen at a time, with one pair in each SIMD lane.
//!
//! Stale pairs wait in a queue for their kind until it is full. Pairs that have no contact have queues of their own, since
//! most of those are still apart and then need no manifold. A pair's result does not depend on its neighbours in a queue,
//! and so not on how the pairs are shared among threads.

use bytemuck::Zeroable;
use drystone_geom::simd::{BLOCK, Cpu};
use drystone_geom::wide::PairKind;
use drystone_geom::{Transform, math};
use drystone_shapes::contact::{self, LaneResult, LaneSide, PairQuery, ShapePatch};
use drystone_solver::{CachedPoses, ContactPartition};
use glam::Vec3;

use super::examine::{NarrowJob, combined_surface};
use super::ghost::ClosingContact;
use super::narrow_phase::JobShare;
use super::pairs::Pair;
use super::replace::Replacement;
use super::{Sim, StepSettings};

#[derive(Clone, Copy, Zeroable)]
struct LaneQueue {
    sides: [[LaneSide; 2]; BLOCK],
    pairs: [u32; BLOCK],
    len: usize,
}

/// For each kind, a queue for the pairs without contacts and one for those with.
pub(super) struct LaneQueues([LaneQueue; 2 * PairKind::COUNT]);

impl Default for LaneQueues {
    fn default() -> Self {
        Self(Zeroable::zeroed())
    }
}

impl LaneQueues {
    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|queue| queue.len = 0);
    }
}

impl Sim {
    /// Puts a pair in its queue, and examines that if it is full. Returns false for a pair that lanes cannot serve.
    #[inline(always)]
    pub(super) fn queue_in_lanes(&self, id: u32, share: &mut JobShare, step: (&StepSettings, Cpu)) -> bool {
        let pair = &share.pairs[(id - share.first) as usize];
        let entries = [self.entry(pair.colliders[0]), self.entry(pair.colliders[1])];
        let Some((kind, shapes)) = contact::lane_shapes([&entries[0].params.shape, &entries[1].params.shape]) else {
            return false;
        };
        let is_special = (0..2).any(|side| entries[side].params.hooked || entries[side].is_conveyor())
            || self.is_passenger_of(entries[0].body(), entries[1].body());
        let motions = [self.travel(pair.slots[0], step.0), self.travel(pair.slots[1], step.0)];
        if is_special || self.swings_on_axle(pair, [motions[0].1, motions[1].1]) {
            return false;
        }

        let index = 2 * kind as usize + usize::from(pair.first_contact != 0);
        let (queue, origin) = (&mut share.queues.0[index], self.motion().center(pair.slots[1]));
        let lane = queue.len % BLOCK;
        for side in 0..2 {
            let (pose, center) = (self.pose_of(entries[side]), self.motion().center(pair.slots[side]));
            queue.sides[lane][side] = LaneSide::new(
                shapes[side],
                ((pose.position - origin).as_vec3(), pose.rotation),
                entries[side].margin,
                (center - origin).as_vec3(),
                motions[side],
            );
        }
        (queue.pairs[lane], queue.len) = (id, lane + 1);
        if queue.len == BLOCK {
            self.examine_queue(index, share, step);
        }
        true
    }

    /// Whether a pair turns fast, and one of its bodies does so about a joint instead of its centre of mass.
    #[inline(always)]
    fn swings_on_axle(&self, pair: &Pair, [first, second]: [Vec3; 2]) -> bool {
        self.flat.solver.awake_joint_count() > 0
            && PairQuery { first_turn: first, turn: second - first, ..PairQuery::default() }.turns_fast()
            && pair.slots.iter().any(|&slot| self.to_pivot(slot) != Vec3::ZERO)
    }

    /// Examines the pairs that are still waiting.
    pub(super) fn empty_lane_queues(&self, share: &mut JobShare, step: (&StepSettings, Cpu)) {
        for index in 0..share.queues.0.len() {
            if share.queues.0[index].len > 0 {
                self.examine_queue(index, share, step);
            }
        }
    }

    #[inline(never)]
    fn examine_queue(&self, index: usize, share: &mut JobShare, step: (&StepSettings, Cpu)) {
        let JobShare { first, pairs, cached_poses, contacts, job, queues, .. } = share;
        let (queue, mut results) = (&mut queues.0[index], [LaneResult::zeroed(); BLOCK]);
        let len = std::mem::take(&mut queue.len);
        contact::collide_lanes(step.1, PairKind::ALL[index / 2], &queue.sides[..len], &mut results[..len]);
        for (&id, result) in queue.pairs[..len].iter().zip(&results) {
            let place = (id - *first) as usize;
            cached_poses[place] = match result.is_declined() {
                true => self.examine((id, &mut pairs[place]), contacts, step, job, &mut None),
                false => self.take_result((id, &mut pairs[place]), result, contacts, step.0, job),
            };
        }
    }

    #[inline(always)]
    fn take_result(
        &self,
        (id, pair): (u32, &mut Pair),
        result: &LaneResult,
        contacts: &mut ContactPartition,
        settings: &StepSettings,
        job: &mut NarrowJob,
    ) -> CachedPoses {
        let entries = [self.entry(pair.colliders[0]), self.entry(pair.colliders[1])];
        let mut replacement = Replacement::begin(self, (id, pair), entries, contacts, &mut job.edits);
        let (patch, mut allowance) = (result.patch(), result.allowance);
        if let Some(patch) = &patch {
            let surface = combined_surface(entries, patch, settings);
            if let Some(time) = result.closing_time().filter(|_| !self.motion().is_dynamic(entries[0].slot)) {
                let (collider, normal) = (replacement.pair.colliders[1], patch.manifold.normal);
                let patch = self.in_first_frame(replacement.pair, patch);
                job.closing.push(ClosingContact { pair: id, collider, time, patch, normal, surface });
                allowance = 0.0;
            }
            replacement.add(patch, &surface);
        }
        replacement.finish(allowance, patch.is_some())
    }

    /// The reverse of [`place_in_world`](super::examine::place_in_world).
    fn in_first_frame(&self, pair: &Pair, patch: &ShapePatch) -> ShapePatch {
        let pose = self.collider_pose(pair.colliders[0]);
        let back = pose.rotation.conjugate();
        let origin = math::rotate_f64(back, self.motion().center(pair.slots[1]) - pose.position).as_vec3();
        let place = Transform { basis: math::rotation_matrix(back), origin };
        ShapePatch {
            manifold: patch.manifold.transformed(&place),
            first_offset: place.vector(patch.first_offset),
            ..*patch
        }
    }
}
