//! `drystone bake`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::output::{self, Output};
use crate::simulation::{Contents, Simulation};
use crate::{Input, terminal};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    input: Input,
    /// The .glb file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The number of steps to take
    #[arg(long, value_name = "N", default_value_t = 600)]
    steps: u32,
}

pub fn bake(options: &Options) -> Result<()> {
    let Options { input, output, steps } = options;
    output::extension(output, &["glb"]);
    let output = Output::new(output, input)?;
    input.start_threads()?;
    terminal::show_warnings();
    let baked = || -> Result<Vec<u8>> {
        let (contents, bar) = (Contents::read(&input.file)?, terminal::progress(*steps, "steps"));
        if let Contents::World(_) = contents
            && let Simulation::World(mut world) = Simulation::load(input, &contents)?
        {
            return Ok(drystone_gltf::bake_world(&mut world, *steps, |_| bar.inc(1))?);
        }
        ensure!(
            !matches!(contents, Contents::Scene(_)),
            "it is a scene file, and only world files and glTF can be baked"
        );
        Ok(input.importer().bake(&input.file, *steps, |_| bar.inc(1))?)
    };
    let bytes = baked().with_context(|| input.file.display().to_string())?;
    output.write(&bytes)
}
