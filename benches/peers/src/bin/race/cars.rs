//! The course of 1,000 cars, in the engines that have a vehicle.

use crate::record::Record;
use crate::{ENGINES, Start};

const ENTRANTS: &[(&str, Start)] = &[
    ("Drystone", ENGINES[0].start),
    ("Rapier", crate::rapier::start),
    #[cfg(feature = "jolt")]
    ("Jolt, with rays", crate::jolt::start),
    #[cfg(feature = "jolt")]
    ("Jolt, with cylinders", crate::jolt::start_with_cylinders),
];

pub fn race(pool: &drystone::rayon::ThreadPool, rounds: usize) {
    let (course, threads) = (drystone_benches::cars(), pool.current_num_threads());
    let mut records: Vec<_> = ENTRANTS.iter().map(|_| Record::default()).collect();
    for _ in 0..rounds {
        pool.install(|| records[0].run(ENTRANTS[0].1, &course, threads));
        (1..ENTRANTS.len()).for_each(|peer| records[peer].run(ENTRANTS[peer].1, &course, threads));
    }
    println!("| Engine | Mean step, ms | Over Drystone's | Mean distance, m | Rule broken |\n|---|--:|--:|--:|---|");
    for ((name, _), record) in ENTRANTS.iter().zip(&records) {
        let (time, fault) = (record.mean_milliseconds(), record.fault.map_or("none".into(), |rule| rule.to_string()));
        let ratio = time / records[0].mean_milliseconds();
        println!("| {name} | {time:.2} | {ratio:.2} | {:.1} | {fault} |", record.travel_and_height[0]);
    }
}
