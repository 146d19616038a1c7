//! The parallel for, and the scope in which a thread may lead one.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use crate::Executor;
use crate::queue::MAX_TASKS;
use crate::scheduler::{MAX_TEAM_SIZE, Scheduler, Work};

/// The index of the first item, and a run of items.
pub type Run<'a, T> = (usize, &'a mut [T]);

/// What one world keeps from step to step in order to share them. It holds no threads.
#[derive(Default)]
pub struct Workers {
    /// Allocated by the first scope that has several threads.
    scheduler: Option<Arc<Scheduler>>,
}

impl Workers {
    /// Calls `lead` on this thread, with a team of at most `threads`. The others go back to the executor afterward.
    pub fn scope<R>(&mut self, executor: &dyn Executor, threads: usize, lead: impl FnOnce(Team) -> R) -> R {
        let size = if threads > 1 { threads.min(executor.threads()).min(MAX_TEAM_SIZE) } else { 1 };
        if size <= 1 {
            return lead(Team::SOLO);
        }
        let scheduler = &*self.scheduler.get_or_insert_default();
        let leader = Leader { scheduler, executor, size, is_busy: Cell::new(false) };
        scheduler.set_team_size(size);
        // A sleeping thread takes a while to wake, so they are called before the first parallel for.
        (1..size).for_each(|worker| scheduler.call(worker, executor));
        lead(Team { leader: Some(&leader) })
    }
}

struct Leader<'a> {
    scheduler: &'a Arc<Scheduler>,
    executor: &'a dyn Executor,
    size: usize,
    /// Whether a parallel for is under way.
    is_busy: Cell<bool>,
}

impl Drop for Leader<'_> {
    fn drop(&mut self) {
        self.scheduler.set_team_size(0);
    }
}

impl Leader<'_> {
    fn run(&self, tasks: usize, reserved: u8, work: Work) {
        struct Busy<'a>(&'a Cell<bool>);
        impl Drop for Busy<'_> {
            fn drop(&mut self) {
                self.0.set(false);
            }
        }
        assert!(!self.is_busy.replace(true), "a task used the team that runs it");
        let _busy = Busy(&self.is_busy);
        // SAFETY: a scope borrows its `Workers` mutably, so the scheduler has no other `Leader`. This one cannot leave
        // its thread, and `is_busy` keeps that from coming here twice.
        unsafe { self.scheduler.lead(self.executor, tasks, reserved, work) }
    }
}

/// The calling thread, which leads, and the workers that may help it.
///
/// A task cannot use its own team:
///
/// ```compile_fail,E0277
/// let team = drystone_tasks::Team::SOLO;
/// team.for_each(&mut [0; 4], |_, _| team.for_each(&mut [0; 4], |_, _| {}));
/// ```
///
/// Nor can tasks share a `Cell`:
///
/// ```compile_fail,E0277
/// let sum = std::cell::Cell::new(0);
/// drystone_tasks::Team::SOLO.for_each(&mut [1; 4], |_, item| sum.set(sum.get() + *item));
/// ```
#[derive(Clone, Copy)]
pub struct Team<'a> {
    leader: Option<&'a Leader<'a>>,
}

impl Team<'_> {
    /// The calling thread alone.
    pub const SOLO: Team<'static> = Team { leader: None };

    /// The number of threads, with the calling one.
    #[inline]
    pub fn size(self) -> usize {
        self.leader.map_or(1, |leader| leader.size)
    }

    /// Calls `work` with each item and its index, in any order, and returns when all calls have.
    pub fn for_each<T: Send>(self, items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
        self.for_each_run(items.len(), 0, (items, &mut [(); 0]), |_, (first, run), _| {
            run.iter_mut().zip(first..).for_each(|(item, index)| work(index, item));
        });
    }

    /// Cuts two lists evenly into so many tasks, and calls `work` with a worker's number and a run of each list until
    /// every item has been in one run. The last `reserved` tasks of a worker that has started are not stolen.
    #[inline]
    pub(crate) fn for_each_run<A: Send, B: Send>(
        self,
        tasks: usize,
        reserved: u8,
        (first, second): (&mut [A], &mut [B]),
        work: impl Fn(usize, Run<A>, Run<B>) + Sync,
    ) {
        let Some(leader) = self.leader.filter(|_| tasks > 1) else {
            return work(0, (0, first), (0, second));
        };
        let (tasks, first, second) = (tasks.min(MAX_TASKS), Divided::new(first), Divided::new(second));
        leader.run(tasks, reserved, &move |worker, run| {
            // SAFETY: the scheduler hands out each task of `0..tasks` once.
            let (first, second) = unsafe { (first.part(&run, tasks), second.part(&run, tasks)) };
            work(worker, first, second);
        });
    }
}

/// A mutable slice of which each task takes a part.
struct Divided<'a, T> {
    items: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: each item goes to one thread, as if a `&mut T` were sent.
unsafe impl<T: Send> Sync for Divided<'_, T> {}

impl<'a, T> Divided<'a, T> {
    fn new(items: &'a mut [T]) -> Self {
        Self { items: items.as_mut_ptr(), len: items.len(), borrow: PhantomData }
    }

    /// # Safety
    /// All calls must have the same `tasks`, and runs within `0..tasks` that do not overlap.
    #[inline]
    unsafe fn part(&self, run: &Range<usize>, tasks: usize) -> Run<'a, T> {
        let cut = |task: usize| {
            let product = (self.len as u64).checked_mul(task as u64).expect("a list too long to share");
            (product / tasks as u64) as usize
        };
        let (start, end) = (cut(run.start), cut(run.end));
        // SAFETY: the cuts rise with the task from 0 to the length, so the parts are in the slice and do not overlap.
        (start, unsafe { std::slice::from_raw_parts_mut(self.items.add(start), end - start) })
    }
}
