//! The share of each course's step that is not divided among threads, which bounds what more cores can give. Names pick
//! courses.
//!
//! An executor is not told when a parallel section ends. But one that waits for each job has every section done within
//! `spawn`: the helper takes all the tasks, finds no more and leaves, so the next section must spawn it again. What is
//! left of the step is serial. It is compared with the same step on one thread.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Instant;

use drystone::rayon::{ThreadPool, ThreadPoolBuilder};
use drystone::{Executor, Job, World};
use drystone_benches::{Course, RACES, Runner};
use drystone_geom::math::Bounded;

/// A helper spins for a while before it leaves, which makes a measured step slow. So only this many are measured,
/// spread evenly over the course.
const SAMPLES: usize = 12;

struct WaitingExecutor {
    /// 1 or 2.
    threads: usize,
    helper: ThreadPool,
    /// While this is false, jobs are dropped and the calling thread does their work.
    is_measuring: AtomicBool,
    waited_nanoseconds: AtomicU64,
    jobs: AtomicU32,
}

impl Executor for WaitingExecutor {
    fn threads(&self) -> usize {
        self.threads
    }

    fn spawn(&self, job: Job) {
        if self.is_measuring.load(Relaxed) {
            let clock = Instant::now();
            self.helper.install(|| job.run());
            self.jobs.fetch_add(1, Relaxed);
            self.waited_nanoseconds.fetch_add(clock.elapsed().as_nanos() as u64, Relaxed);
        }
    }
}

#[derive(Clone, Copy)]
struct Sample {
    /// The step's time, less what it waited for the helper.
    milliseconds: f64,
    sections: u32,
}

impl WaitingExecutor {
    fn sample_step(&self, world: &mut World) -> Sample {
        self.is_measuring.store(true, Relaxed);
        let clock = Instant::now();
        world.step();
        let nanoseconds = clock.elapsed().as_nanos() as u64 - self.waited_nanoseconds.swap(0, Relaxed);
        self.is_measuring.store(false, Relaxed);
        // A shared step spawns one job before its first section.
        Sample { milliseconds: 1e-6 * nanoseconds as f64, sections: self.jobs.swap(0, Relaxed).saturating_sub(1) }
    }
}

fn run(course: &Course, threads: usize) -> [Sample; SAMPLES] {
    let executor = Arc::new(WaitingExecutor {
        threads,
        helper: ThreadPoolBuilder::new().num_threads(1).build().unwrap(),
        is_measuring: false.into(),
        waited_nanoseconds: 0.into(),
        jobs: 0.into(),
    });
    let mut world = Runner::new(course).unwrap().world;
    world.set_executor(Some(executor.clone()));
    std::array::from_fn(|_| {
        (1..course.steps / SAMPLES).for_each(|_| world.step());
        executor.sample_step(&mut world)
    })
}

/// The mean milliseconds on the calling thread, and the mean number of parallel sections. Each step's quicker time of
/// two runs counts, which leaves out most of what other programs took.
fn measure(course: &Course, threads: usize) -> [f64; 2] {
    let [first, second] = [(); 2].map(|()| run(course, threads));
    let milliseconds = first.iter().zip(second).map(|(one, other)| one.milliseconds.at_most(other.milliseconds)).sum();
    [milliseconds, first.iter().map(|sample| f64::from(sample.sections)).sum()].map(|sum: f64| sum / SAMPLES as f64)
}

fn main() {
    let names: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("| Course | Step, ms | Serial part, ms | Serial share | Parallel sections | Most gain from 16 threads |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, course) in RACES {
        if names.is_empty() || names.iter().any(|part| name.contains(part)) {
            let course = course(1);
            let ([step, _], [serial, sections]) = (measure(&course, 1), measure(&course, 2));
            let share = if sections > 0.0 { serial / step } else { 1.0 };
            // Amdahl's law.
            let (percent, gain) = (100.0 * share, 1.0 / (share + (1.0 - share) / 16.0));
            println!("| `{name}` | {step:.2} | {serial:.2} | {percent:.0}% | {sections:.0} | {gain:.1} |");
        }
    }
}
