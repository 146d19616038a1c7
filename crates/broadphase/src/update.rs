//! Finds the new pairs.
//!
//! ```text
//! new(a, b) = overlap(a.now, b.now) and not overlap(a.before, b.before) and the filters accept
//! ```
//!
//! Each proxy keeps its box from the last update, so no set of pairs has to be stored. Awake proxies find each other
//! by [sweep and prune](crate::sweep), or through their tree if few have moved. Any pair with a static or sleeping
//! proxy is found by searching a tree.
//!
//! A fast proxy overlaps only what it [meets](crate::motion) on its way, and was nowhere before, so all its pairs are
//! always new. Instead of the sweep, the fast proxies have [a tree of their own](crate::motion_tree).

use std::ops::Range;

use drystone_geom::Bvh;
use drystone_geom::simd::{Cpu, prefetch};
use drystone_tasks::Team;

use crate::broad_phase::Proxy;
use crate::filter::FilterSummary;
use crate::motion_tree::MotionTree;
use crate::resting::RestingChange;
use crate::sort::PairList;
use crate::sweep::{Column, SweepAndPrune};
use crate::tolerances::{CALM_UPDATES, ONE_COLUMN, SEARCH_SHARE};
use crate::{Activity, BroadPhase};

/// The proxies to be dealt with that make a job worth handing to another thread.
const JOB_SIZE: usize = 128;

#[derive(Debug, Default)]
pub(crate) struct UpdateScratch {
    sweep: SweepAndPrune,
    motion_tree: MotionTree,
    jobs: Vec<PairJob>,
    spare: Vec<u64>,
    calm_updates: u32,
}

#[derive(Debug, Default)]
#[repr(align(128))] // Threads write to jobs that lie side by side.
struct PairJob {
    pairs: PairList,
    column: Column,
}

/// One job's part of each list.
#[derive(Clone, Copy)]
pub(crate) struct JobShare {
    index: usize,
    count: usize,
}

impl JobShare {
    pub(crate) fn of(self, len: usize) -> Range<usize> {
        let size = len.div_ceil(self.count);
        len.min(size * self.index)..len.min(size * (self.index + 1))
    }
}

/// Adds the new pairs that a proxy makes with the items of a tree.
#[inline(always)]
pub(crate) fn search<'a>(
    proxy: Proxy,
    tree: &Bvh,
    filter_summary: &FilterSummary,
    item: impl Fn(u32) -> Proxy<'a>,
    pairs: &mut PairList,
) {
    if filter_summary.may_accept(proxy.filter) {
        tree.for_each_overlap(&proxy.now, |found| {
            let other = item(found);
            if proxy.is_new_with(&other) {
                pairs.push(proxy.id, other.id);
            }
        });
    }
}

impl BroadPhase {
    /// Replaces `pairs` with the accepted pairs that overlap now and did not at the previous update. They are sorted,
    /// and the lower id comes first.
    ///
    /// Pairs that part are not reported: drop a pair when, at an update, its boxes no longer overlap.
    pub fn update(&mut self, cpu: Cpu, pairs: &mut Vec<[u32; 2]>) {
        self.update_among(Team::SOLO, cpu, pairs);
    }

    /// [`update`](Self::update) on several threads, which changes no result.
    #[doc(hidden)]
    pub fn update_among(&mut self, team: Team, cpu: Cpu, pairs: &mut Vec<[u32; 2]>) {
        pairs.clear();
        let [statics, sleepers] = &self.resting;
        let changes = self.awake.movers.len() + statics.changes.len() + sleepers.changes.len();
        if changes == 0 {
            return;
        }
        if !statics.changes.is_empty() {
            // A level pays for its tree as it is loaded, and not in the step in which a first body needs it.
            self.resting_tree(Activity::Static);
        }
        let sweeps = self.should_sweep();
        let (mut jobs, mut spare) = (std::mem::take(&mut self.scratch.jobs), std::mem::take(&mut self.scratch.spare));
        if sweeps {
            self.scratch.sweep.plan(&self.awake, &mut spare);
            self.scratch.motion_tree.build(cpu, &self.awake);
        }
        let wanted = (changes + if sweeps { self.awake.len() / 2 } else { 0 }) / JOB_SIZE;
        let count = if team.size() > 1 { wanted.clamp(1, 4 * team.size()) } else { 1 };
        jobs.resize_with(count.max(jobs.len()), PairJob::default);

        team.for_each(&mut jobs[..count], |index, job| {
            let share = JobShare { index, count };
            if sweeps {
                self.scratch.sweep.run(cpu, &self.awake, share, &mut job.column, &mut job.pairs);
                self.scratch.motion_tree.run(cpu, &self.awake, share, &mut job.pairs);
            } else {
                self.awake_against_awake(share, &mut job.pairs);
            }
            self.awake_against(Activity::Static, share, &mut job.pairs);
            self.awake_against(Activity::Asleep, share, &mut job.pairs);
            self.among_resting(share, &mut job.pairs);
        });

        let found = jobs.iter_mut().map(|job| &mut job.pairs);
        let all = found.reduce(|all, more| {
            all.0.append(&mut more.0);
            all
        });
        all.into_iter().for_each(|all| all.drain_into(pairs, &mut spare));
        (self.scratch.jobs, self.scratch.spare) = (jobs, spare);
        self.finish_update();
    }

