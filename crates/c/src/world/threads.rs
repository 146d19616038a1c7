//! Threads.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use drystone::{Executor, Job, World};

use crate::boundary::*;

/// The most threads that share a step.
pub const DS_MAX_THREADS: u32 = 32;

/// One thread's turn at helping with a step. Its owner must pass it to `ds_job_run` or `ds_job_free`, once.
/// It may outlive its world.
pub struct DsJob(Job);

/// Takes ownership of a job, hands it to another thread, and returns without waiting. It is called during a step, on
/// the thread that steps. Every call on the world is refused while it runs.
pub type DsSpawnCallback = Option<extern "C" fn(context: Context, job: PtrMut<DsJob>)>;

/// Says that no world uses an executor any more. It runs in the call that replaces the executor or frees its last
/// world.
pub type DsReleaseCallback = Option<extern "C" fn(context: Context)>;

/// Your own task system, as a source of threads for steps. A step never waits for a job to start, so a job may be run
/// late or never. That costs speed and changes no result.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DsExecutor {
    /// Filled in by the library.
    pub header: DsHeader,
    /// Is passed to each callback.
    pub context: Context,
    /// Is given each job. It must not be null.
    pub spawn: DsSpawnCallback,
    /// May be null.
    pub release: DsReleaseCallback,
    /// The most threads that may share a step, counting the one that calls it. It must be at least 1.
    pub thread_count: u32,
    /// Kept for a later release. Leave it at 0.
    pub reserved: u32,
}
growable!(DsExecutor.reserved);

struct HostExecutor {
    context: Context,
    spawn: extern "C" fn(Context, PtrMut<DsJob>),
    release: DsReleaseCallback,
    threads: usize,
}

impl Executor for HostExecutor {
    fn threads(&self) -> usize {
        self.threads
    }

    fn spawn(&self, job: Job) {
        (self.spawn)(self.context, PtrMut::give(DsJob(job)));
    }
}

impl Drop for HostExecutor {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            release(self.context);
        }
    }
}

/// Threads that are joined when their last world goes. Rayon's outlive their pool, which a leak checker reports and
/// which makes it unsafe to unload the library.
#[derive(Default)]
struct Pool {
    queue: Arc<Queue>,
    workers: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Queue {
    state: Mutex<QueueState>,
    changed: Condvar,
}

#[derive(Default)]
struct QueueState {
    jobs: VecDeque<Job>,
    is_closed: bool,
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, QueueState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for a job. There is none once the queue is closed and empty.
    fn next(&self) -> Option<Job> {
        let waited = self.changed.wait_while(self.lock(), |state| state.jobs.is_empty() && !state.is_closed);
        waited.unwrap_or_else(PoisonError::into_inner).jobs.pop_front()
    }
}

impl Pool {
    fn with_workers(count: u32) -> std::io::Result<Self> {
        let mut pool = Self::default();
        for _ in 0..count {
            let queue = pool.queue.clone();
            let work = move || std::iter::from_fn(|| queue.next()).for_each(Job::run);
            pool.workers.push(thread::Builder::new().name("drystone".into()).spawn(work)?);
        }
        Ok(pool)
    }
}

impl Executor for Pool {
    fn threads(&self) -> usize {
        self.workers.len() + 1
    }

    fn spawn(&self, job: Job) {
        self.queue.lock().jobs.push_back(job);
        self.queue.changed.notify_one();
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.queue.lock().is_closed = true;
        self.queue.changed.notify_all();
        // A job passes its panic to the step, so a worker has none to report.
        self.workers.drain(..).for_each(|worker| _ = worker.join());
    }
}

/// With no executor at all, a build in which another crate turns on the engine's `parallel` would start rayon's
/// threads.
pub(super) fn use_only_the_caller(world: &mut World) {
    world.set_executor(Some(Arc::new(Pool::default())));
}

/// Shares steps among `count` threads, from 1 to `DS_MAX_THREADS`: the one that calls, and others that the world starts
/// now and ends when it is freed. A new world has 1. It replaces any executor, and never changes a result.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_set_thread_count(world: PtrMut<DsWorld>, count: u32) -> DsStatus {
    world.write(|world| {
        if !(1..=DS_MAX_THREADS).contains(&count) {
            return Err(Failure::invalid("count", format_args!("must be from 1 to {DS_MAX_THREADS}, not {count}")));
        }
        let refused = |error| Failure::new(DS_ERROR_SYSTEM, format_args!("cannot start a thread: {error}"));
        world.set_executor(Some(Arc::new(Pool::with_workers(count - 1).map_err(refused)?)));
        Ok(())
    })
}

/// Fills in an executor with no callbacks and no threads.
#[unsafe(no_mangle)]
pub extern "C" fn ds_executor_init(executor: PtrMut<DsExecutor>, size: usize) -> DsStatus {
    executor.init("executor", size)
}

/// Takes the threads that help with steps from your task system. The struct is copied, and its context must last until
/// `release` would be called. To stop using it, call `ds_world_set_thread_count`.
#[unsafe(no_mangle)]
pub extern "C" fn ds_world_set_executor(world: PtrMut<DsWorld>, executor: Ptr<DsExecutor>) -> DsStatus {
    world.write(|world| {
        let DsExecutor { context, spawn, release, thread_count, .. } = executor.load("executor")?;
        let spawn = spawn.ok_or_else(|| Failure::new(DS_ERROR_NULL, "executor.spawn: the pointer is null"))?;
        if thread_count == 0 {
            return Err(Failure::invalid("executor.thread_count", "must be at least 1, not 0"));
        }
        world.set_executor(Some(Arc::new(HostExecutor { context, spawn, release, threads: thread_count as usize })));
        Ok(())
    })
}

/// Helps with a step until it ends or has nothing to share, and frees the job. Call it on any thread.
#[unsafe(no_mangle)]
pub extern "C" fn ds_job_run(job: PtrMut<DsJob>) -> DsStatus {
    call(&mut || job.take("job").map(|job| job.0.run()))
}

/// Frees a job without running it. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn ds_job_free(job: PtrMut<DsJob>) -> DsStatus {
    job.free("job")
}
