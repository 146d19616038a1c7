//! The `drystone` program.

mod bake;
mod diff;
mod inspect;
mod output;
mod render;
mod run;
mod simulation;
mod snapshot;
mod terminal;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum, value_parser};
use drystone::SimdLevel;
use drystone_gltf::{Importer, Solid};

/// Simulates world files, scene files and glTF physics scenes.
#[derive(Parser)]
#[command(name = "drystone", version, after_help = AFTER_HELP)]
struct Program {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
DRYSTONE_SIMD (scalar, sse, avx2 or avx512) caps the vector instructions that are used. It changes no result.
The exit status is 0, 1 for a file that cannot be used, or 2 for wrong usage.";

#[derive(Subcommand)]
enum Command {
    /// Simulate a file, and report how it ends
    Run(run::Options),
    /// List a file's bodies, shapes, masses, joints and warnings without stepping
    Inspect(inspect::Options),
    /// Draw one step as a PNG, or the run as a GIF
    Render(render::Options),
    /// Write the run as a glTF animation
    Bake(bake::Options),
    /// Name the first bodies and fields that differ between two files, and exit with 1 if there are any
    Diff(diff::Options),
}

/// What every command has.
#[derive(Args, Clone)]
struct Input {
    /// A world file, a scene file, a snapshot, .gltf or .glb
    file: PathBuf,
    /// The number of threads, which changes no result [default: one for each core]
    #[arg(long, value_name = "T", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// For glTF: make the meshes that have no physics solid as they are drawn
    #[arg(long, value_name = "AS")]
    solid: Option<SolidAs>,
    #[command(flatten)]
    snapshot: snapshot::SnapshotOptions,
    #[arg(skip = simd_level())]
    simd: Option<SimdLevel>,
}

#[derive(Clone, Copy, ValueEnum)]
enum SolidAs {
    /// Static triangle meshes
    Scenery,
    /// Dynamic bodies
    Props,
}

impl Input {
    fn importer(&self) -> Importer {
        match self.solid {
            None => Importer::new(),
            Some(SolidAs::Scenery) => Importer::new().solid(Solid::Scenery),
            Some(SolidAs::Props) => Importer::new().solid(Solid::Props),
        }
    }

    /// Makes this thread the first of the pool, so that a step never waits to be handed to another.
    fn start_threads(&self) -> anyhow::Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        pool.use_current_thread().build_global().context("cannot start the threads")
    }
}

fn simd_level() -> Option<SimdLevel> {
    let name = std::env::var_os("DRYSTONE_SIMD")?;
    Some(match name.to_string_lossy().trim().to_ascii_lowercase().as_str() {
        "" => return None,
        "scalar" => SimdLevel::Scalar,
        "sse" => SimdLevel::Sse,
        "avx2" => SimdLevel::Avx2,
        "avx512" => SimdLevel::Avx512,
        _ => wrong_usage(format_args!("DRYSTONE_SIMD is {name:?}, but must be scalar, sse, avx2 or avx512")),
    })
}

/// Ends the program as clap does for a bad argument.
fn wrong_usage(problem: impl std::fmt::Display) -> ! {
    Program::command().error(clap::error::ErrorKind::InvalidValue, problem).exit()
}

fn main() -> ExitCode {
    let done = |()| ExitCode::SUCCESS;
    let outcome = match Program::parse().command {
        Command::Run(options) => run::run(&options).map(done),
        Command::Inspect(options) => inspect::inspect(&options).map(done),
        Command::Render(options) => render::render(&options).map(done),
        Command::Bake(options) => bake::bake(&options).map(done),
        Command::Diff(options) => diff::diff(&options),
    };
    match outcome {
        Ok(code) => code,
        // Whoever reads the output has all that they want, as with `| head`.
        Err(error) if error.downcast_ref::<std::io::Error>().is_some_and(|io| io.kind() == ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            terminal::print_diagnostic("error", format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}