    fn should_sweep(&mut self) -> bool {
        let awake = &mut self.awake;
        if awake.movers.is_empty() || !awake.filter_summary.may_meet(&awake.filter_summary) {
            return false;
        }
        let calm = awake.len() > ONE_COLUMN && awake.movers.len() < awake.len() / SEARCH_SHARE;
        self.scratch.calm_updates = if calm { CALM_UPDATES.min(self.scratch.calm_updates + 1) } else { 0 };
        !calm || (awake.lazy_tree.has_overflowed() && self.scratch.calm_updates < CALM_UPDATES)
    }

    fn awake_against_awake(&self, share: JobShare, pairs: &mut PairList) {
        let awake = &self.awake;
        if awake.filter_summary.may_meet(&awake.filter_summary) {
            for &slot in &awake.movers[share.of(awake.movers.len())] {
                search(awake.proxy(slot), awake.tree(), &awake.filter_summary, |slot| awake.proxy(slot), pairs);
            }
        }
    }

    fn awake_against(&self, activity: Activity, share: JobShare, pairs: &mut PairList) {
        let (awake, set) = (&self.awake, &self.resting[activity as usize]);
        if awake.len() == 0 || !awake.filter_summary.may_meet(&set.filter_summary) {
            return;
        }
        let resting = |id| self.resting_proxy(activity, id);
        // Usually the proxies that changed search the other set's tree. After a level is loaded, more resting proxies
        // have changed than there are awake ones, so all the awake ones search instead.
        let everyone = set.changes.len() > awake.len();
        let seekers = share.of(if everyone { awake.len() } else { awake.movers.len() });
        if !seekers.is_empty() {
            let slots = seekers.map(|at| if everyone { at as u32 } else { awake.movers[at] });
            self.resting_tree(activity).for_each_overlap_of_many(
                slots.filter(|&slot| set.filter_summary.may_accept(awake.proxy(slot).filter)),
                |slot| awake.proxy(slot).now,
                |id| prefetch(&self.records[id as usize]),
                |slot, id| {
                    let proxy = awake.proxy(slot);
                    if proxy.is_new_with(&resting(id)) {
                        pairs.push(proxy.id, id);
                    }
                },
            );
        }
        if !everyone {
            for &RestingChange { id, .. } in &set.changes[share.of(set.changes.len())] {
                search(resting(id), awake.tree(), &awake.filter_summary, |slot| awake.proxy(slot), pairs);
            }
        }
    }

    fn among_resting(&self, share: JobShare, pairs: &mut PairList) {
        let [statics, sleepers] = &self.resting;
        let mut seek = |from: Activity, id: u32, among: Activity| {
            let (proxy, filter_summary) = (self.resting_proxy(from, id), &self.resting[among as usize].filter_summary);
            if filter_summary.may_accept(proxy.filter) {
                search(proxy, self.resting_tree(among), filter_summary, |id| self.resting_proxy(among, id), pairs);
            }
        };
        let everyone = statics.changes.len() > sleepers.len;
        for &RestingChange { id, .. } in &sleepers.changes[share.of(sleepers.changes.len())] {
            seek(Activity::Asleep, id, Activity::Asleep);
            if !everyone {
                seek(Activity::Asleep, id, Activity::Static);
            }
        }
        if everyone {
            let own = share.of(sleepers.len);
            for (id, _) in self.resting_tree(Activity::Asleep).iter().skip(own.start).take(own.len()) {
                seek(Activity::Asleep, id, Activity::Static);
            }
        } else {
            for &RestingChange { id, .. } in &statics.changes[share.of(statics.changes.len())] {
                seek(Activity::Static, id, Activity::Asleep);
            }
        }
    }
}
