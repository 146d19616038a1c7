//! What is measured of one engine on one course.

use std::alloc::System;
use std::time::Instant;

use cap::Cap;
use drystone_benches::{Course, Rule};

use crate::Start;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

/// An engine's best over the rounds.
#[derive(Default)]
pub struct Record {
    /// For each step, its quickest time, which leaves out most of what other programs took.
    seconds: Vec<f64>,
    pub peak_bytes: usize,
    pub fault: Option<Rule>,
    /// See [`Course::travel_and_height`].
    pub travel_and_height: [f32; 2],
}

impl Record {
    pub fn run(&mut self, start: Start, course: &Course, threads: usize) {
        self.seconds.resize(course.steps, f64::INFINITY);
        let before = HEAP.allocated();
        let mut engine = start(course, threads);
        for best in &mut self.seconds {
            let clock = Instant::now();
            engine.step();
            *best = best.min(clock.elapsed().as_secs_f64());
            self.peak_bytes = self.peak_bytes.max(HEAP.allocated().saturating_sub(before) + engine.foreign_bytes());
        }
        let poses = engine.poses();
        self.fault = self.fault.or(course.fault(&poses));
        self.travel_and_height = course.travel_and_height(&poses);
    }

    /// The first step is left out, since engines finish loading in it.
    fn milliseconds(&self) -> impl ExactSizeIterator<Item = f64> {
        self.seconds[1..].iter().map(|seconds| 1000.0 * seconds)
    }

    pub fn mean_milliseconds(&self) -> f64 {
        self.milliseconds().sum::<f64>() / self.milliseconds().len() as f64
    }

    pub fn worst_milliseconds(&self) -> f64 {
        self.milliseconds().fold(0.0, f64::max)
    }
}
