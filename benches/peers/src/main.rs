//! Times Drystone beside Rapier and Box3D, on one thread, and checks that they give the same answers.
//!
//! Run `cargo run --release` in this folder. Arguments keep the benchmarks whose names contain one of them.

mod characters;
mod engines;
mod queries;
mod scenes;

use std::process::ExitCode;
use std::time::Duration;

/// The processor time that some work takes, which other programs disturb less than they do the time on the clock.
fn timed(work: impl FnOnce()) -> Duration {
    let start = cpu_time::ProcessTime::now();
    work();
    start.elapsed()
}

fn main() -> ExitCode {
    let names: Vec<_> = std::env::args().skip(1).collect();
    let wanted = |name: &str| names.is_empty() || names.iter().any(|part| name.contains(part));
    let mut agree = true;
    if wanted("world") {
        agree &= queries::compare("100,000 static and 10,000 moving bodies", &scenes::crowded_world());
    }
    if wanted("mesh") {
        agree &= queries::compare("A mesh of 1,000,000 triangles", &scenes::large_mesh());
    }
    if wanted("characters") {
        agree &= characters::compare();
    }
    if agree { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
