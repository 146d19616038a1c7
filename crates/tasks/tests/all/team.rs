//! The parallel for.

use std::collections::HashSet;
use std::thread;

use drystone_tasks::{Arbiter, Split, Team, Workers};

use crate::kit::*;

/// Runs one task on each of the team's threads at once.
fn meet(team: Team) {
    let (meeting, mut threads) = (Meeting::of(team.size()), vec![None; team.size()]);
    team.for_each(&mut threads, |_, id| {
        meeting.attend();
        *id = Some(thread::current().id());
    });
    assert_eq!(threads[0], Some(thread::current().id()));
    assert_eq!(threads.iter().collect::<HashSet<_>>().len(), team.size());
}

#[test]
fn each_parallel_for_sees_all_of_the_one_before() {
    for threads in [1, 2, 5, 40] {
        with_team(threads, |team| {
            assert_eq!(team.size(), threads.min(32));
            meet(team);
            count_in_stages(team, 200);
        });
    }
}

#[test]
fn idle_workers_go_back_to_their_pool_and_are_called_again() {
    let spawner = Spawner::default();
    Workers::default().scope(&spawner, 3, |team| {
        for _ in 0..3 {
            meet(team);
            // A worker that stayed would keep this waiting for ever.
            assert!(spawner.join() >= 2);
        }
    });
}

#[test]
fn a_worker_from_a_larger_team_takes_no_task_of_a_smaller_one() {
    let (mut workers, spawner) = (Workers::default(), Spawner::default());
    for size in [6, 2].repeat(100) {
        let split = Split { tasks: 64, reserved: 0, first_key: 0 };
        workers.scope(&spawner, size, |team| {
            Arbiter::scope(|mut arbiter| {
                arbiter.for_each_run(team, split, (&mut [(); 64], 0), |worker, _, _| {
                    assert!(worker < size);
                    thread::yield_now();
                });
            });
        });
    }
    spawner.join();
}

#[test]
fn a_panic_on_any_thread_reaches_the_leader_and_the_team_goes_on() {
    let spawner = Spawner::default();
    Workers::default().scope(&spawner, 3, |team| {
        for victim in 0..3 {
            let meeting = Meeting::of(3);
            let task = |index, _: &mut ()| {
                meeting.attend();
                assert!(index != victim, "task {index} failed");
            };
            assert_eq!(panic_of(|| team.for_each(&mut [(); 3], task)), format!("task {victim} failed"));
            count_in_stages(team, 3);
            spawner.join();
        }
    });
}

#[test]
fn a_team_works_while_its_leader_unwinds() {
    struct Finally<'a>(&'a mut [u8]);
    impl Drop for Finally<'_> {
        fn drop(&mut self) {
            with_team(2, |team| team.for_each(self.0, |_, mark| *mark = 1));
        }
    }
    let mut marks = [0; 40];
    let message = panic_of(|| {
        let _last = Finally(&mut marks);
        panic!("elsewhere");
    });
    assert_eq!((&*message, marks), ("elsewhere", [1; 40]));
}
