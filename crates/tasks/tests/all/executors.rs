//! However an executor treats its jobs, the work is done.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use drystone_tasks::{Executor, Job, Workers};

use crate::kit::*;

struct Custom<F>(F);

impl<F: Fn(Job) + Send + Sync> Executor for Custom<F> {
    fn threads(&self) -> usize {
        4
    }

    fn spawn(&self, job: Job) {
        self.0(job);
    }
}

#[test]
fn jobs_may_be_dropped_run_at_once_or_waited_for() {
    let treatments: [fn(Job); 3] = [drop, Job::run, |job| thread::spawn(|| job.run()).join().unwrap()];
    for treat in treatments {
        let mut workers = Workers::default();
        (0..2).for_each(|_| workers.scope(&Custom(treat), 4, |team| count_in_stages(team, 5)));
    }
}

#[test]
fn jobs_that_wait_do_not_pile_up_and_may_run_after_their_world_is_gone() {
    let (mut workers, held) = (Workers::default(), Mutex::new(Vec::new()));
    let executor = Custom(|job| held.lock().unwrap().push(job));
    (0..10).for_each(|_| workers.scope(&executor, 4, |team| count_in_stages(team, 10)));
    drop(workers);
    let held = held.into_inner().unwrap();
    assert_eq!(held.len(), 3);
    thread::spawn(|| held.into_iter().for_each(Job::run)).join().unwrap();
}

#[test]
fn a_job_from_an_earlier_scope_helps_with_the_present_one() {
    let (mut workers, held, spawner) = (Workers::default(), Mutex::new(Vec::new()), Spawner::default());
    workers.scope(&Custom(|job| held.lock().unwrap().push(job)), 2, |team| count_in_stages(team, 2));
    workers.scope(&Custom(|_| panic!("a job is outstanding")), 2, |team| {
        let meeting = Meeting::of(2);
        team.for_each(&mut [(); 2], |index, ()| {
            if index == 0 {
                spawner.spawn(held.lock().unwrap().pop().unwrap());
            }
            meeting.attend();
        });
    });
    assert_eq!(spawner.join(), 1);
}

#[test]
fn an_executor_that_panics_does_so_only_after_the_tasks_are_done() {
    let (is_broken, mut marks) = (AtomicBool::new(false), [0; 40]);
    let executor = Custom(|_| assert!(!is_broken.load(Relaxed), "no threads left"));
    Workers::default().scope(&executor, 4, |team| {
        is_broken.store(true, Relaxed);
        assert_eq!(panic_of(|| team.for_each(&mut marks, |_, mark| *mark += 1)), "no threads left");
    });
    assert_eq!(marks, [1; 40]);
}
