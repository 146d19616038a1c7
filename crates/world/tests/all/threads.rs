//! Executors, and what a step may and may not do with a pool's threads.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use drystone::prelude::*;
use drystone::{ContactEdit, Executor, Job};

use crate::kit::*;

/// Hands each job to a function, and counts them.
struct Custom<F> {
    threads: usize,
    treat: F,
    jobs: AtomicUsize,
}

fn custom<F: Fn(Job) + Send + Sync>(threads: usize, treat: F) -> Arc<Custom<F>> {
    Arc::new(Custom { threads, treat, jobs: AtomicUsize::new(0) })
}

impl<F: Fn(Job) + Send + Sync> Executor for Custom<F> {
    fn threads(&self) -> usize {
        self.threads
    }

    fn spawn(&self, job: Job) {
        self.jobs.fetch_add(1, Relaxed);
        (self.treat)(job);
    }
}

fn on_a_new_thread(job: Job) {
    std::thread::spawn(|| job.run());
}

/// A heap of solids that fall on a floor. A few resist rolling, and a few ask for the hook.
fn heap(seed: u64) -> World {
    let (mut world, _) = world_of(Settings::default().minimum_hit_speed(1.0), [floor()]);
    let mut dice = Dice(seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let (side, rarity) = (12 + dice.below(5), 20 + dice.below(100));
    for at in 0..4 * side * side {
        let place = Vec3::new((at % side) as f32, 0.6 + (at / (side * side)) as f32, (at / side % side) as f32);
        let body = BodyDesc::dynamic(dice.solid(1.0)).position(0.9 * place).rotation(dice.rotation());
        let body = body.velocity(dice.vector(2.0)).contact_hook(dice.below(4 * rarity) == 0);
        world.add_body(body.rolling_resistance(if dice.below(rarity) == 0 { 0.05 } else { 0.0 })).unwrap();
    }
    world
}

fn hook(contact: &mut ContactEdit) {
    match contact.point().x.to_bits() % 3 {
        0 => contact.disable(),
        1 => contact.set_surface_velocity([1.0, 0.0, 0.0]).unwrap(),
        _ => {}
    }
}

fn hashes(mut world: World, steps: usize) -> Vec<u64> {
    let step = |_| {
        world.step_with_hook(hook);
        world.state_hash()
    };
    (0..steps).map(step).collect()
}

fn with_executor(world: &World, executor: Arc<dyn Executor>) -> World {
    let mut world = world.clone();
    world.set_executor(Some(executor));
    world
}

fn alone(world: &World) -> World {
    with_executor(world, custom(1, |_| panic!("one thread needs no job")))
}

#[test]
fn random_worlds_with_rolling_resistance_and_hooks_hash_alike_on_any_threads() {
    for seed in 0..4 {
        let start = heap(seed);
        let expected = hashes(alone(&start), 20);
        #[cfg(feature = "parallel")]
        for threads in 1..=8 {
            let mut world = start.clone();
            world.set_thread_pool(pool(threads));
            assert_eq!(hashes(world, 20), expected, "seed {seed}, a pool of {threads}");
        }
        let executor = custom(3, on_a_new_thread);
        assert_eq!(hashes(with_executor(&start, executor.clone()), 20), expected, "seed {seed}");
        assert!(executor.jobs.load(Relaxed) > 0, "seed {seed} was too small to share");
    }
}

#[test]
fn an_executor_may_drop_its_jobs_run_them_at_once_or_keep_them_past_the_world() {
    static KEPT: Mutex<Vec<Job>> = Mutex::new(Vec::new());
    let start = heap(7);
    let expected = hashes(alone(&start), 4);
    let treatments: [fn(Job); 3] = [drop, Job::run, |job| KEPT.lock().unwrap().push(job)];
    for (treat, threads) in treatments.into_iter().flat_map(|treat| [(treat, 0), (treat, 2), (treat, usize::MAX)]) {
        let executor = custom(threads, treat);
        assert_eq!(hashes(with_executor(&start, executor.clone()), 4), expected);
        assert_eq!(executor.jobs.load(Relaxed) > 0, threads > 1);
    }
    std::thread::spawn(|| KEPT.lock().unwrap().drain(..).for_each(Job::run)).join().unwrap();
}

#[test]
fn sharing_a_steady_step_allocates_nothing_but_what_the_executor_does() {
    let (mut start, _) = world_of(sleepless(), [floor()]);
    for at in 0..1800 {
        let (x, y, z) = ((at % 30) as f32 - 15.0, (at / 900) as f32, (at / 30 % 30) as f32 - 15.0);
        start.add_body(block([1.1 * x + 0.5 * y, 0.5 + y, 1.1 * z + 0.5 * y])).unwrap();
    }
    for threads in [1, 4] {
        // The calling thread, whose allocations are counted, does every worker's tasks.
        let executor = custom(threads, drop);
        let mut world = with_executor(&start, executor.clone());
        world.run(30);
        assert_eq!(allocation_counter::measure(|| world.run(3)).count_total, 0, "{threads} threads");
        assert_eq!(executor.jobs.load(Relaxed) > 0, threads > 1);
    }
}

#[cfg(feature = "parallel")]
#[test]
fn a_step_does_not_wait_for_a_pool_whose_threads_all_want_the_lock_around_the_world() {
    let (mut start, pool, arrived) = (heap(8), pool(2), Arc::new(std::sync::Barrier::new(3)));
    let expected = hashes(alone(&start), 3);
    start.set_thread_pool(pool.clone());
    let shared = Arc::new(Mutex::new(start));
    let mut world = shared.lock().unwrap();
    for _ in 0..2 {
        let (shared, arrived) = (shared.clone(), arrived.clone());
        pool.spawn(move || {
            arrived.wait();
            drop(shared.lock());
        });
    }
    arrived.wait();
    (0..3).for_each(|_| world.step_with_hook(hook));
    assert_eq!(world.state_hash(), expected[2]);
}

#[cfg(feature = "parallel")]
#[test]
fn a_step_on_a_thread_of_the_pool_runs_none_of_the_jobs_that_wait_there() {
    let (mut world, (sender, ran_during_step)) = (heap(9), std::sync::mpsc::channel());
    let stepping = Arc::new(Mutex::new(None));
    pool(3).install(|| {
        for _ in 0..20 {
            *stepping.lock().unwrap() = Some(std::thread::current().id());
            for (stepping, sender) in vec![(stepping.clone(), sender.clone()); 50] {
                drystone::rayon::spawn(move || {
                    sender.send(*stepping.lock().unwrap() == Some(std::thread::current().id())).unwrap();
                });
            }
            world.step();
            *stepping.lock().unwrap() = None;
        }
    });
    assert!(ran_during_step.iter().take(20 * 50).all(|ran| !ran));
}

#[cfg(feature = "parallel")]
#[test]
fn a_hook_may_use_the_pool_that_helps_with_the_step() {
    use drystone::rayon::prelude::*;
    let (mut world, mut calls) = (heap(10), 0);
    let expected = hashes(alone(&world), 5);
    pool(3).install(|| {
        for _ in 0..5 {
            world.step_with_hook(|contact| {
                // Every thread of the pool must leave the step to answer this.
                assert_eq!(drystone::rayon::broadcast(|thread| thread.index()), [0, 1, 2]);
                assert_eq!((0..100).into_par_iter().sum::<u32>(), 4950);
                calls += 1;
                hook(contact);
            });
        }
    });
    assert!(calls > 0);
    assert_eq!(world.state_hash(), expected[4]);
}
