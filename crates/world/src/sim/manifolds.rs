//! Brings the stale pairs' contacts up to date: examined side by side, then written in order.

use drystone_geom::simd::{Cpu, prefetch};

use drystone_solver::Crew;

use super::narrow::{Finding, NarrowJob};
use super::pairs::{EXAMINED, Pair, TOUCHING};
use super::touches::NEXT;
use super::{Hook, Sim, StepSettings};

const PAIRS_PER_JOB: usize = 64;
/// The jobs that each thread gets before their results are written, while those are still in the cache.
const JOBS_PER_THREAD: usize = 16;
/// How many pairs ahead of the one that is examined their bodies and contacts are fetched.
const LOOK_AHEAD: usize = 2;
const IDS_PER_SIFT: usize = 1024;

impl Sim {
    pub(super) fn find_stale_pairs(&mut self, settings: &StepSettings, cpu: Cpu, crew: Crew) {
        let scratch = &mut self.scratch;
        self.live.pairs.awake.list_into(&mut scratch.ids);
        let count = scratch.ids.len().div_ceil(IDS_PER_SIFT);
        scratch.sifted.resize_with(scratch.sifted.len().max(count), Vec::new);
        let (bodies, drifts, ids) = (&self.live.solver.state.bodies, &self.live.pairs.drifts, &scratch.ids);
        crew.for_each(&mut scratch.sifted[..count], |index, kept| {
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
    pub(super) fn update_manifolds(&mut self, settings: &StepSettings, cpu: Cpu, crew: Crew, mut hook: Option<Hook>) {
        let (mut stale, mut all_jobs) =
            (std::mem::take(&mut self.scratch.ids), std::mem::take(&mut self.scratch.narrow_jobs));
        while !self.scratch.stale.is_empty() {
            stale.clear();
            stale.append(&mut self.scratch.stale);
            self.statistics.stale_pairs += stale.len() as u32;
            let jobs_per_wave = if crew.size() > 1 { crew.size() * JOBS_PER_THREAD } else { 1 };
            all_jobs.resize_with(all_jobs.len().max(jobs_per_wave), NarrowJob::default);

            // The hook runs on this thread, so its pairs go last, whatever the number of threads.
            let mut hooked = std::mem::take(&mut self.scratch.hooked);
            if hook.is_some() {
                let is_hooked =
                    |pair: &mut u32| self.live.pairs.get(*pair).colliders.iter().any(|&end| self.collider(end).hooked);
                hooked.extend(stale.extract_if(.., is_hooked));
            }
            for wave in stale.chunks(jobs_per_wave * PAIRS_PER_JOB) {
                let wave_jobs = &mut all_jobs[..wave.len().div_ceil(PAIRS_PER_JOB)];
                crew.for_each(wave_jobs, |index, job| {
                    let run = wave.chunks(PAIRS_PER_JOB).nth(index).unwrap_or_default();
                    self.examine_run(run, settings, cpu, job, &mut None);
                });
                wave_jobs.iter_mut().for_each(|job| self.write_findings(job));
            }
            for pair in hooked.drain(..) {
                self.examine_run(&[pair], settings, cpu, &mut all_jobs[0], &mut hook);
                self.write_findings(&mut all_jobs[0]);
            }
            self.scratch.hooked = hooked;
            self.wake_struck();
        }
        (self.scratch.ids, self.scratch.narrow_jobs) = (stale, all_jobs);
    }

    fn examine_run(
        &self,
        run: &[u32],
        settings: &StepSettings,
        cpu: Cpu,
        job: &mut NarrowJob,
        hook: &mut Option<Hook>,
    ) {
        // Short loops let the processor wait for many pairs' memory at once.
        run.iter().for_each(|&id| prefetch(self.live.pairs.get(id)));
        job.near.clear();
        for &id in run {
            let &Pair { colliders: [a, b], first_contact, .. } = self.live.pairs.get(id);
            let near = first_contact != 0 || self.broad_phase.bounds(a).overlaps(&self.broad_phase.bounds(b));
            if near { &mut job.near } else { &mut job.parted }.push(id);
        }
        for at in 0..job.near.len() + LOOK_AHEAD {
            if let Some(&id) = job.near.get(at) {
                self.prefetch_pair(id);
            }
            if let Some(at) = at.checked_sub(LOOK_AHEAD) {
                self.examine(job.near[at], settings, cpu, job, hook);
            }
        }
    }

    #[inline(always)]
    fn prefetch_pair(&self, id: u32) {
        let (pair, state) = (self.live.pairs.get(id), &self.live.solver.state);
        prefetch(&self.live.pairs.drifts[id as usize]);
        for side in 0..2 {
            self.prefetch_entry(pair.colliders[side]);
            state.bodies.prefetch(pair.slots[side]);
        }
        if pair.first_contact != 0 {
            state.contacts.prefetch(pair.first_contact);
        }
    }

    fn write_findings(&mut self, job: &mut NarrowJob) {
        let (mut contacts, mut lapsed) = (job.contacts.iter_mut().zip(&job.replaced), job.lapsed.iter());
        job.parted.iter().for_each(|&id| self.live.pairs.prefetch_links(id));
        job.parted.drain(..).for_each(|id| self.end_pair(id));
        for (finding, drift) in job.findings.iter().zip(&job.drifts) {
            let &Finding { pair: id, cache, contacts: count, lapsed: lapsed_count } = finding;
            let (state, pairs) = (&mut self.live.solver.state, &mut self.live.pairs);
            pairs.drifts[id as usize] = *drift;
            let pair = &mut pairs.records[id as usize];
            lapsed.by_ref().take(lapsed_count as usize).for_each(|&contact| state.remove_contact(contact));
            let (mut head, mut touching) = (0, false);
            for (new, previous) in contacts.by_ref().take(count as usize) {
                new.contact.tag[NEXT] = head;
                touching |= new.contact.is_touching();
                head = match *previous {
                    0 => state.add_contact(pair.slots, new),
                    previous => {
                        state.replace_contact(previous, new);
                        previous
                    }
                };
            }
            (pair.first_contact, pair.cache, pair.flags) = (head, cache, pair.flags | EXAMINED);
            if pair.flags & TOUCHING != 0 && !touching {
                self.scratch.doubtful.push(id);
            }
            if head != 0 {
                let asleep = |slot: &&u32| !state.bodies.awake().contains(**slot) && state.bodies.is_dynamic(**slot);
                self.scratch.struck.extend(pair.slots.iter().filter(asleep));
            }
        }
        job.findings.clear();
        job.drifts.clear();
        job.replaced.clear();
        job.lapsed.clear();
    }
}
