//! Finding the new pairs. A pair is new if its boxes overlap and their former boxes did not, so no set of pairs is kept.

use std::ops::Range;

use drystone_geom::Bvh;
use drystone_geom::simd::Cpu;
use drystone_tasks::Team;

use crate::broad_phase::Proxy;
use crate::filter::Crowd;
use crate::sort::Pairs;
use crate::sweep::{self, Column, Sweep};
use crate::{Activity, BroadPhase};

/// When fewer than one awake proxy in this many has moved, searching the tree for each is quicker than a sweep.
const SEARCH_SHARE: usize = 32;
/// Bringing a neglected tree up to date costs more than a sweep, so it waits for this many such updates in a row.
const CALM_UPDATES: u32 = 3;
/// The proxies to be dealt with that make a job worth handing to another thread.
const JOB_SIZE: usize = 128;

#[derive(Debug, Default)]
pub(crate) struct Scratch {
    sweep: Sweep,
    jobs: Vec<Job>,
    spare: Vec<u64>,
    calm_updates: u32,
}

#[derive(Debug, Default)]
#[repr(align(128))] // Threads write to jobs that lie side by side.
struct Job {
    pairs: Pairs,
    column: Column,
}

/// One job's part of each list.
#[derive(Clone, Copy)]
pub(crate) struct Share {
    index: usize,
    count: usize,
}

impl Share {
    pub(crate) fn of(self, len: usize) -> Range<usize> {
        let size = len.div_ceil(self.count);
        len.min(size * self.index)..len.min(size * (self.index + 1))
    }
}

/// Adds the new pairs that a proxy makes with the items of a tree.
#[inline(always)]
pub(crate) fn search<'a>(proxy: Proxy, tree: &Bvh, crowd: &Crowd, item: impl Fn(u32) -> Proxy<'a>, pairs: &mut Pairs) {
    if crowd.may_accept(proxy.filter) {
        tree.for_each_overlap(&proxy.now, |found| {
            let other = item(found);
            if !proxy.before.overlaps(&other.before) && proxy.filter.accepts(other.filter) {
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
        let changes = self.awake.movers.len() + self.resting[0].changes.len() + self.resting[1].changes.len();
        if changes == 0 {
            return;
        }
        let sweeps = self.should_sweep();
        let (mut jobs, mut spare) = (std::mem::take(&mut self.scratch.jobs), std::mem::take(&mut self.scratch.spare));
        if sweeps {
            self.scratch.sweep.plan(&self.awake, &mut spare);
        }
        let wanted = (changes + if sweeps { self.awake.len() / 2 } else { 0 }) / JOB_SIZE;
        let count = if team.size() > 1 { wanted.clamp(1, 4 * team.size()) } else { 1 };
        jobs.resize_with(count.max(jobs.len()), Job::default);

        team.for_each(&mut jobs[..count], |index, job| {
            let share = Share { index, count };
            if sweeps {
                self.scratch.sweep.run(cpu, &self.awake, share, &mut job.column, &mut job.pairs);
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
        self.settle();
    }

    fn should_sweep(&mut self) -> bool {
        let awake = &mut self.awake;
        if awake.movers.is_empty() || !awake.crowd.may_meet(&awake.crowd) {
            return false;
        }
        let calm = awake.len() > sweep::ONE_COLUMN && awake.movers.len() < awake.len() / SEARCH_SHARE;
        self.scratch.calm_updates = if calm { CALM_UPDATES.min(self.scratch.calm_updates + 1) } else { 0 };
        !calm || (awake.lazy_tree.has_overflowed() && self.scratch.calm_updates < CALM_UPDATES)
    }

    fn awake_against_awake(&self, share: Share, pairs: &mut Pairs) {
        let awake = &self.awake;
        if awake.crowd.may_meet(&awake.crowd) {
            for &slot in &awake.movers[share.of(awake.movers.len())] {
                search(awake.proxy(slot), awake.tree(), &awake.crowd, |slot| awake.proxy(slot), pairs);
            }
        }
    }

    fn awake_against(&self, activity: Activity, share: Share, pairs: &mut Pairs) {
        let (awake, set) = (&self.awake, &self.resting[activity as usize]);
        if awake.len() == 0 || !awake.crowd.may_meet(&set.crowd) {
            return;
        }
        let resting = |id| self.resting_proxy(activity, id);
        // After a level is loaded, the few look for the many.
        let everyone = set.changes.len() > awake.len();
        let seekers = share.of(if everyone { awake.len() } else { awake.movers.len() });
        if !seekers.is_empty() {
            let tree = self.resting_tree(activity);
            for at in seekers {
                search(
                    awake.proxy(if everyone { at as u32 } else { awake.movers[at] }),
                    tree,
                    &set.crowd,
                    resting,
                    pairs,
                );
            }
        }
        if !everyone {
            for &(id, _) in &set.changes[share.of(set.changes.len())] {
                search(resting(id), awake.tree(), &awake.crowd, |slot| awake.proxy(slot), pairs);
            }
        }
    }

    fn among_resting(&self, share: Share, pairs: &mut Pairs) {
        let [statics, sleepers] = &self.resting;
        let mut seek = |from: Activity, id: u32, among: Activity| {
            let (proxy, crowd) = (self.resting_proxy(from, id), &self.resting[among as usize].crowd);
            if crowd.may_accept(proxy.filter) {
                search(proxy, self.resting_tree(among), crowd, |id| self.resting_proxy(among, id), pairs);
            }
        };
        let everyone = statics.changes.len() > sleepers.len;
        for &(id, _) in &sleepers.changes[share.of(sleepers.changes.len())] {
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
            for &(id, _) in &statics.changes[share.of(statics.changes.len())] {
                seek(Activity::Static, id, Activity::Asleep);
            }
        }
    }
}
