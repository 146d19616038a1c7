//! Examines pairs of spheres, capsules, boxes and hulls sixteen at a time, with one pair in each SIMD lane.
//!
//! Stale pairs wait in a queue for their kind until it is full. Pairs that have no contact have queues of their own, since
//! most of those are still apart and then need no manifold. A pair's result does not depend on its neighbours in a queue,
//! and so not on how the pairs are shared among threads.

use bytemuck::Zeroable;
use drystone_geom::simd::{BLOCK, Cpu, prefetch};
use drystone_geom::wide::{LaneShapes, PairKind};
use drystone_geom::{Convex, Transform, math};
use drystone_shapes::contact::{self, LaneResult, LaneSide, PairCache, PairQuery, ShapePatch};
use drystone_solver::CachedPoses;
use glam::Vec3;

use super::colliders::ColliderEntry;
use super::examine::combined_surface;
use super::ghost::ClosingContact;
use super::narrow_phase::JobShare;
use super::pairs::{BOTH_DYNAMIC, ONCE_SINGLY, Pair, SINGLY, TOUCHING};
use super::replace::Replacement;
use super::{Sim, StepSettings};

/// The pairs of one kind that wait, with what has been read of them.
#[derive(Clone, Copy)]
struct LaneQueue<'a> {
    sides: [[LaneSide; 2]; BLOCK],
    shapes: [[&'a Convex; 2]; BLOCK],
    entries: [[&'a ColliderEntry; 2]; BLOCK],
    pairs: [u32; BLOCK],
    len: usize,
}

/// For each kind, a queue for the pairs without contacts and one for those with. Each is made when it is first needed.
#[derive(Default)]
pub(super) struct LaneQueues<'a>([Option<LaneQueue<'a>>; 2 * PairKind::ALL.len()]);

impl Sim {
    /// Puts a pair in its queue, and examines that if it is full. Returns false for a pair that lanes cannot serve.
    #[inline(always)]
    pub(super) fn queue_in_lanes<'a>(
        &'a self,
        id: u32,
        queues: &mut LaneQueues<'a>,
        share: &mut JobShare,
        step: (&StepSettings, Cpu),
    ) -> bool {
        let pair = &mut share.pairs[(id - share.first) as usize];
        // A lasting contact that was declined most likely would be again, and the try would be wasted.
        if pair.flags & SINGLY != 0 {
            pair.flags -= ONCE_SINGLY;
            return false;
        }
        let entries = [self.entry(pair.colliders[0]), self.entry(pair.colliders[1])];
        let Some((kind, shapes, sizes)) = contact::lane_shapes([&entries[0].params.shape, &entries[1].params.shape])
        else {
            return false;
        };
        let is_special = |entry: &ColliderEntry| entry.params.hooked || entry.is_conveyor();
        let motions = [self.travel(pair.slots[0], step.0), self.travel(pair.slots[1], step.0)];
        if is_special(entries[0])
            || is_special(entries[1])
            || self.is_passenger_of(entries[0].body(), entries[1].body())
            || self.swings_on_axle(pair, [motions[0].1, motions[1].1])
        {
            return false;
        }

        let queue =
            queues.0[2 * kind as usize + usize::from(pair.first_contact != 0)].get_or_insert_with(|| LaneQueue {
                sides: Zeroable::zeroed(),
                shapes: [shapes; BLOCK],
                entries: [entries; BLOCK],
                pairs: [0; BLOCK],
                len: 0,
            });
        prefetch(&share.cached_poses[(id - share.first) as usize]);
        if pair.first_contact != 0 {
            share.contacts.prefetch(pair.first_contact);
        }
        let (lane, origin) = (queue.len % BLOCK, self.motion().center(pair.slots[1]));
        for side in 0..2 {
            let (entry, (travel, turn)) = (entries[side], motions[side]);
            let (pose, center_of_mass) =
                (self.pose_of(entry), (self.motion().center(pair.slots[side]) - origin).as_vec3());
            let mut center = (pose.position - origin).as_vec3();
            if kind == PairKind::Hull {
                center += math::rotate(pose.rotation, shapes[side].center());
            }
            let (rotation, margin, sizes) = (pose.rotation, entry.margin, sizes[side]);
            queue.sides[lane][side] =
                LaneSide { rotation, center, margin, sizes, center_of_mass, travel, turn, unused: 0.0 };
        }
        (queue.shapes[lane], queue.entries[lane], queue.pairs[lane], queue.len) = (shapes, entries, id, lane + 1);
        if queue.len == BLOCK {
            self.examine_queue(kind, queue, share, step);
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
    pub(super) fn empty_lane_queues(&self, queues: &mut LaneQueues, share: &mut JobShare, step: (&StepSettings, Cpu)) {
        for (index, queue) in queues.0.iter_mut().enumerate() {
            if let Some(queue) = queue {
                self.examine_queue(PairKind::ALL[index / 2], queue, share, step);
            }
        }
    }

    #[inline(never)]
    fn examine_queue(&self, kind: PairKind, queue: &mut LaneQueue, share: &mut JobShare, step: (&StepSettings, Cpu)) {
        let JobShare { first, pairs, cached_poses, contacts, job, .. } = share;
        let (len, place) = (std::mem::take(&mut queue.len), |id: u32| (id - *first) as usize);
        let (mut caches, mut results) = ([PairCache::default(); BLOCK], [LaneResult::zeroed(); BLOCK]);
        for (cache, &id) in caches.iter_mut().zip(&queue.pairs[..len]) {
            *cache = pairs[place(id)].cache;
        }
        let lanes = LaneShapes { shapes: &queue.shapes[..len], caches: &mut caches[..len] };
        contact::collide_lanes(step.1, kind, &queue.sides[..len], lanes, &mut results[..len]);
        for (lane, &id) in queue.pairs[..len].iter().enumerate() {
            let pair = &mut pairs[place(id)];
            cached_poses[place(id)] = if results[lane].is_declined() {
                pair.flags |= if pair.flags & TOUCHING != 0 { SINGLY } else { 0 };
                self.examine((id, pair), contacts, step, job, &mut None)
            } else {
                pair.cache = caches[lane];
                let replacement = Replacement::begin(self, (id, pair), queue.entries[lane], contacts, &mut job.edits);
                self.take_result(replacement, &results[lane], step.0, &mut job.closing)
            };
        }
    }

    #[inline(always)]
    fn take_result(
        &self,
        mut replacement: Replacement,
        result: &LaneResult,
        settings: &StepSettings,
        closing: &mut Vec<ClosingContact>,
    ) -> CachedPoses {
        let Some(patch) = &result.patch() else { return replacement.finish(result.allowance, false) };
        let (surface, mut allowance) = (combined_surface(replacement.entries, patch, settings), result.allowance);
        if let Some(time) = result.closing_time().filter(|_| replacement.pair.flags & BOTH_DYNAMIC == 0) {
            let (collider, normal) = (replacement.pair.colliders[1], patch.manifold.normal);
            let patch = self.in_first_frame(replacement.pair, patch);
            closing.push(ClosingContact { pair: replacement.id, collider, time, patch, normal, surface });
            allowance = 0.0;
        }
        replacement.add(patch, &surface);
        replacement.finish(allowance, true)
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
