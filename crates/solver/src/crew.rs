//! Threads that stay together through the many short stages of a solve. This is the engine's only `unsafe` code.
//!
//! A step has hundreds of stages of a few microseconds each, too short for a pool's fork and join. So helpers are
//! started once and spin. A stage ends when its work is done, not when every helper has arrived, so the leader can
//! finish alone and a busy pool cannot hold it up.
#![allow(unsafe_code)]
#![cfg_attr(not(feature = "parallel"), allow(dead_code))]

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};

/// The most threads that share a solve.
pub(crate) const MOST_MEMBERS: usize = 32;
/// Waiting threads give up the processor after this many looks.
const SPINS: u32 = 2000;

/// Takes the member's number and the task's.
type Stage<'a> = &'a dyn Fn(usize, usize);

#[derive(Default)]
#[repr(align(128))]
struct OwnLine<T>(T);

#[derive(Default)]
struct Board {
    size: usize,
    /// For each member, the next task of its share in the low half and the end of that share in the high half.
    shares: [OwnLine<AtomicU64>; MOST_MEMBERS],
    /// Points at the leader's [`Stage`] while any task of it is unfinished.
    stage: OwnLine<AtomicPtr<()>>,
    unfinished: OwnLine<AtomicUsize>,
    dismissed: AtomicBool,
    panicked: AtomicBool,
}

/// Calls a closure when dropped, also by a panic.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

fn pause(looks: &mut u32) {
    *looks = looks.saturating_add(1);
    if *looks < SPINS { std::hint::spin_loop() } else { std::thread::yield_now() }
}

impl Board {
    fn claim(&self, owner: usize) -> Option<usize> {
        let next = |share: u64| ((share as u32) < (share >> 32) as u32).then_some(share + 1);
        self.shares[owner].0.fetch_update(AcqRel, Relaxed, next).ok().map(|share| share as u32 as usize)
    }

    /// Runs the member's own tasks, which tend to be in its cache, and then the others'. Says whether it found any.
    fn work(&self, member: usize) -> bool {
        let (claimed, returned) = (std::cell::Cell::new(0), std::cell::Cell::new(false));
        let _report = Finally(|| {
            if claimed.get() > 0 {
                // Not `thread::panicking`, which also holds for a step that a destructor takes.
                if !returned.get() {
                    self.panicked.store(true, Relaxed);
                }
                self.unfinished.0.fetch_sub(claimed.get(), Release);
            }
        });
        for owner in (member..self.size).chain(0..member) {
            while let Some(task) = self.claim(owner) {
                claimed.set(claimed.get() + 1);
                // SAFETY: the leader stores the pointer before it releases the shares, and the claim acquired one of
                // them. It neither returns nor starts another stage while a claimed task is unreported, as this one is.
                let stage = unsafe { *self.stage.0.load(Relaxed).cast::<Stage>() };
                stage(member, task);
            }
        }
        returned.set(true);
        claimed.get() > 0
    }

    fn run(&self, tasks: usize, stage: Stage) {
        self.stage.0.store(std::ptr::from_ref(&stage).cast_mut().cast(), Relaxed);
        self.unfinished.0.store(tasks, Relaxed);
        for (member, share) in self.shares[..self.size].iter().enumerate() {
            let bound = |member: usize| (tasks * member).div_ceil(self.size) as u64;
            share.0.store(bound(member) | bound(member + 1) << 32, Release);
        }
        // Also when the leader's own task panics, `stage` must outlive the helpers' use of it.
        let wait = Finally(|| {
            let mut looks = 0;
            while self.unfinished.0.load(Acquire) != 0 {
                if (0..self.size).any(|owner| self.claim(owner).is_some()) {
                    // Tasks are left only after a panic, and are dropped.
                    self.unfinished.0.fetch_sub(1, Relaxed);
                }
                pause(&mut looks);
            }
        });
        self.work(0);
        drop(wait);
        assert!(!self.panicked.load(Relaxed), "a solver thread panicked");
    }

