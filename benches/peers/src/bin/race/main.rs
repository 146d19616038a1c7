//! Times whole steps of Drystone, Rapier, Box3D and Jolt on each course, and checks each engine's outcome.
//!
//! `cargo run --release --features jolt --bin race -- [--threads N] [--rounds N] [NAME...]`
//!
//! The name `cars` alone runs the course of vehicles.

mod box3d;
mod cars;
#[cfg(feature = "jolt")]
mod jolt;
mod rapier;
mod record;
mod tables;

use drystone::Pose;
use drystone_benches::{Course, RACES, Runner};

use record::Record;

trait Engine {
    fn step(&mut self);
    /// One for each of the course's bodies.
    fn poses(&self) -> Vec<Pose>;
    /// The heap that it holds outside Rust's allocator.
    fn foreign_bytes(&self) -> usize {
        0
    }
}

impl Engine for Runner {
    fn step(&mut self) {
        self.world.step();
    }

    fn poses(&self) -> Vec<Pose> {
        Runner::poses(self)
    }
}

type Start = fn(&Course, usize) -> Box<dyn Engine>;

struct Entrant {
    name: &'static str,
    start: Start,
    heap_is_measured: bool,
}

const ENGINES: &[Entrant] = &[
    Entrant {
        name: "Drystone",
        start: |course, _| Box::new(Runner::new(course).expect("a valid course")),
        heap_is_measured: true,
    },
    Entrant { name: "Rapier", start: rapier::start, heap_is_measured: true },
    Entrant { name: "Box3D", start: box3d::start, heap_is_measured: true },
    // Jolt takes its memory up front, so a figure would show only the limits that were chosen for it.
    #[cfg(feature = "jolt")]
    Entrant { name: "Jolt", start: jolt::start, heap_is_measured: false },
];

fn main() {
    let (mut threads, mut rounds, mut names) = (1, 2, Vec::new());
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut count =
            || arguments.next().and_then(|text| text.parse().ok()).filter(|&count| count > 0).expect("a count above 0");
        match argument.as_str() {
            "--threads" => threads = count(),
            "--rounds" => rounds = count(),
            _ => names.push(argument),
        }
    }
    let pool = drystone::rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("a thread pool");
    if names == ["cars"] {
        return cars::race(&pool, rounds);
    }

    let mut rows = Vec::new();
    for (name, course) in
        RACES.into_iter().filter(|(name, _)| names.is_empty() || names.iter().any(|part| name.contains(part)))
    {
        eprintln!("Running {name}");
        let (course, mut records) = (course(1), ENGINES.iter().map(|_| Record::default()).collect::<Vec<_>>());
        for _ in 0..rounds {
            pool.install(|| records[0].run(ENGINES[0].start, &course, threads));
            (1..ENGINES.len()).for_each(|peer| records[peer].run(ENGINES[peer].start, &course, threads));
        }
        rows.push((name, records));
    }
    let unit = if threads == 1 { "on one thread, in ms:".into() } else { format!("on {threads} threads, in ms:") };
    tables::print_times(&format!("The mean step {unit}"), &rows, Record::mean_milliseconds);
    tables::print_times(&format!("The worst step {unit}"), &rows, Record::worst_milliseconds);
    tables::print_heaps(&rows);
    tables::print_outcomes(&rows);
}
