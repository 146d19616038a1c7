//! Lending Bevy's compute threads to a step.

use bevy_tasks::ComputeTaskPool;
use drystone::{Executor, Job};

pub(crate) struct ComputeThreads {
    cores: usize,
}

impl ComputeThreads {
    pub fn new() -> Self {
        // Without Bevy's feature `multi_threaded`, its pools run everything on the caller's thread.
        Self { cores: if bevy_tasks::cfg::multi_threaded!() { bevy_tasks::available_parallelism() } else { 1 } }
    }
}

impl Executor for ComputeThreads {
    /// The step is called from an exclusive system, and so from a thread that is not one of the pool's.
    fn threads(&self) -> usize {
        ComputeTaskPool::try_get().map_or(1, |pool| self.cores.min(pool.thread_num() + 1))
    }

    fn spawn(&self, job: Job) {
        if let Some(pool) = ComputeTaskPool::try_get() {
            pool.spawn(async move { job.run() }).detach();
        }
    }
}
