//! Times each step of a situation, with the edits that come before it.

use std::time::{Duration, Instant};

use crate::situation::Situation;

/// Each step's quickest time counts, which leaves out most of what other programs took.
const ROUNDS: usize = 2;
/// The first round stops after this long, so that one cliff does not hold up the rest.
const TIME_LIMIT: Duration = Duration::from_secs(5);

pub struct Step {
    pub milliseconds: f64,
    /// Its name and milliseconds. The edits count as a stage.
    pub longest_stage: (&'static str, f64),
    pub pairs: usize,
    pub contacts: usize,
}

pub struct Run {
    pub steps: Vec<Step>,
    pub was_cut_short: bool,
}

impl Run {
    pub fn mean_milliseconds(&self) -> f64 {
        self.steps.iter().map(|step| step.milliseconds).sum::<f64>() / self.steps.len() as f64
    }

    /// With its index.
    pub fn worst_step(&self) -> (usize, &Step) {
        self.steps.iter().enumerate().max_by(|a, b| a.1.milliseconds.total_cmp(&b.1.milliseconds)).unwrap()
    }
}

fn time_step(situation: &mut Situation, index: usize) -> Step {
    let clock = Instant::now();
    (situation.edit)(&mut situation.world, index);
    let edits = ("edits", 1000.0 * clock.elapsed().as_secs_f64());
    situation.world.step();
    let milliseconds = 1000.0 * clock.elapsed().as_secs_f64();
    let statistics = situation.world.statistics();
    let stages = statistics.stages().map(|(name, seconds)| (name, 1000.0 * f64::from(seconds)));
    let longest_stage = stages.fold(edits, |longest, stage| if stage.1 > longest.1 { stage } else { longest });
    Step { milliseconds, longest_stage, pairs: statistics.pairs, contacts: statistics.contacts }
}

pub fn measure(build: impl Fn() -> Situation) -> Run {
    let (mut situation, clock) = (build(), Instant::now());
    let in_time = (0..situation.steps).take_while(|&index| index == 0 || clock.elapsed() < TIME_LIMIT);
    let mut steps: Vec<_> = in_time.map(|index| time_step(&mut situation, index)).collect();
    for _ in 1..ROUNDS {
        situation = build();
        for (index, best) in steps.iter_mut().enumerate() {
            let step = time_step(&mut situation, index);
            if step.milliseconds < best.milliseconds {
                *best = step;
            }
        }
    }
    Run { was_cut_short: steps.len() < situation.steps, steps }
}
