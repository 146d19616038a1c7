//! `drystone run`.

mod json;
mod profile;
mod summary;

use std::io::{BufWriter, Write};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use profile::Profile;

use crate::output::Output;
use crate::simulation::Simulation;
use crate::{Input, snapshot, terminal};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    input: Input,
    /// The number of steps to take
    #[arg(long, value_name = "N", default_value_t = 600)]
    steps: u32,
    /// Print one JSON object in place of the summary
    #[arg(long)]
    json: bool,
    /// Also report the bodies at step 0 and at every Kth step
    #[arg(long, value_name = "K")]
    every: Option<NonZeroU32>,
    /// Also report contacts, hits, sensor overlaps, sleep and broken joints
    #[arg(long)]
    events: bool,
    /// The least speed of an impact that --events reports as a hit, in m/s [default: the file's, or no hits]
    #[arg(long, value_name = "SPEED", requires = "events", value_parser = speed)]
    hit_speed: Option<f32>,
    /// Also report the time of each stage of a step, and the counts of pairs, contacts and islands
    #[arg(long)]
    profile: bool,
    /// Write a snapshot of the world after the last step
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

/// A form of the output. It is written as the run goes, so that a long one is not held in memory.
trait Report {
    fn frame(&mut self, simulation: &Simulation) -> Result<()>;
    fn step_taken(&mut self, time: Duration, simulation: &Simulation) -> Result<()>;
    fn finish(&mut self, simulation: &Simulation, profile: Option<&Profile>) -> Result<()>;
}

pub fn run(options: &Options) -> Result<()> {
    let saved = options.save.as_ref().map(|path| Output::new(path, &options.input)).transpose()?;
    options.input.start_threads()?;
    terminal::show_warnings();
    let mut simulation = Simulation::open(&options.input)?;
    // A level that cannot be used is found out before the run, whose result would be lost.
    let level = if saved.is_some() { snapshot::level(&options.input)? } else { None };
    if let Some(speed) = options.hit_speed {
        simulation.set_minimum_hit_speed(speed)?;
    }
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    if options.json {
        simulate(options, &mut simulation, &mut json::Json::start(options, &mut out)?)?;
    } else {
        let mut summary = summary::Summary::start(options, &simulation, &mut out)?;
        simulate(options, &mut simulation, &mut summary)?;
    }
    out.flush()?;
    saved.map_or(Ok(()), |saved| saved.write(&snapshot::save(simulation.world(), level.as_ref())))
}

fn simulate(options: &Options, simulation: &mut Simulation, report: &mut dyn Report) -> Result<()> {
    let prints_as_it_goes = options.json || options.events || options.every.is_some();
    let bar = (!prints_as_it_goes).then(|| terminal::progress(options.steps, "steps"));
    let mut profile = options.profile.then(Profile::default);
    for step in 0..options.steps {
        if options.every.is_some_and(|every| step % every == 0) {
            report.frame(simulation)?;
        }
        let start = Instant::now();
        simulation.step()?;
        let time = start.elapsed();
        report.step_taken(time, simulation)?;
        profile.iter_mut().for_each(|profile| profile.add(time, &simulation.world().statistics()));
        bar.iter().for_each(|bar| bar.inc(1));
    }
    drop(bar);
    report.frame(simulation)?;
    report.finish(simulation, profile.as_ref())
}

fn speed(text: &str) -> Result<f32> {
    let speed = text.parse()?;
    anyhow::ensure!(speed >= 0.0, "it must be 0 or more");
    Ok(speed)
}

fn event_name(kind: &drystone::EventKind) -> &'static str {
    use drystone::EventKind::*;
    match kind {
        ContactBegin { .. } => "begin",
        ContactEnd { .. } => "end",
        Hit { .. } => "hit",
        SensorEnter { .. } => "enter",
        SensorExit { .. } => "exit",
        Sleep { .. } => "sleep",
        Wake { .. } => "wake",
        JointBreak { .. } => "break",
        _ => "other",
    }
}

fn hash(simulation: &Simulation) -> String {
    format!("{:016x}", simulation.world().state_hash())
}
