//! Threads that stay together through the many short stages of a step. This is the engine's only `unsafe` code.
//!
//! A step has hundreds of stages of a few microseconds each, too short for a pool's fork and join. So helpers are
//! started once and spin. A stage ends when its work is done, not when every helper has arrived, so the leader can
//! finish alone once it has a thread of the pool.
//!
//! Between cores with no cache in common, a cache line takes a quarter of a microsecond to change hands. So each
//! member is dealt the same part of every stage, and takes from another's only at its far end.
#![allow(unsafe_code)]
#![cfg_attr(not(feature = "parallel"), allow(dead_code))]

mod lease;

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};

use drystone_geom::Workers;
use drystone_geom::simd::prefetch_line_of;
pub(crate) use lease::Lease;

/// The most threads that share a step.
const MOST_MEMBERS: usize = 32;
/// Waiting threads give up the processor after this many looks.
const SPINS: u32 = 2000;
/// The tasks of a solver stage that an owner finishes sooner than another core could fetch their blocks.
const NOT_WORTH_MOVING: usize = 2;

#[derive(Clone, Copy)]
struct Stage<'a> {
    /// Takes the member's number and a run of tasks.
    work: &'a dyn Fn(usize, Range<usize>),
    /// How many tasks are left to a member that has begun its share.
    kept: usize,
}

/// The tasks of a share that nobody has claimed.
#[derive(Clone, Copy)]
struct Unclaimed {
    start: usize,
    end: usize,
    /// How many of them only the owner may take.
    kept: usize,
    begun: bool,
}

impl Unclaimed {
    const MOST: usize = (1 << 28) - 1;

    fn from_bits(bits: u64) -> Self {
        let field = |shift: u32| (bits >> shift) as usize & Self::MOST;
        Self { start: field(0), end: field(28), kept: field(57), begun: field(56) & 1 != 0 }
    }

    fn bits(self) -> u64 {
        self.start as u64 | (self.end as u64) << 28 | u64::from(self.begun) << 56 | (self.kept as u64) << 57
    }

    /// A run of tasks, and what is left. Runs shrink with the share, so that the members finish together.
    fn split(self, by_owner: bool) -> (Range<usize>, Self) {
        let Self { start, end, .. } = self;
        if by_owner {
            let cut = start + (end - start).div_ceil(4);
            return (start..cut, Self { start: cut, begun: true, ..self });
        }
        let cut = end - (end - start).saturating_sub(if self.begun { self.kept } else { 0 }).div_ceil(4);
        (cut..end, Self { end: cut, ..self })
    }
}

#[derive(Default)]
#[repr(align(128))]
struct Share {
    unclaimed: AtomicU64,
    /// Points at the leader's [`Stage`] while any task of it is unfinished.
    stage: AtomicPtr<()>,
}

#[derive(Default)]
#[repr(align(128))]
struct OwnLine<T>(T);

#[derive(Default)]
struct Board {
    size: usize,
    shares: [Share; MOST_MEMBERS],
    /// The tasks of this stage that helpers have finished.
    reported: OwnLine<AtomicUsize>,
    dismissed: AtomicBool,
    panicked: AtomicBool,
}

/// Calls a closure when dropped, also by a panic.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

fn pause(looks: &mut u32) {
    *looks = looks.saturating_add(1);
    if *looks < SPINS { std::hint::spin_loop() } else { std::thread::yield_now() }
}

impl Board {
    fn claim(&self, owner: usize, by_owner: bool) -> Option<Range<usize>> {
        let split = |bits: u64| Unclaimed::from_bits(bits).split(by_owner);
        let rest = |bits: u64| Some(split(bits)).filter(|(run, _)| !run.is_empty()).map(|(_, rest)| rest.bits());
        self.shares[owner].unclaimed.fetch_update(AcqRel, Relaxed, rest).ok().map(|bits| split(bits).0)
    }

    /// Runs what a member may claim of a share. Each task is added to `claimed` before it starts.
    fn work(&self, member: usize, owner: usize, claimed: &Cell<usize>) {
        while let Some(tasks) = self.claim(owner, member == owner) {
            claimed.set(claimed.get() + tasks.len());
            // SAFETY: the leader stores the pointer before it releases the share, and the claim acquired that. It
            // neither returns nor starts another stage while a claimed task is unreported, as these are.
            let stage = unsafe { &*self.shares[owner].stage.load(Relaxed).cast::<Stage>() };
            // What the closure holds lies just above on the leader's stack.
            (1..5).for_each(|line| prefetch_line_of(stage, 64 * line));
            (stage.work)(member, tasks);
        }
    }

