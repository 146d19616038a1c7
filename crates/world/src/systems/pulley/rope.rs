//! A rope over two points keeps `C = l₁ + r l₂ − length ≤ 0`, where each `l` is the distance from an end to its point, and
//! `r` the ratio. Its Jacobian for an end is the unit vector from that point, times 1 or `r`.
//!
//! Two more rows keep `l ≥ clearance`. Without them an end would be drawn into its point, where the rope has no direction.

use bytemuck::{Pod, Zeroable};
use drystone_geom::math::Bounded;
use drystone_solver::{Constraint, ConstraintMethod, ConstraintRow, ConstraintRows, Substep};
use glam::Vec3;

/// Its ends are the rope's two, and then the two points that it passes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rope {
    pub length: f64,
    pub clearances: [f32; 2],
    pub ratio: f32,
    pub unused: u32,
}

impl Rope {
    /// What the first row is divided by, so that its error is a distance of one of the ends.
    pub fn scale(&self) -> f32 {
        self.ratio.at_least(1.0)
    }
}

impl Constraint for Rope {
    const NAME: &str = "pulley rope";
    const METHOD: ConstraintMethod = ConstraintMethod::Geared;

    fn row_count(&self) -> u8 {
        3
    }

    fn rows(&self, substep: &Substep, rows: &mut ConstraintRows) {
        let runs = [0, 1].map(|end| substep.frames[end].position - substep.frames[end + 2].position);
        let (lengths, outward) =
            (runs.map(|run| run.length()), runs.map(|run| run.as_vec3().normalize_or(Vec3::NEG_Y)));
        let along = |row: ConstraintRow, end: usize, factor: f32| {
            row.linear(end, outward[end] * factor).linear(end + 2, outward[end] * -factor)
        };
        let excess = (lengths[0] + f64::from(self.ratio) * lengths[1] - self.length) as f32;
        let rope = ConstraintRow::rigid(excess / self.scale()).force_between(f32::NEG_INFINITY, 0.0);
        rows.push(along(along(rope, 0, 1.0 / self.scale()), 1, self.ratio / self.scale()));
        for end in 0..2 {
            let stop = ConstraintRow::rigid(lengths[end] as f32 - self.clearances[end]);
            rows.push(along(stop.force_between(0.0, f32::INFINITY), end, 1.0));
        }
    }
}
