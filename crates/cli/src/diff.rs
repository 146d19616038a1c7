//! `drystone diff`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, value_parser};

use crate::Input;
use crate::simulation::Simulation;
use crate::terminal::printable;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    input: Input,
    /// The file to compare it with
    other: PathBuf,
    /// The most differences to list
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..))]
    limit: u32,
}

pub fn diff(Options { input, other, limit }: &Options) -> Result<ExitCode> {
    input.start_threads()?;
    let open = |input: &Input| Simulation::open(input).map(|simulation| simulation.world().snapshot());
    let (first, second) = (open(input)?, open(&Input { file: other.clone(), ..input.clone() })?);
    let (limit, mut out) = (*limit as usize, std::io::stdout().lock());
    let differences = first.differences(&second, limit.saturating_add(1));
    differences.iter().take(limit).try_for_each(|difference| writeln!(out, "{}", printable(difference)))?;
    if differences.len() > limit {
        writeln!(out, "and more, which a higher --limit lists")?;
    }
    if !differences.is_empty() {
        return Ok(ExitCode::FAILURE);
    }
    let caveat = if input.snapshot.trusted { "" } else { " (with --trusted, the solver's caches are compared too)" };
    writeln!(out, "no differences{caveat}")?;
    Ok(ExitCode::SUCCESS)
}
