/// Threads that tasks can be shared among.
pub trait Workers {
    /// How many there are, with the calling one.
    fn count(&self) -> usize;

    /// Calls `work` once with each number below `tasks`, in any order, and returns when all calls have.
    fn run(&self, tasks: usize, work: &(dyn Fn(usize) + Sync));
}

/// The calling thread alone.
impl Workers for () {
    fn count(&self) -> usize {
        1
    }

    fn run(&self, tasks: usize, work: &(dyn Fn(usize) + Sync)) {
        (0..tasks).for_each(work);
    }
}
