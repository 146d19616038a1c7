//! The pairs of colliders whose boxes have met.
//!
//! A pair is made when the broad phase reports it, and dropped when it is next examined with its boxes apart. It is
//! awake while either body is.

use bytemuck::{Pod, Zeroable};
use drystone_shapes::contact::PairCache;
use drystone_solver::{CachedPoses, Compaction, IdPool, IdSet, PlainState, Renumbering, Solver, WORLD};
use drystone_tasks::AlignedVec;

use super::lists::{Cursor, LinkedLists, renumbered_end};
use super::new_pairs::NewPair;
use super::pair_map::PairMap;
use super::report::TriangleId;
use super::{NONE, Sim, Touch, put};

/// The first collider is a sensor.
pub(super) const SENSOR: u32 = 1;
/// Its contacts, or their absence, are known.
pub(super) const EXAMINED: u32 = 2;
/// A begin or an enter has been reported, and no end yet.
pub(super) const TOUCHING: u32 = 4;
/// That begin had the colliders the other way round.
pub(super) const SWAPPED: u32 = 8;
/// A surface velocity runs along one of its contacts.
pub(super) const CONVEYING: u32 = 16;
/// Both bodies are dynamic. A body's pairs are dropped when its kind changes.
pub(super) const BOTH_DYNAMIC: u32 = 32;
/// Three bits that count how many more times it is examined singly, since lanes have declined it. The lowest is one time.
pub(super) const SINGLY: u32 = 7 * ONCE_SINGLY;
pub(super) const ONCE_SINGLY: u32 = 64;

/// Of two solid colliders, the second is dynamic, and the smaller if both are.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub(super) struct Pair {
    pub colliders: [u32; 2],
    pub slots: [u32; 2],
    /// 0 if it has none. The others follow through the contacts' tags.
    pub first_contact: u32,
    pub flags: u32,
    /// Those of the reported begin.
    pub parts: [u32; 2],
    pub cache: PairCache,
}

#[derive(Default, PlainState)]
pub(super) struct Pairs {
    pub records: Vec<Pair>,
    /// How each pair stood when it was last examined.
    pub cached_poses: AlignedVec<CachedPoses>,
    /// The triangle of each pair's reported begin. Only as long as the last pair that has had one.
    triangles: Vec<TriangleId>,
    /// A list for each slot, and one for each static collider.
    pub lists: LinkedLists,
    /// Pairs by their colliders, and the head of a static collider's list by that collider and [`NONE`].
    table: PairMap,
    ids: IdPool,
    /// The awake pairs of solid colliders.
    pub awake: IdSet,
    /// The sensors' pairs that are awake or have been edited.
    pub sensing: IdSet,
    /// The sensors' pairs that overlap.
    pub overlapping: IdSet,
}

impl Pairs {
    #[inline]
    pub fn get(&self, pair: u32) -> &Pair {
        &self.records[pair as usize]
    }

    #[inline]
    pub fn get_mut(&mut self, pair: u32) -> &mut Pair {
        &mut self.records[pair as usize]
    }

    #[inline]
    pub fn find(&self, colliders: [u32; 2]) -> Option<u32> {
        Some(self.table.get(colliders)).filter(|&pair| pair != 0)
    }

    pub fn begin_triangle(&self, pair: u32) -> TriangleId {
        self.triangles.get(pair as usize).copied().unwrap_or_default()
    }

    /// Keeps the parts and the triangle of a begin, for its end to repeat.
    pub fn remember_begin(&mut self, pair: u32, touch: &Touch) {
        self.get_mut(pair).parts = touch.parts;
        if touch.triangle != self.begin_triangle(pair) {
            self.triangles.resize(self.triangles.len().max(pair as usize + 1), TriangleId::default());
            self.triangles[pair as usize] = touch.triangle;
        }
    }

    /// Starts fetching what finding or adding a pair needs.
    #[inline]
    pub fn prefetch_place(&self, colliders: [u32; 2]) {
        self.table.prefetch(colliders);
    }

    /// Starts fetching what dropping a pair needs.
    #[inline]
    pub fn prefetch_links(&self, pair: u32) {
        self.table.prefetch(self.get(pair).colliders);
        self.lists.prefetch(pair);
    }

    pub fn static_list(&self, collider: u32) -> Cursor {
        Cursor(self.table.get([collider, NONE]))
    }

    pub fn is_sparse(&self) -> bool {
        self.ids.is_sparse()
    }

    /// Closes the gaps between the pairs' ids. Their slots and contacts are renumbered apart from this.
    pub fn compact(&mut self) -> Renumbering {
        let Self { records, cached_poses, triangles, lists, table, ids, awake, sensing, overlapping } = self;
        let ids = ids.compact();
        ids.compact(records);
        ids.compact(cached_poses);
        ids.compact(triangles);
        lists.renumber(&ids);
        *table =
            table.rebuilt(|key, value| if key[1] == NONE { renumbered_end(value, &ids) } else { ids.new_id(value) });
        [awake, sensing, overlapping].into_iter().for_each(|set| ids.update_set(set));
        ids
    }

    pub fn renumber(&mut self, solver: &Compaction) {
        for (pair, cached) in self.records.iter_mut().zip(self.cached_poses.iter_mut()) {
            pair.slots.iter_mut().for_each(|slot| solver.slots.update(slot));
            solver.contacts.update(&mut pair.first_contact);
            cached.renumber(&solver.slots);
        }
    }

