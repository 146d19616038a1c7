//! Counts the steps that allocate. Buffers grow while a course gets busier, so its second half is also rewound and run
//! again. Where nothing falls asleep, which grows the tree of sleepers, that replay must allocate nothing.

use std::alloc::System;
use std::process::ExitCode;

use cap::Cap;
use drystone_benches::{RACES, Runner};

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

fn main() -> ExitCode {
    let pool = drystone::rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    println!("{:24}{:>28}{:>12}", "steps that allocate", "of the second half", "replayed");
    let mut steady = true;
    for (name, course) in RACES {
        let course = course(1);
        let (mut world, half) = (Runner::new(&course).unwrap().world, course.steps / 2);
        let allocating = |world: &mut drystone::World| {
            let mut allocates = |_: &usize| {
                let before = HEAP.total_allocated();
                world.step();
                HEAP.total_allocated() > before
            };
            pool.install(|| (0..half).filter(&mut allocates).count())
        };
        allocating(&mut world);
        // A snapshot shares memory that the world then copies on writing, so this one goes through bytes and is dropped.
        let middle = world.snapshot().to_bytes();
        let growing = allocating(&mut world);
        world.restore(&drystone::Snapshot::from_trusted_bytes(&middle).unwrap());
        let replayed = allocating(&mut world);
        println!("{name:24}{:>28}{replayed:>12}", format!("{growing} of {half}"));
        steady &= replayed == 0 || !course.never_sleeps;
    }
    if steady { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