    fn run(&self, tasks: usize, stage: Stage) {
        assert!(tasks <= Unclaimed::MOST);
        self.reported.0.store(0, Relaxed);
        let bound = |member: usize| (tasks as u64 * member as u64).div_ceil(self.size as u64) as usize;
        for (member, share) in self.shares[..self.size].iter().enumerate().rev() {
            let dealt = Unclaimed { start: bound(member), end: bound(member + 1), kept: stage.kept, begun: false };
            share.stage.store(std::ptr::from_ref(&stage).cast_mut().cast(), Relaxed);
            share.unclaimed.store(dealt.bits(), Release);
        }
        let (claimed, returned) = (Cell::new(0), Cell::new(false));
        // Also when the leader's own task panics, `stage` must outlive the helpers' use of it.
        let wait = Finally(|| {
            let mut looks = 0;
            while claimed.get() + self.reported.0.load(Acquire) != tasks {
                // After a panic, the tasks that are left are dropped.
                if !returned.get() || self.panicked.load(Relaxed) {
                    let dropped = (0..self.size).filter_map(|owner| self.claim(owner, true)).map(|run| run.len());
                    claimed.set(claimed.get() + dropped.sum::<usize>());
                }
                pause(&mut looks);
            }
        });
        (0..self.size).for_each(|owner| self.work(0, owner, &claimed));
        returned.set(true);
        drop(wait);
        assert!(!self.panicked.load(Relaxed), "a thread of the step panicked");
    }

    /// Says whether a helper found any tasks in a share.
    fn work_and_report(&self, member: usize, owner: usize) -> bool {
        let (claimed, returned) = (Cell::new(0), Cell::new(false));
        let _report = Finally(|| {
            if claimed.get() > 0 {
                // Not `thread::panicking`, which also holds for a step that a destructor takes.
                if !returned.get() {
                    self.panicked.store(true, Relaxed);
                }
                self.reported.0.fetch_add(claimed.get(), Release);
            }
        });
        self.work(member, owner, &claimed);
        returned.set(true);
        claimed.get() > 0
    }

    #[cfg(feature = "parallel")]
    fn help(&self, members: Range<usize>) {
        if members.len() > 1 {
            let middle = members.start + members.len() / 2;
            rayon::join(|| self.help(members.start..middle), || self.help(middle..members.end));
            return;
        }
        let (member, mut looks) = (members.start, 0);
        while !self.dismissed.load(Relaxed) {
            // An idle helper watches only its own share, since watching another's slows its owner.
            if self.work_and_report(member, member) {
                (member + 1..self.size).chain(0..member).for_each(|owner| _ = self.work_and_report(member, owner));
                looks = 0;
            }
            pause(&mut looks);
        }
    }
}

/// The calling thread, and the helpers that it may have. It cannot be sent to another thread, so there is one leader.
#[derive(Clone, Copy)]
pub struct Crew<'a> {
    size: usize,
    /// Once the helpers have been called.
    board: Option<&'a Board>,
    not_send: PhantomData<*const ()>,
}

/// The first item's index, and a run of items.
pub(crate) type Run<'a, T> = (usize, &'a mut [T]);

