//! The work-stealing scheduler that a leader and its workers have in common.
//!
//! A step has hundreds of parallel fors of a few microseconds each, too short for a pool's fork and join. So a worker
//! that has been called stays and spins for the next one, and goes back to its pool only when none comes soon. A
//! parallel for ends when its tasks are done and not when every worker has arrived, so the leader can finish alone.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicUsize, fence};
use std::sync::{Arc, Mutex, PoisonError};

use crate::queue::{MAX_TASKS, Queue, Unclaimed};
use crate::{Executor, Job};

/// The most threads in a team, with the leader, which is worker 0.
pub(crate) const MAX_TEAM_SIZE: usize = 32;
/// A waiting thread spins for this many polls, and then yields the processor between polls.
const SPINNING_POLLS: u32 = 2000;
/// An idle worker goes back to its pool after this many polls. That is a few times as long as it takes to wake one.
const IDLE_POLLS: u32 = SPINNING_POLLS + 200;

/// Takes a worker's number and a run of tasks.
pub(crate) type Work<'a> = &'a (dyn Fn(usize, Range<usize>) + Sync);

/// Keeps a value on cache lines of its own, so that writing it does not slow the readers of others.
#[derive(Default)]
#[repr(align(128))]
struct CachePadded<T>(T);

#[derive(Default)]
struct Inbox {
    queue: Queue,
    /// Points at the leader's [`Work`] while any task from the queue is unfinished.
    work: AtomicPtr<()>,
}

#[derive(Default)]
pub(crate) struct Scheduler {
    inboxes: [CachePadded<Inbox>; MAX_TEAM_SIZE],
    /// The tasks of this parallel for that workers other than the leader have finished.
    finished: CachePadded<AtomicUsize>,
    /// 0 between scopes.
    team_size: AtomicUsize,
    /// A bit for each worker whose job is running or waiting to be run.
    called: AtomicU32,
    has_panics: AtomicBool,
    panics: Mutex<Vec<Box<dyn Any + Send>>>,
}

fn back_off(polls: &mut u32) {
    *polls = polls.saturating_add(1);
    if *polls < SPINNING_POLLS { std::hint::spin_loop() } else { std::thread::yield_now() }
}

/// Starts fetching what a closure has captured, which lies just above the reference to it on the leader's stack.
fn prefetch_captures(_work: *const Work) {
    #[cfg(target_arch = "x86_64")]
    for line in 1..5 {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has this instruction, and it accepts any address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(_work.cast::<i8>().wrapping_add(64 * line)) };
    }
}

impl Scheduler {
    /// Workers from this number up go back to their pool.
    pub fn set_team_size(&self, size: usize) {
        self.team_size.store(size, Relaxed);
    }

    /// Spawns a job for a worker, unless it has one.
    pub fn call(self: &Arc<Self>, worker: usize, executor: &dyn Executor) {
        if self.called.load(Relaxed) >> worker & 1 == 0 && self.mark_called(worker) {
            executor.spawn(Job::new(self.clone(), worker));
        }
    }

    /// Returns whether the worker was absent.
    fn mark_called(&self, worker: usize) -> bool {
        self.called.fetch_or(1 << worker, SeqCst) >> worker & 1 == 0
    }

    pub fn mark_absent(&self, worker: usize) {
        self.called.fetch_and(!(1 << worker), SeqCst);
    }

    /// Calls `work` with runs that cover `0..tasks` once, and returns when all calls have. Then it passes on the first
    /// panic, if there was one.
    ///
    /// # Safety
    /// No other call of this function on this scheduler may be under way.
    pub unsafe fn lead(self: &Arc<Self>, executor: &dyn Executor, tasks: usize, reserved: u8, work: Work) {
        let size = self.team_size.load(Relaxed);
        assert!(tasks <= MAX_TASKS && (1..=MAX_TEAM_SIZE).contains(&size));
        let first_task = |worker: usize| (tasks as u64 * worker as u64).div_ceil(size as u64) as usize;
        self.finished.0.store(0, Relaxed);

        // From here to the end of the wait nothing may unwind, since workers hold a pointer to `work`.
        for (worker, CachePadded(inbox)) in self.inboxes[..size].iter().enumerate().rev() {
            let (start, end) = (first_task(worker), first_task(worker + 1));
            inbox.work.store(std::ptr::from_ref(&work).cast_mut().cast(), Relaxed);
            inbox.queue.fill(Unclaimed { start, end, team_size: size as u8, reserved, started: false });
        }
        // Either a worker that is leaving sees its tasks, or the leader sees that it has left.
        fence(SeqCst);
        if (self.called.load(Relaxed) | 1).trailing_ones() < size as u32 {
            let with_tasks = (1..size).filter(|&worker| first_task(worker) < first_task(worker + 1));
            self.catch_panic(|| with_tasks.for_each(|worker| self.call(worker, executor)));
        }
        let own: usize = (0..size).map(|owner| self.run_tasks(0, owner)).sum();
        let mut polls = 0;
        while own + self.finished.0.load(Acquire) != tasks {
            back_off(&mut polls);
        }

        if self.has_panics.load(Relaxed) {
            self.has_panics.store(false, Relaxed);
            let mut panics = std::mem::take(&mut *self.panics.lock().unwrap_or_else(PoisonError::into_inner));
            resume_unwind(panics.swap_remove(0));
        }
    }

    fn catch_panic(&self, work: impl FnOnce()) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
            self.panics.lock().unwrap_or_else(PoisonError::into_inner).push(panic);
            self.has_panics.store(true, Relaxed);
        }
    }

    /// Runs all that a worker may claim from a queue, and returns the number of tasks.
    fn run_tasks(&self, worker: usize, owner: usize) -> usize {
        let (inbox, mut count) = (&self.inboxes[owner].0, 0);
        while let Some(tasks) = inbox.queue.claim(worker, worker == owner) {
            count += tasks.len();
            let pointer = inbox.work.load(Relaxed).cast_const().cast::<Work>();
            prefetch_captures(pointer);
            // SAFETY: the leader stored the pointer before it filled the queue, and the claim acquired that. It stays
            // in `lead` until these tasks are counted as finished, which is after this function returns.
            let work = unsafe { *pointer };
            self.catch_panic(|| work(worker, tasks));
        }
        count
    }

    /// Returns whether there were any tasks.
    fn run_and_report(&self, worker: usize, owner: usize) -> bool {
        let count = self.run_tasks(worker, owner);
        if count > 0 {
            self.finished.0.fetch_add(count, Release);
        }
        count > 0
    }

    /// The body of a worker's job.
    pub fn help(&self, worker: usize) {
        let mut polls = 0;
        loop {
            // An idle worker polls only its own queue, since polling another's slows the owner.
            if self.run_and_report(worker, worker) {
                let others = (worker + 1..self.team_size.load(Relaxed)).chain(0..worker);
                others.for_each(|owner| _ = self.run_and_report(worker, owner));
                polls = 0;
            } else if polls >= IDLE_POLLS || worker >= self.team_size.load(Relaxed) {
                self.mark_absent(worker);
                if self.inboxes[worker].0.queue.is_empty() || !self.mark_called(worker) {
                    return;
                }
            }
            back_off(&mut polls);
        }
    }
}
