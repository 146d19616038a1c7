//! Joints that break.
//!
//! A joint's *strain* is its force or torque over its strength, whichever is greater. Past 1, its impulses are divided
//! by the strain, so that it passes on just what it can bear, and its rows leave the system.

use drystone_geom::math::Bounded;
use glam::Vec3;

use super::layout::{Breakable, MechanismLayout};
use crate::batch::{StepContext, lane_of};
use crate::constraint::joint::direct::JointRowBlock;
use crate::constraint::rows::RowBlock;

impl Breakable {
    /// The larger of its force and its torque, each over what it can bear.
    pub(super) fn strain(&self, step: &StepContext, layout: &MechanismLayout, rows: &[RowBlock]) -> f32 {
        let mut wrench = [Vec3::ZERO; 2];
        for node in self.nodes.clone() {
            let (index, lane) = layout.place(self.mechanism as usize, node);
            let (block, linear) = (&rows[index], layout.rows[index].linear);
            for (row, direction) in block.rows.iter().zip(block.directions(linear)) {
                wrench[usize::from(!linear)] +=
                    lane_of(direction, lane) * (row.impulse.0[lane] - row.self_stress.0[lane]);
            }
        }
        let strengths = step.store.joints[self.id as usize].strengths();
        let over = |k: usize| {
            if wrench[k] == Vec3::ZERO { 0.0 } else { wrench[k].length() * step.timing.correction_rate / strengths[k] }
        };
        over(0).at_least(over(1))
    }

    pub(super) fn is_broken(&self, layout: &MechanismLayout, joint_rows: &[JointRowBlock]) -> bool {
        let (index, lane) = layout.place(self.mechanism as usize, self.nodes.start);
        joint_rows[index].broken.0[lane] != 0.0
    }

    /// Cuts its impulses to what it can bear, and takes its rows out of the system.
    pub(super) fn break_apart(
        &self,
        layout: &MechanismLayout,
        rows: &mut [RowBlock],
        joint_rows: &mut [JointRowBlock],
        strain: f32,
    ) {
        for node in self.nodes.clone() {
            let (index, lane) = layout.place(self.mechanism as usize, node);
            joint_rows[index].broken.0[lane] = 1.0;
            for row in &mut rows[index].rows {
                let (old, new) = (row.impulse.0[lane], (row.impulse.0[lane] - row.self_stress.0[lane]) / strain);
                (row.impulse.0[lane], row.change.0[lane], row.side.0[lane]) = (new, new - old, 0.0);
                // With its bounds crossed, a row never becomes active again.
                (row.bounds[0].0[lane], row.bounds[1].0[lane]) = (f32::INFINITY, f32::NEG_INFINITY);
            }
        }
    }
}