    #[cfg(feature = "parallel")]
    fn help(&self, members: std::ops::Range<usize>) {
        if members.len() > 1 {
            let middle = members.start + members.len() / 2;
            rayon::join(|| self.help(members.start..middle), || self.help(middle..members.end));
            return;
        }
        let mut looks = 0;
        while !self.dismissed.load(Relaxed) {
            if self.work(members.start) { looks = 0 } else { pause(&mut looks) }
        }
    }
}

/// The calling thread, with or without helpers. It cannot be sent to another thread, so there is one leader.
#[derive(Clone, Copy)]
pub(crate) struct Crew<'a>(Option<&'a Board>, std::marker::PhantomData<*const ()>);

impl Crew<'_> {
    pub const ALONE: Crew<'static> = Crew(None, std::marker::PhantomData);

    /// Runs `lead` with up to `size - 1` helpers from rayon's current pool.
    pub fn gather(size: usize, lead: impl FnOnce(Crew) + Send) {
        if size > 1 {
            #[cfg(feature = "parallel")]
            {
                let board = Board { size: size.min(MOST_MEMBERS), ..Board::default() };
                let leader = || {
                    let _dismiss = Finally(|| board.dismissed.store(true, Relaxed));
                    lead(Crew(Some(&board), std::marker::PhantomData));
                };
                rayon::join(leader, || board.help(1..board.size));
                return;
            }
        }
        lead(Crew::ALONE);
    }

    /// Calls `work` with the member's number, the index of a run's first item, and the run, until all items have been
    /// in one. A run that may go to a helper has `grain` items.
    ///
    /// `work` is not `Sync`, because it reaches bodies and impulses through `Cell`s, and it must not use this crew.
    /// A cell that the call for one item writes must not be used by the call for another. The callers are the
    /// batch's stages, where an item is a block of bodies or a block of one colour, and the solver, where it is a
    /// batch of whole islands. `Plan::validate` checks, in debug builds, that no two blocks of a colour share a
    /// dynamic body. An island is in one batch and a constraint in one lane, and other bodies are only read.
    #[inline]
    pub fn share<T: Send>(self, items: &mut [T], grain: usize, work: impl Fn(usize, usize, &mut [T])) {
        let (first, count) = (items.as_mut_ptr(), items.len());
        let Some(board) = self.0.filter(|_| count > grain) else {
            return work(0, 0, items);
        };
        board.run(count.div_ceil(grain), &|member, task| {
            let start = task * grain;
            // SAFETY: each task is claimed once, tasks cover separate runs inside `items`, and `items` stays
            // borrowed until all have finished.
            let run = unsafe { std::slice::from_raw_parts_mut(first.add(start), grain.min(count - start)) };
            work(member, start, run);
        });
    }
}

#[cfg(all(test, feature = "parallel"))]
mod tests {
    use super::*;

    fn pool(threads: usize) -> rayon::ThreadPool {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
    }

    #[test]
    fn each_stage_sees_all_of_the_one_before_with_or_without_helpers() {
        for threads in [1, 4] {
            let mut counts = vec![0_u32; 101];
            pool(threads).install(|| {
                Crew::gather(4, |crew| {
                    for stage in 0..300 {
                        crew.share(&mut counts, 1 + stage % 7, |_, _, run| {
                            run.iter_mut().for_each(|count| *count += 1)
                        });
                        assert!(counts.iter().all(|&count| count as usize == stage + 1));
                    }
                });
            });
        }
    }

    #[test]
    fn a_crew_works_while_its_leader_unwinds() {
        let mut marks = [0; 40];
        pool(2).install(|| {
            let attempt = std::panic::AssertUnwindSafe(|| {
                let _last = Finally(|| Crew::gather(2, |crew| crew.share(&mut marks, 1, |_, _, run| run.fill(1))));
                panic!("elsewhere");
            });
            assert!(std::panic::catch_unwind(attempt).is_err());
        });
        assert_eq!(marks, [1; 40]);
    }

    #[test]
    fn a_panic_in_any_task_reaches_the_caller() {
        let pool = pool(3);
        for victim in [0, 17, 39] {
            let stage = |crew: Crew| crew.share(&mut [0; 40], 1, |_, at, _| assert_ne!(at, victim));
            let outcome =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| pool.install(|| Crew::gather(3, stage))));
            assert!(outcome.is_err());
        }
    }
}
