//! The report for a person.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use drystone::EventKind;

use super::{Options, Profile, Report, event_name, hash};
use crate::simulation::Simulation;
use crate::terminal::{counted, printable};

/// More bodies than this would scroll the rest of the summary away.
const MAX_BODIES_SHOWN: usize = 10;

pub struct Summary<'a, W> {
    options: &'a Options,
    out: W,
    total: Duration,
    longest: Duration,
}

impl<'a, W: Write> Summary<'a, W> {
    pub fn start(options: &'a Options, simulation: &Simulation, mut out: W) -> Result<Self> {
        let (world, movable) = (simulation.world(), simulation.movable_bodies().len());
        let bodies = counted(world.body_count(), "body", "bodies");
        let joints = counted(world.joints().count(), "joint", "joints");
        writeln!(out, "{}: {bodies} ({movable} not static), {joints}", printable(options.input.file.display()))?;
        out.flush()?;
        Ok(Self { options, out, total: Duration::ZERO, longest: Duration::ZERO })
    }
}

impl<W: Write> Report for Summary<'_, W> {
    fn frame(&mut self, simulation: &Simulation) -> Result<()> {
        let bodies = simulation.movable_bodies();
        let asleep = bodies.iter().filter(|(_, body)| body.is_asleep()).count();
        let step = simulation.world().step_count();
        let seconds = step as f64 * f64::from(simulation.world().settings().time_step);
        writeln!(self.out, "\nstep {step}, {seconds:.2} s: {} awake, {asleep} asleep", bodies.len() - asleep)?;
        for (index, body) in bodies.iter().take(MAX_BODIES_SHOWN) {
            let name: String = printable(body.name().unwrap_or_default()).chars().take(24).collect();
            let [x, y, z] = body.position_f64().to_array().map(|part| (part * 1e3).round() / 1e3 + 0.0);
            let motion =
                if body.is_asleep() { "asleep".to_owned() } else { format!("{:.3} m/s", body.velocity().length()) };
            writeln!(self.out, "{index:>6} {name:<24} at {x:>9.3} {y:>9.3} {z:>9.3}  {motion}")?;
        }
        if bodies.len() > MAX_BODIES_SHOWN {
            writeln!(self.out, "       and {} more; --json lists them all", bodies.len() - MAX_BODIES_SHOWN)?;
        }
        Ok(())
    }

    fn step_taken(&mut self, time: Duration, simulation: &Simulation) -> Result<()> {
        self.total += time;
        self.longest = self.longest.max(time);
        for found in self.options.events.then(|| simulation.events()).into_iter().flatten() {
            let sides: Vec<_> = found.sides.iter().flatten().map(usize::to_string).collect();
            write!(self.out, "step {}: {} {}", found.event.step, event_name(&found.event.kind), sides.join(" "))?;
            if let EventKind::Hit { approach_speed, impulse, .. } = found.event.kind {
                write!(self.out, " at {approach_speed:.3} m/s, {impulse:.3} N·s")?;
            }
            writeln!(self.out)?;
        }
        Ok(())
    }

    fn finish(&mut self, simulation: &Simulation, profile: Option<&Profile>) -> Result<()> {
        let steps = counted(self.options.steps as usize, "step", "steps");
        let threads = counted(rayon::current_num_threads(), "thread", "threads");
        let [mean, longest] =
            [self.total / self.options.steps.max(1), self.longest].map(|time| time.as_secs_f64() * 1e3);
        let total = self.total.as_secs_f64();
        writeln!(self.out, "\n{steps} took {total:.3} s on {threads}: {mean:.3} ms each, {longest:.3} ms at most")?;
        writeln!(self.out, "state hash {}", hash(simulation))?;
        Ok(profile.map_or(Ok(()), |profile| profile.write(&mut self.out))?)
    }
}
