//! Something to stand on, for a first scene.

use super::Node;
use crate::desc::check;
use crate::{Error, Geometry, TerrainOptions, generate_heightfield};

impl Node {
    /// A square slab, a metre thick, whose top is at y = 0.
    pub fn box_floor(width: f32) -> Self {
        Self::named("floor").position([0.0, -0.5, 0.0]).geometry(Geometry::cuboid([width, 1.0, width]))
    }

    /// A square mesh of rolling bumps from y = 0 to `height`. The same seed gives the same bumps on any machine.
    pub fn bumpy_floor(width: f32, height: f32, seed: u64) -> Result<Self, Error> {
        const SAMPLES: u32 = 65;
        check::positive("width", width)?;
        check::non_negative("height", height)?;
        let noise = generate_heightfield(&TerrainOptions::new(SAMPLES).octaves(2).seed(seed))?;
        let along = |sample: u32| width * (sample as f32 / (SAMPLES - 1) as f32 - 0.5);
        let vertex = |(sample, at): (&f32, u32)| {
            [
                along(at % SAMPLES),
                height * (sample - noise.minimum) / (noise.maximum - noise.minimum),
                along(at / SAMPLES),
            ]
        };
        let corners = (0..SAMPLES * (SAMPLES - 1)).filter(|at| at % SAMPLES != SAMPLES - 1);
        let triangles = corners.flat_map(|at| [[at, at + SAMPLES, at + 1], [at + 1, at + SAMPLES, at + SAMPLES + 1]]);
        Ok(Self::named("floor").geometry(Geometry::trimesh(noise.heights.iter().zip(0..).map(vertex), triangles)))
    }
}
