//! Times whole steps of Drystone, Rapier and Box3D on each course, and checks each engine's outcome.
//!
//! `cargo run --release --bin race -- [--threads N] [--rounds N] [NAME...]`

mod box3d;
mod rapier;

use std::alloc::System;
use std::time::Instant;

use cap::Cap;
use drystone::Pose;
use drystone_benches::{Course, RACES, Rule, Runner};

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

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

const ENGINES: [(&str, Start); 3] = [
    ("Drystone", |course, _| Box::new(Runner::new(course).expect("a valid course"))),
    ("Rapier", rapier::start),
    ("Box3D", box3d::start),
];

/// An engine's best over the rounds.
#[derive(Default)]
struct Record {
    /// For each step, its quickest time, which leaves out most of what other programs took.
    seconds: Vec<f64>,
    peak_bytes: usize,
    fault: Option<Rule>,
}

impl Record {
    fn run(&mut self, start: Start, course: &Course, threads: usize) {
        self.seconds.resize(course.steps, f64::INFINITY);
        let before = HEAP.allocated();
        let mut engine = start(course, threads);
        for best in &mut self.seconds {
            let clock = Instant::now();
            engine.step();
            *best = best.min(clock.elapsed().as_secs_f64());
            self.peak_bytes = self.peak_bytes.max(HEAP.allocated().saturating_sub(before) + engine.foreign_bytes());
        }
        self.fault = self.fault.or(course.fault(&engine.poses()));
    }

    /// The first step is left out, since engines finish loading in it.
    fn milliseconds(&self) -> f64 {
        1000.0 * self.seconds[1..].iter().sum::<f64>() / (self.seconds.len() - 1) as f64
    }
}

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

    println!("| Course | Drystone, ms | Rapier, ms | Box3D, ms | Lead | Drystone, MB | Rapier, MB | Box3D, MB |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let (mut leads, mut faults) = (Vec::new(), Vec::new());
    for (name, course) in
        RACES.into_iter().filter(|(name, _)| names.is_empty() || names.iter().any(|part| name.contains(part)))
    {
        let (course, mut records) = (course(1), [(); 3].map(|()| Record::default()));
        for _ in 0..rounds {
            pool.install(|| records[0].run(ENGINES[0].1, &course, threads));
            (1..3).for_each(|peer| records[peer].run(ENGINES[peer].1, &course, threads));
        }
        let times =
            records.each_ref().map(|record| if record.fault.is_some() { f64::NAN } else { record.milliseconds() });
        leads.push(times[1].min(times[2]) / times[0]);
        let shown = times.map(|time| {
            if time.is_nan() { "fault".into() } else { format!("{time:.*}", if time < 1.0 { 3 } else { 1 }) }
        });
        let sizes = records.each_ref().map(|record| format!("{:.1}", record.peak_bytes as f64 / 1e6));
        println!("| `{name}` | {} | {:.1} | {} |", shown.join(" | "), leads[leads.len() - 1], sizes.join(" | "));
        let broken = ENGINES.iter().zip(&records).filter_map(|((engine, _), record)| Some((engine, record.fault?)));
        faults.extend(broken.map(|(engine, rule)| format!("{engine} broke the rule {rule:?} in {name}.")));
    }
    let mean = leads.iter().product::<f64>().powf(1.0 / leads.len() as f64);
    println!(
        "\nThe lead is the faster peer's time over ours. Its geometric mean is {mean:.1}, on {threads} thread(s)."
    );
    faults.iter().for_each(|fault| println!("{fault}"));
}
