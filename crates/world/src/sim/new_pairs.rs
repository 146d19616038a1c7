//! The stage that makes pairs of the colliders which the broad phase reports.
//!
//! Threads decide which of them make a pair, and in which order. One thread then adds those, so that their ids do not
//! depend on the threads.

use drystone_geom::math::Bounded;
use drystone_geom::simd::{Cpu, prefetch};
use drystone_tasks::Team;
use glam::Vec3;

use super::pairs::{BOTH_DYNAMIC, SENSOR};
use super::{Sim, StepSettings};

const MOST_JOBS: usize = 32;
/// Enough to be worth handing to another thread, and few enough to be in the cache when they are added.
const PAIRS_PER_JOB: usize = 256;
/// How many pairs ahead of the one that is dealt with their memory is fetched.
const LOOK_AHEAD: usize = 8;

/// A pair that is about to be added, with the fields of a [`Pair`](super::pairs::Pair).
#[derive(Clone, Copy)]
pub(super) struct NewPair {
    pub colliders: [u32; 2],
    pub slots: [u32; 2],
    pub flags: u32,
}

#[derive(Default)]
#[repr(align(128))] // Threads write to lists that lie side by side.
struct NewPairs(Vec<NewPair>);

#[derive(Default)]
pub(super) struct PairScratch {
    /// The colliders whose boxes have begun to overlap.
    met: Vec<[u32; 2]>,
    jobs: Vec<NewPairs>,
}

impl Sim {
    /// The broad phase.
    pub(super) fn find_pairs(&mut self, settings: &StepSettings, cpu: Cpu, team: Team) {
        let PairScratch { mut met, mut jobs } = std::mem::take(&mut self.scratch.pairs);
        self.broad_phase.update_among(team, cpu, &mut met);
        let most_jobs = if team.size() > 1 { MOST_JOBS } else { 1 };
        jobs.resize_with(jobs.len().max(most_jobs), NewPairs::default);
        for batch in met.chunks(most_jobs * PAIRS_PER_JOB) {
            let jobs = &mut jobs[..batch.len().div_ceil(PAIRS_PER_JOB)];
            team.for_each(jobs, |index, NewPairs(found)| {
                let run = batch.chunks(PAIRS_PER_JOB).nth(index).unwrap_or_default();
                found.clear();
                for (at, &colliders) in run.iter().enumerate() {
                    if let Some(&later) = run.get(at + LOOK_AHEAD) {
                        self.flat.pairs.prefetch_place(later);
                        later.into_iter().for_each(|collider| self.prefetch_entry(collider));
                    }
                    found.extend(self.new_pair(colliders, settings));
                }
            });
            for NewPairs(found) in jobs {
                for (at, pair) in found.iter().enumerate() {
                    if let Some(later) = found.get(at + LOOK_AHEAD) {
                        self.flat.pairs.prefetch_place(later.colliders);
                        later
                            .slots
                            .iter()
                            .for_each(|&slot| prefetch(&self.flat.moving_bodies[slot as usize].first_pair));
                    }
                    self.add_pair(pair);
                }
            }
        }
        self.scratch.pairs = PairScratch { met, jobs };
    }

    /// `None` if the two have a pair, or need none.
    #[inline]
    fn new_pair(&self, mut colliders: [u32; 2], settings: &StepSettings) -> Option<NewPair> {
        if self.flat.pairs.find(colliders).is_some() || self.passes_by(colliders, settings) {
            return None;
        }
        let (a, b) = (self.entry(colliders[0]), self.entry(colliders[1]));
        let dynamic = [self.motion().is_dynamic(a.slot), self.motion().is_dynamic(b.slot)];
        let (flags, swap) = match (a.params.sensor, b.params.sensor, dynamic) {
            (true, true, _) | (false, false, [false, false]) => return None,
            (false, false, [true, true]) => (BOTH_DYNAMIC, b.size > a.size),
            (false, false, [first, _]) => (0, first),
            (_, second, _) => (SENSOR, second),
        };
        let mut slots = [a.slot, b.slot];
        if swap {
            colliders.reverse();
            slots.reverse();
        }
        (!self.are_excluded(a.body(), b.body())).then_some(NewPair { colliders, slots, flags })
    }

    /// Whether one of two colliders is fast, and their bounding spheres stay apart. They need no pair yet, since the
    /// broad phase reports a fast collider's overlaps in every step.
    #[inline]
    fn passes_by(&self, [first, second]: [u32; 2], settings: &StepSettings) -> bool {
        if self.broad_phase.travel(first) == Vec3::ZERO && self.broad_phase.travel(second) == Vec3::ZERO {
            return false;
        }
        let (a, b) = (self.entry(first), self.entry(second));
        let Some((own, theirs)) = a.sphere_radius().zip(b.sphere_radius()) else { return false };
        let offset = (self.motion().center(b.slot) - self.motion().center(a.slot)).as_vec3();
        let travel = self.travel(b.slot, settings).0 - self.travel(a.slot, settings).0;
        let nearest = (-offset.dot(travel) / travel.length_squared()).at_least(0.0).at_most(1.0);
        (offset + travel * nearest).length() > own + theirs + a.margin.at_most(b.margin)
    }
}
