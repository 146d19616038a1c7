//! Where the time of a run's steps went, and how much they had to do.

use std::io::{self, Write};
use std::time::Duration;

use drystone::Statistics;
use serde_json::{Map, Value, json};

/// Each count's name in JSON, its name for a person, and how to read it.
type Count = (&'static str, &'static str, fn(&Statistics) -> usize);

const COUNTS: [Count; 7] = [
    ("awakeBodies", "awake bodies", |step| step.awake_bodies),
    ("pairs", "pairs", |step| step.pairs),
    ("recomputedPairs", "recomputed pairs", |step| step.recomputed_pairs),
    ("contacts", "contacts", |step| step.contacts),
    ("joints", "joints", |step| step.joints),
    ("islands", "islands", |step| step.islands),
    ("mostSubsteps", "most substeps", |step| step.most_substeps as usize),
];

#[derive(Default)]
pub struct Profile {
    steps: u32,
    whole_seconds: f64,
    stage_seconds: Vec<(&'static str, f64)>,
    /// The sum and the peak of each count.
    counts: [(u64, usize); COUNTS.len()],
}

impl Profile {
    pub fn add(&mut self, time: Duration, step: &Statistics) {
        if self.steps == 0 {
            self.stage_seconds.extend(step.stages().map(|(name, _)| (name, 0.0)));
        }
        self.steps += 1;
        self.whole_seconds += time.as_secs_f64();
        for ((_, sum), (_, seconds)) in self.stage_seconds.iter_mut().zip(step.stages()) {
            *sum += f64::from(seconds);
        }
        for ((sum, peak), (.., read)) in self.counts.iter_mut().zip(COUNTS) {
            *sum += read(step) as u64;
            *peak = read(step).max(*peak);
        }
    }

    fn mean(&self, sum: f64) -> f64 {
        sum / f64::from(self.steps.max(1))
    }

    /// The mean seconds of each stage in a step, and last of what lies outside the stages.
    fn stages(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let rest = self.whole_seconds - self.stage_seconds.iter().map(|(_, seconds)| seconds).sum::<f64>();
        let stages = self.stage_seconds.iter().copied().chain([("other", if rest > 0.0 { rest } else { 0.0 })]);
        stages.map(|(name, seconds)| (name, self.mean(seconds)))
    }

    pub fn to_json(&self) -> Value {
        let stages: Vec<_> =
            self.stages().map(|(name, seconds)| json!({ "name": name, "meanSeconds": seconds })).collect();
        let count = |(&(sum, peak), (name, ..)): (&(u64, usize), Count)| {
            (name.to_owned(), json!({ "mean": self.mean(sum as f64), "peak": peak }))
        };
        json!({ "stages": stages, "counts": self.counts.iter().zip(COUNTS).map(count).collect::<Map<_, _>>() })
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "\n{:<18}{:>12}{:>10}", "stage", "ms a step", "share")?;
        for (name, seconds) in self.stages() {
            let share = if seconds > 0.0 { 100.0 * seconds / self.mean(self.whole_seconds) } else { 0.0 };
            writeln!(out, "{name:<18}{:>12.3}{share:>9.1}%", seconds * 1e3)?;
        }
        writeln!(out, "\n{:<18}{:>12}{:>10}", "in a step", "mean", "peak")?;
        for ((sum, peak), (_, name, _)) in self.counts.iter().zip(COUNTS) {
            writeln!(out, "{name:<18}{:>12.1}{peak:>10}", self.mean(*sum as f64))?;
        }
        Ok(())
    }
}
