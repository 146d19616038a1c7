//! Which threads a step runs on.

use crate::World;
use crate::events::{Hook, Names, offer};
use crate::state::State;

#[derive(Clone, Default)]
pub(super) struct Threads {
    #[cfg(feature = "parallel")]
    pool: Option<std::sync::Arc<rayon::ThreadPool>>,
}

impl World {
    /// Steps on this pool, or with `None` on rayon's current one, as at first. It never changes a result.
    #[cfg(feature = "parallel")]
    pub fn set_thread_pool(&mut self, pool: impl Into<Option<std::sync::Arc<rayon::ThreadPool>>>) {
        self.threads.pool = pool.into();
    }

    pub(super) fn simulate(&mut self, hook: Option<Hook<'_>>) {
        let State { settings, bodies, colliders, sim, .. } = &mut self.state;
        let (settings, names) = (settings.for_step(), Names { bodies, colliders });
        #[cfg(feature = "parallel")]
        let pool = self.threads.pool.as_ref().filter(|_| sim.useful_threads() > 1);
        let work = move || match hook {
            Some(hook) => sim.step(&settings, Some(&mut |contact| offer(contact, names, hook))),
            None => sim.step(&settings, None),
        };
        #[cfg(feature = "parallel")]
        if let Some(pool) = pool {
            return pool.install(work);
        }
        work();
    }
}
