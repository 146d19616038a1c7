//! Brings the stale pairs' contacts up to date. Threads replace contacts side by side, and then one adds and removes
//! the others in order.

use drystone_geom::simd::{Cpu, prefetch};
use drystone_solver::{ContactShare, Drift};
use drystone_tasks::Team;
use smallvec::SmallVec;

use super::narrow::{NarrowJob, Turnover};
use super::pairs::Pair;
use super::touches::NEXT;
use super::{Hook, Sim, StepSettings};

/// The pairs whose records are fetched together. No job has fewer, but for the last.
const PAIRS_PER_RUN: usize = 64;
/// The pairs that are examined before their new contacts are added: few enough for those to be in the cache, or with
/// threads so many that each gets about the same pairs in every step.
const PAIRS_PER_WAVE: [usize; 2] = [256, 16_384];
const JOBS_PER_THREAD: usize = 16;
const MOST_JOBS: usize = 128;
/// How many pairs ahead of the one that is examined their bodies and contacts are fetched.
const LOOK_AHEAD: usize = 2;
const IDS_PER_SIFT: usize = 1024;

/// A job's pairs, and all that is kept for the ids from `first` to the last of them.
struct Portion<'a> {
    ids: &'a [u32],
    first: u32,
    pairs: &'a mut [Pair],
    drifts: &'a mut [Drift],
    contacts: ContactShare<'a>,
    job: &'a mut NarrowJob,
}

impl Sim {
    pub(super) fn find_stale_pairs(&mut self, settings: &StepSettings, cpu: Cpu, team: Team) {
        let scratch = &mut self.scratch;
        self.live.pairs.awake.list_into(&mut scratch.ids);
        let count = scratch.ids.len().div_ceil(IDS_PER_SIFT);
        scratch.sifted.resize_with(scratch.sifted.len().max(count), Vec::new);
        let (bodies, drifts, ids) = (&self.live.solver.state.bodies, &self.live.pairs.drifts, &scratch.ids);
        team.for_each(&mut scratch.sifted[..count], |index, kept| {
            // The lists lie side by side, so each is filled away from the others.
            let mut stale = std::mem::take(kept);
            stale.clear();
            let run = ids.chunks(IDS_PER_SIFT).nth(index).unwrap_or_default();
            drystone_solver::find_stale(cpu, bodies, drifts, run, settings.time_step, &mut stale);
            *kept = stale;
        });
        scratch.stale.clear();
        scratch.sifted[..count].iter().for_each(|stale| scratch.stale.extend_from_slice(stale));
    }

    /// A new contact may wake bodies, whose pairs may never have been examined, so this goes on in rounds.
    pub(super) fn update_manifolds(&mut self, settings: &StepSettings, cpu: Cpu, team: Team, hook: &mut Option<Hook>) {
        let (mut stale, mut all_jobs) =
            (std::mem::take(&mut self.scratch.ids), std::mem::take(&mut self.scratch.narrow_jobs));
        let shared = team.size() > 1;
        let jobs = if shared { (team.size() * JOBS_PER_THREAD).min(MOST_JOBS) } else { 1 };
        all_jobs.resize_with(all_jobs.len().max(jobs), NarrowJob::default);
        // A hook that panicked may have left some.
        self.scratch.approaches.clear();
        while !self.scratch.stale.is_empty() {
            stale.clear();
            stale.append(&mut self.scratch.stale);
            stale.sort_unstable();
            stale.dedup();
            self.statistics.stale_pairs += stale.len() as u32;

            // The hook runs on this thread, so its pairs go last, whatever the number of threads.
            let mut hooked = std::mem::take(&mut self.scratch.hooked);
            if hook.is_some() {
                let is_hooked =
                    |pair: &mut u32| self.live.pairs.get(*pair).colliders.iter().any(|&end| self.collider(end).hooked);
                hooked.extend(stale.extract_if(.., is_hooked));
            }
            for wave in stale.chunks(PAIRS_PER_WAVE[usize::from(shared)]) {
                self.update_wave(wave, &mut all_jobs[..jobs], |sim, portions| {
                    team.for_each(portions, |_, portion| sim.examine_portion(portion, (settings, cpu), &mut None));
                });
            }
            for wave in hooked.chunks(PAIRS_PER_WAVE[0]) {
                self.update_wave(wave, &mut all_jobs[..1], |sim, portions| {
                    sim.examine_portion(&mut portions[0], (settings, cpu), hook);
                });
            }
            hooked.clear();
            self.scratch.hooked = hooked;
            self.wake_struck();
        }
        (self.scratch.ids, self.scratch.narrow_jobs) = (stale, all_jobs);
        self.drop_hidden_contacts(settings);
    }

