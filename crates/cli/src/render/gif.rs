//! A run as a GIF, which stores only what changes from frame to frame.

use anyhow::Result;
use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, Frame, Repeat};

use super::Renderer;
use crate::simulation::Simulation;
use crate::terminal;

const FRAMES_PER_SECOND: f32 = 20.0;
/// The index of pixels that stay as they were. The palette has the colours before it.
const UNCHANGED: u8 = 255;

pub fn animate(mut simulation: Simulation, renderer: &Renderer, steps: u32) -> Result<Vec<u8>> {
    let [width, height] = renderer.size;
    let time_step = simulation.world().settings().time_step;
    let stride = ((1.0 / (FRAMES_PER_SECOND * time_step)).round() as u32).max(1);
    let delay = (100.0 * stride as f32 * time_step).round() as u16;
    let mut encoder = Encoder::new(Vec::new(), width, height, &[])?;
    encoder.set_repeat(Repeat::Infinite)?;

    let bar = terminal::progress(steps.div_ceil(stride).saturating_add(1), "frames");
    let mut shown = Vec::new();
    for step in 0..=steps {
        if step > 0 {
            simulation.step()?;
        }
        if step % stride == 0 || step == steps {
            let pixels = renderer.render(simulation.world(), &|| {});
            let (palette, indices) = quantize(&pixels, &shown);
            let (palette, transparent, buffer) = (Some(palette), Some(UNCHANGED), indices.into());
            let frame = Frame {
                width,
                height,
                delay,
                palette,
                transparent,
                buffer,
                dispose: DisposalMethod::Keep,
                ..Frame::default()
            };
            encoder.write_frame(&frame)?;
            shown = pixels;
            bar.inc(1);
        }
    }
    Ok(encoder.into_inner()?)
}

/// A palette for the pixels that differ from those shown, and each pixel's index into it.
fn quantize(pixels: &[[u8; 3]], shown: &[[u8; 3]]) -> (Vec<u8>, Vec<u8>) {
    const MIN_TRAINING_PIXELS: usize = 20_000;
    let changed = || {
        pixels.iter().enumerate().map(|(at, &[red, green, blue])| {
            (shown.get(at) != Some(&[red, green, blue])).then_some([red, green, blue, 255])
        })
    };
    let samples: Vec<_> = changed().flatten().collect();
    // NeuQuant needs many samples to converge, so a short list of pixels is repeated.
    let samples: Vec<_> = samples.iter().copied().cycle().take(samples.len().max(MIN_TRAINING_PIXELS)).collect();
    if samples.is_empty() {
        return (vec![0; 3 * 256], vec![UNCHANGED; pixels.len()]);
    }
    let network = NeuQuant::new(
        (samples.len() / MIN_TRAINING_PIXELS).clamp(1, 3) as i32,
        UNCHANGED.into(),
        samples.as_flattened(),
    );
    let mut palette = network.color_map_rgb();
    palette.resize(3 * 256, 0);
    (palette, changed().map(|pixel| pixel.map_or(UNCHANGED, |pixel| network.index_of(&pixel) as u8)).collect())
}
