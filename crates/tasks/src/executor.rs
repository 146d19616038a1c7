//! How a host lends its threads.

use std::fmt;
use std::sync::Arc;

use crate::scheduler::Scheduler;

/// A source of threads that help with a step, such as a game engine's task pool.
///
/// The thread that calls the step always does the work that no other has taken, and never waits for a job to start. So
/// a job may be run late, after the step, on the calling thread, or never. That costs speed and changes no result.
pub trait Executor: Send + Sync {
    /// The most threads that may share a step, counting the one that calls it. It is asked before each step that has
    /// work for several. No more than 32 are used, and 0 counts as 1.
    fn threads(&self) -> usize;

    /// Has [`Job::run`] called on another thread, and returns without waiting for it.
    fn spawn(&self, job: Job);
}

/// One thread's turn at helping a world with its step.
///
/// It borrows nothing, so it may outlive the world. To pass it through C, box it and hand over [`Box::into_raw`].
/// A world has at most one job outstanding for each thread, so jobs do not pile up in a busy pool.
pub struct Job {
    /// `None` once it has started.
    scheduler: Option<Arc<Scheduler>>,
    worker: usize,
    /// The [`thread_mark`] of the thread that steps.
    leader: usize,
}

/// A number that no other running thread has. `thread::current` would allocate a record on a C program's main thread,
/// which leak checkers report. A new thread may get the number of one that has ended, and then merely does not help.
fn thread_mark() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

impl Job {
    pub(crate) fn new(scheduler: Arc<Scheduler>, worker: usize) -> Self {
        Self { scheduler: Some(scheduler), worker, leader: thread_mark() }
    }

    /// Helps until the step ends or has had nothing to share for a moment. It returns at once if no step is under way.
    /// A panic in the work is passed to the thread that called the step, and does not unwind from here.
    pub fn run(mut self) {
        // On the leader's own thread it would only wait for work that the leader cannot hand out.
        if let Some(scheduler) = self.scheduler.take_if(|_| thread_mark() != self.leader) {
            scheduler.help(self.worker);
        }
    }
}

/// A job that is dropped without being run makes room for another.
impl Drop for Job {
    fn drop(&mut self) {
        if let Some(scheduler) = &self.scheduler {
            scheduler.mark_absent(self.worker);
        }
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Job").finish_non_exhaustive()
    }
}