    /// Deals pairs with rising ids out to jobs, has them examined, and does what that leaves. Meanwhile the records of
    /// pairs and contacts can be reached only through the portions.
    fn update_wave(&mut self, wave: &[u32], jobs: &mut [NarrowJob], examine: impl FnOnce(&Self, &mut [Portion])) {
        let runs = wave.chunks(wave.len().div_ceil(jobs.len()).max(PAIRS_PER_RUN));
        let (jobs, mut loan) = (&mut jobs[..runs.len()], self.live.solver.state.contacts.lend());
        let mut lent = (std::mem::take(&mut self.live.pairs.records), std::mem::take(&mut self.live.pairs.drifts));

        let (mut pairs, mut drifts, mut first) = (&mut lent.0[..], &mut lent.1[..], 0);
        let (mut contacts, mut portions) =
            (loan.whole(&self.live.solver.state.contacts), SmallVec::<[_; MOST_JOBS]>::new());
        for (ids, job) in runs.zip(&mut *jobs) {
            let end = ids[ids.len() - 1] + 1;
            let (own_pairs, own_drifts);
            (own_pairs, pairs) = pairs.split_at_mut((end - first) as usize);
            (own_drifts, drifts) = drifts.split_at_mut((end - first) as usize);
            let contacts = contacts.split_below(end);
            portions.push(Portion { ids, first, pairs: own_pairs, drifts: own_drifts, contacts, job });
            first = end;
        }
        examine(self, &mut portions);
        drop(portions);

        (self.live.pairs.records, self.live.pairs.drifts) = lent;
        self.live.solver.state.contacts.take_back(loan);
        jobs.iter_mut().for_each(|job| self.finish_job(job));
    }

    fn examine_portion(&self, portion: &mut Portion, step: (&StepSettings, Cpu), hook: &mut Option<Hook>) {
        let Portion { ids, first, pairs, drifts, contacts, job } = portion;
        let place = |id: u32| (id - *first) as usize;
        for run in ids.chunks(PAIRS_PER_RUN) {
            // Short loops let the processor wait for many pairs' memory at once.
            run.iter().for_each(|&id| prefetch(&pairs[place(id)]));
            job.near.clear();
            for &id in run {
                let Pair { colliders: [a, b], first_contact, .. } = pairs[place(id)];
                let near = first_contact != 0 || self.broad_phase.bounds(a).overlaps(&self.broad_phase.bounds(b));
                if near { &mut job.near } else { &mut job.parted }.push(id);
            }
            for at in 0..job.near.len() + LOOK_AHEAD {
                if let Some(&id) = job.near.get(at) {
                    prefetch(&drifts[place(id)]);
                    self.prefetch_pair(&pairs[place(id)], contacts);
                }
                if let Some(id) = at.checked_sub(LOOK_AHEAD).map(|at| job.near[at]) {
                    drifts[place(id)] = self.examine((id, &mut pairs[place(id)]), contacts, step, job, hook);
                }
            }
        }
    }

    #[inline(always)]
    fn prefetch_pair(&self, pair: &Pair, contacts: &ContactShare) {
        for side in 0..2 {
            self.prefetch_entry(pair.colliders[side]);
            self.motion().prefetch(pair.slots[side]);
        }
        if pair.first_contact != 0 {
            contacts.prefetch(pair.first_contact);
        }
    }

    fn finish_job(&mut self, job: &mut NarrowJob) {
        job.parted.iter().for_each(|&id| prefetch(self.live.pairs.get(id)));
        job.turnovers.iter().for_each(|turnover| prefetch(self.live.pairs.get(turnover.pair)));
        job.parted.iter().for_each(|&id| self.live.pairs.prefetch_links(id));
        job.parted.drain(..).for_each(|id| self.end_pair(id));

        let state = &mut self.live.solver.state;
        job.amendments.drain(..).for_each(|amendment| state.amend_contact(&amendment));
        let (mut all_added, mut all_lapsed) = (job.added.iter_mut(), job.lapsed.drain(..));
        for Turnover { pair: id, added, lapsed } in job.turnovers.drain(..) {
            all_lapsed.by_ref().take(lapsed as usize).for_each(|contact| state.remove_contact(contact));
            let pair = self.live.pairs.get_mut(id);
            for new in all_added.by_ref().take(added as usize) {
                new.contact.tag[NEXT] = pair.first_contact;
                pair.first_contact = state.add_contact(pair.slots, id, new);
            }
        }
        job.added.clear();
        self.scratch.approaches.append(&mut job.approaches);
        self.scratch.doubtful.append(&mut job.doubtful);
        self.scratch.struck.append(&mut job.struck);
    }
}
