//! The narrow phase: brings contacts up to date, for the pairs that have moved enough to need it.
//!
//! Most pairs keep their contacts from step to step. A pair is *stale* once it has moved further than its last
//! examination allowed. Threads [`examine`](super::examine) stale pairs side by side, most of them [in
//! lanes](super::examine_lanes), and replace their contacts in place. Then one thread adds and removes the other contacts, in the order of the pairs, so that ids and colours do not
//! depend on the threads.

use drystone_geom::simd::{Cpu, prefetch};
use drystone_shapes::contact;
use drystone_solver::{CachedPoses, ContactPartition, IdSet, WORLD};
use drystone_tasks::Team;
use smallvec::SmallVec;

use super::examine::NarrowJob;
use super::examine_lanes::LaneQueues;
use super::pairs::{Pair, Pairs};
use super::replace::{ContactChanges, ContactEdits};
use super::{Hook, Sim, StepSettings};

/// The pairs whose records are fetched together.
const PAIRS_PER_RUN: usize = 32;
/// No job but the last has fewer pairs, so that most of its lanes are filled.
const MIN_PAIRS_PER_JOB: usize = 128;
/// The pairs that are examined before their new contacts are added: few enough for those to be in the cache, or with
/// threads so many that each gets about the same pairs in every step.
const PAIRS_PER_BATCH: [usize; 2] = [512, 16_384];
const JOBS_PER_THREAD: usize = 16;
const MOST_JOBS: usize = 128;
/// How many pairs ahead of the one that is examined their bodies and contacts are fetched.
const LOOK_AHEAD: usize = 4;

#[derive(Default)]
pub(super) struct NarrowPhaseScratch {
    /// The groups of ids that have awake pairs, and then the stale pairs.
    pairs: Vec<u32>,
    stale_by_job: Vec<Vec<u32>>,
    /// The stale pairs whose contacts go to the hook.
    hooked: Vec<u32>,
    jobs: Vec<NarrowJob>,
}

/// A job's pairs, and all that is kept for the ids from `first` to the last of them.
pub(super) struct JobShare<'a> {
    ids: &'a [u32],
    pub first: u32,
    pub pairs: &'a mut [Pair],
    pub cached_poses: &'a mut [CachedPoses],
    pub contacts: ContactPartition<'a>,
    pub job: &'a mut NarrowJob,
}

impl Sim {
    pub(super) fn find_stale_pairs(&mut self, settings: &StepSettings, cpu: Cpu, team: Team) {
        let scratch = &mut self.scratch.narrow_phase;
        let (bodies, Pairs { awake, cached_poses, .. }) = (self.flat.solver.bodies(), &self.flat.pairs);
        scratch.pairs.clear();
        scratch.pairs.extend(awake.groups());
        let (groups, count) = (&scratch.pairs, scratch.pairs.len());
        scratch.stale_by_job.resize_with(scratch.stale_by_job.len().max(count), Vec::new);
        team.for_each(&mut scratch.stale_by_job[..count], |index, kept| {
            // The lists lie side by side, so each is filled away from the others.
            let (mut stale, mut ids) = (std::mem::take(kept), [0; IdSet::GROUP]);
            stale.clear();
            let ids = awake.list_group(groups[index], &mut ids);
            drystone_solver::find_stale(cpu, bodies, cached_poses, ids, settings.time_step, &mut stale);
            *kept = stale;
        });
        scratch.pairs.clear();
        scratch.stale_by_job[..count].iter().for_each(|stale| scratch.pairs.extend_from_slice(stale));
    }

