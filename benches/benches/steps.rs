//! Whole steps on one thread: for each course, the same ten steps from the middle of its run, again and again.

use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput};
use drystone_benches::{RACES, Runner};

const WINDOW: u64 = 10;

fn main() {
    let mut criterion =
        Criterion::default().sample_size(10).measurement_time(Duration::from_secs(3)).configure_from_args();
    let pool = drystone::rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut group = criterion.benchmark_group("steps");
    group.throughput(Throughput::Elements(WINDOW));
    for (name, course) in RACES {
        let mut midway = None;
        group.bench_function(name, |bencher| {
            let (world, start) = midway.get_or_insert_with(|| {
                let course = course(1);
                let mut world = Runner::new(&course).unwrap().world;
                (0..course.steps / 2).for_each(|_| world.step());
                let start = world.snapshot();
                (world, start)
            });
            let mut window = |_| {
                world.restore(start);
                pool.install(|| {
                    let clock = Instant::now();
                    (0..WINDOW).for_each(|_| world.step());
                    clock.elapsed()
                })
            };
            bencher.iter_custom(|rounds| (0..rounds).map(&mut window).sum());
        });
    }
    group.finish();
    criterion.final_summary();
}
