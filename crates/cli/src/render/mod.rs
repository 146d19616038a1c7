//! `drystone render`.

mod camera;
mod gif;
mod props;
mod shade;
mod water;

use std::path::PathBuf;

use anyhow::{Context, Result};
use camera::{Camera, Framing};
use clap::{Args, value_parser};
use shade::Renderer;

use crate::output::{self, Output};
use crate::simulation::{Contents, Simulation};
use crate::{Input, terminal};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    input: Input,
    /// A .png for the last step, or a .gif for the whole run
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The number of steps to take [default: 0 for a PNG, 300 for a GIF]
    #[arg(long, visible_alias = "step", value_name = "N")]
    steps: Option<u32>,
    /// Width and height in pixels [default: 1280x720 for a PNG, 480x270 for a GIF]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u16; 2]>,
    /// Rays for each pixel; more are smoother and slower [default: 16 for a PNG, 4 for a GIF]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    samples: Option<u16>,
    #[command(flatten)]
    view: View,
}

/// Where the camera stands.
#[derive(Args)]
struct View {
    /// Degrees that the camera is turned about the vertical, from +Z toward +X
    #[arg(long, value_name = "DEGREES", default_value_t = 30.0, allow_negative_numbers = true, value_parser = within(-360.0, 360.0))]
    yaw: f64,
    /// Degrees that the camera is above the horizontal
    #[arg(long, value_name = "DEGREES", default_value_t = 22.0, allow_negative_numbers = true, value_parser = within(-89.0, 89.0))]
    pitch: f64,
    /// How many times larger the scene is drawn than fits
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = within(0.01, 100.0))]
    zoom: f64,
}

fn within(least: f64, most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        text.parse()
            .ok()
            .filter(|value| (least..=most).contains(value))
            .ok_or(format!("it must be from {least} to {most}"))
    }
}

fn parse_size(text: &str) -> Result<[u16; 2], &'static str> {
    let side = |side: &str| side.parse().ok().filter(|side| (1..=8192).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("it must be like 1280x720, with each side from 1 to 8192")
}

pub fn render(options: &Options) -> Result<()> {
    let input = &options.input;
    let is_film = output::extension(&options.output, &["png", "gif"]) == "gif";
    let output = Output::new(&options.output, input)?;
    input.start_threads()?;
    terminal::show_warnings();
    let of_the_file = || input.file.display().to_string();
    let contents = Contents::read(&input.file).with_context(of_the_file)?;
    let mut simulation = Simulation::load(input, &contents).with_context(of_the_file)?;

    let (steps, size, samples) = if is_film { (300, [480, 270], 4) } else { (0, [1280, 720], 16) };
    let (steps, size) = (options.steps.unwrap_or(steps), options.size.unwrap_or(size));
    let mut framing = Framing::new(simulation.world());
    let bar = terminal::progress(steps, "steps");
    for step in 0..steps {
        if is_film && step % steps.div_ceil(20) == 0 {
            framing.include(simulation.world());
        }
        simulation.step()?;
        bar.inc(1);
    }
    drop(bar);
    framing.include(simulation.world());
    let camera = Camera::new(&framing, &options.view, size);
    let renderer = Renderer::new(camera, size, options.samples.unwrap_or(samples));

    if is_film {
        // Placing the camera took one whole run. The second run is identical, so its warnings are not shown again.
        log::set_max_level(log::LevelFilter::Off);
        let simulation = Simulation::load(input, &contents).with_context(of_the_file)?;
        return output.write(&gif::animate(simulation, &renderer, steps)?);
    }
    let bar = terminal::progress(size[1].into(), "rows");
    let pixels = renderer.render(simulation.world(), &|| bar.inc(1));
    output.write(&to_png(&pixels, size)?)
}

fn to_png(pixels: &[[u8; 3]], [width, height]: [u16; 2]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width.into(), height.into());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::High);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