    /// A new contact may wake bodies, whose pairs may never have been examined, so this goes on in rounds.
    pub(super) fn update_manifolds(&mut self, settings: &StepSettings, cpu: Cpu, team: Team, hook: &mut Option<Hook>) {
        let (mut stale, mut all_jobs) =
            (std::mem::take(&mut self.scratch.narrow_phase.pairs), std::mem::take(&mut self.scratch.narrow_phase.jobs));
        let shared = team.size() > 1;
        let jobs = if shared { (team.size() * JOBS_PER_THREAD).min(MOST_JOBS) } else { 1 };
        all_jobs.resize_with(all_jobs.len().max(jobs), NarrowJob::default);
        // A hook that panicked may have left some.
        self.scratch.ghost.clear();
        while !stale.is_empty() {
            stale.sort_unstable();
            stale.dedup();
            self.statistics.stale_pairs += stale.len() as u32;

            // The hook runs on this thread, so its pairs go last, whatever the number of threads.
            let mut hooked = std::mem::take(&mut self.scratch.narrow_phase.hooked);
            if hook.is_some() {
                let is_hooked =
                    |pair: &mut u32| self.flat.pairs.get(*pair).colliders.iter().any(|&end| self.collider(end).hooked);
                hooked.extend(stale.extract_if(.., is_hooked));
            }
            for batch in stale.chunks(PAIRS_PER_BATCH[usize::from(shared)]) {
                self.update_batch(batch, &mut all_jobs[..jobs], |sim, shares| {
                    team.for_each(shares, |_, share| sim.examine_share(share, (settings, cpu), &mut None));
                });
            }
            for batch in hooked.chunks(PAIRS_PER_BATCH[0]) {
                self.update_batch(batch, &mut all_jobs[..1], |sim, shares| {
                    sim.examine_share(&mut shares[0], (settings, cpu), hook);
                });
            }
            hooked.clear();
            self.scratch.narrow_phase.hooked = hooked;
            stale.clear();
            self.wake_queued_in_step(&mut stale);
        }
        (self.scratch.narrow_phase.pairs, self.scratch.narrow_phase.jobs) = (stale, all_jobs);
        self.drop_ghost_contacts(settings);
    }

    /// Splits pairs with rising ids among jobs, has them examined, and does what the jobs leave. Meanwhile the records of
    /// pairs and contacts can be reached only through the shares.
    fn update_batch(&mut self, batch: &[u32], jobs: &mut [NarrowJob], examine: impl FnOnce(&Self, &mut [JobShare])) {
        let runs = batch.chunks(batch.len().div_ceil(jobs.len()).max(MIN_PAIRS_PER_JOB));
        let (jobs, mut detached) = (&mut jobs[..runs.len()], self.flat.solver.detach_contacts());
        let mut lent =
            (std::mem::take(&mut self.flat.pairs.records), std::mem::take(&mut self.flat.pairs.cached_poses));

        let (mut pairs, mut cached_poses, mut first) = (&mut lent.0[..], &mut lent.1[..], 0);
        let (mut contacts, mut shares) =
            (detached.whole(self.flat.solver.contacts()), SmallVec::<[_; MOST_JOBS]>::new());
        for (ids, job) in runs.zip(&mut *jobs) {
            let end = ids[ids.len() - 1] + 1;
            let (own_pairs, own_cached_poses);
            (own_pairs, pairs) = pairs.split_at_mut((end - first) as usize);
            (own_cached_poses, cached_poses) = cached_poses.split_at_mut((end - first) as usize);
            let contacts = contacts.split_below(end);
            shares.push(JobShare { ids, first, pairs: own_pairs, cached_poses: own_cached_poses, contacts, job });
            first = end;
        }
        examine(self, &mut shares);
        drop(shares);

        (self.flat.pairs.records, self.flat.pairs.cached_poses) = lent;
        self.flat.solver.reattach_contacts(detached);
        jobs.iter_mut().for_each(|job| self.finish_job(job));
    }

    fn examine_share(&self, share: &mut JobShare, step: (&StepSettings, Cpu), hook: &mut Option<Hook>) {
        let (first, ids, mut near) = (share.first, share.ids, [0; PAIRS_PER_RUN]);
        let place = |id: u32| (id - first) as usize;
        let (mut queues, mut singles) = (LaneQueues::default(), std::mem::take(&mut share.job.singles));
        ids.iter().take(PAIRS_PER_RUN).for_each(|&id| prefetch(&share.pairs[place(id)]));
        for (index, run) in ids.chunks(PAIRS_PER_RUN).enumerate() {
            // Short loops let the processor wait for many pairs' memory at once.
            for Pair { colliders, first_contact, .. } in run.iter().map(|&id| &share.pairs[place(id)]) {
                if *first_contact == 0 {
                    self.broad_phase.prefetch(colliders[0]);
                    self.broad_phase.prefetch(colliders[1]);
                }
            }
            let (mut count, next) = (0, ids.get((index + 1) * PAIRS_PER_RUN..).unwrap_or_default());
            for (at, &id) in run.iter().enumerate() {
                next.get(at).into_iter().for_each(|&id| prefetch(&share.pairs[place(id)]));
                let Pair { colliders: [a, b], first_contact, .. } = share.pairs[place(id)];
                if first_contact != 0 || self.broad_phase.meet(a, b) {
                    (near[count], count) = (id, count + 1);
                } else {
                    share.job.apart.push(id);
                }
            }
            for at in 0..count + LOOK_AHEAD {
                if let Some(&id) = near[..count].get(at) {
                    self.prefetch_pair(&share.pairs[place(id)]);
                }
                if let Some(&id) = near[..count].get(at.wrapping_sub(LOOK_AHEAD / 2))
                    && let Pair { colliders: [collider, _], slots: [WORLD, _], .. } = share.pairs[place(id)]
                {
                    self.prefetch_static_pose(collider);
                }
                if let Some(id) = at.checked_sub(LOOK_AHEAD).map(|at| near[at])
                    && !self.queue_in_lanes(id, &mut queues, share, step)
                {
                    // The hook sees its pairs in the order of their ids.
                    let [a, b] = share.pairs[place(id)].colliders.map(|collider| &self.collider(collider).shape);
                    singles.push((if hook.is_some() { 0 } else { contact::routine_of([a, b]) }, id));
                }
            }
        }
        self.empty_lane_queues(&mut queues, share, step);
        singles.sort_unstable();
        self.examine_singly(&singles, share, step, hook);
        singles.clear();
        share.job.singles = singles;
        share.job.edits.sort();
    }

