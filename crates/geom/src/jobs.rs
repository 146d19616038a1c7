//! Work that is shared among rayon's threads when the `parallel` feature is on.

/// The number of threads that work can go to.
pub fn thread_count() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}

/// Calls `work` with each job and its index: on the pool if `shared`, else in order on this thread.
pub fn for_each<T: Send>(jobs: &mut [T], shared: bool, work: impl Fn(usize, &mut T) + Sync) {
    if shared && jobs.len() > 1 && thread_count() > 1 {
        #[cfg(feature = "parallel")]
        {
            use rayon::prelude::*;
            return jobs.par_iter_mut().with_max_len(1).enumerate().for_each(|(index, job)| work(index, job));
        }
    }
    jobs.iter_mut().enumerate().for_each(|(index, job)| work(index, job));
}
