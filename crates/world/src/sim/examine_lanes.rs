//! Examines pairs of spheres, capsules, boxes and hulls sixteen at a time, with one pair in each SIMD lane.
//!
//! Stale pairs wait in a queue for their kind until it is full. Pairs that have no contact have queues of their own, since
//! most of those are still apart and then need no manifold. A pair's result does not depend on its neighbours in a queue,
//! and so not on how the pairs are shared among threads.

use bytemuck::Zeroable;
use drystone_geom::simd::{BLOCK, Cpu, prefetch};
use drystone_geom::wide::{LaneShapes, PairKind};
use drystone_geom::{Convex, Transform, math};
use drystone_shapes::contact::{self, LaneResult, LaneSide, PairCache, PairQuery, Path, ShapePatch};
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

impl<'a> LaneQueue<'a> {
    /// Adds a pair to a queue, which is made if there is none. Returns the pair's sides to fill in, and whether it is full.
    #[inline(always)]
    fn push<'q>(
        queue: &'q mut Option<Self>,
        id: u32,
        shapes: [&'a Convex; 2],
        entries: [&'a ColliderEntry; 2],
    ) -> (&'q mut [LaneSide; 2], bool) {
        let queue = queue.get_or_insert_with(|| Self {
            sides: Zeroable::zeroed(),
            shapes: [shapes; BLOCK],
            entries: [entries; BLOCK],
            pairs: [0; BLOCK],
            len: 0,
        });
        let lane = queue.len % BLOCK;
        (queue.shapes[lane], queue.entries[lane], queue.pairs[lane], queue.len) = (shapes, entries, id, lane + 1);
        (&mut queue.sides[lane], lane + 1 == BLOCK)
    }
}

/// The queues of one kind of pair. Each is made when it is first needed.
#[derive(Default)]
struct KindQueues<'a> {
    /// For the pairs without contacts, and for those with.
    lines: [Option<LaneQueue<'a>>; 2],
    /// For the pairs that turned out to need arcs.
    arcs: Option<LaneQueue<'a>>,
}

#[derive(Default)]
pub(super) struct LaneQueues<'a>([KindQueues<'a>; PairKind::ALL.len()]);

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

        let KindQueues { lines, arcs } = &mut queues.0[kind as usize];
        let queue = &mut lines[usize::from(pair.first_contact != 0)];
        prefetch(&share.cached_poses[(id - share.first) as usize]);
        if pair.first_contact != 0 {
            share.contacts.prefetch(pair.first_contact);
        }
        let ((sides, is_full), origin) =
            (LaneQueue::push(queue, id, shapes, entries), self.motion().center(pair.slots[1]));
        for side in 0..2 {
            let (entry, (travel, turn)) = (entries[side], motions[side]);
            let (pose, center_of_mass) =
                (self.pose_of(entry), (self.motion().center(pair.slots[side]) - origin).as_vec3());
            let mut center = (pose.position - origin).as_vec3();
            if kind == PairKind::Hull {
                center += math::rotate(pose.rotation, shapes[side].center());
            }
            let (rotation, margin, sizes) = (pose.rotation, entry.margin, sizes[side]);
            sides[side] = LaneSide { rotation, center, margin, sizes, center_of_mass, travel, turn, unused: 0.0 };
        }
        if is_full {
            self.examine_queue(kind, queue, Some(arcs), share, step);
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
        for (KindQueues { lines, arcs }, kind) in queues.0.iter_mut().zip(PairKind::ALL) {
            lines.iter_mut().for_each(|queue| self.examine_queue(kind, queue, Some(arcs), share, step));
            self.examine_queue(kind, arcs, None, share, step);
        }
    }

    /// The pairs that need arcs go on to the queue `arcs`. Without one, they are followed along arcs at once.
    #[inline(never)]
    fn examine_queue<'a>(
        &self,
        kind: PairKind,
        queue: &mut Option<LaneQueue<'a>>,
        mut arcs: Option<&mut Option<LaneQueue<'a>>>,
        share: &mut JobShare,
        step: (&StepSettings, Cpu),
    ) {
        let Some(queue) = queue.as_mut().filter(|queue| queue.len > 0) else { return };
        let (len, first) = (std::mem::take(&mut queue.len), share.first);
        let (mut caches, mut results) = ([PairCache::default(); BLOCK], [LaneResult::zeroed(); BLOCK]);
        if kind == PairKind::Hull {
            for (cache, &id) in caches.iter_mut().zip(&queue.pairs[..len]) {
                *cache = share.pairs[(id - first) as usize].cache;
            }
        }
        let lanes = LaneShapes { shapes: &queue.shapes[..len], caches: &mut caches[..len] };
        let path = if arcs.is_some() { Path::Lines } else { Path::Arcs };
        contact::collide_lanes(step.1, (kind, path), &queue.sides[..len], lanes, &mut results[..len]);
        for (lane, (&id, result)) in queue.pairs[..len].iter().zip(&results).enumerate() {
            if let Some(arcs) = arcs.as_mut().filter(|_| result.needs_arcs()) {
                let (sides, is_full) = LaneQueue::push(arcs, id, queue.shapes[lane], queue.entries[lane]);
                *sides = queue.sides[lane];
                if is_full {
                    self.examine_queue(kind, arcs, None, share, step);
                }
                continue;
            }
            let JobShare { pairs, cached_poses, contacts, job, .. } = share;
            let (pair, cached) = (&mut pairs[(id - first) as usize], &mut cached_poses[(id - first) as usize]);
            if result.is_declined() {
                pair.flags |= if pair.flags & TOUCHING != 0 { SINGLY } else { 0 };
                *cached = self.examine((id, pair), contacts, step, job, &mut None);
                continue;
            }
            pair.cache = caches[lane];
            *cached = match &result.patch() {
                Some(patch) if patch.time > 0.0 => self.use_impact((id, pair), patch, contacts, step.0, job),
                patch => {
                    let replacement =
                        Replacement::begin(self, (id, pair), queue.entries[lane], contacts, &mut job.edits);
                    self.take_result(replacement, (result, patch), step.0, &mut job.closing)
                }
            };
        }
    }

    #[inline(always)]
    fn take_result(
        &self,
        mut replacement: Replacement,
        (result, patch): (&LaneResult, &Option<ShapePatch>),
        settings: &StepSettings,
        closing: &mut Vec<ClosingContact>,
    ) -> CachedPoses {
        let Some(patch) = patch else { return replacement.finish(result.allowance, false) };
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
