//! Which threads a step runs on.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use drystone_tasks::{Executor, Job, Workers};

use crate::World;
use crate::events::{HandleLookup, Hook, offer};
use crate::state::State;
use crate::systems::Solving;

#[derive(Default)]
pub(super) struct Threads {
    /// A step leaves no state in the executor, so a world is as unwind safe with one as without.
    executor: AssertUnwindSafe<Option<Arc<dyn Executor>>>,
    workers: Workers,
}

impl Threads {
    fn new(executor: Option<Arc<dyn Executor>>) -> Self {
        Self { executor: AssertUnwindSafe(executor), workers: Workers::default() }
    }
}

impl Clone for Threads {
    fn clone(&self) -> Self {
        Self::new(self.executor.clone())
    }
}

/// Rayon's current pool, or without the feature `parallel` the calling thread alone.
struct DefaultExecutor;

#[cfg(feature = "parallel")]
impl Executor for DefaultExecutor {
    fn threads(&self) -> usize {
        rayon::current_num_threads()
    }

    fn spawn(&self, job: Job) {
        rayon::spawn(|| job.run());
    }
}

#[cfg(not(feature = "parallel"))]
impl Executor for DefaultExecutor {
    fn threads(&self) -> usize {
        1
    }

    fn spawn(&self, job: Job) {
        job.run();
    }
}

#[cfg(feature = "parallel")]
struct RayonPool(Arc<rayon::ThreadPool>);

#[cfg(feature = "parallel")]
impl Executor for RayonPool {
    fn threads(&self) -> usize {
        self.0.current_num_threads()
    }

    fn spawn(&self, job: Job) {
        self.0.spawn(|| job.run());
    }
}

impl World {
    /// Takes the threads that help with a step from `executor`. With `None`, as at first, they come from rayon's
    /// current pool, or without the feature `parallel` there are none. It never changes a result.
    pub fn set_executor(&mut self, executor: Option<Arc<dyn Executor>>) {
        self.threads = Threads::new(executor);
    }

    /// [`set_executor`](Self::set_executor) for a rayon pool. A step uses at most as many threads as the pool has,
    /// counting the one that calls it.
    #[cfg(feature = "parallel")]
    pub fn set_thread_pool(&mut self, pool: impl Into<Option<Arc<rayon::ThreadPool>>>) {
        self.set_executor(pool.into().map(|pool| Arc::new(RayonPool(pool)) as _));
    }

    pub(super) fn simulate(&mut self, hook: Option<Hook<'_>>) {
        let State { settings, bodies, colliders, sim, systems, .. } = &mut self.state;
        let (settings, bodies, colliders, scratch) = (&*settings, &*bodies, &*colliders, &mut self.scratch);
        let (step, names) = (settings.for_step(), HandleLookup { bodies, colliders });
        let Threads { executor, workers } = &mut self.threads;
        workers.scope(executor.as_deref().unwrap_or(&DefaultExecutor), sim.useful_threads(), |team| {
            let before_solve = &mut |sim: &mut _| {
                systems.before_solve(scratch, &mut Solving { settings, bodies, colliders, sim, team })
            };
            match hook {
                Some(hook) => sim.step(&step, team, Some(&mut |contact| offer(contact, names, hook)), before_solve),
                None => sim.step(&step, team, None, before_solve),
            }
        });
    }
}
