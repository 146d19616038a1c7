//! What the tests share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;

use drystone_tasks::{Executor, Job, Team, Workers};

/// Starts a thread for each job.
#[derive(Default)]
pub struct Spawner(Mutex<Vec<JoinHandle<()>>>);

impl Spawner {
    /// Waits until the jobs so far have returned, and says how many there were.
    pub fn join(&self) -> usize {
        let threads = std::mem::take(&mut *self.0.lock().unwrap());
        threads.into_iter().map(|thread| thread.join().unwrap()).count()
    }
}

impl Executor for Spawner {
    fn threads(&self) -> usize {
        usize::MAX
    }

    fn spawn(&self, job: Job) {
        self.0.lock().unwrap().push(std::thread::spawn(|| job.run()));
    }
}

pub fn with_team<R>(threads: usize, lead: impl FnOnce(Team) -> R) -> R {
    let (mut workers, spawner) = (Workers::default(), Spawner::default());
    let result = workers.scope(&spawner, threads, lead);
    spawner.join();
    result
}

/// Holds tasks until so many are running at once. Unlike a `Barrier` it orders no memory, and so hides no race from the
/// sanitizer.
///
/// A whole team is sure to meet only if no worker is left from an earlier parallel for. Such a worker may steal another's
/// task before it takes its own, and the robbed one then goes back to its pool. Two tasks can always meet.
pub struct Meeting(AtomicUsize);

impl Meeting {
    pub fn of(tasks: usize) -> Self {
        Self(AtomicUsize::new(tasks))
    }

    pub fn attend(&self) {
        _ = self.0.fetch_update(Relaxed, Relaxed, |missing| missing.checked_sub(1));
        while self.0.load(Relaxed) > 0 {
            std::thread::yield_now();
        }
    }
}

/// Runs many parallel fors, and checks that each sees all that the one before did.
pub fn count_in_stages(team: Team, stages: usize) {
    let mut counts = [0; 101];
    for stage in 0..stages {
        let (first, second) = counts.split_at_mut(stage % 101);
        [first, second].into_iter().for_each(|half| team.for_each(half, |_, count| *count += 1));
        assert_eq!(counts, [stage + 1; 101]);
    }
}

/// The message of the panic that `work` must end in.
#[track_caller]
pub fn panic_of(work: impl FnOnce()) -> String {
    let panic = catch_unwind(AssertUnwindSafe(work)).unwrap_err();
    panic
        .downcast_ref::<&str>()
        .map_or_else(|| panic.downcast_ref::<String>().unwrap().clone(), |text| text.to_string())
}
