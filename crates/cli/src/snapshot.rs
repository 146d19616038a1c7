//! Snapshots' bytes as the program's input and output.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use drystone::{Error, Level, Snapshot, World, WorldDesc};

use crate::Input;
use crate::simulation::Simulation;

#[derive(Args, Clone, Default)]
pub struct SnapshotOptions {
    /// The file that holds the level, for a snapshot that leaves its level out
    #[arg(long, value_name = "FILE")]
    pub level: Option<PathBuf>,
    /// Read a snapshot with the solver's caches, so that it goes on to the bit; only for one that your own program wrote
    #[arg(long)]
    pub trusted: bool,
}

pub fn is_snapshot(bytes: &[u8]) -> bool {
    bytes.starts_with(b"DRYSTONE")
}

/// The level that `--level` names.
pub fn level(input: &Input) -> Result<Option<Level>> {
    let Some(file) = input.snapshot.level.clone() else { return Ok(None) };
    let snapshot = SnapshotOptions { level: None, ..input.snapshot };
    let simulation = Simulation::open(&Input { file, snapshot, ..input.clone() }).context("its level")?;
    Ok(Some(Level::new(simulation.world())))
}

pub fn load(input: &Input, bytes: &[u8]) -> Result<World> {
    if bytes.len() > WorldDesc::MAX_FILE_BYTES {
        bail!("it is over {} MiB, the limit", WorldDesc::MAX_FILE_BYTES >> 20);
    }
    let snapshot = match (level(input)?, input.snapshot.trusted) {
        (Some(level), true) => Snapshot::from_trusted_bytes_with(bytes, &level),
        (Some(level), false) => Snapshot::from_bytes_with(bytes, &level),
        (None, true) => Snapshot::from_trusted_bytes(bytes),
        (None, false) => Snapshot::from_bytes(bytes),
    };
    if let (Err(error @ Error::DifferentLevel { .. }), None) = (&snapshot, &input.snapshot.level) {
        bail!("{error}; name its file with --level");
    }
    // Restoring keeps the world's own SIMD ceiling.
    let mut world = World::new();
    world.set_settings(world.settings().simd(input.simd.unwrap_or_default()))?;
    world.restore(&snapshot?);
    Ok(world)
}

/// The world's bytes, without the level if there is one.
pub fn save(world: &World, level: Option<&Level>) -> Vec<u8> {
    let snapshot = world.snapshot();
    level.map_or_else(|| snapshot.to_bytes(), |level| snapshot.to_bytes_without(level))
}