    /// Examines the pairs that lanes cannot serve. They are sorted by routine, so that its branches are predicted well.
    fn examine_singly(
        &self,
        singles: &[(u8, u32)],
        share: &mut JobShare,
        step: (&StepSettings, Cpu),
        hook: &mut Option<Hook>,
    ) {
        let JobShare { first, pairs, cached_poses, contacts, job, .. } = share;
        let place = |id: u32| (id - *first) as usize;
        // The contact of each coming pair that was last fetched. A list is fetched by one link for each pair examined.
        let mut fetched = [0; LOOK_AHEAD];
        for at in 0..singles.len() + LOOK_AHEAD {
            for contact in fetched.iter_mut().filter(|contact| **contact != 0) {
                *contact = contacts.get(*contact).tag.next;
                contacts.prefetch(*contact);
            }
            fetched[at % LOOK_AHEAD] = singles.get(at).map_or(0, |&(_, id)| {
                let pair = &pairs[place(id)];
                prefetch(&cached_poses[place(id)]);
                self.prefetch_pair(pair);
                contacts.prefetch(pair.first_contact);
                contact::prefetch_ground(&self.collider(pair.colliders[0]).shape, &pair.cache);
                self.nearby_triangles.get(pair.colliders[1] as usize).into_iter().for_each(prefetch);
                pair.first_contact
            });
            if let Some((_, id)) = at.checked_sub(LOOK_AHEAD).map(|at| singles[at]) {
                cached_poses[place(id)] = self.examine((id, &mut pairs[place(id)]), contacts, step, job, hook);
            }
        }
    }

    #[inline(always)]
    fn prefetch_pair(&self, pair: &Pair) {
        for side in 0..2 {
            self.prefetch_entry(pair.colliders[side]);
            self.motion().prefetch(pair.slots[side]);
        }
    }

    fn finish_job(&mut self, job: &mut NarrowJob) {
        let ContactEdits { changes, added, removed, deferred_updates, maybe_ended, to_wake } = &mut job.edits;
        job.apart.iter().for_each(|&id| prefetch(self.flat.pairs.get(id)));
        changes.iter().for_each(|changes| prefetch(self.flat.pairs.get(changes.pair)));
        job.apart.iter().for_each(|&id| self.flat.pairs.prefetch_links(id));
        job.apart.drain(..).for_each(|id| self.end_pair(id));

        let (solver, range) = (&mut self.flat.solver, |[start, end]: [u32; 2]| start as usize..end as usize);
        deferred_updates.drain(..).for_each(|update| solver.apply_deferred_update(&update));
        for ContactChanges { pair: id, added: own_added, removed: own_removed } in changes.drain(..) {
            removed[range(own_removed)].iter().for_each(|&contact| solver.remove_contact(contact));
            let pair = self.flat.pairs.get_mut(id);
            for new in &mut added[range(own_added)] {
                new.contact.tag.next = pair.first_contact;
                pair.first_contact = solver.add_contact(pair.slots, id, new);
            }
        }
        added.clear();
        removed.clear();
        for (collider, nearby) in job.renewed.drain(..) {
            if collider as usize >= self.nearby_triangles.len() {
                self.nearby_triangles.resize_with(self.colliders.len(), Default::default);
            }
            self.nearby_triangles[collider as usize] = nearby;
        }
        self.scratch.ghost.add(&mut job.closing);
        self.scratch.touches.recheck(maybe_ended.drain(..));
        self.scratch.sleep.queue(to_wake.drain(..).map(|[_, slot]| slot));
    }
}