    pub fn invalidate_all(&mut self) {
        for (pair, cached) in self.records.iter_mut().zip(self.cached_poses.iter_mut()) {
            pair.flags &= !EXAMINED;
            *cached = CachedPoses::stale(pair.slots);
        }
    }
}

impl Sim {
    #[inline]
    pub(super) fn add_pair(&mut self, &NewPair { colliders, slots, flags }: &NewPair) {
        let awake = slots.iter().any(|&slot| self.motion().awake().contains(slot));
        let pairs = &mut self.flat.pairs;
        let id = pairs.ids.take();
        put(&mut pairs.records, id, Pair { colliders, slots, flags, cache: PairCache::default(), ..Pair::zeroed() });
        put(&mut pairs.cached_poses, id, CachedPoses::stale(slots));
        pairs.table.set(colliders, id);
        for side in 0..2 {
            if slots[side] == WORLD {
                let head = pairs.lists.link(pairs.static_list(colliders[side]).0, id, side);
                pairs.table.set([colliders[side], NONE], head);
            } else {
                let head = &mut self.flat.moving_bodies[slots[side] as usize].first_pair;
                *head = pairs.lists.link(*head, id, side);
            }
        }
        if flags & SENSOR != 0 {
            pairs.sensing.set(id, true)
        } else {
            pairs.awake.set(id, awake)
        };
    }

    /// Removes a pair and its contacts, with no event.
    pub(super) fn drop_pair(&mut self, id: u32) {
        let Pair { colliders, slots, first_contact, .. } = *self.flat.pairs.get(id);
        self.for_each_contact_from(first_contact, Solver::remove_contact);
        let pairs = &mut self.flat.pairs;
        for side in 0..2 {
            match (pairs.lists.unlink(id, side), slots[side]) {
                (Some(head), WORLD) => pairs.table.set([colliders[side], NONE], head),
                (Some(head), slot) => self.flat.moving_bodies[slot as usize].first_pair = head,
                (None, _) => {}
            }
        }
        pairs.table.set(colliders, 0);
        pairs.records[id as usize] = Pair::zeroed();
        for set in [&mut pairs.awake, &mut pairs.sensing, &mut pairs.overlapping] {
            set.set(id, false);
        }
        pairs.ids.give_back(id);
    }

    /// Has a pair examined before it is next solved.
    pub(super) fn invalidate_pair(&mut self, id: u32) {
        let pairs = &mut self.flat.pairs;
        let pair = &mut pairs.records[id as usize];
        (pair.flags, pair.cache) = (pair.flags & !EXAMINED, PairCache::default());
        pairs.cached_poses[id as usize] = CachedPoses::stale(pair.slots);
        if pair.flags & SENSOR != 0 {
            pairs.sensing.set(id, true);
        }
    }

    /// `visit` is given the pair and the slot's side in it, and may remove that pair.
    #[inline]
    pub(super) fn for_each_pair_of_slot(&mut self, slot: u32, mut visit: impl FnMut(&mut Self, u32, usize)) {
        let mut cursor = Cursor(self.flat.moving_bodies[slot as usize].first_pair);
        while let Some((pair, side)) = cursor.next(&self.flat.pairs.lists) {
            visit(self, pair, side);
        }
    }

    /// The list that holds a collider's pairs, among those of its body's other colliders.
    pub(super) fn pair_list(&self, collider: u32) -> Cursor {
        match self.entry(collider).slot {
            WORLD => self.flat.pairs.static_list(collider),
            slot => Cursor(self.flat.moving_bodies[slot as usize].first_pair),
        }
    }

    /// `visit` may remove the pair that it is given.
    pub(super) fn for_each_pair_of(&mut self, collider: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let mut cursor = self.pair_list(collider);
        while let Some((pair, side)) = cursor.next(&self.flat.pairs.lists) {
            if self.flat.pairs.get(pair).colliders[side] == collider {
                visit(self, pair);
            }
        }
    }

    pub fn are_excluded(&self, first: u32, second: u32) -> bool {
        self.flat.exclusions.get([first, second]) != 0
    }

    /// Adds a reason for two bodies not to collide.
    pub fn exclude(&mut self, first: u32, second: u32) {
        let count = self.flat.exclusions.get([first, second]);
        self.flat.exclusions.set([first, second], count + 1);
        self.flat.orphans.recheck();
        let (body, other) = if self.slot(second) == WORLD { (first, second) } else { (second, first) };
        if count == 0 && self.slot(body) != WORLD {
            self.for_each_pair_of_slot(self.slot(body), |sim, id, side| {
                let pair = *sim.flat.pairs.get(id);
                if sim.entry(pair.colliders[1 - side]).body() == other {
                    if pair.flags & SENSOR == 0 && (pair.first_contact != 0 || pair.flags & EXAMINED == 0) {
                        pair.slots.into_iter().for_each(|slot| sim.wake_if_dynamic(slot));
                    }
                    sim.end_pair(id);
                }
            });
        }
    }

    /// Takes such a reason away.
    pub fn unexclude(&mut self, first: u32, second: u32) {
        let count = self.flat.exclusions.get([first, second]);
        self.flat.exclusions.set([first, second], count.saturating_sub(1));
        if count == 1 {
            let body = if self.slot(second) == WORLD { first } else { second };
            self.for_each_collider(body, |sim, collider| sim.update_derived(collider, true));
        }
    }
}