impl Crew<'_> {
    pub const ALONE: Crew<'static> = Crew { size: 1, board: None, not_send: PhantomData };

    /// At most so many threads of rayon's current pool. They are called for each stage, unless they are mustered.
    pub fn up_to(threads: usize) -> Self {
        #[cfg(feature = "parallel")]
        if threads > 1 {
            return Self { size: threads.min(rayon::current_num_threads()).min(MOST_MEMBERS), ..Self::ALONE };
        }
        _ = threads;
        Self::ALONE
    }

    pub fn size(self) -> usize {
        self.size
    }

    /// Keeps the helpers at hand while `lead` runs. It must not use rayon: a thread that it waited for could take up
    /// a helper's job, which lasts until `lead` returns.
    pub fn muster(self, lead: impl FnOnce(Crew) + Send) {
        #[cfg(feature = "parallel")]
        if self.size > 1 && self.board.is_none() {
            let board = Board { size: self.size, ..Board::default() };
            let leader = || {
                let _dismiss = Finally(|| board.dismissed.store(true, Relaxed));
                lead(Crew { size: board.size, board: Some(&board), not_send: PhantomData });
            };
            rayon::join(leader, || board.help(1..board.size));
            return;
        }
        lead(self);
    }

    /// Calls `work` with each job and its index.
    pub fn for_each<T: Send>(self, jobs: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
        let work = |_, (first, run): Run<T>| run.iter_mut().zip(first..).for_each(|(job, index)| work(index, job));
        if self.size == 1 || jobs.len() < 2 {
            return work(0, (0, jobs));
        }
        self.muster(|crew| crew.share_jobs(jobs, work));
    }

    /// [`share`](Self::share) for one list of long jobs, which are always worth moving.
    pub(crate) fn share_jobs<T: Send>(self, jobs: &mut [T], work: impl Fn(usize, Run<T>)) {
        self.deal(jobs.len(), 0, (jobs, &mut [(); 0]), move |member, run, _| work(member, run));
    }

    /// Cuts two lists into so many tasks, and calls `work` with a member's number and a run of each, until all items
    /// have been in one. Only a crew that is mustered shares them.
    ///
    /// `work` is not `Sync`, because it reaches bodies and impulses through `Cell`s, and it must not use this crew.
    /// A cell that the call for one item writes must not be used by the call for another. The callers are the
    /// batch's stages, where an item is a block of bodies or a block of one colour, and the solver, where it is a
    /// batch of whole islands. `Plan::validate` checks, in debug builds, that no two blocks of a colour share a
    /// dynamic body. An island is in one batch and a constraint in one lane, and other bodies are only read.
    #[inline]
    pub(crate) fn share<A: Send, B: Send>(
        self,
        tasks: usize,
        lists: (&mut [A], &mut [B]),
        work: impl Fn(usize, Run<A>, Run<B>),
    ) {
        self.deal(tasks, NOT_WORTH_MOVING, lists, work);
    }

    #[inline]
    fn deal<A: Send, B: Send>(
        self,
        tasks: usize,
        kept: usize,
        (first, second): (&mut [A], &mut [B]),
        work: impl Fn(usize, Run<A>, Run<B>),
    ) {
        let Some(board) = self.board.filter(|_| tasks > 1) else {
            return work(0, (0, first), (0, second));
        };
        let (a, b, lengths) = (first.as_mut_ptr(), second.as_mut_ptr(), [first.len(), second.len()]);
        let work = move |member, run: Range<usize>| {
            let cut = |length: usize, task: usize| (length as u64 * task as u64 / tasks as u64) as usize;
            let [of_a, of_b] = lengths.map(|length| cut(length, run.start)..cut(length, run.end));
            // SAFETY: each task is claimed once, the cuts rise with the task from 0 to the list's length, and both
            // lists stay borrowed until all tasks have finished.
            let (a, b) = unsafe {
                use std::slice::from_raw_parts_mut;
                (from_raw_parts_mut(a.add(of_a.start), of_a.len()), from_raw_parts_mut(b.add(of_b.start), of_b.len()))
            };
            work(member, (of_a.start, a), (of_b.start, b));
        };
        board.run(tasks, Stage { work: &work, kept });
    }
}

impl Workers for Crew<'_> {
    fn count(&self) -> usize {
        self.size
    }

    fn run(&self, tasks: usize, work: &(dyn Fn(usize) + Sync)) {
        self.for_each(&mut vec![(); tasks], |task, ()| work(task));
    }
}

#[cfg(all(test, feature = "parallel"))]
mod tests {
    use super::*;

    fn pool(threads: usize) -> rayon::ThreadPool {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
    }

    #[test]
    fn each_stage_sees_all_of_the_one_before_with_or_without_helpers() {
        for threads in [1, 4] {
            let mut counts = vec![0_u32; 101];
            pool(threads).install(|| {
                Crew { size: 4, ..Crew::ALONE }.muster(|crew| {
                    for stage in 0..300 {
                        crew.share(1 + stage % 120, counts.split_at_mut(stage % 101), |_, (_, first), (_, second)| {
                            first.iter_mut().chain(second).for_each(|count| *count += 1)
                        });
                        assert!(counts.iter().all(|&count| count as usize == stage + 1));
                    }
                });
            });
        }
    }

    #[test]
    fn a_crew_works_while_its_leader_unwinds() {
        let mut marks = [0; 40];
        pool(2).install(|| {
            let attempt = std::panic::AssertUnwindSafe(|| {
                let _last = Finally(|| Crew::up_to(2).for_each(&mut marks, |_, mark| *mark = 1));
                panic!("elsewhere");
            });
            assert!(std::panic::catch_unwind(attempt).is_err());
        });
        assert_eq!(marks, [1; 40]);
    }

    #[test]
    fn a_panic_in_any_task_reaches_the_caller() {
        let pool = pool(3);
        for victim in [0, 17, 39] {
            let stage = || Crew::up_to(3).for_each(&mut [0; 40], |at, _| assert_ne!(at, victim));
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| pool.install(stage)));
            assert!(outcome.is_err());
        }
    }
}
